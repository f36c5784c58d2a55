import pytest
from PySide6.QtWidgets import QDialog, QPushButton


@pytest.fixture
def dialog(window):
    """The dialog that is open."""
    return lambda: next(each for each in window.findChildren(QDialog) if each.isVisible())


@pytest.fixture
def click():
    """Presses the visible button whose text starts so."""

    def click(within, text):
        next(b for b in within.findChildren(QPushButton) if b.text().startswith(text) and b.isVisible()).click()

    return click


@pytest.fixture
def pick():
    def pick(choice, value):
        choice.choose(value)
        choice.activated.emit(choice.currentIndex())

    return pick
