"""Dialogs that write a quantity along an axis: a stock that grows, or a line through dated estimates."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from histprob_desktop.document import edits, starters
from histprob_desktop.document.model import Axis
from histprob_desktop.document.starters import Started
from histprob_desktop.exchange.importing.beliefs import belief_from
from histprob_desktop.language.literals import read_number
from histprob_desktop.language.ranges import read_range
from histprob_desktop.problems import Mistake
from histprob_desktop.ui.tables.parts import Choice, YearField, captioned, split_era
from histprob_desktop.ui.tables.trial import TrialChart
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.sizing import fit_to_screen
from histprob_desktop.ui.workspace import Workspace

_HEADINGS = ("At least", "Most likely", "At most")
_MOST_POINTS = 8


class Estimate:
    """Three fields for a belief. The middle one alone is a value that is certain."""

    def __init__(self, name: str, examples: tuple[str, str, str], percent: bool = False) -> None:
        self._name, self._percent = name, percent
        self.fields = [
            accessible(QLineEdit(placeholderText=example and f"e.g. {example}"), f"{name}: {heading.lower()}")
            for heading, example in zip(_HEADINGS, examples, strict=True)
        ]

    def formula(self) -> str:
        low, mode, high = (field.text().strip() for field in self.fields)
        if self._percent:
            low, mode, high = (text and f"{text.rstrip('% ')}%" for text in (low, mode, high))
        try:
            _refuse_shared_suffix(low, high)
            return belief_from(low, mode, high)
        except Mistake as mistake:
            raise Mistake(f"{self._name}: {mistake.message}") from None


def _refuse_shared_suffix(low: str, high: str) -> None:
    """40 and 60M are likelier to mean 40 to 60 million than what they say."""
    ends = read_range(f"{low} to {high}")
    if ends and read_number(low) not in (None, read_number(ends[0])):
        raise Mistake(f"Do you mean {ends[0]}, not {low}? Write each number in full.")


class _Builder(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis, title: str, name: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        fit_to_screen(self, 980, 470)
        self._workspace, self._axis = workspace, axis
        self.name = accessible(QLineEdit(edits.fresh_name(workspace.document, name)), "Name")
        self.name.selectAll()
        self.unit = accessible(QLineEdit(placeholderText="e.g. people"), "Unit")
        self.trial = TrialChart(workspace)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.addButton("Add to the model", QDialogButtonBox.ButtonRole.AcceptRole)
        self._estimates = QGridLayout()
        for column, heading in enumerate(_HEADINGS, 1):
            self._estimates.addWidget(PlainLabel(heading, "muted"), 0, column)
        self._form = QVBoxLayout()
        self._form.setSpacing(MARGIN)
        self._form.addLayout(captioned((self.name, 3), (self.unit, 2)))
        self._form.addLayout(self._estimates)
        left = QWidget()
        left.setFixedWidth(52 * self.fontMetrics().horizontalAdvance("0") + 40)
        column_layout = QVBoxLayout(left)
        column_layout.setContentsMargins(0, 0, SPACING, 0)
        column_layout.addLayout(self._form)
        column_layout.addStretch()
        advice = "For a value that you are sure of, fill in only “Most likely”. Each belief becomes a variable, "
        column_layout.addWidget(PlainLabel(advice + "which you can refine afterwards.", "muted", wrap=True))
        body = QHBoxLayout()
        body.addWidget(left)
        body.addWidget(self.trial, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addWidget(self.buttons)
        self.ok.setDefault(True)
        self._last_field: QWidget = self.unit
        for field in (self.name, self.unit):
            field.textChanged.connect(self._refresh)
        self.buttons.accepted.connect(self._add)
        self.buttons.rejected.connect(self.reject)

    def _build(self) -> Started:
        raise NotImplementedError

    def _add_row(self, heading: QWidget, estimate: Estimate) -> None:
        row = self._estimates.rowCount()
        for column, widget in enumerate((heading, *estimate.fields)):
            self._estimates.addWidget(widget, row, column)
        for field in estimate.fields:
            field.textChanged.connect(self._refresh)

    def _tab_to(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.setTabOrder(self._last_field, widget)
            self._last_field = widget

    @Slot()
    def _refresh(self) -> None:
        try:
            self.trial.try_out(self._build())
            self.ok.setEnabled(True)
        except Mistake as mistake:
            self.trial.say(mistake.message)
            self.ok.setEnabled(False)

    @Slot()
    def _add(self) -> None:
        document, name = self._build()
        self._workspace.edit(f"Add {name}", document, select=name)
        self._workspace.reveal(("variables", len(document.variables) - 1))
        self.accept()


class StockDialog(_Builder):
    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis) -> None:
        super().__init__(workspace, parent, axis, "Build a stock that grows", "stock")
        calendar = bool(split_era(axis.first)[1])
        per = "a year" if calendar else f"per unit of {axis.name}"
        self.start = Estimate("The start", ("40M", "45M", "60M"))
        self.growth = Estimate("Growth", ("-0.1", "0.1", "0.3"), percent=True)
        self.added = Estimate("Added", ("", "", ""))
        self.afresh = QCheckBox("Draw the growth and additions afresh at each step")
        self.afresh.setToolTip(
            tooltip(
                "Off: one unknown rate holds throughout a scenario.\nOn (each=): good and bad steps follow at random "
                "and largely cancel out, which gives a much narrower result."
            )
        )
        for heading, estimate in (
            (f"{'In' if calendar else 'At'} {axis.first}", self.start),
            (f"Growth, % {per}", self.growth),
            (f"Added {per}\n(optional)", self.added),
        ):
            self._add_row(PlainLabel(heading), estimate)
            self._tab_to(*estimate.fields)
        self._form.addWidget(self.afresh)
        self._tab_to(self.afresh)
        self.afresh.toggled.connect(self._refresh)
        self._refresh()

    def _build(self) -> Started:
        start, growth, added = (estimate.formula() for estimate in (self.start, self.growth, self.added))
        if not start:
            raise Mistake("Say how large the stock was at the start.")
        if not (growth or added):
            raise Mistake("Now say how fast it grew, or how much was added. A minus sign means a loss.")
        name, unit, afresh = self.name.text(), self.unit.text().strip(), self.afresh.isChecked()
        return starters.add_stock(self._workspace.document, self._axis, name, unit, start, growth, added, afresh=afresh)


class CurveDialog(_Builder):
    def __init__(self, workspace: Workspace, parent: QWidget, axis: Axis) -> None:
        super().__init__(workspace, parent, axis, "Join dated estimates", "trend")
        self.points: list[tuple[YearField, Estimate]] = []
        self.more = button("Add another date", self._add_point, "link")
        self.method = Choice(
            "Between the dates",
            [("linear", "Straight lines"), ("exponential", "Steady growth"), ("step", "Level until the next date")],
        )
        row = QHBoxLayout()
        row.addWidget(self.more)
        row.addStretch()
        self._form.addLayout(row)
        self._form.addLayout(captioned((self.method, 1)))
        self.method.chosen.connect(self._refresh)
        for position in (axis.first, axis.last):
            self._add_point(position)
        self._refresh()

    def _add_point(self, position: str = "") -> None:
        date = YearField(f"Date {len(self.points) + 1}")
        estimate = Estimate(date.accessibleName(), ("", "", "") if self.points else ("40M", "45M", "60M"))
        self.points.append((date, estimate))
        self._add_row(date, estimate)
        date.show_text(position, bool(split_era(self._axis.first)[1]))
        date.changed.connect(self._refresh)
        date.figures.textEdited.connect(self._refresh)
        self._tab_to(date.figures, date.era, *estimate.fields)
        self.more.setEnabled(len(self.points) < _MOST_POINTS)
        if not position:
            date.setFocus()

    def _build(self) -> Started:
        points = []
        for date, estimate in self.points:
            if belief := estimate.formula():
                if (position := read_number(date.text())) is None:
                    raise Mistake(f"{date.accessibleName()} must be one year or number, such as {self._axis.last}.")
                points.append((position, date.text(), belief))
        if len(points) < 2:
            raise Mistake("Give a value or a belief for at least two dates.")
        dated = [(text, belief) for _, text, belief in sorted(points)]
        name, unit = self.name.text(), self.unit.text().strip()
        return starters.add_curve(self._workspace.document, self._axis, name, unit, dated, self.method.value)
