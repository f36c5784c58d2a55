"""Shows a belief's family, fields and curve, and what it implies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from histprob_desktop.analysis.elicitation.belief_descriptions import field_labels, pairs_summary
from histprob_desktop.analysis.elicitation.belief_form_slots import CUTS, Statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import (
    ElicitedRange,
    elicited_range,
    reparameterised,
    restate,
    with_options_of,
)
from histprob_desktop.analysis.elicitation.drag_handles import handles
from histprob_desktop.analysis.elicitation.form_input import (
    InputAnswer,
    InputQuestion,
    checked,
    edited,
    with_another_point,
    with_range,
)
from histprob_desktop.analysis.elicitation.formula_distribution import DistributionLike, fixed_distribution
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.family import Parameterisation
from histprob_desktop.document.model import Variable
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import StatedBelief, set_formula
from histprob_desktop.ui.beliefs.curve_view import BeliefCurve, WatchedResultBox
from histprob_desktop.ui.beliefs.family_picker import FamilyPicker
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.beliefs.parameter_fields import LimitsBox, Tails, ValueFields
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, vbox
from histprob_desktop.ui.widgets.lazy_loading import load, run_command
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.workspace import Workspace

_DIALOGS = {"bins": "beliefs.chips_dialog:ChipsDialog", "either": "beliefs.pool_dialog:PoolDialog"}
_DIALOGS |= dict.fromkeys(("radiocarbon", "radiocarbon_combined"), "beliefs.radiocarbon_dialog:RadiocarbonDialog")
_SHORT_FIELD = 12
"""The characters that a field shows at its usual width."""
_PAIR_ACTIONS = {"bins": "Move the chips…", "either": "Change the pool…", "quantiles": "Add a percentile"}
_PAIR_ACTIONS |= {"radiocarbon": "Calibration chart, and more…", "radiocarbon_combined": "Calibration chart, and more…"}


class BeliefPage(QWidget):
    """Edits a formula that is one belief."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._variable = Variable("")
        self._statement = Statement("pert", {})
        self._unit = ""
        self._last_elicited: ElicitedRange | None = None
        self._asking = False
        self.picker = FamilyPicker(workspace, also=["radiocarbon"])
        self.limits = LimitsBox()
        self.more = button("More  ", lambda: None)
        self.fields = ValueFields(workspace)
        self.summary = PlainLabel(wrap=True)
        self.pairs_button = button("", self._change_pairs, "link")
        self._hint = PlainLabel("Or drag the circles on the curve.", "muted", wrap=True)
        self.watch = WatchedResultBox(workspace)
        self._watch_row = QWidget()
        self.curve = BeliefCurve(workspace)
        self.sentence = PlainLabel("", "muted", wrap=True)
        self.prompt = Prompt()
        self._fill_menu()
        self._lay_out()
        self.picker.chosen.connect(self._choose_family)
        self.limits.chosen.connect(self._choose_limits)
        self.fields.finished.connect(self.commit)
        self.fields.entered.connect(self._turn_to_question)
        self.curve.preview_changed.connect(self._give_feedback)
        self.curve.drag_started.connect(self.watch.turn_to_result)

    def show_belief(self, variable: Variable, statement: Statement) -> None:
        before, self._variable, self._statement = self._variable, variable, statement
        self._unit = statement.unit(variable.unit)
        if variable.name != before.name:
            self._last_elicited = None
            self.all_fields.setChecked(False)
        self.picker.show_family(statement.family)
        self.limits.show_statement(statement)
        self._show_fields(refill=(variable.name, variable.formula) != (before.name, before.formula))
        self.summary.setText(pairs_summary(statement))
        self.summary.setVisible(statement.family in _DIALOGS and bool(statement.pairs))
        self.pairs_button.setText(_PAIR_ACTIONS.get(statement.family, ""))
        self.pairs_button.setVisible(statement.family in _PAIR_ACTIONS)
        # Fields that hold formulas need the room more than a curve that cannot be dragged.
        wordy = not handles(statement) and any(len(line.text()) > _SHORT_FIELD for line in self.fields.lines.values())
        self._middle.setStretch(0, 9 if wordy else 3)
        self.curve.show_variable(variable)

    def forget(self) -> None:
        """Drops what was typed here, because another page is showing."""
        self._variable = Variable("")

    def offer_results(self, names: list[str]) -> None:
        self.watch.show_names(names)
        self._watch_row.setVisible(len(names) > 1)

    @Slot()
    def commit(self) -> None:
        """Brings what is typed in the fields into the formula, or asks what it means."""
        if not self._variable.name or not self.isEnabled():
            return
        try:
            formula = edited(
                self._statement, self.fields.values(self._variable.unit), self._variable.formula, self._unit
            )
        except InputQuestion as query:
            self._asking = True
            self.fields.point_to(query.slot)
            self.prompt.ask(query, self._answer)
            self.sentence.hide()
        else:
            if formula != self._variable.formula:
                self._set(f"Edit the belief {self._variable.name}", formula)
            elif self._asking:
                self._show_fields()

    @Slot()
    def _turn_to_question(self) -> None:
        self.commit()
        if self._asking and self.prompt.buttons:
            self.prompt.buttons[0].setFocus()

    def _fill_menu(self) -> None:
        menu = QMenu(self.more)
        add_action(menu, "&Compare shapes…", partial(self._open, "beliefs.compare_families_dialog:ShapesDialog"))
        add_action(menu, "Place c&hips in bins…", partial(self._open, _DIALOGS["bins"]))
        add_action(menu, "&Pool several scholars…", partial(self._open, _DIALOGS["either"]))
        menu.addSeparator()
        add_action(
            menu, "&Guide me through it afresh…", partial(self._run, "beliefs.elicitation_wizard:guide_selected")
        )
        add_action(
            menu,
            "What if I am &overconfident?…",
            partial(self._run, "beliefs.widening_effect_dialog:show_overconfidence"),
        )
        menu.addSeparator()
        self.all_fields = add_action(menu, "Show cut-offs and optional &fields", self._show_fields, checkable=True)
        self.more.setMenu(menu)
        self.more.setAccessibleName("More ways to state and test this belief")

    def _lay_out(self) -> None:
        top = hbox(self.picker, self.limits, Stretch(), self.more)
        hbox(PlainLabel("Watch", "muted"), (self.watch, 1), parent=self._watch_row, margins=0)
        self._watch_row.hide()
        side = QWidget()
        # Its width must not depend on what it holds, or the curve would move during a drag.
        side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        side.setMinimumWidth(side.fontMetrics().horizontalAdvance("Standard deviation 100M") + 30)
        vbox(
            self.summary,
            self.fields,
            (self.pairs_button, 0, Qt.AlignmentFlag.AlignLeft),
            self._hint,
            Stretch(),
            self._watch_row,
            parent=side,
            margins=0,
            spacing=4,
        )
        self._middle = hbox((side, 3), (self.curve, 5))
        # Sentences come and go during a drag, and must not move the curve under the mouse.
        foot = QWidget()
        foot.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        vbox(self.prompt, self.sentence, parent=foot, margins=0)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        vbox(top, (self._middle, 1), foot, parent=self, margins=0, spacing=6)

    def _show_fields(self, refill: bool = True) -> None:
        before = list(self.fields.lines)
        labels = field_labels(self._statement, self._unit, self.all_fields.isChecked())
        self.fields.ask_for(labels, self._statement.way.fields if self._statement.way else ())
        self._hint.setVisible(0 < len(self.fields.lines) <= 3 and bool(handles(self._statement)))
        if refill or before != list(self.fields.lines):
            self.fields.fill({slot: self._statement.slots.get(slot, "") for slot in self.fields.inputs})
            self.fields.point_to("")
            self._asking = False
            self._give_feedback()

    @Slot()
    def _give_feedback(self) -> None:
        preview = self.curve.preview
        if self._asking:
            return
        warning = preview.warning if preview else None
        fixes = [(fix.label, partial(self._set, fix.label, fix.text)) for fix in (warning.fixes if warning else ())]
        self.prompt.say(warning.text if warning else "", fixes)
        self.sentence.setText(preview.sentence if preview else "")
        self.sentence.setVisible(warning is None)

    def _set(self, label: str, formula: str) -> None:
        set_formula(self._workspace, self._variable.name, label, formula)

    def _restate(self, label: str, make: Callable[[], Statement]) -> None:
        try:
            self._set(label, checked(write_statement(make(), self._variable.formula)))
        except (UserError, InputQuestion) as trouble:
            self.limits.show_statement(self._statement)
            self.prompt.say(f"Nothing was changed. {trouble.message}", [("OK", self._show_fields)])
            self.sentence.hide()

    def _answer(self, answer: InputAnswer) -> None:
        if answer.level is None:
            self.fields.fill(answer.texts)
            self.commit()
        else:
            self._restate("State a range", lambda: with_range(self._statement, answer, self._unit))

    def _distribution(self) -> DistributionLike | None:
        preview = self.curve.preview
        return preview.distribution if preview and preview.formula == self._variable.formula else None

    def _elicited(self) -> ElicitedRange:
        """Returns the elicited range. A family without a most likely value does not make the form forget it."""
        elicited, last = elicited_range(self._statement, self._distribution(), self._unit), self._last_elicited
        if last and "mode" not in self._statement.slots and (last.low, last.high) == (elicited.low, elicited.high):
            elicited = replace(elicited, likeliest=last.likeliest)
        self._last_elicited = elicited
        return elicited

    @Slot(str)
    def _choose_family(self, family: str) -> None:
        if family in _DIALOGS:
            self._open(_DIALOGS[family])
        elif family != self._statement.family:
            label = f"Change the shape to {FAMILIES[family].label}"
            self._restate(label, lambda: restate(self._elicited(), family, self._unit, self._statement))

    @Slot(object)
    def _choose_limits(self, choice: Tails | Parameterisation) -> None:
        statement = self._statement

        def make() -> Statement:
            if not isinstance(choice, Parameterisation):
                elicited = replace(self._elicited(), below=choice[0], above=choice[1])
                return restate(elicited, statement.family, self._unit, like=statement)
            uncut = fixed_distribution(write_statement(statement.put(dict.fromkeys(CUTS, ""))))
            if uncut is None:
                raise UserError("Values that are formulas cannot be converted. Change the formula itself.")
            return with_options_of(reparameterised(statement, choice, uncut, self._unit), statement)

        if choice is not statement.way:
            self._restate("Change what the limits mean", make)

    def _change_pairs(self) -> None:
        if self._statement.family in _DIALOGS:
            self._open(_DIALOGS[self._statement.family])
        elif (distribution := self._distribution()) is not None:
            self._restate("Add a percentile", lambda: with_another_point(self._statement, distribution, self._unit))

    def _open(self, dialog: str) -> None:
        load(dialog)(self._workspace, self, StatedBelief(self._variable, self._statement, self._distribution())).open()

    def _run(self, command: str) -> None:
        run_command(command, self._workspace, self)
