"""Chooses round positions along an axis, with labels that differ from each other and have room."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.language.number_formatting import (
    is_before_present,
    is_old_money,
    is_percent,
    is_year,
    number_text,
    round_steps,
    year_text,
)
from histprob_desktop.language.number_literals import COUNTED_BACK

Ticks = list[tuple[float, str]]

_WORDS = {6: " million", 9: " billion", 12: " trillion"}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def ticks(scale: Scale, length: float, extent: Callable[[str], float]) -> Ticks:
    """Returns the most ticks that fit into `length` pixels, where a label takes up `extent(label)` of them."""
    low, high = sorted((scale.low, scale.high))
    if scale.hidden or not (math.isfinite(high - low) and low < high):
        return []
    if scale.categories:
        first, last = max(math.ceil(low), 0), min(math.floor(high), len(scale.categories) - 1)
        offers = _thinned(range(first, last + 1), length, lambda index: (index, scale.categories[index]))
    elif scale.ticks:
        given = sorted(tick for tick in scale.ticks if low <= tick[0] <= high)
        offers = _thinned(range(len(given)), length, given.__getitem__)
    elif scale.kind == "log" and low > 0 and high / low > 8:
        offers = _log_ticks(low, high, scale.unit)
    else:
        offers = _linear_ticks(low, high, scale)
    offer: Ticks = []
    for offer in offers:
        places = scale.share([value for value, _ in offer]) * length
        extents = np.array([extent(label) for _, label in offer])
        if np.all(np.abs(np.diff(places)) >= (extents[1:] + extents[:-1]) / 2):
            return offer
    return offer[:1]


def _thinned(indices: range, length: float, tick: Callable[[int], tuple[float, str]]) -> Iterator[Ticks]:
    for step in map(round, round_steps(max(1.0, 8 * len(indices) / max(length, 1)))):
        yield [tick(index) for index in indices if index % step == 0]


def _linear_ticks(low: float, high: float, scale: Scale) -> Iterator[Ticks]:
    calendar = is_year(scale.unit) and high - low >= 2
    origin = COUNTED_BACK["cal BP"] if calendar and is_before_present(scale.unit) else 0
    least = max((high - low) / 10, max(abs(low), abs(high)) * 1e-14, 1 if scale.whole or calendar else 1e-300)
    for step in round_steps(least):
        counts = range(math.ceil((low - origin) / step - 1e-9), math.floor((high - origin) / step + 1e-9) + 2)
        # 100 BCE is the number -99, so round years before the era lie one later. The era's own tick is 1 CE.
        values = [origin + count * step + (calendar and not origin and count <= 0) for count in counts]
        values = sorted({value for value in values if low - step * 1e-9 <= value <= high + step * 1e-9})
        if calendar and step == 1:
            values = list(range(math.ceil(low), math.floor(high) + 1))
        if not values:
            return
        labels = [year_text(value, scale.unit) for value in values] if calendar else _labels(values, step, scale.unit)
        yield list(zip(values, labels, strict=True))


def _log_ticks(low: float, high: float, unit: str) -> Iterator[Ticks]:
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    plans = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in (1, 2, 3, 6, 10, 20, 50, 100))]
    for factors, stride in plans:
        found = [(factor * 10.0**power, 10.0**power) for power in powers if power % stride == 0 for factor in factors]
        found = [(value, step) for value, step in found if low <= value <= high]
        if 0 < len(found) <= 12:
            yield [(value, _labels([value], step, unit)[0]) for value, step in found]


def _labels(values: Sequence[float], step: float, unit: str) -> list[str]:
    """Returns labels in one form for the whole axis, with just enough digits to show a `step`."""
    if is_old_money(unit):
        if step >= 1:
            return [label.replace("−", "−£") if "−" in label else f"£{label}" for label in _labels(values, step, "")]
        return [number_text(value, unit) for value in values]
    factor, sign = (100, "%") if is_percent(unit) else (1, "")
    finest = math.floor(math.log10(step * factor) + 1e-9)
    largest = math.floor(math.log10(max(abs(values[0]), abs(values[-1]), step) * factor) + 1e-9)
    power, word = 0, ""
    if largest >= 15 or largest < -4:
        power, word = largest, f" × 10{str(largest).translate(_SUPERSCRIPTS)}"
    elif largest >= 6 and largest // 3 * 3 - finest <= 2:
        power = largest // 3 * 3
        word = _WORDS[power]
    digits = max(power - finest, 0)
    return [
        f"{value * factor / 10.0**power:,.{digits}f}{word}{sign}".replace("-", "−") if value else f"0{sign}"
        for value in values
    ]
