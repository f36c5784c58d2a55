"""Fits each family to stated percentiles. Percentiles that are all equal give a constant."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache, lru_cache, partial
from math import log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import location_scale
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import find_root, floats, select
from histprob_desktop.beliefs.beta_gamma_student import Beta, Gamma
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.family import CallValues, Constraint, Violation, percent
from histprob_desktop.beliefs.location_scale import LocationScale
from histprob_desktop.beliefs.logit_probit_conversions import SCORES
from histprob_desktop.beliefs.parameter_constraints import parameter_text, value_text
from histprob_desktop.beliefs.quantile_surface import REACH, QuantileSurface
from histprob_desktop.beliefs.quantile_tables import QuantileTable
from histprob_desktop.beliefs.standard_forms import Burr, StandardForm, Trapezoid, Weibull, log_expm1
from histprob_desktop.problems import UserError

_TOLERANCE = 1e-4
"""How far a fit may miss a percentile, as a share of the gap between the outer two and of its distance from a limit."""


def _score(level: float) -> Floats:
    return floats(NormalDist().inv_cdf(level))


class Percentile(NamedTuple):
    """Holds a probability level and the value stated for it."""

    level: float
    value: Floats

    @property
    def score(self) -> Floats:
        return _score(self.level)

    @property
    def hazard(self) -> Floats:
        return -np.log1p(floats(-self.level))


def _at(shape: StandardForm, level: float, *, exact: bool = False) -> Floats:
    """Returns a standard form's quantile. Tables pay only where its parameters are arrays."""
    if level in (0, 1):
        return floats(level)
    return shape.quantile(floats(level)) if shape.shape and not exact else shape.exact(_score(level))


@lru_cache(maxsize=64)
def _inverse(rising: Callable[..., Floats], low: float, high: float, *fixed: Hashable) -> Callable[[Floats], Floats]:
    """Returns the inverse of `rising(x, *fixed)` on `low` to `high`: solved for one target, tabulated for an array."""

    def solved(target: Floats) -> Floats:
        return find_root(lambda x: rising(x, *fixed) - target, low, high, 1e-11)

    @cache
    def tabled() -> Callable[[Floats], Floats]:
        least, most = (rising(floats(end), *fixed) for end in (low, high))
        middle, step = (least + most) / 2, (most - least) / (2 * SCORES.reach)
        table = QuantileTable(lambda place: solved(middle + step * place), SCORES)
        return lambda target: np.clip(table((target - middle) / step), low, high)

    return lambda target: tabled()(target) if target.ndim else solved(target)


def _verified(family: str, fitted: LocationScale, *points: Percentile, limit: Floats | float = 0) -> LocationScale:
    gap = points[-1].value - points[0].value
    for point in points:
        reached = fitted.location + fitted.scale * _at(fitted.standard, point.level)
        room = abs(point.value - limit)
        # Uncertain percentiles may all but meet in one scenario, which must not cost the others their fit.
        meeting = (gap.ndim > 0) & (gap < _TOLERANCE * room) & np.isfinite(room)
        allowed = _TOLERANCE * np.where(meeting, room, np.minimum(gap, room)) + 1e-12 * (abs(point.value) + gap)
        if np.any(np.isfinite(gap) & ~(abs(reached - point.value) <= allowed)):
            stated = " and ".join(
                f"its {percent(level)} point" + ("" if np.ndim(value) else f" at {value_text(value)}")
                for level, value in points
            )
            raise UserError(
                f"No {family} distribution could be found with {stated}: they are too far apart or too close together "
                "for this family. Change them, or use quantiles(...), which passes through any rising points."
            )
    return fitted


def _from_zero(shape: StandardForm, first: Percentile, last: Percentile) -> LocationScale:
    """Returns the standard form, scaled to pass through `last`."""
    same = first.value == last.value
    return LocationScale(shape, np.where(same, last.value, 0), np.where(same, 0, last.value / _at(shape, last.level)))


def _log_ratio(low: Percentile, high: Percentile) -> Floats:
    """Returns ln(high / low), or 1 where the two are equal."""
    return np.where(low.value == high.value, 1, np.log(high.value / low.value))


def uniform(low: Percentile, high: Percentile) -> LocationScale:
    width = (high.value - low.value) / (high.level - low.level)
    return location_scale.uniform(low.value - low.level * width, high.value + (1 - high.level) * width)


def loguniform(low: Percentile, high: Percentile) -> LocationScale:
    length = np.log(high.value / low.value) / (high.level - low.level)
    return location_scale.loguniform(
        low.value * np.exp(-low.level * length), high.value * np.exp((1 - high.level) * length)
    )


def normal(low: Percentile, high: Percentile) -> LocationScale:
    sd = (high.value - low.value) / (high.score - low.score)
    return location_scale.normal(low.value - sd * low.score, sd)


def lognormal(low: Percentile, high: Percentile) -> LocationScale:
    sigma = np.log(high.value / low.value) / (high.score - low.score)
    return location_scale.lognormal(low.value * np.exp(-sigma * low.score), sigma)


def weibull(low: Percentile, high: Percentile) -> LocationScale:
    return _from_zero(Weibull(np.log(high.hazard / low.hazard) / _log_ratio(low, high)), low, high)


def _gamma_closeness(log_shape: Floats, first: float, last: float) -> Floats:
    shape = Gamma(np.exp(log_shape))
    start, end = (_at(shape, level, exact=True) for level in (first, last))
    return -np.log(np.log(end / start))


def gamma(low: Percentile, high: Percentile) -> LocationScale:
    # The ratio of two percentiles depends on the shape alone. Below this least shape, the lower one underflows.
    least = log(log(low.level) / -650)
    log_shape = _inverse(_gamma_closeness, least, 30, low.level, high.level)(-np.log(_log_ratio(low, high)))
    return _verified("gamma", _from_zero(Gamma(np.exp(log_shape)), low, high), low, high)


def _solved_beta(first: Percentile, last: Percentile) -> Beta:
    def through_first(log_a: Floats) -> Beta:
        return Beta(np.exp(log_a), special.btdtrib(np.exp(log_a), first.level, first.value))

    def excess(log_a: Floats) -> Floats:
        # The gap in scores grows about as a power of a, so that its logarithm is nearly straight.
        return np.log((through_first(log_a).score(last.value) - first.score) / (last.score - first.score))

    return through_first(find_root(excess, -7, 22, 1e-10))


_STRETCH = REACH / 8
"""The atlases of a fitted beta cover percentiles whose middle lies within log odds of 8."""


@lru_cache(maxsize=16)
def _beta_surfaces(first: float, last: float) -> list[QuantileSurface]:
    """A beta's log odds centre near ln(a / b), with a variance near 1 / a + 1 / b. These give the two exactly."""

    @lru_cache(maxsize=16)
    def solved(pairs: bytes) -> tuple[Floats, ...]:
        """The two atlases ask about the same points."""
        return _solved_beta(*map(Percentile, (first, last), np.frombuffer(pairs).reshape(2, -1))).parameters

    def exact(part: int, place: Floats, log_gap: Floats) -> Floats:
        middle, gap = place / _STRETCH, np.exp(log_gap)
        ends = special.expit([middle - gap / 2, middle + gap / 2])
        a, b = (parameter.reshape(gap.shape) for parameter in solved(ends.tobytes()))
        return np.log(1 / a + 1 / b) - 2 * log_gap if part else (np.log(a / b) - middle) / gap

    sizes: dict = {"dimensions": 1, "span": (-5, 3), "nodes": (10, 56), "cells": (16, 128), "degree": 3}
    return [QuantileSurface(partial(exact, part), **sizes, tolerance=2e-6) for part in range(2)]


def _interpolated_beta(first: Percentile, last: Percentile) -> Beta:
    start, end = special.logit(first.value), special.logit(last.value)
    middle, gap = (start + end) / 2, end - start
    shift, spread = (atlas(middle * _STRETCH, np.log(gap)) for atlas in _beta_surfaces(first.level, last.level))
    odds, variance = np.exp(middle + shift * gap), np.exp(spread) * gap**2
    a, b = (1 + odds) / variance, (1 + 1 / odds) / variance
    if (missed := np.isnan(a)).any():
        start, end = select(missed, first.value, last.value)
        a[missed], b[missed] = _solved_beta(first._replace(value=start), last._replace(value=end)).parameters
    return Beta(a, b)


def beta(first: Percentile, last: Percentile, low: Floats, high: Floats) -> LocationScale:
    same = first.value == last.value
    shares = (Percentile(level, np.where(same, level, (value - low) / (high - low))) for level, value in (first, last))
    shape = (_interpolated_beta if any(map(np.ndim, (same, low, high))) else _solved_beta)(*shares)
    fitted = LocationScale(
        shape, np.where(same, last.value, low), np.where(same, 0, high - low), np.where(same, last.value, high)
    )
    return _verified("beta", fitted, first, last, limit=low)


_BURR_LOG_K = (-12.0, 20.0)
"""At these ends a Burr is all but a Pareto and a Weibull."""


def _burr_logs(log_k: Floats, *points: Percentile) -> list[Floats]:
    """Returns the logarithms of the percentiles of a Burr whose c and scale are 1."""
    return [log_expm1(point.hazard / np.exp(log_k)) for point in points]


def _place(low: Floats, middle: Floats, high: Floats) -> Floats:
    return (middle - low) / (high - low)


def burr(low: Percentile, middle: Percentile, high: Percentile) -> LocationScale:
    # On a log scale, where the middle point lies between the others depends on k alone.
    target = np.log(middle.value / low.value) / _log_ratio(low, high)
    log_k = find_root(lambda log_k: _place(*_burr_logs(log_k, low, middle, high)) - target, *_BURR_LOG_K)
    start, end = _burr_logs(log_k, low, high)
    shape = Burr((end - start) / _log_ratio(low, high), np.exp(log_k))
    return _verified("Burr", _from_zero(shape, low, high), low, middle, high)


def _percentiles(terms: CallValues) -> list[Percentile]:
    return [Percentile(term.field.level, term.value) for term in terms.named.values() if term.field.level is not None]


def _out_of_reach(terms: CallValues, middle: str, least: Floats, most: Floats, remedy: str) -> Iterator[Violation]:
    low, *_, high = (term for term in terms.named.values() if term.field.level is not None)
    term = terms.named[middle]
    slack = 1e-12 * (most - least)
    if (mask := (term.value < least - slack) | (term.value > most + slack)).any():
        reach = (
            ""
            if np.ndim(least)
            else f": with those two it must lie between {value_text(least, 4)} and {value_text(most, 4)}"
        )
        clash = f"{parameter_text(term)} together with {parameter_text(low)} and {parameter_text(high)}"
        yield mask, f"No {terms.family} distribution has {clash}{reach}. {remedy}."


def burr_in_reach(terms: CallValues) -> Iterator[Violation]:
    low, middle, high = _percentiles(terms)
    places = (_place(*_burr_logs(floats(log_k), low, middle, high)) for log_k in _BURR_LOG_K)
    least, most = (low.value * (high.value / low.value) ** place for place in places)
    remedy = "Move it, or use quantiles(...), which passes through any rising points"
    return _out_of_reach(terms, "p50", least, most, remedy)


Peaked = Callable[..., StandardForm]
"""A shape on 0 to 1, from the place of its peak and any further parameters."""


def triangle_shape(peak: Floats) -> StandardForm:
    return Trapezoid(peak, peak)


def _mode_place(peak: Floats, kind: Peaked, first: float, last: float, *further: ArrayLike) -> Floats:
    """Returns where the mode lies between two percentiles, given where it lies between the absolute limits."""
    further = tuple(map(floats, further))
    shape, exact = kind(peak, *further), not any(map(np.ndim, further))
    return _place(_at(shape, first, exact=exact), peak, _at(shape, last, exact=exact))


def mode_in_reach(kind: Peaked, *further: str) -> Constraint:
    def rule(terms: CallValues) -> Iterator[Violation]:
        low, high = _percentiles(terms)
        rest = [terms.named[name].value for name in further]
        places = (_mode_place(peak, kind, low.level, high.level, *rest) for peak in floats([0, 1]))
        least, most = (low.value + (high.value - low.value) * place for place in places)
        return _out_of_reach(terms, "mode", least, most, "Move the most likely value, or widen the limits")

    return rule


def _peaked(
    family: str, kind: Peaked, low: Percentile, mode: Floats, high: Percentile, *further: Floats
) -> LocationScale:
    gap = high.value - low.value
    target = np.where(gap == 0, 0.5, (mode - low.value) / gap)
    if any(map(np.ndim, further)):
        peak = find_root(lambda peak: _mode_place(peak, kind, low.level, high.level, *further) - target, 0, 1, 1e-7)
    else:
        peak = _inverse(_mode_place, 0, 1, kind, low.level, high.level, *map(float, further))(target)
    shape = kind(peak, *further)
    width = gap / (_at(shape, high.level) - _at(shape, low.level))
    start = low.value if low.level == 0 else mode - width * peak
    end = high.value if high.level == 1 else mode + width * (1 - peak)
    return _verified(family, LocationScale(shape, start, end - start, end, mode), low, high, limit=-np.inf)


def triangle(low: Percentile, mode: Floats, high: Percentile) -> LocationScale:
    return _peaked("triangle", triangle_shape, low, mode, high)


def pert(low: Percentile, mode: Floats, high: Percentile, weight: Floats) -> LocationScale:
    return _peaked("PERT", location_scale.pert_shape, low, mode, high, weight)
