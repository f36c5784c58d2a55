"""Reads the dates of a table of finds, for the dialog that charts them."""

from math import ceil, floor
from typing import TYPE_CHECKING

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Table
from histprob_desktop.document.period_axis_fitting import (
    DateSurvey,
    holds_beliefs,
    open_rows,
    survey_dates,
    survey_of_spans,
)
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def radiocarbon_column(table: Table) -> int | None:
    """Returns the index of the first column of calibrated dates, if there is one."""
    dated = (at for row in table.rows[:200] for at, cell in enumerate(row) if cell.startswith("radiocarbon("))
    return next((at for at in dated if table.columns[at].type == "formula"), None)


def survey_finds(
    document: Document, table: Table, start: int, end: int, simulator: "Simulator", control: TaskContext
) -> tuple[DateSurvey, tuple[int, int]]:
    """Returns the survey of the dates, and how many rows lack only a start and only an end."""
    if holds_beliefs(table, start):
        return _survey_beliefs(f"{table.name}.{table.columns[start].name}", document, simulator, control), (0, 0)
    columns, dating = [(table, at) for at in {start, end} - {None}], document.dating
    open_ends = open_rows(table, start, end, dating) if len(columns) > 1 and not dating.within else (0, 0)
    return survey_dates(columns, dating, control), open_ends


def _survey_beliefs(column: str, document: Document, simulator: "Simulator", control: TaskContext) -> DateSurvey:
    run = simulator.run(edits.unobserved(document), [column], first=300, control=control)
    if column not in run.results:
        raise UserError((run.error_blocking(column) or run.problems[0]).text)
    least, greatest = (run.results[column].statistics[end].ravel().tolist() for end in ("least", "greatest"))
    # So short a run misses the far tails.
    ends = ((low, high, (high - low) / 4) for low, high in zip(least, greatest, strict=True) if low <= high)
    spans = [(floor(low - margin), ceil(high + margin)) for low, high, margin in ends]
    return survey_of_spans(spans, len(least))
