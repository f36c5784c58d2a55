"""The Diagram tab: which quantity feeds which."""

from PySide6.QtCore import Slot

from histprob_desktop.document.model import NAMED_SECTIONS, Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.kinds.dependency_graph import diagram
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import MARGIN
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_VIEWS = {"all": "The whole model", "feeding": "All that feeds the selection", "near": "The selection's neighbours"}
_MAX_WHOLE_MODEL = 40
"""A model with more variables does not fit on a screen, so the diagram starts from the selection."""


class DiagramPanel(Panel):
    """Draws the model's dependency graph, and selects the item that is clicked."""

    help_page = "debate#see-the-shape-of-the-model"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.chart = ChartPanel(workspace)
        self.chart.view.setAccessibleName("Diagram of the model")
        self.extent = combo_box("What the diagram shows", _VIEWS)
        if len(workspace.document.variables) > _MAX_WHOLE_MODEL:
            self.extent.setCurrentIndex(self.extent.findData("near"))
        self.chart.buttons.insertWidget(0, self.extent)
        vbox(self.chart, parent=self, margins=MARGIN)

        job = VisibleJob(workspace, self, self._prepare, urgent=True, finished=self._show)
        job.failed.connect(self.chart.show_message)
        for signal in (workspace.model_changed, workspace.selection_changed, self.extent.currentIndexChanged):
            signal.connect(job.refresh)
        self.chart.view.picked.connect(self._pick)

    def _figure(self) -> Figure:
        show = self.extent.currentData()
        targets = (self._workspace.selected,) if show != "all" and self._workspace.selected else ()
        return Figure(kind="diagram", targets=targets, options={"show": show})

    def _prepare(self) -> Work:
        figure, document, selected = self._figure(), self._workspace.document, self._workspace.selected
        return lambda simulator, control: diagram(figure, document, simulator, selected)

    @Slot(object)
    def _show(self, chart: Chart) -> None:
        # Not final, so that a saved figure is drawn without the selection.
        self.chart.show_chart(chart, self._figure(), final=False)

    @Slot(str)
    def _pick(self, name: str) -> None:
        document = self._workspace.document
        places = {f"Observation {at + 1}": ("observations", at) for at in range(len(document.observations))}
        for field in NAMED_SECTIONS.keys() - {"variables"}:
            places |= {item.name: (field, at) for at, item in enumerate(getattr(document, field))}
        if name in places:
            self._workspace.reveal(places[name])
        else:
            self._workspace.select(name)
