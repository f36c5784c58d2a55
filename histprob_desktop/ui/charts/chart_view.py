"""A chart on screen, with things to drag, to click and to point at."""

from collections.abc import Callable
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal, Slot
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QSizePolicy, QToolTip, QWidget

from histprob_desktop.figures.chart_spec import Chart, Scale
from histprob_desktop.figures.layer_primitives import rect_path
from histprob_desktop.figures.layout import lay_out_chart
from histprob_desktop.figures.palette import DARK, LIGHT, Palette
from histprob_desktop.figures.primitives import Drawing, HitRegion, Polyline
from histprob_desktop.ui.charts.scene_painter import ScenePainter, font_metrics
from histprob_desktop.ui.theme import colours, notifier
from histprob_desktop.ui.widgets.labels import tooltip

_CURSORS = {"x": Qt.CursorShape.SizeHorCursor, "y": Qt.CursorShape.SizeVerCursor}
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class ChartView(pg.GraphicsView):
    """Shows a chart. Its signals give positions in the chart's own units.

    With the keyboard, Tab goes through the handles and boxes, arrows move a handle, and Enter picks a box.
    """

    clicked = Signal(float, float)
    picked = Signal(str)
    drag_started = Signal(str)
    dragged = Signal(str, float, float)
    drag_finished = Signal(str)

    def __init__(self) -> None:
        self.chart: Chart | None = None
        self.drawing: Drawing | None = None
        self._ready = False
        super().__init__()
        self.tip_at: Callable[[float, float], str] | None = None
        """Gives the tooltip for a place in the plot where no layer has one."""
        self._painter = ScenePainter(self.scene())
        self._metrics = font_metrics(self.font())
        self._held: HitRegion | None = None
        self._grip = QPointF()
        self._focused = ""
        self._bars = (QScrollBar(Qt.Orientation.Horizontal, self), QScrollBar(Qt.Orientation.Vertical, self))
        for bar in self._bars:
            bar.hide()
            bar.valueChanged.connect(self._redraw)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 110)
        self.setAccessibleName("Chart")
        notifier().changed.connect(self._redraw)
        self._ready = True
        self._redraw()

    def show_chart(self, chart: Chart) -> None:
        if self._held and self.chart:
            # An axis that moved under the mouse would move the handle again, and so without end.
            moves = self._held.moves
            chart = replace(
                chart, x=self.chart.x if "x" in moves else chart.x, y=self.chart.y if "y" in moves else chart.y
            )
        self.chart = chart
        self.setAccessibleDescription(chart.description or chart.title)
        self.set_stale(False)
        self._redraw()

    def clear(self) -> None:
        self.chart = None
        self._redraw()

    def set_stale(self, stale: bool) -> None:
        self._painter.set_opacity(0.35 if stale else 1.0)

    def position_of(self, x: float, y: float) -> QPoint:
        """Returns where a point of the chart lies in the viewport."""
        assert self.drawing is not None
        return QPoint(round(float(self.drawing.x_pixels(x))), round(float(self.drawing.y_pixels(y))))

    def sizeHint(self) -> QSize:
        return QSize(480, 260)

    def close(self) -> bool:
        # pyqtgraph's own would destroy the viewport while events for it are still on their way.
        return QWidget.close(self)

    def _palette(self) -> Palette:
        theme = colours()
        return replace(DARK if theme.dark else LIGHT, background=theme.base, text=theme.text, grid=theme.grid)

    @Slot()
    def _redraw(self) -> None:
        palette = self._palette()
        self.setBackground(palette.background)
        self.drawing = None
        if self.chart is None:
            for bar in self._bars:
                bar.hide()
        else:
            self.drawing = self._scrolled(self.chart, palette)
            if self.hasFocus() and (region := self._regions_by_key().get(self._focused)):
                self.drawing.shapes.append(Polyline(*rect_path(region.rect, 6), 1.0, (2.0, 2.0), colour=palette.text))
        self._painter.show(self.drawing, self.font())

    def _scrolled(self, chart: Chart, palette: Palette) -> Drawing:
        """Lays out all of the chart, or as much as has the room that its scales ask for."""
        width, height = self.width(), self.height()
        shown = [1.0, 1.0]
        if chart.x.room or chart.y.room:
            frame = lay_out_chart(replace(chart, layers=[]), width, height, self._metrics, palette).plot
            legend = self._metrics.line * 1.5 * any(layer.name for layer in chart.layers)
            for index, (scale, length) in enumerate([(chart.x, frame.width), (chart.y, frame.height - legend)]):
                need = abs(scale.high - scale.low) * scale.room * self._metrics.line
                # A little squeezing is better than a scroll bar.
                shown[index] = float(max(length, 20) / need) if need * 0.85 > length else 1.0
        across, down = self._bars
        thickness = down.sizeHint().width()
        width, height = width - thickness * (shown[1] < 1), height - thickness * (shown[0] < 1)
        across.setGeometry(0, height, width, thickness)
        down.setGeometry(width, 0, thickness, height)
        x = _window(chart.x, across, shown[0], width, from_top=False)
        y = _window(chart.y, down, shown[1], height, from_top=True)
        return lay_out_chart(replace(chart, x=x, y=y), width, height, self._metrics, palette)

    def _regions_by_key(self) -> dict[str, HitRegion]:
        return {region.key: region for region in (self.drawing.hit_regions if self.drawing else ()) if region.key}

    def _region_at(self, point: QPointF) -> HitRegion | None:
        """Returns the nearest region under `point`, preferring one with a key."""
        regions = self.drawing.hit_regions if self.drawing else []
        under = [
            region
            for region in reversed(regions)
            if (region.key or region.tip) and region.rect.contains(point.x(), point.y())
        ]
        return min(
            under, key=lambda region: (not region.key, (_centre(region) - point).manhattanLength()), default=None
        )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._ready:
            self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._ready and event.type() == QEvent.Type.FontChange:
            self._metrics = font_metrics(self.font())
            self._redraw()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        point = QPointF(event.pos())
        tip = region.tip if (region := self._region_at(point)) else ""
        if not tip and self.tip_at and self.drawing and self.drawing.plot.contains(point.x(), point.y()):
            tip = self.tip_at(*self.drawing.values_at(point.x(), point.y()))
        QToolTip.showText(event.globalPos(), tooltip(tip), self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.drawing is None or self._held or event.button() != Qt.MouseButton.LeftButton:
            return
        inside, values = self.drawing.plot.contains(point.x(), point.y()), self.drawing.values_at(point.x(), point.y())
        region = self._region_at(point)
        if region and region.moves:
            self._held, self._grip, self._focused = region, _centre(region) - point, ""
            self.drag_started.emit(region.key)
        elif region and region.key:
            self.picked.emit(region.key)
        elif inside:
            self.clicked.emit(*values)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._move(self._held, event.position() + self._grip)
            return
        region = self._region_at(event.position())
        cursor = _CURSORS.get(region.moves, Qt.CursorShape.PointingHandCursor) if region and region.key else None
        self.viewport().setCursor(cursor or self.cursor())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            key, self._held = self._held.key, None
            self.drag_finished.emit(key)

    def _move(self, region: HitRegion, to: QPointF) -> None:
        if self.drawing:
            plot, start = self.drawing.plot, _centre(region)
            x = min(max(to.x(), plot.left), plot.right) if "x" in region.moves else start.x()
            y = min(max(to.y(), plot.top), plot.bottom) if "y" in region.moves else start.y()
            self.dragged.emit(region.key, *self.drawing.values_at(x, y))

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, down = self._bars
        sideways = event.angleDelta().x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        bar = across if sideways or down.isHidden() else down
        if bar.isHidden():
            event.ignore()
        else:
            QApplication.sendEvent(bar, event)
            event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, regions = Qt.Key(event.key()), self._regions_by_key()
        region = regions.get(self._focused) or next((region for region in regions.values() if region.moves), None)
        if region and region.moves and key in _ARROWS and self.drawing:
            share = 0.05 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.01
            across, down = _ARROWS[key]
            step = QPointF(across * self.drawing.plot.width, down * self.drawing.plot.height) * share
            self._focused = region.key
            self.drag_started.emit(region.key)
            self._move(region, _centre(region) + step)
            self.drag_finished.emit(region.key)
        elif region and not region.moves and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(region.key)
        elif not (bar := self._bars[key not in (Qt.Key.Key_Left, Qt.Key.Key_Right)]).isHidden():
            bar.keyPressEvent(event)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        keys = list(self._regions_by_key())
        if keys and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._focused = keys[0 if event.reason() == Qt.FocusReason.TabFocusReason else -1]
            self._redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self._focused:
            self._focused = ""
            self._redraw()

    def focusNextPrevChild(self, forward: bool) -> bool:
        keys = list(self._regions_by_key())
        if self._focused in keys and 0 <= (index := keys.index(self._focused) + (1 if forward else -1)) < len(keys):
            self._focused = keys[index]
            self._redraw()
            return True
        return QWidget.focusNextPrevChild(self, forward)


def _centre(region: HitRegion) -> QPointF:
    return QRectF(region.rect.left, region.rect.top, region.rect.width, region.rect.height).center()


def _window(scale: Scale, bar: QScrollBar, shown: float, length: int, from_top: bool) -> Scale:
    """Sets up `bar`, whose steps are pixels, and returns the share `shown` of `scale` at which it stands."""
    whole = round(length / shown)
    with QSignalBlocker(bar):
        bar.setRange(0, whole - length)
    bar.setPageStep(length)
    bar.setSingleStep(24)
    bar.setVisible(shown < 1)
    if shown >= 1:
        return scale
    start = bar.value() / whole
    low, high = scale.value([1 - start - shown, 1 - start] if from_top else [start, start + shown])
    return replace(scale, low=float(low), high=float(high))
