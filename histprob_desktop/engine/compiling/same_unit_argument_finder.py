"""Finds the arguments of a call that are values of the same quantity as its result, and so share its unit."""

from collections.abc import Iterator

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.parameterisation_match import bind
from histprob_desktop.engine.compiling.function_registry import FUNCTIONS
from histprob_desktop.language.syntax_tree import Call, Expr, Unary
from histprob_desktop.problems import UserError

_SPREADS = ("sd", "scale")


def declared_unit(call: Call) -> str:
    """Returns the unit that the call's result has whatever its arguments are, if there is one."""
    declared = FUNCTIONS.get(call.function) or FAMILIES.get(call.function)
    return declared.unit if declared else ""


def value_arguments(call: Call) -> list[Expr]:
    """Returns none for a call that is malformed, which the lowering pass reports."""
    try:
        if function := FUNCTIONS.get(call.function):
            bound = function.bind(call)
            named = [bound.named[name] for name in function.keeps_unit_of if name in bound.named]
            return named + [each.value for each in bound.more if "…" in function.keeps_unit_of]
        if call.function not in FAMILIES or FAMILIES[call.function].unit:
            return []
        binding = bind(call)
    except UserError:
        return []
    return [expr for each, expr in binding.arguments if each.position or each.inline or each.name in _SPREADS]


def stated_values(expr: Expr) -> Iterator[Expr]:
    """Yields the parts of `expr` that stand for its value, without their signs: the 1, 2 and x of `pert(-1, 2, x)`."""
    if isinstance(expr, Unary) and expr.operator == "-":
        yield from stated_values(expr.operand)
    elif isinstance(expr, Call) and (values := value_arguments(expr)):
        for value in values:
            yield from stated_values(value)
    else:
        yield expr
