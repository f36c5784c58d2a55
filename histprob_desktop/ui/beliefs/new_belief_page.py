"""Shows the belief form while there is no belief yet."""

from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.elicitation.belief_descriptions import plain_label
from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, write_statement
from histprob_desktop.analysis.elicitation.form_input import (
    LIMITS,
    InputAnswer,
    InputQuestion,
    checked,
    first_belief,
    limits_entered,
    range_question,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import literal_in, shown_unit
from histprob_desktop.document.model import Variable
from histprob_desktop.language.informal_numbers import plain_value, split_unit
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import StatedBelief
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.beliefs.parameter_fields import LimitsBox, ValueFields
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, hbox, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.workspace import Workspace

_EXAMPLES = {"min": "such as 40 million", "mode": "if you have a view", "max": "such as 100 million"}


def suits_start(formula: str) -> bool:
    """Returns whether the formula is empty, one number, or a range."""
    return not formula.strip() or bool(literal_in(formula) or range_question(formula))


def _draft_key(variable: Variable) -> tuple[str, str]:
    return variable.id or variable.name, variable.formula


class StartPage(QWidget):
    """Asks for limits and a most likely value, and makes a first belief of them."""

    stated = Signal(str, str)
    """With the formula, and the unit that its numbers imply."""
    unit_named = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shown: tuple[str, str] | None = None
        self._drafts: dict[tuple[str, str], dict[str, str]] = {}
        """What was typed for variables that were left before their belief was made."""
        self._workspace = workspace
        self._unit = ""
        self.heading = PlainLabel("", "heading", wrap=True)
        self.fields = ValueFields(workspace)
        self.limits = LimitsBox()
        self.accept = button("Make the belief", self._accept, "primary")
        self.guide = button(
            "Guide me instead…",
            lambda: load("beliefs.elicitation_wizard:guide_selected")(workspace, self),
            "link",
            "Four short steps that guard against ranges that are too narrow",
        )
        self.radiocarbon = button("It is a radiocarbon date…", self._ask_for_date, "link")
        self.prompt = Prompt()
        self.fields.entered.connect(self._go_on)
        workspace.document_changed.connect(self._drop_dead_drafts)
        buttons = hbox(self.accept, self.guide, self.radiocarbon, Stretch())
        hint = "Absolute limits cannot be passed. If the truth might lie beyond yours, say how sure of them you are."
        side = vbox(self.limits, (PlainLabel(hint, "muted", wrap=True), 1))
        layout = Grid(self, stretch=(1, 1))
        layout.setHorizontalSpacing(16)
        layout.addWidget(self.heading, 0, 0, 1, 2)
        layout.addWidget(self.fields, 1, 0)
        layout.addLayout(side, 1, 1)
        layout.addWidget(self.prompt, 2, 0, 1, 2)
        layout.addLayout(buttons, 3, 0, 1, 2)
        layout.setRowStretch(4, 1)

    def show_variable(self, variable: Variable) -> None:
        self._unit = variable.unit
        self.fields.ask_for({slot: plain_label(slot, variable.unit) for slot in LIMITS})
        shown = _draft_key(variable)
        for slot, line in self.fields.lines.items():
            line.setPlaceholderText(_EXAMPLES[slot] if not variable.unit or slot == "mode" else "")
        if shown == self._shown:
            return
        self.forget()
        self._shown = shown
        query, fixed = range_question(variable.formula), literal_in(variable.formula)
        self.heading.setText(
            "This is a fixed number. If you are not certain of it, give it limits."
            if fixed
            else "Or give this range a most likely value."
            if query
            else "What might it have been? Think of the extremes first."
        )
        self.fields.fill(dict.fromkeys(LIMITS, "") | {"mode": variable.formula.strip() if fixed else ""})
        self.limits.set_level(1.0)
        self.fields.point_to("")
        self.prompt.say("")
        if query:
            self.fields.fill(query.answers[0].texts)
        self.fields.fill(self._drafts.pop(shown, {}))

    def forget(self) -> None:
        if self._shown:
            self._drafts[self._shown] = self.fields.texts()
        self._shown = None
        self._drop_dead_drafts()

    @Slot()
    def _drop_dead_drafts(self) -> None:
        if self._drafts:
            alive = set(map(_draft_key, self._workspace.document.variables))
            self._drafts = {key: texts for key, texts in self._drafts.items() if key in alive}

    @Slot()
    def _go_on(self) -> None:
        """Moves to the next field, or makes the belief if this is the last or holds a whole range."""
        lines = list(self.fields.lines.values())
        current = next((index for index, line in enumerate(lines) if line is self.focusWidget()), len(lines) - 1)
        if (
            current < len(lines) - 1
            and not lines[-1].text()
            and not range_question(split_unit(plain_value(lines[current].text(), ""))[0])
        ):
            lines[current + 1].setFocus()
        else:
            self._accept()

    def _ask_for_date(self) -> None:
        if variable := self._workspace.variable:
            belief = StatedBelief(variable, Statement("", {}))
            load("beliefs.radiocarbon_dialog:RadiocarbonDialog")(self._workspace, self, belief).open()

    def _answer(self, answer: InputAnswer) -> None:
        self.fields.fill(answer.texts)
        if answer.level is not None:
            self.limits.set_level(answer.level)
        self._accept()

    def _take_unit(self, unit: str) -> None:
        self.unit_named.emit(unit)
        self._accept()

    def _accept(self) -> None:
        values = self.fields.values(self._unit)
        slot, words = next(((slot, words) for slot, text in values.items() if (words := split_unit(text)[1])), ("", ""))
        if words and not self._unit:
            self.fields.point_to(slot)
            self.prompt.say(f"Is “{words}” the unit?", [("Yes", partial(self._take_unit, words))])
            self.prompt.buttons[0].setFocus()
            return
        try:
            if words:
                raise InputQuestion(
                    f"The unit is “{self._unit}”, but this says “{words}”. Give the value in “{self._unit}”.", slot
                )
            elicited = limits_entered(values, self._unit).sure(self.limits.level)
            unit = self._unit or shown_unit("", (elicited.low, elicited.likeliest, elicited.high))
            self.stated.emit(checked(write_statement(first_belief(elicited, self._unit))), unit)
        except InputQuestion as query:
            self.fields.point_to(query.slot)
            self.prompt.ask(query, self._answer)
            (self.prompt.buttons[0] if query.answers else self.fields.lines[query.slot or "min"]).setFocus()
        except UserError as error:
            self.prompt.say(error.message)
