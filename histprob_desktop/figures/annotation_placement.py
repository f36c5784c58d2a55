"""Places marks, estimates, handles and labels so that no two labels collide and none is cut off."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from histprob_desktop.analysis.diagram_layout import side_by_side
from histprob_desktop.figures.chart_spec import EstimateMarker, Handle, Layer, Mark, PointLabel
from histprob_desktop.figures.layer_primitives import rect_path
from histprob_desktop.figures.palette import DASHED, Palette
from histprob_desktop.figures.primitives import Drawing, FontMetrics, HitRegion, Markers, Polygon, Rect

ANNOTATION_SCALE = 0.92
"""The size of annotations, against that of the axis labels."""
_LEADER = 13.0
_GAP = 10.0
_SIDES = {"above": (0, -1), "right": (1, 0), "left": (-1, 0), "below": (0, 1), "centre": (0, 0)}


def headroom(layers: Sequence[Layer], font: FontMetrics) -> float:
    """Returns the height that the labels above the plot need."""
    lines = max((mark.label.count("\n") + 1 for mark in top_marks(layers)), default=0)
    return lines * font.line * ANNOTATION_SCALE + _LEADER if lines else 0.0


def annotate(drawing: Drawing, layers: Sequence[Layer], palette: Palette, width: float) -> None:
    """Adds the marks, handles and texts among `layers` to a drawing that is `width` wide."""
    plot = drawing.plot
    wanted: list[tuple[Layer, str, float, float, str]] = []
    knobs: list[tuple[Layer, float, float]] = []
    for layer in layers:
        if isinstance(layer, Mark) and (place := _draw_mark(drawing, layer, palette)):
            if layer.key:
                knobs.append((layer, *place))
            if layer.key or layer.axis == "y":
                wanted.append((layer, layer.label, *place, "right" if layer.axis == "x" else "above"))
        elif isinstance(layer, Handle):
            x = float(np.clip(drawing.x_pixels(layer.x), plot.left, plot.right))
            y = float(np.clip(drawing.y_pixels(layer.y), plot.top, plot.bottom))
            knobs.append((layer, x, y))
            drawing.hit_regions.append(HitRegion(Rect.about(x, y, 22, 22), layer.tip, layer.key, "x"))
            wanted.append((layer, layer.label, x, y, "above"))
        elif isinstance(layer, PointLabel):
            x, y = float(drawing.x_pixels(layer.x)), float(drawing.y_pixels(layer.y))
            if Rect(plot.left - 1, plot.top - 1, plot.right + 1, plot.bottom + 1).contains(x, y):
                wanted.append((layer, layer.text, x, y, layer.side))
    _label_top_marks(drawing, top_marks(layers), palette, width)
    taken = [Rect.about(x, y, 12, 12) for _, x, y in knobs]
    for layer, text, x, y, side in wanted:
        if text:
            _label_inside(drawing, layer, text, (x, y), side, taken, palette)
    for layer, x, y in knobs:
        drawing.shapes.append(
            Markers(np.array([x]), np.array([y]), 12, palette.background, colour=palette.colour(layer.ink))
        )


def top_marks(layers: Sequence[Layer]) -> list[Mark]:
    """Returns the marks whose labels stand above the plot."""
    return [mark for mark in layers if isinstance(mark, Mark) and mark.axis == "x" and mark.label and not mark.key]


def _in_range(drawing: Drawing, mark: Mark) -> bool:
    return -1e-9 <= float((drawing.x if mark.axis == "x" else drawing.y).share(mark.value)) <= 1 + 1e-9


def _draw_mark(drawing: Drawing, mark: Mark, palette: Palette) -> tuple[float, float] | None:
    """Draws the line, and returns where its knob or its label belongs."""
    if not _in_range(drawing, mark):
        return None
    plot = drawing.plot
    if mark.axis == "x":
        x = float(drawing.x_pixels(mark.value))
        line, place = Rect(x, plot.top, x, plot.bottom), (x, plot.top + drawing.font.line)
    else:
        y = float(drawing.y_pixels(mark.value))
        line, place = Rect(plot.left, y, plot.right, y), (plot.right, y)
    colour, width = palette.colour(mark.ink), 1.8 if mark.key else 1.2
    drawing.rule([line.left, line.right], [line.top, line.bottom], colour, width, DASHED if mark.dashed else ())
    reach = 8 if mark.key else 3
    near = Rect(line.left - reach, line.top - reach, line.right + reach, line.bottom + reach)
    drawing.hit_regions.append(HitRegion(near, mark.tip, mark.key, mark.axis if mark.key else ""))
    return place


def _label_top_marks(drawing: Drawing, marks: list[Mark], palette: Palette, width: float) -> None:
    """Sets the labels side by side in one row, each joined to its line. If they cannot fit, the last ones go."""
    font, top = drawing.font, drawing.plot.top
    marks = [mark for mark in marks if _in_range(drawing, mark)]
    while marks and sum(0.75 * (font.width(mark.label, ANNOTATION_SCALE) + _GAP) for mark in marks) > width:
        marks.pop()
    if not marks:
        return
    marks.sort(key=lambda mark: float(drawing.x_pixels(mark.value)))
    places = drawing.x_pixels([mark.value for mark in marks])
    widths = np.array([font.width(mark.label, ANNOTATION_SCALE) + _GAP for mark in marks])
    shrink = min(1.0, width / widths.sum())
    for mark, place, centre, room in zip(
        marks, places, spaced_centres(places, widths * shrink, width), widths, strict=True
    ):
        height = (mark.label.count("\n") + 1) * font.line * ANNOTATION_SCALE * shrink
        colour, middle = palette.colour(mark.ink), top - _LEADER - height / 2
        drawing.write(mark.label, centre, middle, colour, scale=ANNOTATION_SCALE * shrink)
        drawing.rule([centre, centre, place], [top - _LEADER + 1, top - _LEADER + 3, top], colour, 0.8)
        drawing.hit_regions.append(HitRegion(Rect.about(centre, middle, room * shrink, height), mark.tip))


def spaced_centres(places: np.ndarray, widths: np.ndarray, room: float) -> np.ndarray:
    """Returns centres as near as possible to the rising `places`, for items of `widths` between 0 and `room`."""
    offsets = np.cumsum(widths) - widths / 2
    starts = side_by_side(places.tolist(), widths.tolist()) - offsets
    return np.clip(starts, 0, max(room - widths.sum(), 0)) + offsets


def _label_inside(
    drawing: Drawing,
    layer: Layer,
    text: str,
    point: tuple[float, float],
    side: str,
    taken: list[Rect],
    palette: Palette,
) -> None:
    font, plot = drawing.font, drawing.plot
    text = "\n".join(font.elide(line, plot.width - 8, ANNOTATION_SCALE) for line in text.split("\n"))
    width, height = font.width(text, ANNOTATION_SCALE) + 6, (text.count("\n") + 1) * font.line * ANNOTATION_SCALE
    gap = 8 if getattr(layer, "key", "") else 3
    first = _SIDES[side]
    steps = [first, (-first[0], -first[1])] if first[0] else [first, (0, 2 * first[1])]
    for across, down in [*steps, *list(_SIDES.values())[:4], (0, -2), (0, 2), (0, -3)]:
        x = point[0] + across * (width / 2 + gap)
        y = point[1] + np.sign(down) * (gap + (abs(down) - 0.5) * height)
        inside = min(max(x, plot.left + width / 2), plot.right - width / 2)
        if across and abs(inside - x) > gap:
            continue
        y = min(max(y, plot.top + height / 2), plot.bottom - height / 2)
        rect = Rect.about(inside, y, width, height - 0.01)
        if not any(map(rect.overlaps, taken)):
            taken.append(rect)
            if side != "centre":
                drawing.shapes.append(Polygon(*rect_path(rect, 3), colour=palette.background, opacity=0.85))
            drawing.write(text, inside, y, palette.colour(layer.ink), scale=ANNOTATION_SCALE)
            return


@dataclass(frozen=True)
class LabelSlot:
    """Holds the lane and the position of an estimate and its label."""

    estimate: EstimateMarker
    lane: int
    start: float
    end: float
    label: str
    label_start: float
    raised: int
    """1 where the label has no room beside the estimate, which then lies in the lane above it."""


def pack_estimates(drawing: Drawing, layers: Sequence[Layer], width: float) -> list[LabelSlot]:
    """Packs the estimates among `layers` into lanes. Needs only the left and right of the plot to be settled."""
    font, plot = drawing.font, drawing.plot
    found: list[LabelSlot] = []
    taken: list[Rect] = []
    for estimate in (layer for layer in layers if isinstance(layer, EstimateMarker)):
        places = drawing.x_pixels([estimate.low, estimate.value, estimate.high])
        if np.isnan(places).all():
            continue
        first, last = np.nanmin(places), np.nanmax(places)
        start, end = np.clip([first, last], plot.left, plot.right)
        label = "← " * bool(last < plot.left) + estimate.label + " →" * bool(first > plot.right)
        before, after = start - plot.left - 5, width - end - 9
        label = font.elide(label, width - plot.left - 4, ANNOTATION_SCALE)
        length = font.width(label, ANNOTATION_SCALE)
        options = [(end + 8, start - 6, end + 8 + length)] * bool(length <= after)
        options += [(start - 8 - length, start - 8 - length, end + 6)] * bool(length <= before)
        if raised := int(not options):
            centred = np.clip((start + end - length) / 2, plot.left, width - 4 - length)
            options = [(centred, min(centred, start - 6), max(centred + length, end + 6))]
        lane, label_start, rect = next(
            (lane, label_start, rect)
            for lane in count()
            for label_start, left, right in options
            if not any(map((rect := Rect(left - 5, lane, right + 5, lane + 1 + raised)).overlaps, taken))
        )
        taken.append(rect)
        found.append(LabelSlot(estimate, lane + raised, start, end, label, label_start, raised))
    return found


def draw_estimates(drawing: Drawing, placed: Sequence[LabelSlot], lane_height: float, palette: Palette) -> None:
    font, plot = drawing.font, drawing.plot
    scale = min(ANNOTATION_SCALE, lane_height / font.line)
    for slot in placed:
        estimate, y = slot.estimate, plot.bottom + 3 + (slot.lane + 0.5) * lane_height
        colour = palette.colour(estimate.ink)
        level = y - slot.raised * lane_height
        if slot.end > slot.start:
            drawing.rule([slot.start, slot.end], [level, level], colour, 3.0)
        if np.isfinite(estimate.value) or slot.end == slot.start:
            x = np.clip(np.nan_to_num(drawing.x_pixels([estimate.value]), nan=slot.start), plot.left, plot.right)
            drawing.shapes.append(Markers(x, np.array([level]), 8, marker="D", colour=colour))
        drawing.write(slot.label, slot.label_start, y, palette.text, 0, scale=scale)
        left = min(slot.start - 5, slot.label_start)
        right = max(slot.end + 5, slot.label_start + font.width(slot.label, scale))
        drawing.hit_regions.append(
            HitRegion(Rect(left, level - lane_height / 2, right, y + lane_height / 2), estimate.tip)
        )
