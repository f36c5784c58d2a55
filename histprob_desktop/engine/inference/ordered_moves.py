"""Draws coordinates that must lie in order, by a backward and a forward pass over a grid (Carter and Kohn 1994).

Such coordinates diffuse slowly under any local move. Each inequality that binds one coordinate from below by another
is a link, and each coordinate keeps at most one, so the links form trees. The grid only shapes a proposal: whatever it
leaves out or rounds is put right by the Metropolis test.
"""

from dataclasses import dataclass, field

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.inference.chain_state import Archive, Chains, Move, adapted, squared_norms
from histprob_desktop.engine.inference.dependency_analysis import colour, members, transposed
from histprob_desktop.engine.inference.likelihood import Factors, Potential
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.result_types import Floats

GRID = 500
_MOST_LINKS = 5000
_NEGLIGIBLE = -2000.0


@dataclass(frozen=True)
class Link:
    """An inequality between two coordinates."""

    ends: tuple[int, int]
    term: int
    """Counted among the terms that have a margin."""
    cell: int
    factor: int


@dataclass(eq=False)
class _Site:
    """One coordinate of a tree, with its tables."""

    row: int
    grid: Floats
    parent: "_Site | None"
    limits: Floats
    """The least score that it may have, at each point of the parent's grid."""
    hazard: Floats = field(init=False)
    """The cumulative hazard of its proposal, at each point of its own grid."""
    floor: Floats = field(init=False)
    """The cumulative hazard at `limits`."""


class Transport:
    """Maps the ordered coordinates to independent exponential variables and back (a Knothe-Rosenblatt map)."""

    def __init__(self, sites: list[_Site], log_weights: dict[int, Floats]) -> None:
        """`sites` come parents first. `log_weights` hold each one's own log density on its grid."""
        self._sites, self.rows = sites, [site.row for site in sites]
        for site in reversed(sites):
            site.hazard = _cumulative_hazard(log_weights[site.row])
            if site.parent:
                site.floor = np.interp(site.limits, site.grid, site.hazard)
                log_weights[site.parent.row] -= site.floor
        self._hazards = np.array([site.hazard for site in sites])
        self._starts, self._spacings = np.array([(s.grid[:1], s.grid[1:2] - s.grid[:1]) for s in sites]).swapaxes(0, 1)

    def forward(self, scores: Floats) -> tuple[Floats, Floats]:
        """Returns the exponential variables, and the proposal's log density, which is -inf outside its support."""
        position = (scores[self.rows] - self._starts) / self._spacings
        cells = np.fmin(np.fmax(position, 0), GRID - 2).astype(np.intp)
        below, above = (np.take_along_axis(self._hazards, cells + side, 1) for side in (0, 1))
        waits = below + (above - below) * (position - cells)
        for wait, site in zip(waits, self._sites, strict=True):
            if site.parent:
                wait -= np.interp(scores[site.parent.row], site.parent.grid, site.floor)
        inside = ((waits > 0) & (position > 0) & (position < GRID - 1)).all(0)
        return waits, np.where(inside, (np.log((above - below) / self._spacings) - waits).sum(0), -np.inf)

    def backward(self, waits: Floats, scores: Floats) -> Floats:
        """Returns `scores` with the ordered rows that the exponential variables stand for."""
        scores = scores.copy()
        for wait, site in zip(waits, self._sites, strict=True):
            floor = np.interp(scores[site.parent.row], site.parent.grid, site.floor) if site.parent else 0
            scores[site.row] = np.interp(floor + wait, site.hazard, site.grid)
        return scores


def _cumulative_hazard(log_density: Floats) -> Floats:
    """Returns minus the log survival function, for a density that is exponential between the points of a grid."""
    higher, rise = np.maximum(log_density[:-1], log_density[1:]), np.abs(np.diff(log_density)) + 1e-9
    beyond = np.logaddexp.accumulate((higher + np.log(-np.expm1(-rise) / rise))[::-1])[::-1]
    return beyond[0] - np.append(beyond, beyond[-1] - 40)


class Ordering(Move):
    """Takes a Crank-Nicolson step in the transport's variables. A step of size 1 draws every tree afresh."""

    name = "forward and backward passes over ordered values"

    def __init__(self, factors: Factors) -> None:
        self._factors, self._step = factors, 1.0
        numbers = [number for number, term in enumerate(factors.terms) if term.margin]
        self._margins = ModelFunction([t.margin for t in factors.terms if t.margin], coordinates=factors.coordinates)
        links: list[Link] = []
        shared: set[int] = set()
        for order, number in enumerate(numbers):
            for cell, bits in enumerate(factors.cell_sets[number]):
                if 2 <= bits.bit_count() <= 12:
                    # Whatever else it depends on must feed more factors, as the limits of a phase do.
                    degrees = sorted((factors.of_coordinates[row].bit_count(), row) for row in members(bits))
                    if len(degrees) == 2 or degrees[1][0] < degrees[2][0]:
                        factor = factors.rows[number].start + int(factors.sums[number].labels[cell])
                        links.append(Link((degrees[0][1], degrees[1][1]), order, cell, factor))
                        shared.update(row for _, row in degrees[2:])
        self.links = [link for link in links if shared.isdisjoint(link.ends)][:_MOST_LINKS]
        self._rows = sorted({row for link in self.links for row in link.ends})
        ends = [1 << a | 1 << b for a, b in (link.ends for link in self.links)]
        self._colours = colour(transposed(ends, factors.coordinates.size), self._rows)
        ordered = sum(1 << row for row in self._rows)
        self._own = [
            (n, own.bit_length() - 1) for n, s in enumerate(factors.sets) if (own := s & ordered).bit_count() == 1
        ]
        """The factors that depend on just one ordered coordinate, with that coordinate."""

    def cost(self, chains: Chains) -> float:
        return super().cost(chains) + len(self._rows) * (30_000 + 250 * chains.count)

    def fitting_cost(self, chains: Chains) -> float:
        return 2 * len(self._colours) * chains.potential.cost(GRID) + 150_000 * len(self.links)

    def transport(
        self, state: Floats, low: Floats, high: Floats, potential: Potential | None, exponent: float = 1
    ) -> Transport | None:
        """Returns the map for grids from `low` to `high`, with the other coordinates as they are in `state`."""
        grids = {row: np.linspace(low[row], high[row], GRID) for row in self._rows}
        log_weights = {row: -np.square(grid) / 2 for row, grid in grids.items()}
        curves: dict[tuple[Link, int], Floats] = {}
        for rows in self._colours:
            scores, varied = np.repeat(state[:, None], GRID + 1, 1), set(rows)
            scores[rows, :-1] = [grids[row] for row in rows]
            margins = self._margins(scores)
            for link in self.links:
                curves |= {(link, row): margins[link.term][link.cell] for row in varied.intersection(link.ends)}
            if potential and self._own:
                factors = exponent * potential(scores[:, :-1])
                factors = np.fmax(factors - np.fmax.reduce(factors, 1, keepdims=True), _NEGLIGIBLE)
                for factor, row in self._own:
                    if row in varied:
                        log_weights[row] += factors[factor]
        sites = self._trees(grids, curves)
        return Transport(sites, log_weights) if sites else None

    def _trees(self, grids: dict[int, Floats], curves: dict[tuple[Link, int], Floats]) -> list[_Site]:
        """Returns the linked sites, parents first. Each curve is a margin along one grid, and last at the state."""
        bounds: dict[int, tuple[int, Floats]] = {}
        for link in self.links:
            for lower, upper in (link.ends, link.ends[::-1]):
                falling, rising = curves[link, lower], curves[link, upper]
                if np.all(np.diff(falling[:-1]) <= 0) and np.all(np.diff(rising[:-1]) >= 0) and rising[0] < rising[-2]:
                    # The margin is taken to be a sum of one function of each end. A tie counts as in order.
                    slack = 1e-9 * (rising[-2] - rising[0])
                    limits = np.interp(falling[-1] - falling[:-1] - slack, rising[:-1], grids[upper])
                    if upper not in bounds or limits.mean() > bounds[upper][1].mean():
                        bounds[upper] = lower, limits
        children: dict[int, list[int]] = {}
        for upper, (lower, _) in bounds.items():
            children.setdefault(lower, []).append(upper)
        # What lies on a cycle has no root, and is left out.
        sites = [_Site(row, grids[row], None, np.empty(0)) for row in children if row not in bounds]
        for site in sites:
            sites.extend(_Site(row, grids[row], site, bounds[row][1]) for row in children.get(site.row, ()))
        return sites

    def fit(self, archive: Archive, chains: Chains) -> bool:
        scores, reach = archive.scores, 2 * archive.sd[:, 0]
        typical = scores[:, squared_norms((scores - archive.mean) / archive.sd).argmin()]
        low, high = scores.min(1) - reach, scores.max(1) + reach
        self._transport = self.transport(typical, low, high, chains.potential, chains.exponent)
        return self._transport is not None

    def step(self, chains: Chains, adapt: bool) -> None:
        transport, rng = self._transport, chains.rng
        assert transport is not None
        waits, before = transport.forward(chains.scores)
        if self._step == 1:
            waits = rng.standard_exponential(waits.shape)
        else:
            normal = special.ndtri_exp(-np.maximum(waits, 1e-300))
            waits = -special.log_ndtr(
                np.sqrt(1 - self._step**2) * normal + self._step * rng.standard_normal(waits.shape)
            )
        proposal = transport.backward(waits, chains.scores)
        after = transport.forward(proposal)[1]
        accepted = chains.metropolis(proposal, np.where(np.isfinite(after), before - after, -np.inf))
        if adapt:
            rate = (accepted.sum() + 1) / (np.isfinite(before).sum() + 4)
            self._step = float(adapted(self._step, rate, 0.25, 1))
