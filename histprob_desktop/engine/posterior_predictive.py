"""Gives the posterior predictive distribution of a measurement, row by row."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.document.model import Document
from histprob_desktop.engine.graph.nodes import Node, shape_of
from histprob_desktop.engine.graph.random_ops import Parametric
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.model_function import ModelFunction, random_ancestors
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.empirical_cdf import effective_count, systematic_resample
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Rows = NDArray[np.intp]

_MAX_VALUES = 2_000_000
_FEWEST_DRAWS, _MOST_DRAWS = 50, 2000
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_PRIOR_DRAWS = 41


class Predictive:
    """Holds posterior draws, of equal weight, of the parameters of one measurement. Raises `UserError` if it has none.

    Rows are the cells of the measurement's axes, flattened.
    """

    def __init__(self, simulator: "Simulator", document: Document, index: int, control: TaskContext) -> None:
        request = simulator.request(document, None, control)
        self.plan, self._control, self._scenarios = request.plan, control, request.evaluation.scenarios
        self.name = f"Observation {index + 1}"
        if cause := self.plan.blocked.get(self.name) or self.plan.unobserved:
            raise request.error_at(cause)
        request.require_sound([term for term in self.plan.likelihoods if term.name == self.name])
        self._density, kept = self.plan.measurements[self.name]
        self.axes = tuple(axis.dimension for axis in self._density.axes)
        self.rows: Rows = np.flatnonzero(self._density.flat(kept.value if kept else np.ones(())))
        """Those that the observation counts."""
        count = int(np.clip(_MAX_VALUES // self._density.cells, _FEWEST_DRAWS, _MOST_DRAWS))
        self._picks = _systematic_picks(request.evaluation.design.weights, self._scenarios.count, count)
        self.observed, *self._operands = self._draws(self._density.inputs)
        """(rows, draws), or one column if the measured values are fixed."""

    def _draws(self, nodes: Sequence[Node], given: dict[Node, NDArray] | None = None) -> list[Floats]:
        function, picks = ModelFunction(nodes, given or ()), self._picks
        parts: dict[Node, list[Floats]] = {node: [] for node in nodes if node.random}
        for block in self._scenarios.cut(function.peak_cells, self._control, function.width)[0]:
            own = picks[(picks >= block.start) & (picks < block.stop)] - block.start
            values = function.run(block, given) if own.size else {}
            for node in parts if own.size else ():
                over = self._density if node.axes else node
                parts[node].append(over.flat(values[node], len(block))[:, own])
        joined = (np.hstack(parts[node]) if node.random else self._density.flat(node.value) for node in nodes)
        return [np.broadcast_to(each, (self._density.cells, each.shape[1])) for each in joined]

    def _node(self, text: str) -> Node:
        node = self.plan.target(text).node
        if node.kind in ("text", "date") or node.axes != self._density.axes:
            raise UserError(f"{text} does not give a number for each row of this observation. Choose another column.")
        return node

    def draws_of(self, text: str) -> Floats:
        """Returns a formula's values in the same rows and draws."""
        return self._draws([self._node(text)])[0]

    def uses(self, text: str) -> bool:
        """Returns whether the parameters depend on a formula."""
        key = self._node(text).key
        return any(node.key == key for node in topological_order(self._density.inputs[1:], lambda node: node.inputs))

    def varies_only_with(self, text: str = "") -> bool:
        """Returns whether rows that agree in a formula, or without one all rows, have the same parameters."""
        key, axes = self._node(text).key if text else None, set(self._density.axes)
        reached = topological_order(self._density.inputs[1:], lambda node: () if node.key == key else node.inputs)
        leaves = (node for node in reached if node.key != key and not node.inputs and node.axes)
        # Fresh draws along another axis, such as a stock's shocks, would make the gaps between rows less certain.
        return not any(axes.intersection(node.axes) or (text and node.random) for node in leaves)

    def hold(self, text: str, values: Floats) -> None:
        """Works the parameters out again with an uncertain formula held at one value in each row."""
        key, laid = self._node(text).key, values.reshape(shape_of(self._density.axes, 1))
        operands = self._density.inputs[1:]
        if given := {node: laid for node in random_ancestors(operands) if node.key == key}:
            self._operands = self._draws(operands, given)

    def _parameters(self, rows: Rows) -> list[Floats]:
        """Returns the operands in some rows. One that is a fixed number stays one, as fits and weights require."""
        pairs = zip(self._density.inputs[1:], self._operands, strict=True)
        return [draws[rows] if node.random or node.axes else node.value for node, draws in pairs]

    def _apply(self, method: Callable[[Distribution, Floats], Floats], x: Floats, rows: Rows) -> Floats:
        self._control.check()
        assert isinstance(self._density.op, Parametric)
        with np.errstate(all="ignore"):
            found = self._density.op.apply(method, x, *self._parameters(rows))
        return np.broadcast_to(found, (len(rows), len(self._picks)))

    def tails(self) -> tuple[Floats, Floats]:
        """Returns, for the rows that count, the predictive probabilities of at most and at least the measured value."""

        def mass(distribution: Distribution, x: Floats) -> Floats:
            return np.exp(distribution.log_density(x)) if distribution.discrete else np.zeros(())

        observed = self.observed[self.rows]
        below, at = (self._apply(each, observed, self.rows).mean(axis=1) for each in (lambda d, x: d.cdf(x), mass))
        return below, 1 - below + at

    def cdf(self, limit: float, rows: Rows) -> Floats:
        """Returns each row's predictive probability of at most `limit`."""
        return self._apply(lambda distribution, x: distribution.cdf(x), np.asarray(limit), rows).mean(axis=1)

    def replicates(self, rows: Rows) -> Floats:
        """Returns values that could have been measured. All rows share their uniforms, so that a band is smooth."""
        uniforms: Floats = (np.arange(1, len(self._picks) + 1, dtype=np.float64) * _GOLDEN_RATIO) % 1
        return self._apply(lambda distribution, u: distribution.quantile(u), uniforms, rows)

    def centres(self, rows: Rows, first_parameter: bool) -> Floats:
        """Returns the median of each draw's distribution, or its first parameter."""
        if first_parameter:
            return self._operands[0][rows]
        return self._apply(lambda distribution, u: distribution.quantile(u), np.asarray(0.5), rows)


def _systematic_picks(weights: Floats | None, scenarios: int, count: int) -> Rows:
    """Returns scenarios in proportion to their weights, from no more of the run than gives `count` effective ones."""
    if weights is None:
        return np.arange(min(count, scenarios))
    return systematic_resample(weights[: int(2 * count * scenarios / effective_count(weights))], count)


def prior_draws(simulator: "Simulator", stated: Document, text: str, control: TaskContext) -> Floats:
    """Returns a few draws of a formula, as (cells, draws), in a document with no evidence. Empty cells are NaN."""
    plan: Plan = simulator.plan(stated)
    node = plan.target(text).node
    if node.kind in ("text", "date"):
        raise UserError(f"{text} holds {'text' if node.kind == 'text' else 'dates'}, and numbers are needed here.")
    if not node.random:
        return node.flat(node.value)
    function, scenarios = ModelFunction([node]), simulator.request(stated, None, control).evaluation.scenarios
    block = scenarios.block(0, _PRIOR_DRAWS, control)
    return node.flat(function.run(block)[node], len(block))
