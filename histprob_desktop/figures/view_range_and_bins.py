"""Chooses the range of a distribution to show, and the edges of its histogram's bins."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.language.number_formatting import round_steps

if TYPE_CHECKING:
    from histprob_desktop.figures.chart_spec import Scale

Range = tuple[float, float]

_BARS = 72
"""At most; a round width leaves between this many and two fifths as many."""
_TAIL = 5.0
"""A tail is cut off so many interquartile ranges beyond its quartile."""


def percentile(percentiles: Floats, p: float) -> Floats:
    """Returns the quantile from `Result.percentiles` whose probability is nearest to `p`."""
    return percentiles[..., np.argmin(np.abs(PROBABILITIES - p))]


def interval_at(result: Result, level: float, run_level: float) -> tuple[Floats, Floats]:
    """Returns the interval's ends, shaped like the result's axes. `level` is 80%, 95% or that of the run."""
    if level == run_level:
        return result.statistics["low"], result.statistics["high"]
    return percentile(result.percentiles, (1 - level) / 2), percentile(result.percentiles, (1 + level) / 2)


def thinned(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """Returns an even selection of at most `most` rows."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).round().astype(np.intp)]


def has_long_tail(low: ArrayLike, median: ArrayLike, high: ArrayLike) -> bool:
    """Returns whether most of these intervals need a log scale, without which their bulk would crowd against zero."""
    low, median, high = np.broadcast_arrays(low, median, high)
    return bool(low.size and not (low <= 0).any() and np.mean((high > 30 * low) & (high > 10 * median)) > 0.5)


def view_range(percentiles: Floats, limits: Range, needed: Range, wanted: Floats, log: bool = False) -> Range:
    """Returns the range to show, given the least and greatest draws as `limits`.

    It holds `needed`, leaves out long tails, and takes in those of the `wanted` values that do not lie far off.
    """
    linearise = _logarithms if log else np.asarray
    first, lower, upper, last = linearise([percentile(percentiles, p) for p in (0.001, 0.25, 0.75, 0.999)])
    (least, greatest), (start, end), wanted = linearise(limits), linearise(needed), linearise(wanted)
    if upper > lower:
        first, last = max(first, lower - _TAIL * (upper - lower)), min(last, upper + _TAIL * (upper - lower))
    spare = 0.08 * (end - start)
    low = min(first if np.isfinite(first) else start, max(start - spare, least))
    high = max(last, min(end + spare, greatest))
    if low == high:
        low, high = least if np.isfinite(least) else low, greatest
    width = high - low
    near = [end for end in (least, greatest) if low - 0.12 * width <= end <= high + 0.12 * width]
    near += [value for value in wanted if low - width <= value <= high + width]
    ends = np.array([min([low, *near]), max([high, *near])])
    low, high = np.exp(ends) if log else ends
    return float(low), float(high)


def _logarithms(values: object) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(np.asarray(values, dtype=float), 0))


def bin_edges(low: float, high: float, *, log: bool = False, whole: bool = False, bars: int = _BARS) -> Floats:
    """Returns edges that cover `low` to `high`, a round width apart. Each bin holds equally many `whole` numbers."""
    if log:
        edges = 10 ** bin_edges(math.log10(low), math.log10(high), bars=bars)
        # Among small whole numbers, bins that could hold none are merged with their neighbours.
        return np.unique(np.ceil(np.append(edges[:-1], edges[-1] + 1) - 1e-9) - 0.5) if whole else edges
    least = max((high - low) / bars, max(abs(low), abs(high)) * 1e-15, 1.0 if whole else 1e-300)
    step = min(next(round_steps(least)), 2.5 * next(round_steps(least / 2.5)) if not whole else math.inf)
    first, last = math.floor(low / step), math.floor(high / step) + 1 if whole else math.ceil(high / step)
    return np.arange(first, max(last, first + 1) + 1) * step - 0.5 * whole


def scale_still_fits(before: "Scale | None", low: float, high: float) -> bool:
    """Returns whether the scale on show still suits `low` to `high`. Keeping it stops the axes from jumping about."""
    if before is None:
        return False
    start, end = before.share([low, high])
    return bool(start >= -1e-9 and end <= 1 + 1e-9 and end - start >= 0.55)


def padded_scale(low: float, high: float, label: str, unit: str, log: bool, before: "Scale | None" = None) -> "Scale":
    """Returns a scale for `low` to `high` with a margin, or the range of the one `before` if that still fits."""
    # The thumbnails need this module at launch, before any chart is drawn.
    from histprob_desktop.figures.chart_spec import Scale

    scale = Scale.around([low, high], label=label, unit=unit, log=log, margin=0.04)
    if before and before.kind == scale.kind and scale_still_fits(before, low, high):
        return Scale(before.low, before.high, label, kind=scale.kind, unit=unit)
    return scale
