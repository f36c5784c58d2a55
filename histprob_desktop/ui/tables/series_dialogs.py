"""Dialogs that write a quantity along an axis: a stock that grows, or a line through dated estimates."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from histprob_desktop.document import edits, total_stock_curve_templates
from histprob_desktop.document.model import Axis
from histprob_desktop.document.period_axis_fitting import with_axis
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.tables.base_variable_form_dialog import IncompleteInput, TemplateDialog
from histprob_desktop.ui.tables.three_point_fields import HEADINGS, ThreePointFields
from histprob_desktop.ui.tables.year_field import DEFAULT_YEAR_AXIS, YearField, split_era
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.captioned_row import captioned_row
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, elided, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, Space, Stretch, hbox, set_tab_order, vbox
from histprob_desktop.ui.workspace import Workspace

_MAX_POINTS = 8
_ADVICE = (
    "For a value that you are sure of, fill in only “Most likely”. Each belief becomes a variable, which you can "
    "refine afterwards."
)


class _SeriesDialog(TemplateDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis, title: str, name: str) -> None:
        super().__init__(workspace, parent, title, (980, 470))
        self._axis = axis
        self.name = accessible(QLineEdit(edits.fresh_name(workspace.document, name)), "Name")
        self.name.selectAll()
        self.unit = accessible(QLineEdit(placeholderText="e.g. people"), "Unit")
        self._estimates = Grid()
        self._estimates.add_row(PlainLabel(), *(PlainLabel(heading, "muted") for heading in HEADINGS))
        self._form = vbox(captioned_row((self.name, 3), (self.unit, 2)), self._estimates, spacing=MARGIN)
        form, advice = QWidget(), PlainLabel(_ADVICE, "muted", wrap=True)
        vbox(self._form, Space(SPACING), advice, Stretch(), parent=form, margins=(0, 0, SPACING, 0))
        self.lay_out(form, 52)
        self._last_field: QWidget = self.unit
        for field in (self.name, self.unit):
            field.textChanged.connect(self.refresh)

    def undo_label(self, name: str) -> str:
        return f"Add {name}"

    def _add_row(self, heading: QWidget, estimate: ThreePointFields) -> None:
        self._estimates.add_row(heading, *estimate.fields)
        for field in estimate.fields:
            field.textChanged.connect(self.refresh)

    def _tab_to(self, *widgets: QWidget) -> None:
        set_tab_order(self._last_field, *widgets)
        self._last_field = widgets[-1]


class StockDialog(_SeriesDialog):
    """Adds a stock that grows step by step from a starting value."""

    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis | None = None) -> None:
        """Without an `axis`, the dialog asks for the years and adds one."""
        self._asks_years = axis is None
        yearly = (each for each in workspace.document.axes if each.step == "1" and split_era(each.first)[1])
        axis = axis or next(yearly, DEFAULT_YEAR_AXIS)
        super().__init__(workspace, parent, axis, "Build a stock that grows", "stock")
        self.first, self.last = YearField("From"), YearField("To (included)")
        if self._asks_years:
            self._form.insertLayout(1, captioned_row((self.first, 1), (self.last, 1)))
            for field, year in ((self.first, axis.first), (self.last, axis.last)):
                field.show_text(year)
                field.edited.connect(self.refresh)
                self._tab_to(field.figures, field.era)
        calendar = bool(split_era(axis.first)[1])
        metrics = self.fontMetrics()
        name, first = (elided(text, metrics, 16 * metrics.averageCharWidth()) for text in (axis.name, axis.first))
        per = "a year" if calendar else f"per unit\nof {name}"
        self.start = ThreePointFields("The start", ("40M", "45M", "60M"))
        self.growth = ThreePointFields("Growth", ("-0.1", "0.1", "0.3"), percent=True)
        self.added = ThreePointFields("Added", ("", "", ""))
        self.afresh = QCheckBox(f"Let growth and additions vary from {'year to year' if calendar else 'step to step'}")
        self.afresh.setToolTip(
            tooltip(
                "Off: one unknown rate holds throughout a scenario.\nOn (each=): good and bad steps follow at random "
                "and largely cancel out, which gives a much narrower result."
            )
        )
        for heading, estimate in (
            ("At the start" if self._asks_years else f"{'In' if calendar else 'At'} {first}", self.start),
            (f"Growth, % {per}", self.growth),
            (f"Added {per}\n(optional)", self.added),
        ):
            self._add_row(PlainLabel(heading), estimate)
            self._tab_to(*estimate.fields)
        self._form.addWidget(self.afresh)
        self._tab_to(self.afresh)
        self.afresh.toggled.connect(self.refresh)
        self.refresh()

    def build(self) -> AddedVariable:
        start, growth, added = (estimate.formula() for estimate in (self.start, self.growth, self.added))
        if not start:
            raise IncompleteInput("Say how large the stock was at the start.")
        if not (growth or added):
            raise IncompleteInput("Now say how fast it grew, or how much was added. A minus sign means a loss.")
        name, unit, afresh = self.name.text(), self.unit.text().strip(), self.afresh.isChecked()
        document, axis = self._workspace.document, self._axis
        if self._asks_years:
            document, axis = with_axis(document, self._years())
        return total_stock_curve_templates.add_stock(document, axis, name, unit, start, growth, added, afresh=afresh)

    def _years(self) -> Axis:
        first, last = self.first.text(), self.last.text()
        start, end = (read_number(text) if split_era(text)[1] else None for text in (first, last))
        if start is None or end is None:
            raise UserError("“From” and “To” must each be one year, such as 14 CE.")
        if end <= start:
            raise UserError(f"It must end after it starts, but runs from {first} to {last}.")
        return replace(DEFAULT_YEAR_AXIS, first=first, last=last)


class CurveDialog(_SeriesDialog):
    """Adds a series that interpolates between dated estimates."""

    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis) -> None:
        super().__init__(workspace, parent, axis, "Join dated estimates", "trend")
        self.points: list[tuple[YearField, ThreePointFields]] = []
        self.more = button("Add another date", self._add_point, "link")
        self.method = ValueComboBox(
            "Between the dates",
            [("linear", "Straight lines"), ("exponential", "Steady growth"), ("step", "Level until the next date")],
        )
        self._form.addLayout(hbox(self.more, Stretch()))
        self._form.addLayout(captioned_row((self.method, 1)))
        self.method.chosen.connect(self.refresh)
        for position in (axis.first, axis.last):
            self._add_point(position)
        self.refresh()

    def _add_point(self, position: str = "") -> None:
        date = YearField(f"Date {len(self.points) + 1}")
        estimate = ThreePointFields(date.accessibleName(), ("", "", "") if self.points else ("40M", "45M", "60M"))
        self.points.append((date, estimate))
        self._add_row(date, estimate)
        date.show_text(position, bool(split_era(self._axis.first)[1]))
        date.edited.connect(self.refresh)
        self._tab_to(date.figures, date.era, *estimate.fields)
        self.more.setEnabled(len(self.points) < _MAX_POINTS)
        if not position:
            date.setFocus()

    def build(self) -> AddedVariable:
        points = []
        for date, estimate in self.points:
            if belief := estimate.formula():
                if (position := read_number(date.text())) is None:
                    raise UserError(f"{date.accessibleName()} must be one year or number, such as {self._axis.last}.")
                points.append((position, date.text(), belief))
        if len(points) < 2:
            raise IncompleteInput("Give a value or a belief for at least two dates.")
        dated = [(text, belief) for _, text, belief in sorted(points)]
        name, unit = self.name.text(), self.unit.text().strip()
        return total_stock_curve_templates.add_curve(
            self._workspace.document, self._axis, name, unit, dated, self.method.value
        )
