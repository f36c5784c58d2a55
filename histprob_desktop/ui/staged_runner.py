"""Stages each run, so that what the user is looking at comes first. It needs no Qt."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from time import perf_counter

from histprob_desktop.document.model import Document
from histprob_desktop.engine.result_types import Run
from histprob_desktop.figures.result_data import ResultData, result_data_in
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import Cancelled, TaskContext
from histprob_desktop.ui.run_state import RunState
from histprob_desktop.ui.worker import LatestOnlyQueue, Worker

PREVIEW_DRAWS = 2000
STALE_AFTER_S = 0.15
"""How long a picture may lag behind the model. A drag makes edits faster than pictures come, so a first picture has
this long to finish although an edit has overtaken it."""
_FAST_RUN_S = 0.04
"""If the target's last full run took less, the next has no preview, unless it takes twice this long."""
_SLOW_RUN_S = 0.4
"""If it took more, the other rows get their previews before the target is run in full."""
_TARGETS_SHARE = 0.8
"""Of the progress bar. The rest is for the other results."""


@dataclass(frozen=True)
class RunEvents:
    """Holds what a `Runner` calls, on the GUI thread, to tell its subscribers."""

    started: Callable[[], object]
    changed: Callable[[], object]
    outcome_changed: Callable[[], object]
    progress: Callable[[float], object]
    stop_requested: Callable[[], object]


class Runner(RunState):
    """Runs a preview of the target, the target in full, a preview of every result, and every result in full.

    An edit cancels the run. Choosing another target does not: its two stages run beside the rest.
    """

    def __init__(self, worker: Worker, events: RunEvents) -> None:
        super().__init__()
        self.stopped = False
        self.outcome: ResultData | UserError | None = None
        """The latest picture of the target, or the reason that it has none."""
        self.outcome_is_current = False
        self._worker, self._events = worker, events
        self._main, self._side = LatestOnlyQueue(worker), LatestOnlyQueue(worker)
        self._running: set[LatestOnlyQueue] = set()
        self._target = _Target("")
        self._in_foreground = False

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def is_rough(self, name: str) -> bool:
        """Returns whether a result's figures are only a preview that was stopped, or that of a posterior."""
        return name not in self.final and (self.stopped or (self.run is not None and self.run.effective is not None))

    def forget(self) -> None:
        super().forget()
        self._target, self.outcome = _Target(""), None

    def rerun(self, document: Document, target: str) -> None:
        """Starts on a document whose figures may differ from the last one's."""
        if target != self._target.formula:
            self._target, self.outcome = _Target(target), None
        elif (document.settings, document.observations) != (self.document.settings, self.document.observations):
            self._target.seconds = inf
        self.outdate(document)
        self._side.cancel()
        self._running.clear()
        self.outcome_is_current, self.stopped, self._in_foreground = False, False, True
        self._start(self._main, partial(self._run_all, document, self._target))
        self._events.started()

    def aim(self, target: str) -> None:
        """Works out another target of the same document."""
        self._target, self.outcome = _Target(target, 0 if target in self.final else inf), None
        self.outcome_is_current = False
        if target:
            self._start(self._side, partial(self._run_target, self._side, self.document, self._target))

    def stop(self) -> None:
        if self.busy:
            self._target = _Target(self._target.formula)
            for queue in self._running:
                queue.cancel()
            self._running.clear()
            self._finish(self._main, stopped=True)
        self._events.stop_requested()

    def wait_for_first_figures(self, control: TaskContext) -> None:
        """Holds the calling thread until the target is final and every other result has a preview."""
        self._worker.wait_until(lambda: not self._in_foreground, control)

    def _start(self, queue: LatestOnlyQueue, stages: Callable[[TaskContext], object]) -> None:
        def work(control: TaskContext) -> None:
            try:
                stages(queue.reporting(control, self._events.progress))
            except Exception:
                queue.post(control, self._finish, queue, True)
                raise
            queue.post(control, self._finish, queue, False)

        self._running.add(queue)
        queue.start(work)

    def _run_all(self, document: Document, target: "_Target", control: TaskContext) -> None:
        previews: list[Run] = []
        targets_share = _TARGETS_SHARE if target.formula else 0

        def stage(names: list[str] | None, first: int | None) -> Run:
            watched = TaskContext(parent=control) if first else control.part(targets_share, 1)
            run = self._worker.simulator.run(document, names, first=first, control=watched, check_all=True)
            self._main.post(control, self._receive, run, names or [], first is not None, True)
            return run

        def preview_all() -> Run:
            previews[:] = previews or [stage(None, PREVIEW_DRAWS)]
            return previews[0]

        if target.formula:
            self._run_target(self._main, document, target, control.part(0, targets_share), preview_all)
        preview = preview_all()
        self._main.post(control, self._leave_foreground)
        if preview.effective is not None:
            # A preview of a posterior may be far out, or fail where the full run succeeds.
            stage(list(self._worker.simulator.plan(document).results), None)
            return
        # Rows over axes show only a thumbnail, for which the preview is plenty.
        full = stage([name for name, result in preview.results.items() if not result.axes], None)
        if _failures(full) - _failures(preview):
            stage(list(preview.results), None)

    def _run_target(
        self,
        queue: LatestOnlyQueue,
        document: Document,
        target: "_Target",
        control: TaskContext,
        before_slow_run: Callable[[], object] = lambda: None,
    ) -> None:
        def stage(first: int | None, watched: TaskContext) -> float:
            began, simulator = perf_counter(), self._worker.simulator
            run = simulator.run(document, [target.formula], first=first, control=watched.part(0, 0.9))
            try:
                outcome: ResultData | UserError = result_data_in(
                    run, target.formula, document, simulator, watched.part(0.9, 1), first
                )
            except UserError as error:
                outcome = error
            seconds = perf_counter() - began
            self._worker.post(partial(self._receive_outcome, outcome, document, target))
            queue.post(control, self._receive, run, [target.formula], first is not None, False)
            control.check()
            # The picture is drawn before more work begins, which would compete with it for the interpreter.
            self._worker.throttle.wait_for_paint()
            return seconds

        def overtaken() -> bool:
            return control.cancelled and (target is not self._target or perf_counter() > start + STALE_AFTER_S)

        start = perf_counter()
        if target.seconds < _FAST_RUN_S:
            with suppress(Cancelled):
                hurried = _CancelledWhen(control, lambda: overtaken() or perf_counter() > start + 2 * _FAST_RUN_S)
                target.seconds = stage(None, hurried)
                return
            control.check()
            target.seconds = inf
        seconds = stage(PREVIEW_DRAWS, _CancelledWhen(control, overtaken))
        if max(seconds, target.seconds) > _SLOW_RUN_S:
            before_slow_run()
        target.seconds = seconds + stage(None, control)

    def _receive(self, stage: Run, targets: list[str], preview: bool, everything: bool) -> None:
        self.merge(stage, targets, preview, everything)
        self._events.changed()

    def _receive_outcome(self, outcome: ResultData | UserError, document: Document, target: "_Target") -> None:
        current = document is self.document
        if target is self._target and (current or (isinstance(outcome, ResultData) and not self.outcome_is_current)):
            self.outcome, self.outcome_is_current = outcome, current
            self._events.outcome_changed()

    def _leave_foreground(self) -> None:
        with self._worker.changed:
            self._in_foreground = False
            self._worker.changed.notify_all()

    def _finish(self, queue: LatestOnlyQueue, stopped: bool) -> None:
        self._running.discard(queue)
        self.stopped |= stopped
        if queue is self._main:
            self._leave_foreground()
        self._events.changed()


@dataclass(eq=False)
class _Target:
    """Stands for one choice of result. Pictures that were made for an earlier choice are dropped."""

    formula: str
    seconds: float = inf
    """What its last full run took."""


class _CancelledWhen(TaskContext):
    """Is cancelled from the moment that `condition` holds, whatever its parent does, and reports no progress."""

    def __init__(self, parent: TaskContext, condition: Callable[[], bool]) -> None:
        super().__init__(parent=parent)
        self._condition = condition

    @property
    def cancelled(self) -> bool:
        self._cancelled = self._cancelled or self._condition()
        return self._cancelled


def _failures(run: Run) -> set[str]:
    return {problem.where for problem in run.problems if problem.severity == "error"}
