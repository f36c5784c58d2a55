"""Draws stacks of chips over bins, which are set by mouse or keyboard."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from histprob_desktop.analysis.elicitation.roulette_method import MOST_CHIPS, Chips
from histprob_desktop.language.number_formatting import number_text, probability_text
from histprob_desktop.ui.theme import colours

_SIDE = 28
_LEAST_ROWS = 10


class ChipBoard(QWidget):
    """Shows the chips. A click fills a bin up to that height, or takes its top chip away. Dragging draws."""

    changed = Signal()

    def __init__(self, chips: Chips, unit: str) -> None:
        super().__init__()
        self.chips = chips
        self._unit = unit
        self._current = 0
        self._rows = _LEAST_ROWS
        self._pressed: tuple[int, int] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(360, 220)
        self.setAccessibleName("Chips. Left and right choose a bin; up and down add and remove chips")
        self.set_chips(chips)

    def set_chips(self, chips: Chips) -> None:
        self.chips = chips
        self._current = min(self._current, len(chips.counts) - 1)
        if self._pressed is None:
            # Rows that grew under the mouse would raise the stack again.
            self._rows = min(max(_LEAST_ROWS, max(chips.counts) + 1), MOST_CHIPS)
        first, last = (number_text(edge, self._unit) for edge in chips.edges[self._current : self._current + 2])
        self.setAccessibleDescription(f"{first} to {last}: {chips.counts[self._current]} chips")
        self.update()
        self.changed.emit()

    def cell(self, index: int, row: int) -> QRectF:
        """Returns where the chip `row` (from 0, at the bottom) of a bin lies."""
        line = self.fontMetrics().lineSpacing()
        area = QRectF(self.rect()).adjusted(_SIDE, line + 4, -_SIDE, -line - 8)
        width, height = area.width() / len(self.chips.counts), area.height() / self._rows
        return QRectF(area.left() + index * width, area.bottom() - (row + 1) * height, width, height)

    def sizeHint(self) -> QSize:
        return QSize(620, 310)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, total, line = colours(), sum(self.chips.counts), self.fontMetrics().lineSpacing()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, count in enumerate(self.chips.counts):
                column = self.cell(index, 0).united(self.cell(index, self._rows - 1))
                painter.setPen(Qt.PenStyle.NoPen)
                for row in range(self._rows):
                    painter.setBrush(QColor(theme.accent if row < count else theme.grid if theme.dark else theme.base))
                    painter.drawRoundedRect(self.cell(index, row).adjusted(3, 1.5, -3, -1.5), 6, 6)
                if self.hasFocus() and index == self._current:
                    painter.setPen(QPen(QColor(theme.accent), 1))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(column.adjusted(0.5, -1, -0.5, 1), 6, 6)
                if count:
                    painter.setPen(QColor(theme.muted))
                    above = QRectF(column.left() - 10, 0, column.width() + 20, line)
                    painter.drawText(above, Qt.AlignmentFlag.AlignCenter, probability_text(count / total, error=0.01))
            painter.setPen(QColor(theme.text))
            taken = -1.0
            for index, edge in enumerate(self.chips.edges):
                text, corner = number_text(edge, self._unit, short=True), self.cell(index, 0).bottomLeft()
                half = self.fontMetrics().horizontalAdvance(text) / 2
                painter.drawLine(corner + QPointF(0, 1), corner + QPointF(0, 5))
                if corner.x() - half > taken:
                    painter.drawText(corner + QPointF(-half, line + 3), text)
                    taken = corner.x() + half + 6

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._current, height = self._pressed = self._place(event.position())
        count = self.chips.counts[self._current]
        removing = event.button() == Qt.MouseButton.RightButton or height == count
        self.set_chips(self.chips.put(self._current, count - 1 if removing else height))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and (place := self._place(event.position())) != self._pressed:
            self._current, _ = self._pressed = place
            self.set_chips(self.chips.put(*place))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        self.set_chips(self.chips)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, count = Qt.Key(event.key()), self.chips.counts[self._current]
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._current = max(self._current + (1 if key == Qt.Key.Key_Right else -1), 0)
            self.set_chips(self.chips)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.set_chips(self.chips.put(self._current, count + (1 if key == Qt.Key.Key_Up else -1)))
        elif event.text().isdecimal():
            self.set_chips(self.chips.put(self._current, int(event.text())))
        else:
            super().keyPressEvent(event)

    def _place(self, point: QPointF) -> tuple[int, int]:
        """Returns the bin under `point`, and the number of chips that reach up to it."""
        first = self.cell(0, 0)
        index = int((point.x() - first.left()) // first.width())
        height = int((first.bottom() - point.y()) // first.height()) + 1
        return min(max(index, 0), len(self.chips.counts) - 1), min(max(height, 0), self._rows)
