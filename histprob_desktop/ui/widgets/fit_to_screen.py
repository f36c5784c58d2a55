"""Sizes a window to fit the screen."""

from PySide6.QtWidgets import QWidget

_TITLE_BAR = 30


def fit_to_screen(window: QWidget, width: int, height: int) -> None:
    """Resizes a window as asked, or smaller: a laptop at 200% has only 960 by 540 points."""
    room = window.screen().availableSize()
    window.resize(min(width, room.width()), min(height, room.height() - _TITLE_BAR))
