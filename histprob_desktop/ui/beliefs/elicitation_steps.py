"""Defines the pages of the guide to a belief."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from histprob_desktop.analysis.elicitation.belief_descriptions import describe, value_text
from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement
from histprob_desktop.analysis.elicitation.convert_family import ElicitedRange
from histprob_desktop.analysis.elicitation.form_input import PLAUSIBLE, InputAnswer, InputQuestion
from histprob_desktop.document import edits
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.figures.belief_preview import BeliefPreview
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.language.number_formatting import capitalised, is_year
from histprob_desktop.language.tokens import name_from
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.new_belief_page import suits_start
from histprob_desktop.ui.beliefs.parameter_fields import LimitsBox, ValueFields
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace

_FIELDS_WIDTH = 330
_SMALL_WORDS = {"a", "an", "the", "of", "in", "on", "at", "for", "to", "by", "from", "and"}


def can_guide(variable: Variable) -> bool:
    """Returns whether a new belief would replace a belief or a mere number, and not a formula of the model."""
    try:
        return suits_start(variable.formula) or read_statement(variable.formula) is not None
    except UserError:
        return False


class GuideStep(QWidget):
    """Shows one page of the guide."""

    completed = Signal()
    title = ""

    def __init__(self, advice: str = "") -> None:
        super().__init__()
        self.advice = PlainLabel(advice, wrap=True)
        self.column = vbox(self.advice, parent=self, margins=0, spacing=SPACING)

    def begin(self, unit: str) -> None:
        """Prepares the page, which has just come to the front."""


class QuantityStep(GuideStep):
    """Asks which quantity the belief is about."""

    title = "What are you unsure of?"

    def __init__(self, document: Document, selected: str) -> None:
        super().__init__("Define it so exactly that someone who knew everything could answer with one number.")
        self._document = document
        self._known = [variable for variable in document.variables if can_guide(variable)]
        self.which = accessible(QComboBox(), "Quantity")
        titles = Titles(document).distinct(variable.name for variable in self._known)
        self.which.addItems(["A new quantity", *titles.values()])
        self.label = QLineEdit(placeholderText="such as Peak population")
        self.unit = QLineEdit(placeholderText="such as people; % for a share, year for a date")
        self._form = QFormLayout()
        for text, widget in (("Quantity", self.which), ("Description", self.label), ("Unit", self.unit)):
            widget.setAccessibleName(text)
            self._form.addRow(text, widget)
        self.column.addLayout(self._form)
        self._form.setRowVisible(0, bool(self._known))
        self.column.addStretch()
        self.which.currentIndexChanged.connect(self._show_rows)
        self.which.setCurrentText(titles.get(selected, ""))
        self.label.returnPressed.connect(self.unit.setFocus)
        self.unit.returnPressed.connect(self.completed)

    def begin(self, unit: str) -> None:
        (self.which if self.which.currentIndex() else self.label).setFocus()

    def variable(self) -> Variable:
        if self.which.currentIndex():
            return self._known[self.which.currentIndex() - 1]
        label = self.label.text().strip()
        if not label:
            raise InputQuestion("Describe the quantity in a few words.")
        words = [word for word in label.lower().split() if word not in _SMALL_WORDS]
        name = name_from("_".join(words[:3])).rstrip("_") or "belief"
        return Variable(edits.fresh_name(self._document, name), label=label, unit=self.unit.text().strip())

    @Slot(int)
    def _show_rows(self, index: int) -> None:
        for row in (1, 2):
            self._form.setRowVisible(row, index == 0)


class ExtremesStep(GuideStep):
    """Asks for the lowest and the highest credible value."""

    title = "Begin with the extremes"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            "Leave aside your best guess, and any figure that you have read: whatever you think of first pulls the "
            "rest towards it. Beyond what values would you be astonished?"
        )
        self.fields = ValueFields(workspace)
        self.fields.setMaximumWidth(_FIELDS_WIDTH)
        self.fields.entered.connect(self._go_on)
        self.column.addWidget(self.fields)
        self.column.addStretch()

    def begin(self, unit: str) -> None:
        self.fields.ask_for(_extreme_labels(unit, "{} credible"))
        self.fields.lines["min"].setFocus()

    @Slot()
    def _go_on(self) -> None:
        last = self.fields.lines["max"]
        if last.text() or self.focusWidget() is last:
            self.completed.emit()
        else:
            last.setFocus()


class ReasonsStep(GuideStep):
    """Asks why the truth might lie beyond the extremes."""

    title = "Now suppose that you are wrong"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("A source may mislead, a method may fail, or a whole category may have been left out.")
        self._first: ElicitedRange | None = None
        self._leads = ("", "")
        self._none_known = False
        self.questions = [PlainLabel("", "heading", wrap=True) for _ in range(2)]
        self.answers = [QPlainTextEdit(tabChangesFocus=True) for _ in range(2)]
        self.fields = ValueFields(workspace)
        self.fields.entered.connect(self.completed)
        self.limits = LimitsBox()
        self.limits.set_level(PLAUSIBLE)
        for question, answer in zip(self.questions, self.answers, strict=True):
            self.column.addWidget(question)
            answer.setMinimumHeight(44)
            answer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            self.column.addWidget(answer, 1)
        self.column.addWidget(PlainLabel("If those reasons carry any weight, move your limits outwards.", "heading"))
        self.column.addLayout(hbox((self.fields, 1), (self.limits, 1)))

    def ask_about(self, elicited: ElicitedRange, unit: str) -> None:
        """Words the questions. Limits that were revised here stay, unless the extremes have changed."""
        self.fields.ask_for(_extreme_labels(unit, "{}"))
        if elicited != self._first:
            self._first = elicited
            self.fields.fill({"min": elicited.low, "max": elicited.high})
        sides = ("before", "after") if is_year(unit) else ("below", "above")
        low, high = (
            f"{side} {value_text(end, unit)}" for side, end in zip(sides, (elicited.low, elicited.high), strict=True)
        )
        self._leads = low, high
        for question, answer, lead in zip(self.questions, self.answers, self._leads, strict=True):
            question.setText(f"New evidence proves that it was {lead}. How could that be?")
            answer.setAccessibleName(question.text())

    def begin(self, unit: str) -> None:
        self.answers[0].setFocus()

    def take(self, answer: InputAnswer) -> None:
        self.fields.fill(answer.texts)
        self._none_known = self._none_known or not answer.texts
        if answer.level is not None:
            self.limits.set_level(answer.level)

    def require_answer(self) -> None:
        if not self.rationale() and not self._none_known:
            message = "Try to give at least one reason: looking for them is what cures a narrow range."
            raise InputQuestion(message, answers=[InputAnswer("I can think of none", {})])

    def rationale(self) -> str:
        reasons = (answer.toPlainText().strip() for answer in self.answers)
        return "\n".join(
            f"Why it might be {lead}: {why}" for lead, why in zip(self._leads, reasons, strict=True) if why
        )


class ModeStep(GuideStep):
    """Asks for the most likely value."""

    title = "Only now, the most likely value"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.fields = ValueFields(workspace)
        self.fields.setMaximumWidth(_FIELDS_WIDTH)
        self.fields.ask_for({"mode": "Most likely"})
        self.fields.entered.connect(self.completed)
        self.column.addWidget(self.fields)
        self.column.addStretch()

    def remind(self, elicited: ElicitedRange, unit: str) -> None:
        low, high = value_text(elicited.low, unit), value_text(elicited.high, unit)
        self.advice.setText(
            f"Between {low} and {high}, which single value would you bet on? It need not be in the middle. "
            "Leave it empty if you favour none."
        )

    def begin(self, unit: str) -> None:
        self.fields.lines["mode"].setFocus()


class ReviewStep(GuideStep):
    """Shows the belief beside the published estimates."""

    title = "Is this what you believe?"

    def __init__(self) -> None:
        super().__init__()
        self.chart = ChartView()
        self.sentence = PlainLabel(wrap=True)
        self.others = PlainLabel("", "muted", wrap=True)
        self.column.addWidget(self.chart, 1)
        self.column.addWidget(self.sentence)
        self.column.addWidget(self.others)

    def show_belief(self, variable: Variable, found: BeliefPreview, chart: Chart, unit: str) -> None:
        words = describe(variable.formula, unit) or ""
        self.advice.setText(f"{capitalised(words)}.")
        self.chart.show_chart(chart)
        self.sentence.setText(found.sentence)
        self.others.setText(
            "Under the curve are the published estimates, with the chance that you give to each. If you all but rule "
            "one out, be ready to say why, or go back."
            if variable.published
            else "Now is the time to look at what others have published. Record it under “Published estimates”."
        )


def _extreme_labels(unit: str, pattern: str) -> dict[str, str]:
    ends = ("Earliest", "Latest") if is_year(unit) else ("Lowest", "Highest")
    noun = "date" if is_year(unit) else "value"
    return {slot: f"{pattern.format(end)} {noun}" for slot, end in zip(("min", "max"), ends, strict=True)}
