"""The formula editor: colours, completion, parameter hints, and mistakes underlined where they are."""

from collections.abc import Iterable
from functools import cached_property
from math import ceil

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFocusEvent, QFontMetricsF, QHideEvent, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from histprob_desktop.problems import Place, Problem, Span
from histprob_desktop.ui import theme
from histprob_desktop.ui.formula import completion
from histprob_desktop.ui.formula.completion_popups import CompletionPopup, SignaturePopup
from histprob_desktop.ui.formula.highlighting import FormulaHighlighter, python_position, qt_position
from histprob_desktop.ui.widgets.bound_fields import FieldBinding
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.workspace import Workspace

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class FormulaEditor(QPlainTextEdit):
    """Grows with its text up to `lines`. Enter finishes; Shift+Enter starts a new line; Ctrl+Space lists all names."""

    textEdited = Signal(str)
    returnPressed = Signal()
    editingFinished = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget | None = None, *, lines: int = 4) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._most_lines = lines
        self._text = ""
        self._setting = False
        self._word: Span = (0, 0)
        self._has_popups = False
        self._marked: list[Problem] = []
        self.setAccessibleName("Formula")
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if lines == 1:
            self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        else:
            self.document().setDocumentMargin(6)
            self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
            # Text that wraps because the editor has narrowed sends no other signal.
            self.verticalScrollBar().rangeChanged.connect(self.updateGeometry)
        self._highlighter = FormulaHighlighter(self.document())
        theme.notifier().changed.connect(self._recolour)
        self.textChanged.connect(self._notice_change)

    @cached_property
    def completions(self) -> CompletionPopup:
        popup = CompletionPopup(self)
        popup.chosen.connect(self._complete)
        popup.toggled.connect(self._note_completing)
        return popup

    @cached_property
    def hint(self) -> SignaturePopup:
        return SignaturePopup(self)

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        if text != self.text():
            self._setting = True
            self.setPlainText(text)
            self._setting = False
            if self.hasFocus():
                self.moveCursor(QTextCursor.MoveOperation.End)

    def bind(self, place: Place | None) -> None:
        """Binds the editor to `place`: each key edits it, and the problems found there are underlined."""
        self._binding.bind(place)
        self._watch.watch(place)

    def mark(self, problems: Iterable[Problem]) -> None:
        problems = self._marked = list(problems)
        marks = []
        for problem in problems:
            if problem.span:
                style = QTextCharFormat()
                style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
                style.setUnderlineColor(QColor(getattr(theme.colours(), problem.severity)))
                style.setBackground(QColor(getattr(theme.colours(), f"{problem.severity}_soft")))
                marks.append(QTextEdit.ExtraSelection())
                marks[-1].format, marks[-1].cursor = style, self._cursor_over(problem.span)
        self.setExtraSelections(marks)
        message = "\n".join(problem.message for problem in problems)
        self.setToolTip(tooltip(message))
        self.setAccessibleDescription(message)
        theme.set_role(self, "error" if self.text() and any(p.severity == "error" for p in problems) else "")

    @Slot()
    def _recolour(self) -> None:
        self._highlighter.rehighlight()
        self.mark(self._marked)

    def select_span(self, span: Span | None) -> None:
        """Takes the focus, with `span` selected or else the cursor at the end."""
        self.setFocus()
        self.setTextCursor(self._cursor_over(span or (len(self.text()),) * 2))

    def sizeHint(self) -> QSize:
        lines = min(self._most_lines, max(1, round(self.document().size().height())))
        margin = round(self.document().documentMargin()) + self.frameWidth()
        return QSize(120, lines * (ceil(QFontMetricsF(self.font()).lineSpacing()) + 1) + 2 * margin)

    def minimumSizeHint(self) -> QSize:
        return QSize(50, self.sizeHint().height())

    def insertFromMimeData(self, source: QMimeData) -> None:
        # A cell copied from a spreadsheet ends in a line break.
        self.insertPlainText(source.text().strip("\r\n"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._most_lines > 1:
            self.insertPlainText("\n")
        elif event.key() in ENTER_KEYS:
            self._hide_popups()
            self._workspace.end_merge()
            self.returnPressed.emit()
            self.editingFinished.emit()
        elif event.key() == Qt.Key.Key_Space and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._update_popups(complete=True, asked=True)
        elif event.key() in _STEPS and self._most_lines == 1:
            event.ignore()
        else:
            before = self._text
            super().keyPressEvent(event)
            if event.isAccepted():
                self._update_popups(complete=self._text != before and len(self._text) <= len(before) + 1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Takes the keys of the list of completions while it is open, ahead of a table or a dialog."""
        if watched is not self or not isinstance(event, QKeyEvent) or not self.completions.isVisible():
            return super().eventFilter(watched, event)
        key = Qt.Key(event.key())
        if key not in (*_STEPS, *ENTER_KEYS, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            if key in _STEPS:
                self.completions.step(_STEPS[key])
            elif key == Qt.Key.Key_Escape:
                self.completions.hide()
            else:
                self.completions.choose()
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            if self._most_lines == 1:
                self.selectAll()
            else:
                self.moveCursor(QTextCursor.MoveOperation.End)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._hide_popups()
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.editingFinished.emit()
        if event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.MenuBarFocusReason,
        ):
            # As in a line edit. Otherwise each field that Tab passes through stays highlighted.
            cursor = self.textCursor()
            cursor.clearSelection()
            self.setTextCursor(cursor)

    def hideEvent(self, event: QHideEvent) -> None:
        self._hide_popups()

    @cached_property
    def _binding(self) -> FieldBinding:
        return FieldBinding(self._workspace, self, self.accessibleName())

    @cached_property
    def _watch(self) -> ProblemWatcher:
        watch = ProblemWatcher(self._workspace, self)
        watch.changed.connect(self.mark)
        return watch

    @Slot()
    def _notice_change(self) -> None:
        """Handles a real change of text. Qt also reports a change of colours as one."""
        if self.text() != self._text:
            self._text = self.text()
            self.setExtraSelections([])
            if self._has_popups:
                self.completions.hide()
            if not self._setting:
                self.textEdited.emit(self._text)

    def _cursor_over(self, span: Span) -> QTextCursor:
        text, (start, end) = self.text(), span
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_position(text, start))
        cursor.setPosition(qt_position(text, end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _update_popups(self, complete: bool, asked: bool = False) -> None:
        self._has_popups = True
        text = self.text()
        cursor = python_position(text, self.textCursor().position())
        suggestions: list[completion.Suggestion] = []
        if complete:
            self._word, suggestions = completion.suggest(self._workspace.document, text, cursor, asked)
        if suggestions:
            left = self.cursorRect(self._cursor_over((self._word[0],) * 2)).left()
            self.completions.offer(suggestions, self.mapToGlobal(QPoint(left - 5, self.height() + 1)))
            # The filter installed last sees keys first, ahead of an item delegate's.
            self.installEventFilter(self)
        else:
            self.completions.hide()
        if html := completion.signature_html(text, cursor):
            self.hint.say(html, self.mapToGlobal(QPoint(0, 0)))
        else:
            self.hint.hide()

    @Slot(bool)
    def _note_completing(self, completing: bool) -> None:
        self._workspace.completing = completing

    @Slot(str)
    def _complete(self, word: str) -> None:
        if word[-1] in "(=" and self.text()[self._word[1] :].startswith(word[-1]):
            word = word[:-1]
        self._cursor_over(self._word).insertText(word)
        self._update_popups(complete=False)

    def _hide_popups(self) -> None:
        if self._has_popups:
            self.completions.hide()
            self.hint.hide()
