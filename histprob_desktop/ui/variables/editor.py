"""The editor of the selected variable."""

from PySide6.QtCore import QStringListModel, Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit, QTabWidget, QToolButton, QWidget

from histprob_desktop.problems import Place, Problem, Span
from histprob_desktop.ui.formula.editor import FormulaEditor
from histprob_desktop.ui.theme import MARGIN, SPACING, icon
from histprob_desktop.ui.variables import row_operations
from histprob_desktop.ui.variables.dependencies_page import InputsPage, is_derived
from histprob_desktop.ui.variables.table_model import rename_variable
from histprob_desktop.ui.widgets.bound_fields import LineField, ProjectUndoFilter
from histprob_desktop.ui.widgets.buttons import icon_button
from histprob_desktop.ui.widgets.captioned_row import captioned_row
from histprob_desktop.ui.widgets.labels import accessible, tooltip
from histprob_desktop.ui.widgets.layouts import container, hbox, scrolling, vbox
from histprob_desktop.ui.widgets.lazy_loading import LazyPage, load
from histprob_desktop.ui.widgets.problem_box import MAX_BESIDE_FIELD, ProblemBox
from histprob_desktop.ui.widgets.problem_watcher import ProblemWatcher
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.workspace import Workspace

BELIEF_FORM = "beliefs.belief_form:BeliefForm"
_DEFINITION, _NOTES, _PUBLISHED = range(3)
_UNIT_EXAMPLES = "people, %, kg a year"
_FULL_HEIGHT, _DERIVED_HEIGHT = 336, 180
_ANY_HEIGHT = 2**24 - 1
_PROMPTS = {
    False: "Fill in the form below, or type a belief such as pert(40M, 65M, 100M)",
    True: "Type a formula, such as population * income",
}


class VariableEditor(QWidget):
    """Edits the selected variable's name, formula, belief, notes and published estimates."""

    folded = Signal(bool)
    """Emitted when the tabs are folded away or brought back."""
    reshaped = Signal()
    """Emitted when `height_wanted` may have changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._index: int | None = None
        self._identity = ""
        self._begun_as_formula: str | None = None
        self.name = accessible(QLineEdit(), "Name")
        self.label = LineField(workspace, "Label")
        self.unit = LineField(workspace, "Unit", _UNIT_EXAMPLES)
        self.accept_unit = self.unit.addAction(icon("accept"), QLineEdit.ActionPosition.TrailingPosition)
        accessible(self.unit.findChildren(QToolButton)[0], "Use the suggested unit")
        self.accept_unit.triggered.connect(self._accept_unit)
        self.group = accessible(QLineEdit(), "Group")
        self.output = QCheckBox("Output")
        self.formula = FormulaEditor(workspace)
        self.problems = ProblemBox(workspace)
        self.notes = RationaleEditor(workspace)
        self.form = LazyPage(lambda: load(BELIEF_FORM)(workspace), patient=True)
        self.inputs = InputsPage(workspace)
        self.published = LazyPage(lambda: load("beliefs.published_estimates_editor:PublishedEditor")(workspace))
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("About this variable")
        self.fold_button = icon_button("down", "", lambda: self.fold(not self.is_folded))
        self.is_folded = False
        self._pages = container(vbox(self.form, self.inputs, margins=0)), self.notes, self.published
        self._groups = QStringListModel(self)
        self.group.setCompleter(QCompleter(self._groups, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
        self._lay_out()
        self._watch = ProblemWatcher(workspace, self)
        self._watch.changed.connect(self._show_problems)
        workspace.run_changed.connect(self._suggest_unit)
        self.unit.returnPressed.connect(self._accept_unit)
        self.name.returnPressed.connect(self._leave_name)
        for line in (self.label, self.unit, self.group):
            line.returnPressed.connect(self._go_to_definition)
        for line in (self.name, self.group):
            line.editingFinished.connect(self._commit)
            ProjectUndoFilter(line)
        self.tabs.tabBarClicked.connect(lambda: self.fold(False))
        self.tabs.currentChanged.connect(self.reshaped)
        self.output.clicked.connect(self._mark_output)
        workspace.flush_requested.connect(self._commit)
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)
        self._refresh()
        self._show_fold()

    def fold(self, folded: bool) -> None:
        if folded != self.is_folded:
            self.is_folded = folded
            self._show_fold()
            self.folded.emit(folded)

    def height_wanted(self) -> int:
        """Returns the height for a formula with a few of its inputs, or else for the belief form or the notes."""
        if self.inputs.isHidden() or self.tabs.currentIndex() != _DEFINITION:
            return _FULL_HEIGHT
        problems = self.problems.heightForWidth(self.formula.width()) if self.problems.isVisible() else 0
        return _DERIVED_HEIGHT + self.formula.height() + problems

    def begin(self, belief: bool) -> None:
        """Asks for the name of a new variable. Enter then leads on to the belief form or the formula."""
        self._begun_as_formula = None if belief else self._identity
        self._refresh()
        self.fold(False)
        self.tabs.setCurrentIndex(_DEFINITION)
        self.name.setFocus()
        self.name.selectAll()

    def reveal(self, field: Place, span: Span | None) -> None:
        if field[:1] == ("published",):
            self.fold(False)
            self.tabs.setCurrentIndex(_PUBLISHED)
        elif field[:1] in (("name",), ("id",)):
            self.name.setFocus()
            self.name.selectAll()
        elif span is None:
            self._go_to_definition()
        else:
            self.formula.select_span(span)

    def _lay_out(self) -> None:
        fields = captioned_row((self.name, 5), (self.label, 5), (self.unit, 4), (self.group, 3))
        for field, tip in (
            (self.name, "How formulas refer to it. Renaming updates them all. Enter goes on to the belief."),
            (self.label, "How figures and reports describe it, such as “Peak population”."),
            (self.unit, "Such as “kg a year”. With % it is shown as a percentage, and with “year” as a date."),
            (self.group, "Variables with the same group are listed together."),
        ):
            field.setToolTip(tooltip(tip))
        self.output.setToolTip(tooltip("A result that you care about: it is shown in bold and leads the report."))
        self.tabs.setCornerWidget(container(hbox(self.output, self.fold_button, margins=(0, 0, SPACING, 2))))
        top = vbox(fields, self.formula, self.problems, margins=(MARGIN, 0, MARGIN, 0), spacing=6)
        self.notes.setContentsMargins(MARGIN, SPACING, MARGIN, SPACING)
        for page, title in zip(self._pages, ("Belief", "Notes and sources", "Published estimates"), strict=True):
            scroll = scrolling(page)
            # In a low window it gives way to a problem's remedies, which cannot scroll.
            scroll.setMinimumHeight(1)
            self.tabs.addTab(scroll, title)
        vbox(top, (self.tabs, 1), parent=self, margins=0, spacing=2)

    def _show_fold(self) -> None:
        text = "Show the details again" if self.is_folded else "Fold the details away, to see more variables"
        self.fold_button.setIcon(icon("up" if self.is_folded else "down"))
        self.fold_button.setAccessibleName(text)
        self.fold_button.setToolTip(tooltip(text))
        for page in self._pages:
            page.setVisible(not self.is_folded)
        self.tabs.setMaximumHeight(self.tabs.tabBar().sizeHint().height() + 2 if self.is_folded else _ANY_HEIGHT)
        self.problems.keep_whole(self.is_folded, self.formula.width())

    @Slot()
    def _refresh(self) -> None:
        self._index, variable = self._workspace.selected_index, self._workspace.variable
        place = None if self._index is None else ("variables", self._index)
        for widget, field in ((self.label, "label"), (self.unit, "unit"), (self.formula, "formula")):
            widget.bind(place and (*place, field))
        self.notes.bind(place)
        self._watch.watch(place)
        identity = (variable.id or variable.name) if variable else ""
        for line, text in (
            (self.name, variable.name if variable else ""),
            (self.group, variable.group if variable else ""),
        ):
            if text != line.text() and (identity != self._identity or not line.isModified()):
                line.setText(text)
                line.setCursorPosition(0)
        self._identity = identity
        if variable:
            self.output.setChecked(variable.output)
            worked_out = is_derived(self._workspace.document, variable, identity == self._begun_as_formula)
            self.form.setVisible(not worked_out)
            self.inputs.setVisible(worked_out)
            self.formula.setPlaceholderText(_PROMPTS[worked_out])
            written = bool(variable.rationale or variable.sources)
            count = len(variable.published)
            for tab, title in (
                (_DEFINITION, "Inputs" if worked_out else "Belief"),
                (_NOTES, "Notes and sources" + " •" * written),
                (_PUBLISHED, "Published estimates" + f" ({count})" * bool(count)),
            ):
                # Even an unchanged title would have the whole panel laid out and painted again.
                if title != self.tabs.tabText(tab):
                    self.tabs.setTabText(tab, title)
        self._suggest_unit()
        self.reshaped.emit()
        groups = sorted({other.group for other in self._workspace.document.variables} - {""})
        if groups != self._groups.stringList():
            self._groups.setStringList(groups)

    @Slot()
    def _suggest_unit(self) -> None:
        variable, run = self._workspace.variable, self._workspace.runner.run
        suggested = run.suggested_units.get(variable.name, "") if run and variable and not variable.unit else ""
        self.unit.setPlaceholderText(suggested or _UNIT_EXAMPLES)
        self.accept_unit.setText(f"Use the unit “{suggested}” (Enter)")
        self.accept_unit.setToolTip(tooltip(self.accept_unit.text()))
        self.accept_unit.setVisible(bool(suggested))

    @Slot()
    def _accept_unit(self) -> None:
        if self.accept_unit.isVisible() and self._index is not None:
            place, unit = ("variables", self._index, "unit"), self.unit.placeholderText()
            self._workspace.put("Accept the unit", place, unit)

    @Slot(object)
    def _show_problems(self, problems: list[Problem]) -> None:
        # An empty editor says for itself what it needs.
        self.problems.show_problems(problems[:MAX_BESIDE_FIELD] if self.formula.text().strip() else [])
        self.problems.keep_whole(self.is_folded, self.formula.width())
        self.reshaped.emit()

    @Slot()
    def _commit(self) -> bool:
        """Applies a typed name or group. They wait for Enter, since each half-typed one would rewrite the model."""
        index, accepted = self._index, True
        if index is not None and self.name.isModified():
            self.name.setModified(False)
            accepted = rename_variable(self._workspace, index, self.name.text())
        if index is not None and self.group.isModified():
            self.group.setModified(False)
            document, group = self._workspace.document, self.group.text().strip()
            if group != document.variables[index].group:
                self._workspace.edit("Change group", row_operations.move_to_group(document, [index], group, None))
        self._refresh()
        return accepted

    @Slot()
    def _leave_name(self) -> None:
        if self._commit():
            self._go_to_definition()
        else:
            self.name.selectAll()

    @Slot()
    def _go_to_definition(self) -> None:
        if self.form.isVisible() and not self.formula.text():
            self.form.content.setFocus()
        else:
            self.formula.select_span(None)

    @Slot(bool)
    def _mark_output(self, output: bool) -> None:
        if self._index is not None:
            self._workspace.put(
                "Mark as an output" if output else "Unmark as an output", ("variables", self._index, "output"), output
            )
