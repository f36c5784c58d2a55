"""Computes each input's Sobol' indices: its share of the variance alone (first-order) and with interactions (total)."""

from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import MOST_SCENARIOS, SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolEstimator, SobolIndex
from histprob_desktop.analysis.sensitivity.variance_scales import ScaleChoice, ScaleName
from histprob_desktop.document.model import Document
from histprob_desktop.engine.pick_freeze_evaluation import CUBE
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.result_types import Result
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_FEWEST_AFFORDED = 2000
_QUICK = 1 / 12
"""The share of the time allowed that a first picture may take."""
_AIMED_ERROR = 0.0025
_MOST_GROWTH = 8


@dataclass(frozen=True, eq=False)
class SobolResult:
    """Holds the Sobol' indices of all of a result's inputs, and how they were obtained."""

    result: Result
    scale: ScaleName
    suited: ScaleName
    """The scale that the result's tails call for."""
    scenarios: int
    """How many the shares come from."""
    shortened: bool
    """Whether that is fewer than the run has, for the sake of time."""
    rough: bool
    """Whether this is a quick answer, which the full one would improve on."""
    observed: bool
    shares: tuple[SobolIndex, ...]
    """By falling first-order share. There are none if the result is the same in every scenario."""
    centre: float
    """The result's mean on the scale, in its own units."""


_finished: WeakKeyDictionary[Plan, dict[object, SobolResult]] = WeakKeyDictionary()
"""The full answers for each plan that is still in use, which all views of one result share."""


def sensitivity(
    document: Document, target: str, simulator: Simulator, control: TaskContext, scale: ScaleChoice = "auto"
) -> SobolResult:
    """Returns the Sobol' indices of `target`, a name or a formula such as `share[212 CE]`. Raises `UserError`."""
    return sobol_indices(
        SensitivityProblem(document, target, scale, simulator, control.part(0, 0.2)), control.part(0.2, 1)
    )


def sobol_indices(problem: SensitivityProblem, control: TaskContext, *, quick: bool = False) -> SobolResult:
    """Returns the indices, from fewer scenarios than the run has if the model is slow, and more if they are noisy.

    With `quick`, the answer may be `rough` instead.
    """
    finished = _finished.setdefault(problem.plan, {})
    key = problem.target.name, problem.scale, problem.document.settings
    found = finished.get(key) or _estimate(problem, control, quick)
    if not found.rough:
        finished[key] = found
    return found


def _estimate(problem: SensitivityProblem, control: TaskContext, quick: bool) -> SobolResult:
    if problem.constant:
        return _found(problem, problem, [], rough=False)
    estimator = SobolEstimator(problem, control)
    count = problem.count if estimator.affordable >= problem.count / 2 else estimator.affordable
    if rough := quick and _QUICK * estimator.affordable < count / 2 and count > _FEWEST_AFFORDED / problem.efficiency:
        count = _QUICK * estimator.affordable
    used = problem.shortened(max(count, _FEWEST_AFFORDED / problem.efficiency))
    shares = estimator.shares(used, control.part(0, 0.6))
    noise = max(estimate.error for share in shares for estimate in (share.first, share.total) if estimate)
    wanted = min(used.count * min((noise / _AIMED_ERROR) ** 2, _MOST_GROWTH), MOST_SCENARIOS / problem.efficiency)
    # A longer run would have to sample its posterior afresh.
    wanted = 0 if problem.sampled else int(min(wanted, estimator.affordable) // CUBE) * CUBE
    if not rough and wanted >= 1.5 * used.count and not (rough := quick and wanted > _QUICK * estimator.affordable):
        # Scenarios beyond the run may meet an undefined value, which is no fault of the run's own figures.
        with suppress(UserError):
            longer = problem.lengthened(wanted, control.part(0.6, 0.7))
            used, shares = longer, estimator.shares(longer, control.part(0.7, 1))
    return _found(problem, used, shares, rough)


def _found(problem: SensitivityProblem, used: SensitivityProblem, shares: list[SobolIndex], rough: bool) -> SobolResult:
    return SobolResult(
        result=problem.result,
        scale=problem.scale,
        suited=problem.suited,
        scenarios=used.count,
        shortened=used.count < problem.count,
        rough=rough,
        observed=problem.observed,
        shares=tuple(sorted(shares, key=lambda share: (-share.first.value, share.name))),
        centre=float(used.measure.values(np.zeros(1))[0]),
    )
