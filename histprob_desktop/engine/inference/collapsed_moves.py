"""Moves the limits of uniform ranges with the values inside them integrated out: a collapsed sampler (Liu 1994).

A short phase is a funnel, in which its boundaries and its dates hold each other in place. Here the boundaries move on
their marginal density, read from a table of each date's own weight, and each date keeps its quantile within its phase.
The tables only shape a proposal: whatever they leave out or round is put right by the Metropolis test.
"""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.graph.nodes import Node, shape_of
from histprob_desktop.engine.graph.random_ops import LOG_ZERO, Parametric, Variate
from histprob_desktop.engine.inference.chain_state import Archive, Chains, Move, squared_norms
from histprob_desktop.engine.inference.dependency_analysis import dependence, members
from histprob_desktop.engine.inference.likelihood import Factors
from histprob_desktop.engine.inference.student_mixtures import fit_mixture, fit_single
from histprob_desktop.engine.limits.inequality_system import uniform_limits
from histprob_desktop.engine.model_function import ModelFunction, random_ancestors
from histprob_desktop.engine.result_types import Floats

_GRID = 1024
_FLOOR = 1e-9
"""The least weight of a cell of the grid, as a share of the greatest."""
_MOST_OUTSIDE = 8.0
"""By how much a log weight beyond the usual limits may pass the best within them, which must stay above the floor."""
_MISMATCH = 1.5
_MOST_LIMITS = 60
_MOST_MEMBERS = 2000
_FEWEST_MEMBERS = 3

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class _Members:
    """Holds the cells of `value` that lie between two limits, each with the one coordinate that moves it."""

    def __init__(self, factors: Factors, value: Node, limits: tuple[Node, ...], used: Mask) -> None:
        self.factors, self.value, self.limits = factors, value, limits
        self.cells: Indices = np.flatnonzero(used)
        self.rows: Indices = np.empty(0, np.intp)

    def own_sets(self) -> list[int]:
        """Returns each cell's set of the coordinates that move it."""
        return dependence([self.value], self.factors.coordinates)[0]

    def between(self, values: dict[Node, NDArray], count: int) -> list[Floats]:
        return [self.value.flat(values[each], count)[self.cells] for each in self.limits]

    def fit(self, typical: Floats, start: Floats, end: Floats) -> None:
        """Makes the tables, for limits like these and with the other coordinates at their `typical` scores."""
        low, high = np.nanmin(start, 1, keepdims=True), np.nanmax(end, 1, keepdims=True)
        self.low, self.spacing = low - 0.1 * (high - low), 1.2 * (high - low) / _GRID
        self.starts = np.arange(len(self.cells))[:, None] * (_GRID + 1)
        edges = self.low + self.spacing * np.arange(_GRID + 1)
        usual = (edges >= np.nanmedian(start, 1, keepdims=True)) & (edges <= np.nanmedian(end, 1, keepdims=True))
        self.table = self.tabulate(typical, edges, usual)

    def tabulate(self, typical: Floats, edges: Floats, usual: Mask) -> Floats:
        """Returns each cell's share of its own weight below each of its edges."""
        raise NotImplementedError

    def described(self, scores: Floats, parents: list[int]) -> Mask:
        """Returns where the tables suit a cell in a chain. It must not depend on the parents or the cells' scores."""
        return np.ones((len(self.cells), 1), bool)

    def below(self, x: Floats) -> tuple[Floats, Floats]:
        """Returns the tabulated share below `x`, and the share of the grid's cell there."""
        position = np.fmin(np.fmax((x - self.low) / self.spacing, 0), _GRID - 1e-9)
        whole = position.astype(np.intp)
        left, right = (self.table.take(self.starts + whole + side) for side in (0, 1))
        return left + (right - left) * (position - whole), right - left

    def carried(self, scores: Floats, old: list[Floats], new: list[Floats], fresh: Floats) -> tuple[Floats, Floats]:
        """Returns the cells' scores within the `new` limits, and the logarithm of what the tables leave out.

        Where `fresh` is a number, a cell may take that quantile in place of its own.
        """
        raise NotImplementedError

    def _moved(self, share: Floats, old: list[Floats], new: list[Floats], fresh: Floats | None = None) -> Floats:
        (first, last), (start, end) = ([self.below(limit)[0] for limit in pair] for pair in (old, new))
        quantile = (share - first) / (last - first)
        return start + (end - start) * (quantile if fresh is None else np.where(np.isnan(fresh), quantile, fresh))


class _DrawnMembers(_Members):
    """Values that are drawn as `uniform(start, end)`, and weighed by measurements."""

    def own_sets(self) -> list[int]:
        return dependence([self.value.inputs[0]], self.factors.coordinates)[0]

    def tabulate(self, typical: Floats, edges: Floats, usual: Mask) -> Floats:
        centres, self._typical = (edges[:, 1:] + edges[:, :-1]) / 2, typical[:, None]
        logs = self._log_weights(np.repeat(self._typical, _GRID, 1), centres)
        best = np.where(usual[:, 1:], logs, -np.inf).argmax(1, keepdims=True)
        self._best, self._best_log = (np.take_along_axis(each, best, 1) for each in (centres, logs))
        logs = np.minimum(logs - self._best_log, _MOST_OUTSIDE)
        totals = np.cumsum(np.exp(logs - logs.max(1, keepdims=True)) + _FLOOR, 1)
        return np.pad(totals / totals[:, -1:], ((0, 0), (1, 0)))

    def described(self, scores: Floats, parents: list[int]) -> Mask:
        """Leaves out the cells whose weight is another in this chain, as an outlier's is."""
        probe = scores.copy()
        for rows in (parents, self.rows):
            probe[rows] = self._typical[rows]
        return np.abs(self._log_weights(probe, self._best) - self._best_log) < _MISMATCH

    @cached_property
    def _measurements(self) -> tuple[ModelFunction, list[tuple[Node, Indices, Indices]]]:
        """Their function of the values, and for each the cells that weigh one member, with that member."""
        factors, places = self.factors, {1 << int(row): at for at, row in enumerate(self.rows)}
        mine, found = sum(places), []
        for term, sets in zip(factors.terms, factors.cell_sets, strict=True):
            pairs = [(cell, places[bits & mine]) for cell, bits in enumerate(sets) if bits & mine in places]
            if pairs and term.measurement:
                cells, owners = np.array(pairs).T
                found.append((term.node, cells, owners))
        return ModelFunction([node for node, _, _ in found], given=[self.value]), found

    def _log_weights(self, scores: Floats, x: Floats) -> Floats:
        (function, measurements), count = self._measurements, scores.shape[1]
        laid, logs = np.full((self.value.cells, count), np.nan), np.zeros((len(self.cells), count))
        laid[self.cells] = x
        given = {self.value: laid.reshape(shape_of(self.value.axes, count))}
        values = function.run(self.factors.coordinates.block(scores), given)
        for node, cells, owners in measurements:
            np.add.at(logs, owners, np.fmax(node.flat(values[node], count)[cells], LOG_ZERO))
        return logs

    def carried(self, scores: Floats, old: list[Floats], new: list[Floats], fresh: Floats) -> tuple[Floats, Floats]:
        x = old[0] + (old[1] - old[0]) * special.ndtr(scores)
        share, weight = self.below(x)
        share, offsets = self._moved(share, old, new, fresh), 2 * np.arange(len(self.rows))[:, None]
        # The offsets make one rising table of all the cells' tables.
        found = np.searchsorted((self.table + offsets).ravel(), share + offsets) - 1
        found = np.clip(found, self.starts, self.starts + _GRID - 1)
        left = self.table.take(found)
        new_weight = self.table.take(found + 1) - left
        moved = self.low + self.spacing * (found - self.starts + (share - left) / new_weight)
        on_grid = (x > self.low) & (x < self.low + self.spacing * _GRID)
        return special.ndtri((moved - new[0]) / (new[1] - new[0])), np.log(on_grid * weight / new_weight)


class _MeasuredMembers(_Members):
    """Beliefs of their own, which an observation `uniform(start, end)` has as its value."""

    def tabulate(self, typical: Floats, edges: Floats, usual: Mask) -> Floats:
        grid, scores = np.linspace(-6, 6, _GRID), np.repeat(typical[:, None], _GRID, 1)
        scores[self.rows] = grid
        values = ModelFunction([self.value], coordinates=self.factors.coordinates)(scores)[0][self.cells]
        return np.array([np.interp(*each, special.ndtr(grid)) for each in zip(edges, values, strict=True)])

    def carried(self, scores: Floats, old: list[Floats], new: list[Floats], fresh: Floats) -> tuple[Floats, Floats]:
        return special.ndtri(self._moved(special.ndtr(scores), old, new)), np.log((new[1] - new[0]) / (old[1] - old[0]))


def _candidates(factors: Factors) -> Iterator[_Members]:
    for node in random_ancestors([term.node for term in factors.terms]):
        drawn = isinstance(node.op, Parametric) and isinstance(node.op.source, Variate) and not node.loop
        if drawn and node.axes == node.inputs[0].axes and (limits := uniform_limits(node)):
            yield _DrawnMembers(factors, node, limits, np.ones(node.cells, bool))
    for term in factors.terms:
        if (measurement := term.measurement) and (limits := uniform_limits(measurement)):
            value = measurement.inputs[0]
            if value.random and measurement.axes == value.axes:
                used = value.flat(term.used.value)[:, 0] != 0 if term.used else np.ones(value.cells, bool)
                yield _MeasuredMembers(factors, value, limits, used)


class CollapsedLimits(Move):
    """Takes several Metropolis steps on the limits' marginal density, and then carries the members."""

    name = "collapsed moves of uniform ranges"

    def __init__(self, factors: Factors) -> None:
        candidates = list(_candidates(factors))
        limits = list(dict.fromkeys(each for group in candidates for each in group.limits))
        taken = parents = reduce(or_, (bits for sets in dependence(limits, factors.coordinates) for bits in sets), 0)
        self._parents, self._groups = sorted(members(parents)), list[_Members]()
        for group in candidates if 0 < len(self._parents) <= _MOST_LIMITS else ():
            sets, kept = group.own_sets(), {}
            for cell in group.cells:
                if sets[cell].bit_count() == 1 and not sets[cell] & taken:
                    kept[cell], taken = sets[cell].bit_length() - 1, taken | sets[cell]
            group.cells, group.rows = np.array(list(kept), np.intp), np.array(list(kept.values()), np.intp)
            self._groups += [group] * bool(kept)
        self._size = sum(len(group.cells) for group in self._groups)
        self.applies = _FEWEST_MEMBERS <= self._size <= _MOST_MEMBERS
        self._own_terms = [
            term
            for term, sets in zip(factors.terms, factors.cell_sets, strict=True)
            if not reduce(or_, sets) & ~parents
        ]
        self._limits = ModelFunction(
            [*limits, *(term.node for term in self._own_terms)], coordinates=factors.coordinates
        )
        self._repeats = min(len(self._parents) ** 2 // 4 + 1, 40)

    def cost(self, chains: Chains) -> float:
        each = self._limits.cost(chains.count) + 25 * self._size * chains.count + 100_000
        return super().cost(chains) + (self._repeats + 6) * each

    def fitting_cost(self, chains: Chains) -> float:
        return chains.potential.cost(_GRID)

    def fit(self, archive: Archive, chains: Chains) -> bool:
        if chains.exponent < 1:
            return False
        scores, self._archived = archive.scores[:, :1000], archive.scores[self._parents]
        typical = np.median(scores, 1)
        own = Archive.of(self._archived[:, :2000])
        components = min(4, own.scores.shape[1] // (15 * (len(self._parents) + 2)))
        try:
            self._reference = fit_mixture(own, components, chains.rng) if components > 1 else fit_single(own)
        except np.linalg.LinAlgError:
            return False
        values = self._limits.run(self._limits.coordinates.block(scores))
        for group in self._groups:
            group.fit(typical, *group.between(values, scores.shape[1]))
        return True

    def _marginal(self, scores: Floats, described: list[Mask]) -> tuple[Floats, Floats, list[list[Floats]]]:
        """Returns the limits' log density, the part of it that owes nothing to the members, and the limits."""
        count, values = scores.shape[1], self._limits.run(self._limits.coordinates.block(scores))
        own = -squared_norms(scores[self._parents]) / 2
        for term in self._own_terms:
            summed = term.node.flat(values[term.node], count).sum(0)
            own = own + (np.sign(summed) * LOG_ZERO if term.is_condition else summed)
        total, limits = own, [group.between(values, count) for group in self._groups]
        for group, (start, end), kept in zip(self._groups, limits, described, strict=True):
            mean_weight = (group.below(end)[0] - group.below(start)[0]) / np.abs(end - start)
            total = total + np.log(np.where(kept, mean_weight, 1)).sum(0)
        return np.where(np.isfinite(total), total, np.nan), own, limits

    def _propose(self, parents: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Returns a draw from a fitted mixture or a step of differential evolution, with its log Hastings ratio."""
        (size, count), reference = parents.shape, self._reference
        first, second = (self._archived.take(rng.integers(self._archived.shape[1], size=count), 1) for _ in range(2))
        moving = rng.random(parents.shape) < 1.5 / size
        moving[rng.integers(size, size=count), np.arange(count)] = True
        sizes = np.exp(0.5 * rng.standard_normal(count)) / np.sqrt(moving.sum(0))
        independent, drawn = rng.random(count) < min(4 / size, 0.75), reference.sample(count, rng)
        ratio = reference.log_density(parents) - reference.log_density(drawn)
        return np.where(independent, drawn, parents + moving * sizes * (first - second)), independent * ratio

    def step(self, chains: Chains, adapt: bool) -> None:
        rng, count, proposal = chains.rng, chains.count, chains.scores.copy()
        described = [group.described(proposal, self._parents) for group in self._groups]
        density, own_before, before = self._marginal(proposal, described)
        for _ in range(self._repeats):
            parents = proposal[self._parents]
            proposal[self._parents], log_correction = self._propose(parents, rng)
            tried = self._marginal(proposal, described)[0]
            accepted = tried - density + log_correction > -rng.standard_exponential(count)
            proposal[self._parents] = np.where(accepted, proposal[self._parents], parents)
            density = np.where(accepted, tried, density)
        _, own_after, after = self._marginal(proposal, described)
        correction, redrawn = own_before - own_after, rng.random(count) < 0.7
        for group, old, new, kept in zip(self._groups, before, after, described, strict=True):
            scores = chains.scores[group.rows]
            moved, rest = group.carried(scores, old, new, np.where(redrawn, rng.random(scores.shape), np.nan))
            moved, rest = np.where(kept, moved, scores), np.where(kept, rest, 0)
            correction = correction + (rest + (np.square(moved) - np.square(scores)) / 2).sum(0)
            proposal[group.rows] = np.where(np.isfinite(moved), moved, 0)
        chains.metropolis(proposal, np.where(np.isfinite(correction), correction, -np.inf))
