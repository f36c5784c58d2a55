"""Implements the beta, gamma and Student's t distributions, whose quantiles have no closed form."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import floats, ignore_fp_errors, select
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.logit_probit_conversions import (
    SCORES,
    log_odds_of_score,
    log_odds_of_share,
    score_of_log_odds,
)
from histprob_desktop.beliefs.quantile_surface import QuantileSurface
from histprob_desktop.beliefs.quantile_tables import QuantileTable
from histprob_desktop.beliefs.standard_forms import StandardForm, by_tail


@cache
def _log_odds_table() -> QuantileTable:
    return QuantileTable(log_odds_of_score, SCORES)


class _Interpolated(StandardForm):
    """Looks its quantiles up in a `QuantileSurface` where its parameters are arrays."""

    @abstractmethod
    def look_up(self, log_odds: Floats) -> Floats:
        """Returns the interpolated quantile, or NaN where the surface does not reach."""

    def _completed(self, value: Floats, level: Floats, to_score: Callable[[Floats], Floats]) -> Floats:
        missed = np.isnan(value)
        if missed.any():
            level, *parameters = select(missed, level, *self.parameters)
            value[missed] = type(self)(*parameters).exact(to_score(level))
        return value

    @ignore_fp_errors
    def varied_at_score(self, z: Floats) -> Floats:
        return self._completed(self.look_up(_log_odds_table()(z)), z, floats)

    @ignore_fp_errors
    def varied_quantile(self, u: Floats) -> Floats:
        return self._completed(self.look_up(log_odds_of_share(u)), u, special.ndtri)


class Beta(_Interpolated):
    """Represents the beta distribution on 0 to 1."""

    limits = (0.0, 1.0)

    @property
    def a(self) -> Floats:
        return self.parameters[0]

    @property
    def b(self) -> Floats:
        return self.parameters[1]

    def exact(self, z: Floats) -> Floats:
        return by_tail(z, special.betaincinv, special.betainccinv, self.a, self.b)

    def look_up(self, log_odds: Floats) -> Floats:
        a, b = self.a, self.b
        return a / (a + b * np.exp(_BETA(log_odds, np.log(a), np.log(b)) * -np.sqrt(1 / a + 1 / b)))

    def cdf(self, x: Floats) -> Floats:
        return special.betainc(self.a, self.b, x)

    def survival(self, x: Floats) -> Floats:
        # Subtracting from 1 is far quicker than `betaincc`, but would lose a tiny `x`.
        share = floats(special.betainc(self.b, self.a, 1 - x))
        tiny = np.broadcast_to((x > 0) & (x < 1e-3), share.shape)
        share[tiny] = special.betaincc(*select(tiny, self.a, self.b, x))
        return share

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - special.betaln(self.a, self.b)

    def most_likely(self) -> Floats:
        a, b = self.a, self.b
        mode = np.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), a > b)
        none = ((a < 1) & (b < 1)) | ((a == 1) & (b == 1))
        return np.where(none, self.exact(floats(0)), mode) if none.any() else mode


def _beta_log_odds(z: Floats, a: Floats, b: Floats) -> Floats:
    """Returns the log-odds of the beta's quantile, precise also where that is within rounding of 1."""
    x = Beta(a, b).exact(z)
    rest, near = 1 - x, x > 0.999
    z, a, b = select(near, z, a, b)
    rest[near] = Beta(b, a).exact(-z)
    return np.log(x / rest)


def _beta_standardised(log_odds: Floats, log_a: Floats, log_b: Floats) -> Floats:
    a, b = np.exp(log_a), np.exp(log_b)
    return (_beta_log_odds(score_of_log_odds(log_odds), a, b) - log_a + log_b) / np.sqrt(1 / a + 1 / b)


_BETA = QuantileSurface(
    _beta_standardised, dimensions=2, span=(-1, 14), nodes=(7, 52), cells=(6, 80), degree=4, tolerance=2e-6
)


class Gamma(_Interpolated):
    """Represents the gamma distribution of shape `k` and scale 1."""

    single_peaked = True

    def __init__(self, k: ArrayLike) -> None:
        super().__init__(k)
        (self.k,) = self.parameters

    def exact(self, z: Floats) -> Floats:
        return by_tail(z, special.gammaincinv, special.gammainccinv, self.k)

    def look_up(self, log_odds: Floats) -> Floats:
        return self.k * np.exp(_GAMMA(log_odds, np.log(self.k)) / np.sqrt(self.k))

    def cdf(self, x: Floats) -> Floats:
        return special.gammainc(self.k, x)

    def survival(self, x: Floats) -> Floats:
        return special.gammaincc(self.k, x)

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(self.k - 1, x) - x - special.gammaln(self.k)

    def most_likely(self) -> Floats:
        return np.maximum(self.k - 1, 0)


def _gamma_standardised(log_odds: Floats, log_k: Floats) -> Floats:
    k = np.exp(log_k)
    return np.log(Gamma(k).exact(score_of_log_odds(log_odds)) / k) * np.sqrt(k)


_GAMMA = QuantileSurface(
    _gamma_standardised, dimensions=1, span=(-3, 14), nodes=(12, 96), cells=(16, 192), degree=3, tolerance=1e-6
)


class Student(_Interpolated):
    """Is Student's t distribution with `df` degrees of freedom."""

    single_peaked = True
    limits = (-inf, inf)

    def __init__(self, df: ArrayLike) -> None:
        super().__init__(df)
        (self.df,) = self.parameters

    @property
    def finite_moments(self) -> Floats | float:
        return self.df

    def exact(self, z: Floats) -> Floats:
        size = abs(special.stdtrit(self.df, special.ndtr(-abs(z))))
        # SciPy returns a large finite value where the true one overflows.
        return np.copysign(np.where(size > 1e150 * np.sqrt(self.df), inf, size), z)

    def look_up(self, log_odds: Floats) -> Floats:
        root = np.sqrt(self.df)
        growth = np.exp(_STUDENT(log_odds, np.log(self.df)) / root)
        return (growth - 1 / growth) * (root / 2)

    def cdf(self, x: Floats) -> Floats:
        return special.stdtr(self.df, x)

    def survival(self, x: Floats) -> Floats:
        return special.stdtr(self.df, -x)

    def log_density(self, x: Floats) -> Floats:
        df = self.df
        return -(df + 1) / 2 * np.log1p(x * x / df) - np.log(df) / 2 - special.betaln(df / 2, 0.5)

    def most_likely(self) -> Floats:
        return floats(0)


def _student_standardised(log_odds: Floats, log_df: Floats) -> Floats:
    root = np.exp(log_df / 2)
    return np.arcsinh(Student(root * root).exact(score_of_log_odds(log_odds)) / root) * root


_STUDENT = QuantileSurface(
    _student_standardised, dimensions=1, span=(-1, 14), nodes=(12, 96), cells=(16, 192), degree=3, tolerance=1e-6
)
