"""The runner on a plain queue of calls, with a simulator whose full runs last until they are released."""

import queue
import threading
from types import SimpleNamespace

import pytest

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Observation, Variable
from histprob_desktop.ui.staged_runner import RunEvents, Runner
from histprob_desktop.ui.worker import Worker

MODEL = Document(
    variables=(Variable("a", "uniform(0, 2)"), Variable("b", "2 * a")), observations=(Observation("a > 1"),)
)


@pytest.fixture
def slow(monkeypatch):
    calls, release, progress, cancelled = queue.SimpleQueue(), threading.Event(), [], []
    worker = Worker(calls.put, lambda: None)
    runner = Runner(worker, RunEvents(*[lambda: None] * 3, progress.append, lambda: None))
    run = worker.simulator.run

    def held(document, targets, *, first, control, **options):
        while first is None and not release.wait(0.002):
            if control.cancelled:
                cancelled.append(targets)
            control.report(0.5)
        return run(document, targets, first=first, control=control, **options)

    def until(done):
        while not done():
            calls.get(timeout=60)()

    monkeypatch.setattr(worker.simulator, "run", held)
    runner.rerun(MODEL, "a")
    until(lambda: progress and runner.checked)
    yield SimpleNamespace(runner=runner, until=until, release=release.set, cancelled=cancelled, progress=progress)
    worker.close()


def test_a_slow_run_gives_rough_figures_and_progress_and_then_final_ones(slow):
    runner = slow.runner
    assert runner.outcome_is_current and not runner.outcome.run.complete
    assert runner.is_rough("a") and runner.is_rough("b")
    slow.release()
    slow.until(lambda: not runner.busy)
    assert runner.run.complete and runner.outcome.run.complete and not runner.is_rough("b")
    assert slow.progress == sorted(slow.progress) and slow.progress[-1] > 0.9
    assert runner.run.results["b"].summary().mean == pytest.approx(3, abs=0.02)


def test_choosing_another_result_does_not_cancel_the_run(slow):
    slow.runner.aim("b")
    slow.until(lambda: slow.runner.outcome)
    assert slow.runner.outcome.result.name == "b"
    slow.release()
    slow.until(lambda: not slow.runner.busy)
    assert not slow.cancelled and slow.runner.run.complete
    assert slow.runner.outcome.result.name == "b" and slow.runner.outcome.run.complete


def test_an_edit_cancels_the_run_and_gets_its_own_rough_picture(slow):
    slow.runner.rerun(edits.put(MODEL, ("variables", 0, "formula"), "uniform(0, 9)"), "a")
    assert slow.runner.stale and not slow.runner.outcome_is_current
    slow.until(lambda: slow.runner.outcome_is_current)
    assert slow.runner.outcome.result.summary().mean == pytest.approx(5, abs=0.3)
    assert "a" not in slow.runner.final
