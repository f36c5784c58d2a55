"""Edits the project's named periods, and what early, middle, late and circa mean."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QAbstractTableModel, QObject, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QMenu, QSpinBox, QTableView, QWidget

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.document.period_edits import conventions_of, with_periods
from histprob_desktop.document.period_presets import adopted, period_lists
from histprob_desktop.io.importing.table_reading import pasted_grid
from histprob_desktop.language.date_word_translation import normalise_spelling
from histprob_desktop.ui.tables.cells_model import describe_date
from histprob_desktop.ui.theme import MARGIN, SPACING, colours
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, hbox, vbox
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.widgets.read_only_table import ROOT, Index, set_up_table

_Role = Qt.ItemDataRole
_HEADINGS = ("Name", "Dates", "Read as", "Other names", "Regnal year 1", "Source")
_NAME, _DATES, _READ, _ALIASES, _YEAR_ONE, _SOURCE = range(6)
_TIPS = {
    _ALIASES: "Other spellings of the name, with semicolons between them",
    _YEAR_ONE: "When its first regnal year begins. With that, dates such as “3 Henry VIII” can be read.",
}
_PARTS = ("early", "middle", "late")


class _PeriodsModel(QAbstractTableModel):
    """Presents the named periods, with an empty row after the last for typing a new one."""

    edited = Signal(str, object)
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dating = Dating()

    def show(self, dating: Dating) -> None:
        before, after = len(self.dating.periods), len(dating.periods)
        if after > before:
            self.beginInsertRows(ROOT, before + 1, after)
        elif after < before:
            self.beginRemoveRows(ROOT, after + 1, before)
        self.dating = dating
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()
        self.dataChanged.emit(self.index(0, 0), self.index(after, _SOURCE))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.dating.periods) + 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role == _Role.ToolTipRole and section in _TIPS:
            return tooltip(_TIPS[section])
        return _HEADINGS[section] if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        fixed = index.column() == _READ or (index.row() == len(self.dating.periods) and index.column() != _NAME)
        return super().flags(index) if fixed else super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole, _Role.ForegroundRole):
            return None
        if index.row() >= len(self.dating.periods):
            if role == _Role.ForegroundRole:
                return QColor(colours().faint)
            return "New period" if role == _Role.DisplayRole and index.column() == _NAME else None
        period = self.dating.periods[index.row()]
        sound, said = describe_date(period.dates, conventions_of(self.dating))
        if role == _Role.ForegroundRole:
            return QColor(colours().muted if sound else colours().error) if index.column() == _READ else None
        texts = period.name, period.dates, said, "; ".join(period.aliases), period.year_one, "; ".join(period.sources)
        text = texts[index.column()]
        if role == _Role.ToolTipRole:
            return tooltip(text)
        return "cannot be read" if index.column() == _READ and not sound else text

    def setData(self, index: Index, value: object, role: int = _Role.EditRole) -> bool:
        text, row, periods = str(value or "").strip(), index.row(), list(self.dating.periods)
        if text == (self.data(index, _Role.EditRole) or "") or (index.column() == _NAME and not text):
            return False
        period = periods[row] if row < len(periods) else Period("")
        if index.column() == _NAME:
            if any(
                normalise_spelling(other.name) == normalise_spelling(text) for other in periods if other is not period
            ):
                self.refused.emit(f"“{text}” is in the list already. Change its dates there.")
                return False
            period = replace(period, name=text)
        elif index.column() == _DATES:
            period = replace(period, dates=text)
        elif index.column() == _ALIASES:
            period = replace(period, aliases=tuple(filter(None, map(str.strip, text.split(";")))))
        elif index.column() == _YEAR_ONE:
            if not describe_date(text, conventions_of(self.dating))[0]:
                self.refused.emit("Write the start of the first year as in 22 April 1509.")
                return False
            period = replace(period, year_one=text)
        else:
            period = replace(period, sources=(text,) if text else ())
        periods[row : row + 1] = [period]
        self.edited.emit("Edit a period", replace(self.dating, periods=tuple(periods)))
        return True


class PeriodsEditor(QWidget):
    """Shows the named periods as an editable table, above the settings for reading dates."""

    edited = Signal(str, object)
    """With a label for the undo step, and the new `Dating`."""

    def __init__(self) -> None:
        super().__init__()
        self.periods = _PeriodsModel(self)
        self.view = QTableView()
        self.view.setModel(self.periods)
        set_up_table(self.view, "Named periods", 10)
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.refusal = PlainLabel("", "error")
        self.shares = {part: [_spin(f"{part}: {end}", 100, "%") for end in ("from", "to")] for part in _PARTS}
        self.circa = _spin("circa: years added at each end", 10_000, " years")
        self.within = accessible(QLineEdit(placeholderText="e.g. 300 BC - AD 700"), "Limits of open dates")
        self.lists = QMenu(self)
        for ready in period_lists():
            add_action(self.lists, ready.title, partial(self._adopt, ready.periods))
        self.lists_button = button(
            "Add a ready list", lambda: None, tip="Reigns and dynasties, which you can then edit"
        )
        self.lists_button.setMenu(self.lists)
        self._lay_out()
        self.within.editingFinished.connect(self._set_within)
        self.periods.edited.connect(self.edited)
        self.periods.refused.connect(self.refusal.setText)
        for part, spins in self.shares.items():
            for spin in spins:
                spin.valueChanged.connect(partial(self._set_part, part))
        self.circa.valueChanged.connect(self._set_circa)
        QShortcut(QKeySequence.StandardKey.Delete, self.view, self._delete, context=Qt.ShortcutContext.WidgetShortcut)
        QShortcut(QKeySequence.StandardKey.Paste, self.view, self._paste, context=Qt.ShortcutContext.WidgetShortcut)

    def show_dating(self, dating: Dating) -> None:
        self.refusal.clear()
        self.periods.show(dating)
        self.within.setText(dating.within)
        shown = [(self.circa, dating.circa)]
        for part, (start, end) in self.shares.items():
            first, last = (round(100 * share) for share in getattr(dating, part))
            shown += [(start, first), (end, last)]
        for spin, value in shown:
            with QSignalBlocker(spin):
                spin.setValue(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keeps Enter in a field from closing the dialog that this may be in."""
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        top = hbox(
            PlainLabel("Named periods", "heading"),
            (self.refusal, 1),
            self.lists_button,
            icon_button("plus", "Add a period", self._add),
            icon_button("delete", "Delete the chosen periods", self._delete),
        )
        words = Grid(row_spacing=2, stretch=(0, 0, 0, 0, 1))
        words.setHorizontalSpacing(SPACING)
        for column, (part, spins) in enumerate(self.shares.items()):
            pair = hbox(spins[0], PlainLabel("–", "muted"), spins[1], spacing=2)
            for spin in spins:
                spin.setToolTip(tooltip(f"The share of a century or period that “{part}” stands for"))
            words.addWidget(PlainLabel(f"“{part.capitalize()}” is", "muted"), 0, column)
            words.addLayout(pair, 1, column)
        self.circa.setToolTip(tooltip("Years added at each end of a date with circa, c. or ca."))
        words.addWidget(PlainLabel("“Circa” adds", "muted"), 0, 3)
        words.addWidget(self.circa, 1, 3)
        limits = hbox(PlainLabel("Open dates (“after 212 AD”) stay within", "muted"), (self.within, 1))
        vbox(top, (self.view, 1), words, limits, parent=self, margins=0, spacing=5)

    def _add(self) -> None:
        # The button takes no focus, so a cell may still be open.
        self.view.setFocus()
        self.view.setCurrentIndex(self.periods.index(self.periods.rowCount() - 1, _NAME))
        self.view.edit(self.view.currentIndex())

    def _adopt(self, periods: tuple[Period, ...]) -> None:
        self.edited.emit("Add a list of periods", adopted(self.periods.dating, periods))

    def _delete(self) -> None:
        dating, rows = self.periods.dating, {index.row() for index in self.view.selectedIndexes()}
        kept = tuple(period for row, period in enumerate(dating.periods) if row not in rows)
        self.edited.emit("Delete periods", replace(dating, periods=kept))

    def _paste(self) -> None:
        """Pastes rows of a name and its dates, or of a name and its first and last years."""
        rows = [row for row in pasted_grid(QApplication.clipboard().text()).rows if row[0] and len(row) > 1]
        conventions = conventions_of(self.periods.dating)
        settled = {}
        for name, dates, *rest in rows:
            spanned = bool(rest and rest[0] and describe_date(rest[0], conventions)[0])
            settled[name] = f"{dates} to {rest[0]}" if spanned else dates
        if settled:
            self.edited.emit("Paste periods", with_periods(self.periods.dating, settled))
        else:
            self.refusal.setText("Copy two columns: names and their dates.")

    def _set_part(self, part: str, _: int) -> None:
        start, end = (spin.value() / 100 for spin in self.shares[part])
        if start < end:
            self.edited.emit(f"Change “{part}”", replace(self.periods.dating, **{part: (start, end)}))
        else:
            self.show_dating(self.periods.dating)
            self.refusal.setText(f"“{part.capitalize()}” must end after it starts.")

    @Slot()
    def _set_within(self) -> None:
        dating = replace(self.periods.dating, within=self.within.text().strip())
        if not describe_date(dating.within, conventions_of(dating))[0]:
            self.refusal.setText("Write the limits as in 300 BC - AD 700.")
        elif dating != self.periods.dating:
            self.edited.emit("Limit open dates", dating)

    @Slot(int)
    def _set_circa(self, years: int) -> None:
        self.edited.emit("Change “circa”", replace(self.periods.dating, circa=years))


def _spin(name: str, most: int, suffix: str) -> QSpinBox:
    spin = QSpinBox(maximum=most, suffix=suffix)
    spin.setMinimumWidth(spin.fontMetrics().horizontalAdvance(f"100{suffix}") + MARGIN)
    spin.setKeyboardTracking(False)
    spin.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return accessible(spin, name)
