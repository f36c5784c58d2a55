"""Shows a result beside what it would be if every belief were wider. The model is not changed."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from histprob_desktop.analysis.elicitation.overconfidence_check import (
    MOST_FACTOR,
    Widening,
    as_options,
    from_options,
    verdict,
    widened_results,
)
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.result_types import last_pick_text
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog
from histprob_desktop.ui.beliefs.widening_limits_editor import WideningLimits
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.message_boxes import tell
from histprob_desktop.ui.widgets.result_chooser import result_instead
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_TITLE = "What if I am overconfident?"


def show_overconfidence(workspace: Workspace, parent: QWidget) -> None:
    workspace.flush()
    if targets := _targets(workspace):
        OverconfidenceDialog(workspace, parent, targets).open()
    else:
        tell(parent, _TITLE, "This widens your beliefs and shows what becomes of a result. State a belief first.")


class OverconfidenceDialog(BeliefDialog):
    """Compares a result with what it would be if every belief were wider."""

    dismiss = "Close"

    def __init__(self, workspace: Workspace, parent: QWidget, targets: list[str]) -> None:
        super().__init__(parent, _TITLE, (740, 600))
        self._workspace = workspace
        self.factor = accessible(
            QDoubleSpinBox(minimum=1, maximum=MOST_FACTOR, singleStep=0.25, value=2, decimals=2),
            "How many times as wide",
        )
        self.factor.setKeyboardTracking(False)
        self.factor.setToolTip(tooltip("Each belief is stretched about its median, and less near a natural limit."))
        self.target = accessible(QComboBox(editable=True, minimumContentsLength=18), "Result")
        self.target.setToolTip(tooltip("Choose a result, or type one such as share[212 CE]."))
        self._names = {title: name for name, title in workspace.titles.distinct(targets).items()}
        self.target.addItems([*self._names])
        self.chart = ChartPanel(workspace)
        self.sentence = PlainLabel("", "heading", wrap=True, selectable=True)
        self.account = PlainLabel("", "muted", wrap=True)
        self.own = WideningLimits()
        self._lay_out()
        self._job = Job(workspace, self, finished=self._show, failed=self._fail)
        self.own.changed.connect(self._compare)
        self.factor.valueChanged.connect(self._compare)
        self.target.currentIndexChanged.connect(self._compare)
        self.chart.show_message("Working it out…")
        self._compare()

    def _lay_out(self) -> None:
        top = hbox(
            PlainLabel("Make every belief"), self.factor, PlainLabel("times as wide, and show"), (self.target, 1)
        )
        advice = "Most people's ranges are too narrow. See whether your conclusion survives wider ones. "
        about = PlainLabel(advice + "Your model is not changed.", "muted", wrap=True)
        vbox(about, top, (self.chart, 1), self.sentence, self.account, self.own, self.box, parent=self)

    @Slot()
    def _compare(self) -> None:
        document = self._workspace.document
        options = as_options(self.factor.value(), self.own.limits)
        text = self.target.currentText()
        figure = Figure(kind="overconfidence", targets=(self._names.get(text, text),), options=options)
        self.chart.set_stale()
        self.sentence.setEnabled(False)
        self._job.start(lambda simulator, control: _comparison(figure, document, simulator, control))

    @Slot(object)
    def _show(self, found: tuple[Figure, Chart, str, Widening]) -> None:
        figure, chart, sentence, widening = found
        self.chart.show_chart(chart, figure)
        self.sentence.setText(sentence)
        self.sentence.setEnabled(True)
        titles = self._workspace.titles
        self.account.setText(widening.account(titles.quoted) or "There is no belief in this model to widen.")
        self.own.offer(titles, widening.names())

    @Slot(str)
    def _fail(self, message: str) -> None:
        self.chart.show_message(message)
        self.sentence.clear()
        self.account.clear()


def _comparison(
    figure: Figure, document: Document, simulator: "Simulator", control: TaskContext
) -> tuple[Figure, Chart, str, Widening]:
    target, (factor, limits) = figure.targets[0], from_options(figure.options)
    versions, widening = widened_results(document, factor, target, simulator, control, limits)
    return figure, overlay_chart(versions, target, simulator, control), verdict(*versions), widening


def _targets(workspace: Workspace) -> list[str]:
    """Returns the results to offer: the one on show if it is an output, the outputs, and then the rest."""
    document, results = workspace.document, workspace.run.results if workspace.run else {}
    outputs = document.outputs
    names = [workspace.target, *(variable.name for variable in document.variables if variable.formula)]
    names += document.hypothesis_names
    first = [workspace.target] if workspace.target.partition("[")[0] in outputs else []
    return list(
        dict.fromkeys(
            last_pick_text(name, results[name].axes) if name in results and results[name].axes else name
            for name in (*first, *outputs, result_instead(workspace), *names)
            if name
        )
    )
