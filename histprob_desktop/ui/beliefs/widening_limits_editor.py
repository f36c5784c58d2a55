"""Lets the user overrule the natural limits within which a belief is widened."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.analysis.elicitation.overconfidence_check import Limits
from histprob_desktop.document.display_names import Titles
from histprob_desktop.ui.widgets.combo_boxes import NameComboBox, combo_box
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Stretch, hbox

_NATURAL, _OWN, _UNCHANGED = range(3)


class WideningLimits(QWidget):
    """Shows a row that reads "For [waste] [use my own limits] [5%] [40%]"."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.limits: dict[str, Limits] = {}
        self.name = NameComboBox("Belief", 24)
        self.way = combo_box("How it is widened", ["use the natural limits", "use my own limits", "do not widen"])
        self.low = accessible(QLineEdit(placeholderText="no lowest"), "Lowest possible value")
        self.high = accessible(QLineEdit(placeholderText="no highest"), "Highest possible value")
        hbox(PlainLabel("For"), self.name, self.way, self.low, self.high, Stretch(), parent=self, margins=0)
        self.name.currentIndexChanged.connect(self._show)
        self.way.activated.connect(self._take)
        for line in (self.low, self.high):
            line.editingFinished.connect(self._take)
        self.hide()

    def offer(self, titles: Titles, names: list[str]) -> None:
        """Lists the beliefs, once only, so that each stays on offer whatever is chosen for it."""
        if names and not self.name.count():
            self.name.offer(titles, names)
            self.show()

    @Slot()
    def _show(self) -> None:
        name = self.name.name
        own = self.limits.get(name)
        self.way.setCurrentIndex(_OWN if own else _UNCHANGED if name in self.limits else _NATURAL)
        for line, text in zip((self.low, self.high), own or ("", ""), strict=True):
            line.setText(text)
            line.setVisible(own is not None)

    @Slot()
    def _take(self) -> None:
        before, name, way = dict(self.limits), self.name.name, self.way.currentIndex()
        if way == _NATURAL:
            self.limits.pop(name, None)
        else:
            self.limits[name] = (self.low.text(), self.high.text()) if way == _OWN else None
        if self.limits != before:
            self._show()
            self.changed.emit()
