"""Builds a population pyramid: two series along an axis, drawn back to back with their credible intervals."""

import numpy as np

from histprob_desktop.engine.result_types import Floats, Result
from histprob_desktop.figures import result_text
from histprob_desktop.figures.chart_spec import Bars, Chart, Layer, Scale
from histprob_desktop.figures.multi_series_chart import series_axis
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.figures.ticks import ticks
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import level_text, list_text
from histprob_desktop.problems import UserError

_GAP = 0.06
"""Between bars, as a share of their thickness."""


def pyramid_chart(result: Result, interval: float, options: ResultOptions) -> Chart:
    """Draws the first series to the left, and the second to the right."""
    split, along, at = series_axis(result, options.along), options.along, options.slice_of(result)
    assert split is not None
    axis, names, unit = result.axes[along], result.axes[split].labels, "%" if result.event else result.unit

    def index(side: int, position: int | slice) -> tuple:
        return tuple({split: side, along: position}.get(number, other) for number, other in enumerate(at))

    def sides(figure: str) -> Floats:
        return np.array([result.statistics[figure][index(side, slice(None))] for side in (0, 1)])

    means, low, high = sides("mean"), sides("low"), sides("high")
    if not (means >= 0).all():
        raise UserError("A pyramid needs means of 0 or more on both sides. Show the series overlaid.")
    varies = not result.event and bool((high > low).any())
    edges, widths = axis.edges, np.diff(axis.edges)
    bottom, top = edges[:-1] + _GAP * widths, edges[1:] - _GAP * widths
    layers: list[Layer] = []
    bands: list[Layer] = []
    told = []
    for side, sign in enumerate((-1, 1)):
        layers.append(Bars(bottom, top, sign * means[side], horizontal=True, ink=side, opacity=0.6, name=names[side]))
        ends, name = (sign * high[side], sign * low[side].clip(0)), f"{level_text(interval)} credible interval"
        middle = bottom + 0.3 * widths, top - 0.3 * widths
        bands.append(Bars(*middle, *ends, horizontal=True, ink="text", opacity=0.55, name=name))
        peak = int(means[side].argmax())
        size = result_text.statistic_text(result.summary(*index(side, peak)), "mean", unit)
        told.append(f"{isolated(names[side])} {'at' if side else 'peaks at'} {size} ({axis.place_text(peak)})")
    title = result_text.slice_title(result, at, along, split)
    reach = 1.04 * float(max(means.max(), high.max() * varies)) or 1.0
    marks = ticks(Scale(0, reach, unit=unit), 5, lambda _: 1)
    mirrored = sorted({(sign * value + 0.0, text) for value, text in marks for sign in (-1, 1)})
    return Chart(
        Scale(-reach, reach, result_text.axis_label(title, unit), unit=unit, ticks=mirrored, grid=True),
        Scale.along(axis, edges),
        layers + bands * varies,
        note="The bars show means." * varies,
        description=f"{title}: {list_text(told)}.",
    )
