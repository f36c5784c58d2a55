"""Formulas typed in forms and in the cells of tables."""

from typing import cast

from PySide6.QtCore import QAbstractItemModel, QObject, Qt, Slot
from PySide6.QtWidgets import QAbstractItemDelegate, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from histprob_desktop.ui.formula.editor import FormulaEditor
from histprob_desktop.ui.widgets.read_only_table import Index
from histprob_desktop.ui.workspace import Workspace


class FormulaLine(FormulaEditor):
    """Edits a formula on one line, with the `text`, `setText` and signals of a `QLineEdit`.

    `mark(problems)` underlines; `bind(place)` ties it to the document, after which it does both for itself.
    """

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent, lines=1)


class FormulaDelegate(QStyledItemDelegate):
    """Edits a cell's `EditRole` text as a formula."""

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = FormulaLine(self.workspace, parent)
        editor.returnPressed.connect(self._finish)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        line, text = cast(FormulaLine, editor), str(index.data(Qt.ItemDataRole.EditRole) or "")
        # The view calls this again whenever the cell is refreshed, which must not wipe out what is being typed.
        if line.property("loaded") != text:
            line.setProperty("loaded", text)
            if line.text() != text:
                line.setText(text)
                line.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, cast(FormulaLine, editor).text(), Qt.ItemDataRole.EditRole)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect)

    @Slot()
    def _finish(self) -> None:
        editor = self.sender()
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QAbstractItemDelegate.EndEditHint.NoHint)
