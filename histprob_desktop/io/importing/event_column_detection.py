"""Guesses which columns of a table date its rows, and which names their phases."""

import re
from typing import Literal

from histprob_desktop.document.chronology_template import MAX_PHASES
from histprob_desktop.document.model import Document, Table
from histprob_desktop.io.importing.date_and_era_detection import likely_date_columns
from histprob_desktop.io.importing.radiocarbon_columns import likely_age_columns
from histprob_desktop.language.number_formatting import is_year

_CALIBRATED = re.compile(r'radiocarbon\(([\d.]+), ([\d.]+)(?:, curve="(\w+)")?\)')
_PHASE_HEADINGS = ("phase", "period|horizon", "layer|level|strat")
_SAMPLE = 1000

LikelyDating = tuple[Literal["radiocarbon", "dates", "years"], int | None, int | None, str]


def likely_dating(document: Document, table: Table) -> LikelyDating:
    """Returns the kind of date, its one or two columns, and the calibration curve."""
    columns = [[row[at].strip() for row in table.rows[:_SAMPLE]] for at in range(len(table.columns))]
    for at, cells in enumerate(columns):
        if any(cell.startswith("radiocarbon(") for cell in cells):
            return _ages_behind(cells, columns) or ("years", at, None, "intcal20")
    if ages := likely_age_columns([column.name * (column.type == "formula") for column in table.columns]):
        return "radiocarbon", *ages, "intcal20"
    first, last = likely_date_columns(table, document.dating)
    years = (at for at, column in enumerate(table.columns) if column.type == "formula" and is_year(column.unit))
    if (first is None or table.columns[first].type != "date") and (year := next(years, None)) is not None:
        return "years", year, None, "intcal20"
    return "dates", first, last, "intcal20"


def _ages_behind(cells: list[str], columns: list[list[str]]) -> LikelyDating | None:
    """Returns the columns of ages and errors that say exactly what a column of calibrated dates does, if any do."""
    matches = [_CALIBRATED.fullmatch(cell) for cell in cells]
    curves = {match[3] or "intcal20" if match else "" for match, cell in zip(matches, cells, strict=True) if cell}
    if len(curves) > 1 or "" in curves:
        return None
    stated = [[match[part] if match else "" for match in matches] for part in (1, 2)]
    known = [[cell * bool(match) for cell, match in zip(column, matches, strict=True)] for column in columns]
    if not all(each in known for each in stated):
        return None
    return "radiocarbon", known.index(stated[0]), known.index(stated[1]), curves.pop()


def likely_phase_column(table: Table) -> int | None:
    for heading in _PHASE_HEADINGS:
        for at, column in enumerate(table.columns):
            named = column.type != "date" and re.search(heading, column.name, re.IGNORECASE)
            if named and len({row[at] for row in table.rows[:_SAMPLE]}) <= min(MAX_PHASES, len(table.rows) / 2):
                return at
    return None
