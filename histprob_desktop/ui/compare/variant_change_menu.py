"""Offers the things that a variant can change or leave out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QFormLayout, QMenu, QWidget

from histprob_desktop.analysis.correlation_consistency import pair_title
from histprob_desktop.analysis.elicitation.belief_form_slots import is_belief
from histprob_desktop.document import variants
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import Correlation, Document, Variant
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.document.variants import Location
from histprob_desktop.language.parser import parse
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, caption
from histprob_desktop.ui.widgets.layouts import add_fields

_WHOLE_COLUMN = "All rows"
_LONGEST_COLUMN = 200
"""The cells of a longer column are correlated only all together."""


class TwoChoicesDialog(Dialog):
    """Asks for one of `choices`, and then for one of those that `following` returns for its index."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        captions: tuple[str, str],
        choices: Sequence[str],
        following: Callable[[int], Sequence[str]],
        hint: str = "",
    ) -> None:
        super().__init__(parent, title)
        self._following = following
        self.first, self.second = (CompactComboBox(text, 28, maxVisibleItems=18) for text in captions)
        form = QFormLayout(self)
        add_fields(form, self.first, self.second)
        if hint:
            form.addRow(PlainLabel(hint, "muted", wrap=True))
        buttons = ButtonRow(self, help_page="debate")
        buttons.add_main("Change", self.accept).setEnabled(bool(choices))
        form.addRow(buttons)
        self.first.currentIndexChanged.connect(self._follow)
        self.first.addItems(choices)

    @Slot(int)
    def _follow(self, index: int) -> None:
        self.second.clear()
        self.second.addItems(self._following(index))


class ChangeMenu(QMenu):
    """Lists a model's variables, tables, correlations, observations and evidence, and says which one is chosen."""

    value_chosen = Signal(object)
    """With the `Location` of a variable, column or cell."""
    correlation_chosen = Signal(object)
    omission_chosen = Signal(str)

    def __init__(self, parent: QWidget, current: Callable[[], tuple[Document, Variant]]) -> None:
        super().__init__(parent)
        self._owner, self._current = parent, current
        self.variables = self.addMenu("A variable")
        self.cells = self.addAction("A column or cell…", self._ask_for_cell)
        self.correlations = self.addMenu("A correlation")
        self.omissions = self.addMenu("Leave out an observation or evidence")
        for menu in (self.variables, self.correlations, self.omissions):
            menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.variables.triggered.connect(lambda action: self.value_chosen.emit(Location(action.data())))
        self.omissions.triggered.connect(lambda action: self.omission_chosen.emit(action.data()))
        self.aboutToShow.connect(self._fill)

    @Slot()
    def _fill(self) -> None:
        document, variant = self._current()
        for menu in (self.variables, self.correlations, self.omissions):
            menu.clear()
        titles = Titles(document)
        distinct = titles.distinct(variable.name for variable in document.variables)
        for index, variable in enumerate(document.variables):
            self.variables.addAction(caption(distinct[variable.name][:80])).setData(index)
        for pair in document.correlations:
            same = Correlation(pair.a, pair.b, pair.within, pair.rank)
            title = caption(pair_title(pair.ends, titles))
            self.correlations.addAction(title, partial(self.correlation_chosen.emit, same))
        self.correlations.addAction("Another pair…" if document.correlations else "Choose a pair…", self._ask_for_pair)
        for key, title, _ in variants.omissible(document):
            if key not in variant.without:
                self.omissions.addAction(caption(" ".join(title[:80].split()))).setData(key)
        self.cells.setEnabled(any(table.rows and table.columns for table in document.tables))
        for menu in (self.variables, self.omissions):
            menu.setEnabled(not menu.isEmpty())

    def _ask_for_cell(self) -> None:
        document = self._current()[0]
        columns = [
            Location(index, column)
            for index, table in enumerate(document.tables)
            for column in range(len(table.columns))
            if table.rows and (column != key_index(table) or len(table.columns) == 1)
        ]

        def rows(index: int) -> list[str]:
            table = document.tables[columns[index].item]
            key = key_index(table)
            names = (f"Row {number}" if key is None else row[key] for number, row in enumerate(table.rows, 1))
            return [_WHOLE_COLUMN, *names]

        names = [*Titles(document).distinct(variants.key_of(document, at) for at in columns).values()]
        hint = "All rows can take the values of another column, or be a multiple of their own."
        dialog = TwoChoicesDialog(self._owner, "Change a column or cell", ("Column", "Row"), names, rows, hint)

        def choose() -> None:
            row = dialog.second.currentIndex()
            self.value_chosen.emit(columns[dialog.first.currentIndex()]._replace(row=row - 1 if row else None))

        dialog.accepted.connect(choose)
        dialog.open()

    def _ask_for_pair(self) -> None:
        document = self._current()[0]
        singles, columns = _correlatable(document)
        titles = Titles(document).distinct([*singles * (len(singles) > 1), *columns])
        names = {title: name for name, title in titles.items()}

        def partners(index: int) -> list[str]:
            first = [*titles][index]
            return ["Its own rows"] if first in columns else [titles[each] for each in singles if each != first]

        hint = "" if names else "This model has no two beliefs to correlate."
        dialog = TwoChoicesDialog(self._owner, "Change a correlation", ("Belief", "With"), [*names], partners, hint)

        def choose() -> None:
            first, second = (names.get(box.currentText(), "") for box in (dialog.first, dialog.second))
            if first:
                pair = Correlation(within=first) if first in columns else Correlation(first, second)
                self.correlation_chosen.emit(pair)

        dialog.accepted.connect(choose)
        dialog.open()


def _correlatable(document: Document) -> tuple[list[str], list[str]]:
    """Returns the variables and cells that are one belief each, and the columns with several."""

    def stated(text: str) -> bool:
        with suppress(UserError):
            return "(" in text and is_belief(parse(text))
        return False

    singles, columns = [variable.name for variable in document.variables if stated(variable.formula)], list[str]()
    for index, table in enumerate(document.tables):
        for at in (at for at, column in enumerate(table.columns) if column.type == "formula"):
            rows = [number for number, row in enumerate(table.rows[:_LONGEST_COLUMN]) if stated(row[at])]
            columns += [variants.key_of(document, Location(index, at))] * (len(rows) > 1)
            if len(table.rows) <= _LONGEST_COLUMN:
                singles += [variants.key_of(document, Location(index, at, row)) for row in rows]
    return singles, columns
