"""Where a worked-out variable comes from, and where it goes."""

from functools import lru_cache, partial

from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.tokens import tokens
from histprob_desktop.language.tree import fold
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.flow import Flow
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.workspace import Workspace, names_in

_MOST = 18
_DRAWING = {*FAMILIES, "resample", "shares"}
_ADVICE = (
    "Combine variables with + − * / ^ and brackets. A comparison, such as gdp > 25bn, gives a probability. "
    "Ctrl+Space lists every name and function."
)


def is_worked_out(document: Document, variable: Variable, presumed: bool) -> bool:
    """Whether it draws nothing itself and names something else, or is `presumed` to once it has been typed."""
    if any(token.kind == "function" and fold(token.text) in _DRAWING for token in tokens(variable.formula)):
        return False
    return presumed or not names_in(document).isdisjoint(_named(variable.formula))


def inputs_of(document: Document, variable: Variable) -> list[str]:
    """The other variables that its formula names, in the order of the text."""
    spelt = {fold(other.name): other.name for other in document.variables if other is not variable}
    return [spelt[name] for name in _named(variable.formula) if name in spelt]


def users_of(document: Document, variable: Variable) -> list[str]:
    name = fold(variable.name)
    candidates = (other for other in document.variables if other is not variable and name in fold(other.formula))
    return [other.name for other in candidates if name in _named(other.formula)]


@lru_cache(maxsize=4096)
def _named(formula: str) -> dict[str, None]:
    return dict.fromkeys(fold(token.text) for token in tokens(formula) if token.kind == "name")


class InputsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.inputs, self.users = Links(workspace, "Worked out from"), Links(workspace, "Used by")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, SPACING)
        layout.setSpacing(MARGIN)
        for widget in (self.inputs, self.users, PlainLabel(_ADVICE, "muted", wrap=True)):
            layout.addWidget(widget)
        layout.addStretch()
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        if self.isVisible() and (variable := self._workspace.variable):
            self.inputs.show_names(inputs_of(self._workspace.document, variable))
            self.users.show_names(users_of(self._workspace.document, variable))


class Links(QWidget):
    def __init__(self, workspace: Workspace, heading: str) -> None:
        super().__init__()
        self.names: list[str] = []
        self._workspace = workspace
        self._flow = Flow()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(PlainLabel(heading, "muted"))
        layout.addWidget(self._flow)
        self.hide()

    def show_names(self, names: list[str]) -> None:
        if names == self.names:
            return
        self.names = names
        links = [button(name, partial(self._workspace.select, name), "fix", f"Go to {name}") for name in names[:_MOST]]
        rest = [PlainLabel(f"and {len(names) - _MOST:,} more", "muted")] if len(names) > _MOST else []
        self._flow.fill([*links, *rest])
        self.setVisible(bool(names))
