"""The likelihood as a function of normal scores, in factors that each depend on some of the coordinates."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import LOG_ZERO, Parametric, is_log_zero
from histprob_desktop.engine.inference.dependency_analysis import dependence, transposed
from histprob_desktop.engine.inference.likelihood_term_splitting import Term
from histprob_desktop.engine.model_function import Coordinates, ModelFunction
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.parallel_blocks import WORTH_A_THREAD, ordered_map
from histprob_desktop.task_context import TaskContext

_FEWEST_IN_A_BATCH = 100
_LEAST_VIOLATION = 1e-9
_UNDEFINED_VIOLATION = 5.0


class RowSums:
    """Adds up the rows of an array that have the same label. Labels count from 0, and rows labelled -1 are left out."""

    def __init__(self, labels: NDArray[np.intp]) -> None:
        order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        self._order = slice(None) if np.array_equal(order, np.arange(len(labels))) else order
        self._starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        self._trivial = len(self._starts) == len(order)
        self.labels = labels

    def __len__(self) -> int:
        return len(self._starts)

    def __call__(self, values: Floats) -> Floats:
        values = values[self._order]
        if self._trivial:
            return values
        return values.sum(0, keepdims=True) if len(self) == 1 else np.add.reduceat(values, self._starts)


class Factors:
    """Groups the cells of each term that depend on the same coordinates into factors."""

    def __init__(self, terms: Sequence[Term], coordinates: Coordinates) -> None:
        self.terms, self.coordinates = terms, coordinates
        self.cell_sets = dependence([term.node for term in terms], coordinates)
        """For each cell of each term, the coordinates that it depends on."""
        self.sets: list[int] = []
        """The same for each factor."""
        self.sums: list[RowSums] = []
        self.rows: list[slice] = []
        """Each term's factors."""
        for cells in self.cell_sets:
            numbers = {bits: number for number, bits in enumerate(dict.fromkeys(cells))}
            self.sums.append(RowSums(np.array([numbers[bits] for bits in cells])))
            self.rows.append(slice(len(self.sets), len(self.sets) + len(numbers)))
            self.sets += numbers

    @cached_property
    def of_coordinates(self) -> list[int]:
        """Each coordinate's set of factors."""
        return transposed(self.sets, self.coordinates.size)


class Potential:
    """Gives a value for each factor. The sampler's target is the prior times exp(exponent × their sum)."""

    def __init__(self, factors: Factors, outputs: Sequence[Node]) -> None:
        self.factors = factors
        self._function = ModelFunction(outputs, coordinates=factors.coordinates, short_blocks=True)
        # The batches must not depend on the number of threads, or rounding would.
        self._batch = max(_FEWEST_IN_A_BATCH, WORTH_A_THREAD // self._function.width // 100 * 100)

    def cost(self, count: int) -> int:
        batches = -(-count // self._batch)
        return batches * self._function.cost(count // batches)

    def __call__(self, scores: Floats) -> Floats:
        """Returns (factors, scenarios) for scores shaped (coordinates, scenarios)."""
        found = np.zeros((len(self.factors.sets), scores.shape[1]))

        def work(part: slice) -> None:
            with np.errstate(all="ignore"):
                self._fill(self._function.run(self.factors.coordinates.block(scores[:, part])), found[:, part])

        parts = [slice(start, start + self._batch) for start in range(0, scores.shape[1], self._batch)]
        deque(ordered_map(work, parts, TaskContext()), 0)
        return found

    def _fill(self, values: dict[Node, NDArray], out: Floats) -> None:
        raise NotImplementedError


class LogLikelihood(Potential):
    """Gives each factor's log likelihood: `LOG_ZERO` where a condition fails, and NaN where it is undefined."""

    def __init__(self, factors: Factors) -> None:
        super().__init__(factors, [term.node for term in factors.terms])

    def _fill(self, values: dict[Node, NDArray], out: Floats) -> None:
        for term, sums, rows in zip(self.factors.terms, self.factors.sums, self.factors.rows, strict=True):
            summed = sums(term.node.flat(values[term.node], out.shape[1]))
            out[rows] = np.sign(summed) * LOG_ZERO if term.is_condition else summed


class Violation(Potential):
    """Gives how far each factor is from being possible, as a negative number in units of its usual distance.

    No temperature softens a flat zero, so this is what leads the particles to where the conditions hold.
    """

    def __init__(self, factors: Factors, active: Sequence[Term], pilot: Floats) -> None:
        """Only the `active` terms count. Their units are taken from the `pilot` scores."""
        needed = [each for term in active if term.measurement for each in term.measurement.inputs]
        super().__init__(factors, list(dict.fromkeys([*(term.node for term in active), *needed])))
        self.active = frozenset(active)
        self.units = np.ones((len(factors.sets), 1))
        distances = -self(pilot)
        distances[distances == _UNDEFINED_VIOLATION] = 0
        failing = np.count_nonzero(distances, axis=1, keepdims=True)
        self.units = np.where(failing, distances.sum(1, keepdims=True) / np.maximum(failing, 1), 1)
        self.units[self.units < 10 * _LEAST_VIOLATION] = 1

    def _fill(self, values: dict[Node, NDArray], out: Floats) -> None:
        undefined = np.zeros(out.shape, bool)
        for term, sums, rows in zip(self.factors.terms, self.factors.sums, self.factors.rows, strict=True):
            if term in self.active:
                undefined[rows] = np.isnan(sums(term.node.flat(values[term.node], out.shape[1])))
                distance = values[term.node] if term.is_condition else _distance_from_support(term, values)
                # An undefined value is no violation: it is reported if it remains once the conditions hold.
                out[rows] = sums(term.node.flat(np.fmax(distance, 0), out.shape[1]))
        out[...] = np.where(out > 0, -np.maximum(out / self.units, _LEAST_VIOLATION), 0)
        # But until then it must be no refuge, as a phase that ends just before it starts would be for all its dates.
        out[undefined & out.any(0)] = -_UNDEFINED_VIOLATION


def _outside(distribution: Distribution, x: NDArray) -> NDArray:
    low, high = distribution.support()
    return np.maximum(low - x, x - high)


def _distance_from_support(term: Term, values: dict[Node, NDArray]) -> NDArray:
    impossible = is_log_zero(values[term.node])
    if term.measurement is None:
        return impossible * 1.0
    return impossible * np.fmax(apply_measurement(term.measurement, _outside, values), 1e-300)


def apply_measurement(
    node: Node, method: Callable[[Distribution, NDArray], NDArray], values: dict[Node, NDArray]
) -> NDArray:
    """Returns `method` of a measurement's error distribution and its measured value."""
    assert isinstance(node.op, Parametric)
    return node.op.apply(method, *(values[each] for each in node.inputs))
