"""Lays the same judgement in several families over each other, to choose one."""

from contextlib import suppress

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QRadioButton, QWidget

from histprob_desktop.analysis.elicitation.belief_descriptions import describe
from histprob_desktop.analysis.elicitation.belief_form_slots import write_statement
from histprob_desktop.analysis.elicitation.convert_family import elicited_range, restate
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution, quantiles
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.model import Figure
from histprob_desktop.language.number_formatting import capitalised, interval_text, level_text
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog, StatedBelief, set_formula
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace

_FIRST = ("uniform", "triangle", "pert")
_FURTHER = ("trapezoid", "normal", "lognormal", "beta", "gamma", "loguniform")


class ShapesDialog(BeliefDialog):
    """Compares families for one belief, and applies the one chosen."""

    def __init__(self, workspace: Workspace, parent: QWidget, belief: StatedBelief) -> None:
        variable, statement, distribution = belief
        super().__init__(parent, f"Compare shapes for {variable.name}", (860, 480))
        self._workspace, self._variable = workspace, variable
        self._unit = statement.unit(variable.unit)
        self._formulas = {}
        for family in dict.fromkeys((*_FIRST, statement.family, *_FURTHER)):
            with suppress(UserError):
                if family == statement.family:
                    self._formulas[family] = variable.formula
                else:
                    other = restate(elicited_range(statement, distribution, self._unit), family, self._unit, statement)
                    self._formulas[family] = write_statement(other, variable.formula)
        self.shown = {family: QCheckBox(FAMILIES[family].label) for family in self._formulas}
        self.choices = {family: QRadioButton() for family in self._formulas}
        self.chart = ChartPanel(workspace)
        self.meaning = PlainLabel(wrap=True)
        self.use = self.box.add_main("Use", self._use)
        self._lay_out()
        for family, box in self.shown.items():
            box.setChecked(family in (*_FIRST, statement.family))
            box.toggled.connect(self._draw)
            self.choices[family].toggled.connect(self._choose)
        self.choices[statement.family].setChecked(True)
        self.choices[statement.family].setFocus()
        self._draw()

    def _lay_out(self) -> None:
        level = self._workspace.document.settings.interval
        group, grid = QButtonGroup(self), QGridLayout()
        grid.setHorizontalSpacing(14)
        for column, title in enumerate(("Show", f"{level_text(level)} interval", "Use")):
            grid.addWidget(PlainLabel(title, "muted"), 0, column)
        for row, (family, formula) in enumerate(self._formulas.items(), 1):
            self.shown[family].setToolTip(tooltip(FAMILIES[family].suits))
            self.choices[family].setAccessibleName(f"Use {FAMILIES[family].label}")
            group.addButton(self.choices[family])
            grid.addWidget(self.shown[family], row, 0)
            grid.addWidget(self.choices[family], row, 2, Qt.AlignmentFlag.AlignCenter)
            with suppress(UserError):
                if fixed := fixed_distribution(formula):
                    low, high = quantiles(fixed, (1 - level) / 2, (1 + level) / 2)
                    grid.addWidget(PlainLabel(interval_text(low, high, self._unit, short=True)), row, 1)
        grid.setRowStretch(grid.rowCount(), 1)
        middle = hbox(grid, (self.chart, 1), spacing=16)
        self.meaning.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        vbox((middle, 1), self.meaning, self.box, parent=self)

    @property
    def _chosen(self) -> str:
        return next(family for family, choice in self.choices.items() if choice.isChecked())

    @Slot()
    def _draw(self) -> None:
        if families := ", ".join(family for family, box in self.shown.items() if box.isChecked()):
            self.chart.show_figure(
                Figure(kind="belief", targets=(self._variable.name,), options={"families": families})
            )
        else:
            self.chart.show_message("Tick the shapes that you want to compare.")

    @Slot(bool)
    def _choose(self, checked: bool) -> None:
        if checked:
            family = FAMILIES[self._chosen]
            words = describe(self._formulas[family.name], self._unit) or ""
            self.shown[family.name].setChecked(True)
            self.meaning.setText(f"{capitalised(words)}.\n{family.suits}")
            self.use.setText(f"Use {family.label}")

    def _use(self) -> None:
        label = f"Change the shape to {FAMILIES[self._chosen].label}"
        set_formula(self._workspace, self._variable.name, label, self._formulas[self._chosen])
        self.accept()
