"""Lays out a directed graph in columns from left to right, with few crossings (after Sugiyama)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

Point = tuple[float, float]
_Slot = tuple[str, int]
"""A node in its own column, or in a later one the lane that its arrows pass through."""

_LANE = 0.3
"""The height of a lane, where a node's is 1."""


@dataclass(frozen=True)
class GraphLayout:
    """Holds the positions of a graph's nodes and the routes of its arrows."""

    places: Mapping[str, Point]
    """Column, and distance from the top. Nodes in a column are at least 1 apart."""
    routes: Mapping[tuple[str, str], tuple[Point, ...]]
    """For each arrow, where it crosses the columns between its ends."""
    height: float


def lay_out(sources: Mapping[str, Iterable[str]]) -> GraphLayout:
    """Lays out the graph in which `sources` gives the nodes that point to each. One arrow of a cycle runs back."""
    feeders = {node: [other for other in others if other != node] for node, others in sources.items()}
    column = _columns(feeders)
    before: dict[_Slot, list[_Slot]] = {(node, column[node]): [] for node in feeders}
    after: dict[_Slot, list[_Slot]] = {slot: [] for slot in before}
    for node, others in feeders.items():
        for source in others:
            slot = (node, column[node])
            for at in range(column[node] - 1, column[source] - 1, -1):
                known = (source, at) in before
                before[slot].append((source, at))
                after.setdefault((source, at), []).append(slot)
                if known:
                    break  # All the arrows from one node share a lane.
                slot = (source, at)
                before[slot] = []
    stacks: list[list[_Slot]] = [[] for _ in range(max(column.values(), default=0) + 1)]
    for slot in before:
        stacks[slot[1]].append(slot)
    heights = {slot: 1.0 if column[slot[0]] == slot[1] else _LANE for slot in before}
    y: dict[_Slot, float] = {}
    for stack in stacks:
        y.update(_spaced(stack, [0.0] * len(stack), heights))
    for sweep, neighbours in ((stacks[::-1], after), (stacks, before)) * 3:
        for stack in sweep:
            wanted = {slot: fmean(y[other] for other in neighbours[slot] or [slot]) for slot in stack}
            stack.sort(key=wanted.__getitem__)
            y.update(_spaced(stack, [wanted[slot] for slot in stack], heights))
    top = min(y.values(), default=0.0)
    return GraphLayout(
        {node: (at, y[node, at] - top) for node, at in column.items()},
        {
            (source, node): tuple((at, y[source, at] - top) for at in range(column[source] + 1, column[node]))
            for node, others in feeders.items()
            for source in others
        },
        max(y.values(), default=0.0) - top,
    )


def _columns(feeders: Mapping[str, list[str]]) -> dict[str, int]:
    """Puts each node right of what feeds it, and as close as it can be to what it feeds."""
    column: dict[str, int] = {}
    seen: set[str] = set()
    for root in feeders:
        path = [] if root in seen else [(root, iter(feeders[root]))]
        seen.add(root)
        while path:
            node, rest = path[-1]
            deeper = next((other for other in rest if other not in seen), None)
            if deeper is None:
                column[node] = 1 + max((column.get(other, -1) for other in feeders[node]), default=-1)
                path.pop()
            else:
                seen.add(deeper)
                path.append((deeper, iter(feeders[deeper])))
    latest: dict[str, int] = {}
    for node in reversed(column):
        earliest = column[node]
        column[node] = latest.get(node, earliest)
        for other in feeders[node]:
            if column[other] < earliest:
                latest[other] = min(latest.get(other, column[node]), column[node] - 1)
    return column


def _spaced(stack: list[_Slot], wanted: list[float], heights: Mapping[_Slot, float]) -> dict[_Slot, float]:
    return dict(zip(stack, side_by_side(wanted, [heights[slot] for slot in stack]), strict=True))


def side_by_side(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """Returns centres in this order, as near to `wanted` as they can be without overlap (pool adjacent violators)."""
    offsets = list(accumulate(((before + after) / 2 for before, after in pairwise(sizes)), initial=0.0))
    blocks: list[tuple[float, int]] = []
    for place, offset in zip(wanted, offsets, strict=False):
        total, count = place - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            total, count = total + blocks[-1][0], count + blocks.pop()[1]
        blocks.append((total, count))
    shifts = [total / count for total, count in blocks for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=False)]
