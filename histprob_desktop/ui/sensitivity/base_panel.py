"""Provides what the What matters and Scatter tabs share: a choice of result and scale, a chart, and words under it."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import Slot
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.sensitivity.caption_card import CaptionCard
from histprob_desktop.ui.sensitivity.panel_data import ChartContent, EmptyContent
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.flow_row import discard
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.layouts import hbox, set_tab_order, stacked, vbox
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.result_chooser import TargetChooser
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_SCALES = {"auto": "Automatic scale", "plain": "Plain scale", "log": "Log scale", "rank": "Rank scale"}
_SCALE_TIP = (
    "Where a few extreme scenarios swamp the rest, measure the result by its logarithm or its rank. "
    "Automatic does so when it is needed."
)
_ROOMY_LINES = 35
"""In a panel that is less tall or wide than this many lines of text, words give way to the chart and controls."""


class SensitivityBase(Panel):
    """Lays out a tab. A subclass fills `top`, returns its work from `prepare`, and shows the outcome in `take`."""

    @property
    def help_page(self) -> str:
        return "sensitivity"

    def __init__(self, workspace: Workspace, purpose: str) -> None:
        super().__init__()
        self.workspace, self._purpose = workspace, purpose
        self.chooser = TargetChooser(workspace)
        self.chart = ChartPanel(workspace)
        self.scale = combo_box("Scale", _SCALES)
        self.scale.setToolTip(tooltip(_SCALE_TIP))
        self.chart.buttons.insertWidget(0, self.scale)
        self.words = CaptionCard()
        self.empty = EmptyState("")
        self.top = hbox(spacing=4)
        self._full = QWidget()
        self.column = vbox((self.chart, 1), self.words, parent=self._full, margins=0, spacing=SPACING)
        self._pages = stacked(QStackedWidget(), self._full, self.empty)
        margins = MARGIN, MARGIN, MARGIN, SPACING
        vbox(self.top, self.chooser.positions, (self._pages, 1), parent=self, margins=margins, spacing=SPACING)

        self.visible_job = VisibleJob(workspace, self, self._prepare, finished=self._take, failed=self.fail)
        self.visible_job.outdated.connect(self.outdate)
        for signal in (workspace.model_changed, workspace.selection_changed, self.scale.currentIndexChanged):
            signal.connect(self.start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        # The window is also shown when it is restored, which must not change the selection.
        if not event.spontaneous():
            self.chooser.prefer_result()

    def resizeEvent(self, event: QResizeEvent) -> None:
        line = self.fontMetrics().height()
        self.words.set_brief(self.height() < _ROOMY_LINES * line)
        self.chooser.caption.setVisible(self.width() >= _ROOMY_LINES * line)

    def prepare(self) -> Work:
        raise NotImplementedError

    def take(self, outcome: object) -> None:
        raise NotImplementedError

    def tab_through(self, *first: QWidget) -> None:
        """Puts these widgets before the chart and its buttons in the tab order."""
        set_tab_order(*first, self.chart.view, self.scale, self.chart.copy_button, self.chart.save_button)

    def work(self, function: str, *arguments: object) -> Work:
        """Returns work that calls this function of `compute_panel_data.py` on the present document and result."""
        document, target = self.workspace.document, self.workspace.target
        return lambda simulator, control: getattr(import_module(f"{__package__}.compute_panel_data"), function)(
            document, target, *arguments, simulator, control
        )

    @Slot()
    def start_afresh(self) -> None:
        self.visible_job.refresh()

    @Slot()
    def outdate(self) -> None:
        if self.chart.view.chart is None:
            self.chart.show_message("Working it out…")
        self.chart.set_stale()
        for widget in (self.words, self.empty):
            widget.setEnabled(False)

    @Slot(str)
    def fail(self, message: str) -> None:
        self.show_view(ChartContent(None, None, (), (), trouble=message))

    def show_view(self, view: ChartContent) -> None:
        self._pages.setCurrentWidget(self._full)
        if view.chart:
            self.chart.show_chart(view.chart, view.figure)
        else:
            self.chart.show_message(view.trouble)
        self.words.say(view.sentences, view.notes)

    def _prepare(self) -> Work | None:
        if self.workspace.target:
            if self._pages.currentWidget() is self.empty:
                self.fail("Working it out…")
            return self.prepare()
        self._show_nothing(EmptyContent("Choose a result", self._purpose, ()))
        return None

    @Slot(object)
    def _take(self, outcome: object) -> None:
        if isinstance(outcome, EmptyContent):
            self._show_nothing(outcome)
        else:
            self.take(outcome)

    def _show_nothing(self, nothing: EmptyContent) -> None:
        self.fail("")
        discard([self.empty])
        self._pages.removeWidget(self.empty)
        actions = [(f"Show {name}", partial(self.workspace.select, name)) for name in nothing.outputs]
        self.empty = EmptyState(nothing.title, nothing.text, actions)
        self._pages.setCurrentIndex(self._pages.addWidget(self.empty))
