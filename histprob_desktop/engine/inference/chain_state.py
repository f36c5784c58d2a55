"""Markov chains that advance together, and what a move must offer them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.inference.likelihood import Potential
from histprob_desktop.engine.result_types import Floats

POPULATIONS = 10
"""The chains fall into this many runs of neighbours, which never exchange particles."""


class Chains:
    """Holds the state of each chain. Their target is the standard normal prior times exp(exponent × potential)."""

    def __init__(self, scores: Floats, potential: Potential, rng: np.random.Generator) -> None:
        self.scores, self.potential, self.rng = scores, potential, rng
        self.factors = potential(scores)
        self.exponent = 0.0
        self.count = scores.shape[1]

    def select(self, chosen: NDArray[np.intp]) -> None:
        self.scores, self.factors = self.scores.take(chosen, 1), self.factors.take(chosen, 1)

    def metropolis(self, proposal: Floats, log_correction: Floats | float = 0.0) -> NDArray[np.bool_]:
        """Accepts each chain's proposal or not, and returns which. An undefined proposal or likelihood is refused.

        `log_correction` is the logarithm of the Hastings ratio, times the Jacobian.
        """
        if not (finite := np.isfinite(norms := squared_norms(proposal))).all():
            proposal = np.where(finite, proposal, self.scores)
        factors = self.potential(proposal)
        log_ratio = self.exponent * (factors.sum(0) - self.factors.sum(0)) + log_correction
        log_ratio += (squared_norms(self.scores) - norms) / 2
        accepted = log_ratio > -self.rng.standard_exponential(self.count)
        self.scores = np.where(accepted, proposal, self.scores)
        self.factors = np.where(accepted, factors, self.factors)
        return accepted


def squared_norms(columns: Floats) -> Floats:
    return np.einsum("...ij,...ij->...j", columns, columns)


@dataclass(frozen=True, eq=False)
class Archive:
    """Holds earlier states of the chains, from which moves take their shape."""

    scores: Floats
    mean: Floats
    sd: Floats
    """Like `mean`, a column."""

    @classmethod
    def of(cls, scores: Floats) -> "Archive":
        return cls(scores, scores.mean(1, keepdims=True), np.maximum(scores.std(1, keepdims=True), 1e-14))


class Move:
    """A Markov kernel that leaves the chains' target unchanged."""

    name = ""
    """Its name in the literature."""

    def cost(self, chains: Chains) -> float:
        """Estimates the work of one step, in the units of `ModelFunction.cost`."""
        return chains.potential.cost(chains.count) + 15 * chains.scores.size + 60_000

    def fitting_cost(self, chains: Chains) -> float:
        return 0

    def fit(self, archive: Archive, chains: Chains) -> bool:
        """Takes its shape from the archive, and says whether it can be used until the next call."""
        return True

    def step(self, chains: Chains, adapt: bool) -> None:
        """Moves the chains once. With `adapt` it may then change its step size."""
        raise NotImplementedError


def adapted(step: Floats | float, acceptance: Floats | float, wanted: float, largest: float) -> Floats:
    """Returns a step size that brings the acceptance rate nearer the `wanted` one."""
    return np.clip(step * np.clip((acceptance + 0.05) / (wanted + 0.05), 0.3, 2), 1e-9, largest)


class WorkLimit(Exception):
    """The sampler has done as much work as it may."""


class Work:
    """Counts work in units that do not depend on the machine, so that every run stops at the same point."""

    def __init__(self, limit: float, report: Callable[[float], None], done: float = 0) -> None:
        self.limit, self.done, self._report = limit, done, report

    @property
    def left(self) -> float:
        return self.limit - self.done

    def spend(self, amount: float) -> None:
        self.done += amount
        # How much is needed is not known beforehand, so the share shown slows as the work grows.
        self._report(max(self.done / (self.done + 3e9), min(self.done / self.limit, 1)))
        if self.done > self.limit:
            raise WorkLimit
