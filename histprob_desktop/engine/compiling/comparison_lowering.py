"""Lowers comparisons of numbers and of text. Text is normalised when it is read."""

from collections.abc import Sequence

import numpy as np

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.symbol_table import unknown_name_error
from histprob_desktop.engine.graph.axis_ops import At, Take
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import Node, Op
from histprob_desktop.language.syntax_tree import Expr, Text
from histprob_desktop.problems import UserError


class TextEquals(Op):
    """Tests two texts for equality, or for inequality."""

    def __init__(self, wanted: bool) -> None:
        self.key = self._wanted = wanted

    def compute(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return (np.asarray(left == right) == self._wanted).astype(np.float64)

    def mask_nonfinite(self, result: np.ndarray, values: Sequence[np.ndarray]) -> tuple[np.ndarray, bool]:
        return result, False


def _whole_column(node: Node) -> Node:
    """Returns the whole column that `node` indexes, which tells a misspelling from a plain difference."""
    while isinstance(node.op, At | Take):
        node = node.inputs[0]
    return node


def compare(formula: FormulaCompiler, operator: str, nodes: Sequence[Node], exprs: Sequence[Expr]) -> Node:
    span = exprs[0].span[0], exprs[1].span[1]
    if not all(node.kind == "text" for node in nodes):
        numbers = (formula.numeric(node, expr.span) for node, expr in zip(nodes, exprs, strict=True))
        return formula.operate(operator, *numbers, span=span)
    if operator not in ("==", "!="):
        raise UserError("Text can be compared only with == or !=.", span)
    for literal, own, other, named in zip(exprs, nodes, map(_whole_column, nodes[::-1]), exprs[::-1], strict=True):
        if isinstance(literal, Text) and other.axes and not np.any(other.value == own.value):
            cells = other.op.texts if isinstance(other.op, Cells) else other.value.ravel()
            column = other.op.name if isinstance(other.op, Cells) else formula.source(named.span)
            problem = f"No cell of {column} says “{literal.value}”."
            raise unknown_name_error(literal.value, set(cells), literal.span, problem, "Check the spelling.", text=True)
    return formula.node(TextEquals(operator == "=="), nodes, span, kind="event")
