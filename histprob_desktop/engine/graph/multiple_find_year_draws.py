"""Dates the further finds of a row that stands for several, as a function of the row's own uniform number.

That number dates the first find and seeds the others. So every tally gives a row's nth find the same year, whatever its
periods and however many of the row's finds it counts.
"""

from collections.abc import Iterator

import numpy as np

from histprob_desktop.beliefs.discrete import Binomial
from histprob_desktop.engine.graph.find_year_draws import DateSpans, Indices, Uniforms
from histprob_desktop.engine.graph.random_streams import hashed_uniforms, salts
from histprob_desktop.engine.result_types import Floats

MAX_SINGLE_FINDS = 40
"""This many finds of a row are dated one by one. The rest are dealt out in bulk."""
_ROUND_YEARS = (1, 5, 25, 50, 100, 500, 1000, 10_000, 100_000, 1_000_000)


def _roundest_year(start: Floats, stop: Floats) -> Floats:
    """Returns the year within each span that begins the longest round period, such as 101 or 126."""
    cut = start
    for step in _ROUND_YEARS:
        low, high = (start - 1) // step + 1, (stop - 2) // step
        cut = np.where(low <= high, (low + high) // 2 * step + 1, cut)
    return cut


def deal(
    spans: DateSpans, rows: Indices, seeds: Uniforms, counts: Floats, edges: Floats
) -> Iterator[tuple[Indices, Floats, Floats]]:
    """Splits each span's finds in two, by a binomial quantile, until no part straddles an edge.

    Where a span is cut does not depend on the edges, and neither half can lose by a larger count. `seeds` and `counts`
    are (scenarios, spans). Yields finished parts: the numbers of their spans, their first years, and their counts.
    """
    which, start, stop = np.arange(len(rows)), spans.start, spans.stop
    while True:
        done = np.searchsorted(edges, start, side="right") == np.searchsorted(edges, stop, side="left")
        yield which[done], start[done], counts[:, done]
        if done.all():
            return
        which, start, stop, counts = which[~done], start[~done], stop[~done], counts[:, ~done]
        cut = _roundest_year(start, stop)
        low, middle, high = spans[which].measure(np.array([start, cut, stop]))
        uniforms = hashed_uniforms(seeds[:, which].view(np.uint32), ~salts(rows[which], cut)).astype(np.float64)
        with np.errstate(all="ignore"):
            earlier = Binomial(counts, (middle - low) / (high - low)).quantile(uniforms)
        which, start, stop = np.tile(which, 2), np.append(start, cut), np.append(cut, stop)
        counts = np.hstack([earlier, counts - earlier])
