"""Shows the chosen pair's scenarios, and the result with and without the correlations, beside the matrix."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout

from histprob_desktop.analysis.correlation_consistency import BeliefPair
from histprob_desktop.document.model import Figure
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.result_chooser import TargetChooser
from histprob_desktop.ui.workspace import Workspace


class EffectPanel(Panel):
    """Shows the scatter plot of a pair of beliefs, and the effect of the correlations on a result."""

    help_page = "interdependence"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._clash = False
        self.scatter, self.result = ChartPanel(workspace), ChartPanel(workspace)
        self.chooser = TargetChooser(workspace, "")
        layout = vbox(parent=self, margins=(MARGIN, SPACING, MARGIN, SPACING), spacing=SPACING)
        for chart, heading in ((self.scatter, "The chosen pair"), (self.result, "Effect on")):
            # The row of buttons serves as the chart's heading.
            column = chart.layout()
            assert isinstance(column, QVBoxLayout)
            column.removeItem(chart.buttons)
            column.insertLayout(0, chart.buttons)
            chart.buttons.insertWidget(0, PlainLabel(heading, "heading"))
            layout.addWidget(chart, 1)
        layout.addWidget(self.chooser.positions)
        self.result.buttons.insertWidget(1, self.chooser)
        workspace.selection_changed.connect(self._follow_target)
        self._follow_target()
        self.show_pair(None)

    def show_pair(self, beliefs: BeliefPair | None, clashing: bool = False) -> None:
        if clashing:
            self.scatter.show_message("There are no scenarios for this pair until the judgements agree.")
        elif beliefs:
            self.scatter.show_figure(Figure(kind="pair", targets=beliefs))
        else:
            self.scatter.show_message("Choose a pair of beliefs to see how they move together.")

    def set_clash(self, clash: bool) -> None:
        self._clash = clash
        self._follow_target()

    def showEvent(self, event: QShowEvent) -> None:
        """Selects a result in place of a belief, since correlations leave each belief as it is."""
        self.chooser.prefer_result()

    @Slot()
    def _follow_target(self) -> None:
        if self._clash:
            self.result.show_message("The effect is shown once the judgements agree.")
        else:
            self.result.show_figure(Figure(kind="independence", targets=(self._workspace.target,)))
