"""The field that finds words in a table's cells."""

from bisect import bisect_left, bisect_right

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from histprob_desktop.document.table_edits import cells_with
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.tables.grid import TableGrid
from histprob_desktop.ui.theme import icon
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.workspace import Workspace


class CellSearchField(QLineEdit):
    """Moves the grid's cursor to the cells that contain the typed words."""

    def __init__(self, workspace: Workspace, grid: TableGrid) -> None:
        super().__init__(placeholderText="Find", clearButtonEnabled=True)
        self._workspace, self._grid = workspace, grid
        self._step = 0
        self.setAccessibleName("Find in this table")
        self.setToolTip(tooltip("Enter goes to the next cell with these words, and Shift+Enter to the one before."))
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.setMaximumWidth(18 * self.fontMetrics().horizontalAdvance("0"))
        self._job = Job(workspace, self, urgent=True, finished=self._go)
        self.textEdited.connect(lambda: self._seek(0))
        workspace.document_changed.connect(self._job.cancel)
        grid.cells.modelReset.connect(self._job.cancel)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._seek(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._grid.setFocus()
        else:
            super().keyPressEvent(event)

    def _seek(self, step: int) -> None:
        """Goes to the next (1) or previous (-1) match. A `step` of 0 stays in the current cell if that matches."""
        table, wanted, self._step = self._grid.cells.table, self.text().strip(), step
        self._job.cancel()
        if wanted:
            self._job.start(lambda simulator, control: cells_with(table, wanted, control))

    @Slot(object)
    def _go(self, cells: list[tuple[int, int]]) -> None:
        if not cells:
            self._workspace.announce(f"No cell has “{self.text().strip()}”.")
            return
        here = self._grid.cell
        at = (bisect_right(cells, here) if self._step > 0 else bisect_left(cells, here) + self._step) % len(cells)
        self._grid.go_to(*cells[at])
        self._grid.scrollTo(self._grid.currentIndex(), TableGrid.ScrollHint.PositionAtCenter)
        self._workspace.announce(f"Match {at + 1:,} of {len(cells):,}.")
