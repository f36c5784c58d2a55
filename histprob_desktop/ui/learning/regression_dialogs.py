"""Provides the dialogs that fit a trend to a column, and that learn a belief from one."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.analysis.learning.model_draft import Draft
from histprob_desktop.analysis.learning.regression_template import Predictor, RegressionDraft, RegressionSpec
from histprob_desktop.document import edits
from histprob_desktop.document.model import Column, Document, Table
from histprob_desktop.io.importing.date_and_era_detection import likely_date_columns
from histprob_desktop.language.tokens import name_from
from histprob_desktop.problems import UserError
from histprob_desktop.ui.learning.base_dialog import Drafter, LearningDialog
from histprob_desktop.ui.tables.import_dialog import with_table
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.formula_line import FormulaLine
from histprob_desktop.ui.widgets.labels import accessible, tooltip
from histprob_desktop.ui.widgets.layouts import add_fields
from histprob_desktop.ui.workspace import Workspace

_SHAPES = {
    "straight": "A straight line",
    "exponential": "Steady growth or decline, in %",
    "power": "A power law",
    "step": "A jump at an unknown point",
    "bend": "A turn at an unknown point",
}
_NOISES = {"amount": "Measurements, out by an amount", "factor": "Measurements, out by a factor", "count": "Counts"}
_COLUMN_NOISES = {
    "amount": "Measurements, such as heights",
    "factor": "Skewed amounts, such as prices",
    "count": "Counts from 0",
    "positive count": "Counts from 1, such as households",
    "yes or no": "Yes or no, as 1 or 0",
}
_MOST_PREDICTORS = 6


def fit_trend(workspace: Workspace, parent: QWidget) -> None:
    need = "This needs a table with a row for each record, a column of dates and a column of numbers, such as prices."
    columns = Column("date", "date"), Column("value")
    with_table(workspace, parent, "Fit a trend", need, columns, lambda _: TrendDialog(workspace, parent).open())


def learn_from_column(workspace: Workspace, parent: QWidget) -> None:
    need = "This needs a table with a row for each known case and a column of numbers, such as the sizes of households."
    title, columns = "Learn a belief from a column", (Column("value"),)
    with_table(workspace, parent, title, need, columns, lambda _: ColumnDialog(workspace, parent).open())


class _RegressionDialog(LearningDialog):
    """Asks for a table, one of its columns of numbers, the kind of its values, and the rows that count."""

    def __init__(self, workspace: Workspace, parent: QWidget, title: str, text: str, noises: dict[str, str]) -> None:
        super().__init__(workspace, parent, title, text)
        tables = workspace.document.tables
        self.source = ValueComboBox("Table", enumerate(each.name for each in tables))
        self.source.choose(len(tables) - 1)
        self.column, self.noise = ValueComboBox("Column"), ValueComboBox("The values are", noises.items())
        self.where = accessible(FormulaLine(workspace), "Only rows where")
        self.where.setPlaceholderText("All rows")
        self._own_noise = False
        self.source.chosen.connect(self._choose_table)
        self.column.chosen.connect(self._choose_column)
        self.noise.chosen.connect(self._choose_noise)
        self.where.textEdited.connect(self.refresh)

    @property
    def _table(self) -> Table:
        return self._workspace.document.tables[self.source.value]

    def offer_columns(self) -> None:
        table = self._table
        numeric = [(each.name, each.label or each.name) for each in table.columns if each.type == "formula"]
        self.column.offer(numeric)
        self.column.setCurrentIndex(len(numeric) - 1)
        self.where.setText("")
        words = next((at for at, column in enumerate(table.columns) if column.type == "text"), None)
        if words is not None and table.rows:
            example = f'{table.name}.{table.columns[words].name} == "{table.rows[0][words][:30]}"'
            self.where.setToolTip(tooltip(f"A condition, such as {example}"))

    @Slot()
    def _choose_table(self) -> None:
        self.offer_columns()
        self._choose_column()

    @Slot()
    def _choose_column(self) -> None:
        self._own_noise = False
        self._show_priors({})
        self.refresh()

    @Slot()
    def _choose_noise(self) -> None:
        self._own_noise = True
        self.refresh()

    def suggested_name(self) -> str:
        # A heading often ends with its unit in brackets, which would lengthen every name that is made from it.
        words = self.column.currentText().partition("(")[0]
        name = min(name_from(words), self.column.value or "", key=len).strip("_")
        return edits.fresh_name(self._workspace.document, name or "result")

    def adopt(self, draft: Draft) -> None:
        assert isinstance(draft, RegressionDraft)
        self.noise.choose(draft.noise)

    def _drafter(self, document: Document, name: str, *predictors: Predictor, shape: str = "straight") -> Drafter:
        if self.column.value is None:
            raise UserError(f"{self._table.name} has no column of numbers. Set a column's type in Tables.")
        noise = self.noise.value if self._own_noise else None
        spec = RegressionSpec(name, self._table.name, self.column.value, predictors, shape, noise, self.where.text())  # type: ignore[arg-type]
        return partial(RegressionDraft, document, spec)


class ColumnDialog(_RegressionDialog):
    """Learns the average and the spread of the cases of which a column is a sample."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        text = (
            "The rows are taken as a fair sample. You get a belief about the average of all cases, and about one more."
        )
        super().__init__(workspace, parent, "Learn a belief from a column", text, _COLUMN_NOISES)
        add_fields(self.form, self.source, self.column, self.noise, self.where)
        self.offer_columns()
        self.finish_form(self.source, self.column, self.noise, self.where)

    def drafter(self, document: Document, name: str) -> Drafter:
        return self._drafter(document, name)


class TrendDialog(_RegressionDialog):
    """Fits a column against dates or other columns, and predicts a new case."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        text = "See how one column changes with a date or with others, and predict a case that is not in the table."
        super().__init__(workspace, parent, "Fit a trend", text, _NOISES)
        self.shape = ValueComboBox("Shape", _SHAPES.items())
        self.against = [ValueComboBox("Also against" if at else "Against") for at in range(_MOST_PREDICTORS)]
        self.cases = [accessible(QLineEdit(), "Predict for") for _ in self.against]
        pairs = [field for pair in zip(self.against, self.cases, strict=True) for field in pair]
        first = self.against[0], self.shape, self.cases[0]
        fields = [self.source, self.column, *first, *pairs[2:], self.noise, self.where]
        add_fields(self.form, *fields)
        self.shape.chosen.connect(self.refresh)
        for choice, case in zip(self.against, self.cases, strict=True):
            choice.chosen.connect(case.clear)
            choice.chosen.connect(self.refresh)
            case.textEdited.connect(self.refresh)
            case.setToolTip(tooltip("A number, a date such as 1450 CE, a variable, or an axis for a value each year"))
        self.offer_columns()
        self.finish_form(*fields)

    def offer_columns(self) -> None:
        super().offer_columns()
        table, options = self._table, []
        start, end = likely_date_columns(table, self._workspace.document.dating)
        if start is not None and end is not None:
            first, last = table.columns[start].name, table.columns[end].name
            span = Predictor(f"dated({table.name}.{first}, {table.name}.{last})", "date")
            options.append((span, f"a date from {first} to {last}"))
        for _, column in sorted(enumerate(table.columns), key=lambda each: each[0] != start):
            formula = f"{table.name}.{column.name}"
            if column.type != "text":
                dated = f"dated({formula})" if column.type == "date" else formula
                options.append((Predictor(dated, column.name), column.label or column.name))
        for at, (choice, case) in enumerate(zip(self.against, self.cases, strict=True)):
            choice.offer([(None, "Nothing else"), *options] if at else options)
            choice.setCurrentIndex(0)
            case.clear()
        dates = {table.columns[at].name for at in (start, end) if at is not None} | {
            each.name for each, _ in options[:1]
        }
        others = (each.name for each in table.columns if each.type == "formula" and each.name not in dates)
        self.column.choose(next(others, None))

    def _chosen(self) -> list[tuple[Predictor, QLineEdit]]:
        return [(choice.value, case) for choice, case in zip(self.against, self.cases, strict=True) if choice.value]

    def drafter(self, document: Document, name: str) -> Drafter:
        last = max((at for at, choice in enumerate(self.against) if choice.value), default=0)
        for at, (choice, case) in enumerate(zip(self.against, self.cases, strict=True)):
            self.form.setRowVisible(choice, at <= last + 1)
            self.form.setRowVisible(case, bool(choice.value))
        predictors = [Predictor(each.formula, each.name, case.text()) for each, case in self._chosen()]
        if self.against[0].count() < 2:
            raise UserError("A trend needs a column of numbers, and another of numbers or dates. Set types in Tables.")
        return self._drafter(document, name, *predictors, shape=self.shape.value)

    def adopt(self, draft: Draft) -> None:
        super().adopt(draft)
        assert isinstance(draft, RegressionDraft)
        for (_, field), case in zip(self._chosen(), draft.cases, strict=True):
            field.setPlaceholderText(case)
