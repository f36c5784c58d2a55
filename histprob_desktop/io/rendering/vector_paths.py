"""Turns drawing primitives into filled and stroked paths, which every format of file can hold."""

import struct
from dataclasses import dataclass, replace
from math import hypot

import numpy as np
from PySide6.QtCore import QByteArray, QDataStream, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QTransform

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.primitives import Markers, Polygon, Polyline, Primitive, Rect, Rectangles, TextLine
from histprob_desktop.io.rendering import fonts

_HATCH_ANGLES = {"/": (-45,), "\\": (45,), "x": (45, -45), "-": (0,), "|": (90,), ".": (0,)}
_HATCH_SPACING = 4.5
_MARKER_CORNERS = {
    "s": np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) * 0.9,
    "D": np.array([1, 1j, -1, -1j]) * 1.25,
    "^": np.array([-1j, 1 + 1j, -1 + 1j]),
    "v": np.array([1j, 1 - 1j, -1 - 1j]),
}


@dataclass(frozen=True)
class StyledPath:
    """Holds a path that is filled, or stroked if it has a `width`, within all of `clips`."""

    path: QPainterPath
    colour: QColor
    width: float = 0.0
    dashes: tuple[float, ...] = ()
    clips: tuple[QPainterPath, ...] = ()


def styled_paths(shape: Primitive, plot: Rect, families: tuple[str, ...]) -> list[StyledPath]:
    """Returns the paths that draw `shape`, from back to front. Text becomes the outlines of its letters."""
    colour = QColor(shape.colour)
    colour.setAlphaF(min(max(shape.opacity, 0.0), 1.0))
    plain = StyledPath(_new_path(), colour)
    if shape.clipped and not isinstance(shape, TextLine):
        frame = _new_path()
        frame.addRect(plot.left, plot.top, plot.width, plot.height)
        plain = replace(plain, clips=(frame,))
    match shape:
        case Polyline():
            return [replace(plain, path=_line(shape.x, shape.y, shape.pairs), width=shape.width, dashes=shape.dashes)]
        case Polygon():
            return _filled(replace(plain, path=_closed(shape.x, shape.y)), shape.hatch)
        case Rectangles():
            for edges in zip(shape.left, shape.top, shape.right - shape.left, shape.bottom - shape.top, strict=True):
                plain.path.addRect(*edges)
            return _filled(plain, shape.hatch)
        case Markers():
            discs = [(shape.size / 2, colour)] + [(shape.size / 2 - 1.5, QColor(shape.inside))] * bool(shape.inside)
            markers = [(_marker(shape.marker, radius), fill) for radius, fill in discs]
            places = zip(shape.x, shape.y, strict=True)
            return [StyledPath(path.translated(x, y), fill) for x, y in places for path, fill in markers]
        case TextLine():
            plain.path.addText(0, 0, fonts.font(families, bold=shape.bold), fonts.figure_line(shape.text))
            return [replace(plain, path=text_transform(shape).map(plain.path))]
    return []


def text_transform(line: TextLine) -> QTransform:
    """Returns the transform that takes text set at `fonts.EM` from the origin to its place."""
    length = line.rect.height if line.upright else line.rect.width
    placed = QTransform.fromTranslate(*line.baseline).rotate(-90 * line.upright).translate(-length * line.align, 0)
    return placed.scale(line.size / fonts.EM, line.size / fonts.EM)


def _new_path() -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    return path


def _line(x: Floats, y: Floats, pairs: bool = False) -> QPainterPath:
    """Returns a path through the points, read by Qt in one step from its serial form."""
    finite = np.isfinite(x + y)
    steps = np.empty(len(x), [("joined", ">i4"), ("x", ">f8"), ("y", ">f8")])
    steps["x"], steps["y"] = x, y
    steps["joined"] = np.arange(len(x)) % 2 if pairs else np.append(False, finite)[:-1]
    if pairs:
        finite = finite.reshape(-1, 2).all(axis=1).repeat(2)
    path, ending = _new_path(), struct.pack(">2i", 0, Qt.FillRule.WindingFill.value)
    if finite.any():
        QDataStream(QByteArray(struct.pack(">i", finite.sum()) + steps[finite].tobytes() + ending)) >> path
    return path


def _closed(x: Floats, y: Floats) -> QPainterPath:
    path = _line(x, y)
    path.closeSubpath()
    return path


def _marker(kind: str, radius: float) -> QPainterPath:
    if kind in _MARKER_CORNERS:
        return _closed(radius * _MARKER_CORNERS[kind].real, radius * _MARKER_CORNERS[kind].imag)
    path = _new_path()
    path.addEllipse(QPointF(), radius, radius)
    return path


def _filled(area: StyledPath, hatch: str) -> list[StyledPath]:
    if not hatch:
        return [area]
    ground, ink = QColor(area.colour), QColor(area.colour)
    ground.setAlphaF(0.15 * area.colour.alphaF())
    ink.setAlphaF(max(area.colour.alphaF(), 0.5))
    box = area.path.boundingRect()
    lines = _hatching(box & area.clips[0].boundingRect() if area.clips else box, hatch)
    width, dashes = (1.2, (1.0, 2.75)) if hatch == "." else (0.75, ())
    return [replace(area, colour=ground), StyledPath(lines, ink, width, dashes, (*area.clips, area.path))]


def _hatching(box: QRectF, hatch: str) -> QPainterPath:
    reach = hypot(box.width(), box.height()) / 2
    level = np.array([-reach, reach]) + 1j * np.arange(-reach, reach, _HATCH_SPACING)[:, None]
    ends = np.outer(np.exp(1j * np.radians(_HATCH_ANGLES[hatch])), level).ravel()
    return _line(ends.real + box.center().x(), ends.imag + box.center().y(), pairs=True)
