"""Implements `widen`: a distribution stretched about its median, within limits that it may approach but not cross."""

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.distribution import Distribution, Floats

_HALF = np.asarray(0.5)
_MOST_ATOMS = 10_000


class Widened(Distribution):
    """Each value lies `by` times as far from the median as in `base`.

    Towards a finite limit the share of the room that is left is raised to the power `by` instead, which has the same
    slope at the median and never reaches the limit. Values that `base` already has beyond a limit stay where they are.
    Whole numbers are first spread over the unit around them, so that the widened belief has no gaps.
    """

    def __init__(self, base: Distribution, by: Floats, low: Floats | None, high: Floats | None) -> None:
        self.base = base
        self.by = by
        self.discrete = base.discrete
        self._whole = base.discrete and all(
            np.all(base.quantile(np.asarray(u)) % 1 == 0) for u in (0.01, 0.25, 0.5, 0.75, 0.99)
        )
        margin = 0.5 if self._whole else 0.0
        self._low = np.asarray(-np.inf if low is None else low - margin)
        self._high = np.asarray(np.inf if high is None else high + margin)
        self._centre = self._smooth_quantile(_HALF)

    @property
    def finite_moments(self) -> Floats | float:
        return self.base.finite_moments

    def quantile(self, u: Floats) -> Floats:
        return self._widen(self._smooth_quantile(u))

    def at_score(self, z: Floats) -> Floats:
        if self._whole:
            return self.quantile(np.clip(special.ndtr(z), 1e-300, 1 - 1e-16))
        return self._widen(self.base.at_score(z))

    def sample(self, u: Floats) -> Floats:
        return self.quantile(u) if self._whole else self._widen(self.base.sample(u))

    def cdf(self, x: Floats) -> Floats:
        if not self._whole:
            return self.base.cdf(self._stretch(x, 1 / self.by))
        origin = self._stretch(np.floor(x) + 0.5, 1 / self.by)
        whole = np.floor(origin + 0.5)
        below = self.base.cdf(whole - 1)
        return below + (origin - whole + 0.5) * (self.base.cdf(whole) - below)

    def log_density(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._whole:
                return np.log(np.where(x % 1 == 0, self.cdf(x) - self.cdf(x - 1), 0.0))
            origin = self._stretch(x, 1 / self.by)
            if self.discrete:
                return self.base.log_density(origin)
            limit, left = self._room(origin)
            slope = np.where(np.isinf(limit), self.by, np.where(left > 0, self.by * left ** (self.by - 1), 1.0))
            return self.base.log_density(origin) - np.log(slope)

    def support(self) -> tuple[Floats, Floats]:
        least, greatest = self.base.support()
        margin = 0.499 if self._whole else 0.0
        return self._widen(least - margin), self._widen(greatest + margin)

    def most_likely(self) -> Floats:
        """Returns where the base's mode goes, which is the new mode unless a near limit bends the scale."""
        return self._widen(self.base.most_likely())

    def point_value(self) -> Floats:
        return self._widen(self.base.point_value())

    def atoms(self) -> Floats | None:
        if not self._whole:
            atoms = self.base.atoms()
            return None if atoms is None else self._widen(atoms)
        least, greatest = self.quantile(np.array([1e-15, 1 - 1e-15]))
        return np.arange(least, greatest + 1) if greatest - least < _MOST_ATOMS else None

    def _smooth_quantile(self, u: Floats) -> Floats:
        value = self.base.quantile(u)
        if not self._whole:
            return value
        below = self.base.cdf(value - 1)
        mass = np.maximum(self.base.cdf(value) - below, 1e-300)
        return value + np.clip((u - below) / mass - 0.5, -0.499, 0.499)

    def _widen(self, x: Floats) -> Floats:
        wide = self._stretch(x, self.by)
        return np.floor(wide + 0.5) if self._whole else wide

    def _room(self, x: Floats) -> tuple[Floats, Floats]:
        """Returns the limit on the side of `x`, and the fraction of the way to it that is left (0 if `x` is beyond)."""
        limit = np.where(x < self._centre, self._low, self._high)
        with np.errstate(divide="ignore", invalid="ignore"):
            left = (limit - x) / (limit - self._centre)
        return limit, np.where((left > 0) & (left <= 1), left, 0.0)

    def _stretch(self, x: Floats, by: Floats) -> Floats:
        limit, left = self._room(x)
        with np.errstate(invalid="ignore"):
            bent = np.where(left > 0, limit - (limit - self._centre) * left**by, x)
            return np.where(np.isinf(limit), self._centre + by * (x - self._centre), bent)
