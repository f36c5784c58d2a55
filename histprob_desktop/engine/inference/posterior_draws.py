"""A sampled posterior, and the scenarios that it stands behind."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.random_streams import Block, Leaf
from histprob_desktop.engine.inference.chain_state import POPULATIONS
from histprob_desktop.engine.result_types import Floats, Inference
from histprob_desktop.engine.running.parallel_blocks import Scenarios
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True, eq=False)
class Posterior:
    """Holds the stored draws of every coordinate that the observations depend on."""

    key: tuple
    """Identifies these draws in a cache."""
    rows: dict[Leaf, slice]
    draws: Floats
    """(coordinates, draws of a chain, chains)."""
    cube: int
    inference: Inference

    @property
    def count(self) -> int:
        return self.draws[0].size

    @property
    def takes_turns(self) -> bool:
        """Whether each cube of scenarios comes from one population, in turn, so that they give sampling errors."""
        return self.count % (POPULATIONS * self.cube) == 0 and self.draws.shape[1] > 1

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The draw that each scenario takes."""
        by_population = np.arange(self.count).reshape(self.draws.shape[1], POPULATIONS, -1).swapaxes(0, 1)
        run = self.cube if self.takes_turns else 1
        return by_population.reshape(POPULATIONS, -1, run).swapaxes(0, 1).ravel()

    def by_chain(self, values: Floats) -> Floats:
        """Rearranges (cells, scenarios) of one round of the stored draws as `draws` is arranged."""
        return values.take(np.argsort(self.order), 1).reshape(-1, *self.draws.shape[1:])


@dataclass(frozen=True)
class StoredScenarios(Scenarios):
    """Scenarios that take the observed coordinates from posteriors, going round each as often as needed.

    Every other belief keeps its own draws from the seed.
    """

    posteriors: tuple[Posterior, ...] = field(kw_only=True)
    """One for each independent part of the observations."""

    @property
    def key(self) -> tuple:
        return *super().key, *(posterior.key for posterior in self.posteriors)

    @cached_property
    def _holders(self) -> dict[Leaf, Posterior]:
        return {leaf: posterior for posterior in self.posteriors for leaf in posterior.rows}

    def block(self, start: int, stop: int, control: TaskContext) -> Block:
        block, holders = super().block(start, stop, control), self._holders

        def scores(leaf: Leaf) -> Floats | None:
            if (posterior := holders.get(leaf)) is None:
                return None
            chosen = posterior.order.take(np.arange(block.start, block.stop), mode="wrap")
            return posterior.draws.reshape(-1, posterior.count)[posterior.rows[leaf]].take(chosen, 1)

        return replace(block, scores=scores)
