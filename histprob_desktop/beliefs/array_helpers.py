"""Provides array helpers for parameters that broadcast, and a vectorised root finder."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from histprob_desktop.beliefs.distribution import Floats

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(float).eps)

ignore_fp_errors = np.errstate(all="ignore")
"""Decorates functions in which infinities are meant, or arise only in a branch that `np.where` drops."""


def floats(value: ArrayLike) -> Floats:
    return np.asarray(value, dtype=float)


def anywhere(mask: Mask) -> bool:
    """Returns `mask.any()`, many times sooner for the single value of a fixed belief."""
    return bool(mask.any() if mask.ndim else mask)


def open_limits(low: Floats | None, high: Floats | None) -> tuple[Floats, Floats]:
    """Returns the two limits, with infinities for those left out."""
    return floats(-np.inf if low is None else low), floats(np.inf if high is None else high)


def just_below(x: Floats) -> Floats:
    """Returns the float before `x`, so that `cdf(just_below(x))` leaves out the chance of `x` itself."""
    return np.nextafter(x, -np.inf)


def select(mask: Mask, *arrays: Floats) -> list[Floats]:
    """Returns the entries of each array, broadcast to the mask, where it is set."""
    return [np.broadcast_to(array, mask.shape)[mask] for array in arrays]


def stack(arrays: Sequence[ArrayLike], shape: tuple[int, ...] = ()) -> Floats:
    """Stacks the arrays along a new first axis, broadcast with each other and with `shape`."""
    stacked = np.empty((len(arrays), *np.broadcast_shapes(shape, *set(map(np.shape, arrays)))))
    for index, array in enumerate(arrays):
        stacked[index] = array
    return stacked


def locate(edges: Floats, x: Floats) -> Indices:
    """Returns how many of the stacked, rising `edges` lie below `x`."""
    if edges.ndim == 1:
        return np.asarray(np.searchsorted(edges, x))
    count = np.zeros(np.broadcast_shapes(edges.shape[1:], np.shape(x)), np.intp)
    for edge in edges:
        count += edge < x
    return count


def gather(stacked: Floats, index: Indices) -> Floats:
    """Returns, for each entry, the layer of `stacked` that `index` names."""
    size = stacked[0].size
    return stacked.take(index * size + np.arange(size).reshape(stacked.shape[1:]))


@ignore_fp_errors
def find_root(
    rising: Callable[[Floats], Floats],
    low: ArrayLike,
    high: ArrayLike,
    tolerance: float = 1e-13,
    at_ends: Sequence[Floats] = (),
) -> Floats:
    """Where a rising function is within `tolerance` of 0, or jumps over it; the nearer end if it does neither.

    This is Chandrupatla's method: inverse quadratic interpolation where that is safe, and bisection elsewhere.
    Each entry stops on its own, so its result does not depend on the others. `at_ends` are the function's values at
    `low` and `high`, if they are known.
    """
    a, b, at_a, at_b = np.broadcast_arrays(
        floats(low), floats(high), *(at_ends or map(rising, map(floats, (low, high))))
    )
    floor = 1e-18 * (b - a) + 1e-300
    root = np.where(at_a >= -tolerance, a, np.where(np.isnan(at_a), np.nan, b))
    open_ = (at_a < -tolerance) & (at_b > tolerance)
    step = at_a / (at_a - at_b)
    step = np.where((step > 0.01) & (step < 0.99), step, 0.5)
    for _ in range(200):
        margin = (2 * EPSILON * np.maximum(abs(a), abs(b)) + floor) / abs(b - a)
        open_ = open_ & (margin < 0.5)
        if not open_.any():
            break
        x = np.where(open_, a + np.minimum(np.maximum(step, margin), 1 - margin) * (b - a), root)
        at_x = rising(x)
        root = np.where(open_ & (at_x >= -tolerance), x, root)
        open_ = open_ & (abs(at_x) > tolerance)
        if not open_.any():
            break
        same = (at_x > 0) == (at_a > 0)
        c, at_c = np.where(same, a, b), np.where(same, at_a, at_b)
        b, at_b = np.where(same, b, a), np.where(same, at_b, at_a)
        a, at_a = x, at_x
        along, up = (a - b) / (c - b), (at_a - at_b) / (at_c - at_b)
        step = at_a / (at_b - at_c) * (at_c / (at_b - at_a) - (c - a) / (b - a) * at_b / (at_c - at_a))
        step = np.where((up * up < along) & ((1 - up) ** 2 < 1 - along), step, 0.5)
    return root
