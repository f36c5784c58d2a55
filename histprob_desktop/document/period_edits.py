"""Edits the project's named periods, and hands them to the date parser."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec.structs import replace

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.language.date_conventions import ColumnKind, DateConventions, NamedPeriod
from histprob_desktop.language.date_word_translation import normalise_spelling


@lru_cache(maxsize=64)
def conventions_of(dating: Dating, era: str = "", kind: ColumnKind = "") -> DateConventions:
    """Returns the date parser's settings. Equal settings give the same object, so parsed dates stay cached."""
    periods = tuple(NamedPeriod(each.name, each.dates, each.aliases, each.year_one) for each in dating.periods)
    return DateConventions(periods, dating.early, dating.middle, dating.late, dating.circa, dating.within, era, kind)


def with_periods(dating: Dating, settled: Mapping[str, str]) -> Dating:
    """Returns `dating` with each name or spelling defined as its dates, or as undated if they are empty."""
    periods = list(dating.periods)
    indexes = {normalise_spelling(period.name): index for index, period in enumerate(periods)}
    for name, dates in settled.items():
        index = indexes.setdefault(normalise_spelling(name), len(periods))
        if index == len(periods):
            periods.append(Period(name))
        periods[index] = replace(periods[index], dates=dates)
    return replace(dating, periods=tuple(periods))
