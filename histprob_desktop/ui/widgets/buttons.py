"""Buttons with a name for screen readers and a tooltip."""

from collections.abc import Callable

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton

from histprob_desktop.ui.theme import Role, icon, set_role
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import caption, tooltip


class Button(QPushButton):
    """A button that Enter presses while it has the focus. Qt's own takes only the space bar."""

    def __init__(self, text: str) -> None:
        super().__init__(caption(text), autoDefault=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, on_click: Callable[[], object], role: Role = "", tip: str = "") -> QPushButton:
    made = set_role(Button(text), role)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, menu: QMenu) -> QToolButton:
    made = icon_button("more", text, lambda: None)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def icon_button(name: str, text: str, on_click: Callable[[], object]) -> QToolButton:
    """Returns a button that shows the icon `name` from resources/icons, with `text` as its tooltip."""
    made = QToolButton()
    made.setIcon(icon(name))
    made.setAccessibleName(text)
    made.setToolTip(tooltip(text))
    made.clicked.connect(lambda: on_click())
    return made
