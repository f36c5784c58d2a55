"""Provides the page on which observations are stated, and the view of what they change."""

from functools import cached_property, partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QHeaderView, QMenu, QStackedLayout, QStackedWidget, QWidget

from histprob_desktop.analysis.evidence.estimate_conflicts import reconciled_quantity
from histprob_desktop.analysis.evidence.prior_and_posterior import (
    MAX_UPDATES,
    ConditioningSummary,
    summarise_conditioning,
)
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Figure, Observation
from histprob_desktop.document.renaming_in_formulas import mentions
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.evidence.fit_view import FitView
from histprob_desktop.ui.evidence.list_editor_grid import ItemSheet, SheetColumn, attribute
from histprob_desktop.ui.evidence.observation_dialog import ObservationDialog
from histprob_desktop.ui.formula.editor import FormulaEditor
from histprob_desktop.ui.learning.menu_actions import add_learning_actions
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Stretch, container, hbox, stacked, vbox
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.widgets.time_slicing import later
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_FIELDS = (
    SheetColumn(
        "What was observed",
        attribute("label"),
        blank="In your own words",
        off="off",
        tip="Untick it to see the model without it",
    ),
    SheetColumn(
        "Condition, or how it was measured",
        attribute("formula"),
        formula=True,
        tip="A condition such as gdp > 10bn, or the distribution of a measurement, such as normal(population, 8M)",
    ),
    SheetColumn("Measured as", attribute("value"), 14, formula=True, tip="Leave it empty for a condition", blank="–"),
)
_WHERE = SheetColumn(
    "Only rows where", attribute("where"), 16, formula=True, tip="For a whole column: the rows that count", blank="–"
)
_EFFECT = (
    "The ticked observations revise every belief that bears on them, in every figure, chart and export. Do not add "
    "here what already shaped a belief: it would count twice."
)


class ObservationsPage(Panel):
    """Lists the observations for editing."""

    help_page = "observations"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        adders = [("Add condition…", partial(self._add, False)), ("Add measurement…", partial(self._add, True))]
        self.empty = EmptyState(
            "What else do you know?",
            "Perhaps the city cannot have held more people than it could feed, or a census gives a rough total. "
            "State it, and every belief that bears on it is revised to agree. "
            "To fit a trend or learn from a whole column, use the Model menu.",
            adders,
        )
        self.sheet = ItemSheet(
            workspace, "observation", lambda old: edits.insert(old, ("observations",), Observation())
        )
        # Messages call the observations by their numbers.
        self.sheet.verticalHeader().show()
        self.sheet.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.formula = FormulaEditor(workspace)
        self.formula.setAccessibleName("The whole formula of this observation")
        self.reasons = RationaleEditor(workspace)
        self.reasons.setFixedHeight(7 * self.fontMetrics().lineSpacing())
        menu = QMenu(self)
        add_learning_actions(menu, workspace, self)
        learn = button("Learn from data", lambda: None)
        learn.setMenu(menu)
        tools = hbox(*(button(title, add) for title, add in adders), learn, Stretch(), *self.sheet.tools, spacing=4)
        effect = PlainLabel(_EFFECT, "muted", wrap=True)
        editor = container(vbox(tools, (self.sheet, 1), self.formula, effect, self.reasons, margins=0, spacing=SPACING))
        self._pages = stacked(QStackedLayout(self), self.empty, editor)
        self.sheet.entered.connect(self._bind)
        workspace.document_changed.connect(self._refresh)
        self._refresh()

    @cached_property
    def view(self) -> "ObservationsView":
        view = ObservationsView(self._workspace)
        view.fit.follow(self.sheet.row)
        return view

    def reveal(self, place: Place, span: Span | None = None) -> None:
        if place[1:]:
            self.sheet.reveal(place)
            later(lambda: self.view.choose_page(self._workspace.document, int(place[1])), self)

    @Slot()
    def _refresh(self) -> None:
        self._pages.setCurrentIndex(bool(self._workspace.document.observations))
        document = self._workspace.document
        by_row = document.tables or any(observation.where for observation in document.observations)
        self.sheet.load(("observations",), (*_FIELDS, _WHERE) if by_row else _FIELDS)
        if self.sheet.row is None:
            self.sheet.go_to(0)
        self._bind()

    @Slot()
    def _bind(self) -> None:
        self.reasons.bind(None if self.sheet.row is None else ("observations", self.sheet.row))
        self.formula.bind(None if self.sheet.row is None else ("observations", self.sheet.row, "formula"))
        if "view" in vars(self):
            self.view.fit.follow(self.sheet.row)

    def _add(self, measured: bool) -> None:
        dialog = ObservationDialog(self._workspace, measured, self)
        dialog.accepted.connect(lambda: self.sheet.go_to(len(self._workspace.document.observations) - 1))
        dialog.open()


class ObservationsView(QWidget):
    """Switches between what the observations change and how well the model fits the chosen one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.changes, self.fit = ConditioningView(workspace), FitView(workspace)
        self.switch = PageButtons(["Before and after", "Check the fit"])
        pages = stacked(QStackedWidget(), self.changes, self.fit)
        self.switch.chosen.connect(pages.setCurrentIndex)
        vbox(self.switch, (pages, 1), parent=self, margins=0, spacing=SPACING)
        self.choose_page(workspace.document, 0)

    def choose_page(self, document: Document, row: int) -> None:
        """Shows the fit if the observation in `row` measures a column or is one of several routes."""
        for observation in document.observations[row : row + 1]:
            by_row = any(mentions(observation.value, table.name) for table in document.tables)
            self.switch.choose(int(by_row or bool(reconciled_quantity(document, observation))))


class ConditioningView(QWidget):
    """Shows the effective sample size, and each belief before and after the observations."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._targets: list[str] = []
        self._target = ""
        self.empty = EmptyState("")
        self.note = PlainLabel("", "muted", wrap=True)
        self.table = ReadOnlyTable("Each quantity before and after the observations", [0], 6)
        self.chart = ChartPanel(workspace)
        content = container(vbox(self.note, self.table, (self.chart, 1), margins=0, spacing=SPACING))
        self._pages = stacked(QStackedLayout(self), self.empty, content)
        self._visible_job = VisibleJob(workspace, self, finished=self._show)
        self._visible_job.job.failed.connect(self._fail)
        self.table.chosen.connect(self._choose)
        workspace.model_changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        document = self._workspace.document
        self._visible_job.follow(partial(summarise_conditioning, document) if document.applied_observations else None)
        if not document.applied_observations:
            remedy = "Tick an observation" if document.observations else "Add a condition or a measurement"
            self._say("Each belief appears here, before and after", f"{remedy} on the left.")
        elif self._pages.currentWidget() is self.empty:
            self.empty.say("Applying the observations…")
        self._set_current(False)

    @Slot(object)
    def _show(self, found: ConditioningSummary) -> None:
        if found.trouble or not found.effective:
            self._say("The observations cannot be applied yet", found.trouble or "Mend the problems listed below.")
            return
        note = f"The revised figures are as precise as {found.effective:,.0f} independent scenarios would be."
        self.note.setText(note + f" Only the first {MAX_UPDATES} quantities are listed." * found.partial)
        self._targets = [shift.target for shift in found.shifts]
        current = self._targets.index(self._target) if self._target in self._targets else 0
        level = level_text(self._workspace.document.settings.interval)
        rows = [[shift.title, shift.before.estimate_text(), shift.after.estimate_text()] for shift in found.shifts]
        self.table.fill(["Most changed first", f"Before: mean ({level} interval)", "After"], rows, current=current)
        if rows:
            self._choose()
        else:
            self.chart.show_message("No variable is uncertain, so there is nothing to revise.")
        self._set_current(True)
        self._pages.setCurrentIndex(1)

    @Slot(str)
    def _fail(self, message: str) -> None:
        self._say("The observations cannot be applied yet", message)

    @Slot()
    def _choose(self) -> None:
        if self.table.row is not None:
            self._target = self._targets[self.table.row]
            self.chart.show_figure(Figure(kind="observed", targets=(self._target,)))

    def _set_current(self, current: bool) -> None:
        for widget in (self.note, self.table):
            widget.setEnabled(current)

    def _say(self, title: str, text: str) -> None:
        self.empty.say(title, text)
        self._pages.setCurrentWidget(self.empty)
