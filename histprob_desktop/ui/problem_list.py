"""The list of all problems, under the results."""

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from histprob_desktop.document.display_names import merged_notices
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Place, Problem, Span
from histprob_desktop.ui.theme import icon
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.layouts import container, scrolling, vbox
from histprob_desktop.ui.widgets.problem_box import MAX_BESIDE_FIELD, ProblemBox
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.workspace import Workspace

_MAX_HEIGHT_FRACTION = 0.2
"""Of the window's height, at most."""
_RESULT_MIN_HEIGHT = 450
"""The height that a low window keeps for the result."""
_EMPTY_RESULT_MIN_HEIGHT = 360
"""The same, where there is no result to show and the first problem's buttons need the rest."""
_SHORT_WINDOW_HEIGHT = 620
"""In a window lower than this, mere notices stay folded until they are asked for."""


class ProblemList(QFrame):
    """Lists the problems that the left panel does not show. It hides when there are none, and can be collapsed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self.setAccessibleName("Problems")
        self._workspace = workspace
        self._visited: tuple[Place, Span | None] | None = None
        self._left_tab = "Variables"
        self._expanded_by_user: dict[bool, bool] = {}
        """Whether the user last opened the list or folded it: with errors in it, and with notices alone."""
        self._pressing = False
        self.box = ProblemBox(workspace, linked=True)
        self.heading = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(12, 12))
        self.heading.setToolTip(tooltip("Show or hide the list. F8 goes to the next problem."))
        self._scroll = scrolling(container(vbox(self.box, margins=0)), sideways=False)
        vbox(self.heading, self._scroll, parent=self, margins=(6, 4, 6, 6), spacing=2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.heading.clicked.connect(self._toggle)
        self._watch = ProblemWatcher(workspace, self)
        self._watch.changed.connect(self._show)
        self._watch.watch(())
        workspace.selection_changed.connect(self._watch.update)

    def set_left_tab(self, title: str) -> None:
        """Records which tab is in front on the left."""
        self._left_tab = title
        self._watch.update()

    def go_to_next(self) -> None:
        if problems := self._watch.problems:
            stops = list(dict.fromkeys((problem.place, problem.span) for problem in problems))
            self._visited = stops[(stops.index(self._visited) + 1) % len(stops) if self._visited in stops else 0]
            self._workspace.reveal(*self._visited)
        else:
            self._workspace.announce("There are no problems.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    @Slot(object)
    def _show(self, problems: list[Problem]) -> None:
        told = self._shown_in_left_tab(problems)
        problems = [problem for problem in problems if problem not in told]
        if any(problem.severity == "notice" for problem in problems):
            problems = merged_notices(problems, self._workspace.titles)
        errors = sum(problem.severity == "error" for problem in problems)
        self._pressing = bool(errors)
        counts = {"problem": errors, "notice": len(problems) - errors}
        self.heading.setText(" and ".join(count_text(count, kind) for kind, count in counts.items() if count))
        self.box.show_problems(problems)
        self.setVisible(bool(problems))
        self._fit()

    def _shown_in_left_tab(self, problems: list[Problem]) -> list[Problem]:
        if self._left_tab == "Variables":
            selected = ("variables", self._workspace.selected_index)
            return [problem for problem in problems if problem.place[:2] == selected][:MAX_BESIDE_FIELD]
        if self._left_tab == "Correlations":
            return [p for p in problems if p.place[:1] == ("correlations",) and p.severity == "error"][:1]
        return []

    @Slot()
    def _toggle(self) -> None:
        self._expanded_by_user[self._pressing] = self._scroll.isHidden()
        self._fit()

    def _fit(self) -> None:
        # Measured as if with a scroll bar: once one shows, the cards wrap and would keep it there.
        width = self.contentsRect().width() - 12 - self._scroll.verticalScrollBar().sizeHint().width()
        height = self.window().height()
        room = min(self.box.heightForWidth(width), round(_MAX_HEIGHT_FRACTION * height), height - _RESULT_MIN_HEIGHT)
        run = self._workspace.run
        blank = self._left_tab == "Evidence" or not (run and self._workspace.target in run.results)
        if blank and any(problem.severity == "error" and problem.fixes for problem in self.box.problems[:1]):
            room = max(room, min(self.box.first_height(width), height - _EMPTY_RESULT_MIN_HEIGHT))
        unfolded = self._expanded_by_user.get(self._pressing, self._pressing or height >= _SHORT_WINDOW_HEIGHT)
        self._scroll.setVisible(unfolded)
        self.heading.setIcon(icon("down" if unfolded else "right"))
        self._scroll.setFixedHeight(max(0, room))
