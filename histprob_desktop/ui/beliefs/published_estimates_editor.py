"""Lists the selected variable's published estimates, each with the chance of so extreme a value."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import scale_ambiguity
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Published, Variable
from histprob_desktop.figures.published_estimates import Cdf, published_sentence
from histprob_desktop.language.number_literals import read_literal
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.problems import Place, UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.theme import MARGIN, SPACING, set_role
from histprob_desktop.ui.widgets.bound_fields import LineField
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, set_tab_order, vbox
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_COLUMNS = {"by": ("Source", 5), "value": ("Value", 2), "low": ("From", 2), "high": ("To", 2)}


class EstimateRow(QWidget):
    """Edits one published estimate."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._place: Place | None = None
        self.fields = {field: LineField(workspace, name, name) for field, (name, _) in _COLUMNS.items()}
        self.remove = icon_button("close", "Remove this estimate", self._remove)
        self.sentence = PlainLabel("", "muted", wrap=True)
        grid = Grid(self, row_spacing=0, stretch=[stretch for _, stretch in _COLUMNS.values()])
        grid.add_row(*self.fields.values(), self.remove)
        grid.addWidget(self.sentence, 1, 0, 1, -1)
        self.fields["value"].editingFinished.connect(self._split_range)

    def bind(self, place: Place | None) -> None:
        self._place = place
        for field, line in self.fields.items():
            line.bind(place and (*place, field))
        self.setVisible(place is not None)

    def say(self, text: str, wrong: bool = False) -> None:
        self.sentence.setText(text)
        set_role(self.sentence, "error" if wrong else "muted")

    def _remove(self) -> None:
        if self._place:
            self._workspace.edit("Remove a published estimate", edits.remove(self._workspace.document, self._place))

    @Slot()
    def _split_range(self) -> None:
        """Moves a range that was typed as the value into the From and To fields."""
        if self._place and (ends := read_range(self.fields["value"].text())):
            document = self._workspace.document
            entry = replace(edits.get(document, self._place), value="", low=ends[0], high=ends[1])
            self._workspace.edit("Edit value", edits.put(document, self._place, entry))


class PublishedEditor(Panel):
    """Edits the published estimates of the selected variable."""

    help_page = "beliefs"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.rows: list[EstimateRow] = []
        self.advice = PlainLabel("", "muted", wrap=True)
        self.add = button("Add a published estimate", self._add, "link")
        self._column = vbox(spacing=4)
        add = self.add, 0, Qt.AlignmentFlag.AlignLeft
        vbox(self._column, self.advice, add, Stretch(), parent=self, margins=(MARGIN, SPACING, MARGIN, 4), spacing=4)
        self._job = Job(workspace, self, finished=self._show_sentences, failed=self._fail)
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        variable, index = self._workspace.variable, self._workspace.selected_index
        entries = variable.published if variable and self.isVisible() else ()
        while len(self.rows) < len(entries):
            before = self.rows[-1].remove if self.rows else self.add.previousInFocusChain()
            self.rows.append(row := EstimateRow(self._workspace))
            self._column.addWidget(row)
            set_tab_order(before or self, *row.fields.values(), row.remove, self.add)
        for number, row in enumerate(self.rows):
            row.bind(("variables", index or 0, "published", number) if number < len(entries) else None)
            row.sentence.setEnabled(False)
        self.advice.setText(
            "Record what others have published, as a value or a range. Each is marked on the charts, with the chance "
            "that you give to so extreme a value.\n\nState your own belief first, so that theirs do not anchor it."
        )
        self.advice.setVisible(not entries)
        if variable and entries:
            picked = self._workspace.target.partition("[")[0] == variable.name
            target = self._workspace.target if picked else variable.name
            self._job.start(partial(_sentences, variable, target, self._workspace.document))
        else:
            self._job.cancel()

    def _add(self) -> None:
        if (index := self._workspace.selected_index) is not None:
            document = edits.insert(self._workspace.document, ("variables", index, "published"), Published())
            self._workspace.edit("Add a published estimate", document)
            self.rows[len(document.variables[index].published) - 1].fields["by"].setFocus()

    @Slot(object)
    def _show_sentences(self, sentences: list[tuple[str, bool]]) -> None:
        for row, sentence in zip(self.rows, sentences, strict=False):
            row.say(*sentence)
            row.sentence.setEnabled(True)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self._show_sentences([("", False)] * len(self.rows))
        self.advice.setText(f"No probabilities can be given yet. {message}")
        self.advice.show()


def _sentences(
    variable: Variable, target: str, document: Document, simulator: "Simulator", control: TaskContext
) -> list[tuple[str, bool]]:
    """Returns, for each estimate, what to say and whether that is a mistake in it."""
    fixed = None if document.has_evidence else fixed_distribution(variable.formula)
    cdf: Cdf
    if fixed is None:
        cdf = partial(simulator.sample(document, [target], control=control)[target].share_below, inclusive=True)
    else:
        cdf = fixed.cdf
    return [
        (fault, True)
        if (fault := _mistake_in(entry, variable.unit))
        else (published_sentence(entry, cdf, variable.unit) or "Give a value, or a range, or both.", False)
        for entry in variable.published
    ]


def _mistake_in(entry: Published, unit: str) -> str:
    texts = {field: text for field in ("low", "value", "high") if (text := getattr(entry, field).strip())}
    for text in texts.values():
        try:
            if read_literal(text) is None:
                return f"“{text}” is not one number. Write it as in 61 million, 24% or 31 BCE."
        except UserError as error:
            return error.message
    doubt = scale_ambiguity(texts, unit)
    return f"{doubt.question} If so, write that in full." if doubt else ""
