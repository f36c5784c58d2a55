"""What charts with a dot for each scenario share."""

import numpy as np

from histprob_desktop.engine.results import Floats
from histprob_desktop.figures.chart import Scale

DOTS = 1200


def scattered(values: Floats, seed: int) -> Floats:
    """Equal values would hide behind one dot, so those of a discrete belief are shaken a little apart."""
    distinct = np.unique(values)
    if not 1 < distinct.size <= 30:
        return values
    return values + np.diff(distinct).min() * np.random.Generator(np.random.PCG64(seed)).uniform(-0.2, 0.2, values.size)


def cloud_scale(values: Floats, label: str, unit: str) -> Scale:
    ends = np.quantile(values, [0.002, 0.998])
    return Scale.around(ends, label=label, unit=unit, log=bool(0 < 300 * ends[0] < ends[1]))
