"""Defines the statistics over rows that need their values in order or their spread: median, gini and the like."""

import numpy as np

from histprob_desktop.engine.compiling.axis_functions import axes_to_reduce, masked, reduce_over
from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.graph import order_statistics
from histprob_desktop.engine.graph.axis_ops import Reduce
from histprob_desktop.engine.graph.elementwise_ops import Apply, Constant, require
from histprob_desktop.engine.graph.nodes import Node, axes_without, shape_of, union_axes
from histprob_desktop.engine.graph.order_statistics import SortedLines
from histprob_desktop.engine.running.step_scheduler import point_values

_LEVEL = require("level", lambda p: (p >= 0) & (p <= 1), "A share from 0% to 100% is needed here, not {0}.")
_INCOME = require("income", lambda x: x >= 0, "Measures of inequality need amounts of 0 or more, but one is {0}.")
_PEOPLE = require("people", lambda x: x >= 0, "weights= must be 0 or more, but one is {0}.")
_PART = require("part", lambda x: x >= 0, "proportion needs amounts of 0 or more, but one is {0}.")
_TWO = require("two", lambda n: n > 1, "sd needs at least two values, but gets {0}.")
_ROOT = Apply("sqrt", np.sqrt)
_NOBODY = "The amounts, or the weights, add up to 0, so there is nothing to share out. Check them, and where=."


def _level(formula: FormulaCompiler, arguments: BoundArguments, name: str) -> Node:
    return formula.node(_LEVEL, [formula.number(arguments[name])], arguments[name].span)


def _sorted(formula: FormulaCompiler, arguments: BoundArguments, op: SortedLines, *inputs: Node) -> Node:
    """Returns a value for each line of the first two inputs, and for each cell of any other."""
    lines = axes_without(union_axes(inputs[0].axes, inputs[1].axes), op.mixed_axes)
    return formula.node(op, inputs, arguments.span, union_axes(lines, *(node.axes for node in inputs[2:])))


def _quantile(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value, kept = masked(formula, arguments, 0)
    axes = axes_to_reduce(formula, arguments, value.axes)
    level = _level(formula, arguments, "level") if arguments.get("level") else formula.constant(0.5)
    op = SortedLines(order_statistics.quantile, axes, "where= leaves nothing here. Loosen the condition.")
    return _sorted(formula, arguments, op, value, kept, level)


def _sd(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value, kept = masked(formula, arguments, 0)
    axes, span = axes_to_reduce(formula, arguments, value.axes), arguments.span
    count = formula.node(_TWO, [reduce_over(formula, kept, axes)], span)
    mean = formula.operate("/", reduce_over(formula, value, axes), count, span=span)
    deviation = formula.operate("*", formula.operate("-", value, mean, span=span), kept, span=span)
    squares = reduce_over(formula, formula.operate("*", deviation, deviation, span=span), axes)
    return formula.node(_ROOT, [formula.operate("/", squares, formula.operate("-", count, formula.constant(1)))], span)


def _rank(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value, kept = masked(formula, arguments, 0)
    axes = axes_to_reduce(formula, arguments, value.axes)
    op = SortedLines(order_statistics.rank, axes, elementwise=True)
    return formula.node(op, [value, kept], arguments.span, union_axes(value.axes, axes))


def _proportion(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    """Divides by the total. Where that is 0, the point estimate's proportions stand in, so that the parts add up."""
    value, span = formula.node(_PART, [masked(formula, arguments, 0)[0]], arguments["x"].span), arguments.span
    axes = axes_to_reduce(formula, arguments, value.axes)
    total = formula.node(Reduce(np.add, axes), [value], span, axes_without(value.axes, axes))
    shares = formula.operate("/", value, total, span=span)
    if formula.compiler.in_cycle:
        return shares
    typical = np.nan_to_num(point_values([shares])[0]).reshape(shape_of(shares.axes, 1))
    return formula.choose(total, shares, formula.node(Constant(typical), (), None, shares.axes), span)


def _inequality(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    name, span = arguments.call.function, arguments.span
    incomes, people = masked(formula, arguments, 0)
    if weights := arguments.get("weights"):
        people = formula.node(
            _PEOPLE, [formula.choose(people, formula.number(weights), formula.constant(0))], weights.span
        )
    axes = axes_to_reduce(formula, arguments, union_axes(incomes.axes, people.axes))
    incomes = formula.node(_INCOME, [incomes], arguments["x"].span)
    if name == "gini":
        return _sorted(formula, arguments, SortedLines(order_statistics.gini, axes, _NOBODY), incomes, people)
    share, one = _level(formula, arguments, "share"), formula.constant(1)
    op = SortedLines(order_statistics.lorenz, axes, _NOBODY)
    if name == "lorenz":
        return _sorted(formula, arguments, op, incomes, people, share)
    rest = _sorted(formula, arguments, op, incomes, people, formula.operate("-", one, share))
    return formula.operate("-", one, rest, span=span)


_ALONG = "Axis or table, Condition"
ROW_STATISTICS = (
    define_function(
        "median(x, *, over=, where=)",
        TOPIC,
        "The middle value along an axis or down a table, within each scenario.",
        "median(regions.area)",
        _quantile,
        f"Values, {_ALONG}",
    ),
    define_function(
        "quantile(x, level, *, over=, where=)",
        TOPIC,
        "The value that this share of the rows lies below, as Excel's PERCENTILE.INC.",
        "quantile(regions.area, 90%)",
        _quantile,
        f"Values, Share of the rows, {_ALONG}",
    ),
    define_function(
        "sd(x, *, over=, where=)",
        TOPIC,
        "The standard deviation of the rows, within each scenario, as Excel's STDEV.S.",
        "sd(regions.area)",
        _sd,
        f"Values, {_ALONG}",
    ),
    define_function(
        "rank(x, *, over=, where=)",
        TOPIC,
        "Each row's place, from 1 for the least. Ties share their mean place, and rows that where= leaves out get 0.",
        "rank(regions.area)",
        _rank,
        f"Values, {_ALONG}",
    ),
    define_function(
        "proportion(x, *, over=, where=)",
        TOPIC,
        "Each row's or group's part of the total. Where the total is 0, the parts of the point estimate stand in.",
        "proportion(regions.area)",
        _proportion,
        f"Amounts, {_ALONG}",
    ),
    define_function(
        "gini(x, *, weights=, over=, where=)",
        TOPIC,
        "The Gini coefficient: 0 if all have the same, and near 1 if one has everything.",
        "gini(regions.area)",
        _inequality,
        f"Income of one person, People who have that income, {_ALONG}",
    ),
    define_function(
        "top_share(x, share, *, weights=, over=, where=)",
        TOPIC,
        "The part of all income that the richest hold. A class that straddles the limit is split.",
        "top_share(regions.area, 10%)",
        _inequality,
        f"Income of one person, Share of the people, People who have that income, {_ALONG}",
    ),
    define_function(
        "lorenz(x, share, *, weights=, over=, where=)",
        TOPIC,
        "The part of all income that the poorest hold. With an axis from 0% to 100% as the share, the Lorenz curve.",
        "lorenz(regions.area, 50%)",
        _inequality,
        f"Income of one person, Share of the people, People who have that income, {_ALONG}",
    ),
)
