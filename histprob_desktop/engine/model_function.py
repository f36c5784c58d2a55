"""A model as a pure function of the normal scores of its random leaves."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import Source
from histprob_desktop.engine.graph.random_streams import Block, Leaf
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.recurrence_scan import Scan
from histprob_desktop.engine.running.step_scheduler import Program

_CALL_COST = 4000
"""The interpreter's share of one step, in the units of `ModelFunction.cost`."""


def random_ancestors(nodes: Iterable[Node]) -> list[Node]:
    """Returns the random nodes among `nodes` and all that they depend on, each after its inputs."""
    return [node for node in topological_order(nodes, lambda node: node.inputs if node.random else ()) if node.random]


class Coordinates:
    """Gives each cell of each random leaf behind some nodes a row in an array of normal scores."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.rows: dict[Leaf, slice] = {}
        self.sources: dict[Leaf, Node] = {}
        self.size = 0
        for node in random_ancestors(nodes):
            if isinstance(node.op, Source) and node.op.leaf not in self.rows:
                self.sources[node.op.leaf] = node
                self.rows[node.op.leaf] = slice(self.size, self.size + node.cells)
                self.size += node.cells

    def block(self, scores: Floats) -> Block:
        """Returns a block whose scenarios are the columns of `scores`."""
        rows = self.rows
        return Block(0, 0, scores.shape[1], scores=lambda leaf: scores[rows[leaf]] if leaf in rows else None)


class ModelFunction:
    """Evaluates `outputs` in batches, for given normal scores or for a block of scenarios.

    Undefined values come back as NaN. The values of the `given` nodes are supplied, and what lies behind them is not
    worked out. Safe to use from several threads.
    """

    def __init__(
        self,
        outputs: Sequence[Node],
        given: Collection[Node] = (),
        coordinates: Coordinates | None = None,
        *,
        short_blocks: bool = False,
    ) -> None:
        """`coordinates` may be those of a larger part of the same plan. See `Program` for `short_blocks`."""
        self.outputs, self._coordinates = tuple(outputs), coordinates
        self._program = Program(outputs, given=given, short_blocks=short_blocks)
        self.given = self._program.given
        """Those of the `given` nodes that it needs."""
        self.peak_cells = self._program.peak_cells
        """The most values that one scenario needs at once."""

    @cached_property
    def coordinates(self) -> Coordinates:
        return self._coordinates or Coordinates(self.outputs)

    @cached_property
    def width(self) -> int:
        """The most values of one scenario that a step works on."""
        return self._program.width

    @cached_property
    def _costs(self) -> tuple[int, int]:
        steps = self._program.steps
        calls = sum(len(step.schedule.calls) // 2 if isinstance(step, Scan) else step.node.op.scratch for step in steps)
        return calls, sum(max(node.cells, node.op.work) * node.op.scratch for node in self._program.nodes)

    @property
    def work(self) -> int:
        """The arithmetic that one scenario needs, with the interpreter's share in a large batch."""
        return sum(max(node.cells, node.op.work) * node.op.scratch + 2 for node in self._program.nodes)

    def cost(self, scenarios: int) -> int:
        """Estimates the work of one batch, very roughly in nanoseconds, and alike on every machine."""
        calls, values = self._costs
        return _CALL_COST * (calls + 5) + values * scenarios

    def __call__(self, scores: Floats) -> list[Floats]:
        """Returns each output as (cells, scenarios), for `scores` shaped (coordinates, scenarios)."""
        values = self.run(self.coordinates.block(scores))
        return [node.flat(values[node], scores.shape[1]) for node in self.outputs]

    def run(
        self, block: Block, given: Mapping[Node, NDArray] | None = None, sound: Collection[Node] = ()
    ) -> dict[Node, NDArray]:
        """Returns the outputs laid out along their axes, so that they can be given to another function.

        The given values that are `sound` are not searched for NaN.
        """
        values = self._program.run(block, given and {node: given[node] for node in self.given}, sound=sound).values
        return {node: np.asarray(values[node]) for node in self.outputs}

    def downstream_of(self, changed: Collection[Node]) -> "ModelFunction":
        """Returns a function that works out only what depends on the `changed` nodes.

        Its `given` are those nodes, and the random values that do not depend on them but that it needs. A changed node
        that is worked out along a recurrence must be among this function's `given`.
        """
        part = ModelFunction((), coordinates=self._coordinates)
        part._program = self._program.downstream_of(changed)
        part.outputs, part.given, part.peak_cells = self.outputs, part._program.given, self.peak_cells
        return part
