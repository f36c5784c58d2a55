"""Defines `convert`, which multiplies by the factor that the checking pass finds from the units."""

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.graph.nodes import Node


def _convert(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    factor, _ = formula.compiler.conversion(formula.text, arguments.call)
    # 340,000 / 1,000 is exactly 340, which 340,000 × 0.001 need not be.
    operator, by = ("*", factor) if factor >= 1 else ("/", float(f"{1 / factor:.15g}"))
    return formula.operate(operator, formula.number(arguments["x"]), formula.constant(by), span=arguments.span)


CONVERT = define_function(
    "convert(x, unit, *, from=)",
    "Arithmetic",
    "The value in another unit, by an exact factor. from= gives its present unit, if its variables do not.",
    'convert(25, "sesterces", from="denarii")',
    _convert,
    "Value, New unit in quotes, Present unit in quotes",
)
