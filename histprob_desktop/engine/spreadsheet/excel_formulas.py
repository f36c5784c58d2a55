"""Builds the text of Excel formulas, and lists the element-wise operations that Excel can express."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from sys import float_info

from histprob_desktop.engine.graph.random_ops import LOG_ZERO

COMPARISON, SUM, PRODUCT, POWER, ATOM = range(5)
LARGEST = 9e307
"""Excel reads no larger number in a formula."""


@dataclass(frozen=True)
class SheetTerm:
    """Holds part of a formula, with the precedence of its outermost operator."""

    text: str
    precedence: int = ATOM
    logical: bool = False
    """It gives TRUE or FALSE, which Excel's sums and averages pass over."""
    value: float | None = None
    """For a literal."""

    @staticmethod
    def of(value: float) -> "SheetTerm":
        text = "NA()" if math.isnan(value) else repr(min(max(value, -LARGEST), LARGEST)).removesuffix(".0").upper()
        return SheetTerm(text, SUM if value < 0 else ATOM, value=value)

    def number(self, precedence: int = COMPARISON) -> str:
        """Returns the text as a number, in brackets if it binds less tightly than `precedence`."""
        if self.logical:
            return f"IF({self.text},1,0)"
        return f"({self.text})" if self.precedence < precedence else self.text


OPERATORS = {
    **{key: (key[-1], SUM) for key in ("+", "-", "fixed +", "fixed -")},
    **{key: (key, PRODUCT) for key in "*/"},
    "share": ("/", PRODUCT),
    "^": ("^", POWER),
    **{key: (key, COMPARISON) for key in ("<", "<=", ">", ">=")},
    "==": ("=", COMPARISON),
    "!=": ("<>", COMPARISON),
}
CONNECTIVES = {"and": "AND", "or": "OR", "not": "NOT"}
TEMPLATES = {
    "negate": "(-{0})",
    **dict.fromkeys(("minimum", "earlier"), "MIN({0},{1})"),
    **dict.fromkeys(("maximum", "later"), "MAX({0},{1})"),
    "abs(x)": "ABS({0})",
    **dict.fromkeys(("sqrt(x)", "sqrt"), "SQRT({0})"),
    **dict.fromkeys(("exp(x)", "exp"), "EXP({0})"),
    **dict.fromkeys(("ln(x)", "ln"), "LN({0})"),
    **dict.fromkeys(("floor(x)", "floor"), "INT({0})"),
    "ceil(x)": "(-INT(-{0}))",
    # These forms keep their accuracy for a tiny argument.
    "expm1(x)": "(2*SINH({0}/2)*EXP({0}/2))",
    "log1p(x)": "IF(ABS({0})<0.5,2*ATANH({0}/(2+{0})),LN(1+{0}))",
    "log10(x)": "LOG10({0})",
    "round(x, digits=0)": "ROUND({0},{1})",
    "clamp(x, lo, hi)": "MEDIAN({1},{0},{2})",
    "sin(x)": "SIN({0})",
    "cos(x)": "COS({0})",
    "logit(p)": "LN({0}/(1-{0}))",
    "logistic(x)": "(1/(1+EXP(MIN(-{0},709))))",
    "decibels(x)": "(10^({0}/10))",
    "log": f"IF({{0}}=0,{SheetTerm.of(LOG_ZERO).text},LN({{0}}))",
    "log total": "IF({0}>0,LN({0}),0)",
    "the rest": "MAX(1-{0},0)",
}
"""By the key of an `Apply`. One that is not listed here, or above, is given as values."""
GUARDS = {"any left", "income", "items", "level", "people", "possible", "two", "within table"}
"""The keys of checks that pass on their first input."""
REDUCTIONS = {
    "add": ("SUM", 0),
    "multiply": ("PRODUCT", 1),
    "minimum": ("MIN", float_info.max),
    "maximum": ("MAX", -float_info.max),
}
"""Each with the value that makes no difference to it."""


def operation(key: str, left: SheetTerm, right: SheetTerm) -> SheetTerm:
    sign, precedence = OPERATORS[key]
    # Excel works ^ from the left and binds a minus sign before it, so a power's operands are always bracketed.
    first = precedence + (precedence in (COMPARISON, POWER))
    return SheetTerm(f"{left.number(first)}{sign}{right.number(precedence + 1)}", precedence, precedence == COMPARISON)


def filled(template: str, operands: Sequence[SheetTerm]) -> SheetTerm:
    """Returns the template with its operands, each in brackets unless it is only ever a whole argument."""
    texts = []
    for at, operand in enumerate(operands):
        pieces = template.split(f"{{{at}}}")
        whole = all(before[-1] in "(," for before in pieces[:-1]) and all(after[0] in ",)" for after in pieces[1:])
        texts.append(operand.number(COMPARISON if whole else ATOM))
    return SheetTerm(template.format(*texts))


def interpolation(part: str, x: SheetTerm, dates: Sequence[SheetTerm], values: Sequence[SheetTerm]) -> SheetTerm:
    """Returns nested IFs for the `Interpolate` operation's line, step or rise."""
    at, starts, heights = x.number(ATOM), [each.number(ATOM) for each in dates], [each.number(ATOM) for each in values]
    text = "0" if part == "rise" else heights[-1]
    for i in reversed(range(len(dates) - 1)):
        rise = f"({heights[i + 1]}-{heights[i]})*({at}-{starts[i]})/({starts[i + 1]}-{starts[i]})"
        within = {"step": heights[i], "rise": rise, "line": f"{heights[i]}+{rise}"}[part]
        text = f"IF({at}<{starts[i + 1]},{within},{text})"
    return SheetTerm(f"IF({at}<{starts[0]},{'0' if part == 'rise' else heights[0]},{text})")
