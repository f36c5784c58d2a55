"""Paints the rows of the variable table, and edits them in place."""

from collections.abc import Iterable
from heapq import nlargest
from typing import cast

from PySide6.QtCore import QEvent, QObject, QPointF, QRect, Qt, Slot
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QTextLayout
from PySide6.QtWidgets import QLineEdit, QStyle, QStyleOptionViewItem, QWidget

from histprob_desktop.document.model import Variable
from histprob_desktop.ui import theme
from histprob_desktop.ui.formula.highlighting import format_ranges
from histprob_desktop.ui.variables.row_display_text import RowState
from histprob_desktop.ui.variables.table_model import VariableColumn, VariablesModel
from histprob_desktop.ui.variables.thumbnail import thumbnail
from histprob_desktop.ui.widgets.formula_line import FormulaDelegate, FormulaLine
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.read_only_table import Index

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PADDING = 6
_INDENT = 14
_LINE_BREAK = "\N{LINE SEPARATOR}"


class RowDelegate(FormulaDelegate):
    """Paints and edits the cells of the variable table."""

    def __init__(self, model: VariablesModel, parent: QObject) -> None:
        super().__init__(model.workspace, parent)
        self._model = model
        self._original = ""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        self.workspace.end_merge()
        self._original = index.data()
        if index.column() == VariableColumn.NAME:
            return accessible(QLineEdit(self._original, parent), "Name")
        editor = cast(FormulaLine, super().createEditor(parent, option, index))
        editor.textEdited.connect(self._commit_live)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if index.column() == VariableColumn.FORMULA:
            super().setEditorData(editor, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(editor, FormulaLine) and cast(QKeyEvent, event).key() == Qt.Key.Key_Escape:
            # What was typed is in the document already.
            editor.setText(self._original)
            self.commitData.emit(editor)
        return super().eventFilter(editor, event)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, row, column, cell = theme.colours(), index.row(), index.column(), option.rect
        state = self._model.row_state(row)
        painter.save()
        painter.setClipRect(cell)
        if state is None:
            self._paint_heading(painter, option, row)
        else:
            if option.state & QStyle.StateFlag.State_Selected:
                painter.fillRect(cell, QColor(c.accent_soft))
            painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, QColor(c.grid))
            box = cell.adjusted(_PADDING, 0, -_PADDING, -1)
            if column == VariableColumn.NAME:
                _paint_name(painter, box, option.font, state)
            elif column == VariableColumn.FORMULA:
                _paint_formula(painter, box, option.font, state.variable.formula)
            elif column == VariableColumn.UNIT:
                _paint_unit(painter, box, option.font, state)
            else:
                _paint_statistics(painter, box, state, column)
        if option.state & QStyle.StateFlag.State_HasFocus and column <= VariableColumn.FORMULA:
            painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, QColor(c.accent))
        painter.restore()

    def _paint_heading(self, painter: QPainter, option: QStyleOptionViewItem, row: int) -> None:
        c, group, cell = theme.colours(), str(self._model.rows[row]), option.rect
        painter.fillRect(cell, QColor(c.alternate))
        folded = group in self._model.folded and not self._model.wanted
        theme.icon("right" if folded else "down").paint(painter, QRect(cell.left() + 5, cell.center().y() - 4, 10, 10))
        text = self._model.text(row, VariableColumn.NAME) + (f"  ({self._model.sizes[group]:,})" if folded else "")
        painter.setFont(_bold(option.font))
        _draw_elided(painter, cell.adjusted(_PADDING + _INDENT, 0, 0, 0), _LEFT, text, c.muted)

    @Slot()
    def _commit_live(self) -> None:
        self.commitData.emit(self.sender())


def widest_name(font: QFont, variables: Iterable[Variable]) -> int:
    """Returns the pixels that the widest of the longest names needs. That of an output is bold."""
    plain, bold = QFontMetrics(font), QFontMetrics(_bold(font))
    longest = nlargest(20, variables, key=lambda variable: len(variable.name))
    return max(((bold if each.output else plain).horizontalAdvance(each.name) for each in longest), default=0)


def _bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setWeight(QFont.Weight.DemiBold)
    return bold


def _draw_elided(painter: QPainter, box: QRect, side: Qt.AlignmentFlag, text: str, ink: str) -> None:
    """Draws text elided in the middle, since related names tend to differ only at the end."""
    painter.setPen(QColor(ink))
    painter.drawText(box, side, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, box.width()))


def _paint_name(painter: QPainter, box: QRect, font: QFont, state: RowState) -> None:
    c = theme.colours()
    if state.problem and state.variable.formula.strip():
        painter.setFont(_bold(font))
        _draw_elided(painter, box.adjusted(2, 0, 0, 0), _LEFT, "!", getattr(c, state.problem.severity))
    painter.setFont(_bold(font) if state.variable.output else font)
    _draw_elided(painter, box.adjusted(_INDENT, 0, 0, 0), _LEFT, state.variable.name, c.text)


def _paint_statistics(painter: QPainter, box: QRect, state: RowState, column: int) -> None:
    c = theme.colours()
    if column == VariableColumn.MEAN:
        _draw_elided(painter, box, _RIGHT, state.mean, c.text if state.current else c.faint)
    elif column == VariableColumn.INTERVAL:
        ink = c.error if state.has_error and not state.result else c.muted if state.current else c.faint
        _draw_elided(painter, box, _RIGHT, state.interval, ink)
    elif state.result:
        ink, ratio = c.accent if state.current else c.faint, painter.device().devicePixelRatioF()
        height = min(box.height(), painter.fontMetrics().height() + 8)
        image = thumbnail(state.result, box.width(), height, ratio, ink)
        painter.drawImage(box.left(), box.top() + (box.height() - height) // 2, image)


def _paint_unit(painter: QPainter, box: QRect, font: QFont, state: RowState) -> None:
    c, font = theme.colours(), QFont(font)
    font.setItalic(not state.variable.unit)
    painter.setFont(font)
    painter.setPen(QColor(c.text if state.variable.unit else c.muted))
    most = max(box.height() // QFontMetrics(font).height(), 1)
    painter.drawText(box, _LEFT, "\n".join(formula_lines(state.unit, font, box.width() + 2 * _PADDING, most)))


def _paint_formula(painter: QPainter, box: QRect, font: QFont, formula: str) -> None:
    if not formula.strip():
        _draw_elided(painter, box, _LEFT, "not stated yet", theme.colours().muted)
        return
    height = QFontMetrics(font).height()
    lines = formula_lines(formula, font, box.width() + 2 * _PADDING, max(box.height() // height, 1))
    # One layout for all the lines, so that a name or a text keeps its colour across a break.
    text = _LINE_BREAK.join(lines)
    layout = QTextLayout(text, font)
    layout.setFormats(format_ranges(text.replace(_LINE_BREAK, " ")))
    layout.beginLayout()
    for number in range(len(lines)):
        if (line := layout.createLine()).isValid():
            line.setLineWidth(2 * box.width() + 100)
            line.setPosition(QPointF(0, number * height))
    layout.endLayout()
    painter.setPen(QColor(theme.colours().text))
    layout.draw(painter, QPointF(box.left(), box.top() + (box.height() - len(lines) * height + 1) // 2))


def formula_lines(formula: str, font: QFont, column_width: int, most: int) -> list[str]:
    """Returns `formula` broken at spaces or signs into at most `most` lines that fit its column."""
    metrics, room, rest = QFontMetrics(font), column_width - 2 * _PADDING, " ".join(formula[:400].split())
    lines: list[str] = []
    while len(lines) < most - 1 and metrics.horizontalAdvance(rest) > room:
        fitting = len(metrics.elidedText(rest, Qt.TextElideMode.ElideRight, room))
        cut = rest.rfind(" ", 0, fitting + 1) + 1 or max(rest.rfind(sign, 0, fitting) for sign in "(,*/+=") + 1
        if not (cut := cut or rest.find(" ") + 1):
            break
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:]
    return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in (*lines, rest)]
