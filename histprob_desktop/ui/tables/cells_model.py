"""The Qt model of a table's cells. It reads only the cells on screen, so the table's size does not matter."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor

from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.missing_codes_and_eras import column_conventions, missing_test
from histprob_desktop.document.model import Dating, Table
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.language.date_conventions import DateConventions
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.number_formatting import span_text, year_text
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.language.range_parser import read_pair
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.ui.theme import colours
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.widgets.read_only_table import ROOT, Index

Role = Qt.ItemDataRole
MAX_SHOWN_CHARACTERS = 200
"""The most characters of a cell that are displayed."""
_KINDS = {"formula": "numbers", "text": "text", "date": "dates"}
_COUNTS_AS_EMPTY = "This is a code for a missing value, so the cell counts as empty."
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_DISPLAY, _EDIT, _ALIGNMENT, _TOOLTIP = Role.DisplayRole, Role.EditRole, Role.TextAlignmentRole, Role.ToolTipRole
_BACKGROUND, _FOREGROUND, _DESCRIPTION = Role.BackgroundRole, Role.ForegroundRole, Role.AccessibleDescriptionRole
_SUPPORTED_ROLES = frozenset({_DISPLAY, _EDIT, _ALIGNMENT, _TOOLTIP, _BACKGROUND, _FOREGROUND, _DESCRIPTION})


def describe_date(text: str, conventions: DateConventions) -> tuple[bool, str]:
    """Returns whether a date can be read, with its years in words or else the reason why not."""
    try:
        years = read_date(text, conventions)
    except UserError as error:
        return False, error.message
    if years and years[0] > years[1]:
        return False, f"It ends ({year_text(years[1])}) before it starts ({year_text(years[0])})."
    return True, span_text(*years) if years else "undated"


class CellsModel(QAbstractTableModel):
    """Presents a table's cells to a view. If it is `editable`, an empty row follows the last, for typing a new one."""

    typed = Signal(int, int, str)

    def __init__(self, parent: QObject, *, editable: bool) -> None:
        super().__init__(parent)
        self.table = Table("")
        self.problems: dict[tuple[int, int], list[Problem]] = {}
        self.row_numbers: Sequence[int] = ()
        """To show in place of 1, 2, 3."""
        self._editable = editable
        self._dating = Dating()

    def show(self, table: Table, dating: Dating) -> None:
        old = self.table
        if table is old and dating == self._dating:
            return
        self._dating = dating
        before, after = self.rowCount(), len(table.rows) + self._editable
        if _structure(table) != _structure(old) or after < before:
            self.beginResetModel()
            self.table, self.problems = table, {}
            self.endResetModel()
        elif after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            self.table, self.problems = table, {}
            self.endInsertRows()
        else:
            self.table = table
        self._repaint()

    def mark(self, problems: Iterable[Problem]) -> None:
        before, self.problems = self.problems, {}
        for problem in problems:
            match problem.place:
                case (_, _, "rows", int(row), int(column)):
                    self.problems.setdefault((row, column), []).append(problem)
        if self.problems != before:
            self._repaint()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows) + self._editable

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self._editable else _READ_ONLY

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            number = self.source_row(section) + 1
            return None if role == _TOOLTIP else f"{number:,}" if section < len(self.table.rows) else "+"
        if section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == _TOOLTIP:
            return tooltip(f"{column.label}\nIn formulas: {self.table.name}.{column.name}".strip())
        kind = "row names" if section == key_index(self.table) else column.unit or _KINDS[column.type]
        if column.type == "date" and column.era not in ("", "CE"):
            kind = f"dates, {column.era}"
        return f"{column.name}\n({kind})"

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if role not in _SUPPORTED_ROLES:
            return None
        row, column = index.row(), index.column()
        if row >= len(self.table.rows):
            if role == _FOREGROUND:
                return QColor(colours().faint)
            return "New row" if role == _DISPLAY and not column else None
        text = self.table.rows[row][column]
        if role == _DISPLAY:
            return " ".join(text[:MAX_SHOWN_CHARACTERS].split())
        if role == _EDIT:
            return text
        if role == _ALIGNMENT:
            return _RIGHT if self.table.columns[column].type == "formula" and read_number(text) is not None else _LEFT
        severity, remark = self.cell_status(row, column)
        if role == _DESCRIPTION:
            return remark
        if role == _TOOLTIP:
            return tooltip(f"{text[:1500]}\n{remark}".strip())
        if remark == _COUNTS_AS_EMPTY and role == _FOREGROUND:
            return QColor(colours().faint)
        return QColor(getattr(colours(), severity + "_soft" * (role == _BACKGROUND))) if severity else None

    def setData(self, index: Index, value: object, role: int = _EDIT) -> bool:
        if (text := str(value).strip()) != (self.data(index, _EDIT) or ""):
            self.typed.emit(index.row(), index.column(), text)
        return True

    def source_row(self, row: int) -> int:
        """Returns where a row on screen stands in its table or file."""
        return self.row_numbers[row] - 1 if row < len(self.row_numbers) else row

    def cell_status(self, row: int, column: int) -> tuple[str, str]:
        """Returns the severity of a cell's problem ("" for none) and the message to show for the cell."""
        if problems := self.problems.get((self.source_row(row), column)):
            return problems[0].severity, problems[0].message
        kind = self.table.columns[column].type
        if row >= len(self.table.rows):
            return "", ""
        text = self.table.rows[row][column]
        if missing_test(self.table.columns[column])(text):
            return "", _COUNTS_AS_EMPTY
        if kind == "text":
            return "", ""
        if kind == "formula":
            # A run lists only a column's first problems, and a preview has no run.
            if not (pair := read_pair(text)) or pair.is_subtraction():
                return "", ""
            listed = (found[0].severity for (_, at), found in self.problems.items() if at == column)
            return next(listed, "error"), "This is a range. Say what kind of limits it has."
        sound, said = describe_date(text, column_conventions(self._dating, self.table, column))
        return ("", f"Read as {said}.") if sound else ("notice", said)

    def _repaint(self) -> None:
        if self.rowCount() and (columns := self.columnCount()):
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, columns - 1))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.rowCount() - 1)


def _structure(table: Table) -> list[str]:
    return [stream_key(item) for item in (table, *table.columns)]
