"""Shows a question's verdict: the posteriors, the steps to them, and how robust they are."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QStackedWidget, QWidget

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.log_odds import chance_text, odds_text
from histprob_desktop.analysis.evidence.robustness import VerdictRobustness
from histprob_desktop.analysis.evidence.verdict_summary import Verdict, summarise_verdict
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.kinds.leave_one_out import chart_of, robustness_of
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid, container, scrolling, stacked, vbox
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.ui.evidence.hypotheses_page import QuestionsPage

_LEAST_CHART_HEIGHT = 280


class RobustnessView(QWidget):
    """Shows what would overturn a verdict, in sentences and a chart."""

    bias_asked = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.sentences: dict[str, PlainLabel] = {}
        self.chart = ChartPanel(workspace)
        self._figure = Figure()
        self._leader = ""
        self.bias_button = button("Try error and bias", self._ask_bias, "link", "See this evidence misjudged")
        self._findings = QWidget()
        self._form = Grid(self._findings, stretch=(0, 1))
        self._form.setHorizontalSpacing(2 * SPACING)
        self.chart.buttons.insertWidget(0, self.bias_button)
        self.chart.setMinimumHeight(_LEAST_CHART_HEIGHT)
        # Its own wish would make the page scroll where it need not.
        self.chart.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        vbox(self._findings, (self.chart, 1), parent=self, margins=0)
        self._visible_job = VisibleJob(workspace, self, finished=self._show)
        self._visible_job.job.failed.connect(self._fail)

    def test(self, document: Document, name: str) -> None:
        self._figure = Figure(kind="robustness", targets=(name,))
        self._findings.setEnabled(False)
        self.bias_button.setEnabled(False)
        self.chart.set_stale()
        self._visible_job.follow(lambda simulator, control: robustness_of(document, name, simulator, control))

    @Slot(object)
    def _show(self, tested: VerdictRobustness) -> None:
        self._leader = f"{self._figure.targets[0]}.{tested.names[tested.leader]}"
        for heading, sentence in tested.findings():
            if heading not in self.sentences:
                self.sentences[heading] = PlainLabel(wrap=True, selectable=True)
                self._form.add_row(title := PlainLabel(heading, "heading"), self.sentences[heading])
                self._form.setAlignment(title, Qt.AlignmentFlag.AlignTop)
            self.sentences[heading].setText(sentence)
        self._findings.setEnabled(True)
        self.bias_button.setEnabled(True)
        self._findings.show()
        self.chart.show_chart(chart_of(tested), self._figure)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self._findings.hide()
        self.chart.show_message(message)

    def _ask_bias(self) -> None:
        self.bias_asked.emit(self._leader)


class VerdictView(QWidget):
    """Shows the verdict of the question that its page displays."""

    def __init__(self, workspace: Workspace, page: "QuestionsPage") -> None:
        super().__init__()
        self._workspace, self._page = workspace, page
        self._hypothesis = 0
        self._shown: int | None = None
        self.empty = EmptyState("")
        self.headline = PlainLabel("", "title", wrap=True)
        self.note = PlainLabel("", "muted", wrap=True)
        self.matters_button = button(
            "Which uncertainty matters?", self._show_sensitivity, "link", "Rank the beliefs behind this probability"
        )
        self.switch = PageButtons(["Step by step", "What would overturn it?"])
        self.table = ReadOnlyTable("Probability of each hypothesis", [0, 3, 4], 4)
        self.walk = ChartPanel(workspace)
        self.walk.buttons.insertWidget(0, self.matters_button)
        self.robustness = RobustnessView(workspace)
        steps = container(vbox(self.table, (self.walk, 1), margins=0, spacing=SPACING))
        views = stacked(QStackedWidget(), steps, scrolling(self.robustness))
        content = container(vbox(self.headline, self.note, self.switch, (views, 1), margins=0, spacing=SPACING))
        self._pages = stacked(QStackedLayout(self), self.empty, content)
        self.switch.chosen.connect(views.setCurrentIndex)
        self._visible_job = VisibleJob(workspace, self, finished=self._show)
        self._visible_job.job.failed.connect(self._fail)
        self.robustness.bias_asked.connect(page.bias_asked)
        self.table.chosen.connect(lambda: self._choose(self.table.row or 0))
        page.changed.connect(self._follow_page)
        workspace.model_changed.connect(self._refresh)
        self._follow_page()
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._choose(self._hypothesis)

    @Slot()
    def _follow_page(self) -> None:
        if self._page.index != self._shown:
            self._shown, self._hypothesis = self._page.index, 0
            self._refresh()

    @Slot()
    def _refresh(self) -> None:
        document, index, question = self._workspace.document, self._page.index, self._page.question
        if question is None:
            self._visible_job.follow(None)
            self._say("The verdict appears here", "Ask a question on the left.")
            return
        if self._pages.currentWidget() is self.empty:
            self.empty.say("Weighing the evidence…")
        self.headline.setEnabled(False)
        self.table.setEnabled(False)
        self._visible_job.follow(
            lambda simulator, control: summarise_verdict(QuestionPosterior(document, index, simulator, control))
        )
        self.robustness.test(document, question.name)
        self._choose(self._hypothesis)

    def _choose(self, hypothesis: int) -> None:
        question = self._page.question
        if question is not None and question.hypotheses:
            self._hypothesis = min(hypothesis, len(question.hypotheses) - 1)
            target = f"{question.name}.{question.hypotheses[self._hypothesis].name}"
            self.walk.show_figure(Figure(kind="verdict", targets=(target,)))
            if self._page.isVisible():
                # So that Result, What matters and Scatter are about this verdict too.
                self._workspace.select(target)

    @Slot(object)
    def _show(self, found: Verdict) -> None:
        uncertain = any(chance.uncertain for chance in found.posteriors)
        interval = f"{number_text(found.interval, '%')} interval" if uncertain else ""
        headings = ["Hypothesis", "Before", "After", interval, "Odds"]
        rows = [
            [
                hypothesis.name,
                chance_text(prior.mean),
                chance_text(after.mean),
                f"{chance_text(after.low)} to {chance_text(after.high)}",
                odds_text(after.mean),
            ]
            for hypothesis, prior, after in zip(found.question.hypotheses, found.priors, found.posteriors, strict=True)
        ]
        self.table.fill(headings, rows, current=self._hypothesis)
        self.headline.setText(found.headline)
        notes = [] if found.leader is None else [found.question.hypotheses[found.leader].label.rstrip(". ")]
        notes.append(found.caveat.rstrip("."))
        if uncertain and found.scenarios < self._workspace.document.settings.draws:
            notes.append(f"From the first {found.scenarios:,} scenarios")
        self.note.setText(" ".join(f"{note}." for note in notes if note))
        self.note.setVisible(any(notes))
        self.headline.setEnabled(True)
        self.table.setEnabled(True)
        self._pages.setCurrentIndex(1)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self._say("No verdict yet", message)

    def _say(self, title: str, text: str) -> None:
        self.empty.say(title, text)
        self._pages.setCurrentWidget(self.empty)

    def _show_sensitivity(self) -> None:
        self._choose(self._hypothesis)
        self.window().show_panel("What matters")  # type: ignore[attr-defined]
