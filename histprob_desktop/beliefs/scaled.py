"""The continuous families: a standard shape, moved and stretched. With no stretch, any of them is a constant."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs.arrays import floats, quiet
from histprob_desktop.beliefs.costly import Beta, Gamma, Student
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.pert import Pert
from histprob_desktop.beliefs.shapes import (
    NORMAL,
    Burr,
    Exponential,
    Flat,
    LogFlat,
    LogNormal,
    Pareto,
    Shape,
    Trapezoid,
    Weibull,
)


class Scaled(Distribution):
    """`location + scale * standard`. A stated `top` or `mode` is kept as it is, safe from rounding."""

    def __init__(
        self,
        standard: Shape,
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

    @quiet
    def quantile(self, u: Floats) -> Floats:
        return self._place(self.standard.quantile(floats(u)))

    @quiet
    def at_score(self, z: Floats) -> Floats:
        return self._place(self.standard.at_score(floats(z)))

    @quiet
    def exact(self, z: Floats) -> Floats:
        return self._place(self.standard.exact(floats(z)))

    def support(self) -> tuple[Floats, Floats]:
        return self._support

    @cached_property
    @quiet
    def _support(self) -> tuple[Floats, Floats]:
        low, high = (
            end if not self._some_constant and np.isinf(end).all() else self._place(end)
            for end in self.standard.support()
        )
        return low, high if self._top is None else self._top

    def _standardise(self, x: Floats) -> Floats:
        low, high = self.standard.support()
        return np.minimum(np.maximum((x - self.location) / self.scale, low), high)

    @quiet
    def _cumulative(self, function: Callable[[Floats], Floats], x: Floats, below: float, above: float) -> Floats:
        low, high = self.support()
        return np.where(x >= high, above, np.where(x <= low, below, function(self._standardise(x))))

    def cdf(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.cdf, x, 0, 1)

    def survival(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.survival, x, 1, 0)

    def score(self, x: Floats) -> Floats:
        return self._cumulative(self.standard.score, x, -inf, inf)

    @quiet
    def log_density(self, x: Floats) -> Floats:
        low, high = self.support()
        inside = np.where(self._constant, 0, self.standard.log_density(self._standardise(x)) - np.log(self.scale))
        return np.where((x < low) | (x > high) | np.isinf(x), -inf, inside)

    @quiet
    def most_likely(self) -> Floats:
        mode = self._place(self.standard.most_likely()) if self._mode is None else self._mode
        return mode + np.zeros(self.shape)

    @quiet
    def peaks(self) -> list[Floats]:
        return [self._place(peak) for peak in self.standard.peaks()] if self._mode is None else [self._mode]

    def atoms(self) -> Floats:
        return self.location.reshape(1) if self.discrete else np.empty(0)


def _fraction(x: Floats, low: Floats, high: Floats) -> Floats:
    """How far `x` is from `low` to `high`; 0 if they are equal."""
    return (x - low) / np.maximum(high - low, np.finfo(float).tiny)


def constant(value: Floats) -> Scaled:
    return Scaled(Flat(), value, 0)


def uniform(low: Floats, high: Floats) -> Scaled:
    return Scaled(Flat(), low, high - low, high)


def _spread_by(kind: Callable[[Floats], Shape], spread: Floats, scale: Floats, top: Floats | None = None) -> Scaled:
    """A shape that shrinks to the single value 1 when its `spread` is 0."""
    flat = spread == 0
    if not flat.any():
        return Scaled(kind(spread), 0, scale, top)
    return Scaled(kind(np.where(flat, 1, spread)), np.where(flat, scale, 0), np.where(flat, 0, scale), top)


def loguniform(low: Floats, high: Floats) -> Scaled:
    return _spread_by(LogFlat, np.log(high / low), low, high)


def triangle(low: Floats, mode: Floats, high: Floats) -> Scaled:
    peak = _fraction(mode, low, high)
    return Scaled(Trapezoid(peak, peak), low, high - low, high, mode)


def trapezoid(low: Floats, left: Floats, right: Floats, high: Floats) -> Scaled:
    return Scaled(Trapezoid(_fraction(left, low, high), _fraction(right, low, high)), low, high - low, high)


def pert_shape(peak: Floats, weight: Floats) -> Shape:
    if weight.ndim == 0 and weight == 4:
        return Pert(peak)
    return Beta(1 + weight * peak, 1 + weight * (1 - peak))


def pert(low: Floats, mode: Floats, high: Floats, weight: Floats) -> Scaled:
    standard = pert_shape(_fraction(mode, low, high), weight)
    return Scaled(standard, low, high - low, high, mode if np.all(weight > 0) else None)


def normal(mean: Floats, sd: Floats) -> Scaled:
    return Scaled(NORMAL, mean, sd)


def student(df: Floats, centre: Floats, scale: Floats) -> Scaled:
    return Scaled(Student(df), centre, scale)


def lognormal(median: Floats, sigma: Floats) -> Scaled:
    return _spread_by(LogNormal, sigma, median)


def lognormal_of_logs(mu: Floats, sigma: Floats) -> Scaled:
    return lognormal(np.exp(mu), sigma)


def lognormal_of_moments(mean: Floats, sd: Floats) -> Scaled:
    relative_variance = (sd / mean) ** 2
    return lognormal(mean / np.sqrt(1 + relative_variance), np.sqrt(np.log1p(relative_variance)))


def beta(a: Floats, b: Floats, low: Floats, high: Floats) -> Scaled:
    return Scaled(Beta(a, b), low, high - low, high)


def gamma(shape: Floats, scale: Floats) -> Scaled:
    return Scaled(Gamma(shape), 0, scale)


def weibull(shape: Floats, scale: Floats) -> Scaled:
    return Scaled(Weibull(shape), 0, scale)


def burr(c: Floats, k: Floats, scale: Floats) -> Scaled:
    return Scaled(Burr(c, k), 0, scale)


def pareto(low: Floats, alpha: Floats) -> Scaled:
    return Scaled(Pareto(alpha), 0, low)


def exponential(mean: Floats) -> Scaled:
    return Scaled(Exponential(), 0, mean)
