"""Applies a plan's observations: by reweighting where that is enough, and otherwise through the sampler."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import LOG_ZERO, is_log_zero
from histprob_desktop.engine.graph.random_streams import SMALLEST_BLOCK
from histprob_desktop.engine.inference import error_messages
from histprob_desktop.engine.inference.chain_state import POPULATIONS
from histprob_desktop.engine.inference.convergence_diagnostics import mixing
from histprob_desktop.engine.inference.independent_parts import (
    MOST_STORED_VALUES,
    Part,
    PosteriorCache,
    UndefinedInPart,
    goal_for,
    independent_groups,
)
from histprob_desktop.engine.inference.likelihood_term_splitting import split_terms
from histprob_desktop.engine.inference.posterior_draws import Posterior, StoredScenarios
from histprob_desktop.engine.inference.prior_predictive_check import first_surprise
from histprob_desktop.engine.inference.sampler import generator
from histprob_desktop.engine.inference.tail_probe import TailProbe
from histprob_desktop.engine.model_function import Coordinates
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Inference
from histprob_desktop.engine.running.node_evaluation import Evaluation
from histprob_desktop.engine.running.posterior_scenarios import (
    Conditioned,
    ConditioningError,
    Reach,
    UndefinedObservation,
)
from histprob_desktop.engine.running.undefined_value_tracing import only_overflows
from histprob_desktop.problems import Problem
from histprob_desktop.task_context import TaskContext

_PILOT = 1000
_MOST_CHECKED_CELLS = 500
_WIDEST_CHECKED = 5000
_MOST_EFFORT = 2


class Conditioning:
    """Conditions one request's scenarios."""

    def __init__(self, plan: Plan, prior: Evaluation, draws: int, cache: PosteriorCache, control: TaskContext) -> None:
        """`draws` is the length of the whole run, of which `prior` may be the first part."""
        assert plan.observed is not None
        self._plan, self._prior, self._cache, self._control = plan, prior, cache, control
        self._observed, self._run = plan.observed.node, replace(prior.scenarios, count=draws)
        self._reach, self._goal = Reach(Coordinates([self._observed]).rows), goal_for(draws, 1)

    def apply(self, checked: Sequence[Node], rough: bool) -> Conditioned:
        """With `rough`, the sampler's first particles will do. Raises `ConditioningError` or `UndefinedObservation`.

        The `checked` nodes are those that might explain an undefined likelihood.
        """
        prior, draws, control = self._prior, self._run.count, self._control
        pilot, wanted = prior.over(replace(self._run, count=min(_PILOT, draws))), min(self._goal.effective, 0.9 * draws)
        worth = self._reweighted(pilot, checked, control.part(0, 0))[0].effective / pilot.scenarios.count
        for each in self._plan.likelihoods:
            key = "impossible", each.node.key, each.name, each.place, self._run.seed
            for problem in self._cache.get(key, partial(self._impossibility, each), control):
                raise ConditioningError(problem)
        # The pilot only spares a hopeless attempt. The whole run has the last word.
        if worth * draws >= 0.8 * wanted and (conditioned := self._weighted(checked, None if rough else wanted)):
            return conditioned
        try:
            return self._sampled(rough)
        except UndefinedInPart as undefined:
            evaluation = self._over([undefined.draws], undefined.draws.count)
            evaluation.draws([self._observed], checked, control)
            raise UndefinedObservation(evaluation) from None

    def _weighted(self, checked: Sequence[Node], wanted: float | None) -> Conditioned | None:
        """Weighs the request's scenarios, unless the whole run would be worth fewer than `wanted`."""
        prior = self._prior
        weighted = prior.over(prior.scenarios if wanted is None else self._run)
        inference, best = self._reweighted(weighted, checked, self._control)
        if wanted is not None and (inference.effective < wanted or self._tails_hold_more(best, inference)):
            return None
        if weighted.scenarios != prior.scenarios:
            return self._weighted(checked, None)
        return Conditioned(prior, weighted, None, self._reach, inference) if inference.effective else None

    def _tails_hold_more(self, best: float, inference: Inference) -> bool:
        observed, seed = self._observed, self._run.seed
        if inference.log_evidence is None or not observed.random:
            return False
        make = partial(TailProbe.of, observed, generator(seed, "tails"))
        return self._cache.get(("tails", observed.key, seed), make, self._control).finds_more(
            best, inference.log_evidence
        )

    def _reweighted(
        self, evaluation: Evaluation, checked: Sequence[Node], control: TaskContext
    ) -> tuple[Inference, float]:
        """Weighs the evaluation's scenarios by their likelihood. Also returns the highest log likelihood."""
        logarithms = evaluation.draws([self._observed], checked, control)[0][0]
        if undefined := evaluation.undefined(self._observed):
            start = undefined.first - undefined.first % SMALLEST_BLOCK
            if only_overflows([self._observed], evaluation.scenarios.block(start, start + SMALLEST_BLOCK, control)):
                return Inference(0.0, None), LOG_ZERO  # The sampler finds out whether such scenarios matter.
            raise UndefinedObservation(evaluation)
        if is_log_zero(best := logarithms.max()):
            return Inference(0.0, None), LOG_ZERO
        weights = np.exp(logarithms - best)
        # Squares of weights this small underflow, and they count for nothing anyway.
        weights[weights < 1e-100] = 0
        evaluation.weigh(weights, self._observed.key)
        effective = evaluation.design.effective
        return Inference(effective, float(best + np.log(weights.mean())) if effective >= 100 else None), best

    def _impossibility(self, observation: Target) -> list[Problem]:
        """Returns the problem of an observation that is impossible by itself, or all but, if it is."""
        with np.errstate(all="ignore"):
            rng = generator(self._run.seed, "surprise")
            if found := first_surprise(split_terms([observation]), rng, self._control):
                return [error_messages.improbable(found)]
        node = observation.node
        return [error_messages.never_holds(observation)] if not node.random and is_log_zero(node.value) else []

    def _sampled(self, rough: bool) -> Conditioned:
        groups, least = independent_groups(self._plan.likelihoods), min(self._goal.least, self._run.count)
        shares = (self._control.part(n / len(groups), (n + 1) / len(groups)) for n in range(len(groups)))
        parts = [Part(self._plan, group, self._run, self._cache, next(shares)) for group in groups]
        if rough:
            return self._conditioned([part.at_hand() for part in parts])
        posteriors = [part.finished() for part in parts]
        for effort in range(1, _MOST_EFFORT + 2):
            sizes = self._effective_sizes(posteriors)
            lacking = {key: size for key, size in sizes.items() if size < least}
            if not lacking:
                return self._conditioned(posteriors, sizes.values())
            for number in {number for _, number in lacking} if effort <= _MOST_EFFORT else ():
                posteriors[number] = parts[number].finished(effort)
        names = list(dict.fromkeys(name for name, _ in lacking))
        raise ConditioningError(error_messages.unsettled(self._plan, names, min(lacking.values()), least))

    def _over(self, posteriors: Sequence[Posterior], count: int) -> Evaluation:
        scenarios = StoredScenarios(**asdict(replace(self._run, count=count)), posteriors=tuple(posteriors))
        worth = min(count, *(each.inference.effective for each in posteriors))
        return self._prior.over(scenarios, worth, POPULATIONS if all(each.takes_turns for each in posteriors) else 0)

    def _conditioned(self, posteriors: Sequence[Posterior], sizes: Iterable[float] = ()) -> Conditioned:
        count, each = self._prior.scenarios.count, [posterior.inference for posterior in posteriors]
        constants = (float(term.node.value) for term in self._plan.likelihoods if not term.node.random)
        evidence = [part.log_evidence for part in each]
        inference = replace(
            max(each, key=lambda part: part.steps),
            effective=min(self._run.count, *sizes, *(part.effective for part in each)),
            log_evidence=None if None in evidence else sum(filter(None, (*evidence, *constants))),
            r_hat=max(part.r_hat for part in each),
            moves=tuple(dict.fromkeys(move for part in each for move in part.moves)),
        )
        stored = self._over(posteriors, min(count, max(posterior.count for posterior in posteriors)))
        return Conditioned(self._prior, self._over(posteriors, count), stored, self._reach, inference)

    def _effective_sizes(self, posteriors: Sequence[Posterior]) -> dict[tuple[str, int], float]:
        """Returns each variable's effective size along the chains of each posterior that it depends on.

        A large variable is taken to mix as the coordinates do.
        """
        plan, cache, control = self._plan, self._cache, self._control.part(1, 1)
        evaluation = self._over(posteriors, max(posterior.count for posterior in posteriors))
        nodes = {name: check.node for name, check in plan.checks.items() if name not in plan.blocked}
        wanted = {
            (name, number): (node, ("effective", node.key, evaluation.scenarios.key, number))
            for number, reach in enumerate(Reach(posterior.rows) for posterior in posteriors)
            for name, node in nodes.items()
            if node.cells <= _MOST_CHECKED_CELLS
            and (found := reach.of(node)).observed
            and found.widest <= _WIDEST_CHECKED
        }

        def measure(node: Node, posterior: Posterior) -> float:
            values = evaluation.draws([node], (), control)[0][:, : posterior.count]
            # One far draw would settle the variance of a quantity with a long tail.
            ends = np.sort(values[:, :: posterior.count // 200])[:, [2, -3], None]
            with np.errstate(all="ignore"):
                return float(mixing(posterior.by_chain(np.clip(values, ends[:, 0], ends[:, 1]))).effective.min())

        missing = list(dict.fromkeys(node for node, key in wanted.values() if cache.peek(key) is None))
        if sum(node.cells for node in missing) * evaluation.scenarios.count < MOST_STORED_VALUES:
            evaluation.draws(missing, (), control)  # One pass fills the cache for them all.
        return {
            at: cache.get(key, partial(measure, node, posteriors[at[1]]), control) for at, (node, key) in wanted.items()
        }
