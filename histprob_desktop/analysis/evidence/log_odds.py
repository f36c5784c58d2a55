"""Computes with log odds, which keep their digits next to 0 and 1, and puts them into words."""

import math
from collections.abc import Callable

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import find_root, floats
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.number_formatting import number_text, probability_text

_LN_10 = math.log(10)


def log_total(logs: Floats) -> Floats:
    """Returns the log-sum-exp along the first dimension, in a fifth of the time that SciPy or `logaddexp` takes."""
    if len(logs) == 1:
        return logs[0]
    top = np.maximum(logs.max(axis=0), -np.finfo(float).max)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(logs - top).sum(axis=0))


def log_odds_of(log_weights: Floats, index: int) -> Floats:
    """Returns the log odds of one hypothesis against all the others, which lie along the first dimension."""
    return log_weights[index] - log_total(np.delete(log_weights, index, axis=0))


def increasing_root(rising: Callable[[float], float], low: float, high: float) -> float | None:
    """Returns the root of a non-decreasing function, or None if it has none between `low` and `high`."""
    ends = floats(rising(low)), floats(rising(high))
    return float(find_root(lambda x: floats(rising(float(x))), low, high, 0, ends)) if ends[0] < 0 < ends[1] else None


def factor_text(log_factor: float, rough: bool = False) -> str:
    """Formats a factor of at least 1, however large, as in "1.04", "11", "2.5 million" and "3.2e1500"."""
    if log_factor >= 15 * _LN_10:
        power, rest = divmod(log_factor / _LN_10 + 1e-9, 1)
        return f"{min(10**rest, 9.9):.2g}e{power:.0f}"
    factor = math.exp(log_factor)
    # Close to 1, it is the digits after the 1 that matter.
    if factor < 2:
        return number_text(1 + float(f"{round(factor - 1, 6):.{1 if rough else 2}g}"))
    return number_text(float(f"{factor:.{2 if rough or factor >= 10 else 3}g}"))


def times_text(log_factor: float, rough: bool = False) -> str:
    """Formats a change in the odds, as in "× 2.25" and "÷ 4"."""
    if math.isinf(log_factor):
        return "proves it" if log_factor > 0 else "rules it out"
    size = factor_text(abs(log_factor), rough)
    return "no change" if size == "1" else f"{'×' if log_factor > 0 else '÷'} {size}"


def odds_text(log_odds: float) -> str:
    """Formats log odds as in "11 to 1 on", "evens" and "1 million to 1 against"."""
    if math.isinf(log_odds):
        return "certain" if log_odds > 0 else "ruled out"
    size = factor_text(abs(log_odds))
    return "evens" if abs(log_odds) < 0.005 else f"{size} to 1 {'on' if log_odds > 0 else 'against'}"


def chance_text(log_odds: float) -> str:
    """Formats log odds as a probability, as in "92%", "1 in 1 million" and "all but 1 in 40,000"."""
    if math.isinf(log_odds) or abs(log_odds) < math.log(9_990):
        return probability_text(float(special.expit(log_odds)))
    rare = f"1 in {factor_text(float(np.logaddexp(0, abs(log_odds))))}"
    return rare if log_odds < 0 else f"all but {rare}"
