"""Estimates the Sobol' indices of all inputs from a given number of scenarios."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput
from histprob_desktop.analysis.sensitivity.partial_variances import IndexEstimate, PartialVariance, VarianceEstimator
from histprob_desktop.analysis.sensitivity.pick_freeze import MOST_WORK, observed_means, swapped_scores
from histprob_desktop.analysis.sensitivity.posterior_regression import regressed_share
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.weighted_ranks import (
    BinnedMeans,
    Indices,
    WeightedRanks,
    varies,
)
from histprob_desktop.engine.pick_freeze_evaluation import Node, Swap, SwapFunction
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

TORNADO_SLICES = 10
_ALL = IndexEstimate(1.0, 0.0)
_FIT_WORK = 500
"""What sorting and fitting one input costs for each scenario, in the units of `MOST_WORK`."""


@dataclass(frozen=True, eq=False)
class SobolIndex:
    """Holds one input's first-order and total indices, its rank correlation and the result's mean along it."""

    input: ModelInput
    first: IndexEstimate
    """What knowing the input would remove, on average. That includes what it tells of its correlated partners."""
    total: IndexEstimate | None
    """What would remain if all but its correlated set were known. None under observations."""
    rank: float | None
    """Spearman's correlation with the result. None for an input of many numbers."""
    partners: tuple[str, ...]
    """The other inputs of its correlated set."""
    profile: BinnedMeans | None
    """The result's mean in each tenth of the input's range; for an input of many numbers, of their average's."""

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def detected(self) -> bool:
        return self.first.detected or (self.total is not None and self.total.detected)


class SobolEstimator:
    """Prepares the reruns that a result's inputs need, which serve any number of its scenarios."""

    def __init__(self, problem: SensitivityProblem, control: TaskContext) -> None:
        # A set that holds all the inputs has all the variance.
        swapped = problem.sets if len(problem.sets) > 1 and not problem.observed else []
        self.swaps = {Swap(tuple(node for each in members for node in each.nodes)): members for members in swapped}
        wide = [each for each in problem.inputs if not each.single]
        if problem.observed:
            # What no observation reaches is still independent of the rest.
            wide = [each for each in wide if problem.sampled and not problem.is_revised(*each.nodes)]
        self.own_swaps = {
            problem.swap(each): each for each in wide if problem.observed or len(problem.partners[each]) > 1
        }
        weighed = (
            [problem.plan.observed.node] if problem.plan.observed and problem.observed and not problem.sampled else []
        )
        outputs = [problem.target.node, *weighed]
        self.reruns = SwapFunction(outputs, [*self.swaps, *self.own_swaps], control)
        self.affordable = MOST_WORK / (self.reruns.work + _FIT_WORK * len(problem.inputs))
        """How many scenarios there is time for."""

    def shares(self, problem: SensitivityProblem, control: TaskContext) -> list[SobolIndex]:
        return list(_EstimationPass(self, problem, control).shares())


class _EstimationPass:
    """Goes through the inputs, a batch at a time, with the estimator that suits each."""

    def __init__(self, prepared: SobolEstimator, problem: SensitivityProblem, control: TaskContext) -> None:
        self._swaps, self._own_swaps, self._reruns = prepared.swaps, prepared.own_swaps, prepared.reruns
        self._problem, self._control = problem, control
        self._estimator = problem.estimator()
        self._first: dict[ModelInput, PartialVariance | IndexEstimate] = {}
        self._total: dict[ModelInput, PartialVariance] = {}
        self._described: dict[ModelInput, tuple[float | None, BinnedMeans | None]] = {}

    def shares(self) -> Iterator[SobolIndex]:
        problem = self._problem
        swapping = 0.9 if self._swaps else 0
        self._swap_all(self._control.part(0, swapping))
        self._fit_rest(self._control.part(swapping, 1))
        variance = self._estimator.variance()
        for each in problem.inputs:
            first = self._first.get(each, _ALL)
            first = first.share_of(variance) if isinstance(first, PartialVariance) else first
            first = _ALL if len(problem.inputs) == 1 else first
            total = self._total[each].share_of(variance) if self._swaps else None if problem.observed else _ALL
            if total and total.value < first.value and not first.detected:
                first = replace(first, value=total.value)
            elif total and total.value < first.value:
                total = replace(total, value=first.value)
            rank, profile = self._described[each]
            partners = tuple(other.name for other in problem.partners[each] if other is not each)
            yield SobolIndex(each, first, total, rank, partners, profile)

    def _draws(self, inputs: Sequence[ModelInput]) -> dict[Node, Floats]:
        nodes = [*(each.shown for each in inputs), *(each.nodes[0] for each in inputs if each.single)]
        return dict(zip(nodes, self._problem.draws(nodes), strict=True))

    def _swap_all(self, control: TaskContext) -> None:
        problem, estimator = self._problem, self._estimator
        for batch, part in control.parts(problem.batches([*self._swaps, *self._own_swaps])):
            rows, donors = swapped_scores(problem, self._reruns, batch, part.part(0, 0.6))
            alone = {swap: members[0] for swap in batch if len(members := self._swaps.get(swap, [])) == 1}
            draws = self._draws(list(alone.values()))
            for swap, swapped in zip(part.part(0.6, 1).each(batch), rows, strict=True):
                if swap in self._own_swaps:
                    self._first[self._own_swaps[swap]] = estimator.first_by_pairs(swapped, donors)
                    continue
                effect = self._alone(alone[swap], draws, swapped, donors) if swap in alone else None
                self._total |= dict.fromkeys(self._swaps[swap], estimator.total(swapped, donors, effect))

    def _alone(self, member: ModelInput, draws: dict[Node, Floats], swapped: Floats, donors: Indices) -> Floats | None:
        """Estimates an input that is correlated with no other. Returns its effect, if it is one number."""
        if not member.single:
            self._first[member] = self._estimator.first_by_pairs(swapped, donors)
            self._describe(member, draws)
            return None
        ordering = self._problem.ordering(draws[member.nodes[0]])
        self._first[member], effect = self._estimator.first_by_change(
            self._problem.regression(ordering), swapped, donors
        )
        self._estimator.note_independent(effect)
        self._describe(member, draws, (ordering, effect))
        return effect

    def _fit_rest(self, control: TaskContext) -> None:
        problem = self._problem
        rest, done = [each for each in problem.inputs if each not in self._described], 0
        for batch in problem.batches(rest):
            draws = self._draws(batch)
            for each in batch:
                part = control.part(done / len(rest), (done := done + 1) / len(rest))
                part.report(0)
                fit = None
                if each.single:
                    ordering = problem.ordering(draws[each.nodes[0]])
                    self._first[each], effect = self._estimator.first_by_fit(problem.regression(ordering))
                    fit = ordering, effect
                elif not problem.observed or len(problem.inputs) == 1 or each in self._first:
                    pass
                elif problem.sampled:
                    self._first[each] = regressed_share(problem, each, part)
                else:
                    scores, means = observed_means(problem, each, part)
                    even = VarianceEstimator(scores, np.full(len(scores), 1 / len(scores)), 1)
                    self._first[each] = even.amount(scores * means).share_of(even.variance())
                self._describe(each, draws, fit)

    def _describe(
        self, member: ModelInput, draws: dict[Node, Floats], fit: tuple[WeightedRanks, Floats] | None = None
    ) -> None:
        values = draws[member.shown]
        # An empty cell leaves a column without an average, and shares of a whole always have the same one.
        if not varies(values):
            self._described[member] = None if member.value.axes else 0.0, None
            return
        ordering, output = (
            fit if fit and member.nodes[0] is member.shown else (self._problem.ordering(values), self._problem.scores)
        )
        profile = ordering.profile(output, TORNADO_SLICES)
        rank = None if member.value.axes else self._problem.rank_correlation(ordering)
        self._described[member] = rank, replace(profile, means=self._problem.measure.values(profile.means))
