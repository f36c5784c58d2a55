"""Collects the terms of a recurrence's step that is linear in `previous`, so that less is done at each position.

`x * a + b * (1 - x / p)` becomes `x * (a - b / p) + b`, with all that does not change along the axis worked out once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.graph.axis_ops import Previous, Rearranged
from histprob_desktop.engine.graph.elementwise_ops import ARITHMETIC, NEGATE, Apply, Selection
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node
from histprob_desktop.engine.graph.traversal import topological_order

_OPERATORS = {ARITHMETIC[sign]: sign for sign in "+-*/"}
_MOST_TERMS = 24
_MOST_OPERATIONS = 100

Factor = tuple[str, Node]
"""A value, and whether to multiply or divide by it."""


class Monomial(NamedTuple):
    """Holds one term of a sum."""

    negative: bool
    factors: tuple[Factor, ...]


def with_terms_collected(formula: FormulaCompiler, root: Node, members: Collection[Node]) -> Node:
    """Rearranges the sums that give a formula its value. Choices and caps around them stay as they are.

    `members` are the nodes that stand for the variables of the recurrence.
    """
    beliefs = {belief.node for belief in formula.beliefs}

    def own_inputs(node: Node) -> Sequence[Node]:
        return node.inputs if node.site is formula.site and node.random and node not in beliefs else ()

    own = [node for node in topological_order([root], own_inputs) if own_inputs(node)]
    states = [node for node in own if isinstance(node.op, Previous) and node.inputs[0] in members]

    def visit(node: Node) -> Node:
        if node not in own:
            return node
        if isinstance(node.op, Selection):
            node.inputs = node.inputs[0], *map(visit, node.inputs[1:])
        elif isinstance(node.op, Apply) and node.op.key in ("minimum", "maximum"):
            node.inputs = tuple(map(visit, node.inputs))
        elif node.op in _OPERATORS and node.gaps is None:
            options = filter(None, (StepTerms(formula, own, state).rearranged(node) for state in states))
            if best := max(options, key=lambda option: option[0], default=None):
                return formula.node(Rearranged(), [node, best[1]], node.span)
        return node

    return visit(root) if len(own) <= _MOST_OPERATIONS else root


class StepTerms:
    """Multiplies out the `own` nodes of one formula, and collects them around one `previous`."""

    def __init__(self, formula: FormulaCompiler, own: Collection[Node], state: Node) -> None:
        assert isinstance(state.op, Previous)
        self._formula, self._own, self._state = formula, own, state
        self._axis: ArrayAxis = state.op.axis
        self._operations = 0
        """How many the step takes at each position, as it is written."""
        self._gaps: set[bytes] = set()
        """The keys of the values in each difference that has been multiplied out."""

    def rearranged(self, step: Node) -> tuple[int, Node] | None:
        """Returns how many operations are saved at each position and the new step, if any are."""
        terms, state = self._expand(step), ("*", self._state)
        if any(term.factors.count(state) > 1 for term in terms) or all(state not in term.factors for term in terms):
            return None
        # x + r * (limit - x) never passes its limit, but might by a rounding error once it is multiplied out.
        if any(len(term.factors) == 1 and term.factors[0][1].key in self._gaps for term in terms):
            return None
        slope = self._sum([_without(term, state) for term in terms if state in term.factors])
        rest = [term for term in terms if state not in term.factors]
        product = Monomial(slope.negative, (*slope.factors, state))
        result = self._value(self._added([product, self._sum(rest)] if rest else [product]))
        known = {node for term in terms for _, node in term.factors}
        made = topological_order([result], lambda node: () if node in known else node.inputs)
        saved = self._operations - sum(self._changes(node) for node in made if node not in known)
        return (saved, result) if saved > 0 else None

    def _changes(self, node: Node) -> bool:
        return self._axis in node.axes

    def _expand(self, node: Node) -> list[Monomial]:
        whole = [Monomial(False, (("*", node),))]
        if node not in self._own or not self._changes(node) or not (node.op in _OPERATORS or node.op is NEGATE):
            return whole
        before, left = self._operations, self._expand(node.inputs[0])
        self._operations += 1
        if node.op is NEGATE:
            return list(_negated(left))
        sign = _OPERATORS[node.op]
        right = [Monomial(False, (("/", node.inputs[1]),))] if sign == "/" else self._expand(node.inputs[1])
        if sign in "+-":
            return [*left, *(_negated(right) if sign == "-" else right)]
        if len(left) * len(right) > _MOST_TERMS:
            self._operations = before
            return whole
        for side in (left, right):
            if len({term.negative for term in side}) > 1:
                self._gaps.update(each.key for term in side for _, each in term.factors)
        return [Monomial(a.negative != b.negative, a.factors + b.factors) for a in left for b in right]

    def _sum(self, terms: Sequence[Monomial]) -> Monomial:
        """Adds terms up, after adding the coefficients of those that have the same changing factors."""
        coefficients: dict[tuple[Factor, ...], list[Monomial]] = defaultdict(list)
        for negative, factors in terms:
            changing = sorted((each for each in factors if self._changes(each[1])), key=lambda f: (f[0], f[1].key))
            steady = tuple(each for each in factors if not self._changes(each[1]))
            coefficients[tuple(changing)].append(Monomial(negative, steady))
        added = ((self._added(alike), changing) for changing, alike in coefficients.items())
        return self._added([Monomial(each.negative, each.factors + changing) for each, changing in added])

    def _added(self, terms: Sequence[Monomial]) -> Monomial:
        first, *others = sorted(terms, key=lambda term: term.negative)
        for term in others:
            sign = "+" if term.negative == first.negative else "-"
            total = self._formula.operate(sign, self._product(first.factors), self._product(term.factors))
            first = Monomial(first.negative, (("*", total),))
        return first

    def _product(self, factors: Sequence[Factor]) -> Node:
        if not factors or factors[0][0] == "/":
            factors = [("*", self._formula.constant(1)), *factors]
        product = factors[0][1]
        for sign, node in factors[1:]:
            product = self._formula.operate(sign, product, node)
        return product

    def _value(self, term: Monomial) -> Node:
        product = self._product(term.factors)
        return self._formula.node(NEGATE, [product]) if term.negative else product


def _negated(terms: Sequence[Monomial]) -> Iterator[Monomial]:
    return (Monomial(not term.negative, term.factors) for term in terms)


def _without(term: Monomial, factor: Factor) -> Monomial:
    return Monomial(term.negative, tuple(each for each in term.factors if each != factor))
