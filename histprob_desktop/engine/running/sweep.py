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
        self._axis, self._whole = axis, list(whole)
        self.outputs = (*whole, *picks)
        self.frees: tuple[Node, ...] = ()
        inside = set(body)
        self.inputs = tuple(dict.fromkeys(each for node in body for each in node.inputs if each not in inside))
        self._sliced = [node for node in self.inputs if axis in node.axes]
        self._picks = defaultdict(list)
        for node in picks:
            assert isinstance(node.op, At)
            self._picks[node.op.index].append(node)
        looking_back = [node for node in body if self._looks_back(node)]
        self._recent: dict[Node, int] = {}
        """Of these, the last few positions are remembered."""
        for node in looking_back:
            if lag := _lag(node):
                self._recent[node.inputs[0]] = max(lag, self._recent.get(node.inputs[0], 0))
        self._sums = [node for node in body if isinstance(node.op, Cumulative) and node.op.axis is axis]
        self._recent |= {node: self._recent.get(node, 1) for node in self._sums}
        reached = {node.inputs[0] for node in looking_back if not _lag(node)}
        self._stored = [node for node in body if node in whole or node in reached]
        """Of these, every position is."""
        self._steps = [Step(node, node.inputs[self._looks_back(node) :]) for node in body]
        with_frees(self._steps, [*self.inputs, *self._recent, *self._stored, *(node.inputs[0] for node in picks)])
        remembered = sum(node.cells // axis.size * min(lag, axis.size) for node, lag in self._recent.items())
        self.scratch = (
            sum(node.cells for node in self._stored) + remembered + 8 * max(n.cells for n in body) // axis.size
        )

    def _looks_back(self, node: Node) -> bool:
        return isinstance(node.op, Previous) and node.op.axis is self._axis

    def run(self, frame: Frame) -> None:
        _Pass(self, frame).run()


class _Pass:
    """One block's way along the axis."""

    def __init__(self, sweep: Sweep, frame: Frame) -> None:
        self._sweep, self._frame, self._position = sweep, frame, 0
        scenarios = len(frame.block)
        self._full = {node: frame.values[node] for node in sweep.inputs}
        self._full |= {node: np.empty(shape_of(node.axes, scenarios)) for node in sweep._stored}
        self._recent: dict[Node, dict[int, NDArray]] = {node: {} for node in sweep._recent}
        self._ever_tainted = frame.tainted.intersection(sweep.inputs)

    def _bind(self, node: Node) -> Callable[..., NDArray]:
        if self._sweep._looks_back(node):
            lag = _lag(node)
            return partial(self._back, node.inputs[0], lag) if lag else partial(self._reach, node)
        return partial(self._add, node) if node in self._sweep._sums else node.op.bind(self._frame.block)

    def _back(self, source: Node, lag: int, _: NDArray, before: NDArray) -> NDArray:
        if source in self._ever_tainted:
            self._frame.suspect()
        return before if self._position < lag else self._recent[source][self._position - lag]

    def _reach(self, node: Node, steps: NDArray, before: NDArray) -> NDArray:
        assert isinstance(node.op, Previous)
        source = node.inputs[0]
        if source in self._ever_tainted or source in self._frame.tainted:
            self._frame.suspect()
        if node.loop is None and source in self._sweep._stored:
            self._store(source)
        return trimmed(node.op.reach(self._full[source], self._position, steps, before, least=int(bool(node.loop))))

    def _add(self, node: Node, value: NDArray) -> NDArray:
        if node in self._ever_tainted:
            self._frame.suspect()
        return value + self._recent[node][self._position - 1] if self._position else value

    def _store(self, node: Node) -> None:
        self._sweep._axis.at(self._full[node], self._position)[...] = self._frame.values[node]

    def run(self) -> None:
        sweep, frame, axis = self._sweep, self._frame, self._sweep._axis
        values: dict[Node, Any] = frame.values
        steps = [(step, self._bind(step.node)) for step in sweep._steps]
        kept = {*sweep._recent, *sweep._stored}
        for position in range(axis.size):
            self._position = position
            frame.block.check()
            for node in sweep._sliced:
                values[node] = axis.at(self._full[node], position)
            frame.run(steps)
            if frame.tainted:
                self._ever_tainted |= frame.tainted & kept
            for node, lag in sweep._recent.items():
                self._recent[node][position] = values[node]
                self._recent[node].pop(position - lag, None)
            for node in sweep._stored:
                self._store(node)
            for node in sweep._picks.get(position, ()):
                frame.put(node, values[node.inputs[0]], node.inputs[0] in frame.tainted)
        for step in sweep._steps:
            values.pop(step.node, None)
            frame.tainted.discard(step.node)
        for node in (*sweep._sliced, *sweep._whole):
            values[node] = self._full[node]
            if node in self._ever_tainted:
                frame.tainted.add(node)
