"""Samples each independent part of the observations on its own, and keeps what it finds."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from histprob_desktop.engine.graph.nodes import digest
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.inference import error_messages
from histprob_desktop.engine.inference.chain_state import Work, WorkLimit
from histprob_desktop.engine.inference.likelihood import Factors
from histprob_desktop.engine.inference.likelihood_term_splitting import split_terms
from histprob_desktop.engine.inference.posterior_draws import Posterior
from histprob_desktop.engine.inference.sampler import (
    Goal,
    NotConverged,
    WarmStart,
    sample,
    warm_start,
)
from histprob_desktop.engine.inference.tempering import Infeasible, UndefinedLikelihood
from histprob_desktop.engine.model_function import Coordinates
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Floats, Inference
from histprob_desktop.engine.running.cache import Cache, SingleFlight
from histprob_desktop.engine.running.parallel_blocks import Scenarios, single_threaded_blas
from histprob_desktop.engine.running.posterior_scenarios import ConditioningError
from histprob_desktop.problems import Problem
from histprob_desktop.task_context import TaskContext

T = TypeVar("T")

MAX_COORDINATES = 12_000
WORK_LIMIT = 6e10
"""A minute or two, in the units of `ModelFunction.cost`."""
MOST_STORED_VALUES = 25_000_000
_FARTHEST_SCORE = 7.8


def goal_for(draws: int, coordinates: int) -> Goal:
    """Returns the goal for a run of this length. From 10,000 scenarios on, at least 2,000 are effective."""
    unit = 10_000 if draws >= 10_000 else 1000
    wanted = max(unit, (draws if draws < 10_000 else draws // 5) // unit * unit)
    room = MOST_STORED_VALUES // max(coordinates, 1) // unit * unit
    stored = min(wanted, room or 4000)
    return Goal(stored, 0.24 * max(stored, min(wanted, 10_000)), 0.2 * min(wanted, 10_000))


class PosteriorCache:
    """Keeps what the sampler has found, by the observed part of the plan. Threads that want the same wait for one."""

    def __init__(self) -> None:
        self._kept, self._single_flight = Cache(512 << 20), SingleFlight()

    def peek(self, key: tuple) -> object:
        return self._kept.get(key)

    def put(self, key: tuple, found: T) -> T:
        stored = found.draws if isinstance(found, Posterior) else found.scores if isinstance(found, WarmStart) else None
        return self._kept.put(key, found, 20_000 + (0 if stored is None else stored.nbytes))

    def get(self, key: tuple, make: Callable[[], T], control: TaskContext) -> T:
        with self._single_flight.take(key, control):
            return self.put(key, make()) if (found := self._kept.get(key)) is None else found


def independent_groups(observations: Sequence[Target]) -> list[list[Target]]:
    """Returns the random observations, in groups that share no random leaf."""
    neighbours: dict[Hashable, list[Hashable]] = defaultdict(list)
    for observation in observations:
        for leaf in Coordinates([observation.node]).rows:
            neighbours[observation].append(leaf)
            neighbours[leaf].append(observation)
    groups = map(set, strongly_connected_components(list(neighbours), neighbours.__getitem__))
    return [[each for each in observations if each in group] for group in groups]


class Part:
    """Samples the posterior of one group of observations. Its methods raise `ConditioningError`."""

    def __init__(
        self, plan: Plan, observations: list[Target], run: Scenarios, cache: PosteriorCache, control: TaskContext
    ) -> None:
        """`run` is the whole run, whose length sets how many draws are stored."""
        self._plan, self._observations, self._cache, self._control = plan, observations, cache, control
        self._coordinates, self._cube = Coordinates(each.node for each in observations), run.cube
        self.goal = goal_for(run.count, self._coordinates.size)
        # Two parts of the same shape must not share their random numbers.
        self._seed = int.from_bytes(digest(repr((run.seed, next(iter(self._coordinates.rows)))).encode())[:8])
        self._key = self._seed, *(each.node.key for each in observations)

    def at_hand(self) -> Posterior:
        """Returns the finished posterior if it is kept, and otherwise the particles that tempering ends with."""
        if isinstance(finished := self._cache.peek(self._posterior_key(0)), Posterior):
            return finished
        return self._unjudged("start", self._start().scores)

    def finished(self, effort: int = 0) -> Posterior:
        """Each step of `effort` doubles the effective draws that are aimed at."""
        return self._remembered(self._posterior_key(effort), partial(self._sample, effort))

    def _unjudged(self, name: str, scores: Floats) -> Posterior:
        inference = Inference(scores.shape[1] / 2, None, chains=scores.shape[1])
        return Posterior((name, *self._key), self._coordinates.rows, scores[:, None], self._cube, inference)

    def _posterior_key(self, effort: int) -> tuple:
        return "posterior", *self._key, self.goal, self._cube, effort

    def _remembered(self, key: tuple, make: Callable[[], T]) -> T:
        """Returns what is kept under `key`, or makes it. A failure is kept too, since it may have taken long."""
        names = (*((each.name, each.place) for each in self._observations), *(b.owner for b in self._plan.beliefs))

        def attempt() -> T:
            if isinstance(problem := self._cache.peek((*key, names)), Problem):
                raise ConditioningError(problem)
            single_threaded_blas()
            try:
                with np.errstate(all="ignore"):
                    return make()
            except ConditioningError as failed:
                self._cache.put((*key, names), failed.problem)
                raise
            except UndefinedLikelihood as undefined:
                raise UndefinedInPart(self._unjudged("undefined", undefined.scores)) from None

        return self._cache.get(key, attempt, self._control)

    def _start(self) -> WarmStart:
        return self._remembered(("start", *self._key), self._temper)

    def _temper(self) -> WarmStart:
        plan, coordinates, work = self._plan, self._coordinates, Work(WORK_LIMIT, self._control.report)
        if coordinates.size > MAX_COORDINATES:
            raise ConditioningError(error_messages.too_many(plan, coordinates.size, MAX_COORDINATES))
        factors = Factors(split_terms(self._observations), coordinates)
        try:
            start = warm_start(factors, self._seed, work)
        except Infeasible as infeasible:
            raise ConditioningError(error_messages.clash(factors, infeasible.failing, self._seed, work)) from None
        except WorkLimit:
            raise self._unsettled(None) from None
        if (far := np.mean(np.abs(start.scores) > _FARTHEST_SCORE, 1) > 0.05).any():
            raise ConditioningError(
                error_messages.beyond_beliefs(plan, error_messages.belief_names(plan, coordinates, far))
            )
        return start

    def _sample(self, effort: int) -> Posterior:
        start, goal = self._start(), self.goal
        goal = replace(goal, effective=min(goal.effective * 2**effort, 0.7 * goal.stored))
        try:
            draws, inference = sample(start, goal, self._seed, Work(WORK_LIMIT, self._control.report, start.work))
        except NotConverged as failed:
            raise self._unsettled(failed.effective) from None
        except Infeasible:
            raise self._unsettled(None) from None
        return Posterior(self._posterior_key(effort), self._coordinates.rows, draws, self._cube, inference)

    def _unsettled(self, sizes: Floats | None) -> ConditioningError:
        """`sizes` are the coordinates' effective sizes, if any draws were judged."""
        needed = self.goal.least
        if sizes is None or sizes.min() >= needed:
            sizes = np.zeros(self._coordinates.size)
        names = error_messages.belief_names(self._plan, self._coordinates, sizes < needed)
        return ConditioningError(error_messages.unsettled(self._plan, names, sizes.min(), needed))


class UndefinedInPart(Exception):
    """The likelihood is undefined in some of these draws."""

    def __init__(self, draws: Posterior) -> None:
        self.draws = draws
