"""Rejects a suffix that stands on one value of a call and may be meant for others too: `uniform(40, 60M)`."""

import math
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.parameterisation_match import ArgumentBinding, bind
from histprob_desktop.language.number_formatting import literal as as_formula
from histprob_desktop.language.number_literals import COUNTED_BACK, ERAS, POWERS, NumberLiteral
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.syntax_tree import COMPARISONS, Call, Chain, Expr, Number, Unary, source
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.problems import Fix, Span, UserError

_RANKS = {"min": -1, "lo": -1, "max": 1, "hi": 1, "end": 1}
"""The parameters that are limits, by where their values stand among the others."""
LARGEST_FACTOR = 2
"""Up to here a centre may be a factor, such as 1.05, whose spread is fairly given in per cent."""

_Placed = tuple[NumberLiteral, Span]


@lru_cache(maxsize=16_384)
def parse_checked(text: str) -> Expr:
    """Parses a formula that is to be computed. Raises `UserError` if the reach of a suffix in it is in doubt."""
    parts = parts_of(text)
    if any(isinstance(expr, Number) and expr.suffix for expr in parts):
        for expr in parts:
            if isinstance(expr, Chain) and expr.operators[0] in COMPARISONS:
                _check_comparison(text, expr)
            elif isinstance(expr, Call) and expr.function not in FAMILIES:
                _check_function(text, expr)
            elif binding := _binding(expr):
                _check_belief(text, binding)
    return parse(text)


def missing_suffix(value: float, low: float, high: float, is_date: bool) -> NumberLiteral | None:
    """Returns a plain `value` far outside a quantity's range with the suffix that brings it inside: 50 as 50M."""
    if is_date:
        is_far, least, most = high < 1 <= value, low - (high - low) / 2, high + (high - low) / 2
    else:
        is_far, least, most = 1 <= value < min(low / 100, 1000), low / 2, high * 2
    readings = (NumberLiteral(f"{value:.15g}", suffix) for suffix in (["BCE"] if is_date else ["k", "M", "bn"]))
    return next((each for each in readings if is_far and least <= each.value <= most), None)


def centre_and_spread(expr: Expr) -> tuple[Expr, Expr] | None:
    """Returns a belief's centre and spread, where it states both in one unit."""
    return binding.centre_and_spread if (binding := _binding(expr)) else None


def _binding(expr: Expr) -> ArgumentBinding | None:
    """Returns None for anything but a well-formed belief. The compiler reports a malformed one."""
    with suppress(UserError):
        return bind(expr) if isinstance(expr, Call) and expr.function in FAMILIES else None
    return None


def _literals(*exprs: Expr | None) -> list[_Placed]:
    """Returns those of `exprs` that are plain numbers, as they were typed."""
    found = []
    for expr in exprs:
        number = expr.operand if isinstance(expr, Unary) and expr.operator == "-" else expr
        if expr is not None and isinstance(number, Number):
            origin = COUNTED_BACK.get(number.suffix)
            figures = origin - number.value if origin else number.value / 10 ** POWERS.get(number.suffix, 0)
            figures *= PER_POUND.get(number.suffix, 1)
            found.append((NumberLiteral(f"{figures if number is expr else -figures:.15g}", number.suffix), expr.span))
    return found


def _check_comparison(text: str, chain: Chain) -> None:
    """Rejects `100 BC <= year <= 50`."""
    limits = _literals(*chain.operands)
    if len(chain.operands) == 3 and len(limits) == 2 and any(each.suffix in COUNTED_BACK for each, _ in limits):
        _check_values(text, limits[:: -1 if chain.operators[0].startswith(">") else 1])


def _check_function(text: str, call: Call) -> None:
    """Checks a function's limits, and each side of its pairs."""
    ranked = sorted(enumerate(call.arguments), key=lambda item: _RANKS.get(item[1].name or "", 0))
    limits = (each.value for at, each in ranked if each.name in _RANKS or (call.function == "clamp" and at > 0))
    _check_values(text, _literals(*limits))
    pairs = [(each.value, each.key) for each in call.arguments if each.key]
    for side in zip(*pairs, strict=True):
        _check_values(text, _literals(*side), ordered=False)


def _check_belief(text: str, binding: ArgumentBinding) -> None:
    arguments = sorted(binding.arguments, key=lambda stated: _RANKS.get(stated[0].name, 0))
    values = _literals(*(expr for field, expr in arguments if field.position or field.inline))
    inner = [_binding(expr) for field, expr in arguments if field.inline]
    family = binding.family
    _check_values(text, values, ordered=family.wrapper or not inner, absolute=family.parameterisations[0].absolute)
    if not inner and family.name != "bins":
        _check_order_of_years(text, values)
    if family.name == "either":
        _check_order_of_pairs(text, binding)
    _check_weights(text, _literals(*(expr for field, expr in arguments if field.name == "weight")))
    # A probability is no value of the quantity, nor is the number of cases beside it.
    beliefs = [each.arguments for each in inner if each and not any(field.probability for field in each.way.fields)]
    _check_against_inner_beliefs(text, values, _literals(*(expr for belief in beliefs for _, expr in belief)))
    if len(stated := _literals(*binding.centre_and_spread or ())) == 2:
        _check_spread(text, *stated)


def _check_values(text: str, values: list[_Placed], ordered: bool = True, absolute: bool = False) -> None:
    """Checks values that share a unit. They rise if `ordered`, and are a belief's own limits if `absolute`."""
    first = next((index for index, (literal, _) in enumerate(values) if literal.suffix), None)
    if first is not None and values[first][0].suffix not in ("CE", "£"):
        _check_leading_values(text, values, first)
        _check_trailing_values(text, values, first, ordered, absolute)


def _check_leading_values(text: str, values: list[_Placed], first: int) -> None:
    """Rejects a suffix, the one on `values[first]`, that may reach the values before it: `uniform(40, 60M)`."""
    last, span = values[first]
    if not (bare := [(literal, place) for literal, place in values[:first] if literal.value != 0]):
        return
    if last.suffix == "%" and all(-1 < literal.value <= last.value for literal, _ in bare):
        return
    carried = [literal._replace(suffix=last.suffix).value for literal, _ in bare] + [last.value]
    greatest = max(literal.value for literal, _ in values[first:])
    if all(a <= b for a, b in pairwise(carried)) and carried[0] < greatest:
        raise _suffix_error(text, bare, (last, span), values)


def _check_against_inner_beliefs(text: str, own: list[_Placed], stated: list[_Placed]) -> None:
    """Rejects a limit or an option without the suffix of its belief: `truncate(normal(65M, 9M), max=90)`."""
    for marked in stated:
        suffix, size = marked[0].suffix, abs(float(marked[0].figures))
        bare = [each for each in own if not each[0].suffix and each[0].value > 1]
        bare = [each for each in bare if suffix in COUNTED_BACK or size / 10 <= each[0].value <= size * 10]
        if bare and (suffix in POWERS or suffix in COUNTED_BACK):
            raise _suffix_error(text, bare, marked, [*stated, *own])


def _check_trailing_values(text: str, values: list[_Placed], first: int, ordered: bool, absolute: bool) -> None:
    """Rejects a suffix that may reach the values after it: `uniform(100 BC, 50)`, `uniform(5%, 15)`."""
    marked = values[first][0]
    bare = [(literal, span) for literal, span in values[first:] if not literal.suffix and literal.value > 0]
    if not bare or any(each.suffix == "CE" for each, _ in values):
        return
    carried = {span: literal._replace(suffix=marked.suffix) for literal, span in bare}
    alike = all(0.1 <= abs(each.value / (marked.value or each.value or 1)) <= 10 for each in carried.values())
    rises, rises_as_typed = (
        all(a.value <= b.value for a, b in pairwise(new.get(span, old) for old, span in values[first:]))
        for new in (carried, {})
    )
    is_unordered = not ordered and marked.suffix not in ERAS
    is_whole = marked.suffix == "%" and [each.value for each, _ in bare] == [1] and not absolute
    if not is_whole and (
        alike if is_unordered else rises and (marked.suffix in ("%", "s", "d", *ERAS) or not rises_as_typed)
    ):
        raise _suffix_error(text, bare, values[first], values)


def _check_weights(text: str, weights: list[_Placed]) -> None:
    """Rejects `either(30%: a, 70: b)`, and the same in the weights of `bins`."""
    marked = next((each for each in weights if each[0].suffix == "%"), None)
    bare = [each for each in weights if not each[0].suffix and each[0].value > 1]
    if marked and bare:
        raise _suffix_error(text, bare, marked, weights)


def _check_order_of_years(text: str, values: list[_Placed]) -> None:
    """Rejects `uniform(50 BC, 100 BC)`, whose figures rise while its years fall."""
    years, spans = [each for each, _ in values], [span for _, span in values]
    if len(years) > 1 and all(
        a.value > b.value and {a.suffix, b.suffix} <= {*COUNTED_BACK} for a, b in pairwise(years)
    ):
        turned = replace_spans(text, {at: text[slice(*other)] for at, other in zip(spans, spans[::-1], strict=True)})
        message = f"{years[-1].text} is earlier than {years[0].text}, and the earliest year goes first."
        raise UserError(message, (min(spans)[0], max(spans)[1]), [Fix("Turn them round", turned)])


def _check_order_of_pairs(text: str, binding: ArgumentBinding) -> None:
    """Rejects `either(40M: 30%, 60M: 70%)`, whose options look like its weights."""
    weights = [expr for field, expr in binding.arguments if field.name == "weight"]
    options = [expr for field, expr in binding.arguments if field.inline]
    shares = [each.value for each in options if isinstance(each, Number) and each.suffix == "%"]
    if len(shares) < max(2, len(weights)) or not math.isclose(sum(shares), 1):
        return
    plain = [each.value for each in weights if isinstance(each, Number) and each.suffix in ("", "%")]
    if len(plain) < len(weights) or (max(plain) > 10 and len(set(plain)) > 1):
        swapped = {a.span: source(text, b) for a, b in zip(weights + options, options + weights, strict=True)}
        decimals = {each.span: f"{share:.15g}" for each, share in zip(options, shares, strict=True)}
        raise UserError(
            "The weight goes before each colon, and the value after it. Here the values add up to 100%, as weights do.",
            (weights[0].span[0], options[-1].span[1]),
            [
                Fix("The percentages are the weights", replace_spans(text, swapped)),
                Fix("They are the values", replace_spans(text, decimals)),
            ],
        )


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
    if spread.suffix in COUNTED_BACK:
        years = Fix(f"{spread.figures} years", spread.figures, span)
        raise UserError(f"A spread is a number of years, and has no era. Write {spread.figures}.", span, [years])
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
