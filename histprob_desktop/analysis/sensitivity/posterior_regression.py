"""Estimates the share of an input of many values from a sampled posterior, by cross-validated regression.

Given the observations the other inputs depend on it in ways that no rerun reproduces, so only the draws can tell.
"""

from dataclasses import replace

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput
from histprob_desktop.analysis.sensitivity.partial_variances import IndexEstimate
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.weighted_ranks import Indices, varies
from histprob_desktop.engine.pick_freeze_evaluation import SMALLEST_BLOCK, Base, SwapFunction
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

_MOST_PREDICTORS = 200
_FROZEN = 4
_PENALTIES = 1e-6, 1e-3, 1e-2, 1e-1, 1


def regressed_share(problem: SensitivityProblem, member: ModelInput, control: TaskContext) -> IndexEstimate:
    """Returns the share of the variance that the input predicts, which is a lower bound on its first-order index."""
    problem = problem.shortened(0)
    assert problem.groups is not None
    predicted = _cross_validated(_predictors(problem, member, control), problem.scores, problem.groups)
    if not varies(predicted):
        return IndexEstimate(0.0, 0.0)
    share = problem.fitted_share(problem.ordering(predicted))
    return replace(share, least=share.value < 0.995)


def _predictors(problem: SensitivityProblem, member: ModelInput, control: TaskContext) -> Floats:
    """Returns the input's values, and the result that they give with all else as in each of a few scenarios."""
    swap = problem.swap(member)
    reruns = SwapFunction([problem.target.node], [swap], control)
    first = reruns.base(problem.scenarios.block(0, SMALLEST_BLOCK, control))

    def work(base: Base) -> Floats:
        count, own = len(base.block), {node: base.values[node] for node in swap.nodes}
        values = np.concatenate([own[node].reshape(-1, count)[swap.pulls.get(node, [slice(None)])[0]] for node in own])
        # Neighbouring rows of a long column are taken together.
        starts = np.unique(np.linspace(0, len(values), _MOST_PREDICTORS, endpoint=False).astype(np.intp))
        rows = [np.add.reduceat(np.nan_to_num(values.astype(float)), starts)]
        for scenario in range(_FROZEN):
            frozen = {
                node: value.take(np.full(count, scenario), -1, mode="clip") for node, value in first.values.items()
            }
            rows.append(problem.measure.scores(reruns.after(swap, Base(base.block, frozen, first.sound), own)[0])[None])
        return np.nan_to_num(np.concatenate(rows), posinf=0, neginf=0)

    return np.concatenate(list(reruns.over(problem.scenarios, work, control)), axis=1)


def _cross_validated(predictors: Floats, output: Floats, groups: Indices) -> Floats:
    """Returns each group's prediction by a ridge regression on the other groups, with the best of a few penalties."""
    predictors = predictors[[varies(row) for row in predictors]]
    predictors = (predictors - predictors.mean(1, keepdims=True)) / predictors.std(1, keepdims=True)
    gram, moments = predictors @ predictors.T, predictors @ output
    predicted = np.zeros((len(_PENALTIES), len(output)))
    for group in np.unique(groups):
        own = predictors[:, inside := groups == group]
        sizes, vectors = np.linalg.eigh(gram - own @ own.T)
        shrunk = (moments - own @ output[inside]) @ vectors / (sizes + len(output) * np.array(_PENALTIES)[:, None])
        predicted[:, inside] = shrunk @ vectors.T @ own
    return predicted[np.square(predicted - output).sum(1).argmin()]
