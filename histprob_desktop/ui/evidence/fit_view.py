"""Shows how well the model fits one observation: its chart, and the rows that surprise it."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.evidence.estimate_conflicts import Reconciliation, reconciled_quantity
from histprob_desktop.analysis.evidence.fit_check import FitCheck
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.kinds.observed_vs_predicted import checked_chart, column_words
from histprob_desktop.figures.kinds.reconciled_estimates import reconciled_chart
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import SPACING, set_role
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace


class FitView(QWidget):
    """Shows a measurement's data over the fitted band, or the routes that an observation reconciles."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._row: int | None = None
        self._figure = Figure()
        self._chosen: dict[str, str] = {}
        self.finding, self.chart = PlainLabel(wrap=True), ChartPanel(workspace)
        self.table = ReadOnlyTable("Rows outside their expected range", range(4), 4)
        self.against = ValueComboBox("Against")
        self.against.setMinimumContentsLength(22)
        self.chart.buttons.insertWidget(0, self.against)
        vbox(self.finding, self.table, (self.chart, 1), parent=self, margins=0, spacing=SPACING)
        self._job = VisibleJob(workspace, self, finished=self._show, failed=self._say)
        self.against.chosen.connect(self._choose_against)
        workspace.model_changed.connect(self._refresh)
        self._say("Working it out…")

    def follow(self, row: int | None) -> None:
        if row != self._row:
            self._row = row
            self._say("Working it out…")
            self._refresh()

    @Slot()
    def _refresh(self) -> None:
        document = self._workspace.document
        if self._row is None or self._row >= len(document.observations):
            self._job.follow(None)
            self._say("Choose an observation on the left.")
            return
        observation = document.observations[self._row]
        key = stream_key(observation)
        if quantity := reconciled_quantity(document, observation):
            self._figure = Figure(kind="routes", targets=(quantity,))
        else:
            targets = (self._chosen[key],) if key in self._chosen else ()
            self._figure = Figure(kind="fit", targets=targets, options={"observation": key})
        self.chart.set_stale()
        for widget in (self.finding, self.table):
            widget.setEnabled(False)
        self._job.follow(partial(reconciled_chart if quantity else checked_chart, self._figure, document))

    @Slot()
    def _choose_against(self) -> None:
        self._chosen[str(self._figure.options["observation"])] = self.against.value
        self._refresh()

    @Slot(object)
    def _show(self, outcome: tuple[Chart, FitCheck | Reconciliation]) -> None:
        chart, found = outcome
        figure, rows = self._figure, []
        choices: tuple[str, ...] = ()
        if isinstance(found, FitCheck):
            figure, choices = replace(figure, targets=(found.against,) if found.against else ()), found.choices
            rows = [surprise.texts(found.unit) for surprise in found.surprises]
            self.against.offer(
                [*((each, f"Against {column_words(each)}") for each in choices), ("", "Against no column")]
            )
            self.against.choose(found.against)
            headings = ["Most surprising first", "Measured", f"Expected ({level_text(found.interval)})", "So far out"]
            self.table.fill(headings, rows)
        set_role(self.finding, "notice" if found.warns else "muted").setText(found.text)
        for widget, shown in ((self.finding, True), (self.table, rows), (self.against, choices)):
            widget.setEnabled(True)
            widget.setVisible(bool(shown))
        self.chart.show_chart(chart, figure)

    @Slot(str)
    def _say(self, text: str) -> None:
        self.finding.hide()
        self.table.hide()
        # A column that cannot be used must leave a way to choose another.
        self.against.setVisible(self._figure.kind == "fit" and bool(self._figure.targets))
        self.chart.show_message(text)
