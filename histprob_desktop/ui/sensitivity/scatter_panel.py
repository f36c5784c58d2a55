"""The Scatter tab: a result against one of its inputs."""

from PySide6.QtCore import Slot

from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.sensitivity.base_panel import SensitivityBase
from histprob_desktop.ui.sensitivity.panel_data import ScatterContent
from histprob_desktop.ui.widgets.combo_boxes import NameComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.workspace import Workspace


class ScatterPanel(SensitivityBase):
    """Plots a result against a chosen input or other quantity."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "This tab shows how a result changes with each of your beliefs.")
        self._chosen: dict[str, str] = {}
        """What the user last plotted each result against."""
        self.against = NameComboBox("Plotted against", 20)
        self.against.setMinimumWidth(self.chooser.names.minimumWidth())
        self.top.addWidget(self.chooser)
        self.top.addSpacing(4)
        self.top.addWidget(PlainLabel("against", "muted"))
        self.top.addWidget(self.against)
        self.top.addStretch()
        self.tab_through(self.chooser.names, self.against)
        self.against.chosen.connect(self._choose)
        workspace.selection_changed.connect(self.against.set_items)

    def prepare(self) -> Work:
        return self.work("scatter", self._chosen.get(self.workspace.selected, ""), self.scale.currentData())

    def take(self, outcome: object) -> None:
        assert isinstance(outcome, ScatterContent)
        self.against.offer(self.workspace.titles, outcome.inputs, outcome.others)
        self.against.choose(outcome.against)
        self.show_view(outcome.view)

    @Slot(str)
    def _choose(self, name: str) -> None:
        self._chosen[self.workspace.selected] = name
        self.visible_job.refresh()
