"""Builds the continuous families from a standard form, a location and a scale. A scale of 0 gives a constant."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs.array_helpers import floats, ignore_fp_errors
from histprob_desktop.beliefs.beta_gamma_student import Beta, Gamma, Student
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.pert import Pert
from histprob_desktop.beliefs.standard_forms import (
    NORMAL,
    Burr,
    Exponential,
    LogNormal,
    LogUniform,
    Pareto,
    StandardForm,
    Trapezoid,
    Uniform,
    Weibull,
)


class LocationScale(Distribution):
    """Is `location + scale * standard`. A stated `top` or `mode` is kept as it is, safe from rounding."""

    def __init__(
        self,
        standard: StandardForm,
        location: ArrayLike,
        scale: ArrayLike,
        top: Floats | None = None,
        mode: Floats | None = None,
    ) -> None:
        self.standard, self.location, self.scale = standard, floats(location), floats(scale)
        self._top, self._mode = top, mode
        self._constant = self.scale == 0
        self._some_constant = bool(self._constant.any())
        self.discrete = self._some_constant and bool(self._constant.all())
        self.single_peaked = standard.single_peaked
        self._unbounded = standard.limits[0] == -inf and not self._some_constant

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.standard.shape, self.location.shape, self.scale.shape)

    @property
    def finite_moments(self) -> Floats | float:
        return inf if self.discrete else self.standard.finite_moments

    def _place(self, y: Floats) -> Floats:
        x = self.location + self.scale * y
        if self._top is not None:
            x = np.minimum(x, self._top)
        return np.where(self._constant, self.location, x) if self._some_constant else x

    @ignore_fp_errors
    def quantile(self, u: Floats) -> Floats:
        return self._place(self.standard.quantile(floats(u)))

    @ignore_fp_errors
    def at_score(self, z: Floats) -> Floats:
        return self._place(self.standard.at_score(floats(z)))

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        return self._place(self.standard.exact(floats(z)))

    def support(self) -> tuple[Floats, Floats]:
        return self._support

    @cached_property
    @ignore_fp_errors
    def _support(self) -> tuple[Floats, Floats]:
        low, high = (
            end if not self._some_constant and np.isinf(end).all() else self._place(end)
            for end in self.standard.support()
        )
        return low, high if self._top is None else self._top

    def _standardise(self, x: Floats) -> Floats:
        low, high = self.standard.support()
        return np.minimum(np.maximum((x - self.location) / self.scale, low), high)

    @ignore_fp_errors
    def _cumulative(self, function: Callable[[Floats], Floats], x: Floats, below: float, above: float) -> Floats:
        if self._unbounded:
            return function((x - self.location) / self.scale)
        low, high = self.support()
        return np.where(x >= high, above, np.where(x <= low, below, function(self._standardise(x))))

    def cdf(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.cdf, x, 0, 1)

    def survival(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.survival, x, 1, 0)

    def score(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.score, x, -inf, inf)

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        if self._unbounded:
            return self.standard.log_density((x - self.location) / self.scale) - np.log(self.scale)
        low, high = self.support()
        inside = self.standard.log_density(self._standardise(x)) - np.log(self.scale)
        if self._some_constant:
            inside = np.where(self._constant, 0, inside)
        return np.where((x < low) | (x > high) | np.isinf(x), -inf, inside)

    @ignore_fp_errors
    def most_likely(self) -> Floats:
        mode = self._place(self.standard.most_likely()) if self._mode is None else self._mode
        return mode + np.zeros(self.shape)

    def point_value(self) -> Floats:
        """A most likely value that was stated stands, even at a limit."""
        return super().point_value() if self._mode is None else self.most_likely()

    @ignore_fp_errors
    def peaks(self) -> list[Floats]:
        return [self._place(peak) for peak in self.standard.peaks()] if self._mode is None else [self._mode]

    def atoms(self) -> Floats:
        return self.location.reshape(1) if self.discrete else np.empty(0)


def _fraction(x: Floats, low: Floats, high: Floats) -> Floats:
    """Returns how far `x` is from `low` to `high`, or 0 if they are equal."""
    return (x - low) / np.maximum(high - low, np.finfo(float).tiny)


def constant(value: Floats) -> LocationScale:
    return LocationScale(Uniform(), value, 0)


def uniform(low: Floats, high: Floats) -> LocationScale:
    return LocationScale(Uniform(), low, high - low, high)


def _spread_by(
    kind: Callable[[Floats], StandardForm], spread: Floats, scale: Floats, top: Floats | None = None
) -> LocationScale:
    """Scales a standard form that shrinks to the single value 1 when its `spread` is 0."""
    flat = spread == 0
    if not flat.any():
        return LocationScale(kind(spread), 0, scale, top)
    return LocationScale(kind(np.where(flat, 1, spread)), np.where(flat, scale, 0), np.where(flat, 0, scale), top)


def loguniform(low: Floats, high: Floats) -> LocationScale:
    return _spread_by(LogUniform, np.log(high / low), low, high)


def triangle(low: Floats, mode: Floats, high: Floats) -> LocationScale:
    peak = _fraction(mode, low, high)
    return LocationScale(Trapezoid(peak, peak), low, high - low, high, mode)


def trapezoid(low: Floats, left: Floats, right: Floats, high: Floats) -> LocationScale:
    return LocationScale(Trapezoid(_fraction(left, low, high), _fraction(right, low, high)), low, high - low, high)


def pert_shape(peak: Floats, weight: Floats) -> StandardForm:
    if weight.ndim == 0 and weight == 4:
        return Pert(peak)
    return Beta(1 + weight * peak, 1 + weight * (1 - peak))


def pert(low: Floats, mode: Floats, high: Floats, weight: Floats) -> LocationScale:
    standard = pert_shape(_fraction(mode, low, high), weight)
    return LocationScale(standard, low, high - low, high, mode if np.all(weight > 0) else None)


def normal(mean: Floats, sd: Floats) -> LocationScale:
    return LocationScale(NORMAL, mean, sd)


def student(df: Floats, centre: Floats, scale: Floats) -> LocationScale:
    return LocationScale(Student(df), centre, scale)


def lognormal(median: Floats, sigma: Floats) -> LocationScale:
    return _spread_by(LogNormal, sigma, median)


def lognormal_of_logs(mu: Floats, sigma: Floats) -> LocationScale:
    return lognormal(np.exp(mu), sigma)


def lognormal_of_moments(mean: Floats, sd: Floats) -> LocationScale:
    relative_variance = (sd / mean) ** 2
    return lognormal(mean / np.sqrt(1 + relative_variance), np.sqrt(np.log1p(relative_variance)))


def beta(a: Floats, b: Floats, low: Floats, high: Floats) -> LocationScale:
    return LocationScale(Beta(a, b), low, high - low, high)


def gamma(shape: Floats, scale: Floats) -> LocationScale:
    return LocationScale(Gamma(shape), 0, scale)


def weibull(shape: Floats, scale: Floats) -> LocationScale:
    return LocationScale(Weibull(shape), 0, scale)


def burr(c: Floats, k: Floats, scale: Floats) -> LocationScale:
    return LocationScale(Burr(c, k), 0, scale)


def pareto(low: Floats, alpha: Floats) -> LocationScale:
    return LocationScale(Pareto(alpha), 0, low)


def exponential(mean: Floats) -> LocationScale:
    return LocationScale(Exponential(), 0, mean)
