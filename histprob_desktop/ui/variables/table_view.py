"""The table of variables, whose current row is the workspace's selection."""

from itertools import accumulate, groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal, Slot
from PySide6.QtGui import (
    QColor,
    QDrag,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from histprob_desktop.document.model import Variable
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.ui import theme
from histprob_desktop.ui.variables.delegate import RowDelegate, formula_lines, widest_name
from histprob_desktop.ui.variables.table_model import VariableColumn, VariablesModel
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.workspace import Workspace

_Select = QItemSelectionModel.SelectionFlag
_Key = QKeySequence.StandardKey
_WIDTHS = {VariableColumn.NAME: 14, VariableColumn.SHAPE: 9, VariableColumn.MEAN: 9, VariableColumn.INTERVAL: 16}
"""The columns' widths, in digits."""
_MIN_FORMULA_WIDTH = 25
_NAME_PADDING = 5
_ROOMY = 4
"""The formula gets so many digits more before a long unit gets any."""
_UNIT_PADDING = 2
_LONG_NAME = 5
"""A long name may take so many digits from the formula."""
_MOST_LINES = 3
_MOST_WRAPPED_ROWS = 200
_MANY_ROWS = 12
"""With more rows than this, a formula gets a line less."""
_ERA_WIDTH = 3
"""What dates such as "5791 cal BP" need beyond that."""
_UNIT_WIDTHS = 7, 16
"""The least and the most, in digits."""


class VariableTable(QTableView):
    """Shows the variables, and lets them be selected, edited in place and dragged."""

    dropped = Signal(str, object)
    """The chosen rows were dragged into a group, ahead of the variable with this index, or for None to its end."""
    rows_fitted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._following = False
        self._name_width = self._unit_width = 0
        self._taller: dict[int, int] = {}
        self._drop_row: int | None = None
        self.source = VariablesModel(workspace)
        self.source.setParent(self)
        self.setModel(self.source)
        self.setItemDelegate(RowDelegate(self.source, self))
        self.setAccessibleName("Variables")
        theme.set_role(self, "flat")
        self.setShowGrid(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        )
        self.setDragDropMode(self.DragDropMode.InternalMove)
        self.setDropIndicatorShown(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setObjectName("indented")
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(VariableColumn.FORMULA, QHeaderView.ResizeMode.Stretch)
        for column, digits in _WIDTHS.items():
            header.resizeSection(column, digits * self.fontMetrics().horizontalAdvance("0"))
        self.clicked.connect(self._fold)
        self.source.modelReset.connect(self._lay_out)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.document_changed.connect(self._show_selected)
        self._era_width = 0
        workspace.document_changed.connect(self._share_width)
        workspace.run_changed.connect(self._share_width)
        workspace.document_changed.connect(self._fit_rows)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit_rows)
        header.sectionResized.connect(lambda: self._refit.start())
        workspace.document_changed.connect(self._tell_chosen)
        self.selectionModel().selectionChanged.connect(self._tell_chosen)
        self.source.modelReset.connect(self._tell_chosen)
        self._lay_out()

    def chosen(self) -> list[int]:
        """Returns the indexes of the selected variables, from the top."""
        rows = {
            row for part in self.selectionModel().selection().toList() for row in range(part.top(), part.bottom() + 1)
        }
        return [entry for row in sorted(rows) if isinstance(entry := self.source.rows[row], int)]

    def choose(self, names: set[str]) -> None:
        rows = [row for row in range(len(self.source.rows)) if (v := self.source.variable(row)) and v.name in names]
        selection = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            block = [row for _, row in run]
            selection.select(self.source.index(block[0], 0), self.source.index(block[-1], VariableColumn.UNIT))
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if not self._following and current.isValid() and (variable := self.source.variable(current.row())):
            self._workspace.select(variable.name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        if current.column() > VariableColumn.FORMULA and (event.text() or event.key() == Qt.Key.Key_F2):
            # Whole rows are marked, so nothing shows that the cursor is in a column that cannot be edited.
            current = current.siblingAtColumn(VariableColumn.FORMULA)
            self.selectionModel().setCurrentIndex(current, _Select.NoUpdate)
        if event.key() not in ENTER_KEYS or not current.isValid():
            super().keyPressEvent(event)
            if event.matches(_Key.MoveToStartOfDocument) or event.matches(_Key.MoveToEndOfDocument):
                self.selectionModel().select(self.currentIndex(), _Select.ClearAndSelect | _Select.Rows)
        elif self.source.variable(current.row()) is None:
            self._fold(current)
        elif self.state() != self.State.EditingState:
            self.edit(current)

    def startDrag(self, actions: Qt.DropAction) -> None:
        """Starts a drag without Qt's picture of the rows, which would hide the line that shows where they will land."""
        drag = QDrag(self)
        drag.setMimeData(self.source.mimeData([self.currentIndex()]))
        drag.exec(Qt.DropAction.MoveAction)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)
        if event.source() is self:
            event.accept()
            self._aim_drop(self._gap_at(event))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._aim_drop(None)

    def dropEvent(self, event: QDropEvent) -> None:
        gap, rows = self._gap_at(event), self.source.rows
        self._aim_drop(None)
        self.stopAutoScroll()
        self.setState(self.State.NoState)
        # The row above the gap decides the group, so that a drop on the last line of a group stays in it.
        above = max(gap - 1, 0)
        group = variable.group if (variable := self.source.variable(above)) else str(rows[above])
        below = next((entry for entry in rows[max(gap, int(variable is None)) :][:1] if isinstance(entry, int)), None)
        self.dropped.emit(group, below)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    @Slot()
    def _share_width(self) -> None:
        """On a narrow screen, the formula is worth more than the mean and the picture. Long names take what is left."""
        digit = self.fontMetrics().horizontalAdvance("0")
        run = self._workspace.run
        eras = _ERA_WIDTH * any(is_year(result.unit) for result in (run.results.values() if run else ()))
        if eras > self._era_width or (run is None and self._era_width):
            self._era_width = eras
            for column in (VariableColumn.MEAN, VariableColumn.INTERVAL):
                self.setColumnWidth(column, (_WIDTHS[column] + eras) * digit)
        spare = self.width() / digit - sum(_WIDTHS.values()) - 2 * self._era_width - _MIN_FORMULA_WIDTH
        variables, (least, most) = self._workspace.document.variables, _UNIT_WIDTHS
        # The units take the picture's room before they take the formula's, and are the first to go after it.
        has_units = any(variable.unit for variable in variables) and spare + _WIDTHS[VariableColumn.SHAPE] >= least
        hides_shape = spare < (least if has_units else -_WIDTHS[VariableColumn.MEAN])
        if has_units:
            spare += _WIDTHS[VariableColumn.SHAPE] * hides_shape
            units = {variable.unit for variable in variables}
            whole, word = (
                max(map(self.fontMetrics().horizontalAdvance, texts)) / digit + _UNIT_PADDING
                for texts in (units, " ".join(units).split(" "))
            )
            unit = max(least, min(whole, most, max(spare - _ROOMY, min(word, spare))))
            spare -= unit
        self.setColumnHidden(VariableColumn.UNIT, not has_units)
        if has_units and round(unit * digit) != self._unit_width:
            self._unit_width = round(unit * digit)
            self.setColumnWidth(VariableColumn.UNIT, self._unit_width)
        lacking = widest_name(self.font(), variables) / digit + _NAME_PADDING - _WIDTHS[VariableColumn.NAME]
        width = round((_WIDTHS[VariableColumn.NAME] + max(min(lacking, max(spare, 0) + _LONG_NAME), 0)) * digit)
        # Only when it changes, so that a width set by hand stays.
        if width != self._name_width:
            self._name_width = width
            self.setColumnWidth(VariableColumn.NAME, width)
        self.setColumnHidden(VariableColumn.MEAN, spare < 0)
        self.setColumnHidden(VariableColumn.SHAPE, hides_shape)

    @Slot()
    def _fit_rows(self) -> None:
        """Makes each row as high as its formula or its unit needs, up to a few lines."""
        metrics, rows, variables = self.fontMetrics(), self.source.rows, self._workspace.document.variables
        room, most = self.columnWidth(VariableColumn.FORMULA), _MOST_LINES - (len(rows) > _MANY_ROWS)
        unit_room = self.columnWidth(VariableColumn.UNIT)
        heights = {}
        # A long list is for finding a name in, so its rows stay low.
        for row, entry in enumerate(rows if len(rows) <= _MOST_WRAPPED_ROWS else ()):
            shown = variables[entry] if isinstance(entry, int) and entry < len(variables) else Variable("")
            texts = (shown.formula, room), (shown.unit * bool(unit_room), unit_room)
            if (lines := max(len(formula_lines(text, self.font(), width, most)) for text, width in texts)) > 1:
                heights[row] = (lines - 1) * metrics.height()
        least = self.verticalHeader().defaultSectionSize()
        for row in self._taller.keys() | heights.keys():
            self.setRowHeight(row, least + heights.get(row, 0))
        if heights != self._taller:
            self.updateGeometries()
            self.scrollTo(self.currentIndex())
        self._taller = heights
        self.rows_fitted.emit()

    def height_wanted(self) -> int:
        """Returns the height at which every row shows."""
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drop_row is not None:
            top = self._row_edges()[min(self._drop_row, len(self.source.rows))]
            with QPainter(self.viewport()) as painter:
                painter.fillRect(0, top - 1, self.width(), 2, QColor(theme.colours().accent))

    def _gap_at(self, event: QDropEvent) -> int:
        edges = self._row_edges()
        return min(range(len(edges)), key=lambda gap: abs(edges[gap] - event.position().y()))

    def _row_edges(self) -> list[int]:
        return list(accumulate(map(self.rowHeight, range(len(self.source.rows))), initial=self.rowViewportPosition(0)))

    def _aim_drop(self, gap: int | None) -> None:
        self._drop_row = gap
        self.viewport().update()

    @Slot(QModelIndex)
    def _fold(self, index: QModelIndex) -> None:
        row = index.row()
        if isinstance(group := self.source.rows[row], str):
            self.source.folded ^= {group}
            self.source.relist()
            self.selectionModel().setCurrentIndex(self.source.index(row, 0), _Select.NoUpdate)

    @Slot()
    def _lay_out(self) -> None:
        self.clearSpans()
        for row, entry in enumerate(self.source.rows):
            if isinstance(entry, str):
                self.setSpan(row, 0, 1, len(VariableColumn))
        self._fit_rows()
        self._show_selected()

    @Slot()
    def _tell_chosen(self) -> None:
        variables = self._workspace.document.variables
        self._workspace.select_together(tuple(variables[at].name for at in self.chosen() if at < len(variables)))

    @Slot()
    def _follow_selection(self) -> None:
        variable = self._workspace.variable
        if variable and variable.group in self.source.folded:
            self.source.folded.remove(variable.group)
            self.source.relist()
        self._show_selected()

    @Slot()
    def _show_selected(self) -> None:
        index, current = self._workspace.selected_index, self.currentIndex()
        if index is None or index not in self.source.rows:
            self.selectionModel().clear()
        elif (row := self.source.rows.index(index)) != current.row():
            self._following = True
            # Or a new last row would lie beyond the scroll bar's range, and stay out of sight.
            self.updateGeometries()
            cell = self.source.index(row, current.column() if current.isValid() else VariableColumn.FORMULA)
            self.selectionModel().setCurrentIndex(cell, _Select.ClearAndSelect | _Select.Rows)
            self._following = False
