"""Edits the rationale and sources behind a judgement."""

from PySide6.QtWidgets import QWidget

from histprob_desktop.problems import Place
from histprob_desktop.ui.widgets.bound_fields import TextField
from histprob_desktop.ui.widgets.captioned_row import captioned_row
from histprob_desktop.ui.workspace import Workspace


class RationaleEditor(QWidget):
    """Edits the rationale and sources of whatever `bind` points it at, such as `("correlations", 2)`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.rationale = TextField(workspace, "Rationale", "Why do you believe this?")
        self.sources = TextField(workspace, "Sources", "One source on each line", lines=True)
        self.setLayout(grid := captioned_row((self.rationale, 1), (self.sources, 1)))
        grid.setVerticalSpacing(4)
        self.bind(None)

    def bind(self, place: Place | None) -> None:
        self.rationale.bind(None if place is None else (*place, "rationale"))
        self.sources.bind(None if place is None else (*place, "sources"))
