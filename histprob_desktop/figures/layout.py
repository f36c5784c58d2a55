"""Fits a chart into a width and a height. The screen and figure files both paint what this returns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from histprob_desktop.figures.annotation_placement import (
    ANNOTATION_SCALE,
    annotate,
    draw_estimates,
    headroom,
    pack_estimates,
    top_marks,
)
from histprob_desktop.figures.chart_spec import (
    Arrow,
    Band,
    Bars,
    Box,
    Chart,
    Curve,
    EstimateMarker,
    Handle,
    Layer,
    Mark,
    Points,
    Scale,
    Whiskers,
)
from histprob_desktop.figures.layer_primitives import BOX_FILL, draw_layer, rect_path
from histprob_desktop.figures.palette import DASHED, Palette
from histprob_desktop.figures.primitives import (
    Drawing,
    FontMetrics,
    HitRegion,
    Markers,
    Polygon,
    Polyline,
    Rect,
    TextLine,
)
from histprob_desktop.figures.ticks import Ticks, ticks

_EDGE = 6.0
_TICK = 4.0
_SWATCH = 22.0
_TITLE = 1.1
_SMALLEST = 0.7
"""The names of rows shrink so far before some are left out."""
_WRAPPED = 0.85
"""The least size of a name that runs over several lines."""
_LEAST_LINES = 3
"""On screen, a plot lower than so many lines of text takes the room of the labels above and below it."""


def lay_out_chart(
    chart: Chart, width: float, height: float, font: FontMetrics, palette: Palette, *, interactive: bool = True
) -> Drawing:
    """Returns the primitives that draw `chart` at a size. Unless it is `interactive`, there are no handles to drag."""
    if not interactive:
        kept = (layer for layer in chart.layers if not isinstance(layer, Handle))
        chart = replace(chart, layers=[replace(each, key="") if isinstance(each, Mark) else each for each in kept])
    line, room = font.line, width - 2 * _EDGE
    drawing = Drawing(chart.x, chart.y, font, Rect(0, 0, width, height))

    top = _EDGE
    for text in font.wrap(chart.title, room, 2, _TITLE, bold=True):
        drawing.write(text, _EDGE, top + line * _TITLE / 2, palette.text, 0, scale=_TITLE, bold=True)
        top += line * _TITLE + 2
    top = _draw_legend(drawing, chart.layers, top, width, palette) + (headroom(chart.layers, font) or line / 2)

    bottom = height - _EDGE
    for text in reversed(font.wrap(chart.note, room, 3, ANNOTATION_SCALE)):
        bottom -= line * ANNOTATION_SCALE
        drawing.write(text, _EDGE, bottom + line * ANNOTATION_SCALE / 2, palette.muted, 0, scale=ANNOTATION_SCALE)
    x_label = font.wrap(chart.x.label, room, 2)
    bottom -= len(x_label) * line + 3 * bool(x_label) + 4 * bool(chart.note)
    label_top = bottom + 3
    axis = bottom - (0 if chart.x.hidden else line + _TICK + 1)
    if interactive and axis - top < _LEAST_LINES * line and (marks := top_marks(chart.layers)):
        rest = [layer for layer in chart.layers if not any(layer is mark for mark in marks)]
        bare = replace(chart, layers=rest, x=replace(chart.x, label=""), y=replace(chart.y, label=""))
        return lay_out_chart(bare, width, height, font, palette)

    y_label = font.wrap(chart.y.label, axis - top + 6, 2)
    left = _EDGE + len(y_label) * line + 4 * bool(y_label)
    y_ticks = _y_ticks(chart.y, axis - top, font)
    name_room = _name_room(chart.y, y_ticks, axis - top, width, font)
    left += 4 if chart.y.hidden else name_room + _TICK + 4
    right = max(width - _EDGE - (4 if chart.x.hidden else line), left + 10)

    left, right = _room_for_end_labels(chart.x, left, right, width, font)

    drawing.plot = Rect(left, top, right, axis)
    placed = pack_estimates(drawing, chart.layers, width)
    lanes = max((slot.lane + 1 for slot in placed), default=0)
    lane_height = min(line, 0.5 * max(axis - top, 1) / max(lanes, 1))
    drawing.plot = Rect(left, top, right, max(axis - (lanes * lane_height + 6 if lanes else 0), top + 10))
    if lanes:
        y_ticks = _y_ticks(chart.y, drawing.plot.height, font)

    _draw_y_axis(drawing, y_ticks, name_room, palette)
    _draw_x_axis(drawing, axis, width, palette)
    for number, text in enumerate(x_label):
        centre = _clamped_centre((left + right) / 2, font.width(text), width)
        drawing.write(text, centre, label_top + (number + 0.5) * line, palette.text)
    for number, text in enumerate(y_label):
        length = font.width(text)
        middle = max((top + drawing.plot.bottom) / 2, top - 3 + length / 2)
        rect = Rect.about(_EDGE + (number + 0.5) * line, middle, line, length)
        drawing.shapes.append(TextLine(text, rect, font.size, upright=True, colour=palette.text))

    for layer in chart.layers:
        draw_layer(drawing, layer, palette)
    if lanes:
        drawing.rule([left, right], [drawing.plot.bottom] * 2, palette.grid)
        draw_estimates(drawing, placed, lane_height, palette)
    annotate(drawing, chart.layers, palette, width)
    return drawing


def _clamped_centre(centre: float, length: float, room: float) -> float:
    return min(max(centre, length / 2 + 1), room - length / 2 - 1)


def _y_ticks(scale: Scale, length: float, font: FontMetrics) -> Ticks:
    lines = _SMALLEST if scale.categories else 1 if scale.ticks else 2
    return ticks(scale, length, lambda _: font.line * lines)


def _name_room(scale: Scale, shown: Ticks, height: float, width: float, font: FontMetrics) -> float:
    """Returns the width of the y axis's labels. Long names of rows get more of it where they cannot wrap."""
    widest = max((font.width(text) for text in _widest_y_labels(scale, shown)), default=0.0)
    crowded = scale.categories and height / max(abs(scale.high - scale.low), 1) < 2 * _WRAPPED * font.line
    return min(widest, (0.55 if crowded else 0.4) * width)


def _widest_y_labels(scale: Scale, shown: Ticks) -> list[str]:
    """Returns the labels that set the margin. They come from all rows, so that scrolling does not change it."""
    if scale.categories and not scale.hidden:
        names = scale.categories
        sampled = [names[index] for index in range(0, len(names), len(names) // 300 + 1)]
        return [" ".join(name[:200].split()) for name in sorted(sampled, key=len)[-12:]]
    return [text for _, text in shown]


def _draw_y_axis(drawing: Drawing, shown: Ticks, name_room: float, palette: Palette) -> None:
    scale, plot, font = drawing.y, drawing.plot, drawing.font
    if scale.hidden:
        return
    places = drawing.y_pixels([value for value, _ in shown])
    ends = np.tile([plot.left - _TICK, plot.left], len(places))
    if scale.grid:
        across = np.tile([plot.left, plot.right], len(places))
        drawing.shapes.append(Polyline(across, places.repeat(2), pairs=True, colour=palette.grid))
    if not scale.categories:
        drawing.rule([plot.left] * 2, [plot.top, plot.bottom], palette.muted)
        drawing.shapes.append(Polyline(ends, places.repeat(2), pairs=True, colour=palette.muted))
    pitch = float(np.min(np.abs(np.diff(places)) / font.line, initial=3.0))
    colour = palette.text if scale.categories else palette.muted
    for (_, text), y in zip(shown, places, strict=True):
        size = min(pitch, 1.0)
        lines = [font.elide(text, name_room + 3, size)]
        if scale.categories and lines != [text] and (most := int(pitch / _WRAPPED)) > 1:
            size = min(pitch / most, 1.0)
            lines = font.wrap(text, name_room + 3, most, size)
        for number, part in enumerate(lines):
            level = y + (number - (len(lines) - 1) / 2) * font.line * size
            drawing.write(part, plot.left - _TICK - 3, level, colour, 1, scale=size)
        if " ".join(lines) != text:
            drawing.hit_regions.append(HitRegion(Rect(0, y - font.line / 2, plot.left, y + font.line / 2), text))


def _x_ticks(scale: Scale, length: float, width: float, font: FontMetrics) -> tuple[Ticks, float]:
    """Returns the ticks, with their labels cut to fit, and the least gap between two labels."""
    # A category's name is cut short to fit its column, unless the columns are so narrow that some must go unnamed.
    column = length / max(abs(scale.high - scale.low), 1)
    most = max(column - font.size, 5 * font.size) if scale.categories else width / 2
    gap = font.size * (0.9 if scale.categories or scale.ticks else 1.6)
    shown = ticks(scale, length, lambda text: min(font.width(text), most) + gap)
    return [(value, font.elide(text, most)) for value, text in shown], gap


def _room_for_end_labels(
    scale: Scale, left: float, right: float, width: float, font: FontMetrics
) -> tuple[float, float]:
    """Returns the plot's left and right, moved inwards where a tick at the very end needs room for its label."""
    if width < 20 * font.size:
        return left, right
    for value, text in _x_ticks(scale, right - left, width, font)[0]:
        share, half = float(scale.share(value)), font.width(text) / 2 + 1
        if share < 0.01:
            left = max(left, half)
        elif share > 0.99:
            right = min(right, width - half)
    return left, right


def _draw_x_axis(drawing: Drawing, axis: float, width: float, palette: Palette) -> None:
    scale, plot, font = drawing.x, drawing.plot, drawing.font
    if scale.hidden:
        return
    shown, gap = _x_ticks(scale, plot.width, width, font)
    places = drawing.x_pixels([value for value, _ in shown])
    if scale.grid:
        down = np.tile([plot.top, plot.bottom], len(places))
        drawing.shapes.append(Polyline(places.repeat(2), down, pairs=True, colour=palette.grid))
    drawing.rule([plot.left, plot.right], [axis, axis], palette.muted)
    drawing.shapes.append(
        Polyline(places.repeat(2), np.tile([axis, axis + _TICK], len(places)), pairs=True, colour=palette.muted)
    )
    for (_, text), x in zip(shown, places, strict=True):
        centre = _clamped_centre(x, font.width(text), width)
        if abs(centre - x) <= gap / 2 or len(shown) < 3:
            drawing.write(text, centre, axis + _TICK + 1 + font.line / 2, palette.muted)


def _draw_legend(drawing: Drawing, layers: Sequence[Layer], top: float, width: float, palette: Palette) -> float:
    """Flows the entries across the top, and returns where they end."""
    font = drawing.font
    entries: dict[str, list[Layer]] = {}
    for layer in layers:
        if layer.name:
            entries.setdefault(layer.name, []).append(layer)
    if not entries:
        return top
    x, y = _EDGE, top + font.line / 2 + 2
    for name, members in entries.items():
        text = font.elide(name, width - 2 * _EDGE - _SWATCH - 5, ANNOTATION_SCALE)
        length = _SWATCH + 5 + font.width(text, ANNOTATION_SCALE)
        if x > _EDGE and x + length > width - _EDGE:
            x, y = _EDGE, y + font.line
        for layer in [*_beneath(members[0], layers), *members[: 1 if isinstance(members[0], Box) else 3]]:
            _draw_swatch(drawing, layer, Rect.about(x + _SWATCH / 2, y, _SWATCH, 10), palette)
        drawing.write(text, x + _SWATCH + 5, y, palette.text, 0, scale=ANNOTATION_SCALE)
        x += length + font.size * 1.2
    return y + font.line / 2 + 5


def _beneath(layer: Layer, layers: Sequence[Layer]) -> list[Layer]:
    """Returns the paler area of the same colour that lies under an inner interval and darkens it."""
    if not isinstance(layer, Band | Bars):
        return []
    paler = [other for other in layers[: layers.index(layer)] if other.opacity < layer.opacity]
    alike: list[Layer] = [other for other in paler if type(other) is type(layer) and other.ink == layer.ink]
    return alike[:1]


def _draw_swatch(drawing: Drawing, layer: Layer, rect: Rect, palette: Palette) -> None:
    colour, opacity = palette.colour(layer.ink), layer.opacity
    x, y = np.array([rect.left, rect.right]), np.full(2, (rect.top + rect.bottom) / 2)
    if isinstance(layer, Points):
        inside, marker = palette.background if layer.hollow else "", palette.marker(layer.ink)
        size = min(max(layer.size, 5), 10)
        drawing.shapes.append(Markers(x[:1] + _SWATCH / 2, y[:1], size, inside, marker, colour=colour, opacity=opacity))
    elif isinstance(layer, Curve | Whiskers | Arrow | Mark | EstimateMarker):
        dashes = palette.dashes(layer.ink) if isinstance(layer, Curve) else ()
        dashes = DASHED if getattr(layer, "dashed", False) else dashes
        drawing.shapes.append(Polyline(x, y, getattr(layer, "width", 1.5), dashes, colour=colour, opacity=opacity))
    else:
        opacity, hatch = (opacity * BOX_FILL, "") if isinstance(layer, Box) else (opacity, palette.hatch(layer.ink))
        drawing.shapes.append(Polygon(*rect_path(rect), hatch, colour=colour, opacity=opacity))
        if isinstance(layer, Box):
            drawing.rule(*rect_path(rect), colour, 1.1, palette.dashes(layer.ink))
