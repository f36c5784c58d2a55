"""Tabulates the quantile function of a distribution with fixed parameters."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import Indices, floats, ignore_fp_errors
from histprob_desktop.beliefs.distribution import ATOM_REACH, Distribution, Floats
from histprob_desktop.beliefs.logit_probit_conversions import SCORES, UNIFORMS, LevelScale

CELLS = 512
TOLERANCE = 5e-5
"""The error allowed, as a share of a cell of the top level: about 1e-6 of a normal score.

Unlike an error in value, this stays small beside a limit such as 0.
"""

_SPLIT = 16
_DEPTH = 5
_MOST_SPLIT = 1024
"""More missed cells than this mean a function too rough for finer cells to help."""


def knots(scale: LevelScale) -> Floats:
    return scale.reach * (np.arange(-2, CELLS + 3) * (2 / CELLS) - 1)


@cache
def knot_scores(scale: LevelScale) -> Floats:
    return scale.score(knots(scale))


@ignore_fp_errors
def _cubics(values: Floats, tolerance: float) -> Floats:
    """Coefficients (cells, 4) of the cubic in each cell, from rows of evenly spaced values with 2 spare at each end.

    A cubic passes through the 4 nearest values and is checked against the next one on either side: the fourth
    difference, of which the error within the cell is 3/128. The constant term is NaN where it misses.
    """
    first = values[..., 1:] - values[..., :-1]
    second = first[..., 1:] - first[..., :-1]
    third = second[..., 1:] - second[..., :-1]
    fourth = abs(third[..., 1:] - third[..., :-1])
    start, rise, bend, twist = values[..., 2:-3], first[..., 2:-2], second[..., 1:-2], third[..., 1:-1]
    error = 3 / 128 * np.maximum(fourth[..., :-1], fourth[..., 1:])
    sound = (error <= tolerance * rise + 1e-14 * abs(start)) & np.isfinite(error)
    bend, twist = bend / 2, twist / 6
    return np.stack([np.where(sound, start, np.nan), rise - bend - twist, bend, twist], -1).reshape(-1, 4)


def _evaluate(coefficients: Floats, cell: Indices, within: Floats) -> Floats:
    terms = coefficients.take(cell, 0, mode="clip").T
    value = terms[3] * within
    value += terms[2]
    value *= within
    value += terms[1]
    value *= within
    value += terms[0]
    return value


class _Level:
    """Holds cells of one width. Those that miss are split in the next level, which is built when first needed."""

    def __init__(self, exact: Callable[[Floats], Floats], places: Floats, values: Floats, depth: int) -> None:
        self.exact, self.depth = exact, depth
        self.starts, self.width = places[..., 2:-3].ravel(), places.flat[1] - places.flat[0]
        self.coefficients = _cubics(values, TOLERANCE * _SPLIT ** (depth - 1))

    @cached_property
    def finer(self) -> "tuple[Indices, _Level] | None":
        missed = np.isnan(self.coefficients[:, 0])
        if self.depth == _DEPTH or missed.sum() > _MOST_SPLIT:
            return None
        places = self.starts[missed, None] + self.width / _SPLIT * np.arange(-2, _SPLIT + 3)
        return (np.cumsum(missed) - 1) * _SPLIT, _Level(self.exact, places, self.exact(places), self.depth + 1)

    def refine(self, cell: Indices, within: Floats, places: Floats) -> Floats:
        if self.finer is None:
            return self.exact(places)
        first, level = self.finer
        within, part = np.modf(within * _SPLIT)
        cell = first[cell] + part.astype(np.intp)
        value = _evaluate(level.coefficients, cell, within)
        missed = np.flatnonzero(np.isnan(value))
        if missed.size:
            value[missed] = level.refine(cell[missed], within[missed], places[missed])
        return value


class QuantileTable:
    """Interpolates a rising function of the normal score by cubics: finer at kinks and jumps, exact in the far
    tails.

    It is called with scores or with uniforms, as `scale` says.
    """

    def __init__(self, exact: Callable[[Floats], Floats], scale: LevelScale, values: Floats | None = None) -> None:
        """`values` are the function's at the knots, if there is a quicker way to them than `exact`."""
        places = knots(scale)
        values = exact(knot_scores(scale).copy()) if values is None else values
        self._scale = scale
        self._top = _Level(lambda place: exact(scale.score(place)), places, values, 1)
        self._coefficients = np.full((CELLS + 2, 4), np.nan)
        self._coefficients[1:-1] = self._top.coefficients
        self._density, self._middle = floats(CELLS / 2 / scale.reach), floats(CELLS / 2 + 1)

    @ignore_fp_errors
    def __call__(self, level: Floats) -> Floats:
        places = self._scale.place(level.ravel())
        within = places * self._density
        within += self._middle
        whole = np.floor(within)
        within -= whole
        cell = whole.astype(np.intp)
        value = _evaluate(self._coefficients, cell, within)
        missed = np.isnan(value).nonzero()[0]
        if missed.size:
            inside = (whole[missed] >= 1) & (whole[missed] <= CELLS)
            near, far = missed[inside], missed[~inside]
            if near.size:
                value[near] = self._top.refine(cell[near] - 1, within[near], places[near])
            if far.size:
                value[far] = self._top.exact(places[far])
        return value.reshape(level.shape)


class DiscreteQuantileTable:
    """Finds the first of a discrete distribution's `atoms` whose cumulative level reaches the argument.

    A guide table of even cells answers at once wherever a cell holds no step.
    """

    def __init__(self, distribution: Distribution, atoms: Floats, scale: LevelScale) -> None:
        self._distribution, self._atoms, self._scale = distribution, atoms, scale
        self._levels = (distribution.cdf if scale is UNIFORMS else distribution.score)(atoms[:-1])
        low, high = (0, 1) if scale is UNIFORMS else (-scale.reach, scale.reach)
        cells = min(1024 + 32 * len(atoms), 65536)
        self._density = cells / (high - low)
        self._offset = 1 - low * self._density
        edges = np.linspace(low, high, cells + 1)
        # The margin covers the rounding of an argument into the wrong cell.
        first, last = np.searchsorted(self._levels, [edges[:-1] - 1e-12, edges[1:] + 1e-12])
        self._guide = np.pad(np.where(first == last, atoms[first], np.nan), 1, constant_values=np.nan)

    @ignore_fp_errors
    def __call__(self, level: Floats) -> Floats:
        cell = level.ravel() * self._density
        cell += self._offset
        value = self._guide.take(cell.astype(np.intp), mode="clip")
        missed = np.isnan(value).nonzero()[0]
        levels = level.ravel()[missed]
        value[missed] = self._atoms[np.searchsorted(self._levels, levels)]
        far = levels < 1e-16 if self._scale is UNIFORMS else abs(levels) > ATOM_REACH
        if far.any():
            value[missed[far]] = self._distribution.exact(self._scale.score(self._scale.place(levels[far])))
        return value.reshape(level.shape)


class TabulatedDistribution(Distribution):
    """Represents a distribution that implements `exact`, and is drawn from through a table whenever it is fixed."""

    @abstractmethod
    def exact(self, z: Floats) -> Floats: ...

    def varied_at_score(self, z: Floats) -> Floats:
        """Returns `at_score` where the parameters are arrays."""
        return self.exact(z)

    def varied_quantile(self, u: Floats) -> Floats:
        return self.varied_at_score(special.ndtri(u))

    def at_score(self, z: Floats) -> Floats:
        return (self.varied_at_score if self.shape else self._by_score)(floats(z))

    def quantile(self, u: Floats) -> Floats:
        return (self.varied_quantile if self.shape else self._by_share)(floats(u))

    def tabulate(self, scale: LevelScale) -> Callable[[Floats], Floats]:
        if not self.discrete:
            return QuantileTable(self.exact, scale)
        if (atoms := self.atoms()) is not None:
            return DiscreteQuantileTable(self, atoms, scale)
        return self.varied_quantile if scale is UNIFORMS else self.varied_at_score

    @cached_property
    def _by_score(self) -> Callable[[Floats], Floats]:
        return self.tabulate(SCORES)

    @cached_property
    def _by_share(self) -> Callable[[Floats], Floats]:
        return self.tabulate(UNIFORMS)


class ParametricDistribution(TabulatedDistribution):
    """Represents a distribution that can be made again from its `parameters`, or from a part of them."""

    def __init__(self, *parameters: ArrayLike) -> None:
        self.parameters = tuple(map(floats, parameters))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast(0, *self.parameters).shape
