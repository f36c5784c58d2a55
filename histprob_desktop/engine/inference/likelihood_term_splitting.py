"""Splits the observations into terms with a value for each row: log densities, and violations of hard conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.axis_ops import Reduce
from histprob_desktop.engine.graph.elementwise_ops import ARITHMETIC, Apply, Choose, Constant
from histprob_desktop.engine.graph.nodes import Axes, Node, Op
from histprob_desktop.engine.graph.random_ops import CONDITION, Parametric
from histprob_desktop.engine.plan import Target

_RISING = {"<": True, "<=": True, ">": False, ">=": False}
_MINIMUM = Apply("minimum", np.minimum)


@dataclass(frozen=True, eq=False)
class Term:
    """One part of an observation, with a value in each cell of `node`."""

    observation: Target
    node: Node
    """A log likelihood; or for a condition, how far it is from holding, which is 0 only where it holds."""
    is_condition: bool = False
    margin: Node | None = None
    """For an inequality, the greater side less the smaller."""
    measurement: Node | None = None
    """For a measurement, the node whose inputs are the measured value and the parameters of its error."""
    used: Node | None = None
    """Which of the measurement's rows count, if not all."""


def split_terms(observations: Sequence[Target]) -> list[Term]:
    """Returns the terms of all the observations."""
    return [term for observation in observations for term in _terms(observation)]


def _terms(observation: Target) -> Iterator[Term]:
    node = observation.node
    if _reduces(node, np.add):
        node = node.inputs[0]
    used, inner = (node.inputs[0], node.inputs[1]) if _is_mask(node, 0) else (None, node)
    if inner.op is CONDITION:
        for term in _conjuncts(observation, inner.inputs[0], True):
            yield _masked(term, used) if used else term
    elif isinstance(inner.op, Parametric) and inner.op.source is None:
        yield Term(observation, node, measurement=inner, used=used)
    else:
        yield Term(observation, node)


def _reduces(node: Node, *functions: np.ufunc) -> bool:
    op = node.op
    return isinstance(op, Reduce) and op.function in functions and set(op.mixed_axes) <= set(node.inputs[0].axes)


def _is_mask(node: Node, elsewhere: float) -> bool:
    """Says whether a node is `if(known rows, x, elsewhere)`."""
    if not isinstance(node.op, Choose):
        return False
    rows, _, other = node.inputs
    return not (rows.random or rows.undefined or other.random) and bool(np.all(other.value == elsewhere))


def _masked(term: Term, rows: Node) -> Term:
    zero = _node(Constant(0.0), [], rows)
    margin = term.margin and _node(Choose(), [rows, term.margin, zero], rows)
    return replace(term, node=_node(Choose(), [rows, term.node, zero], rows), margin=margin)


def _node(op: Op, inputs: Sequence[Node], like: Node, axes: Axes | None = None) -> Node:
    node = Node(op, inputs, like.site, like.span, axes)
    if not node.random:
        node.fold_constant()
    return node


def _operator(node: Node) -> object:
    return node.op.key if isinstance(node.op, Apply) else None


def _quantifier(node: Node) -> bool | None:
    """Returns True for "all rows hold", False for "some row holds", and None for any other node."""
    if _reduces(node, np.minimum, np.multiply, np.maximum) and node.inputs[0].kind == "event":
        return not _reduces(node, np.maximum)
    return None


def _conjuncts(observation: Target, node: Node, wanted: bool) -> Iterator[Term]:
    """Yields separate terms for the parts that must all hold, so that each depends on few coordinates."""
    operator = _operator(node)
    if operator == "not":
        yield from _conjuncts(observation, node.inputs[0], not wanted)
    elif operator == ("and" if wanted else "or") or _quantifier(node) is wanted:
        for each in node.inputs:
            yield from _conjuncts(observation, each, wanted)
    elif _is_mask(node, wanted):
        yield from (_masked(term, node.inputs[0]) for term in _conjuncts(observation, node.inputs[1], wanted))
    else:
        margin = None
        if operator in _RISING:
            sides = node.inputs[::-1] if _RISING[str(operator)] == wanted else node.inputs
            margin = _node(ARITHMETIC["-"], sides, node)
        yield Term(observation, _violation(node, wanted), is_condition=True, margin=margin)


def _shortfall(wanted: bool, holds: NDArray, left: NDArray, right: NDArray) -> NDArray:
    return np.maximum(np.abs(left - right), 1e-300) * (holds != wanted)


def _violation(node: Node, wanted: bool) -> Node:
    """Returns a node that is 0 where `node` has the `wanted` truth, and elsewhere grows with the distance from it."""
    operator, quantifier = _operator(node), _quantifier(node)
    if operator == "not":
        return _violation(node.inputs[0], not wanted)
    if operator in ("and", "or"):
        op = ARITHMETIC["+"] if (operator == "and") == wanted else _MINIMUM
        return reduce(lambda a, b: _node(op, [a, b], node), (_violation(each, wanted) for each in node.inputs))
    if quantifier is not None:
        over = Reduce(np.add if quantifier == wanted else np.minimum, node.op.mixed_axes)
        return _node(over, [_violation(node.inputs[0], wanted)], node, node.axes)
    if isinstance(node.op, Choose):
        return _node(node.op, [node.inputs[0], *(_violation(each, wanted) for each in node.inputs[1:])], node)
    if node.random and (operator in _RISING or operator in ("==", "!=")):
        return _node(Apply(f"shortfall {wanted}", partial(_shortfall, wanted)), [node, *node.inputs], node)
    # What is certain to fail must never be the nearer of two alternatives.
    size = 1.0 if node.random else 1e100
    return _node(Apply(f"fails {wanted}", lambda x: ((x != 0) != wanted) * size), [node], node)
