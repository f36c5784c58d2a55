"""The Tables tab: the project's axes and tables, one at a time, and how its dates are read."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QStackedLayout, QStackedWidget, QTabBar, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Axis, Dating, Document, Table
from histprob_desktop.document.period_axis_fitting import date_columns
from histprob_desktop.document.table_edits import new_table
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.tables.year_field import DEFAULT_YEAR_AXIS
from histprob_desktop.ui.theme import MARGIN, SPACING, icon, set_role
from histprob_desktop.ui.widgets.buttons import icon_button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import accessible, caption
from histprob_desktop.ui.widgets.layouts import Stretch, container, hbox, stacked, vbox
from histprob_desktop.ui.widgets.lazy_loading import LazyPage, load, run_command
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.workspace import Workspace

_PAGES = {"axes": "axis_page:AxisPage", "tables": "table_page:TablePage", "dating": "date_definitions_page:DatesPage"}


class _Entry(NamedTuple):
    part: str
    """The section of the document that holds the item."""
    at: int
    key: str
    """An identity that survives renaming."""
    title: str


class TablesPanel(Panel):
    """Shows a tab for each table and axis, and one for the reading of dates."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._entries: list[_Entry] = []
        self._entry: _Entry | None = None
        self._dates_wanted = False
        self.tabs = accessible(QTabBar(expanding=False, elideMode=Qt.TextElideMode.ElideNone), "Axes and tables")
        self._pages = {part: LazyPage(partial(self._make, page)) for part, page in _PAGES.items()}
        self.add_button = accessible(QPushButton(icon("plus"), "Add   "), "Add an axis or a table")
        self.duplicate_button = icon_button("duplicate", "Duplicate this axis or table", self.duplicate)
        self.delete_button = icon_button("delete", "Delete this axis or table", self.delete)
        self._import = partial(run_command, "tables.import_dialog:import_table", workspace, self)
        self._paste = partial(run_command, "tables.import_dialog:paste_table", workspace, self)
        self._chart_finds = partial(run_command, "tables.finds_chart_dialog:chart_finds", workspace, self)
        self.blank = EmptyState(
            "Work row by row",
            "A table holds regions, sites or dated finds, and its cells may be beliefs. "
            "You can drop a spreadsheet here, or paste one.",
            [
                ("Import a table…", self._import),
                ("Chart dated finds…", self._chart_finds),
                ("New table", self.add_table),
            ],
        )
        self.timeless = EmptyState(
            "Work through time",
            "An axis of years lets a quantity change, such as a population or a treasury that grows year by year.",
            [("Build a stock that grows…", self.build_stock), ("New axis of years", self.add_axis)],
        )
        set_role(self.timeless.buttons[0], "")
        self._lay_out()
        QShortcut(QKeySequence.StandardKey.Paste, self.blank, self._paste)
        self.tabs.currentChanged.connect(self._switch_page)
        workspace.document_changed.connect(self._refresh)
        self._refresh()

    @property
    def page(self) -> Any:
        return self._entry and self._pages[self._entry.part].content

    @property
    def help_page(self) -> str:
        return self.page.help_page if self.page else "tables"

    def add_axis(self) -> None:
        self._add("axes", "year", lambda name: replace(DEFAULT_YEAR_AXIS, name=name), ())

    def build_stock(self) -> None:
        run_command("tables.series_dialogs:StockDialog", self._workspace, self)

    def add_table(self) -> None:
        self._add("tables", "table", new_table, ("name",))

    def duplicate(self) -> None:
        self._workspace.flush()
        if entry := self._entry:
            document = edits.duplicate(self._workspace.document, (entry.part, entry.at))
            self._workspace.edit(f"Duplicate {entry.title}", document)
            self.reveal((entry.part, entry.at + 1, "name"))

    def delete(self) -> None:
        self._workspace.flush()
        if entry := self._entry:
            document = edits.delete(self._workspace.document, (entry.part, entry.at))
            self._workspace.edit(f"Delete {entry.title}", document)
            self._workspace.announce(f"Deleted {entry.title}. Undo brings it back.")

    def reveal(self, place: Place, span: Span | None = None) -> None:
        if place[0] == "dating":
            self._dates_wanted, place = True, ("dating", 0, *place[1:])
            self._refresh()
        if (entry := next((each for each in self._entries if each[:2] == place[:2]), None)) is not None:
            self.tabs.setCurrentIndex(self._entries.index(entry))
            self._pages[entry.part].content.reveal(place[2:], span)

    def focusInEvent(self, event: QFocusEvent) -> None:
        (self.tabs if self._entries else self.blank.buttons[0]).setFocus()

    def _lay_out(self) -> None:
        menu = QMenu(self)
        for text, act in (
            ("&Import a table…", self._import),
            ("&Paste as a new table…", self._paste),
            ("New &table", self.add_table),
            ("New &axis of years", self.add_axis),
            ("Named p&eriods", partial(self.reveal, ("dating",))),
            ("Chart dated &finds…", self._chart_finds),
            ("&Order and phases…", self._order_events),
            ("Build a &stock that grows…", self.build_stock),
        ):
            add_action(menu, text, act)
        menu.insertSeparator(menu.actions()[4])
        self.add_button.setMenu(menu)
        tools = self.add_button, self.duplicate_button, self.delete_button
        top = hbox((self.tabs, 1), *tools, margins=(6, 4, MARGIN, 0), spacing=4)
        # A page is built when it is first shown, so none of them may be the first.
        self._stack = stacked(QStackedWidget(), QWidget(), *self._pages.values())
        self._filled = container(vbox(top, (self._stack, 1), margins=0, spacing=0))
        self._start = container(vbox(Stretch(2), self.blank, self.timeless, Stretch(3), margins=0, spacing=2 * SPACING))
        self._states = stacked(QStackedLayout(self), self._start, self._filled)

    def _add(self, part: str, name: str, make: Callable[[str], Axis | Table], field: Place) -> None:
        self._workspace.flush()
        document = self._workspace.document
        item = make(edits.fresh_name(document, name))
        self._workspace.edit(f"Add {item.name}", edits.insert(document, (part,), item))
        self.reveal((part, len(getattr(document, part)), *field))

    @Slot()
    def _refresh(self) -> None:
        entries, shown = _entries(self._workspace.document, self._dates_wanted), self._chosen()
        known = [(entry.part, entry.key) for entry in entries]
        current = known.index((shown.part, shown.key)) if shown and (shown.part, shown.key) in known else None
        if entries != self._entries:
            at = min(max(self.tabs.currentIndex(), 0), len(entries) - 1) if current is None else current
            self._entries = entries
            with QSignalBlocker(self.tabs):
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for entry in entries:
                    self.tabs.addTab(caption(entry.title))
                self.tabs.setCurrentIndex(at)
        self._bind()

    @Slot()
    def _switch_page(self) -> None:
        # What was being typed belongs to the page that is being left.
        self._workspace.flush()
        self._bind()

    def _chosen(self) -> _Entry | None:
        return self._entries[self.tabs.currentIndex()] if self._entries else None

    def _bind(self) -> None:
        before, entry = self._entry, self._chosen()
        self._entry = entry
        if before and (entry is None or entry.part != before.part):
            self._pages[before.part].content.bind(None)
        self._states.setCurrentWidget(self._filled if entry else self._start)
        if entry:
            self._pages[entry.part].content.bind(entry.at)
            self._stack.setCurrentWidget(self._pages[entry.part])
            for made in (self.duplicate_button, self.delete_button):
                made.setEnabled(entry.part != "dating")

    def _order_events(self) -> None:
        table = self._entry.at if self._entry and self._entry.part == "tables" else None
        run_command("chronology.event_order_dialog:order_events", self._workspace, self, table)

    def _make(self, page: str) -> QWidget:
        return load(f"tables.{page}")(self._workspace)


def _entries(document: Document, dates_wanted: bool) -> list[_Entry]:
    entries = [
        _Entry(part, at, stream_key(item), item.name)
        for part in ("tables", "axes")
        for at, item in enumerate(getattr(document, part))
    ]
    if (dates_wanted and entries) or document.dating != Dating() or date_columns(document):
        entries.append(_Entry("dating", 0, "", "Dates"))
    return entries
