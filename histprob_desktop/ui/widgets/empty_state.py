"""Provides the placeholder that an empty panel shows."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Space, Stretch, hbox, vbox


class EmptyState(QWidget):
    """A heading, a sentence on what to do next, and buttons that do it. The first button is the prominent one."""

    def __init__(self, title: str, text: str = "", actions: Sequence[tuple[str, Callable[[], object]]] = ()) -> None:
        super().__init__()
        self.title = PlainLabel(title, "title", wrap=True)
        self.text = PlainLabel(text, "muted", wrap=True)
        self.buttons = [button(name, act, "" if i else "primary") for i, (name, act) in enumerate(actions)]
        row = hbox(Stretch(), *self.buttons, Stretch())
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column = vbox(Stretch(2), self.title, self.text, Space(SPACING), row, Stretch(3), spacing=SPACING)
        hbox(Stretch(1), (column, 6), Stretch(1), parent=self, margins=MARGIN)

    def say(self, title: str, text: str = "") -> None:
        self.title.setText(title)
        self.text.setText(text)
