"""Finds which coordinates each cell of a node can depend on, and which coordinates can therefore move at once.

A set of coordinates is a Python integer with a bit for each. The answer errs only towards dependence.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.axis_ops import Assemble, At, Take, gather
from histprob_desktop.engine.graph.elementwise_ops import Choose
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, shape_of
from histprob_desktop.engine.graph.random_ops import Quantile, Source
from histprob_desktop.engine.model_function import Coordinates, random_ancestors

_NOTHING = np.zeros((), object)


def members(bits: int) -> Iterator[int]:
    """Yields the numbers in a set, from the highest down."""
    while bits:
        yield (highest := bits.bit_length() - 1)
        bits ^= 1 << highest


def dependence(nodes: Sequence[Node], coordinates: Coordinates) -> list[list[int]]:
    """Returns, for each cell of each node, the set of coordinates that it may depend on."""
    sets: dict[Node, NDArray] = {}
    for node in random_ancestors(nodes):
        if node in sets:
            continue
        if node.loop:
            inside = set(node.loop.nodes)
            outer = (sets.get(each, _NOTHING) for member in inside for each in member.inputs if each not in inside)
            sets |= dict.fromkeys(inside, _boxed(reduce(or_, (reduce(or_, each.flat, 0) for each in outer), 0)))
        else:
            sets[node] = _sets_of(node, [sets.get(each, _NOTHING) for each in node.inputs], coordinates)
    return [node.flat(sets.get(node, _NOTHING))[:, 0].tolist() for node in nodes]


def _boxed(value: object) -> NDArray:
    return np.asarray(value, object)


def _sets_of(node: Node, inputs: list[NDArray], coordinates: Coordinates) -> NDArray:
    op = node.op
    if isinstance(op, Source):
        rows = coordinates.rows[op.leaf]
        return _boxed([1 << row for row in range(rows.start, rows.stop)]).reshape(shape_of(node.axes, 1))
    if isinstance(op, At):
        return op.axis.at(inputs[0], op.index)
    if isinstance(op, Assemble):
        return op.assemble(object, *inputs)
    if isinstance(op, Take) and _is_known(index := node.inputs[1]):
        return gather(inputs[0], op.axis, index.value)
    if isinstance(op, Choose) and _is_known(condition := node.inputs[0]):
        return np.where(condition.value != 0, inputs[1], inputs[2])
    mixed = set(() if isinstance(op, Quantile) else op.mixed_axes)
    found = _NOTHING
    for each, sets in zip(node.inputs, inputs, strict=True):
        found = _boxed(found | _merged(sets, mixed | set(each.axes).difference(node.axes)))
    return found


def _is_known(node: Node) -> bool:
    return not (node.random or node.undefined)


def _merged(sets: NDArray, axes: Iterable[ArrayAxis]) -> NDArray:
    for axis in axes:
        if sets.ndim >= -axis.slot:
            sets = np.bitwise_or.reduce(sets, axis.slot, keepdims=True)
    return sets


def colour(factors_of: Sequence[int], coordinates: Iterable[int]) -> list[list[int]]:
    """Groups coordinates so that no two in a group share a factor, by greedy colouring, the least connected first.

    `factors_of` holds each coordinate's set of factors.
    """
    groups: list[list[int]] = []
    taken: list[int] = []
    for coordinate in sorted(coordinates, key=lambda each: factors_of[each].bit_count()):
        factors = factors_of[coordinate]
        number = next((n for n, used in enumerate(taken) if not used & factors), len(taken))
        if number == len(taken):
            groups.append([])
            taken.append(0)
        groups[number].append(coordinate)
        taken[number] |= factors
    return groups


def transposed(sets: Sequence[int], size: int) -> list[int]:
    """Turns each factor's set of coordinates into each coordinate's set of factors."""
    found = [0] * size
    for number, bits in enumerate(sets):
        for coordinate in members(bits):
            found[coordinate] |= 1 << number
    return found
