"""Provides the dialogs that restore an earlier saved version or recover unsaved work."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load
from histprob_desktop.document.saved_versions import SavedVersion
from histprob_desktop.problems import UserError
from histprob_desktop.ui.files.blocking_io import wait_for
from histprob_desktop.ui.files.dialog_layout import EntryList, lay_out_dialog, moment_text
from histprob_desktop.ui.files.recovery_drafts import RecoveryDraft
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.fit_to_screen import fit_to_screen
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.message_boxes import ask

_PARTS = {
    "report": "the report’s settings",
    "dating": "the reading of dates",
    "figures": "saved figures",
    "rounds": "earlier rounds",
}


class VersionsDialog(QDialog):
    """Lists a file's saved versions, with what restoring each would change."""

    def __init__(self, versions: list[SavedVersion], digest: str, current: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Earlier versions")
        self._versions, self._current = versions, current
        self.chosen: Document | None = None
        self.entries = EntryList("Saved versions")
        for version in versions:
            size = f"{version.size / 1e6:.1f} MB" if version.size >= 1e6 else f"{max(1, round(version.size / 1e3))} kB"
            self.entries.add(moment_text(version.saved), f"{size}, the latest" if version.digest == digest else size)
        self.preview = accessible(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "What restoring changes")
        buttons = ButtonRow(self)
        self.restore = buttons.add_main("Restore this version", self.accept)
        self.restore.setEnabled(False)
        body: list[QWidget] = [self.entries, self.preview]
        note = "Restoring can be undone, and changes no file until you save."
        lay_out_dialog(self, "Go back to an earlier version", note, body, buttons)
        fit_to_screen(self, 760, 460)
        self.entries.setCurrentRow(1 if len(versions) > 1 and versions[0].digest == digest else 0)
        self.entries.currentRowChanged.connect(self._show)
        self._show()

    @Slot()
    def _show(self) -> None:
        path = self._versions[self.entries.currentRow()].path
        try:
            self.chosen = wait_for(self, "Reading", lambda: load(path))
        except UserError as error:
            self.chosen, text = None, error.message
        else:
            changes = "\n\n".join(differences(self._current, self.chosen))
            text = f"Restoring this version:\n\n{changes}" if changes else "This is the same as what is open now."
        self.preview.setPlainText(text)
        self.restore.setEnabled(self.chosen not in (None, self._current))


def differences(now: Document, then: Document) -> Iterator[str]:
    """Yields a sentence for each change that going back from `now` to `then` makes."""
    formulas = {variable.name: variable.formula for variable in now.variables}
    for variable in then.variables:
        formula = formulas.pop(variable.name, None)
        if formula is None:
            yield f"Brings back {variable.name} = {variable.formula}"
        elif formula != variable.formula:
            yield f"Sets {variable.name} = {variable.formula}\n(it is now {formula or 'empty'})"
    if formulas:
        yield f"Removes {', '.join(formulas)}"
    parts = [part for part in now.__struct_fields__ if getattr(now, part) != getattr(then, part)]
    if "variables" in parts:
        parts.remove("variables")
        if {(v.name, v.formula) for v in now.variables} == {(v.name, v.formula) for v in then.variables}:
            parts.append("the variables’ notes, labels or order")
    if parts:
        yield f"Changes {', '.join(_PARTS.get(part, part) for part in parts)}"


class RecoveryDialog(QDialog):
    """Offers drafts of unsaved work. Those that the user discards are removed from `drafts`."""

    def __init__(self, drafts: list[RecoveryDraft], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unsaved work")
        self.drafts = drafts
        self.entries = EntryList("Unsaved work", Qt.TextElideMode.ElideMiddle)
        for draft in drafts:
            place = draft.origin.path or "never saved"
            self.entries.add(draft.origin.name, f"{moment_text(draft.written)} · {place}")
        self.entries.setCurrentRow(0)
        self.entries.doubleClicked.connect(self.accept)
        buttons = ButtonRow(self, "Decide later")
        self.recover = buttons.add_main("Recover", self.accept)
        self.discard = buttons.add_other("Discard…", self._discard)
        note = (
            "HistProb stopped before these changes were saved. Recovering them changes no file until you save. "
            "If you decide later, they stay under File → Recover unsaved work."
        )
        lay_out_dialog(self, "Your unsaved work is safe", note, [self.entries], buttons)
        fit_to_screen(self, 600, 320)

    @property
    def chosen(self) -> RecoveryDraft:
        return self.drafts[self.entries.currentRow()]

    def _discard(self) -> None:
        if ask(self, "Discard", f"Discard the unsaved changes to “{self.chosen.origin.name}” for good?", ["Discard"]):
            row = self.entries.currentRow()
            self.drafts.pop(row).discard()
            self.entries.takeItem(row)
            if not self.drafts:
                self.reject()
