"""Converts years of other eras to astronomical years, in which 1 BCE is 0."""

from datetime import date

from histprob_desktop.language.number_literals import COUNTED_BACK

Years = tuple[int, int]
"""The first and the last year; both count."""

FALLING = ("bc", "calbp")
"""The eras whose numbers fall as time passes."""

_HIJRA = 1_948_440
"""The Julian day number of 1 Muharram AH 1, which is 16 July 622."""
_GREGORIAN_REFORM = 2_299_161
_DAY_BEFORE_ORDINAL_1 = 1_721_425
_JULIAN_YEAR_0 = 1_721_058


def in_common_era(first: int, last: int, era: str) -> Years:
    """Returns the span that the years numbered `first` to `last` of `era` touch. An Olympiad counts as its 4 years."""
    match era:
        case "bc":
            return (1 - last, 1 - first) if last else (0, 0)
        case "calbp":
            return COUNTED_BACK["cal BP"] - last, COUNTED_BACK["cal BP"] - first
        case "ah":
            return _year_of(_hijri_new_year(first)), _year_of(_hijri_new_year(last + 1) - 1)
        case "auc":
            return first - 753, last - 753
        case "olympiad":
            # The first ran from the summer of 776 BCE.
            return first - 776, last - 775
        case "republic":
            return first + 1791, last + 1792
    return first, last


def _hijri_new_year(year: int) -> int:
    """Returns the Julian day number of 1 Muharram in the tabular Islamic calendar."""
    return _HIJRA + 354 * (year - 1) + (3 + 11 * year) // 30


def _year_of(day: int) -> int:
    """Returns the year of a Julian day number: in the Julian calendar until October 1582, and then the Gregorian."""
    if day < _GREGORIAN_REFORM:
        return 4 * (day - _JULIAN_YEAR_0) // 1461
    return date.fromordinal(min(day - _DAY_BEFORE_ORDINAL_1, date.max.toordinal())).year
