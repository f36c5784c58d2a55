"""Provides the frame of the dialogs that learn from data: a short form beside a preview of what it would add."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QWidget

from histprob_desktop.analysis.learning.model_draft import Draft
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.learning.estimates_preview import LearningPreview
from histprob_desktop.ui.theme import SPACING, set_role
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import (
    Space,
    Stretch,
    add_fields,
    container,
    hbox,
    scrolling,
    set_tab_order,
    vbox,
)
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Drafter = Callable[["Simulator", TaskContext], Draft]

_PRIORS = (
    "What is believed before the data. These are wide, so that the data decide. Narrow one only for a reason that does "
    "not come from the same data. You can also change them later, in Variables."
)


class LearningDialog(Dialog):
    """Shows a form, and a preview of the model that `drafter` writes from it. One edit adds that model."""

    help_page = "learning"

    def __init__(self, workspace: Workspace, parent: QWidget, title: str, introduction: str) -> None:
        super().__init__(parent, title, (1120, 660))
        self._workspace = workspace
        self.draft: Draft | None = None
        self._stated: dict[str, Variable] = {}
        self.priors: dict[str, QLineEdit] = {}
        self.name = accessible(QLineEdit(), "Name of the result")
        self.preview, self.note = LearningPreview(workspace), PlainLabel("", "muted", wrap=True)
        self.status = PlainLabel("", "muted")
        self.form, self._prior_form = QFormLayout(), QFormLayout()
        self.form.addRow(PlainLabel(introduction, wrap=True))
        self.tabs = QTabWidget()
        self.buttons = ButtonRow(self, help_page=self.help_page)
        self.ok = self.buttons.add_main("Add to the model", self._add)
        self._lay_out()
        self._drafting = Job(workspace, self, urgent=True, finished=self._receive_draft, failed=self._refuse)
        self.preview.job.finished.connect(self.status.clear)
        self.preview.job.failed.connect(self._fail)
        self.preview.job.progress.connect(self._show_progress)
        self.name.textEdited.connect(self.refresh)

    def drafter(self, document: Document, name: str) -> Drafter:
        """Reads the form, and returns the work that writes the model. Raises `UserError` if the form is incomplete."""
        raise NotImplementedError

    def suggested_name(self) -> str:
        raise NotImplementedError

    def finish_form(self, *fields: QWidget) -> None:
        """Sets the order of Tab through `fields`, gives the first the focus, and starts the preview."""
        add_fields(self.form, self.name)
        set_tab_order(*fields, self.name, self.tabs, self.ok)
        fields[0].setFocus()
        self.refresh()

    def _lay_out(self) -> None:
        left = container(vbox(self.form, Space(SPACING), self.note, Stretch(), margins=(0, SPACING, SPACING, 0)))
        left.setFixedWidth(46 * self.fontMetrics().horizontalAdvance("0") + 40)
        self.form.setVerticalSpacing(SPACING)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        beliefs = container(vbox(PlainLabel(_PRIORS, "muted", wrap=True), self._prior_form, Stretch()))
        self.tabs.addTab(container(vbox(self.preview)), "What the data say")
        self.tabs.addTab(beliefs, "Starting beliefs")
        self.tabs.tabBar().setAccessibleName("The result and its starting beliefs")
        scroll = scrolling(left, sideways=False)
        scroll.setFixedWidth(left.width() + scroll.verticalScrollBar().sizeHint().width())
        vbox((hbox(scroll, (self.tabs, 1)), 1), hbox((self.status, 1), self.buttons), parent=self)

    @Slot()
    def refresh(self) -> None:
        if not self.name.isModified():
            self.name.setText(self.suggested_name())
        self.draft = None
        self.ok.setEnabled(False)
        self.preview.set_stale()
        self._drafting.cancel()
        try:
            self._drafting.start(self.drafter(self._workspace.document, self.name.text()))
        except UserError as error:
            self._refuse(error.message, mistake=False)

    def adopt(self, draft: Draft) -> None:
        """Shows in the form whatever the draft chose by itself."""

    @Slot(object)
    def _receive_draft(self, draft: Draft) -> None:
        self.draft = draft
        self.adopt(draft)
        self.note.setText(draft.note)
        self._show_priors(draft.priors)
        self._preview_soon()

    def _show_priors(self, priors: dict[str, Variable]) -> None:
        """Lists the starting beliefs. One that the user typed stays while it has the same meaning."""
        typed = {
            part: text
            for part, text in self._typed_priors().items()
            if part in priors and priors[part].label == self._stated[part].label
        }
        while self._prior_form.rowCount():
            self._prior_form.removeRow(0)
        self._stated, self.priors = priors, {}
        for part, variable in priors.items():
            line = self.priors[part] = accessible(QLineEdit(), variable.label or variable.name)
            line.setText(typed.get(part, variable.formula))
            line.setPlaceholderText(variable.formula)
            line.textEdited.connect(self._preview_soon)
            self._prior_form.addRow(PlainLabel(line.accessibleName()), line)

    def _typed_priors(self) -> dict[str, str]:
        texts = {part: line.text().strip() for part, line in self.priors.items()}
        return {part: text for part, text in texts.items() if text and text != self._stated[part].formula}

    @Slot()
    def _preview_soon(self) -> None:
        if self.draft:
            self.ok.setEnabled(True)
            self.preview.try_out(self.draft, self._typed_priors())

    @Slot(float)
    def _show_progress(self, share: float) -> None:
        set_role(self.status, "muted").setText(f"Working it out… {share:.0%}")

    def _refuse(self, message: str, mistake: bool = True) -> None:
        """Says why there is no draft. Unless that is a `mistake`, the form is only unfinished."""
        self.note.clear()
        self._show_priors({})
        self.preview.say(message, error=mistake)
        self._fail(message, mistake)

    def _fail(self, _: str, mistake: bool = True) -> None:
        self.ok.setEnabled(False)
        hidden = mistake and bool(self.tabs.currentIndex())
        set_role(self.status, "error" if hidden else "muted").setText("This cannot be run: see the first tab." * hidden)

    @Slot()
    def _add(self) -> None:
        if self.draft is None:
            return
        document, name = self.draft.with_priors(self._typed_priors()), self.draft.name
        self._workspace.edit(self.windowTitle().rstrip("?"), document, select=name)
        if self.draft.figure.kind in ("fit", "routes"):
            self._workspace.reveal(("observations", len(document.observations) - 1))
        else:
            self._workspace.reveal_variable(name)
        self._workspace.announce(f"{name} is now among the variables, to use in any formula.")
        self.accept()
