"""Runs long work, such as writing a report, behind a progress dialog."""

from typing import Any

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from histprob_desktop.ui.background_job import Job, Work
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.message_boxes import tell
from histprob_desktop.ui.workspace import Workspace

_DIALOG_DELAY_MS = 300
"""Work that ends sooner shows no dialog."""


def run_with_progress(workspace: Workspace, parent: QWidget | None, title: str, work: Work) -> Any:
    """Returns `work(simulator, control)`, done on the worker; None if the user cancels or is shown its `UserError`."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(360)
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setAccessibleName(title)
    vbox(PlainLabel(f"{title}…"), bar, ButtonRow(dialog), parent=dialog)

    def advance(share: float) -> None:
        bar.setMaximum(100)
        bar.setValue(round(100 * share))

    values: list[object] = []
    errors: list[str] = []
    pause = QEventLoop(dialog)
    job = Job(workspace, dialog, urgent=True, progress=advance, ended=pause.quit)
    job.finished.connect(lambda value: values.append(value))
    job.failed.connect(lambda message: errors.append(message))
    job.ended.connect(dialog.accept)
    job.start(work)
    QTimer.singleShot(_DIALOG_DELAY_MS, pause, pause.quit)
    pause.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if job.running:
        dialog.exec()
    job.cancel()
    dialog.deleteLater()
    if errors:
        tell(parent, title, errors[0])
    return values[0] if values else None
