import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from histprob_desktop.ui.learning.base_dialog import LearningDialog


@pytest.fixture
def open_dialog(window):
    def open_dialog(title):
        next(each for each in window.findChildren(QAction) if each.text().replace("&", "").startswith(title)).trigger()
        return window.findChild(LearningDialog)

    return open_dialog


@pytest.fixture
def learnt(qtbot):
    """Waits for the preview, and returns its figures by name."""

    def learnt(dialog):
        table = dialog.preview.table
        qtbot.waitUntil(lambda: table.isEnabled() and len(table.rows) > 0, timeout=60_000)
        return {name: figures for _, figures, name in table.rows}

    return learnt


@pytest.fixture
def add(qtbot, settle):
    def add(dialog):
        qtbot.waitUntil(dialog.ok.isEnabled)
        qtbot.mouseClick(dialog.ok, Qt.MouseButton.LeftButton)
        settle()

    return add
