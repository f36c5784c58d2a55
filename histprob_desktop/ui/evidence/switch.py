"""A row of buttons of which one is down: a quieter kind of tab, for pages within a tab."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton

from histprob_desktop.ui.widgets.flow import Flow
from histprob_desktop.ui.widgets.labels import caption


class Switch(Flow):
    chosen = Signal(int)

    def __init__(self, titles: Sequence[str]) -> None:
        buttons = [QPushButton(caption(title)) for title in titles]
        super().__init__(buttons)
        self.buttons = buttons
        self._group = QButtonGroup(self)
        for index, made in enumerate(buttons):
            made.setCheckable(True)
            self._group.addButton(made, index)
        self.choose(0)
        self._group.idToggled.connect(lambda index, down: self.chosen.emit(index) if down else None)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def choose(self, index: int) -> None:
        self.buttons[index].setChecked(True)
