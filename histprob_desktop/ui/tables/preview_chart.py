"""Charts what a dialog is about to add, from a short run of the model as it would then be."""

import re
from functools import partial
from typing import TYPE_CHECKING

from histprob_desktop.document.edits import unobserved
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.fan_and_interval_charts import ResultSlice
from histprob_desktop.figures.result_data import series_for
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.figures.result_text import result_sentence
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.charts.draft_preview import DraftPreview
from histprob_desktop.ui.widgets.labels import ElidedLabel, PlainLabel, tooltip
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_SCENARIOS = 1000
_LONGEST_NOTICE = 260


class PreviewChart(DraftPreview):
    """Shows a preview chart of a variable that is not yet in the project."""

    def __init__(self, workspace: Workspace) -> None:
        self.finding, self.notice = PlainLabel(wrap=True), PlainLabel("", "muted", wrap=True)
        self.formula = ElidedLabel("muted")
        super().__init__(workspace, self.finding, self.notice, self.formula)
        self.finding.hide()

    def try_out(self, added: AddedVariable, described: str = "") -> None:
        """Charts the new variable. The result of the variable `described` stands under it in words."""
        self.finding.setEnabled(False)
        self.formula.setText(f"Its formula: {added.document.variables[-1].formula}")
        self.formula.setToolTip(tooltip(self.formula.text()))
        self.start_soon(partial(_chart, added, described))

    def say(self, text: str, *, error: bool = False) -> None:
        self.formula.clear()
        self.formula.setToolTip("")
        super().say(text, error=error)

    def clear_captions(self) -> None:
        self.notice.hide()
        self.finding.hide()

    def show_outcome(self, outcome: tuple[Chart, str, str]) -> None:
        chart, finding, notice = outcome
        self.finding.setText(finding)
        self.finding.setVisible(bool(finding))
        self.finding.setEnabled(True)
        self.view.show_chart(chart)
        self.notice.setText(notice if len(notice) <= _LONGEST_NOTICE else re.sub(r" \(rows? [\d–, …]+\)", "", notice))
        self.notice.setVisible(bool(notice))


def _chart(
    added: AddedVariable, described: str, simulator: "Simulator", control: TaskContext
) -> tuple[Chart, str, str]:
    """Returns the chart, the sentence on `described` and the notices. Observations are left out, for speed."""
    document = unobserved(added.document)
    run = simulator.run(document, [added.name, *filter(None, [described])], first=_SCENARIOS, control=control)
    if added.name not in run.results:
        cause, blamed = run.error_blocking(added.name), run.blocked.get(added.name)
        raise UserError(cause.text if cause else f"Mend the problem with {blamed} first.")
    used = simulator.plan(document).ancestors([added.name])
    options = ResultOptions(series=series_for(document, added.name))
    notices = (problem.message for problem in run.problems if problem.where in used)
    finding = result_sentence(run.results[described], run.interval) if described in run.results else ""
    return ResultSlice(run.results[added.name], run.interval, options).chart(), finding, " ".join(notices)
