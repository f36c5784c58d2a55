"""Formats the tables of results and of assumptions for the clipboard, as Word and Excel take it."""

from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.data.csv_writer import delimited_text
from histprob_desktop.io.report.as_html import pasteable
from histprob_desktop.io.report.assumptions_table import assumptions_table
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.io.report.result_rows import results_table
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_MAX_POSITIONS = 25


def results_for_pasting(document: Document, simulator: Simulator, control: TaskContext) -> tuple[str, str, int]:
    """Returns the results as HTML and as text with tabs, and the number of rows."""
    run = ReportBuilder(document, simulator, control).run
    outputs = set(document.outputs)
    results = sorted(run.results.values(), key=lambda result: (result.name not in outputs, bool(result.axes)))
    return _for_pasting(results_table(results, run.interval, _MAX_POSITIONS))


def assumptions_for_pasting(document: Document, simulator: Simulator, control: TaskContext) -> tuple[str, str, int]:
    """Returns the assumptions as HTML and as text with tabs, and the number of rows."""
    grid = assumptions_table(ReportBuilder(document, simulator, control))
    if not grid.rows:
        raise UserError("No variable or column holds a belief or a fixed value yet, so there is no table to copy.")
    return _for_pasting(grid)


def _for_pasting(grid: TableData) -> tuple[str, str, int]:
    text = delimited_text([grid.heading, *grid.rows, *([[grid.note]] if grid.note else [])], "\t")
    return pasteable(grid), text, len(grid.rows)
