"""A short read-only table of plain text."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView

from histprob_desktop.ui.theme import colours
from histprob_desktop.ui.widgets.labels import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


def set_up_table(view: QTableView, name: str, padding: int) -> None:
    """Gives a table one-line rows with `padding`, plain headings and no row numbers, and lets Tab leave it."""
    view.setAccessibleName(name)
    view.setTabKeyNavigation(False)
    view.setWordWrap(False)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + padding)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    view.horizontalHeader().setHighlightSections(False)


class _TextTableModel(QAbstractTableModel):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    muted: Sequence[bool] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if shown else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return " ".join(self.rows[index.row()][index.column()][:200].split())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.rows[index.row()][index.column()][:1500])
        if role == Qt.ItemDataRole.ForegroundRole and self.muted and self.muted[index.row()]:
            return QColor(colours().muted)
        return None


class ReadOnlyTable(QTableView):
    """Shows up to `most` rows of text without scrolling. The `wide` columns share the room that the others leave."""

    chosen = Signal()

    def __init__(self, name: str, wide: Sequence[int], most: int) -> None:
        super().__init__()
        self._rows, self._wide, self._most = _TextTableModel(self), wide, most
        self.setModel(self._rows)
        set_up_table(self, name, 8)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.horizontalHeader().setMinimumSectionSize(4 * self.fontMetrics().height())
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.selectionModel().selectionChanged.connect(lambda: self.chosen.emit())

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._rows.rows

    @property
    def row(self) -> int | None:
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def fill(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[str]],
        muted: Sequence[bool] = (),
        current: int | None = None,
    ) -> None:
        """Replaces the contents, and selects `current` silently or else keeps the row. An unheaded column is hidden."""
        kept, scrolled = self.row, self.verticalScrollBar().value()
        self._rows.beginResetModel()
        self._rows.headings, self._rows.rows, self._rows.muted = headings, rows, muted
        self._rows.endResetModel()
        modes = QHeaderView.ResizeMode
        for column in range(len(headings)):
            self.horizontalHeader().setSectionResizeMode(
                column, modes.Stretch if column in self._wide else modes.ResizeToContents
            )
            self.setColumnHidden(column, not headings[column])
        if current is not None:
            with QSignalBlocker(self):
                self.selectRow(current)
        elif kept is not None and rows:
            self.selectRow(min(kept, len(rows) - 1))
        self.verticalScrollBar().setValue(scrolled)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        body = min(len(self.rows), self._most) * self.verticalHeader().defaultSectionSize()
        return QSize(300, body + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, self.sizeHint().height())
