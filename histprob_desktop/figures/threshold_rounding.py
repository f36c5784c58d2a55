"""Chooses round values for the threshold that is dragged across a result."""

import math

from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.figures.result_data import ResultData
from histprob_desktop.figures.view_range_and_bins import percentile
from histprob_desktop.language.number_formatting import is_year, round_steps


def suggested_threshold(outcome: ResultData, before: float | None = None) -> float:
    """Returns a round value in the upper part of the result, or `before` while that lies within the interval."""
    summary = outcome.result.summary()
    if before is not None and summary.low <= before <= summary.high:
        return before
    lower, value, upper = (float(percentile(outcome.result.percentiles, p)) for p in (0.75, 0.85, 0.95))
    if outcome.distinct is not None or upper <= lower:
        return value if value < summary.greatest else summary.least
    return _rounded(outcome, value, min(upper - value, 2 * (value - lower)) / 2)


def rounded_threshold(outcome: ResultData, scale: Scale, value: float) -> float:
    """Returns `value` without the digits that a mouse cannot tell apart on `scale`."""
    return _rounded(outcome, value, abs(float(scale.value(scale.share(value) + 1 / 500)) - value))


def _rounded(outcome: ResultData, value: float, least_step: float) -> float:
    if is_year(outcome.result.unit):
        least_step = max(least_step, 1)
    if not 0 < least_step < math.inf:
        return value
    step = next(round_steps(least_step))
    return float(f"{round(value / step) * step:.15g}")
