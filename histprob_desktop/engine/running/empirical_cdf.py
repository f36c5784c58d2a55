"""The weighted empirical distribution of draws, and statistics of a quantile function."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.bucket_sort import argsort_lines, sort_lines

Quantiles = Callable[[Floats], Floats]
"""From probabilities to values shaped (cells, probabilities)."""


def effective_count(weights: Floats) -> float:
    """Returns Kish's effective sample size."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def systematic_resample(weights: Floats, count: int) -> NDArray[np.intp]:
    """Returns `count` evenly spaced picks in proportion to the weights, which then all count alike."""
    return np.cumsum(weights).searchsorted((np.arange(count) + 0.5) / count * weights.sum())


class EmpiricalCDF:
    """Sorts `values`, shaped (cells, scenarios), leaving out scenarios of weight 0."""

    def __init__(self, values: Floats, weights: Floats | None) -> None:
        self.cumulative: Floats | None = None
        """The share of the weight up to each sorted value, from 0 to 1; None if all scenarios weigh the same."""
        if weights is not None:
            kept = weights > 0
            values, weights = values[:, kept], weights[kept]
        if weights is None or not weights.size or weights.min() == weights.max():
            self.sorted = sort_lines(values)
        else:
            order = argsort_lines(values)
            self.sorted = np.take_along_axis(values, order, axis=1)
            self.cumulative = np.zeros((len(values), values.shape[1] + 1))
            np.cumsum(weights[order], axis=1, out=self.cumulative[:, 1:])
            self.cumulative /= self.cumulative[:, -1:].copy()
        self.count = values.shape[1]

    @cached_property
    def discrete(self) -> NDArray[np.bool_]:
        """Says for each cell whether most of its distinct values occur more than once."""
        tied = self.sorted[:, 1:] == self.sorted[:, :-1]
        if not tied.any():
            return np.full(len(tied), self.count == 1)
        repeated = np.count_nonzero(tied[:, 1:] > tied[:, :-1], axis=1) + tied[:, 0]
        return 2 * repeated >= self.count - np.count_nonzero(tied, axis=1)

    def quantiles(self, p: Floats) -> Floats:
        """Returns quantiles, interpolated for a continuous quantity and among its values for a discrete one."""
        if self.cumulative is None:
            rank = (p * self.count)[None]
        else:
            rank = np.array([np.interp(p, line, np.arange(self.count + 1.0)) for line in self.cumulative])
        position = np.clip(rank - 0.5, 0, self.count - 1)
        if self.discrete.any():
            position = np.where(self.discrete[:, None], np.clip(np.ceil(rank - 1e-7) - 1, 0, self.count - 1), position)
        below = position.astype(np.intp)
        index = below + np.arange(len(self.sorted))[:, None] * self.count
        low = self.sorted.take(index)
        return low + (self.sorted.take(index + (position > below)) - low) * (position - below)

    def share_below(self, cell: int, x: Floats, inclusive: bool) -> Floats:
        index = self.sorted[cell].searchsorted(x, side="right" if inclusive else "left")
        return index / self.count if self.cumulative is None else self.cumulative[cell, index]

    def shares_up_to(self, marks: Floats) -> Floats:
        """Returns the CDF at marks shaped (cells, any), by a binary search of all cells at once."""
        first = np.arange(len(marks))[:, None] * self.count
        index, length = np.repeat(first, marks.shape[1], axis=1), self.count
        while length > 1:
            index += (self.sorted.ravel()[length // 2 - 1 :].take(index, mode="wrap") <= marks) * (length // 2)
            length -= length // 2
        index += (self.sorted.take(index) <= marks) - first
        return index / self.count if self.cumulative is None else np.take_along_axis(self.cumulative, index, axis=1)

    def most_frequent(self, cell: int) -> float:
        line = self.sorted[cell]
        distinct = line[np.append(True, line[1:] != line[:-1])]
        return float(distinct[np.argmax(np.diff(self.share_below(cell, distinct, inclusive=True), prepend=0))])


def shortest_interval(quantiles: Quantiles, level: float) -> tuple[Floats, Floats]:
    starts = np.linspace(0, 1 - level, 201)
    # A hair above each start, so that the interval of a discrete quantity holds the level and no value too many.
    low, high = np.split(quantiles(np.concatenate([starts + 1e-9, starts + level])), 2, axis=1)
    best = np.argmin(high - low, axis=1)
    cells = np.arange(len(best))
    return low[cells, best], high[cells, best]


def smoothed_mode(steps: Floats) -> Floats:
    """Returns the middle of the narrowest 15% of a distribution, from its quantiles at every half per cent."""
    window = 30
    widths = steps[:, window:] - steps[:, :-window]
    best = np.argmin(widths, axis=1)
    index = np.where(best == 0, 0, np.where(best == widths.shape[1] - 1, 200, best + window // 2))
    flat = widths.max(axis=1) <= 1.1 * widths.min(axis=1)
    return steps[np.arange(len(steps)), np.where(flat, 100, index)]
