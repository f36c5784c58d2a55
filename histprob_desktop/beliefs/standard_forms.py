"""Implements the continuous families in standard form, before a location and a scale are applied."""

from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from math import inf, log, pi

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import floats, ignore_fp_errors, select
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.logit_probit_conversions import LevelScale
from histprob_desktop.beliefs.quantile_tables import ParametricDistribution, QuantileTable


class StandardForm(ParametricDistribution):
    """Represents a continuous distribution whose `cdf`, `survival`, `score` and `log_density` get only values in
    its support.
    """

    limits = (0.0, inf)

    def support(self) -> tuple[Floats, Floats]:
        return floats(self.limits[0]), floats(self.limits[1])

    def tabulate(self, scale: LevelScale) -> Callable[[Floats], Floats]:
        return _shared_table(type(self), scale, *map(float, self.parameters))

    def table(self, scale: LevelScale) -> QuantileTable:
        return QuantileTable(self.exact, scale)


@lru_cache(maxsize=1024)
def _shared_table(kind: Callable[..., StandardForm], scale: LevelScale, *parameters: float) -> QuantileTable:
    return kind(*parameters).table(scale)


def by_tail(z: Floats, lower: Callable[..., Floats], upper: Callable[..., Floats], *parameters: Floats) -> Floats:
    """Returns `lower(*parameters, chance below)` or `upper(*parameters, chance above)`, by the smaller chance."""
    tail = special.ndtr(-abs(z))
    value = np.empty(np.broadcast_shapes(np.shape(z), *map(np.shape, parameters)))
    low = np.broadcast_to(z <= 0, value.shape)
    value[low] = lower(*select(low, *parameters, tail))
    value[~low] = upper(*select(~low, *parameters, tail))
    return value


class Uniform(StandardForm):
    """Represents the uniform distribution on 0 to 1."""

    limits = (0.0, 1.0)

    def quantile(self, u: Floats) -> Floats:
        return u

    def exact(self, z: Floats) -> Floats:
        return special.ndtr(z)

    def cdf(self, x: Floats) -> Floats:
        return x

    def score(self, x: Floats) -> Floats:
        return special.ndtri(x)

    def log_density(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def most_likely(self) -> Floats:
        return floats(0.5)


class LogUniform(StandardForm):
    """Represents the log-uniform distribution from 1 to exp(`length`)."""

    def __init__(self, length: ArrayLike) -> None:
        super().__init__(length)
        (self.length,) = self.parameters

    def support(self) -> tuple[Floats, Floats]:
        return floats(1), np.exp(self.length)

    def quantile(self, u: Floats) -> Floats:
        return np.exp(u * self.length)

    def exact(self, z: Floats) -> Floats:
        return self.quantile(special.ndtr(z))

    def cdf(self, x: Floats) -> Floats:
        return np.minimum(np.log(x) / self.length, 1)

    def log_density(self, x: Floats) -> Floats:
        return -np.log(x * self.length)

    def most_likely(self) -> Floats:
        return floats(1)


class Trapezoid(StandardForm):
    """Rises from 0 to `left`, is level to `right` and falls to 1: a triangle if the two are equal."""

    limits = (0.0, 1.0)

    def __init__(self, left: ArrayLike, right: ArrayLike) -> None:
        super().__init__(left, right)
        self.left, self.right = self.parameters
        self._area = 1 + self.right - self.left
        """Twice the area under the shape at a height of 1."""

    def _invert(self, below: Floats, above: Floats) -> Floats:
        # Each of the three parts adds the length that it has covered, which needs no branches.
        left, fall = self.left, 1 - self.right
        below, above = below * self._area, above * self._area
        level = np.clip((below - left) / 2, 0, self.right - left)
        return np.sqrt(np.minimum(below, left) * left) + level + (fall - np.sqrt(np.minimum(above, fall) * fall))

    def quantile(self, u: Floats) -> Floats:
        return self._invert(u, 1 - u)

    def varied_at_score(self, z: Floats) -> Floats:
        return self.quantile(special.ndtr(z))

    def exact(self, z: Floats) -> Floats:
        below = special.ndtr(z)
        # With no rise or level part, the sum above would lose a tiny value to rounding.
        sheer = below / (1 + np.sqrt(1 - below))
        return np.where(self.right == 0, sheer, self._invert(below, special.ndtr(-z)))

    def _share(self, x: Floats, left: Floats, right: Floats) -> Floats:
        past = x - right
        part = np.where(x < left, x * x / left, 2 * x - left - np.where(past > 0, past * past / (1 - right), 0))
        return np.minimum(part / self._area, 1)

    def cdf(self, x: Floats) -> Floats:
        return self._share(x, self.left, self.right)

    def survival(self, x: Floats) -> Floats:
        return self._share(1 - x, 1 - self.right, 1 - self.left)

    def log_density(self, x: Floats) -> Floats:
        height = np.where(x < self.left, x / self.left, np.where(x > self.right, (1 - x) / (1 - self.right), 1))
        return np.log(2 * height / self._area)

    def most_likely(self) -> Floats:
        return np.where(self.left == self.right, self.left, self.quantile(floats(0.5)))

    def peaks(self) -> list[Floats]:
        return [self.left, self.right]


class Normal(StandardForm):
    """Represents the standard normal distribution."""

    single_peaked = True
    limits = (-inf, inf)

    def at_score(self, z: Floats) -> Floats:
        return z

    def exact(self, z: Floats) -> Floats:
        return z

    def score(self, x: Floats) -> Floats:
        return x

    def cdf(self, x: Floats) -> Floats:
        return special.ndtr(x)

    def survival(self, x: Floats) -> Floats:
        return special.ndtr(-x)

    def log_density(self, x: Floats) -> Floats:
        density = x * x
        density += log(2 * pi)
        density *= -0.5
        return density

    def most_likely(self) -> Floats:
        return floats(0)


NORMAL = Normal()


class LogNormal(StandardForm):
    """Represents the lognormal distribution with a median of 1."""

    single_peaked = True

    def __init__(self, sigma: ArrayLike) -> None:
        super().__init__(sigma)
        (self.sigma,) = self.parameters

    def quantile(self, u: Floats) -> Floats:
        return self.exact(NORMAL.quantile(u))

    def at_score(self, z: Floats) -> Floats:
        return self.exact(z)

    def exact(self, z: Floats) -> Floats:
        return np.exp(self.sigma * z)

    def score(self, x: Floats) -> Floats:
        return np.log(x) / self.sigma

    def cdf(self, x: Floats) -> Floats:
        return special.ndtr(self.score(x))

    def survival(self, x: Floats) -> Floats:
        return special.ndtr(-self.score(x))

    def log_density(self, x: Floats) -> Floats:
        return np.where(x > 0, NORMAL.log_density(self.score(x)) - np.log(x * self.sigma), -inf)

    def most_likely(self) -> Floats:
        return np.exp(-(self.sigma**2))


class _Hazard(StandardForm):
    """Has a closed form for its cumulative hazard, -ln(survival), which never underflows."""

    @abstractmethod
    def hazard(self, x: Floats) -> Floats: ...

    @abstractmethod
    def at_hazard(self, hazard: Floats) -> Floats: ...

    def quantile(self, u: Floats) -> Floats:
        return self.at_hazard(-np.log1p(-u))

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        return self.at_hazard(-special.log_ndtr(-z))

    def score(self, x: Floats) -> Floats:
        return -special.ndtri_exp(-self.hazard(x))

    def cdf(self, x: Floats) -> Floats:
        return -np.expm1(-self.hazard(x))

    def survival(self, x: Floats) -> Floats:
        return np.exp(-self.hazard(x))


class Exponential(_Hazard):
    """Represents the exponential distribution with a mean of 1."""

    def hazard(self, x: Floats) -> Floats:
        return x

    def at_hazard(self, hazard: Floats) -> Floats:
        return hazard

    def log_density(self, x: Floats) -> Floats:
        return -x

    def most_likely(self) -> Floats:
        return floats(0)


class Weibull(_Hazard):
    """Represents the Weibull distribution of shape `k` and scale 1."""

    def __init__(self, k: ArrayLike) -> None:
        super().__init__(k)
        (self.k,) = self.parameters

    def hazard(self, x: Floats) -> Floats:
        return np.power(x, self.k)

    def at_hazard(self, hazard: Floats) -> Floats:
        return np.power(hazard, 1 / self.k)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.k) + special.xlogy(self.k - 1, x) - self.hazard(x)

    def most_likely(self) -> Floats:
        return self.at_hazard(np.maximum(1 - 1 / self.k, 0))


class Burr(_Hazard):
    """Represents the Burr type XII distribution of scale 1."""

    def __init__(self, c: ArrayLike, k: ArrayLike) -> None:
        super().__init__(c, k)
        self.c, self.k = self.parameters

    @property
    def finite_moments(self) -> Floats | float:
        return self.c * self.k

    def hazard(self, x: Floats) -> Floats:
        return self.k * np.logaddexp(0, self.c * np.log(x))

    def at_hazard(self, hazard: Floats) -> Floats:
        return np.exp(log_expm1(hazard / self.k) / self.c)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.c * self.k) + special.xlogy(self.c - 1, x) - (1 + 1 / self.k) * self.hazard(x)

    def most_likely(self) -> Floats:
        return (np.maximum(self.c - 1, 0) / (self.c * self.k + 1)) ** (1 / self.c)


def log_expm1(x: Floats) -> Floats:
    return x + np.log(-np.expm1(-x))


class Pareto(_Hazard):
    """Represents the Pareto distribution with a minimum of 1."""

    limits = (1.0, inf)

    def __init__(self, alpha: ArrayLike) -> None:
        super().__init__(alpha)
        (self.alpha,) = self.parameters

    @property
    def finite_moments(self) -> Floats | float:
        return self.alpha

    def hazard(self, x: Floats) -> Floats:
        return self.alpha * np.log(x)

    def at_hazard(self, hazard: Floats) -> Floats:
        return np.exp(hazard / self.alpha)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.alpha) - (self.alpha + 1) * np.log(x)

    def most_likely(self) -> Floats:
        return floats(1)
