"""Infers the unit that a variable's own numbers imply, where it states none."""

from functools import lru_cache

from histprob_desktop.engine.compiling.same_unit_argument_finder import declared_unit, stated_values
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.number_literals import ERAS
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.syntax_tree import Call, Chain, Expr, Number, walk

_NO_DATES = ("sd", "sum", "cumulative", "tally", "in_use")
"""These keep a unit, but make a length of time out of dates."""


@lru_cache(maxsize=16384)
def implied_unit(formula: str) -> str:
    return written_unit(parse(formula)) if any(map(_implies_unit, parts_of(formula))) else ""


def _implies_unit(expr: Expr) -> bool:
    if isinstance(expr, Number):
        return expr.suffix not in ("", "k", "M", "bn")
    return isinstance(expr, Call) and bool(declared_unit(expr))


def written_unit(tree: Expr) -> str:
    """Returns a date's unit, "%", "£sd" or nothing. Without it, uniform(31 BCE, 14 CE) would have a mean of -8."""
    values = [expr for expr in stated_values(tree) if expr != Number(0)]
    if any(isinstance(expr, Number) and expr.suffix in PER_POUND for expr in values):
        return "£sd"
    if isinstance(tree, Chain) or any(isinstance(expr, Call) and expr.function in _NO_DATES for expr in walk(tree)):
        return ""
    for expr in values:
        if isinstance(expr, Call) and is_year(unit := declared_unit(expr)):
            return unit
    suffixes = {expr.suffix if isinstance(expr, Number) else "" for expr in values}
    if suffixes.intersection(ERAS) == {"cal BP"}:
        return "cal BP"
    return "year" if suffixes.intersection(ERAS) else "%" if suffixes == {"%"} else ""
