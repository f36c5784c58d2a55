"""Represents a belief as chips placed in bins, each an equal share of it (the roulette method)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement
from histprob_desktop.analysis.elicitation.formula_distribution import DistributionLike, quantiles
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import round_step, spell
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

MOST_BINS = 20
MOST_CHIPS = 20
"""In one bin."""


@dataclass(frozen=True)
class Chips:
    """Holds the edges of the bins and the number of chips in each."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]

    def put(self, index: int, count: int) -> "Chips":
        counts = list(self.counts)
        counts[index] = min(max(count, 0), MOST_CHIPS)
        return replace(self, counts=tuple(counts))

    def rebinned(self, low: float, high: float, bins: int) -> "Chips":
        """Returns equal bins from `low` to `high`, with each chip in the bin that is nearest to its old place."""
        if not low < high:
            raise UserError("The last bin must end above the start of the first.")
        edges = np.linspace(low, high, bins + 1)
        old = zip(self.edges, self.edges[1:], self.counts, strict=False)
        places = [start + (end - start) * (chip + 0.5) / count for start, end, count in old for chip in range(count)]
        counts = np.histogram(np.clip(places, low, high), edges)[0]
        digits = 2 - math.floor(math.log10((high - low) / bins))
        return Chips(
            tuple(round(float(edge), digits) for edge in edges), tuple(min(int(n), MOST_CHIPS) for n in counts)
        )

    def statement(self, like: Sequence[str] = (), unit: str = "") -> Statement:
        """Returns the `bins` belief, without the empty bins at either end."""
        used = [index for index, count in enumerate(self.counts) if count]
        if not used:
            raise UserError("Place at least one chip.")
        pairs = [(spell(self.edges[i], like, unit), str(self.counts[i])) for i in range(used[0], used[-1] + 1)]
        return Statement("bins", {"end": spell(self.edges[used[-1] + 1], like, unit)}).with_pairs(pairs)


def empty_bins(low: float, high: float) -> Chips:
    """Returns about ten bins with round edges that cover `low` to `high`."""
    step = round_step((high - low or abs(low) or 10) / 6)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 3)
    return Chips(tuple(float(f"{index * step:.12g}") for index in range(first, last + 1)), (0,) * (last - first))


def chips_like(distribution: DistributionLike) -> Chips:
    """Returns about twenty chips, in the shape of the distribution."""
    chips = empty_bins(*quantiles(distribution, 0.001, 0.999))
    shares = np.diff(distribution.cdf(np.array(chips.edges)))
    return replace(chips, counts=tuple(round(20 * float(share)) for share in shares))


def chips_in(statement: Statement) -> Chips | None:
    """Returns the chips of a `bins` of plain numbers, or None. Weights that are no small whole numbers are scaled."""
    if statement.family != "bins" or len(statement.pairs) > MOST_BINS:
        return None
    texts = [*(start for start, _ in statement.pairs), statement.slots["end"], *(n for _, n in statement.pairs)]
    numbers = np.array([read_number(text) for text in texts], dtype=float)
    edges, weights = np.split(numbers, [len(statement.pairs) + 1])
    if not ((np.diff(edges) > 0).all() and (weights >= 0).all() and weights.any()):
        return None
    if (weights % 1).any() or weights.max() > MOST_CHIPS:
        weights = np.ceil(weights * 10 / weights.max())
    return Chips(tuple(edges.tolist()), tuple(int(weight) for weight in weights))
