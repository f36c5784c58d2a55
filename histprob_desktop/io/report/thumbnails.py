"""Draws the small plot beside a belief or a formula in the report."""

from collections.abc import Sequence

import numpy as np

from histprob_desktop.analysis.elicitation.formula_distribution import DistributionLike, SampledDistribution, quantiles
from histprob_desktop.engine.draw_containers import Sample
from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.figures.annotation_placement import spaced_centres
from histprob_desktop.figures.belief_charts import BeliefTrace, belief_axis, belief_chart
from histprob_desktop.figures.chart_spec import Band, Bars, Curve, Layer, Scale
from histprob_desktop.figures.layer_primitives import draw_layer
from histprob_desktop.figures.palette import GREY
from histprob_desktop.figures.primitives import Drawing, Rect
from histprob_desktop.figures.view_range_and_bins import interval_at
from histprob_desktop.io.rendering.printed_chart import UNITS_PER_CM, Artwork, font_metrics
from histprob_desktop.language.number_formatting import is_year, number_text

THUMBNAIL_CM = (4.0, 1.7)
_WIDTH, _HEIGHT = (side * UNITS_PER_CM for side in THUMBNAIL_CM)
_PLOT = Rect(1, 1, _WIDTH - 1, 0.74 * _HEIGHT)
_MOST_POINTS = 200


def distribution_of_result(result: Result) -> DistributionLike:
    """Returns a distribution made from the result's percentiles, which is near enough for a small plot."""
    even = result.percentiles[2:-2]
    if len(np.unique(even)) < 0.9 * len(even):
        return SampledDistribution(Sample(np.repeat(even, 50)))
    return SampledDistribution(Sample(np.interp(np.linspace(0.001, 0.999, 5000), PROBABILITIES, result.percentiles)))


def distribution_thumbnail(
    spread: DistributionLike, unit: str, ends: tuple[float, float] | None = None
) -> Artwork | None:
    """Returns a plot with the 95% interval shaded and its `ends` named, or None if there is only one value."""
    least, low, high, greatest = quantiles(spread, 0.001, 0.025, 0.975, 0.999)
    low, high = ends or (low, high)
    if least == greatest or not np.isfinite(greatest - least):
        return None
    traces = [BeliefTrace(spread)]
    chart = belief_chart(traces, belief_axis(traces, (low, high), margin=0.04))
    width = None if spread.discrete else high - low
    ticks = chart.x.ticks or [(end, number_text(end, unit, spread=width, short=True)) for end in {low: 0, high: 0}]
    shape = chart.layers[0]
    if isinstance(shape, Bars):
        layers: list[Layer] = [Bars(shape.start, shape.end, shape.value, opacity=0.7)]
    else:
        assert isinstance(shape, Curve)
        places, heights = _thinned(np.asarray(shape.x), np.asarray(shape.y))
        within = np.array([low, *places[(places > low) & (places < high)], high])
        layers = [
            Band(within, 0.0, np.interp(within, places, heights), opacity=0.3),
            Curve(places, heights, 0.9, fill=0.1, ink="text"),
        ]
    described = f"A small plot of the distribution, marked at {' and '.join(text for _, text in ticks)}"
    return _thumbnail(chart.x, chart.y, layers, ticks, described)


def _thinned(places: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Drops evenly spaced points where the curve is nearly straight, which moves it by about 0.1% of its height."""
    bends = np.sqrt(np.abs(np.diff(heights, 2)) / (heights.max() or 1))
    kept = np.concatenate([[True], np.diff(np.cumsum(bends) // 0.06, prepend=0) != 0, [True]])
    return places[kept], heights[kept]


def fan_thumbnail(result: Result, run_level: float) -> Artwork | None:
    """Returns a plot of the median along one axis, within its 95% interval, on a scale that takes in 0."""
    axis, middle = result.axes[0], result.statistics["mean" if result.event else "median"]
    low, high = (middle, middle) if result.event else interval_at(result, 0.95, run_level)
    y = Scale.around(low, high, *[0] * (not is_year(result.unit)), margin=0)
    if len(axis) < 2 or not np.isfinite(y.high - y.low):
        return None
    at = np.linspace(0, len(axis) - 1, min(len(axis), _MOST_POINTS)).round().astype(int)
    layers = [Band(at, low[at], high[at], opacity=0.3), Curve(at, middle[at], 0.9, ink="text")]
    ticks = [(0, axis.labels[0]), (len(axis) - 1, axis.labels[-1])]
    described = f"A small plot from {axis.labels[0]} to {axis.labels[-1]}"
    return _thumbnail(Scale(0, len(axis) - 1), y, layers, ticks, described)


def _thumbnail(
    x: Scale, y: Scale, layers: Sequence[Layer], ticks: Sequence[tuple[float, str]], description: str
) -> Artwork:
    font = font_metrics(7)
    drawing = Drawing(x, y, font, _PLOT)
    for layer in layers:
        draw_layer(drawing, layer, GREY)
    drawing.rule([_PLOT.left, _PLOT.right], [_PLOT.bottom] * 2, GREY.text, 0.7)
    places = drawing.x_pixels([value for value, _ in ticks])
    centres = spaced_centres(places, np.array([font.width(text) + 5 for _, text in ticks]), _WIDTH)
    for place, centre, (_, text) in zip(places, centres, ticks, strict=True):
        drawing.rule([place] * 2, [_PLOT.bottom, _PLOT.bottom + 3], GREY.text, 0.7)
        drawing.write(text, centre, _PLOT.bottom + 3 + font.line / 2, GREY.text)
    drawing.write("log" * (x.kind == "log"), _WIDTH, font.line / 2, GREY.muted, 1)
    return Artwork(drawing, THUMBNAIL_CM, description=description)
