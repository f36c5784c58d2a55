"""Lowers each kind of expression in a tree: names, operators, subscripts and calls."""

from functools import reduce

import numpy as np

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.engine.compiling import comparison_lowering, subscript_lowering
from histprob_desktop.engine.compiling.belief_lowering import lower_distribution
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler, Lowered
from histprob_desktop.engine.compiling.function_registry import FUNCTIONS
from histprob_desktop.engine.compiling.symbol_table import BUILT_IN, Definition, unknown_name_error
from histprob_desktop.engine.graph.elementwise_ops import FIXED_SUMS, NEGATE
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.plan import BlockedError
from histprob_desktop.language.syntax_tree import (
    COMPARISONS,
    Call,
    Chain,
    Expr,
    Group,
    Name,
    Number,
    Subscript,
    Text,
    Unary,
    as_factor,
    normalise_name,
)
from histprob_desktop.problems import Fix, UserError

_FOREIGN_NAMES = {
    "average": "mean",
    "rand": "uniform",
    "bernoulli": "chance",
    "mixture": "either",
    "gaussian": "normal",
    "stdev": "sd",
    "percentile": "quantile",
    "randbetween": "integers",
}
"""Other programs' names that no spelling check would lead to ours."""
_FOREIGN_REMEDIES = {
    "choose combin comb": "For the number of successes in several trials, use binomial, as in binomial(10, 30%). "
    "For one of several values, use either.",
    "count counta countif countifs": "Add up a test, as in sum(sites.area > 10), or write sum(1, over=sites).",
    "sumif sumifs": 'Write sum(sites.area, where=sites.kind == "town").',
    "averageif averageifs": 'Write mean(sites.area, where=sites.kind == "town").',
    "sumproduct": "Write sum(sites.area * sites.density).",
    "vlookup xlookup": 'Pick a row by its key, as in regions.area["Italy"]. For a value between rows, use lookup.',
    "isblank": "Write not known(sites.area).",
}
_OF_SEVERAL = {"sum": "({})", "mean": "(({}) / {})", "product": "({})", "lowest": "min({})", "highest": "max({})"}
_JOINTS = {"sum": " + ", "mean": " + ", "product": " * "}


def lower_expression(formula: FormulaCompiler, expr: Expr) -> Node:
    match expr:
        case Number():
            return formula.constant(expr.value)
        case Name():
            definition = formula.compiler.names.resolve(expr)
            if definition is None:
                return formula.constant(BUILT_IN[normalise_name(expr.name)])
            return _value_of(formula, definition, expr)
        case Chain():
            return _chain(formula, expr)
        case Call():
            return _call(formula, expr)
        case Unary("-"):
            return formula.node(NEGATE, [formula.number(expr.operand)], expr.span)
        case Unary():
            return formula.operate("not", formula.number(expr.operand), span=expr.span)
        case Text():
            return formula.constant(normalise_name(expr.value.strip()), kind="text")
        case Subscript():
            return subscript_lowering.lower_subscript(formula, expr)
        case Lowered():
            return expr.node
    raise UserError("A list in brackets belongs only after each= or over=. Is a function's name missing before it?")


def _value_of(formula: FormulaCompiler, definition: Definition, name: Name) -> Node:
    context = formula.compiler
    if definition in context.in_cycle:
        return context.in_cycle[definition]
    if definition.name in context.plan.blocked:
        raise BlockedError(context.plan.blocked[definition.name])
    if definition.place[0] in ("axes", "tables"):
        axis = context.axis_of(definition, name.span)
        if formula.row and formula.owner == definition.name:
            raise UserError(
                "A cell cannot depend on the whole of its own column. Name one other row, as in "
                f"{definition.name}[{axis.dimension.literal(0)}], or work this out in a variable."
            )
        if definition.table is None:
            if axis.dimension.keyed:
                return formula.constant(list(axis.rows), axis, "text")
            positions = axis.dimension.positions
            return formula.constant(np.arange(1, axis.size + 1) if positions is None else positions, axis)
    return context.plan.targets[normalise_name(f"{name.name}.{name.member}" if name.member else name.name)].node


def _chain(formula: FormulaCompiler, chain: Chain) -> Node:
    operands, start = chain.operands, chain.span[0]
    if chain.operators[0] in COMPARISONS:
        nodes = [formula.value(operand) for operand in operands]
        tests = [
            comparison_lowering.compare(formula, operator, nodes[index : index + 2], operands[index : index + 2])
            for index, operator in enumerate(chain.operators)
        ]
        return reduce(lambda a, b: formula.operate("and", a, b, span=chain.span), tests)
    node = formula.number(operands[0])
    for operator, operand in zip(chain.operators, operands[1:], strict=True):
        end = chain.span[1] if operand is operands[-1] else operand.span[1]
        right = formula.number(operand)
        if operator in FIXED_SUMS and not node.random and not right.random:
            node = formula.node(FIXED_SUMS[operator], [node, right], (start, end))
        else:
            node = formula.operate(operator, node, right, span=(start, end))
    return node


def _refuse_listed_values(formula: FormulaCompiler, call: Call) -> None:
    """Rejects `sum(a, b, c)`, as a spreadsheet would have it."""
    values = [each.value for each in call.arguments if not (each.name or each.key)]
    if len(values) < max(2, len(call.arguments)) or isinstance(second := values[1], Group):
        return
    named = formula.compiler.names.resolve(second) if isinstance(second, Name) else None
    if not (named and named.place[0] in ("axes", "tables")):
        listed = _JOINTS.get(call.function, ", ").join(as_factor(formula.text, each) for each in values)
        meant = _OF_SEVERAL[call.function].format(listed, len(values))
        message = f"{call.function} works along an axis or down a table. For separate values, write {meant}."
        raise UserError(message, call.span, [Fix(meant, meant, call.span)])


def _call(formula: FormulaCompiler, call: Call) -> Node:
    if call.function in _OF_SEVERAL:
        _refuse_listed_values(formula, call)
    if call.function in FUNCTIONS:
        return FUNCTIONS[call.function].compile(formula, call)
    if call.function in FAMILIES:
        return lower_distribution(formula, call)
    span = call.span[0], call.span[0] + len(call.function)
    if call.function in formula.compiler.names.definitions:
        remedy = "To multiply, put * before the bracket; to pick a year or a row, use square brackets."
        raise UserError(f"{formula.source(span)} is not a function. {remedy}", span)
    problem = f"There is no function called “{formula.source(span)}”."
    if remedy := next((text for names, text in _FOREIGN_REMEDIES.items() if call.function in names.split()), ""):
        raise UserError(f"{problem} {remedy}", span)
    name = _FOREIGN_NAMES.get(call.function, call.function)
    raise unknown_name_error(name, [*FUNCTIONS, *FAMILIES], span, problem, "Press F1 for the list of functions.")
