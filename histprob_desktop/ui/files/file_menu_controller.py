"""Carries out the File menu's commands, and tracks which file the window has open."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QFileDialog, QMenu, QWidget

from histprob_desktop.document.examples import Example, examples
from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load_with_content
from histprob_desktop.document.saved_versions import History, digest_of
from histprob_desktop.problems import UserError
from histprob_desktop.ui.files import app_data_folder, recent, welcome_dialog
from histprob_desktop.ui.files.autosave import Autosave
from histprob_desktop.ui.files.blocking_io import wait_for
from histprob_desktop.ui.files.project_saving import FILTER, save_project
from histprob_desktop.ui.files.recovery_drafts import ProjectOrigin, RecoveryDraft, abandoned_drafts
from histprob_desktop.ui.files.restore_dialogs import RecoveryDialog, VersionsDialog
from histprob_desktop.ui.widgets.labels import caption
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.widgets.message_boxes import ask, tell
from histprob_desktop.ui.widgets.time_slicing import later
from histprob_desktop.ui.workspace import Workspace


class FileController(QObject):
    """Opens, saves and recovers projects for one window."""

    opened = Signal()
    task_chosen = Signal(str)
    """With the name of the command with which a blank project is to begin."""

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self._drafts = app_data_folder.data_folder() / "unsaved"
        self._history = History(app_data_folder.data_folder() / "versions")
        self._autosave = Autosave(workspace, self._drafts, self)
        self._autosave.failed.connect(self._warn_of_no_autosave)
        self._saving = False
        workspace.undo_stack.cleanChanged.connect(self._show_title)
        self._show_title()

    @property
    def path(self) -> Path | None:
        """The open project's file, if it has one yet."""
        return Path(self._origin.path) if self._origin.path else None

    @property
    def _origin(self) -> ProjectOrigin:
        return self._autosave.origin

    def add_actions(self, menu: QMenu) -> None:
        add_action(menu, "&New", self.new, "Ctrl+N")
        add_action(menu, "S&tart from a question…", self.show_welcome)
        add_action(menu, "&Open…", self.browse, "Ctrl+O")
        for title, fill in (("Open &recent", self._list_recent), ("Open an &example", self._list_examples)):
            submenu = menu.addMenu(title)
            submenu.aboutToShow.connect(partial(fill, submenu))
        menu.addSeparator()
        add_action(menu, "&Save", self.save, "Ctrl+S")
        add_action(menu, "Save &as…", partial(self.save, anew=True), "Ctrl+Shift+S")
        menu.addSeparator()
        add_action(menu, "Earlier &versions…", self.restore_version)
        add_action(menu, "Recover &unsaved work…", self.recover)
        menu.addSeparator()
        add_action(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def start(self, path: Path | None) -> None:
        """Opens `path`, offers what a crash left behind, and failing both shows the welcome."""
        opened = path is not None and self.open_path(path)
        if not self._offer_recovery(self._abandoned()) and not opened and not self.path and welcome_dialog.is_wanted():
            self.show_welcome()

    def new(self) -> None:
        if self._may_discard():
            self._open_document(Document(), ProjectOrigin())

    def browse(self) -> None:
        folder = str(recent.usual_folder())
        if name := QFileDialog.getOpenFileName(self._window, "Open a project", folder, f"{FILTER};;All files (*)")[0]:
            self.open_path(Path(name))

    def open_path(self, path: Path) -> bool:
        if self._saving:
            # macOS hands files over at any moment.
            QTimer.singleShot(200, self, partial(self.open_path, path))
            return False
        path = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would swap a link or a mapped drive for its target)
        # The question comes first, since its answer may save this very file.
        if not self._may_discard() or not (read := self._read(path)):
            return False
        self._open_document(read[0], ProjectOrigin(path.stem, str(path), read[1]))
        return True

    def open_example(self, example: Example) -> None:
        """Opens an example as a project with no file yet, so that saving never changes the example."""
        if self._may_discard() and (read := self._read(example.path)):
            self._open_document(read[0], ProjectOrigin(example.title))

    def save(self, anew: bool = False) -> bool:
        self._commit_typing()
        document, self._saving = self._workspace.document, True
        try:
            origin = save_project(self._window, self._history, document, self._origin, anew)
        finally:
            self._saving = False
        if origin is None:
            return False
        # An editor's timer may have added to the document while it was being written.
        if self._workspace.document is document:
            self._workspace.undo_stack.setClean()
        else:
            self._workspace.undo_stack.resetClean()
        self._set_origin(origin)
        recent.remember(Path(origin.path))
        self._workspace.announce(f"Saved “{origin.name}”")
        return True

    def restore_version(self) -> None:
        self._commit_typing()
        versions = self._history.versions(self.path) if self.path else []
        if not versions:
            tell(self._window, "Earlier versions", "There are no earlier versions yet. One is kept each time you save.")
            return
        dialog = VersionsDialog(versions, self._origin.digest, self._workspace.document, self._window)
        if dialog.exec() and dialog.chosen:
            self._workspace.edit("Restore an earlier version", dialog.chosen)
        dialog.deleteLater()

    def recover(self) -> None:
        if drafts := self._abandoned():
            self._offer_recovery(drafts)
        else:
            tell(self._window, "Unsaved work", "No unsaved work has been left behind.")

    def may_close(self) -> bool:
        """Asks about unsaved work. After True, the window must close: nothing more is autosaved."""
        if not self._autosave.closed:
            if self._saving or not self._may_discard():
                return False
            self._autosave.close()
        return True

    def _commit_typing(self) -> None:
        self._workspace.flush()
        # An editor inside a table cell commits only when it loses the focus.
        focused = self._window.focusWidget()
        view = focused and focused.parentWidget()
        while view and not isinstance(view, QAbstractItemView):
            view = view.parentWidget()
        if view:
            view.setFocus()
        elif focused:
            focused.clearFocus()
            focused.setFocus()

    def _may_discard(self) -> bool:
        self._commit_typing()
        while not self._workspace.undo_stack.isClean():
            question = f"Save your changes to “{self._origin.name}”?\n\nIf you do not, they will be lost."
            answer = ask(self._window, "Unsaved changes", question, ["Save", "Don’t save"])
            if answer != "Save":
                return answer is not None
            if not self.save():
                return False
        return True

    def _read(self, path: Path) -> tuple[Document, str] | None:
        def read() -> tuple[Document, str]:
            document, content = load_with_content(path)
            return document, digest_of(content)

        try:
            return wait_for(self._window, "Opening", read)
        except UserError as error:
            self._report_open_failure(path, error)
            return None

    def _report_open_failure(self, path: Path, error: UserError) -> None:
        """Says why a file did not open, and offers its earlier versions if there are any."""
        versions = self._history.versions(path)
        if not versions:
            tell(self._window, "Not opened", error.message)
            return
        text = f"{error.message}\n\nHistProb has kept earlier versions of this file."
        if ask(self._window, "Not opened", text, ["Show earlier versions…"]):
            dialog = VersionsDialog(versions, "", Document(), self._window)
            if dialog.exec() and dialog.chosen:
                self._open_document(dialog.chosen, ProjectOrigin(path.stem))
                self._workspace.undo_stack.resetClean()
            dialog.deleteLater()

    def _abandoned(self) -> list[RecoveryDraft]:
        return wait_for(self._window, "Looking for unsaved work", partial(abandoned_drafts, self._drafts))

    def _offer_recovery(self, drafts: list[RecoveryDraft]) -> bool:
        if not drafts:
            return False
        dialog = RecoveryDialog(drafts, self._window)
        chosen = dialog.chosen if dialog.exec() else None
        dialog.deleteLater()
        read = self._read(chosen.path) if chosen and self._may_discard() else None
        for draft in drafts:
            if read and draft is chosen:
                self._open_document(read[0], draft.origin, draft)
            else:
                draft.release()
        return read is not None

    def _open_document(self, document: Document, origin: ProjectOrigin, recovered: RecoveryDraft | None = None) -> None:
        for dialog in self._window.findChildren(welcome_dialog.WelcomeDialog):
            dialog.close()
        # First, so that a fault in a panel cannot leave the new document tied to the old file.
        self._set_origin(origin, recovered)
        self._workspace.reset(document)
        if recovered:
            self._workspace.undo_stack.resetClean()
        self.opened.emit()
        if self.path:
            # It waits for the disk.
            later(partial(recent.remember, self.path), self)

    def _set_origin(self, origin: ProjectOrigin, recovered: RecoveryDraft | None = None) -> None:
        self._autosave.restart(origin, recovered)
        self._show_title()

    @Slot()
    def _show_title(self) -> None:
        # Qt puts its mark for unsaved changes at [*], and takes a doubled one as text.
        self._window.setWindowTitle(f"{self._origin.name.replace('[*]', '[*][*]')}[*] – HistProb")
        self._window.setWindowFilePath(self._origin.path)
        self._window.setWindowModified(not self._workspace.undo_stack.isClean())

    @Slot()
    def _warn_of_no_autosave(self) -> None:
        tell(
            self._window,
            "No safety copy",
            "HistProb cannot keep its safety copy of your unsaved changes, so a crash would lose them. "
            f"Save your work now, and check that there is room in “{self._drafts}” and that it is not read-only.",
        )

    def show_welcome(self) -> None:
        for old in self._window.findChildren(welcome_dialog.WelcomeDialog):
            old.deleteLater()
        dialog = welcome_dialog.WelcomeDialog(examples(), recent.recent_files(), self._window)
        # Queued, so that the welcome has gone before the task opens a dialog of its own.
        dialog.task_chosen.connect(self._begin, Qt.ConnectionType.QueuedConnection)
        dialog.example_chosen.connect(self.open_example)
        dialog.path_chosen.connect(self.open_path)
        dialog.browse_chosen.connect(self.browse)
        dialog.open()

    @Slot(str)
    def _begin(self, task: str) -> None:
        if self._may_discard():
            self._open_document(Document(), ProjectOrigin())
            if task:
                self.task_chosen.emit(task)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        paths = recent.recent_files()
        for path in paths:
            folder = menu.fontMetrics().elidedText(str(path.parent), Qt.TextElideMode.ElideMiddle, 320)
            add_action(menu, caption(f"{path.stem}  ({folder})"), partial(self.open_path, path))
        menu.addSeparator()
        add_action(menu, "&Clear this list" if paths else "No recent projects", recent.forget_all).setEnabled(
            bool(paths)
        )

    def _list_examples(self, menu: QMenu) -> None:
        if menu.isEmpty():
            for example in examples():
                add_action(menu, caption(example.title), partial(self.open_example, example))
