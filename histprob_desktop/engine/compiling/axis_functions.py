"""Defines the functions that work along an axis or down a table."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.compiling.date_lowering import FIRST, LAST
from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC, lower_where
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, Build, FunctionSpec, define_function
from histprob_desktop.engine.graph.axis_ops import Cumulative, Previous, Reduce, Take
from histprob_desktop.engine.graph.elementwise_ops import (
    EXP,
    Apply,
    Constant,
    Interpolate,
    Part,
    Selection,
    bracket_dates,
    require,
)
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Node, axes_without, union_axes
from histprob_desktop.engine.graph.order_statistics import SortedLines, total_up_to
from histprob_desktop.language.syntax_tree import Number, Text
from histprob_desktop.problems import Fix, Span, UserError

MAX_POINTS = 5000
_LARGEST = np.finfo(np.float64).max
_ANY_LEFT = require("any left", lambda _, count: count > 0, "where= leaves nothing here. Loosen the condition.")
_LOG = Apply("ln", np.log, 'Exponential growth needs values above 0, but gets {0}. Use method="linear".')
_WITHIN_TABLE = require(
    "within table",
    lambda _, inside, *__: inside == 1,
    'lookup is asked for {2}, but its table runs from {3} to {4}. Say what holds beyond it: outside="hold" for the '
    "nearest row's value, or a value such as outside=0.",
)
_WITHIN_TABLE.remedies = ("Hold the nearest row's value", ', outside="hold"'), ("0 beyond the table", ", outside=0")


def axes_to_reduce(formula: FormulaCompiler, arguments: BoundArguments, candidates: Axes) -> Axes:
    """Returns the axes that `over=` names, or else the only one of `candidates`."""
    if expr := arguments.get("over"):
        return formula.axes(expr, candidates)
    name, end = arguments.call.function, arguments.call.end
    if len(candidates) == 1:
        return candidates
    if candidates:
        fixes = [Fix(f"Over {axis.name}", f", over={axis.name}", end) for axis in candidates]
        listed = " and ".join(axis.name for axis in candidates)
        raise UserError(f"This lies over {listed}. Say which {name} should work along, with over=.", None, fixes)
    raise UserError(
        f"{name} works along an axis or down a table, within each scenario, and this value has neither. "
        "Figures across all scenarios, such as the mean, are shown with the result."
    )


def _one_axis(formula: FormulaCompiler, arguments: BoundArguments, candidates: Axes) -> ArrayAxis:
    axis, *others = axes_to_reduce(formula, arguments, candidates)
    if others:
        raise UserError(f"{arguments.call.function} runs along one axis. Name just one in over=.")
    return axis


def masked(formula: FormulaCompiler, arguments: BoundArguments, neutral: float) -> tuple[Node, Node]:
    """Returns the value, with `neutral` wherever `where=` does not hold, and the condition itself."""
    value = formula.number(arguments["x"])
    if (where := arguments.get("where")) is None:
        return value, formula.constant(1)
    kept = lower_where(formula, where)
    return formula.choose(kept, value, formula.constant(neutral), arguments.span), kept


def reduce_over(formula: FormulaCompiler, node: Node, axes: Axes, function: np.ufunc = np.add) -> Node:
    return formula.node(Reduce(function, axes), [node], node.span, axes_without(node.axes, axes)) if axes else node


def _reduction(function: np.ufunc, neutral: float) -> Build:
    def build(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
        value, kept = masked(formula, arguments, neutral)
        axes = axes_to_reduce(formula, arguments, value.axes)
        result = formula.node(Reduce(function, axes), [value], arguments.span, axes_without(value.axes, axes))
        if arguments.call.function in ("sum", "product"):
            return result
        count = reduce_over(formula, kept, axes)
        if arguments.get("where"):
            result = formula.node(_ANY_LEFT, [result, count], arguments.span)
        return formula.operate("/", result, count, span=arguments.span) if function is np.add else result

    return build


def _cumulative(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value, kept = masked(formula, arguments, 0)
    by = arguments.get("by")
    keys = formula.choose(kept, formula.number(by), formula.constant(-_LARGEST / 1e9)) if by else None
    axis = _one_axis(formula, arguments, keys.axes if keys and len(keys.axes) == 1 else value.axes)
    if keys:
        if axis not in keys.axes:
            raise UserError(f"by= needs a value for each of {axis.name}, by which to put them in order.")
        return formula.node(SortedLines(total_up_to, (axis,), elementwise=True), [value, keys], arguments.span)
    return formula.node(Cumulative(axis), [value], arguments.span, union_axes(value.axes, [axis]))


def _fixed_rows(formula: FormulaCompiler, arguments: BoundArguments, axis: ArrayAxis) -> NDArray[np.bool_]:
    """Returns the rows that `where=` keeps, which must be the same in every scenario."""
    if (where := arguments.get("where")) is None:
        return np.ones(axis.size, bool)
    kept = lower_where(formula, where)
    if kept.random or kept.axes != (axis,) or not np.any(kept.value == 1):
        raise UserError(f"where= must keep some rows of {axis.name}, by what is known of them.", where.span)
    return axis.spread(kept.value).ravel() == 1


def _in_order(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value, span = formula.number(arguments["x"]), arguments.span
    axis = _one_axis(formula, arguments, value.axes)
    positions, axes = np.arange(axis.size), union_axes(value.axes, [axis])
    rows = np.flatnonzero(_fixed_rows(formula, arguments, axis))
    earlier = np.full(axis.size, rows[0])
    earlier[rows[1:]] = rows[:-1]
    least = formula.node(Take(axis), [value, formula.constant(earlier, axis)], span, axes)
    if gap := arguments.get("gap"):
        least = formula.operate("+", least, formula.number(gap), span=span)
    rises = formula.operate(">=", value, least, span=span)
    is_later = formula.constant(np.isin(positions, rows[1:]), axis)
    rises = formula.choose(is_later, rises, formula.constant(1, kind="event"), span)
    return formula.node(Reduce(np.minimum, (axis,)), [rises], span, axes_without(rises.axes, [axis]), "event")


def _ordered(axes: Sequence[ArrayAxis]) -> Axes:
    return tuple(axis for axis in axes if axis.dimension.positions is not None)


def _previous(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    value = formula.number(arguments["x"])
    steps, before = arguments.number(formula, "steps", 1), arguments.number(formula, "before", np.nan)
    if over := arguments.get("over"):
        axis = formula.ordered_axis(over)
    elif candidates := _ordered(value.axes) or _ordered(formula.compiler.names.axes):
        axis = axes_to_reduce(formula, arguments, candidates)[0]
    else:
        raise UserError(
            "previous looks back along an axis, such as years, and this project has none. Add one in Tables."
        )
    step = axis.dimension.edges[1] - axis.dimension.edges[0]
    if isinstance(stated := arguments.get("steps"), Number) and axis.dimension.calendar and 1 < step <= stated.value:
        count, span = stated.value, stated.span
        fixes = (Fix(f"Go back {count:g} years", f"{count / step:g}", span),) * (not count % step)
        formula.notice(
            f"{formula.called(axis.name)} goes in steps of {step:g} years, so this goes back {count * step:g} years.",
            span,
            fixes,
        )
    inputs = [value, steps, before]
    node = formula.node(Previous(axis), inputs, arguments.span, union_axes([axis], *(node.axes for node in inputs)))
    return formula.looking_back.setdefault((value, node.key), node)


def _evolve(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    axis = formula.ordered_axis(arguments["axis"])
    starts = formula.constant(np.arange(axis.size) == 0, axis)
    return formula.choose(starts, formula.number(arguments["first"]), formula.number(arguments["next"]), arguments.span)


def _width(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    axis = formula.ordered_axis(arguments["axis"])
    return formula.constant(axis.dimension.widths, axis)


def _interpolate_at_fixed_positions(
    formula: FormulaCompiler, part: Part, x: Node, dates: list[Node], values: list[Node], span: Span
) -> Node:
    """Lowers `Interpolate` to plain arithmetic, where it is known which points each position lies between."""
    before, _, share = bracket_dates(x.value, [date.value for date in dates], in_order=True)
    starts, stretch = np.unique(before, return_inverse=True)

    def laid(value: NDArray) -> Node:
        return formula.node(Constant(np.asarray(value, np.float64).reshape(x.value.shape)), (), None, x.axes)

    def select(options: list[Node]) -> Node:
        return formula.node(Selection(), [laid(stretch), *options], span, union_axes(x.axes, *(v.axes for v in values)))

    step = select([values[start] for start in starts])
    if part == "step":
        return step
    gains = [
        formula.operate("-", values[min(start + 1, len(values) - 1)], values[start], span=span) for start in starts
    ]
    rise = formula.operate("*", select(gains), laid(share), span=span)
    return rise if part == "rise" else formula.operate("+", step, rise, span=span)


def _interpolation(
    formula: FormulaCompiler, arguments: BoundArguments, x: Node, dates: list[Node], values: list[Node]
) -> Node:
    method = arguments.choice("method", "linear", "exponential", "step")
    span = arguments.span
    fixed = [float(date.value) for date in dates if not date.random and not date.axes and not date.undefined]
    if len(set(fixed)) < len(fixed):
        raise UserError(f"There are two points at {max(fixed, key=fixed.count):g}. Keep one of them.")
    in_order = len(fixed) == len(dates) and fixed == sorted(fixed)

    def part_of(part: Part, heights: list[Node]) -> Node:
        if in_order and not x.random and not x.undefined and any(each.random for each in heights):
            return _interpolate_at_fixed_positions(formula, part, x, dates, heights, span)
        return formula.node(Interpolate(part, in_order), [x, *dates, *heights], span)

    curve = part_of("line" if method == "linear" else "step", values)
    if method != "exponential":
        return curve
    # Growth since the last point, since the exponential of a logarithm would not give the stated values exactly.
    rise = part_of("rise", [formula.node(_LOG, [value], span) for value in values])
    return formula.operate("*", curve, formula.node(EXP, [rise], span), span=span)


def _interpolate(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    points = [(formula.number(point.key), formula.number(point.value)) for point in arguments.more if point.key]
    if len(points) < max(2, len(arguments.more)):
        raise UserError("interpolate needs two or more points, as in interpolate(year, 14 CE: 45M, 164 CE: 60M).")
    dates, values = map(list, zip(*points, strict=True))
    return _interpolation(formula, arguments, formula.number(arguments["x"]), dates, values)


def _lookup(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    columns = [formula.number(arguments["from"]), formula.number(arguments["to"])]
    if len(columns[0].axes) != 1 or columns[0].axes[0] not in columns[1].axes:
        raise UserError("lookup needs two columns of one table, as in lookup(25, life.age, life.survivors).")
    axis = columns[0].axes[0]
    rows = np.arange(axis.size) if columns[0].random else np.argsort(columns[0].flat(columns[0].value)[:, 0])
    rows = rows[_fixed_rows(formula, arguments, axis)[rows]]
    if len(rows) > MAX_POINTS:
        raise UserError(f"lookup takes a table of up to {MAX_POINTS:,} rows. To pick by key, use square brackets.")
    dates, values = ([formula.at(column, axis, int(row)) for row in rows] for column in columns)
    x, outside = formula.number(arguments["x"]), arguments.get("outside")
    held = _interpolation(formula, arguments, x, dates, values)
    if isinstance(outside, Text):
        arguments.choice("outside", "hold")
        return held
    ends = dates[0], dates[-1]
    inside = formula.operate("and", formula.operate(">=", x, ends[0]), formula.operate("<=", x, ends[1]))
    if outside is not None:
        return formula.choose(inside, held, formula.number(outside), arguments.span)
    if not inside.random and np.all(inside.value == 1):
        return held
    return formula.node(_WITHIN_TABLE, [held, inside, x, *ends], arguments.span)


def _date_end(op: Apply) -> Build:
    def build(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
        dates = formula.value(arguments["dates"])
        if dates.kind != "date":
            raise UserError(f"{arguments.call.function} needs a column of dates. Set the column's type to Date.")
        return formula.node(op, [dates], arguments.span)

    return build


def _define_reduction(name: str, summary: str, example: str, function: np.ufunc, neutral: float) -> FunctionSpec:
    build, labels = _reduction(function, neutral), "Values, Axis or table, Condition"
    return define_function(f"{name}(x, over=, where=)", TOPIC, summary, example, build, labels)


AXIS_FUNCTIONS = (
    _define_reduction("sum", "Adds along an axis or down a table.", "sum(regions.area)", np.add, 0),
    _define_reduction("mean", "The average along an axis, within each scenario.", "mean(regions.area)", np.add, 0),
    _define_reduction("product", "Multiplies along an axis.", "product(1.01, over=year)", np.multiply, 1),
    _define_reduction("lowest", "The least value along an axis.", "lowest(regions.area)", np.minimum, _LARGEST),
    _define_reduction("highest", "The greatest value along an axis.", "highest(regions.area)", np.maximum, -_LARGEST),
    define_function(
        "cumulative(x, over=, where=, *, by=)",
        TOPIC,
        "The running total along an axis or down a table. With by=, the total of all rows whose by is no greater.",
        "cumulative(100, over=year)",
        _cumulative,
        "Values, Axis or table, Condition, Values that give the order",
    ),
    define_function(
        "in_order(x, over=, gap=0, *, where=)",
        TOPIC,
        "1 if each value along an axis or down a table is at least gap above the one before. As an observation, it "
        "puts events in order.",
        "in_order(regions.area)",
        _in_order,
        "Values, Axis or table, Least rise from one to the next, Rows to put in order",
    ),
    define_function(
        "width(axis)", TOPIC, "How many years, or units, each position stands for.", "width(year)", _width, "Axis"
    ),
    define_function(
        'interpolate(x, date: value, …, *, method="linear")',
        TOPIC,
        'A line through dated values, level beyond the ends. The method may also be "exponential" or "step".',
        "interpolate(year, 14 CE: 45M, 164 CE: 60M)",
        _interpolate,
        "Where to read it, Method",
        open_ended=True,
    ),
    define_function(
        'lookup(x, from, to, method="linear", *, outside=, where=)',
        TOPIC,
        'As interpolate, with the points in two columns of a table. Beyond it, outside= gives a value or "hold".',
        "lookup(25, life.age, life.survivors)",
        _lookup,
        "Where to read it, Column to look in, Column to read from, Method, What holds beyond the table, Rows to use",
    ),
    define_function(
        "evolve(axis, first, next)",
        TOPIC,
        "A stock carried along an axis: first at the start, next at each later position.",
        "evolve(year, 100, previous(stock) * 1.01)",
        _evolve,
        "Axis, Value at the start, Value at each later position",
    ),
    define_function(
        "previous(x, steps=1, before=, over=)",
        TOPIC,
        "The value so many positions earlier. It is the only way in which a variable can depend on itself.",
        "previous(stock, steps=25, before=0)",
        _previous,
        "Value, Positions back, Value before the axis begins, Axis",
    ),
    define_function(
        "earliest(dates)", TOPIC, "The first year of each date.", "earliest(finds.dating)", _date_end(FIRST), "Dates"
    ),
    define_function(
        "latest(dates)", TOPIC, "The last year of each date.", "latest(finds.dating)", _date_end(LAST), "Dates"
    ),
)
