"""Evaluates scenarios with some of their inputs taken from other scenarios, as pick-freeze estimators need."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.axis_ops import Reduce
from histprob_desktop.engine.graph.elementwise_ops import Apply
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import SelectRow, is_log_zero
from histprob_desktop.engine.graph.random_streams import CUBE, SMALLEST_BLOCK, Block
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.plan import Belief, Plan
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.parallel_blocks import (
    ALL_BLOCKS_BYTES,
    BLOCK_BYTES,
    Scenarios,
    ordered_map,
    single_threaded_blas,
)
from histprob_desktop.task_context import TaskContext

__all__ = [
    "CUBE",
    "SMALLEST_BLOCK",
    "Base",
    "Node",
    "Swap",
    "SwapFunction",
    "Values",
    "average",
    "is_log_zero",
    "own_nodes",
]

T = TypeVar("T")
Values = Mapping[Node, NDArray]

_LONGEST_BLOCK = 25_000


class Base(NamedTuple):
    """Holds a block, and what the swaps need of its own scenarios."""

    block: Block
    values: Values
    sound: frozenset[Node]
    """Those of `values` that hold no NaN."""


def own_nodes(belief: Belief) -> tuple[Node, ...]:
    """Returns the nodes that hold what a belief adds to its parameters: its value, if they are fixed."""
    fixed = all(node in belief.sources for node in belief.node.inputs if node.random)
    return (belief.node,) if fixed else belief.sources


def average(value: Node) -> Node:
    """Returns a node for the mean of `value` over its axes."""
    if not value.axes:
        return value
    total = Node(Reduce(np.add, value.axes), [value], value.site, axes=())
    return Node(Apply(f"divide by {value.cells}", lambda summed: summed / value.cells), [total], value.site)


@dataclass(frozen=True, eq=False)
class Swap:
    """Names the nodes that one scenario takes over from another."""

    nodes: tuple[Node, ...]
    pulls: Mapping[Node, tuple[list[int], Floats]] = field(default_factory=dict)
    """For correlated scores: the rows that are taken over, and the regression of all rows on those."""

    @classmethod
    def of_part(cls, beliefs: Iterable[Belief], plan: Plan) -> "Swap":
        """Swaps some of a correlated set. The rest keep only the part of their scores that these do not tell."""
        nodes: list[Node] = []
        names: dict[Node, list[str]] = defaultdict(list)
        for belief in beliefs:
            if isinstance(belief.sources[0].op, SelectRow):
                names[belief.sources[0].inputs[0]].append(belief.name)
            else:
                nodes += own_nodes(belief)
        pulls = {}
        for mixed, taken in names.items():
            group = next(group for group in plan.correlated if taken[0] in group.names)
            rows = [group.names.index(name) for name in taken]
            pulls[mixed] = rows, group.matrix[:, rows] @ np.linalg.pinv(group.matrix[np.ix_(rows, rows)], 1e-9)
        return cls((*nodes, *pulls), pulls)

    def donated(self, base: Base, donors: NDArray[np.intp]) -> Values:
        """Returns, for each scenario of the block, the values of the scenario that `donors` names."""
        return {node: base.values[node].take(donors, axis=-1) for node in self.nodes}


class SwapFunction:
    """Evaluates scalar outputs after any of some swaps, working out only what the swap feeds."""

    def __init__(self, outputs: Sequence[Node], swaps: Sequence[Swap], control: TaskContext) -> None:
        single_threaded_blas()
        swapped = (node for swap in swaps for node in swap.nodes)
        whole = ModelFunction(outputs, given={node for node in swapped if node.axes and not node.op.random})
        self._after: dict[Swap, ModelFunction] = {}
        for swap in swaps:
            control.check()
            self._after[swap] = whole.downstream_of(swap.nodes)
        needed = (node for swap, after in self._after.items() for node in (*swap.nodes, *after.given))
        self._base = ModelFunction(list(dict.fromkeys(needed)))
        self.work = sum(each.work for each in (whole, self._base, *self._after.values()))
        """The arithmetic that one scenario needs for the run and all the swaps."""
        donated = max((sum(node.cells for node in swap.nodes) for swap in swaps), default=0)
        self._cells = self._base.peak_cells + whole.peak_cells + donated

    def base(self, block: Block) -> Base:
        values = self._base.run(block)
        return Base(block, values, frozenset(node for node, value in values.items() if not np.isnan(value.sum())))

    def over(self, scenarios: Scenarios, work: Callable[[Base], T], control: TaskContext) -> Iterator[T]:
        """Applies `work` to blocks that are the same on any number of cores, so that pairings within them repeat."""
        blocks, threads = scenarios.cut(self._cells, control)
        if cubes := min(BLOCK_BYTES // (8 * self._cells), _LONGEST_BLOCK) // scenarios.cube:
            size = cubes * scenarios.cube
            blocks = [scenarios.block(start, start + size, control) for start in range(0, scenarios.count, size)]
            threads = ALL_BLOCKS_BYTES // BLOCK_BYTES
        return ordered_map(lambda block: work(self.base(block)), blocks, control, threads)

    def after(self, swap: Swap, base: Base, donated: Values) -> list[Floats]:
        """Returns the outputs, once each scenario has taken the `donated` values."""
        given = {**base.values, **donated}
        for node, (rows, regression) in swap.pulls.items():
            given[node] = base.values[node] + regression @ (donated[node][rows] - base.values[node][rows])
        function = self._after[swap]
        values = function.run(base.block, given, base.sound.difference(donated))
        return [node.flat(values[node], len(base.block))[0] for node in function.outputs]
