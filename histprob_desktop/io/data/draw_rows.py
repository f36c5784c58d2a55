"""Produces every scenario of a run as a row, block by block so that memory does not grow with the run."""

from collections.abc import Iterator, Sequence
from itertools import product

import msgspec
import numpy as np

from histprob_desktop.engine.node_value_streaming import node_blocks
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Dimension, Floats
from histprob_desktop.engine.simulator import Request
from histprob_desktop.task_context import TaskContext

_VALUES_AT_ONCE = 50_000
"""Turned into text in one step, which holds the interpreter's lock for a few milliseconds."""


def numeric_targets(plan: Plan, names: Sequence[str] | None) -> list[Target]:
    """Returns those of `names`, or of all results, that hold numbers."""
    targets = {target.name: target for target in map(plan.target, plan.results if names is None else names)}
    return [target for target in targets.values() if target.node.kind not in ("text", "date")]


def cell_names(name: str, axes: Sequence[Dimension]) -> list[str]:
    """Returns the formula that picks each value, such as `share[212 CE]`, with the last axis changing fastest."""
    picks = product(*([axis.literal(index) for index in range(len(axis))] for axis in axes))
    return [f"{name}[{', '.join(pick)}]" if pick else name for pick in picks]


class DrawTable:
    """Streams the draws of `targets`, which must have no errors, as rows of text."""

    def __init__(self, request: Request, targets: Sequence[Target]) -> None:
        self._nodes = [target.node for target in targets]
        self._request, self._weights = request, request.evaluation.design.weights
        self.count = request.evaluation.scenarios.count
        self.headings = [
            name for each in targets for name in cell_names(each.name, [axis.dimension for axis in each.node.axes])
        ]
        if self._weights is not None:
            # No variable's name can hold a space.
            taken = any(heading.casefold() == "weight" for heading in self.headings)
            self.headings.insert(0, "scenario weight" if taken else "weight")

    def text(self, before: bytes, between: bytes, after: bytes, control: TaskContext) -> Iterator[bytes]:
        """Yields some rows at a time, each number with the fewest digits that read back as exactly that number.

        A value that is undefined, as it may be in a discarded scenario, is left empty.
        """
        step = max(1, _VALUES_AT_ONCE // len(self.headings))
        for start, block in self._blocks(control):
            for at in range(0, len(block), step):
                control.report((start + at) / self.count)
                # The JSON encoder prints numbers ten times as fast as `repr`.
                rows = msgspec.json.encode(block[at : at + step].tolist())[2:-2]
                rows = rows.replace(b"null", b"") if b"n" in rows else rows
                yield before + rows.replace(b"],[", after + before).replace(b",", between) + after

    def _blocks(self, control: TaskContext) -> Iterator[tuple[int, Floats]]:
        for start, columns in node_blocks(self._request, self._nodes, control):
            weights = [] if self._weights is None else [self._weights[None, start : start + columns[0].shape[1]]]
            yield start, np.concatenate([*weights, *columns], dtype=float).T
