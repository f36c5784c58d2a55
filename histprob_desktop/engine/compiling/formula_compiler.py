"""Holds the state of lowering one formula, and the helpers with which functions build their nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.engine.compiling.lowering_context import Context
from histprob_desktop.engine.graph.axis_ops import At
from histprob_desktop.engine.graph.elementwise_ops import ARITHMETIC, TESTS, Choose, Constant
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Kind, Node, Op, Site, axes_without
from histprob_desktop.engine.graph.random_streams import Stream
from histprob_desktop.engine.plan import Belief, BlockedError
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.syntax_tree import (
    Expr,
    Group,
    Name,
    Subscript,
    normalise_name,
)
from histprob_desktop.problems import Fix, Problem, Span, UserError

MAX_CELLS = 20_000_000
MAX_UNCERTAIN_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class Lowered(Expr):
    """Stands in a tree for a value that is already compiled."""

    node: Node


@dataclass(frozen=True)
class CellRow:
    """Locates a cell's formula. With no `index`, it stands in many rows and is lowered for all at once."""

    axis: ArrayAxis
    index: int | None = None


class FormulaCompiler:
    """Lowers one formula, and collects its beliefs and notices."""

    def __init__(self, compiler: Context, owner: str, site: Site, text: str, row: CellRow | None = None) -> None:
        self.compiler, self.owner, self.site, self.text, self.row = compiler, owner, site, text, row
        self.root: Expr = Expr()
        self.scores: Node | None = None
        """Correlated normal scores, if the formula is a belief that a correlation names."""
        self.lenient = False
        """While the axes of a cycle are still unknown, a part with a mistake counts as 1."""
        self.branches = 0
        """How many branches of `if` lie around what is being compiled."""
        self.siblings: dict[Subscript, Node] = {}
        """In a cell, the other cells of its own column that it names."""
        self.looking_back: dict[tuple[Node, bytes], Node] = {}
        """A recurrence tends to repeat `previous(x)`, and each one is a step at every position."""
        self.beliefs: list[Belief] = []
        self.notices: list[Problem] = []
        self.work = 0
        """The most values that one step has in a scenario."""
        self._calls = 0

    def compile(self, tree: Expr | None = None) -> Node:
        self.root = tree or parse_checked(self.text)
        return self.in_row(self.value(self.root))

    def in_row(self, node: Node) -> Node:
        """Returns this row's element of a node that lies over the cell's own table, and any other node as it is."""
        if self.row is None or self.row.index is None or self.row.axis not in node.axes:
            return node
        return self.at(node, self.row.axis, self.row.index)

    def at(self, node: Node, axis: ArrayAxis, index: int, span: Span | None = None) -> Node:
        picked = self.node(At(axis, index), [node], span, axes_without(node.axes, [axis]), node.kind)
        picked.moments = axis.at(node.moments, index)
        return picked

    def next_stream(self) -> Stream:
        """Returns the next call's stream. Calls are numbered in the order of the text, outermost first."""
        self._calls += 1
        return (*self.site.stream, self._calls - 1)

    def called(self, name: str) -> str:
        """Returns how a notice calls a table, a column or an axis: by its label, if it has one."""
        definition = self.compiler.names.definitions.get(normalise_name(name))
        return f"“{isolated(label)}”" if definition and (label := definition.item.label.strip()) else name

    def notice(self, message: str, span: Span | None, fixes: tuple[Fix, ...] = ()) -> None:
        self.notices.append(Problem("notice", self.site.where, message, self.site.place, span, fixes))

    def node(
        self, op: Op, inputs: Sequence[Node], span: Span | None = None, axes: Axes | None = None, kind: Kind = "number"
    ) -> Node:
        node = Node(op, inputs, self.site, span, axes, kind)
        if node.cells > (limit := MAX_UNCERTAIN_CELLS if node.random else MAX_CELLS):
            sizes = " × ".join(f"{axis.size:,} of {axis.name}" for axis in node.axes)
            raise UserError(
                f"This has {node.cells:,} values in each scenario ({sizes}), and the most that can be run is "
                f"{limit:,}. Use a longer step or fewer rows, or sum over one axis first.",
                span,
            )
        self.work = max(self.work, op.work, node.cells if node.random else 0)
        if not node.random:
            node.fold_constant()
        return node

    def constant(self, value: Any, axis: ArrayAxis | None = None, kind: Kind = "number") -> Node:
        """Returns a node with one value, or one for each position of `axis`."""
        array = np.asarray(value, dtype=object if kind == "text" else np.float64)
        if axis is None and isinstance(value, float | int) and isfinite(value):
            # Most nodes of a model are single numbers, which need no digest of their own and no check.
            node = Node(Constant(array, float(value)), (), self.site, None, (), kind)
            node.value = array
            return node
        return self.node(Constant(axis.lay(array) if axis else array), (), None, (axis,) if axis else (), kind)

    def operate(self, operator: str, *inputs: Node, span: Span | None = None) -> Node:
        if operator in TESTS:
            return self.node(TESTS[operator], inputs, span, kind="event")
        return self.node(ARITHMETIC[operator], inputs, span)

    def choose(self, condition: Node, yes: Node, no: Node, span: Span | None = None) -> Node:
        return self.node(Choose(), [condition, yes, no], span, kind=yes.kind if yes.kind == no.kind else "number")

    def number(self, expr: Expr) -> Node:
        return self.numeric(self.value(expr), expr.span)

    def numeric(self, node: Node, span: Span) -> Node:
        if node.kind == "text":
            remedy = 'Compare it, as in t.region == "Italy", or make its column one of numbers.'
            raise UserError(f"{self.source(span)} is text, and a number is needed here. {remedy}", span)
        if node.kind == "date":
            text = self.source(span)
            raise UserError(f"A date is a span of years. Use earliest({text}) or latest({text}).", span)
        return node

    def fixed(self, expr: Expr, what: str) -> float:
        node = self.in_row(self.number(expr))
        if node.random or node.axes or node.undefined:
            raise UserError(f"{what} must be one fixed number.", expr.span)
        return float(node.value)

    def source(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def axes(self, expr: Expr, present: Axes = ()) -> Axes:
        """Returns the axes and tables named by `over=` or `each=`. Groups can be named if they are `present`."""
        found = []
        for item in expr.items if isinstance(expr, Group) else (expr,):
            groups = self.compiler.groups.get(normalise_name(" ".join(self.source(item.span).split())))
            if groups and groups in present:
                found.append(groups)
                continue
            definition = self.compiler.names.resolve(item) if isinstance(item, Name) and not item.member else None
            if definition is None or definition.place[0] not in ("axes", "tables"):
                raise UserError(
                    f"The name of an axis or a table is needed here, not {self.source(item.span)}.", item.span
                )
            found.append(self.compiler.axis_of(definition, item.span))
        return tuple(sorted(set(found), key=lambda axis: axis.slot))

    def ordered_axis(self, expr: Expr) -> ArrayAxis:
        axes = self.axes(expr)
        if len(axes) > 1 or axes[0].dimension.positions is None:
            raise UserError("One axis whose positions are in order, such as years, is needed here.", expr.span)
        return axes[0]

    def value(self, expr: Expr) -> Node:
        try:
            return self.compiler.lower_expression(self, expr)
        except UserError as error:
            if self.lenient and not isinstance(error, BlockedError):
                return self.constant(1)
            error.span = error.span or expr.span
            raise
