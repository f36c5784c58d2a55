"""Implements `truncate`: a distribution cut to limits and renormalised."""

from collections.abc import Callable
from functools import cached_property, reduce
from math import inf

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import floats, ignore_fp_errors, just_below, open_limits
from histprob_desktop.beliefs.discrete import IntegerDistribution, whole_numbers
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.mixture import Mixture
from histprob_desktop.beliefs.mode_search import search_mode
from histprob_desktop.beliefs.quantile_tables import TabulatedDistribution

_AMPLE = 1e-2
"""Where at least this share remains, plain probabilities are precise enough; elsewhere the work is in logarithms."""


@ignore_fp_errors
def _log_probability(start: Floats, end: Floats) -> Floats:
    """Returns the logarithm of the probability between two normal scores."""
    upper = start > 0
    inner, outer = special.log_ndtr(np.where(upper, -start, end)), special.log_ndtr(np.where(upper, -end, start))
    return np.where(start >= end, -inf, inner + np.log(-np.expm1(outer - inner)))


class Truncated(TabulatedDistribution):
    """Represents a truncated distribution. It works on the base's normal scores, which stay precise in the far
    tails.
    """

    def __init__(self, base: Distribution, low: Floats, high: Floats) -> None:
        self.base, self._limits = base, (low, high)
        self.low, self.high = base.between(low, high)
        self._single = (low == high) & (self.low == self.high)
        self.discrete = base.discrete or bool(self._single.all())
        self.event = base.event
        self._shape = np.broadcast_shapes(base.shape, np.shape(low), np.shape(high))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def finite_moments(self) -> Floats | float:
        return np.where(np.isfinite(self.high - self.low), inf, self.base.finite_moments)

    def support(self) -> tuple[Floats, Floats]:
        return self.low, self.high

    def between(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return self.base.between(*super().between(low, high))

    @cached_property
    def _scores(self) -> tuple[Floats, Floats]:
        return self.base.score(just_below(self.low)), self.base.score(self.high)

    @cached_property
    def _shares(self) -> tuple[Floats, Floats]:
        """Returns the probability that is cut off below, and that which remains."""
        start, end = self._limits
        below = floats(0) if np.all(start == -inf) else self.base.cdf(just_below(self.low))
        return below, (1 if np.all(end == inf) else self.base.cdf(self.high)) - below

    @cached_property
    @ignore_fp_errors
    def log_kept(self) -> Floats:
        """Returns the logarithm of the base's probability within the limits; 0 where they are one value."""
        kept = self._shares[1]
        if np.all(kept >= _AMPLE):
            return np.log(kept)
        scant = np.where(self.low > self.high, -inf, _log_probability(*self._scores))
        if not self.base.discrete:
            scant = np.where(self.low == self.high, np.where(self._single, 0, -inf), scant)
        return np.where(kept >= _AMPLE, np.log(kept), scant)

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        start, end = self._scores
        lower, upper = special.log_ndtr(z), special.log_ndtr(-z)
        below = np.logaddexp(special.log_ndtr(start) + upper, special.log_ndtr(end) + lower)
        above = np.logaddexp(special.log_ndtr(-start) + upper, special.log_ndtr(-end) + lower)
        x = self.base.exact(np.copysign(special.ndtri_exp(np.minimum(below, above)), below - above))
        return np.clip(x, self.low, self.high)

    def varied_quantile(self, u: Floats) -> Floats:
        return self._drawn(u, lambda: special.ndtri(u))

    def varied_at_score(self, z: Floats) -> Floats:
        return self._drawn(special.ndtr(z), lambda: z)

    @ignore_fp_errors
    def _drawn(self, u: Floats, score: Callable[[], Floats]) -> Floats:
        """Draws through the base's own quick quantile, except where its small error could put a draw on a limit."""
        below, kept = self._shares
        share = below + u * kept
        x = self.base.quantile(np.clip(share, 1e-300, 1 - 1e-12))
        inside = (x >= self.low) & (x <= self.high) if self.discrete else (x > self.low) & (x < self.high)
        sound = inside & (kept >= _AMPLE) & (share < 1 - 1e-9)
        return x if sound.all() else np.where(sound, x, self.exact(score()))

    @ignore_fp_errors
    def _part(self, x: Floats, log_share: Floats, below: float, above: float) -> Floats:
        inside = np.minimum(np.exp(log_share - self.log_kept), 1)
        before = x < self.low if self.discrete else x <= self.low
        return np.where(x >= self.high, above, np.where(before, below, np.nan_to_num(inside)))

    def cdf(self, x: Floats) -> Floats:
        return self._part(x, _log_probability(self._scores[0], self.base.score(x)), 0, 1)

    def survival(self, x: Floats) -> Floats:
        return self._part(x, _log_probability(self.base.score(x), self._scores[1]), 1, 0)

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        inside = np.where(self._single, 0, self.base.log_density(x) - self.log_kept)
        return np.where((x < self.low) | (x > self.high), -inf, inside)

    def atoms(self) -> Floats | None:
        if not self.discrete:
            return np.empty(0)
        if self.low == self.high:
            return floats([self.low])
        return whole_numbers(self) if isinstance(self.base, IntegerDistribution) else None

    def peaks(self) -> list[Floats]:
        return [np.clip(peak, self.low, self.high) for peak in self.base.peaks()]

    def most_likely(self) -> Floats:
        return np.clip(self.base.most_likely(), self.low, self.high) if self.base.single_peaked else search_mode(self)


def _cut(base: Distribution, low: Floats | None, high: Floats | None) -> list[tuple[Floats, Truncated]]:
    """Returns each branch of `base` cut to the limits, with the logarithm of the probability that it keeps."""
    parts = []
    start, end = open_limits(low, high)
    for share, branch in base.branches if isinstance(base, Mixture) else [(floats(1), base)]:
        if isinstance(branch, Truncated):
            part = Truncated(branch.base, np.maximum(start, branch.low), np.minimum(end, branch.high))
            share = np.where(share > 0, np.log(share) + part.log_kept - branch.log_kept, -inf)
        else:
            part = Truncated(branch, start, end)
            share = np.log(share) + part.log_kept
        parts.append((share, part))
    return parts


@ignore_fp_errors
def log_kept(base: Distribution, low: Floats | None, high: Floats | None) -> Floats:
    """Returns the logarithm of the probability of `base` within the limits: -inf if there is none."""
    return reduce(np.logaddexp, (share for share, _ in _cut(base, low, high)))


@ignore_fp_errors
def truncate(base: Distribution, low: Floats | None, high: Floats | None) -> Distribution:
    """Cuts `base` to the limits. A mixture is cut branch by branch, so that it still returns its plain options
    exactly.
    """
    shares, parts = zip(*_cut(base, low, high), strict=True)
    if not isinstance(base, Mixture):
        return parts[0]
    largest = reduce(np.maximum, shares)
    return Mixture([np.exp(share - largest) for share in shares], parts)
