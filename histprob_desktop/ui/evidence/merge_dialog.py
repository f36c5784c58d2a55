"""Provides the dialog that merges rows of evidence that are not independent."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from histprob_desktop.analysis.evidence.verdict_summary import row_name
from histprob_desktop.document.question_edits import merge_evidence
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.workspace import Workspace

_WHY = (
    "A chronicler who copies another adds nothing, yet two rows would count the report twice. "
    "Tick the rows that share a source or a cause. They become one row."
)
_NEXT = (
    "Then adjust it: if each hypothesis were true, how expected would all of it be together? "
    "The old likelihoods are kept in the row's rationale."
)


class MergeDialog(Dialog):
    """Asks which rows of evidence to merge, and whose likelihoods to keep."""

    merged = Signal(int)
    """Emitted with the index of the merged row."""

    def __init__(self, workspace: Workspace, question: int, current: int | None, parent: QWidget) -> None:
        super().__init__(parent, "Merge rows that are not independent", (460, 420))
        self._workspace, self._question = workspace, question
        self.rows = accessible(QListWidget(), "Rows to merge")
        self.rows.setSpacing(3)
        asked = workspace.document.questions[question]
        for row in range(len(asked.evidence)):
            item = QListWidgetItem(row_name(asked, row), self.rows)
            item.setCheckState(Qt.CheckState.Checked if row == current else Qt.CheckState.Unchecked)
        self.kept = accessible(QComboBox(), "Start from the likelihoods of")
        self.buttons = ButtonRow(self)
        self.merge_button = self.buttons.add_main("Merge", self._merge)
        why, then = PlainLabel(_WHY, wrap=True), PlainLabel(_NEXT, "muted", wrap=True)
        vbox(why, self.rows, PlainLabel(self.kept.accessibleName()), self.kept, then, self.buttons, parent=self)
        self.rows.itemChanged.connect(self._offer)
        self._offer()

    def _ticked(self) -> list[int]:
        return [row for row in range(self.rows.count()) if self.rows.item(row).checkState() == Qt.CheckState.Checked]

    @Slot()
    def _offer(self) -> None:
        self.kept.clear()
        self.kept.addItems([self.rows.item(row).text() for row in self._ticked()])
        self.kept.setEnabled(self.kept.count() > 1)
        self.merge_button.setEnabled(self.kept.count() > 1)

    @Slot()
    def _merge(self) -> None:
        rows, position = self._ticked(), self.kept.currentIndex()
        document = merge_evidence(self._workspace.document, self._question, rows, rows[position])
        self._workspace.edit("Merge evidence", document)
        self.accept()
        self.merged.emit(rows[position] - position)
