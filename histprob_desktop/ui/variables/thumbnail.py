"""The small picture of a result in its row."""

from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.figures.view_range_and_bins import has_long_tail
from histprob_desktop.language.number_formatting import is_percent

_POINTS = 25
_MAX_STRIPS = 16
_LEAST_SHARE = 0.25
"""Percentages that reach this are drawn against 0 to 100%, where smaller ones would lie flat."""
_LOW, _MEDIAN, _HIGH = (int(np.abs(PROBABILITIES - p).argmin()) for p in (0.025, 0.5, 0.975))
_cache: WeakKeyDictionary[Result, tuple[tuple, QImage]] = WeakKeyDictionary()


def thumbnail(result: Result, width: int, height: int, ratio: float, ink: str) -> QImage:
    """Returns the picture, cached while its result lives, since a row is painted more often than it changes."""
    look = width, height, ratio, ink
    if result not in _cache or _cache[result][0] != look:
        _cache[result] = look, _image(result, *look)
    return _cache[result][1]


def _image(result: Result, width: int, height: int, ratio: float, ink: str) -> QImage:
    image = QImage(round(width * ratio), round(height * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    if result.percentiles.size:
        with QPainter(image) as painter:
            _paint(painter, QRectF(1, 4, width - 2, height - 7), result, QColor(ink))
    return image


def _paint(painter: QPainter, box: QRectF, result: Result, ink: QColor) -> None:
    wash = QColor(ink)
    wash.setAlphaF(0.25)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(wash)
    painter.setPen(QPen(ink, 1.2, c=Qt.PenCapStyle.RoundCap))
    if result.axes:
        _along_axis(painter, box, result)
    elif result.event:
        _probability_bar(painter, box, float(result.statistics["mean"]))
    elif len(values := np.unique(result.percentiles[2:-2])) <= _MAX_STRIPS:
        _spikes(painter, box, values, result.percentiles[2:-2])
    else:
        _density(painter, box, result.percentiles)


def _line(box: QRectF, xs: Floats, ys: Floats) -> list[QPointF]:
    """Returns the points that lie at fractions `xs` and `ys` of the box's width and height."""
    lefts, tops = box.left() + xs * box.width(), box.bottom() - ys * box.height()
    return [QPointF(x, y) for x, y in zip(lefts.tolist(), tops.tolist(), strict=True)]


def _normalised(values: Floats) -> Floats:
    width = np.ptp(values)
    return (values - values.min()) / width if 0 < width < np.inf else np.full(values.shape, 0.5)


def _area(painter: QPainter, outline: list[QPointF], line: list[QPointF]) -> None:
    pen = painter.pen()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.drawPolygon(QPolygonF(outline))
    painter.setPen(pen)
    painter.drawPolyline(QPolygonF(line))


def _density(painter: QPainter, box: QRectF, percentiles: Floats) -> None:
    # A long tail is put on a log scale or cut short, or all that showed would be a spike.
    if percentiles[0] > 0 and has_long_tail(*percentiles[[_LOW, _MEDIAN, _HIGH]]):
        percentiles = np.log(percentiles)
    low, high = percentiles[_LOW], percentiles[_HIGH]
    margin = 0.25 * (high - low) or np.inf
    edges = np.linspace(max(percentiles[0], low - margin), min(percentiles[-1], high + margin), _POINTS + 1)
    heights = np.diff(np.interp(edges, percentiles, PROBABILITIES), n=1)
    heights[0] += np.interp(edges[0], percentiles, PROBABILITIES) * (edges[0] == percentiles[0])
    heights = np.convolve(np.pad(heights, 1, "edge"), [1, 2, 1], "valid")
    line = _line(box, np.linspace(0, 1, _POINTS), heights / heights.max())
    _area(painter, [box.bottomLeft(), *line, box.bottomRight()], line)


def _spikes(painter: QPainter, box: QRectF, values: Floats, percentiles: Floats) -> None:
    counts = (percentiles == values[:, None]).sum(axis=1)
    painter.setPen(QPen(painter.pen().color(), 2))
    for top in _line(box.adjusted(4, 0, -4, 0), _normalised(values), counts / counts.max()):
        painter.drawLine(top, QPointF(top.x(), box.bottom()))


def _probability_bar(painter: QPainter, box: QRectF, probability: float) -> None:
    bar = QRectF(box.left(), box.center().y() - 3, box.width(), 6)
    painter.fillRect(bar, painter.brush())
    bar.setWidth(probability * box.width())
    painter.fillRect(bar, painter.pen().color())


def _along_axis(painter: QPainter, box: QRectF, result: Result) -> None:
    """Paints a fan along an ordered axis, or a strip for each row of a table, at the first position of other axes."""
    along = next((i for i, axis in enumerate(result.axes) if axis.positions is not None), 0)
    ordered = result.axes[along].positions is not None and len(result.axes[along]) > 1
    where = tuple(slice(None) if i == along else 0 for i in range(len(result.axes)))
    count = min(len(result.axes[along]), 2 * _POINTS if ordered else _MAX_STRIPS)
    picked = np.linspace(0, len(result.axes[along]) - 1, count).round().astype(int)
    xs = np.linspace(0, 1, count) if ordered else (np.arange(count) + 0.5) / count
    if result.event:
        chances = np.nan_to_num(result.statistics["mean"][where][picked])
        heights = np.array([np.zeros(count), chances, chances])
    else:
        heights = np.nan_to_num(result.percentiles[where][picked][:, [_LOW, _MEDIAN, _HIGH]].T)
        if not (is_percent(result.unit) and heights.min() >= 0 and _LEAST_SHARE <= heights.max() <= 1):
            heights = _normalised(heights)
    lows, medians, highs = (_line(box, xs, ys) for ys in heights)
    if ordered:
        _area(painter, highs + lows[::-1], medians)
        return
    for low, median, high in zip(lows, medians, highs, strict=True):
        painter.fillRect(QRectF(low.x() - 1.5, high.y(), 3, low.y() - high.y()), painter.brush())
        painter.drawLine(median - QPointF(1, 0), median + QPointF(1, 0))
