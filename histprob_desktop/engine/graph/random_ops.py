"""Operations that draw random numbers, or turn them into a belief's values."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from math import prod

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.distribution import BoundCall, Distribution
from histprob_desktop.engine.graph.elementwise_ops import Apply, quoted
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Cell, Op, digest, element, shape_of
from histprob_desktop.engine.graph.piecewise_cubic_inverse_cdf import StratifiedQuantile
from histprob_desktop.engine.graph.random_streams import (
    CUBE,
    MOST_STRATIFIED_ROWS,
    Block,
    LatinHypercubes,
    Leaf,
    Stream,
    latin_sample,
    scenario_keys,
    stratified,
    uniforms,
)
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.problems import UserError


class FixedDistribution:
    """Wraps a distribution with fixed parameters, and caches what is derived from it between edits."""

    def __init__(self, distribution: Distribution, key: object) -> None:
        self.distribution, self.key = distribution, key

    @cached_property
    def _strata(self) -> StratifiedQuantile:
        return StratifiedQuantile(self.distribution)

    def values(self, cubes: LatinHypercubes) -> Floats:
        whole = cubes.jitter.shape[1] == CUBE
        return self._strata.values(cubes) if whole else self.distribution.quantile(cubes.uniforms())

    @cached_property
    def point_value(self) -> Floats:
        return np.asarray(self.distribution.point_value(), dtype=np.float64)

    @cached_property
    def overflows(self) -> bool:
        """Says whether a draw may overflow. Looking at the draws costs less than finding the farthest quantiles."""
        low, high = self.distribution.support()
        with np.errstate(all="ignore"):
            return not np.isfinite(high - low).all()


class Source(Op):
    """Draws uniform numbers, or with `fixed` a belief's values, one for each cell of `axes`.

    Each cell is one coordinate of the model: where the block gives its normal score, the value follows from that.
    """

    random = owns_output = True

    def __init__(
        self, stream: Stream, axes: Axes, fixed: FixedDistribution | None = None, *, lazy: bool = False
    ) -> None:
        """A `lazy` source gives one key for each scenario, unless the block has its scores. `lazy_uniforms` takes
        either, and works out unstratified numbers for just the cells and in just the order that are needed.
        """
        self.leaf: Leaf = stream, prod(axis.size for axis in axes)
        self.mixed_axes, self.fixed, self._lazy = axes, fixed, lazy
        self.key = stream, fixed and fixed.key
        self.unchecked = fixed is not None and fixed.overflows
        self.scratch = 1 if lazy else 2 if self.leaf[1] <= MOST_STRATIFIED_ROWS else 6

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return partial(self._draw, block)

    def _draw(self, block: Block) -> NDArray:
        if block.point:
            return self.fixed.point_value if self.fixed else np.asarray(0.5)
        stream, rows = self.leaf
        if (scores := block.scores(self.leaf)) is not None:
            values = self._at_score(scores)
        elif self._lazy:
            return scenario_keys(block, stream)
        elif self.fixed and stratified(block, rows):
            values = latin_sample(block, stream, rows, self.fixed.values)
        else:
            values = uniforms(block, stream, rows)
            if self.fixed:
                values = self.fixed.distribution.quantile(values)
        return values.reshape(shape_of(self.mixed_axes, len(block)) if self.mixed_axes else -1)

    def _at_score(self, scores: Floats) -> Floats:
        if self.fixed:
            return self.fixed.distribution.at_score(scores)
        return np.clip(special.ndtr(scores), 1e-300, 1 - 2.0**-53)


class Variate(Source):
    """Feeds one belief's quantile function: uniform numbers, or given normal scores as they are.

    Scores that skip the uniform scale keep their precision in the upper tail, and cost less.
    """

    owns_output = False

    def _at_score(self, scores: Floats) -> Floats:
        return scores


def _takes_scores(source: Op, block: Block) -> bool:
    return not isinstance(source, Variate) or block.scores(source.leaf) is not None


class Quantile(Op):
    """Turns a `Variate` or normal scores into a fixed belief's values. Its parameters lie over `axes`."""

    scratch = 5

    def __init__(self, fixed: FixedDistribution, axes: Axes, source: Op) -> None:
        self.fixed, self.mixed_axes, self._source, self.key = fixed, axes, source, fixed.key
        self.unchecked = fixed.overflows

    def bind(self, block: Block) -> Callable[..., NDArray]:
        if block.point:
            return lambda drawn: self.fixed.point_value * (np.nan if np.isnan(drawn).any() else 1)
        distribution = self.fixed.distribution
        return distribution.at_score if _takes_scores(self._source, block) else distribution.sample


class Parametric(Op):
    """Applies a distribution to the first input. The other inputs are its uncertain parameters.

    With a `source`, which is a `Variate` or gives normal scores, it draws. Without one it gives the log density.
    """

    swallows_nan = unchecked = True
    scratch = 8

    def __init__(self, call: BoundCall, text: str, names: Sequence[str], source: Op | None = None) -> None:
        self._call, self._names, self.source, self.key = call, names, source, (text, source is None)
        self.text, self._refusal = text, ""

    def bind(self, block: Block) -> Callable[..., NDArray]:
        if self.source is None:
            return self.compute
        if block.point:
            return partial(self.apply, lambda distribution, _: distribution.point_value())
        if _takes_scores(self.source, block):
            return partial(self.apply, lambda distribution, z: distribution.at_score(z))
        return partial(self.apply, lambda distribution, u: distribution.sample(u))

    def compute(self, *values: NDArray) -> NDArray:
        return self.apply(lambda distribution, x: np.maximum(distribution.log_density(x), LOG_ZERO), *values)

    def apply(self, method: Callable[[Distribution, NDArray], NDArray], x: NDArray, *operands: NDArray) -> NDArray:
        """Returns `method` of the distribution and `x`, and NaN wherever the parameters are impossible."""
        masks = (*map(np.isnan, operands), *(mask for mask, _ in self._call.faults(*operands)))
        bad = reduce(np.logical_or, faulty) if (faulty := [mask for mask in masks if np.count_nonzero(mask)]) else None
        if bad is not None:
            if bad.all():
                return np.asarray(np.nan)
            # A sound scenario's parameters stand in, so that the distribution never sees impossible ones.
            bad = np.broadcast_to(bad, np.broadcast_shapes(*map(np.shape, operands)))
            sound = np.unravel_index(np.argmin(bad), bad.shape)
            operands = tuple(
                np.where(bad, np.broadcast_to(operand, bad.shape)[sound], operand) if np.ndim(operand) else operand
                for operand in operands
            )
        try:
            distribution = self._call.make(*map(np.asarray, operands))
        except UserError as error:
            # Whether a fit can be made may show only in the run, where a mistake has to travel as undefined values.
            self._refusal = error.message
            return np.asarray(np.nan)
        result = np.asarray(method(distribution, np.asarray(x)), dtype=np.float64)
        return result if bad is None else np.where(bad, np.nan, result)

    def mask_nonfinite(self, result: NDArray, values: Sequence[NDArray]) -> tuple[NDArray, bool]:
        # Undefined parameters are masked already.
        if np.isfinite(result).all() and not np.isnan(values[0]).any():
            return result, False
        return super().mask_nonfinite(result, values)

    def finite_moments(self, operands: Sequence[NDArray]) -> Floats:
        """Returns the order below which moments exist in every scenario."""
        try:
            return np.fmin.reduce(np.atleast_1d(self._call.make(*operands).finite_moments), axis=-1, keepdims=True)
        except UserError:
            return np.asarray(np.inf)

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        operands = [element(value, cell) for value in values[1:]]
        for mask, message in self._call.faults(*map(np.asarray, operands)):
            if np.any(mask):
                seen = [f"{name} is {quoted(v)}" for name, v in zip(self._names, operands, strict=True) if name]
                return f"{message} In one such case {' and '.join(seen)}." if seen else message
        return self._refusal or super().explain(values, cell)


LOG_ZERO = -1e200
"""The logarithm of 0, as a number that can be added and multiplied."""


def is_log_zero(logarithm: NDArray) -> NDArray[np.bool_]:
    return logarithm < LOG_ZERO * 1e-50


CONDITION = Apply(
    "condition",
    lambda holds: np.where((holds == 0) | (holds == 1), (1 - holds) * LOG_ZERO, np.nan),
    "A condition must be true or false, as in gdp > 10bn, but this is {0}. For a measurement, give its value too.",
    unchecked=True,
)
"""Turns a truth into a log likelihood."""


class CorrelateScores(Op):
    """Turns independent normal scores into correlated ones, as rows of one array."""

    def __init__(self, matrix: Floats) -> None:
        # The symmetric root takes singular matrices too, and keeps each belief's draws as near its own as can be.
        weights, vectors = np.linalg.eigh(matrix)
        self._root = (vectors * np.sqrt(np.where(weights > 1e-12, weights, 0))) @ vectors.T
        self._root /= np.linalg.norm(self._root, axis=1, keepdims=True)
        self.key, self.scratch = digest(matrix.tobytes()), 2 * len(matrix)

    def compute(self, *scores: NDArray) -> NDArray:
        return self._root @ np.stack(scores).reshape(len(scores), -1)


class SelectRow(Op):
    """Takes one row of correlated normal scores."""

    def __init__(self, index: int) -> None:
        self.key = self._index = index

    def compute(self, mixed: NDArray) -> NDArray:
        return mixed[self._index]


class Equicorrelate(Op):
    """Gives every pair of independent normal scores over `axes` the correlation that is the second input."""

    swallows_nan = True

    def __init__(self, axes: Axes) -> None:
        self.mixed_axes = self.key = axes

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return (lambda scores, _: scores) if block.point else self.compute

    def compute(self, scores: NDArray, correlation: NDArray) -> NDArray:
        mean = scores.mean(tuple(axis.slot for axis in self.mixed_axes), keepdims=True)
        shared = np.maximum(1 + (prod(axis.size for axis in self.mixed_axes) - 1) * correlation, 0)
        own = np.sqrt(np.maximum(1 - correlation, 0))
        return own * scores + (np.sqrt(shared) - own) * mean


class AR1(Op):
    """Turns independent normal scores over `axis` into an AR(1) process. The second input is its correlation."""

    swallows_nan = True

    def __init__(self, axis: ArrayAxis) -> None:
        self._axis, self.mixed_axes, self.key = axis, (axis,), axis

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return (lambda scores, _: scores) if block.point else self.compute

    def compute(self, scores: NDArray, correlation: NDArray) -> NDArray:
        result = scores * np.sqrt(np.maximum(1 - correlation**2, 0))
        positions = np.moveaxis(result, self._axis.slot, 0)
        positions[0] = np.moveaxis(scores, self._axis.slot, 0)[0]
        for index in range(1, len(positions)):
            positions[index] += correlation * positions[index - 1]
        return result


class PointValue(Op):
    """Passes on its first input, or its second in the traditional point estimate."""

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return lambda *values: values[block.point]
