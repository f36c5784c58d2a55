"""Look-up tables that stand in for the quantile function of a fixed distribution."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from histprob_desktop.beliefs import special
from histprob_desktop.beliefs.arrays import Indices, floats, quiet
from histprob_desktop.beliefs.distribution import Distribution, Floats

REACH = 5.5
"""Tables cover normal scores this far either way, which leaves 4 draws in 100 million to the exact function."""
CELLS = 512
TOLERANCE = 1e-6
"""The error allowed, as a normal score. Unlike an error in value, it stays small beside a limit such as 0."""

_SPLIT = 16
_DEPTH = 5
_MOST_SPLIT = 1024
"""More missed cells than this mean a function too rough for finer cells to help."""


@quiet
def cubics(knots: Floats, width: float) -> Floats:
    """Coefficients (4, cells) of the cubic in each cell, from rows of evenly spaced values with 2 spare at each end.

    A cubic passes through the 4 nearest values and is checked against the next one on either side: the fourth
    difference, of which the error within the cell is 3/128. The constant term is NaN where it misses.
    """
    first, second, third, fourth = (np.diff(knots, order) for order in range(1, 5))
    start, rise, bend, twist = knots[..., 2:-3], first[..., 2:-2], second[..., 1:-2], third[..., 1:-1]
    error = 3 / 128 * np.maximum(abs(fourth[..., :-1]), abs(fourth[..., 1:]))
    sound = (error <= TOLERANCE * rise / width + 1e-14 * abs(start)) & np.isfinite(error)
    return np.stack([np.where(sound, start, np.nan), rise - bend / 2 - twist / 6, bend / 2, twist / 6]).reshape(4, -1)


def _evaluate(coefficients: Floats, cell: Indices, within: Floats) -> Floats:
    value = coefficients[3].take(cell, mode="clip")
    term = np.empty_like(value)
    for power in (2, 1, 0):
        value *= within
        value += coefficients[power].take(cell, mode="clip", out=term)
    return value


class _Level:
    """Cells of one width. Those that miss are split in the next level, which is built when a draw first needs it."""

    def __init__(self, exact: Callable[[Floats], Floats], starts: Floats, cells: int, width: float, depth: int) -> None:
        self.exact, self.width, self.depth = exact, width, depth
        scores = starts[:, None] + width * np.arange(-2, cells + 3)
        self.starts = scores[:, 2:-3].ravel()
        self.coefficients = cubics(exact(scores), width)

    @cached_property
    def finer(self) -> "tuple[Indices, _Level] | None":
        missed = np.isnan(self.coefficients[0])
        if self.depth == _DEPTH or missed.sum() > _MOST_SPLIT:
            return None
        level = _Level(self.exact, self.starts[missed], _SPLIT, self.width / _SPLIT, self.depth + 1)
        return (np.cumsum(missed) - 1) * _SPLIT, level

    def refine(self, cell: Indices, within: Floats, z: Floats) -> Floats:
        if self.finer is None:
            return self.exact(z)
        first, level = self.finer
        within, part = np.modf(within * _SPLIT)
        cell = first[cell] + part.astype(np.intp)
        value = _evaluate(level.coefficients, cell, within)
        missed = np.flatnonzero(np.isnan(value))
        if missed.size:
            value[missed] = level.refine(cell[missed], within[missed], z[missed])
        return value


class Table:
    """A rising function of the normal score as cubic pieces: finer at kinks and jumps, and exact in the far tails."""

    def __init__(self, exact: Callable[[Floats], Floats]) -> None:
        self._top = _Level(exact, floats([-REACH]), CELLS, 2 * REACH / CELLS, 1)
        self._coefficients = np.pad(self._top.coefficients, ((0, 0), (1, 1)), constant_values=np.nan)

    @quiet
    def __call__(self, z: Floats) -> Floats:
        scores = np.ravel(z)
        within = scores * (CELLS / (2 * REACH))
        within += CELLS / 2 + 1
        whole = np.floor(within)
        within -= whole
        cell = whole.astype(np.intp)
        value = _evaluate(self._coefficients, cell, within)
        missed = np.isnan(value).nonzero()[0]
        if missed.size:
            inside = (whole[missed] >= 1) & (whole[missed] <= CELLS)
            near, far = missed[inside], missed[~inside]
            if near.size:
                value[near] = self._top.refine(cell[near] - 1, within[near], scores[near])
            if far.size:
                value[far] = self._top.exact(scores[far])
        return value.reshape(np.shape(z))


class Steps:
    """The first of `values` whose cumulative level reaches the argument, which is a share or a score.

    A guide of even cells from `low` to `high` answers at once wherever a cell holds no step.
    """

    _CELLS = 8192

    def __init__(self, values: Floats, levels: Floats, low: float, high: float) -> None:
        self._values, self._levels = values, levels[:-1]
        self._scale = self._CELLS / (high - low)
        self._offset = 1 - low * self._scale
        edges = np.linspace(low, high, self._CELLS + 1)
        # The margin covers the rounding of an argument into the wrong cell.
        first, last = np.searchsorted(self._levels, [edges[:-1] - 1e-12, edges[1:] + 1e-12])
        self._guide = np.pad(np.where(first == last, values[first], np.nan), 1, constant_values=np.nan)

    @quiet
    def __call__(self, level: Floats) -> Floats:
        levels = np.ravel(level)
        cell = levels * self._scale
        cell += self._offset
        value = self._guide.take(cell.astype(np.intp), mode="clip")
        missed = np.isnan(value).nonzero()[0]
        value[missed] = self._values[np.searchsorted(self._levels, levels[missed])]
        return value.reshape(np.shape(level))


class Tabled(Distribution):
    """A distribution that states `exact`, and is drawn from through a table whenever it is fixed."""

    def exact(self, z: Floats) -> Floats:
        raise NotImplementedError

    def varied(self, z: Floats) -> Floats:
        """`at_score` where the parameters are arrays."""
        return self.exact(z)

    def at_score(self, z: Floats) -> Floats:
        if self.shape:
            return self.varied(floats(z))
        return self._by_score(floats(z))

    def quantile(self, u: Floats) -> Floats:
        if self.discrete and not self.shape and self._by_share:
            return self._by_share(floats(u))
        return self.at_score(special.ndtri(u))

    def tabulate(self) -> Callable[[Floats], Floats]:
        if not self.discrete:
            return Table(self.exact)
        atoms = self.atoms()
        return self.exact if atoms is None else Steps(atoms, self.score(atoms), -REACH, REACH)

    @cached_property
    def _by_score(self) -> Callable[[Floats], Floats]:
        return self.tabulate()

    @cached_property
    def _by_share(self) -> Steps | None:
        atoms = self.atoms()
        return None if atoms is None else Steps(atoms, self.cdf(atoms), 0, 1)
