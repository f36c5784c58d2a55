"""Defines `known` and `fill`, and lowers `where=`, in which a test on an empty cell is false."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.empty_cell_remedies import gap_fixes
from histprob_desktop.engine.graph.elementwise_ops import TESTS, Constant
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, gaps_of
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.plan import Target
from histprob_desktop.language.number_formatting import count_text, list_text
from histprob_desktop.language.syntax_tree import Expr
from histprob_desktop.problems import UserError

TOPIC = "Axes and tables"
_MOST_LISTED = 12
_LEFT_OUT = "Left out of {table}: {rows}."
Mask = NDArray[np.bool_]


class Known(Constant):
    """Is 1 where a value is not missing. It remembers the value, so that a notice can name its columns."""

    def __init__(self, known: Mask, subject: Node) -> None:
        super().__init__(known.astype(np.float64))
        self.subject = subject


def known(formula: FormulaCompiler, node: Node) -> Node:
    missing = np.asarray(node.value == "") if node.kind == "text" and not node.random else gaps_of(node)
    axes = tuple(axis for axis in node.axes if axis.dimension.positions is None or _varies(missing, axis))
    return formula.node(Known(np.asarray(~missing), node), (), None, axes, "event")


def _varies(mask: NDArray, axis: ArrayAxis) -> bool:
    return mask.ndim >= -axis.slot and mask.shape[axis.slot] > 1


def rows_of(mask: NDArray, table: ArrayAxis) -> Mask:
    """Returns for each row of the table whether `mask`, which is laid out as a value, holds anywhere in it."""
    by_row = np.moveaxis(table.spread(np.asarray(mask)), table.slot, 0).reshape(table.size, -1)
    return np.asarray(by_row.any(axis=1))


def rows_text(rows: Mask, which: str) -> str:
    """Counts and lists some rows, as in "3 rows undated (rows 2–3, 7)"."""
    ends = np.flatnonzero(np.diff(np.concatenate([[0], rows, [0]]))).reshape(-1, 2)
    runs = [f"{start + 1}–{stop}" if stop - start > 1 else str(stop) for start, stop in ends[:_MOST_LISTED]]
    count, more = int(rows.sum()), ", …" * (len(ends) > len(runs))
    return f"{count_text(count, 'row')} {which} (row{'s' * (count > 1)} {', '.join(runs)}{more})"


def _gap_rows(formula: FormulaCompiler, node: Node, missing: NDArray) -> tuple[str, str, list[str]] | None:
    """Returns the table in which `node` has the gaps `missing`, those rows in words, and the columns to blame."""
    table = next((axis for axis in node.axes if axis.dimension.positions is None), None)
    if table is None or not missing.any():
        return None
    sources = topological_order([node], lambda each: [n for n in each.inputs if n.gaps is not None])
    columns = sorted({each.op.name for each in sources if isinstance(each.op, Cells)})
    blamed = list_text([formula.called(name) for name in columns or [table.name]])
    return formula.called(table.name), rows_text(rows_of(missing, table), f"with an empty cell in {blamed}"), columns


def notice_gaps(formula: FormulaCompiler, node: Node, missing: NDArray, message: str, expr: Expr) -> None:
    """Gives a notice if `missing` holds anywhere. `message` has places for the {table} and the {rows}."""
    if found := _gap_rows(formula, node, missing):
        text = message.format(table=found[0], rows=found[1])
        if all(text != each.message for each in formula.notices):
            formula.notice(text, expr.span)


def lower_where(formula: FormulaCompiler, expr: Expr) -> Node:
    """Returns 1 where the condition holds and 0 elsewhere, and gives a notice of rows that empty cells leave out."""
    condition = formula.number(expr)
    kept, message = _decided(formula, condition, True), _LEFT_OUT
    dropped = np.asarray(True) if kept.random else kept.value == 0
    if condition.gaps is not None:
        refused = _decided(formula, condition, False)
        unsure = dropped if refused.random else dropped & (refused.value == 0)
        notice_gaps(formula, condition, condition.gaps & unsure, message, expr)
    for test in topological_order([condition], lambda each: each.inputs if each.op is TESTS["and"] else ()):
        if isinstance(test.op, Known):
            notice_gaps(formula, test.op.subject, test.value == 0, message, expr)
    return kept


def _decided(formula: FormulaCompiler, test: Node, truth: bool) -> Node:
    """Returns 1 where `test` is `truth` whatever the empty cells might hold (Kleene's three-valued logic)."""
    if test.gaps is not None and test.op is TESTS["not"]:
        return _decided(formula, test.inputs[0], not truth)
    if test.gaps is not None and test.op in (TESTS["and"], TESTS["or"]):
        both = (test.op is TESTS["and"]) == truth
        return formula.operate("and" if both else "or", *(_decided(formula, each, truth) for each in test.inputs))
    outcome = formula.operate("!=" if truth else "==", test, formula.constant(0))
    # A test that no row can take, such as a comparison with one empty cell, is a mistake, and stays undefined.
    if test.gaps is None or test.gaps.all():
        return outcome
    return formula.choose(known(formula, test), outcome, formula.constant(0))


def with_blank_rows(formula: FormulaCompiler, target: Target) -> Target:
    """Lets a column, or a variable for each row, have figures in the rows that no empty cell spoils."""
    node = target.node
    blank = formula.operate("not", known(formula, node))
    filled = formula.choose(blank, formula.constant(0), node)
    filled.kind, filled.moments = node.kind, node.moments
    if target.formula and (found := _gap_rows(formula, node, gaps_of(node))):
        fixes = gap_fixes(target, found[2][0], formula.compiler.plan.target(found[2][0]).node) if found[2] else ()
        formula.notice(f"It has no value in {found[1]}.", None, fixes)
    return replace(target, filled=replace(target, node=filled, blank=blank))


def _known(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    return known(formula, formula.value(arguments["cells"]))


def _fill(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    cells, earlier = formula.value(arguments["cells"]), len(formula.notices)
    value = formula.value(arguments["value"])
    if found := _gap_rows(formula, cells, gaps_of(cells)):
        # A value that is made from the known rows leaves the others out only in order to fill them.
        left_out = _LEFT_OUT.format(table=found[0], rows=found[1])
        formula.notices[earlier:] = [each for each in formula.notices[earlier:] if each.message != left_out]
    kinds = {"number" if node.kind == "event" else node.kind for node in (cells, value)}
    if len(kinds) > 1:
        raise UserError(
            "fill needs a value of the cells' own kind: a number for numbers, text in quotes for text, and another "
            "column of dates for dates.",
            arguments["value"].span,
        )
    present = known(formula, cells)
    shared = value.random and not all(axis in value.axes for axis in present.axes)
    how = "all with the same draw" if shared else "each with its own draw" if value.random else "with no uncertainty"
    notice_gaps(
        formula, cells, (present.value == 0) & ~gaps_of(value), f"Filled in {{table}}, {how}: {{rows}}.", arguments.call
    )
    return formula.choose(present, cells, value, arguments.span)


GAP_FUNCTIONS = (
    define_function(
        "known(cells)",
        TOPIC,
        "1 where a cell is not empty, and 0 where it is.",
        "sum(regions.area, where=known(regions.area))",
        _known,
        "Column",
    ),
    define_function(
        "fill(cells, value)",
        TOPIC,
        "The cell, or the value where it is empty. The value may be a belief, with each= for a fresh draw in each row.",
        "fill(regions.area, uniform(100, 500, each=regions))",
        _fill,
        "Column, Value for empty cells",
    ),
)
