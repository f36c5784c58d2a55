"""Shows a timeline in the Result tab, and offers a chance of being outliers to the dates that do not fit."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from histprob_desktop.analysis.chronology_timeline import Timeline, TimelineEvent, timeline, with_outliers
from histprob_desktop.document.date_outlier_template import OUTLIER_CHANCE
from histprob_desktop.document.model import Figure
from histprob_desktop.figures.timeline import SCREEN_ROWS, event_sentence, timeline_chart
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.staged_runner import PREVIEW_DRAWS
from histprob_desktop.ui.theme import MARGIN, SPACING, set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import ElidedLabel, PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace


class TimelineView(QWidget):
    """Draws the timeline that the selected date is on, from as many scenarios as the result itself has so far."""

    left = Signal()
    picked = Signal(str, object)
    """With the name and the index of the date that was clicked."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._found: Timeline | None = None
        self.chart = ChartPanel(workspace)
        self.chart.view.setAccessibleName("Timeline")
        self.chart.view.setCursor(Qt.CursorShape.PointingHandCursor)
        self.overview = QCheckBox("All rows at once")
        self.overview.setChecked(True)
        self.alone = button("This result alone", self.left.emit)
        self.sentence = PlainLabel(wrap=True, selectable=True)
        self.allow = button(
            "Allow for outliers",
            self._allow_outliers,
            "fix",
            f"Gives each date that does not fit a {OUTLIER_CHANCE} chance of being wrong. The model then weighs that.",
        )
        self._lay_out()
        self._job = Job(workspace, self, urgent=True, finished=self._receive, failed=self._fail)
        self.overview.clicked.connect(self._draw)
        self.chart.view.clicked.connect(self._click)
        self.chart.view.tip_at = self._tip

    def refresh(self, complete: bool) -> None:
        document, target = self._workspace.document, self._workspace.target
        first = None if complete else PREVIEW_DRAWS
        if self._found is None:
            self.chart.show_message("Working it out…")
        self._job.start(lambda simulator, control: timeline(document, target, simulator, control, first))

    def set_stale(self) -> None:
        self._job.cancel()
        self.chart.set_stale()
        self._card.setEnabled(False)

    def forget(self) -> None:
        self._job.cancel()
        self._found = None
        self._card.hide()

    def _lay_out(self) -> None:
        title = ElidedLabel("title")
        title.setText("Timeline")
        header = hbox((title, 1), self.alone)
        self.chart.buttons.insertWidget(0, self.overview)
        self._card = set_role(QFrame(), "card")
        hbox((self.sentence, 1), self.allow, parent=self._card, margins=(MARGIN, SPACING, SPACING, SPACING))
        vbox(
            header, (self.chart, 1), self._card, parent=self, margins=(MARGIN, SPACING, MARGIN, MARGIN), spacing=SPACING
        )
        self.overview.hide()
        self._card.hide()

    @Slot(object)
    def _receive(self, found: Timeline) -> None:
        self._found = found
        self._draw()
        self._card.setEnabled(True)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self.forget()
        self.chart.show_message(message)

    @Slot()
    def _draw(self) -> None:
        if (found := self._found) is None:
            return
        is_long = len(found.events) > SCREEN_ROWS
        chart = timeline_chart(found, overview=is_long and self.overview.isChecked())
        self.chart.show_chart(chart, Figure(kind="timeline", targets=(self._workspace.target,)), final=False)
        self.chart.rough.setVisible(not found.run.complete)
        self.overview.setVisible(is_long)
        self.sentence.setText(chart.description)
        self.allow.setVisible(bool(found.misfits))
        self._card.show()

    def _event_at(self, y: float) -> TimelineEvent | None:
        events = self._found.events if self._found else ()
        return events[round(y)] if 0 <= round(y) < len(events) else None

    def _tip(self, _x: float, y: float) -> str:
        event = self._event_at(y)
        return event_sentence(event, self._found.run.interval) if event and self._found else ""

    @Slot(float, float)
    def _click(self, _x: float, y: float) -> None:
        if event := self._event_at(y):
            self.picked.emit(event.result.name, event.index)

    def _allow_outliers(self) -> None:
        if found := self._found:
            self._workspace.try_edit("Allow for outliers", lambda old: with_outliers(old, found, found.misfits))
