"""The form under the grid that edits the current column and offers actions on it."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.missing_codes_and_eras import column_era_signs, date_pair
from histprob_desktop.document.model import Dating, Table
from histprob_desktop.document.period_axis_fitting import unread_rows
from histprob_desktop.document.renaming_in_formulas import mentions
from histprob_desktop.document.table_edits import empty_rows, key_index
from histprob_desktop.io.importing.belief_columns import range_rows
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.tables.background_table_work import MAX_SYNC_CELLS
from histprob_desktop.ui.tables.column_property_fields import LIMITS, TYPES, EraComboBox, MissingCodesField, NameField
from histprob_desktop.ui.tables.edit_menu_actions import TableCommands
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.bound_fields import LineField
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.captioned_row import captioned_row, show_captioned
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.flow_row import FlowRow, discard
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.notice_card import notice_card
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_PAUSE_MS = 400
"""The delay before a long column is summarised, so as not to compete with the run and painting that an edit starts."""


class ColumnSummary(NamedTuple):
    """Holds the counts of a column's empty cells, ranges and unreadable dates."""

    empty: int = 0
    ranges: int = 0
    first_range: str = ""
    unread: int = 0
    era_doubt: str = ""


class ColumnEditor(QWidget):
    """Edits the name, type, unit or era, label and missing-value codes of the current column."""

    summarised = Signal(object)

    def __init__(self, workspace: Workspace, commands: TableCommands) -> None:
        super().__init__()
        self._workspace, self._commands = workspace, commands
        self._subject: tuple[Table, int, Dating] | None = None
        self._summary, self._used = ColumnSummary(), False
        self.cards: list[QWidget] = []
        self.name = NameField(workspace, "Column")
        self.type = ValueComboBox("Holds", TYPES.items())
        self.unit = LineField(workspace, "Unit")
        self.label = LineField(workspace, "Label", "For charts")
        self.era = EraComboBox()
        self.missing = MissingCodesField()
        self.key = QCheckBox("Use as row names")
        self.key.setToolTip(tooltip('The key: its cells label the rows in charts, and pick one, as in area["Italy"].'))
        self.show_button = button("Show", self._show, tip="Show each row's value or belief in the Result tab")
        self.sum_button = button("Sum this column", commands.sum_column, tip="Add a variable for its total")
        self.beliefs_button = button(
            "Beliefs from three columns…", commands.make_beliefs, tip="From least, most likely and greatest values"
        )
        self.finds_button = button("Chart finds per period…", self._chart_finds)
        self._for_numbers = FlowRow((self.show_button, self.sum_button, self.beliefs_button))
        actions = hbox(self.key, (self._for_numbers, 1), self.finds_button, Stretch(), spacing=MARGIN)
        fields = (self.name, self.type, self.unit, self.era, self.label, self.missing)
        self._fields = captioned_row(*zip(fields, (4, 5, 3, 3, 4, 3), strict=True))
        self._layout = vbox(self._fields, actions, parent=self, margins=(MARGIN, SPACING, MARGIN, 4))
        show_captioned(self._fields, {self.era: False})
        self._visible_job = VisibleJob(workspace, self, self._prepare, urgent=True, finished=self._receive_summary)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._visible_job.refresh)
        workspace.selection_changed.connect(self._refresh_cards)
        self.type.chosen.connect(self._retype)
        self.era.chosen.connect(lambda: self._set_era(self.era.value))
        self.missing.edited.connect(self._set_missing)
        workspace.flush_requested.connect(self.missing.commit)
        self.key.clicked.connect(self._use_as_key)

    def bind(self, at: int | None) -> None:
        """Shows the column at index `at` of the current table, or nothing."""
        place = None if at is None else ("tables", self._commands.index, "columns", at)
        self.setEnabled(place is not None)
        self.name.bind(place)
        for field, name in ((self.unit, "unit"), (self.label, "label")):
            field.bind(place and (*place, name))
        before, self._subject = self._subject, None
        if at is not None:
            table = self._commands.table
            self._subject = table, at, self._workspace.document.dating
            kind = table.columns[at].type
            self.type.choose(kind)
            show_captioned(self._fields, {self.unit: kind != "date", self.era: kind == "date"})
            if kind == "date":
                self.era.show_era(table, at)
            if not self.missing.isModified():
                self.missing.show_codes(table.columns[at].missing)
            self.key.setChecked(key_index(table) == at)
            self._show_number_buttons()
            self.finds_button.setVisible(kind != "formula" and any(column.type == "date" for column in table.columns))
        if _summary_key(before) != _summary_key(self._subject):
            if _summary_key(before)[1:] != _summary_key(self._subject)[1:]:
                self._show_cards(ColumnSummary())
            if self._subject and len(self._subject[0].rows) > MAX_SYNC_CELLS:
                self._visible_job.job.cancel()
                self._pause.start()
            else:
                self._visible_job.refresh()

    def _prepare(self) -> Work | None:
        subject = self._subject
        return subject and (lambda simulator, control: _summarise(*subject, control))

    @Slot(object)
    def _receive_summary(self, summary: ColumnSummary) -> None:
        self._show_cards(summary)
        self.summarised.emit(summary)

    def _show_cards(self, summary: ColumnSummary) -> None:
        used = bool(summary.empty) and self._is_used()
        if (summary, used) == (self._summary, self._used):
            return
        discard(self.cards)
        self._summary, self._used, self.cards = summary, used, []
        self._show_number_buttons()
        if used and not summary.ranges:
            text = f"This column is empty in {count_text(summary.empty, 'row')}. An empty cell never counts as 0."
            commands = self._commands
            self.cards.append(
                notice_card(text, [("Fill with 0", commands.fill_empty), ("Delete the rows", commands.delete_empty)])
            )
        if summary.ranges:
            text = f"There are ranges, such as {summary.first_range}, in {count_text(summary.ranges, 'row')}. "
            offers = [(label, partial(self._commands.settle_ranges, kind)) for kind, label in LIMITS.items()]
            self.cards.append(notice_card(text + "What kind of limits?", offers))
        if summary.era_doubt:
            text = f"In which era are this column's years? It may not be AD: {summary.era_doubt}."
            self.cards.append(
                notice_card(text, [(era, partial(self._set_era, era)) for era in ("BCE", "cal BP", "CE")])
            )
        elif summary.unread:
            text = f"The dates in {count_text(summary.unread, 'row')} cannot be read yet."
            self.cards.append(notice_card(text, [("Settle them", partial(self._workspace.reveal, ("dating",)))]))
        for made in self.cards:
            self._layout.insertWidget(2, made)

    def _show_number_buttons(self) -> None:
        """Hides the buttons for numbers while there are ranges to settle, since that offer needs their room."""
        self._for_numbers.setVisible(self.type.value == "formula" and not self._summary.ranges)

    def _is_used(self) -> bool:
        """Returns whether the column is in use, and no formula sees to its empty cells."""
        name, variables = self._commands.column_name, self._workspace.document.variables
        formulas = [variable.formula for variable in variables if mentions(variable.formula, name)]
        handled = any(f"{function}({name}" in text for function in ("known", "fill") for text in formulas)
        return not handled and (self._workspace.selected == name or bool(formulas))

    @Slot()
    def _refresh_cards(self) -> None:
        if self._subject is not None and not self._visible_job.due:
            self._show_cards(self._summary)

    @Slot()
    def _retype(self) -> None:
        commands, kind = self._commands, self.type.value
        hidden = kind != "formula" and self._workspace.selected == commands.column_name
        self._workspace.put(
            "Change what the column holds", (*commands.column_place, "type"), kind, select="" if hidden else None
        )

    def _set_era(self, era: str) -> None:
        """Sets the era of the column, and of its partner if one holds first and the other last dates."""
        document, (*columns, at) = self._workspace.document, self._commands.column_place
        for each in date_pair(self._commands.table.columns, int(at)) or (at,):
            document = edits.put(document, (*columns, each, "era"), era)
        self._workspace.edit("Change the era", document)

    @Slot(tuple)
    def _set_missing(self, codes: tuple[str, ...]) -> None:
        if self._subject is not None:
            place = "tables", self._commands.index, "columns", self._subject[1], "missing"
            self._workspace.put("Change the codes for missing", place, tuple(codes))

    @Slot(bool)
    def _use_as_key(self, wanted: bool) -> None:
        self.key.setChecked(not wanted)
        self._commands.use_as_key(wanted)

    def _show(self) -> None:
        self._workspace.select(self._commands.column_name)

    def _chart_finds(self) -> None:
        load("tables.finds_chart_dialog:chart_finds")(self._workspace, self, table=self._commands.index)


def _summary_key(subject: tuple[Table, int, Dating] | None) -> tuple[object, ...]:
    """Returns what a column's summary depends on, the rows first."""
    if subject is None:
        return ()
    table, at, dating = subject
    column = table.columns[at]
    return id(table.rows), table.name, column.name, column.type, column.era, column.missing, dating


def _summarise(table: Table, at: int, dating: Dating, control: TaskContext) -> ColumnSummary:
    if table.columns[at].type != "formula":
        # From a column of text too, which is where the cursor is in a catalogue that has just been imported.
        is_open = table.columns[at].type == "date" and not table.columns[at].era
        doubt = column_era_signs(table, at).doubt if is_open else ""
        return ColumnSummary(unread=unread_rows(table, dating, control), era_doubt=doubt)
    ranges = range_rows(table, at)
    return ColumnSummary(len(empty_rows(table, at)), len(ranges), table.rows[ranges[0]][at] if ranges else "")
