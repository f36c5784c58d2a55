"""Provides the field for a year and its era."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.document.model import Axis
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.number_literals import ERAS, read_literal
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.layouts import hbox

YEAR_UNITS = {"year": "BCE and CE", "BC/AD": "BC and AD", "cal BP": "cal BP"}
DEFAULT_YEAR_AXIS = Axis("year", "1 CE", "200 CE")
"""The years that a new axis has until the user changes them."""


class YearField(QWidget):
    """Edits a number, with its era beside it for a calendar. An era may also be typed: `31 BC`, `AD 14`, `-31`."""

    changed = Signal()
    """The year has been entered, or its era chosen."""
    edited = Signal()
    """The same, and also after each key."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.figures = accessible(QLineEdit(), name)
        self.figures.setMinimumWidth(56)
        self.era = ValueComboBox(f"{name}: era", [(era, era) for era in ("BCE", "CE")])
        self.era.setMinimumContentsLength(1)
        self.era.setFixedWidth(self.fontMetrics().horizontalAdvance("BCE") + 40)
        self.setFocusProxy(self.figures)
        hbox((self.figures, 1), self.era, parent=self, margins=0, spacing=3)
        self.figures.editingFinished.connect(self.commit)
        self.era.chosen.connect(self.changed)
        self.changed.connect(self.edited)
        self.figures.textEdited.connect(self.edited)

    def text(self) -> str:
        typed = self.figures.text().strip()
        figures, era = split_era(typed)
        if self.era.isHidden() or era:
            return f"{figures} {era}".strip()
        if typed[:1] in ("-", "−") and typed[1:].isdecimal():
            return f"{typed[1:]} BCE"
        return f"{typed} {self.era.value}" if typed.isdecimal() else typed

    def show_text(self, text: str, calendar: bool = True) -> None:
        figures, era = split_era(text)
        self.era.setVisible(calendar)
        if era or not self.figures.text():
            self.era.choose(era or "CE")
        if figures != self.figures.text():
            self.figures.setText(figures)

    @Slot()
    def commit(self) -> None:
        if self.figures.isModified():
            self.figures.setModified(False)
            text = self.text()
            self.show_text(text, not self.era.isHidden() or bool(split_era(text)[1]))
            self.changed.emit()


def split_era(text: str) -> tuple[str, str]:
    """Returns a year's figures and its era, or `text` and "" if it has no era."""
    try:
        year = read_literal(text)
    except UserError:
        return text, ""
    if year and year.suffix == "cal BP":
        year = read_literal(literal(year.value, "year"))
    return (year.figures, year.suffix) if year and year.suffix in ERAS else (text, "")
