"""Finds a measurement that the beliefs make all but impossible, which is most often a slip of scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.inference.likelihood import apply_measurement
from histprob_desktop.engine.inference.likelihood_term_splitting import Term
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

LEAST_TAIL = 1e-6
"""The least tail probability of a measurement. The rows of a column share it."""
_PILOT_VALUES = 30_000
_MOST_REFINED = 3
_PROMOTED = 0.2
_MOST_STALLS = 10


def _tail(upper: bool, distribution: Distribution, x: NDArray) -> NDArray:
    if not upper:
        return distribution.cdf(x)
    return distribution.survival(x - 1e-9 * np.maximum(np.abs(x), 1) if distribution.discrete else x)


def _beyond_median(upper: bool, distribution: Distribution, x: NDArray) -> NDArray:
    return (x - distribution.at_score(np.zeros(()))) * (1 if upper else -1)


@dataclass(frozen=True, eq=False)
class Surprise:
    """One measured value that lies too far above or below all that the beliefs predict."""

    term: Term
    cell: int
    upper: bool
    value: float
    predictive: "PriorPredictive"


class PriorPredictive:
    """Gives the tail probabilities of one measurement's values, before any observation."""

    def __init__(self, node: Node, rng: np.random.Generator) -> None:
        self._node, self._rng, self._function = node, rng, ModelFunction(node.inputs)
        count = int(np.clip(_PILOT_VALUES // max(node.cells, self._function.width), 40, 500))
        self.pilot = rng.standard_normal((self._function.coordinates.size, count))
        self._pilot_values = self._values(self.pilot)

    def _values(self, scores: Floats) -> dict[Node, NDArray]:
        return self._function.run(self._function.coordinates.block(scores))

    def _each(self, method: Callable[..., NDArray], upper: bool, values: dict[Node, NDArray], count: int) -> Floats:
        return self._node.flat(apply_measurement(self._node, partial(method, upper), values), count)

    def rough_tails(self, upper: bool, instead: float | None = None) -> Floats:
        """Returns each row's tail probability as far as the pilot shows it, or that of a value `instead`."""
        values = self._pilot_values | ({} if instead is None else {self._node.inputs[0]: np.asarray(instead)})
        tails = self._each(_tail, upper, values, self.pilot.shape[1])
        return np.nansum(tails, 1) / np.count_nonzero(~np.isnan(tails), 1)

    def distances(self, upper: bool) -> Floats:
        """Returns how far each row's value lies from its predictions, in units of their spread."""
        gaps = self._each(_beyond_median, upper, self._pilot_values, self.pilot.shape[1])
        return np.fmin.reduce(gaps, 1) / (np.fmax.reduce(gaps, 1) - np.fmin.reduce(gaps, 1) + 1e-300)

    def centre(self, cell: int) -> float:
        """Returns a typical prediction for one row."""
        gaps = self._each(_beyond_median, True, self._pilot_values, self.pilot.shape[1])[cell]
        return float(self._node.flat(self._node.inputs[0].value)[cell, 0] - np.nanmedian(gaps))

    def _nearness(self, scores: Floats, cell: int, upper: bool) -> Floats:
        """Returns the log tail probability in each scenario. Where that underflows, a nearer miss ranks higher."""
        values, count = self._values(scores), scores.shape[1]
        found = np.log(self._each(_tail, upper, values, count)[cell])
        if np.isinf(found).any():
            gaps = self._each(_beyond_median, upper, values, count)[cell]
            found = np.where(np.isinf(found), -2000 - np.arcsinh(gaps), found)
        return np.fmax(found, -1e4)

    def reaches(self, least: float, cell: int, upper: bool, control: TaskContext) -> bool:
        """Says whether a row's tail probability is at least `least`, by subset simulation (Au and Beck 2001)."""
        rng, scores = self._rng, self.pilot
        nearness, share, total, step, stalls = self._nearness(scores, cell, upper), 1.0, 0.0, 0.6, 0
        while total + share * np.exp(nearness).mean() < least:
            level = np.quantile(nearness, 1 - _PROMOTED, method="lower")
            if not (nearness > level).any():
                # On a plateau, a rare event may still lead higher.
                level, stalls = np.nextafter(level, -np.inf), stalls + 1
            if share < least / 10 or stalls > _MOST_STALLS:
                return False
            promoted = nearness > level
            total += share * np.exp(nearness[~promoted]).sum() / len(nearness)
            share *= promoted.mean()
            chosen = np.resize(np.flatnonzero(promoted), len(nearness))
            scores, nearness = scores[:, chosen], nearness[chosen]
            for _ in range(6):
                control.check()
                proposal = np.sqrt(1 - step**2) * scores + step * rng.standard_normal(scores.shape)
                accepted = (proposed := self._nearness(proposal, cell, upper)) > level
                scores, nearness = np.where(accepted, proposal, scores), np.where(accepted, proposed, nearness)
                step = min(0.95, step * (0.6 + accepted.mean()))
        return True


def first_surprise(terms: Sequence[Term], rng: np.random.Generator, control: TaskContext) -> Surprise | None:
    """Returns a measured value whose tail probability is below `LEAST_TAIL`, if there is one."""
    for term in terms:
        node = term.measurement
        if node is None or node.inputs[0].random:
            continue
        predictive, least = PriorPredictive(node, rng), LEAST_TAIL / node.cells
        used = True if term.used is None else node.flat(term.used.value)[:, 0] != 0
        for upper in (False, True):
            suspects = np.flatnonzero(used & (predictive.rough_tails(upper) < least))
            if suspects.size:
                suspects = suspects[np.argsort(-predictive.distances(upper)[suspects], kind="stable")]
            for cell in suspects[:_MOST_REFINED].tolist():
                if not predictive.reaches(least, cell, upper, control):
                    return Surprise(term, cell, upper, float(node.flat(node.inputs[0].value)[cell, 0]), predictive)
    return None
