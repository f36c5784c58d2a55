"""Defines one difference between two models, with helpers for describing it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.alignment import canonical_formula, name_of
from histprob_desktop.document.model import Document
from histprob_desktop.language.syntax_tree import normalise_name

Change = Callable[[Document], Document]

ABSENT = "(none)"
LISTED_SINGLY = 8
"""If more correlations than this differ, or more cells of a column, they share one effect."""
_WORDING = ("label", "unit", "group", "output", "rationale", "sources", "published", "locked", "title", "notes")


@dataclass(frozen=True)
class Difference:
    """Describes one way in which two models differ, and how to make that change."""

    part: str
    """What kind of thing differs: "variable", "correlation", "table", "name", "wording" and so on."""
    where: str
    mine: str
    theirs: str
    change: Change | None = None
    """Makes this one difference in the blend. None for a difference that cannot by itself move a result."""
    about: tuple[str, ...] = ()
    """Formulas for what it alters. With none, it may alter anything."""
    reasons: tuple[str, str] = ("", "")
    """My rationale and theirs."""


def reasons_of(*items: Any) -> tuple[str, str]:
    ours, other = (getattr(item, "rationale", "") for item in items)
    return ours, other


def wording_differences(where: str, mine: Any, theirs: Any) -> Iterator[Difference]:
    for field in _WORDING if mine and theirs else ():
        if (ours := getattr(mine, field, "")) != (other := getattr(theirs, field, "")):
            yield Difference("wording", f"{where}: {field}", field_text(ours), field_text(other))


def field_text(value: Any) -> str:
    if isinstance(value, tuple):
        return "; ".join(map(field_text, value)) or ABSENT
    if isinstance(value, bool):
        return "yes" if value else "no"
    if hasattr(value, "by"):
        return f"{value.by}: {value.value or f'{value.low} to {value.high}'}"
    return str(value) or ABSENT


def same_formula(mine: str, theirs: str) -> bool:
    return mine == theirs or canonical_formula(mine) == canonical_formula(theirs)


def change_in_item(field: str, name: str, change: Callable[[Any], Any]) -> Change:
    """Returns a change to the table or question of this name."""

    def changed(document: Document) -> Document:
        items = tuple(
            change(item) if name_of(item) == normalise_name(name) else item for item in getattr(document, field)
        )
        return replace(document, **{field: items})

    return changed
