"""Defines the functions that work on each number separately."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine import jury_probabilities
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, Build, FunctionSpec, define_function
from histprob_desktop.engine.graph.elementwise_ops import Apply, undefined
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.problems import Fix, UserError

TOPIC = "Arithmetic"


def _elementwise(
    usage: str,
    summary: str,
    example: str,
    function: Callable[..., NDArray],
    cause: str = "",
    *,
    labels: str = "Value",
    topic: str = TOPIC,
    unchecked: bool = False,
) -> FunctionSpec:
    op = Apply(usage, function, cause, unchecked)

    def build(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
        inputs = [arguments.number(formula, each.name, float(each.default or 0)) for each in entry.parameters]
        return formula.node(op, inputs, arguments.span)

    entry = define_function(usage, topic, summary, example, build, labels)
    return entry


def _nudged(x: NDArray) -> NDArray:
    """Returns `x` nudged past rounding error, so that 0.29 × 100 floors to 29 and 1.005 rounds to 1.01."""
    return x + np.minimum(np.abs(x) * 2.0**-50, 2.0**-10)


def _round(x: NDArray, digits: NDArray) -> NDArray:
    scale = 10.0 ** np.abs(np.where((digits % 1 == 0) & (digits <= 15), np.maximum(digits, -300), np.nan))
    up, down = np.where(digits < 0, 1, scale), np.where(digits < 0, scale, 1)
    size = np.abs(x) * up / down
    rounded = np.where(size < 2.0**52, np.floor(_nudged(size) + 0.5), size)
    return np.copysign(rounded * down / up, x) + 0.0


def _clamp(x: NDArray, low: NDArray, high: NDArray) -> NDArray:
    clamped = np.clip(x, low, high)
    return np.where(low > high, undefined(), clamped) if np.any(low > high) else clamped


def _logistic(x: NDArray) -> NDArray:
    return 1 / (1 + np.exp(np.minimum(-x, 709)))


def _if(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    condition = formula.number(arguments["condition"])
    formula.branches += 1
    yes, no = formula.number(arguments["then"]), formula.number(arguments["otherwise"])
    formula.branches -= 1
    return formula.choose(condition, yes, no, arguments.span)


def _extreme(function: np.ufunc, along: str) -> Build:
    op = Apply(function.__name__, function)

    def build(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
        name, start = arguments.call.function, arguments.span[0]
        if any(each.key for each in arguments.more):
            raise UserError(f"{name} takes plain values, as in {name}(a, b).")
        nodes = [formula.number(expr) for expr in (arguments["a"], *(each.value for each in arguments.more))]
        if len(nodes) == 1:
            fixes = [Fix(f"Use {along}", along, (start, start + len(name)))] if nodes[0].axes else []
            raise UserError(f"{name} compares two or more values. Along an axis or a table, use {along}.", None, fixes)
        return reduce(lambda a, b: formula.node(op, [a, b], arguments.span), nodes)

    return build


_POSITIVE = "needs a number above 0, but gets {0}. Keep the value above 0, or cover that case with if(…)."
_TOO_LARGE = "of {0} is too large to work with. Check the value's units."

ELEMENTWISE_FUNCTIONS = (
    define_function(
        "if(condition, then, otherwise)",
        TOPIC,
        "One value where the condition holds, and another where it does not.",
        "if(chance(30%), 10, 20)",
        _if,
        "Condition, Value if it holds, Value if it does not",
    ),
    define_function(
        "min(a, …)", TOPIC, "The least of its values.", "min(3, 5)", _extreme(np.minimum, "lowest"), "Value", True
    ),
    define_function(
        "max(a, …)", TOPIC, "The greatest of its values.", "max(3, 5)", _extreme(np.maximum, "highest"), "Value", True
    ),
    _elementwise("abs(x)", "The size of a number, without its sign.", "abs(-3)", np.abs),
    _elementwise(
        "sqrt(x)",
        "The square root.",
        "sqrt(16)",
        np.sqrt,
        "sqrt needs 0 or more, but gets {0}. Keep the value from going negative, or cover that case with if(…).",
    ),
    _elementwise(
        "exp(x)", "e to the power x: growth at a continuous rate.", "exp(1% * 50)", np.exp, f"exp {_TOO_LARGE}"
    ),
    _elementwise("expm1(x)", "exp(x) − 1, accurate for tiny x.", "expm1(1e-9)", np.expm1, f"expm1 {_TOO_LARGE}"),
    _elementwise("ln(x)", "The natural logarithm.", "ln(2)", np.log, f"ln {_POSITIVE}"),
    _elementwise("log10(x)", "The logarithm to base 10.", "log10(1000)", np.log10, f"log10 {_POSITIVE}"),
    _elementwise(
        "log1p(x)",
        "ln(1 + x), accurate for tiny x.",
        "log1p(1e-9)",
        np.log1p,
        "log1p needs a number above −1, but gets {0}. Keep the value above −1, or cover that case with if(…).",
    ),
    _elementwise(
        "round(x, digits=0)",
        "Rounds to so many decimals, halves away from zero; −3 rounds to thousands.",
        "round(2.567, 1)",
        _round,
        "round needs a whole number of decimals, up to 15, but gets {1}. For the nearest 1000, write round(x, -3); "
        "for the nearest 25, round(x / 25) * 25.",
        labels="Value, Decimals to keep",
        unchecked=True,
    ),
    _elementwise("floor(x)", "Rounds down to a whole number.", "floor(2.7)", lambda x: np.floor(_nudged(x))),
    _elementwise("ceil(x)", "Rounds up to a whole number.", "ceil(2.1)", lambda x: 0.0 - np.floor(_nudged(-x))),
    _elementwise(
        "clamp(x, lo, hi)",
        "Moves whatever lies outside two limits onto them. To cut a belief off instead, use truncate.",
        "clamp(120%, 0, 1)",
        _clamp,
        "The lower limit of clamp, {1}, is above the upper, {2}. Swap them.",
        labels="Value, Lower limit, Upper limit",
    ),
    _elementwise("sin(x)", "The sine of an angle in radians.", "sin(pi / 2)", np.sin, labels="Angle"),
    _elementwise("cos(x)", "The cosine of an angle in radians.", "cos(pi)", np.cos, labels="Angle"),
    _elementwise("pi()", "3.14159…; the brackets may be left out.", "2 * pi", lambda: np.asarray(np.pi)),
    _elementwise(
        "logit(p)",
        "The logarithm of the odds of a probability.",
        "logit(90%)",
        lambda p: np.log(p / (1 - p)),
        "logit needs a probability strictly between 0 and 1, but gets {0}. Keep the value inside those limits.",
        labels="Probability",
    ),
    _elementwise(
        "logistic(x)", "The probability that has these log odds.", "logistic(0)", _logistic, labels="Log odds"
    ),
    _elementwise(
        "decibels(x)",
        "The ratio that x decibels stand for, which is 10^(x / 10). A whole field may also be written 10 dB.",
        "decibels(10)",
        lambda x: 10 ** (x / 10),
        f"decibels {_TOO_LARGE}",
        labels="Decibels",
        topic="Evidence",
    ),
    _elementwise(
        "witnesses(prior, target, ratio)",
        "The fewest witnesses, each with this likelihood ratio, who take the probability past the target.",
        "witnesses(1%, 90%, 1.1)",
        jury_probabilities.witnesses,
        "No number of witnesses with a ratio of {2} takes a probability of {0} past {1}. Both must lie between 0 and "
        "1, and the ratio must be above 1 to go up, or below 1 to go down.",
        labels="Probability beforehand, Standard of proof, Likelihood ratio of each",
        topic="Evidence",
        unchecked=True,
    ),
    _elementwise(
        "majority(n, accuracy)",
        "The chance that more than half of n independent jurors are right.",
        "majority(11, 60%)",
        jury_probabilities.majority,
        "majority needs a whole number of jurors and an accuracy from 0 to 1, but gets {0} and {1}.",
        labels="Jurors, Chance that each is right",
        topic="Evidence",
        unchecked=True,
    ),
)
