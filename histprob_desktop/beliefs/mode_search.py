"""Searches for the mode of a distribution that has no formula for it."""

from collections.abc import Callable
from math import log

import numpy as np

from histprob_desktop.beliefs.array_helpers import floats, gather, ignore_fp_errors, stack
from histprob_desktop.beliefs.distribution import Distribution, Floats

_TIE = 1e-9
_PRECISION = 16**6
"""How many times the search narrows the stretch round the best point."""


def _column(values: Floats, distribution: Distribution) -> Floats:
    return values.reshape(-1, *[1] * len(distribution.shape))


def mode_candidates(distribution: Distribution) -> Floats:
    """Returns values spread over a distribution, with its peaks and limits, along a new first axis."""
    spread = distribution.at_score(_column(np.linspace(-4, 4, 65), distribution))
    marks = stack([*distribution.peaks(), *distribution.support()], distribution.shape)
    return np.concatenate([spread, np.where(np.isfinite(marks), marks, spread[32])])


@ignore_fp_errors
def density_maximum(log_density: Callable[[Floats], Floats], points: Floats, *, smooth: bool) -> tuple[Floats, Floats]:
    """Returns where the density is highest, or NaN if separate places tie, and the log density there.

    The stacked `points` are tried first. If the density is `smooth`, the search then closes in round the best.
    """
    heights = log_density(points)
    top, best = heights.max(axis=0), gather(points, heights.argmax(axis=0))
    level = heights >= top - _TIE
    apart = np.where(level, abs(points - best), 0).max(axis=0)
    if not smooth:
        return np.where(apart > 0, np.nan, best), top
    low = np.where(points < best, points, points.min(axis=0)).max(axis=0)
    high = np.where(points > best, points, points.max(axis=0)).min(axis=0)
    if (tied := apart > 0).any():
        # Points that merely crowd round one peak lie among a small part of the rest.
        among = (abs(points - best) <= apart).sum(axis=0) - level.sum(axis=0)
        tied &= (among > 0) | (apart > 1e-4 * np.subtract(*np.quantile(points, [0.75, 0.25], axis=0)))
    reach = np.maximum(best - low, high - best)
    # For one distribution, each call costs more than its points do.
    zoom = 256 if best.size == 1 else 16
    steps = np.linspace(-1, 1, 2 * zoom + 1).reshape(-1, *[1] * best.ndim)
    for _ in range(round(log(_PRECISION, zoom))):
        heights = log_density(points := best + reach * steps)
        better = (highest := heights.max(axis=0)) > top + 1e-13
        best = np.where(better, gather(points, heights.argmax(axis=0)), best)
        top, reach = np.where(better, highest, top), reach / zoom
    return np.where(tied, np.nan, best), top


def or_median(mode: Floats, distribution: Distribution) -> Floats:
    """Returns `mode`, with the median wherever it is NaN."""
    none = np.isnan(mode)
    return np.where(none, distribution.exact(floats(0)), mode) if none.any() else mode


def search_mode(distribution: Distribution) -> Floats:
    mode, _ = density_maximum(distribution.log_density, mode_candidates(distribution), smooth=not distribution.discrete)
    return or_median(mode, distribution)
