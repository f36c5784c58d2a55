"""Lists the dates that cannot be read, grouped by spelling, so that each is defined once."""

from heapq import nsmallest

from PySide6.QtCore import QEvent, QObject, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from histprob_desktop.document.model import Dating
from histprob_desktop.document.period_axis_fitting import UnreadSpelling
from histprob_desktop.document.period_edits import conventions_of, with_periods
from histprob_desktop.document.period_presets import PeriodList, adopted, period_lists
from histprob_desktop.language.date_parser import OPEN
from histprob_desktop.language.date_term_evaluation import NO_ERA
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.ui.tables.cells_model import describe_date
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.key_constants import ENTER_KEYS
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable

_LISTED = 6
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class UnreadDates(QWidget):
    """Lets the user give years to each spelling that cannot be read, or mark it as undated."""

    edited = Signal(str, object)
    """With a label for the undo step, and the new `Dating`."""

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[UnreadSpelling] = []
        self._dating = Dating()
        self.heading = PlainLabel("", "heading", wrap=True)
        self.listing = ReadOnlyTable("Dates that cannot be read", [0, 2], 3)
        self.listing.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.means = accessible(QLineEdit(placeholderText="Its years, such as 323-31 BC"), "What this spelling means")
        self.feedback = PlainLabel("", "muted", wrap=True)
        self.settle_button = button("Settle", self._settle, tip="Read this spelling as these years in every row")
        self.undated_button = button("Mark as undated", self._mark_undated, tip="Its rows are left out of counts")
        self.rest_button = button("Mark the rest as undated", self._mark_rest, "link", "Their rows are left out")
        self.list_button = button("", self._adopt_list, "link", "Adds its periods, which you can then edit")
        self.list_button.hide()
        self._list: PeriodList | None = None
        top = hbox((self.heading, 1), self.rest_button)
        entry = hbox(PlainLabel("It means"), self.means, self.settle_button, self.undated_button)
        offer = self.list_button, 0, Qt.AlignmentFlag.AlignLeft
        vbox(top, (self.listing, 1), entry, self.feedback, offer, parent=self, margins=0, spacing=5)
        self.means.installEventFilter(self)
        self.means.textChanged.connect(self._check)
        self.listing.chosen.connect(self._check)
        self.listing.clicked.connect(lambda: self.means.setFocus())

    def show_groups(self, groups: list[UnreadSpelling], dating: Dating) -> None:
        self.groups, self._dating = groups, dating
        rows = count_text(sum(group.size for group in groups), "row")
        self.heading.setText(f"{count_text(len(groups), 'spelling')} to settle, in {rows}")
        self.listing.fill(["Spelling", "Rows", "Why"], [(g.text, f"{g.size:,}", _why(g)) for g in groups])
        if groups and self.listing.row is None:
            self.listing.selectRow(0)
        self._check()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter settles, and does not close the dialog that this may be in. The arrows choose another spelling."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        key = Qt.Key(event.key())
        if key in _STEPS:
            self.listing.selectRow(min(max((self.listing.row or 0) + _STEPS[key], 0), len(self.groups) - 1))
        elif key in ENTER_KEYS:
            self.settle_button.click()
        else:
            return False
        return True

    @property
    def _group(self) -> UnreadSpelling | None:
        row = self.listing.row
        return None if row is None or row >= len(self.groups) else self.groups[row]

    @Slot()
    def _check(self) -> None:
        group, typed = self._group, self.means.text().strip()
        sound, said = describe_date(typed, conventions_of(self._dating))
        self.settle_button.setEnabled(bool(group and typed and sound))
        self.undated_button.setEnabled(group is not None)
        if group is None or not typed:
            self._offer_list(group)
            said = _describe_rows(group) if group else ""
            if group and _why(group) == OPEN:
                said += " To settle all open dates at once, give their limits under Named periods."
            elif group and _why(group) == NO_ERA:
                said += " In the Tables tab, click the column, let it hold Dates, and choose under “Years are”."
        elif sound:
            said = f"“{group.text[:60]}” will be read as {said}."
        set_role(self.feedback, "muted" if sound else "notice").setText(said.partition(" Rewrite it")[0])

    def _offer_list(self, group: UnreadSpelling | None) -> None:
        """Offers the ready list of periods, if there is one, with which the spelling can be read."""

        def reads(ready: PeriodList) -> bool:
            return bool(group and describe_date(group.text, conventions_of(adopted(self._dating, ready.periods)))[0])

        self._list = next(filter(reads, period_lists()), None) if group and _why(group) not in (OPEN, NO_ERA) else None
        self.list_button.setText(f"Use the ready list that has it: {self._list.title}" if self._list else "")
        self.list_button.setVisible(self._list is not None)

    def _adopt_list(self) -> None:
        if self._list:
            self.edited.emit("Add a list of periods", adopted(self._dating, self._list.periods))

    def _settle(self) -> None:
        self._give(self.means.text().strip())

    def _mark_undated(self) -> None:
        self._give("")

    def _give(self, dates: str) -> None:
        if group := self._group:
            dating = with_periods(self._dating, {group.text: dates})
            self.means.clear()
            self.means.setFocus()
            # At once, so that a quick second click meets the next spelling.
            self.show_groups([other for other in self.groups if other is not group], dating)
            self.edited.emit("Settle a date", dating)

    def _mark_rest(self) -> None:
        undated = dict.fromkeys((group.text for group in self.groups), "")
        self.edited.emit("Mark dates as undated", with_periods(self._dating, undated))


def _describe_rows(group: UnreadSpelling) -> str:
    table, rows = next(iter(group.rows.items()))
    first = [str(row + 1) for row in nsmallest(_LISTED, rows)]
    more = f" and {group.size - len(first):,} more" if group.size > len(first) else ""
    return f"In {table}, {'row' if group.size == 1 else 'rows'} {', '.join(first)}{more}."


def _why(group: UnreadSpelling) -> str:
    return group.message.rpartition("cannot be read: ")[2].partition(". Rewrite it")[0]
