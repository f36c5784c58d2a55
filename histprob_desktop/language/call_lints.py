"""Rejects calls that are well formed but very likely say something other than their writer meant."""

import math
import re
from itertools import pairwise

from histprob_desktop.language.display import literal as as_formula
from histprob_desktop.language.literals import COUNTED_BACK, ERAS, POWERS, NumberLiteral
from histprob_desktop.language.money import PER_POUND
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.language.tree import Call, Chain, Expr, Number, Unary
from histprob_desktop.problems import Fix, Span, UserError

_RISING_BELIEFS = ("uniform", "loguniform", "integers", "triangle", "pert", "trapezoid")
# Where the positional values that share a unit and rise begin.
_RISING_FROM = dict.fromkeys(_RISING_BELIEFS, 0)
_RISING_FROM |= {"clamp": 1, "truncate": 1, "beta": 2}
_RISING_NAMES = re.compile(r"min|max|mode|left|right|end|lo|hi|p[0-9_]+")
_RANKS = {"min": -1, "lo": -1, "max": 1, "hi": 1, "end": 1}
# The position and name of the centre, then of the spread.
_CENTRE_AND_SPREAD = {
    "normal": ((0, "mean"), (1, "sd")),
    "lognormal": ((-1, "mean"), (-1, "sd")),
    "student": ((1, "centre"), (2, "scale")),
}
LARGEST_FACTOR = 2
"""Up to here a centre may be a factor, such as 1.05, whose spread is fairly given in per cent."""


def check_call(text: str, call: Call) -> None:
    if call.function == "log":
        raise _logarithm_error(text, call)
    if call.function == "if" and len(call.arguments) > 1 and call.arguments[0].name and not call.arguments[1].name:
        sign = text.index("=", call.arguments[0].span[0])
        span = sign, sign + 1
        raise UserError("To ask whether two values are equal, write ==.", span, [Fix("Use ==", "==", span)])


def check_suffixes(text: str, call: Call) -> None:
    """Rejects a suffix that stands on one value and may be meant for others too."""
    for values in _rising_values(call):
        _check_shared_suffix(text, values)
        _check_trailing_values(text, values, call.function)
    _check_weights(text, call)
    if call.function in ("truncate", "widen", "either"):
        _check_against_inner_beliefs(text, call)
    if stated := centre_and_spread(call):
        centre, spread = map(_literal, stated)
        if centre and spread:
            _check_spread(text, centre, spread)


def check_comparison(text: str, chain: Chain) -> None:
    """Rejects `100 BC <= year <= 50`."""
    limits = [placed for operand in chain.operands if (placed := _literal(operand))]
    if len(chain.operands) == 3 and len(limits) == 2 and any(each.suffix in COUNTED_BACK for each, _ in limits):
        limits = limits[:: -1 if chain.operators[0].startswith(">") else 1]
        _check_shared_suffix(text, limits)
        _check_trailing_values(text, limits, "")


def centre_and_spread(call: Call) -> tuple[Expr, Expr] | None:
    """Returns a call's centre and spread, where it states both in one unit."""
    if call.function not in _CENTRE_AND_SPREAD:
        return None
    centre, spread = (_argument(call, *place) for place in _CENTRE_AND_SPREAD[call.function])
    return (centre, spread) if centre and spread else None


_Placed = tuple[NumberLiteral, Span]


def _literal(expr: Expr | None) -> _Placed | None:
    number = expr.operand if isinstance(expr, Unary) and expr.operator == "-" else expr
    if expr is None or not isinstance(number, Number):
        return None
    origin = COUNTED_BACK.get(number.suffix)
    figures = origin - number.value if origin else number.value / 10 ** POWERS.get(number.suffix, 0)
    figures *= PER_POUND.get(number.suffix, 1)
    return NumberLiteral(f"{figures if number is expr else -figures:.15g}", number.suffix), expr.span


def _argument(call: Call, position: int, name: str) -> Expr | None:
    for index, argument in enumerate(call.arguments):
        if argument.name == name or (index == position and argument.name is None):
            return argument.value
    return None


def _rising_values(call: Call) -> list[list[_Placed]]:
    """Returns the lists of literals in `call` that would share a unit, each in the order in which it should rise."""
    values: list[Expr] = []
    keys: list[Expr] = []
    ranked = sorted(enumerate(call.arguments), key=lambda item: _RANKS.get(item[1].name or "", 0))
    for index, argument in ranked:
        if argument.key is not None:
            keys += [argument.key] if call.function in ("bins", "interpolate") else []
            values += [argument.value] if call.function != "bins" else []
        elif argument.name is None:
            values += [argument.value] if index >= _RISING_FROM.get(call.function, index + 1) else []
        elif _RISING_NAMES.fullmatch(argument.name):
            (keys if call.function == "bins" else values).append(argument.value)
    return [[placed for expr in group if (placed := _literal(expr))] for group in (values, keys) if len(group) > 1]


def _check_shared_suffix(text: str, values: list[_Placed]) -> None:
    marked = [index for index, (literal, _) in enumerate(values) if literal.suffix]
    if not marked:
        return
    last, span = values[marked[0]]
    bare = [(literal, place) for literal, place in values[: marked[0]] if literal.value != 0]
    if not bare or last.suffix in ("CE", "£"):
        return
    if last.suffix == "%" and all(-1 < literal.value <= last.value for literal, _ in bare):
        return
    carried = [literal._replace(suffix=last.suffix).value for literal, _ in bare] + [last.value]
    greatest = max(literal.value for literal, _ in values[marked[0] :])
    if all(a <= b for a, b in pairwise(carried)) and carried[0] < greatest:
        raise _suffix_error(text, bare, (last, span), values)


def _check_against_inner_beliefs(text: str, call: Call) -> None:
    """Rejects a limit or an option without the suffix of its belief: `truncate(normal(65M, 9M), max=90)`."""
    inner = [each.value for each in call.arguments if isinstance(each.value, Call)]
    # The percentages of these two are no values of the quantity.
    inner = [belief for belief in inner if belief.function not in ("binomial", "chance")]
    stated = [placed for belief in inner for each in belief.arguments if (placed := _literal(each.value))]
    others = (each for each in call.arguments if call.function != "widen" or each.name in ("min", "max"))
    own = [
        placed for each in others if each.name not in ("together", "persistence") and (placed := _literal(each.value))
    ]
    for marked in stated:
        suffix, size = marked[0].suffix, abs(float(marked[0].figures))
        bare = [each for each in own if not each[0].suffix and each[0].value > 1]
        bare = [each for each in bare if suffix in COUNTED_BACK or size / 10 <= each[0].value <= size * 10]
        if bare and (suffix in POWERS or suffix in COUNTED_BACK):
            raise _suffix_error(text, bare, marked, [*stated, *own])


def _check_trailing_values(text: str, values: list[_Placed], function: str) -> None:
    """Rejects a suffix that may reach the values after it: `uniform(100 BC, 50)`, `uniform(5%, 15)`."""
    first = next((index for index, (literal, _) in enumerate(values) if literal.suffix), len(values))
    bare = [(literal, span) for literal, span in values[first:] if not literal.suffix and literal.value > 0]
    if not bare or (marked := values[first][0]).suffix in ("CE", "£") or any(each.suffix == "CE" for each, _ in values):
        return
    carried = {span: literal._replace(suffix=marked.suffix) for literal, span in bare}
    alike = all(0.1 <= abs(each.value / (marked.value or each.value or 1)) <= 10 for each in carried.values())
    rises, rises_as_typed = (
        all(a.value <= b.value for a, b in pairwise(new.get(span, old) for old, span in values[first:]))
        for new in (carried, {})
    )
    is_unordered = function in ("either", "interpolate") and marked.suffix not in ERAS
    is_whole = marked.suffix == "%" and [each.value for each, _ in bare] == [1] and function not in _RISING_BELIEFS
    if not is_whole and (
        alike if is_unordered else rises and (marked.suffix in ("%", "s", "d", *ERAS) or not rises_as_typed)
    ):
        raise _suffix_error(text, bare, values[first], values)


def _check_weights(text: str, call: Call) -> None:
    """Rejects `either(30%: a, 70: b)`, and the same in the weights of `bins`."""
    pairs = [each for each in call.arguments if each.key and call.function in ("either", "bins")]
    weights = [placed for each in pairs if (placed := _literal(each.value if call.function == "bins" else each.key))]
    marked = next((each for each in weights if each[0].suffix == "%"), None)
    bare = [each for each in weights if not each[0].suffix and each[0].value > 1]
    if marked and bare:
        raise _suffix_error(text, bare, marked, weights)


def _suffix_error(text: str, bare: list[_Placed], marked: _Placed, values: list[_Placed]) -> UserError:
    suffix = marked[0].suffix
    shared = {span: literal._replace(suffix=suffix).text for literal, span in bare}
    fixes = [Fix(f"{suffix} on every value", replace_spans(text, shared))]
    remedy = f"Put {suffix} on each value that it applies to"
    if suffix in PER_POUND:
        fixes.append(Fix(f"£{bare[0][0].text}", replace_spans(text, {span: f"£{each.text}" for each, span in bare})))
    elif suffix not in ("%", *ERAS):
        in_full = {span: f"{literal.value:.15g}" for literal, span in values if literal.suffix}
        fixes.append(Fix(f"Keep {bare[0][0].text} as it is", replace_spans(text, in_full)))
        remedy += f", or write {marked[0].text} as {marked[0].value:.15g}"
    elif bare[0][1] > marked[1]:
        spelt = {span: as_formula(each.value, "%" if suffix == "%" else "year") for each, span in bare}
        fixes.append(Fix(f"{bare[0][0].text} is {spelt[bare[0][1]]}", replace_spans(text, spelt)))
    first, first_span = bare[0]
    return UserError(
        f"{marked[0].text} has “{suffix}” but {first.text} does not. Is it {shared[first_span]}? {remedy}.",
        (min(first_span[0], marked[1][0]), max(first_span[1], marked[1][1])),
        fixes,
    )


def _check_spread(text: str, placed_centre: _Placed, placed_spread: _Placed) -> None:
    (centre, _), (spread, span) = placed_centre, placed_spread
    if spread.suffix == "%" and centre.suffix != "%" and abs(centre.value) > LARGEST_FACTOR:
        relative, absolute = f"{centre.text.lstrip('-')} * {spread.text}", f"{spread.value:.15g}"
        raise UserError(
            f"A spread of {spread.text} is just {absolute}, not {spread.text} of {centre.text}. "
            f"For a share of the centre, write {relative}.",
            span,
            [Fix(f"{spread.text} of {centre.text}", relative, span), Fix(f"Just {absolute}", absolute, span)],
        )
    if spread.suffix in ("k", "M", "bn") and not centre.suffix and 0 < float(spread.figures) <= centre.value < 1000:
        raise _suffix_error(text, [placed_centre], placed_spread, [placed_spread])
    if centre.suffix in ("s", "d") and not spread.suffix:
        raise _suffix_error(text, [placed_spread], placed_centre, [placed_centre])
    if centre.suffix in POWERS and not spread.suffix:
        share = spread.value / (abs(float(centre.figures)) or math.inf)
        if spread.value >= 0.5 if centre.suffix == "%" else 0.01 <= share <= 1:
            raise _suffix_error(text, [placed_spread], placed_centre, [placed_centre])


def _logarithm_error(text: str, call: Call) -> UserError:
    span = call.span[0], call.span[0] + len("log")
    if len(call.arguments) == 2:
        value, base = (text[slice(*argument.span)] for argument in call.arguments)
        ratio = f"(ln({value}) / ln({base}))"
        return UserError(f"There is no “log” with a base. Write {ratio}.", span, [Fix(ratio, ratio, call.span)])
    return UserError(
        "“log” means different things in different programs. Write ln for the natural logarithm, or log10.",
        span,
        [Fix("ln (natural)", "ln", span), Fix("log10 (base 10)", "log10", span)],
    )
