"""Describes a model's correlations: those stated, those they imply, those that clash, and their nearest valid set."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import asin, pi, sin
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.sensitivity.weighted_ranks import WeightedRanks
from histprob_desktop.document import edits
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import Correlation, Document
from histprob_desktop.document.variants import pair_key
from histprob_desktop.engine.copula import (
    InfeasibleCorrelations,
    copula_correlation,
    nearest_valid_ranks,
    rank_correlation,
)
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

BeliefPair = tuple[str, str]
"""Two beliefs, or a column twice for all the pairs of its rows."""

STRENGTHS = {
    "Together, in lockstep": 1.0,
    "Together, very strongly": 0.9,
    "Together, strongly": 0.75,
    "Together, moderately": 0.5,
    "Together, weakly": 0.25,
    "Unrelated": 0.0,
    "Opposite, weakly": -0.25,
    "Opposite, moderately": -0.5,
    "Opposite, strongly": -0.75,
    "Opposite, very strongly": -0.9,
    "Opposite, in lockstep": -1.0,
}


def concordance_probability(rank: float) -> float:
    """Returns the probability that one belief is above its median, given that the other is (Sheppard's formula)."""
    return 0.5 + asin(copula_correlation(rank)) / pi


def rank_from_concordance(chance: float) -> float:
    return float(rank_correlation(sin(pi * (chance - 0.5))))


def rank_text(rank: float) -> str:
    return f"{round(rank, 2) + 0:.2f}".replace("-", "−")


def pair_title(ends: BeliefPair, called: Callable[[str], str] = str) -> str:
    return f"The rows of {called(ends[0])}" if ends[0] == ends[1] else f"{called(ends[0])} and {called(ends[1])}"


def correlation_indexes(document: Document) -> dict[Hashable, int]:
    """Returns where in `document.correlations` each pair is, by `pair_key`."""
    return {
        pair_key(correlation.ends): index for index, correlation in reversed(list(enumerate(document.correlations)))
    }


def with_rank(document: Document, ends: BeliefPair, rank: float | None) -> Document:
    """States, changes or for None withdraws the judgement on a pair."""
    index = correlation_indexes(document).get(pair_key(ends))
    if rank is None:
        return document if index is None else edits.remove(document, ("correlations", index))
    if index is not None:
        return edits.put(document, ("correlations", index, "rank"), rank)
    new = Correlation(within=ends[0], rank=rank) if ends[0] == ends[1] else Correlation(*ends, rank=rank)
    return edits.insert(document, ("correlations",), new)


@dataclass(frozen=True, eq=False)
class CorrelationState:
    """Holds what the engine makes of one document's correlations."""

    document: Document
    names: Sequence[str]
    """The variables that can be correlated, then each column of such beliefs followed by its cells."""
    columns: Mapping[str, Sequence[str]]
    """Each column's cells."""
    members: Mapping[int, Sequence[str]]
    """The beliefs that each sound judgement joins."""
    copula_rows: Mapping[str, tuple[Floats, int]]
    """For a correlated belief, its group's copula matrix and its row there."""
    problems: Mapping[int, Problem]
    """Errors, by judgement."""
    clash: Sequence[int]
    """Judgements that cannot all hold."""
    unsettled: frozenset[str]
    """The beliefs that are connected with them."""

    def implied(self, a: str, b: str) -> float:
        first, second = self.copula_rows.get(a), self.copula_rows.get(b)
        if not (first and second and first[0] is second[0]):
            return 0
        return float(rank_correlation(first[0][first[1], second[1]]))


def correlation_state(document: Document, simulator: "Simulator") -> CorrelationState:
    # A belief that is caught up in a clash is not compiled, but must still be listed.
    plan, apart = simulator.plan(document), simulator.plan(replace(document, correlations=()))
    fixed = {belief.name for belief in apart.beliefs if belief.whole and belief.distribution and not belief.each}
    names = [variable.name for variable in document.variables if variable.name in fixed]
    columns = dict[str, list[str]]()
    for belief in apart.beliefs:
        if belief.place[0] == "tables" and belief.name in fixed and belief.name != belief.owner:
            columns.setdefault(belief.owner, []).append(belief.name)
    for column, cells in columns.items():
        names += [column, *cells] if len(cells) > 1 else cells
    for belief in apart.beliefs:
        # A very long column is compiled as one belief, and two rows stand for all.
        if belief.place[0] == "tables" and belief.whole and belief.name == belief.owner and belief.owner not in columns:
            rows = apart.axes_of(belief.owner)
            columns[belief.owner] = [f"{belief.owner}[{axis.literal(row)}]" for axis in rows[:1] for row in range(2)]
            names += [belief.owner] * bool(rows)
    members = {
        at: ends for at, ends in plan.joined.items() if len(ends) > 1 and abs(document.correlations[at].rank) <= 1
    }
    errors = (each for each in plan.problems if each.severity == "error" and each.place[:1] == ("correlations",))
    problems = {int(problem.place[1]): problem for problem in errors}
    copula_rows = {name: (group.matrix, row) for group in plan.correlated for row, name in enumerate(group.names)}
    clash = next(iter(plan.clashes), [])
    unsettled = frozenset(name for ends in members.values() for name in ends if clash and name not in copula_rows)
    return CorrelationState(document, names, columns, members, copula_rows, problems, clash, unsettled)


class _ConnectedPairs:
    """Numbers, for the copula, the correlations that are connected with the one at `index`."""

    def __init__(self, document: Document, members: Mapping[int, Sequence[str]], index: int) -> None:
        beliefs, self.indexes = set(members[index]), {index}
        while more := [at for at, names in members.items() if at not in self.indexes and not beliefs.isdisjoint(names)]:
            self.indexes.update(more)
            beliefs.update(*(members[at] for at in more))
        number = {name: position for position, name in enumerate(sorted(beliefs))}
        self.size = len(number)
        # A judgement on two cells takes precedence over the one on their column.
        order = sorted(self.indexes, key=lambda at: (not document.correlations[at].within, at))
        self.owner = {
            pair: at for at in order for pair in combinations(sorted(map(number.__getitem__, members[at])), 2)
        }
        self.stated = {pair: document.correlations[at].rank for pair, at in self.owner.items()}

    def of(self, indexes: Collection[int]) -> list[tuple[int, int]]:
        return [pair for pair, at in self.owner.items() if at in indexes]


def _sets(
    document: Document, members: Mapping[int, Sequence[str]], indexes: Iterable[int]
) -> Iterable[_ConnectedPairs]:
    seen: set[int] = set()
    for index in indexes:
        if index in members and index not in seen:
            pairs = _ConnectedPairs(document, members, index)
            seen |= pairs.indexes
            yield pairs


def explain_clash(found: CorrelationState) -> str:
    """Says why the correlations cannot all hold; for a cycle, with the range that the others leave for the weakest."""
    clashing = sorted((found.document.correlations[at] for at in found.clash), key=lambda each: -abs(each.rank))
    titles = Titles(found.document)
    listed = [f"{_in_sentence(each, titles)} at {rank_text(each.rank)}" for each in clashing]
    if len(clashing) == 1:
        rows = len(found.members[found.clash[0]])
        least = rank_text(float(rank_correlation(-1 / (rows - 1))))
        return f"{rows} rows cannot all move so far against each other: {listed[0]} can be no lower than {least}."
    if len(clashing) > 6:
        return f"{len(clashing)} outlined judgements cannot all hold at once. Weaken or withdraw any of them."
    beliefs = {name for at in found.clash for name in found.members[at]}
    if len(beliefs) != len(clashing) or any(each.within for each in clashing):
        return f"These cannot all hold at once: {list_text(listed)}. Weaken or withdraw any of them."
    # A correlation is the cosine of an angle, and angles along a chain add up.
    angles = np.arccos(copula_correlation([abs(each.rank) for each in clashing[:-1]]))
    limit = float(rank_correlation(np.cos(min(angles.sum(), pi))))
    opposite = sum(each.rank < 0 for each in clashing[:-1]) % 2
    bound = f"at most {rank_text(-limit)}" if opposite else f"at least {rank_text(limit)}"
    return (
        f"These judgements cannot all hold. With {list_text(listed[:-1])}, "
        f"{_in_sentence(clashing[-1], titles)} must be {bound}, but you state {rank_text(clashing[-1].rank)}."
    )


def _in_sentence(correlation: Correlation, titles: Titles) -> str:
    return f"“{titles(correlation.ends[0])} with {'itself' if correlation.within else titles(correlation.b)}”"


def repair(found: CorrelationState, locked: Collection[int]) -> dict[int, float]:
    """Returns the nearest valid rank for every correlation that is connected with a clash."""
    document, ranks = found.document, dict[int, float]()
    for pairs in _sets(document, found.members, found.problems):
        columns = [group for at in pairs.indexes if document.correlations[at].within and (group := pairs.of([at]))]
        try:
            valid = nearest_valid_ranks(pairs.size, pairs.stated, pairs.of(locked), columns)
        except InfeasibleCorrelations as clash:
            titles = Titles(document)
            stuck = dict.fromkeys(
                _in_sentence(document.correlations[pairs.owner[pair]], titles) for pair in clash.pairs
            )
            listed = ", ".join(list(stuck)[:6])
            raise UserError(
                f"The judgements that you trust clash among themselves. Let one of these go: {listed}."
            ) from None
        ranks |= {pairs.owner[pair]: rank for pair, rank in valid.items()}
    return ranks


def repaired(document: Document, ranks: Mapping[int, float], locked: Collection[int]) -> Document:
    correlations = (
        replace(each, rank=ranks[at], locked=at in locked) if at in ranks else each
        for at, each in enumerate(document.correlations)
    )
    return replace(document, correlations=tuple(correlations))


def prior_draws(
    document: Document, names: Sequence[str], simulator: "Simulator", control: TaskContext, first: int | None = None
) -> list[Floats]:
    """Returns draws before any observation, since that is what a correlation is a judgement about."""
    samples = simulator.sample(edits.unobserved(document), names, first=first, control=control)
    return [samples[name].values for name in names]


def spearman_matrix(draws: Sequence[Floats]) -> Floats:
    """Returns Spearman's correlation between each two. Equal values share a rank, so discrete beliefs fall short."""
    weights = np.full(len(draws[0]), 1 / len(draws[0]))
    ranks = np.array([WeightedRanks(values, weights).ranks for values in draws])
    return ranks @ ranks.T / len(weights)
