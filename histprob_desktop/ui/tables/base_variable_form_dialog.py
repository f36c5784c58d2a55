"""Provides the base of the dialogs that write ordinary variables from a short form, beside a preview of the result."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.problems import UserError
from histprob_desktop.ui.tables.preview_chart import PreviewChart
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace


class IncompleteInput(UserError):
    """Raised when nothing is wrong, but a field is still to be filled in."""


class TemplateDialog(Dialog):
    """Previews what `build` returns after each `refresh`, and adds it to the model as one undoable edit."""

    help_page = "tables"
    marks_errors = True
    """Whether a `UserError` is shown as an error. If not, it only asks for what is still to be chosen."""

    def __init__(self, workspace: Workspace, parent: QWidget, title: str, size: tuple[int, int]) -> None:
        super().__init__(parent, title, size)
        self._workspace = workspace
        self.trial = PreviewChart(workspace)
        self.buttons = ButtonRow(self, help_page=self.help_page)
        self.ok = self.buttons.add_main("Add to the model", self._add)

    def build(self) -> AddedVariable:
        """Reads the form. Raises `IncompleteInput` while it is unfinished, and `UserError` if it is wrong."""
        raise NotImplementedError

    def show_preview(self) -> None:
        self.trial.try_out(self.build())

    def undo_label(self, name: str) -> str:
        return self.windowTitle()

    def lay_out(self, form: QWidget, digits: int) -> None:
        """Puts `form`, as wide as so many digits, to the left of the preview."""
        form.setFixedWidth(digits * self.fontMetrics().horizontalAdvance("0") + 40)
        vbox((hbox(form, (self.trial, 1)), 1), self.buttons, parent=self)

    @Slot()
    def refresh(self) -> None:
        try:
            self.show_preview()
        except UserError as error:
            self.trial.say(error.message, error=self.marks_errors and not isinstance(error, IncompleteInput))
            self.ok.setEnabled(False)
        else:
            self.ok.setEnabled(True)

    @Slot()
    def _add(self) -> None:
        document, name = self.build()
        self._workspace.edit(self.undo_label(name), document, select=name)
        self._workspace.reveal_variable(name)
        self.accept()
