"""Provides the base of the belief dialogs, and the edit that they and the form make."""

from collections.abc import Hashable
from typing import NamedTuple

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLineEdit, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement
from histprob_desktop.analysis.elicitation.formula_distribution import DistributionLike
from histprob_desktop.document.model import Variable
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.workspace import Workspace


class StatedBelief(NamedTuple):
    """Holds the belief that a dialog edits. Its `distribution` is None until that has been worked out."""

    variable: Variable
    statement: Statement
    distribution: DistributionLike | None = None


def set_formula(workspace: Workspace, name: str, label: str, formula: str, merge: Hashable = None) -> None:
    """Sets the formula of the variable `name`, if there still is one."""
    for index, variable in enumerate(workspace.document.variables):
        if variable.name == name:
            workspace.put(label, ("variables", index, "formula"), formula, merge)
            return


class BeliefDialog(Dialog):
    """The base of the belief dialogs, with their row of buttons."""

    help_page, dismiss = "beliefs", "Cancel"

    def __init__(self, parent: QWidget | None, title: str, size: tuple[int, int] | None = None) -> None:
        super().__init__(parent, title, size)
        self.box = ButtonRow(self, self.dismiss, self.help_page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keeps Enter in a field from closing the dialog, so that it can show what the new value does."""
        typing = isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox | QComboBox)
        if not (typing and event.key() in ENTER_KEYS):
            super().keyPressEvent(event)
