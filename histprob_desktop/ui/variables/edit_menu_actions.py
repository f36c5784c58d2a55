"""The editing commands for the selected rows of the variable table."""

from functools import partial

import msgspec
from PySide6.QtCore import QMimeData, QObject, Slot
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QInputDialog

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import UserError
from histprob_desktop.ui.variables import row_operations, spreadsheet_row_conversion
from histprob_desktop.ui.variables.table_model import VariableColumn
from histprob_desktop.ui.variables.table_view import VariableTable
from histprob_desktop.ui.widgets.menu_actions import ContextMenu
from histprob_desktop.ui.workspace import Workspace

_MIME = "application/x-histprob-variables"
_Key = QKeySequence.StandardKey


class VariableCommands(QObject):
    """Applies each command to the selected variables as one undoable edit."""

    def __init__(self, workspace: Workspace, table: VariableTable) -> None:
        super().__init__(table)
        self._workspace, self._table = workspace, table
        self.menu = ContextMenu(table, table.chosen)
        self.menu.add("Rename", self.rename)
        self.menu.add("Duplicate", self.duplicate, "Ctrl+D")
        self.menu.add("Delete", self.delete, _Key.Delete, "Backspace")
        self.menu.addSeparator()
        self.menu.add("Cut", self.cut, _Key.Cut)
        self.menu.add("Copy", self.copy, _Key.Copy)
        self.menu.add("Paste", self.paste, _Key.Paste, always=True)
        self.menu.addSeparator()
        self.menu.add("Move up", partial(self.step, -1), "Alt+Up")
        self.menu.add("Move down", partial(self.step, 1), "Alt+Down")
        self.menu.add("Put in a group…", self.ask_group)
        self.menu.add("Mark or unmark as an output", self.toggle_output)
        table.dropped.connect(self.move)

    def insert(self, verb: str, variables: list[Variable], index: int | None = None) -> None:
        """Adds variables below the chosen ones, and chooses them."""
        document = self._workspace.document
        if index is None:
            index = max(self._table.chosen(), default=len(document.variables) - 1) + 1
        document = row_operations.insert_variables(document, variables, index)
        new = document.variables[index : index + len(variables)]
        what = new[0].name if len(new) == 1 else count_text(len(new), "variable")
        self._workspace.edit(f"{verb} {what}", document, select=new[-1].name)
        self._table.choose({variable.name for variable in new})

    def rename(self) -> None:
        self._table.setCurrentIndex(self._table.currentIndex().siblingAtColumn(VariableColumn.NAME))
        self._table.edit(self._table.currentIndex())

    def duplicate(self) -> None:
        if variables := self._variables():
            self.insert("Duplicate as", variables)

    def delete(self) -> None:
        document = self._workspace.document
        for index in sorted(self._table.chosen(), reverse=True):
            document = edits.delete(document, ("variables", index))
        self._workspace.edit(f"Delete {self._subject()}", document)

    def copy(self) -> None:
        if variables := self._variables():
            data = QMimeData()
            data.setText(spreadsheet_row_conversion.to_text(variables))
            data.setData(_MIME, msgspec.json.encode(variables))
            QGuiApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        try:
            if data and data.hasFormat(_MIME):
                self.insert("Paste", msgspec.json.decode(data.data(_MIME).data(), type=list[Variable]))
            else:
                self._paste_cells(spreadsheet_row_conversion.parse_rows(data.text() if data else ""))
        except UserError as error:
            self._workspace.announce(error.message)

    def step(self, step: int) -> None:
        if chosen := self._table.chosen():
            self._rearrange("Move", row_operations.move_by_one(self._workspace.document, chosen, step))

    @Slot(str, object)
    def move(self, group: str, before: int | None) -> None:
        self._rearrange(
            "Move", row_operations.move_to_group(self._workspace.document, self._table.chosen(), group, before)
        )

    def ask_group(self) -> None:
        groups = list(dict.fromkeys(["", *(variable.group for variable in self._workspace.document.variables)]))
        prompt = "Choose a group or type a new one. Leave it empty for none."
        group, agreed = QInputDialog.getItem(self._table, "Put in a group", prompt, groups)
        if agreed:
            self.move(group.strip(), None)

    def toggle_output(self) -> None:
        output = not all(variable.output for variable in self._variables())
        document = row_operations.set_fields(self._workspace.document, set(self._table.chosen()), output=output)
        self._rearrange("Mark" if output else "Unmark", document)

    def _paste_cells(self, rows: list[list[str]]) -> None:
        if not rows:
            raise UserError("There is nothing to paste. Copy rows with a name and a belief or formula in each.")
        variables = spreadsheet_row_conversion.from_cells(rows)
        chosen = self._table.chosen()
        if all(len(row) == 1 for row in rows) and len(rows) == len(chosen) and self._are_formulas(rows, variables):
            document = self._workspace.document
            for index, row in zip(chosen, rows, strict=True):
                document = edits.put(document, ("variables", index, "formula"), row[0])
            self._workspace.edit(f"Paste into {self._subject()}", document)
            return
        self.insert("Paste", variables)
        remark = f"Pasted {count_text(len(variables), 'variable')}."
        written = {cell for row in rows for cell in row}
        if any(v.formula.startswith("pert(") and not any(v.formula in cell for cell in written) for v in variables):
            remark += " Three numbers in a row were read as at least, most likely and at most."
        self._workspace.announce(remark)

    def _are_formulas(self, rows: list[list[str]], variables: list[Variable]) -> bool:
        return all(variable.formula == row[0] for row, variable in zip(rows, variables, strict=True))

    def _variables(self) -> list[Variable]:
        return [self._workspace.document.variables[index] for index in self._table.chosen()]

    def _subject(self) -> str:
        variables = self._variables()
        return variables[0].name if len(variables) == 1 else count_text(len(variables), "variable")

    def _rearrange(self, verb: str, document: Document) -> None:
        names = {variable.name for variable in self._variables()}
        self._workspace.edit(f"{verb} {self._subject()}", document)
        self._table.choose(names)
