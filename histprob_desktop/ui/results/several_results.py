"""Shows the chart of several selected variables in the Result tab."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.labels import ElidedLabel
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace

_SCALES = {"auto": "Scale to suit", "linear": "Plain scale", "log": "Log scale"}


class SeveralResultsView(QWidget):
    """Shows the variables that are selected together, overlaid or with a row of intervals each."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.title = ElidedLabel("title")
        self.scale_box = combo_box("Scale", _SCALES)
        self.style_box = combo_box("Kind of chart", ["Overlaid", "A row each"])
        self.chart = ChartPanel(workspace)
        self.chart.view.setAccessibleName("Chart of the selected results")
        self.copy_button = button("Copy sentences", self._copy, tip="Copy each of these results in words")
        self.chart.buttons.insertWidget(0, self.copy_button)
        self.chart.drawn.connect(self._offer_style)
        header = hbox((self.title, 1), self.scale_box, self.style_box)
        for box in (self.scale_box, self.style_box):
            box.currentIndexChanged.connect(self.refresh)
        vbox(header, (self.chart, 1), parent=self, margins=(MARGIN, SPACING, MARGIN, MARGIN))

    @Slot()
    def refresh(self) -> None:
        names, scale = self._workspace.selected_together, self.scale_box.currentData()
        if not names:
            self.chart.show_message("")
            return
        options: dict[str, str | float | bool] = {"rows": True} if self.style_box.currentIndex() else {}
        options |= {} if scale == "auto" else {"scale": scale}
        self.title.setText(count_text(len(names), "result"))
        self.chart.show_figure(Figure(kind="several", targets=names, options=options))

    @Slot(object)
    def _offer_style(self, chart: Chart) -> None:
        """Hides the choice where the results can be drawn in only one way."""
        self.style_box.setVisible(chart.y.hidden or bool(self.style_box.currentIndex()))

    def _copy(self) -> None:
        if (chart := self.chart.final_chart()) is None:
            self._workspace.announce("There are no finished figures to copy yet")
        else:
            QGuiApplication.clipboard().setText(chart.description)
            self._workspace.announce("Sentences copied")
