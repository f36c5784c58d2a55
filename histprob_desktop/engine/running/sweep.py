"""Working along an axis one position at a time, which a recurrence needs and which keeps all around it in cache."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.along import At, Cumulative, Previous
from histprob_desktop.engine.graph.nodes import Axis, Node, shape_of, trimmed
from histprob_desktop.engine.running.steps import Frame, Step, with_frees


def _lag(node: Node) -> int | None:
    """How far a `previous` looks back, if that is the same everywhere."""
    steps = node.inputs[1]
    return (
        int(steps.value) if not steps.random and not steps.axes and steps.value >= 1 and not steps.value % 1 else None
    )


class Sweep:
    """Works out `body`, in that order, at each position. Keeps `whole` of them, and the single positions `picks`."""

    def __init__(self, axis: Axis, body: Sequence[Node], whole: Collection[Node], picks: Sequence[Node]) -> None:
        self.axis, self.whole = axis, list(whole)
        self.outputs = (*whole, *picks)
        self.frees: tuple[Node, ...] = ()
        inside = set(body)
        self.inputs = tuple(dict.fromkeys(each for node in body for each in node.inputs if each not in inside))
        self.sliced = [node for node in self.inputs if axis in node.axes]
        self.picks = defaultdict(list)
        for node in picks:
            assert isinstance(node.op, At)
            self.picks[node.op.index].append(node)
        looking_back = [node for node in body if self.looks_back(node)]
        self.recent: dict[Node, int] = {}
        """Of these, the last few positions are remembered."""
        for node in looking_back:
            if lag := _lag(node):
                self.recent[node.inputs[0]] = max(lag, self.recent.get(node.inputs[0], 0))
        self.sums = [node for node in body if isinstance(node.op, Cumulative) and node.op.axis is axis]
        self.recent |= {node: self.recent.get(node, 1) for node in self.sums}
        reached = {node.inputs[0] for node in looking_back if not _lag(node)}
        self.stored = [node for node in body if node in whole or node in reached]
        """Of these, every position is."""
        self.steps = [Step(node, self._arguments(node)) for node in body]
        with_frees(self.steps, [*self.inputs, *self.recent, *self.stored, *(node.inputs[0] for node in picks)])
        remembered = sum(node.cells // axis.size * min(lag, axis.size) for node, lag in self.recent.items())
        self.scratch = (
            sum(node.cells for node in self.stored) + remembered + 8 * max(n.cells for n in body) // axis.size
        )

    def looks_back(self, node: Node) -> bool:
        return isinstance(node.op, Previous) and node.op.axis is self.axis

    def _arguments(self, node: Node) -> tuple[Node, ...]:
        """The pass itself supplies what a `previous` looks back at, and with a fixed lag also a plain `before`."""
        if not self.looks_back(node):
            return node.inputs
        before = node.inputs[2]
        return node.inputs[1:] if not _lag(node) else (before,) if before.random or before.axes else ()

    def run(self, frame: Frame) -> None:
        _Pass(self, frame).run()


class _Pass:
    """One block's way along the axis."""

    def __init__(self, sweep: Sweep, frame: Frame) -> None:
        self._sweep, self._frame, self._position = sweep, frame, 0
        scenarios = len(frame.block)
        self._full = {node: frame.values[node] for node in sweep.inputs}
        self._full |= {node: np.empty(shape_of(node.axes, scenarios)) for node in sweep.stored}
        self._recent: dict[Node, dict[int, NDArray]] = {node: {} for node in sweep.recent}
        self._ever_tainted = frame.tainted.intersection(sweep.inputs)

    def _bind(self, step: Step) -> Callable[..., NDArray]:
        node = step.node
        if self._sweep.looks_back(node):
            lag = _lag(node)
            return partial(self._back, node, lag) if lag else partial(self._reach, node)
        return partial(self._add, node) if node in self._sweep.sums else step.bind(self._frame.block)

    def _back(self, node: Node, lag: int, before: NDArray | None = None) -> NDArray:
        source, _, fallback = node.inputs
        if self._position < lag:
            if fallback.undefined:
                self._frame.suspect()
            return fallback.value if before is None else before
        if source in self._ever_tainted:
            self._frame.suspect()
        return self._recent[source][self._position - lag]

    def _reach(self, node: Node, steps: NDArray, before: NDArray) -> NDArray:
        assert isinstance(node.op, Previous)
        source = node.inputs[0]
        if source in self._ever_tainted or source in self._frame.tainted:
            self._frame.suspect()
        if node.loop is None and source in self._sweep.stored:
            self._store(source)
        return trimmed(node.op.reach(self._full[source], self._position, steps, before, least=int(bool(node.loop))))

    def _add(self, node: Node, value: NDArray) -> NDArray:
        if node in self._ever_tainted:
            self._frame.suspect()
        return value + self._recent[node][self._position - 1] if self._position else value

    def _store(self, node: Node) -> None:
        self._sweep.axis.at(self._full[node], self._position)[...] = self._frame.values[node]

    def _positions(self, value: NDArray) -> Sequence[NDArray]:
        axis = self._sweep.axis
        if value.size == axis.size and value.ndim == -axis.slot and len(value) == axis.size:
            return list(value.ravel())
        return [axis.at(value, position) for position in range(axis.size)]

    def run(self) -> None:
        sweep, frame, axis = self._sweep, self._frame, self._sweep.axis
        values: dict[Node, Any] = frame.values
        steps = [(step, self._bind(step)) for step in sweep.steps]
        kept = {*sweep.recent, *sweep.stored}
        sliced = [(node, self._positions(self._full[node])) for node in sweep.sliced]
        for position in range(axis.size):
            self._position = position
            frame.block.check()
            for node, positions in sliced:
                values[node] = positions[position]
            frame.run(steps)
            if frame.tainted:
                self._ever_tainted |= frame.tainted & kept
            for node, lag in sweep.recent.items():
                self._recent[node][position] = values[node]
                self._recent[node].pop(position - lag, None)
            for node in sweep.stored:
                self._store(node)
            for node in sweep.picks.get(position, ()):
                frame.put(node, values[node.inputs[0]], node.inputs[0] in frame.tainted)
        for step in sweep.steps:
            values.pop(step.node, None)
            frame.tainted.discard(step.node)
        for node in (*sweep.sliced, *sweep.whole):
            values[node] = self._full[node]
            if node in self._ever_tainted:
                frame.tainted.add(node)
