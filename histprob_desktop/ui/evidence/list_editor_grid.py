"""Edits a list in the document, such as a question's evidence, as a small spreadsheet."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableView, QToolButton, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document
from histprob_desktop.problems import Place, Problem, UserError
from histprob_desktop.ui.theme import colours
from histprob_desktop.ui.widgets.buttons import icon_button
from histprob_desktop.ui.widgets.formula_line import FormulaDelegate
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.read_only_table import ROOT, Index, set_up_table
from histprob_desktop.ui.workspace import Workspace

_MAX_PASTED_ROWS = 200
_MIN_ROWS = 4
_MIN_TEXT_WIDTH = 14
"""In characters."""
_Role = Qt.ItemDataRole
_DATA_ROLES = _Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole, _Role.ForegroundRole, _Role.BackgroundRole
_Hint = QAbstractItemDelegate.EndEditHint


@dataclass(frozen=True)
class SheetColumn:
    """Describes one column of an `ItemSheet`."""

    title: str
    path: Callable[[Any], Place]
    """From an item to the cell's place within it."""
    width: int = 0
    """In characters; 0 shares what is left."""
    formula: bool = False
    tip: str = ""
    blank: str = ""
    """Shown faintly in an empty cell."""
    write: Callable[[Document, int, str], Document] | None = None
    """From the row and what was typed, where that is not simply stored. May raise `UserError`."""
    off: str = ""
    """The attribute that says that the item is switched off. The cell then has a tick, which Space also toggles."""


def attribute(name: str) -> Callable[[Any], Place]:
    return lambda _item: (name,)


class _SheetModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace, noun: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.place: Place = ()
        self.items: Sequence[Any] = ()
        self.fields: Sequence[SheetColumn] = ()
        self._workspace, self._noun = workspace, noun
        self._document = workspace.document

    def load(self, place: Place, fields: Sequence[SheetColumn]) -> bool:
        """Reads the items again and returns whether the shape changed. If not, an open editor is left alone."""
        items = edits.get(self._workspace.document, place) if place else ()
        titles = [field.title for field in fields]
        reshaped = (place, len(items), titles) != (self.place, len(self.items), [field.title for field in self.fields])
        if reshaped:
            self.beginResetModel()
        self.place, self.items, self.fields, self._document = place, items, fields, self._workspace.document
        if reshaped:
            self.endResetModel()
        return reshaped

    def place_of(self, row: int, column: int) -> Place:
        return (*self.place, row, *self.fields[column].path(self.items[row]))

    def written(self, document: Document, row: int, column: int, text: str) -> Document:
        field = self.fields[column]
        if field.write:
            return field.write(document, row, text.strip())
        return edits.put(document, (*self.place, row, *field.path(edits.get(document, self.place)[row])), text.strip())

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.isValid() and self.fields[index.column()].off else flags

    def is_off(self, row: int) -> bool:
        return any(getattr(self.items[row], field.off) for field in self.fields if field.off)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return super().headerData(section, orientation, role)
        if section >= len(self.fields):
            return None
        field = self.fields[section]
        return field.title if role == _Role.DisplayRole else tooltip(field.tip) if role == _Role.ToolTipRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.CheckStateRole and self.fields[index.column()].off:
            return Qt.CheckState.Unchecked if self.is_off(index.row()) else Qt.CheckState.Checked
        if role not in _DATA_ROLES:
            return None
        place = self.place_of(index.row(), index.column())
        try:
            text = edits.get(self._document, place)
        except KeyError:
            text = ""
        if role == _Role.EditRole:
            return text
        if role == _Role.DisplayRole:
            return text or self.fields[index.column()].blank
        if role == _Role.ForegroundRole:
            return None if text and not self.is_off(index.row()) else QColor(colours().faint)
        problem = self._problem_at(place)
        if role == _Role.BackgroundRole:
            return QColor(colours().error_soft) if problem else None
        return tooltip(problem.message if problem else text)

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if role == _Role.CheckStateRole:
            off, place = not self.is_off(index.row()), (*self.place, index.row(), self.fields[index.column()].off)
            label = f"Switch {self._noun} {'off' if off else 'on'}"
            self._workspace.put(label, place, off)
        elif value != self.data(index, _Role.EditRole):
            row, column = index.row(), index.column()
            return self._workspace.try_edit(f"Edit {self._noun}", lambda old: self.written(old, row, column, value))
        return True

    def _problem_at(self, place: Place) -> Problem | None:
        run = None if self._workspace.stale else self._workspace.run
        errors = (problem for problem in (run.problems if run else ()) if problem.severity == "error")
        # A problem with a whole row shows in all its cells.
        within = (problem for problem in errors if len(problem.place) > len(self.place))
        return next((problem for problem in within if place[: len(problem.place)] == problem.place), None)


class ItemSheet(QTableView):
    """Edits a list of items. `noun` names one in undo steps and buttons, and `grow` adds one for a long paste."""

    entered = Signal()
    """The user moved to a row, or into this sheet."""
    ran_out = Signal()
    """The user pressed Tab in the last cell."""

    def __init__(self, workspace: Workspace, noun: str, grow: Callable[[Document], Document]) -> None:
        super().__init__()
        self._workspace, self._noun, self._grow = workspace, noun, grow
        self._model = _SheetModel(workspace, noun, self)
        self._formulas = FormulaDelegate(workspace, self)
        self.setModel(self._model)
        set_up_table(self, f"{noun.capitalize()} table", 11)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.tools: list[QToolButton] = [
            icon_button("up", f"Move this {noun} up", lambda: self._move(-1)),
            icon_button("down", f"Move this {noun} down", lambda: self._move(1)),
            icon_button("duplicate", f"Duplicate this {noun}", self._duplicate),
            icon_button("delete", f"Delete this {noun}", self._delete),
        ]
        self.selectionModel().currentChanged.connect(self._enter)
        workspace.run_changed.connect(self.viewport().update)
        workspace.flush_requested.connect(self._commit)

    @property
    def row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    def load(self, place: Place, fields: Sequence[SheetColumn]) -> None:
        """Shows the list at `place`, or nothing if that is empty. Call it after every change to the document."""
        current, had = self.currentIndex(), self._model.place
        text, widths = current.data(_Role.EditRole), [field.width for field in self._model.fields]
        reshaped = self._model.load(place, fields)
        if reshaped or widths != [field.width for field in fields]:
            self._size_columns()
        if reshaped:
            if current.isValid() and place == had:
                self.go_to(min(current.row(), len(self._model.items) - 1), min(current.column(), len(fields) - 1))
        elif current.data(_Role.EditRole) != text:
            # An open editor would otherwise write back what an undo has just taken away.
            self._model.dataChanged.emit(current, current)
        self.viewport().update()
        self._enable_tools()

    def go_to(self, row: int, column: int = 0, *, edit: bool = False) -> None:
        self.setCurrentIndex(self._model.index(row, column))
        if edit:
            self.setFocus()
            self.edit(self.currentIndex())

    def add(self) -> None:
        self._workspace.flush()
        self._workspace.edit(f"Add {self._noun}", self._grow(self._workspace.document))
        self.go_to(len(self._model.items) - 1, edit=True)

    def reveal(self, place: Place) -> None:
        row = int(place[len(self._model.place)])
        if row < len(self._model.items):
            columns = (at for at in range(len(self._model.fields)) if self._model.place_of(row, at) == place)
            self.go_to(row, next(columns, 0))
            self.setFocus()

    def height_for(self, rows: int) -> int:
        return self.horizontalHeader().sizeHint().height() + rows * self.verticalHeader().defaultSectionSize() + 2

    def sizeHint(self) -> QSize:
        return QSize(0, self.height_for(_MIN_ROWS))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                advice = f"Add {self._noun} with the button above,\nor paste rows here from Word or Excel."
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, advice)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._enter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.matches(QKeySequence.StandardKey.Paste) and not editing:
            self._paste(QApplication.clipboard().text())
        elif editing or self.row is None:
            super().keyPressEvent(event)
        elif event.key() in ENTER_KEYS:
            self.edit(self.currentIndex())
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._model.setData(self.currentIndex(), "")
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Moves Tab from cell to cell while one is being edited, and otherwise out of the table."""
        if self.state() != QTableView.State.EditingState:
            return super().focusNextPrevChild(forward)
        self._commit(_Hint.EditNextItem if forward else _Hint.EditPreviousItem)
        return True

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Stops Tab in the last cell, where Qt's would go round to the first and overwrite it."""
        last = self._model.index(len(self._model.items) - 1, len(self._model.fields) - 1)
        if hint == _Hint.EditNextItem and self.currentIndex() == last:
            super().closeEditor(editor, _Hint.NoHint)
            self.ran_out.emit()
        else:
            super().closeEditor(editor, hint)

    @Slot()
    def _enter(self) -> None:
        self._enable_tools()
        self.entered.emit()

    @Slot()
    def _commit(self, then: _Hint = _Hint.NoHint) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, then)

    def _size_columns(self) -> None:
        character = self.fontMetrics().horizontalAdvance("0")
        for at, field in enumerate(self._model.fields):
            self.setItemDelegateForColumn(at, self._formulas if field.formula else self.itemDelegate())
            self.setColumnWidth(at, field.width * character)
        self._share_width()

    def _share_width(self) -> None:
        """Gives the text columns what is left. In a narrow sheet, Qt's stretching would squeeze them to nothing."""
        fields = self._model.fields
        sharing = [at for at, field in enumerate(fields) if not field.width]
        left = self.viewport().width() - sum(self.columnWidth(at) for at, field in enumerate(fields) if field.width)
        least = _MIN_TEXT_WIDTH * self.fontMetrics().horizontalAdvance("0")
        for at in sharing:
            self.setColumnWidth(at, max(left // len(sharing), least))

    def _enable_tools(self) -> None:
        row = self.row
        for tool, ends_at in zip(self.tools, (0, len(self._model.items) - 1, None, None), strict=True):
            tool.setEnabled(row is not None and row != ends_at)

    def _change(self, verb: str, change: Callable[[Document, Place], Document], step: int) -> None:
        # The other sheet may have a cell open too, and may be rebuilt by this change.
        self._workspace.flush()
        row, column = self.currentIndex().row(), self.currentIndex().column()
        self._workspace.edit(f"{verb} {self._noun}", change(self._workspace.document, (*self._model.place, row)))
        self.go_to(min(row + step, len(self._model.items) - 1), column)

    def _move(self, step: int) -> None:
        self._change("Move", lambda document, place: edits.move(document, place, int(place[-1]) + step), step)

    def _duplicate(self) -> None:
        self._change("Duplicate", edits.duplicate, 1)

    def _delete(self) -> None:
        self._change("Delete", edits.delete, 0)

    def _paste(self, text: str) -> None:
        """Pastes cells from a spreadsheet or a Word table, from the current cell on or else as new rows."""
        top, left = (len(self._model.items), 0) if self.row is None else (self.row, self.currentIndex().column())
        document = self._workspace.document
        try:
            lines = [cells for cells in csv.reader(io.StringIO(text, newline=""), "excel-tab") if any(cells)]
            if len(lines) > _MAX_PASTED_ROWS:
                raise UserError(f"At most {_MAX_PASTED_ROWS} rows can be pasted here. Import more as a table.")
            if any(any(cells[len(self._model.fields) - left :]) for cells in lines):
                raise UserError("What you copied has more columns than there is room for. Start further left.")
            for row, cells in enumerate(lines, top):
                if row == len(edits.get(document, self._model.place)):
                    document = self._grow(document)
                for column, cell in enumerate(cells[: len(self._model.fields) - left], left):
                    document = self._model.written(document, row, column, cell)
        except (UserError, csv.Error) as refusal:
            self._workspace.announce(f"Nothing was pasted. {refusal}")
        else:
            self._workspace.edit("Paste", document)
