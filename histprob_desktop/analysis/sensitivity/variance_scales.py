"""Chooses and applies the scale on which a result's variance is measured."""

from typing import Literal

import numpy as np

from histprob_desktop.engine.draw_containers import Sample, argsort, effective_count
from histprob_desktop.engine.result_types import Floats, Result
from histprob_desktop.language.number_formatting import probability_text
from histprob_desktop.problems import UserError

ScaleName = Literal["plain", "log", "rank"]
ScaleChoice = Literal["auto", "plain", "log", "rank"]

_WILD_KURTOSIS = 150
"""Beyond this, 50,000 scenarios leave the variance itself in doubt by a tenth."""
_LEAST_WILD_KURTOSIS = 15
"""A short run shows less of a long tail, so the limit falls with the square root of its length, down to this."""


def stable_scale(result: Result, sample: Sample) -> ScaleName:
    """Returns a scale on which the variance does not rest on a few extreme scenarios."""
    summary = result.summary()
    if result.event or not summary.greatest > summary.least:
        return "plain"
    if not summary.unstable:
        weights = np.ones(len(sample.values)) if sample.weights is None else sample.weights
        squares = np.square((sample.values[weights > 0] - summary.mean) / summary.sd)
        limit = np.clip(
            _WILD_KURTOSIS * np.sqrt(effective_count(weights) / 50_000), _LEAST_WILD_KURTOSIS, _WILD_KURTOSIS
        )
        if np.average(squares**2, weights=weights[weights > 0]) < limit:
            return "plain"
    return "log" if summary.least > 0 else "rank"


class OutputTransform:
    """Turns a result's values into scores on a scale, with a mean of 0 and at most 2 in size, and back."""

    def __init__(self, name: str, sample: Sample, scale: ScaleName, values: Floats, weights: Floats) -> None:
        """`values`, with their `weights`, are those of `sample` that are in use."""
        self._sample, self._scale = sample, scale
        if scale == "log" and (share := float(sample.share_below(0, inclusive=True))):
            raise UserError(
                f"{name} is 0 or less in {probability_text(share)} of the scenarios, so it has no logarithm. "
                "Use the rank scale instead."
            )
        values = self._straight(values)
        self._size = float(values.max() / 2 - values.min() / 2) or 1.0
        self._centre = float(weights @ (values / self._size))

    def _straight(self, values: Floats) -> Floats:
        if self._scale == "rank":
            # Looking values up in order is several times quicker.
            order, ranks = argsort(values), np.empty(len(values))
            below = self._sample.share_below
            ranks[order] = (below(values[order]) + below(values[order], inclusive=True)) / 2
            return np.where(np.isnan(values), np.nan, ranks)
        with np.errstate(all="ignore"):
            return np.log(values) if self._scale == "log" else values

    def scores(self, values: Floats) -> Floats:
        return self._straight(values) / self._size - self._centre

    def values(self, scores: Floats) -> Floats:
        straight = (scores + self._centre) * self._size
        if self._scale == "rank":
            return self._sample.quantile(np.clip(straight, 0, 1))
        return np.exp(straight) if self._scale == "log" else straight
