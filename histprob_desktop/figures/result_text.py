"""Describes results in sentences and rounded numbers, for the window, the commands and reports."""

import math
import re
from collections.abc import Sequence

import numpy as np

from histprob_desktop.engine.highest_density import Piece, ranges
from histprob_desktop.engine.result_types import Result, Run, Summary
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import (
    count_text,
    interval_text,
    is_percent,
    is_year,
    level_text,
    number_text,
    probability_text,
    spoken_unit,
)

_NEGLIGIBLE = 1e-4
"""As a share of the interval, this is at most a hundredth of the last digit that is usually shown."""


def title_of(result: Result, index: tuple[int, ...] = ()) -> str:
    """Returns the result's label or name, with the year or row that `index` picks."""
    places = (axis.place_text(at) for axis, at in zip(result.axes, index, strict=False))
    return ", ".join(map(isolated, [result.label or result.name, *places]))


def slice_title(result: Result, at: Sequence[int], *free: int) -> str:
    """Returns the result's title with its position `at` each axis, other than the `free` ones that are shown whole."""
    places = (result.axes[axis].place_text(index) for axis, index in enumerate(at) if axis not in free)
    return ", ".join([title_of(result), *places])


def axis_label(title: str, unit: str) -> str:
    """Returns a label such as "Peak population (people)". Ticks show per cent and eras themselves.

    A unit that the title names already is not repeated.
    """
    named = re.search(rf"(?<!\w){re.escape(unit.strip())}(?!\w)", title.replace("_", " "), re.IGNORECASE)
    return f"{isolated(title)} ({isolated(unit.strip())})" if _unit_words(unit) and not named else title


def prefers_median(summary: Summary) -> bool:
    """Returns whether to report the median, because the mean is unstable or does not exist."""
    return summary.unstable or math.isnan(summary.mean)


def interval_ends(summary: Summary, shortest: bool = False) -> tuple[float, float]:
    return (summary.shortest_low, summary.shortest_high) if shortest else (summary.low, summary.high)


def statistic_text(summary: Summary, which: str, unit: str = "") -> str:
    """Returns the "mean", "median", "mode" or "point" of `summary`, rounded by its spread and sampling error."""
    value, spread = getattr(summary, which), _spread(summary)
    if summary.least == summary.greatest or (summary.discrete and which != "mean" and value == round(value)):
        return number_text(value, unit)
    # The most likely value is read off a smoothed curve, so it is far less sure than the others.
    errors = {"mean": summary.mean_error, "median": summary.median_error, "mode": min(spread, abs(value)) / 30}
    return number_text(value, unit, spread=spread, error=errors.get(which))


def interval_ends_text(summary: Summary, unit: str = "", *, shortest: bool = False) -> str:
    """Returns the credible interval as text, such as "10 to 32 billion"."""
    low, high = interval_ends(summary, shortest)
    if summary.discrete and max(abs(low), abs(high)) < 1000 and low == round(low) and high == round(high):
        return " to ".join(dict.fromkeys(number_text(end, unit) for end in (low, high)))
    # Each end has its own error, and in a skewed result the larger would wipe out the other end's digits.
    errors = [error for error in (summary.low_error, summary.high_error) if error > 0]
    return interval_text(low, high, unit, error=min(errors, default=None))


def separate_pieces(result: Result, interval: float, index: tuple[int, ...] = ()) -> list[Piece]:
    """Returns the pieces of the credible interval if the result has separate peaks, and otherwise none."""
    pieces = [] if result.event else ranges(result, interval, index)
    return pieces if len(pieces) > 1 else []


def piece_share_text(piece: Piece) -> str:
    return probability_text(piece.probability, error=0.01 if piece.probability >= 0.01 else 0.001)


def pieces_text(pieces: Sequence[Piece], unit: str = "") -> str:
    """Returns text such as "3937–3873 BCE (21%), 3806–3703 BCE (70%)"."""
    error = (pieces[-1].high - pieces[0].low) / 1000

    def span(low: float, high: float) -> str:
        if low % 1 == high % 1 == 0 and low >= 0 and high < 1000 and not (is_year(unit) or is_percent(unit)):
            return "–".join(dict.fromkeys(map(number_text, (low, high))))
        return interval_text(low, high, unit, error=error, short=True)

    return ", ".join(f"{span(piece.low, piece.high)} ({piece_share_text(piece)})" for piece in pieces)


def possible_text(result: Result, index: tuple[int, ...] = ()) -> str:
    """Returns a result's exact limits, such as "1200 CE to 1260 CE", or nothing if it has none."""
    if result.possible is None or np.isnan(result.possible[index]).any():
        return ""
    return " to ".join(number_text(float(end), result.unit) for end in result.possible[index])


def result_sentence(
    result: Result, interval: float, index: tuple[int, ...] = (), *, shortest: bool = False, pieces: bool = True
) -> str:
    """Returns a sentence such as "GDP: mean 19 billion sesterces; 95% credible interval 10 to 32 billion."

    For a result over axes, `index` picks the position. Without one, the sentence describes the whole.
    """
    if result.axes and not index:
        return overview_sentence(result, interval)
    return f"{title_of(result, index)}: {_summary_clause(result, interval, index, shortest, pieces)}."


def overview_sentence(result: Result, interval: float, along: int = 0, at: tuple[int, ...] = ()) -> str:
    """Describes the slice through `at` that runs `along` one axis, or without `at` the whole result."""
    shape = tuple(map(len, result.axes))
    if not math.prod(shape):
        return f"{title_of(result)} has no rows."
    where = tuple(slice(None) if not at or axis == along else at[axis] for axis in range(len(shape)))
    cells = np.arange(math.prod(shape)).reshape(shape)[where].ravel()
    cells = cells[~np.isnan(result.statistics["least"].ravel()[cells])]
    if not len(cells):
        return f"{title_of(result)} has no value here, because a cell is empty."
    free = [along] if at else list(range(len(shape)))
    title = slice_title(result, at, along)

    def told(cell: int) -> str:
        index = tuple(int(i) for i in np.unravel_index(cells[cell], shape))
        place = ", ".join(result.axes[axis].place_text(index[axis]) for axis in free)
        summary = result.summary(*index)
        if result.event:
            return f"{probability_text(summary.mean, error=summary.mean_error)} ({place})"
        if summary.least != summary.greatest:
            place += f"; {level_text(interval)} credible interval {interval_ends_text(summary, result.unit)}"
        return f"{statistic_text(summary, 'median', result.unit)}{_unit_words(result.unit)} ({place})"

    fixed = np.array_equal(*(result.statistics[end].ravel()[cells] for end in ("least", "greatest")))
    what = "probability" if result.event else "value" if fixed else "median"
    centres = result.statistics["mean" if result.event else "median"].ravel()[cells]
    lowest, highest = int(np.argmin(centres)), int(np.argmax(centres))
    if len(cells) == 1:
        return f"{title}: the {what} is {told(0)}."
    if len(free) > 1 or result.axes[free[0]].positions is None:
        return f"{title}: the {what} ranges from {told(lowest)} to {told(highest if highest != lowest else -1)}."
    if centres[highest] - max(centres[0], centres[-1]) > 0.3 * (centres[highest] - centres[lowest]):
        return f"{title}: the {what} peaks at {told(highest)}."
    return f"{title}: the {what} goes from {told(0)} to {told(-1)}."


def threshold_sentence(result: Result, value: float, below: bool, chance: str) -> str:
    """Returns a sentence such as "The chance of more than 1,000 ships is 5.5%."."""
    side = ("a date after", "a date before") if is_year(result.unit) else ("more than", "less than")
    return f"The chance of {side[below]} {number_text(value, result.unit)}{_unit_words(result.unit)} is {chance}."


def sampling_sentence(result: Result, run: Run) -> str:
    """Returns a sentence on the number of scenarios behind a result, and on its sampling error."""
    count = count_text(run.draws, "scenario")
    if not run.complete:
        return f"Rough figures, from {count}."
    if run.effective is not None:
        count += f", worth {run.effective:,.0f} given the evidence"
    if result.axes:
        return f"From {count}."
    summary = result.summary()
    what = "median" if prefers_median(summary) and not result.event else "mean"
    error = getattr(summary, f"{what}_error")
    if not error > 0 or summary.least == summary.greatest:
        return f"From {count}."
    what = "probability" if result.event else what
    if error < _NEGLIGIBLE * _spread(summary) and not result.event:
        return f"From {count}. Sampling error of the {what}: negligible."
    return f"From {count}. Sampling error of the {what}: ±{error_text(result, error)}."


def error_text(result: Result, error: float) -> str:
    unit = "%" if result.event or is_percent(result.unit) else ""
    return number_text(float(f"{error:.1g}"), unit).replace("%", " percentage points")


def _summary_clause(result: Result, interval: float, index: tuple[int, ...], shortest: bool, pieces: bool) -> str:
    summary, unit = result.summary(*index), result.unit
    if summary.blank:
        return "no value, because a cell is empty"
    if result.event:
        if summary.least == summary.greatest:
            return f"{'true' if summary.least else 'false'} in every scenario"
        return f"probability {probability_text(summary.mean, error=summary.mean_error)}"
    if summary.least == summary.greatest:
        return f"{number_text(summary.least, unit)}{_unit_words(unit)} in every scenario"
    lead = "median" if prefers_median(summary) else "mean"
    words = f"{lead} {statistic_text(summary, lead, unit)}{_unit_words(unit)}; "
    named = f"{level_text(interval)} credible interval"
    if pieces and (separate := separate_pieces(result, interval, index)):
        words += f"{named} in {len(separate)} pieces: {pieces_text(separate, unit)}"
    else:
        words += f"{'shortest ' * shortest}{named} {interval_ends_text(summary, unit, shortest=shortest)}"
    if limits := possible_text(result, index):
        words += f"; possible from {limits}"
    if math.isnan(summary.mean):
        return f"{words} (the tails are too long for there to be a mean)"
    return f"{words} (the mean is unstable: a few extreme scenarios sway it)" if summary.unstable else words


def _spread(summary: Summary) -> float:
    return summary.high - summary.low or summary.greatest - summary.least


def _unit_words(unit: str) -> str:
    return f" {isolated(unit.strip())}" if spoken_unit(unit).strip() else ""
