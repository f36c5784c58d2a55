"""The page that edits one table, with its cells above and the current column below."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Place, Problem, Span
from histprob_desktop.ui.tables.cell_search import CellSearchField
from histprob_desktop.ui.tables.column_editor import ColumnEditor, ColumnSummary
from histprob_desktop.ui.tables.column_property_fields import NameField
from histprob_desktop.ui.tables.edit_menu_actions import TableCommands
from histprob_desktop.ui.tables.grid import TableGrid
from histprob_desktop.ui.theme import MARGIN, SPACING, icon, set_role
from histprob_desktop.ui.widgets.bound_fields import LineField
from histprob_desktop.ui.widgets.buttons import button, menu_button
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import container, hbox, vbox
from histprob_desktop.ui.widgets.notice_card import notice_card
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.workspace import Workspace

_MAX_AUTO_SHOWN_ROWS = 2000
"""The most rows of a column whose result is computed just because the cursor is in it."""
_PROMPTS = {
    "formula": "Type a number, a belief such as pert(1, 2, 4), or a formula. Or paste from a spreadsheet.",
    "text": "Type, or paste from a spreadsheet.",
    "date": "Type a date, such as AD 117-138 or 2nd c. BC.",
}


class TablePage(Panel):
    """Shows a table's grid, its current column's editor, and their notes."""

    help_page = "tables"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._bound = self._binding = False
        self._column: int | None = None
        self._follow_cursor = False
        self._status_text = ""
        self.name = set_role(NameField(workspace, "Name of the table"), "title")
        self.size_label = PlainLabel("", "muted")
        self.grid = TableGrid("Cells", workspace)
        self.search = CellSearchField(workspace, self.grid)
        self.status = PlainLabel("", "muted")
        self.commands = TableCommands(workspace, self.grid)
        self.sorted_card = notice_card(
            "Sorted on screen only. Formulas go by the row numbers.",
            [("Back to the table’s order", lambda: self.grid.sort(())), ("Keep this order", self.commands.keep_order)],
            "card",
        )
        self.column = ColumnEditor(workspace, self.commands)
        self.column_notes = RationaleEditor(workspace)
        self.label = LineField(workspace, "Label of the table", "How reports describe this table")
        self.notes = RationaleEditor(workspace)
        self.tabs = accessible(QTabBar(expanding=False), "About this column and table")
        self._pages: list[QWidget] = [self.column]
        self._lay_out()
        self._watch = ProblemWatcher(workspace, self)
        self._watch.changed.connect(self._mark)
        self.grid.moved.connect(self._move)
        self.grid.order_changed.connect(lambda: self.sorted_card.setVisible(bool(self.grid.order)))
        self.grid.find_asked.connect(self._find)
        self.grid.horizontalHeader().sectionClicked.connect(self._show_column)
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._rename_column)
        self.commands.column_added.connect(self._rename_column)
        self.column.summarised.connect(self._follow)
        for field in (self.name, self.column.name):
            field.returnPressed.connect(self.grid.setFocus)

    def bind(self, index: int | None) -> None:
        place = None if index is None else ("tables", index)
        self._bound = index is not None
        self.name.bind(place)
        self.label.bind(place and (*place, "label"))
        self.notes.bind(place)
        if index is not None:
            document = self._workspace.document
            table, self.commands.index = document.tables[index], index
            self._binding = True
            self.grid.show_table(table, document.dating)
            self._binding = False
            self.size_label.setText(count_text(len(table.rows), "row"))
        self._watch.watch(place)
        self._refresh()

    def reveal(self, within: Place, span: Span | None) -> None:
        match within:
            case ("rows", int(row), int(column)):
                self.grid.reveal(row, column, span)
            case ("columns", int(column), *_):
                self.grid.reveal(0, column, None)
            case ("name",):
                self.name.setFocus()
                self.name.selectAll()
            case _:
                self.grid.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._elide_status()

    def _lay_out(self) -> None:
        top = hbox((self.name, 2), (self.search, 1), margins=(MARGIN - 4, 0, MARGIN, 0))
        for text, act in (("Row", self._add_row), ("Column", self.commands.add_column)):
            made = accessible(button(text, act), f"Add a {text.lower()}")
            made.setIcon(icon("plus"))
            top.addWidget(made)
        top.addWidget(menu_button("Sorting, rows, columns and the clipboard", self.commands.menu))
        self.tabs.addTab("Column")
        for title, widgets in (("Column notes", [self.column_notes]), ("Table notes", [self.label, self.notes])):
            page = container(vbox(*widgets, margins=(MARGIN, SPACING, MARGIN, 4)))
            page.setFixedHeight(9 * self.fontMetrics().height())
            page.hide()
            self.tabs.addTab(title)
            self._pages.append(page)
        self.tabs.currentChanged.connect(self._switch_page)
        self.status.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        titles = hbox((self.tabs, 1), self.size_label, margins=(4, 0, MARGIN, 0))
        cells = self.sorted_card, (self.grid, 1), self.status
        vbox(top, *cells, titles, *self._pages, parent=self, margins=(0, SPACING, 0, 0), spacing=4)
        self.sorted_card.hide()

    @Slot(int)
    def _switch_page(self, at: int) -> None:
        """Shows one page, which, unlike a tab widget's, takes only the height that it needs."""
        for page in self._pages:
            page.setVisible(page is self._pages[at])

    def _refresh(self) -> None:
        columns = self.grid.cells.table.columns if self._bound else ()
        row, at = self.grid.cell
        self._column = at if columns else None
        self.column.bind(self._column)
        self.column_notes.bind(self.commands.column_place if columns else None)
        severity, message = self.grid.cells.cell_status(row, at) if columns else ("", "Add a column, or paste a table.")
        if not message and not self.grid.currentIndex().data(Qt.ItemDataRole.EditRole):
            message = _PROMPTS[columns[at].type]
        self._status_text = " ".join(message.split())
        self._elide_status()
        self.status.setToolTip(tooltip(message))
        set_role(self.status, "error" if severity == "error" else "notice" if severity else "muted")

    def _elide_status(self) -> None:
        room = self.width() - 2 * MARGIN
        self.status.setText(self.fontMetrics().elidedText(self._status_text, Qt.TextElideMode.ElideRight, room))

    @Slot()
    def _move(self) -> None:
        if not self._binding and self._bound:
            self._follow_cursor |= self.grid.cell[1] != self._column
            self._refresh()

    @Slot(object)
    def _mark(self, problems: Sequence[Problem]) -> None:
        self.grid.cells.mark(problems)
        self._refresh()

    @Slot(object)
    def _follow(self, summary: ColumnSummary) -> None:
        """Shows the cursor's column as the result, unless a variable is on show, whose change the user is watching."""
        wanted = self._follow_cursor and self._workspace.variable is None
        if wanted and not summary.empty and 0 < len(self.commands.table.rows) <= _MAX_AUTO_SHOWN_ROWS:
            self._follow_cursor = False
            if self.grid.state() != self.grid.State.EditingState:
                self._show_column(self.grid.cell[1])

    @Slot(int)
    def _show_column(self, at: int) -> None:
        table = self.commands.table
        if table.columns[at].type == "formula" and len(table.rows) <= _MAX_AUTO_SHOWN_ROWS:
            self._workspace.select(f"{table.name}.{table.columns[at].name}")

    @Slot()
    def _rename_column(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.column.name.setFocus()
        self.column.name.selectAll()

    @Slot()
    def _find(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _add_row(self) -> None:
        if self.commands.table.columns:
            self._workspace.flush()
            self.grid.reveal(len(self.commands.table.rows), 0, None)
            self.grid.edit(self.grid.currentIndex())
