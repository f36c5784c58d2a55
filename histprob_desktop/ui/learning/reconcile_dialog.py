"""Provides the dialog that reconciles several estimates of one quantity."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from histprob_desktop.analysis.learning.reconciliation_template import draft_reconciliation
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document
from histprob_desktop.problems import UserError
from histprob_desktop.ui.learning.base_dialog import Drafter, LearningDialog
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import add_fields
from histprob_desktop.ui.workspace import Workspace

_INTRODUCTION = (
    "Tick the variables that estimate the same quantity by different routes. Each then also revises the beliefs behind "
    "the others."
)
_TOLERANCE = "How far a route could miss even if its inputs were right. Two routes in three miss by less."


class ReconcileDialog(LearningDialog):
    """Asks for the routes and the tolerance."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, "Reconcile estimates", _INTRODUCTION)
        results = workspace.run.results if workspace.run else {}
        self._names = [
            variable.name
            for variable in workspace.document.variables
            if not ((result := results.get(variable.name)) and (result.axes or result.event))
        ]
        self.routes = accessible(QListWidget(), "Estimates")
        self.routes.setSpacing(3)
        self.routes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.routes.setMinimumHeight(14 * self.fontMetrics().lineSpacing())
        for title in workspace.titles.distinct(self._names).values():
            item = QListWidgetItem(title, self.routes)
            item.setToolTip(tooltip(item.text()))
            item.setCheckState(Qt.CheckState.Unchecked)
        self.tolerance = accessible(QLineEdit("10%"), "Give or take")
        self.form.addRow(self.routes)
        add_fields(self.form, self.tolerance)
        self.form.addRow(PlainLabel(_TOLERANCE, "muted", wrap=True))
        self.routes.itemChanged.connect(self.refresh)
        self.tolerance.textEdited.connect(self.refresh)
        self.finish_form(self.routes, self.tolerance)

    def suggested_name(self) -> str:
        return edits.fresh_name(self._workspace.document, "reconciled")

    def drafter(self, document: Document, name: str) -> Drafter:
        ticked = [
            each for at, each in enumerate(self._names) if self.routes.item(at).checkState() == Qt.CheckState.Checked
        ]
        if len(self._names) < 2:
            raise UserError("First work the quantity out in two or more ways, each as a variable of its own.")
        if len(ticked) < 2:
            raise UserError("Tick at least two estimates of the same quantity.")
        return partial(draft_reconciliation, document, name, ticked, self.tolerance.text())
