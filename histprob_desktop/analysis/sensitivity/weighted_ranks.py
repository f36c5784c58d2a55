"""Sorts weighted scenarios by one quantity, for its ranks and for the conditional mean of another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.draw_containers import argsort
from histprob_desktop.engine.result_types import Floats

Indices = NDArray[np.intp]

_FEWEST_IN_BIN = 12
_TINY = np.finfo(float).tiny


def varies(values: Floats) -> bool:
    """Returns whether the values differ by more than rounding. It is false if any is undefined."""
    return bool(np.ptp(values) > 1e-13 * abs(values[0]))


@dataclass(frozen=True, eq=False)
class BinnedMeans:
    """Holds the output's mean in slices of an input's range, from its lowest values to its highest."""

    inputs: Floats
    """The input's middle value in each slice."""
    means: Floats
    weights: Floats
    """The share of the scenarios in each slice."""


class WeightedRanks:
    """Sorts values with positive weights that add up to 1. Arguments and results are in scenario order."""

    def __init__(self, values: Floats, weights: Floats, repeats: float = 1) -> None:
        """A value may occur up to `repeats` times merely because a sampler has repeated its draw."""
        self._repeats = repeats
        self.order = argsort(values)
        self.sorted = values.take(self.order)
        self.weights = weights.take(self.order)
        self.cumulative = np.cumsum(self.weights)

    def unsorted(self, values: Floats) -> Floats:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored

    def at(self, levels: Floats) -> Indices:
        """Returns the positions of these quantiles in the sorted values."""
        return np.minimum(self.cumulative.searchsorted(levels), len(self.sorted) - 1)

    def cuts(self, levels: Floats) -> Indices:
        """Returns where slices begin, at about these quantiles. A much repeated value is a slice by itself."""
        values = self.sorted[self.at(levels)]
        first, after = self.sorted.searchsorted(values), self.sorted.searchsorted(values, side="right")
        return np.unique(
            np.concatenate([[0], first, after[(after > first + self._repeats) & (after < len(self.sorted))]])
        )

    @cached_property
    def ranks(self) -> Floats:
        """Returns the ranks, scaled to a mean of 0 and a variance of 1. Equal values share a rank."""
        ranks = self.cumulative - (self.weights + 1) / 2
        changes = self.sorted[1:] != self.sorted[:-1]
        if not changes.any():
            return np.zeros(len(ranks))
        if not changes.all():
            starts = np.flatnonzero(np.append(True, changes))
            ranks = np.repeat(self._means(ranks, starts), np.diff(starts, append=len(ranks)))
        return self.unsorted(ranks / np.sqrt(self.weights @ np.square(ranks)))

    def _means(self, values: Floats, starts: Indices) -> Floats:
        return np.add.reduceat(values * self.weights, starts) / np.add.reduceat(self.weights, starts)

    def profile(self, output: Floats, slices: int) -> BinnedMeans:
        starts = self.cuts(np.arange(1, slices) / slices)
        weights = np.add.reduceat(self.weights, starts)
        middles = self.sorted[self.at(np.cumsum(weights) - weights / 2)]
        return BinnedMeans(middles, self._means(output.take(self.order), starts), weights)


class BinnedRegression:
    """Fits the mean of an output given an input, as a straight line in each of many bins.

    About sqrt(n) bins follow steps and waves. They narrow towards both ends, where a long tail has its variance.
    """

    def __init__(self, ordering: WeightedRanks, effective: float, groups: Indices | None = None) -> None:
        """`effective` is the effective number of scenarios. With `groups`, only those are independent of each other."""
        self._ordering, self._groups, weights = ordering, groups, ordering.weights
        bins = max(2, int(np.sqrt(effective)))
        end = min(_FEWEST_IN_BIN / effective, 0.5)
        angle = np.arcsin(np.sqrt(end))
        self._starts = ordering.cuts(np.sin(np.linspace(angle, np.pi / 2 - angle, bins)) ** 2)
        self._sizes = np.diff(self._starts, append=len(weights))
        self._masses = self._sums(weights)
        lowest = ordering.sorted[self._starts]
        widths = ordering.sorted[self._starts + self._sizes - 1] - lowest
        across = (ordering.sorted - self._spread(lowest)) / self._spread(np.where(widths > 0, widths, 1))
        across -= self._spread(self._sums(across * weights) / self._masses)
        self._across, self._weighted = across, across * weights
        self._spreads = np.maximum(self._sums(self._weighted * across), _TINY)
        self._terms = 1 + (widths > 0)

    def _sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts)

    def _spread(self, values: NDArray) -> NDArray:
        return np.repeat(values, self._sizes)

    def fit(self, output: Floats) -> Floats:
        output = output.take(self._ordering.order)
        fitted = self._spread(self._sums(output * self._weighted) / self._spreads)
        fitted *= self._across
        fitted += self._spread(self._sums(output * self._ordering.weights) / self._masses)
        return self._ordering.unsorted(fitted)

    def by_chance(self, fitted: Floats, residuals: Floats) -> tuple[float, float]:
        """Returns the variance that a fit owes to noise alone, and the standard deviation of that amount."""
        weights = self._ordering.weights
        if self._groups is not None:
            order = self._ordering.order
            return self._by_chance_in_groups(fitted.take(order), residuals.take(order), self._groups.take(order))
        squares = np.square(residuals.take(self._ordering.order) * weights)
        amounts = self._sums(squares) / self._masses + self._sums(squares * np.square(self._across)) / self._spreads
        freedom = 1 - self._terms * self._sums(np.square(weights)) / np.maximum(np.square(self._masses), _TINY)
        amounts /= np.maximum(freedom, 0.25)
        return float(amounts.sum()), float(np.sqrt(2 * np.sum(np.square(amounts) / self._terms)))

    def _by_chance_in_groups(self, fitted: Floats, residuals: Floats, groups: NDArray) -> tuple[float, float]:
        """Returns the same as the excess over a U-statistic that multiplies only sums from different groups."""
        count, bins, weights = int(groups.max()) + 1, len(self._starts), self._ordering.weights
        cells = self._spread(np.arange(bins) * count) + groups
        amounts, squares = np.zeros(bins), np.zeros(bins)
        for term, weighted, size in ((1.0, weights, self._masses), (self._across, self._weighted, self._spreads)):
            sums, parts = (
                np.bincount(cells, weighted * each, bins * count).reshape(bins, count) for each in (residuals, term)
            )
            shares = parts / size[:, None]
            freedom = np.maximum(1 - np.square(shares).sum(1), 0.25)
            squares += np.square(sums).sum(1) / size / freedom
            amounts += 2 * self._sums(fitted * weighted) / size * (shares * sums).sum(1) / freedom
        return float(np.sum(squares + amounts)), float(np.sqrt(2 * np.sum(np.square(squares) / self._terms)))
