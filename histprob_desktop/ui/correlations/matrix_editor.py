"""Shows and edits the coloured matrix of correlations."""

from collections.abc import Hashable, Mapping, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from histprob_desktop.analysis.correlation_consistency import (
    BeliefPair,
    CorrelationState,
    correlation_indexes,
    pair_title,
    rank_text,
    with_rank,
)
from histprob_desktop.document.variants import pair_key
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures import palette
from histprob_desktop.language.parser import read_number
from histprob_desktop.ui.theme import colours, set_role
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.read_only_table import ROOT, Index
from histprob_desktop.ui.workspace import Workspace

Role = Qt.ItemDataRole
_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_PADDING = 6


class CorrelationMatrixModel(QAbstractTableModel):
    """Supplies stated ranks straight from the document, and the rest from its latest `CorrelationState`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.names: Sequence[str] = ()
        self.headings: list[str] = []
        self.survey: CorrelationState | None = None
        self.shows_achieved = False
        self.achieved: tuple[Mapping[str, int], Floats] | None = None
        self._stated: Mapping[Hashable, int] = {}
        self._read = workspace.document.correlations[:0]

    def show(self, survey: CorrelationState, names: Sequence[str]) -> None:
        self.survey = survey
        headings = [*self._workspace.titles.distinct(names).values()]
        if (names, headings) != (self.names, self.headings):
            self.beginResetModel()
            self.names, self.headings = names, headings
            self.endResetModel()
        self.repaint()

    def repaint(self) -> None:
        if self.names:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.names) - 1, len(self.names) - 1))

    @property
    def current(self) -> bool:
        """Whether the survey's numbering of the judgements still holds."""
        return self.survey is not None and len(self.survey.document.correlations) == len(self._read)

    def ends(self, index: Index) -> BeliefPair | None:
        """Returns a square's pair, or None for a belief with itself or a whole column with something else."""
        if not index.isValid() or self.survey is None:
            return None
        a, b = self.names[index.row()], self.names[index.column()]
        columns = (a in self.survey.columns) + (b in self.survey.columns)
        return (a, b) if columns == (2 if a == b else 0) else None

    def judgement(self, ends: BeliefPair) -> int | None:
        document = self._workspace.document
        if document.correlations is not self._read:
            self._read, self._stated = document.correlations, correlation_indexes(document)
        return self._stated.get(pair_key(ends))

    def implied(self, ends: BeliefPair) -> float:
        return self.survey.implied(*self.beliefs(ends)) if self.survey else 0.0

    def beliefs(self, ends: BeliefPair) -> BeliefPair:
        """Returns the pair itself or, for a column, two of its cells."""
        cells = self.survey.columns.get(ends[0]) if self.survey else None
        return (cells[0], cells[1]) if cells else ends

    def state(self, ends: BeliefPair) -> tuple[str, float]:
        """Returns "stated", "implied" or "achieved" with the rank, or "" where there is nothing to show."""
        index = self.judgement(ends)
        if self.shows_achieved:
            rows, ranks = self.achieved or ({}, None)
            a, b = (rows.get(name) for name in self.beliefs(ends))
            linked = index is not None or self.implied(ends)
            if linked and ranks is not None and a is not None and b is not None:
                return "achieved", float(ranks[a, b])
            return "", 0.0
        if index is not None:
            return "stated", self._read[index].rank
        return ("implied", rank) if abs(rank := self.implied(ends)) >= 0.005 else ("", 0.0)

    def faulty(self, ends: BeliefPair) -> bool:
        index, survey = self.judgement(ends), self.survey
        return survey is not None and self.current and index in (survey.clash or survey.problems)

    def unsettled(self, ends: BeliefPair) -> bool:
        """Whether a clash leaves one of the two without draws."""
        return self.survey is not None and not self.survey.unsettled.isdisjoint(self.beliefs(ends))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        heading = self.headings[section]
        return tooltip(f"{heading}\n{self.names[section]}") if role == Role.ToolTipRole else heading

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.ends(index) else _FIXED

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        ends = (
            self.ends(index)
            if role in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.AccessibleTextRole)
            else None
        )
        if ends is None:
            return None
        if role == Role.EditRole:
            stated = self.judgement(ends)
            return "" if stated is None else f"{self._read[stated].rank:g}"
        kind, rank = self.state(ends)
        if role == Role.DisplayRole:
            return _cell_text(kind, rank)
        text = f"{pair_title(ends, self._workspace.titles)}: " + (
            f"{rank_text(rank)}, {kind}" if kind else "no judgement"
        )
        return tooltip(text) if role == Role.ToolTipRole else text

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        ends, text = self.ends(index), str(value).strip()
        rank = read_number(text) if text else None
        if ends is None:
            return False
        if text and (rank is None or abs(rank) > 1 or text.endswith("%")):
            self._workspace.announce(
                "A square takes a number from −1 to 1, such as 0.5. To give a chance or words, press Enter on it."
            )
            return False
        label = "Withdraw a correlation" if rank is None else "State a correlation"
        self._workspace.edit(label, with_rank(self._workspace.document, ends, rank))
        return True


def _cell_text(kind: str, rank: float) -> str:
    return f"({rank_text(rank)})" if kind == "implied" else rank_text(rank) if kind else ""


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, matrix: CorrelationMatrixModel, view: QTableView) -> None:
        super().__init__(view)
        self._matrix = matrix

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, rect, ends = colours(), option.rect, self._matrix.ends(index)
        painter.save()
        if ends is None:
            painter.fillRect(rect, QColor(theme.grid))
        elif (state := self._matrix.state(ends))[0]:
            kind, rank = state
            tint = QColor((palette.DARK if theme.dark else palette.LIGHT).colour(int(rank < 0)))
            tint.setAlphaF(min(1, abs(rank)) * (0.25 if kind == "implied" else 0.55))
            painter.fillRect(rect, tint)
            font = QFont(option.font)
            font.setBold(kind == "stated")
            font.setItalic(kind == "implied")
            painter.setFont(font)
            painter.setPen(QColor(theme.muted if kind == "implied" else theme.text))
            painter.drawText(rect, _CENTRE, _cell_text(kind, rank))
        if ends and self._matrix.faulty(ends):
            painter.setPen(QPen(QColor(theme.error), 2, Qt.PenStyle.DashLine))
            painter.drawRect(rect.adjusted(2, 2, -2, -2))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.drawRect(rect.adjusted(1, 1, -1, -1))
        painter.restore()


class _NameHeader(QHeaderView):
    """Paints the beliefs' names. Where they do not fit along the top, rows and columns are numbered."""

    numbered = False
    room = QSize()
    """Stated, since Qt would measure every name at each change of layout."""

    def sizeHint(self) -> QSize:
        return self.room

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        theme, view, metrics = colours(), self.parentWidget(), self.fontMetrics()
        assert isinstance(view, QTableView)
        down = self.orientation() == Qt.Orientation.Vertical
        current = section == (view.currentIndex().row() if down else view.currentIndex().column())
        painter.fillRect(rect, QColor(theme.accent_soft if current else theme.base))
        side = _RIGHT if down else _CENTRE
        rect = rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if self.numbered:
            painter.setPen(QColor(theme.muted))
            painter.drawText(rect, side, str(section + 1))
            rect.adjust(0, 0, -self.number_width(), 0)
        if down or not self.numbered:
            name = self.model().headerData(section, self.orientation())
            painter.setPen(QColor(theme.text))
            painter.drawText(rect, side, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, rect.width() + 1))

    def number_width(self) -> int:
        return self.fontMetrics().horizontalAdvance(str(self.count())) + _PADDING if self.numbered else 0


class CorrelationMatrixView(QTableView):
    """Shows the matrix, and takes the keys that state or withdraw a correlation."""

    chosen = Signal()
    answer_wanted = Signal()
    """Enter was pressed on a square."""

    def __init__(self, matrix: CorrelationMatrixModel) -> None:
        super().__init__()
        self._matrix = matrix
        self._top, self._side = _NameHeader(Qt.Orientation.Horizontal, self), _NameHeader(Qt.Orientation.Vertical, self)
        self.setHorizontalHeader(self._top)
        self.setVerticalHeader(self._side)
        self.setModel(matrix)
        self.setItemDelegate(_CellDelegate(matrix, self))
        self.setAccessibleName("Correlations between beliefs")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        set_role(self, "flat")
        self.setCornerButtonEnabled(False)
        matrix.modelReset.connect(self._fit)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.viewport().update()
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._matrix.setData(self.currentIndex(), "")
        elif event.key() in ENTER_KEYS and self.state() != self.State.EditingState:
            self.answer_wanted.emit()
        else:
            super().keyPressEvent(event)

    def choose(self, ends: BeliefPair) -> None:
        names = self._matrix.names
        found = ends[0] in names and ends[1] in names
        self.setCurrentIndex(self._matrix.index(names.index(ends[0]), names.index(ends[1])) if found else QModelIndex())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        metrics, count = self.fontMetrics(), len(self._matrix.names)
        narrow = metrics.horizontalAdvance("(−0.00)") + 8
        flat = max(map(metrics.horizontalAdvance, self._matrix.headings), default=0) + 2 * _PADDING
        numbered = self._top.numbered = self._side.numbered = flat > narrow and flat * (count + 1) > self.width() - 4
        tall = self.window().height() > 42 * metrics.height()
        line = metrics.height() + (10 if tall else 4)
        self._top.room = QSize(0, line)
        self._side.room = QSize(min(flat + self._side.number_width(), 2 * self.width() // 5), 0)
        roomy = min((self.width() - self._side.room.width() - 16) // max(count, 1), 3 * narrow // 2)
        self._top.setDefaultSectionSize(max(narrow, roomy, 0 if numbered else flat))
        self._side.setDefaultSectionSize(line + 8 * (count <= 6 and tall))
        self.updateGeometries()
        # What a small matrix does not need goes to the rationale.
        frame = self.horizontalScrollBar().sizeHint().height() + 2 * self.frameWidth()
        self.setMaximumHeight(self._side.length() + line + frame)
