"""Provides the list and the layout that the dialogs about files share."""

from datetime import date, datetime

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from histprob_desktop.ui.theme import MARGIN, SPACING, colours
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.read_only_table import Index

_DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole


class EntryList(QListWidget):
    """Lists entries that each have a title and a line of small print."""

    def __init__(self, name: str, elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(_TwoLineDelegate(self))
        self.setTextElideMode(elide)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.setResizeMode(self.ResizeMode.Adjust)

    def add(self, title: str, detail: str) -> None:
        item = QListWidgetItem(title, self)
        item.setData(_DETAIL, detail)
        item.setToolTip(tooltip(detail))


class _TwoLineDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * SPACING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours().accent_soft))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(option.rect, QColor(colours().alternate))
        room = option.rect.adjusted(MARGIN, SPACING - 1, -MARGIN, 1 - SPACING)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        for text, font, colour, edge in (
            (index.data(), bold, colours().text, Qt.AlignmentFlag.AlignTop),
            (index.data(_DETAIL), option.font, colours().muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            shown = QFontMetrics(font).elidedText(text, option.textElideMode, room.width())
            painter.drawText(room, edge | Qt.TextFlag.TextSingleLine, shown)
        painter.restore()


def moment_text(moment: datetime) -> str:
    days_ago = (date.today() - moment.date()).days
    day = {0: "Today", 1: "Yesterday"}.get(days_ago, f"{moment.day} {moment:%B %Y}")
    return f"{day} at {moment:%H:%M:%S}"


def lay_out_dialog(dialog: QDialog, title: str, note: str, body: list[QWidget], buttons: ButtonRow) -> None:
    heading = PlainLabel(title, "title"), PlainLabel(note, "muted", wrap=True)
    middle = hbox(*((widget, stretch) for stretch, widget in enumerate(body, 2)))
    vbox(*heading, (middle, 1), buttons, parent=dialog, margins=MARGIN + 4, spacing=MARGIN)
