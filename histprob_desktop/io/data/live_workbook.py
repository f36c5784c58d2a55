"""Exports a live workbook, whose formulas and summaries recalculate in Excel."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from histprob_desktop.document.atomic_write import replacing
from histprob_desktop.document.model import Document
from histprob_desktop.engine.draw_containers import systematic_resample
from histprob_desktop.engine.node_value_streaming import node_blocks
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.engine.spreadsheet.excel_formulas import LARGEST
from histprob_desktop.engine.spreadsheet.plan_to_excel import FIXED_SHEET, ROW, SheetValue, Translation
from histprob_desktop.io.data import live_sheets, summary_sheets
from histprob_desktop.io.data.draw_rows import numeric_targets
from histprob_desktop.io.data.export_limits import EXCEL_COLUMNS
from histprob_desktop.io.data.xlsx_writer import StreamedRows, write_workbook
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_MOST_SCENARIOS, _FEWEST_SCENARIOS = 4000, 1000
_MOST_CELLS = 1_500_000
"""A wide model gets fewer scenarios, so that the workbook opens and recalculates in seconds."""
_MOST_COLUMNS = 3000
_SIZE_LIMITS = (1000, 100, 10, 1)
"""The most values that one quantity may have. Each is tried in turn, until the columns are few enough."""


def export_live(
    document: Document, path: Path, simulator: Simulator, control: TaskContext, names: Sequence[str] | None = None
) -> None:
    """Writes `names`, by default all results, with all that they depend on."""
    if path.suffix.lower() != ".xlsx":
        raise UserError("A live workbook is for Excel: end the file's name with .xlsx.")
    with replacing(path) as temporary:
        draft = ReportBuilder(document, simulator, control.part(0, 0.2))
        if not (targets := numeric_targets(draft.plan, names)):
            raise UserError("No variable holds a number, so there is nothing to export.")
        layout = _translated(draft.plan, targets, control)
        draws = _draws(draft, layout.columns, control.part(0.2, 0.35))
        titles = [live_sheets.heading(each, draft.plan) for each in layout.columns]
        parts = {
            "Read me": live_sheets.read_me_rows(draft, layout, len(draws)),
            "Summaries": live_sheets.summary_rows(draft, layout.columns, draws),
            live_sheets.SCENARIOS: [live_sheets.scenario_headings(layout.columns, titles)],
            "Columns": live_sheets.column_rows(draft, layout.columns, titles),
            FIXED_SHEET: live_sheets.fixed_rows(draft, layout),
            "Variables": summary_sheets.variable_rows(document),
            **live_sheets.judgement_sheets(draft),
        }
        # A sheet with nothing under its headings is left out.
        filled = {
            name: rows for name, made in parts.items() if (rows := list(made))[1:] or name == live_sheets.SCENARIOS
        }
        xml = _scenario_rows(layout.columns, draws, control.part(0.4, 1))
        length = sum(len(each.formula) for each in layout.columns)
        streamed = StreamedRows(live_sheets.SCENARIOS, len(draws), len(titles), xml, 3 * length)
        write_workbook(temporary, filled, streamed if titles else None, control)
        control.check()


def _translated(plan: Plan, targets: Sequence[Target], control: TaskContext) -> Translation:
    for most in _SIZE_LIMITS:
        control.check()
        if len((layout := Translation(plan, targets, most)).columns) <= _MOST_COLUMNS:
            break
    if len(layout.columns) > EXCEL_COLUMNS:
        raise UserError(
            f"An Excel sheet holds {EXCEL_COLUMNS:,} columns, and this would need {len(layout.columns):,}. "
            "Export only the outputs, or name fewer results with --only."
        )
    return layout


def _draws(draft: ReportBuilder, columns: Sequence[SheetValue], control: TaskContext) -> Floats:
    """Returns scenarios of equal weight, one a row."""
    affordable = max(_MOST_CELLS // max(len(columns), 1) // 1000 * 1000, _FEWEST_SCENARIOS)
    count, inference = min(draft.run.draws, _MOST_SCENARIOS, affordable), draft.run.inference
    # After the sampler's stored draws, the scenarios repeat.
    pool = count if inference is None else min(inference.stored or draft.run.draws, draft.run.draws)
    request = draft.simulator.request(draft.document, pool, control.part(0, 0.5))
    weights = request.evaluation.design.weights
    chosen = _resampled(np.ones(pool) if weights is None else weights, count)
    draws = np.empty((count, len(columns)))
    nodes = {node: at for at, node in enumerate(dict.fromkeys(each.node for each in columns))}
    for start, values in node_blocks(request, list(nodes), control.part(0.5, 1)) if nodes else ():
        rows = slice(*np.searchsorted(chosen, [start, start + values[0].shape[1]]))
        for at, each in enumerate(columns):
            draws[rows, at] = values[nodes[each.node]][each.index, chosen[rows] - start]
    return np.clip(draws, -LARGEST, LARGEST)


def _resampled(weights: Floats, count: int) -> np.ndarray:
    """Returns `count` scenarios' numbers in rising order, by systematic resampling (Kitagawa 1996)."""
    # Multiples of the golden ratio scramble the order, so that even steps cannot fall in with a pattern in it.
    order = np.argsort(np.arange(len(weights)) * (5**0.5 - 1) / 2 % 1)
    return np.sort(order[systematic_resample(weights[order], count)])


def _scenario_rows(columns: Sequence[SheetValue], draws: Floats, control: TaskContext) -> Iterator[bytes]:
    """Yields each row as XML. A formula comes with its value, for programs that do not calculate."""
    formulas = (each.formula.replace("<", "&lt;").replace(">", "&gt;") for each in columns)
    cells = (f"<c%s><f>{formula}</f><v>%s</v></c>" if formula else "<c%s><v>%s</v></c>" for formula in formulas)
    template = f'<row r="{ROW}">{"".join(cells)}</row>'.encode()
    parts = [b""] * (2 * len(columns))
    for number, row in enumerate(draws):
        control.report(number / len(draws))
        texts = msgspec.json.encode(row.tolist())[1:-1]
        # An empty cell would count as 0.
        parts[1::2] = texts.replace(b"null", b"#N/A").split(b",")
        parts[::2] = np.where(np.isnan(row), b' t="e"', b"").tolist()
        yield template.replace(ROW.encode(), b"%d" % (number + 2)) % tuple(parts)
