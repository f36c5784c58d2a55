"""Shows the run's settings, in the window's header."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Slot
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QToolButton, QWidget

from histprob_desktop.document.model import MAX_SEED
from histprob_desktop.document.validation import check_settings
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.run_status import RunStatus
from histprob_desktop.ui.widgets.bound_fields import ProjectUndoFilter
from histprob_desktop.ui.widgets.buttons import menu_button
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import hbox
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.workspace import Workspace

_THOUSANDS = re.compile(r"\d{1,3}([,.'\s]\d{3})+")
_SAMPLING = {
    "latin": ("Spread the scenarios evenly", "Latin hypercube sampling: steadier figures, and the default."),
    "random": ("Draw the scenarios at random", "Simple random sampling."),
}


def read_count(text: str) -> int:
    """Parses a whole number. A count has no decimals, so "50,000" and "50.000" are both fifty thousand."""
    text = re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text
    number = int(text) if text.isdecimal() and len(text) < 30 else read_number(text)
    if number is None or number != round(number):
        raise UserError(f"“{text}” is not a whole number. Type one such as 50,000 or 2M.")
    return round(number)


def read_level(text: str) -> float:
    number = read_number(text)
    if number is not None and "%" not in text and number > 1:
        number = round(number / 100, 12)
    if number is None or not 0 < number < 1:
        raise UserError(f"“{text}” cannot be the interval. Type a percentage above 0 and below 100, such as 90%.")
    return number


class SettingsBar(QWidget):
    """Edits the number of scenarios, the interval, the seed and the sampling method."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.activity = RunStatus(workspace)
        self._layout = hbox(self.activity, parent=self, margins=0)
        self.draws = _choice([f"{count:,}" for count in (10_000, 50_000, 200_000, 1_000_000, 10_000_000)], 10)
        self.interval = _choice(["80%", "90%", "95%", "99%"], 5)
        self.seed = QLineEdit()
        self.seed.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 5) + 16)
        self._fields: dict[str, QLineEdit] = {}
        for field, name, widget, read, tip in (
            ("draws", "Scenarios", self.draws, read_count, "How many possible pasts to draw (Monte Carlo iterations)."),
            ("interval", "Interval", self.interval, read_level, "The probability in the credible interval. Type any."),
            ("seed", "Seed", self.seed, read_count, "Starts the random numbers. The same seed gives the same figures."),
        ):
            self._add_field(field, name, widget, read, tip)
        self._layout.addWidget(self._more())
        workspace.document_changed.connect(self._refresh)
        self._refresh()

    def _add_field(
        self, field: str, name: str, widget: QComboBox | QLineEdit, read: Callable[[str], float], tip: str
    ) -> None:
        label = PlainLabel(name, "muted")
        self._layout.addSpacing(6)
        for part in (label, widget):
            part.setToolTip(tooltip(tip))
            self._layout.addWidget(part)
        widget.setAccessibleName(name)
        line = widget.lineEdit() if isinstance(widget, QComboBox) else widget
        assert line is not None
        self._fields[field] = line
        ProjectUndoFilter(line)
        commit = partial(self._commit, field, name.lower(), read)
        line.editingFinished.connect(commit)
        if isinstance(widget, QComboBox):
            widget.activated.connect(lambda: commit())

    def _more(self) -> QToolButton:
        menu = QMenu(self)
        self.until_stable = add_action(
            menu,
            "Run until the figures are stable",
            lambda: self._change("when the run ends", until_stable=self.until_stable.isChecked()),
            tip="Runs more scenarios than stated if the digits shown for the outputs need them.",
            checkable=True,
        )
        self.next_seed = add_action(
            menu,
            "Try another seed",
            lambda: self._change("seed", seed=self._workspace.document.settings.seed % MAX_SEED + 1),
            tip="Shows how little the figures owe to the luck of the draw.",
        )
        menu.addSeparator()
        group = QActionGroup(menu)
        self.sampling = {
            method: group.addAction(
                add_action(menu, text, partial(self._change, "sampling", sampling=method), tip=tip, checkable=True)
            )
            for method, (text, tip) in _SAMPLING.items()
        }
        return menu_button("More settings for the run", menu)

    def _commit(self, field: str, name: str, read: Callable[[str], float]) -> None:
        try:
            if self._fields[field].text() != self._texts()[field]:
                self._change(name, **{field: read(self._fields[field].text().strip())})
        except UserError as error:
            self._workspace.announce(error.message)
        self._fields[field].setModified(False)
        self._refresh()

    def _change(self, name: str, **changes: object) -> None:
        document = self._workspace.document
        settings = replace(document.settings, **changes)
        check_settings(settings)
        self._workspace.edit(f"Change {name}", replace(document, settings=settings))

    def _texts(self) -> dict[str, str]:
        settings = self._workspace.document.settings
        return {
            "draws": f"{settings.draws:,}",
            "interval": f"{100 * settings.interval:.10g}%",
            "seed": str(settings.seed),
        }

    @Slot()
    def _refresh(self) -> None:
        for field, text in self._texts().items():
            if self._fields[field].text() != text:
                self._fields[field].setText(text)
        settings = self._workspace.document.settings
        self.until_stable.setChecked(settings.until_stable)
        self.sampling[settings.sampling].setChecked(True)


def _choice(items: Sequence[str], characters: int) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.addItems(items)
    box.setCompleter(None)  # type: ignore[arg-type]
    box.setFixedWidth(box.fontMetrics().horizontalAdvance("0" * characters) + 34)
    return box
