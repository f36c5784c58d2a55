"""Relates a result to one input, or to any other quantity, for a scatter plot."""

from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput
from histprob_desktop.analysis.sensitivity.partial_variances import IndexEstimate
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import sobol_indices
from histprob_desktop.analysis.sensitivity.variance_scales import ScaleName
from histprob_desktop.analysis.sensitivity.weighted_ranks import BinnedMeans, varies
from histprob_desktop.engine.result_types import Floats, Result
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True, eq=False)
class ScatterData:
    """Holds paired draws of a result and another quantity, with the result's conditional mean."""

    result: Result
    scale: ScaleName
    name: str
    label: str
    unit: str
    averaged: bool
    """The quantity has many values, and their average stands for it."""
    x: Floats
    y: Floats
    """Some scenarios, chosen by their weights."""
    profile: BinnedMeans
    share: IndexEstimate
    """The share of the result's variance that knowing the quantity would remove."""
    rank: float


def plottable_inputs(problem: SensitivityProblem, control: TaskContext) -> list[ModelInput]:
    """Returns the inputs, other than the result itself, that have a value to plot, by falling share."""
    shares = sobol_indices(problem, control).shares
    return [each.input for each in shares if each.profile and each.input.value is not problem.target.node]


def scatter_data(problem: SensitivityProblem, name: str, dots: int, control: TaskContext) -> ScatterData:
    """Returns the result against `name`, which is an input's name or else a formula."""
    index = next((each for each in sobol_indices(problem, control).shares if each.name == name), None)
    member = index.input if index else None
    values = problem.draws([member.shown])[0] if member else problem.other(name)
    about = member or problem.plan.target(name)
    if not varies(values):
        raise UserError(
            f"{name} has no one value that differs between scenarios. Choose something else to plot against."
        )
    ordering, scores, effective = problem.ordering(values), problem.scores, problem.effective
    profile = ordering.profile(scores, int(np.clip(np.sqrt(effective) / 5, 4, 40)))
    shown = problem.resampled(min(dots, int(effective)))
    return ScatterData(
        result=problem.result,
        scale=problem.scale,
        name=member.phrase if member else name,
        label=about.label,
        unit=about.unit,
        averaged=bool(member and member.value.axes),
        x=values[shown],
        y=problem.values[shown],
        profile=replace(profile, means=problem.measure.values(profile.means)),
        share=index.first if index else problem.fitted_share(ordering),
        rank=problem.rank_correlation(ordering) if not index or index.rank is None else index.rank,
    )
