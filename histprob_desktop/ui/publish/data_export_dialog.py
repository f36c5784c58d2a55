"""Shows the dialog for Publish > Export data, and runs the export."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QWidget

from histprob_desktop.io.data.export_limits import check_size
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.files.export_path_dialog import choose_file
from histprob_desktop.ui.publish.base_dialog import PublishDialog, RadioGroup, check_publishable, offer_to_open
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_TITLE = "Export data"
_CONTENTS = {
    "summaries": "Summaries: means, medians and intervals, a row for each quantity",
    "draws": "Draws: every value in every scenario, for checking or further work",
    "live": "Live workbook: the model as Excel formulas, for a referee to check",
}
_FORMATS = {"xlsx": "Excel workbook", "csv": "CSV, for R, Python or any spreadsheet"}
_BYTES_PER_VALUE = {"xlsx": 12, "csv": 19}


class ExportDialog(PublishDialog):
    """Asks what to export and in which format, and shows how large the file will be."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        document = workspace.document
        contents, format = RadioGroup("What to export", "contents", _CONTENTS), RadioGroup("Format", "data", _FORMATS)
        only, extent = QCheckBox("Only the outputs"), PlainLabel(" ", "muted", wrap=True)
        super().__init__(parent, _TITLE, contents, only, format, extent)
        self.contents, self.format, self.only, self.extent = contents, format, only, extent
        self._outputs = document.outputs
        self._scenarios = workspace.run.draws if workspace.run and not workspace.stale else document.settings.draws
        self._weighted = run.effective is not None if (run := workspace.run) else document.has_evidence
        self._cells: dict[str, int] = {}
        only.setVisible(bool(self._outputs))
        for signal in (contents.group.buttonToggled, format.group.buttonToggled, only.toggled):
            signal.connect(self._describe)

        def count(simulator: "Simulator", _control: TaskContext) -> dict[str, int]:
            from histprob_desktop.io.data.draw_rows import numeric_targets

            return {target.name: target.node.cells for target in numeric_targets(simulator.plan(document), None)}

        job = Job(workspace, self, urgent=True, finished=self._counted)
        job.start(count)

    @property
    def names(self) -> list[str] | None:
        return self._outputs if self.only.isChecked() else None

    @property
    def summaries_only(self) -> bool:
        return self.contents.value == "summaries"

    @property
    def live(self) -> bool:
        return self.contents.value == "live"

    def _counted(self, cells: dict[str, int]) -> None:
        self._cells = cells
        self._describe()

    def _describe(self) -> None:
        self.format.setEnabled(not self.live)
        if self.live:
            set_role(self.extent, "muted").setText(
                "An Excel workbook of up to 4,000 scenarios, which needs no HistProb."
            )
            self.save.setEnabled(True)
        if self.live or not self._cells:
            return
        values, excel = sum(self._cells.get(name, 0) for name in self.names or self._cells), self.format.value == "xlsx"
        rows, columns = (values, 1) if self.summaries_only else (self._scenarios, values + self._weighted)
        text, possible = f"{count_text(rows, 'row')}.", True
        if not self.summaries_only:
            size = max(1, float(f"{rows * columns * _BYTES_PER_VALUE[self.format.value] / 1e6:.1g}"))
            text = f"{count_text(rows, 'row')} and {count_text(columns, 'column')}: about {size:,.0f} MB."
            text += " The summaries are on a sheet of their own." * excel
            text += " The first column is each scenario’s weight, given the evidence." * self._weighted
        try:
            check_size(rows, columns, excel=excel)
        except UserError as error:
            text, possible = error.message, False
        self.extent.setText(text)
        set_role(self.extent, "muted" if possible else "error")
        self.save.setEnabled(possible)


def export_data(workspace: Workspace, parent: QWidget) -> None:
    if not check_publishable(workspace, parent, _TITLE):
        return
    document = workspace.document
    dialog = ExportDialog(workspace, parent)
    accepted, name = dialog.exec(), f"{document.title} {dialog.contents.value}"
    names, summaries_only, live = dialog.names, dialog.summaries_only, dialog.live
    suffix = "xlsx" if live else dialog.format.value
    dialog.deleteLater()
    path = choose_file(parent, _TITLE, name, suffix) if accepted else None
    if path is None:
        return

    def work(simulator: "Simulator", control: TaskContext) -> bool:
        from histprob_desktop.io.data import export
        from histprob_desktop.io.data.live_workbook import export_live

        if live:
            export_live(document, path, simulator, control, names)
        else:
            export.export_data(document, path, simulator, control, summaries_only=summaries_only, names=names)
        return True

    if run_with_progress(workspace, parent, "Exporting the data", work):
        offer_to_open(parent, _TITLE, path)
