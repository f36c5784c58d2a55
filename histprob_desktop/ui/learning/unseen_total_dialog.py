"""Provides the dialog that estimates a total which was not all seen."""

import re

from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.analysis.learning.unseen_total_templates import draft_dies, draft_two_lists
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.learning.base_dialog import Drafter, LearningDialog
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.layouts import add_fields
from histprob_desktop.ui.workspace import Workspace

_INTRODUCTION = "The more often the same ones turn up again, the fewer can have been missed."
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.\s]\d{3})+")
_METHODS = {"total": "Two lists that overlap", "dies": "The dies in a sample of coins"}
_FIELDS = {"total": ("On the first list", "On the second list", "On both lists"), "dies": ("Coins", "Different dies")}


class CountingDialog(LearningDialog):
    """Asks for the counts of two lists and their overlap, or of coins and their dies."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, "How many were there?", _INTRODUCTION)
        self.method = ValueComboBox("From", _METHODS.items())
        self.counts = {
            method: [accessible(QLineEdit(), title) for title in titles] for method, titles in _FIELDS.items()
        }
        fields = [field for each in self.counts.values() for field in each]
        add_fields(self.form, self.method, *fields)
        self.method.chosen.connect(self.refresh)
        for field in fields:
            field.textEdited.connect(self.refresh)
        self.finish_form(self.method, *fields)

    def suggested_name(self) -> str:
        return edits.fresh_name(self._workspace.document, self.method.value)

    def drafter(self, document: Document, name: str) -> Drafter:
        for method, fields in self.counts.items():
            for field in fields:
                self.form.setRowVisible(field, method == self.method.value)
        counts = [_count(field) for field in self.counts[self.method.value]]
        write = draft_two_lists if self.method.value == "total" else draft_dies
        return lambda simulator, control: write(document, name, *counts)


def _count(field: QLineEdit) -> int:
    if not (typed := field.text().strip()):
        raise UserError("Type the counts on the left.")
    # In a count, a comma or a point before three digits can only mark thousands.
    number = read_number(re.sub(r"\D", "", typed) if _GROUPED.fullmatch(typed) else typed)
    if number is None or number % 1 or not 0 <= number <= 1e9:
        raise UserError(f"“{field.accessibleName()}” needs a whole number, from 0 to a billion.")
    return int(number)
