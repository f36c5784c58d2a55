"""A workspace and a window for tests, which fail if a worker thread outlives them."""

import os
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from histprob_desktop.ui import theme
from histprob_desktop.ui.files import app_data_folder
from histprob_desktop.ui.widgets import time_slicing
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.worker import THREAD_NAME
from histprob_desktop.ui.workspace import Workspace


@pytest.fixture(scope="session")
def _themed(qapp):
    qapp.setOrganizationName("HistProb")
    qapp.setApplicationName("HistProb")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    if sys.platform == "win32":
        # Off screen, Qt would take whichever font comes first. Wine lacks the one that Windows uses.
        qapp.setFont(QFont(["Segoe UI", "Noto Sans"], 9))
    theme.install(qapp, "light")


@pytest.fixture(autouse=True)
def _tidy(_themed, _private_home, _collected_on_the_main_thread, monkeypatch):
    # Only on Linux does Qt read these variables itself.
    monkeypatch.setattr(app_data_folder, "data_folder", lambda: Path(os.environ["XDG_DATA_HOME"], "HistProb"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.environ["XDG_CONFIG_HOME"])
    yield
    leaked = [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not leaked, "A worker thread outlived its test"


@pytest.fixture
def workspace(qtbot):
    """Empty: fill it with `workspace.reset(document)`."""
    made = Workspace()
    yield made
    made.close()


@pytest.fixture
def settle(qtbot, workspace):
    """`settle()` waits until the main run and every job have ended and been heard from."""

    def is_quiet():
        QCoreApplication.processEvents()
        return workspace.worker.idle and not time_slicing.waiting

    return lambda: qtbot.waitUntil(is_quiet, timeout=120_000)


@pytest.fixture
def window(qtbot, workspace):
    """The main window, shown. `window.show_panel("Tables")` brings up a tab and returns its panel."""
    from histprob_desktop.ui.window import MainWindow

    made = MainWindow(workspace)
    made.resize(1366, 740)
    with qtbot.waitSignal(made.loaded, timeout=30_000):
        made.show()
    made.activateWindow()
    qtbot.waitUntil(made.isActiveWindow)
    yield made
    workspace.flush()
    workspace.undo_stack.setClean()
    made.close()
    made.deleteLater()


@pytest.fixture
def end_pauses(window):
    """`end_pauses()` fires the timers that hold problems back while the user types."""

    def end_pauses():
        for watcher in window.findChildren(ProblemWatcher):
            timer = watcher.findChild(QTimer)
            timer.stop()
            timer.timeout.emit()
        QApplication.processEvents()

    return end_pauses


@pytest.fixture
def press(qtbot):
    """Types text, or presses a key, wherever the focus is."""

    def press(keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys if isinstance(keys, str) else [keys]:
            qtbot.keyClick(QApplication.focusWidget(), key, modifier)
        QApplication.processEvents()

    return press
