"""A row of widgets that wraps like words."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

GAP = 5


class FlowRow(QWidget):
    """Lays out widgets in wrapping rows. It is no QLayout, whose items Qt deletes without telling Python."""

    def __init__(self, widgets: Iterable[QWidget] = ()) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.fill(widgets)

    def fill(self, widgets: Iterable[QWidget]) -> None:
        discard(self.widgets)
        self.widgets = list(widgets)
        for widget in self.widgets:
            widget.setParent(self)
            widget.show()
        self.updateGeometry()
        self._place()

    def heightForWidth(self, width: int) -> int:
        return max((cell.bottom() + 1 for cell in self._cells(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        for widget, cell in zip(self.widgets, self._cells(self.width()), strict=True):
            widget.setGeometry(cell)

    def _cells(self, width: int) -> list[QRect]:
        sizes = [widget.sizeHint() for widget in self.widgets]
        height = max((size.height() for size in sizes), default=0)
        cells = []
        x = y = 0
        for size in sizes:
            if x and x + size.width() > width:
                x, y = 0, y + height + GAP
            cells.append(QRect(x, y, min(width, size.width()), height))
            x += size.width() + GAP
        return cells


def discard(widgets: Iterable[QWidget]) -> None:
    """Hides widgets and deletes them later, since one may be the button whose click is being handled."""
    for widget in widgets:
        widget.hide()
        widget.deleteLater()
