"""Asks for a sample's radiocarbon ages, shows their calibration, and writes the date as a belief."""

import re
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, read_statement, write_statement
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import argument_text
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS
from histprob_desktop.beliefs.radiocarbon import DISAGREE
from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import index_named
from histprob_desktop.document.model import Figure, Variable
from histprob_desktop.document.total_stock_curve_templates import free_name
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.tokens import is_name
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog, StatedBelief
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.beliefs.parameter_fields import ChoiceBox
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.tables.year_field import YEAR_UNITS
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, container, hbox, set_tab_order, vbox
from histprob_desktop.ui.widgets.problem_watcher import PAUSE_MS
from histprob_desktop.ui.workspace import Workspace

_MOST_ROWS = 6
"""Further measurements go in the formula."""
_PLUS_MINUS = re.compile(r"±|\+ ?/? ?[-−]")


def _years(typed: str) -> str:
    """Returns a laboratory's figure as formula text. It is a whole number, so a comma in it marks thousands."""
    return argument_text(re.sub(r"(?<=\d)[, ](?=\d{3}\b)|\s*B\.?P\.?\s*$", "", typed, flags=re.IGNORECASE))


class RadiocarbonDialog(BeliefDialog):
    """States one date: that of `belief`, or else a new one."""

    help_page = "radiocarbon"

    def __init__(self, workspace: Workspace, parent: QWidget, belief: StatedBelief | None = None) -> None:
        variable, statement = belief[:2] if belief else (None, Statement("", {}))
        title = f"Radiocarbon date of {variable.name}" if variable else "Add a radiocarbon date"
        super().__init__(parent, title, (1000, 560))
        self._workspace, self._variable, self._before = workspace, variable, statement
        stated = statement if statement.family.startswith("radiocarbon") else Statement("", {})
        slots = stated.slots
        self._disagreement = slots.get("disagreement", "")
        self.name = accessible(QLineEdit(edits.fresh_name(workspace.document, "sample")), "Name")
        self.rows: list[tuple[QLineEdit, QLineEdit]] = []
        self.add = button("Add a measurement of the same sample", self._add_row, "link")
        curves = next(one for one in FAMILIES["radiocarbon"].parameterisations[0].fields if one.choices)
        self.curve = accessible(ChoiceBox(curves.choices, explained=True), "Curve")
        self.curve.setText(slots.get("curve", ""))
        self.offset = self._line(slots.get("offset", ""), "Reservoir offset (ΔR)", "none")
        self.offset.setToolTip(tooltip("In radiocarbon years. For Marine20, use a ΔR that was worked out for it."))
        self.offset_error = self._line(slots.get("offset_error", ""), "Error of the offset", "none")
        self.eras = combo_box("Show years as", YEAR_UNITS)
        self.eras.setCurrentIndex(max(self.eras.findData(variable.unit if variable else ""), 0))
        self.prompt, self.chart = Prompt(), ChartPanel(workspace)
        self.use = self.box.add_main("Use this date" if variable else "Add to the model", self._use)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        for box in (self.curve, self.eras):
            box.activated.connect(self._preview)
        self._ages = Grid()
        self._lay_out()
        for age, error in stated.pairs or [(slots.get("age", ""), slots.get("error", ""))]:
            self._add_row(age, error)
        self.rows[0][0].setFocus()
        self._preview()

    def _line(self, text: str, name: str, hint: str) -> QLineEdit:
        line = accessible(QLineEdit(text, placeholderText=hint), name)
        line.textEdited.connect(lambda: self._pause.start())
        return line

    def _lay_out(self) -> None:
        side = vbox(
            *(() if self._variable else (PlainLabel("Name"), self.name)),
            PlainLabel("The laboratory's age (BP) and its error"),
            self._ages,
            (self.add, 0, Qt.AlignmentFlag.AlignLeft),
            PlainLabel("Curve"),
            self.curve,
            PlainLabel("Reservoir offset (ΔR) and its error"),
            hbox(self.offset, PlainLabel("±"), self.offset_error),
            PlainLabel("Show years as"),
            self.eras,
            Stretch(),
            margins=(0, 0, 8, 0),
        )
        left = container(side)
        left.setFixedWidth(40 * self.fontMetrics().horizontalAdvance("0"))
        vbox((hbox(left, (self.chart, 1)), 1), self.prompt, self.box, parent=self)

    def _add_row(self, age: str = "", error: str = "") -> None:
        number = len(self.rows) + 1
        row = self._line(age, f"Age {number}", "such as 2450"), self._line(error, f"Error {number}", "such as 30")
        self._ages.add_row(row[0], PlainLabel("±"), row[1])
        set_tab_order(self.rows[-1][1] if self.rows else self.add.previousInFocusChain() or self.add, *row, self.add)
        self.rows.append(row)
        row[0].editingFinished.connect(partial(self._split, *row))
        row[0].setFocus()
        self.add.setVisible(number < _MOST_ROWS)

    def _split(self, age: QLineEdit, error: QLineEdit) -> None:
        """Shares out an age that was typed or pasted with its error, as in 2450 ± 30 BP."""
        if len(parts := _PLUS_MINUS.split(age.text())) == 2:
            age.setText(parts[0].strip())
            error.setText(parts[1].strip())
            self._preview()

    def _formula(self) -> str:
        """Returns the date, or nothing while a measurement is unfinished. Raises `UserError` if it is impossible."""
        typed = [(age.text(), error.text()) for age, error in self.rows if (age.text() + error.text()).strip()]
        if not typed or not all(text.strip() for pair in typed for text in pair):
            return ""
        pairs = [(_years(age), _years(error)) for age, error in typed]
        offsets = {"offset": self.offset.text(), "offset_error": self.offset_error.text()}
        slots = {"curve": self.curve.text()} | {slot: _years(text) for slot, text in offsets.items() if text.strip()}
        if len(pairs) == 1:
            statement = Statement("radiocarbon", dict(zip(("age", "error"), pairs[0], strict=True))).put(slots)
        else:
            slots["disagreement"] = self._disagreement
            statement = Statement("radiocarbon_combined", {}).with_pairs(pairs).put(slots)
        if fixed_distribution(formula := write_statement(statement)) is None:
            raise UserError("Give the ages and their errors as plain numbers, such as 2450 and 30.")
        return formula

    @Slot()
    def _preview(self) -> str:
        """Shows the calibration or what prevents it, and returns the formula if there is one."""
        self._pause.stop()
        try:
            formula = self._formula()
        except UserError as error:
            cause, disagree, _ = error.message.partition(DISAGREE)
            remedy = " Check them, leave one out, or widen the error to cover their scatter." if disagree else ""
            self.prompt.say(cause + remedy, [("Widen the error", self._widen)] if disagree else [])
            self.chart.show_message("")
            self.use.setEnabled(False)
            return ""
        self.prompt.say("")
        self.use.setEnabled(bool(formula))
        if formula:
            # A figure of the date as it is saved follows later changes to it.
            target = self._variable.name if self._variable and self._variable.formula == formula else formula
            self.chart.show_figure(Figure(kind="calibration", targets=(target,), options={"unit": self._unit}))
        else:
            self.chart.show_message("Type the age and its error, as the laboratory reported them.")
        return formula

    @property
    def _unit(self) -> str:
        return self.eras.currentData()

    def _widen(self) -> None:
        self._disagreement = '"widen"'
        self._preview()

    def _use(self) -> None:
        if not (formula := self._preview()):
            return
        document, variable = self._workspace.document, self._variable
        if variable is None:
            typed = self.name.text().strip() or "sample"
            name = free_name(document, typed)
            variable = Variable(name, formula, label="" if is_name(typed) else typed, unit=self._unit)
            document = edits.add_variable(document, variable)
        elif (index := index_named(document.variables, variable.name)) is not None:
            if self._before.family and (stated := read_statement(formula)):
                kept = ("cut.min", "cut.max") * is_year(self._before.unit(variable.unit))
                formula = write_statement(stated.put(self._before.only(*kept, *DRAW_OPTIONS)), variable.formula)
            changed = replace(document.variables[index], formula=formula, unit=self._unit)
            document = edits.put(document, ("variables", index), changed)
        self._workspace.edit(f"State the radiocarbon date {variable.name}", document, select=variable.name)
        if self._variable is None:
            self._workspace.reveal_variable(variable.name)
        self.accept()
