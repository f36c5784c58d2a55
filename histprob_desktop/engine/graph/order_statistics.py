"""Operations that sort the values along some axes within each scenario."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.nodes import Axes, Cell, Op, squeeze_leading
from histprob_desktop.engine.result_types import Floats

_IN_CACHE = 1 << 15


class SortedLines(Op):
    """Applies `function` to its first two inputs, each arranged with one line for each cell of the other axes.

    The result has a value for each line, or with `elementwise` for each element. A third input, such as a level, may
    lie over other axes, and is passed on with the number of each of its elements' lines.
    """

    unchecked = True
    scratch = 3

    def __init__(self, function: Callable[..., Floats], axes: Axes, cause: str = "", elementwise: bool = False) -> None:
        self._function, self._cause, self._elementwise = function, cause, elementwise
        self.mixed_axes, self.key = axes, (function.__name__, axes)

    def compute(self, *values: NDArray) -> NDArray:
        """Works on a few scenarios at a time, which stay in the processor's cache."""
        shape = np.broadcast_shapes((1,), *map(np.shape, values))
        step = max(1, _IN_CACHE // max(prod(np.shape(each)[:-1]) for each in values))
        if shape[-1] <= step:
            return self._compute(*values)
        cuts = (slice(start, min(start + step, shape[-1])) for start in range(0, shape[-1], step))
        parts = [
            self._compute(*(each[..., cut] if np.shape(each)[-1:] == shape[-1:] else each for each in values))
            for cut in cuts
        ]
        return np.concatenate([np.atleast_1d(part) for part in parts], axis=-1)

    def _compute(self, first: NDArray, second: NDArray, *levels: NDArray) -> NDArray:
        slots, size = [axis.slot for axis in self.mixed_axes], prod(axis.size for axis in self.mixed_axes)
        for axis in self.mixed_axes:
            first = axis.spread(first)
        ends = range(-len(slots), 0)
        moved = [np.moveaxis(each, slots, ends) for each in np.broadcast_arrays(first, second)]
        lines = [np.ascontiguousarray(each).reshape(-1, size) for each in moved]
        shape = np.moveaxis(np.empty(moved[0].shape[: -len(slots)] + (1,) * len(slots)), ends, slots).shape
        numbers = np.arange(len(lines[0])).reshape(shape)
        with np.errstate(all="ignore"):
            # Sorting hides NaN, so it is passed on by hand.
            undefined = 0 * (lines[0].sum(axis=1) + lines[1].sum(axis=1))[numbers]
            result = self._function(*lines, *((numbers, *levels) if levels else ()))
        if self._elementwise:
            result = np.moveaxis(result.reshape(moved[0].shape), ends, slots)
        return squeeze_leading((result if levels or self._elementwise else result[numbers]) + undefined)

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        return self._cause or super().explain(values, cell)


def quantile(values: Floats, kept: Floats, line: NDArray, level: Floats) -> Floats:
    """Interpolates between the kept values in order (definition 7 of Hyndman and Fan 1996)."""
    ordered, last = np.where(kept != 0, values, np.inf), np.count_nonzero(kept, axis=1)[line] - 1
    ordered.sort(axis=1)
    position = np.nan_to_num(level) * last
    below = position.astype(np.intp)
    low, high = ordered[line, below], ordered[line, np.minimum(below + 1, last)]
    return low + (high - low) * (position - below) + 0 * level


def total_up_to(values: Floats, keys: Floats) -> Floats:
    """Returns for each element the sum of the values whose keys are no greater than its own."""
    order, size = _order(keys), keys.shape[1]
    ranked, totals = keys.take(order), values.take(order).cumsum(axis=1)
    if (tied := ranked[:, :-1] == ranked[:, 1:]).any():
        last = np.where(np.pad(tied, ((0, 0), (0, 1))), size, np.arange(size))
        totals = np.take_along_axis(totals, np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1], axis=1)
    result = np.empty(totals.shape)
    result.put(order, totals)
    return result


def rank(values: Floats, kept: Floats) -> Floats:
    """Returns ranks from 1 for the least, with ties sharing their mean rank, and 0 for what is not kept."""
    below = kept.sum(axis=1, keepdims=True) - total_up_to(kept, -values)
    return (below + 1 + total_up_to(kept, values)) / 2 * kept


def _order(keys: Floats) -> NDArray[np.intp]:
    """Returns the indices into the flattened lines that sort each line."""
    return np.argsort(keys, axis=1) + np.arange(0, keys.size, keys.shape[1])[:, None]


def _poorest_first(incomes: Floats, people: Floats) -> tuple[Floats, Floats]:
    """Returns the size of each class and all its income, from the poorest up."""
    if (people == people[:, :1]).all():
        return people, people * np.sort(incomes, axis=1)
    order = _order(incomes)
    return people.take(order), (people * incomes).take(order)


def gini(incomes: Floats, people: Floats) -> Floats:
    """Returns twice the area between the Lorenz curve and the line of equality."""
    people, held = _poorest_first(incomes, people)
    earned = held.cumsum(axis=1)
    return np.maximum(1 - np.vecdot(people, 2 * earned - held) / (people.sum(axis=1) * earned[:, -1]), 0)


def lorenz(incomes: Floats, people: Floats, line: NDArray, share: Floats) -> Floats:
    """Returns the share of income that the poorest `share` of people hold."""
    running = (np.pad(each.cumsum(axis=1), ((0, 0), (1, 0))) for each in _poorest_first(incomes, people))
    counted, earned = (each / each[:, -1:] for each in running)
    # With the lines laid end to end, one search serves them all.
    apart = np.nan_to_num(counted) + 2 * np.arange(len(counted))[:, None]
    return np.interp(share + 2 * line, apart.ravel(), earned.ravel()) + 0 * earned[line, -1]
