"""Users' mistakes as data: the place, the cause and the remedy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

Span = tuple[int, int]
"""Start and end (exclusive) in a formula's text, in characters."""

Place = tuple[str | int, ...]
"""A path into the document, such as `("variables", 3, "formula")` or `("tables", 0, "rows", 12, 2)`."""


@dataclass(frozen=True)
class Fix:
    """A remedy to offer as a button: `text` replaces `span` of the formula, or all of it if there is no span."""

    label: str
    text: str
    span: Span | None = None
    place: Place | None = None
    """Where the text is, if it is not the one that has the problem: the unit beside a formula."""
    each_cell: Callable[[str], str] | None = field(default=None, compare=False)
    """In place of `text`, for a problem in a cell: what becomes of every cell of that column."""

    def apply(self, formula: str) -> str:
        start, end = self.span or (0, len(formula))
        return formula[:start] + self.text + formula[end:]


@dataclass(frozen=True)
class Problem:
    """An error or a notice, with its place in the document and its remedies."""

    severity: Literal["error", "notice"]
    where: str
    """The place as users name it: a variable's name, `regions.area, row 3`, `Observation 2`."""
    message: str
    place: Place = ()
    span: Span | None = None
    fixes: tuple[Fix, ...] = ()

    @property
    def text(self) -> str:
        """Returns the message after its place, for showing it away from that place."""
        return f"{self.where}: {self.message}"


class UserError(Exception):
    """Raised where a user's mistake is found. Whoever knows the place turns it into a `Problem`."""

    def __init__(self, message: str, span: Span | None = None, fixes: Iterable[Fix] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.fixes = tuple(fixes)

    def at(self, where: str, place: Place = ()) -> Problem:
        return Problem("error", where, self.message, place, self.span, self.fixes)


def close_matches(name: str, known: Iterable[str]) -> list[str]:
    """Returns up to three of `known` that `name` may be a misspelling of, best first."""
    spelt = {candidate.casefold(): candidate for candidate in known}
    typed = name.casefold()

    def is_plausible(match: str) -> bool:
        # A few letters scattered through a much longer word, as cos is through choose, are a coincidence.
        short, long = sorted((typed, match), key=len)
        return len(short) > 0.6 * len(long) or short in long or short[:3] == long[:3]

    return [spelt[match] for match in filter(is_plausible, get_close_matches(typed, spelt, n=10))][:3]
