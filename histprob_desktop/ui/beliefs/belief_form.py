"""Shows the selected variable's formula as a belief form."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.elicitation.belief_broadcast_axes import BeliefAxes, belief_axes, dependants
from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, read_statement
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.parser import parse
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.beliefs.base_dialog import set_formula
from histprob_desktop.ui.beliefs.belief_page import BeliefPage
from histprob_desktop.ui.beliefs.new_belief_page import StartPage, suits_start
from histprob_desktop.ui.beliefs.shared_draw_switch import DrawOptionsList
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


@dataclass(frozen=True)
class _Dependents:
    variable: Variable
    calls: list[BeliefAxes]
    results: list[str]
    """What depends on the variable, the final result first."""


class BeliefForm(Panel):
    """Shows whichever page suits the selected variable's formula."""

    help_page = "beliefs"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._name = ""
        self._parser_ready = False
        self.start = StartPage(workspace)
        self.belief = BeliefPage(workspace)
        self.other = PlainLabel("", "muted", wrap=True)
        self.other.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.draws = DrawOptionsList()
        layout = vbox(self.draws, parent=self, margins=(MARGIN, SPACING, MARGIN, 4), spacing=6)
        for page in (self.start, self.belief, self.other):
            layout.addWidget(page, 1)
            page.hide()
        self.start.stated.connect(self._begin)
        self.start.unit_named.connect(self._name_unit)
        self.draws.rewritten.connect(self._redraw)
        self.draws.refused.connect(workspace.announce)
        self._dependents_job = Job(workspace, self, urgent=True, finished=self._show_dependents)
        # The first formula to be read builds the grammar, which would hold up the window.
        self._parser_job = Job(workspace, self, urgent=True, ended=self._parser_loaded)
        self._parser_job.start(lambda simulator, control: parse("f(x)"))
        workspace.flush_requested.connect(self.belief.commit)
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _parser_loaded(self) -> None:
        self._parser_ready = True
        self._refresh()

    @Slot()
    def _follow_selection(self) -> None:
        if self._workspace.selected != self._name:
            self._refresh()

    @Slot()
    def _refresh(self) -> None:
        variable, document = self._workspace.variable, self._workspace.document
        if variable is None or not self.isVisible() or not (self._parser_ready or suits_start(variable.formula)):
            self._name = ""
            self.belief.forget()
            return
        moved, self._name = variable.name != self._name, variable.name
        if moved:
            self.draws.hide()
            self.belief.offer_results([variable.name])
        self.draws.outdate(variable.formula)
        if suits_start(variable.formula):
            self.start.show_variable(variable)
            self._turn_to(self.start)
            self.setFocusProxy(self.start.fields.lines["min"])
            self.draws.hide()
            self._dependents_job.cancel()
            return
        try:
            self._show(variable, read_statement(variable.formula))
        except UserError:
            self._show_unparsed(moved)
        else:
            self._dependents_job.start(lambda simulator, control: _find_dependents(variable, document, simulator))

    def _show(self, variable: Variable, statement: Statement | None) -> None:
        self.belief.setEnabled(True)
        if statement and not statement.declaration.wrapper:
            self.belief.show_belief(variable, statement)
            self._turn_to(self.belief)
            self.setFocusProxy(self.belief.picker)
        elif statement:
            self.other.setText("This belief is built around another. Change it in the formula above.")
        else:
            self.other.setText(
                "This is worked out by its formula. To shape a belief inside it here, give that belief a variable of "
                "its own, and use its name in the formula."
            )
        if not statement or statement.declaration.wrapper:
            self._turn_to(self.other)

    def _show_unparsed(self, moved: bool) -> None:
        """Greys the form while the formula cannot be parsed, so that it does not come and go with each key."""
        self._dependents_job.cancel()
        if self.belief.isVisible() and not moved:
            self.belief.setEnabled(False)
            self.belief.curve.set_stale(True)
            return
        self.other.setText("Mend the line above, or clear it to state the belief in a form here.")
        self._turn_to(self.other)

    def _turn_to(self, page: QWidget) -> None:
        for other in (self.start, self.belief):
            if other is not page:
                other.forget()
        for widget in (self.start, self.belief, self.other):
            widget.setVisible(widget is page)

    @Slot(object)
    def _show_dependents(self, found: _Dependents) -> None:
        self.draws.show_beliefs(found.variable.formula, found.calls, inline=not self.belief.isVisible())
        self.belief.offer_results([found.variable.name, *found.results])

    @Slot(str, str)
    def _begin(self, formula: str, unit: str) -> None:
        place = ("variables", self._workspace.selected_index or 0)
        document = edits.put(self._workspace.document, (*place, "formula"), formula)
        self._workspace.edit(f"State the belief {self._name}", edits.put(document, (*place, "unit"), unit))
        self.belief.picker.setFocus()

    @Slot(str)
    def _name_unit(self, unit: str) -> None:
        place = ("variables", self._workspace.selected_index or 0, "unit")
        self._workspace.put("Edit unit", place, unit)

    @Slot(str)
    def _redraw(self, formula: str) -> None:
        set_formula(self._workspace, self._name, f"Change how {self._name} is drawn", formula)


def _find_dependents(variable: Variable, document: Document, simulator: "Simulator") -> _Dependents:
    plan = simulator.plan(document)
    reached = dependants(variable.name, plan)
    used = {name for names in plan.uses.values() for name in names}
    outputs = set(document.outputs)
    names = [other.name for other in document.variables]
    names += document.hypothesis_names
    results = sorted((name for name in names if name in reached), key=lambda name: (name not in outputs, name in used))
    return _Dependents(variable, belief_axes(variable, plan), results)
