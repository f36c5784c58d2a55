"""Interpolates quantiles over a family's shape parameters too, for parameters that differ from draw to draw."""

from collections.abc import Callable, Sequence
from itertools import product
from threading import Lock

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from numpy.typing import NDArray

from histprob_desktop.beliefs.array_helpers import Indices, floats, ignore_fp_errors
from histprob_desktop.beliefs.distribution import Floats

REACH = 12
"""Tables cover log-odds this far either way, which leaves 1 draw in 80,000 to the exact function."""

_UNBUILT = np.iinfo(np.int32).min
Singles = NDArray[np.float32]


def resampler(nodes: int, points: Floats) -> Floats:
    """Returns the matrix that takes a smooth function's values at `nodes` Chebyshev points to those at `points`."""
    return chebvander(points, nodes - 1) @ np.linalg.inv(chebvander(chebpts1(nodes), nodes - 1))


def _powers(dimensions: int, degree: int) -> list[tuple[int, ...]]:
    """Returns the exponents of a polynomial of that total degree, in the order that `_horner` needs."""
    return [powers for powers in product(range(degree, -1, -1), repeat=dimensions) if sum(powers) <= degree]


def _horner(coefficient: Callable[[], Singles], variables: Sequence[Singles], degree: int) -> Singles:
    if not variables:
        return coefficient()
    value = coefficient()
    for rest in range(1, degree + 1):
        value *= variables[0]
        value += _horner(coefficient, variables[1:], rest)
    return value


class QuantileSurface:
    """`exact(log_odds, *coordinates)` as a polynomial in each small cell; NaN where it is not known.

    The function must be smooth and of the order of 1. Its coordinates are cut into unit tiles, each built when a draw
    first falls in it: from few exact values, by Chebyshev interpolation, and then checked against further exact
    values. A tile that misses by more than `tolerance`, relative to values above 1, is never used.
    Polynomials are worked in single precision, which is twice as quick and rounds by less than the tolerance.
    """

    def __init__(
        self,
        exact: Callable[..., Floats],
        *,
        dimensions: int,
        span: tuple[int, int],
        nodes: tuple[int, int],
        cells: tuple[int, int],
        degree: int,
        tolerance: float,
    ) -> None:
        """`nodes` and `cells` are counted along a tile's coordinates and along the log-odds."""
        self._exact, self._dimensions, self._span = exact, dimensions, span
        self._nodes, self._cells, self._degree, self._tolerance = nodes, cells, degree, tolerance
        self._powers = _powers(dimensions + 1, degree)
        # Each row of cells has a blank at both ends, and so has each side of the directory. Row 0 is all blank.
        self._side = (span[1] - span[0]) * cells[0] + 2
        directory = np.pad(np.full([self._side - 2] * dimensions, _UNBUILT, np.int32), 1)
        self._built = directory, np.full((len(self._powers), cells[1] + 2), np.nan, np.float32)
        self._lock = Lock()

    @ignore_fp_errors
    def __call__(self, log_odds: Floats, *coordinates: Floats) -> Floats:
        key = np.zeros((), np.int32)
        offsets: list[Singles] = []
        for coordinate in coordinates:
            cell, offset = _split(coordinate, self._span[0], self._cells[0], self._side - 2)
            key = key * self._side + cell if offsets else cell
            offsets.append(offset)
        directory, coefficients = self._built
        row = directory.take(key, mode="clip")
        if row.min(initial=0) < 0:
            directory, coefficients = self._build(np.unique(np.asarray(key)[row < 0]))
            row = directory.take(key, mode="clip")
        cell, offset = _split(log_odds, -REACH, self._cells[1] / (2 * REACH), self._cells[1])
        return self._evaluate(coefficients, np.add(row, cell, dtype=np.intp), [*offsets, offset])

    def _evaluate(self, coefficients: Singles, index: Indices, offsets: Sequence[Singles]) -> Floats:
        rows = iter(coefficients)
        return floats(_horner(lambda: next(rows).take(index, mode="wrap"), offsets, self._degree))

    def _build(self, keys: NDArray[np.int32]) -> tuple[NDArray[np.int32], Singles]:
        with self._lock:
            directory, coefficients = self._built[0].copy(), [self._built[1]]
            count, length = self._cells[0], self._cells[1] + 2
            keys = keys[directory.take(keys) < 0]
            for tile in np.unique((np.transpose(np.unravel_index(keys, directory.shape)) - 1) // count, axis=0):
                block = directory[tuple(slice(1 + start, 1 + start + count) for start in tile * count)]
                block[...] = 0
                if (fitted := self._tile(tile + self._span[0])) is not None:
                    first = sum(part.shape[1] for part in coefficients)
                    block += first + length * np.arange(block.size, dtype=np.int32).reshape(block.shape)
                    coefficients.append(fitted)
            self._built = directory, np.concatenate(coefficients, axis=1)
            return self._built

    def _tile(self, corner: Indices) -> Singles | None:
        """Returns the coefficients (terms, cells) of the tile that starts at `corner`, or None if they fail the
        check.
        """
        nodes, cells = ([pair[0]] * self._dimensions + [pair[1]] for pair in (self._nodes, self._cells))

        def exact(*places: Floats) -> Floats:
            along = (start + place for start, place in zip(corner, places, strict=False))
            return self._exact(REACH * (2 * places[-1] - 1), *along)

        values = exact(*np.meshgrid(*((chebpts1(count) + 1) / 2 for count in nodes), indexing="ij"))
        within = chebpts1(self._degree + 1) / 2
        for count, parts in zip(nodes, cells, strict=True):
            points = (np.arange(parts)[:, None] + 0.5 + within) / parts
            values = np.tensordot(values, resampler(count, 2 * points - 1), (0, -1))
        values = values.transpose([*range(1, values.ndim, 2), *range(0, values.ndim, 2)])
        grid = floats(list(product(within, repeat=len(cells))))
        fit = np.linalg.pinv(np.prod(grid[:, None] ** np.array(self._powers), axis=-1))
        rows = (fit @ values.reshape(len(grid), -1)).astype(np.float32).reshape(len(fit), -1, cells[-1])
        fitted = np.pad(rows, ((0, 0), (0, 0), (1, 1)), constant_values=np.nan).reshape(len(fit), -1)

        # Errors are greatest in the corners of cells, and of tiles.
        random = np.random.Generator(np.random.PCG64(0))
        picks = [random.integers(-1, parts + 1, 400).clip(0, parts - 1) for parts in cells]
        offsets = random.choice([-0.5, 0.5], (len(cells), 400))
        index = np.ravel_multi_index((*picks[:-1], picks[-1] + 1), (*cells[:-1], cells[-1] + 2))
        found = self._evaluate(fitted, np.asarray(index), list(offsets.astype(np.float32)))
        true = exact(*((np.array(picks) + 0.5 + offsets) / np.array(cells)[:, None]))
        return fitted if np.all(abs(found - true) <= self._tolerance * np.maximum(abs(true), 1)) else None


def _split(x: Floats, start: float, density: float, count: int) -> tuple[NDArray[np.int32], Singles]:
    """Returns the cell that holds `x` (1 to `count`, or the blank on either side) and the offset from its middle."""
    place = x * density
    place += 0.5 - start * density
    cell = np.rint(place)
    place -= cell
    return cell.astype(np.int32).clip(0, count + 1), place.astype(np.float32)
