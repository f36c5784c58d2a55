"""Provides the dialog that turns an observation in plain words into a formula."""

import re

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Observation
from histprob_desktop.language.number_formatting import is_percent, literal
from histprob_desktop.language.parser import parse, read_number
from histprob_desktop.language.syntax_tree import Chain, Number, Unary
from histprob_desktop.problems import UserError
from histprob_desktop.ui.theme import SPACING, set_role
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import add_fields, set_tab_order
from histprob_desktop.ui.workspace import Workspace

_RELATIONS = {"is at least": ">=", "is at most": "<=", "is more than": ">", "is less than": "<", "is exactly": "=="}
_CONDITION = "Something you know to be so. Scenarios in which it does not hold are discarded."
_MEASUREMENT = "A count or estimate that may be somewhat out. Scenarios count for more the closer they come to it."


class ObservationDialog(Dialog):
    """Asks for a condition or a measurement, and adds it as an observation."""

    def __init__(self, workspace: Workspace, measured: bool, parent: QWidget) -> None:
        super().__init__(parent, "Add a measurement" if measured else "Add a condition")
        self._workspace, self._measured = workspace, measured
        self.label = accessible(QLineEdit(placeholderText="In your own words"), "What was observed")
        self.quantity = accessible(QComboBox(editable=True), "Quantity")
        self.quantity.addItems([variable.name for variable in workspace.document.variables])
        self.quantity.setCurrentIndex(workspace.selected_index or 0)
        self.relation = accessible(QComboBox(self), "Comparison")
        self.relation.setVisible(not measured)
        self.relation.addItems(list(_RELATIONS))
        self.value = accessible(QLineEdit(), "Measured as" if measured else "Value")
        self.value.setPlaceholderText("Such as 61M" if measured else "A number, or another quantity")
        self.error = accessible(QLineEdit(self, placeholderText="Such as 8M or 10%"), "Give or take")
        self.error.setVisible(measured)
        self.preview = PlainLabel(wrap=True)
        buttons = ButtonRow(self, help_page="observations")
        self.add_button = buttons.add_main("Add", self._add)
        form = QFormLayout(self)
        form.setSpacing(SPACING)
        form.addRow(PlainLabel(_MEASUREMENT if measured else _CONDITION, wrap=True))
        stated = (self.value, self.error) if measured else (self.relation, self.value)
        add_fields(form, self.label, self.quantity, *stated)
        if measured:
            hint = "Two such measurements in three are out by less. 10% is a factor of 1.1."
            form.addRow(PlainLabel(hint, "muted", wrap=True))
        form.addRow(self.preview)
        form.addRow(buttons)
        set_tab_order(self.label, self.quantity, *stated, self.add_button)
        self.label.setFocus()
        self.setMinimumWidth(500)
        for signal in (self.quantity.editTextChanged, self.value.textChanged, self.error.textChanged):
            signal.connect(self._check)
        self.relation.activated.connect(self._check)
        self._check()

    def _observation(self) -> Observation | None:
        """Returns the observation, or None until every field is filled. Raises `UserError` if one cannot be read."""
        quantity, value, error = (
            text.strip() for text in (self.quantity.currentText(), self.value.text(), self.error.text())
        )
        if not (quantity and value and (error or not self._measured)):
            return None
        variable = item_named(self._workspace.document.variables, quantity)
        for typed in (value, error) if variable and is_percent(variable.unit) else ():
            if "%" not in typed and abs(read_number(typed) or 0) > 1:
                raise UserError(f"{quantity} is in per cent. Write {typed}% if that is what you mean.")
        label, quantity = self.label.text().strip(), _operand(quantity)
        if not self._measured:
            return Observation(f"{quantity} {_RELATIONS[self.relation.currentText()]} {_operand(value)}", label=label)
        if not _is_percentage(error) or _is_percentage(value) or (variable and is_percent(variable.unit)):
            return Observation(f"normal({quantity}, {_operand(error)})", value, label=label)
        if self._can_be_negative(quantity, value):
            return Observation(f"normal({quantity}, {error} * abs({quantity}))", value, label=label)
        return Observation(f"lognormal(mu=ln({quantity}), sigma=ln(1 + {error}))", value, label=label)

    def _can_be_negative(self, quantity: str, value: str) -> bool:
        """Returns whether the measured value or a scenario is at 0 or below, where there is no logarithm."""
        run = self._workspace.run
        result = run.results.get(quantity) if run else None
        number = read_number(value)
        return (number is not None and number <= 0) or bool(result and (result.statistics["least"] <= 0).any())

    @Slot()
    def _check(self) -> None:
        try:
            observation = self._observation()
        except UserError as error:
            observation = None
            set_role(self.preview, "error").setText(error.message)
        else:
            set_role(self.preview, "muted").setText(f"As a formula: {observation.formula}" if observation else "")
        self.add_button.setEnabled(observation is not None)

    @Slot()
    def _add(self) -> None:
        document = edits.insert(self._workspace.document, ("observations",), self._observation())
        self._workspace.edit("Add observation", document)
        self.accept()


def _operand(typed: str) -> str:
    """Returns a field's text made safe inside a formula, where `1,000,000` or `a or b` would come apart."""
    expr = parse(typed)
    if (number := read_number(typed)) is not None and re.search(r"\d[,\s]\d", typed):
        return literal(number)
    return f"({typed})" if isinstance(expr, Chain | Unary) and number is None else typed


def _is_percentage(typed: str) -> bool:
    expr = parse(typed)
    return isinstance(expr, Number) and expr.suffix == "%"
