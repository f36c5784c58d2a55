"""Counts finds by period, where each may fall in more than one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.fast_period_counts import EdgeCounter
from histprob_desktop.engine.graph.find_year_draws import DateSpans, Indices, Uniforms
from histprob_desktop.engine.graph.multiple_find_year_draws import MAX_SINGLE_FINDS, deal
from histprob_desktop.engine.graph.period_counts import CountLayout, PeriodCounts, chunks, during
from histprob_desktop.engine.graph.random_streams import Block, hashed_uniforms, lazy_uniforms, salts
from histprob_desktop.engine.result_types import Floats

_COMPARISONS_PER_YEAR = 10
"""How many of an `EdgeCounter`'s comparisons take as long as finding and counting one year."""


def edges_crossed(spans: DateSpans, edges: Floats) -> Indices:
    return np.searchsorted(edges, spans.stop) - np.searchsorted(edges, spans.start, side="right")


@dataclass(frozen=True)
class _SingleFinds:
    """Lists the finds that are dated one by one."""

    which: Indices
    """The row of each, among those that are counted."""
    rows: Indices
    """The same, among all the table's rows."""
    number: Indices
    """Its place among the finds of its row, from 0."""

    def __getitem__(self, order: Indices) -> "_SingleFinds":
        return _SingleFinds(self.which[order], self.rows[order], self.number[order])

    @cached_property
    def _salt(self) -> NDArray[np.uint32]:
        return salts(self.rows)

    @cached_property
    def _further(self) -> tuple[Indices, NDArray[np.uint32]]:
        """Returns the finds that are not first in their rows, and a hash salt for each."""
        further = np.flatnonzero(self.number)
        return further, salts(self.rows[further], self.number[further])

    def uniforms(self, seeds: Floats) -> Uniforms:
        """Returns the finds' uniform numbers, from the lazy source's values. Scenarios come first in both."""
        own = lazy_uniforms(seeds.take(self.rows, axis=1) if seeds.shape[1] > 1 else seeds, self._salt)
        further, salt = self._further
        if len(further):
            own[:, further] = hashed_uniforms(own.take(further, axis=1).view(np.uint32), salt)
        return own


class TallySpans(PeriodCounts):
    """Counts finds by period. The second input is each row's number of finds, and the third a lazy source.

    Its point estimate is the aoristic sum.
    """

    def __init__(self, layout: CountLayout, spans: DateSpans, counts: Floats | None, weights: Floats | None) -> None:
        """Takes the counted rows' spans, which all cross an edge.

        Their `counts` are None if uncertain, and their `weights` unless those are one fixed number for each row.
        """
        super().__init__(layout, spans.key)
        self._spans, self._counts, self._crossed = spans, counts, edges_crossed(spans, self._edges)
        self._weights = weights
        most = np.full(len(self._rows), MAX_SINGLE_FINDS + 1) if counts is None else counts
        dealt = self._crossed[most > MAX_SINGLE_FINDS].sum()
        self.work = layout.table.size + int(np.minimum(most, MAX_SINGLE_FINDS).sum() - len(most) + dealt)

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return self._aoristic if block.point else partial(self._tally, block)

    def _aoristic(self, weight: NDArray, count: NDArray, uniforms: NDArray) -> NDArray:
        rows = np.arange(len(self._rows))
        amounts = self._by_row(weight, self._layout.others) * self._by_row(count) * np.ones(len(rows))
        totals = np.zeros((len(amounts), 1, self._bins))
        for some in chunks(len(rows), self._size):
            shares = amounts[..., some, None] * self._spans[rows[some]].chances(self._edges)
            index = self._first_bin[some, None] + np.arange(self._size)
            totals += self._totals(index.reshape(1, -1), shares.reshape(len(totals), 1, -1))
        return self._result(totals, amounts)

    def _tally(self, block: Block, weight: NDArray, count: NDArray, uniforms: NDArray) -> NDArray:
        weights, counts = self._by_row(weight, self._layout.others), self._by_row(count)
        seeds = uniforms.reshape(-1, uniforms.shape[-1] if uniforms.ndim else 1).T
        totals = np.zeros((len(weights), max(len(seeds), weights.shape[1], counts.shape[1]), self._bins))
        seeds = np.broadcast_to(seeds, (totals.shape[1], seeds.shape[1]))
        known = np.broadcast_to(np.nan_to_num(counts[0]), (counts.shape[1], len(self._rows)))
        if (weights.shape[2] == 1 or self._weights is not None) and self._by_edges:
            self._count_by_edges(block, seeds, weights, totals)
        else:
            self._count_by_years(block, seeds, known, weights, totals)
        if counts.max() > MAX_SINGLE_FINDS or np.isnan(counts).any():
            self._deal_surplus(block, seeds, np.maximum(known - MAX_SINGLE_FINDS, 0), weights, totals)
        return self._result(totals, weights, counts)

    def _single_finds(self, counts: Floats) -> _SingleFinds:
        sizes = np.clip(counts, 1, MAX_SINGLE_FINDS).astype(np.intp)
        which = np.repeat(np.arange(len(sizes)), sizes)
        return _SingleFinds(which, self._rows[which], np.arange(len(which)) - (sizes.cumsum() - sizes)[which])

    @cached_property
    def _fixed_finds(self) -> _SingleFinds | None:
        return None if self._counts is None else self._single_finds(self._counts)

    @cached_property
    def _by_edges(self) -> tuple[_SingleFinds, EdgeCounter, Floats] | None:
        """The finds in the order of a counter, where their numbers are fixed and that is the quicker way.

        It counts the finds of each weight apart. The different weights come last.
        """
        if (finds := self._fixed_finds) is None:
            return None
        width = self._size + 1
        own = np.ones(len(finds.which)) if self._weights is None else self._weights[finds.which]
        weights, kinds = np.unique(own, return_inverse=True)
        if (len(weights) - 1) * self._bins > len(own):
            return None
        groups = self._first_bin[finds.which] // width * len(weights) + kinds
        counter = EdgeCounter(self._spans[finds.which], self._edges, groups, self._bins // width * len(weights))
        if counter.comparisons > _COMPARISONS_PER_YEAR * len(finds.which):
            return None
        counter.prepare()
        return finds[counter.order], counter, weights

    def _count_by_edges(self, block: Block, seeds: Floats, weights: Floats, totals: Floats) -> None:
        assert self._by_edges is not None
        finds, counter, own = self._by_edges
        by_group = totals.reshape(*totals.shape[:2], -1, self._size + 1)
        for some in chunks(len(seeds), len(finds.which) // 2):
            block.check()
            counts = counter.count(finds.uniforms(seeds[some]))
            weighed = (counts.reshape(len(counts), -1, len(own), self._size) * own[:, None]).sum(axis=2)
            shared = during(weights, some)[..., None] if self._weights is None else 1
            by_group[:, some, :, :-1] = weighed * shared

    @cached_property
    def _periods_by_year(self) -> Indices:
        """The period of each year from the earliest that may be drawn."""
        return self._period_of(np.arange(self._spans.start.min(), self._spans.stop.max() + 1))

    def _count_by_years(self, block: Block, seeds: Floats, counts: Floats, weights: Floats, totals: Floats) -> None:
        finds = self._fixed_finds or self._single_finds(counts.max(axis=0))
        spans, first_bin = self._spans[finds.which], self._first_bin[finds.which]
        start = (spans.start - self._spans.start.min()).astype(np.intp)
        for some in chunks(len(seeds), 2 * len(finds.which)):
            block.check()
            years = spans.offsets(finds.uniforms(seeds[some])).astype(np.intp)
            years += start
            index = self._periods_by_year.take(years, mode="wrap")
            if self._layout.split:
                index += first_bin
            worth = during(weights, some)
            if worth.shape[2] > 1 and len(finds.which) > len(self._rows):
                worth = worth.take(finds.which, axis=2)
            if self._counts is None:
                worth = worth * (finds.number < during(counts, some).take(finds.which, axis=1))
            totals[:, some] += self._totals(index, worth)

    def _deal_surplus(self, block: Block, seeds: Floats, surplus: Floats, weights: Floats, totals: Floats) -> None:
        many = np.flatnonzero(surplus.any(axis=0))
        rows, spans = self._rows[many], self._spans[many]
        firsts = _SingleFinds(many, rows, np.zeros_like(many))
        weights = np.broadcast_to(weights, (*weights.shape[:2], len(self._rows)))
        for some in chunks(len(seeds) * bool(len(many)), int(self._crossed[many].sum()) // 2):
            block.check()
            own = firsts.uniforms(seeds[some])
            counts = np.broadcast_to(during(surplus, some)[:, many], own.shape)
            for which, years, dealt in deal(spans, rows, own, counts, self._edges):
                index = self._period_of(years) + self._first_bin[many[which]]
                totals[:, some] += self._totals(index[None], during(weights, some)[..., many[which]] * dealt)
