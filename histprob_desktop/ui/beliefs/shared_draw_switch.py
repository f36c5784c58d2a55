"""Says, wherever a belief meets an axis, whether one draw serves all its rows, and lets the user switch."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from histprob_desktop.analysis.elicitation.belief_broadcast_axes import BeliefAxes, with_draw_options, with_each
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import literal_in
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox

_MOST_ROWS = 8
_LINKS = {
    "together": (
        "Rows move together",
        "The rank correlation between any two rows (together=). At 0 each errs on its own, so that errors cancel in "
        "a sum. At 1 all are high or low together.",
    ),
    "persistence": (
        "Persistence",
        "The rank correlation between one year or period and the next (persistence=). At 0 each starts afresh. Near "
        "1, a high value stays high for long.",
    ),
}


class DrawOptionsList(QWidget):
    """Shows a `DrawOptionsRow` for each belief in a formula that meets an axis."""

    rewritten = Signal(str)
    """With the new formula."""
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[DrawOptionsRow] = []
        self._column = vbox(parent=self, margins=0, spacing=4)
        self.hide()

    def show_beliefs(self, formula: str, calls: list[BeliefAxes], inline: bool) -> None:
        """Shows a row for each call. With `inline` they are parts of a longer formula, so each row names its own."""
        calls = calls[:_MOST_ROWS]
        while len(self.rows) < len(calls):
            self.rows.append(DrawOptionsRow())
            self.rows[-1].rewritten.connect(self.rewritten)
            self.rows[-1].refused.connect(self.refused)
            self._column.addWidget(self.rows[-1])
        for index, row in enumerate(self.rows):
            row.setVisible(index < len(calls))
            if index < len(calls):
                row.show_belief(formula, calls[index], inline)
        self.setVisible(bool(calls))

    def outdate(self, formula: str) -> None:
        """Disables the rows until the axes of `formula` are known, since what they show belongs to other text."""
        for row in self.rows:
            row.current = row.formula == formula


class DrawOptionsRow(QWidget):
    """Lets the user choose `each`, `together` and `persistence` for one belief."""

    rewritten = Signal(str)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.formula = ""
        self.current = False
        self._belief: BeliefAxes | None = None
        self.which = PlainLabel("", "muted")
        self.choice = CompactComboBox("How often it is drawn", 0)
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.choice.setToolTip(
            tooltip("With one draw, all rows share your error. With one per row (each=), errors partly cancel.")
        )
        self.choice.activated.connect(self._switch)
        self.links: dict[str, QLineEdit] = {}
        self._labels: dict[str, PlainLabel] = {}
        row = hbox(self.which, (self.choice, 1), parent=self, margins=0)
        for link, (label, tip) in _LINKS.items():
            line = self.links[link] = accessible(QLineEdit(placeholderText="0 to 1"), label)
            line.setToolTip(tooltip(tip))
            line.setFixedWidth(line.fontMetrics().horizontalAdvance("0 to 1") + 22)
            line.editingFinished.connect(self._relink)
            self._labels[link] = PlainLabel(label)
            row.addWidget(self._labels[link])
            row.addWidget(line)

    def show_belief(self, formula: str, call_axes: BeliefAxes, inline: bool) -> None:
        self.formula, self._belief, self.current = formula, call_axes, True
        belief = " ".join(formula[slice(*call_axes.span)].split())
        self.which.setText(belief if len(belief) <= 20 else belief[:19] + "…")
        self.which.setToolTip(tooltip(belief))
        self.which.setVisible(inline)
        choices = call_axes.choices()
        self.choice.set_items(choices.values())
        self.choice.setCurrentIndex(list(choices).index(call_axes.each))
        for link, line in self.links.items():
            line.setText(call_axes.links.get(link, ""))
            set_role(line, "")
            line.setVisible(link in call_axes.links)
            self._labels[link].setVisible(link in call_axes.links)

    @Slot(int)
    def _switch(self, index: int) -> None:
        if self._belief and self.current:
            self.rewritten.emit(with_each(self.formula, self._belief, list(self._belief.choices())[index]))

    @Slot()
    def _relink(self) -> None:
        if not self._belief or not self.current:
            return
        changes = {}
        for link, before in self._belief.links.items():
            typed = self.links[link].text().strip()
            number = literal_in(typed)
            sound = typed in ("", before) or (number is not None and abs(number.value) <= 1)
            set_role(self.links[link], "" if sound else "error")
            if sound and typed != before:
                changes[link] = number.text if number else ""
            elif not sound:
                self.refused.emit(f"{_LINKS[link][0]} takes a number from 0 (not at all) to 1 (completely).")
        if changes:
            self.rewritten.emit(with_draw_options(self.formula, self._belief, changes))
