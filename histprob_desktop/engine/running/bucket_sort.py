"""Sorts draws by first dealing them into buckets.

On AMD's Zen 4 processors, NumPy takes six times as long as elsewhere to sort more than 256 values, and sorting is then
most of the work of a summary.
"""

from functools import cache, partial
from timeit import repeat

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import Floats

_FEWEST = 8000
"""Shorter lines gain less than the extra calls cost."""
_WINDOW = 256


@cache
def _long_sorts_are_slow() -> bool:
    """Compares one long sort with many short ones. The answer changes no result."""
    values = np.sin(np.arange(16.0 * _WINDOW) ** 2)
    long, short = (min(repeat(partial(np.sort, values.reshape(rows, -1)), number=1, repeat=3)) for rows in (1, 16))
    return long > 5 * short


def _probe(line: Floats) -> Floats:
    return np.sort(line[:: len(line) // _WINDOW][:_WINDOW])


def _buckets(line: Floats, probe: Floats) -> NDArray[np.uint16]:
    """Returns a number for each value that never falls as the value rises. `probe` is a sorted sample of them.

    The bits of a positive number rise like its logarithm, so the buckets widen along an upper tail.
    """
    with np.errstate(all="ignore"):
        least, most = probe[[_WINDOW // 4, -1]] - probe[0]
        if not 0 < most < 1e300:
            return np.zeros(len(line), np.uint16)
        place = line - probe[0]
    np.fmin(place, most, out=place)
    np.maximum(place, 0, out=place)
    place += (least := max(least, most * 1e-9, 1e-300))
    first, last = np.array([least, least + most]).view(np.int64).tolist()
    bits = place.view(np.int64)
    bits -= first
    bits >>= max((last - first).bit_length() - 16, 0)
    return bits.astype(np.uint16)


def _sort_into(line: Floats, out: Floats) -> None:
    probe, stride = _probe(line), _WINDOW // 2
    if np.count_nonzero(probe[1:] > probe[:-1]) < stride:  # NumPy is quick where most values are tied.
        out[:] = line
        out.sort()
        return
    buckets = _buckets(line, probe)
    order = buckets.argsort(kind="stable")
    line.take(order, mode="wrap", out=out)
    # A bucket that holds two of these marks is sorted by itself. Any other lies within one of the windows below.
    marks = buckets.take(order[::stride])
    crowded = np.flatnonzero(np.diff(marks[1:] == marks[:-1], prepend=False, append=False)) * stride
    for first, last in crowded.reshape(-1, 2).tolist():
        out[max(first - stride, 0) : last + stride].sort()
    for rest in (out, out[stride:]):
        whole = len(rest) - len(rest) % _WINDOW
        rest[:whole].reshape(-1, _WINDOW).sort()
        rest[whole:].sort()


def sort_lines(values: Floats) -> Floats:
    """Returns `np.sort` of each row."""
    if values.shape[1] < _FEWEST or not _long_sorts_are_slow():
        return np.sort(values)
    result = np.empty(values.shape)
    for line, out in zip(values, result, strict=True):
        _sort_into(line, out)
    return result


def argsort(line: Floats) -> NDArray[np.intp]:
    """Returns the order of the values. On any processor, this is about as quick as `np.argsort` at its best."""
    if len(line) < _FEWEST:
        return np.argsort(line)
    order = _buckets(line, _probe(line)).argsort(kind="stable")
    # The stable sort is quick on values that are nearly in order.
    return order.take(line.take(order, mode="wrap").argsort(kind="stable"), mode="wrap")


def argsort_lines(values: Floats) -> NDArray[np.intp]:
    """Returns the order of each row's values."""
    return np.argsort(values) if values.shape[1] < _FEWEST else np.array([argsort(line) for line in values])
