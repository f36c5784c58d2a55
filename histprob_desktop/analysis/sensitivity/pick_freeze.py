"""Makes the pick-freeze reruns that the estimators of Sobol' indices need."""

from collections.abc import Sequence

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.weighted_ranks import Indices
from histprob_desktop.engine.pick_freeze_evaluation import SMALLEST_BLOCK, Base, Swap, SwapFunction, is_log_zero
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

MOST_WORK = 3e9
"""Arithmetic operations: a few seconds' worth. A larger model is studied in fewer scenarios."""
_MOST_HELD = 50_000
_COMPANIONS = 30
"""How many effective scenarios give the output's mean for one value of an input, under observations."""


def swapped_scores(
    problem: SensitivityProblem, reruns: SwapFunction, swaps: Sequence[Swap], control: TaskContext
) -> tuple[Floats, Indices]:
    """Returns the output's scores after each swap, and each scenario's donor."""
    swapped = np.empty((len(swaps), problem.count))
    # Each takes from the next, in rings that no block cuts through.
    donors = np.arange(1, problem.count + 1)
    donors[SMALLEST_BLOCK - 1 :: SMALLEST_BLOCK] -= SMALLEST_BLOCK
    donors[-1] = (problem.count - 1) // SMALLEST_BLOCK * SMALLEST_BLOCK
    measure = problem.measure

    def work(base: Base) -> None:
        part = slice(base.block.start, base.block.stop)
        lenders = donors[part] - base.block.start
        for row, swap in zip(swapped, swaps, strict=True):
            scores = measure.scores(reruns.after(swap, base, swap.donated(base, lenders))[0])
            if not np.isfinite(scores.sum()):
                # The run had no undefined value, so these are too rare to count.
                scores = np.where(np.isfinite(scores), scores, problem.scores[part])
            row[part] = scores

    for _ in reruns.over(problem.scenarios, work, control):
        pass
    return swapped, donors


def observed_means(problem: SensitivityProblem, member: ModelInput, control: TaskContext) -> tuple[Floats, Floats]:
    """Scores of scenarios drawn by their weights, and the mean score of others that agree with each about `member`.

    The others are weighed by the observations afresh. The covariance of the two is the input's first-order variance.
    """
    assert problem.plan.observed is not None
    swap, measure = problem.swap(member), problem.measure
    reruns = SwapFunction([problem.target.node, problem.plan.observed.node], [swap], control)
    companions = int(np.ceil(_COMPANIONS / problem.efficiency))
    count = int(np.clip(MOST_WORK / 3 / reruns.work / companions, 500, _MOST_HELD))
    count = min(count, int(problem.count * problem.efficiency))
    held = problem.kept[problem.resampled(count)]

    def work(base: Base) -> tuple[Floats, Floats]:
        block, size = base.block, len(base.block)
        own = held[(held >= block.start) & (held < block.stop)] - block.start
        if not own.size:
            return np.empty(0), np.empty(0)
        best, sums, masses = np.full(own.size, -np.inf), np.zeros(own.size), np.zeros(own.size)
        generator = np.random.Generator(np.random.PCG64DXSM([block.seed, block.start]))
        for done in range(0, companions * own.size, size):
            served = (done + generator.permutation(size)) % own.size
            outputs, logarithms = reruns.after(swap, base, swap.donated(base, own[served]))
            scores = measure.scores(outputs)
            sound = np.isfinite(scores + logarithms) & ~is_log_zero(logarithms) & (own[served] != np.arange(size))
            served, scores, logarithms = served[sound], scores[sound], logarithms[sound]
            before = best.copy()
            np.maximum.at(best, served, logarithms)
            fading = np.exp(before - np.where(np.isfinite(best), best, 0))
            weights = np.exp(logarithms - best[served])
            sums = sums * fading + np.bincount(served, weights * scores, own.size)
            masses = masses * fading + np.bincount(served, weights, own.size)
        scores = measure.scores(problem.sample.values[own + block.start])
        # Where no other scenario survives, the input and the observations leave next to no room.
        return scores, np.divide(sums, masses, out=scores.copy(), where=masses > 0)

    scores, means = map(np.concatenate, zip(*reruns.over(problem.scenarios, work, control), strict=True))
    return scores - scores.mean(), means - means.mean()
