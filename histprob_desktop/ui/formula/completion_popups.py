"""The list of completions and the parameter hint. Neither ever takes the keyboard from the editor."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QTreeWidget, QTreeWidgetItem, QWidget

from histprob_desktop.ui import theme
from histprob_desktop.ui.formula.completion import Suggestion

_ROWS = 8
_MAX_WIDTH = 520


class CompletionPopup(QTreeWidget):
    """Lists completions under the editor."""

    chosen = Signal(str)
    toggled = Signal(bool)

    def __init__(self, editor: QWidget) -> None:
        super().__init__(editor)
        self.setWindowFlags(Qt.WindowType.ToolTip)
        self.setObjectName("completions")
        self.setAccessibleName("Completions")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.itemClicked.connect(self.choose)

    def offer(self, suggestions: list[Suggestion], corner: QPoint) -> None:
        self.clear()
        for suggestion in suggestions:
            item = QTreeWidgetItem(self, [suggestion.text, " ".join(suggestion.note[:200].split())])
            item.setForeground(1, QColor(theme.colours().muted))
        self.step(0)
        self.ensurePolished()
        width = min(_MAX_WIDTH, self.sizeHintForColumn(0) + self.sizeHintForColumn(1) + 3 * theme.SPACING)
        self.resize(width, self.sizeHintForRow(0) * min(_ROWS, len(suggestions)) + 2 * self.frameWidth())
        _show_at(self, corner)

    def showEvent(self, event: QShowEvent) -> None:
        self.toggled.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.toggled.emit(False)

    def step(self, rows: int) -> None:
        row = (max(self.currentIndex().row(), 0) + rows) % self.topLevelItemCount()
        self.setCurrentIndex(self.model().index(row, 0))

    def choose(self) -> None:
        self.hide()
        self.chosen.emit(self.currentIndex().siblingAtColumn(0).data())


class SignaturePopup(QLabel):
    """Shows the signature of the current call above the editor."""

    def __init__(self, editor: QWidget) -> None:
        super().__init__(editor, Qt.WindowType.ToolTip)
        self.setObjectName("hint")
        self.setTextFormat(Qt.TextFormat.RichText)

    def say(self, html: str, foot: QPoint) -> None:
        self.setText(html)
        self.adjustSize()
        _show_at(self, foot - QPoint(0, self.height() + 2))


def _show_at(popup: QWidget, corner: QPoint) -> None:
    room = popup.screen().availableGeometry()
    popup.move(min(corner.x(), room.right() - popup.width()), min(corner.y(), room.bottom() - popup.height()))
    popup.show()
