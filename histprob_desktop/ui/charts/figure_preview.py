"""Shows a figure as its file will look."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.figure_options import customised
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io import figure_files
from histprob_desktop.io.rendering.figure_format_writers import image_of
from histprob_desktop.io.rendering.printed_chart import chart_artwork
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def finished_chart(
    figure: Figure, chart: Chart | None, document: Document, simulator: "Simulator", control: TaskContext
) -> Chart:
    """Returns `chart`, or else the one drawn from `figure`, with the figure's labels and ranges."""
    return customised(chart, figure) if chart else chart_for(figure, document, simulator, control)


class FigurePreview(PlainLabel):
    """Shows a figure as its file will look, or says why it cannot be drawn."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", "muted", wrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Preview")
        self.setMinimumSize(QSize(560, 400))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._workspace = workspace
        self._subject: tuple[Figure, Chart | None] | None = None
        self._job = Job(workspace, self, urgent=True, finished=self._show, failed=self.say)

    def draw(self, figure: Figure, chart: Chart | None = None) -> None:
        self._subject = figure, chart
        document, ratio = self._workspace.document, self.devicePixelRatioF()
        room = self.contentsRect().size().expandedTo(self.minimumSize())
        per_cm = ratio * min(room.width() / max(figure.width_cm, 1), room.height() / max(figure.height_cm, 1))

        def work(simulator: "Simulator", control: TaskContext) -> QImage:
            figure_files.check_figure(figure)
            artwork = chart_artwork(finished_chart(figure, chart, document, simulator, control), figure)
            image = image_of(artwork, max(1, int(per_cm * figure_files.CM_PER_INCH)))
            image.setDevicePixelRatio(ratio)
            return image

        if self.pixmap().isNull():
            self.setText("Drawing…")
        self._job.start(work)

    @Slot(str)
    def say(self, text: str) -> None:
        self._job.cancel()
        self._subject = None
        self.clear()
        self.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._subject:
            self.draw(*self._subject)

    @Slot(object)
    def _show(self, image: QImage) -> None:
        self.setPixmap(QPixmap.fromImage(image))
