"""Provides what the pages for variants and for rounds share: a chart over a table with a row for each version."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QApplication, QStackedLayout, QWidget

from histprob_desktop.analysis.comparison.bayes_factors import favour_sentence, favour_text
from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.variables.spreadsheet_row_conversion import sheet_text
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import stacked, vbox
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_MOST_NOTED = 3


class VersionsPage(QWidget):
    """Lists versions of the model, with an `editor` of the chosen one. `field` names their list and figure kind."""

    def __init__(self, workspace: Workspace, field: str, empty: EmptyState, editor: QWidget) -> None:
        super().__init__()
        self.workspace, self.empty, self._field, self._editor = workspace, empty, field, editor
        self.chart = ChartPanel(workspace)
        self.chart.buttons.insertWidget(1, button("Copy table", self._copy, tip="To paste into Word or Excel"))
        self.table = ReadOnlyTable(field.capitalize(), [0], 4)
        self.trouble = PlainLabel("", "error", wrap=True)
        self.remarks = PlainLabel("", "muted", wrap=True)
        self._results: Sequence[VersionResult] = ()
        self._names: Sequence[str] = ()
        full = QWidget()
        vbox((self.chart, 1), self.table, self.trouble, editor, self.remarks, parent=full, margins=0, spacing=SPACING)
        self._pages = stacked(QStackedLayout(self), empty, full)

        self.visible_job = VisibleJob(workspace, full, self._prepare, outdated=self._outdate, finished=self._receive)
        self.visible_job.failed.connect(lambda: self._receive(()))
        workspace.model_changed.connect(self.visible_job.refresh)
        workspace.selection_changed.connect(self._follow_target)
        workspace.document_changed.connect(self._list)
        self.table.chosen.connect(self._edit_chosen)
        self._list()
        self._follow_target()

    @property
    def index(self) -> int | None:
        """Returns the chosen version's index in the document's list."""
        row = self.table.row
        count = len(getattr(self.workspace.document, self._field))
        return None if row is None or not 0 <= row - self.first_row < count else row - self.first_row

    first_row = 0
    """The row of the document's first version."""

    def choose(self, index: int) -> None:
        self.table.selectRow(index + self.first_row)

    def names(self) -> list[str]:
        raise NotImplementedError

    @staticmethod
    def version_results(
        document: Document, target: str, simulator: "Simulator", control: TaskContext
    ) -> list[VersionResult]:
        raise NotImplementedError

    def bind(self, index: int | None) -> None:
        raise NotImplementedError

    def _prepare(self) -> Work | None:
        document, target, versions = self.workspace.document, self.workspace.target, self.version_results
        if not target:
            self._receive(())
            return None
        return lambda simulator, control: versions(document, target, simulator, control)

    @Slot()
    def _follow_target(self) -> None:
        self.chart.show_figure(Figure(kind=self._field, targets=(self.workspace.target,)))
        self.visible_job.refresh()

    @Slot()
    def _list(self) -> None:
        self._pages.setCurrentIndex(int(bool(getattr(self.workspace.document, self._field))))
        if (names := self.names()) != self._names:
            self._results = self._results if len(names) == len(self._names) else ()
            self._names = names
            self.visible_job.refresh()
        self._edit_chosen()

    @Slot()
    def _outdate(self) -> None:
        self._fill(stale=True)

    @Slot(object)
    def _receive(self, versions: Sequence[VersionResult]) -> None:
        self._results = versions
        self._fill(stale=False)

    def _headings(self) -> list[str]:
        first = f"Choose a {self._field[:-1]} to work on it"
        weighed = ["Observations"] * any(each.log_factor is not None for each in self._results)
        if any(version.result and version.result.event for version in self._results):
            return [first, "Probability", "", "", *weighed]
        return [first, "Mean", "Median", f"{level_text(self.workspace.document.settings.interval)} interval", *weighed]

    def _fill(self, stale: bool) -> None:
        figures = [
            (*(each.texts() if each.result else ("no result", "", "")), favour_text(each.log_factor))
            for each in self._results
        ]
        width = len(self._headings())
        rows = [
            (name, *texts)[:width]
            for name, texts in zip(self._names, figures or [("", "", "", "")] * len(self._names), strict=True)
        ]
        self.table.fill(self._headings(), rows, [stale] * len(rows))
        self.remarks.setEnabled(not stale)
        self._explain()

    def _explain(self) -> None:
        """Shows the trouble and the notes of the chosen version, or else those of the first that have any."""
        results, row = self._results, self.table.row
        chosen = results[row : row + 1] if self.index is not None and row is not None else ()
        troubles = [each for each in (*chosen, *results) if each.trouble]
        self.trouble.setText("".join(f"{each.name}: {each.trouble}" for each in troubles[:1]))
        # If every version fails, the chart's place says why.
        self.trouble.setVisible(bool(troubles) and any(each.result for each in results))
        noted = [each for each in chosen or results if each.notes]
        lines = [("" if chosen else f"{each.name}: ") + " ".join(each.notes) for each in noted[:_MOST_NOTED]]
        lines += filter(None, (favour_sentence(each.log_factor) for each in chosen))
        self.remarks.setText("\n".join(lines) + " Choose the others to read theirs." * (len(noted) > _MOST_NOTED))
        self.remarks.setVisible(bool(lines))

    @Slot()
    def _edit_chosen(self) -> None:
        self._editor.setVisible(self.index is not None)
        self.bind(self.index)
        self._explain()

    def _copy(self) -> None:
        if self.visible_job.due or not self._results:
            self.workspace.announce("The figures are not ready.")
            return
        rows = [[self.workspace.target, *self._headings()[1:]], *self.table.rows]
        QApplication.clipboard().setText(sheet_text(rows))
        self.workspace.announce("Copied")
