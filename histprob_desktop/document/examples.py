"""The example projects that come with the app."""

from dataclasses import dataclass
from pathlib import Path

from histprob_desktop.bundle import RESOURCES
from histprob_desktop.document.storage import SUFFIX, load


@dataclass(frozen=True)
class Example:
    path: Path
    title: str
    summary: str
    """The first line of its notes."""


def examples() -> list[Example]:
    """Shortest first, which is a fair order to learn them in."""
    paths = sorted((RESOURCES / "examples").glob(f"*{SUFFIX}"), key=lambda path: (path.stat().st_size, path.name))
    return [_describe(path) for path in paths]


def _describe(path: Path) -> Example:
    document = load(path)
    return Example(path, document.title or path.stem, document.notes.partition("\n")[0])
