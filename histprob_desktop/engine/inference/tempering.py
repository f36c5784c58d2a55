"""Carries particles from the prior to the posterior by sequential Monte Carlo (Del Moral, Doucet and Jasra 2006).

The hard conditions come first, tempered on how far each is from holding. Then the likelihood is raised to a power that
grows from 0 to 1. Each stage reweights, resamples within each population, and moves.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.random_ops import is_log_zero
from histprob_desktop.engine.inference.chain_state import POPULATIONS, Chains, Work, WorkLimit, squared_norms
from histprob_desktop.engine.inference.likelihood import Factors, LogLikelihood, Violation
from histprob_desktop.engine.inference.likelihood_term_splitting import Term
from histprob_desktop.engine.inference.move_selection_and_mixing import Kernel, choose_moves
from histprob_desktop.engine.inference.ordered_moves import Ordering
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.empirical_cdf import effective_count

_KEPT_SHARE = 0.4
"""The effective share of the particles that each stage keeps."""
_FEWEST_HOLDING = 0.1
"""Populations that all descend from fewer particles would agree with each other, whatever the truth."""
_STEEPEST = 1e11
_WIDEST_SCORE = 6.5
_LINK_STIFFNESS = 1e3
_MOST_REPEATS = 5
_HOPELESS = 8.0
"""A population whose log evidence falls this far behind the best has lost its way."""


class Infeasible(Exception):
    """No state was found in which the conditions hold."""

    def __init__(self, failing: Floats) -> None:
        self.failing = failing
        """For each factor, the share of the nearest states in which it fails."""


class UndefinedLikelihood(Exception):
    """The likelihood is undefined in some of these states, in which the conditions hold."""

    def __init__(self, scores: Floats) -> None:
        self.scores = scores


def effective_share(log_weights: Floats) -> float:
    return effective_count(np.exp(log_weights - log_weights.max())) / len(log_weights)


def _next_increment(potential: Floats, most: float) -> float:
    """Returns the largest rise of the exponent, up to `most`, that keeps enough of the particles effective."""
    potential = potential[~is_log_zero(potential)]
    if effective_share(most * potential) >= _KEPT_SHARE:
        return most
    low, high = np.log(0.1 / np.ptp(potential)), np.log(most)
    while high - low > 0.05:
        middle = (low + high) / 2
        low, high = (middle, high) if effective_share(np.exp(middle) * potential) >= _KEPT_SHARE else (low, middle)
    return float(np.exp(low))


def _mixed(chains: Chains, undefined: NDArray[np.bool_]) -> Floats:
    """Returns a few of the undefined states, and beside them a few in which everything is defined."""
    defined = ~np.isnan(chains.factors).any(0)
    return np.hstack([chains.scores[:, undefined][:, :20], chains.scores[:, defined][:, :20]])


@dataclass(eq=False)
class Tempering:
    """Runs the stages, and keeps count of them and of the evidence that they measure."""

    factors: Factors
    rng: np.random.Generator
    work: Work
    thoroughness: int = 1
    """Multiplies the moves at each stage."""
    stages: int = 0
    log_evidence: float = 0.0
    _standing: Floats = field(default_factory=lambda: np.zeros(POPULATIONS))
    """The evidence that each population has measured."""

    def run(self, count: int, excused: Callable[[Floats], bool]) -> Kernel:
        """Returns a kernel whose `count` chains are at the posterior. Raises `Infeasible` or `WorkLimit`.

        States with an undefined likelihood raise `UndefinedLikelihood`, unless `excused` lets them be discarded.
        """
        likelihood = LogLikelihood(self.factors)
        chains = Chains(self.rng.standard_normal((self.factors.coordinates.size, count)), likelihood, self.rng)
        impossible = is_log_zero(chains.factors)
        if impossible.any(0).mean() > 1 - _KEPT_SHARE:
            terms = zip(self.factors.terms, self.factors.rows, strict=True)
            active = [term for term, rows in terms if term.is_condition or impossible[rows].any()]
            chains = Chains(self.satisfy(active, chains.scores), likelihood, self.rng)
        discarded = is_log_zero(chains.factors).any(0)
        undefined = np.asarray(np.isnan(chains.factors).any(0) & ~discarded)
        if undefined.all() or (undefined.any() and not excused(_mixed(chains, undefined))):
            raise UndefinedLikelihood(chains.scores)
        discarded |= undefined
        if discarded.all():
            raise Infeasible(is_log_zero(chains.factors).mean(1))
        if discarded.any():
            self._resample(chains, np.where(discarded, -np.inf, 0))
        kernel = Kernel(list(choose_moves(self.factors, chains.scores[:, :100], measured=True)), chains, self.work)
        while chains.exponent < 1:
            potential = chains.factors.sum(0)
            increment = _next_increment(potential, 1 - chains.exponent)
            chains.exponent = 1.0 if increment == 1 - chains.exponent else chains.exponent + increment
            self._stage(kernel, increment * potential)
        return kernel

    def satisfy(self, active: list[Term], scores: Floats, any_will_do: bool = False) -> Floats:
        """Returns states in which the `active` terms are possible, starting from the prior's. Raises `Infeasible`."""
        violation = Violation(self.factors, active, scores)
        chains = self._start_in_order(violation, scores) or Chains(scores, violation, self.rng)
        kernel = Kernel(list(choose_moves(self.factors, scores[:, :100], measured=False)), chains, self.work)
        while (holding := np.mean((potential := chains.factors.sum(0)) == 0)) < _KEPT_SHARE:
            if any_will_do and holding:
                break
            # Where the conditions can hold, the least violation falls as the exponent rises.
            if chains.exponent > _STEEPEST or -potential.max() * chains.exponent > 100 * (len(scores) + 10):
                if holding > _FEWEST_HOLDING:
                    break
                if holding:
                    raise WorkLimit
                raise Infeasible(np.mean(chains.factors < 0, 1))
            increment = _next_increment(potential, 1000 * chains.exponent or 1e6 / (1 - 1e5 * potential.max()))
            chains.exponent += increment
            self._stage(kernel, increment * potential)
        self._resample(chains, np.where(potential == 0, 0, -np.inf))
        return chains.scores

    def _start_in_order(self, violation: Violation, scores: Floats) -> Chains | None:
        """Returns chains whose linked coordinates are drawn in order, which saves most of the stages."""
        ordering = Ordering(self.factors)
        if not ordering.links or not all(term in violation.active for term in self.factors.terms if term.margin):
            return None
        ends = np.full(len(scores), _WIDEST_SCORE)
        # The state in which most fails is not one in which the inequalities are undefined.
        state = scores[:, np.count_nonzero(violation(scores[:, :100]), 0).argmax()]
        if (transport := ordering.transport(state, -ends, ends, None)) is None:
            return None
        rows = transport.rows
        scores = transport.backward(self.rng.standard_exponential((len(rows), scores.shape[1])), scores)
        log_weights = -(squared_norms(scores[rows]) + len(rows) * np.log(2 * np.pi)) / 2 - transport.forward(scores)[1]
        log_weights[~np.isfinite(log_weights)] = -np.inf
        violation.units[[link.factor for link in ordering.links]] /= _LINK_STIFFNESS
        chains = Chains(scores, violation, self.rng)
        if effective_share(log_weights) > 0.1:
            self._resample(chains, log_weights)
        else:
            self.log_evidence = np.nan
        return chains

    def _stage(self, kernel: Kernel, log_weights: Floats) -> None:
        self.stages += 1
        self._resample(kernel.chains, log_weights)
        for _ in range(_MOST_REPEATS):
            before = kernel.chains.factors.sum(0)
            kernel.refit(kernel.chains.scores)
            kernel.mix(0.5 * self.thoroughness, 20 * self.thoroughness)
            # At equilibrium the potential falls in as many chains as it rises in. Otherwise they lag behind.
            signs = np.sign(kernel.chains.factors.sum(0) - before)
            if signs.sum() <= max(2.5 * np.sqrt(np.count_nonzero(signs)), 0.1 * len(signs)):
                return
            kernel.forget()

    def _resample(self, chains: Chains, log_weights: Floats) -> None:
        """Resamples systematically within each population. A hopeless one starts again from the best."""
        own = log_weights.reshape(POPULATIONS, -1)
        tops = np.maximum(own.max(1, keepdims=True), -1e300)
        reach, size = np.cumsum(np.exp(own - tops), 1), own.shape[1]
        measured = tops[:, 0] + np.log(reach[:, -1] / size)
        self.log_evidence += float(np.logaddexp.reduce(measured) - np.log(POPULATIONS))
        standing = self._standing + measured
        sources = np.arange(POPULATIONS)
        hopeless = standing < standing.max() - _HOPELESS
        sources[hopeless] = np.resize(np.argsort(-standing)[: POPULATIONS - hopeless.sum()], hopeless.sum())
        self._standing = standing[sources] - standing.max()
        marks = (np.arange(size) + self.rng.random((POPULATIONS, 1))) / size * reach[sources, -1:]
        chosen = [source * size + reach[source].searchsorted(at) for source, at in zip(sources, marks, strict=True)]
        chains.select(np.concatenate(chosen))
