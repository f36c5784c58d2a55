"""Distributions from formula text whose arguments are numbers or names."""

import numpy as np

from histprob_desktop.beliefs.distribution_call_binding import bind_distribution
from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.syntax_tree import Name, Unary


def _value(expr, names):
    if isinstance(expr, Unary):
        return -_value(expr.operand, names)
    return np.asarray(names[expr.name] if isinstance(expr, Name) else expr.value, dtype=float)


def faults(formula, /, **names):
    found = bind_distribution(parse_checked(formula))
    return found.faults(*(_value(operand, names) for operand in found.operands))


def make(formula, /, **names):
    assert faults(formula, **names) == []
    found = bind_distribution(parse_checked(formula))
    return found.make(*(_value(operand, names) for operand in found.operands))
