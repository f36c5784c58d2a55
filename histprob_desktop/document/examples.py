"""Lists the example projects that come with the app."""

from dataclasses import dataclass
from pathlib import Path

from histprob_desktop.document.project_files import SUFFIX, load
from histprob_desktop.resource_paths import RESOURCES


@dataclass(frozen=True)
class Example:
    """Describes one example project."""

    path: Path
    title: str
    summary: str
    """The first line of its notes."""


def examples() -> list[Example]:
    return [_describe(path) for path in sorted((RESOURCES / "examples").glob(f"*{SUFFIX}"), key=_learning_order)]


def _learning_order(path: Path) -> tuple[bool, bool, int, str]:
    """Sorts the two introductions first, and then the shortest first."""
    return "population" not in path.stem, "gdp" not in path.stem, path.stat().st_size, path.name


def _describe(path: Path) -> Example:
    document = load(path)
    return Example(path, document.title or path.stem, document.notes.partition("\n")[0])
