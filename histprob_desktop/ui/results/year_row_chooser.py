"""Chooses which year or row of a result to look at."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Signal, Slot
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QListView, QWidget

from histprob_desktop.engine.result_types import Dimension, pick_text
from histprob_desktop.language.number_formatting import capitalised
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox
from histprob_desktop.ui.widgets.labels import ElidedLabel, PlainLabel
from histprob_desktop.ui.widgets.layouts import Stretch, hbox


class PositionChooser(QWidget):
    """Shows a list for each axis. At most one stands at "All", and the chart runs along that one."""

    changed = Signal()

    def __init__(self, unpicked: str = "All") -> None:
        super().__init__()
        self._unpicked = unpicked
        self.axes: Sequence[Dimension] = ()
        self.at: list[int] = []
        self.along = 0
        """The axis that stands at "All", or last did."""
        self.picked = False
        """Every axis stands at a position."""
        self.boxes: list[QComboBox] = []
        self.back = button("", self._go_back, "link")
        self.hint = ElidedLabel("muted")
        self._lists = QHBoxLayout()
        hbox(self._lists, self.back, self.hint, Stretch(), parent=self, margins=0)
        self.hide()

    def set_axes(self, axes: Sequence[Dimension]) -> None:
        """Lists the positions of `axes`, keeping those chosen if the axes are the same ones."""
        if [axis.name for axis in axes] != [axis.name for axis in self.axes]:
            self._build(axes)
        for number, (axis, box) in enumerate(zip(axes, self.boxes, strict=True)):
            if number >= len(self.axes) or list(axis.labels) != list(self.axes[number].labels):
                box.setModel(QStringListModel([self._unpicked, *axis.labels], box))
            self.at[number] = max(min(self.at[number], len(axis) - 1), 0)
        self.axes = axes
        self._show()

    def pick(self, position: int) -> None:
        self.at[self.along], self.picked = position, True
        self._announce()

    def formula(self, name: str) -> str:
        """Returns the formula for the chosen position of `name`, or `name` itself if none is picked."""
        return pick_text(name, self.axes, self.at) if self.picked else name

    def labels(self) -> dict[int, str]:
        """Returns the label of the chosen position on each axis other than `along`."""
        axes = enumerate(self.axes)
        return {number: axis.labels[self.at[number]] for number, axis in axes if number != self.along and len(axis)}

    def unpick(self) -> None:
        self.picked = False
        self._show()

    def _build(self, axes: Sequence[Dimension]) -> None:
        while (item := self._lists.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        self.boxes, self.axes = [], ()
        for axis in axes:
            box = CompactComboBox(axis.name, 10, maxVisibleItems=18)
            # Otherwise Qt would measure every one of perhaps 200,000 rows.
            box.setView(QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched))
            # A list that drops down opens at once. Fusion's, which opens over the box, lays out every row first.
            box.setStyleSheet("QComboBox { combobox-popup: 0 }")
            box.activated.connect(self._choose)
            self._lists.addWidget(PlainLabel(capitalised(axis.title or axis.name.replace("_", " ")), "muted"))
            self._lists.addWidget(box)
            self.boxes.append(box)
        self.at = [0 if axis.positions is None else len(axis) - 1 for axis in axes]
        self.along = next((number for number, axis in enumerate(axes) if axis.positions is not None), 0)
        self.picked = False

    def _show(self) -> None:
        for number, box in enumerate(self.boxes):
            box.setCurrentIndex(0 if number == self.along and not self.picked else self.at[number] + 1)
        if self.axes:
            axis = self.axes[self.along]
            one = "row" if axis.positions is None else "date" if axis.calendar else "position"
            self.back.setText(f"← Back to all {one}s")
            self.hint.setText(f"Click a {one} for its histogram")
        self.back.setVisible(self.picked)
        self.hint.setVisible(not self.picked)
        self.setVisible(bool(self.axes))

    @Slot(int)
    def _choose(self, row: int) -> None:
        number = next(number for number, box in enumerate(self.boxes) if box is self.sender())
        if row == 0:
            self.along, self.picked = number, False
        else:
            self.at[number] = row - 1
            self.picked |= number == self.along
        self._announce()

    def _go_back(self) -> None:
        self.picked = False
        self._announce()

    def _announce(self) -> None:
        self._show()
        self.changed.emit()
