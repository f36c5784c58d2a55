"""Makes an axis of the distinct values in a column, for `by=`."""

import numpy as np

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.graph.find_year_draws import Indices
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import ArrayAxis, gaps_of
from histprob_desktop.engine.result_types import Dimension
from histprob_desktop.language.syntax_tree import Expr, Name, normalise_name
from histprob_desktop.problems import UserError

MAX_GROUPS = 2000
EMPTY = "(empty)"


def lower_groups(formula: FormulaCompiler, expr: Expr, table: ArrayAxis) -> tuple[ArrayAxis, Indices]:
    """Returns the axis of groups, in alphabetical or rising order, and the group of each of the table's rows."""
    node, name = formula.value(expr), " ".join(formula.source(expr.span).split())
    broken = node.undefined and (np.isnan(node.value) & ~gaps_of(node)).any()
    if node.random or node.axes != (table,) or node.kind == "date" or broken:
        raise UserError(f"by= needs a column of {table.name} that holds text or plain numbers.", expr.span)
    values = table.spread(node.value).ravel()
    if node.kind == "text":
        keys = values.tolist()
        spelt = dict(sorted(set(zip(keys, node.op.texts if isinstance(node.op, Cells) else keys, strict=True)))[::-1])
        order = {key: at for at, key in enumerate(sorted(spelt, key=lambda key: (not key, key)))}
        labels, groups = [spelt[key].strip() or EMPTY for key in order], np.array([order[key] for key in keys])
    else:
        numbers, groups = np.unique(values, return_inverse=True)
        words = {0: "no", 1: "yes"} if node.kind == "event" else {}
        labels = [EMPTY if np.isnan(each) else words.get(each, f"{each:.15g}") for each in numbers]
    if len(labels) > MAX_GROUPS:
        raise UserError(
            f"{name} has {len(labels):,} different values, and by= takes up to {MAX_GROUPS:,}. Choose a column of "
            "kinds or regions, in which values repeat.",
            expr.span,
        )
    rows, known = {normalise_name(label): at for at, label in enumerate(labels)}, formula.compiler.groups
    # Counts that are split into the same groups share an axis, so that they line up.
    axis = next((each for each in list(known.values()) if list(each.rows) == list(rows)), None)
    if axis is None:
        title = (expr.member or expr.name).replace("_", " ") if isinstance(expr, Name) else name
        dimension = Dimension(name, labels, keyed=True, title=title, groups=True)
        axis = ArrayAxis(dimension, formula.compiler.names.spare_slot(), rows)
    known[normalise_name(name)] = axis
    return axis, groups
