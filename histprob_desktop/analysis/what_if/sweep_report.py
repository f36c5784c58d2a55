"""Answers a what-if question as it was typed, for the window, the command and saved figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.analysis.what_if.break_even import (
    BreakEven,
    BreakEvenGoal,
    break_even,
    check_goal,
    range_with_break_even,
)
from histprob_desktop.analysis.what_if.sweep import Sweep, SweepPoint
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.swept_input import quoted_label
from histprob_desktop.beliefs.suffix_lints import missing_suffix
from histprob_desktop.language.number_formatting import (
    is_percent,
    is_year,
    level_text,
    list_text,
    number_text,
    probability_text,
)
from histprob_desktop.language.number_literals import read_literal
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True, eq=False)
class WhatIf:
    """Holds a finished sweep, with its break-even values if there is a target."""

    sweep: Sweep
    points: Sequence[SweepPoint]
    log: bool
    break_even: BreakEven | None

    @property
    def unit(self) -> str:
        return "%" if self.sweep.probability else self.sweep.result.unit

    @property
    def title(self) -> str:
        return quoted_label(self.sweep.result.label, self.sweep.result.name)


def what_if(sweep: Sweep, options: WhatIfOptions, control: TaskContext) -> WhatIf:
    """Raises `UserError` if an option cannot be read, or there is no result at any value."""
    usual, unit = sweep.usual_range(), sweep.input.unit
    typed = _number(options.low, "From", unit, usual), _number(options.high, "To", unit, usual)
    low, high = (default if end is None else end for end, default in zip(typed, usual, strict=True))
    if None in typed and low >= high:
        # The end that is left open gives way.
        reach = usual[1] - usual[0]
        low, high = (low, low + reach) if typed[1] is None else (high - reach, high)
    target = _number(options.target, "The target", "%" if sweep.probability else sweep.result.unit)
    chance = _number(options.chance, "The chance", "%")
    goal = None if target is None else BreakEvenGoal(target, 0.5 if chance is None or sweep.probability else chance)
    if goal:
        check_goal(sweep, goal)

    if goal and typed == (None, None):
        ends = [sweep.at(end, control.part(0, 0)) for end in (low, high)]
        if all(each.result for each in ends):
            low, high = range_with_break_even(sweep, goal, ends, control.part(0, 0)) or (low, high)
    log = sweep.suits_log(low, high) and None in typed if options.log is None else options.log
    points = sweep.run(sweep.values(low, high, options.steps, log), control.part(0, 0.9))
    return WhatIf(sweep, points, log, break_even(sweep, points, goal, control.part(1, 1)) if goal else None)


def _number(text: str | float, what: str, unit: str, usual: tuple[float, float] | None = None) -> float | None:
    if not isinstance(text, str):
        return float(text)
    if not text.strip():
        return None
    try:
        number = read_literal(text)
    except UserError as error:
        raise UserError(f"{what}: {error.message}") from None
    if number is None:
        raise UserError(f"{what}: “{text.strip()}” is not a number. Write one such as 1500, 2.5M, 15% or 31 BCE.")
    if is_percent(unit) and not number.suffix and abs(number.value) > 1:
        raise UserError(f"{what}: {text.strip()} would be {number_text(number.value, '%')}. Write {text.strip()}%.")
    if usual and not number.suffix and (meant := missing_suffix(number.value, *usual, is_year(unit))):
        kept = f"{number.figures} CE" if is_year(unit) else f"{number.value / 1000:g}k"
        raise UserError(f"{what}: did you mean {meant.text}? If you do mean {number.figures}, write {kept}.")
    return number.value


def table_rows(found: WhatIf) -> list[tuple[str, ...]]:
    """Returns headings, and the result at each value."""
    sweep = found.sweep
    headings = "Mean", "Median", f"{level_text(sweep.document.settings.interval)} interval"
    rows = [(sweep.input.name, *(("Probability",) if sweep.probability else headings))]
    for point in found.points:
        cells = VersionResult("", result=point.result).texts() if point.result else ("no result", "", "")
        cells = (_level_text(found, point), "", "") if sweep.probability and point.result else cells
        rows.append((sweep.value_text(point.value), *cells[: len(rows[0]) - 1]))
    return rows


def _level_text(found: WhatIf, point: SweepPoint) -> str:
    assert point.result is not None
    summary = point.result.summary()
    if found.sweep.probability:
        return probability_text(summary.mean, error=summary.mean_error)
    return number_text(summary.median, found.unit, spread=summary.high - summary.low, error=summary.median_error)


def trend_sentence(found: WhatIf) -> str:
    sweep, points = found.sweep, [point for point in found.points if point.result]
    statistic = "mean" if sweep.probability else "median"
    levels = np.array([point.result.statistics[statistic] for point in points if point.result])
    span = (
        f"As {sweep.input.title} goes from {sweep.value_text(points[0].value)} to {sweep.value_text(points[-1].value)}"
    )
    subject = f"the {'probability' if sweep.probability else 'median'} of {found.title}"
    texts = [_level_text(found, point) for point in points]
    if len(set(texts)) == 1:
        return f"{span}, {subject} stays at {texts[0]}."
    beyond = {"highest": levels.argmax(), "lowest": levels.argmin()}
    turns = [
        f" It is {word}, {texts[at]}, at {sweep.value_text(points[at].value)}."
        for word, at in beyond.items()
        if texts[at] not in (texts[0], texts[-1]) and min(abs(levels[at] - levels[[0, -1]])) > np.ptp(levels) / 20
    ]
    return f"{span}, {subject} goes from {texts[0]} to {texts[-1]}.{''.join(turns)}"


def crossing_texts(found: WhatIf) -> list[str]:
    assert found.break_even is not None
    sweep, spread = found.sweep, abs(found.points[-1].value - found.points[0].value)
    return [
        sweep.value_text(each.value)
        if sweep.whole
        else number_text(
            each.value, sweep.input.unit, spread=min(spread, abs(each.value) or spread) / 3, error=each.error
        )
        for each in found.break_even.crossings
    ]


def break_even_sentence(found: WhatIf) -> str:
    """Says what the input would have to be to take the result across the target, and how probable that is."""
    if (even := found.break_even) is None:
        return ""
    sweep, goal, texts = found.sweep, even.goal, crossing_texts(found)
    subject = f"the {'probability' if sweep.probability else 'median'} of {found.title}"
    limit = number_text(goal.target, found.unit)
    if goal.chance != 0.5:
        subject, limit = f"the chance that {found.title} passes {limit}", level_text(goal.chance)
    if not even.crossings:
        gaps = even.levels[np.isfinite(even.levels)] - goal.target
        if gaps.min() < 0 <= gaps.max():
            return f"Where there is no result, {subject} passes {limit}."
        side = "at" if not gaps.any() else "above" if gaps.min() >= 0 else "below"
        return f"Throughout this range of {sweep.input.title}, {subject} stays {side} {limit}."
    if not even.complete or any(a.rising == b.rising for a, b in zip(even.crossings, even.crossings[1:], strict=False)):
        more = "" if even.complete else ", among others"
        return f"Where {sweep.input.title} is {list_text(texts)}{more}, {subject} crosses {limit}."
    sentence = f"For {subject} to {'fall below' if even.met_now else 'reach'} {limit}, {sweep.input.title} must be "
    sentence += _region_text(found, texts)
    if even.probability is None:
        return f"{sentence}. It is now {sweep.value_text(float(sweep.belief.quantile(0.5)))}."
    count = sweep.effective
    error = max(
        np.sqrt(even.probability * (1 - even.probability) / count), min(even.probability, 1 - even.probability) / 20
    )
    if not even.probability:
        return f"{sentence}, which is so in none of your {len(sweep.belief.values):,} scenarios."
    chance = probability_text(even.probability, error=error)
    return f"{sentence}, " + (
        f"which has a chance of {chance} on the evidence." if sweep.observed else f"to which you gave {chance}."
    )


def _region_text(found: WhatIf, texts: Sequence[str]) -> str:
    """Describes the values at which the goal is met if it is now missed, and the reverse."""
    even, sweep = found.break_even, found.sweep
    assert even is not None
    if sweep.input.node.kind == "event":
        return sweep.value_text(float(even.crossings[0].rising != even.met_now))
    above, below = ("at least", "at most") if sweep.whole and not even.met_now else ("above", "below")
    parts: list[str] = []
    for number, (crossing, text) in enumerate(zip(even.crossings, texts, strict=True)):
        if crossing.rising != even.met_now:
            parts.append(f"{above} {text}")
        elif number:
            parts[-1] += f" and {below} {text}"
        else:
            parts.append(f"{below} {text}")
    return ", or ".join(parts)


def notes(found: WhatIf) -> list[str]:
    sweep, values = found.sweep, [point.value for point in found.points]
    said = sweep.input.notes(min(values), max(values))
    if sweep.observed:
        said.append("The observations and evidence still hold at every value.")
    if failed := [point for point in found.points if not point.result]:
        others = f" and at {len(failed) - 1} more of the values" * (len(failed) > 1)
        said.append(f"There is no result at {sweep.value_text(failed[0].value)}{others}. {failed[0].trouble}")
    if sweep.rough:
        said.append("This is a first picture: a sharper one is on its way.")
    return said
