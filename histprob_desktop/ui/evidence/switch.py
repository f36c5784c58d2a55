"""A row of buttons of which one is down: a quieter kind of tab, for pages within a tab."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QWidget

from histprob_desktop.ui.widgets.labels import caption


class Switch(QWidget):
    chosen = Signal(int)

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.buttons = [QPushButton(caption(title)) for title in titles]
        self._group = QButtonGroup(self)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.setSpacing(4)
        for index, made in enumerate(self.buttons):
            made.setCheckable(True)
            self._group.addButton(made, index)
            self.row.addWidget(made)
        self.row.addStretch()
        self.choose(0)
        self._group.idToggled.connect(lambda index, down: self.chosen.emit(index) if down else None)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def choose(self, index: int) -> None:
        self.buttons[index].setChecked(True)
