"""Chooses moves from the graph, and mixes them by how far each carries the chains for its cost.

Every move keeps a small share of the work, so a poor choice costs time and not truth.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.engine.inference.centred_moves import centrings
from histprob_desktop.engine.inference.chain_state import Archive, Chains, Move, Work
from histprob_desktop.engine.inference.collapsed_moves import CollapsedLimits
from histprob_desktop.engine.inference.crank_nicolson import (
    CrankNicolson,
    GaussNewtonCrankNicolson,
    LaplaceCrankNicolson,
    MixtureCrankNicolson,
)
from histprob_desktop.engine.inference.dependency_analysis import colour
from histprob_desktop.engine.inference.fisher_posterior_approximation import MOST_DENSE, FisherInformation
from histprob_desktop.engine.inference.likelihood import Factors
from histprob_desktop.engine.inference.metropolis_moves import Chromatic, DifferentialEvolution, RandomScan, TailJump
from histprob_desktop.engine.inference.ordered_moves import Ordering
from histprob_desktop.engine.result_types import Floats

_MOST_COLOURS = 10
_MOST_FOR_MIXTURE = 30
_EXPLORATION = 0.12
"""The share of the work that goes to moves whatever their record."""
_PRINCIPAL = 3


def choose_moves(factors: Factors, pilot: Floats, measured: bool) -> Iterator[Move]:
    """Yields the moves that the graph allows. `measured` says whether the measurements are part of the target."""
    size = factors.coordinates.size
    if (ordering := Ordering(factors)).links:
        yield ordering
    if measured and (collapsed := CollapsedLimits(factors)).applies:
        yield collapsed
    information = FisherInformation(factors.terms, factors.coordinates)
    if measured and information.affordable:
        yield LaplaceCrankNicolson(information)
        if size > 6:
            yield GaussNewtonCrankNicolson(information)
    if size <= MOST_DENSE // 2:
        yield CrankNicolson()
    if size <= _MOST_FOR_MIXTURE:
        yield MixtureCrankNicolson()
    if measured and 1 < size <= _MOST_FOR_MIXTURE:
        yield TailJump()
    connected = [row for row in range(size) if factors.of_coordinates[row]]
    groups = sorted(colour(factors.of_coordinates, connected), key=len, reverse=True)
    local = [rows for rows in groups[:_MOST_COLOURS] if len(rows) > 1]
    for rows in local:
        yield Chromatic(rows, factors, redraw=True)
        yield Chromatic(rows, factors, redraw=False)
    if unused := sorted(set(range(size)).difference(connected)):
        yield PriorDraw(unused)
    if shared := [row for rows in groups[len(local) :] for row in rows]:
        yield RandomScan(shared)
    if 1 < len(shared) < len(connected):
        yield DifferentialEvolution(shared)
    yield DifferentialEvolution(connected or unused)
    for centring in centrings([term.node for term in factors.terms], factors.coordinates, pilot):
        yield RandomScan(centring.parents, centring)
        if len(centring.parents) > 1:
            yield DifferentialEvolution(centring.parents, centring)


class PriorDraw(Move):
    """Draws afresh the coordinates that the likelihood does not depend on, such as a column's other rows."""

    name = "draws from the prior"

    def __init__(self, rows: list[int]) -> None:
        self._rows = rows

    def cost(self, chains: Chains) -> float:
        return 15 * chains.scores.size + 20_000

    def step(self, chains: Chains, adapt: bool) -> None:
        chains.scores = chains.scores.copy()
        chains.scores[self._rows] = chains.rng.standard_normal((len(self._rows), chains.count))


@dataclass(eq=False)
class _Record:
    """What is known of one move."""

    move: Move
    gain: Floats | None = None
    """Half the mean squared jump of one step, over the variance, for each feature: 1 for an independent draw."""
    usable: bool | None = None
    """None until it has been fitted to the present archive."""
    cost: float = 0
    fitting_cost: float = 0
    credit: float = 0
    """The work that it is owed."""
    steps: int = 0


class Kernel:
    """Applies the moves to the chains. Its features are the coordinates, their principal axes and the potential."""

    def __init__(self, moves: list[Move], chains: Chains, work: Work) -> None:
        self.chains, self.work = chains, work
        self._records = [_Record(move, None, None, move.cost(chains), move.fitting_cost(chains)) for move in moves]
        self._axes = chains.rng.standard_normal((len(chains.scores), min(_PRINCIPAL, len(chains.scores))))
        self.greed = 3.0
        """Each move's share of the work is in proportion to this power of its gain for its cost."""

    def fork(self, rng: np.random.Generator, work: Work) -> "Kernel":
        """Returns a kernel that goes on from here with what has been learnt, and leaves this one as it is."""
        other = copy(self)
        other.chains, other.work = copy(self.chains), work
        other.chains.rng = rng
        other._records = [replace(record, move=copy(record.move), steps=0) for record in self._records]
        return other

    @property
    def used(self) -> list[str]:
        """The names of the moves that took a good part of the steps."""
        total = sum(record.steps for record in self._records)
        ranked = sorted(self._records, key=lambda record: -record.steps)
        return list(dict.fromkeys(record.move.name for record in ranked if record.steps > 0.05 * total))

    def refit(self, states: Floats) -> None:
        """Has the moves take their shape from these states, each when it is next needed."""
        self._archive = archive = Archive.of(states)
        standard = (states - archive.mean) / archive.sd
        for _ in range(2):
            self._axes = np.linalg.qr(standard @ (standard.T @ self._axes))[0]
        self._spreads = np.maximum((self._axes.T @ standard).std(1, keepdims=True), 1e-9)
        self.progress = np.zeros(len(states) + self._axes.shape[1] + 1)
        """The sum of the gains since this call."""
        for record in self._records:
            record.usable = None

    def forget(self) -> None:
        """Has each move tried again, since its record may come from a very different target."""
        for record in self._records:
            record.gain = None

    def mix(self, enough: float, most_steps: int) -> int:
        """Moves and adapts until every feature has gained `enough`, and returns the number of steps."""
        goal = self.progress + enough
        for steps in range(1, most_steps + 1):
            self.step(adapt=True)
            if np.all(self.progress >= goal) and not self._untried():
                return steps
        return most_steps

    def step(self, adapt: bool) -> None:
        """Takes one step. Without `adapt`, neither the move nor its choice depends on the present states."""
        chains, record = self.chains, self._choose(adapt)
        scores, factors = chains.scores, chains.factors
        record.move.step(chains, adapt)
        if adapt:
            gain = self._gain(scores, factors)
            record.gain = gain if record.gain is None else (record.gain + 2 * gain) / 3
        else:
            assert record.gain is not None
            gain = record.gain
        self.progress += gain
        self.work.spend(record.cost)
        record.steps += 1

    def _gain(self, scores: Floats, factors: Floats) -> Floats:
        """Returns each feature's gain since the chains were in this state."""
        chains = self.chains
        jumps = (chains.scores - scores) / self._archive.sd
        # The potential can span hundreds of orders of magnitude at first, so only its ranks are used.
        before, after = factors.sum(0), chains.factors.sum(0)
        ranked = np.sort(before)
        rise = (ranked.searchsorted(after) - ranked.searchsorted(before)) * (12**0.5 / chains.count)
        features = jumps, self._axes.T @ jumps / self._spreads, rise[None]
        gain = np.concatenate([np.einsum("ij,ij->i", each, each) for each in features]) / (2 * chains.count)
        if ranked[chains.count // 4] == ranked[-chains.count // 4]:
            gain[-1] = np.median(gain[:-1])  # A flat potential has nothing to forget.
        return np.fmin(gain, 1)

    def _untried(self) -> _Record | None:
        return next((record for record in self._records if record.gain is None and record.usable is not False), None)

    def _choose(self, adapt: bool) -> _Record:
        """Returns the move that is owed most of its cost. One that has not been tried comes first."""
        while True:
            ready = [record for record in self._records if record.usable is not False and record.gain is not None]
            record = (adapt and self._untried()) or self._next_due(ready)
            if record.usable is None:
                self.work.spend(record.fitting_cost)
                record.usable = record.move.fit(self._archive, self.chains)
                record.cost = record.move.cost(self.chains)
            if record.usable:
                return record

    def _next_due(self, ready: list[_Record]) -> _Record:
        lagging = np.exp(-2 * (self.progress - self.progress.min()))
        costs = np.array([record.cost + (0 if record.usable else record.fitting_cost / 2) for record in ready])
        rates = np.array([record.gain for record in ready]) @ lagging / costs + 1e-300
        shares = (rates / rates.max()) ** self.greed
        shares = shares / shares.sum() + _EXPLORATION / len(ready)
        waits = (costs - [record.credit for record in ready]) / shares
        chosen = int(waits.argmin())
        for record, share in zip(ready, shares * max(waits[chosen], 0), strict=True):
            record.credit += share
        ready[chosen].credit -= costs[chosen]
        return ready[chosen]
