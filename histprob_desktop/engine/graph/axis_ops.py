"""Operations along an axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.elementwise_ops import quoted, undefined
from histprob_desktop.engine.graph.nodes import (
    ArrayAxis,
    Axes,
    Cell,
    Node,
    Op,
    element,
    first_undefined,
    gaps_of,
    squeeze_leading,
)


class Reduce(Op):
    """Sums or otherwise reduces a value along some axes."""

    def __init__(self, function: np.ufunc, axes: Axes) -> None:
        self.function, self.mixed_axes, self.key = function, axes, (function.__name__, axes)

    def compute(self, value: NDArray) -> NDArray:
        for axis in self.mixed_axes:
            value = axis.spread(value)
        return squeeze_leading(self.function.reduce(value, tuple(axis.slot for axis in self.mixed_axes), keepdims=True))


class Cumulative(Op):
    """Computes the running total along an axis."""

    def __init__(self, axis: ArrayAxis) -> None:
        self.axis, self.mixed_axes, self.key = axis, (axis,), axis

    def compute(self, value: NDArray) -> NDArray:
        total = np.array(self.axis.spread(value))
        if total.shape[-1] == 1:
            return np.cumsum(total, self.axis.slot)
        # np.cumsum strides across the scenarios, and is several times slower than this.
        positions = np.moveaxis(total, self.axis.slot, 0)
        for index in range(1, len(positions)):
            positions[index] += positions[index - 1]
        return total


class At(Op):
    """Picks one position that is known at compile time."""

    def __init__(self, axis: ArrayAxis, index: int) -> None:
        self.axis, self.index, self.mixed_axes, self.key = axis, index, (axis,), (axis, index)

    def compute(self, value: NDArray) -> NDArray:
        return self.axis.at(value, self.index)

    def gaps(self, inputs: Sequence[Node]) -> NDArray[np.bool_]:
        return self.compute(gaps_of(inputs[0]))

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell]:
        return 0, {**cell, self.axis.slot: self.index}


def gather(value: NDArray, axis: ArrayAxis, index: NDArray) -> NDArray:
    """Returns `value` at the positions `index`, which broadcasts with it along every other dimension."""
    value = np.ascontiguousarray(axis.spread(value))
    if index.shape[-1:] == (1,) and value.size == axis.size * value.shape[-1] > axis.size:
        return value.reshape(axis.size, -1).take(index[..., 0].astype(np.intp), 0)  # Whole rows of scenarios.
    slot_stride = value.strides[axis.slot] // value.itemsize
    flat: Any = index.astype(np.intp) * slot_stride
    for dimension in range(-value.ndim, 0):
        if dimension != axis.slot and value.shape[dimension] > 1:
            offsets = np.arange(value.shape[dimension]) * (value.strides[dimension] // value.itemsize)
            flat = flat + offsets.reshape(-1, *(1,) * (-dimension - 1))
    return np.asarray(value.take(flat), dtype=value.dtype)


class Take(Op):
    """Picks positions of its first input. The second gives them, counted from 0, and may vary by row or scenario."""

    scratch = 3

    def __init__(self, axis: ArrayAxis) -> None:
        self.axis, self.mixed_axes, self.key = axis, (axis,), axis

    def compute(self, value: NDArray, index: NDArray) -> NDArray:
        missing = np.isnan(index)
        if not missing.any():
            return gather(value, self.axis, index)
        found = gather(value, self.axis, np.where(missing, 0, index))
        return np.where(missing, "" if found.dtype == object else np.nan, found)

    def gaps(self, inputs: Sequence[Node]) -> NDArray[np.bool_] | None:
        value, index = inputs
        if index.random or value.gaps is None:
            return index.gaps
        return gaps_of(index) | (self.compute(value.gaps, index.value) == 1)

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell]:
        index = element(values[1], cell)
        return (1, cell) if np.isnan(index) else (0, {**cell, self.axis.slot: int(index)})


class Assemble(Op):
    """Builds a column from the first input, with each further input put in one of `rows`."""

    def __init__(self, axis: ArrayAxis, rows: Sequence[int]) -> None:
        self.axis, self.mixed_axes, self.key = axis, (axis,), (axis, tuple(rows))
        self.rows = {row: number for number, row in enumerate(rows, 1)}

    def compute(self, *values: NDArray) -> NDArray:
        return self.assemble(np.float64, *values)

    def assemble(self, dtype: type, base: NDArray, *cells: NDArray) -> NDArray:
        base = self.axis.spread(base)
        column: NDArray = np.empty(np.broadcast_shapes(base.shape, *{np.shape(cell) for cell in cells}), dtype)
        if len(cells) < self.axis.size:
            column[...] = base
        for row, cell in zip(self.rows, cells, strict=True):
            self.axis.at(column, row)[...] = cell
        return column

    def gaps(self, inputs: Sequence[Node]) -> NDArray[np.bool_]:
        return self.compute(*map(gaps_of, inputs)) == 1

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell]:
        return self.rows.get(cell.get(self.axis.slot, 0), 0), cell


class Previous(Op):
    """Lags its first input by the second. The third holds before the axis begins, and is NaN if nothing does."""

    scratch = 3

    def __init__(self, axis: ArrayAxis) -> None:
        self.axis, self.mixed_axes, self.key = axis, (axis,), axis

    def compute(self, value: NDArray, steps: NDArray, before: NDArray) -> NDArray:
        return self.reach(value, self.axis.lay(np.arange(self.axis.size)), steps, before, least=0)

    def reach(self, history: NDArray, position: Any, steps: NDArray, before: NDArray, least: int) -> NDArray:
        valid = (steps >= least) & (steps == np.floor(steps))
        index = position - (steps if valid.all() else np.where(valid, steps, np.inf))
        if index.min() >= 0:
            return gather(history, self.axis, np.asarray(index))
        result = np.where(index < 0, before, gather(history, self.axis, np.asarray(np.maximum(index, 0))))
        return result if valid.all() else np.where(valid, result, undefined())

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell] | None:
        steps = element(values[1], cell)
        if np.isnan(steps):
            return 1, cell
        if steps < 1 or steps % 1:
            return None
        index = cell.get(self.axis.slot, 0) - int(steps)
        if index < 0:
            return (2, cell) if np.ndim(values[2]) else None
        found = first_undefined(values[0], {**cell, self.axis.slot: index})
        return None if found is None else (0, found)

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        steps = element(values[1], cell)
        if steps < 1 or steps % 1:
            return f"previous needs a whole number of steps, 1 or more, but gets {quoted(steps)}. Use round(…)."
        return (
            f"previous reaches back before {self.axis.dimension.labels[0]}, where {self.axis.name} begins. "
            "Say what holds until then, as in previous(x, before=0), or put it in evolve(…)."
        )


class ForwardReference(Op):
    """Stands for a variable of a recurrence that is still being compiled, which later becomes its input."""

    random = True

    def __init__(self, key: object) -> None:
        self.key = key

    def compute(self, value: NDArray) -> NDArray:
        return value


class Rearranged(Op):
    """Passes on its second input, a quicker form of its first. A scan works out the first only to explain a fault."""

    def compute(self, written: NDArray, quicker: NDArray) -> NDArray:
        return quicker


def can_scan(node: Node, axis: ArrayAxis) -> bool:
    """Says whether `node` can be worked out along `axis` one position after another."""
    return axis in node.axes and (axis not in node.op.mixed_axes or isinstance(node.op, Previous | Cumulative))
