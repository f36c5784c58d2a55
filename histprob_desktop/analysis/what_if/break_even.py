"""Finds the values of a swept input at which the result meets a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from histprob_desktop.analysis.what_if.sweep import Sweep, SweepPoint
from histprob_desktop.engine.result_types import PROBABILITIES, Floats
from histprob_desktop.language.number_formatting import is_percent, is_year
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_MOST_CROSSINGS = 4
_MOST_REFINEMENTS = 12
_TOLERANCE = 1e-3
"""As a share of the distance between two of the sweep's values."""
_REACHES = 1, 3, 10, 30, 100
"""How far beyond its range a sweep looks for a break-even value, in multiples of that range."""


@dataclass(frozen=True)
class BreakEvenGoal:
    """States that the result is to exceed `target` with this `chance`; for a probability, that it is to be `target`."""

    target: float
    chance: float = 0.5


@dataclass(frozen=True, eq=False)
class Crossing:
    """Holds a break-even value. Where only whole numbers count, it is the one on the side that meets the goal."""

    value: float
    rising: bool
    """Whether the goal is met above it."""
    error: float
    """The standard error that is due to sampling."""


@dataclass(frozen=True, eq=False)
class BreakEven:
    """Holds where a sweep meets a goal."""

    goal: BreakEvenGoal
    levels: Floats
    """At each point, the figure that is compared with the target: a quantile or a probability."""
    crossings: Sequence[Crossing]
    """In rising order. Where there are very many, these are the first."""
    complete: bool
    met_now: bool
    """Whether the model as it stands meets the goal."""
    probability: float | None
    """The probability of the input's values that would change `met_now`. None for a fixed input."""


def level(sweep: Sweep, goal: BreakEvenGoal, point: SweepPoint | None) -> float:
    """Returns the figure to compare with the target at a point, or for None in the model as it stands."""
    result = point.result if point else sweep.result
    if result is None:
        return np.nan
    if sweep.probability or goal.chance == 0.5:
        return float(result.statistics["mean" if sweep.probability else "median"])
    if (listed := np.isclose(PROBABILITIES, 1 - goal.chance, atol=1e-9, rtol=0)).any():
        return float(result.percentiles[listed][0])
    return float(sweep.sample(point.value if point else None).quantile(1 - goal.chance))


def check_goal(sweep: Sweep, goal: BreakEvenGoal) -> None:
    if not 0 < goal.chance < 1:
        raise UserError("The chance must lie between 0% and 100%, such as 20%.")
    if sweep.probability and not 0 <= goal.target <= 1:
        raise UserError(f"{sweep.output} is a probability, so its target must lie from 0% to 100%, such as 50%.")


def break_even(sweep: Sweep, points: Sequence[SweepPoint], goal: BreakEvenGoal, control: TaskContext) -> BreakEven:
    levels = np.array([level(sweep, goal, point) for point in points])
    ordered = sorted(zip(points, levels - goal.target, strict=True), key=lambda each: each[0].value)
    brackets = [(a, b) for (a, at_a), (b, at_b) in pairwise(ordered) if at_a < 0 <= at_b or at_b < 0 <= at_a]
    crossings = [_refined(sweep, goal, *bracket, control) for bracket in brackets[:_MOST_CROSSINGS]]
    if not crossings and np.ptp(levels) > 0:
        # The target may be the least of the levels, and be met exactly.
        touching = (at for at, (_, gap) in enumerate(ordered) if gap == 0)
        crossings = [Crossing(ordered[at][0].value, at < len(ordered) / 2, 0) for at in touching][:1]
    met_now, complete = level(sweep, goal, None) >= goal.target, len(brackets) <= _MOST_CROSSINGS
    known = crossings and complete and not sweep.fixed and all(a.rising != b.rising for a, b in pairwise(crossings))
    probability = abs(met_now - _probability_of_meeting(sweep, crossings)) if known else None
    return BreakEven(goal, levels, crossings, complete, met_now, probability)


def _refined(sweep: Sweep, goal: BreakEvenGoal, low: SweepPoint, high: SweepPoint, control: TaskContext) -> Crossing:
    """Narrows a bracket by false position, and by bisection where the level moves in steps."""
    ends, gaps = [low.value, high.value], [level(sweep, goal, each) - goal.target for each in (low, high)]
    rising, width, rise = gaps[1] >= 0, high.value - low.value, abs(gaps[1] - gaps[0])
    assert low.result is not None
    error = float(np.nan_to_num(low.result.statistics["mean_error" if sweep.probability else "median_error"]))
    enough, stalled = max(_TOLERANCE * rise, error / 4), False
    for _ in range(0 if sweep.rough else 50 if sweep.whole else _MOST_REFINEMENTS):
        if sweep.whole:
            value = (ends[0] + ends[1]) // 2
        else:
            value = sum(ends) / 2 if stalled or 0 in gaps else _secant(ends, gaps)
        if value in ends or np.isnan(gap := level(sweep, goal, sweep.at(float(value), control)) - goal.target):
            break
        side = int((gap >= 0) == rising)
        stalled, moved = abs(gap) >= abs(gaps[side]) / 2, gap != gaps[side]
        ends[side], gaps[side] = float(value), gap
        if not sweep.whole and moved and ((gap == 0 and not _in_steps(sweep)) or 0 < abs(gap) <= enough):
            break
    if sweep.whole:
        return Crossing(ends[rising], rising, 0)
    return Crossing(_secant(ends, gaps), rising, error * width / rise)


def _in_steps(sweep: Sweep) -> bool:
    return sweep.result.summary().discrete and not sweep.probability


def _secant(ends: Sequence[float], gaps: Sequence[float]) -> float:
    return ends[0] + (ends[1] - ends[0]) * gaps[0] / (gaps[0] - gaps[1])


def _probability_of_meeting(sweep: Sweep, crossings: Sequence[Crossing]) -> float:
    below = [float(sweep.belief.share_below(each.value, inclusive=not each.rising)) for each in crossings]
    return float(np.diff([0, *below, 1])[int(crossings[0].rising) :: 2].sum())


def range_with_break_even(
    sweep: Sweep, goal: BreakEvenGoal, points: Sequence[SweepPoint], control: TaskContext
) -> tuple[float, float] | None:
    """Returns a wider range than that of `points`, if the goal is met or missed at all of them but not beyond."""
    gaps = np.array([level(sweep, goal, point) for point in points]) - goal.target
    if np.nanmin(gaps) <= 0 <= np.nanmax(gaps) or sweep.input.node.kind == "event" or not abs(gaps[0] - gaps[-1]) > 0:
        return None
    low, high, upwards = points[0].value, points[-1].value, abs(gaps[-1]) < abs(gaps[0])
    for reach in _REACHES:
        value = high + reach * (high - low) if upwards else low - reach * (high - low)
        # What has been above 0 throughout, or a share, is taken to stay so.
        value = low / (1 + reach) if low > 0 and not upwards and not is_year(sweep.input.unit) else value
        value = min(value, 1) if is_percent(sweep.input.unit) and high <= 1 else value
        value = float(round(value)) if sweep.whole else float(f"{value:.{4 if is_year(sweep.input.unit) else 3}g}")
        if (level(sweep, goal, sweep.at(value, control)) - goal.target) * gaps[0] <= 0:
            return min(low, value), max(high, value)
    return None
