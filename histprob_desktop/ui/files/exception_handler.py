"""Shows and logs unexpected exceptions, and lets the window carry on.

Documents are immutable, so a fault cannot leave one half changed, and the autosave keeps running behind the dialog.
"""

import platform
import sys
import threading
import traceback
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot, qVersion
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from histprob_desktop import __version__
from histprob_desktop.ui.files import app_data_folder
from histprob_desktop.ui.files.dialog_layout import lay_out_dialog
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import accessible


def install() -> None:
    reporter = _CrashReporter(QApplication.instance())
    sys.excepthook = reporter.report
    threading.excepthook = lambda fault: reporter.report(fault.exc_type, fault.exc_value, fault.exc_traceback)


class _Guard(Exception):
    """The exception that `guarded` keeps in hand. It never stands for a fault."""


def guarded(work: Callable[[], int]) -> int:
    """Runs `work` so that a fault in a method that Qt calls, such as a paint event, cannot kill the process.

    Python 3.11 puts off making the object for an error such as `IndexError`, and PySide reads it as if it were there.
    While another exception is being handled, the object is always made at once.
    """
    try:
        raise _Guard
    except _Guard:
        return work()


def _drop_guard(error: BaseException | None) -> None:
    while error is not None:
        if isinstance(error.__context__, _Guard):
            error.__context__ = None
        error = error.__context__


class CrashDialog(Dialog):
    """Apologises for an unexpected exception, and shows its traceback."""

    def __init__(self, details: str, log: Path | None) -> None:
        super().__init__(QApplication.activeWindow(), "Something went wrong", (640, 420))
        self.details = accessible(QPlainTextEdit(details, readOnly=True, tabChangesFocus=True), "Technical details")
        buttons = ButtonRow(self, "")
        self.copy = buttons.add_other(
            "Copy details", lambda: QApplication.clipboard().setText(self.details.toPlainText())
        )
        close = buttons.add_main("Carry on", self.accept)
        note = (
            "This is a fault in HistProb, and nothing you did wrong. Your project is unharmed, but the last step may "
            "not have been done. Save your work, and restart HistProb if anything looks odd.\n\n"
            "These details help whoever mends the fault." + (f" They are also in {log}" if log else "")
        )
        lay_out_dialog(self, "Sorry, something went wrong", note, [self.details], buttons)
        close.setFocus()


class _CrashReporter(QObject):
    _caught = Signal(str, object)

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self._reported: set[str] = set()
        self._dialog: CrashDialog | None = None
        # Queued, since the fault may come from another thread or from the middle of painting.
        self._caught.connect(self._show_dialog, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            QApplication.exit(130)
            return
        # A fault in painting comes back with every frame, so each is told once.
        fault = kind.__name__ + "".join(traceback.format_tb(trace))
        if fault in self._reported:
            return
        self._reported.add(fault)
        _drop_guard(error)
        details = (
            f"{datetime.now():%Y-%m-%d %H:%M:%S} HistProb {__version__}, Python {platform.python_version()}, "
            f"Qt {qVersion()}, {platform.platform()}\n" + "".join(traceback.format_exception(kind, error, trace))
        )
        sys.__excepthook__(kind, error or kind(), trace)
        self._caught.emit(details, _log(details))

    @Slot(str, object)
    def _show_dialog(self, details: str, log: Path | None) -> None:
        if self._dialog:
            self._dialog.details.appendPlainText(details)
            return
        self._dialog = CrashDialog(details, log)
        self._dialog.destroyed.connect(self._forget)
        self._dialog.open()

    @Slot()
    def _forget(self) -> None:
        self._dialog = None


def _log(details: str) -> Path | None:
    log = app_data_folder.data_folder() / "errors.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(details + "\n")
    except OSError:
        return None
    return log
