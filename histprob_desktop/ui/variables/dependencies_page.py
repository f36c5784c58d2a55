"""The page that links a derived variable to its inputs and to the variables that use it."""

from functools import lru_cache, partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import name_from, tokens
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.variables.row_display_text import RowState
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.flow_row import discard
from histprob_desktop.ui.widgets.labels import ElidedLabel, PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, vbox
from histprob_desktop.ui.workspace import Workspace, names_in

_MAX_LINKS = 18
_RANDOM_FUNCTIONS = {*FAMILIES, "resample", "shares"}
_ADVICE = (
    "Combine variables with + − * / ^ and brackets. A comparison, such as gdp > 25bn, gives a probability. "
    "Ctrl+Space lists every name and function."
)


def is_derived(document: Document, variable: Variable, presumed: bool) -> bool:
    """Returns whether the variable draws nothing itself and names something else, or is `presumed` to once typed."""
    if any(
        token.kind == "function" and normalise_name(token.text) in _RANDOM_FUNCTIONS
        for token in tokens(variable.formula)
    ):
        return False
    return presumed or not names_in(document).isdisjoint(_referenced_names(variable.formula))


def inputs_of(document: Document, variable: Variable) -> list[str]:
    """Returns the other variables that its formula names, in the order of the text."""
    spelt = {normalise_name(other.name): other.name for other in document.variables if other is not variable}
    return [spelt[name] for name in _referenced_names(variable.formula) if name in spelt]


def dependents_of(document: Document, variable: Variable) -> list[str]:
    name = normalise_name(variable.name)
    candidates = (
        other for other in document.variables if other is not variable and name in normalise_name(other.formula)
    )
    return [other.name for other in candidates if name in _referenced_names(other.formula)]


@lru_cache(maxsize=4096)
def _referenced_names(formula: str) -> dict[str, None]:
    return dict.fromkeys(normalise_name(token.text) for token in tokens(formula) if token.kind == "name")


class InputsPage(QWidget):
    """Lists the selected variable's inputs and dependents."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.inputs, self.users = VariableLinks(workspace, "Worked out from"), VariableLinks(workspace, "Used by")
        advice, margins = PlainLabel(_ADVICE, "muted", wrap=True), (MARGIN, SPACING, MARGIN, SPACING)
        vbox(self.inputs, self.users, advice, Stretch(), parent=self, margins=margins, spacing=SPACING)
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        if self.isVisible() and (variable := self._workspace.variable):
            self.inputs.show_names(inputs_of(self._workspace.document, variable))
            self.users.show_names(dependents_of(self._workspace.document, variable))


class VariableLinks(QWidget):
    """Shows a line for each variable, with a link to it, its label and its statistics."""

    def __init__(self, workspace: Workspace, heading: str) -> None:
        super().__init__()
        self.names: list[str] = []
        self.figures: dict[str, PlainLabel] = {}
        self._workspace = workspace
        self._made: list[QWidget] = []
        self._grid = Grid(self, row_spacing=0, stretch=(0, 1))
        self._grid.addWidget(PlainLabel(heading, "muted"), 0, 0, 1, 3)
        workspace.run_changed.connect(self._show_figures)
        self.hide()

    def show_names(self, names: list[str]) -> None:
        if names != self.names:
            self.names = names
            self._build()
        self.setVisible(bool(names))
        self._show_figures()

    def _build(self) -> None:
        discard(self._made)
        labels = {variable.name: variable.label for variable in self._workspace.document.variables}
        self._made, self.figures = [], {name: PlainLabel() for name in self.names[:_MAX_LINKS]}
        for row, (name, figures) in enumerate(self.figures.items(), 1):
            link = button(name, partial(self._workspace.select, name), "link", f"Go to {name}")
            label = ElidedLabel("muted")
            label.setText("" if name_from(labels[name]) == name else labels[name])
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._grid.addWidget(link, row, 0, Qt.AlignmentFlag.AlignLeft)
            self._grid.addWidget(label, row, 1)
            self._grid.addWidget(figures, row, 2, Qt.AlignmentFlag.AlignRight)
            self._made += [link, label, figures]
        if len(self.names) > _MAX_LINKS:
            self._made.append(PlainLabel(f"and {len(self.names) - _MAX_LINKS:,} more", "muted"))
            self._grid.addWidget(self._made[-1], _MAX_LINKS + 1, 0, 1, 3)

    @Slot()
    def _show_figures(self) -> None:
        if not self.isVisible():
            return
        runner = self._workspace.runner
        current = runner.run.results if runner.run and not runner.stale else {}
        for name, figures in self.figures.items():
            result = current.get(name) or runner.earlier.get(name)
            figures.setText(RowState(Variable(name), None, result, True, "").figures if result else "")
            figures.setEnabled(not runner.stopped)
