"""Builds an axis of log odds, which unlike probabilities do not round to 1 however strong the evidence is."""

import math

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.analysis.evidence.log_odds import chance_text
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import ColourRole, PointLabel, Scale

_PROBABILITIES = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99)
_DECADE = math.log(10)
_LETTER = 0.022
"""About the share of a plot's width that one letter takes."""


def odds_scale(log_odds: ArrayLike, label: str, margin: float = 0.08) -> Scale:
    """Returns a scale that holds 25%, 75% and all the finite `log_odds`, with probabilities as its ticks."""
    values = np.append(log_odds, [-1.1, 1.1])
    finite = values[np.isfinite(values)]
    low, high = float(finite.min()), float(finite.max())
    spare = (high - low) * margin
    # Certainty lies off any such scale, so its bar gets room to run to the edge.
    low -= spare + (high - low) / 2 * bool(np.isneginf(values).any())
    high += spare + (high - low) / 2 * bool(np.isposinf(values).any())
    if max(-low, high) < 6.5 and high - low < 7:
        places = special.logit(_PROBABILITIES).tolist()
    else:
        step = math.ceil((high - low) / _DECADE / 5) * _DECADE
        powers = np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step
        # The odds of 1 in 100 are 1 to 99.
        places = [
            math.copysign(abs(power) + math.log1p(-math.exp(-abs(power))), power) if power else 0 for power in powers
        ]
    ticks = [(place, chance_text(place)) for place in places]
    return Scale(low, high, label, ticks=ticks, grid=True, fixed=True)


def clip_to_scale(scale: Scale, log_odds: ArrayLike) -> Floats:
    return np.clip(log_odds, scale.low, scale.high)


def row_annotation(row: int, drawn: list[float], text: str, scale: Scale, ink: ColourRole) -> PointLabel:
    """Returns a label to the right of what is `drawn` in a row, or to the left if there is too little room."""
    gap = (scale.high - scale.low) / 100
    left, right = min(drawn) - gap, max(drawn) + gap
    if scale.share(right) < min(0.8, 1 - _LETTER * len(text)) or scale.share(left) < 1 - scale.share(right):
        return PointLabel(right, row, text, "right", ink=ink)
    return PointLabel(left, row, text, "left", ink=ink)
