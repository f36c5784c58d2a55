"""Lowers a distribution call to its draws, which are shared or per row, and independent or correlated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Literal

import numpy as np

from histprob_desktop.beliefs.distribution import BoundCall
from histprob_desktop.beliefs.distribution_call_binding import bind_distribution
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.parameterisation_match import draw_options
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.copula import copula_correlation
from histprob_desktop.engine.graph.nodes import Axes, Node, Op, Site, axes_without, union_axes
from histprob_desktop.engine.graph.random_ops import (
    AR1,
    Equicorrelate,
    FixedDistribution,
    Parametric,
    Quantile,
    Source,
    Variate,
)
from histprob_desktop.engine.graph.random_streams import CUBE, Block, Stream
from histprob_desktop.engine.plan import Belief
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.language.argument_binding import bind_arguments
from histprob_desktop.language.parser import parse, read_number
from histprob_desktop.language.syntax_tree import Call, Expr, Name, walk
from histprob_desktop.language.tokens import group_text
from histprob_desktop.problems import Fix, UserError

_fixed = Cache(128 << 20)
_FIXED_BYTES = 32 << 10


def bound_call_for(text: str) -> BoundCall:
    call = parse(text)
    assert isinstance(call, Call)
    return bind_distribution(call)


@cache
def _normal() -> FixedDistribution:
    scores = FixedDistribution(bound_call_for("normal(0, 1)").make(np.asarray(0.0), np.asarray(1.0)), "score")
    scores.overflows = False
    return scores


def scores_node(stream: Stream, axes: Axes, site: Site) -> Node:
    return Node(Source(stream, axes, _normal()), (), site, None, axes)


@dataclass(frozen=True)
class Randomness:
    """Says where a call's random numbers come from."""

    stream: Stream
    each: Axes
    scores: Node | None
    """Holds normal scores, where the draws are correlated with each other or with other beliefs'."""

    def source(self, formula: FormulaCompiler) -> Node:
        return self.scores or formula.node(Variate(self.stream, self.each), (), None, self.each)


def randomness(formula: FormulaCompiler, call: Call) -> Randomness:
    given = {name: argument.value for name, argument in bind_arguments(draw_options(call))[0].items()}
    stream = formula.next_stream()
    each = formula.axes(given["each"]) if "each" in given else ()
    if formula.row and formula.row.axis in each:
        each = axes_without(each, [formula.row.axis])
    if stream[-1] == 0 and formula.scores and not each:
        return Randomness(stream, formula.scores.axes, formula.scores)
    linked = [name for name in ("together", "persistence") if name in given]
    if linked and not each:
        raise UserError(f"{linked[0]} links separate draws, so it needs each=, as in each=year.", given[linked[0]].span)
    everywhere = union_axes(each, [formula.row.axis]) if formula.row and formula.row.index is None else each
    scores = _correlated_scores(formula, given, each, scores_node(stream, everywhere, formula.site)) if linked else None
    return Randomness(stream, everywhere, scores)


def _correlated_scores(formula: FormulaCompiler, given: Mapping[str, Expr], each: Axes, scores: Node) -> Node:
    ordered = tuple(axis for axis in each if axis.dimension.positions is not None)
    if expr := given.get("persistence"):
        if len(ordered) != 1:
            raise UserError("persistence links neighbouring years, so each= must name one axis in order.", expr.span)
        scores = formula.node(AR1(ordered[0]), [scores, _copula_parameter(formula, expr, "persistence", -1)])
    if expr := given.get("together"):
        rows = axes_without(each, ordered) or (() if "persistence" in given else each)
        if not rows:
            raise UserError("Along one axis, use either together or persistence, not both.", expr.span)
        least = -1 / max(1, prod(axis.size for axis in rows) - 1)
        scores = formula.node(Equicorrelate(rows), [scores, _copula_parameter(formula, expr, "together", least)])
    return scores


def _copula_parameter(formula: FormulaCompiler, expr: Expr, name: str, least: float) -> Node:
    rank = formula.fixed(expr, name)
    if abs(rank) > 1:
        raise UserError(f"{name} is a rank correlation, from −1 to 1.", expr.span)
    if copula_correlation(rank) < least - 0.01:
        raise UserError(
            f"So many rows cannot all oppose each other that strongly. The least is {least:.2g}.", expr.span
        )
    return formula.constant(max(least, float(copula_correlation(rank))))


def lower_distribution(formula: FormulaCompiler, call: Call) -> Node:
    stated = bind_distribution(call)
    numbers = randomness(formula, call)
    operands = [formula.in_row(formula.number(operand)) for operand in stated.operands]
    for index, refusal in stated.fixed.items():
        if operands[index].random:
            raise UserError(refusal, stated.operands[index].span)
    refuse_shared_draw(formula, call, numbers.each, [n for i, n in enumerate(operands) if i not in stated.options])
    return _draw(formula, call, stated, operands, numbers)


def refuse_shared_draw(formula: FormulaCompiler, call: Call, each: Axes, parameters: Sequence[Node]) -> None:
    axes = union_axes(*[node.axes for node in parameters])
    if not axes or not axes_without(axes, each):
        return
    names = [axis.name for axis in union_axes(axes, each)]
    listed = group_text(names)
    stated = next((argument.span for argument in draw_options(call) if argument.name == "each"), None)
    span, text = stated or call.end, f"{'' if stated else ', '}each={listed}"
    fixes = [Fix("A fresh draw for each", text, span)]
    if not stated and len(names) == 1:
        fixes.append(Fix("High or low in all together", f"{text}, together=1", span))
    raise UserError(
        f"The parameters vary along {' and '.join(axis.name for axis in axes_without(axes, each))}, so there is a "
        f"choice to make. If each is uncertain in its own way, add each={listed}. If all are high or low together, add "
        "together=1 as well.",
        call.span,
        fixes,
    )


def parametric(
    formula: FormulaCompiler, call: Call, stated: BoundCall, operands: Sequence[Node], source: Op | None = None
) -> Parametric:
    texts = [formula.source(expr.span) for expr in stated.operands]
    names = [
        text if (node.random or node.axes) and read_number(text) is None else ""
        for text, node in zip(texts, operands, strict=True)
    ]
    return Parametric(stated, formula.source(call.span), names, source)


def _draw(
    formula: FormulaCompiler, call: Call, stated: BoundCall, operands: Sequence[Node], numbers: Randomness
) -> Node:
    guarded = formula.branches > 0 and any(isinstance(expr, Name) for each in stated.operands for expr in walk(each))
    fixed = _fixed_distribution(formula.source(call.span), stated, operands, guarded)
    if fixed:
        return draw_fixed(formula, call, fixed, union_axes(*(node.axes for node in operands)), numbers)
    source = numbers.source(formula)
    op = parametric(formula, call, stated, operands, source.op)
    node = formula.node(op, [source, *operands], call.span, kind=_kind(call))
    families = (FAMILIES.get(expr.function) for expr in walk(call) if isinstance(expr, Call))
    if not formula.compiler.in_cycle and any(family and family.power_tail for family in families):
        # Whether there is a mean depends on the parameters, so one cube of them is tried.
        frame = Program(operands).run(Block(0, 0, CUBE))
        with np.errstate(all="ignore"):
            node.moments = op.finite_moments([frame.values[operand] for operand in operands])
    register_belief(formula, call, node, [source], numbers.each)
    return node


def _kind(call: Call) -> Literal["event", "number"]:
    return "event" if call.function in FAMILIES and FAMILIES[call.function].event else "number"


def draw_fixed(formula: FormulaCompiler, call: Call, fixed: FixedDistribution, axes: Axes, numbers: Randomness) -> Node:
    """Returns draws from a distribution whose parameters are fixed, and lie over `axes`."""
    if axes or numbers.scores:
        source = numbers.source(formula)
        op = Quantile(fixed, axes, source.op)
        node = formula.node(op, [source], call.span, union_axes(axes, source.axes))
    else:
        node = source = formula.node(Source(numbers.stream, numbers.each, fixed), (), call.span, numbers.each)
    node.kind = _kind(call)
    node.moments = np.asarray(fixed.distribution.finite_moments)
    register_belief(formula, call, node, [source], numbers.each, None if axes else fixed)
    return node


def register_belief(
    formula: FormulaCompiler,
    call: Call,
    node: Node,
    sources: Sequence[Node],
    each: Axes,
    fixed: FixedDistribution | None = None,
) -> None:
    site, dimensions = formula.site, tuple(axis.dimension for axis in each)
    formula.beliefs.append(
        Belief(
            name=site.where,
            owner=formula.owner,
            place=site.place,
            span=call.span,
            text=formula.source(call.span),
            whole=call is formula.root,
            each=dimensions,
            distribution=fixed.distribution if fixed else None,
            node=node,
            sources=tuple(sources),
        )
    )


def _fixed_distribution(
    text: str, stated: BoundCall, operands: Sequence[Node], guarded: bool
) -> FixedDistribution | None:
    if any(node.random or node.undefined for node in operands):
        return None
    key = text, b"".join(node.key for node in operands)
    if kept := _fixed.get(key):
        return kept
    values = [node.value for node in operands]
    if faults := stated.faults(*values):
        if guarded or any(node.axes for node in operands):
            return None  # The branch or the rows at fault may never be needed; the run will tell.
        raise UserError(faults[0][1])
    size = _FIXED_BYTES + 64 * max(node.cells for node in operands)
    return _fixed.put(key, FixedDistribution(stated.make(*values), key), size)
