"""The small plot beside a belief. Painted straight into pixels, since Matplotlib would take 50 ms over each."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from histprob_desktop.analysis.elicitation.spread import Sampled, Spread, quantiles
from histprob_desktop.engine.results import PROBABILITIES, Floats, Result
from histprob_desktop.engine.sample import Sample
from histprob_desktop.exchange.report.outline import Sketch
from histprob_desktop.figures.belief_curves import Trace, axis_for, belief_chart
from histprob_desktop.figures.chart import Bars, Chart, Curve
from histprob_desktop.language.display import number_text

FONTS = Path(get_data_path(), "fonts", "ttf")
SKETCH_CM = (4.0, 1.7)
_WIDTH, _HEIGHT, _BASE = 480, 204, 150
_INK, _INSIDE, _OUTSIDE = 40, 185, 235
_LINE = 1.3
"""Half the width of the curve."""


def spread_of_result(result: Result) -> Spread:
    """Near enough for a small plot, from the percentiles alone."""
    if result.summary().discrete:
        return Sampled(Sample(result.percentiles[2:-2]))
    return Sampled(Sample(np.interp(np.linspace(0.001, 0.999, 5000), PROBABILITIES, result.percentiles)))


def sketch(spread: Spread, unit: str, ends: tuple[float, float] | None = None) -> Sketch | None:
    """With the 95% interval shaded and its `ends` named. None if there is only one value."""
    least, low, high, greatest = quantiles(spread, 0.001, 0.025, 0.975, 0.999)
    low, high = ends or (low, high)
    if least == greatest or not np.isfinite(greatest - least):
        return None
    traces = [Trace(spread)]
    chart = belief_chart(traces, axis_for(traces, (low, high), margin=0.04))
    width = None if spread.discrete else high - low
    ticks = chart.x.ticks or [(end, number_text(end, unit, spread=width, short=True)) for end in {low: 0, high: 0}]
    image = Image.fromarray(_pixels(chart, *chart.x.share([low, high]) * _WIDTH))
    _letter(image, [(float(chart.x.share(value)) * _WIDTH, text) for value, text in ticks], chart.x.kind == "log")
    png = io.BytesIO()
    image.save(png, "png", compress_level=3)
    return Sketch(png.getvalue(), f"A small plot of the distribution, marked at {' and '.join(t for _, t in ticks)}")


def _pixels(chart: Chart, low: float, high: float) -> np.ndarray:
    columns = np.arange(_WIDTH, dtype=np.float32) + 0.5
    top = (np.minimum(_heights(chart, columns / _WIDTH), 1) * (_BASE - 4)).astype(np.float32)
    under = top - np.arange(_BASE, 0, -1, dtype=np.float32)[:, None] + 0.5
    curved = isinstance(chart.layers[0], Curve)
    fill = np.where((low <= columns) & (columns <= high), _INSIDE, _OUTSIDE) if curved else np.array(_INSIDE - 60)
    shade = 255 - np.clip(under + 0.5, 0, 1) * (255 - fill).astype(np.float32)
    if curved:
        # Each column's piece of the line reaches halfway to its neighbours, so that steep parts stay joined.
        slope = np.gradient(top)
        reach = np.maximum(_LINE * np.hypot(1, np.minimum(abs(slope), 4)), abs(slope))
        shade -= np.clip(reach + 0.5 - abs(under), 0, 1) * (shade - _INK)
    pixels = np.full((_HEIGHT, _WIDTH), 255, np.uint8)
    pixels[:_BASE] = shade
    pixels[_BASE - 1 : _BASE + 1] = _INK
    return pixels


def _heights(chart: Chart, shares: Floats) -> Floats:
    layer = chart.layers[0]
    if isinstance(layer, Curve):
        return np.interp(shares, chart.x.share(layer.x), chart.y.share(layer.y))
    assert isinstance(layer, Bars)
    covered = (chart.x.share(layer.start)[:, None] <= shares) & (shares <= chart.x.share(layer.end)[:, None])
    return (covered * chart.y.share(layer.value)[:, None]).max(axis=0)


def _letter(image: Image.Image, ticks: list[tuple[float, str]], log: bool) -> None:
    pen, font = ImageDraw.Draw(image), _font()
    widths = [font.getlength(text) for _, text in ticks]
    starts = [min(max(x - width / 2, 0), _WIDTH - width) for (x, _), width in zip(ticks, widths, strict=True)]
    if len(ticks) > 1:
        starts[1] = min(max(starts[1], starts[0] + widths[0] + 16), _WIDTH - widths[1])
        starts[0] = min(starts[0], starts[1] - widths[0] - 16)
    for (x, text), start in zip(ticks, starts, strict=True):
        pen.line([x, _BASE, x, _BASE + 9], _INK, 2)
        pen.text((start, _BASE + 12), text, _INK, font)
    if log:
        pen.text((_WIDTH, 0), "log", 110, font, anchor="ra")


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONTS / "DejaVuSans.ttf", 29, layout_engine=ImageFont.Layout.BASIC)
