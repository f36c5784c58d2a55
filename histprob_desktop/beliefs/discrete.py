"""Implements the distributions on whole numbers."""

from abc import abstractmethod
from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import Indices, Mask, floats, ignore_fp_errors
from histprob_desktop.beliefs.beta_gamma_student import Beta
from histprob_desktop.beliefs.distribution import ATOM_REACH, Distribution, Floats
from histprob_desktop.beliefs.logit_probit_conversions import LevelScale
from histprob_desktop.beliefs.quantile_tables import ParametricDistribution, QuantileTable
from histprob_desktop.beliefs.standard_forms import NORMAL

_MOST_ATOMS = 100_000
_NARROW = 4
"""Below this variance, counting up is quicker than the series, which leaves more and more in doubt."""
_WIDE = 2500
"""Above this variance, the series is wrong for fewer than 1 draw in a million, and then by 1."""
_SCORE_ERROR = 5e-8
"""Three times the greatest error of the normal distribution's table."""
_FARTHEST = np.array([-37.0, 37.0])
"""Beyond these scores, shares underflow."""


class IntegerDistribution(ParametricDistribution):
    """Represents a distribution on whole numbers. `_up_to` and `_above` get only values in its support."""

    discrete = True

    @abstractmethod
    def _up_to(self, k: Floats) -> Floats: ...

    @abstractmethod
    def _above(self, k: Floats) -> Floats: ...

    @abstractmethod
    def _log_mass(self, k: Floats) -> Floats: ...

    @ignore_fp_errors
    def cdf(self, x: Floats) -> Floats:
        low, high = self.support()
        return np.where(x >= high, 1, np.where(x < low, 0, self._up_to(np.clip(np.floor(x), low, high))))

    @ignore_fp_errors
    def survival(self, x: Floats) -> Floats:
        low, high = self.support()
        return np.where(x >= high, 0, np.where(x < low, 1, self._above(np.clip(np.floor(x), low, high))))

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        # Left unclipped, a measured count keeps its small shape in the terms that depend on it alone.
        low, high = self.support()
        return np.where((x % 1 == 0) & (x >= low) & (x <= high), self._log_mass(x), -inf)

    def between(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return super().between(np.ceil(low), np.floor(high))

    def atoms(self) -> Floats | None:
        return whole_numbers(self)


def times_log(count: Floats, logarithm: Floats) -> Floats:
    """Returns the product, which is 0 for a count of 0. Unlike `xlogy`, it takes one logarithm for all the rows."""
    return count * np.maximum(logarithm, -1e290)


def whole_numbers(distribution: Distribution) -> Floats | None:
    """Returns the atoms of a distribution that takes a run of whole numbers, or None if there are too many."""
    first, last = distribution.exact(floats([-ATOM_REACH, ATOM_REACH]))
    return np.arange(first, last + 1) if last - first < _MOST_ATOMS else None


class DiscreteUniform(IntegerDistribution):
    """Gives every whole number from `low` to `high` the same probability."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        super().__init__(low, high)
        self.low, self.high = self.parameters
        self._count = self.high - self.low + 1

    def support(self) -> tuple[Floats, Floats]:
        return self.low, self.high

    def quantile(self, u: Floats) -> Floats:
        return self.low + np.maximum(np.ceil(u * self._count) - 1, 0)

    def exact(self, z: Floats) -> Floats:
        return self.quantile(special.ndtr(z))

    def _up_to(self, k: Floats) -> Floats:
        return (k - self.low + 1) / self._count

    def _above(self, k: Floats) -> Floats:
        return (self.high - k) / self._count

    def _log_mass(self, k: Floats) -> Floats:
        return -np.log(self._count)

    def most_likely(self) -> Floats:
        return self.quantile(floats(0.5))


class Bernoulli(IntegerDistribution):
    """Is 1 with the probability `p`, and otherwise 0."""

    event = True

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p)
        (self.p,) = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return floats(self.p == 1), floats(self.p > 0)

    def quantile(self, u: Floats) -> Floats:
        return floats(u > 1 - self.p)

    def at_score(self, z: Floats) -> Floats:
        return self.exact(z)

    def exact(self, z: Floats) -> Floats:
        return floats(z > -special.ndtri(self.p))

    def _up_to(self, k: Floats) -> Floats:
        return 1 - self.p

    def _above(self, k: Floats) -> Floats:
        return self.p

    def _log_mass(self, k: Floats) -> Floats:
        return np.where(k == 1, np.log(self.p), np.log1p(-self.p))

    def most_likely(self) -> Floats:
        return floats(self.p > 0.5)


def _count_up(u: Floats, mass: Floats, rate: Floats, drop: Floats) -> Floats:
    """Returns the quantile of a count where P(0) is `mass` and P(k + 1) / P(k) is (rate - k drop) / (k + 1)."""
    value, rest, rate = u * 0, u - mass, rate.copy()
    at, k = np.arange(u.size), 0
    while at.size:
        count = np.zeros(at.size, np.int8)
        for _ in range(6):
            k += 1
            count += rest > 0
            mass *= rate
            mass *= 1 / k
            rate -= drop
            rest -= mass
        value[at] += count
        going = (rest > 0).nonzero()[0]
        at, rest, mass, rate, drop = at[going], rest[going], mass[going], rate[going], drop[going]
    return value


def _cornish_fisher(z: Floats, mean: Floats, p: Floats) -> Floats:
    """Returns the binomial's Cornish-Fisher series in 1 / sd, whose whole part is the quantile."""
    spread, skew, square = p * (1 - p), 1 - 2 * p, z * z
    sd = np.sqrt(mean * (1 - p))
    first = z * ((14 * spread - 2) / 72 - (1 + 2 * spread) / 72 * square)
    second = skew * (2 + spread) / 1620 * ((3 * square + 7) * square - 16)
    return mean + (sd * z + (2 + 2 * p + skew * square) / 6 + (first + second / sd) / sd)


def _cornish_fisher_quantile(z: Floats, mean: Floats, p: Floats) -> Floats:
    """Returns the quantile from the series, or NaN where that is too near a step to tell."""
    count = _cornish_fisher(z, mean, p)
    whole = np.floor(count)
    # Twice the greatest error that the series is seen to make.
    sd = np.sqrt(mean * (1 - p))
    growth = (z * z + 2) / sd
    doubt = growth * growth * growth * 2e-3 + (sd + 10) * _SCORE_ERROR
    whole[abs(count - whole - 0.5) > 0.5 - doubt] = np.nan
    return whole


class SearchedQuantile(IntegerDistribution):
    """Represents a count with one peak, whose quantile is found by search from a guess."""

    @abstractmethod
    def _guess(self, z: Floats) -> Floats:
        """Returns a value near the quantile at each score."""

    @abstractmethod
    def _peak(self) -> Floats:
        """The mode is its whole part; if it has no other part, the number below is as likely."""

    def most_likely(self) -> Floats:
        peak = self._peak()
        tied = abs(peak - np.round(peak)) <= 1e-14 * peak
        return np.where(tied, self.exact(floats(0)), np.floor(peak))

    def peaks(self) -> list[Floats]:
        return [np.floor(self._peak()), np.floor(self._peak()) - 1]

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        guess = np.clip(np.round(self._guess(np.clip(z, *_FARTHEST))), *self.support())
        scores, *parameters = (np.broadcast_to(array, guess.shape).ravel() for array in (z, *self.parameters))
        tail = np.maximum(special.ndtr(-abs(scores)), np.finfo(float).tiny)

        def reaches(k: Floats, at: Indices) -> Mask:
            low = scores[at] <= 0
            lower, upper = (type(self)(*(parameter[part] for parameter in parameters)) for part in (at[low], at[~low]))
            reached = np.empty(at.size, bool)
            reached[low] = ~(lower.cdf(k[low]) < tail[at[low]])
            reached[~low] = ~(upper.survival(k[~low]) > tail[at[~low]])
            return reached

        # The answer is above `short` and at most `enough`. Steps double until both are known, and then halve.
        short, enough = np.full(scores.size, -inf), np.full(scores.size, inf)
        at = np.flatnonzero(np.isfinite(guess))
        k, step = guess.ravel()[at], 1.0
        while at.size:
            reached = reaches(k, at)
            enough[at[reached]], short[at[~reached]] = k[reached], k[~reached]
            low, high = short[at], enough[at]
            k = np.where(low == -inf, high - step, np.where(high == inf, low + step, np.floor((low + high) / 2)))
            unsettled = (k > low) & (k < high) & (high > 0)
            at, k, step = at[unsettled], k[unsettled], 2 * step
        return np.where(np.isfinite(guess), enough.reshape(guess.shape), guess)


class _BinomialLike(SearchedQuantile):
    """Represents a count whose quantile a series or a short sum nearly always settles, with no search."""

    @abstractmethod
    def _moments(self) -> tuple[Floats, Floats]:
        """The mean, and the probability of each case: 0 for a Poisson, which is the limit of a binomial."""

    @abstractmethod
    def _count_up(self, u: Floats) -> Floats:
        """The quantile by adding up chances one by one, which is quick where the variance is small."""

    def _guess(self, z: Floats) -> Floats:
        mean, p = self._moments()
        return mean + np.sqrt(mean * (1 - p)) * z + (1 - 2 * p) * (z * z - 1) / 6

    def _part(self, at: Indices, shape: tuple[int, ...]) -> "_BinomialLike":
        return type(self)(*(np.broadcast_to(parameter, shape).ravel()[at] for parameter in self.parameters))

    def tabulate(self, scale: LevelScale) -> Callable[[Floats], Floats]:
        mean, p = self._moments()
        if mean * (1 - p) < _WIDE:
            return super().tabulate(scale)

        def smooth(z: Floats) -> Floats:
            count, far = _cornish_fisher(z, mean, p), abs(z) > 6
            count[far] = self.exact(z[far])
            return count

        table = QuantileTable(smooth, scale)
        return lambda level: np.floor(table(level))

    def varied_quantile(self, u: Floats) -> Floats:
        return self._drawn(u, NORMAL.quantile(u), special.ndtri, floats)

    def varied_at_score(self, z: Floats) -> Floats:
        return self._drawn(z, z, floats, special.ndtr)

    @ignore_fp_errors
    def _drawn(
        self, level: Floats, z: Floats, score: Callable[[Floats], Floats], share: Callable[[Floats], Floats]
    ) -> Floats:
        """Equal to `exact`, which it calls only for the few entries that the quick ways leave in doubt.

        `z` is the `score` of the level, to within `_SCORE_ERROR`.
        """
        mean, p = self._moments()
        shape = np.broadcast_shapes(self.shape, np.shape(level))
        narrow = np.flatnonzero(np.broadcast_to(mean * (1 - p) < _NARROW, shape))
        levels = np.broadcast_to(level, shape).ravel()
        value = np.empty(levels.size) if narrow.size == levels.size else _cornish_fisher_quantile(z, mean, p).ravel()
        if narrow.size:
            u = share(levels[narrow])
            value[narrow] = self._part(narrow, shape)._count_up(np.where(abs(u - 0.5) < 0.5 - 1e-9, u, np.nan))
        if (doubtful := np.isnan(value).nonzero()[0]).size:
            value[doubtful] = self._part(doubtful, shape).exact(score(levels[doubtful]))
        return value.reshape(shape)


class Poisson(_BinomialLike):
    """Represents the Poisson distribution."""

    def __init__(self, mean: ArrayLike) -> None:
        super().__init__(mean)
        (self.mean,) = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return floats(0), np.where(self.mean > 0, inf, 0)

    def _moments(self) -> tuple[Floats, Floats]:
        return self.mean, floats(0)

    def _count_up(self, u: Floats) -> Floats:
        return _count_up(u, np.exp(-self.mean), self.mean, np.zeros_like(u))

    def _peak(self) -> Floats:
        return self.mean

    def _up_to(self, k: Floats) -> Floats:
        return special.pdtr(k, self.mean)

    def _above(self, k: Floats) -> Floats:
        return special.pdtrc(k, self.mean)

    def _log_mass(self, k: Floats) -> Floats:
        return times_log(k, np.log(self.mean)) - self.mean - special.gammaln(k + 1)


class Binomial(_BinomialLike):
    """Represents the binomial distribution."""

    def __init__(self, n: ArrayLike, p: ArrayLike) -> None:
        super().__init__(n, p)
        self.n, self.p = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return self.n * (self.p == 1), self.n * (self.p > 0)

    def _moments(self) -> tuple[Floats, Floats]:
        return self.n * self.p, self.p

    def _count_up(self, u: Floats) -> Floats:
        # Counts whichever outcome is the rarer.
        flip = self.p > 0.5
        p = np.minimum(self.p, 1 - self.p)
        odds = p / (1 - p)
        count = _count_up(abs(flip - u), np.exp(self.n * np.log1p(-p)), self.n * odds, odds)
        return abs(flip * self.n - count)

    def _peak(self) -> Floats:
        return (self.n + 1) * self.p

    def _up_to(self, k: Floats) -> Floats:
        return Beta(k + 1, self.n - k).survival(self.p)

    def _above(self, k: Floats) -> Floats:
        return special.betainc(k + 1, self.n - k, self.p)

    def _log_mass(self, k: Floats) -> Floats:
        ways = -np.log1p(self.n) - special.betaln(self.n - k + 1, k + 1)
        return ways + times_log(k, np.log(self.p)) + times_log(self.n - k, np.log1p(-self.p))
