"""Provides the fields that describe a column: its name, what it holds, its era and its codes for missing values."""

from collections.abc import Sequence

from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from histprob_desktop.document import edits
from histprob_desktop.document.column_cells import ERA_LABELS, column_era_signs
from histprob_desktop.document.model import Table
from histprob_desktop.io.importing.options import LimitKind
from histprob_desktop.language.tokens import is_name, name_from
from histprob_desktop.problems import Place
from histprob_desktop.ui.tables.large_tables import cell_count, compute_with_progress
from histprob_desktop.ui.widgets.bound_fields import ElidedLineEdit
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.keys import ENTER_KEYS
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


class NameField(ElidedLineEdit):
    """Renames an axis, a table or a column everywhere, on Enter or on leaving."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self._bound: tuple[Place, str] | None = None
        self.setAccessibleName(name)
        self.setToolTip("How formulas refer to it. Renaming updates them all.")
        self.editingFinished.connect(self._commit)
        workspace.flush_requested.connect(self._commit)

    def bind(self, place: Place | None) -> None:
        bound = None if place is None else (place, edits.get(self._workspace.document, place).name)
        if bound != self._bound:
            self._bound = bound
            self.setText(bound[1] if bound else "")
            self.setCursorPosition(0)

    @Slot()
    def _commit(self) -> None:
        if self._bound is None or self.text() == self._bound[1]:
            return
        (place, old), typed, document = self._bound, self.text().strip(), self._workspace.document
        new = typed if is_name(typed) else name_from(typed)
        self.setText(old)
        cells = cell_count(*document.tables)
        renamed = compute_with_progress(
            self._workspace, self, "Renaming", cells, lambda: edits.rename(document, place, new)
        )
        if renamed:
            shown = (
                place[-2] == "columns" and self._workspace.selected == f"{edits.get(document, place[:2]).name}.{old}"
            )
            select = f"{edits.get(document, place[:2]).name}.{new}" if shown else None
            self._workspace.edit(f"Rename {old}", renamed, select=select)
