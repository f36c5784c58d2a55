"""Defines `resample` and `shares`, which draw one of a column's values or shares in its proportions."""

from dataclasses import replace

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.engine.compiling.axis_functions import reduce_over
from histprob_desktop.engine.compiling.belief_lowering import (
    bound_call_for,
    draw_fixed,
    randomness,
    refuse_shared_draw,
    register_belief,
)
from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC, lower_where
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.graph.axis_ops import Take
from histprob_desktop.engine.graph.elementwise_ops import EXP, Apply, require
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, axes_without, union_axes
from histprob_desktop.engine.graph.random_ops import (
    LOG_ZERO,
    FixedDistribution,
    Parametric,
    PointValue,
    Source,
    Variate,
)
from histprob_desktop.problems import UserError


class Empirical(Distribution):
    """Gives each of `values` the same probability."""

    discrete = True

    def __init__(self, values: Floats) -> None:
        self._values = np.sort(values)

    def quantile(self, u: Floats) -> Floats:
        return self._values.take((u * len(self._values)).astype(np.intp), mode="clip")

    def at_score(self, z: Floats) -> Floats:
        return self.quantile(special.ndtr(z))

    def cdf(self, x: Floats) -> Floats:
        return self._values.searchsorted(x, side="right") / len(self._values)

    def log_density(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.cdf(x) - self._values.searchsorted(x) / len(self._values))

    def support(self) -> tuple[Floats, Floats]:
        return self._values[0], self._values[-1]

    def most_likely(self) -> Floats:
        distinct, counts = np.unique(self._values, return_counts=True)
        single = np.sum(counts == counts.max()) == 1
        return np.asarray(distinct[counts.argmax()] if single else np.median(self._values))


def _column(formula: FormulaCompiler, arguments: BoundArguments) -> tuple[Node, ArrayAxis]:
    """Returns the column argument and its table. The cells may also vary from year to year."""
    column = formula.number(arguments["column"])
    tables = [axis for axis in column.axes if axis.dimension.positions is None] or column.axes
    if len(tables) != 1:
        raise UserError(f"{arguments.call.function} needs one column of a table.", arguments["column"].span)
    return column, tables[0]


def _resample(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    numbers = randomness(formula, arguments.call)
    column, axis = _column(formula, arguments)
    if (stated := arguments.get("independent")) and formula.fixed(stated, "independent") != 1:
        raise UserError("independent can only be 1. For one row, write resample(t.a / t.b).", stated.span)
    rows = np.arange(axis.size)
    if where := arguments.get("where"):
        kept = lower_where(formula, where)
        if kept.random or kept.undefined or kept.axes != (axis,):
            raise UserError(f"where= must be a fixed condition on the rows of {axis.name}.", where.span)
        rows = np.flatnonzero(kept.flat(kept.value))
        if not rows.size:
            raise UserError("where= leaves no row to draw from. Loosen the condition.", where.span)
    if not column.random and column.axes == (axis,):
        values = column.flat(column.value)[rows, 0]
        if np.isnan(values).any():
            # Any row may be drawn, so the run is to report the first that has no value.
            return formula.at(column, axis, int(rows[np.isnan(values).argmax()]), arguments.span)
        return draw_fixed(formula, arguments.call, FixedDistribution(Empirical(values), values.tobytes()), (), numbers)
    row = draw_fixed(
        formula, arguments.call, FixedDistribution(Empirical(rows.astype(float)), rows.tobytes()), (), numbers
    )
    node = formula.node(
        Take(axis), [column, row], arguments.span, union_axes(axes_without(column.axes, [axis]), row.axes)
    )
    formula.beliefs[-1] = replace(formula.beliefs[-1], node=node, distribution=None)
    return node


_PROPORTION = require("proportion", lambda x: x >= 0, "shares needs proportions of 0 or more, but gets {0}.")
_STRENGTH = require("strength", lambda x: x > 0, "The strength of shares must be above 0, but is {0}.")
_SHARE = Apply("share", np.divide, "shares needs at least one proportion above 0.")


def _log_gamma(boosted: Floats, u: Floats, shape: Floats) -> Floats:
    return np.where(shape > 0, np.log(boosted) + np.log(u) / np.maximum(shape, 1e-100), LOG_ZERO)


def _shares(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    """Draws normalised gammas, each as gamma(shape + 1) × u^(1/shape) in logarithms, so that none underflows."""
    span, numbers = arguments.span, randomness(formula, arguments.call)
    column, axis = _column(formula, arguments)
    if (stated := arguments.get("strength")) is None:
        raise UserError("shares needs strength=: how many observations the proportions are worth, such as 20.")
    column = formula.node(_PROPORTION, [column], span)
    strength = formula.node(_STRENGTH, [formula.number(stated)], stated.span)
    refuse_shared_draw(formula, arguments.call, numbers.each, [strength, formula.at(column, axis, 0)])
    proportion = formula.node(_SHARE, [column, reduce_over(formula, column, (axis,))], span)
    shape, axes = formula.operate("*", proportion, strength), union_axes(numbers.each, [axis])
    sources = [formula.node(op((*numbers.stream, n), axes), (), span, axes) for n, op in enumerate((Variate, Source))]
    gamma = Parametric(bound_call_for("gamma(1, 1)"), "gamma", ("", ""), sources[0].op)
    boosted = formula.node(
        gamma, [sources[0], formula.operate("+", shape, formula.constant(1)), formula.constant(1)], span
    )
    logs = formula.node(Apply("log gamma", _log_gamma), [boosted, sources[1], shape], span)
    sizes = formula.node(EXP, [formula.operate("-", logs, reduce_over(formula, logs, (axis,), np.maximum))], span)
    node = formula.node(
        PointValue(), [formula.operate("/", sizes, reduce_over(formula, sizes, (axis,))), proportion], span
    )
    register_belief(formula, arguments.call, node, sources, axes)
    return node


COLUMN_DRAWS = (
    define_function(
        "resample(column, *, where=, each=, together=, persistence=, independent=)",
        TOPIC,
        "The value of one row, chosen at random.",
        "resample(regions.area)",
        _resample,
        "Column, Rows to choose from, A fresh draw for each, Correlation between rows, Correlation between neighbours, "
        "1 to say that another resample in the formula is meant to pick another row",
    ),
    define_function(
        "shares(column, strength=, *, each=)",
        TOPIC,
        "Uncertain shares that add up to 1, around the column's proportions (a Dirichlet distribution). "
        "The greater the strength, the closer they stay.",
        "shares(regions.area, strength=20)",
        _shares,
        "Proportions, How many observations they are worth, A fresh draw for each",
    ),
)
