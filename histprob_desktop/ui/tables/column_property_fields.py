"""Provides the fields that describe a column: its name, what it holds, its era and its codes for missing values."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from histprob_desktop.document import edits
from histprob_desktop.document.missing_codes_and_eras import ERA_LABELS, column_era_signs
from histprob_desktop.document.model import Table
from histprob_desktop.io.importing.options_and_preview import LimitKind
from histprob_desktop.language.tokens import is_name, name_from
from histprob_desktop.problems import Place
from histprob_desktop.ui.tables.background_table_work import cell_count, compute_with_progress
from histprob_desktop.ui.widgets.bound_fields import RenameField
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.workspace import Workspace

TYPES = {"formula": "Numbers or beliefs", "text": "Text", "date": "Dates"}
LIMITS: dict[LimitKind, str] = {
    "absolute": "Absolute: never outside them",
    "plausible": "Plausible: inside them 9 times in 10",
}


class EraComboBox(ValueComboBox):
    """Chooses the era of a column's dates that state none."""

    def __init__(self) -> None:
        super().__init__("Years are", ERA_LABELS.items())
        self.setPlaceholderText("Choose…")
        self.setToolTip(tooltip("How a date without an era, such as 450 or 5th c., is read in this column"))

    def show_era(self, table: Table, at: int) -> None:
        signs = column_era_signs(table, at)
        self.choose(table.columns[at].era or signs.headed or "CE")
        if signs.doubt and not table.columns[at].era:
            self.setCurrentIndex(-1)


class MissingCodesField(QLineEdit):
    """Edits the cells that count as empty in a column. `edited` is emitted with them on Enter or on leaving."""

    edited = Signal(tuple)

    def __init__(self) -> None:
        super().__init__(placeholderText="e.g. -999; 0")
        self.setAccessibleName("Codes for missing")
        self.setToolTip(tooltip("Cells that count as empty in this column, with semicolons between them"))
        self.editingFinished.connect(self.commit)

    def show_codes(self, codes: Sequence[str]) -> None:
        self.setText("; ".join(codes))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keeps Enter from closing the dialog that this may be in."""
        super().keyPressEvent(event)
        if event.key() in ENTER_KEYS:
            event.accept()

    @Slot()
    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            codes = (code.strip() for code in self.text().replace(", ", ";").split(";"))
            self.edited.emit(tuple(dict.fromkeys(filter(None, codes))))


class NameField(RenameField):
    """Renames an axis, a table or a column everywhere."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.setToolTip("How formulas refer to it. Renaming updates them all.")

    def rename(self, place: Place, old: str, typed: str) -> None:
        document, new = self._workspace.document, typed if is_name(typed) else name_from(typed)
        cells, work = cell_count(*document.tables), partial(edits.rename, document, place, new)
        if renamed := compute_with_progress(self._workspace, self, "Renaming", cells, work):
            owner = edits.get(document, place[:2]).name
            shown = place[-2] == "columns" and self._workspace.selected == f"{owner}.{old}"
            self._workspace.edit(f"Rename {old}", renamed, select=f"{owner}.{new}" if shown else None)
