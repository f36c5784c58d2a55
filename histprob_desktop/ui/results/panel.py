"""The Result tab: the chart of the selected result, and the same in one sentence."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QStackedWidget

from histprob_desktop.figures import result_text
from histprob_desktop.figures.result_data import NoResultError
from histprob_desktop.problems import Place, Problem, Span, UserError
from histprob_desktop.ui.results.result_chart import ResultChart
from histprob_desktop.ui.results.sentence_card import SentenceCard
from histprob_desktop.ui.results.several_results import SeveralResultsView
from histprob_desktop.ui.staged_runner import STALE_AFTER_S
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import ElidedLabel
from histprob_desktop.ui.widgets.layouts import container, hbox, stacked, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.ui.chronology.timeline_view import TimelineView


class ResultPanel(Panel):
    """Follows the selected result, and shows its chart, its timeline, or why there is nothing to show."""

    help_page = "results"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._problem: Problem | None = None
        self._current = self._due = False
        self.title = ElidedLabel("title")
        self.chart, self.card = ResultChart(workspace), SentenceCard(workspace)
        self.switches, self.positions = self.chart.switches, self.chart.positions
        self.empty = EmptyState("", "", [("Show the problem", self._show_problem)])
        self.timeline_button = button(
            "Timeline", partial(self._want_timeline, True), tip="Show it among the other dates"
        )
        self.timeline: TimelineView | None = None
        self._timeline_wanted: bool | None = None
        """None until the user chooses: a date for each row of a table then gets its timeline."""
        self.several: SeveralResultsView | None = None
        self._arrange()

        # Marking a picture at once would flicker during a drag.
        self._mark_delay = QTimer(self, singleShot=True, interval=round(1000 * STALE_AFTER_S))
        self._mark_delay.timeout.connect(self._mark)
        workspace.outcome_changed.connect(self._receive)
        workspace.stop_requested.connect(self._mark)
        workspace.model_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._follow)
        workspace.together_changed.connect(self._show_several)
        self.chart.options_changed.connect(self._draw)
        self._refresh()
        self._show_several()

    def _arrange(self) -> None:
        self._body = container(vbox((self.chart, 1), self.card, margins=0, spacing=SPACING))
        self._pages = stacked(QStackedWidget(), self.empty, self._body)
        header = hbox((self.title, 1), self.timeline_button, self.switches)
        header.addStrut(self.card.copy_button.sizeHint().height())
        margins = MARGIN, SPACING, MARGIN, MARGIN
        single = container(vbox(header, self.positions, (self._pages, 1), margins=margins, spacing=SPACING))
        self._views = stacked(QStackedLayout(self), single)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Shortens the Copy button in a narrow panel, where each line that the sentence gains is lost to the chart."""
        self.card.copy_button.setText(
            "Copy" if self.width() < 80 * self.fontMetrics().averageCharWidth() else "Copy sentence"
        )

    def showEvent(self, event: QShowEvent) -> None:
        if self._due:
            self._receive()
            self._mark()

    @Slot()
    def _show_several(self) -> None:
        if self._workspace.selected_together and self.several is None:
            self.several = SeveralResultsView(self._workspace)
            self._views.addWidget(self.several)
        if self.several:
            self.several.refresh()
        self._choose_view()

    def reveal(self, place: Place, span: Span | None) -> None:
        self._want_timeline(True)

    def _want_timeline(self, wanted: bool) -> None:
        self._timeline_wanted = wanted
        self._draw()

    def _shows_timeline(self) -> bool:
        outcome, wanted = self.chart.outcome, self._timeline_wanted
        return bool(outcome and outcome.on_timeline and (outcome.result.axes if wanted is None else wanted))

    def _choose_view(self) -> None:
        if self._shows_timeline() and self.timeline is None:
            self.timeline = view = load("chronology.timeline_view:TimelineView")(self._workspace)
            view.left.connect(partial(self._want_timeline, False))
            view.picked.connect(self._pick_date)
            self._views.addWidget(view)
        shown = self.several if self._workspace.selected_together else self.timeline if self._shows_timeline() else None
        self._views.setCurrentIndex(self._views.indexOf(shown) if shown else 0)
        self.timeline_button.setVisible(bool(self.chart.outcome and self.chart.outcome.on_timeline))

    @Slot(str, object)
    def _pick_date(self, name: str, index: tuple[int, ...]) -> None:
        if name != self.chart.target:
            self._workspace.select(name)
        elif index:
            self.positions.pick(index[0])
        else:
            self._want_timeline(False)

    @Slot()
    def _follow(self) -> None:
        if self._workspace.target != self.chart.target:
            self._refresh()

    @Slot()
    def _refresh(self) -> None:
        target = self._workspace.target
        if target != self.chart.target:
            self._set_target(target)
        self._current = False
        if not target:
            if self._workspace.document.variables:
                self._show_placeholder("Choose a variable", "Select a row on the left to see its result here.")
            else:
                self._show_placeholder(
                    "Your result will appear here", "Add a variable on the left, and say what you believe of it."
                )
        elif self._workspace.runner.outcome_is_current or not self.isVisible():
            self._receive()
        elif not self._mark_delay.isActive():
            self._mark_delay.start()

    def _set_target(self, target: str) -> None:
        self.chart.set_target(target)
        self._timeline_wanted = None
        if self.timeline:
            self.timeline.forget()

    @Slot()
    def _receive(self) -> None:
        outcome = self._workspace.runner.outcome
        self._due = not self.isVisible()
        if self._due or outcome is None:
            return
        self._mark_delay.start()
        if isinstance(outcome, UserError):
            self._fail(outcome)
            return
        self.chart.set_outcome(outcome)
        self._current = True
        self._draw()

    def _fail(self, error: UserError) -> None:
        self.chart.set_outcome(None)
        variable = self._workspace.variable
        problem = error.problem if isinstance(error, NoResultError) else None
        if variable and variable.name == self.chart.target and not variable.formula.strip():
            self._show_placeholder("Your result will appear here", "Fill in the belief or formula on the left.")
        elif problem and problem.place and problem.severity == "error":
            # The editor or the list of problems gives the details.
            self._show_placeholder(
                "No result yet", f"It will appear here once the problem in {problem.where} is mended.", problem
            )
        else:
            self._show_placeholder("No result yet", error.message)

    def _show_placeholder(self, title: str, text: str, problem: Problem | None = None) -> None:
        self._problem = problem
        self.title.setText(self._workspace.titles(self.chart.target))
        self.switches.hide()
        self._choose_view()
        if not self.chart.target:
            self.positions.hide()
        self.empty.say(title, text)
        self.empty.buttons[0].setVisible(problem is not None)
        self.chart.show_message("")
        self.card.sentence.clear()
        self._pages.setCurrentWidget(self.empty)

    @Slot()
    def _mark(self) -> None:
        """Marks the picture on show if it is out of date or rough."""
        runner = self._workspace.runner
        if not self.chart.target or self._due:
            return
        if runner.outcome_is_current:
            self.chart.rough.setVisible(self.chart.outcome is not None and not self.chart.outcome.run.complete)
            return
        self._current = False
        if self.chart.outcome is None and runner.stopped:
            self._show_placeholder("Stopped", "Choose Run again at the top of the window, or make an edit.")
        elif self.chart.outcome is None:
            self._show_placeholder("Working it out…", "")
        self.chart.set_stale()
        if self.timeline:
            self.timeline.set_stale()
        self.card.set_stale("the run was stopped." if runner.stopped else "working it out again…")

    def _draw(self) -> None:
        if (outcome := self.chart.outcome) is None:
            return
        self._choose_view()
        if self.timeline and self._shows_timeline():
            if self._workspace.runner.outcome_is_current:
                self.timeline.refresh(outcome.run.complete)
            return
        try:
            chart = self.chart.redraw(outcome)
        except UserError as error:
            self._show_placeholder("Nothing to show", error.message)
            self.switches.setVisible(len(outcome.result.axes) > 1)
            return
        self.title.setText(result_text.title_of(outcome.result))
        self.card.show_sentences(chart.description, result_text.sampling_sentence(outcome.result, outcome.run))
        self.switches.show()
        self._pages.setCurrentWidget(self._body)
        if not self._current:
            self._mark()

    def _show_problem(self) -> None:
        if self._problem:
            self._workspace.reveal(self._problem.place, self._problem.span)
