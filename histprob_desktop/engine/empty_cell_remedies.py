"""Writes the remedies for a formula that needs an empty cell: leave its row out, or fill it in one of two ways."""

import numpy as np

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.plan import Target
from histprob_desktop.language.number_formatting import literal, number_text
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.syntax_tree import Call, Expr, Name, children, normalise_name, walk
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.language.where_condition_insertion import condition_edits
from histprob_desktop.problems import Fix

_OVER_ROWS = {"sum", "mean", "product", "lowest", "highest", "cumulative", "resample", "tally", "in_use"}
_OVER_ROWS |= {"median", "quantile", "sd", "rank", "proportion", "gini", "top_share", "lorenz", "in_order"}
"""The functions that take where=."""


def gap_fixes(target: Target, name: str, node: Node) -> tuple[Fix, ...]:
    """Returns the remedies for the gaps in `node`, which is the column or variable `name` in the target's formula."""
    formula, table = target.formula, next((axis for axis in node.axes if axis.dimension.positions is None), None)
    if not formula or table is None or node.gaps is None or node.gaps.all():
        return ()
    if not (uses := _uses(parse(formula), normalise_name(name))):
        return ()
    calls = [expr for expr in parts_of(formula) if isinstance(expr, Call)]
    fixes, condition = [], f"known({name})"
    own = topological_order([target.node], lambda each: each.inputs if each.site.place == target.place else ())
    spans = {
        each.span for each in own if each.site.place == target.place and each.inputs and table in each.op.mixed_axes
    }
    # In a ratio of two sums, both must lose the same rows.
    if over_rows := [call for call in calls if call.span in spans and call.function in _OVER_ROWS]:
        edits = dict(edit for call in over_rows for edit in condition_edits(call, condition).items())
        fixes.append(Fix("Leave those rows out", replace_spans(formula, edits)))
    elif lookup := next((call for call in calls if call.function == "lookup" and uses[0] in walk(call)), None):
        fixes.append(Fix("Leave those rows out", replace_spans(formula, condition_edits(lookup, condition))))
    if node.kind != "date":
        counts = [each.value for call in calls for each in call.arguments if each.name == "count"]
        whole = any(use in walk(count) for use in uses for count in counts)
        fillers = {
            f"Fill each gap with a belief{_range_text(node)}": _belief(node, name, table.name, whole),
            "Fill each from the known rows at random": f"resample({name}, where={condition}, each={table.name})",
        }
        for label, filler in fillers.items():
            fixes.append(Fix(label, replace_spans(formula, {use.span: f"fill({name}, {filler})" for use in uses})))
    return tuple(fixes)


def _uses(expr: Expr, name: str) -> list[Name]:
    """Returns each mention of `name` that an empty cell can spoil."""
    if isinstance(expr, Name):
        return [expr] * (normalise_name(f"{expr.name}.{expr.member}" if expr.member else expr.name) == name)
    parts = children(expr)
    if isinstance(expr, Call):
        arguments = () if expr.function == "known" else expr.arguments[expr.function == "fill" :]
        parts = tuple(argument for argument in arguments if argument.name != "where")
    return [use for part in parts for use in _uses(part, name)]


def _range_text(node: Node) -> str:
    return "" if node.random else f" ({number_text(np.nanmin(node.value))} to {number_text(np.nanmax(node.value))})"


def _belief(node: Node, name: str, table: str, whole: bool) -> str:
    """Returns a belief that spans the known values, for the user to adjust."""
    if node.random:
        low, high = (f"{end}({name}, over={table}, where=known({name}))" for end in ("lowest", "highest"))
    else:
        low, high = literal(float(np.nanmin(node.value))), literal(float(np.nanmax(node.value)))
    return low if low == high else f"{'integers' if whole else 'uniform'}({low}, {high}, each={table})"
