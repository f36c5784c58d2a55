"""The editing commands for the table on show, with their menu and shortcuts."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from histprob_desktop.document import edits, row_number_reference_upkeep, table_edits, total_stock_curve_templates
from histprob_desktop.document.model import Column, Document, Table
from histprob_desktop.io.importing.belief_columns import BeliefConversion, ranges_to_beliefs
from histprob_desktop.io.importing.options_and_preview import MAX_CELLS, MAX_COLUMNS, LimitKind
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Place, UserError
from histprob_desktop.ui.tables.background_table_work import cell_count, compute_with_progress
from histprob_desktop.ui.tables.grid import TableGrid
from histprob_desktop.ui.variables.spreadsheet_row_conversion import sheet_text
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.menu_actions import ContextMenu
from histprob_desktop.ui.widgets.message_boxes import ask, tell
from histprob_desktop.ui.workspace import Workspace

_Key = QKeySequence.StandardKey
_MAX_LISTED = 8


class TableCommands(QObject):
    """Applies each command to the current table as one undoable edit."""

    column_added = Signal()

    def __init__(self, workspace: Workspace, grid: TableGrid) -> None:
        super().__init__(grid)
        self.index = 0
        """Of the table."""
        self.menu = ContextMenu(grid, lambda: grid.cells.table.columns)
        self._workspace, self._grid = workspace, grid
        self.menu.add("Cu&t", self.cut, _Key.Cut)
        self.menu.add("&Copy", self.copy, _Key.Copy)
        self.menu.add("Copy the whole table, with &headings", self.copy_table)
        self.menu.add("&Paste", self.paste, _Key.Paste, always=True)
        self.menu.add("Cl&ear", self.clear, "Del", "Backspace")
        self.menu.add("&Fill down", self.fill_down, "Ctrl+D")
        self.menu.addSeparator()
        self.menu.add("&Insert rows above", self.insert_rows, "Ctrl++", "Ctrl+=")
        self.menu.add("&Delete rows", self.delete_rows, "Ctrl+-")
        self.menu.add("S&ort by this column, rising", partial(self.sort_rows, falling=False))
        self.menu.add("Sort by this column, falling", partial(self.sort_rows, falling=True))
        self.menu.addSeparator()
        self.menu.add("&Add a column", self.add_column, always=True)
        self.menu.add("Move the column &left", partial(self.move_column, -1), "Alt+Left")
        self.menu.add("Move the column &right", partial(self.move_column, 1), "Alt+Right")
        self.menu.add("Delete the colu&mn", self.delete_column)
        self.menu.addSeparator()
        self.menu.add("&Sum this column", self.sum_column)
        self.menu.add("Make &beliefs from three columns…", self.make_beliefs)
        self.menu.add("Measure ine&quality…", self.measure_inequality)
        grid.cells.typed.connect(self._type)
        for part in (grid.horizontalHeader(), grid.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.horizontalHeader().customContextMenuRequested.connect(self._pop_up_for_column)
        grid.verticalHeader().customContextMenuRequested.connect(self._pop_up_for_row)

    @property
    def table(self) -> Table:
        return self._workspace.document.tables[self.index]

    @property
    def column_place(self) -> Place:
        return "tables", self.index, "columns", self._grid.cell[1]

    @property
    def column_name(self) -> str:
        return f"{self.table.name}.{self.table.columns[self._grid.cell[1]].name}"

    def copy(self) -> bool:
        table, blocks = self._grid.cells.table, self._grid.blocks()
        cells = sum(len(block.rows) * len(block.columns) for block in blocks)
        return self._copy(cells, lambda: sheet_text(table_edits.cells_in(table, blocks)))

    def copy_table(self) -> None:
        table = self._grid.cells.table
        if self._copy(cell_count(table), lambda: sheet_text([[c.name for c in table.columns], *table.rows])):
            self._workspace.announce(f"Copied {count_text(len(table.rows), 'row')}.")

    def cut(self) -> None:
        if self.copy():
            self.clear()

    def clear(self) -> None:
        self._fill("Clear cells", "")

    def fill_down(self) -> None:
        self._change("Fill down", partial(table_edits.fill_down, blocks=self._grid.blocks()))

    def paste(self) -> None:
        text, table, blocks = QApplication.clipboard().text(), self.table, self._grid.blocks()
        if not text:
            self._workspace.announce("There is nothing to paste. Copy some cells in your spreadsheet first.")
        elif (table_edits.is_blank(table) or not table.columns) and "\t" in text and "\n" in text.strip():
            load("tables.import_dialog:paste_table")(self._workspace, self._grid, replacing=self.index)
        elif blocks and not {"\t", "\n"} & set(text.rstrip("\r\n")):
            self._fill("Paste", _cells_of(text)[0][0])
        else:
            top, left = (blocks[0].rows.start, blocks[0].columns.start) if blocks else self._grid.cell
            self._change("Paste", partial(_pasted, top=top, left=left, text=text), len(text) // 4)

    def insert_rows(self) -> None:
        rows = max((block.rows for block in self._grid.blocks()), key=len, default=None)
        at, number = (rows.start, len(rows)) if rows else (len(self.table.rows), 1)
        at = len(self.table.rows) if self._grid.order else at
        self._move_rows("Insert rows", partial(table_edits.insert_rows, at=at, number=number), at)

    def delete_rows(self) -> None:
        if rows := table_edits.rows_in(blocks := self._grid.blocks()):
            top = min(block.rows.start for block in blocks)
            self._delete(set(map(self._grid.cells.source_row, rows)), top)

    def _delete(self, rows: set[int], then_row: int) -> None:
        order, label, size = self._grid.order, f"Delete {count_text(len(rows), 'row')}", len(self.table.rows)
        if self._move_rows(label, partial(table_edits.delete_rows, rows=rows), then_row) and order:
            places = {old: new for new, old in enumerate(row for row in range(size) if row not in rows)}
            self._grid.sort([places[row] for row in order if row in places])

    def sort_rows(self, *, falling: bool) -> None:
        """Sorts the rows on screen only, so that no figure changes."""
        self._workspace.flush()
        table, at, dating = self.table, self._grid.cell[1], self._workspace.document.dating
        work = partial(table_edits.sorted_order, table, at, dating, falling=falling)
        if order := compute_with_progress(self._workspace, self._grid, "Sorting", cell_count(table), work):
            self._grid.sort(order)
            self._grid.go_to(0, at)

    def keep_order(self) -> None:
        """Puts the table itself in the order on screen, after asking if that can change a figure."""
        self._workspace.flush()
        document, order, title = self._workspace.document, self._grid.order, "Keep this order"
        work = partial(row_number_reference_upkeep.effect_of_reordering, document, self.table)
        effect = compute_with_progress(self._workspace, self._grid, title, cell_count(*document.tables), work)
        if effect is None or (effect and ask(self._grid, f"{title}?", effect, ["Renumber the rows"]) is None):
            return
        if self._move_rows("Sort rows", partial(table_edits.in_order, order=order), 0):
            self._grid.sort(())

    def fill_empty(self) -> None:
        self._change("Fill empty cells", partial(table_edits.fill_empty, column=self._grid.cell[1], text="0"))

    def delete_empty(self) -> None:
        self._delete(set(table_edits.empty_rows(self.table, self._grid.cell[1])), 0)

    def add_column(self) -> None:
        columns, (row, at) = ("tables", self.index, "columns"), self._grid.cell
        at = min(at + 1, len(self.table.columns))
        column = Column(edits.fresh_name(self._workspace.document, "column", columns))
        if self._edit("Add a column", lambda document: edits.insert(document, (*columns, at), column)):
            self._grid.go_to(row, at)
            self.column_added.emit()

    def move_column(self, step: int) -> None:
        (row, at), place = self._grid.cell, self.column_place
        if 0 <= at + step < len(self.table.columns):
            self._edit("Move the column", lambda document: edits.move(document, place, at + step))
            self._grid.go_to(row, at + step)

    def delete_column(self) -> None:
        name, place = self.column_name, self.column_place
        select = "" if self._workspace.selected == name else None
        if self._grid.cell[1] != table_edits.key_index(self.table) or self._confirm_key_change(None):
            self._edit(f"Delete {name}", lambda document: edits.delete(document, place), select=select)

    def use_as_key(self, wanted: bool) -> None:
        self._workspace.flush()
        column = self._grid.cell[1] if wanted else None
        if self._confirm_key_change(column):
            place, table = ("tables", self.index), self.table
            self._edit("Change the row names", lambda old: edits.put(old, place, table_edits.with_key(table, column)))

    def sum_column(self) -> None:
        at = self._grid.cell[1]
        if self.table.columns[at].type != "formula":
            self._workspace.announce("Only a column of numbers or beliefs can be summed.")
            return
        document, name = total_stock_curve_templates.add_total(self._workspace.document, self.index, at)
        self._workspace.edit(f"Add {name}", document, select=name)
        self._workspace.announce(f"Added {name} = {document.variables[-1].formula} to Variables.")

    def settle_ranges(self, limits: LimitKind) -> None:
        self._reshape("Make beliefs of ranges", partial(ranges_to_beliefs, column=self._grid.cell[1], limits=limits))

    def measure_inequality(self) -> None:
        load("tables.inequality_dialog:measure_inequality")(self._workspace, self._grid, self.index)

    def make_beliefs(self) -> None:
        dialog = load("tables.belief_column_dialog:ThreeColumnsDialog")(self.table, self._grid)
        dialog.agreed.connect(self._add_beliefs)
        dialog.open()

    @Slot(object)
    def _add_beliefs(self, reshape: Callable[[Table], BeliefConversion]) -> None:
        if self._reshape("Add a column of beliefs", reshape):
            self._grid.reveal(0, len(self.table.columns) - 1, None)

    def _reshape(self, label: str, reshape: Callable[[Table], BeliefConversion]) -> bool:
        table = self.table
        done = compute_with_progress(self._workspace, self._grid, label, cell_count(table), lambda: reshape(table))
        if done is None:
            return False
        self._workspace.put(label, ("tables", self.index), done.table)
        made = f"{count_text(done.changed, 'row')} got a belief or a value."
        if done.skipped:
            reasons = [f"Row {row + 1:,}: {done.skipped[row]}" for row in list(done.skipped)[:_MAX_LISTED]]
            more = [f"…and {len(done.skipped) - _MAX_LISTED:,} more."] * (len(done.skipped) > _MAX_LISTED)
            tell(self._grid, label, "\n".join([f"{made} These are left for you to mend:", "", *reasons, *more]))
        else:
            self._workspace.announce(made)
        return True

    @Slot(int, int, str)
    def _type(self, row: int, column: int, text: str) -> None:
        table = table_edits.paste(self.table, self._grid.cells.source_row(row), column, [[text]])
        self._workspace.put("Edit a cell", ("tables", self.index), table)

    def _move_rows(self, label: str, move: Callable[[Table], Table], then_row: int) -> bool:
        at, key, column = self.index, self.table.key, self._grid.cell[1]

        def edit(document: Document) -> Document:
            document = row_number_reference_upkeep.with_row_numbers_as_key(document, at)
            return edits.put(document, ("tables", at), move(document.tables[at]))

        if done := self._edit(label, edit, cell_count(*self._workspace.document.tables) - cell_count(self.table)):
            self._grid.go_to(then_row, column)
            if self.table.key != key:
                self._workspace.announce(
                    f"The new column “{self.table.key}” keeps each row's old number, since a formula picks rows by it."
                )
        return done

    def _confirm_key_change(self, column: int | None) -> bool:
        document, table = self._workspace.document, self.table
        pick = compute_with_progress(
            self._workspace,
            self._grid,
            "Checking the formulas",
            cell_count(*document.tables),
            lambda: row_number_reference_upkeep.diverted_pick(document, table, table_edits.with_key(table, column)),
        )
        if not pick:
            return pick is not None
        text = f"{pick[:200]} picks a row by a number. After this change, the same number can mean another row."
        return ask(self._grid, "Change the row names?", text, ["Change them"]) is not None

    def _fill(self, label: str, text: str) -> None:
        self._change(label, partial(table_edits.fill, blocks=self._grid.blocks(), text=text))

    def _copy(self, cells: int, write: Callable[[], str]) -> bool:
        if text := compute_with_progress(self._workspace, self._grid, "Copying", cells, write):
            QApplication.clipboard().setText(text)
        return bool(text)

    def _change(self, label: str, change: Callable[[Table], Table], more_cells: int = 0) -> bool:
        """Applies a change that is given in terms of the rows on screen."""
        at, order = self.index, self._grid.order

        def edit(old: Document) -> Document:
            changed = change(table_edits.in_order(old.tables[at], order))
            return edits.put(old, ("tables", at), table_edits.out_of_order(changed, order))

        return self._edit(label, edit, more_cells)

    def _edit(
        self, label: str, edit: Callable[[Document], Document], more_cells: int = 0, select: str | None = None
    ) -> bool:
        self._workspace.flush()
        before, cells = self._workspace.document, cell_count(self.table) + more_cells
        if document := compute_with_progress(self._workspace, self._grid, label, cells, lambda: edit(before)):
            self._workspace.edit(label, document, select=select)
        return document is not None

    @Slot(QPoint)
    def _pop_up_for_column(self, position: QPoint) -> None:
        if (at := self._grid.columnAt(position.x())) >= 0:
            self._grid.selectColumn(at)
        self.menu.popup(self._grid.horizontalHeader().mapToGlobal(position))

    @Slot(QPoint)
    def _pop_up_for_row(self, position: QPoint) -> None:
        row = self._grid.rowAt(position.y())
        if row >= 0 and not any(row in block.rows for block in self._grid.blocks()):
            self._grid.selectRow(row)
        self.menu.popup(self._grid.verticalHeader().mapToGlobal(position))


def _cells_of(text: str) -> Sequence[Sequence[str]]:
    # Here, since loading the readers of files would hold up the opening of the Tables tab.
    from histprob_desktop.io.importing.table_reading import pasted_grid

    return pasted_grid(text).rows or [[""]]


def _pasted(table: Table, top: int, left: int, text: str) -> Table:
    cells = _cells_of(text)
    width = max(len(table.columns), left + len(cells[0]))
    if width > MAX_COLUMNS or width * max(len(table.rows), top + len(cells)) > MAX_CELLS:
        raise UserError(f"A table may have {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Paste only what you need.")
    return table_edits.paste(table, top, left, cells)
