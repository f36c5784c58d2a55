"""The fields that say where a chronology's events come from: a table's columns, or a list of names."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QHeaderView, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from histprob_desktop.beliefs.calibration_curves import CURVES
from histprob_desktop.document.chronology_events import DatedRows, NamedEvent, NamedEvents
from histprob_desktop.document.model import Document, Table, Variable
from histprob_desktop.io.importing.event_column_detection import likely_dating
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.buttons import icon_button
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, vbox
from histprob_desktop.ui.widgets.read_only_table import set_up_table

_KINDS = {
    "radiocarbon": ("Radiocarbon ages", "Age BP", "Its error"),
    "dates": ("Catalogue dates or ranges", "Date, or first year", "Last year"),
    "years": ("Years, or beliefs about them", "Year", ""),
}
_DATES_TIP = "Such as 1200-1300 CE, after 1066, a century, a named period, or an age (2450±30 BP). It may be empty."


def add_row(form: QFormLayout, *fields: QWidget) -> PlainLabel:
    """Adds fields to a form, under the accessible name of the first, and returns that label."""
    row = hbox(*((field, 0 if isinstance(field, PlainLabel) else 1) for field in fields))
    label = PlainLabel(fields[0].accessibleName())
    label.setFixedWidth(18 * label.fontMetrics().horizontalAdvance("0"))
    form.addRow(label, row)
    return label


class ColumnFields(QWidget):
    """Chooses the columns that date a table's rows."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._index, self._table = 0, Table("")
        self.kind = ValueComboBox("Dated by", [(kind, texts[0]) for kind, texts in _KINDS.items()])
        self.first, self.second = ValueComboBox("Age BP"), ValueComboBox("Its error")
        self.curve = ValueComboBox("Curve", [(name, f"{each.label}: {each.suits}") for name, each in CURVES.items()])
        self.offset = accessible(QSpinBox(minimum=-5000, maximum=5000), "Local offset ΔR")
        self.offset_error = accessible(QSpinBox(maximum=5000, prefix="± "), "Error of the offset")
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._labels = [add_row(self._form, box) for box in (self.kind, self.first, self.second, self.curve)]
        add_row(self._form, self.offset, self.offset_error)
        for box in (self.kind, self.first, self.second, self.curve):
            box.chosen.connect(self._change)
        for spin in (self.offset, self.offset_error):
            spin.valueChanged.connect(self._change)

    def show_table(self, document: Document, index: int) -> None:
        self._index, self._table = index, document.tables[index]
        kind, first, second, curve = likely_dating(document, self._table)
        columns = [(at, column.label or column.name) for at, column in enumerate(self._table.columns)]
        self.first.offer([(None, "Choose a column…"), *columns])
        self.second.offer([(None, "None"), *columns])
        for box, value in ((self.kind, kind), (self.first, first), (self.second, second), (self.curve, curve)):
            box.choose(value)
        self._show_fields()

    def events(self, phase: int | None) -> DatedRows:
        if self.first.value is None:
            raise UserError("Choose the column that holds the dates.")
        marine = not CURVES[self.curve.value].atmospheric
        offset = (self.offset.value(), self.offset_error.value()) if marine else (0, 0)
        chosen = self.kind.value, self.first.value, self.second.value
        return DatedRows(self._index, *chosen, phase, self.curve.value, offset)

    @Slot()
    def _change(self) -> None:
        self._show_fields()
        self.changed.emit()

    def _show_fields(self) -> None:
        measured = self.kind.value == "radiocarbon"
        for row, (box, name) in enumerate(zip((self.first, self.second), _KINDS[self.kind.value][1:], strict=True), 1):
            self._labels[row].setText(name)
            box.setAccessibleName(name or "Unused column")
            self._form.setRowVisible(row, bool(name))
        self._form.setRowVisible(3, measured)
        self._form.setRowVisible(4, measured and not CURVES[self.curve.value].atmospheric)


class _Grid(QTableWidget):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes Enter to mean the next event. It would otherwise close the dialog."""
        if event.key() in ENTER_KEYS:
            # Later, since the cell's editor has yet to hand over its text.
            QTimer.singleShot(0, self, lambda: self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), 0))
        else:
            super().keyPressEvent(event)


class NamedEventsGrid(QWidget):
    """Lists events with their dates and phases. The last row is empty, for one more."""

    changed = Signal()

    def __init__(self, dates: Sequence[Variable]) -> None:
        super().__init__()
        self.grid = _Grid(0, 3)
        set_up_table(self.grid, "Events", 8)
        self.grid.setHorizontalHeaderLabels(["Event", "Dates, if known", "Phase"])
        self.grid.setToolTip(tooltip(_DATES_TIP))
        self.grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Fixed)
        self.grid.setColumnWidth(2, 9 * self.fontMetrics().horizontalAdvance("0"))
        tools = vbox(
            icon_button("up", "Move the event up", lambda: self._move(-1)),
            icon_button("down", "Move the event down", lambda: self._move(1)),
            icon_button("delete", "Leave the event out", lambda: self._move(None)),
            Stretch(),
        )
        hbox((self.grid, 1), tools, parent=self, margins=0)
        self._show([NamedEvent(each.label or each.name, each.formula, "", each.name) for each in dates])
        self.grid.setCurrentCell(len(dates), 0)
        self.grid.itemChanged.connect(self._edit)

    def events(self) -> NamedEvents:
        entries = [entry for entry in self._entries() if any(entry)]
        if nameless := next((entry for entry in entries if not entry.label), None):
            raise UserError(f"Give a name to the event that has “{nameless.dates or nameless.phase}”.")
        return NamedEvents(tuple(entries))

    def _entries(self) -> list[NamedEvent]:
        rows = ([self.grid.item(row, column) for column in range(3)] for row in range(self.grid.rowCount()))
        return [
            NamedEvent(a.text().strip(), b.text().strip(), c.text().strip(), a.data(Qt.ItemDataRole.UserRole))
            for a, b, c in rows
            if a and b and c
        ]

    def _show(self, entries: Sequence[NamedEvent]) -> None:
        self.grid.setRowCount(0)
        for entry in (*entries, NamedEvent("")):
            self._append(entry)

    def _append(self, entry: NamedEvent) -> None:
        blocked, row = self.grid.blockSignals(True), self.grid.rowCount()
        self.grid.insertRow(row)
        for column, text in enumerate(entry[:3]):
            item = QTableWidgetItem(text)
            item.setData(Qt.ItemDataRole.UserRole, entry.variable)
            if entry.variable and column < 2:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                item.setToolTip(tooltip("This belief is in the project already. Change it under Variables."))
            self.grid.setItem(row, column, item)
        self.grid.blockSignals(blocked)

    @Slot()
    def _edit(self) -> None:
        if any(self._entries()[-1]):
            self._append(NamedEvent(""))
        self.changed.emit()

    def _move(self, by: int | None) -> None:
        entries, row = self._entries()[:-1], self.grid.currentRow()
        if 0 <= row < len(entries):
            entry, row = entries.pop(row), max(row + (by or 0), 0)
            if by:
                entries.insert(row, entry)
            self._show(entries)
            self.grid.setCurrentCell(min(row, len(entries) - bool(by)), 0)
            self.changed.emit()
