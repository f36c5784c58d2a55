"""Scans along an axis one position at a time, as a recurrence needs, which keeps its values in the processor's
cache.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.axis_ops import At, Cumulative, ForwardReference, Previous, Rearranged
from histprob_desktop.engine.graph.elementwise_ops import ARITHMETIC, Selection
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, Op, axes_without, shape_of, squeeze_leading
from histprob_desktop.engine.running.scan_schedule import COMPUTE, COPY, SKIP, Instruction, ScanSeries, schedule_for
from histprob_desktop.engine.running.step_executor import Frame

_CALLS_BETWEEN_CHECKS = 32
_CACHE_LINE = 8
"""In numbers."""

Wiring = tuple[tuple[tuple[int, int], ...], tuple[int, ...]]
"""A series' sources and choices."""


def _lag(node: Node) -> int | None:
    """Returns how far a `previous` looks back, if that is the same everywhere."""
    steps = node.inputs[1]
    return (
        int(steps.value) if not steps.random and not steps.axes and steps.value >= 1 and not steps.value % 1 else None
    )


class Scan:
    """Works out `body`, in that order, at each position. Keeps `whole` of them, and the single positions `picks`."""

    def __init__(
        self,
        axis: ArrayAxis,
        body: Sequence[Node],
        whole: Sequence[Node],
        picks: Sequence[Node],
        watched: Collection[Node],
    ) -> None:
        self.axis, self.body, self.outputs = axis, body, (*whole, *picks)
        self.frees: tuple[Node, ...] = ()
        inside = set(body)
        self.inputs = tuple(dict.fromkeys(each for node in body for each in node.inputs if each not in inside))
        self.reaching = {node for node in body if self._runs_along(node, Previous) and not _lag(node)}
        """Each `previous` whose lag varies. It may read any earlier position, so all of them are stored."""
        self.stored = {*self.outputs, *inside.intersection(node.inputs[0] for node in self.reaching)}
        self.nodes = (*self.inputs, *body, *picks)
        """In the order of the schedule's series. One more follows, which holds each position's number."""
        self._numbers = {node: number for number, node in enumerate(self.nodes)}
        self.ops = {node: ARITHMETIC["+"] if self._runs_along(node, Cumulative) else node.op for node in body}
        all_series = [ScanSeries(choices=self._unchanged_since(node)) for node in self.inputs]
        all_series += [
            ScanSeries(
                *self._wiring(node),
                shape=self.shape(node, 0),
                in_place=self.ops.get(node, node.op).in_place,
                stored=node in self.stored,
                watched=node in watched,
            )
            for node in (*body, *picks)
        ]
        self.schedule = schedule_for((*all_series, ScanSeries(choices=tuple(range(axis.size)))), axis.size)
        arrays = {number: node.value for number, node in enumerate(self.inputs) if not node.random}
        arrays[len(all_series)] = axis.lay(np.arange(axis.size))
        self.fixed = [
            axis.at(arrays[series], position) if series in arrays else None
            for series, position, _ in self.schedule.places
        ]
        """The schedule's places that are the same for every block."""
        self.width = max(node.cells for node in body) // axis.size
        held = sum(self.nodes[series].cells for series in self.schedule.registers) // axis.size
        self.scratch = sum(node.cells for node in self.stored) + held + 4 * self.width

    def shape(self, node: Node, scenarios: int) -> tuple[int, ...]:
        """Returns the shape of a node's value at one position."""
        return shape_of(axes_without(node.axes, [self.axis]), scenarios)

    def _runs_along(self, node: Node, kind: type[Previous | Cumulative | At]) -> bool:
        return isinstance(node.op, kind) and node.op.axis is self.axis

    def _unchanged_since(self, node: Node) -> tuple[int, ...]:
        positions = np.arange(self.axis.size)
        if self.axis not in node.axes:
            return (0,) * len(positions)
        if self._is_known_series(node):
            exact = node.flat(node.value)[:, 0].astype(np.float64).view(np.int64)
            positions[1:][exact[1:] == exact[:-1]] = 0
        return tuple(np.maximum.accumulate(positions).tolist())

    def _is_known_series(self, node: Node) -> bool:
        """Returns whether the node has one known value at each position."""
        return not (node.random or node.undefined or axes_without(node.axes, [self.axis]))

    def _wiring(self, node: Node) -> Wiring:
        op, size = node.op, self.axis.size
        sources = tuple((self._numbers[each], 0) for each in node.inputs)
        if node in self.reaching:
            # Outside a loop, a lag may be 0, and the present position must be stored first.
            return ((len(self.nodes), 0), *sources[1:], *(() if node.loop else sources[:1])), ()
        if self._runs_along(node, Previous):
            lag = min(_lag(node) or 0, size)
            return ((sources[0][0], lag), sources[2]), (1,) * lag + (0,) * (size - lag)
        if self._runs_along(node, Cumulative):
            return (sources[0], (self._numbers[node], 1)), (0,) + (COMPUTE,) * (size - 1)
        if isinstance(op, At) and op.axis is self.axis:
            return sources, (SKIP,) * op.index + (0,) + (SKIP,) * (size - op.index - 1)
        if isinstance(op, ForwardReference | Rearranged):
            return sources, (len(sources) - 1,) * size
        if isinstance(op, Selection) and self._is_known_series(selector := node.inputs[0]):
            return sources, tuple(np.broadcast_to(op.chosen(selector.value).ravel(), size).tolist())
        return sources, ()

    def run(self, frame: Frame) -> None:
        _BlockScan(self, frame).run()


class _BlockScan:
    """Runs a scan for one block."""

    def __init__(self, scan: Scan, frame: Frame) -> None:
        self._scan, self._frame = scan, frame
        scenarios, nodes = len(frame.block), scan.nodes
        self._arrays = {node: frame.values[node] for node in scan.inputs}
        self._arrays |= {node: np.empty(shape_of(node.axes, scenarios)) for node in scan.stored}
        self._operands: list[Any] = [
            scan.axis.at(self._arrays[nodes[series]], position) if fixed is None else fixed
            for fixed, (series, position, _) in zip(scan.fixed, scan.schedule.places, strict=True)
        ]
        self._operands += _aligned([scan.shape(nodes[series], scenarios) for series in scan.schedule.registers])
        self._tainted: set[int] = set()
        """The operands that hold NaN."""
        self._ever_tainted: set[Node] = set()

    def _writer(self, node: Node) -> Callable[..., object]:
        """Returns a function that takes the node's arguments, and last the array for its result."""
        op = self._scan.ops[node]
        function = partial(self._reach, node) if node in self._scan.reaching else op.bind(self._frame.block)
        if op.in_place:
            return function

        def write(*operands: NDArray) -> None:
            if isinstance(function, np.ufunc):
                function(*operands[:-1], out=operands[-1])
            else:
                _copy(function(*operands[:-1]), operands[-1])
            if op.unchecked:
                self._frame.suspect()

        return write

    def _reach(self, node: Node, position: NDArray, steps: NDArray, before: NDArray, *_: NDArray) -> NDArray:
        assert isinstance(node.op, Previous)
        source = node.inputs[0]
        if source in self._ever_tainted or source in self._frame.tainted:
            self._frame.suspect()
        return node.op.reach(self._arrays[source], position, steps, before, least=int(bool(node.loop)))

    def run(self) -> None:
        scan, frame, operands, tainted = self._scan, self._frame, self._operands, self._tainted
        functions = {series: self._writer(node) for series, node in enumerate(scan.nodes) if node in scan.ops}
        functions[COPY] = _copy
        suspect = {series for series, node in enumerate(scan.inputs) if node in frame.tainted}
        for operand, place in enumerate(scan.schedule.places if suspect else ()):
            if place.series in suspect and np.isnan(operands[operand]).any():
                self._taint(operand, place.shows)
        calls = scan.schedule.calls
        # Each microsecond here keeps the other threads waiting for the interpreter.
        for start in range(0, len(calls), _CALLS_BETWEEN_CHECKS):
            frame.block.check()
            for call in calls[start : start + _CALLS_BETWEEN_CHECKS]:
                functions[call.series](*call.take(operands))
                if frame.flagged or tainted:
                    self._mask_nonfinite(call)
        for node in scan.outputs:
            value = self._arrays[node] if scan.axis in node.axes else squeeze_leading(self._arrays[node])
            frame.put(node, value, node in self._ever_tainted)

    def _mask_nonfinite(self, call: Instruction) -> None:
        doubtful = self._frame.flagged or not self._tainted.isdisjoint(call.operands[:-1])
        self._tainted.discard(call.operands[-1])
        if doubtful:
            *arguments, result = call.take(self._operands)
            op = Op() if call.series == COPY else self._scan.ops[self._scan.nodes[call.series]]
            mended, undefined = op.mask_nonfinite(result, arguments)
            self._frame.flagged = False
            if undefined:
                _copy(mended, result)
                self._taint(call.operands[-1], call.shows)

    def _taint(self, operand: int, numbers: Sequence[int]) -> None:
        self._tainted.add(operand)
        for node in map(self._scan.nodes.__getitem__, numbers):
            self._ever_tainted.add(node)
            self._frame.note_undefined(node, self._operands[operand])


def _copy(value: NDArray, target: NDArray) -> None:
    target[...] = value


def _aligned(shapes: Sequence[tuple[int, ...]]) -> list[NDArray]:
    """Returns arrays that each begin a line of the processor's cache, so that no vector straddles two."""
    room = [-(-prod(shape) // _CACHE_LINE) * _CACHE_LINE for shape in shapes]
    memory = np.empty(sum(room) + _CACHE_LINE)
    starts = np.cumsum([-memory.ctypes.data // memory.itemsize % _CACHE_LINE, *room]).tolist()
    return [
        squeeze_leading(memory[at : at + prod(shape)].reshape(shape)) for at, shape in zip(starts, shapes, strict=False)
    ]
