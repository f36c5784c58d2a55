"""One result, with the scenarios and the inputs from which its sensitivity is worked out."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.sensitivity.inputs import Input, input_sets
from histprob_desktop.analysis.sensitivity.ordering import Ordering
from histprob_desktop.analysis.sensitivity.reruns import Swap
from histprob_desktop.analysis.sensitivity.scales import Measure, ScaleChoice, suited_scale
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.streams import CUBE, Block
from histprob_desktop.engine.results import Floats
from histprob_desktop.engine.running.blocks import in_order, single_threaded_blas
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import Mistake

T = TypeVar("T")

FEWEST_SCENARIOS = 100
MOST_SCENARIOS = 200_000
"""Effective ones. They fix a share to about 0.1%, which is finer than it is shown."""
_BATCH_VALUES = 5_000_000


class Study:
    """Raises `Mistake` unless `target` is one sound number in each scenario."""

    def __init__(
        self, document: Document, target: str, scale: ScaleChoice, simulator: Simulator, control: Control
    ) -> None:
        run = simulator.run(document, [target], control=control)
        self._document = replace(document, settings=replace(document.settings, draws=run.draws, until_stable=False))
        self._simulator, self._control = simulator, control.part(1, 1)
        self.sample = simulator.sample(self._document, [target], control=self._control)[target]
        """Of the whole run."""
        self.result, self.interval, self.plan = run.results[target], run.interval, simulator.plan(document)
        self.target = self.plan.target(target)
        self.scale = suited_scale(self.result) if scale == "auto" else scale
        self.observed = self.plan.observed is not None
        self.efficiency = (run.effective or run.draws) / run.draws
        self.sets = input_sets(self.plan, self.target)
        self.inputs = [each for members in self.sets for each in members]
        self.partners = {each: members for members in self.sets for each in members}
        """The correlated set of each input, itself included."""
        summary = self.result.summary()
        self.constant = summary.greatest - summary.least <= 1e-13 * abs(summary.median)
        if run.draws < FEWEST_SCENARIOS and self.inputs:
            raise Mistake(f"This needs at least {FEWEST_SCENARIOS} scenarios. Raise their number in the settings.")
        self.count = run.draws
        self.limit(MOST_SCENARIOS / self.efficiency)
        single_threaded_blas()

    def limit(self, count: float) -> None:
        """Uses no more than about `count` scenarios, from the start of the run."""
        self.count = min(self.count, int(np.ceil(count / CUBE)) * CUBE)
        self._request = self._simulator.request(self._document, self.count, self._control)
        self.scenarios = self._request.evaluation.scenarios
        weights = self.sample.weights
        self.kept = np.arange(self.count) if weights is None else np.flatnonzero(weights[: self.count])
        """The scenarios that no observation discards. `weights`, `draws` and `scores` are of these alone."""
        self.weights = np.ones(self.count) if weights is None else weights[self.kept]
        self.weights /= self.weights.sum()
        self.values = self.sample.values[self.kept]

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.target.name, self.sample, self.scale)

    def scores(self) -> Floats:
        scores = self.measure.scores(self.values)
        return scores - self.weights @ scores

    def ordering(self, values: Floats) -> Ordering:
        return Ordering(values, self.weights)

    def draws(self, nodes: Sequence[Node]) -> list[Floats]:
        draws = self._request.draws([self.target], nodes)
        return [values[0, self.kept] if self.observed else values[0] for values in draws]

    def batches(self, items: Sequence[T]) -> list[Sequence[T]]:
        """Runs of `items`, so short that a few numbers for each item and scenario fit in memory."""
        size = max(1, _BATCH_VALUES // self.count)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def by_block(self, work: Callable[[Block], T], cells: int, control: Control) -> Iterator[T]:
        blocks, threads = self.scenarios.cut(cells, control)
        return in_order(work, blocks, control, threads)

    def swap(self, member: Input) -> Swap:
        """What a scenario must take from another in order to agree with it about `member`."""
        return Swap.of_set([member]) if len(self.partners[member]) == 1 else Swap.of_member(member, self.plan)
