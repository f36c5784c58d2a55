"""Shows the labelled fields of a belief, and the choice of what its limits mean."""

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement
from histprob_desktop.analysis.elicitation.convert_family import SURE_LEVELS, limit_choices, stated_range
from histprob_desktop.beliefs.family import Choice, FamilyParameter, Parameterisation, percent
from histprob_desktop.language.informal_numbers import plain_value
from histprob_desktop.language.number_formatting import capitalised
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import quoted
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.formula_line import FormulaLine
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, set_tab_order
from histprob_desktop.ui.workspace import Workspace

_LONGEST_LABEL = 18
"""A longer label wraps, to leave its field some room."""
Tails = tuple[float, float]
"""The chances below the lower limit and above the upper one."""


class ValueFields(QWidget):
    """Shows a row for each slot. The row of `value.2` also has a field for `key.2`."""

    finished = Signal()
    """The user has left a field, or pressed Enter in it."""
    entered = Signal()
    """The user has pressed Enter in a field."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.lines: dict[str, FormulaLine] = {}
        self.boxes: dict[str, ChoiceBox] = {}
        self._workspace = workspace
        self._parameters: dict[str, FamilyParameter] = {}
        self._labels: dict[str, PlainLabel] = {}
        self._grid = Grid(self, row_spacing=4, stretch=(0, 0, 1))

    def ask_for(self, labels: Mapping[str, str], parameters: Iterable[FamilyParameter] = ()) -> None:
        """Shows these rows. Those that stay keep their text and the focus."""
        self._parameters = {one.name: one for one in parameters}
        if list(labels) != list(self._labels):
            self._build(labels)
        for slot, text in labels.items():
            keyed = slot.startswith("value.")
            self._labels[slot].setText("chance below" if keyed else text)
            self.inputs[slot].setAccessibleName(text)

    @property
    def inputs(self) -> dict[str, "FormulaLine | ChoiceBox"]:
        return {**self.lines, **self.boxes}

    def texts(self) -> dict[str, str]:
        return {slot: line.text() for slot, line in self.inputs.items()}

    def values(self, unit: str) -> dict[str, str]:
        measured = {slot for slot, one in self._parameters.items() if one.measured}
        return {slot: plain_value(text, "BP" if slot in measured else unit) for slot, text in self.texts().items()}

    def fill(self, texts: Mapping[str, str]) -> None:
        for slot in texts.keys() & self.inputs.keys():
            self.inputs[slot].setText(texts[slot])

    def point_to(self, slot: str) -> None:
        """Outlines the field of `slot`, or none."""
        for other, line in self.lines.items():
            set_role(line, "error" if other == slot else "")

    def _build(self, labels: Mapping[str, str]) -> None:
        while item := self._grid.takeAt(0):
            if old := item.widget():
                old.blockSignals(True)
                old.hide()
                old.deleteLater()
        self.lines, self.boxes = {}, {}
        self._labels = {slot: PlainLabel(wrap=len(labels[slot]) > _LONGEST_LABEL) for slot in labels}
        self._order: list[str] = []
        for row, (slot, label) in enumerate(self._labels.items()):
            if keyed := slot.startswith("value."):
                key = self._line(slot.replace("value", "key"))
                key.setAccessibleName(f"Percentage {row + 1}")
                key.setFixedWidth(key.fontMetrics().horizontalAdvance("97.5%") + 14)
                self._grid.addWidget(key, row, 0)
            self._grid.addWidget(label, row, int(keyed), 1, 2 - keyed)
            choices = self._parameters[slot].choices if slot in self._parameters else ()
            self._grid.addWidget(self._box(slot, choices) if choices else self._line(slot), row, 2)
        # New widgets would come last in the window's tab order.
        set_tab_order(self._before(), *(self.inputs[slot] for slot in self._order))

    def _before(self) -> QWidget:
        widget = self.previousInFocusChain()
        while widget and widget is not self and not widget.focusPolicy().value:
            widget = widget.previousInFocusChain()
        return widget or self

    def _box(self, slot: str, choices: Sequence[Choice]) -> "ChoiceBox":
        self._order.append(slot)
        box = self.boxes[slot] = ChoiceBox(choices)
        box.activated.connect(self.finished)
        return box

    def _line(self, slot: str) -> FormulaLine:
        self._order.append(slot)
        line = self.lines[slot] = FormulaLine(self._workspace, self)
        line.editingFinished.connect(self.finished)
        line.returnPressed.connect(self.entered)
        return line


class ChoiceBox(QComboBox):
    """Offers the texts that a parameter may be, and reads and writes them as a line of formula does."""

    def __init__(self, choices: Sequence[Choice], explained: bool = False) -> None:
        super().__init__()
        self._text, self._filled = "", 0
        for index, choice in enumerate(choices):
            self.addItem(f"{choice.label}: {choice.suits}" if explained else choice.label, choice.name)
            self.setItemData(index, tooltip(capitalised(choice.suits)), Qt.ItemDataRole.ToolTipRole)

    def text(self) -> str:
        """Returns the text that it was filled with, or else the choice in quotes, with nothing for the default."""
        index = self.currentIndex()
        return self._text if index == self._filled else quoted(self.currentData()) if index else ""

    def setText(self, text: str) -> None:
        self._text, self._filled = text, max(self.findData(normalise_name(text[1:-1])), 0)
        self.setCurrentIndex(self._filled)


class LimitsBox(QComboBox):
    """Asks whether limits are absolute or only plausible, and how sure."""

    chosen = Signal(object)
    """With `Tails`, or the `Parameterisation` for a family's own parameters."""

    def __init__(self) -> None:
        super().__init__()
        self._options: list[Tails | Parameterisation] = []
        self.setAccessibleName("What the limits mean")
        self.setToolTip(
            tooltip("Absolute limits cannot be passed. Plausible ones are percentiles: 90% sure means p5 and p95.")
        )
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("Absolute limits") + 40)
        self.activated.connect(lambda index: self.chosen.emit(self._options[index]))
        self._offer([(0.0, 0.0), *map(tails_of, SURE_LEVELS)], (0.0, 0.0))

    @property
    def level(self) -> float:
        """Returns the chosen level, for a box that has not been given a statement."""
        return (1.0, *SURE_LEVELS)[self.currentIndex()]

    def set_level(self, level: float) -> None:
        self.setCurrentIndex(self._options.index(tails_of(level)))

    def show_statement(self, statement: Statement) -> None:
        absolute, plausible, ways = limit_choices(statement.family)
        options: list[Tails | Parameterisation] = [(0.0, 0.0)] if absolute else []
        options += map(tails_of, SURE_LEVELS if plausible else ())
        if any(way.open_ends for way in statement.declaration.parameterisations):
            options += [(0.0, 0.05), (0.05, 0.0)]
        elicited = stated_range(statement)
        current = (elicited.below, elicited.above) if elicited else statement.way
        assert current is not None
        options += ways
        self._offer(options if current in options else [*options, current], current)
        self.setVisible(self.count() > 1)

    def _offer(self, options: list[Tails | Parameterisation], current: Tails | Parameterisation) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems(
                [option.label if isinstance(option, Parameterisation) else _tails_text(*option) for option in options]
            )
        self.setCurrentIndex(options.index(current))


def tails_of(level: float) -> Tails:
    return (round((1 - level) / 2, 10),) * 2


def _tails_text(below: float, above: float) -> str:
    if below == above:
        return f"Plausible limits: {percent(1 - 2 * below)} sure" if below else "Absolute limits"
    if below and above:
        return f"{percent(below)} chance below, {percent(above)} above"
    return "Only the upper limit is absolute" if below else "Only the lower limit is absolute"
