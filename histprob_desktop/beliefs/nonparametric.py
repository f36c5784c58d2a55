"""Implements the nonparametric distributions: a spline through percentiles, and a histogram."""

from collections.abc import Sequence
from math import inf

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import (
    Indices,
    find_root,
    floats,
    gather,
    ignore_fp_errors,
    locate,
    open_limits,
    stack,
)
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.mode_search import search_mode
from histprob_desktop.beliefs.quantile_tables import TabulatedDistribution
from histprob_desktop.beliefs.standard_forms import NORMAL


class QuantileSpline(TabulatedDistribution):
    """Represents a monotone cubic through percentiles, over normal scores, that carries straight on in the tails.

    The values are first transformed to a scale without limits. So the tails are normal with no limit and lognormal
    with one, and with two, evenly spaced points give a uniform.
    """

    @ignore_fp_errors
    def __init__(self, levels: Sequence[Floats], values: Sequence[Floats], low: Floats | None, high: Floats | None):
        self._low, self._high = low, high
        self._values = stack(values, np.broadcast_shapes(*map(np.shape, [*levels, *self.support()])))
        scores, heights = special.ndtri(stack(levels, self.shape)), self._open(self._values)
        widths = np.diff(scores, axis=0)
        chords = np.diff(heights, axis=0) / widths
        # This weighted harmonic mean (Fritsch and Butland) keeps each piece rising.
        before, after = widths[:-1] + 2 * widths[1:], 2 * widths[:-1] + widths[1:]
        inner = (before + after) / (before / chords[:-1] + after / chords[1:])
        slopes = np.concatenate([chords[:1], inner, chords[-1:]]) if len(chords) else np.ones_like(scores)
        straight = np.zeros_like(scores[:1])
        square = (3 * chords - 2 * slopes[:-1] - slopes[1:]) / widths
        cube = (slopes[:-1] + slopes[1:] - 2 * chords) / widths**2
        self._scores, self._heights = scores, heights
        self._pieces = [
            *(np.concatenate([part[:1], part]) for part in (scores, heights, slopes)),
            *(np.concatenate([straight, part, straight]) for part in (square, cube)),
        ]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._values.shape[1:]

    def support(self) -> tuple[Floats, Floats]:
        return open_limits(self._low, self._high)

    def _open(self, x: Floats) -> Floats:
        if self._low is None:
            return x if self._high is None else -np.log(self._high - x)
        if self._high is None:
            return np.log(x - self._low)
        return special.ndtri((x - self._low) / (self._high - self._low))

    def _close(self, height: Floats) -> Floats:
        if self._low is None:
            return height if self._high is None else self._high - np.exp(-height)
        if self._high is None:
            return self._low + np.exp(height)
        return np.minimum(self._low + (self._high - self._low) * special.ndtr(height), self._high)

    def _log_stretch(self, height: Floats) -> Floats:
        """Returns the logarithm of the slope of `_close`."""
        if self._low is None:
            return np.zeros_like(height) if self._high is None else -height
        if self._high is None:
            return height
        return np.log(self._high - self._low) + NORMAL.log_density(height)

    def _piece(self, index: Indices) -> list[Floats]:
        return [gather(part, index) for part in self._pieces]

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        start, height, slope, square, cube = self._piece(locate(self._scores, z))
        t = z - start
        return self._close(height + t * (slope + t * (square + t * cube)))

    def _invert(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the score of `x`, its height on the scale without limits, and the slope of the curve there."""
        target = self._open(np.clip(x, *self.support()))
        index = locate(self._heights, target)
        start, height, slope, square, cube = self._piece(index)
        last = len(self._scores) - 1
        width = gather(self._scores, np.minimum(index, last)) - start
        straight = (target - height) / slope
        t = find_root(lambda t: t * (1 + t * (square + t * cube) / slope) - straight, 0, width)
        tail = (index == 0) | (index > last)
        return start + np.where(tail, straight, t), target, slope + t * (2 * square + 3 * t * cube)

    @ignore_fp_errors
    def score(self, x: Floats) -> Floats:
        return self._invert(x)[0]

    def cdf(self, x: Floats) -> Floats:
        return special.ndtr(self.score(x))

    def survival(self, x: Floats) -> Floats:
        return special.ndtr(-self.score(x))

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        z, height, slope = self._invert(x)
        return np.where(np.isinf(z), -inf, NORMAL.log_density(z) - np.log(slope) - self._log_stretch(height))

    def peaks(self) -> list[Floats]:
        return list(self._values)

    def most_likely(self) -> Floats:
        return search_mode(self)


class PiecewiseUniform(TabulatedDistribution):
    """Is uniform within each bin, with the bins' probabilities in proportion to their weights."""

    def __init__(self, starts: Sequence[Floats], weights: Sequence[Floats], end: Floats) -> None:
        self._edges = stack([*starts, end], np.broadcast_shapes(*map(np.shape, weights)))
        chips = stack(weights, self.shape)
        running = np.cumsum(chips, axis=0)
        self._shares = chips / running[-1]
        self._below = np.concatenate([np.zeros_like(chips[:1]), running / running[-1]])
        self._widths = np.diff(self._edges, axis=0)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._edges.shape[1:]

    def support(self) -> tuple[Floats, Floats]:
        used = self._shares > 0
        return np.where(used, self._edges[:-1], inf).min(axis=0), np.where(used, self._edges[1:], -inf).max(axis=0)

    @ignore_fp_errors
    def quantile(self, u: Floats) -> Floats:
        u = np.maximum(u, np.finfo(float).tiny)
        index = locate(self._below[1:-1], u)
        along = (u - gather(self._below, index)) / gather(self._shares, index)
        x = gather(self._edges, index) + along * gather(self._widths, index)
        return np.minimum(x, gather(self._edges[1:], index))

    def exact(self, z: Floats) -> Floats:
        return self.quantile(special.ndtr(z))

    def cdf(self, x: Floats) -> Floats:
        index = locate(self._edges[1:-1], x)
        along = np.clip((x - gather(self._edges, index)) / gather(self._widths, index), 0, 1)
        return (1 - along) * gather(self._below, index) + along * gather(self._below[1:], index)

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        # A bin holds its start, and its end only where no chips follow.
        heights = self._shares / self._widths
        ending, starting = (gather(heights, locate(self._edges[1:-1], at)) for at in (x, np.nextafter(x, inf)))
        outside = (x < self._edges[0]) | (x > self._edges[-1])
        return np.where(outside, -inf, np.log(np.where(starting > 0, starting, ending)))

    def peaks(self) -> list[Floats]:
        return [*(self._edges[:-1] + self._widths / 3), *(self._edges[1:] - self._widths / 3)]

    def most_likely(self) -> Floats:
        return self.quantile(floats(0.5))
