"""Previews the nearest valid set of correlations."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Slot
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from histprob_desktop.analysis.correlation_consistency import CorrelationState, pair_title, rank_text, repair, repaired
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.workspace import Workspace

_MOST_LISTED = 200


class RepairDialog(Dialog):
    """Proposes the least changes that let all correlations hold, and applies them."""

    def __init__(self, workspace: Workspace, survey: CorrelationState, parent: QWidget) -> None:
        super().__init__(parent, "The nearest valid set", (560, 360))
        self._workspace, self._survey = workspace, survey
        self._stated = survey.document.correlations
        self._locked = {index for index, correlation in enumerate(self._stated) if correlation.locked}
        self._ranks: Mapping[int, float] = {}
        self.rows: dict[int, QTreeWidgetItem] = {}
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Proposed changes")
        self.table.setHeaderLabels(["Tick those that you trust", "You stated", "Proposed"])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.summary = PlainLabel(wrap=True)
        buttons = ButtonRow(self)
        self.apply_button = buttons.add_main("Use these values", self._apply)
        text = (
            "These are the smallest changes that let all your judgements hold. Those that you trust stay as they are."
        )
        vbox(PlainLabel(text, wrap=True), self.table, self.summary, buttons, parent=self)

        self._job = Job(workspace, self, urgent=True, finished=self._show, failed=self._fail)
        self.table.itemChanged.connect(self._tick)
        for index in survey.clash[:_MOST_LISTED]:
            self._add_row(index)
        self._propose()

    def _add_row(self, index: int) -> None:
        stated = self._stated[index]
        self.rows[index] = row = QTreeWidgetItem(
            [pair_title(stated.ends, self._workspace.titles), rank_text(stated.rank)]
        )
        row.setCheckState(0, Qt.CheckState.Checked if index in self._locked else Qt.CheckState.Unchecked)
        row.setSizeHint(0, QSize(0, self.fontMetrics().height() + 10))
        self.table.addTopLevelItem(row)

    def _propose(self) -> None:
        survey, locked = self._survey, frozenset(self._locked)
        self.apply_button.setEnabled(False)
        set_role(self.summary, "muted").setText("Working it out…")
        self._job.start(lambda simulator, control: repair(survey, locked))

    @Slot()
    def _tick(self) -> None:
        ticked = {index for index, row in self.rows.items() if row.checkState(0) == Qt.CheckState.Checked}
        self._locked = (self._locked - set(self.rows)) | ticked
        self._propose()

    @Slot(object)
    def _show(self, ranks: Mapping[int, float]) -> None:
        self._ranks = ranks
        moves = {index: abs(rank - self._stated[index].rank) for index, rank in ranks.items()}
        changed = sorted((index for index in moves if moves[index]), key=lambda index: -moves[index])
        for index in [*changed[:_MOST_LISTED], *sorted(self._locked & set(ranks))[:_MOST_LISTED]]:
            if index not in self.rows:
                self._add_row(index)
        self._fill({index: rank_text(ranks[index]) for index in changed}, "unchanged")
        text = f"This changes {count_text(len(changed), 'judgement')}, by at most {max(moves.values()):.2f}."
        listed = f" The {_MOST_LISTED} largest changes are listed." if len(changed) > _MOST_LISTED else ""
        set_role(self.summary, "").setText(f"{text}{listed} You can undo it.")
        self.apply_button.setEnabled(True)

    @Slot(str)
    def _fail(self, message: str) -> None:
        # Any trusted judgement may be the one to let go.
        for index in sorted(self._locked - set(self.rows))[:_MOST_LISTED]:
            self._add_row(index)
        self._fill({}, "")
        set_role(self.summary, "error").setText(message)

    def _fill(self, proposed: Mapping[int, str], otherwise: str) -> None:
        with QSignalBlocker(self.table):
            for index, row in self.rows.items():
                row.setText(2, proposed.get(index, otherwise))

    @Slot()
    def _apply(self) -> None:
        self._workspace.edit("Use the nearest valid set", repaired(self._workspace.document, self._ranks, self._locked))
        self.accept()
