"""Shows users' text literally. Qt would otherwise take `<Caes>ar` for HTML and `R&D` for a shortcut."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from histprob_desktop.language.bidi_text_isolation import left_to_right
from histprob_desktop.ui.theme import SPACING, Role, W, set_role


class PlainLabel(QLabel):
    """Shows text without reading it as HTML, and keeps right-to-left phrases in their places."""

    def __init__(
        self,
        text: str = "",
        role: Role = "",
        *,
        wrap: bool = False,
        selectable: bool = False,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)
        set_role(self, role)

    def setText(self, text: str) -> None:
        super().setText(left_to_right(text))


class ElidedLabel(PlainLabel):
    """Shows one line, and drops whole words from its middle if it does not fit."""

    def __init__(self, role: Role = "") -> None:
        super().__init__("", role)
        self.setMinimumWidth(1)

    def shown_text(self) -> str:
        return elided(self.text(), self.fontMetrics(), self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), self.shown_text())


def section_heading(text: str) -> PlainLabel:
    """Returns a heading for a form's later sections, with room above it."""
    label = PlainLabel(text, "heading")
    label.setContentsMargins(0, SPACING, 0, 0)
    return label


def elided(text: str, metrics: QFontMetrics, width: int) -> str:
    """Returns the text that fits, cut between words: a cut inside one could turn "50 items" into "5…s"."""
    fitting = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)
    return text if fitting == text else re.sub(r" \S*…\S* ", " … ", fitting)


def tooltip(text: str) -> str:
    """Returns `text` as a tooltip that wraps and shows every character as typed."""
    return "<qt>" + escape(left_to_right(text)).replace("\n", "<br>") + "</qt>" if text else ""


def accessible(widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def caption(text: str) -> str:
    """Returns `text` escaped for a button, tab or menu entry."""
    return text.replace("&", "&&")
