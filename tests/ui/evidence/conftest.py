import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication


@pytest.fixture
def panel(window):
    return window.show_panel("Evidence")


@pytest.fixture
def click(qtbot):
    return lambda widget: qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


@pytest.fixture
def type_keys(qtbot, window):
    """Types wherever the focus is, which a tab or a newline may move."""

    def type_keys(text):
        for character in text:
            QApplication.processEvents()
            key = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(character, character)
            qtbot.keyClick(window.focusWidget(), key)
        QApplication.processEvents()

    return type_keys


@pytest.fixture
def retype(qtbot):
    def retype(field, text):
        field.selectAll()
        qtbot.keyClicks(field, text)

    return retype
