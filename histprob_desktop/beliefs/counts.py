"""The families that take whole numbers."""

from abc import abstractmethod
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import special
from histprob_desktop.beliefs.arrays import Indices, Mask, floats, quiet
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.tables import Tabled

MOST_ATOMS = 20_000
_FARTHEST = np.array([-37.0, 37.0])
"""Beyond these scores, shares underflow."""


class Count(Tabled):
    """Its underscored methods are asked only about whole numbers within its support."""

    discrete = True

    def __init__(self, *parameters: ArrayLike) -> None:
        self.parameters = tuple(map(floats, parameters))
        self._shape = np.broadcast_shapes(*(parameter.shape for parameter in self.parameters))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @abstractmethod
    def _up_to(self, k: Floats) -> Floats: ...

    @abstractmethod
    def _above(self, k: Floats) -> Floats: ...

    @abstractmethod
    def _log_mass(self, k: Floats) -> Floats: ...

    @quiet
    def cdf(self, x: Floats) -> Floats:
        low, high = self.support()
        return np.where(x >= high, 1, np.where(x < low, 0, self._up_to(np.clip(np.floor(x), low, high))))

    @quiet
    def survival(self, x: Floats) -> Floats:
        low, high = self.support()
        return np.where(x >= high, 0, np.where(x < low, 1, self._above(np.clip(np.floor(x), low, high))))

    @quiet
    def log_density(self, x: Floats) -> Floats:
        k = np.clip(np.floor(x), *self.support())
        return np.where((k == x) & np.isfinite(x), self._log_mass(k), -inf)

    def between(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return super().between(np.ceil(low), np.floor(high))

    def atoms(self) -> Floats | None:
        return whole_numbers(*self.exact(_FARTHEST))


def whole_numbers(first: Floats, last: Floats) -> Floats | None:
    return np.arange(first, last + 1) if last - first < MOST_ATOMS else None


class Integers(Count):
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


class Chance(Count):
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


class _Searched(Count):
    """A count whose quantile is found by search from a guess."""

    @abstractmethod
    def _guess(self, z: Floats) -> Floats: ...

    @abstractmethod
    def _peak(self) -> Floats:
        """The mode is its whole part; if it has no other part, the number below is as likely."""

    def most_likely(self) -> Floats:
        peak = self._peak()
        tied = abs(peak - np.round(peak)) <= 1e-14 * peak
        return np.where(tied, self.exact(floats(0)), np.floor(peak))

    def peaks(self) -> list[Floats]:
        return [np.floor(self._peak()), np.floor(self._peak()) - 1]

    @quiet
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


class Poisson(_Searched):
    def __init__(self, mean: ArrayLike) -> None:
        super().__init__(mean)
        (self.mean,) = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return floats(0), np.where(self.mean > 0, inf, 0)

    def _guess(self, z: Floats) -> Floats:
        return self.mean + np.sqrt(self.mean) * z + (z * z - 1) / 6

    def _peak(self) -> Floats:
        return self.mean

    def _up_to(self, k: Floats) -> Floats:
        return special.pdtr(k, self.mean)

    def _above(self, k: Floats) -> Floats:
        return special.pdtrc(k, self.mean)

    def _log_mass(self, k: Floats) -> Floats:
        return special.xlogy(k, self.mean) - self.mean - special.gammaln(k + 1)


class Binomial(_Searched):
    def __init__(self, n: ArrayLike, p: ArrayLike) -> None:
        super().__init__(n, p)
        self.n, self.p = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return self.n * (self.p == 1), self.n * (self.p > 0)

    def _guess(self, z: Floats) -> Floats:
        mean = self.n * self.p
        return mean + np.sqrt(mean * (1 - self.p)) * z + (1 - 2 * self.p) * (z * z - 1) / 6

    def _peak(self) -> Floats:
        return (self.n + 1) * self.p

    def _up_to(self, k: Floats) -> Floats:
        return special.betainc(self.n - k, k + 1, 1 - self.p)

    def _above(self, k: Floats) -> Floats:
        return special.betainc(k + 1, self.n - k, self.p)

    def _log_mass(self, k: Floats) -> Floats:
        ways = -np.log1p(self.n) - special.betaln(self.n - k + 1, k + 1)
        return ways + special.xlogy(k, self.p) + special.xlog1py(self.n - k, -self.p)
