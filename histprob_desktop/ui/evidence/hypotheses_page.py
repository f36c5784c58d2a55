"""Provides the page on which a question's hypotheses and evidence are stated."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QWidget

from histprob_desktop.document import edits, question_edits
from histprob_desktop.document.model import Document, Evidence, Hypothesis, Question
from histprob_desktop.language import tokens
from histprob_desktop.problems import Place
from histprob_desktop.ui.evidence.list_editor_grid import ItemSheet, SheetColumn, attribute
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.bound_fields import LineField, RenameField
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import container, hbox, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.workspace import Workspace

_HINT = "Type 60%, 1 in 20, a ratio (3:1), or a range (40-70%) and then how sure."
_FORMS = "Type 60%, 3/5, 1 in 20, a ratio such as 3:1, a belief such as pert(40%, 60%, 70%), or any formula."
_ASK = "If a hypothesis is true, how expected is this evidence?"

_INDEPENDENCE = "Rows count as independent: merge any that repeat or rely on another."
_UNCERTAINTY = {
    "world": "facts I do not know, on which the evidence also bears",
    "judgement": "my own errors of judgement, as in a crowd of judges",
}
_UNCERTAINTY_TIP = (
    "Facts: perhaps the witnesses collude. Their agreement then makes collusion more probable too, and the verdict is "
    "Bayes’ posterior. Errors: each scenario is one judge who misjudges fixed likelihoods, and you get their average."
)


class QuestionsPage(QWidget):
    """Edits one question at a time: its hypotheses, its evidence and their rationales."""

    changed = Signal()
    """Emitted when another question is shown, or this one is edited."""
    bias_asked = Signal(str)
    """Emitted with the hypothesis, such as `will.genuine`, whose evidence the user wants to misjudge."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.index = 0
        self._workspace = workspace
        self.empty = EmptyState(
            "Is it true?",
            "Is the will genuine? Which city struck this coin? State the rival hypotheses, then say how expected "
            "each piece of evidence would be under each. You get the verdict, and what it would take to overturn it.",
            [("Ask a question", self.add_question)],
        )
        self.chooser = CompactComboBox("Question shown", 10)
        self.chooser.activated.connect(self.show_question)
        self.wording = set_role(LineField(workspace, "Question", "Your question"), "title")
        self.wording.editingFinished.connect(lambda: self.wording.setCursorPosition(0))
        self.wording.returnPressed.connect(self._go_to_hypotheses)
        self.name = RenameField(workspace, "Name in formulas")
        self.name.setMaximumWidth(90)
        self.name.setToolTip(tooltip("The question's name in formulas: will.genuine is the probability of “genuine”."))
        self.new_button = icon_button("plus", "Ask another question", self.add_question)
        self.delete_button = icon_button("delete", "Delete this question", self._delete_question)
        self.hypotheses = ItemSheet(workspace, "hypothesis", lambda old: question_edits.add_hypothesis(old, self.index))
        self.evidence = ItemSheet(workspace, "evidence", lambda old: question_edits.add_evidence(old, self.index))
        self.add_hypothesis_button = button("Add hypothesis", self.hypotheses.add)
        self.add_evidence_button = button("Add evidence", self.evidence.add, "primary")
        self.merge_button = button("Merge rows…", self._merge, "link")
        self.uncertainty = CompactComboBox("What uncertain entries stand for", 20)
        self.uncertainty.addItems(list(_UNCERTAINTY.values()))
        self.uncertainty.setToolTip(tooltip(_UNCERTAINTY_TIP))
        self.uncertainty.activated.connect(self._set_uncertainty)
        self.prompt = PlainLabel(_ASK, wrap=True)
        self.hint = PlainLabel("", wrap=True)
        self.reasons_title = PlainLabel("", "heading", wrap=True)
        self.reasons = RationaleEditor(workspace)
        self._active = self.evidence
        self._form = self._editor()
        # Not a stack, which would be as tall as its hidden page.
        vbox(self.empty, self._form, parent=self, margins=0)
        for sheet in (self.hypotheses, self.evidence):
            sheet.entered.connect(partial(self._enter, sheet))
        # As in a Word table.
        self.evidence.ran_out.connect(self.evidence.add)
        workspace.document_changed.connect(self._refresh)
        self._refresh()

    @cached_property
    def view(self) -> Any:
        return load("evidence.verdict_view:VerdictView")(self._workspace, self)

    @property
    def question(self) -> Question | None:
        asked = self._workspace.document.questions
        return asked[self.index] if self.index < len(asked) else None

    @Slot(int)
    def show_question(self, index: int) -> None:
        self.index = index
        self._refresh()

    def reveal(self, place: Place) -> None:
        self.show_question(int(place[1]) if place[1:] else self.index)
        if place[3:]:
            (self.hypotheses if place[2] == "hypotheses" else self.evidence).reveal(place)

    def _editor(self) -> QWidget:
        def heading(text: str, sheet: ItemSheet, add: QWidget) -> QHBoxLayout:
            return hbox((PlainLabel(text, "heading"), 1), *sheet.tools, add, spacing=4)

        naming = PlainLabel("Name", "muted"), self.name
        column = vbox(
            self.chooser,
            hbox((self.wording, 1), *naming, self.new_button, self.delete_button, spacing=4),
            heading("Hypotheses", self.hypotheses, self.add_hypothesis_button),
            self.hypotheses,
            heading("Evidence", self.evidence, self.add_evidence_button),
            self.prompt,
            self.hint,
            (self.evidence, 1),
            hbox((PlainLabel(_INDEPENDENCE, "muted", wrap=True), 1), self.merge_button, spacing=4),
            hbox(PlainLabel("Uncertain entries stand for"), (self.uncertainty, 1), spacing=4),
            self.reasons_title,
            self.reasons,
            margins=0,
            spacing=5,
        )
        self.reasons.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        return container(column)

    @Slot()
    def _refresh(self) -> None:
        asked = self._workspace.document.questions
        self.index = max(min(self.index, len(asked) - 1), 0)
        question, place = self.question, ("questions", self.index)
        self.empty.setVisible(question is None)
        self._form.setVisible(question is not None)
        self.chooser.set_items(other.label or other.name for other in asked)
        self.chooser.setCurrentIndex(self.index)
        self.chooser.setVisible(len(asked) > 1)
        self.wording.bind((*place, "label") if question else None)
        self.name.bind(place if question else None)
        self.hypotheses.load((*place, "hypotheses") if question else (), self._hypothesis_fields())
        self.evidence.load((*place, "evidence") if question else (), self._evidence_fields(question))
        self.hypotheses.setFixedHeight(self.hypotheses.height_for(min(len(question.hypotheses), 4) if question else 0))
        self.merge_button.setEnabled(question is not None and len(question.evidence) > 1)
        self.uncertainty.setCurrentIndex(list(_UNCERTAINTY).index(question.uncertainty) if question else 0)
        warning = question_edits.input_warning(self._workspace.document, question) if question else ""
        set_role(self.hint, "notice" if warning else "muted").setText(warning or _HINT)
        self._enter(self._active)
        self.changed.emit()

    def _hypothesis_fields(self) -> list[SheetColumn]:
        prior = f"How probable is it before this evidence? One prior may be “the rest” of 100%. {_FORMS}"
        return [
            SheetColumn(
                "Name", attribute("name"), 14, tip="A short name, also used in formulas", write=self._name_hypothesis
            ),
            SheetColumn("What it claims", attribute("label"), blank="In your own words"),
            SheetColumn(
                "Prior probability",
                attribute("prior"),
                18,
                formula=True,
                tip=prior,
                blank="How probable?",
                write=lambda document, row, typed: question_edits.set_prior(document, self.index, row, typed),
            ),
        ]

    def _evidence_fields(self, question: Question | None) -> list[SheetColumn]:
        hypotheses, rows = (question.hypotheses, question.evidence) if question else ((), ())
        likelihoods = [
            SheetColumn(
                f"If {hypothesis.name}",
                partial(_likelihood_path, hypothesis),
                _likelihood_width(hypothesis, rows),
                formula=True,
                tip=f"The likelihood. {_ASK} {_FORMS}",
                blank="How expected?",
                write=partial(self._set_likelihood, at),
            )
            for at, hypothesis in enumerate(hypotheses)
        ]
        group = "Rows in one group get a subtotal, and are left out together"
        count = "How many independent items share this judgement, such as 3 like witnesses"
        return [
            SheetColumn("Evidence", attribute("label"), blank="What was found?"),
            *likelihoods,
            SheetColumn("Count", attribute("count"), 7, formula=True, tip=count),
            SheetColumn("Group", attribute("group"), _width(7, (row.group for row in rows)), tip=group),
        ]

    def _set_likelihood(self, hypothesis: int, document: Document, row: int, typed: str) -> Document:
        return question_edits.set_likelihood(document, self.index, row, hypothesis, typed)

    @Slot(int)
    def _set_uncertainty(self, choice: int) -> None:
        place = ("questions", self.index, "uncertainty")
        self._workspace.put("Change what uncertain entries stand for", place, list(_UNCERTAINTY)[choice])

    def _name_hypothesis(self, document: Document, row: int, typed: str) -> Document:
        """Renames a hypothesis. Words that cannot be a name are turned into one, and kept as the claim."""
        place = ("questions", self.index, "hypotheses", row)
        if typed and not tokens.is_name(typed):
            document = edits.put(document, (*place, "label"), edits.get(document, place).label or typed)
            typed = tokens.name_from(typed)
        return edits.rename(document, place, typed)

    def _enter(self, sheet: ItemSheet) -> None:
        """Points the rationale and the prompt at the row under the cursor."""
        self._active, question, row = sheet, self.question, sheet.row
        (self.evidence if sheet is self.hypotheses else self.hypotheses).clearSelection()
        place: Place = ("questions", self.index)
        title, prompt = "Notes on the question", _ASK
        if question and sheet is self.hypotheses and row is not None and row < len(question.hypotheses):
            place, title = (*place, "hypotheses", row), f"Why this prior for “{question.hypotheses[row].name}”?"
        elif question and sheet is self.evidence and row is not None and row < len(question.evidence):
            place, title = (*place, "evidence", row), f"Why these likelihoods for “{question.evidence[row].label}”?"
            if 0 < (column := sheet.currentIndex().column()) <= len(question.hypotheses):
                hypothesis = question.hypotheses[column - 1]
                supposed = hypothesis.label.rstrip(". ") or hypothesis.name
                prompt = f"If the answer is “{supposed}”, how expected is this evidence?"
        self.prompt.setText(prompt)
        self.reasons_title.setText(title)
        self.reasons.bind(place if question else None)

    def add_question(self) -> None:
        self._workspace.flush()
        self._workspace.edit("Ask a question", question_edits.add_question(self._workspace.document))
        self.show_question(len(self._workspace.document.questions) - 1)
        self.wording.setFocus()

    @Slot()
    def _go_to_hypotheses(self) -> None:
        self.hypotheses.go_to(0, 1)
        self.hypotheses.setFocus()

    def _delete_question(self) -> None:
        self._workspace.flush()
        self._workspace.edit("Delete question", edits.delete(self._workspace.document, ("questions", self.index)))
        self._workspace.announce("Question deleted. Undo brings it back.")

    def _merge(self) -> None:
        self._workspace.flush()
        dialog = load("evidence.merge_dialog:MergeDialog")(self._workspace, self.index, self.evidence.row, self)
        dialog.merged.connect(lambda row: self.evidence.go_to(row, 1, edit=True))
        dialog.open()


def _likelihood_width(hypothesis: Hypothesis, rows: Sequence[Evidence]) -> int:
    cells = (row.likelihoods.get(question_edits.likelihood_key(row, hypothesis), "") for row in rows)
    return _width(max(12, len(hypothesis.name) + 4), cells)


def _width(least: int, cells: Iterable[str]) -> int:
    return min(max([least, *map(len, cells)]) + 1, 21)


def _likelihood_path(hypothesis: Hypothesis, row: Evidence) -> Place:
    return ("likelihoods", question_edits.likelihood_key(row, hypothesis))
