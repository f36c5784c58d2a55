"""The project's named periods, as the date reader needs them."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec.structs import replace

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.language.date_words import spelling_of
from histprob_desktop.language.dates import Conventions


@lru_cache(maxsize=16)
def conventions_of(dating: Dating) -> Conventions:
    """Equal settings give the same object, so dates that were read before need not be read again."""
    periods = tuple((period.name, period.dates) for period in dating.periods)
    return Conventions(periods, dating.early, dating.middle, dating.late, dating.circa, dating.within)


def with_period(dating: Dating, name: str, dates: str) -> Dating:
    """`dating` with a name or spelling settled as `dates`, or as undated if they are empty."""
    return with_periods(dating, {name: dates})


def with_periods(dating: Dating, settled: Mapping[str, str]) -> Dating:
    periods = list(dating.periods)
    indexes = {spelling_of(period.name): index for index, period in enumerate(periods)}
    for name, dates in settled.items():
        index = indexes.setdefault(spelling_of(name), len(periods))
        if index == len(periods):
            periods.append(Period(name))
        periods[index] = replace(periods[index], dates=dates)
    return replace(dating, periods=tuple(periods))
