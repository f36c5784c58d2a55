"""Runs work that a panel needs only while it can be seen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.ui.background_job import Job, Work
from histprob_desktop.ui.workspace import Workspace


class VisibleJob(QObject):
    """After `refresh`, runs the work that `prepare` returns, if any: at once, or when `widget` is next shown."""

    outdated = Signal()
    finished = Signal(object)
    failed = Signal(str)
    """With the message of a `UserError`, or one that says that the user pressed Stop. `job.failed` has only errors."""

    def __init__(
        self,
        workspace: Workspace,
        widget: QWidget,
        prepare: Callable[[], Work | None] = lambda: None,
        *,
        urgent: bool = False,
        **slots: Any,
    ) -> None:
        super().__init__(widget, **slots)
        self._widget, self._prepare = widget, prepare
        self.due = True
        self.job = Job(workspace, self, urgent=urgent, finished=self._finish, failed=self._fail, ended=self._end)
        widget.installEventFilter(self)

    def follow(self, work: Work | None) -> None:
        """Refreshes with this work, for an owner that has no `prepare`."""
        self._prepare = lambda: work
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        self.due = True
        self.job.cancel()
        self.outdated.emit()
        if self._widget.isVisible() and (work := self._prepare()):
            self.job.start(work)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self.due and not self.job.running:
            self.refresh()
        return False

    @Slot(object)
    def _finish(self, value: object) -> None:
        self.due = False
        self.finished.emit(value)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self.due = False
        self.failed.emit(message)

    @Slot()
    def _end(self) -> None:
        if self.due:
            self.failed.emit("Stopped before this was worked out.")
