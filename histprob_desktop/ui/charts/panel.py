"""A chart with its Copy and Save buttons, kept up to date with the model."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QStackedWidget, QWidget

from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.charts.save_figure_dialog import SaveFigureDialog, copy_figure
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, stacked, vbox
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace


class ChartPanel(QWidget):
    """Shows a chart above a row of `buttons`, at whose start a panel may put its own controls."""

    drawn = Signal(object)
    """With the chart."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.view = ChartView()
        self.message = PlainLabel("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(3 * SPACING)
        self.rough = PlainLabel("Rough")
        self.rough.setObjectName("rough")
        self.rough.setToolTip("From a short run. The figures may change when the full run ends.")
        vbox((self.rough, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight), parent=self.view, margins=0)
        self.rough.hide()
        self.copy_button = button("Copy figure", self._copy, tip="Copy the chart, to paste into Word or PowerPoint")
        self.save_button = button("Save figure…", self._save, tip="Save the chart as PDF, SVG, EPS, PNG or TIFF")
        self.buttons = hbox(Stretch(), self.copy_button, self.save_button)
        self._pages = stacked(QStackedWidget(), self.view, self.message)
        vbox((self._pages, 1), self.buttons, parent=self, margins=0, spacing=SPACING)

        self._workspace = workspace
        self._following = self._final = False
        self._display_only = _display_only_parts(workspace.document)
        self._job = VisibleJob(workspace, self, self._work, finished=self._draw, failed=self._say)
        workspace.model_changed.connect(self._refresh)
        workspace.document_changed.connect(self._check_document)
        self._say("")

    def show_figure(self, figure: Figure) -> None:
        """Draws `figure`, and again whenever the model changes. Work waits until the panel is visible."""
        if not (self._following and figure == self.figure):
            self.figure, self._following = figure, True
            self._refresh()

    def show_chart(self, chart: Chart, figure: Figure | None = None, *, final: bool = True) -> None:
        """Shows a chart that the caller keeps up to date. Only one with a `figure` can be kept in the project.

        A chart that is not `final` is drawn afresh from its figure when it is copied or saved.
        """
        self._stop_following()
        self.figure = figure
        self._draw(chart, final)

    def show_message(self, text: str) -> None:
        self._stop_following()
        self.figure = None
        self._say(text)

    def set_stale(self) -> None:
        """Greys the chart until the next one is shown."""
        self._final = False
        self.view.set_stale(True)

    def _stop_following(self) -> None:
        self._following = False
        self._job.refresh()

    @Slot()
    def _check_document(self) -> None:
        before, self._display_only = self._display_only, _display_only_parts(self._workspace.document)
        if before != self._display_only:
            self._refresh()

    @Slot()
    def _refresh(self) -> None:
        if self._following:
            self.set_stale()
            if self.view.chart is None:
                self._say("Working it out…")
            self._job.refresh()

    def _work(self) -> Work | None:
        figure, document = self.figure, self._workspace.document
        if figure is None or not self._following:
            return None
        return lambda simulator, control: chart_for(figure, document, simulator, control)

    @Slot(object)
    def _draw(self, chart: Chart, final: bool = True) -> None:
        self._final = final
        self._pages.setCurrentWidget(self.view)
        self.view.show_chart(chart)
        self._enable(True)
        self.drawn.emit(chart)

    @Slot(str)
    def _say(self, text: str) -> None:
        self.view.clear()
        self.rough.hide()
        self.message.setText(text)
        self._pages.setCurrentWidget(self.message)
        self._enable(False)

    def _enable(self, enabled: bool) -> None:
        self.copy_button.setEnabled(enabled)
        self.save_button.setEnabled(enabled)

    def final_chart(self) -> Chart | None:
        """Returns the chart on show, unless it is rough or out of date."""
        return self.view.chart if self._final or self.figure is None else None

    def _copy(self) -> None:
        copy_figure(self._workspace, self, self.figure, self.final_chart())

    def _save(self) -> None:
        SaveFigureDialog(self._workspace, self, self.figure, self.final_chart()).open()


def _display_only_parts(document: Document) -> object:
    """Returns the parts of the document that charts show but the engine does not read."""
    return document.rounds, [variable.published for variable in document.variables if variable.published]
