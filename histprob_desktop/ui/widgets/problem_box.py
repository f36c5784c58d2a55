"""Problems shown with their remedies as buttons."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from histprob_desktop.problems import Place, Problem
from histprob_desktop.ui.quick_fixes import QuickFix, quick_fixes
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.flow_row import FlowRow, discard
from histprob_desktop.ui.widgets.labels import PlainLabel, elided
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.workspace import Workspace

MAX_BESIDE_FIELD = 2
_CARDS_PER_PAGE = 12
"""Cards built at once; each costs a millisecond or two."""


class ProblemBox(QWidget):
    """Shows problems as cards, and hides when it has none. With `linked`, each starts with a link to its place."""

    def __init__(self, workspace: Workspace, *, linked: bool = False) -> None:
        super().__init__()
        self.problems: list[Problem] = []
        self._workspace, self._linked = workspace, linked
        self._shown: list[tuple[Problem, list[QuickFix]]] = []
        self._rows: list[QWidget] = []
        self._limit = _CARDS_PER_PAGE
        self._layout = vbox(parent=self, margins=0, spacing=4)
        self._watch = ProblemWatcher(workspace, self)
        self._watch.changed.connect(self.show_problems)
        self.hide()

    def watch(self, place: Place | None) -> None:
        """Keeps showing the run's problems that lie within `place`."""
        self._watch.watch(place)

    @Slot(object)
    def show_problems(self, problems: Sequence[Problem]) -> None:
        """Shows `problems`, whose spans must refer to the document as it is now."""
        shown = [(problem, quick_fixes(self._workspace.document, problem)) for problem in problems[: self._limit]]
        if shown == self._shown and len(problems) == len(self.problems):
            return
        self.problems, self._shown = list(problems), shown
        discard(self._rows)
        self._rows = [self._card(problem, offers) for problem, offers in shown]
        if len(problems) > len(shown):
            self._rows.append(button(f"Show more ({len(problems) - len(shown):,} left)", self._show_more, "link"))
        for row in self._rows:
            self._layout.addWidget(row)
            row.show()
        self.setVisible(bool(problems))

    def buttons(self) -> list[QPushButton]:
        """Returns the buttons of the quick fixes on offer."""
        return [b for b in self.findChildren(QPushButton) if b.property("role") == "fix" and b.isVisibleTo(self)]

    def first_height(self, width: int) -> int:
        return self._rows[0].heightForWidth(width)

    def keep_whole(self, wanted: bool, width: int) -> None:
        """Asks for all the height that the cards need, where a splitter would give only their least."""
        self.setMinimumHeight(max(self._layout.totalHeightForWidth(width), 0) * wanted)

    def _show_more(self) -> None:
        self._limit += _CARDS_PER_PAGE
        self.show_problems(self.problems)

    def _card(self, problem: Problem, offers: list[QuickFix]) -> QFrame:
        card = set_role(QFrame(), problem.severity)
        row = hbox(parent=card, margins=(6 if self._linked else 10, 4, 8, 5))
        if self._linked:
            where = elided(problem.where, self.fontMetrics(), self.window().width() // 6)
            go = partial(self._workspace.reveal, problem.place, problem.span)
            link = button(where, go, "link", f"Go to {problem.where}")
            link.setAccessibleName(f"{problem.severity.capitalize()} in {problem.text}")
            row.addWidget(link, 0, Qt.AlignmentFlag.AlignTop)
        message = PlainLabel(problem.message, wrap=True, selectable=True)
        message.setMinimumWidth(100)
        column = vbox(message, margins=(0, 3, 0, 1), spacing=5)
        if offers:
            buttons = (button(one.label, partial(one.apply, self._workspace), "fix", one.outcome) for one in offers)
            column.addWidget(FlowRow(buttons))
        row.addLayout(column, 1)
        return card
