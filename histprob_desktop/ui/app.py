"""Starts the desktop app."""

import gc
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from histprob_desktop import __version__
from histprob_desktop.ui import theme
from histprob_desktop.ui.files import exception_handler
from histprob_desktop.ui.menus import chosen_appearance
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace


def main(path: Path | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setOrganizationName("HistProb")
    app.setApplicationName("HistProb")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("histprob")
    app.setWindowIcon(theme.icon("histprob"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    exception_handler.install()
    return exception_handler.guarded(partial(_run, app, path))


def _run(app: QApplication, path: Path | None) -> int:
    status = 0
    try:
        theme.install(app, chosen_appearance())
        gc.disable()
        window = MainWindow(Workspace(app))
        configure_interpreter(window)
        ProjectOpener(app, window, path)
        window.show()
    except Exception as error:
        # There may be no terminal to print to, so the event loop still runs, to show the apology.
        sys.excepthook(type(error), error, error.__traceback__)
        status = 1
    return app.exec() or status


class ProjectOpener(QObject):
    """Opens the first project once the window has painted, and those that macOS hands over as events."""

    def __init__(self, app: QApplication, window: MainWindow, path: Path | None) -> None:
        super().__init__(window)
        self._window, self._path, self._started = window, path, False
        window.loaded.connect(window.workspace.resume)
        (window.loaded if path else window.first_painted).connect(self._start)
        # The filter sees every event in the app, a cost that only macOS has a reason to pay.
        if sys.platform == "darwin":
            app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        self._path = Path(event.file())
        if self._started:
            self._window.files.open_path(self._path)
        return True

    def _start(self) -> None:
        self._started = True
        self._window.files.start(self._path)


def configure_interpreter(window: MainWindow) -> None:
    """Shortens the thread switch interval, and moves garbage collection to a timer on the GUI thread."""
    workspace, modules = window.workspace, 0

    def collect() -> None:
        nonlocal modules
        if len(sys.modules) != modules and workspace.worker.idle:
            # Libraries stay for good, and searching them for garbage would hold the window for a tenth of a second.
            modules = len(sys.modules)
            gc.collect(0)
            gc.freeze()
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        # The youngest are searched even if few, since a big table's rows count as one object and would pile up.
        gc.collect(0 if not due[0] else 2 if due[2] else 1 if due[1] else 0)

    # Painting calls into Python many times a frame, and each call waits this long for a busy worker to let go.
    sys.setswitchinterval(0.0001)
    # Left to itself, the cycle collector runs on whichever thread allocates, and a worker would destroy widgets.
    gc.disable()
    timer = QTimer(workspace, interval=500)
    timer.timeout.connect(collect)
    # Next to nothing that the launch makes is garbage.
    window.loaded.connect(lambda: gc.freeze())
    window.loaded.connect(timer.start)
