"""The dialog that measures the inequality of a table's incomes."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QWidget

from histprob_desktop.document.missing_codes_and_eras import stated_cells
from histprob_desktop.document.model import Column, Table
from histprob_desktop.document.tally_and_inequality_templates import InequalitySpec, add_inequality
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.problems import UserError
from histprob_desktop.ui.tables.base_variable_form_dialog import TemplateDialog
from histprob_desktop.ui.tables.import_dialog import with_table
from histprob_desktop.ui.tables.row_filter_fields import GapChooser
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import add_fields
from histprob_desktop.ui.workspace import Workspace

_ABOUT = (
    "Each row is a person, a household or a class. This adds the Gini coefficient, the share of the richest and the "
    "Lorenz curve. Cells may hold beliefs."
)


def measure_inequality(workspace: Workspace, parent: QWidget, table: int | None = None) -> None:
    """Opens the dialog, after asking for a table if the project has none yet."""

    def show(_: int | None) -> None:
        InequalityDialog(workspace, parent, len(workspace.document.tables) - 1 if table is None else table).open()

    need = "This needs a table with a row for each household or class, and a column of its wealth or income."
    with_table(workspace, parent, "Measure inequality", need, (Column("name", "text"), Column("wealth")), show)


class InequalityDialog(TemplateDialog):
    """Asks for the columns of incomes and of people, and previews the Lorenz curve."""

    help_page = "catalogues"
    marks_errors = False

    def __init__(self, workspace: Workspace, parent: QWidget, table: int) -> None:
        super().__init__(workspace, parent, "Measure inequality", (940, 480))
        self.table = ValueComboBox("Table", enumerate(each.name for each in workspace.document.tables))
        self.income, self.people = ValueComboBox("Income of each"), ValueComboBox("People in a row")
        self.gaps = GapChooser(workspace)
        self.top = accessible(QDoubleSpinBox(minimum=0.1, maximum=99, decimals=1, suffix="%"), "The richest")
        self.top.setValue(10)
        left = QWidget()
        self._form = QFormLayout(left)
        self._form.addRow(PlainLabel(_ABOUT, "muted", wrap=True))
        add_fields(self._form, self.table, self.income, self.gaps, self.people, self.top)
        self.lay_out(left, 40)
        self.table.chosen.connect(self._choose_table)
        self.income.chosen.connect(self._choose_income)
        for signal in (self.people.chosen, self.gaps.changed, self.top.valueChanged):
            signal.connect(self.refresh)
        self.table.choose(table)
        self._choose_table()
        self.income.setFocus()

    @property
    def _table(self) -> Table:
        return self._workspace.document.tables[self.table.value]

    @Slot()
    def _choose_table(self) -> None:
        columns = [(at, c.label or c.name) for at, c in enumerate(self._table.columns) if c.type == "formula"]
        self.income.offer([(None, "Choose a column…"), *columns])
        self.people.offer([(None, "one"), *((at, f"as many as {name}") for at, name in columns)])
        self.income.choose(columns[0][0] if len(columns) == 1 else None)
        self.people.choose(None)
        self._choose_income()

    @Slot()
    def _choose_income(self) -> None:
        self.gaps.show_column(self._table, self.income.value)
        self._form.setRowVisible(self.gaps, self.gaps.empty > 0)
        self.refresh()

    def build(self) -> AddedVariable:
        if self.income.value is None:
            raise UserError("Choose the column that holds the income, or the wealth, of one person in each row.")
        people = self.people.value
        spec = InequalitySpec(
            table=self.table.value,
            income=self.income.value,
            gaps=self.gaps.treatment(),
            people=people,
            known_people_only=people is not None and not all(map(str.strip, stated_cells(self._table, people))),
            top_percent=self.top.value(),
        )
        return add_inequality(self._workspace.document, spec)
