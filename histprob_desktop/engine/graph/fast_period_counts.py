"""Counts finds by period without working out their years.

A find lies past the edge of a period if its uniform number reaches a threshold. Comparing, and counting the bits of the
outcome, takes a small part of the time that a histogram of the years would.
"""

import numpy as np

from histprob_desktop.engine.graph.find_year_draws import DateSpans, Indices, Uniforms
from histprob_desktop.engine.result_types import Floats

_BYTE = 8


class EdgeCounter:
    """Sorts finds so that those whose spans cross the most edges come first, and each byte of bits has one edge."""

    def __init__(self, spans: DateSpans, edges: Floats, groups: Indices, group_count: int) -> None:
        """Every span must cross at least one of the edges."""
        self._spans, self._edges, self._shape = spans, edges, (group_count, len(edges))
        self._first = np.searchsorted(edges, spans.start, side="right")
        self._crossed, self._first_cell = np.searchsorted(edges, spans.stop) - self._first, groups * len(edges)
        self._first_cell += self._first
        kinds = self._first_cell - self._crossed * group_count * len(edges)
        order = np.argsort(kinds, kind="stable")
        _, starts, sizes = np.unique(kinds[order], return_index=True, return_counts=True)
        padded = -(-sizes // _BYTE) * _BYTE
        within = np.arange(padded.sum()) - np.repeat(padded.cumsum() - padded, padded)
        self._padding = within >= np.repeat(sizes, padded)
        self.order: Indices = order[np.repeat(starts, padded) + np.where(self._padding, 0, within)]
        """The finds whose uniform numbers `count` takes, with some repeated to fill bytes."""
        self.comparisons = int(self._crossed[self.order].sum())

    def prepare(self) -> None:
        """Works out the thresholds, which are as many as `comparisons`."""
        self._thresholds, cells = [], []
        crossed = self._crossed[self.order]
        for step in range(crossed[0]):
            finds = self.order[: np.count_nonzero(crossed > step)]
            exact = self._spans[finds].cdf(self._edges[self._first[finds] + step])
            rounded = exact.astype(np.float32)
            rounded = np.where(rounded < exact, np.nextafter(rounded, np.float32(2)), rounded)
            self._thresholds.append(np.where(self._padding[: len(finds)], np.float32(2), rounded))
            cells.append(self._first_cell[finds[::_BYTE]] + step)
        self._by_cell = np.argsort(np.concatenate(cells), kind="stable")
        self._cells, self._starts = np.unique(np.concatenate(cells)[self._by_cell], return_index=True)
        size = self._shape[0] * self._shape[1]
        self._starting = np.bincount(self._first_cell, minlength=size).reshape(self._shape)[:, 1:]

    def count(self, uniforms: Uniforms) -> Floats:
        """Takes uniform numbers as (scenarios, `order`), and returns counts as (scenarios, groups, periods)."""
        bits = [np.packbits(uniforms[:, : len(each)] >= each, axis=1) for each in self._thresholds]
        ones = np.bitwise_count(np.concatenate(bits, axis=1)).take(self._by_cell, axis=1, mode="wrap")
        passed = np.zeros((len(uniforms), self._shape[0] * self._shape[1]))
        passed[:, self._cells] = np.add.reduceat(ones, self._starts, axis=1, dtype=np.uint32)
        return self._starting - np.diff(passed.reshape(-1, *self._shape), axis=2)
