"""Previews what a dialog that learns from data would add: a chart, a finding and a table of estimates."""

from typing import TYPE_CHECKING, NamedTuple

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.analysis.learning.model_draft import Draft
from histprob_desktop.document.model import Document
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.kinds.observed_vs_predicted import checked_chart
from histprob_desktop.figures.kinds.reconciled_estimates import reconciled_chart
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.charts.draft_preview import DraftPreview
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


class _Preview(NamedTuple):
    chart: Chart
    rows: list[list[str]]
    finding: str
    warns: bool


class LearningPreview(DraftPreview):
    """Shows the fit of a model that is not yet in the project."""

    def __init__(self, workspace: Workspace) -> None:
        self.finding, self.table = PlainLabel(wrap=True), ReadOnlyTable("What is learnt", [0], 6)
        super().__init__(workspace, self.finding, self.table)
        self._level = level_text(workspace.document.settings.interval)
        self.clear_captions()

    def try_out(self, draft: Draft, priors: dict[str, str]) -> None:
        self.start_soon(lambda simulator, control: _preview(draft, draft.with_priors(priors), simulator, control))

    def set_stale(self) -> None:
        super().set_stale()
        for widget in (self.finding, self.table):
            widget.setEnabled(False)

    def clear_captions(self) -> None:
        self.finding.hide()
        self.table.hide()

    def show_outcome(self, preview: _Preview) -> None:
        self.view.show_chart(preview.chart)
        self.table.fill(["What is learnt", f"Mean ({self._level} interval)", "Name in formulas"], preview.rows)
        set_role(self.finding, "notice" if preview.warns else "muted").setText(preview.finding)
        for widget, shown in ((self.finding, preview.finding), (self.table, True)):
            widget.setEnabled(True)
            widget.setVisible(bool(shown))


def _preview(draft: Draft, document: Document, simulator: "Simulator", control: TaskContext) -> _Preview:
    run = simulator.run(document, draft.reported, control=control.part(0, 0.85))
    if blocked := next(iter(run.blocked), None):
        where, cause = run.blocked[blocked], run.error_blocking(blocked)
        new = {variable.name for variable in draft.priors.values()} | {"Observations"}
        own = where in new or where.startswith(draft.name) or where == f"Observation {len(document.observations)}"
        why = cause.text if cause else f"It is in {where}."
        raise UserError("The project has a problem to mend first. " * (not own) + why)
    rows = []
    for name, result in run.results.items():
        estimate = "many values" if result.axes else VersionResult(name, None, result).estimate_text()
        rows.append([result.label or name, estimate, name])
    figure, control = draft.figure, control.part(0.85, 1)
    if figure.kind in ("fit", "routes"):
        draw = checked_chart if figure.kind == "fit" else reconciled_chart
        chart, found = draw(figure, document, simulator, control)
        return _Preview(chart, rows, found.text, found.warns)
    return _Preview(chart_for(figure, document, simulator, control), rows, "", False)
