"""The Variables tab: the table above, the selected variable below."""

from typing import cast

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Slot
from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QSizePolicy, QSplitter, QStackedLayout, QStackedWidget

from histprob_desktop.document.model import Variable
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.theme import MARGIN, SPACING, icon
from histprob_desktop.ui.variables.edit_menu_actions import VariableCommands
from histprob_desktop.ui.variables.editor import VariableEditor
from histprob_desktop.ui.variables.table_view import VariableTable
from histprob_desktop.ui.widgets.buttons import button, icon_button, menu_button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.layouts import Space, Stretch, container, hbox, stacked, vbox
from histprob_desktop.ui.widgets.lazy_loading import run_command
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.workspace import Workspace

_Policy = QSizePolicy.Policy
_EDITOR_HEIGHT = 376
"""The editor's height while the table has rows to spare."""


class VariablesPanel(Panel):
    """Shows the table of variables above the editor of the selected one."""

    help_page = "variables"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.table = VariableTable(workspace)
        self.commands = VariableCommands(workspace, self.table)
        self.editor = VariableEditor(workspace)
        self.filter = accessible(QLineEdit(placeholderText="Find", clearButtonEnabled=True), "Find a variable")
        self.blank = EmptyState(
            "Start with something you are unsure of",
            "A belief says what a quantity might have been: at least 40 million people, most likely 65, at most 100."
            "\n\nA formula, such as population * income, combines beliefs. Its result appears as you type."
            "\n\nYou can also paste rows of names and values from a spreadsheet. For change through time or dated "
            "finds, go to Tables. To weigh evidence for a claim, go to Evidence.",
            [("Add a belief", self.add_belief), ("Add a formula", self.add_formula), ("Guide me", self._guide)],
        )
        self._no_match = EmptyState("", "No variable matches.", [("Show all", self.filter.clear)])
        self._no_selection = EmptyState("", "Choose a variable to see and change it here.")
        self._above = stacked(QStackedWidget(), self.table, self._no_match)
        self._below = stacked(QStackedWidget(), self.editor, self._no_selection)
        self._no_selection.setSizePolicy(_Policy.Ignored, _Policy.Ignored)
        self._lay_out()
        self.editor.folded.connect(self._share_height)
        self._wanted = 0
        self._after_click = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._after_click.timeout.connect(self._fit_editor)
        self.editor.reshaped.connect(self._fit_editor)
        self.table.rows_fitted.connect(self._fit_editor)
        self.filter.textChanged.connect(self._apply_filter)
        self.filter.returnPressed.connect(self.table.setFocus)
        QShortcut(
            QKeySequence.StandardKey.Cancel, self.filter, self.filter.clear, context=Qt.ShortcutContext.WidgetShortcut
        )
        QShortcut(QKeySequence.StandardKey.Paste, self.blank, self.commands.paste)
        workspace.document_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)
        self._refresh()

    def add_belief(self) -> None:
        self._add("belief", belief=True)

    def add_formula(self) -> None:
        self._add("result", belief=False)

    def find_variable(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def reveal(self, place: Place, span: Span | None) -> None:
        variables = self._workspace.document.variables
        match place:
            case (_, int(index), *field) if index < len(variables):
                if index not in self.table.source.rows:
                    self.filter.clear()
                self._workspace.select(variables[index].name)
                self.editor.reveal(tuple(field), span)

    def focusInEvent(self, event: QFocusEvent) -> None:
        (self.table if self._workspace.document.variables else self.blank.buttons[0]).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._share_height()

    @Slot()
    def _share_height(self) -> None:
        folded = self.editor.is_folded
        self._below.setSizePolicy(_Policy.Preferred, _Policy.Maximum if folded else _Policy.Preferred)
        if folded:
            self._splitter.setSizes([self.height(), 1])
        elif not self._splitter.restoreState(cast(QByteArray, QSettings().value("variables/splitter", QByteArray()))):
            self._wanted = 0
            self._fit_editor()

    @Slot()
    def _fit_editor(self) -> None:
        """Gives the table the height that it needs and the editor can spare, unless the user has moved the divider."""
        if self.editor.is_folded or not self.isVisible() or self._after_click.isActive():
            return
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton and self.table.underMouse():
            # The row must stay under the pointer for a second click or a drag.
            self._after_click.start()
            return
        room = self.height() - self._splitter.handleWidth()
        spare = room - self._above.y() - self.table.height_wanted() - SPACING
        wanted = max(min(spare, _EDITOR_HEIGHT), self.editor.height_wanted())
        if wanted != self._wanted and not QSettings().contains("variables/splitter"):
            self._wanted = wanted
            self._splitter.setSizes([room - wanted, wanted])
            self.table.scrollTo(self.table.currentIndex())

    def _add(self, name: str, belief: bool) -> None:
        self._workspace.flush()
        self.filter.clear()
        neighbour = self._workspace.variable
        self.commands.insert("Add", [Variable(name, group=neighbour.group if neighbour else "")])
        self.editor.begin(belief)

    def _guide(self) -> None:
        run_command("beliefs.elicitation_wizard:GuideDialog", self._workspace, self)

    def _lay_out(self) -> None:
        self.add_buttons = (
            button("Belief", self.add_belief, tip="Add a quantity that you are unsure of (Ctrl+B)"),
            button("Formula", self.add_formula, tip="Add a quantity worked out from others (Ctrl+Shift+B)"),
        )
        for made in self.add_buttons:
            made.setIcon(icon("plus"))
            made.setAccessibleName(f"Add a {made.text().lower()}")
        commands = (
            icon_button("duplicate", "Duplicate (Ctrl+D)", self.commands.duplicate),
            icon_button("delete", "Delete", self.commands.delete),
            menu_button("More commands", self.commands.menu),
        )
        self.filter.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.filter.setMaximumWidth(190)
        margins = MARGIN, SPACING, MARGIN, 2
        tools = hbox(*self.add_buttons, Space(SPACING), *commands, Stretch(), self.filter, margins=margins, spacing=4)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=7)
        self._splitter.setObjectName("ruled")
        self._splitter.addWidget(container(vbox(tools, self._above, margins=0, spacing=0)))
        self._splitter.addWidget(self._below)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.splitterMoved.connect(self._remember_split)
        self._pages = stacked(QStackedLayout(self), self._splitter, self.blank)

    @Slot()
    def _remember_split(self) -> None:
        if not self.editor.is_folded:
            QSettings().setValue("variables/splitter", self._splitter.saveState())

    @Slot(str)
    def _apply_filter(self, text: str) -> None:
        self.table.source.wanted = text.strip()
        self.table.source.relist()
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        any_variable = bool(self._workspace.document.variables)
        page = self._splitter if any_variable else self.blank
        focused = self.window().focusWidget()
        displaced = page is not self._pages.currentWidget() and focused is not None and self.isAncestorOf(focused)
        if focused and displaced:
            # Or Qt would first search the whole window for the next stop.
            focused.clearFocus()
        self._pages.setCurrentWidget(page)
        self._above.setCurrentWidget(self.table if self.table.source.rows else self._no_match)
        self._below.setCurrentWidget(self.editor if self._workspace.variable else self._no_selection)
        if displaced:
            self.setFocus()
