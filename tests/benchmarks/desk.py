"""The real window, set up as the app sets it up. Without a display, set QT_QPA_PLATFORM=offscreen."""

import os
from contextlib import contextmanager
from itertools import pairwise
from time import perf_counter

from PySide6.QtCore import QEventLoop, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication

from histprob_desktop.ui import theme
from histprob_desktop.ui.app import configure_interpreter
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.widgets import time_slicing
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace
from tests.benchmarks.timing import forget


def spin(done):
    """Runs the event loop until `done`, and returns the longest gap between ticks of a 1 ms timer."""
    loop, ticks = QEventLoop(), [perf_counter()]

    def tick():
        ticks.append(perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(ticks))


class Desk:
    def __init__(self, window):
        self.window, self.workspace = window, window.workspace
        self.pictures = []
        """The seconds from the start of the last action to each picture in the Result tab."""
        self.seconds = self.held = self._start = 0
        """Until all its work was done, and the longest that the event loop was held meanwhile."""
        chart = window.show_panel("Result").findChild(ChartPanel)
        chart.drawn.connect(lambda _: self.pictures.append(perf_counter() - self._start))

    def do(self, action):
        done = []

        def act():
            self.pictures, self._start = [], perf_counter()
            action()
            done.append(True)

        QTimer.singleShot(0, act)
        self.held = spin(lambda: done and self.workspace.worker.idle and not time_slicing.waiting)
        self.seconds = perf_counter() - self._start
        return self

    def open(self, path):
        """As if for the first time."""
        self.workspace.undo_stack.setClean()
        self.do(self.window.files.new)
        forget(self.workspace.simulator)
        return self.do(lambda: self.window.files.open_path(path))

    def rest(self, seconds=0.6):
        """Long enough for garbage to be collected, as it would be between a user's actions."""
        end = perf_counter() + seconds
        return spin(lambda: perf_counter() > end)


@contextmanager
def open_desk():
    # GLib's loop lets timers wait behind other events, as it does not let keys and clicks.
    os.environ["QT_NO_GLIB"] = "1"
    app = QApplication([])
    QStandardPaths.setTestModeEnabled(True)
    theme.install(app, "light")
    window = MainWindow(Workspace(app))
    configure_interpreter(window)
    window.resize(1366, 740)
    window.show()
    desk = Desk(window).do(window.workspace.resume)
    desk.rest(2.5)
    yield desk
    window.workspace.undo_stack.setClean()
    window.close()
