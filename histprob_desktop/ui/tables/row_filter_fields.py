"""The fields with which a dialog chooses a table's rows, and says what to do about their empty cells."""

import re
from collections import Counter

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QComboBox, QWidget

from histprob_desktop.document.missing_codes_and_eras import stated_cells
from histprob_desktop.document.model import Table
from histprob_desktop.document.tally_and_inequality_templates import GapTreatment
from histprob_desktop.language.number_formatting import count_text, literal
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.language.tokens import quoted
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox, ValueComboBox
from histprob_desktop.ui.widgets.formula_line import FormulaLine
from histprob_desktop.ui.widgets.labels import accessible, tooltip
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.workspace import Workspace

_SAMPLED_ROWS = 5000
_MOST_TAGS = 40
_TAG_BREAKS = re.compile(r"[;,|]")
_FORMULA = -1


class _ChoiceWithFields(QWidget):
    """Holds a list of choices, with the fields that go with them underneath."""

    changed = Signal()

    def __init__(self, *fields: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(fields[0].accessibleName())
        self.setFocusProxy(fields[0])
        vbox(*fields, parent=self, margins=0, spacing=3)
        for field in fields:
            field.setVisible(field is fields[0])


class RowFilter(_ChoiceWithFields):
    """Chooses all rows, those in which a column contains some words, or those that meet a formula."""

    def __init__(self, workspace: Workspace) -> None:
        self.kind = ValueComboBox("Rows to count")
        self.words = CompactComboBox("Words to look for", 8, editable=True)
        self.formula = accessible(FormulaLine(workspace), "Only rows where")
        super().__init__(self.kind, self.words, self.formula)
        self._table = Table("")
        self.words.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.words.setCompleter(None)  # type: ignore[arg-type]
        self.words.setToolTip(tooltip("Part of a word is enough. Capitals and accents do not matter."))
        self.kind.chosen.connect(self._choose)
        self.words.editTextChanged.connect(self.changed)
        self.formula.textEdited.connect(self.changed)

    def show_table(self, table: Table) -> None:
        self._table = table
        texts = [(at, f"where {each.name} contains…") for at, each in enumerate(table.columns) if each.type == "text"]
        self.kind.offer([(None, "all"), *texts, (_FORMULA, "where a formula holds…")])
        self.kind.choose(None)
        self.formula.setText("")
        number = next((column.name for column in table.columns if column.type == "formula"), "column")
        self.formula.setPlaceholderText(f"{table.name}.{number} > 10")
        self.words.hide()
        self.formula.hide()

    def condition(self) -> str:
        at, words = self.kind.value, self.words.currentText().strip()
        if at is None or at == _FORMULA:
            return self.formula.text().strip() if at else ""
        if not words:
            raise UserError("Type the words to look for, or choose them from the list.")
        return f"contains({self._table.name}.{self._table.columns[at].name}, {quoted(words)})"

    @Slot()
    def _choose(self) -> None:
        at = self.kind.value
        self.formula.setVisible(at == _FORMULA)
        self.words.setVisible(at not in (None, _FORMULA))
        if at not in (None, _FORMULA):
            cells = (row[at] for row in self._table.rows[:: len(self._table.rows) // _SAMPLED_ROWS + 1])
            tags = Counter(tag.strip(" []{}'\"") for cell in cells for tag in _TAG_BREAKS.split(cell[:500]))
            self.words.clear()
            self.words.addItems([tag for tag, _ in tags.most_common(_MOST_TAGS) if tag])
        self.changed.emit()


class GapChooser(_ChoiceWithFields):
    """Asks what to do about a column's empty cells."""

    def __init__(self, workspace: Workspace) -> None:
        self.how = ValueComboBox("Empty cells")
        self.belief = accessible(FormulaLine(workspace), "Belief for each empty cell")
        super().__init__(self.how, self.belief)
        self.empty, self._name = 0, ""
        self.how.chosen.connect(self._choose)
        self.belief.textEdited.connect(self.changed)

    def show_column(self, table: Table, at: int | None, whole: bool = False) -> None:
        """Counts the column's empty cells, and suggests a belief that spans the others, in `whole` numbers or not."""
        cells = Counter(() if at is None else map(str.strip, stated_cells(table, at)))
        self.empty, self._name = cells.pop("", 0), "" if at is None else table.columns[at].name
        rows = count_text(self.empty, "row")
        self.how.offer(
            [
                ("", f"In {rows}: choose…"),
                ("omit", f"Leave {rows} out"),
                ("belief", "Fill each with a belief"),
                ("resample", "Fill from known rows at random"),
            ]
        )
        self.how.choose("")
        self.belief.hide()
        numbers = sorted(number for number in map(read_number, cells if self.empty else ()) if number is not None)
        ends = dict.fromkeys(literal(number) for number in (*numbers[:1], *numbers[-1:]))
        self.belief.setText(
            f"{'integers' if whole else 'uniform'}({', '.join(ends)})" if len(ends) > 1 else "".join(ends)
        )

    def treatment(self) -> GapTreatment:
        if self.empty and not self.how.value:
            raise UserError(
                f"{self._name} is empty in {count_text(self.empty, 'row')}. Say what to do under “Empty cells”. "
                "Filling them carries what you do not know into the result."
            )
        return GapTreatment(self.how.value, self.belief.text())

    @Slot()
    def _choose(self) -> None:
        self.belief.setVisible(self.how.value == "belief")
        self.changed.emit()
