"""The buttons at the foot of a dialog."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton

from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.lazy_loading import load

_Role = QDialogButtonBox.ButtonRole


class ButtonRow(QDialogButtonBox):
    """Lays out buttons in the platform's order. `dismiss` names the one that acts as Escape, and "" leaves it out.

    With a `help_page`, Help and F1 open that page of the manual.
    """

    def __init__(self, dialog: QDialog, dismiss: str = "Cancel", help_page: str = "") -> None:
        super().__init__()
        self.setContentsMargins(0, SPACING // 2, 0, 0)
        if dismiss:
            self.addButton(button(dismiss, dialog.reject), _Role.RejectRole)
        if help_page:
            helper = button("Help", lambda: load("help.manual_window:show_help")(help_page, dialog))
            helper.setShortcut("F1")
            self.addButton(helper, _Role.HelpRole)

    def add_main(self, text: str, act: Callable[[], object]) -> QPushButton:
        """Adds the default button, which stands out and which Enter presses."""
        made = button(text, act, "primary")
        self.addButton(made, _Role.AcceptRole)
        made.setDefault(True)
        return made

    def add_other(self, text: str, act: Callable[[], object]) -> QPushButton:
        made = button(text, act)
        # The one role that every platform sets apart on the left.
        self.addButton(made, _Role.ResetRole)
        return made
