"""An axis of log odds. Unlike probabilities, they do not round to 1 however strong the evidence is."""

import math

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.analysis.odds import chance_text, factor_text, logit
from histprob_desktop.engine.results import Floats
from histprob_desktop.figures.chart import Ink, Scale, Text

_PERCENTS = (1, 2, 5, 10, 20, 35, 50, 65, 80, 90, 95, 98, 99)


def odds_scale(log_odds: ArrayLike, label: str, margin: float = 0.08) -> Scale:
    """Holds evens and all the finite `log_odds`. Its positions are log odds, and its ticks probabilities or odds."""
    values = np.append(log_odds, [-0.3, 0.3])
    finite = values[np.isfinite(values)]
    low, high = float(finite.min()), float(finite.max())
    spare = (high - low) * margin
    # Certainty lies off any such scale, so its bar gets room to run to the edge.
    low -= spare + (high - low) / 2 * bool(np.isneginf(values).any())
    high += spare + (high - low) / 2 * bool(np.isposinf(values).any())
    if max(-low, high) < 5.5 and high - low < 8:
        ticks = [(float(logit(percent / 100)), f"{percent}%") for percent in _PERCENTS]
    else:
        decades = (high - low) / math.log(10)
        step = math.ceil(decades / 6) * math.log(10)
        places = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
        ticks = [(place, _tick_text(place)) for place in places]
    return Scale(low, high, label, ticks=ticks, grid=True)


def within(scale: Scale, log_odds: ArrayLike) -> Floats:
    return np.clip(log_odds, scale.low, scale.high)


def beside(row: int, drawn: list[float], text: str, scale: Scale, ink: Ink) -> Text:
    """A label to the right of what is `drawn` in a row, unless there is too little room there."""
    left, right = min(drawn), max(drawn)
    if scale.share(right) < 0.8 or scale.share(left) < 1 - scale.share(right):
        return Text(right, row, text, "right", ink=ink)
    return Text(left, row, text, "left", ink=ink)


def _tick_text(log_odds: float) -> str:
    if not log_odds:
        return chance_text(0)
    size = factor_text(abs(log_odds))
    return f"{size} to 1" if log_odds > 0 else f"1 to {size}"
