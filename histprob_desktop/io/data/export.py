"""Exports a model's draws or summaries in the format that the file's name asks for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from histprob_desktop.document.atomic_write import replacing
from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.data import summary_sheets
from histprob_desktop.io.data.csv_writer import write_csv
from histprob_desktop.io.data.draw_rows import DrawTable, numeric_targets
from histprob_desktop.io.data.export_limits import check_size
from histprob_desktop.io.data.xlsx_writer import StreamedRows, write_workbook
from histprob_desktop.io.publishing_checks import require_content, require_no_errors
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

DRAWS_SHEET = "Draws"


def export_data(
    document: Document,
    path: Path,
    simulator: Simulator,
    control: TaskContext,
    *,
    summaries_only: bool = False,
    names: Sequence[str] | None = None,
) -> None:
    """Writes summaries and draws to a workbook, or one of the two to a CSV file. `names` default to all results."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise UserError("Data are exported as CSV or for Excel: end the file's name with .csv or .xlsx.")
    require_content(document)
    plan = simulator.plan(document)
    require_no_errors(plan.problems)
    targets = numeric_targets(plan, names)
    values = sum(target.node.cells for target in targets)
    if not values:
        raise UserError("No variable holds a number, so there is nothing to export.")
    columns, excel = values + bool(plan.observed), suffix == ".xlsx"

    def check(scenarios: int) -> None:
        check_size(*((values, 1) if summaries_only else (scenarios, columns)), excel=excel)

    check(document.settings.draws)
    with replacing(path) as temporary:
        summarised = [target.name for target in targets] if excel or summaries_only else []
        run = simulator.run(document, summarised, check_all=True, control=control.part(0, 0.15))
        require_no_errors(run.problems)
        # A run that goes on until it is stable may have grown.
        check(run.draws)
        # A workbook tells of a result that is too large to summarise in its notices. A CSV file has nowhere to.
        if not excel and (missing := next((name for name in summarised if name not in run.results), None)):
            raise UserError(next(problem.message for problem in reversed(run.problems) if problem.where == missing))
        draws = (
            None if summaries_only else DrawTable(simulator.request(document, control=control.part(0.15, 0.2)), targets)
        )
        parts: dict[str, Iterable[summary_sheets.Row]] = {"Summaries": summary_sheets.summary_rows(run)}
        if draws:
            parts[DRAWS_SHEET] = [[*draws.headings]]
        if excel:
            parts |= {
                "Variables": summary_sheets.variable_rows(document),
                "About": summary_sheets.about_rows(document, run),
            }
            write_workbook(temporary, parts, _streamed(draws, control.part(0.2, 1)) if draws else None, control)
        else:
            write_csv(temporary, parts[DRAWS_SHEET if draws else "Summaries"], draws, control.part(0.2, 1))
        control.check()


def _streamed(draws: DrawTable, control: TaskContext) -> StreamedRows:
    rows = draws.text(b"<row><c><v>", b"</v></c><c><v>", b"</v></c></row>", control)
    return StreamedRows(DRAWS_SHEET, draws.count, len(draws.headings), (each.replace(b"<v></v>", b"") for each in rows))
