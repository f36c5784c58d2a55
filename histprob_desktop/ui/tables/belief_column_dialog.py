"""Makes a column of beliefs from columns of least, most likely and greatest values."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from histprob_desktop.document.model import Table
from histprob_desktop.io.importing.belief_columns import BeliefConversion, add_belief_column, likely_limit_columns
from histprob_desktop.ui.tables.column_property_fields import LIMITS
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Stretch, vbox
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable

_SHOWN = 5


class ThreeColumnsDialog(Dialog):
    """Asks which columns hold the least, most likely and greatest values, and previews the beliefs."""

    agreed = Signal(object)
    """With the function that adds the column to a table."""

    def __init__(self, table: Table, parent: QWidget) -> None:
        super().__init__(parent, "Beliefs from three columns")
        self.setMinimumWidth(520)
        self._first_rows = replace(table, rows=table.rows[:_SHOWN])
        columns = [(at, column.name) for at, column in enumerate(table.columns) if column.type == "formula"]
        self.low = ValueComboBox("At least", [(None, "Choose a column…"), *columns])
        self.mode = ValueComboBox("Most likely", [(None, "None: only the two limits"), *columns])
        self.high = ValueComboBox("At most", [(None, "Choose a column…"), *columns])
        self.limits = ValueComboBox("The limits are", LIMITS.items())
        self.shape = ValueComboBox("Shape", [("pert", "A smooth hump (PERT)"), ("triangle", "A triangle")])
        self.name = accessible(QLineEdit(), "Name of the new column")
        self.preview = ReadOnlyTable("The first rows", [1], _SHOWN)
        self.buttons = ButtonRow(self)
        self.ok = self.buttons.add_main("Add the column", self._agree)
        form = QFormLayout()
        for choice in (self.low, self.mode, self.high, self.limits, self.shape):
            form.addRow(choice.accessibleName(), choice)
            choice.chosen.connect(self._refresh)
        form.addRow("New column", self.name)
        about = PlainLabel("Each row gets a belief of its own. Your columns stay as they are.", "muted")
        vbox(about, form, self.preview, Stretch(), self.buttons, parent=self)
        for choice, at in zip((self.low, self.mode, self.high), likely_limit_columns(table.columns), strict=True):
            choice.choose(at)
        self._refresh()

    def _reshape(self) -> partial[BeliefConversion]:
        return partial(
            add_belief_column,
            low=self.low.value,
            mode=self.mode.value,
            high=self.high.value,
            name=self.name.text(),
            limits=self.limits.value,
            shape=self.shape.value,
        )

    @Slot()
    def _refresh(self) -> None:
        ready = None not in (self.low.value, self.high.value)
        self.ok.setEnabled(ready)
        self.shape.setEnabled(self.mode.value is not None)
        rows = []
        if ready:
            table, _, skipped = self._reshape()(self._first_rows)
            self.name.setPlaceholderText(table.columns[-1].name)
            rows = [(str(at + 1), skipped.get(at, row[-1])) for at, row in enumerate(table.rows)]
        self.preview.fill(["Row", "Belief"], rows)

    @Slot()
    def _agree(self) -> None:
        self.hide()
        self.agreed.emit(self._reshape())
        self.accept()
