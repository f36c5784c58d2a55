"""States a belief by sharing out chips among bins."""

from dataclasses import replace

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import write_statement
from histprob_desktop.analysis.elicitation.form_input import InputAnswer, InputQuestion, limits_entered
from histprob_desktop.analysis.elicitation.formula_distribution import quantiles
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import spell
from histprob_desktop.analysis.elicitation.roulette_method import MOST_BINS, chips_in, empty_bins
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS
from histprob_desktop.language.number_formatting import count_text, probability_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog, StatedBelief, set_formula
from histprob_desktop.ui.beliefs.chip_board import ChipBoard
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, vbox
from histprob_desktop.ui.workspace import Workspace


class ChipsDialog(BeliefDialog):
    """Lets the user state a belief by sharing out chips among bins."""

    def __init__(self, workspace: Workspace, parent: QWidget, belief: StatedBelief) -> None:
        variable, statement, distribution = belief
        super().__init__(parent, f"Place chips for {variable.name}")
        self._workspace, self._variable, self._statement = workspace, variable, statement
        self._unit = statement.unit(variable.unit)
        chips = chips_in(statement) or empty_bins(
            *(quantiles(distribution, 0.0005, 0.9995) if distribution else (0.0, 100.0))
        )
        like = list(statement.positions.values())
        self.board = ChipBoard(chips, self._unit)
        self.ends = {
            "min": accessible(QLineEdit(spell(chips.edges[0], like, self._unit)), "Start of the first bin"),
            "max": accessible(QLineEdit(spell(chips.edges[-1], like, self._unit)), "End of the last bin"),
        }
        self.bins = accessible(QSpinBox(minimum=1, maximum=MOST_BINS, value=len(chips.counts)), "Number of bins")
        self.bins.setKeyboardTracking(False)
        self.tally = PlainLabel("", "muted")
        self.prompt = Prompt()
        self.use = self.box.add_main("Use these chips", self._use)
        self._grid = self._typed()
        self._lay_out()
        for line in self.ends.values():
            line.editingFinished.connect(self._rebin)
        self.bins.valueChanged.connect(self._rebin)
        self.board.changed.connect(self._count)
        self._count()
        self.board.setFocus()

    def _lay_out(self) -> None:
        ends = PlainLabel("From"), self.ends["min"], PlainLabel("to"), self.ends["max"]
        grid = hbox(*ends, PlainLabel("in"), self.bins, PlainLabel("bins"), Stretch(1))
        foot = hbox((self.tally, 1), button("Clear the chips", self._clear, "link"))
        advice = (
            "Share out about 20 chips, as if betting on where the truth lies. Click to stack them, and click a top "
            "chip to take it back. A bin with no chips is ruled out."
        )
        vbox(PlainLabel(advice, wrap=True), grid, self.prompt, (self.board, 1), foot, self.box, parent=self)

    def _typed(self) -> tuple[dict[str, str], int]:
        return {slot: line.text() for slot, line in self.ends.items()}, self.bins.value()

    @Slot()
    def _rebin(self) -> bool:
        """Makes the bins as the fields say, and returns whether it could."""
        texts, bins = self._typed()
        try:
            if (texts, bins) != self._grid:
                elicited = limits_entered(texts, self._unit)
                low, high = read_number(elicited.low), read_number(elicited.high)
                if low is None or high is None:
                    raise UserError("The ends of the bins must be plain numbers.")
                self.board.set_chips(self.board.chips.rebinned(low, high, bins))
                self._grid = texts, bins
        except InputQuestion as query:
            self.prompt.ask(query, self._answer)
        except UserError as error:
            self.prompt.say(error.message)
        else:
            self.prompt.say("")
        return (texts, bins) == self._grid

    def _answer(self, answer: InputAnswer) -> None:
        for slot, text in answer.texts.items():
            self.ends[slot].setText(text)
        self._rebin()

    def _clear(self) -> None:
        self.board.set_chips(replace(self.board.chips, counts=(0,) * len(self.board.chips.counts)))

    @Slot()
    def _count(self) -> None:
        total = sum(self.board.chips.counts)
        worth = f", each worth {probability_text(1 / total)} of your belief." if total else " placed so far."
        self.tally.setText(count_text(total, "chip") + worth)
        self.use.setEnabled(total > 0)

    def _use(self) -> None:
        if self._rebin():
            stated = self.board.chips.statement(list(self._typed()[0].values()), self._unit)
            formula = write_statement(stated.put(self._statement.only(*DRAW_OPTIONS)), self._variable.formula)
            set_formula(self._workspace, self._variable.name, "Place chips", formula)
            self.accept()
