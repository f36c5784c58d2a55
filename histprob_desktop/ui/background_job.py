"""Runs a panel's own work on a background thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot

from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.worker import LatestOnlyQueue
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Work = Callable[["Simulator", TaskContext], Any]


class Job(QObject):
    """Runs `work(simulator, control)` on a thread of its own. Only the latest `start` is ever heard from.

    All signals are emitted on the GUI thread. `work` must not touch widgets or the workspace: hand it the document.

    An ordinary job waits for the selected result and the first figures of the rest, and begins afresh if an edit
    interrupts it. An `urgent` one starts at once: that is for what the user is waiting on, and for short work that
    needs no simulation.
    """

    finished = Signal(object)
    failed = Signal(str)
    """With the message of a `UserError`."""
    progress = Signal(float)
    ended = Signal()
    """After `finished` or `failed`, and also when the user presses Stop or the work hits a bug."""

    def __init__(
        self, workspace: Workspace, parent: QObject | None = None, *, urgent: bool = False, **slots: Any
    ) -> None:
        """Connects each of `slots` to the signal of that name."""
        super().__init__(parent, **slots)
        self._worker = workspace.worker
        self._runner, self._progressed = workspace.runner, workspace.progressed
        self._queue = queue = LatestOnlyQueue(self._worker, urgent)
        self._work: Work | None = None
        workspace.run_started.connect(self._give_way)
        workspace.stop_requested.connect(self._stop)
        self.destroyed.connect(lambda: queue.cancel())

    @property
    def running(self) -> bool:
        return self._work is not None

    def start(self, work: Work) -> None:
        self._work = work
        self._queue.start(lambda control: self._do(work, control))

    def cancel(self) -> None:
        self._work = None
        self._queue.cancel()

    def _do(self, work: Work, control: TaskContext) -> None:
        if not self._queue.urgent:
            # Such work often starts as its tab opens, which is the window's longest turn.
            self._worker.throttle.wait_for_paint()
            self._runner.wait_for_first_figures(control)
        try:
            value = work(self._worker.simulator, self._queue.reporting(control, self._report))
        except UserError as error:
            self._queue.post(control, self._end, "failed", error.message)
        except Exception:
            self._queue.post(control, self._stop)
            raise
        else:
            self._queue.post(control, self._end, "finished", value)

    def _report(self, share: float) -> None:
        self.progress.emit(share)
        if self._queue.urgent or not self._runner.busy:
            self._progressed.emit(share)

    def _end(self, signal: str, value: object) -> None:
        self._work = None
        getattr(self, signal).emit(value)
        if not self.running:
            self.ended.emit()

    @Slot()
    def _stop(self) -> None:
        if self.running:
            self.cancel()
            self.ended.emit()

    @Slot()
    def _give_way(self) -> None:
        if self._work is not None and not self._queue.urgent:
            self.start(self._work)
