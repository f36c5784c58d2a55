"""Turns the layers inside a plot into drawing primitives."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Arrow, Band, Bars, Box, Curve, Layer, Points, Shade, Whiskers
from histprob_desktop.figures.palette import DASHED, Palette
from histprob_desktop.figures.primitives import (
    Drawing,
    HitRegion,
    Markers,
    Polygon,
    Polyline,
    Primitive,
    Rect,
    Rectangles,
)

BOX_FILL = 0.15
_CAP = 3.5
_HEAD = 8.0


def draw_layer(drawing: Drawing, layer: Layer, palette: Palette) -> None:
    """Adds `layer`, unless it is one of the annotations, which are placed together afterwards."""
    colour, plot = palette.colour(layer.ink), drawing.plot
    shapes: list[Primitive] = []
    match layer:
        case Bars():
            shapes = [_bars(drawing, layer, palette)]
        case Curve():
            x, y = _arrays(drawing.x_pixels(layer.x), drawing.y_pixels(layer.y))
            if layer.fill:
                shapes = [_between(x, y, drawing.y_pixels(0.0), colour, layer.fill)]
            dashes = DASHED if layer.dashed else palette.dashes(layer.ink)
            shapes.append(Polyline(x, y, layer.width, dashes, colour=colour, opacity=layer.opacity))
        case Band():
            low, high = drawing.y_pixels(layer.low), drawing.y_pixels(layer.high)
            area = _between(drawing.x_pixels(layer.x), low, high, colour, layer.opacity)
            shapes = [replace(area, hatch=palette.hatch(layer.ink))]
        case Points():
            x, y = _arrays(drawing.x_pixels(layer.x), drawing.y_pixels(layer.y))
            seen = _within(x, plot.left, plot.right) & _within(y, plot.top, plot.bottom)
            inside, marker = palette.background if layer.hollow else "", palette.marker(layer.ink)
            # Not clipped, so that a point on the edge of the plot stays whole.
            drawing.shapes.append(
                Markers(x[seen], y[seen], layer.size, inside, marker, colour=colour, opacity=layer.opacity)
            )
        case Whiskers():
            shapes = [_whiskers(drawing, layer, colour)]
        case Shade():
            top, bottom = sorted(drawing.y_pixels([layer.low, layer.high]))
            shapes = [Polygon(*rect_path(plot._replace(top=top, bottom=bottom)), colour=colour, opacity=layer.opacity)]
        case Arrow():
            shapes = _arrow(drawing, layer, colour)
        case Box():
            _box(drawing, layer, palette)
    drawing.shapes.extend(replace(shape, clipped=True) for shape in shapes)


def rect_path(rect: Rect, radius: float = 0.0) -> tuple[Floats, Floats]:
    """Returns the closed path round a rectangle, with corners of `radius`."""
    radius = min(radius, rect.width / 2, rect.height / 2)
    steps = 5 if radius else 1
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps)).ravel() * np.pi / 2
    left, top, right, bottom = rect.left + radius, rect.top + radius, rect.right - radius, rect.bottom - radius
    x = np.repeat([right, left, left, right], steps) + radius * np.cos(angles)
    y = np.repeat([bottom, bottom, top, top], steps) + radius * np.sin(angles)
    return np.append(x, x[0]), np.append(y, y[0])


def _arrays(*parts: ArrayLike) -> tuple[Floats, ...]:
    return np.broadcast_arrays(*(np.atleast_1d(np.asarray(part, dtype=float)) for part in parts))


def _within(places: Floats, start: float, end: float) -> np.ndarray:
    return (places >= start - 0.5) & (places <= end + 0.5)


def _between(x: Floats, one: Floats, other: Floats, colour: str, opacity: float) -> Polygon:
    x, one, other = _arrays(x, one, other)
    known = np.isfinite(x + one + other)
    x, one, other = x[known], one[known], other[known]
    return Polygon(np.append(x, x[::-1]), np.append(one, other[::-1]), colour=colour, opacity=opacity)


def _bars(drawing: Drawing, bars: Bars, palette: Palette) -> Rectangles:
    along, out = (drawing.y_pixels, drawing.x_pixels) if bars.horizontal else (drawing.x_pixels, drawing.y_pixels)
    start, end, base, value = _arrays(along(bars.start), along(bars.end), out(bars.base), out(bars.value))
    start, end = np.minimum(start, end), np.maximum(start, end)
    # A hairline keeps neighbours apart, where they are wide enough to spare it.
    if start.size and np.median(end - start) >= 5:
        end = np.maximum(end - 1, start)
    end = np.maximum(end, start + 1)
    near, far = np.minimum(base, value), np.maximum(base, value)
    left, top, right, bottom = (near, start, far, end) if bars.horizontal else (start, near, end, far)
    plot = drawing.plot
    seen = (far > near) & (right >= plot.left) & (left <= plot.right) & (bottom >= plot.top) & (top <= plot.bottom)
    edges = left[seen], top[seen], right[seen], bottom[seen]
    return Rectangles(*edges, palette.hatch(bars.ink), colour=palette.colour(bars.ink), opacity=bars.opacity)


def _whiskers(drawing: Drawing, whiskers: Whiskers, colour: str) -> Polyline:
    plot = drawing.plot
    side, along = (drawing.y_pixels, drawing.x_pixels) if whiskers.horizontal else (drawing.x_pixels, drawing.y_pixels)
    at, low, high = _arrays(side(whiskers.position), along(whiskers.low), along(whiskers.high))
    limits = (plot.top, plot.bottom) if whiskers.horizontal else (plot.left, plot.right)
    seen = _within(at, *limits) & np.isfinite(low + high)
    at, low, high = at[seen], low[seen], high[seen]
    lengthwise, crosswise = [low, high], [at, at]
    if whiskers.caps:
        lengthwise += [low, low, high, high]
        crosswise += [at - _CAP, at + _CAP] * 2
    x, y = np.column_stack(lengthwise).ravel(), np.column_stack(crosswise).ravel()
    if not whiskers.horizontal:
        x, y = y, x
    return Polyline(x, y, whiskers.width, pairs=True, colour=colour, opacity=whiskers.opacity)


def _arrow(drawing: Drawing, arrow: Arrow, colour: str) -> list[Primitive]:
    path = drawing.x_pixels(arrow.x) + 1j * drawing.y_pixels(arrow.y)
    dashes = DASHED if arrow.dashed else ()
    shapes: list[Primitive] = [
        Polyline(path.real, path.imag, arrow.width, dashes, colour=colour, opacity=arrow.opacity)
    ]
    if arrow.head:
        back = _HEAD * np.exp(1j * np.angle(path[-2] - path[-1]))
        head = path[-1] + back * np.array([0, 1 + 0.4j, 1 - 0.4j])
        shapes.append(Polygon(head.real, head.imag, colour=colour, opacity=arrow.opacity))
    return shapes


def _box(drawing: Drawing, box: Box, palette: Palette) -> None:
    left, right = sorted(drawing.x_pixels([box.x - box.width / 2, box.x + box.width / 2]))
    top, bottom = sorted(drawing.y_pixels([box.y - box.height / 2, box.y + box.height / 2]))
    rect = Rect(left, top, right, bottom)
    if not rect.overlaps(drawing.plot):
        return
    colour, font = palette.colour(box.ink), drawing.font
    x, y = rect_path(rect, 6.0)
    drawing.shapes.append(Polygon(x, y, colour=palette.background, clipped=True))
    drawing.shapes.append(Polygon(x, y, colour=colour, opacity=BOX_FILL, clipped=True))
    drawing.shapes.append(
        Polyline(x, y, 2.6 if box.selected else 1.1, palette.dashes(box.ink), colour=colour, clipped=True)
    )
    drawing.hit_regions.append(HitRegion(rect, box.tip, box.key))
    lines = box.text.split("\n")
    room = rect.width - 8
    scale = min(1.0, max(0.8, room / (font.width(box.text) or 1)), rect.height / (len(lines) * font.line))
    if scale >= 0.45:
        text = "\n".join(font.elide(line, room + 0.01, scale) for line in lines)
        drawing.write(text, (left + right) / 2, (top + bottom) / 2, palette.text, scale=scale, clipped=True)
