"""Chooses and measures the system's fonts. Qt takes any letter that a font lacks from another."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF
from PySide6.QtWidgets import QApplication

from histprob_desktop.language.bidi_text_isolation import left_to_right
from histprob_desktop.language.number_formatting import printable
from histprob_desktop.problems import UserError

SANS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
SERIF = ("Times New Roman", "Liberation Serif", "DejaVu Serif")
MONO = ("Consolas", "Menlo", "Liberation Mono", "DejaVu Sans Mono")
EM = 100
"""Fonts come only in whole pixels, so a figure's text is set at this size and then scaled."""


@cache
def start_qt() -> None:
    """Starts Qt for a command, which has no window. In the app it is running already."""
    # Qt reports each font that it passes over in its search for a script.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    if QApplication.instance() is None:
        # On Windows only the native platform sees the system's fonts, and it needs no display.
        offscreen = ["-platform", "offscreen", "-platformtheme", "offscreen"] * (sys.platform != "win32")
        # Of the kind that the window needs, since a process can start only one.
        QApplication(["histprob", *offscreen])
    if not QFontDatabase.families():
        raise UserError("This computer has no fonts to write with. Install one, such as DejaVu Sans, and try again.")


def font(families: Sequence[str], pixels: int = EM, *, bold: bool = False, italic: bool = False) -> QFont:
    """Returns the first of `families` that is installed."""
    start_qt()
    made = QFont(list(families))
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setItalic(italic)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A word with a ligature could not be searched for in a PDF.
    made.setFeature(QFont.Tag("liga"), 0)
    return made


def drawable(text: str) -> str:
    """Returns `text` with each letter that no installed font has given by number, as in "[U+9577]"."""
    return text if text.isascii() else "".join(map(_letter, text))


def figure_line(text: str) -> str:
    """Returns one line of a figure's text as it is drawn."""
    return left_to_right(drawable(printable(text)))


@lru_cache(maxsize=4096)
def width_in_ems(text: str, families: tuple[str, ...], bold: bool) -> float:
    return QFontMetricsF(font(families, bold=bold)).horizontalAdvance(figure_line(text)) / EM


@cache
def _letter(letter: str) -> str:
    invisible = unicodedata.category(letter) in ("Cc", "Cf", "Mn", "Zs", "Zl", "Zp")
    return letter if invisible or QFontMetricsF(font(SANS)).inFontUcs4(ord(letter)) else f"[U+{ord(letter):04X}]"
