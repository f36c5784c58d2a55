"""The About box, and the licences behind it."""

import platform
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QWidget

from histprob_desktop import __version__
from histprob_desktop.resource_paths import RESOURCES
from histprob_desktop.ui.files.dialog_layout import lay_out_dialog
from histprob_desktop.ui.theme import MARGIN, SPACING, icon
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Space, hbox, vbox
from histprob_desktop.ui.workspace import Workspace

LICENCES = RESOURCES / "licences.txt"
"""Only a standalone app has this: otherwise each library is installed with its own."""
_ABOUT = (
    "For historians and archaeologists: state what you believe, see what follows, and weigh the evidence.",
    "It works offline. Your projects never leave this computer.",
)


def show_about(workspace: Workspace, parent: QWidget) -> None:
    AboutDialog(parent).open()


class AboutDialog(Dialog):
    """Shows the version and the libraries in use."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About HistProb")
        picture = QLabel()
        picture.setPixmap(icon("histprob").pixmap(96))
        self.details = PlainLabel(
            f"Built with Python {platform.python_version()}, Qt {qVersion()} (under the LGPL), "
            f"NumPy {version('numpy')}, SciPy {version('scipy')} and other open-source libraries.",
            "muted",
            wrap=True,
            selectable=True,
        )
        buttons = ButtonRow(self, "")
        close = buttons.add_main("Close", self.accept)
        if LICENCES.exists():
            buttons.add_other("Licences", lambda: LicencesDialog(LICENCES, self).open())

        title, about = PlainLabel(f"HistProb {__version__}", "title"), (PlainLabel(text, wrap=True) for text in _ABOUT)
        words = vbox(title, *about, self.details, Space(SPACING), buttons, spacing=SPACING)
        hbox((picture, 0, Qt.AlignmentFlag.AlignTop), (words, 1), parent=self, margins=2 * MARGIN, spacing=2 * MARGIN)
        self.resize(560, self.heightForWidth(560))
        close.setFocus()


class LicencesDialog(Dialog):
    """Shows the licences of the bundled libraries."""

    def __init__(self, path: Path, parent: QWidget) -> None:
        super().__init__(parent, "Licences", (780, 600))
        self.text = accessible(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Licences")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setPlainText(path.read_text(encoding="utf-8"))
        note = "The terms of the libraries that come with HistProb."
        lay_out_dialog(self, "Licences", note, [self.text], ButtonRow(self, "Close"))
