"""Surveys the dates in a table of finds, and fits an axis of periods to them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document import edits
from histprob_desktop.document.missing_codes_and_eras import column_conventions, stated_cells
from histprob_desktop.document.model import Axis, Dating, Document, Table
from histprob_desktop.language.astronomical_year_conversion import Years
from histprob_desktop.language.date_parser import read_date, unread_spellings
from histprob_desktop.language.date_word_translation import normalise_spelling
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

STEPS = (1, 5, 10, 25, 50, 100, 250, 500, 1000, 10_000, 100_000)
_FEW_PERIODS, _MOST_PERIODS = 12, 50
_STRAYS = 0.01
"""The share of dates at each end that count as strays if they would stretch a chart far."""


class UnreadSpelling(NamedTuple):
    """Holds one way of writing a date that cannot be read, and the rows that have it."""

    text: str
    message: str
    rows: dict[str, set[int]]
    """By table, counted from 0."""

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))


class DateSurvey(NamedTuple):
    """Summarises the cells of date columns: how many can be read, and the years that they cover."""

    unread: list[UnreadSpelling]
    read: int
    """Cells."""
    undated: int
    years: Years | None
    """Those that hold all the dates."""
    bulk: Years | None
    """The same, but for a few dates that lie far from the rest."""


def date_columns(document: Document) -> list[tuple[Table, int]]:
    return [(t, at) for t in document.tables for at, column in enumerate(t.columns) if column.type == "date"]


def holds_beliefs(table: Table, column: int | None) -> bool:
    """Returns whether a column has beliefs, such as radiocarbon dates, in place of dates as a catalogue writes them."""
    if column is None or table.columns[column].type != "formula":
        return False
    calls = (row[column].partition("(") for row in table.rows)
    return any(bracket and name.strip().lower() in FAMILIES for name, bracket, _ in calls)


def survey_of_spans(spans: Sequence[Years], rows: int) -> DateSurvey:
    """Returns the survey of a column of beliefs, from the years that each dated row may take."""
    return _survey([], Counter(spans) + Counter({None: rows - len(spans)}))


def survey_dates(columns: Iterable[tuple[Table, int]], dating: Dating, control: TaskContext) -> DateSurvey:
    """Reads every cell. A row with the same spelling in two of its columns counts once for that spelling."""
    groups: dict[str, UnreadSpelling] = {}
    spans: Counter[Years | None] = Counter()
    for table, column in columns:
        cells, conventions = stated_cells(table, column), column_conventions(dating, table, column)
        for cell, number in Counter(cells).items():
            control.check()
            with suppress(UserError):
                spans[read_date(cell, conventions)] += number
        for group in unread_spellings(cells, conventions):
            found = groups.setdefault(
                normalise_spelling(group.spelling), UnreadSpelling(group.spelling, group.message, {})
            )
            found.rows.setdefault(table.name, set()).update(group.rows)
    return _survey(sorted(groups.values(), key=lambda group: -group.size), spans)


def _survey(unread: list[UnreadSpelling], spans: Counter[Years | None]) -> DateSurvey:
    # Sorting every cell's years in one call would keep the interpreter from the window.
    counted = sorted((year, number) for span, number in spans.items() if span for year in span)
    ends = [year for year, number in counted for _ in range(number)]
    years, bulk = ((ends[0], ends[-1]), _bulk(ends)) if ends else (None, None)
    return DateSurvey(unread, len(ends) // 2, spans[None], years, bulk)


def unread_rows(table: Table, dating: Dating, control: TaskContext) -> int:
    """Returns how many rows have a date that cannot be read."""
    rows: set[int] = set()
    for at, column in enumerate(table.columns):
        if column.type == "date":
            control.check()
            unread = unread_spellings(stated_cells(table, at), column_conventions(dating, table, at))
            rows.update(*(group.rows for group in unread))
    return len(rows)


def _bulk(ends: list[int]) -> Years:
    strays = int(_STRAYS * len(ends))
    first, last = ends[strays], ends[-1 - strays]
    reach = (last - first) // 4
    return (ends[0] if first - ends[0] <= reach else first), (ends[-1] if ends[-1] - last <= reach else last)


def fitting_step(years: Years, finds: int) -> int:
    """Returns a round length of period. Few finds get few periods, since counts of 0 or 1 show no pattern."""
    most = min(max(finds, _FEW_PERIODS), _MOST_PERIODS)
    return next((step for step in STEPS if years[1] - years[0] < most * step), STEPS[-1])


def whole_periods(years: Years, step: int) -> Years:
    """Returns `years` widened so that one period ends in 1 BCE and the next begins in 1 CE, as centuries do."""
    return (years[0] - 1) // step * step + 1, -(-years[1] // step) * step


def with_axis(document: Document, wanted: Axis) -> tuple[Document, Axis]:
    """Finds an axis that already has these positions, or else adds one under a free name."""
    alike = (a for a in document.axes if (a.first, a.last, a.step) == (wanted.first, wanted.last, wanted.step))
    if (axis := next(alike, None)) is not None:
        return document, axis
    axis = replace(wanted, name=edits.fresh_name(document, wanted.name), id="")
    return edits.insert(document, ("axes",), axis), axis


def open_rows(table: Table, start: int, end: int, dating: Dating) -> tuple[int, int]:
    """Returns how many rows have an end but no start, and how many have a start but no end."""

    def undated(at: int) -> list[bool]:
        cells, conventions, none = stated_cells(table, at), column_conventions(dating, table, at), set()
        for cell in set(cells):
            with suppress(UserError):
                if read_date(cell, conventions) is None:
                    none.add(cell)
        return [cell in none for cell in cells]

    kinds = Counter(zip(undated(start), undated(end), strict=True))
    return kinds[True, False], kinds[False, True]
