"""Pools several scholars' beliefs by weight, and shows each under the pooled curve."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from histprob_desktop.analysis.elicitation.belief_form_slots import write_statement
from histprob_desktop.analysis.elicitation.form_input import InputAnswer, InputQuestion, checked
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.analysis.elicitation.pooling import (
    PoolMember,
    checked_member,
    pool_members,
    pooled,
    scale_warning,
)
from histprob_desktop.document.model import Figure
from histprob_desktop.problems import UserError
from histprob_desktop.ui.beliefs.base_dialog import BeliefDialog, StatedBelief, set_formula
from histprob_desktop.ui.beliefs.inline_prompt import Prompt
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.flow_row import discard
from histprob_desktop.ui.widgets.formula_line import FormulaLine
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, container, set_tab_order, vbox
from histprob_desktop.ui.widgets.problem_watcher import PAUSE_MS
from histprob_desktop.ui.workspace import Workspace


class MemberRow:
    """Holds the fields for one member of a pool."""

    def __init__(self, workspace: Workspace, member: PoolMember) -> None:
        self.name = accessible(QLineEdit(member.name, placeholderText="Scholar"), "Whose view")
        self.belief = FormulaLine(workspace)
        self.belief.setText(member.belief)
        self.belief.setAccessibleName("Their belief")
        self.belief.setPlaceholderText("A range such as 59-72M, a belief, or a variable")
        self.weight = accessible(QLineEdit(member.weight), "Weight")
        self.weight.setMaximumWidth(64)
        self.widgets: list[QWidget] = [self.name, self.belief, self.weight]

    @property
    def member(self) -> PoolMember:
        return PoolMember(self.weight.text().strip() or "1", self.belief.text(), self.name.text())


class PoolDialog(BeliefDialog):
    """Lets the user list the members of a pool and weigh them."""

    def __init__(self, workspace: Workspace, parent: QWidget, belief: StatedBelief) -> None:
        variable, statement, _ = belief
        super().__init__(parent, f"Pool beliefs about {variable.name}", (700, 600))
        self._workspace, self._variable, self._statement = workspace, variable, statement
        self.rows: list[MemberRow] = []
        self.prompt = Prompt()
        self.chart = ChartPanel(workspace)
        self.add = button("Add a scholar", self._add_blank, "link")
        self.use = self.box.add_main("Use this pool", self._use)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self._grid = Grid(stretch=(2, 4))
        self._lay_out()
        for member in pool_members(statement):
            self._add(member)
        if statement.family != "either":
            self._add_blank()
        self._preview()

    def _lay_out(self) -> None:
        self._grid.add_row(*(PlainLabel(title, "muted") for title in ("Whose view", "Belief", "Weight")))
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(container(vbox(self._grid, Stretch(), margins=0)))
        self.chart.buttons.insertWidget(0, PlainLabel("Each curve is scaled by its weight.", "muted"))
        advice = "Give each view a weight for how far you trust it: a view with 2 counts twice as much as one with 1."
        add = self.add, 0, Qt.AlignmentFlag.AlignLeft
        vbox(PlainLabel(advice, wrap=True), (self._scroll, 2), add, self.prompt, (self.chart, 4), self.box, parent=self)

    def _add(self, member: PoolMember) -> None:
        row = MemberRow(self._workspace, member)
        row.widgets.append(icon_button("close", "Remove this view", partial(self._remove, row)))
        self._grid.add_row(*row.widgets)
        set_tab_order(self.rows[-1].widgets[-1] if self.rows else self._scroll, *row.widgets)
        for field in (row.name, row.belief, row.weight):
            field.textEdited.connect(lambda: self._pause.start())
            field.editingFinished.connect(self._preview)
        self.rows.append(row)

    def _add_blank(self) -> None:
        self._add(PoolMember("1", ""))
        self.rows[-1].name.setFocus()
        QTimer.singleShot(0, self, lambda: self._scroll.ensureWidgetVisible(self.rows[-1].name))

    def _remove(self, row: MemberRow) -> None:
        self.rows.remove(row)
        discard(row.widgets)
        self._preview()

    def _formula(self) -> str | None:
        """Returns the pool, or None if the prompt has something to ask first. Empty rows do not count."""
        self._pause.stop()
        members = []
        for row in (row for row in self.rows if row.belief.text().strip()):
            try:
                members.append(checked_member(row.member))
            except InputQuestion as query:
                self.prompt.ask(query, partial(self._answer, row))
                return None
        try:
            if not members:
                raise UserError("Give at least one belief.")
            formula = checked(write_statement(pooled(members, self._statement), self._variable.formula))
            fixed_distribution(formula)
            self.prompt.say(scale_warning(members))
        except (UserError, InputQuestion) as trouble:
            self.prompt.say(trouble.message)
            return None
        return formula

    def _answer(self, row: MemberRow, answer: InputAnswer) -> None:
        row.belief.setText(answer.texts.get("belief", row.belief.text()))
        row.weight.setText(answer.texts.get("weight", row.weight.text()))
        self._preview()

    @Slot()
    def _preview(self) -> None:
        formula = self._formula()
        if formula is not None:
            # A figure of the pool as it is saved follows later changes to it.
            options: dict[str, str | float | bool] = {} if formula == self._variable.formula else {"formula": formula}
            self.chart.show_figure(Figure(kind="belief", targets=(self._variable.name,), options=options))

    def _use(self) -> None:
        formula = self._formula()
        if unfinished := [row for row in self.rows if row.name.text().strip() and not row.belief.text().strip()]:
            self.prompt.say(f"Give a belief for {unfinished[0].name.text().strip()}, or remove that row.")
        elif formula is not None:
            set_formula(self._workspace, self._variable.name, "Pool beliefs", formula)
            self.accept()
