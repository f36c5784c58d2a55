"""Compares the routes to a quantity that observations reconcile, and finds those that clash."""

import dataclasses
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.comparison.version_results import VersionResult, version_result
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.model import Document, Observation
from histprob_desktop.engine.draw_containers import Sample
from histprob_desktop.language.number_formatting import one_in
from histprob_desktop.language.parser import parsed
from histprob_desktop.language.syntax_tree import Call, Expr, Name, normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

CLASH = 0.05
"""Two routes clash if a gap as wide as theirs has less than this probability."""


class Route(NamedTuple):
    """Holds the parts of an observation that takes an uncertain estimate as a measurement of a quantity."""

    quantity: str
    estimate: str
    spread: str


@dataclass(frozen=True)
class Reconciliation:
    """Holds each route on its own, the reconciled result, and the pairs that clash."""

    routes: tuple[VersionResult, ...]
    result: VersionResult
    clashes: tuple[tuple[str, str, float], ...]
    """Two routes' names and the probability of so wide a gap, the worst first."""

    @property
    def warns(self) -> bool:
        return bool(self.clashes)

    @property
    def text(self) -> str:
        if not self.clashes:
            return "The routes agree within their uncertainty and the tolerance."
        first, second, tail = self.clashes[0]
        rarity = one_in(tail) if tail >= 1e-4 else "less than 1 in 10,000"
        others = f" So do {len(self.clashes) - 1} more of the pairs." * (len(self.clashes) > 1)
        return (
            f"“{first}” and “{second}” clash: so wide a gap has a chance of {rarity}.{others} The result is a "
            "compromise that is narrower than it should be. Look again at their beliefs, or widen the tolerance."
        )


def route_of(observation: Observation) -> Route | None:
    """Reads `normal(q, s)` measured as a name, or `normal(ln(q), s)` measured as its logarithm."""
    call, value = parsed(observation.formula), parsed(observation.value)
    if not (isinstance(call, Call) and call.function == "normal" and len(call.arguments) == 2):
        return None
    if any(argument.name for argument in call.arguments):
        return None
    centre, spread = (argument.value for argument in call.arguments)
    if (inner := _under_ln(centre)) and (measured := _under_ln(value)):
        centre, value = inner, measured
    if not (isinstance(centre, Name) and isinstance(value, Name)) or centre.member or value.member:
        return None
    return Route(centre.name, value.name, observation.formula[slice(*spread.span)])


def _under_ln(expr: Expr | None) -> Expr | None:
    if isinstance(expr, Call) and expr.function == "ln" and len(expr.arguments) == 1:
        return expr.arguments[0].value
    return None


def routes_to(document: Document, quantity: str) -> list[tuple[Observation, Route]]:
    """Returns the observations, of those that are on, which are routes to `quantity`."""
    found = ((each, route_of(each)) for each in document.applied_observations)
    return [
        (each, route) for each, route in found if route and normalise_name(route.quantity) == normalise_name(quantity)
    ]


def reconciled_quantity(document: Document, observation: Observation) -> str:
    """Returns the quantity to which the observation is one of several routes, or ""."""
    route = route_of(observation)
    return route.quantity if route and len(routes_to(document, route.quantity)) > 1 else ""


def reconcile(document: Document, quantity: str, simulator: "Simulator", control: TaskContext) -> Reconciliation:
    routes = routes_to(document, quantity)
    if not routes:
        raise UserError(f"No estimates of {quantity} are reconciled. Choose Model, then Reconcile estimates.")
    joining = [observation for observation, _ in routes]
    apart = replace(document, observations=tuple(each for each in document.observations if each not in joining))
    alone = []
    for _, route in routes:
        found = version_result(route.estimate, apart, route.estimate, simulator, control.part(0, 0.2))
        alone.append(
            dataclasses.replace(found, name=title) if found.result and (title := found.result.label) else found
        )
    texts = [text for observation, route in routes for text in (observation.value, route.spread)]
    samples = simulator.sample(apart, texts, control=control.part(0.2, 0.3))
    pairs = [(samples[observation.value], samples[route.spread]) for observation, route in routes]
    tails = ((a, b, _gap_probability(*pairs[a], *pairs[b])) for a, b in combinations(range(len(routes)), 2))
    clashes = [(alone[a].name, alone[b].name, tail) for a, b, tail in tails if tail < CLASH]
    result = version_result("Reconciled", document, quantity, simulator, control.part(0.3, 1))
    return Reconciliation(tuple(alone), result, tuple(sorted(clashes, key=lambda clash: clash[2])))


def _gap_probability(one: Sample, spread: Sample, other: Sample, other_spread: Sample) -> float:
    """Returns the two-sided tail probability of 0 in the prior predictive difference between two routes."""
    weights = np.ones(len(one.values)) if one.weights is None else one.weights
    kept = weights > 0
    scores = (one.values[kept] - other.values[kept]) / np.hypot(spread.values[kept], other_spread.values[kept])
    above = float(np.average(special.ndtr(scores), weights=weights[kept]))
    return 2 * min(above, 1 - above)
