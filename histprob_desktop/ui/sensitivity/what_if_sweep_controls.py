"""Asks which input the What if chart varies, over what range, and against what target."""

from PySide6.QtCore import QTimer, Signal, Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.ui.sensitivity.panel_data import WhatIfContent
from histprob_desktop.ui.widgets.combo_boxes import NameComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Grid
from histprob_desktop.ui.workspace import Workspace

_TYPING_MS = 400


class WhatIfControls(QWidget):
    """Holds the question. It remembers a range for each input, and an input and a target for each result."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._inputs: dict[str, str] = {}
        self._ranges: dict[str, tuple[str, str]] = {}
        self._goals: dict[str, tuple[str, str]] = {}
        self.inputs = NameComboBox("Input to vary", 12)
        self.inputs.setMinimumWidth(80)
        self.low, self.high = accessible(QLineEdit(), "From"), accessible(QLineEdit(), "To")
        self.target = accessible(QLineEdit(placeholderText="Type one for its break-even value"), "Target")
        self.target.setToolTip(tooltip("A value of the result. The chart shows what the input must be to reach it."))
        self.chance = accessible(QLineEdit(placeholderText="50%"), "Chance of passing the target")
        self._chance_caption = PlainLabel("to be passed with a chance of", "muted")
        grid = Grid(self, row_spacing=4, stretch=(0, 1))
        vary, start, end = (PlainLabel(text, "muted") for text in ("Vary", "from", "to"))
        grid.add_row(vary, self.inputs, start, self.low, end, self.high)
        grid.add_row(PlainLabel("Target", "muted"), self.target)
        grid.addWidget(self._chance_caption, 1, 2, 1, 3)
        grid.addWidget(self.chance, 1, 5)
        self.fields = self.inputs, self.low, self.high, self.target, self.chance
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self.changed)
        for line in (self.low, self.high, self.chance):
            line.setMaximumWidth(6 * self.fontMetrics().height())
        for line in (self.low, self.high, self.target, self.chance):
            line.textEdited.connect(self._remember)
            line.returnPressed.connect(self._ask_now)
        self.inputs.chosen.connect(self._choose)
        workspace.selection_changed.connect(self._recall)

    @property
    def chosen(self) -> str:
        return self._inputs.get(self._workspace.selected, "")

    def options(self) -> tuple[dict[str, tuple[str, str]], WhatIfOptions]:
        """Returns the range that was typed for each input, and the rest of the question."""
        target, chance = self._goals.get(self._workspace.selected, ("", ""))
        return dict(self._ranges), WhatIfOptions(target=target, chance=chance)

    def show_content(self, content: WhatIfContent) -> None:
        self.inputs.offer(self._workspace.titles, *content.choices)
        self._inputs[self._workspace.selected] = content.chosen
        self._recall()
        for line, usual in zip((self.low, self.high), content.limits, strict=True):
            line.setPlaceholderText(usual)
        for widget in (self._chance_caption, self.chance):
            widget.setVisible(not content.probability)

    @Slot()
    def _recall(self) -> None:
        self.inputs.choose(self.chosen)
        texts = *self._ranges.get(self.chosen, ("", "")), *self._goals.get(self._workspace.selected, ("", ""))
        for line, text in zip((self.low, self.high, self.target, self.chance), texts, strict=True):
            if line.text() != text:
                line.setText(text)

    @Slot()
    def _remember(self) -> None:
        self._ranges[self.chosen] = self.low.text(), self.high.text()
        self._goals[self._workspace.selected] = self.target.text(), self.chance.text()
        self._pause.start()

    @Slot(str)
    def _choose(self, name: str) -> None:
        self._inputs[self._workspace.selected] = name
        self._recall()
        self._ask_now()

    @Slot()
    def _ask_now(self) -> None:
        self._pause.stop()
        self.changed.emit()
