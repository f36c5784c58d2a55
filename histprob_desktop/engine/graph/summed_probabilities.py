"""Counts rows whose years are fixed beliefs, such as radiocarbon dates, with their exact sum as the point estimate."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.array_helpers import just_below
from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.find_year_draws import Indices
from histprob_desktop.engine.graph.fixed_row_belief_finder import row_distributions
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.period_counts import CountLayout, TallyYears, chunks
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.result_types import Floats


class TallyBeliefs(TallyYears):
    """Counts rows by their years. In the point estimate, a fixed belief adds its probability to each period."""

    def __init__(self, layout: CountLayout, years: Node) -> None:
        super().__init__(layout)
        self._beliefs = list(row_distributions(years, layout.table, layout.rows))

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return self._summed if block.point else self.compute

    def _summed(self, weight: NDArray, year: NDArray) -> NDArray:
        weights = self._by_row(weight, self._layout.others) * np.ones(len(self._rows))
        years, others = self._by_row(year), weights.copy()
        totals = np.zeros((len(weights), 1, self._bins))
        for rows, distribution in self._beliefs:
            at = self._rows.searchsorted(rows)
            others[..., at] = 0
            for periods, chances in self._chances(distribution, rows):
                shares = weights[..., at, None] * chances
                index = self._first_bin[at, None] + periods
                totals += self._totals(index.reshape(1, -1), shares.reshape(len(totals), 1, -1))
        return self._result(totals + self._totals(self._period_of(years[0]) + self._first_bin, others), weights, years)

    def _chances(self, distribution: Distribution, rows: Indices) -> Iterator[tuple[Indices, Floats]]:
        """Yields periods (rows, some) and the probability of each, for just the periods that each row can reach."""
        table, kept = self._layout.table, rows if distribution.shape else [0]
        low, high = (np.broadcast_to(end, distribution.shape).ravel() for end in distribution.support())
        first = np.maximum(self._edges.searchsorted(low, "right") - 1, 0)
        count = int((np.minimum(self._edges.searchsorted(high, "right"), self._size) - first)[kept].max())
        for some in chunks(count, table.size if distribution.shape else len(rows)):
            edge = np.minimum(first[:, None] + np.arange(some.start, min(some.stop, count) + 1), self._size)
            below = distribution.cdf(just_below(self._edges[edge]).reshape(*distribution.shape[:-1], -1))
            yield edge[kept, :-1], np.diff(below.reshape(edge.shape)[kept])
