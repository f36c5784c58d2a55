"""Implements the usual PERT, of weight 4. As the commonest belief, it has one series and one surface for all shapes."""

from functools import cache, cached_property
from math import asinh, lgamma

import numpy as np
from numpy.polynomial.chebyshev import chebfit, chebpts1

from histprob_desktop.beliefs.array_helpers import floats
from histprob_desktop.beliefs.beta_gamma_student import Beta
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.logit_probit_conversions import LevelScale, log_odds_of_score, score_of_log_odds
from histprob_desktop.beliefs.quantile_surface import QuantileSurface
from histprob_desktop.beliefs.quantile_tables import QuantileTable, knot_scores

_PEAK_NODES, _LEVEL_NODES = 24, 72
_REACH = 40
"""Of the series, in log-odds: beyond any share that floating point can tell from 1."""
_BEND = 3
"""The series runs over asinh(log-odds / _BEND), which spends few terms on the straight tails."""


class Pert(Beta):
    """Represents the PERT distribution on 0 to 1. Its one parameter is its mode."""

    single_peaked = True

    @cached_property
    def a(self) -> Floats:
        return 1 + 4 * self.parameters[0]

    @cached_property
    def b(self) -> Floats:
        return 6 - self.a

    def look_up(self, log_odds: Floats) -> Floats:
        # A peak at either end must fall inside the one tile.
        return _SURFACE(log_odds, self.parameters[0] * (1 - 2e-12) + 1e-12)

    def table(self, scale: LevelScale) -> QuantileTable:
        """Builds the table from the series, which is good to 1e-8, so that a thousand PERTs cost little more than
        one.
        """
        coefficients = _series() @ _chebyshev(2 * self.parameters[0] - 1, _PEAK_NODES)

        def value(terms: Floats) -> Floats:
            return 1 / (1 + np.exp(-np.einsum("...i,i->...", terms, coefficients)))

        def exact(z: Floats) -> Floats:
            log_odds = log_odds_of_score(z)
            near = abs(log_odds) <= _REACH
            values = value(_level_terms(np.where(near, log_odds, 0)))
            return values if near.all() else np.where(near, values, self.exact(z))

        return QuantileTable(exact, scale, value(_knot_terms(scale)))


def _chebyshev(x: Floats, count: int) -> Floats:
    return np.cos(np.multiply.outer(np.arccos(np.clip(x, -1, 1)), np.arange(count)))


def _level_terms(log_odds: Floats) -> Floats:
    return _chebyshev(np.arcsinh(log_odds / _BEND) / asinh(_REACH / _BEND), _LEVEL_NODES)


@cache
def _knot_terms(scale: LevelScale) -> Floats:
    return _level_terms(log_odds_of_score(knot_scores(scale)))


@cache
def _series() -> Floats:
    """Returns the log-odds of the PERT's value, as a Chebyshev series in the level (rows) and the mode."""
    levels, peaks = chebpts1(_LEVEL_NODES), chebpts1(_PEAK_NODES)
    lower = _solve(_BEND * np.sinh(levels[: _LEVEL_NODES // 2, None] * asinh(_REACH / _BEND)), 3 + 2 * peaks)
    values = np.concatenate([lower, -lower[::-1, ::-1]])
    return floats(chebfit(levels, chebfit(peaks, values.T, _PEAK_NODES - 1).T, _LEVEL_NODES - 1))


def _solve(level: Floats, a: Floats) -> Floats:
    """The log-odds of the quantile of beta(a, 6 - a) at the log-odds `level`, by Newton's method.

    The share in the nearer tail is its hypergeometric series. SciPy would do, but takes 50 times as long to load.
    """
    log_beta = floats([lgamma(shape) + lgamma(6 - shape) - lgamma(6) for shape in a])
    target = -np.logaddexp(0, -level)
    value = (target + np.log(a) + log_beta) / a
    steps = np.arange(70.0)[:, None, None]
    for _ in range(8):
        slope = np.exp(a * value - 6 * np.logaddexp(0, value) - log_beta)
        shape = np.where(value < 0, a, 6 - a)
        terms = np.cumprod((6 + steps) / (shape + 1 + steps) / (1 + np.exp(abs(value))), axis=0)
        tail = slope / shape * (1 + terms.sum(axis=0))
        below = np.where(value < 0, tail, 1 - tail)
        value = value + (target - np.log(below)) * below / slope
    return value


_SURFACE = QuantileSurface(
    lambda log_odds, peak: Pert(peak).exact(score_of_log_odds(log_odds)),
    dimensions=1,
    span=(0, 1),
    nodes=(20, 80),
    cells=(40, 144),
    degree=3,
    tolerance=2e-7,
)
