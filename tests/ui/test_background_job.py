import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from histprob_desktop.document.model import Document, Variable
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress


def endless(simulator, control):
    while True:
        control.report(0.5)
        threading.Event().wait(0.002)


def test_only_the_latest_start_is_heard_and_on_the_gui_thread(workspace, settle):
    job, heard = Job(workspace), []
    job.finished.connect(lambda value: heard.append((value, threading.current_thread())))
    job.start(endless)
    job.start(lambda simulator, control: 1)
    job.start(lambda simulator, control: 2)
    settle()
    assert heard == [(2, threading.main_thread())]


def test_a_mistake_is_reported(workspace, qtbot):
    def work(simulator, control):
        raise UserError("No such thing.")

    job = Job(workspace)
    with qtbot.waitSignal(job.failed, timeout=60_000) as failure:
        job.start(work)
    assert failure.args[0] == "No such thing."


def test_a_bug_reaches_the_exception_hook_and_ends_the_job(workspace, settle, qtbot):
    job = Job(workspace)
    with qtbot.captureExceptions() as caught:
        job.start(lambda simulator, control: 1 / 0)
        settle()
    assert [kind for kind, *_ in caught] == [ZeroDivisionError]
    assert not job.running


def test_an_ordinary_job_waits_for_the_selected_result(workspace, settle):
    workspace.reset(Document(variables=(Variable("a", "uniform(0, 1)"),)))
    job, heard = Job(workspace), []
    job.finished.connect(heard.append)
    job.start(lambda simulator, control: workspace.is_final("a"))
    settle()
    assert heard == [True]


@pytest.mark.parametrize("ending", ["stop", "delete"])
def test_endless_work_ends_with_stop_or_with_its_owner(workspace, settle, qtbot, ending):
    owner = QWidget()
    job = Job(workspace, owner)
    with qtbot.waitSignal(job.progress, timeout=60_000):
        job.start(endless)
    assert not workspace.worker.idle
    if ending == "stop":
        workspace.runner.stop()
    else:
        owner.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle()


def test_long_work_returns_its_value_or_none_if_cancelled(workspace, settle):
    assert run_with_progress(workspace, None, "Adding", lambda simulator, control: 1 + 1) == 2
    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: QApplication.activeModalWidget() and QApplication.activeModalWidget().reject())
    timer.start()
    assert run_with_progress(workspace, None, "Waiting", endless) is None
    timer.stop()
    settle()
