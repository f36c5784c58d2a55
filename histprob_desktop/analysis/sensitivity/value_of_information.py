"""Finds what knowing one input would do to a result's interval, by running the model with that input held."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from histprob_desktop.analysis.sensitivity.pick_freeze import MOST_WORK
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import SobolResult
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolIndex
from histprob_desktop.analysis.sensitivity.sobol_text import phrase, value_text
from histprob_desktop.analysis.sensitivity.weighted_ranks import Indices, WeightedRanks
from histprob_desktop.engine.draw_containers import Sample, effective_count
from histprob_desktop.engine.pick_freeze_evaluation import SMALLEST_BLOCK, Base, Swap, SwapFunction, Values, is_log_zero
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.number_formatting import interval_text, level_text, probability_text
from histprob_desktop.task_context import TaskContext

_LEVELS = np.array([0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95])
"""Where in its range an input is held, from the middle outwards."""
_NEAR = 0.12
"""In a sampled posterior, the share of the draws on either side that stand in for one value of an input."""
_SCENARIOS = 6000
_FEWEST_EFFECTIVE = 50
_LEAST_SHARE = 0.02
_ALIKE = 0.1
"""Widths that differ by less than this share count as the same."""


@dataclass(frozen=True, eq=False)
class ConditionalInterval:
    """Holds the interval that a result would have once one input were known, and says so in a sentence."""

    share: SobolIndex
    low: float
    high: float
    """The credible interval after a typical finding. For an event, its probability after a low and a high one."""
    sentence: str


def conditional_intervals(
    problem: SensitivityProblem, found: SobolResult, control: TaskContext, called: Callable[[str], str] = str
) -> list[ConditionalInterval]:
    """Returns the conditional intervals of the three inputs with the greatest first-order indices.

    `called` gives the words for a name.
    """
    shares = [share for share in found.shares if share.first.detected and share.first.value >= _LEAST_SHARE][:3]
    made = []
    for share, part in control.parts(shares):
        if problem.result.event and share.profile and share.input.single and not share.input.nested:
            made.append(_for_event(problem, share, share.profile.means, called))
        elif (held := _conditional_samples(problem, share, part)) and problem.result.event:
            means = [np.average(sample.values, weights=sample.weights) for _, sample in held]
            made.append(_for_event(problem, share, np.array(means), called))
        elif held:
            made.append(_typical(problem, share, held, called))
    return made


def _conditional_samples(
    problem: SensitivityProblem, share: SobolIndex, control: TaskContext
) -> list[tuple[float, Sample]]:
    """Returns, for a few values of the input, that value and the result's draws given it."""
    # The indices may come from an earlier study of the same plan, which has inputs of its own.
    member = next(each for each in problem.inputs if each.name == share.name)
    values = problem.draws([member.nodes[0]])[0] if member.single else problem.values
    ordering = problem.ordering(values)
    chosen: Indices = ordering.order[ordering.at(_LEVELS)]
    if problem.sampled and problem.is_revised(*member.nodes):
        return [_nearby(problem, ordering, level) for level in _LEVELS] if member.single else []
    swap, observed = problem.swap(member), problem.plan.observed if problem.observed and not problem.sampled else None
    reruns = SwapFunction([problem.target.node, *([observed.node] if observed else [])], [swap], control)
    findings = [_finding(problem, reruns, swap, int(scenario), control) for scenario in problem.kept[chosen]]

    def work(base: Base) -> Floats:
        everywhere = np.zeros(len(base.block), np.intp)
        spread = ({node: value.take(everywhere, axis=-1) for node, value in each.items()} for each in findings)
        return np.array([reruns.after(swap, base, donated) for donated in spread])

    count = np.clip(MOST_WORK / 30 / len(_LEVELS) / max(reruns.work, 1), 1000, _SCENARIOS) / problem.efficiency
    outputs = np.concatenate(list(reruns.over(problem.shortened(count).scenarios, work, control)), axis=-1)
    samples = map(_sample, outputs)
    return [(float(value), sample) for value, sample in zip(values[chosen], samples, strict=True) if sample]


def _nearby(problem: SensitivityProblem, ordering: WeightedRanks, level: float) -> tuple[float, Sample]:
    """Returns the input's value at this quantile, and the result in the draws near it, less its trend across them."""
    start, middle, stop = ordering.at(np.clip(level + _NEAR * np.arange(-1, 2), 0, 1))
    value = float(ordering.sorted[middle])
    if (same := ordering.sorted == value).mean() > _NEAR / 10:
        return value, Sample(problem.values[ordering.order[same]])
    offsets, scores = ordering.sorted[start:stop] - value, problem.scores[ordering.order[start:stop]]
    terms = np.vander(offsets / (np.abs(offsets).max() or 1), 3)
    trend = terms[:, :2] @ np.linalg.lstsq(terms, scores)[0][:2]
    return value, Sample(
        problem.values[ordering.order[start:stop]] if problem.result.event else problem.measure.values(scores - trend)
    )


def _finding(
    problem: SensitivityProblem, reruns: SwapFunction, swap: Swap, scenario: int, control: TaskContext
) -> Values:
    start = scenario // SMALLEST_BLOCK * SMALLEST_BLOCK
    block = problem.scenarios.block(start, start + SMALLEST_BLOCK, control)
    values = reruns.base(block).values
    return {node: values[node].take([scenario - start], axis=-1) for node in swap.nodes}


def _sample(outputs: Floats) -> Sample | None:
    """Returns a sample from the result's values and, under observations, their log weights."""
    values, logarithms = outputs[0], outputs[1] if len(outputs) > 1 else np.zeros(outputs.shape[1])
    sound = np.isfinite(values) & np.isfinite(logarithms) & ~is_log_zero(logarithms)
    if not sound.any():
        return None
    weights = np.exp(logarithms[sound] - logarithms[sound].max())
    return Sample(values[sound], weights) if effective_count(weights) >= _FEWEST_EFFECTIVE else None


def _knowing(share: SobolIndex, called: Callable[[str], str]) -> str:
    if share.input.nested:
        return f"Removing the uncertainty of {phrase(share.input, called)}, apart from that of its parameters,"
    return f"Knowing {'' if share.input.single else 'every value of '}{phrase(share.input, called)} exactly"


def _for_event(
    problem: SensitivityProblem, share: SobolIndex, chances: Floats, called: Callable[[str], str]
) -> ConditionalInterval:
    low, high = np.clip([chances.min(), chances.max()], 0, 1).tolist()
    summary = problem.result.summary()
    now = probability_text(summary.mean, error=summary.mean_error)
    ends = (
        probability_text(end, error=0.25 * min(end, 1 - end) if min(end, 1 - end) < 0.05 else 0.01)
        for end in (low, high)
    )
    sentence = f"{_knowing(share, called)} could move the probability from {now} to about {' or '.join(ends)}."
    return ConditionalInterval(share, low, high, sentence)


def _typical(
    problem: SensitivityProblem, share: SobolIndex, held: Sequence[tuple[float, Sample]], called: Callable[[str], str]
) -> ConditionalInterval:
    """Describes the value nearest the middle of the input's range that leaves an interval of the usual width."""
    levels = [(1 - problem.interval) / 2, (1 + problem.interval) / 2]
    intervals = np.array([sample.quantile(levels) for _, sample in held])
    widths = intervals[:, 1] - intervals[:, 0]
    usual = np.sort(widths)[len(widths) // 2]
    chosen = int(np.argmax(np.abs(widths - usual) <= _ALIKE * usual))
    low, high = intervals[chosen].tolist()
    summary, unit, member = problem.result.summary(), problem.result.unit, share.input
    before, name = summary.high - summary.low, f"the {level_text(problem.interval)} interval"
    error = min(summary.low_error, summary.high_error)
    now = interval_text(summary.low, summary.high, unit, error=error, short=True)
    # The new interval is a forecast, so it gets no more digits than the present one, unless that would blur it away.
    coarse = 10.0 ** floor(log10(before) - 1) if before else 0
    blurs = high - low < 2 * coarse or (problem.scale == "log" and low < coarse)
    then = interval_text(low, high, unit, error=None if blurs else coarse, short=True)
    # Draws near a value, which stand in for it in a sampled posterior, leave a trace of spread.
    if widths.max() <= 1e-12 * np.abs(intervals).max() or (problem.sampled and widths.max() < before / 100):
        return ConditionalInterval(
            share, low, high, f"{_knowing(share, called)} would settle {called(problem.result.name)}."
        )
    if high - low > 0.98 * before or now == then:
        return ConditionalInterval(share, low, high, f"{_knowing(share, called)} would hardly narrow {name} of {now}.")
    sentence = f"{_knowing(share, called)} would narrow {name} from {now} to about {then}"
    if member.single and not member.nested:
        sentence += f" (if it is {value_text(member, held[chosen][0], [each for each, _ in held])})"
    return ConditionalInterval(share, low, high, sentence + ".")
