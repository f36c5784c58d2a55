"""The Qt model of the variables, with names and formulas from the document and statistics from the run."""

from collections import Counter
from dataclasses import replace
from enum import IntEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer, Slot

from histprob_desktop.document.model import Variable
from histprob_desktop.problems import Problem
from histprob_desktop.ui.variables import row_operations
from histprob_desktop.ui.variables.row_display_text import RowState
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.read_only_table import ROOT, Index
from histprob_desktop.ui.workspace import Workspace

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_TEXT_ROLES = (_Role.DisplayRole, _Role.EditRole, _Role.AccessibleTextRole)
_HEADING_FLAGS = _Flag.ItemIsEnabled | _Flag.ItemIsDropEnabled
_FIGURE_FLAGS = _HEADING_FLAGS | _Flag.ItemIsSelectable | _Flag.ItemIsDragEnabled
_TEXT_FLAGS = _FIGURE_FLAGS | _Flag.ItemIsEditable
_GREY_DELAY_MS = 120
"""Figures that are replaced sooner are not greyed first, which would only make the table blink."""
_MAX_CACHED_ROWS = 100


class VariableColumn(IntEnum):
    """The columns of the variable table."""

    NAME = 0
    FORMULA = 1
    SHAPE = 2
    MEAN = 3
    INTERVAL = 4
    UNIT = 5


class VariablesModel(QAbstractTableModel):
    """Presents the variables, under their groups' headings, to a view."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.rows: list[row_operations.Row] = []
        self.folded: set[str] = set()
        self.wanted = ""
        self.sizes: Counter[str] = Counter()
        self._variables: tuple[Variable, ...] = ()
        self._problems: dict[int, Problem] = {}
        self._states: dict[int, RowState] = {}
        self._caught_up = False
        self._interval = workspace.document.settings.interval
        self._grey_delay = QTimer(self, singleShot=True, interval=_GREY_DELAY_MS)
        self._grey_delay.timeout.connect(self._repaint)
        workspace.document_changed.connect(self._follow_document)
        workspace.run_changed.connect(self._follow_run)
        self.relist()
        self._follow_run()

    def relist(self) -> None:
        self._variables = self.workspace.document.variables
        sizes = Counter(variable.group for variable in self._variables)
        rows = row_operations.list_rows(self._variables, self.wanted, self.folded)
        if rows == self.rows and sizes == self.sizes:
            self._repaint()
        else:
            self.beginResetModel()
            self.rows, self.sizes, self._states = rows, sizes, {}
            self.endResetModel()

    def variable(self, row: int) -> Variable | None:
        entry = self.rows[row]
        return None if isinstance(entry, str) else self._variables[entry]

    def row_state(self, row: int) -> RowState | None:
        """Returns what a row displays, or None for a heading."""
        if row not in self._states and isinstance(index := self.rows[row], int):
            self._states[row] = self._current_state(index)
        return self._states.get(row)

    def _current_state(self, index: int) -> RowState:
        state, run = self._figures_state(index), self.workspace.runner.run
        suggested = run.suggested_units.get(state.variable.name) if run else None
        return replace(state, suggested_unit=suggested) if suggested else state

    def _figures_state(self, index: int) -> RowState:
        variable, runner = self._variables[index], self.workspace.runner
        name, problem = variable.name, self._problems.get(index)
        if runner.run and not runner.stale:
            if name in runner.run.results:
                return RowState(variable, problem, runner.run.results[name], not runner.is_rough(name), "")
            if name in runner.run.blocked:
                return RowState(variable, problem, None, True, runner.run.blocked[name])
        return RowState(variable, problem, runner.earlier.get(name), self._grey_delay.isActive(), "")

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(VariableColumn)

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or isinstance(self.rows[index.row()], str):
            return _HEADING_FLAGS
        return _TEXT_FLAGS if index.column() <= VariableColumn.FORMULA else _FIGURE_FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _Role.DisplayRole:
            level = f"{100 * self._interval:.10g}% interval"
            return ("Name", "Belief or formula", "Shape", "Mean", level, "Unit")[section]
        if role == _Role.TextAlignmentRole:
            is_figure = section in (VariableColumn.MEAN, VariableColumn.INTERVAL)
            side = Qt.AlignmentFlag.AlignRight if is_figure else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == _Role.ToolTipRole and section == VariableColumn.INTERVAL:
            return "The equal-tailed credible interval"
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in _TEXT_ROLES:
            return self.text(index.row(), index.column())
        return tooltip(self._tip(index.row(), index.column())) if role == _Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        at = int(self.rows[index.row()])
        if index.column() == VariableColumn.NAME:
            return rename_variable(self.workspace, at, value)
        place = ("variables", at, "formula")
        self.workspace.put("Edit formula", place, value, merge=place)
        return True

    def text(self, row: int, column: int) -> str:
        state = self.row_state(row)
        if state is None:
            return (str(self.rows[row]) or "No group") if column == VariableColumn.NAME else ""
        return (state.variable.name, state.variable.formula, "", state.mean, state.interval, state.unit)[column]

    def _tip(self, row: int, column: int) -> str:
        state = self.row_state(row)
        if state is None:
            return "Click to fold or unfold this group."
        variable = state.variable
        if column == VariableColumn.NAME:
            role = "An output of the model." if variable.output else ""
            return "\n".join(filter(None, (variable.label or variable.name, variable.rationale[:400], role)))
        if column == VariableColumn.UNIT:
            return variable.unit or (state.unit and f"{state.unit}, going by its formula. No unit is stated.")
        return variable.formula[:1000] if column == VariableColumn.FORMULA and not state.problem else state.tooltip_text

    @Slot()
    def _follow_document(self) -> None:
        # Figures that have gone grey stay grey through further edits.
        if self._caught_up and self.workspace.stale:
            self._caught_up = False
            self._grey_delay.start()
        old, new = self._variables, self.workspace.document.variables
        self._problems = {i: p for i, p in self._problems.items() if i < len(new) and new[i].name == old[i].name}
        # A row that is being typed in stays, even if it no longer matches the filter.
        if self.wanted and [(v.id or v.name, v.group) for v in old] == [(v.id or v.name, v.group) for v in new]:
            self._variables = new
            self._repaint()
        else:
            self.relist()
        if self._interval != self.workspace.document.settings.interval:
            self._interval = self.workspace.document.settings.interval
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, VariableColumn.INTERVAL, VariableColumn.INTERVAL)

    @Slot()
    def _follow_run(self) -> None:
        if self.workspace.stale:
            return
        problems = self.workspace.run.problems if self.workspace.run else ()
        self._caught_up = self.workspace.runner.checked
        self._problems = {}
        for problem in sorted(problems, key=lambda problem: problem.severity == "error"):
            match problem.place:
                case ("variables", int(index), *_) if index < len(self._variables):
                    self._problems[index] = problem
        self._repaint()

    @Slot()
    def _repaint(self) -> None:
        """Reports the rows that have been displayed and now look different, since painting all of them is slow."""
        if len(self._states) > _MAX_CACHED_ROWS:
            self._states = {}
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, VariableColumn.UNIT))
            return
        for row, old in list(self._states.items()):
            if not (new := self._current_state(int(self.rows[row]))).looks_like(old):
                self._states[row] = new
                self.dataChanged.emit(self.index(row, 0), self.index(row, VariableColumn.UNIT))


def rename_variable(workspace: Workspace, index: int, typed: str) -> bool:
    """Renames a variable and returns True, or tells the user why `typed` cannot be used."""
    label = f"Rename {workspace.document.variables[index].name}"
    return workspace.try_edit(label, lambda old: row_operations.rename_from_text(old, index, typed))
