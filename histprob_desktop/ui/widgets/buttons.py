"""Buttons with a name for screen readers and a tooltip."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QPushButton, QToolButton

from histprob_desktop.ui.theme import Role, icon, set_role
from histprob_desktop.ui.widgets.labels import caption, tooltip


def button(text: str, on_click: Callable[[], object], role: Role = "", tip: str = "") -> QPushButton:
    made = set_role(QPushButton(caption(text)), role)
    made.setAutoDefault(False)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, menu: QMenu) -> QToolButton:
    made = icon_button("more", text, lambda: None)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def icon_button(name: str, text: str, on_click: Callable[[], object]) -> QToolButton:
    """`name` is one of resources/icons: plus, delete, duplicate, up, down, more, close, notes, help, search."""
    made = QToolButton()
    made.setIcon(icon(name))
    made.setAccessibleName(text)
    made.setToolTip(tooltip(text))
    made.clicked.connect(lambda: on_click())
    return made
