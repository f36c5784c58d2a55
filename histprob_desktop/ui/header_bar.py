"""The strip above the panels: the project's title and notes, and the settings of the run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from histprob_desktop.ui.run_settings_bar import SettingsBar
from histprob_desktop.ui.theme import SPACING, set_role
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.bound_fields import LineField, TextField
from histprob_desktop.ui.widgets.buttons import icon_button
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace


class Header(QWidget):
    """Shows the project's title, the run's settings and the Notes button."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.title = set_role(LineField(workspace, "Project title", "Give the project a title"), "title")
        self.title.bind(("title",))
        self.title.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.title.returnPressed.connect(self.title.clearFocus)
        self.notes = icon_button("notes", "Project title and notes", self.edit_notes)
        self.notes.setText("Notes")
        self.notes.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.settings = SettingsBar(workspace)
        hbox((self.title, 1), self.settings, self.notes, parent=self, margins=(2, 0, 0, 0), spacing=SPACING)

    def edit_notes(self) -> None:
        NotesDialog(self._workspace, self).open()


class NotesDialog(Dialog):
    """Edits the project's title and notes."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Project title and notes", (600, 420))
        self.title = LineField(workspace, "Project title")
        self.title.bind(("title",))
        self.notes = TextField(workspace, "Project notes", "The question, the approach, and what is left to do.")
        self.notes.bind(("notes",))
        buttons = ButtonRow(self, "Close")
        vbox(PlainLabel("Title", "muted"), self.title, PlainLabel("Notes", "muted"), self.notes, buttons, parent=self)
        (self.notes if workspace.document.title else self.title).setFocus()
