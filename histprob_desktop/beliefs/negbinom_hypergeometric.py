"""Implements the negative binomial and the hypergeometric distributions."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import Mask, floats, ignore_fp_errors
from histprob_desktop.beliefs.beta_gamma_student import Beta, Gamma
from histprob_desktop.beliefs.discrete import SearchedQuantile, times_log
from histprob_desktop.beliefs.distribution import Floats


class NegativeBinomial(SearchedQuantile):
    """Represents a Poisson count whose own mean is gamma distributed. Its variance is mean + mean² / k."""

    def __init__(self, mean: ArrayLike, k: ArrayLike) -> None:
        super().__init__(mean, k)
        self.mean, self.k = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return floats(0), np.where(self.mean > 0, inf, 0)

    def _guess(self, z: Floats) -> Floats:
        """Returns the quantile of the shifted gamma that has the same first three moments."""
        ratio = self.mean / self.k
        scale = 0.5 + ratio
        shape = np.maximum(self.mean * (1 + ratio) / scale**2, 1e-3)
        return self.mean + scale * (Gamma(np.atleast_1d(shape)).at_score(np.atleast_1d(z)) - shape).reshape(
            np.broadcast_shapes(self.shape, np.shape(z))
        )

    def _peak(self) -> Floats:
        return np.where(self.k > 1, self.mean * (1 - 1 / self.k), 0.5)

    def point_value(self) -> Floats:
        """With a shape of 1 or less it peaks at 0 whatever its mean, as the exponential does."""
        return np.where(self.k > 1, self.most_likely(), self.exact(floats(0)))

    def _up_to(self, k: Floats) -> Floats:
        return special.betainc(self.k, k + 1, self.k / (self.k + self.mean))

    def _above(self, k: Floats) -> Floats:
        return Beta(self.k, k + 1).survival(self.k / (self.k + self.mean))

    def _log_mass(self, k: Floats) -> Floats:
        ways = -np.log(k + self.k) - special.betaln(self.k, k + 1)
        return ways - self.k * np.log1p(self.mean / self.k) + times_log(k, -np.log1p(self.k / self.mean))


def _log_choose(n: Floats, k: Floats) -> Floats:
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)


class Hypergeometric(SearchedQuantile):
    """Represents the number of marked items among those drawn, without replacement, from a total."""

    def __init__(self, total: ArrayLike, marked: ArrayLike, drawn: ArrayLike) -> None:
        super().__init__(total, marked, drawn)
        self.total, self.marked, self.drawn = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return np.maximum(self.marked + self.drawn - self.total, 0), np.minimum(self.marked, self.drawn)

    def _guess(self, z: Floats) -> Floats:
        total = np.maximum(self.total, 3)
        p, sampled = self.marked / total, self.drawn / total
        variance = self.drawn * p * (1 - p) * (1 - sampled) * total / (total - 1)
        return self.drawn * p + np.sqrt(variance) * z + (1 - 2 * p) * (1 - 2 * sampled) * (z * z - 1) / 6

    def _peak(self) -> Floats:
        return (self.drawn + 1) * (self.marked + 1) / (self.total + 2)

    def _log_mass(self, k: Floats) -> Floats:
        ways = _log_choose(self.marked, k) + _log_choose(self.total - self.marked, self.drawn - k)
        return ways - _log_choose(self.total, self.drawn)

    @ignore_fp_errors
    def _tail(self, k: Floats) -> tuple[Mask, Floats]:
        """Returns where the tail up to `k` is the one without the mode, and the probability of that tail.

        Its masses are added outwards until they no longer count. Each follows from the last by the four cells of the
        two-by-two table, of which two shrink and two grow.
        """
        lower = k < np.floor(self._peak())
        start = np.where(lower, k, k + 1)
        diagonal = start, self.total - self.marked - self.drawn + start
        others = self.marked - start, self.drawn - start
        cells = np.stack(np.broadcast_arrays(*diagonal, *others)).reshape(4, -1)
        cells = np.where(lower.ravel(), cells, cells[::-1])
        tail = np.exp(self.log_density(start)).ravel()
        at, term, steps = np.arange(tail.size), tail.copy(), np.arange(16.0)[:, None]
        while (going := np.flatnonzero(term > 1e-16 * tail[at])).size:
            at, (a, b, c, d) = at[going], cells[:, at[going]]
            terms = term[going] * ((a - steps) * (b - steps) / ((c + 1 + steps) * (d + 1 + steps))).cumprod(axis=0)
            tail[at] += terms.sum(axis=0)
            term, steps = terms[-1], steps + len(steps)
        return lower, tail.reshape(lower.shape)

    def _up_to(self, k: Floats) -> Floats:
        lower, tail = self._tail(k)
        return np.where(lower, tail, 1 - tail)

    def _above(self, k: Floats) -> Floats:
        lower, tail = self._tail(k)
        return np.where(lower, 1 - tail, tail)
