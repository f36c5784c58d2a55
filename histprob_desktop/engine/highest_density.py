"""Finds a result's highest-density set: the shortest set of ranges that holds a given probability.

The set maximises the excess mass, probability - threshold * length (Müller and Sawitzki 1991). It is read off the
quantile function, and has a gap only where the dip in density is too deep to be sampling noise.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.language.number_formatting import is_year

MOST_PIECES = 12
"""With more pieces than this, the set is given as the one shortest interval."""
JOINED_YEARS = 5
_SIGNIFICANT = 4.0
"""A gap or a piece must stand out from the threshold by this many standard errors."""
_CHUNK = 2048


class Piece(NamedTuple):
    """Holds one range of a highest-density set, and the probability within it."""

    low: float
    high: float
    probability: float


def ranges(result: Result, level: float, index: tuple[int, ...] = ()) -> list[Piece]:
    """Returns the set at one position of `result`, lowest first. It is empty where the result has no value."""
    cell = int(np.ravel_multi_index(index, result.statistics["mean"].shape)) if index else 0
    return _cell_ranges(result, level, slice(cell, cell + 1))[0]


def all_ranges(result: Result, level: float) -> list[list[Piece]]:
    """Returns the set at every position of `result`, in the order of its flattened axes."""
    starts = range(0, prod(map(len, result.axes)), _CHUNK)
    return [pieces for start in starts for pieces in _cell_ranges(result, level, slice(start, start + _CHUNK))]


def _cell_ranges(result: Result, level: float, cells: slice) -> list[list[Piece]]:
    def figure(name: str) -> Floats:
        return np.ravel(result.statistics[name])[cells]

    if (fine := result.statistics.get("permilles")) is not None:
        levels, values = np.linspace(0, 1, fine.shape[-1]), fine.reshape(-1, fine.shape[-1])[cells]
    else:
        inner = result.percentiles.reshape(-1, len(PROBABILITIES))[cells, 2:-2]
        levels, values = np.linspace(0, 1, 201), np.column_stack([figure("least"), inner, figure("greatest")])
    low, high, discrete = figure("shortest_low"), figure("shortest_high"), figure("discrete")
    found = [[Piece(a, b, level)] if a <= b else [] for a, b in zip(low.tolist(), high.tolist(), strict=True)]
    with np.errstate(all="ignore"):
        for cell in np.flatnonzero(discrete):
            found[cell] = [_with_whole_atoms(piece, values[cell]) for piece in found[cell]]
        if "noise" not in result.statistics:
            return found
        noise = result.statistics["noise"].reshape(-1, 2)[cells]
        smooth = np.where(discrete[:, None], _spread_out(values), values) if discrete.any() else values
        for cell in np.flatnonzero(_may_dip(smooth, level, noise)):
            # The grid rounds the probability of each separate value.
            spans = _spans(smooth[cell], level, noise[cell, 0], noise[cell, 1], levels[1] ** 2 / 4 * discrete[cell])
            pieces = _pieces(spans, values[cell])
            if discrete[cell]:
                ends = values[cell, np.rint(spans / levels[1] + [0.49, -0.49]).astype(np.intp)]
                pieces = [_with_whole_atoms(Piece(a, b, 0), values[cell]) for a, b in ends.tolist()]
            pieces = _joined(pieces, values[cell], JOINED_YEARS * is_year(result.unit))
            found[cell] = pieces if 1 < len(pieces) <= MOST_PIECES else found[cell]
    return found


def exact_ranges(permilles: Floats, level: float, joined: float = 0) -> list[Piece]:
    """Returns the set of a continuous distribution, from its exact quantiles at even steps from 0 to 1."""
    with np.errstate(all="ignore"):
        spans = _spans(permilles, level, 2e-5, 2e-8)
    return _joined(_pieces(spans, permilles), permilles, joined)


def _pieces(spans: Floats, values: Floats) -> list[Piece]:
    ends = np.interp(spans, np.linspace(0, 1, len(values)), values)
    return [Piece(*row) for row in np.column_stack([ends, np.diff(spans)]).tolist()]


def _with_whole_atoms(piece: Piece, values: Floats) -> Piece:
    """Returns the piece with all the probability of the values at its ends."""
    before, through = values.searchsorted(piece.low) - 0.5, values.searchsorted(piece.high, "right") - 0.5
    return piece._replace(probability=float(min(through, len(values) - 1) - max(before, 0)) / (len(values) - 1))


def _joined(pieces: list[Piece], values: Floats, gap: float) -> list[Piece]:
    kept = pieces[:1]
    for piece in pieces[1:]:
        if piece.low - kept[-1].high > gap:
            kept.append(piece)
        else:
            before, after = np.interp([kept[-1].high, piece.low], values, np.linspace(0, 1, len(values)))
            kept[-1] = Piece(kept[-1].low, piece.high, kept[-1].probability + float(after - before) + piece.probability)
    return kept


def _spread_out(values: Floats) -> Floats:
    """Spreads each repeated quantile evenly over the least step between two values, so that counts have a density."""
    steps, at = np.diff(values), np.arange(values.shape[1])
    first = np.maximum.accumulate(np.where(np.pad(steps, ((0, 0), (1, 0))) > 0, at, 0), axis=1)
    last = np.where(np.pad(steps, ((0, 0), (0, 1))) > 0, at, at[-1])
    last = np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1]
    least = np.where(steps > 0, steps, np.inf).min(axis=1, keepdims=True)
    return values + least * ((at - first + 0.5) / (last - first + 1) - 0.5)


def _may_dip(values: Floats, level: float, noise: Floats) -> ArrayLike:
    """Says for each row whether a half per cent of it is clearly more thinly spread than one on either side."""
    widths = np.diff(values[:, :: (values.shape[1] - 1) // 200])
    before, after = np.minimum.accumulate(widths, axis=1), np.minimum.accumulate(widths[:, ::-1], axis=1)[:, ::-1]
    error = np.sqrt(np.minimum(0.005 * noise[:, :1], noise[:, 1:])) / 0.005
    thin = widths > 0.7 * np.sort(widths, axis=1)[:, int(200 * level), None]
    return (thin & (widths > np.maximum(before, after) * np.exp(_SIGNIFICANT * error))).any(axis=1)


def _cuts(values: Floats, width: float, rate: float, ceiling: float, floor: float) -> list[int]:
    """Returns the thinnest slice of each clear gap: a run of slices wider than `width`, between clear pieces."""
    count, widths = len(values) - 1, np.diff(values)
    # These turn between pieces and gaps, starting and ending with a piece. The least clear run is merged away.
    turns = np.flatnonzero(np.diff(widths <= width, prepend=False, append=False))
    while len(turns) > 2:
        found, expected = np.diff(turns) / count, np.diff(values[turns]) / (width * count)
        excess = (found - expected) * (1 - 2 * (np.arange(len(expected)) % 2))
        scores = excess / np.sqrt(np.maximum(np.minimum(rate * np.maximum(found, expected), ceiling), floor))
        if scores[weakest := int(scores.argmin())] >= _SIGNIFICANT:
            break
        turns = np.delete(turns, [weakest, weakest + 1])
    return [int(start + widths[start:end].argmax()) for start, end in turns[1:-1].reshape(-1, 2)]


def _spans(values: Floats, level: float, rate: float, ceiling: float, floor: float = 0) -> Floats:
    """Returns the cumulative probabilities (pieces, 2) at the ends of each piece.

    The variance of the share of scenarios in a range is `rate` times that share, but at most `ceiling`.
    """
    count = len(values) - 1
    levels, widths = np.linspace(0, 1, count + 1), np.diff(values)
    width = max(np.sort(widths)[min(int(count * level), count - 1)], 1e-12 * (values[-1] - values[0]))
    # A plateau at the very threshold is no clear piece, but shows as one under a lower threshold.
    cuts = next(filter(None, (_cuts(values, width * factor, rate, ceiling, floor) for factor in (1, 2, 4))), [])
    stretches = list(zip([0, *(cut + 1 for cut in cuts)], [*cuts, count], strict=True))

    def best(width: float) -> Floats:
        excess, ends = levels - (values - values[count // 2]) / (width * count), []
        for start, end in stretches:
            part = excess[start : end + 1]
            last = int((part - np.minimum.accumulate(part)).argmax())
            ends.append((start + int(part[: last + 1].argmin()), start + last))
        return levels[np.array(ends)]

    # The threshold is bisected, and the ends are then interpolated between the two sets that bracket the level.
    narrow, wide = width / 64, width * 64
    for _ in range(12):
        middle = np.sqrt(narrow) * np.sqrt(wide)
        narrow, wide = (middle, wide) if np.diff(best(middle)).sum() < level else (narrow, middle)
    inner, outer = best(narrow), best(wide)
    inner = np.where(np.diff(inner) > 0, inner, outer.mean(axis=1, keepdims=True))
    least, most = np.diff(inner).sum(), np.diff(outer).sum()
    spans = inner + (outer - inner) * np.clip((level - least) / max(most - least, 1e-12), 0, 1)
    return spans[spans[:, 1] > spans[:, 0]]
