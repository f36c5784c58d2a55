"""Provides drop-down lists of texts or of values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QStyleOptionComboBox

from histprob_desktop.document.display_names import Titles
from histprob_desktop.ui.widgets.labels import accessible

_WIDEST_LIST = 520
_MARGINS = 40
"""The width that a box's padding and arrow take from its text."""


def combo_box(name: str, entries: Iterable[str] | Mapping[Any, str]) -> QComboBox:
    """Returns a box as wide as its fixed entries. The keys of a mapping become their data."""
    box = accessible(QComboBox(), name)
    for key, text in entries.items() if isinstance(entries, Mapping) else enumerate(entries):
        box.addItem(text, key)
    return box


class CompactComboBox(QComboBox):
    """Asks for the width of so many `characters`, and not that of its longest entry."""

    def __init__(self, name: str, characters: int, **properties: Any) -> None:
        super().__init__(minimumContentsLength=characters, **properties)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(name)
        self._groups: list[list[str]] = []

    def set_items(self, *groups: Iterable[str]) -> None:
        """Replaces the entries, unless they are the same. A line divides each group from the next."""
        if (listed := [*filter(None, map(list, groups))]) != self._groups:
            self._groups = listed
            self.clear()
            for group in listed:
                if self.count():
                    self.insertSeparator(self.count())
                self.addItems(group)


class NameComboBox(CompactComboBox):
    """Lists a model's quantities by their labels. `chosen` gives the name of the one that the user picks."""

    chosen = Signal(str)

    def __init__(self, name: str, characters: int, **properties: Any) -> None:
        super().__init__(name, characters, maxVisibleItems=18, **properties)
        self._titles: dict[str, str] = {}
        self.activated.connect(lambda: self.chosen.emit(self.name))

    @property
    def name(self) -> str:
        return next((name for name, title in self._titles.items() if title == self.currentText()), "")

    def offer(self, titles: Titles, *groups: Sequence[str]) -> None:
        self._titles = titles.distinct(name for group in groups for name in group)
        self.set_items(*([self._titles[name] for name in group] for group in groups))

    def choose(self, name: str) -> None:
        self.setCurrentIndex(self.findText(self._titles[name]) if name in self._titles else -1)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        room = self.width() - _MARGINS
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + _MARGINS, _WIDEST_LIST))
        super().showPopup()


class ValueComboBox(CompactComboBox):
    """A combo box of values with labels. `chosen` is emitted only for what the user does."""

    chosen = Signal()

    def __init__(self, name: str, options: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__(name, 8, maxVisibleItems=20)
        self._options: list[tuple[Any, str]] = []
        self.offer(options)
        self.activated.connect(lambda: self.chosen.emit())

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            self.addItems([label for _, label in options])

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(next((at for at, (known, _) in enumerate(self._options) if known == value), 0))
