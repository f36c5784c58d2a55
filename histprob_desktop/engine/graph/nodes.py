"""Nodes, and the layout of their values.

A value is an array whose last dimension is the scenarios. Each axis of the model has a dimension of its own, counted
from the right, so values line up by broadcasting. Any dimension may have length 1, or be missing on the left, where
the value does not vary along it. NaN means "undefined"; infinities never travel.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from hashlib import blake2b
from math import inf, isfinite, prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.random_streams import Block, Stream
from histprob_desktop.engine.result_types import Dimension, Floats
from histprob_desktop.problems import Place, Span

Cell = Mapping[int, int]
"""One element of a value: an index for each dimension, by its number counted from the right."""
Kind = Literal["number", "event", "text", "date"]
_ALL_MOMENTS = np.broadcast_to(inf, ())


@dataclass(frozen=True, eq=False)
class ArrayAxis:
    """An axis or table of the model, with the array dimension that it occupies."""

    dimension: Dimension
    slot: int
    """Its dimension in every value: -2 or less."""
    rows: Mapping[str, int] = field(default_factory=dict)
    """For a table with a key, the row of each folded key."""

    @property
    def name(self) -> str:
        return self.dimension.name

    @property
    def size(self) -> int:
        return len(self.dimension)

    def __repr__(self) -> str:
        return f"Axis({self.slot}, {self.size})"

    def lay(self, values: NDArray) -> NDArray:
        """Reshapes one value for each position so that they lie along this axis."""
        return values.reshape(-1, *(1,) * (-self.slot - 1))

    def spread(self, value: NDArray) -> NDArray:
        """Broadcasts `value` to this axis's full length."""
        shape = [1] * (-self.slot - np.ndim(value)) + list(np.shape(value))
        shape[self.slot] = self.size
        return value if np.shape(value) == tuple(shape) else np.broadcast_to(value, shape)

    def at(self, value: NDArray, index: int) -> NDArray:
        """Returns `value` at one position."""
        if value.ndim < -self.slot or value.shape[self.slot] == 1:
            return squeeze_leading(value)
        if value.ndim == -self.slot:
            return squeeze_leading(value[index])
        where: Any = (slice(None),) * (value.ndim + self.slot) + (slice(index, index + 1),)
        return squeeze_leading(value[where])


Axes = tuple[ArrayAxis, ...]


def union_axes(*groups: Iterable[ArrayAxis]) -> Axes:
    found = {axis for group in groups for axis in group}
    return tuple(sorted(found, key=lambda axis: axis.slot) if len(found) > 1 else found)


def axes_without(axes: Axes, gone: Iterable[ArrayAxis]) -> Axes:
    return tuple(axis for axis in axes if axis not in set(gone))


def shape_of(axes: Iterable[ArrayAxis], scenarios: int) -> tuple[int, ...]:
    sizes = {axis.slot: axis.size for axis in axes}
    return (*(sizes.get(slot, 1) for slot in range(min(sizes, default=-1), -1)), scenarios)


def squeeze_leading(value: NDArray) -> NDArray:
    """Drops leading dimensions of length 1, which would keep NumPy off its quickest path."""
    while value.ndim and value.shape[0] == 1:
        value = value[0, ...]
    return value


def element(value: NDArray, cell: Cell) -> float:
    shape = np.shape(value)
    return float(np.asarray(value)[tuple(cell.get(d, 0) if shape[d] > 1 else 0 for d in range(-len(shape), 0))])


def first_undefined(value: NDArray, cell: Cell) -> Cell | None:
    """Returns the first undefined element of `value` among those that agree with `cell`."""
    value = np.asarray(value)
    fixed = [d for d in range(-value.ndim, 0) if d in cell and value.shape[d] > 1]
    part = value[tuple(slice(cell[d], cell[d] + 1) if d in fixed else slice(None) for d in range(-value.ndim, 0))]
    found = np.argwhere(np.isnan(part))
    return {d: int(found[0][d]) for d in range(-value.ndim, 0)} | dict(cell) if len(found) else None


class Op:
    """What a node computes from its inputs' values."""

    key: object = None
    """With the inputs, its repr settles the value."""
    random = False
    mixed_axes: Axes = ()
    """The axes along which it mixes positions, and so cannot be worked out one position at a time."""
    swallows_nan = False
    """Whether it could turn an undefined input into a number, so that the result must be masked."""
    unchecked = False
    """Whether it can give NaN or an infinity without raising a floating-point flag."""
    owns_output = False
    """Whether its result is an array of its own."""
    in_place = False
    """Whether it is a ufunc that may write over an input: one that keeps NaN as NaN."""
    scratch = 1
    """How many arrays the size of its result it holds while it works."""
    work = 0
    """How many values it goes through in each scenario, where its result does not show that."""
    remedies: tuple[tuple[str, str], ...] = ()
    """For an undefined result of a call, each button's label and the argument that it adds to the call."""

    def compute(self, *values: Any) -> NDArray:
        raise NotImplementedError

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return self.compute

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell] | None:
        """Returns the input and element that make this element undefined, or None if the cause lies here."""
        moved = {axis.slot for axis in self.mixed_axes}
        shared = {slot: index for slot, index in cell.items() if slot not in moved}
        for number, value in enumerate(values):
            if np.asarray(value).dtype != object and (found := first_undefined(value, shared)) is not None:
                return number, found
        return None

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        """Returns the cause and the remedy, where the cause lies here."""
        return "The result is too large to work with. Check the units and the size of the values that go into it."

    def gaps(self, inputs: Sequence["Node"]) -> NDArray[np.bool_] | None:
        """Returns where the result lacks a value because of empty cells, given that some input does."""
        gaps = reduce(np.logical_or, (node.gaps for node in inputs if node.gaps is not None))
        mixed = any(gaps.ndim >= -axis.slot and gaps.shape[axis.slot] > 1 for axis in self.mixed_axes)
        return None if mixed else gaps

    def mask_nonfinite(self, result: NDArray, values: Sequence[NDArray]) -> tuple[NDArray, bool]:
        """Returns `result` with NaN wherever it is undefined, and whether it is so anywhere."""
        defined = np.isfinite(result)
        if self.swallows_nan:
            for value in values:
                defined = defined & ~np.isnan(value)
        return (result, False) if defined.all() else (np.where(defined, result, np.nan), True)


@dataclass(frozen=True)
class Site:
    """A formula's place in the document."""

    where: str
    place: Place = ()
    stream: Stream = ()


@dataclass(eq=False)
class Loop:
    """Nodes that feed each other from one position of `axis` to the next, in the order in which to work them out."""

    axis: ArrayAxis
    nodes: list["Node"]


class Node:
    """An operation applied to input nodes, identified by a digest of all that it depends on."""

    def __init__(
        self,
        op: Op,
        inputs: Sequence["Node"],
        site: Site,
        span: Span | None = None,
        axes: Axes | None = None,
        kind: Kind = "number",
    ) -> None:
        self.op, self.inputs, self.site, self.span, self.kind = op, tuple(inputs), site, span, kind
        self.axes: Axes = union_axes(*[node.axes for node in inputs]) if axes is None else axes
        self.cells = prod(axis.size for axis in self.axes) if self.axes else 1
        identity, random, has_gaps = [repr((type(op).__name__, op.key, self.axes)).encode()], op.random, False
        for node in inputs:
            identity.append(node.key)
            random, has_gaps = random or node.random, has_gaps or node.gaps is not None
        self.random: bool = random
        """Whether it must be worked out in the run; other nodes have their `value` from the start."""
        self.key: bytes = digest(b"".join(identity))
        """Equal keys mean equal values, also between one plan and the next."""
        self.value: Any = None
        self.undefined = False
        """Whether `value` has undefined elements."""
        gaps = op.gaps(inputs) if has_gaps else None
        self.gaps: NDArray[np.bool_] | None = gaps if gaps is not None and gaps.any() else None
        """Where it has no value because a cell is empty, if anywhere. Laid out as a fixed value is."""
        self.loop: Loop | None = None
        self.moments: Floats = _ALL_MOMENTS
        """Moments below this order exist, as far as is known. Laid out as a value is."""

    def fold_constant(self) -> None:
        """Work out the value of a node that is the same in every scenario."""
        values = [node.value for node in self.inputs]
        with np.errstate(all="ignore"):
            result = np.asarray(self.op.compute(*values))
            is_sound = result.dtype == object or (not values and not result.ndim and isfinite(result))
            self.value, self.undefined = (result, False) if is_sound else self.op.mask_nonfinite(result, values)

    def flat(self, value: NDArray, scenarios: int = 1) -> Floats:
        """Returns a value of this node as (cells, scenarios)."""
        value = np.asarray(value)
        if value.size != self.cells * scenarios:
            value = np.broadcast_to(squeeze_leading(value), shape_of(self.axes, scenarios))
        value = value.reshape(self.cells, scenarios)
        value.flags.writeable = False
        return value


def gaps_of(node: Node) -> NDArray[np.bool_]:
    return np.asarray(False) if node.gaps is None else node.gaps


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
