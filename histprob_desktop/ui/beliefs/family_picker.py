"""Chooses a family from small pictures, each with a line on when it suits."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidgetAction,
)

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.belief_preview import family_outlines
from histprob_desktop.ui import theme
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.widgets.labels import accessible, tooltip
from histprob_desktop.ui.workspace import Workspace

Sketches = Mapping[str, tuple[Floats, Floats]]
_FAMILY = Qt.ItemDataRole.UserRole
_PICTURE = 64
_ROWS_SHOWN = 10


class FamilyPicker(QPushButton):
    """Shows the current family on a button, whose menu lists the others."""

    chosen = Signal(str)

    def __init__(self, workspace: Workspace, also: Collection[str] = ()) -> None:
        """Offers the families to which a range can be converted, and `also` those that have a dialog."""
        super().__init__()
        self.family = ""
        self.sketches: Sketches = {}
        self.list = accessible(QListWidget(), "Shapes")
        self.list.setMouseTracking(True)
        self.list.setItemDelegate(_Row(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        theme.set_role(self.list, "flat")
        for name, family in FAMILIES.items():
            if family.convertible or name in also:
                item = QListWidgetItem(family.label, self.list)
                item.setData(_FAMILY, name)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, family.suits)
                item.setToolTip(tooltip(f"{family.summary}\n{family.example}"))
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self._menu = QMenu(self)
        holder = QWidgetAction(self._menu)
        holder.setDefaultWidget(self.list)
        self._menu.addAction(holder)
        self._menu.aboutToShow.connect(self._prepare)
        self.setMenu(self._menu)
        self.setIconSize(QSize(34, 16))
        self.setAutoDefault(False)
        theme.notifier().changed.connect(self._paint_icon)
        self._job = Job(workspace, self, urgent=True, finished=self._take)

    def show_family(self, family: str) -> None:
        if family not in self.sketches and (family != self.family or not self._job.running):
            self._request([family])
        if family != self.family:
            self.family = family
            # The spaces keep the words clear of the picture and the arrow.
            self.setText(f" {FAMILIES[family].label}  ")
            self.setAccessibleName(f"Shape: {FAMILIES[family].label}")
            self.setToolTip(tooltip(f"The family of distributions. {FAMILIES[family].summary}"))
            self._paint_icon()

    def _request(self, names: list[str]) -> None:
        """Asks for no more sketches than are needed, since all of them would hold up a project's first picture."""
        self._job.start(lambda simulator, control: family_outlines(names, control))

    @Slot(object)
    def _take(self, found: Sketches) -> None:
        self.sketches = {**self.sketches, **found}
        self.list.viewport().update()
        self._paint_icon()

    @Slot()
    def _paint_icon(self) -> None:
        picture = QPixmap(self.iconSize() * 2)
        picture.setDevicePixelRatio(2)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            _sketch(painter, QRectF(1, 1, 32, 14), self.sketches.get(self.family))
        self.setIcon(QIcon(picture))

    @Slot()
    def _prepare(self) -> None:
        widest = max(self.fontMetrics().horizontalAdvance(family.suits) for family in FAMILIES.values())
        self.list.setFixedSize(widest + _PICTURE + 40, _ROWS_SHOWN * self.list.sizeHintForRow(0))
        names = [self.list.item(row).data(_FAMILY) for row in range(self.list.count())]
        self._request(names)
        self.list.setCurrentRow(names.index(self.family) if self.family in names else 0)
        self.list.setFocus()

    @Slot(QListWidgetItem)
    def _choose(self, item: QListWidgetItem) -> None:
        # One click may count as both a click and an activation.
        if self._menu.isVisible():
            self._menu.close()
            self.chosen.emit(item.data(_FAMILY))


class _Row(QStyledItemDelegate):
    def __init__(self, picker: FamilyPicker) -> None:
        super().__init__(picker)
        self._picker = picker

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(_PICTURE, 2 * self._picker.fontMetrics().lineSpacing() + 10)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        family, colours, rect = FAMILIES[index.data(_FAMILY)], theme.colours(), QRectF(option.rect)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.accent_soft))
        picture = QRectF(rect.left() + 6, rect.top() + 7, _PICTURE, rect.height() - 14)
        _sketch(painter, picture, self._picker.sketches.get(family.name))
        words = rect.adjusted(_PICTURE + 18, 5, 0, -5)
        painter.setPen(QColor(colours.muted))
        painter.drawText(words, Qt.AlignmentFlag.AlignBottom, family.suits)
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        painter.drawText(words, Qt.AlignmentFlag.AlignTop, family.label)
        painter.restore()


def _sketch(painter: QPainter, rect: QRectF, outline: tuple[Floats, Floats] | None) -> None:
    if outline is None:
        return
    x, y = rect.left() + outline[0] * rect.width(), rect.bottom() - outline[1] * rect.height()
    points = [QPointF(x[0], rect.bottom()), *map(QPointF, x, y), QPointF(x[-1], rect.bottom())]
    ink = QColor(theme.colours().accent)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 1.2))
    ink.setAlphaF(0.22)
    painter.setBrush(ink)
    painter.drawPolygon(points)
