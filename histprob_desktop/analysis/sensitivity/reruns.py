"""Running scenarios again with some inputs taken from other scenarios, working out only what those inputs feed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.analysis.sensitivity.inputs import Input, own_nodes, random_nodes
from histprob_desktop.analysis.sensitivity.ordering import Indices
from histprob_desktop.control import Control
from histprob_desktop.engine.graph.draws import Member
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.streams import Block
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.results import Floats
from histprob_desktop.engine.running.program import Program

Values = Mapping[Node, NDArray]


def picked(value: NDArray, scenarios: Indices) -> NDArray:
    return value.take(scenarios, axis=-1) if value.ndim and value.shape[-1] > 1 else value


@dataclass(frozen=True, eq=False)
class Swap:
    """What one scenario takes over from another."""

    nodes: tuple[Node, ...]
    pulls: Mapping[Node, tuple[list[int], Floats]] = field(default_factory=dict)
    """For correlated scores: the rows that are taken over, and the regression of all rows on those."""

    @classmethod
    def of_set(cls, inputs: Sequence[Input]) -> "Swap":
        return cls(tuple(node for each in inputs for node in each.nodes))

    @classmethod
    def of_member(cls, member: Input, plan: Plan) -> "Swap":
        """One input of a correlated set. Its partners keep only the part of their scores that it does not tell."""
        nodes: list[Node] = []
        names: dict[Node, list[str]] = defaultdict(list)
        for belief in member.beliefs:
            if isinstance(belief.sources[0].op, Member):
                names[belief.sources[0].inputs[0]].append(belief.name)
            else:
                nodes += own_nodes(belief)
        pulls = {}
        for mixed, taken in names.items():
            group = next(group for group in plan.correlated if taken[0] in group.names)
            rows = [group.names.index(name) for name in taken]
            pulls[mixed] = rows, group.matrix[:, rows] @ np.linalg.pinv(group.matrix[np.ix_(rows, rows)], 1e-9)
        return cls((*nodes, *pulls), pulls)

    def donated(self, block: Block, values: Values, donors: Indices) -> Values:
        """For each scenario of the block, the values of the scenario that `donors` names."""
        taken = {}
        for node in self.nodes:
            value = values[node]
            if node.op.random and any(each.random for each in node.inputs):
                # A tally draws its dates and applies uncertain weights in one step: lend the donor the taker's weights.
                takers = np.arange(len(block))
                takers[donors] = np.arange(len(donors))
                lent = (picked(values[each], takers) if each.random else each.value for each in node.inputs)
                with np.errstate(all="ignore"):
                    value = node.op.bind(block)(*lent)
            taken[node] = picked(value, donors)
        return taken


class Reruns:
    """`outputs` are single numbers. `work` and `cells` are the arithmetic and the memory that one scenario needs."""

    def __init__(self, outputs: Sequence[Node], swaps: Sequence[Swap], control: Control) -> None:
        self._outputs = outputs
        nodes = random_nodes(outputs)
        users: dict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            for each in node.inputs:
                users[each].append(node)
        # What lies along a recurrence is worked out one position at a time, and would be costly to keep whole.
        swept = {node.loop.axis for node in nodes if node.loop}
        keepable = {node for node in nodes if not node.loop and (node.op.random or swept.isdisjoint(node.axes))}
        self._programs = {}
        for swap in swaps:
            control.check()
            given = keepable.difference(_fed(swap.nodes, users)).union(swap.nodes)
            self._programs[swap] = Program(outputs, given=given)
        kept = [node for swap, program in self._programs.items() for node in (*swap.nodes, *program.given)]
        kept += [each for node in kept if node.op.random for each in node.inputs]
        self._base = Program(dict.fromkeys(kept))
        programs = [self._base, *self._programs.values()]
        self.work = sum(max(n.cells, n.op.work) * n.op.scratch for program in programs for n in program.nodes)
        self.cells = 2 * self._base.peak_cells + max(program.peak_cells for program in programs)

    def values(self, block: Block) -> Values:
        return self._base.run(block).values

    def outputs(self, swap: Swap, block: Block, values: Values, donated: Values) -> list[Floats]:
        program = self._programs[swap]
        given = {node: donated[node] if node in donated else values[node] for node in program.given}
        for node, (rows, regression) in swap.pulls.items():
            given[node] = values[node] + regression @ (donated[node][rows] - values[node][rows])
        found = program.run(block, given).values
        return [node.flat(found[node], len(block))[0] for node in self._outputs]


def _fed(nodes: Sequence[Node], users: Mapping[Node, list[Node]]) -> set[Node]:
    reached, waiting = set(nodes), list(nodes)
    while waiting:
        for user in users.get(waiting.pop(), ()):
            if user not in reached:
                reached.add(user)
                waiting.append(user)
    return reached
