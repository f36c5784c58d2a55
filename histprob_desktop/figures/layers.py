"""The shapes of the layers that lie inside a plot."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.results import Floats
from histprob_desktop.figures.chart import Arrow, Band, Bars, Box, Curve, Layer, Points, Shade, Whiskers
from histprob_desktop.figures.inks import DASHED, Inks
from histprob_desktop.figures.shapes import Area, Blocks, Dots, Drawing, Line, Rect, Shape, Spot

BOX_FILL = 0.15
_CAP = 3.5
_HEAD = 8.0


def draw_layer(drawing: Drawing, layer: Layer, inks: Inks) -> None:
    """Adds `layer`, unless it is one of the annotations, which are placed together afterwards."""
    colour, plot = inks.colour(layer.ink), drawing.plot
    shapes: list[Shape] = []
    match layer:
        case Bars():
            shapes = [_bars(drawing, layer, inks)]
        case Curve():
            x, y = _arrays(drawing.across(layer.x), drawing.down(layer.y))
            if layer.fill:
                shapes = [_between(x, y, drawing.down(0.0), colour, layer.fill)]
            dashes = DASHED if layer.dashed else inks.dashes(layer.ink)
            shapes.append(Line(x, y, layer.width, dashes, colour=colour, opacity=layer.strength))
        case Band():
            low, high = drawing.down(layer.low), drawing.down(layer.high)
            area = _between(drawing.across(layer.x), low, high, colour, layer.strength)
            shapes = [replace(area, hatch=inks.hatch(layer.ink))]
        case Points():
            x, y = _arrays(drawing.across(layer.x), drawing.down(layer.y))
            seen = _within(x, plot.left, plot.right) & _within(y, plot.top, plot.bottom)
            inside, marker = inks.paper if layer.hollow else "", inks.marker(layer.ink)
            # Not clipped, so that a point on the edge of the plot stays whole.
            drawing.shapes.append(
                Dots(x[seen], y[seen], layer.size, inside, marker, colour=colour, opacity=layer.strength)
            )
        case Whiskers():
            shapes = [_whiskers(drawing, layer, colour)]
        case Shade():
            top, bottom = sorted(drawing.down([layer.low, layer.high]))
            shapes = [Area(*outline(plot._replace(top=top, bottom=bottom)), colour=colour, opacity=layer.strength)]
        case Arrow():
            shapes = _arrow(drawing, layer, colour)
        case Box():
            _box(drawing, layer, inks)
    drawing.shapes.extend(replace(shape, clipped=True) for shape in shapes)


def outline(rect: Rect, radius: float = 0.0) -> tuple[Floats, Floats]:
    """The closed path round a rectangle."""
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


def _between(x: Floats, one: Floats, other: Floats, colour: str, opacity: float) -> Area:
    x, one, other = _arrays(x, one, other)
    known = np.isfinite(x + one + other)
    x, one, other = x[known], one[known], other[known]
    return Area(np.append(x, x[::-1]), np.append(one, other[::-1]), colour=colour, opacity=opacity)


def _bars(drawing: Drawing, bars: Bars, inks: Inks) -> Blocks:
    along, out = (drawing.down, drawing.across) if bars.horizontal else (drawing.across, drawing.down)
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
    return Blocks(*edges, inks.hatch(bars.ink), colour=inks.colour(bars.ink), opacity=bars.strength)


def _whiskers(drawing: Drawing, whiskers: Whiskers, colour: str) -> Line:
    plot = drawing.plot
    side, along = (drawing.down, drawing.across) if whiskers.horizontal else (drawing.across, drawing.down)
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
    return Line(x, y, whiskers.width, pairs=True, colour=colour, opacity=whiskers.strength)


def _arrow(drawing: Drawing, arrow: Arrow, colour: str) -> list[Shape]:
    path = drawing.across(arrow.x) + 1j * drawing.down(arrow.y)
    dashes = DASHED if arrow.dashed else ()
    shapes: list[Shape] = [Line(path.real, path.imag, arrow.width, dashes, colour=colour, opacity=arrow.strength)]
    if arrow.head:
        back = _HEAD * np.exp(1j * np.angle(path[-2] - path[-1]))
        head = path[-1] + back * np.array([0, 1 + 0.4j, 1 - 0.4j])
        shapes.append(Area(head.real, head.imag, colour=colour, opacity=arrow.strength))
    return shapes


def _box(drawing: Drawing, box: Box, inks: Inks) -> None:
    left, right = sorted(drawing.across([box.x - box.width / 2, box.x + box.width / 2]))
    top, bottom = sorted(drawing.down([box.y - box.height / 2, box.y + box.height / 2]))
    rect = Rect(left, top, right, bottom)
    if not rect.overlaps(drawing.plot):
        return
    colour, lettering = inks.colour(box.ink), drawing.lettering
    x, y = outline(rect, 6.0)
    drawing.shapes.append(Area(x, y, colour=inks.paper, clipped=True))
    drawing.shapes.append(Area(x, y, colour=colour, opacity=BOX_FILL, clipped=True))
    drawing.shapes.append(Line(x, y, 2.6 if box.selected else 1.1, colour=colour, clipped=True))
    drawing.spots.append(Spot(rect, box.tip, box.key))
    lines = box.text.split("\n")
    room = rect.width - 8
    scale = min(1.0, max(0.8, room / (lettering.width(box.text) or 1)), rect.height / (len(lines) * lettering.line))
    if scale >= 0.45:
        text = "\n".join(lettering.elide(line, room + 0.01, scale) for line in lines)
        drawing.write(text, (left + right) / 2, (top + bottom) / 2, inks.text, scale=scale, clipped=True)
