"""Executes a list of steps, and tracks undefined values at almost no cost while there are none."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_streams import CUBE, Block

Receiver = Callable[[Node, NDArray], None]


@dataclass(eq=False, slots=True)
class Step:
    """Evaluates one node."""

    node: Node
    inputs: tuple[Node, ...]
    frees: tuple[Node, ...] = ()
    """Values that no later step needs."""
    spare: int | None = None
    """The input whose array this step may write its result into."""

    def bind(self, block: Block) -> Callable[..., NDArray]:
        function = self.node.op.bind(block)
        if self.spare is None or block.point:
            return function
        return partial(_in_place, function, self.spare)


def _in_place(ufunc: Callable[..., NDArray], spare: int, *values: NDArray) -> NDArray:
    target, other = values[spare], values[spare - 1]
    if target.ndim and (other.shape == target.shape or other.shape == target.shape[target.ndim - other.ndim :]):
        return ufunc(*values, out=target)
    return ufunc(*values)


def plan_array_reuse(steps: Sequence[Any], kept: Iterable[Node]) -> None:
    """Lets each step free what it is the last to need, so that a few arrays stay in the processor's cache."""
    needed = set(kept)
    for step in reversed(steps):
        own = (step.node,) if isinstance(step, Step) else step.outputs
        step.frees = tuple(node for node in {*step.inputs, *own} if node not in needed and node.random)
        needed.update(step.inputs)
    plain = [step for step in steps if isinstance(step, Step) and step.node.op.in_place]
    # An array may be overwritten only if it was made here, and nothing that could keep a view of it has seen it.
    private = {step.node for step in steps if isinstance(step, Step) and step.node.op.owns_output}
    private.difference_update(*(step.inputs for step in set(steps).difference(plain)))
    for step in plain:
        step.spare = next((n for n, node in enumerate(step.inputs) if node in private and node in step.frees), None)


class Frame:
    """Holds the values of one block, on one thread."""

    def __init__(self, block: Block, watched: frozenset[Node], receivers: Mapping[Node, Receiver]) -> None:
        self.block, self._watched, self._receivers = block, watched, receivers
        self.values: dict[Node, Any] = {}
        self.tainted: set[Node] = set()
        """Those of `values` that may hold NaN."""
        self.undefined: dict[Node, NDArray[np.bool_]] = {}
        """For each watched node that is undefined somewhere, in which scenarios."""
        self.flagged = False
        """Whether the result of the present step must be looked at."""

    @contextmanager
    def flags(self) -> Iterator[None]:
        """Traps overflow and invalid operations, which saves looking at every result."""
        with np.errstate(call=self.suspect, divide="call", over="call", invalid="call", under="ignore"):
            # NumPy copies rows shorter than its buffer before it works on them. Leaving `errstate` restores the size.
            np.setbufsize(CUBE // 16 * 16)
            yield

    def suspect(self, *_: object) -> None:
        self.flagged = True

    def run(self, steps: Iterable[tuple[Step, Callable[..., NDArray]]]) -> None:
        values, tainted, receivers = self.values, self.tainted, self._receivers
        for step, function in steps:
            node = step.node
            arguments = [values[each] for each in step.inputs]
            result = function(*arguments)
            if self.flagged or node.op.unchecked or (tainted and not tainted.isdisjoint(step.inputs)):
                result, undefined = node.op.mask_nonfinite(result, arguments)
                self.flagged = False
                self.put(node, result, undefined)
            else:
                values[node] = result
                if tainted:
                    tainted.discard(node)
                if node in receivers:
                    receivers[node](node, result)
            for each in step.frees:
                del values[each]

    def put(self, node: Node, value: NDArray, undefined: bool) -> None:
        self.values[node] = value
        if node in self._receivers:
            self._receivers[node](node, value)
        if not undefined:
            self.tainted.discard(node)
            return
        self.tainted.add(node)
        self.note_undefined(node, value)

    def note_undefined(self, node: Node, value: NDArray) -> None:
        """`value` is the node's, or one position of it."""
        if node in self._watched:
            where = np.isnan(value)
            where = where.reshape(-1, where.shape[-1] if where.ndim else 1).any(axis=0)
            self.undefined[node] = self.undefined.get(node, np.zeros(len(self.block), bool)) | where
