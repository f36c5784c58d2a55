"""Keeps a draft of the open project for as long as it has unsaved changes."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from histprob_desktop.problems import UserError
from histprob_desktop.ui.files.recovery_drafts import ProjectOrigin, RecoveryDraft
from histprob_desktop.ui.workspace import Workspace

DELAY_MS = 1000


class Autosave(QObject):
    """Writes the draft on a background thread, a second after each edit."""

    failed = Signal()
    """Once, until a draft has been written again."""
    _ended = Signal(object)

    def __init__(self, workspace: Workspace, root: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._root = workspace, root
        self._draft = RecoveryDraft.new(root, ProjectOrigin())
        # One thread, so that writing and discarding happen in the order asked for.
        self._thread = ThreadPoolExecutor(1)
        self._writing = self._failing = self._used = False
        self.closed = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._write)
        self._ended.connect(self._on_written)
        workspace.document_changed.connect(self._schedule)
        workspace.undo_stack.cleanChanged.connect(self._schedule)

    @property
    def origin(self) -> ProjectOrigin:
        return self._draft.origin

    def restart(self, origin: ProjectOrigin, recovered: RecoveryDraft | None = None) -> None:
        """Drops the draft, since its work is saved or given up. A `recovered` one carries on in its place."""
        if self._used:
            self._thread.submit(self._draft.discard)
        self._draft, self._used = recovered or RecoveryDraft.new(self._root, origin), recovered is not None
        self._schedule()

    def close(self) -> None:
        self.closed = True
        self._timer.stop()
        self._thread.shutdown()
        self._draft.discard()

    @Slot()
    def _schedule(self) -> None:
        # A running timer is left alone: steady typing must not put the draft off for ever.
        if not self.closed and not self._timer.isActive():
            self._timer.start()

    @Slot()
    def _write(self) -> None:
        if self._writing:
            self._schedule()
        elif not self._workspace.undo_stack.isClean():
            self._writing = self._used = True
            self._thread.submit(self._draft.write, self._workspace.document).add_done_callback(self._ended.emit)
        elif self._used:
            self.restart(self.origin)

    @Slot(object)
    def _on_written(self, outcome: Future[None]) -> None:
        self._writing = False
        error, was_failing = outcome.exception(), self._failing
        self._failing = error is not None
        if error is None:
            return
        if not isinstance(error, UserError | OSError):
            raise error
        self._schedule()
        if not was_failing:
            self.failed.emit()
