"""The formula editor."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from histprob_desktop.problems import Place, Problem, Span
from histprob_desktop.ui.widgets.fields import Binding
from histprob_desktop.ui.workspace import Workspace


class FormulaEditor(QPlainTextEdit):
    textEdited = Signal(str)
    returnPressed = Signal()
    editingFinished = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget | None = None, *, lines: int = 4) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._binding: Binding | None = None
        self._setting = False
        self.setAccessibleName("Formula")
        self.setTabChangesFocus(True)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.textChanged.connect(lambda: self._setting or self.textEdited.emit(self.text()))

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        self._setting = True
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self._setting = False

    def bind(self, place: Place | None) -> None:
        self._binding = self._binding or Binding(self._workspace, self, "Formula")
        self._binding.bind(place)

    def mark(self, problems: Iterable[Problem]) -> None:
        pass

    def select_span(self, span: Span | None) -> None:
        self.setFocus()

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().lineSpacing() + 11)

    def minimumSizeHint(self) -> QSize:
        return QSize(50, self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.returnPressed.emit()
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()
