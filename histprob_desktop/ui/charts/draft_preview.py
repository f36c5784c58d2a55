"""Provides the base of the charts that show what a dialog is about to add to the model."""

from typing import Any

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QStackedWidget, QWidget

from histprob_desktop.ui.background_job import Job, Work
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.theme import MARGIN, set_role
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import scrolling, stacked, vbox
from histprob_desktop.ui.workspace import Workspace

_PAUSE_MS = 200


class DraftPreview(QWidget):
    """Shows a chart over some `captions`, or a message in its place. Work starts after a pause in the typing."""

    def __init__(self, workspace: Workspace, *captions: QWidget) -> None:
        super().__init__()
        self.view = ChartView()
        self.message = PlainLabel("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(2 * MARGIN)
        self._pages = stacked(QStackedWidget(), scrolling(self.message), self.view)
        vbox((self._pages, 1), *captions, parent=self, margins=0)
        self._work: Work
        self.job = Job(workspace, self, urgent=True, finished=self._finish, failed=self._fail)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: self.job.start(self._work))

    def show_outcome(self, outcome: Any) -> None:
        """Fills the chart and the captions from what the work returned."""
        raise NotImplementedError

    def clear_captions(self) -> None:
        raise NotImplementedError

    def set_stale(self) -> None:
        """Drops the work in hand, and greys the chart."""
        self._pause.stop()
        self.job.cancel()
        self.view.set_stale(True)

    def start_soon(self, work: Work) -> None:
        self._work = work
        self.set_stale()
        if self.view.chart is None:
            self._show_message("Working it out…")
        self._pause.start()

    def say(self, text: str, *, error: bool = False) -> None:
        """Drops the work in hand, and shows `text` instead."""
        self.set_stale()
        self._show_message(text, error)

    def _show_message(self, text: str, error: bool = False) -> None:
        self.view.clear()
        self.clear_captions()
        set_role(self.message, "error" if error else "muted").setText(text)
        self._pages.setCurrentIndex(0)

    @Slot(object)
    def _finish(self, outcome: object) -> None:
        self._pages.setCurrentWidget(self.view)
        self.show_outcome(outcome)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self._show_message(message, error=True)
