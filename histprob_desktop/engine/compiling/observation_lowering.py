"""Lowers an observation to its log likelihood."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution_call_binding import bind_distribution
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.parameterisation_match import draw_options
from histprob_desktop.engine.compiling.axis_functions import reduce_over
from histprob_desktop.engine.compiling.belief_lowering import parametric
from histprob_desktop.engine.compiling.empty_cell_functions import lower_where
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.plan_builder import Compiler
from histprob_desktop.engine.graph.nodes import Node, Op
from histprob_desktop.engine.graph.random_ops import CONDITION, LOG_ZERO, is_log_zero
from histprob_desktop.engine.result_types import last_pick_text
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Call, Expr, Name
from histprob_desktop.language.tokens import group_text
from histprob_desktop.problems import Fix, UserError


def compile_observation(compiler: Compiler, formulas: list[FormulaCompiler]) -> Node:
    """Returns the logarithm of the weight that the observation gives each scenario: a sum over its rows."""
    formula, parts = formulas[0], {each.site.place[-1]: each for each in formulas}
    if "value" in parts:
        weight = _log_density(compiler, formula, parts["value"])
    else:
        weight = formula.node(CONDITION, compiler.compile_all([formula]), (0, len(formula.text)))
    density, kept = weight, None
    if "where" in parts:
        picker = parts["where"]
        kept = lower_where(picker, parse(picker.text))
        compiler.keep(picker)
        if kept.random or not set(kept.axes) <= set(weight.axes):
            raise UserError(
                f"“{picker.text}” must pick among this observation's rows by what is known of them, as in "
                "known(t.price). Put a condition on uncertain values in an observation of its own."
            )
        weight = formula.choose(kept, weight, formula.constant(0), weight.span)
    if "value" in parts:
        compiler.plan.measurements[formula.owner] = density, kept
    if not weight.random and not weight.undefined and not is_log_zero(weight.value).any():
        message = "Nothing in this observation is uncertain, so it revises nothing. Name a belief in it."
        compiler.notice(formula.site, message)
    return reduce_over(formula, weight, weight.axes)


def _log_density(compiler: Compiler, formula: FormulaCompiler, value: FormulaCompiler) -> Node:
    call = parse(formula.text)
    if not (isinstance(call, Call) and call.function in FAMILIES):
        raise UserError("With a measured value, the formula must say how it could err, as in normal(population, 8M).")
    if link := next((argument for argument in draw_options(call) if argument.name != "each"), None):
        raise UserError(
            f"Measurements are weighed one by one, so {link.name}= cannot be used here. For an error that they "
            "share, make a variable of it and add that to the centre.",
            link.span,
        )
    stated = bind_distribution(call)
    operands = [formula.number(operand) for operand in stated.operands]
    compiler.keep(formula)
    op = parametric(formula, call, stated, operands)
    density = formula.node(op, [*compiler.compile_all([value]), *operands], call.span)
    _refuse_repeated_value(formula, call, stated.operands, density)
    return density


def _refuse_repeated_value(formula: FormulaCompiler, call: Call, operands: Sequence[Expr], density: Node) -> None:
    """Rejects one fixed value that would count once for each year or row. A 0 is a residual's, and so is meant."""
    value, *parameters = density.inputs
    if value.axes or value.random or not density.axes or value.value == 0 or draw_options(call):
        return
    expr, node = next(pair for pair in zip(operands, parameters, strict=True) if pair[1].axes)
    text, names = formula.source(expr.span), [axis.name for axis in density.axes]
    fixes = [Fix("Measured anew in each", f", each={group_text(names)}", call.end)]
    if isinstance(expr, Name):
        pick = last_pick_text(text, [axis.dimension for axis in node.axes])
        fixes[:0] = [Fix(pick, pick, expr.span), *[Fix("Their total", f"sum({text})", expr.span)] * (len(names) == 1)]
    raise UserError(
        f"{text} has many values, so this one measurement would count {density.cells:,} times. Pick the year or row "
        "that was measured, or give a column of measured values.",
        expr.span,
        fixes,
    )


class SumLogWeights(Op):
    """Adds the observations' logarithms. One may be undefined in a scenario that another discards."""

    def compute(self, *logarithms: NDArray) -> NDArray:
        discarded = reduce(np.logical_or, map(is_log_zero, logarithms))
        return np.where(discarded, LOG_ZERO, sum(logarithms))
