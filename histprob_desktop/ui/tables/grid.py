"""The view of a table's cells, which behaves like a spreadsheet's."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QSize,
    Qt,
    Signal,
    Slot,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Dating, Table
from histprob_desktop.document.table_edits import CellRange, in_order
from histprob_desktop.problems import Span
from histprob_desktop.ui.tables.cells_model import MAX_SHOWN_CHARACTERS, CellsModel
from histprob_desktop.ui.theme import MARGIN
from histprob_desktop.ui.widgets.formula_line import FormulaDelegate, FormulaLine
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.read_only_table import Index
from histprob_desktop.ui.workspace import Workspace

_Hint = QAbstractItemDelegate.EndEditHint
_FIND = QKeySequence.StandardKey.Find
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH, _EDITOR_WIDTH = 76, 240, 260
_MEASURED_CELLS = 600


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, grid: "TableGrid") -> None:
        super().__init__(orientation, grid)
        self._cells = grid.cells
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        """Returns the size directly, since Qt would measure 200 row numbers after every change."""
        if self.orientation() == Qt.Orientation.Horizontal:
            return super().sizeHint()
        last = max(self._cells.rowCount(), *self._cells.row_numbers[-1:], 10)
        return QSize(self.fontMetrics().horizontalAdvance(f"{last:,}") + 2 * MARGIN, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints from Python, for the reason given in `TableGrid.paintEvent`."""
        super().paintEvent(event)


class TableGrid(QTableView):
    """Shows a table's cells, with a spreadsheet's selection and keys."""

    moved = Signal()
    """The current cell changed."""
    find_asked = Signal()
    order_changed = Signal()

    def __init__(self, name: str, workspace: Workspace | None = None) -> None:
        """The cells can be edited only if there is a `workspace`."""
        super().__init__()
        self.cells = CellsModel(self, editable=workspace is not None)
        self.order: Sequence[int] = ()
        """The table's rows as they are sorted on screen, or nothing if they are not. Later rows follow as they are."""
        self._source, self._dating = self.cells.table, Dating()
        self._widths: dict[tuple[str, str], int] = {}
        self._fitting = False
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self))
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        )
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        columns.sectionResized.connect(self._remember_width)
        rows.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 10)
        for header in (columns, rows):
            # To paint itself, a header asks about every cell of a selected column.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
        if workspace is not None:
            self.setItemDelegate(_Delegate(workspace, self))
            workspace.flush_requested.connect(self.finish_typing)

    @property
    def cell(self) -> tuple[int, int]:
        """Returns the current row and column."""
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def sort(self, order: Sequence[int]) -> None:
        """Shows the rows in this order from now on. The table itself stays as it is."""
        if order or self.order:
            self.finish_typing()
            self.order, self.cells.row_numbers = order, [row + 1 for row in order]
            self._show(in_order(self._source, order))
            self.order_changed.emit()

    def show_table(self, table: Table, dating: Dating) -> None:
        old = self._source
        moved = bool(self.order) and len(table.rows) != len(old.rows) and table.rows[: len(old.rows)] != old.rows
        if moved or stream_key(table) != stream_key(old):
            self.sort(())
        shown = self.cells.table if table is old else in_order(table, self.order)
        self._source, self._dating = table, dating
        self._show(shown)

    def _show(self, table: Table) -> None:
        old, (row, column) = self.cells.table, self.cell
        same = stream_key(table) == stream_key(old)
        scrolled = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        self.cells.show(table, self._dating)
        if table is not old:
            self._fit()
        if table.columns and not self.currentIndex().isValid():
            self.updateGeometries()
            self.horizontalScrollBar().setValue(scrolled[0] * same)
            self.verticalScrollBar().setValue(scrolled[1] * same)
            self.go_to(row * same, column * same)

    def go_to(self, row: int, column: int) -> None:
        index = self.cells.index(min(row, self.cells.rowCount() - 1), min(column, self.cells.columnCount() - 1))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def reveal(self, row: int, column: int, span: Span | None) -> None:
        """Goes to a cell, given its row in the table itself."""
        self.go_to(self.order.index(row) if row < len(self.order) else row, column)
        self.scrollTo(self.currentIndex(), self.ScrollHint.PositionAtCenter)
        self.setFocus()
        if span:
            self.edit(self.currentIndex())
            if isinstance(editor := self.indexWidget(self.currentIndex()), FormulaLine):
                editor.select_span(span)

    def blocks(self) -> list[CellRange]:
        """Returns the selected rectangles, without the row for new entries."""
        size = len(self.cells.table.rows)
        blocks = (
            CellRange(range(part.top(), min(part.bottom() + 1, size)), range(part.left(), part.right() + 1))
            for part in self.selectionModel().selection().toList()
        )
        return [block for block in blocks if block.rows]

    @Slot()
    def finish_typing(self) -> None:
        if self.state() == self.State.EditingState and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, _Hint.NoHint)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints from Python, so that the many calls to the model do not each wait for a worker to release the GIL."""
        super().paintEvent(event)

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        self.moved.emit()

    def event(self, event: QEvent) -> bool:
        """Keeps the Find shortcut for these cells, away from the window's list of variables."""
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).matches(_FIND):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_FIND):
            self.find_asked.emit()
        elif event.key() in ENTER_KEYS and self.state() != self.State.EditingState:
            self.edit(self.currentIndex(), self.EditTrigger.EditKeyPressed, event)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, onward: bool) -> bool:
        """Moves Tab along the row, and then out of the table."""
        row, column = self.cell
        column += 1 if onward else -1
        if self.hasFocus() and 0 <= column < self.cells.columnCount():
            self.go_to(row, column)
            return True
        return super().focusNextPrevChild(onward)

    def _fit(self) -> None:
        """Makes each column as wide as its first cells need, unless the user has dragged it."""
        table, measure = self.cells.table, self.fontMetrics().horizontalAdvance
        sample = table.rows[: max(1, _MEASURED_CELLS // max(1, len(table.columns)))]
        self._fitting = True
        for at, column in enumerate(table.columns):
            heading = str(self.cells.headerData(at, Qt.Orientation.Horizontal)).splitlines()
            longest = max((row[at][:MAX_SHOWN_CHARACTERS] for row in sample), key=len, default="")
            fitted = min(
                max(_MIN_COLUMN_WIDTH, *(measure(text) + 22 for text in (*heading, longest))), _MAX_COLUMN_WIDTH
            )
            self.setColumnWidth(at, self._widths.get((stream_key(table), stream_key(column)), fitted))
        self._fitting = False

    @Slot(int, int, int)
    def _remember_width(self, at: int, before: int, width: int) -> None:
        if not self._fitting and QApplication.mouseButtons():
            self._widths[stream_key(self.cells.table), stream_key(self.cells.table.columns[at])] = width


class _Delegate(FormulaDelegate):
    """Edits formulas in the formula editor, and text in a plain one. Enter moves down."""

    def __init__(self, workspace: Workspace, grid: TableGrid) -> None:
        super().__init__(workspace, grid)
        self._grid = grid
        self._tabbed_from: int | None = None

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor: FormulaLine | QLineEdit
        if self._grid.cells.table.columns[index.column()].type == "formula":
            editor = FormulaLine(self.workspace, parent)
        else:
            editor = QLineEdit(parent, maxLength=2**30)
        number = self._grid.cells.source_row(index.row()) + 1
        editor.setAccessibleName(f"{self._grid.cells.table.columns[index.column()].name}, row {number}")
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if cast(QLineEdit, editor).text() != editor.property("loaded"):
            super().setModelData(editor, model, index)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        room = option.rect
        if isinstance(editor, FormulaLine):
            room.setWidth(max(room.width(), min(_EDITOR_WIDTH, self._grid.viewport().width())))
            room.moveRight(min(room.right(), self._grid.viewport().width() - 1))
        editor.setGeometry(room)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in ENTER_KEYS:
                self._move_down()
                return True
            if event.key() == Qt.Key.Key_Tab and self._tabbed_from is None:
                self._tabbed_from = self._grid.cell[1]
            elif event.key() == Qt.Key.Key_Escape:
                self._tabbed_from = None
        return super().eventFilter(editor, event)

    def _move_down(self) -> None:
        """Commits the cell and moves down, to the column in which a run of Tabs began."""
        row, column = self._grid.cell
        self._grid.finish_typing()
        self._grid.go_to(row + 1, column if self._tabbed_from is None else min(column, self._tabbed_from))
        self._tabbed_from = None
