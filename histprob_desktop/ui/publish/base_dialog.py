"""The dialog parts and checks that writing a report and exporting data share."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QButtonGroup, QDialog, QLayout, QMessageBox, QRadioButton, QWidget

from histprob_desktop.io.publishing_checks import require_content, require_no_errors
from histprob_desktop.problems import UserError
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, caption
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.message_boxes import tell
from histprob_desktop.ui.workspace import Workspace


def check_publishable(workspace: Workspace, parent: QWidget, title: str) -> bool:
    """Returns whether the model can be published, and if not tells the user why before a file is chosen."""
    workspace.flush()
    try:
        require_content(workspace.document)
        require_no_errors(workspace.run.problems if workspace.run and not workspace.stale else ())
    except UserError as error:
        tell(parent, title, error.message)
        return False
    return True


class RadioGroup(QWidget):
    """Shows radio buttons under a heading, and remembers the last choice under `key`."""

    def __init__(self, heading: str, key: str, options: Mapping[str, str]) -> None:
        super().__init__()
        self._key, self.group = f"publish/{key}", QButtonGroup(self)
        self.buttons = {value: QRadioButton(caption(text)) for value, text in options.items()}
        self.setAccessibleName(heading)
        layout = vbox(PlainLabel(heading, "heading"), parent=self, margins=(0, SPACING // 2, 0, 0))
        for made in self.buttons.values():
            self.group.addButton(made)
            layout.addWidget(made)
        self.buttons.get(str(QSettings().value(self._key)), self.group.buttons()[0]).setChecked(True)
        self.group.buttonClicked.connect(self._remember)

    @property
    def value(self) -> str:
        return next(value for value, made in self.buttons.items() if made.isChecked())

    def _remember(self) -> None:
        QSettings().setValue(self._key, self.value)


class PublishDialog(QDialog):
    """Shows `parts` above a Save button."""

    def __init__(self, parent: QWidget, title: str, *parts: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        box = ButtonRow(self, help_page="publishing")
        self.save = box.add_main("Save…", self.accept)
        layout = vbox(*parts, box, parent=self, margins=MARGIN + 6, spacing=MARGIN)
        layout.addStrut(440)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)


def offer_to_open(parent: QWidget, title: str, path: Path, *remarks: str) -> None:
    text = "\n\n".join([f"Saved “{path.name}” in {path.parent}.", *remarks])
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, buttons.Open | buttons.Close, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.Open)
    if box.exec() == buttons.Open:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    box.deleteLater()
