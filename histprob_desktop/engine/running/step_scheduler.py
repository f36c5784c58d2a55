"""Schedules the steps that evaluate some nodes for a block of scenarios."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.axis_ops import At, can_scan
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, union_axes
from histprob_desktop.engine.graph.random_streams import POINT, Block
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.running.recurrence_scan import Scan
from histprob_desktop.engine.running.step_executor import Frame, Receiver, Step, plan_array_reuse


class Program:
    """Works out `outputs`, and `watched` to see where they are undefined. `given` nodes are supplied.

    Unless it is to `hold` the outputs to the end, `run` hands each one over as it is made, and needs no room for it.
    For `short_blocks`, only the recurrences themselves go one position at a time, which saves many calls.
    """

    def __init__(
        self,
        outputs: Iterable[Node],
        watched: Iterable[Node] = (),
        given: Collection[Node] = (),
        hold: bool = True,
        *,
        short_blocks: bool = False,
    ) -> None:
        self.outputs, watched = tuple(outputs), tuple(watched)
        self._watched = frozenset(watched)

        def needs(node: Node) -> Sequence[Node]:
            return node.inputs if node.random and node not in given else ()

        # Watched nodes come last-first, so that each belief is drawn just before the step that uses it.
        units = [
            unit[0].loop.nodes if len(unit) > 1 and unit[0].loop else unit
            for unit in strongly_connected_components((*reversed(watched), *self.outputs), needs)
        ]
        self._constants = [unit[0] for unit in units if not unit[0].random]
        self.given = [unit[0] for unit in units if unit[0] in given]
        units = [unit for unit in units if unit[0].random and unit[0] not in given]
        self.nodes = [node for unit in units for node in unit]
        self.steps = _schedule(units, self.outputs, self._watched, short_blocks)
        plan_array_reuse(self.steps, self.outputs if hold else ())
        self.peak_cells = self._peak_cells()
        """The most values that one scenario needs at once."""

    @property
    def width(self) -> int:
        """The most values of one scenario that a step works on. A scan's count double, as it shares threads better."""
        sizes = (
            2 * step.width if isinstance(step, Scan) else max(step.node.cells, step.node.op.work) for step in self.steps
        )
        return max(sizes, default=1)

    def _peak_cells(self) -> int:
        live = peak = 1
        for step in self.steps:
            made = step.outputs if isinstance(step, Scan) else (step.node,)
            peak = max(
                peak, live + (step.scratch if isinstance(step, Scan) else step.node.cells * step.node.op.scratch)
            )
            live += sum(node.cells for node in made) - sum(node.cells for node in step.frees if node not in self.given)
        return max(peak, live)

    @cached_property
    def _readers(self) -> dict[Node, list[int]]:
        readers = defaultdict(list)
        for number, step in enumerate(self.steps):
            for node in step.inputs:
                readers[node].append(number)
        return dict(readers)

    def downstream_of(self, changed: Collection[Node]) -> "Program":
        """Returns a program of only the steps that the `changed` nodes feed, with their other inputs given.

        It shares this one's schedule, so a changed node that lies along a recurrence must be among `given` here.
        """
        fed, made, waiting = set[int](), set[Node](), list(changed)
        while waiting:
            for number in self._readers.get(waiting.pop(), ()):
                if number not in fed:
                    fed.add(number)
                    step = self.steps[number]
                    waiting += (outputs := step.outputs if isinstance(step, Scan) else (step.node,))
                    made.update(outputs)
        part = copy(self)
        vars(part).pop("_readers", None)
        # A step must not write over a value that is given.
        part.steps = [
            replace(step, spare=None)
            if isinstance(step, Step) and step.spare is not None and step.inputs[step.spare] not in made
            else step
            for step in map(self.steps.__getitem__, sorted(fed))
        ]
        needed = dict.fromkeys([*(node for step in part.steps for node in step.inputs), *self.outputs])
        part._constants = [node for node in needed if not node.random]
        part.given = [node for node in needed if node.random and node not in made]
        part.nodes = [node for step in part.steps for node in (step.body if isinstance(step, Scan) else (step.node,))]
        return part

    def run(
        self,
        block: Block,
        given: Mapping[Node, NDArray] | None = None,
        receive: Receiver | None = None,
        sound: Collection[Node] = (),
    ) -> Frame:
        """`receive` must copy what it wants to keep. Outputs that are held are in the frame's `values`.

        `Node.flat` gives a value its full shape. The given values that are `sound` are known to hold no NaN.
        """
        frame = Frame(block, self._watched, dict.fromkeys(self.outputs, receive) if receive else {})
        for node in self._constants:
            frame.put(node, node.value, node.undefined)
        for node, value in (given or {}).items():
            frame.put(node, value, node not in sound and bool(np.isnan(value.sum())))
        with frame.flags():
            for swept, steps in groupby(self.steps, lambda step: isinstance(step, Scan)):
                if not swept:
                    frame.run(_bound(steps, block))
                    continue
                for scan in steps:
                    assert isinstance(scan, Scan)
                    scan.run(frame)
                    for node in scan.frees:
                        del frame.values[node]
        return frame


def _bound(steps: Iterable, block: Block) -> Iterable:
    for step in steps:
        block.check()
        yield step, step.bind(block)


def _schedule(
    units: list[list[Node]], outputs: Sequence[Node], watched: Collection[Node], short_blocks: bool
) -> list[Step | Scan]:
    """Puts each node along a recurrence's axis into the latest scan that it can join, so that little is stored."""
    axes = union_axes(unit[0].loop.axis for unit in units if unit[0].loop)
    if not axes:
        return [Step(unit[0], unit[0].inputs) for unit in units]
    nodes = [node for unit in units for node in unit]
    joinable = () if short_blocks else axes
    along: dict[Node, ArrayAxis | None] = {
        node: node.loop.axis if node.loop else next((axis for axis in joinable if can_scan(node, axis)), None)
        for node in nodes
    }
    users = defaultdict(list)
    for node in nodes:
        for each in node.inputs:
            users[each].append(node)

    def wait(source: Node, user: Node) -> int:
        return int(along[source] is not None and along[source] is not along[user])

    level: dict[Node, int] = {}
    for unit in units:
        earliest = (level[each] + wait(each, node) for node in unit for each in node.inputs if each in level)
        level.update(dict.fromkeys(unit, max(earliest, default=0)))
    for unit in reversed(units):
        inside = set(unit)
        latest = [level[user] - wait(node, user) for node in unit for user in users[node] if user not in inside]
        if along[unit[0]] and latest:
            level.update(dict.fromkeys(unit, min(latest)))

    def stage(node: Node) -> tuple[int, int]:
        axis = along[node]
        return level[node], -axis.slot if axis else 0

    steps: list[Step | Scan] = []
    picked: set[Node] = set()
    for key, group in groupby(sorted(nodes, key=stage), stage):
        body = [node for node in group if node not in picked]
        axis = along[body[0]] if body else None
        if axis is None:
            steps += [Step(node, node.inputs) for node in body]
            continue
        outside = {node: [user for user in users[node] if stage(user) != key] for node in body}
        picks = [
            u for node in body for u in outside[node] if isinstance(u.op, At) and u.op.axis is axis and not along[u]
        ]
        picked.update(picks)
        whole = [node for node in body if node in outputs or not picked.issuperset(outside[node])]
        steps.append(Scan(axis, body, whole, picks, watched))
    return steps


def point_values(nodes: Sequence[Node]) -> list[NDArray]:
    """Returns the nodes' values with each belief at its most likely value."""
    values = Program(nodes).run(POINT).values
    return [node.flat(values[node])[:, 0] for node in nodes]
