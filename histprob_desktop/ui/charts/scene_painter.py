"""Paints a drawing's shapes with pyqtgraph items, which are kept and used again from one drawing to the next."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem, QGraphicsScene

from histprob_desktop.figures.primitives import (
    Drawing,
    FontMetrics,
    Markers,
    Polygon,
    Polyline,
    Primitive,
    Rectangles,
    TextLine,
)
from histprob_desktop.language.bidi_text_isolation import left_to_right

_SYMBOLS = {"o": "o", "D": "d"}
_Maker = Callable[[], QGraphicsItem]


def font_metrics(font: QFont) -> FontMetrics:
    metrics = {bold: QFontMetricsF(_styled(font, 1.0, bold)) for bold in (False, True)}
    measure = lru_cache(maxsize=4096)(lambda text, bold: metrics[bold].horizontalAdvance(left_to_right(text)))
    return FontMetrics(QFontInfo(font).pixelSize(), measure)


def _styled(font: QFont, scale: float, bold: bool) -> QFont:
    styled = QFont(font)
    styled.setBold(bold)
    styled.setPixelSize(max(1, round(QFontInfo(font).pixelSize() * scale)))
    # Hinting would make widths jump from one size to the next, where layout takes them to be proportional.
    styled.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return styled


def _colour(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(min(max(opacity, 0.0), 1.0))
    return colour


class _TextItem(QGraphicsItem):
    """Paints plain text. pyqtgraph's own text items read theirs as HTML, and take far longer to set."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[TextLine] = []
        self._font = QFont()

    def set_lines(self, lines: list[TextLine], font: QFont) -> None:
        self._lines, self._font = lines, _styled(font, 1.0, False)
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 20_000, 20_000)

    def paint(self, painter: QPainter, *_: object) -> None:
        origin = painter.transform()
        for line in self._lines:
            scale = line.size / self._font.pixelSize()
            self._font.setBold(line.bold)
            painter.setFont(self._font)
            painter.setPen(QColor(line.colour))
            x, y = line.baseline
            painter.translate(round(x) if line.upright else x, round(y))
            if line.upright:
                painter.rotate(-90)
            painter.scale(scale, scale)
            length = line.rect.height if line.upright else line.rect.width
            painter.drawText(QPointF(-length / scale * line.align, 0), left_to_right(line.text))
            painter.setTransform(origin)


class ScenePainter:
    """Shows a drawing as items in a scene whose coordinates are pixels."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self._root = QGraphicsRectItem()
        self._root.setPen(Qt.PenStyle.NoPen)
        scene.addItem(self._root)
        self._frames: list[QGraphicsRectItem] = []
        self._items: dict[tuple[int, _Maker], list] = defaultdict(list)

    def show(self, drawing: Drawing | None, font: QFont) -> None:
        used: dict[tuple[int, _Maker], int] = defaultdict(int)
        shapes = drawing.shapes if drawing else []
        depth = 0
        # Each run of clipped or of unclipped shapes has a frame, so that they keep their order from back to front.
        for number, (clipped, run) in enumerate(groupby(shapes, lambda shape: shape.clipped)):
            assert drawing is not None
            self._set_frame(number, drawing, clipped)
            for kind, group in groupby(run, type):
                members = list(group)
                for shape in members[:1] if kind is TextLine else members:
                    maker = pg.PlotCurveItem if isinstance(shape, Polyline) and shape.pairs else _MAKERS[kind]
                    item = self._item(number, maker, used[number, maker])
                    used[number, maker] += 1
                    if kind is TextLine:
                        item.set_lines(members, font)
                    else:
                        _set(item, shape)
                    item.setZValue(depth := depth + 1)
                    item.show()
        for key, items in self._items.items():
            for item in items[used[key] :]:
                item.hide()

    def set_opacity(self, opacity: float) -> None:
        self._root.setOpacity(opacity)

    def _set_frame(self, number: int, drawing: Drawing, clipped: bool) -> None:
        if number == len(self._frames):
            self._frames.append(QGraphicsRectItem(self._root))
            self._frames[-1].setPen(Qt.PenStyle.NoPen)
        plot = drawing.plot
        self._frames[number].setRect(
            round(plot.left), round(plot.top) - 1, round(plot.width) + 1, round(plot.height) + 2
        )
        self._frames[number].setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, clipped)

    def _item(self, frame: int, maker: _Maker, index: int) -> "pg.GraphicsObject":
        items = self._items[frame, maker]
        if index == len(items):
            items.append(maker())
            items[-1].setParentItem(self._frames[frame])
        return items[index]


_MAKERS: dict[type, _Maker] = {
    # Qt paints a path without calling into Python, which tells in a diagram of hundreds of arrows.
    Polyline: QGraphicsPathItem,
    Polygon: QGraphicsPathItem,
    Rectangles: lambda: pg.BarGraphItem(x0=[0], x1=[0], y0=[0], y1=[0], pen=QPen(Qt.PenStyle.NoPen)),
    Markers: pg.ScatterPlotItem,
    TextLine: _TextItem,
}


def _set(item: "pg.GraphicsObject", shape: Primitive) -> None:
    colour = _colour(shape.colour, shape.opacity)
    match shape:
        case Polyline():
            pen = QPen(colour, shape.width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
            if shape.dashes:
                pen.setDashPattern(list(shape.dashes))
            x, y = shape.x, shape.y
            straight = shape.pairs or (len(x) == 2 and (x[0] == x[1] or y[0] == y[1]))
            if straight:
                # On the middle of a pixel, an upright or level line is sharp.
                x, y = np.floor(x) + 0.5, np.floor(y) + 0.5
            if shape.pairs:
                item.setSegmentedLineMode("on")
                item.setData(x, y, pen=pen, connect="pairs", antialias=True)
            else:
                item.setPen(pen)
                item.setBrush(Qt.BrushStyle.NoBrush)
                item.setPath(pg.arrayToQPath(x, y, connect="finite"))
        case Polygon():
            item.setPen(Qt.PenStyle.NoPen)
            item.setBrush(colour)
            item.setPath(pg.arrayToQPath(shape.x, shape.y, finiteCheck=False))
        case Rectangles():
            edges = (
                np.round([shape.left, shape.right, shape.top, shape.bottom]) if len(shape.left) else np.zeros((4, 1))
            )
            item.setOpts(x0=edges[0], x1=edges[1], y0=edges[2], y1=edges[3], brush=QBrush(colour))
        case Markers():
            size = shape.size * (1.4 if shape.marker == "D" else 1) - 1.8 * bool(shape.inside)
            # A symbol is drawn one unit across and then enlarged, and its pen with it.
            pen = QPen(colour, 1.8 / size) if shape.inside else QPen(Qt.PenStyle.NoPen)
            brush = QBrush(QColor(shape.inside) if shape.inside else colour)
            item.setData(
                shape.x, shape.y, size=size, pen=pen, brush=brush, symbol=_SYMBOLS[shape.marker], antialias=True
            )
