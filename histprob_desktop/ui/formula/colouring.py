"""The colours of a formula, in the editor and in tables."""

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat, QTextLayout

from histprob_desktop.language.tokens import tokens
from histprob_desktop.ui import theme

_LONGEST = 5000
"""Characters coloured on one line; more would hold up typing."""


def qt_position(text: str, position: int) -> int:
    """Qt counts in UTF-16, in which a Gothic or cuneiform letter is two characters."""
    return min(position, len(text)) if text.isascii() else len(text[:position].encode("utf-16-le", "replace")) // 2


def python_position(text: str, position: int) -> int:
    return len(text.encode("utf-16-le", "replace")[: 2 * position].decode("utf-16-le", "ignore"))


def coloured(text: str) -> list[QTextLayout.FormatRange]:
    c = theme.colours()
    inks = {"number": c.number, "function": c.function, "keyword": c.function, "text": c.good}
    inks |= {"parameter": c.muted, "comment": c.muted}
    ranges = []
    for token in tokens(text[:_LONGEST]):
        if token.kind in inks:
            part = QTextLayout.FormatRange()
            part.start = qt_position(text, token.start)
            part.length = qt_position(text, token.end) - part.start
            style = QTextCharFormat()
            style.setForeground(QColor(inks[token.kind]))
            style.setFontItalic(token.kind == "comment")
            part.format = style
            ranges.append(part)
    return ranges


class Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for part in coloured(text):
            self.setFormat(part.start, part.length, part.format)
