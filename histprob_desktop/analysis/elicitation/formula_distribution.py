"""Finds the distribution that a formula stands for: exact where its parameters are numbers, and otherwise sampled."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf
from statistics import NormalDist
from typing import TYPE_CHECKING, Protocol

import numpy as np

from histprob_desktop.analysis.elicitation.belief_form_slots import is_belief
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.distribution_call_binding import bind_distribution
from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.document.edits import unobserved
from histprob_desktop.document.model import Document
from histprob_desktop.engine.result_types import pick_text
from histprob_desktop.language.syntax_tree import Expr, Number, Unary
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.draw_containers import Sample
    from histprob_desktop.engine.simulator import Simulator

_SCENARIOS = 20_000
_SCORES = np.linspace(-6, 6, 241)
_LEVELS = np.array([NormalDist().cdf(score) for score in _SCORES])
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()


class DistributionLike(Protocol):
    """Represents the part of a `Distribution` that pictures and sentences need."""

    @property
    def discrete(self) -> bool: ...
    @property
    def finite_moments(self) -> Floats | float: ...
    def quantile(self, u: Floats) -> Floats: ...
    def cdf(self, x: Floats) -> Floats: ...
    def most_likely(self) -> Floats: ...


@dataclass(frozen=True)
class SampledDistribution:
    """Stands for a belief whose parameters are uncertain themselves, by a sample of it."""

    sample: "Sample"
    where: str = ""
    """For a belief that differs along axes, the row or year that this is for."""
    finite_moments: float = inf

    @property
    def discrete(self) -> bool:
        values = self.sample.values[:2000]
        return len(np.unique(values)) <= len(values) / 10

    def quantile(self, u: Floats) -> Floats:
        return self.sample.quantile(u)

    def cdf(self, x: Floats) -> Floats:
        return self.sample.share_below(x, inclusive=True)

    def most_likely(self) -> Floats:
        return np.asarray(np.mean(self.sample.shortest(0.2)))


@lru_cache(maxsize=256)
def fixed_distribution(formula: str) -> Distribution | None:
    """Returns the distribution of a belief whose parameters are numbers, or None. Raises `UserError` on a clash."""
    if not is_belief(call := parse_checked(formula)):
        return None
    made = bind_distribution(call)
    numbers = [_number(operand) for operand in made.operands]
    if None in numbers:
        return None
    values = [np.asarray(number) for number in numbers]
    if faults := made.faults(*values):
        raise UserError(faults[0][1], call.span)
    return made.make(*values)


def prior_distribution(
    formula: str, document: Document, simulator: "Simulator", control: TaskContext
) -> DistributionLike:
    """Returns the distribution of `formula` before any observation is taken into account."""
    if (fixed := fixed_distribution(formula)) is not None:
        return fixed
    document = unobserved(document)
    run = simulator.run(document, [formula], first=64, control=control)
    axes = run.results[formula].axes if formula in run.results else ()
    target = pick_text(f"({formula}\n)", axes, [0] * len(axes)) if axes else formula
    sample = simulator.sample(document, [target], first=_SCENARIOS, control=control)[target]
    first = [axis.labels[0] if axis.keyed or axis.calendar else f"{axis.name} {axis.labels[0]}" for axis in axes]
    return SampledDistribution(sample, ", ".join(first))


def quantiles(distribution: DistributionLike, *levels: float) -> list[float]:
    return [float(value) for value in distribution.quantile(np.array(levels))]


def probability_up_to(distribution: DistributionLike, value: float) -> float:
    return float(distribution.cdf(np.asarray(float(value))))


def probability_below(distribution: DistributionLike, value: float) -> float:
    return probability_up_to(distribution, np.nextafter(value, -np.inf))


def mean_and_sd(distribution: DistributionLike) -> tuple[float, float]:
    values = distribution.quantile(_LEVELS)
    mean = float(_WEIGHTS @ values)
    return mean, float(np.hypot.reduce(np.sqrt(_WEIGHTS) * (values - mean)))


def _number(expr: Expr) -> float | None:
    if isinstance(expr, Unary) and expr.operator == "-" and isinstance(expr.operand, Number):
        return -expr.operand.value
    return expr.value if isinstance(expr, Number) else None
