import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load
from histprob_desktop.ui.files import exception_handler


def fail():
    raise RuntimeError("a <b>bug</b>")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("start", [lambda: QTimer.singleShot(0, fail), lambda: threading.Thread(target=fail).start()])
def test_a_bug_gets_one_apology_and_a_log_and_the_work_is_kept(qtbot, host, data, monkeypatch, start):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    exception_handler.install()
    host.workspace.edit("Edit", Document("mine"))
    start()
    start()
    qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), exception_handler.CrashDialog))
    qtbot.waitUntil(lambda: [load(draft).title for draft in data.glob("unsaved/*/unsaved.histprob")] == ["mine"])
    apology = QApplication.activeModalWidget()
    apology.copy.click()
    assert QApplication.clipboard().text().count("RuntimeError: a <b>bug</b>") == 1
    assert QApplication.clipboard().text() in (data / "errors.log").read_text("utf-8")
    apology.accept()


_PRIVATE_HOME = """
import os, pathlib
from PySide6.QtCore import QSettings
from histprob_desktop.ui.files import app_data_folder

app_data_folder.data_folder = lambda: pathlib.Path(os.environ["XDG_DATA_HOME"])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.environ["XDG_CONFIG_HOME"])
"""

_FAULTY_APP = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget
from histprob_desktop.ui import app
from histprob_desktop.ui.files.file_menu_controller import FileController

class Faulty(QWidget):
    def showEvent(self, event):
        [][0]

def start(self, path):
    QTimer.singleShot(200, QApplication.instance().exit)
    Faulty().show()

FileController.start = start
raise SystemExit(app.main(None))
"""


_FAULTY_START = """
import sys
from histprob_desktop.ui import app
from histprob_desktop.ui.files import exception_handler

def apologise(dialog, event):
    print("apologised")
    app.QTimer.singleShot(0, app.QApplication.instance().exit)

setattr(app.MainWindow, sys.argv[1], lambda *_: [][0])
exception_handler.CrashDialog.showEvent = apologise
raise SystemExit(app.main(None))
"""


def launched(script, *arguments):
    command = [sys.executable, "-c", _PRIVATE_HOME + script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("method", ["showEvent", "_lay_out"])
def test_a_fault_while_the_window_is_built_or_shown_gets_an_apology(method):
    ended = launched(_FAULTY_START, method)
    assert (ended.returncode, ended.stdout) == (1, "apologised\n")
    assert "IndexError" in ended.stderr


def test_a_fault_in_an_event_handler_does_not_kill_the_process():
    ended = launched(_FAULTY_APP)
    assert ended.returncode == 0
    assert "IndexError" in ended.stderr
    assert "_Guard" not in ended.stderr
