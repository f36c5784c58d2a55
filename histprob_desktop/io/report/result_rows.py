"""Formats results as table rows with 80% and 95% intervals, for the report and the clipboard."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from histprob_desktop.engine.result_types import Result, Summary
from histprob_desktop.figures import result_text
from histprob_desktop.figures.view_range_and_bins import interval_at
from histprob_desktop.io.publishing_checks import LEVELS
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.language.number_formatting import level_text, probability_text, round_steps

STATISTIC_HEADINGS = ("Mean", "Median", *(f"{level_text(level)} interval" for level in LEVELS))
_UNSTABLE = "*"


def statistic_cells(result: Result, run_level: float, index: tuple[int, ...] = ()) -> list[str]:
    """Returns the cells that go under `STATISTIC_HEADINGS`."""
    summary, unit = result.summary(*index), result.unit
    if summary.blank:
        return ["no value", "", "", ""]
    if result.event:
        return [probability_text(summary.mean, error=summary.mean_error), "", "", ""]
    mean = "none" if math.isnan(summary.mean) else result_text.statistic_text(summary, "mean", unit)
    if summary.least == summary.greatest:
        return [mean, "", "", ""]
    cells = [mean + _UNSTABLE * summary.unstable, result_text.statistic_text(summary, "median", unit)]
    narrow, wide = (
        replace(summary, low=float(low[index]), high=float(high[index]))
        for low, high in (interval_at(result, level, run_level) for level in LEVELS)
    )
    # The narrower interval would otherwise get a digit more than its neighbours, which only a long tail needs.
    coarsest = min((narrow.high - narrow.low) / 5, narrow.low if narrow.low > 0 else math.inf)
    if coarsest >= (step := _last_digit(wide)) > _last_digit(narrow) > 0:
        narrow = replace(narrow, low_error=max(step, narrow.low_error), high_error=max(step, narrow.high_error))
    return [*cells, *(result_text.interval_ends_text(each, unit) for each in (narrow, wide))]


def _last_digit(summary: Summary) -> float:
    width = summary.high - summary.low
    return 10.0 ** (math.floor(math.log10(width)) - 1) if 0 < width < math.inf else 0


def row_title(result: Result, index: tuple[int, ...] = ()) -> str:
    title = result_text.title_of(result, index)
    return f"{title} (probability)" if result.event else result_text.axis_label(title, result.unit)


def statistics_table(first_heading: str, rows: list[list[str]], note: str = "") -> TableData:
    if any(row[1].endswith(_UNSTABLE) for row in rows):
        note = f"{_UNSTABLE} A few extreme scenarios sway the mean, or there is none: go by the median. {note}".strip()
    return TableData([first_heading, *STATISTIC_HEADINGS], rows, "tnnnn", note)


def results_table(results: Sequence[Result], run_level: float, most: int = 1) -> TableData:
    """Returns a table of `results`, with at most `most` positions of each that lies over axes."""
    rows = [
        [row_title(result, index), *statistic_cells(result, run_level, index)]
        for result in results
        for index in thinned_positions(result, most)
    ]
    partial = len(rows) < sum(result.statistics["mean"].size for result in results)
    return statistics_table(
        "Quantity", rows, "Only some years or rows are shown. The exported summaries hold all." * partial
    )


def thinned_positions(result: Result, most: int) -> list[tuple[int, ...]]:
    """Returns all positions, or at most `most` at an even step along each axis, with the first and the last."""
    counts = [len(axis) for axis in result.axes]
    while math.prod(counts) > most and max(counts) > 2:
        # Years bear thinning better than the rows of a table.
        weights = [
            (count > 2) * count * (1 if axis.positions is None else 8)
            for count, axis in zip(counts, result.axes, strict=True)
        ]
        thinned = weights.index(max(weights))
        counts[thinned] -= max(1, counts[thinned] // 20)
    kept = [_stepped(len(axis), count) for axis, count in zip(result.axes, counts, strict=True)]
    return [tuple(kept[axis][at] for axis, at in enumerate(index)) for index in np.ndindex(*map(len, kept))]


def _stepped(size: int, most: int) -> list[int]:
    if size <= most:
        return list(range(size))
    step = round(next(round_steps((size - 1) / (most - 1))))
    return [*range(0, size - 1, step), size - 1]
