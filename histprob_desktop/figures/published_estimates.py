"""Marks published estimates on a chart, and says what probability the model gives to so extreme a value."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from histprob_desktop.document.model import Published
from histprob_desktop.figures.chart_spec import EstimateMarker
from histprob_desktop.language.number_formatting import interval_text, number_text, one_in, probability_text
from histprob_desktop.language.parser import read_number

Cdf = Callable[[Any], Any]
"""The probability of a value at or below the one given."""


def published_values(entry: Published) -> tuple[float, float, float]:
    """Returns the entry's value, low and high. NaN stands for one that is missing or is not a number."""
    value, low, high = (read_number(text) for text in (entry.value, entry.low, entry.high))
    if low is not None and high is not None and low > high:
        low, high = high, low
    return _or_nan(value), _or_nan(low), _or_nan(high)


def estimate_markers(published: Iterable[Published], cdf: Cdf, unit: str = "") -> list[EstimateMarker]:
    """Returns a layer for each entry that holds a number."""
    layers = []
    for entry in published:
        if judged := published_sentence(entry, cdf, unit):
            label = f"{entry.by.strip() or 'Published'}: {_figures_text(entry, unit)}"
            tip = f"{entry.by.strip()}\n{judged}".strip()
            layers.append(EstimateMarker(label, *published_values(entry), tip=tip, ink="text"))
    return layers


def published_sentence(entry: Published, cdf: Cdf, unit: str = "") -> str:
    """Returns a sentence on the probability of so extreme a value, or "" if the entry holds no number."""

    def under(x: float) -> float:
        return float(cdf(math.nextafter(x, -math.inf)))

    value, low, high = published_values(entry)
    found: list[tuple[float, str]] = []
    if not math.isnan(value):
        chance, side = min((float(cdf(value)), "low"), (1 - under(value), "high"))
        found.append((chance, f"as {side} as {number_text(value, unit)}"))
    if not math.isnan(low + high):
        found.append((float(cdf(high)) - under(low), f"between {interval_text(low, high, unit, joint=' and ')}"))
    elif not math.isnan(low):
        found.append((1 - under(low), f"of at least {number_text(low, unit)}"))
    elif not math.isnan(high):
        found.append((float(cdf(high)), f"of at most {number_text(high, unit)}"))
    clauses = ", and ".join(f"{_chance(_rounded_probability(chance))} to a value {words}" for chance, words in found)
    return f"You give {clauses}." if found else ""


def _figures_text(entry: Published, unit: str) -> str:
    """Returns the figures with all their published digits, such as "24% (15% to 33%)"."""
    value, low, high = ("" if math.isnan(each) else number_text(each, unit) for each in published_values(entry))
    span = f"{low} to {high}" if low and high else f"at least {low}" if low else high and f"at most {high}"
    return f"{value} ({span})" if value and span else value or span


def _or_nan(number: float | None) -> float:
    return math.nan if number is None else number


def _rounded_probability(chance: float) -> float:
    """Returns `chance` without the rounding error of a subtraction from 1."""
    return round(min(max(chance, 0.0), 1.0), 12)


def _chance(chance: float) -> str:
    if chance in (0, 1):
        return "virtual certainty" if chance else "next to no chance"
    return f"a chance of {probability_text(chance)} ({one_in(chance)})"
