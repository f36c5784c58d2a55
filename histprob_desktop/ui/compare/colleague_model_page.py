"""Shows another scholar's model beside this one: what differs, and what each difference does to the result."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFileDialog, QStackedLayout, QWidget

from histprob_desktop.analysis.comparison.gap_attribution import ModelComparison, compare
from histprob_desktop.analysis.comparison.round_snapshots import keep_round
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.document.project_files import SUFFIX, load
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart
from histprob_desktop.figures.kinds.difference_waterfall import waterfall
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job, Work
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.files.recent import usual_folder
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox, stacked, vbox
from histprob_desktop.ui.widgets.message_boxes import tell
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_VIEWS = {
    "mean": "Gap in the mean",
    "median": "Gap in the median",
    "width": "Gap in the interval's width",
    "overlay": "Both distributions",
}


class ColleaguePage(QWidget):
    """Opens another project, and lists its differences from this one with their effects."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._other: tuple[str, Document] | None = None
        self._overlay: Chart | None = None
        self.comparison: ModelComparison | None = None
        self.empty = EmptyState(
            "Where do you disagree?",
            "Open a colleague's version of this project. You will see what differs, and how much of the gap in the "
            "result each difference explains. Neither file is changed.",
            [("Open their file…", self._choose_file)],
        )
        self.heading = PlainLabel("", "heading", wrap=True)
        self.keep_button = button("Keep as a round", self._keep, "link", "Store their model in this project")
        self.sentence = PlainLabel(wrap=True, selectable=True)
        self.view = combo_box("What the chart shows", _VIEWS)
        self.chart = ChartPanel(workspace)
        self.chart.buttons.insertWidget(0, self.view)
        self.table = ReadOnlyTable("Differences", [0, 1, 2], 6)
        self.detail = PlainLabel("", "muted", wrap=True)
        self._lay_out()

        self._reading = Job(workspace, self, urgent=True)
        self._reading.finished.connect(lambda read: self.compare_with(*read))
        self._reading.failed.connect(lambda message: tell(self, "That file cannot be compared", message))
        self._visible_job = VisibleJob(workspace, self, self._prepare, finished=self._receive, failed=self._fail)
        self._visible_job.outdated.connect(self._outdate)
        self._visible_job.job.progress.connect(self._report)
        workspace.document_changed.connect(self._visible_job.refresh)
        workspace.selection_changed.connect(self._visible_job.refresh)
        self.view.currentIndexChanged.connect(self._show)
        self.table.chosen.connect(self._show_detail)

    def open_file(self, path: Path) -> None:
        self._reading.start(lambda simulator, control: (path.stem, load(path)))

    def compare_with(self, name: str, model: Document) -> None:
        self._other = name, model
        self.heading.setText(f"Compared with {name}")
        self._pages.setCurrentIndex(1)
        self._fail("")
        self._visible_job.refresh()

    @property
    def _is_round(self) -> bool:
        """Whether the other model is kept as a round. An undo can take the round away."""
        return any((each.name, each.model) == self._other for each in self._workspace.document.rounds)

    def _lay_out(self) -> None:
        top = hbox((self.heading, 1), self.keep_button, button("Open another file…", self._choose_file, "link"))
        full = QWidget()
        vbox(top, self.sentence, (self.chart, 1), self.table, self.detail, parent=full, margins=0, spacing=SPACING)
        self._pages = stacked(QStackedLayout(self), self.empty, full)

    def _choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, "Compare with", str(usual_folder()), f"HistProb projects (*{SUFFIX})"
        )
        if path:
            self.open_file(Path(path))

    def _keep(self) -> None:
        if self._other:
            document = keep_round(self._workspace.document, *self._other)
            self._workspace.edit("Keep their model as a round", document)
            self.compare_with(document.rounds[-1].name, document.rounds[-1].model)

    def _prepare(self) -> Work | None:
        document, target = self._workspace.document, self._workspace.target
        if self._other is None:
            return None
        if not target:
            self._fail("Choose a result to compare.")
            return None
        name, model = self._other
        if self._is_round:
            # A round holds no rounds or figures of its own, so mine would all be listed as differences.
            document = replace(document, rounds=(), figures=())
        names = ("This model", name)

        def work(simulator: "Simulator", control: TaskContext) -> tuple[ModelComparison, Chart | None]:
            found = compare(document, model, target, simulator, control, names)
            return found, None if found.trouble else overlay_chart(
                [found.mine, found.theirs], target, simulator, control
            )

        return work

    @Slot()
    def _outdate(self) -> None:
        self.keep_button.setVisible(not self._is_round)
        self.chart.set_stale()
        self.table.setEnabled(False)
        self.sentence.setText("Working it out…")

    @Slot(float)
    def _report(self, share: float) -> None:
        self.sentence.setText(f"Working it out… {share:.0%}")

    @Slot(str)
    def _fail(self, message: str) -> None:
        self.comparison = None
        self.sentence.clear()
        self.chart.show_message(message)
        self.table.hide()
        self.detail.hide()

    @Slot(object)
    def _receive(self, found: tuple[ModelComparison, Chart | None]) -> None:
        first = self.comparison is None or self.comparison.target != found[0].target
        self.comparison, self._overlay = found
        if first:
            self.view.setCurrentIndex(self.view.findData(found[0].leading_measure))
        self._show()

    def _measure(self, comparison: ModelComparison) -> str:
        return comparison.leading_measure if self.view.currentData() == "overlay" else self.view.currentData()

    @Slot()
    def _show(self) -> None:
        comparison, view = self.comparison, self.view.currentData()
        if comparison is None or self._visible_job.due:
            return
        measure, name = self._measure(comparison), comparison.theirs.name
        if self._overlay and not any(finding.amounts for finding in comparison.findings):
            view = "overlay"
        figure = Figure(kind="gap", targets=(comparison.target,), options={"round": name, "measure": view})
        self.sentence.setText(comparison.sentence(measure))
        try:
            chart = self._overlay if self._overlay and view == "overlay" else waterfall(comparison, measure)
            self.chart.show_chart(chart, figure if self._is_round else None)
        except UserError as error:
            self.sentence.clear()
            self.chart.show_message(error.message)
        findings = comparison.ranked(measure)
        rows = [
            (comparison.title_of(found), found.mine, found.theirs, comparison.effect_text(each, measure))
            for each in findings
            for found in [each.difference]
        ]
        other = "That round" if self._is_round else "Theirs"
        self.table.fill(["Difference", "This model", other, "Effect"], rows, [not each.amounts for each in findings])
        self.table.setEnabled(True)
        self.table.setVisible(bool(rows))
        self._show_detail()

    @Slot()
    def _show_detail(self) -> None:
        lines = []
        if self.comparison and self.table.row is not None:
            finding = self.comparison.ranked(self._measure(self.comparison))[self.table.row]
            difference = finding.difference
            sides = zip(
                (self.comparison.mine, self.comparison.theirs), (difference.mine, difference.theirs), strict=True
            )
            for (side, text), reason in zip(sides, difference.reasons, strict=True):
                lines.append(_brief(f"{side.name}: {text}" + (f" — {reason}" if reason else "")))
            if finding.entangled:
                lines.append("This can be changed only together with something else, so its share is not clear-cut.")
        self.detail.setText("\n".join(lines))
        self.detail.setVisible(bool(lines))


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 190 else text[:190] + "…"
