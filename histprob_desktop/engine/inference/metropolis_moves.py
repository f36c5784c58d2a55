"""Moves that need no model of the whole posterior: single sites, groups of independent sites, and differences."""

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.inference.centred_moves import Centring
from histprob_desktop.engine.inference.chain_state import Archive, Chains, Move, adapted, squared_norms
from histprob_desktop.engine.inference.dependency_analysis import members
from histprob_desktop.engine.inference.likelihood import Factors, RowSums
from histprob_desktop.engine.result_types import Floats


def _bactrian(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Returns symmetric steps that avoid 0, which mix better than normal ones (Yang and Rodríguez 2013)."""
    steps = rng.random(shape) - 0.5
    return 2 * steps + np.copysign(0.5, steps)


class Chromatic(Move):
    """Proposes for coordinates that share no factor all at once, and accepts each on its own (Gonzalez et al. 2011).

    The proposal is a random walk, or with `redraw` an independent draw from a logistic fitted to each margin.
    """

    name = "chromatic Metropolis"

    def __init__(self, rows: list[int], factors: Factors, redraw: bool) -> None:
        self._rows, self._redraw = np.array(rows), redraw
        owners = np.full(len(factors.sets), -1)
        for number, row in enumerate(rows):
            owners[list(members(factors.of_coordinates[row]))] = number
        self._sums = RowSums(owners)
        self._steps = np.full((len(rows), 1), 1.5)

    def fit(self, archive: Archive, chains: Chains) -> bool:
        self._mean, self._sd = archive.mean[self._rows], archive.sd[self._rows]
        return True

    def step(self, chains: Chains, adapt: bool) -> None:
        rng, old = chains.rng, chains.scores[self._rows]
        if self._redraw:
            scale, u = 0.6 * self._sd, rng.random(old.shape)
            new = self._mean + scale * np.log(u / (1 - u))
            distance = np.abs(old - self._mean) / scale
            log_ratio = -distance - np.log(np.square(1 + np.exp(-distance)) * u * (1 - u))
        else:
            new, log_ratio = old + self._steps * self._sd * _bactrian(rng, old.shape), np.zeros(())
        proposal = chains.scores.copy()
        proposal[self._rows] = new
        factors = chains.potential(proposal)
        log_ratio = log_ratio + chains.exponent * self._sums(factors - chains.factors) + (old * old - new * new) / 2
        accepted = log_ratio > -rng.standard_exponential(old.shape)
        proposal[self._rows] = np.where(accepted, new, old)
        # A factor with no owner is the same either way.
        chains.scores, chains.factors = proposal, np.where(accepted[self._sums.labels], factors, chains.factors)
        if adapt and not self._redraw:
            self._steps = adapted(self._steps, accepted.mean(1, keepdims=True), 0.33, 2.5)


class TailJump(Move):
    """Redraws two coordinates in each chain from a normal much wider than the prior.

    One can bring about an event that the beliefs make very rare, while the other gives up the strain that it relieves.
    """

    name = "independent draws from a widened prior"
    _WIDTH = 3.0

    def step(self, chains: Chains, adapt: bool) -> None:
        (size, count), rng, proposal = chains.scores.shape, chains.rng, chains.scores.copy()
        first = rng.integers(size, size=count)
        for rows in (first, (first + rng.integers(1, size, count)) % size):
            proposal[rows, np.arange(count)] = self._WIDTH * rng.standard_normal(count)
        chains.metropolis(proposal, (squared_norms(proposal) - squared_norms(chains.scores)) / (2 * self._WIDTH**2))


class _BlockMove(Move):
    """Moves some coordinates by a symmetric proposal.

    With `centring`, the beliefs that they feed keep their values. Several steps are then taken on those beliefs'
    density alone, and the likelihood judges where they end (the surrogate transition method of Liu 2001).
    """

    def __init__(self, rows: list[int], centring: Centring | None = None) -> None:
        self._rows, self._centring = np.array(rows), centring
        self._repeats = min(2 + 2 * len(rows), 10)
        self.name += ", centred" if centring else ""

    def cost(self, chains: Chains) -> float:
        inner = (self._repeats + 3) * (self._centring.cost(chains.count) + 60_000) if self._centring else 0
        return super().cost(chains) + inner

    def fit(self, archive: Archive, chains: Chains) -> bool:
        self._archived, self._sd = archive.scores[self._rows], archive.sd[self._rows, 0]
        return True

    def _jumps(self, rng: np.random.Generator, count: int) -> Floats:
        raise NotImplementedError

    def _adapt(self, jumps: Floats, accepted: NDArray[np.bool_]) -> None:
        raise NotImplementedError

    def step(self, chains: Chains, adapt: bool) -> None:
        rng, count, centring = chains.rng, chains.count, self._centring
        if centring is None:
            proposal, jumps = chains.scores.copy(), self._jumps(rng, count)
            proposal[self._rows] += jumps
            accepted = chains.metropolis(proposal)
            return self._adapt(jumps, accepted) if adapt else None
        parents, values = chains.scores[self._rows], centring.values(chains.scores)
        density = centring.log_density(parents, values)
        for _ in range(self._repeats):
            jumps = self._jumps(rng, count)
            proposed = centring.log_density(parents + jumps, values)
            accepted = (proposed - density > -rng.standard_exponential(count)) & np.isfinite(proposed)
            parents, density = parents + jumps * accepted, np.where(accepted, proposed, density)
            if adapt:
                self._adapt(jumps, accepted)
        proposal = centring.rescored(chains.scores, parents, values)
        # The steps above have allowed for the prior already.
        chains.metropolis(proposal, (squared_norms(proposal) - squared_norms(chains.scores)) / 2)


class RandomScan(_BlockMove):
    """Moves one coordinate in each chain, chosen at random, by a random walk."""

    name = "random-scan Metropolis"
    _steps: Floats = np.ones(1)

    def _jumps(self, rng: np.random.Generator, count: int) -> Floats:
        chosen, jumps = rng.integers(len(self._rows), size=count), np.zeros((len(self._rows), count))
        # Steps of several sizes suit the neck of a funnel as well as its mouth.
        sizes = (self._steps * self._sd)[chosen] * np.exp(0.6 * rng.standard_normal(count))
        jumps[chosen, np.arange(count)] = sizes * _bactrian(rng, (count,))
        return jumps

    def _adapt(self, jumps: Floats, accepted: NDArray[np.bool_]) -> None:
        tried = jumps != 0
        self._steps = adapted(self._steps, ((tried & accepted).sum(1) + 1) / (tried.sum(1) + 3), 0.33, 3)


class DifferentialEvolution(_BlockMove):
    """Adds a multiple of the difference between two archived states (ter Braak and Vrugt 2008).

    A tenth of the steps add the whole difference, which can carry a chain from one mode to another.
    """

    name = "differential evolution"
    _step = 1.5

    def _jumps(self, rng: np.random.Generator, count: int) -> Floats:
        first, second = (self._archived.take(rng.integers(self._archived.shape[1], size=count), 1) for _ in range(2))
        sizes = self._step / np.sqrt(len(self._rows)) * np.exp(0.6 * rng.standard_normal(count))
        return np.where(rng.random(count) < 0.1, 1, sizes) * (first - second)

    def _adapt(self, jumps: Floats, accepted: NDArray[np.bool_]) -> None:
        self._step = float(adapted(self._step, accepted.mean(), 0.25, 3))
