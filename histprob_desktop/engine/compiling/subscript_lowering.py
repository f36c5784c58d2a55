"""Lowers subscripts such as `x[212 CE]`, `x["Italy"]` and `provinces.rate[cities.province]`."""

from itertools import islice, permutations

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.symbol_table import unknown_name_error
from histprob_desktop.engine.graph.axis_ops import Take
from histprob_desktop.engine.graph.elementwise_ops import Apply, quoted
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Node, axes_without, union_axes
from histprob_desktop.language.number_formatting import year_text
from histprob_desktop.language.number_literals import ERAS
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.syntax_tree import Argument, Expr, Number, Subscript, Text, normalise_name
from histprob_desktop.problems import Fix, UserError


def lower_subscript(formula: FormulaCompiler, expr: Subscript) -> Node:
    if formula.siblings and expr in formula.siblings:
        return formula.siblings[expr]
    node = formula.value(expr.operand)
    name = formula.source(expr.operand.span)
    if len(expr.keys) > len(node.axes):
        lies = f"lies only over {' and '.join(axis.name for axis in node.axes)}" if node.axes else "is a single value"
        raise UserError(f"{name} {lies}, so there is nothing more to pick from. Remove what is in the square brackets.")
    items = [key.value if isinstance(key, Argument) else key for key in expr.keys]
    keys = [formula.value(item) for item in items]
    options = [
        _candidates(formula, _axes_meant(formula, node, name, stated), name, key, item)
        for key, item, stated in zip(keys, items, expr.keys, strict=True)
    ]
    fitting = (
        axes
        for axes in permutations([axis for axis in node.axes if any(axis in each for each in options)], len(keys))
        if all(axis in each for axis, each in zip(axes, options, strict=True))
    )
    readings = list(islice(fitting, 6))
    if not readings:
        raise UserError(f"Two of these pick along the same axis of {name}. Give one position for each axis.")
    alike = len(keys) == len(node.axes) and (len(set(items)) == 1 or not formula.site.place)
    # A chart's target lists its positions in the order of the axes.
    if len(readings) > 1 and not alike:
        raise _which_axis(formula, expr, items, readings)
    pairs = [(axis, key, options[i][axis]) for i, (axis, key) in enumerate(zip(readings[0], keys, strict=True))]
    # Single positions first, since an index that varies may bring back an axis that another key picks along.
    for axis, key, index in sorted(pairs, key=lambda each: bool(each[1].axes)):
        if not key.random and not key.axes and not index.undefined:
            node = formula.at(node, axis, int(index.value), expr.span)
        elif key.random and node.kind in ("text", "date"):
            raise UserError("Text and dates can be picked only at fixed positions.")
        else:
            node = formula.node(
                Take(axis), [node, index], expr.span, union_axes(axes_without(node.axes, [axis]), key.axes), node.kind
            )
    return node


def _axes_meant(formula: FormulaCompiler, node: Node, name: str, key: Expr) -> Axes:
    """Returns the axis that a key such as `age: 5` names, and for any other key all of the node's."""
    if not isinstance(key, Argument) or key.key is None:
        return node.axes
    axes = formula.axes(key.key)
    if len(axes) > 1 or axes[0] not in node.axes:
        raise UserError(f"{name} does not lie over {formula.source(key.key.span)}. Name one of its axes.", key.key.span)
    return axes


def _which_axis(formula: FormulaCompiler, expr: Subscript, items: list[Expr], readings: list[Axes]) -> UserError:
    inner = formula.text.index("[", expr.operand.span[1]) + 1, expr.span[1] - 1
    texts = [
        ", ".join(f"{axis.name}: {formula.source(item.span)}" for axis, item in zip(axes, items, strict=True))
        for axes in readings
    ]
    name = formula.source(expr.operand.span)
    message = f"This could pick along more than one axis of {name}. Name the axis, as in {name}[{texts[0]}]."
    return UserError(message, expr.span, [Fix(text, text, inner) for text in texts])


def literal_row(axis: ArrayAxis, key: Expr) -> int:
    """Returns the row of a table that a key in quotes, or a number, names."""
    text = key.value.strip() if isinstance(key, Text) else f"{key.value:.15g}" if isinstance(key, Number) else None
    if text is None:
        raise UserError(f"Name the row itself here, as in [{axis.dimension.literal(0)}].", key.span)
    rows = axis.rows or {label: row for row, label in enumerate(axis.dimension.labels)}
    if normalise_name(text) not in rows:
        problem = f"{axis.name} has no row called “{text}”."
        raise unknown_name_error(
            text, axis.dimension.labels, key.span, problem, "Check the key.", text=axis.dimension.keyed
        )
    return rows[normalise_name(text)]


def _candidates(formula: FormulaCompiler, over: Axes, name: str, key: Node, expr: Expr) -> dict[ArrayAxis, Node]:
    """Returns the axes of `over` that `key` can index, each with the positions that it means."""
    if key.kind == "text":
        return _rows_named(formula, over, name, key, expr)
    formula.numeric(key, expr.span)
    dated = isinstance(expr, Number) and expr.suffix in ERAS
    axes = [axis for axis in over if axis.dimension.calendar] if dated else []
    axes = axes or [axis for axis in over if not axis.rows or next(iter(axis.rows)).isdecimal()] or list(over)
    # An index built from an axis, as in x[year - 10], is along that axis.
    axes = [axis for axis in axes if axis in key.axes and axis.dimension.positions is not None] or axes
    indices = {axis: formula.node(_locator(axis), [key], expr.span) for axis in axes}
    if key.random or key.undefined:
        return indices
    found = {axis: index for axis, index in indices.items() if not index.undefined}
    if not found and not key.axes:
        value = float(key.value)
        raise UserError(_missing(axes[0]).format(year_text(value) if dated else quoted(value)), expr.span)
    return found or indices


def _rows_named(formula: FormulaCompiler, over: Axes, name: str, key: Node, expr: Expr) -> dict[ArrayAxis, Node]:
    tables = [axis for axis in over if axis.dimension.keyed]
    if not tables:
        raise UserError(
            f"{name} does not lie over a table that has a key. Choose the table's key column first.", expr.span
        )
    wanted = key.value.ravel().tolist()
    missing = {axis: set(wanted) - axis.rows.keys() - ({""} if key.axes else set()) for axis in tables}
    axis = min(tables, key=lambda axis: len(missing[axis]))
    if missing[axis]:
        row = next(row for row, text in enumerate(wanted) if text in missing[axis])
        spelt = (
            expr.value if isinstance(expr, Text) else key.op.texts[row] if isinstance(key.op, Cells) else wanted[row]
        )
        problem = f"{axis.name} has no row called “{spelt}”."
        if key.axes:
            raise UserError(
                f"{problem} Row {row + 1} of {formula.source(expr.span)} names it: correct that, or add the row."
            )
        raise unknown_name_error(spelt, axis.dimension.labels, expr.span, problem, "Check the spelling.", text=True)
    indices = {axis: formula.node(_RowOf(axis), [key], expr.span) for axis in tables if not missing[axis]}
    for index in indices.values():
        index.gaps = np.isnan(index.value) if index.undefined else None
    return indices


class _RowOf(Apply):
    swallows_nan = False

    def __init__(self, axis: ArrayAxis) -> None:
        def rows(texts: NDArray) -> NDArray:
            return np.array([axis.rows.get(text, np.nan) for text in texts.ravel()], float).reshape(texts.shape)

        cause = f"A cell that should name a row of {axis.name} is empty. Leave its row out with where=known(…)."
        super().__init__(f"row {hash(tuple(axis.rows))}", rows, cause)


def _missing(axis: ArrayAxis) -> str:
    labels = axis.dimension.labels
    if axis.dimension.keyed:
        return f"{axis.name} has no row called {{0}}. Pick a row by its key, in quotes."
    ends = ", ".join(axis.dimension.literal(index) for index in range(min(2, len(labels))))
    return f"{axis.name} has no position {{0}}. Pick one of {ends} … {axis.dimension.literal(len(labels) - 1)}."


def _locator(axis: ArrayAxis) -> Apply:
    """Returns an op that maps numbers to positions: on an axis, among a table's numeric keys, or as row numbers."""
    dimension = axis.dimension
    if dimension.keyed:
        known = np.array([np.inf if (key := read_number(label)) is None else key for label in dimension.labels])
    else:
        known = np.arange(1.0, axis.size + 1) if dimension.positions is None else dimension.positions
    order = np.argsort(known, kind="stable")
    ranked = known[order]
    slack = 1e-9 * (1 if dimension.widths is None else dimension.widths[0])

    def locate(value: NDArray) -> NDArray:
        nearest = np.minimum(np.searchsorted(ranked, value - slack), len(ranked) - 1)
        return np.where(np.abs(ranked[nearest] - value) <= slack, order[nearest], np.nan)

    return Apply(f"locate {hash(known.tobytes())}", locate, _missing(axis), unchecked=True)
