"""What the engine and the forms ask of a distribution, and of the call that states one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.language.tree import Expr

Floats = NDArray[np.float64]


class Distribution(ABC):
    """Its parameters are arrays that broadcast with each other and with the argument of each method.

    They are 0-d where the belief is fixed. No method changes its argument, and all are safe on several threads.
    """

    discrete: bool = False
    """Whether it takes separate values only."""

    @property
    def finite_moments(self) -> float:
        """Moments below this order exist: there is a mean above 1 and an sd above 2. The least over the parameters."""
        return inf

    @abstractmethod
    def quantile(self, u: Floats) -> Floats:
        """The value below which the share `u` lies, for 0 < u < 1."""

    @abstractmethod
    def at_score(self, z: Floats) -> Floats:
        """The quantile at the normal score `z`, accurate in both tails."""

    def sample(self, u: Floats) -> Floats:
        """A draw for each uniform `u`: the quantile, unless there is a much quicker way."""
        return self.quantile(u)

    @abstractmethod
    def cdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """Of the mass, if discrete; -inf outside the support."""

    @abstractmethod
    def support(self) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def most_likely(self) -> Floats:
        """The single most likely value, or the median where there is none."""


@dataclass(frozen=True)
class Recipe:
    """A distribution call with its arguments sorted out, through any `either` and `truncate` around inline calls."""

    operands: tuple[Expr, ...]
    """Everything that must be worked out first: parameters, weights, limits, and the plain options of `either`."""
    make: Callable[..., Distribution]
    """From one array per operand. Raises `Mistake` if a fit is impossible or needs fixed values."""
    faults: Callable[..., list[tuple[NDArray[np.bool_], str]]]
    """From the same arrays, before `make`: for each rule broken, where it is, and the cause and remedy in words."""
    options: frozenset[int] = frozenset()
    """Which operands are plain options of `either`, and so may lie over axes that `each` does not name."""
