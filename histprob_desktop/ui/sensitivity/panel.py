"""The What matters tab: which beliefs cause a result's uncertainty, and whether the run is long enough."""

from PySide6.QtCore import QModelIndex, Slot
from PySide6.QtWidgets import QApplication, QCheckBox, QSizePolicy

from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.sensitivity.base_panel import SensitivityBase
from histprob_desktop.ui.sensitivity.panel_data import ChartContent, InputRow, SobolContent, WhatIfContent
from histprob_desktop.ui.sensitivity.what_if_sweep_controls import WhatIfControls
from histprob_desktop.ui.variables.spreadsheet_row_conversion import sheet_text
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, hbox
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.workspace import Workspace

_PAGES = {
    "Shares": "Each input's share of the result's uncertainty (Sobol' sensitivity indices)",
    "Tornado": "How far the result's mean moves across each input's range",
    "Table": "The figures for every input",
    "What if": "The result as one input goes from one value to another, and its break-even value",
    "Stability": "Whether there are enough scenarios (convergence)",
}
_OF_SHARES = "Shares", "Tornado", "Table"


class SensitivityPanel(SensitivityBase):
    """Shows a result's Sobol' indices, tornado chart, table of inputs, What if chart and convergence."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "This tab shows which of your beliefs make a result uncertain.")
        self._findings: SobolContent | None = None
        self._view: ChartContent | None = None
        self._sweep: WhatIfContent | None = None
        self.switches = PageButtons(list(_PAGES), list(_PAGES.values()))
        self.top.addWidget(self.switches, 1)
        self.top.addWidget(self.chooser)
        self.table = ReadOnlyTable("Inputs", [0], 3)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.column.insertWidget(0, self.table, 1)
        self.copy_button = button("Copy table", self._copy, tip="To paste into Word or Excel")
        self.until_stable = QCheckBox("Run until the figures are stable")
        self.until_stable.setToolTip(tooltip("Runs more scenarios than stated if the digits shown need them."))
        self.chart.buttons.insertWidget(1, self.until_stable)
        self._table_buttons = hbox(Stretch())
        self.chart.buttons.insertWidget(1, self.copy_button)
        self.column.insertLayout(1, self._table_buttons)

        self.what_if = WhatIfControls(workspace)
        self.column.insertWidget(0, self.what_if)

        self.what_if.changed.connect(self._ask_again)
        self.switches.chosen.connect(self._turn)
        self.until_stable.clicked.connect(self._set_until_stable)
        self.table.activated.connect(self._reveal_listed)
        self.chart.view.clicked.connect(self._reveal_drawn)
        self.chart.view.tip_at = self._tip_at
        workspace.document_changed.connect(self._arrange)
        self.tab_through(*self.switches.buttons, self.chooser.names, *self.what_if.fields, self.table)
        self._arrange()

    @property
    def page(self) -> str:
        return list(_PAGES)[self.switches.index]

    @property
    def help_page(self) -> str:
        return "what-if" if self.page == "What if" else "sensitivity"

    def turn_to(self, page: str) -> None:
        self.switches.choose(list(_PAGES).index(page))

    def prepare(self) -> Work:
        if self.page == "Stability":
            return self.work("convergence_content")
        if self.page == "What if":
            strongest = self._findings.ranked if self._findings else ()
            return self.work("what_if", [self.what_if.chosen, *strongest], *self.what_if.options(), not self._sweep)
        return self.work("sobol_content", self.scale.currentData(), self._findings is None)

    def take(self, outcome: object) -> None:
        rough = isinstance(outcome, SobolContent | WhatIfContent) and outcome.rough
        if isinstance(outcome, SobolContent):
            self._findings = outcome
            self.table.fill(outcome.cells[0], outcome.cells[1:])
            outcome = {"Shares": outcome.shares, "Tornado": outcome.tornado, "Table": outcome.table}[self.page]
        elif isinstance(outcome, WhatIfContent):
            self._sweep = outcome
            self.what_if.show_content(outcome)
            outcome = (
                ChartContent(None, None, (), (), trouble="Working it out…")
                if rough and not outcome.view.chart
                else outcome.view
            )
        assert isinstance(outcome, ChartContent)
        self.show_view(outcome)
        if rough:
            self.visible_job.due = True
            self.visible_job.job.start(self.prepare())

    def show_view(self, view: ChartContent) -> None:
        super().show_view(view)
        self._view = view
        self._arrange()

    @Slot()
    def start_afresh(self) -> None:
        self._findings = self._sweep = None
        super().start_afresh()

    @Slot()
    def _ask_again(self) -> None:
        if self.page == "What if":
            self._sweep = None
            self.visible_job.refresh()

    @Slot()
    def outdate(self) -> None:
        super().outdate()
        self._view = None
        self.table.setEnabled(False)
        self.copy_button.setEnabled(False)

    @Slot()
    def _turn(self) -> None:
        self._sweep = None
        if self._findings and self.page in _OF_SHARES:
            self.visible_job.job.cancel()
            self.visible_job.due = False
            self.take(self._findings)
        else:
            self.fail("Working it out…")
            self.visible_job.refresh()

    @Slot()
    def _arrange(self) -> None:
        page, view = self.page, self._view
        self.until_stable.setChecked(self.workspace.document.settings.until_stable)
        self.until_stable.setVisible(page == "Stability")
        # While the figures are out of date, what was shown stays in place, greyed.
        if view or page != "Table":
            listed = page == "Table" and bool(view and view.rows)
            self.table.setVisible(listed)
            self.table.setEnabled(listed)
            swept = page == "What if" and bool(view and view.chart and self._sweep and not self._sweep.rough)
            self.copy_button.setEnabled(listed or swept)
            self.copy_button.setVisible(listed or page == "What if")
            self.chart.setVisible(not listed)
            if (row := self._table_buttons if listed else self.chart.buttons).indexOf(self.scale) < 0:
                row.insertWidget(0, self.scale)
                row.insertWidget(2 if listed else 1, self.copy_button)
        self.scale.setVisible(page in _OF_SHARES)
        self.what_if.setVisible(page == "What if")

    def _row_at(self, position: float) -> InputRow | None:
        rows = self._view.rows if self._view else ()
        return rows[round(position)] if 0 <= round(position) < len(rows) else None

    def _tip_at(self, _: float, y: float) -> str:
        row = self._row_at(y)
        return f"{row.details}\nClick to edit it." if row else ""

    @Slot(float, float)
    def _reveal_drawn(self, _: float, y: float) -> None:
        if row := self._row_at(y):
            self.workspace.reveal(row.place, row.span)

    @Slot(QModelIndex)
    def _reveal_listed(self, index: QModelIndex) -> None:
        self._reveal_drawn(0, index.row())

    @Slot(bool)
    def _set_until_stable(self, wanted: bool) -> None:
        self.workspace.put("Change when the run ends", ("settings", "until_stable"), wanted)

    def _copy(self) -> None:
        if shown := self._sweep if self.page == "What if" else self._findings:
            QApplication.clipboard().setText(sheet_text(shown.cells))
            self.workspace.announce("Copied")
