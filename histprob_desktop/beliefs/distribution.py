"""Defines the interface of a distribution, and of the bound call that makes one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.language.syntax_tree import Expr

Floats = NDArray[np.float64]

ATOM_REACH = 8.5
"""The normal score beyond which `atoms` may leave values out."""


class Distribution(ABC):
    """Represents a distribution whose parameters are arrays that broadcast with each other and with each argument.

    They are 0-d where the belief is fixed. No method changes its argument, and all are safe on several threads.
    """

    discrete: bool = False
    """Whether it takes separate values only."""
    event: bool = False
    """Whether its 1 and 0 mean that something happens or does not."""
    single_peaked: bool = False
    """Whether its density is known to fall all the way from its mode, on both sides."""

    @property
    def finite_moments(self) -> Floats | float:
        """Returns the order below which moments exist: there is a mean above 1 and an sd above 2."""
        return inf

    @abstractmethod
    def quantile(self, u: Floats) -> Floats:
        """Returns the value below which the probability `u` lies, for 0 < u < 1."""

    @abstractmethod
    def at_score(self, z: Floats) -> Floats:
        """Returns the quantile at the normal score `z`, accurate in both tails."""

    def sample(self, u: Floats) -> Floats:
        """Returns a draw for each uniform `u`: the quantile, unless there is a much quicker way."""
        return self.quantile(u)

    @abstractmethod
    def cdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """Returns the log density, or the log mass if it is discrete; -inf outside the support."""

    @abstractmethod
    def support(self) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def most_likely(self) -> Floats:
        """Returns the mode, or the median where there is no single mode."""

    def point_value(self) -> Floats:
        """Returns its value in the point estimate: the mode, or the median if the density only peaks at a limit."""
        mode, (low, high) = self.most_likely(), self.support()
        at_limit = (mode <= low) | (mode >= high)
        return mode if self.discrete or not at_limit.any() else np.where(at_limit, self.at_score(np.zeros(())), mode)

    @property
    def shape(self) -> tuple[int, ...]:
        """Returns the shape of its parameters, broadcast together."""
        return np.shape(self.cdf(np.zeros(())))

    def exact(self, z: Floats) -> Floats:
        """Returns `at_score` without any table: slow, and as precise as floating point allows."""
        return self.at_score(z)

    def survival(self, x: Floats) -> Floats:
        """Returns the probability above `x`."""
        return 1 - self.cdf(x)

    def score(self, x: Floats) -> Floats:
        """Returns the normal score of `cdf(x)`, accurate in both tails."""
        below = self.cdf(x)
        above, far = np.asarray(1 - below), below > 0.999
        if np.any(far):
            above[far] = self.survival(x)[far] if self.shape else self.survival(np.asarray(x)[far])
        return np.copysign(special.ndtri(np.minimum(below, above)), below - above)

    def between(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Returns the limits drawn in to values that it can take. They cross if there are none."""
        least, greatest = self.support()
        return np.maximum(low, least), np.minimum(high, greatest)

    def atoms(self) -> Floats | None:
        """Returns the values of a fixed distribution that have a mass of their own, in order; None if too many."""
        return None if self.discrete else np.empty(0)

    def peaks(self) -> list[Floats]:
        """Returns the values at which the density may be highest, which a search must not step over."""
        return [self.most_likely()]


@dataclass(frozen=True)
class BoundCall:
    """Holds a distribution call with its arguments bound, through any `either` and `truncate` around inline calls."""

    operands: tuple[Expr, ...]
    """Everything that must be worked out first: parameters, weights, limits, and the plain options of `either`."""
    make: Callable[..., Distribution]
    """From one array per operand. Raises `UserError` if a fit is impossible or needs fixed values."""
    faults: Callable[..., list[tuple[NDArray[np.bool_], str]]]
    """From the same arrays, before `make`: for each rule broken, where it is, and the cause and remedy in words."""
    options: frozenset[int] = frozenset()
    """Which operands are plain options of `either`, and so may lie over axes that `each` does not name."""
    fixed: Mapping[int, str] = field(default_factory=dict)
    """Which operands cannot be uncertain, each with the message that says so."""
