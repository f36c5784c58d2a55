"""Holds what a project and a column mean by their dates: named periods, early and late, and the era."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from histprob_desktop.language.date_word_translation import Words, name_words, normalise_spelling, split_words

MAX_LENGTH = 200
UNSTATED = "unstated"
"""The era of a column whose dates without an era cannot be read until the user names one."""

ColumnKind = Literal["", "ancient", "modern", "centuries"]
"""What a column's other dates are like, if that is clear: years of up to three digits or of four, which tells AD 154
from the 1540s in `154?`, or centuries, which tells what `9` is."""


class NamedPeriod(NamedTuple):
    """Holds a name or spelling with its dates as text. Empty dates mean "undated"."""

    name: str
    dates: str
    aliases: tuple[str, ...] = ()
    year_one: str = ""
    """When its first regnal year begins, if it has regnal years."""


@dataclass(frozen=True, eq=False)
class DateConventions:
    """Holds the date parser's settings. `early`, `middle` and `late` are shares of the span that they qualify."""

    periods: tuple[NamedPeriod, ...] = ()
    early: tuple[float, float] = (0.0, 0.33)
    middle: tuple[float, float] = (0.33, 0.67)
    late: tuple[float, float] = (0.67, 1.0)
    circa: int = 10
    within: str = ""
    """The dates that close one which is open at an end. If empty, such a date cannot be read."""
    era: str = ""
    """Of a date that states none: a column's era, `UNSTATED`, or "" for the Common Era."""
    kind: ColumnKind = ""

    @cached_property
    def general(self) -> "DateConventions":
        """The same without what is particular to a column, for reading the dates of periods and limits."""
        return replace(self, era="", kind="") if self.era or self.kind else self

    @cached_property
    def by_spelling(self) -> dict[str, NamedPeriod]:
        return {normalise_spelling(name): period for name, period in self._names}

    @cached_property
    def by_all_words(self) -> dict[Words, NamedPeriod]:
        return {stated_words(split_words(name)): period for name, period in self._names}

    @cached_property
    def by_name(self) -> dict[Words, NamedPeriod]:
        """The periods that may be a part of a date."""
        return {words: period for name, period in self._names if (words := name_words(name))}

    @property
    def _names(self) -> list[tuple[str, NamedPeriod]]:
        """Each period under its other names and then its own, which so wins over another period's alias."""
        aliases = [(alias, period) for period in self.periods for alias in period.aliases]
        named = (*aliases, *((period.name, period) for period in self.periods))
        return [(name[:MAX_LENGTH], period) for name, period in named if name.strip()]


def stated_words(words: Words) -> Words:
    return tuple(word for word in words if word != "?")
