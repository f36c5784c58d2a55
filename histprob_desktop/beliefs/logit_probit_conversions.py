"""Converts between a cumulative probability, its log-odds, and its normal score.

These conversions use the standard library, so that models of PERT and normal beliefs never wait for SciPy to load.
They are slow, and serve to build tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import erfc, sqrt
from statistics import NormalDist

import numpy as np

from histprob_desktop.beliefs.array_helpers import floats, ignore_fp_errors
from histprob_desktop.beliefs.distribution import Floats

_inverse = np.frompyfunc(NormalDist().inv_cdf, 1, 1)
_erfc = np.frompyfunc(erfc, 1, 1)


@ignore_fp_errors
def score_of_log_odds(log_odds: Floats) -> Floats:
    tail = 1 / (1 + np.exp(abs(log_odds)))
    score = floats(_inverse(np.where(tail > 0, tail, 0.5)))
    return np.where(tail > 0, np.copysign(score, log_odds), log_odds * np.inf)


@ignore_fp_errors
def log_odds_of_score(z: Floats) -> Floats:
    tail = floats(_erfc(abs(z) / sqrt(2))) / 2
    return np.copysign(np.log(tail / (1 - tail)), z)


@ignore_fp_errors
def log_odds_of_share(u: Floats) -> Floats:
    return np.log(u / (1 - u))


@dataclass(frozen=True, eq=False)
class LevelScale:
    """Describes how a quantile table is laid out for one kind of argument: normal scores or uniforms."""

    place: Callable[[Floats], Floats]
    """From the argument to its place along the table."""
    score: Callable[[Floats], Floats]
    """From a place."""
    reach: float
    """Tables cover places this far either way, which leaves about 1 draw in 10 million to the exact function."""


SCORES = LevelScale(np.asarray, floats, 5.5)
UNIFORMS = LevelScale(log_odds_of_share, score_of_log_odds, 16.0)
