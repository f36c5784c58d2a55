"""Operations that count the rows of a table by period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.find_year_draws import Indices
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Cell, Node, Op, digest, shape_of, union_axes
from histprob_desktop.engine.result_types import Floats

_IN_CACHE = 1 << 17
"""How many values to work on at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class CountLayout:
    """Says which rows are counted, and in which cells of the result."""

    period: ArrayAxis
    table: ArrayAxis
    rows: Indices
    others: Axes = ()
    """The axes, besides the table, along which the weights vary."""
    split: Axes = ()
    """The axis of groups, if the count is split."""
    groups: Indices | None = None
    """The group of each of the table's rows."""

    @property
    def axes(self) -> Axes:
        return union_axes(self.others, self.split, [self.period])


class PeriodCounts(Op):
    """Adds up the weights of a table's rows in bins: for each group, its periods and one more for all that is outside.

    Its first input is the weight.
    """

    unchecked = True
    scratch = 3

    def __init__(self, layout: CountLayout, key: object = None) -> None:
        self._layout, self._rows, self._edges = layout, layout.rows, layout.period.dimension.edges
        self._size, self._step = layout.period.size, self._edges[1] - self._edges[0]
        self._bins = (layout.split[0].size if layout.split else 1) * (self._size + 1)
        groups = np.zeros(len(layout.rows), np.intp) if layout.groups is None else layout.groups[layout.rows]
        self._first_bin = groups * (self._size + 1)
        self.key = key, digest(self._edges.tobytes() + layout.rows.tobytes() + groups.tobytes())
        self.mixed_axes, self.work = (layout.table, *layout.axes), len(layout.rows)

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell] | None:
        table = self._layout.table
        counted = table.lay(np.isin(np.arange(table.size), self._rows))
        return super().blame([np.where(counted, value, 0) for value in values], cell)

    def gaps(self, inputs: Sequence[Node]) -> None:
        return None

    def _by_row(self, value: NDArray, others: Axes = ()) -> Floats:
        """Returns the counted rows of a value as (cells of `others`, scenarios or 1, rows or 1)."""
        table, scenarios = self._layout.table, np.shape(value)[-1] if np.ndim(value) else 1
        varies = np.ndim(value) >= -table.slot and value.shape[table.slot] > 1
        shape = shape_of((table, *others) if varies else others, scenarios)
        full = np.broadcast_to(value, np.broadcast_shapes(np.shape(value), shape))
        if not varies:
            return full.reshape(-1, scenarios, 1)[..., : len(self._rows)]
        return np.moveaxis(full, table.slot, -2).reshape(-1, table.size, scenarios)[:, self._rows].swapaxes(1, 2)

    def _period_of(self, years: Floats) -> Indices:
        inside = (years >= self._edges[0]) & (years < self._edges[-1])
        return np.where(inside, np.floor((years - self._edges[0]) / self._step), self._size).astype(np.intp)

    def _totals(self, index: Indices, weights: Floats) -> Floats:
        """Adds `weights` (cells, scenarios or 1, items or 1) in the bins `index` (scenarios or 1, items)."""
        lines, bins = max(len(index), weights.shape[1]), self._bins
        if lines > 1:
            index = index + np.arange(0, lines * bins, bins)[:, None]
        if weights.shape[2] == 1:
            return np.bincount(index.ravel(), minlength=lines * bins).reshape(lines, bins) * weights
        each = (np.broadcast_to(cell, index.shape).ravel() for cell in weights)
        return np.array([np.bincount(index.ravel(), cell, lines * bins) for cell in each], float).reshape(
            -1, lines, bins
        )

    def _result(self, totals: Floats, *inputs: Floats) -> NDArray:
        """Lays out totals (cells, scenarios, bins) as a value, which is undefined wherever one of `inputs` is."""
        layout, scenarios = self._layout, totals.shape[1]
        totals = totals + sum(0 * each.sum(axis=2, keepdims=True) for each in inputs)
        axes = (*layout.others, *layout.split, layout.period)
        laid = totals.reshape(len(totals), scenarios, -1, self._size + 1)[..., :-1].transpose(0, 2, 3, 1)
        order = np.argsort([axis.slot for axis in axes])
        laid = laid.reshape(*(axis.size for axis in axes), scenarios).transpose(*order, -1)
        return np.ascontiguousarray(laid).reshape(shape_of(axes, scenarios))


def chunks(scenarios: int, width: int) -> Iterator[slice]:
    """Cuts scenarios of `width` values each into runs that fit the processor's cache."""
    step = max(1, _IN_CACHE // max(1, width))
    return (slice(start, start + step) for start in range(0, scenarios, step))


def during(values: Floats, scenarios: slice) -> Floats:
    """Returns some scenarios of values shaped (…, scenarios or 1, items)."""
    return values[..., scenarios, :] if values.shape[-2] > 1 else values


class TallyYears(PeriodCounts):
    """Counts rows by the period of their year, which is the second input."""

    def compute(self, weight: NDArray, year: NDArray) -> NDArray:
        weights, years = self._by_row(weight, self._layout.others), self._by_row(year)
        parts = [
            self._totals(self._period_of(during(years, some)[0]) + self._first_bin, during(weights, some))
            for some in chunks(max(weights.shape[1], years.shape[1]), len(self._rows))
        ]
        return self._result(np.concatenate(parts, axis=1), weights, years)


class InUse(PeriodCounts):
    """Counts the rows whose first and last years, the second and third inputs, enclose each period's first year."""

    def compute(self, weight: NDArray, first: NDArray, last: NDArray) -> NDArray:
        weights, firsts, lasts = self._by_row(weight, self._layout.others), self._by_row(first), self._by_row(last)
        parts = []
        for some in chunks(max(weights.shape[1], firsts.shape[1], lasts.shape[1]), len(self._rows)):
            start, end = np.floor(during(firsts, some)[0]), np.floor(during(lasts, some)[0])
            begun = self._positions_before(start)
            ended = np.maximum(begun, self._positions_before(end + 1))
            gains, losses = (self._totals(at + self._first_bin, during(weights, some)) for at in (begun, ended))
            shape = (*losses.shape[:2], -1, self._size + 1)
            running = (gains - losses).reshape(shape).cumsum(axis=3)
            # Fractional weights that have all ended leave a rounding error in place of 0.
            running[np.abs(running) < 1e-13 * np.abs(losses).sum(axis=2)[..., None, None]] = 0
            parts.append(running.reshape(losses.shape))
        return self._result(np.concatenate(parts, axis=1), weights, firsts, lasts)

    def _positions_before(self, years: Floats) -> Indices:
        return np.fmin(np.fmax(np.ceil((years - self._edges[0]) / self._step), 0), self._size).astype(np.intp)
