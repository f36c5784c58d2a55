"""Formulas typed in forms and in the cells of tables."""

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPersistentModelIndex
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from histprob_desktop.ui.formula.editor import FormulaEditor
from histprob_desktop.ui.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex


class FormulaLine(FormulaEditor):
    """One line high, and used like a `QLineEdit`: `text`, `setText`, `textEdited`, `returnPressed`, `editingFinished`.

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
        return FormulaLine(self.workspace, parent)
