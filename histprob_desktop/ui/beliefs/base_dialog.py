"""Lets the belief form and its dialogs change the selected variable."""

from collections.abc import Hashable

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLineEdit, QWidget

from histprob_desktop.ui.widgets.button_row import ButtonRow
from histprob_desktop.ui.widgets.dialog import Dialog
from histprob_desktop.ui.widgets.keys import ENTER_KEYS
from histprob_desktop.ui.workspace import Workspace


def set_formula(workspace: Workspace, name: str, label: str, formula: str, merge: Hashable = None) -> None:
    """Does nothing if there is no longer a variable called `name`."""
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
        """Enter in a field shows what the new value does, and does not close the dialog."""
        typing = isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox | QComboBox)
        if not (typing and event.key() in ENTER_KEYS):
            super().keyPressEvent(event)
