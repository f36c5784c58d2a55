"""The project's named periods, as the date reader needs them."""

from functools import lru_cache

from msgspec.structs import replace

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.language.date_words import spelling_of
from histprob_desktop.language.dates import Conventions


@lru_cache(maxsize=16)
def conventions_of(dating: Dating) -> Conventions:
    """Equal settings give the same object, so dates that were read before need not be read again."""
    periods = tuple((period.name, period.dates) for period in dating.periods)
    return Conventions(periods, dating.early, dating.middle, dating.late, dating.circa)


def with_period(dating: Dating, name: str, dates: str) -> Dating:
    """`dating` with a name or spelling settled as `dates`, or as undated if they are empty."""
    periods = list(dating.periods)
    spellings = [spelling_of(period.name) for period in periods]
    if spelling_of(name) in spellings:
        index = spellings.index(spelling_of(name))
        periods[index] = replace(periods[index], dates=dates)
    else:
        periods.append(Period(name, dates))
    return replace(dating, periods=tuple(periods))
