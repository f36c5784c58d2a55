"""Guides the user to a belief in steps that guard against anchoring and overconfidence.

It asks for the extremes, then for reasons to doubt them, and only then for the most likely value. Published
estimates stay out of sight until the belief is stated.
"""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import ElicitedRange, with_options_of
from histprob_desktop.analysis.elicitation.form_input import (
    InputAnswer,
    InputQuestion,
    checked,
    first_belief,
    limits_entered,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import shown_unit
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.figures.belief_preview import BeliefPreview, belief_preview
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog
from histprob_desktop.ui.beliefs.elicitation_steps import (
    ExtremesStep,
    GuideStep,
    ModeStep,
    QuantityStep,
    ReasonsStep,
    ReviewStep,
    can_guide,
)
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.beliefs.new_belief_page import suits_start
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def guide_selected(workspace: Workspace, parent: QWidget) -> None:
    GuideDialog(workspace, parent, workspace.variable).open()


class GuideDialog(BeliefDialog):
    """Leads through the steps, and writes the belief and its rationale."""

    def __init__(self, workspace: Workspace, parent: QWidget, variable: Variable | None = None) -> None:
        super().__init__(parent.window(), "Guide me through a belief", (660, 460))
        workspace.flush()
        self._workspace = workspace
        self._variable = variable or Variable("")
        self._formula = ""
        self._selected = workspace.selected
        selected = workspace.variable
        self.quantity = QuantityStep(workspace.document, selected.name if selected and can_guide(selected) else "")
        self.extremes, self.reasons = ExtremesStep(workspace), ReasonsStep(workspace)
        self.likeliest, self.review = ModeStep(workspace), ReviewStep()
        steps: list[GuideStep] = [self.quantity, self.extremes, self.reasons, self.likeliest, self.review]
        self._steps = steps[1:] if variable else steps
        self.progress, self.title = PlainLabel("", "muted"), PlainLabel("", "title", wrap=True)
        self.pages = QStackedWidget()
        self.prompt = Prompt()
        self.back = self.box.add_other("Back", lambda: self._turn(-1))
        self.next = self.box.add_main("Next", self._advance)
        vbox(self.progress, self.title, (self.pages, 1), self.prompt, self.box, parent=self, margins=(20, 16, 20, 14))
        for step in self._steps:
            self.pages.addWidget(step)
            step.completed.connect(self._advance)
        self._job = Job(workspace, self, urgent=True, finished=self._show_review, failed=self.prompt.say)
        self.finished.connect(self._restore)
        # The charts behind this dialog mark the published estimates of whatever is selected.
        workspace.select("")
        self._turn(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A field that has turned the page passes its Enter on, which must not press Next as well.
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif self.focusWidget() is self.quantity.which:
            self._advance()

    @property
    def step(self) -> GuideStep:
        return self._steps[self.pages.currentIndex()]

    @property
    def _unit(self) -> str:
        return shown_unit(self._variable.unit, self.extremes.fields.values(self._variable.unit).values())

    def _turn(self, by: int) -> None:
        self._job.cancel()
        self.pages.setCurrentIndex(self.pages.currentIndex() + by)
        about = f" · {self._variable.label or self._variable.name}" if self.step is not self.quantity else ""
        self.progress.setText(f"Step {self.pages.currentIndex() + 1} of {len(self._steps)}{about}")
        self.title.setText(self.step.title)
        self.back.setEnabled(self.pages.currentIndex() > 0)
        self.next.setText("Use this belief" if self.step is self.review else "Next")
        self.prompt.say("")
        self.step.begin(self._variable.unit)
        if self.step is self.review:
            self.next.setFocus()
            self._start_review(self._formula)

    @Slot()
    def _advance(self) -> None:
        step = self.step
        try:
            if step is self.quantity:
                self._variable = self.quantity.variable()
            elif step is self.extremes:
                self.reasons.ask_about(
                    limits_entered(self.extremes.fields.values(self._variable.unit), self._variable.unit), self._unit
                )
            elif step is self.reasons:
                self.likeliest.remind(self._elicited(), self._unit)
                self.reasons.require_answer()
            elif step is self.likeliest:
                self._formula = self._written(self._elicited(self.likeliest.fields.values(self._variable.unit)["mode"]))
            else:
                self._finish()
                return
        except InputQuestion as query:
            self.prompt.ask(query, self._answer)
            if query.slot and query.answers:
                self.prompt.buttons[0].setFocus()
        except UserError as error:
            self.prompt.say(error.message)
        else:
            self._turn(1)

    def _answer(self, answer: InputAnswer) -> None:
        if self.step is self.extremes:
            self.extremes.fields.fill(answer.texts)
        self.reasons.take(answer)
        self.likeliest.fields.fill(answer.texts)
        self._advance()

    def _elicited(self, likeliest: str = "") -> ElicitedRange:
        typed = self.reasons.fields.values(self._variable.unit) | {"mode": likeliest}
        return limits_entered(typed, self._variable.unit).sure(self.reasons.limits.level)

    def _written(self, elicited: ElicitedRange) -> str:
        statement, before = first_belief(elicited, self._unit), self._variable.formula
        old = None if suits_start(before) else read_statement(before)
        return checked(write_statement(with_options_of(statement, old), before) if old else write_statement(statement))

    def _stated(self) -> tuple[Document, Variable]:
        """Returns the project with the new belief in it, and the reasons added to its rationale."""
        document = self._workspace.document
        rationale = "\n\n".join(text for text in (self._variable.rationale, self.reasons.rationale()) if text)
        variable = replace(self._variable, formula=self._formula, rationale=rationale)
        names = [other.name for other in document.variables]
        if variable.name in names:
            return edits.put(document, ("variables", names.index(variable.name)), variable), variable
        document = edits.add_variable(document, variable)
        return document, document.variables[-1]

    def _start_review(self, formula: str) -> None:
        self._formula = formula
        self.review.chart.set_stale(True)
        self._job.start(partial(_reviewed, *self._stated()))

    @Slot(object)
    def _show_review(self, found: tuple[Variable, BeliefPreview, Chart]) -> None:
        self.review.show_belief(*found, self._unit)
        if warning := found[1].warning:
            self.prompt.say(warning.text, [(fix.label, partial(self._start_review, fix.text)) for fix in warning.fixes])
        else:
            self.prompt.say("")

    def _finish(self) -> None:
        document, variable = self._stated()
        # Undo returns to whatever was selected when the edit was made.
        self._restore()
        self._selected = variable.name
        self._workspace.edit(f"State the belief {variable.name}", document, select=variable.name)
        self._workspace.reveal_variable(variable.name)
        self.accept()

    @Slot()
    def _restore(self) -> None:
        self._workspace.select(self._selected)


def _reviewed(
    document: Document, variable: Variable, simulator: "Simulator", control: TaskContext
) -> tuple[Variable, BeliefPreview, Chart]:
    chart = chart_for(Figure(kind="belief", targets=(variable.name,)), document, simulator, control)
    return variable, belief_preview(variable, document, simulator, control), chart
