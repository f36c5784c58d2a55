"""Reads the linear part of a plan's graph as inequalities between the values of its beliefs."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, inf, isfinite

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.parameterisation_match import bind
from histprob_desktop.engine.graph.axis_ops import Assemble, At, Reduce, Take
from histprob_desktop.engine.graph.elementwise_ops import NEGATE, Apply, Choose
from histprob_desktop.engine.graph.find_year_draws import YearInSpan
from histprob_desktop.engine.graph.nodes import Node, shape_of
from histprob_desktop.engine.graph.random_ops import Parametric, Quantile, Source, Variate
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.limits.linear_forms import Inequality, Linear, StatedLimit
from histprob_desktop.engine.plan import Plan
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Call

MAX_DATES = 5000
"""A value with more cells than this is left unread."""
_RANGES = ("uniform", "triangle", "pert", "trapezoid", "integers")
"""The families that can take every value from their least to their greatest."""


@dataclass(frozen=True, eq=False)
class Unknown:
    """One cell of a belief, or of some other random value that is not linear in beliefs."""

    node: Node
    cell: int
    low: float = -inf
    high: float = inf
    whole: bool = False
    exact: bool = False
    """Whether its limits and the inequalities are all that restricts it."""


class LinearSystem:
    """Holds the inequalities of a plan's observations, and writes any node as linear forms in the same unknowns."""

    def __init__(self, plan: Plan) -> None:
        self.unknowns: list[Unknown] = []
        self.inequalities: list[Inequality] = []
        self.phases: dict[Hashable, tuple[Linear, Linear]] = {}
        """The start and the end of each form, by its key, that lies between uncertain limits."""
        self.unread: list[Node] = []
        """The parts of observations that are not linear inequalities."""
        self._forms: dict[bytes, NDArray] = {}
        self._texts = {belief.node.key: belief.text for belief in plan.beliefs}
        for likelihood in plan.likelihoods:
            self._observe(likelihood.node, np.asarray(True), StatedLimit(likelihood.name, likelihood.place))

    def forms(self, node: Node) -> list[Linear]:
        """Returns the form of each of the node's cells, or none if there are too many."""
        return [] if node.cells > MAX_DATES else _flat(self._laid(node), node)

    def _laid(self, root: Node) -> NDArray:
        for node in topological_order([root], lambda node: () if node.key in self._forms else self._operands(node)):
            if node.key not in self._forms:
                self._forms[node.key] = np.asarray(self._read(node), dtype=object)
        return self._forms[root.key]

    def _operands(self, node: Node) -> tuple[Node, ...]:
        """Returns the inputs in which the node is linear, or between which it lies."""
        op, inputs = node.op, node.inputs
        if not node.random or node.loop or any(each.cells > MAX_DATES for each in inputs):
            return ()
        if isinstance(op, Parametric | YearInSpan):
            return _limits(node) if isinstance(op, YearInSpan) or isinstance(op.source, Variate) else ()
        if op is NEGATE or isinstance(op, At | Assemble) or (isinstance(op, Apply) and op.key in ("+", "-")):
            return inputs
        if isinstance(op, Choose):
            return () if inputs[0].random else inputs[1:]
        if isinstance(op, Take) or (isinstance(op, Apply) and op.key == "/"):
            return () if inputs[1].random or inputs[1].undefined or not _is_sound(node) else inputs[:1]
        if isinstance(op, Apply) and op.key == "*" and not all(each.random for each in inputs):
            return tuple(each for each in inputs if each.random)
        return ()

    def _read(self, node: Node) -> NDArray | Linear:
        op, inputs = node.op, node.inputs
        if not node.random:
            return np.frompyfunc(lambda value: Linear({}, float(value)), 1, 1)(node.value)
        forms = [self._forms[each.key] for each in self._operands(node)]
        if not forms or isinstance(op, Parametric | YearInSpan):
            return self._add_unknowns(node, forms)
        if isinstance(op, Choose):
            return np.where(inputs[0].value != 0, *forms)
        if isinstance(op, Assemble):
            # Assembling the places of the forms keeps the op's own arithmetic.
            ends = np.cumsum([each.size for each in forms])
            places = (np.arange(end - f.size, end).reshape(f.shape) for f, end in zip(forms, ends, strict=True))
            return np.concatenate([each.ravel() for each in forms])[op.compute(*places).astype(np.intp)]
        if isinstance(op, At | Take):
            return op.compute(forms[0], *(each.value for each in inputs[1:]))
        if op.key in ("+", "-"):
            return op.compute(*forms)
        factor = next((each.value for each in inputs if not each.random), np.asarray(-1.0))
        return forms[0] * (1 / factor if op.key == "/" else factor)

    def _add_unknowns(self, node: Node, limits: list[NDArray]) -> NDArray:
        op, first = node.op, len(self.unknowns)
        forms = [Linear({first + cell: 1.0}) for cell in range(node.cells)]
        family = _family(self._texts.get(node.key, "0"))
        whole, exact = family == "integers" or isinstance(op, YearInSpan), bool(limits)
        low, high = [-inf] * node.cells, [inf] * node.cells
        if isinstance(op, Source | Quantile) and op.fixed:
            low, high = (_flat(np.asarray(end), node) for end in op.fixed.distribution.support())
            # Correlated scores may be tied to each other exactly.
            exact = family in _RANGES and all(isinstance(each.op, Variate) for each in node.inputs)
        for cell, (start, end) in enumerate(zip(*(_flat(each, node) for each in limits), strict=True)):
            if start.terms or end.terms:
                statement = StatedLimit(node.site.where, node.site.place)
                self._require(forms[cell] - start, statement)
                self._require(end - forms[cell], statement)
                self.phases[forms[cell].key] = start, end
            elif start.constant <= end.constant:
                low[cell], high[cell] = start.constant, end.constant
        self.unknowns += [Unknown(node, cell, low[cell], high[cell], whole, exact) for cell in range(node.cells)]
        return np.array(forms, dtype=object).reshape(shape_of(node.axes, 1))

    def _observe(self, root: Node, kept: NDArray, statement: StatedLimit) -> None:
        """Adds the inequalities that a log likelihood or a condition implies, in the cells that are `kept`."""
        op, inputs = root.op, root.inputs
        if not root.random:
            return
        if root.loop or any(each.cells > MAX_DATES for each in inputs):
            self.unread.append(root)
        elif isinstance(op, Choose) and not inputs[0].random:
            self._observe(inputs[1], kept & (inputs[0].value != 0), statement)
            self._observe(inputs[2], kept & (inputs[0].value == 0), statement)
        elif (isinstance(op, Apply) and op.key in ("condition", "and")) or _holds_in_every_cell(root):
            for each in inputs:
                self._observe(each, kept, statement)
        elif isinstance(op, Apply) and op.key in ("<", "<=", ">", ">="):
            lesser, greater = inputs if op.key in ("<", "<=") else inputs[::-1]
            for low, high in self._cells(kept, lesser, greater):
                self._require(high - low, statement, strict=op.key in ("<", ">"))
        elif isinstance(op, Parametric) and (limits := _limits(root)):
            for value, start, end in self._cells(kept, inputs[0], *limits):
                self._require(value - start, statement)
                self._require(end - value, statement)
                self.phases[value.key] = start, end
        else:
            self.unread.append(root)

    def _cells(self, kept: NDArray, *nodes: Node) -> Iterator[tuple[Linear, ...]]:
        kept, *forms = np.broadcast_arrays(kept, *map(self._laid, nodes))
        return zip(*(each[kept] for each in forms), strict=True)

    def _require(self, form: Linear, statement: StatedLimit, strict: bool = False) -> None:
        if not isfinite(form.constant + sum(form.terms.values())):
            return
        known = all(unknown < len(self.unknowns) for unknown in form.terms)
        if known and all(self.unknowns[unknown].whole and factor % 1 == 0 for unknown, factor in form.terms.items()):
            form, strict = Linear(form.terms, ceil(form.constant) - 1 if strict else floor(form.constant)), False
        self.inequalities.append(Inequality(form, statement, strict))


def _flat(laid: NDArray, node: Node) -> list:
    return node.flat(laid)[:, 0].tolist()


def _is_sound(node: Node) -> bool:
    return isinstance(node.op, Take) or bool(np.all(node.inputs[1].value != 0))


def _holds_in_every_cell(node: Node) -> bool:
    """Returns whether the node sums log likelihoods, or is the least of some conditions."""
    if not isinstance(node.op, Reduce):
        return False
    return node.op.key == ("minimum" if node.inputs[0].kind == "event" else "add", node.op.mixed_axes)


def _family(text: str) -> str:
    call = parse(text)
    return call.function if isinstance(call, Call) else ""


def uniform_limits(node: Node) -> tuple[Node, ...]:
    """Returns the inputs that are the least and the greatest value of a uniform belief or measurement."""
    return _limits(node) if isinstance(node.op, Parametric) and _family(node.op.text) == "uniform" else ()


def _limits(node: Node) -> tuple[Node, ...]:
    """Returns the inputs that are the least and the greatest value of a range, if the node is one."""
    if isinstance(node.op, YearInSpan):
        return node.inputs[3:]
    assert isinstance(node.op, Parametric)
    return tuple(node.inputs[1 + operand] for operand in _limit_operands(node.op.text))


@lru_cache(maxsize=1024)
def _limit_operands(text: str) -> tuple[int, ...]:
    call = parse(text)
    names = list(bind(call).stated) if isinstance(call, Call) and call.function in _RANGES else []
    return (names.index("min"), names.index("max")) if {"min", "max"} <= set(names) else ()
