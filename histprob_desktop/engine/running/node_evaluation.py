"""Gets draws, statistics and undefined counts for nodes, from the cache or in passes of bounded memory."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from histprob_desktop.engine.graph.nodes import Node, shape_of
from histprob_desktop.engine.graph.random_ops import CorrelateScores
from histprob_desktop.engine.graph.random_streams import POINT, SMALLEST_BLOCK, Block
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.engine.running.parallel_blocks import (
    Scenarios,
    keep_freed_memory,
    ordered_map,
    single_threaded_blas,
)
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.engine.running.streaming_summary import MARKS, StreamingSummary
from histprob_desktop.engine.running.summary_statistics import (
    SamplingDesign,
    Statistics,
    constant_statistics,
    summarise,
)
from histprob_desktop.engine.running.undefined_value_tracing import Undefined
from histprob_desktop.task_context import TaskContext

PASS_BYTES = 256 << 20
MOST_KEPT_VALUES = 12_000_000
"""A result over axes with more draws than this is summarised as they go by."""
_PILOT_VALUES = 4_000_000
_SLICE_VALUES = 500_000
_SOUND = Undefined(0, 0, 0)


class NodeDraws(NamedTuple):
    """Holds a node's value in each scenario, and its point estimate."""

    values: Floats
    """(cells, scenarios), with no scenarios for a result that is summarised as they go by."""
    point: Floats
    """(cells,), with each belief at its most likely value."""


class Evaluation:
    """Evaluates nodes over one set of scenarios, through the caches."""

    def __init__(self, scenarios: Scenarios, interval: float, draws: Cache, statistics: Cache) -> None:
        self.scenarios, self._draws, self._statistics = scenarios, draws, statistics
        self.design = SamplingDesign(scenarios.count, scenarios.cube, scenarios.latin, interval, None)
        self._weighted_by = b""
        self._undefined: dict[bytes, Undefined] = {}
        keep_freed_memory()

    def over(self, scenarios: Scenarios, worth: float | None = None, populations: int = 0) -> "Evaluation":
        """Returns an unweighted evaluation over other scenarios, with the same caches. See `SamplingDesign`."""
        other = Evaluation(scenarios, self.design.interval, self._draws, self._statistics)
        other.design = replace(other.design, worth=worth, populations=populations)
        return other

    def weigh(self, weights: Floats, key: bytes) -> None:
        self.design, self._weighted_by = replace(self.design, weights=weights), key
        self._undefined = {}

    def _key(self, what: str, node: Node) -> tuple:
        return (
            what,
            node.key,
            self.scenarios.key,
            self._weighted_by,
            self.design.interval if what == "figures" else None,
        )

    def _cached_undefined(self, node: Node) -> Undefined | None:
        if not node.random:
            return Undefined(1, 0, 1) if node.undefined else _SOUND
        found = self._undefined.get(node.key) or self._statistics.get(self._key("undefined", node))
        return self._undefined.setdefault(node.key, found) if found else None

    def undefined(self, node: Node) -> Undefined | None:
        """Returns where a node that was among the `checked` is undefined, if anywhere."""
        found = self._cached_undefined(node)
        return found if found and found.count else None

    def _cached_draws(self, node: Node) -> NodeDraws | None:
        return self._draws.get((node.key, self.scenarios.key))

    def draws(self, nodes: Sequence[Node], checked: Sequence[Node], control: TaskContext) -> list[Floats]:
        """Returns each node's values as (cells, scenarios)."""
        drawn = self._drawn([node for node in nodes if node.random], {}, checked, control)
        return [drawn[node].values if node.random else node.flat(node.value, self.scenarios.count) for node in nodes]

    def _drawn(
        self,
        nodes: Sequence[Node],
        streams: dict[Node, StreamingSummary],
        checked: Sequence[Node],
        control: TaskContext,
    ) -> dict[Node, NodeDraws]:
        found = {node: drawn for node in nodes if (drawn := self._cached_draws(node))}
        return found | self._pass([node for node in nodes if node not in found], streams, checked, control)

    def statistics(
        self, nodes: Sequence[Node], checked: Sequence[Node], control: TaskContext
    ) -> dict[Node, Statistics]:
        """Returns statistics for the `nodes` that are defined. All of them must be among the `checked`."""
        found = {node: self._statistics.get(self._key("figures", node)) for node in nodes if node.random}
        missing = [node for node, statistics in found.items() if statistics is None and not self.undefined(node)]
        batches = list(self._batches(missing)) or [[]]
        for number, batch in enumerate(batches):
            part = control.part(number / len(batches), (number + 1) / len(batches))
            # Each pass checks what it works out anyway; the last checks whatever is left.
            due = (
                checked
                if batch is batches[-1]
                else set(topological_order(batch, lambda n: n.inputs)).intersection(checked)
            )
            for node, statistics in self._summaries(batch, [node for node in checked if node in due], part):
                size = sum(each.nbytes for each in statistics.values()) + 4000
                found[node] = self._statistics.put(self._key("figures", node), statistics, size)
        for node in nodes:
            if not node.random and not node.undefined:
                values = node.flat(node.value)[:, 0]
                found[node] = constant_statistics(values) | {"point": values}
        return {node: statistics for node, statistics in found.items() if statistics is not None}

    def _streamed(self, node: Node) -> bool:
        return node.cells > 1 and node.cells * self.scenarios.count > MOST_KEPT_VALUES

    def _batches(self, nodes: list[Node]) -> Iterator[list[Node]]:
        batch: list[Node] = []
        used = 0
        for node in nodes:
            size = 8 * node.cells * (8 * MARKS if self._streamed(node) else self.scenarios.count)
            size += 8 * _PILOT_VALUES if self._streamed(node) else 0
            if batch and used + size > PASS_BYTES:
                yield batch
                batch, used = [], 0
            batch.append(node)
            used += size
        if batch:
            yield batch

    def _summaries(
        self, nodes: list[Node], checked: list[Node], control: TaskContext
    ) -> Iterator[tuple[Node, Statistics]]:
        streams = self._pilots([node for node in nodes if self._streamed(node)], control)
        drawn = self._drawn([node for node in nodes if node not in streams], streams, checked, control.part(0, 0.8))
        slices = []
        for node, (values, _) in drawn.items():
            if node not in streams and not self.undefined(node):
                step = max(1, _SLICE_VALUES // self.scenarios.count)
                slices += [(node, values[start : start + step]) for start in range(0, node.cells, step)]
        parts: dict[Node, list[Statistics]] = {}
        # Summarising a few thousand draws is nearly all interpreter's work, which threads only slow down.
        threads = 1 if sum(values.size for _, values in slices) < 20_000 * len(slices) else None
        done = ordered_map(lambda item: summarise(item[1], self.design), slices, control.part(0.8, 1), threads)
        for (node, _), statistics in zip(slices, done, strict=True):
            parts.setdefault(node, []).append(statistics)
        parts |= {node: [stream.finish()] for node, stream in streams.items() if not self.undefined(node)}
        for node, each in parts.items():
            whole = each[0] if len(each) == 1 else {name: np.concatenate([f[name] for f in each]) for name in each[0]}
            yield node, whole | {"point": drawn[node].point}

    def _pilots(self, nodes: list[Node], control: TaskContext) -> dict[Node, StreamingSummary]:
        streams = {}
        for node in nodes:
            count = max(200, _PILOT_VALUES // node.cells // SMALLEST_BLOCK * SMALLEST_BLOCK)
            if self.design.weights is not None:
                count = max(count, int(np.flatnonzero(self.design.weights)[:50][-1]) + 1)
            pilot = Evaluation(replace(self.scenarios, count=count), self.design.interval, Cache(0), Cache(0))
            streams[node] = StreamingSummary(pilot.draws([node], (), control.part(0, 0))[0], self.design)
        return streams

    def _reductions(self, nodes: list[Node], given: Collection[Node]) -> list[Node]:
        """Returns the sums and picks that `nodes` need, which are costly to work out and cheap to keep."""
        found, seen, waiting = [], {*nodes, *given}, [node for node in nodes if node not in given]
        while waiting and self._draws.capacity:
            node = waiting.pop()
            if not node.axes and any(each.axes and each.random for each in node.inputs):
                found.append(node)
                if self._cached_draws(node):
                    continue
            waiting += [each for each in node.inputs if each.random and each not in seen]
            seen.update(node.inputs)
        return found

    def _points(self, program: Program, given: dict[Node, NodeDraws]) -> list[Floats]:
        """Returns the point estimates. They do not depend on the scenarios, so a full run reuses the preview's."""
        key = "points", *(node.key for node in program.outputs)
        if (kept := self._statistics.get(key)) is not None:
            return kept
        found: dict[Node, Floats] = {}

        def receive(node: Node, value: Floats) -> None:
            found[node] = node.flat(value)[:, 0].copy()

        points = {
            node: given[node].point.reshape(shape_of(node.axes, 1) if node.axes else ()) for node in program.given
        }
        program.run(POINT, points, receive)
        made = [found[node] for node in program.outputs]
        return self._statistics.put(key, made, sum(each.nbytes + 300 for each in made))

    def _pass(
        self, wanted: list[Node], streams: dict[Node, StreamingSummary], checked: Sequence[Node], control: TaskContext
    ) -> dict[Node, NodeDraws]:
        count = self.scenarios.count
        watched = [node for node in checked if self._cached_undefined(node) is None]
        if not (wanted or streams or watched):
            return {}
        # A recurrence is worked out whole or not at all.
        given = {node: drawn for node in checked if not node.loop and (drawn := self._cached_draws(node))}
        condensed = self._reductions([*wanted, *streams, *watched], given)
        given |= {node: drawn for node in condensed if (drawn := self._cached_draws(node))}
        # Single values that are worked out on the way are kept too, as far as they fit, for the next edit.
        room = self._draws.capacity * 7 // 8 // (8 * count) - len(given) - sum(node.cells for node in wanted)
        extra = [node for node in (*watched, *condensed) if not node.axes and node not in given][: max(room, 0)]
        program = Program(dict.fromkeys([*wanted, *extra, *streams]), watched, given, hold=False)
        if any(isinstance(node.op, CorrelateScores) for node in program.nodes):
            single_threaded_blas()
        made = {
            node: NodeDraws(np.empty((node.cells, 0 if node in streams else count)), point)
            for node, point in zip(program.outputs, self._points(program, given), strict=True)
        }
        kept = {node: drawn.values for node, drawn in made.items() if node not in streams}

        def work(block: Block) -> tuple[dict, dict]:
            part, measures = slice(block.start, block.stop), {}

            def receive(node: Node, value: Floats) -> None:
                if node in streams:
                    measures[node] = streams[node].measure(node.flat(value, len(block)), block.start)
                else:
                    kept[node][:, part] = node.flat(value, len(block))

            known = {n: given[n].values[:, part].reshape(shape_of(n.axes, len(block))) for n in program.given}
            frame = program.run(block, known, receive)
            return frame.undefined, measures

        blocks, threads = self.scenarios.cut(program.peak_cells, control, program.width)
        weights = self.design.weights
        total = count if weights is None else int(np.count_nonzero(weights))
        faults: dict[Node, Undefined] = {}
        for block, (undefined, measures) in zip(blocks, ordered_map(work, blocks, control, threads), strict=True):
            for node, stream in streams.items():
                stream.add(measures[node], block.start)
            for node, where in undefined.items():
                found = np.flatnonzero(where if weights is None else where & (weights[block.start : block.stop] > 0))
                if found.size:
                    before = faults.get(node, Undefined(0, block.start + int(found[0]), total))
                    faults[node] = replace(before, count=before.count + found.size)
        for node in watched:
            self._undefined[node.key] = self._statistics.put(
                self._key("undefined", node), faults.get(node, _SOUND), 300
            )
        for node, values in kept.items():
            values.flags.writeable = False
            self._draws.put((node.key, self.scenarios.key), made[node], values.nbytes + 600)
        return {node: made[node] for node in (*wanted, *streams)}
