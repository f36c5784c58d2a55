"""Samples a posterior: tempering finds it, and then parallel chains run until their draws can be trusted."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from histprob_desktop.engine.graph.random_ops import is_log_zero
from histprob_desktop.engine.graph.random_streams import bit_generator
from histprob_desktop.engine.inference.bridge_sampling import bridge_estimate
from histprob_desktop.engine.inference.chain_state import POPULATIONS, Archive, Work, WorkLimit
from histprob_desktop.engine.inference.convergence_diagnostics import Mixing, any_stranded, mixing, tails_grew
from histprob_desktop.engine.inference.fisher_posterior_approximation import MOST_DENSE, FisherInformation
from histprob_desktop.engine.inference.likelihood import Factors, LogLikelihood
from histprob_desktop.engine.inference.move_selection_and_mixing import Kernel
from histprob_desktop.engine.inference.student_mixtures import fit_mixture, fit_single
from histprob_desktop.engine.inference.tempering import Tempering, UndefinedLikelihood
from histprob_desktop.engine.result_types import Floats, Inference
from histprob_desktop.engine.running.undefined_value_tracing import only_overflows

_LARGE_POPULATION = 5000
_LEAST_ROUND = 8e7
"""The least work of a round. Where steps are cheap, more of them find an answer that the beliefs make very rare."""
_MOST_GROWING_ROUNDS = 4
_MOST_TRAINING_VALUES = 1_000_000


class NotConverged(Exception):
    """The chains did not give enough effective draws within the limit on work."""

    def __init__(self, effective: Floats | None) -> None:
        self.effective = effective
        """For each coordinate, if any draws were judged."""


@dataclass(frozen=True)
class Goal:
    """Says how many draws to store, and how many of them must be effective."""

    stored: int
    effective: float
    least: float
    """What will do, if the limit on work comes first."""


@dataclass(frozen=True, eq=False)
class WarmStart:
    """Holds the particles that tempering ends with. They give the rough picture, and the chains start from them."""

    kernel: Kernel
    stages: int
    log_evidence: float | None
    work: float

    @property
    def scores(self) -> Floats:
        return self.kernel.chains.scores


def generator(seed: int, *stream: str | int) -> np.random.Generator:
    return np.random.Generator(deepcopy(bit_generator(seed, ("posterior", *stream))))


def _chain_count(factors: Factors) -> int:
    """Returns many chains where they cost little more than few, since many find every mode."""
    cost = LogLikelihood(factors).cost
    each = (cost(100) - cost(1)) / 100 + 30 * factors.coordinates.size
    return 1000 if each < 600 else 500 if each < 2500 else 200 if each < 100_000 else 100


def warm_start(factors: Factors, seed: int, work: Work, large: bool = False) -> WarmStart:
    """Raises `Infeasible`, `UndefinedLikelihood` or `WorkLimit`."""
    count = _LARGE_POPULATION if large else _chain_count(factors)
    tempering = Tempering(factors, generator(seed, "tempering", count), work, 2 if large else 1)
    kernel = tempering.run(count, partial(_out_of_range, factors))
    # With no stage but the last, the estimate is plain importance sampling, which slow moves cannot bias.
    plain = tempering.stages == 1 and np.isfinite(tempering.log_evidence) and count >= 200
    idle = kernel.fork(kernel.chains.rng, Work(0, lambda _: None))
    return WarmStart(idle, tempering.stages, tempering.log_evidence if plain else None, work.done)


def _out_of_range(factors: Factors, scores: Floats) -> bool:
    """Says whether the likelihood is undefined in these states only because wide beliefs overflow floating point."""
    nodes = [term.node for term in factors.terms]
    return only_overflows(nodes, factors.coordinates.block(scores))


def sample(start: WarmStart, goal: Goal, seed: int, work: Work) -> tuple[Floats, Inference]:
    """Returns draws shaped (coordinates, draws of a chain, chains). Raises `NotConverged` or `UndefinedLikelihood`."""
    run = _Run(start, goal, seed, work)
    try:
        if not run.converge(give_up_if_stuck=15 * start.work < work.left / 2):
            # No move crosses between some modes. Large populations can still weigh them, if they agree with small.
            first = run
            run = _Run(warm_start(start.kernel.chains.potential.factors, seed, work, large=True), goal, seed, work)
            if not run.converge(give_up_if_stuck=True):
                raise WorkLimit
            if (differing := _differ(first.draws, run.draws)).any():
                raise NotConverged(np.where(differing, 0, np.inf))
    except WorkLimit:
        if not run.reaches(goal.least):
            sizes = None if run.mixing is None else np.where(run.mixing.drifts, 0, run.mixing.effective)[:-1]
            raise NotConverged(sizes) from None
    run.require_defined_nearby()
    return run.result()


def _differ(*runs: Floats) -> Floats:
    """Says for each coordinate whether two runs' means differ by more than their populations do."""
    first, second = (draws.mean(1).reshape(len(draws), POPULATIONS, -1).mean(2) for draws in runs)
    return np.abs(first.mean(1) - second.mean(1)) > 7 * np.sqrt((first.var(1) + second.var(1)) / (POPULATIONS - 1))


class _Run:
    """Stores rounds of draws, each longer than the last. Within a round the kernel is fixed, so its target is exact."""

    def __init__(self, start: WarmStart, goal: Goal, seed: int, work: Work) -> None:
        self._start, self._goal, self._work = start, goal, work
        self._kernel = start.kernel.fork(generator(seed, "chains", start.scores.shape[1]), work)
        self._chains = chains = self._kernel.chains
        self._length = max(2, goal.stored // chains.count)
        self._stored = np.empty((len(start.scores) + 1, self._length, chains.count))
        """The coordinates, and last the log likelihood."""
        self.draws = self._stored[:-1]
        self.mixing: Mixing | None = None
        self._steps = self._growing = 0
        """The steps of the last round, and in how many rounds running a tail has grown."""

    def reaches(self, effective: float) -> bool:
        if self.mixing is None or self.mixing.drifts.any() or self._growing > 1:
            return False
        return bool(self.mixing.effective.min() >= effective)

    def converge(self, give_up_if_stuck: bool) -> bool:
        kernel, chains, goal, work = self._kernel, self._chains, self._goal, self._work
        wanted = max(goal.effective, min(3 * chains.count, 0.4 * self._stored[0].size))
        kernel.refit(chains.scores)
        states = []
        for _ in range(4):
            kernel.mix(0.5, 25)
            states.append(chains.scores)
        self._training, thinning = self._some(np.hstack(states)), 0
        # How much each feature must gain from one stored draw to the next.
        needed = 3 * wanted / self._stored[0].size
        kernel.forget()
        while True:
            kernel.refit(self._training)
            kernel.mix(0, 100)
            before, gained, steps = work.done, kernel.progress.copy(), kernel.mix(2, max(40, 2 * thinning))
            rate = max((kernel.progress - gained).min(), 1e-3) / steps
            # The last round is as long as the limit allows, since the draws of an unfinished one would be lost.
            affordable = int(0.9 * work.left / (work.done - before) * steps / self._length)
            if (self.mixing and affordable < 1.2 * thinning) or self._growing > _MOST_GROWING_ROUNDS:
                raise WorkLimit
            # A single step forgets faster than its gain would if it came in several.
            enough = 1 if needed < 1.7 * rate else int(needed / rate + 0.8)
            enough = max(enough, int(_LEAST_ROUND / (work.done - before) * steps / self._length))
            thinning = max(1, min(enough, max(30, 6 * thinning), affordable))
            before = work.done
            last, effective = self.mixing and self.mixing.effective.min(), self._round(thinning)
            # A near miss is still above what is promised, and another round would double the work.
            if self.reaches(0.88 * wanted) and not (self._growing or (last is None and any_stranded(self.draws))):
                return True
            # Each chain is worth one draw however little it moves, and only the rest grows with its length.
            earned = max(effective - 0.7 * chains.count, 1)
            if effective > 1.2 * chains.count and (work.done - before) * goal.least / earned > 2 * work.left:
                raise WorkLimit
            if (
                give_up_if_stuck
                and self._steps * chains.count > 400_000
                and self._steps > 200
                and effective < min(1.2 * chains.count, 1.8 * (last or np.inf))
            ):
                return False
            self._training = self._some(self.draws.reshape(len(self.draws), -1))
            growth = float(np.clip(1.2 * wanted / earned, 1.3, 5))
            needed = max(thinning * growth, 2) * rate
            # The move that does best on average may leave a few chains stranded, which others would free.
            kernel.greed = max(0.4, kernel.greed / min(growth, 3))

    def _some(self, states: Floats) -> Floats:
        count = max(self._chains.count, min(5000, _MOST_TRAINING_VALUES // len(states)))
        return states.take(self._chains.rng.permutation(states.shape[1])[:count], 1)

    def _round(self, thinning: int) -> float:
        chains, self.mixing, self._steps = self._chains, None, thinning * self._length
        start = chains.scores
        for draw in range(self._length):
            for _ in range(thinning):
                self._kernel.step(adapt=False)
            self._stored[:-1, draw], self._stored[-1, draw] = chains.scores, chains.factors.sum(0)
        self.mixing, self._growing = mixing(self._stored), (self._growing + 1) * tails_grew(start, self.draws)
        return float(self.mixing.effective.min())

    def require_defined_nearby(self) -> None:
        """Raises `UndefinedLikelihood` if the posterior is cut off where the model has no value."""
        scores = self._chains.scores
        beyond = scores + 0.2 * (scores - scores.mean(1, keepdims=True))
        factors = self._chains.potential(beyond)
        if np.mean(np.isnan(factors).any(0) & ~is_log_zero(factors).any(0)) > 0.005:
            raise UndefinedLikelihood(beyond)

    def result(self) -> tuple[Floats, Inference]:
        assert self.mixing is not None
        inference = Inference(
            effective=float(self.mixing.effective.min()),
            log_evidence=self._start.log_evidence,
            chains=self._chains.count,
            stages=self._start.stages,
            steps=self._steps,
            stored=self._stored[0].size,
            r_hat=float(self.mixing.r_hat.max()),
            moves=tuple(self._kernel.used),
        )
        if inference.log_evidence is None:
            inference = replace(inference, log_evidence=self._log_evidence())
        return self.draws, inference

    def _log_evidence(self) -> float | None:
        chains, factors, archive = self._chains, self._chains.potential.factors, Archive.of(self._training)
        size, count = archive.scores.shape
        late = self._stored[:, -max(1, 1000 // chains.count) :].swapaxes(1, 2).reshape(size + 1, -1)
        information = FisherInformation(factors.terms, factors.coordinates)
        fits = (
            (count >= 8 * size, lambda: fit_single(archive)),
            (information.affordable, lambda: information.about_slices(archive, 1)),
            (count >= 60 * (size + 2), lambda: fit_mixture(archive, 4, chains.rng)),
        )
        for _, fit in (each for each in fits if each[0] and size <= MOST_DENSE):
            try:
                if (estimate := bridge_estimate(chains, late[:-1], late[-1], fit())) is not None:
                    return estimate
            except np.linalg.LinAlgError:
                continue
        return None
