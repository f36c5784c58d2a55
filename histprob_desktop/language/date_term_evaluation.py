"""Turns the terms of a date into years, and joins them into one span."""

from collections.abc import Callable
from itertools import pairwise

from histprob_desktop.language.astronomical_year_conversion import Years, in_common_era
from histprob_desktop.language.date_conventions import UNSTATED, DateConventions, NamedPeriod
from histprob_desktop.language.date_term_parser import LATEST_CENTURY, LONG_UNITS, DateSyntaxError, DateTerm

LATEST_YEAR = 100 * LATEST_CENTURY
NO_ERA = "its column seems not to count years AD, so choose the column's era"

_LENGTHS = {"century": 100, "millennium": 1000}
_WHICH = "it does not say of which century it is a decade"

PeriodReader = Callable[[NamedPeriod], Years | None]


def span_of(terms: list[DateTerm], conventions: DateConventions, read_period: PeriodReader) -> Years:
    spans = [_years(term, conventions, read_period) for term in terms]
    if (both := _in_two_eras(terms, spans)) is not None:
        return both
    choices: list[list[tuple[DateTerm, Years]]] = []
    for term, span in zip(terms, spans, strict=True):
        if term.joint in ("", "or"):
            choices.append([])
        choices[-1].append((term, span))
    return united([_range(choice, conventions.circa) for choice in choices])


def united(spans: list[Years]) -> Years:
    """Returns the span that several make together, if they leave no gap."""
    first, last = min(spans)
    for start, end in sorted(spans) if len(spans) > 1 else ():
        if start > end or start > last + 1:
            raise DateSyntaxError("it offers separate dates")
        last = max(last, end)
    return first, last


def _years(term: DateTerm, conventions: DateConventions, read_period: PeriodReader) -> Years:
    first, last = _named(term, conventions, read_period) if term.name else _numbered(term, conventions.era)
    if not term.is_part or first >= last or term.month:
        return first, last
    if term.fraction:
        which, count = term.fraction
        if count == 10 and term.unit != "century":
            raise DateSyntaxError("only a century is divided into decades")
        start, end = (which - 1) / count, which / count
    else:
        start, end = getattr(conventions, term.part)
    if not 0 <= start < end <= 1:
        raise DateSyntaxError(f"“{term.part}” is not defined as a part of a span")
    length = last - first + 1
    first, last = min(last, first + int(start * length + 0.5)), first + int(end * length + 0.5) - 1
    return first, max(first, last)


def _named(term: DateTerm, conventions: DateConventions, read_period: PeriodReader) -> Years:
    period = conventions.by_name.get(tuple(term.name.split()))
    if period is None:
        raise DateSyntaxError(f"“{term.name}” is not one of the named periods")
    whole = read_period(period)
    if whole is None:
        raise DateSyntaxError(f"the period “{period.name}” has no dates")
    if not term.figures:
        return whole
    start = read_period(period._replace(dates=period.year_one))
    if start is None:
        raise DateSyntaxError(f"the period “{period.name}” has no regnal years")
    # A regnal year runs from one anniversary to the next, and so touches two years of the calendar.
    first, last = start[0] + term.number - 1, start[0] + term.number
    if term.number < 1 or first > whole[1]:
        raise DateSyntaxError(f"“{period.name}” has no year {term.number}")
    return (max(first, whole[0]) if last >= whole[0] else first), min(last, whole[1])


def _numbered(term: DateTerm, column_era: str) -> Years:
    if term.era == "olympiad":
        return _olympiad(term)
    number = term.number
    if term.unit == "ordinal":
        raise DateSyntaxError("it does not say whether it counts centuries")
    if number < 0:
        if term.era not in ("", "calbp") or term.unit != "year":
            raise DateSyntaxError("a minus sign belongs only before a year without an era")
        year = number if term.era or column_era == "astronomical" else number + 1
        return in_common_era(year, year, term.era)
    if not term.era and column_era == UNSTATED:
        raise DateSyntaxError(NO_ERA)
    if term.unit == "year":
        if term.is_part and number <= LATEST_CENTURY and not term.month:
            raise DateSyntaxError(f"{number} could be a year or a century")
        first = last = number
    elif term.unit == "decade":
        # The late 1700s are no part of a decade, but the early 1900s may be.
        hundred = not number % 100 and 0 < number < 1900 and term.is_part
        if number % 10 or not (number % 100 or hundred) or (number < 100 and not term.era):
            raise DateSyntaxError(f"“{number}s” could be a decade or something longer" if number >= 100 else _WHICH)
        first, last = number, number + (99 if hundred else 9)
    elif 0 < number < 100:
        first, last = (number - 1) * _LENGTHS[term.unit] + 1, number * _LENGTHS[term.unit]
    else:
        raise DateSyntaxError(f"there is no such {term.unit}")
    if not number and term.era in ("ah", "auc"):
        raise DateSyntaxError("that era has no year 0")
    years = in_common_era(first, last, term.era)
    if years[0] > LATEST_YEAR:
        raise DateSyntaxError("it lies in the future")
    return years


def _olympiad(term: DateTerm) -> Years:
    olympiad, _, year = term.figures.partition(".")
    if term.unit != "year" or not 0 < int(olympiad) < 400 or year not in ("", "1", "2", "3", "4"):
        raise DateSyntaxError("there is no such Olympiad, or year of one")
    before = 4 * (int(olympiad) - 1)
    return in_common_era(before + int(year or 1), before + int(year or 4), "olympiad")


def _in_two_eras(terms: list[DateTerm], spans: list[Years]) -> Years | None:
    """Returns the years of `AH 132/750`, which gives one date twice. None for any other date."""
    first = terms[0]
    if first.name or not first.figures.isdigit():
        return None
    at = next((at for at, term in enumerate(terms) if term.joint == "/" and term.era != first.era), None)
    if at and first.era in ("ah", "auc"):
        start, end = max(spans[0][0], spans[at][0]), min(spans[at - 1][1], spans[-1][1])
        if start > end:
            raise DateSyntaxError("its two eras disagree")
        return start, end
    if len(terms) > 1 and terms[1].joint == "/" and first.era in ("", "ah") and terms[1].unit == first.unit:
        size = _LENGTHS.get(first.unit, 1)
        start, end = in_common_era((first.number - 1) * size + 1, first.number * size, "ah")
        second = terms[1].number * size
        if first.unit in ("year", *LONG_UNITS) and second - first.number * size > 300 and start <= second <= end:
            if first.era != "ah":
                raise DateSyntaxError("it could be a span, or one date in both the Islamic and the Common Era")
            return max(start, second - size + 1), min(end, second)
    return None


def _range(items: list[tuple[DateTerm, Years]], circa: int) -> Years:
    joints = "".join(term.joint for term, _ in items[1:])
    touching = all(a[0] <= b[0] <= a[1] + 1 for (_, a), (_, b) in pairwise(items))
    if (joints.count("-") > 1 or "//" in joints) and not (touching and "-" not in joints):
        raise DateSyntaxError("it has more than a start and an end")
    if set(joints) == {"/"} and len(items) == 2 and not any(term.circa for term, _ in items):
        (one, early), (other, late) = items
        # `2nd half/middle of the 9th c.` gives two opinions, and `1790 / early 20th c.` two phases.
        if (late[0] <= early[1] and early[0] <= late[1]) or {one.unit, other.unit} == {"year", "century"}:
            return united([early, late])
    (opening, (first, _)), (closing, (_, last)) = items[0], items[-1]
    if first > last:
        # Calibration programs print years before the present in either order.
        return (items[-1][1][0], items[0][1][1]) if opening.era == closing.era == "calbp" else (first, last)
    if any(span[0] > span[1] or span[1] < first or span[0] > last for _, span in items):
        raise DateSyntaxError("its parts are out of order")
    # `1540-1550 ca.` is loose at both ends, like `c. 1540-1550`, and `1540 - c. 1550` only at one.
    loose_start = opening.circa or (closing.circa and not closing.circa_leads)
    return first - circa * loose_start, last + circa * (opening.circa or closing.circa)
