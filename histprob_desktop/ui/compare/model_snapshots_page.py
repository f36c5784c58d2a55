"""Shows earlier states of the model, and how the result has moved since."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.comparison.round_snapshots import keep_round, restore_round
from histprob_desktop.analysis.comparison.version_results import round_results
from histprob_desktop.document import edits
from histprob_desktop.ui.compare.base_page import VersionsPage
from histprob_desktop.ui.compare.name_field import VersionNameField
from histprob_desktop.ui.widgets.bound_fields import LineField
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid
from histprob_desktop.ui.workspace import Workspace


class RoundsPage(VersionsPage):
    """Lists the rounds with their results, and keeps, restores or deletes one."""

    comparison_wanted = Signal(int)
    version_results = staticmethod(round_results)

    def __init__(self, workspace: Workspace) -> None:
        self.name = VersionNameField(workspace, "Name of the round")
        self.notes = LineField(workspace, "Notes on the round", "What did you know at this stage?")
        self.date = PlainLabel("", "muted")
        self.changes_button = button(
            "What has changed?",
            lambda: self.comparison_wanted.emit(self.index),
            tip="List the differences between this round and the present model, with their effects",
        )
        self.restore_button = button(
            "Go back to it", lambda: self._restore(), tip="The present model is kept as a round first"
        )
        editor = QWidget()
        grid = Grid(editor)
        delete = icon_button("delete", "Delete this round", lambda: self._delete())
        grid.add_row(self.name, self.changes_button, self.restore_button, delete)
        grid.addWidget(self.notes, 1, 0, 1, 2)
        grid.addWidget(self.date, 1, 2, 1, 2)
        empty = EmptyState(
            "See how your estimate moves",
            "Keep the model as it stands before you revise it. Each round stays in the project file, and you can "
            "compare with it or go back to it.",
            [("Keep this round", lambda: self.keep())],
        )
        super().__init__(workspace, "rounds", empty, editor)
        self.chart.buttons.insertWidget(0, button("Keep this round", self.keep))

    def names(self) -> list[str]:
        return [*(earlier.name for earlier in self.workspace.document.rounds), "Now"]

    def bind(self, index: int | None) -> None:
        self.name.bind(None if index is None else ("rounds", index))
        self.notes.bind(None if index is None else ("rounds", index, "notes"))
        date = "" if index is None else self.workspace.document.rounds[index].date
        self.date.setText(date and f"Kept {date}")

    def keep(self) -> None:
        self.workspace.flush()
        self.workspace.edit("Keep a round", keep_round(self.workspace.document))
        self.choose(len(self.workspace.document.rounds) - 1)
        self.name.setFocus()
        self.name.selectAll()

    def _restore(self) -> None:
        self.workspace.flush()
        document, index = self.workspace.document, self.index or 0
        self.workspace.edit(f"Go back to {document.rounds[index].name}", restore_round(document, index))

    def _delete(self) -> None:
        self.workspace.edit("Delete a round", edits.remove(self.workspace.document, ("rounds", self.index or 0)))
