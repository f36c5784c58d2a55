"""Fields tied to a place in the document. Each key goes straight in, and a spell of typing is one undo step."""

from collections.abc import Callable
from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QStyle, QStyleOptionFrame

from histprob_desktop.document import edits
from histprob_desktop.problems import Place
from histprob_desktop.ui.workspace import Workspace


def _claims_history_key(event: QEvent) -> bool:
    """Whether a field is about to take Undo or Redo for its own history, where the project's should serve."""
    keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    return event.type() == QEvent.Type.ShortcutOverride and any(map(cast(QKeyEvent, event).matches, keys))


class ProjectUndoFilter(QObject):
    """Sends a field's Undo key to the project, unless the field holds typing that Enter has yet to commit."""

    def __init__(self, line: QLineEdit) -> None:
        super().__init__(line)
        self._line = line
        (line.focusProxy() or line).installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return _claims_history_key(event) and not self._line.isModified()


class FieldBinding(QObject):
    """Keeps a text widget and one place in the document alike. `read` turns typed text into what is stored there."""

    def __init__(
        self,
        workspace: Workspace,
        field: QLineEdit | QPlainTextEdit,
        name: str,
        read: Callable[[str], Any] = str,
        show: Callable[[Any], str] = str,
    ) -> None:
        super().__init__(field)
        self.place: Place | None = None
        self._workspace, self._field, self._name, self._read, self._show = workspace, field, name, read, show
        self._showing = False
        # A file dropped here is meant for the window.
        field.setAcceptDrops(False)
        field.installEventFilter(self)
        field.textChanged.connect(self._write)
        workspace.document_changed.connect(self._refresh)

    def bind(self, place: Place | None) -> None:
        self.place = place
        self._field.setEnabled(place is not None)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._workspace.end_merge()
        return _claims_history_key(event)

    def _text(self) -> str:
        return self._field.text() if isinstance(self._field, QLineEdit) else self._field.toPlainText()

    def _stored(self) -> Any:
        """Returns the stored value, or None if nothing is bound or the entry has gone."""
        try:
            return None if self.place is None else edits.get(self._workspace.document, self.place)
        except LookupError:
            return None

    @Slot()
    def _refresh(self) -> None:
        stored = self._stored()
        if stored != self._read(self._text()):
            text = "" if stored is None else self._show(stored)
            self._showing = True
            if isinstance(self._field, QLineEdit):
                self._field.setText(text)
                self._field.setCursorPosition(0)
            else:
                self._field.setPlainText(text)
            self._showing = False

    @Slot()
    def _write(self) -> None:
        if not self._showing and self.place is not None and self._stored() is not None:
            self._workspace.put(f"Edit {self._name.lower()}", self.place, self._read(self._text()), merge=self.place)


class ElidedLineEdit(QLineEdit):
    """Ends text that is too long in an ellipsis, until the field has the focus."""

    def shown_text(self) -> str:
        if self.hasFocus():
            return self.text()
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self._room().width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (text := self.shown_text()) == self.text():
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelLineEdit, self._option(), painter, self)
            painter.setPen(self.palette().text().color())
            painter.drawText(self._room(), Qt.AlignmentFlag.AlignVCenter, text)

    def _option(self) -> QStyleOptionFrame:
        option = QStyleOptionFrame()
        self.initStyleOption(option)
        return option

    def _room(self) -> QRect:
        contents = self.style().subElementRect(QStyle.SubElement.SE_LineEditContents, self._option(), self)
        # Qt keeps this margin round the text.
        return contents.adjusted(2, 0, -2, 0)


class LineField(ElidedLineEdit):
    """Edits one line of text at a place in the document."""

    def __init__(self, workspace: Workspace, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.bind = FieldBinding(workspace, self, name).bind


class RenameField(ElidedLineEdit):
    """Edits the name of the item at a place. It applies on Enter or on leaving, since a half-typed one may be taken."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self._bound: tuple[Place, str] | None = None
        self.setAccessibleName(name)
        self.editingFinished.connect(self._commit)
        workspace.flush_requested.connect(self._commit)

    def bind(self, place: Place | None) -> None:
        bound = None if place is None else (place, edits.get(self._workspace.document, place).name)
        if bound != self._bound:
            self._bound = bound
            self.setText(bound[1] if bound else "")
            self.setCursorPosition(0)

    def rename(self, place: Place, old: str, typed: str) -> None:
        """Makes the edit, or says why not. The field has the `old` name again until its owner calls `bind`."""
        self._workspace.try_edit(f"Rename {old}", lambda document: edits.rename(document, place, typed))

    @Slot()
    def _commit(self) -> None:
        if self._bound and (typed := self.text()) != self._bound[1]:
            self.setText(self._bound[1])
            self.rename(*self._bound, typed.strip())


class TextField(QPlainTextEdit):
    """Edits several lines of text. With `lines`, it stores a tuple of those that are not blank."""

    def __init__(self, workspace: Workspace, name: str, placeholder: str = "", *, lines: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)
        self.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 12)
        binding = (
            FieldBinding(workspace, self, name, _lines, "\n".join) if lines else FieldBinding(workspace, self, name)
        )
        self.bind = binding.bind


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())
