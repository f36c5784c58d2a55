"""Jitter and axis scales that the scatter plots share."""

import numpy as np

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.figures.view_range_and_bins import has_long_tail

SCATTER_POINTS = 1200


def jittered(values: Floats, seed: int) -> Floats:
    """Returns `values`, with jitter if they are discrete, since equal values would hide behind one point."""
    distinct = np.unique(values)
    if not 1 < distinct.size <= 30:
        return values
    return values + np.diff(distinct).min() * np.random.Generator(np.random.PCG64(seed)).uniform(-0.2, 0.2, values.size)


def scatter_scale(values: Floats, label: str, unit: str) -> Scale:
    """Returns a scale for the central 99.6% of `values`: logarithmic if a long tail spans orders of magnitude."""
    ends = np.quantile(values, [0.002, 0.998])
    wide = 0 < 300 * ends[0] < ends[1]
    return Scale.around(
        ends, label=label, unit=unit, log=bool(wide and has_long_tail(ends[0], np.median(values), ends[1]))
    )
