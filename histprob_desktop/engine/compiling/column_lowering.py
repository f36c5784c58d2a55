"""Lowers a table's column to one node."""

from dataclasses import replace

import numpy as np

from histprob_desktop.engine.compiling.column_cell_classification import CellBatch, ColumnContents, column_contents
from histprob_desktop.engine.compiling.formula_compiler import CellRow, FormulaCompiler, Lowered
from histprob_desktop.engine.compiling.plan_builder import Compiler
from histprob_desktop.engine.compiling.subscript_lowering import literal_row
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.graph.axis_ops import Assemble
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import ArrayAxis, Kind, Node, Site, union_axes
from histprob_desktop.engine.graph.random_ops import Quantile
from histprob_desktop.engine.graph.traversal import strongly_connected_components, topological_order
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.syntax_tree import Call, Expr, Name, Subscript, Text
from histprob_desktop.problems import UserError

MAX_SINGLE_CELLS = 20_000


def compile_column(compiler: Compiler, column: Definition) -> Node:
    found, axis = column_contents(column, compiler.document.dating), compiler.axis_of(column, None)
    if found.ranges:
        # One problem serves for all of a column's ranges, since one answer settles them all.
        error = UserError(
            f"Its column has ranges, such as “{found.texts[found.ranges[0]].strip()}”, in {len(found.ranges):,} rows. "
            "Click one in the Tables tab, and say under the table what kind of limits they are. Or write a belief in "
            "each cell."
        )
        compiler.refuse(column.cell(found.ranges[0]), error)
    formula = FormulaCompiler(compiler, column.name, Site(column.name, column.place), "")
    kind: Kind = "number" if column.item.type == "formula" else column.item.type
    literals = Cells(found.values, found.key, column.name, axis, found.texts, found.unread)
    node = formula.node(literals, (), None, (axis,), kind)
    node.gaps = literals.empty()
    named = (*found.singles, *compiler.correlations.rows_named(column))
    singles = {row for row in named if kind != "number" or not np.isnan(found.values[row])}
    for batch in found.batches:
        members = np.zeros(axis.size)
        members[batch.rows] = 1
        try:
            node = formula.choose(formula.constant(members, axis), _batch(compiler, column, found, batch), node)
            node.moments = np.where(axis.lay(members), *(each.moments for each in node.inputs[1:]))
        except UserError:
            singles.update(batch.rows)
    if len(singles) > MAX_SINGLE_CELLS:
        raise UserError(
            f"It has more than {MAX_SINGLE_CELLS:,} different formulas or fitted beliefs, or a mistake in one that "
            "is repeated so often. Put the numbers in columns of their own, and write one variable that uses them."
        )
    rows = sorted(singles)
    formulas = {
        r: FormulaCompiler(compiler, column.name, column.cell(r), found.texts[r], CellRow(axis, r)) for r in rows
    }
    cells = _cells(compiler, column, formula, node, formulas)
    if not cells:
        return node
    node = formula.node(Assemble(axis, rows), [node, *cells], None, union_axes(*(cell.axes for cell in (node, *cells))))
    node.moments = node.op.compute(*(each.moments for each in node.inputs))
    return node


def _cells(
    compiler: Compiler, column: Definition, whole: FormulaCompiler, rest: Node, formulas: dict[int, FormulaCompiler]
) -> list[Node]:
    """Lowers each cell after the cells of the same column that it names. `rest` holds the other rows."""
    axis = compiler.axis_of(column, None)
    named = {row: picks for row, formula in formulas.items() if (picks := _sibling_references(column, axis, formula))}
    plain = [row for row in formulas if row not in named]
    cells = dict(zip(plain, compiler.compile_all([formulas[row] for row in plain]), strict=True))
    for row, *others in strongly_connected_components(
        named, lambda row: (each for each in named[row].values() if each in named)
    ):
        if others or row in named[row].values():
            listed = " and ".join(formulas[each].site.where for each in sorted([row, *others])[:8])
            circle = "depend on each other in a circle" if others else "depends on itself"
            raise UserError(f"{listed} {circle}. Give one of these cells a value of its own.")
        formulas[row].siblings = {pick: cells.get(at) or whole.at(rest, axis, at) for pick, at in named[row].items()}
        cells[row] = compiler.compile_all([formulas[row]])[0]
    return [cells[row] for row in formulas]


def _sibling_references(column: Definition, axis: ArrayAxis, cell: FormulaCompiler) -> dict[Subscript, int]:
    picks = [
        expr
        for expr in (parts_of(cell.text) if "[" in cell.text else ())
        if isinstance(expr, Subscript)
        and isinstance(expr.operand, Name)
        and len(expr.keys) == 1
        and cell.compiler.names.resolve(expr.operand) is column
    ]
    try:
        return {pick: literal_row(axis, pick.keys[0]) for pick in picks}
    except UserError as error:
        cell.compiler.refuse(cell.site, error)


class _BatchCompiler(FormulaCompiler):
    """Lowers one formula for many rows at once, which is valid only if each row keeps to its own draws."""

    def compile(self, tree: Expr | None = None) -> Node:
        assert self.row is not None
        node, axis = super().compile(tree), self.row.axis
        drawn = {source for belief in self.beliefs for source in belief.sources}
        mixed = any(axis not in source.axes for source in drawn)
        for each in topological_order([node], lambda each: each.inputs if each.site is self.site else ()):
            if not drawn.isdisjoint(each.inputs):
                drawn.add(each)
                mixed = mixed or (axis in each.op.mixed_axes and not isinstance(each.op, Quantile))
        if mixed:
            raise UserError("These cells must be compiled one by one.")
        return node


def _batch(compiler: Compiler, column: Definition, found: ColumnContents, batch: CellBatch) -> Node:
    """Returns the batch's formula, lowered for every row of the table."""
    axis, first = compiler.axis_of(column, None), column.cell(batch.rows[0])
    site = Site(column.name, first.place, (*column.stream, batch.rows[0]))
    formula = _BatchCompiler(compiler, column.name, site, found.texts[batch.rows[0]], CellRow(axis))
    tree = parse(formula.text)
    if batch.numbers is not None:
        assert isinstance(tree, Call)
        numbers = np.tile(batch.numbers[0], (axis.size, 1))
        numbers[batch.rows] = batch.numbers
        columns = iter(numbers.T)
        arguments = (
            argument
            if isinstance(argument.value, Text)
            else replace(argument, value=Lowered(formula.constant(next(columns), axis), span=argument.value.span))
            for argument in tree.arguments
        )
        tree = replace(tree, arguments=tuple(arguments))
    return compiler.compile(formula, tree)
