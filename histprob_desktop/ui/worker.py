"""Runs work on background threads, and delivers its results to the GUI thread."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from histprob_desktop.task_context import Cancelled, TaskContext
from histprob_desktop.ui.gui_throttle import WorkerThrottle

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

THREAD_NAME = "histprob-worker"


class Worker:
    """Owns the simulator and the threads, and carries what they produce to the GUI thread."""

    def __init__(
        self, schedule: Callable[[Callable[[], object]], object], on_busy_changed: Callable[[], object]
    ) -> None:
        """Takes `schedule`, which any thread may call to have a call made later on the GUI thread."""
        self._schedule, self.on_busy_changed = schedule, on_busy_changed
        self.changed = threading.Condition()
        """Guards the state of every queue, and is notified when any of it changes."""
        self.active: set[LatestOnlyQueue] = set()
        self.closed = False
        self._threads: list[threading.Thread] = []
        self._undelivered = 0
        self._loading = threading.Lock()
        self._simulator: Simulator | None = None
        self.throttle = WorkerThrottle(self.post)

    @property
    def simulator(self) -> "Simulator":
        """The first use loads the engine and SciPy, so it belongs on a queue."""
        with self._loading:
            if self._simulator is None:
                from histprob_desktop.engine.simulator import Simulator

                self._simulator = Simulator(pause=self.throttle.pause)
            return self._simulator

    @property
    def idle(self) -> bool:
        with self.changed:
            return not self.active and not self._undelivered

    @property
    def busy(self) -> bool:
        """Whether the main run or an analysis is under way."""
        with self.changed:
            return any(not queue.urgent for queue in self.active)

    def post(self, call: Callable[[], object]) -> None:
        """Has `call` made on the GUI thread, unless the worker is closed by then."""
        with self.changed:
            self._undelivered += 1
        self._schedule(partial(self._deliver, call))

    def spawn(self, target: Callable[[], None]) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=target, name=THREAD_NAME, daemon=True))
        self._threads[-1].start()

    def wait_until(self, ready: Callable[[], bool], control: TaskContext) -> None:
        """Holds the calling queue until `ready`, or raises `Cancelled`."""
        with self.changed:
            self.changed.wait_for(lambda: control.cancelled or ready())
        control.check()

    def close(self) -> None:
        with self.changed:
            self.closed = True
            for queue in self.active:
                queue.cancel()
        for thread in self._threads:
            thread.join()

    def _deliver(self, call: Callable[[], object]) -> None:
        with self.changed:
            self._undelivered -= 1
        if not self.closed:
            call()


class LatestOnlyQueue:
    """Runs one task at a time on its own thread. Starting a task cancels the one before it."""

    def __init__(self, worker: Worker, urgent: bool = False) -> None:
        self.urgent = urgent
        self._worker = worker
        self._control = TaskContext()
        self._pending: Callable[[TaskContext], None] | None = None

    def start(self, work: Callable[[TaskContext], None]) -> None:
        with self._worker.changed:
            if self._worker.closed:
                return
            self.cancel()
            self._control = TaskContext(pause=self._worker.throttle.pause)
            self._pending = work
            if self not in self._worker.active:
                self._worker.active.add(self)
                self._worker.spawn(self._serve)
                self._announce()

    def cancel(self) -> None:
        with self._worker.changed:
            self._control.cancel()
            self._pending = None
            self._worker.changed.notify_all()

    def post(self, control: TaskContext, call: Callable[..., object], *arguments: object) -> None:
        """Has `call` made on the GUI thread, unless the work that `control` governs is overtaken by then."""
        self._worker.post(lambda: control.cancelled or call(*arguments))

    def reporting(self, control: TaskContext, show: Callable[[float], object]) -> TaskContext:
        """A control that passes progress to `show` on the GUI thread, once for each per cent gained."""
        shown = -1

        def report(share: float) -> None:
            nonlocal shown
            if int(share * 100) > shown:
                shown = int(share * 100)
                self.post(control, show, share)

        return TaskContext(report, control)

    def _announce(self) -> None:
        if not self.urgent:
            self._worker.post(self._worker.on_busy_changed)

    def _serve(self) -> None:
        while True:
            with self._worker.changed:
                work, control, self._pending = self._pending, self._control, None
                if work is None:
                    self._worker.active.discard(self)
                    self._announce()
                    self._worker.changed.notify_all()
                    return
            try:
                work(control)
            except Cancelled:
                pass
            except Exception as error:
                # A bug: raised again on the GUI thread, where the exception hook can apologise.
                self._worker.post(partial(_raise, error))


def _raise(error: Exception) -> None:
    raise error
