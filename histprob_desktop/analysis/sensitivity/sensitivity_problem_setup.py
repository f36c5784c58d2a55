"""Gathers a result's scenarios and inputs for sensitivity analysis."""

from collections.abc import Sequence
from copy import copy
from typing import TypeVar

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput, input_sets
from histprob_desktop.analysis.sensitivity.partial_variances import IndexEstimate, VarianceEstimator
from histprob_desktop.analysis.sensitivity.variance_scales import OutputTransform, ScaleChoice, stable_scale
from histprob_desktop.analysis.sensitivity.weighted_ranks import BinnedRegression, Indices, WeightedRanks, varies
from histprob_desktop.document.edits import with_draws
from histprob_desktop.document.model import Document
from histprob_desktop.engine.draw_containers import effective_count, systematic_resample
from histprob_desktop.engine.pick_freeze_evaluation import CUBE, Node, Swap
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

T = TypeVar("T")

FEWEST_SCENARIOS = 100
MOST_SCENARIOS = 400_000
"""Effective ones. They fix most shares more finely than they are shown."""
_GROUPS = 10
_MOST_REPEATS = 12
"""As a multiple of the scenarios that one effective draw stands for."""
_BATCH_VALUES = 5_000_000


class SensitivityProblem:
    """Holds one result with its scenarios and inputs. Raises `UserError` unless it is one number in each scenario."""

    def __init__(
        self, document: Document, target: str, scale: ScaleChoice, simulator: Simulator, control: TaskContext
    ) -> None:
        run = simulator.run(document, [target], control=control)
        self.document = with_draws(document, run.draws)
        self._formula, self._simulator, self._control = target, simulator, control.part(1, 1)
        self.sample = simulator.sample(self.document, [target], control=self._control)[target]
        """Of the whole run."""
        self.result, self.interval, self.plan = run.results[target], run.interval, simulator.plan(document)
        self.target = self.plan.target(target)
        self.suited = stable_scale(self.result, self.sample)
        self.scale = self.suited if scale == "auto" else scale
        self._request = simulator.request(self.document, None, self._control)
        self.observed = self.is_revised(self.target.node)
        """Whether the observations bear on the result."""
        self.sampled = self.observed and bool(run.inference and run.inference.chains)
        """Whether the scenarios come from Markov chains. They then have no weights, and are not independent."""
        self._effective = run.effective if self.observed and run.effective else run.draws
        self.efficiency = 1.0 if self.sampled else self._effective / run.draws
        self.sets = input_sets(self.plan, self.target)
        self.inputs = [each for members in self.sets for each in members]
        self.partners = {each: members for members in self.sets for each in members}
        """The correlated set of each input, itself included."""
        self.constant = not varies(self.sample.cdf.sorted[0])
        if run.draws < FEWEST_SCENARIOS and self.inputs:
            raise UserError(f"This needs at least {FEWEST_SCENARIOS} scenarios. Raise their number in the settings.")
        self.count = run.draws
        self._limit(MOST_SCENARIOS / self.efficiency)

    def shortened(self, count: float) -> "SensitivityProblem":
        """Returns a copy with no more than about `count` scenarios, from the start of the run."""
        if count >= self.count:
            return self
        shorter = copy(self)
        shorter._limit(count)
        return shorter

    def lengthened(self, count: int, control: TaskContext) -> "SensitivityProblem":
        """Returns a copy with the run carried on to `count` scenarios."""
        longer = copy(self)
        longer.document = with_draws(self.document, count)
        name = self._formula
        longer.sample, longer.count = self._simulator.sample(longer.document, [name], control=control)[name], count
        longer._limit(count)
        return longer

    def _limit(self, count: float) -> None:
        design = self._request.evaluation.design
        # Errors come from the spread between the sampler's populations, so all of them must be in.
        count = max(count, (design.populations or _GROUPS) * design.cube * self.sampled)
        self.count = min(self.count, int(np.ceil(count / CUBE)) * CUBE)
        self._request = self._simulator.request(self.document, self.count, self._control)
        self.scenarios = self._request.evaluation.scenarios
        weights = self.sample.weights
        self.kept = np.arange(self.count) if weights is None else np.flatnonzero(weights[: self.count])
        """The scenarios that no observation discards. `weights`, `values`, `scores` and draws are of these alone."""
        self.weights = np.ones(self.count) if weights is None else weights[self.kept]
        self.weights /= self.weights.sum()
        self.groups: Indices | None = None
        """For a sampled posterior, which of several independent groups each scenario belongs to."""
        if self.sampled:
            turns = self.kept // design.cube if design.populations else self.kept
            self.groups = turns % (design.populations or _GROUPS)
        self.effective = min(effective_count(self.weights), self._effective if self.sampled else np.inf)
        self.values = self.sample.values[self.kept]
        scale = "plain" if self.constant else self.scale
        self.measure = OutputTransform(self.target.name, self.sample, scale, self.values, self.weights)
        self.scores = self.measure.scores(self.values)
        self._ranks = self.ordering(self.values).ranks * self.weights

    @property
    def stated(self) -> bool:
        """Whether the result is itself one belief, and nothing else bears on it."""
        return len(self.inputs) == 1 and self.inputs[0].value is self.target.node

    def rank_correlation(self, ordering: WeightedRanks) -> float:
        return float(np.clip(ordering.ranks @ self._ranks, -1, 1))

    def other(self, formula: str) -> Floats:
        return self._simulator.sample(self.document, [formula], control=self._control)[formula].values[self.kept]

    def ordering(self, values: Floats) -> WeightedRanks:
        return WeightedRanks(values, self.weights, _MOST_REPEATS * self.count / self.effective if self.sampled else 1)

    def regression(self, ordering: WeightedRanks) -> BinnedRegression:
        return BinnedRegression(ordering, self.effective, self.groups)

    def estimator(self) -> VarianceEstimator:
        return VarianceEstimator(self.scores, self.weights, self.scenarios.cube, self.groups)

    def fitted_share(self, ordering: WeightedRanks) -> IndexEstimate:
        """Returns the share of the result's variance that the ordered quantity predicts."""
        estimator = self.estimator()
        return estimator.first_by_fit(self.regression(ordering))[0].share_of(estimator.variance())

    def is_revised(self, *nodes: Node) -> bool:
        return any(map(self._request.conditioned.is_revised, nodes))

    def resampled(self, count: int) -> Indices:
        """Returns `count` of the kept scenarios, chosen by systematic resampling."""
        if self.sampled:
            # Even picks would meet the same chains again and again, and a longer run repeats its draws.
            return np.argsort(np.random.PCG64(0).random_raw(self.shortened(0).count))[:count]
        return systematic_resample(self.weights, count)

    def draws(self, nodes: Sequence[Node]) -> list[Floats]:
        draws = self._request.draws([self.target], nodes)
        return [values[0, self.kept] if self.observed else values[0] for values in draws]

    def batches(self, items: Sequence[T]) -> list[Sequence[T]]:
        """Splits `items` into runs so short that a few numbers for each item and scenario fit in memory."""
        size = max(1, _BATCH_VALUES // self.count)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def swap(self, member: ModelInput) -> Swap:
        """Returns what a scenario must take from another in order to agree with it about `member`."""
        return Swap(member.nodes) if len(self.partners[member]) == 1 else Swap.of_part(member.beliefs, self.plan)
