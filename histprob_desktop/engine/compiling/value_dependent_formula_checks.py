"""Finds formulas that are wrong only if a value has a certain size, such as `population - 25%` or `if(p, a, b)`.

The checking pass finds each place on the tree. Its verdict waits until the values have been lowered.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from histprob_desktop.beliefs.suffix_lints import LARGEST_FACTOR, centre_and_spread, missing_suffix
from histprob_desktop.engine.compiling.ambiguity_checks import percentage_fixes
from histprob_desktop.engine.compiling.implied_units import written_unit
from histprob_desktop.engine.compiling.same_unit_argument_finder import value_arguments
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.engine.running.step_scheduler import Program, point_values
from histprob_desktop.language.number_formatting import is_percent, is_year, number_text
from histprob_desktop.language.number_literals import POWERS
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.syntax_tree import (
    COMPARISONS,
    Call,
    Chain,
    Expr,
    Name,
    Number,
    Subscript,
    Unary,
    as_factor,
    source,
    walk,
)
from histprob_desktop.language.tokens import group_text, replace_spans
from histprob_desktop.problems import Fix, UserError

Probe = Callable[[str], Node]
"""Lowers a part of a formula."""
Verdict = Callable[[Probe], UserError | None]

_LARGEST_LOGARITHM = 30
"""A named percentage may be an error on a logarithmic scale, so it is doubted only beside a value above this."""
_LOGARITHMS = ("ln", "log10", "log1p", "logit")
_TRIAL_SCENARIOS = 100
_MOST_TRIAL_CELLS = 10_000
_trials = Cache(32 << 20)


class _Places(NamedTuple):
    """Holds the parts of a formula that may be doubted."""

    sums: list[tuple[Chain, list[bool]]]
    """Each with which of its terms are written in per cent."""
    comparisons: list[Chain]
    conditions: list[tuple[Expr, Expr]]
    """Those that are not tests, each with what uses it."""
    spreads: list[tuple[Expr, Expr]]
    """A belief's centre, where that is no plain number, and its spread."""
    mixed_calls: list[Call]
    """Those that have a plain number above `LARGEST_FACTOR` among their arguments."""
    hundredths: list[tuple[Chain, int]]
    """Products that divide by 100, with the place of the 100."""


def value_checks(text: str, unit_of: Callable[[Name], str], must_hold: bool) -> Iterator[Verdict]:
    """`must_hold` says that the formula is an observation's condition."""
    sums, comparisons, conditions, spreads, mixed_calls, hundredths = _places(text)

    def named_unit(expr: Expr) -> str:
        while isinstance(expr, Subscript):
            expr = expr.operand
        return unit_of(expr) if isinstance(expr, Name) else ""

    def is_percentage(expr: Expr) -> bool:
        return is_percent(named_unit(expr))

    def has_percent(expr: Expr) -> bool:
        return is_percentage(expr) or getattr(expr, "suffix", "") == "%"

    for chain, written in sums:
        shares = [each or is_percentage(term) for each, term in zip(written, chain.operands, strict=True)]
        amounts = (term for term, is_share in zip(chain.operands, shares, strict=True) if not is_share)
        if any(shares) and any(
            not isinstance(term, Number) or term.value > LARGEST_FACTOR or term.value < 0 for term in amounts
        ):
            yield partial(_added_percentage, text, chain, shares)
    for chain in comparisons:
        bare = [each for each in chain.operands if isinstance(each, Number) and not each.suffix and each.value > 1]
        if bare and any(map(is_percentage, chain.operands)):
            yield partial(_compared_percentage, text, bare)
        elif any(chain is each for each in _conjuncts(parse(text))):
            for term in (each for each in chain.operands if bare and not isinstance(each, Number)):
                yield partial(_compared_scale, text, term, bare, is_year(named_unit(term)))
            if must_hold and "==" in chain.operators:
                yield partial(_exact_equality, text, chain)
    for centre, spread in spreads:
        if has_percent(spread):
            yield partial(_relative_spread, text, centre, spread)
        elif isinstance(spread, Number) and not spread.suffix and isinstance(centre, Name | Subscript):
            yield partial(_spread_scale, text, centre, spread, is_percentage(centre))
    for call in (each for each in mixed_calls if any(has_percent(argument.value) for argument in each.arguments)):
        values = value_arguments(call)
        if any(map(has_percent, values)) and any(map(_is_large, values)):
            bare = [each for each in values if isinstance(each, Number) and not each.suffix and each.value]
            yield partial(_compared_percentage, text, sorted(bare, key=lambda each: -each.value))
    for chain, index in hundredths:
        factors = zip(("*", *chain.operators), chain.operands[:index], strict=False)
        above = (each for sign, each in factors if sign == "*")
        if share := next((each for each in above if is_percentage(each) or written_unit(each) == "%"), None):
            yield partial(_divided_percentage, text, chain, index, share)
    for condition, user in conditions:
        yield partial(_uncertain_condition, text, condition, user)


def _is_large(expr: Expr) -> bool:
    return isinstance(expr, Number) and not expr.suffix and expr.value > LARGEST_FACTOR


def _conjuncts(expr: Expr) -> tuple[Expr, ...]:
    return expr.operands if isinstance(expr, Chain) and expr.operators[0] == "and" else (expr,)


@lru_cache(maxsize=16384)
def _places(text: str) -> _Places:
    sums, comparisons, conditions, spreads, mixed_calls, hundredths = places = _Places([], [], [], [], [], [])
    for expr in parts_of(text):
        used: list[Expr] = []
        match expr:
            case Chain(("+" | "-", *_)):
                sums.append((expr, ["%" in text and written_unit(term) == "%" for term in expr.operands]))
            case Chain(("and" | "or", *_)):
                used += expr.operands
            case Chain() if expr.operators[0] in COMPARISONS:
                comparisons.append(expr)
            case Chain() if "/" in expr.operators:
                divisors = enumerate(zip(expr.operators, expr.operands[1:], strict=True), 1)
                hundredths += [(expr, index) for index, divisor in divisors if divisor == ("/", Number(100))]
            case Unary("not"):
                used.append(expr.operand)
            case Call():
                if (stated := centre_and_spread(expr)) and not isinstance(stated[0], Number):
                    spreads.append(stated)
                elif any(_is_large(each.value) for each in expr.arguments):
                    mixed_calls.append(expr)
                used += [each.value for each in expr.arguments if each.name in ("where", "condition")]
                used += [each.value for each in expr.arguments[:1] if expr.function == "if" and not each.name]
        conditions += [(each, expr) for each in used if not _is_test(each)]
    return places


def _is_test(expr: Expr) -> bool:
    operator = expr.operators[0] if isinstance(expr, Chain) else expr.operator if isinstance(expr, Unary) else ""
    return operator in (*COMPARISONS, "and", "or", "not") or (isinstance(expr, Call) and expr.function == "chance")


def _trial_values(node: Node) -> Floats:
    """Returns the values that `node` takes in a few scenarios, leaving out zeros and undefined ones."""
    if node.kind in ("text", "date"):
        return np.empty(0)
    kept = _trials.get(node.key)
    if kept is None:
        values = node.value
        if node.random:
            program = Program([node])
            small = program.peak_cells <= _MOST_TRIAL_CELLS
            block = Block(0, 0, _TRIAL_SCENARIOS, _TRIAL_SCENARIOS)
            values = program.run(block).values[node] if small else point_values([node])[0]
        values = np.ravel(values)
        values = values[np.isfinite(values) & (values != 0)]
        kept = _trials.put(node.key, values, values.nbytes + 200)
    return kept


def _stays_below(text: str, expr: Expr, size: float, probe: Probe) -> bool:
    """Returns whether all that `expr` picks from is smaller than `size`. One trial then serves every pick."""
    whole = expr.operand if isinstance(expr, Subscript) else expr
    return bool(np.all(np.abs(_trial_values(probe(as_factor(text, whole)))) < size))


def _typical(values: Floats, unit: str = "") -> str:
    middle = float(np.median(values))
    return number_text(middle, unit, spread=abs(middle))


def _added_percentage(text: str, chain: Chain, shares: list[bool], probe: Probe) -> UserError | None:
    index = shares.index(True, 1) if any(shares[1:]) else 0
    share = chain.operands[index]
    limit = LARGEST_FACTOR if isinstance(share, Number) else _LARGEST_LOGARITHM
    for term, is_share in zip(chain.operands, shares, strict=True):
        if is_share or (isinstance(term, Call) and term.function in _LOGARITHMS):
            continue
        values = [term.value] if isinstance(term, Number) else _trial_values(probe(as_factor(text, term)))
        # Nearly all must be large, so that an index which starts at 1 and grows still counts as a factor.
        if len(values) and np.count_nonzero(np.abs(values) > limit) >= 0.9 * len(values):
            return _percentage_error(text, chain, index, term)
    return None


def _percentage_error(text: str, chain: Chain, index: int, amount: Expr) -> UserError:
    share = chain.operands[index]
    typed, base = source(text, share), as_factor(text, amount)
    terms = [as_factor(text, each) for each in chain.operands]
    signed = [terms[0], *(f"{operator} {term}" for operator, term in zip(chain.operators, terms[1:], strict=True))]
    if index:
        base = terms[0] if index == 1 else f"({' '.join(signed[:index])})"
        relative = Fix(
            f"{typed} of {base}", " ".join([f"{base} * (1 {signed[index]})", *signed[index + 1 :]]), chain.span
        )
    else:
        relative = Fix(f"{typed} of {base}", f"{typed} * {base}", share.span)
    if isinstance(share, Number):
        plain = f"{share.value:.15g}"
        cause, absolute = f"{typed} is just {plain}", Fix(f"Just {plain}", plain, share.span)
    else:
        cause, absolute = f"{typed} is a percentage", Fix("Take it as a plain number", f"1 * {typed}", share.span)
    fixes = [relative, absolute]
    if amount == Number(100):
        fixes.insert(0, Fix("100% in place of 100", "100%", amount.span))
    return UserError(f"{cause}, which hardly changes {base}. Did you mean {typed} of it?", chain.span, fixes)


def _compared_percentage(text: str, bare: list[Number], _: Probe) -> UserError:
    small, big = percentage_fixes(text, bare, bare[0])
    cause = f"A percentage stands beside a plain {source(text, bare[0])}, which is {big.label}."
    return UserError(f"{cause} Did you mean {small.label}?", bare[0].span, [small, big])


def _compared_scale(text: str, term: Expr, bare: list[Number], is_date: bool, probe: Probe) -> UserError | None:
    """Finds `population > 50` for 50M, and `founded < 200` for 200 BCE, which hold always or never."""
    least = min(each.value for each in bare)
    if not is_date and (least >= 1000 or _stays_below(text, term, 100 * least, probe)):
        return None
    node = probe(as_factor(text, term))
    # Beside values of 0, which the trial leaves out, any small number is a fair limit.
    if not node.random or len(values := _trial_values(node)) < node.cells * _TRIAL_SCENARIOS:
        return None
    readings = {each.span: missing_suffix(each.value, values.min(), values.max(), is_date) for each in bare}
    if not (meant := {span: reading.text for span, reading in readings.items() if reading}):
        return None
    span, reading = next(iter(meant.items()))
    typed, size = text[slice(*span)], _typical(values, "year" * is_date)
    kept = {each: f"{text[slice(*each)]} CE" if is_date else f"1 * {text[slice(*each)]}" for each in meant}
    return UserError(
        f"{source(text, term)} is about {size}, and is compared with a plain {typed}. Did you mean {reading}?",
        span,
        [
            Fix(reading, replace_spans(text, meant)),
            Fix(kept[span] if is_date else f"Just {typed}", replace_spans(text, kept)),
        ],
    )


def _exact_equality(text: str, chain: Chain, probe: Probe) -> UserError | None:
    """Finds a condition such as `a + b == 50`, which only rounding could meet."""
    index = chain.operators.index("==")
    left, right = (as_factor(text, each) for each in chain.operands[index : index + 2])
    for node in map(probe, (left, right)):
        values = _trial_values(node) if node.random else np.empty(0)
        # Counts repeat themselves, and so do the fractions of rounded values.
        if len(np.unique(np.round(values % 1, 9))) >= _TRIAL_SCENARIOS:
            return UserError(
                "“Exactly equal” never holds for a quantity that can take any value. Say how far out it may be, with "
                f"a measurement or as in abs({left} - {right}) < 1, or define one variable from the others.",
                chain.span,
            )
    return None


def _relative_spread(text: str, centre: Expr, spread: Expr, probe: Probe) -> UserError | None:
    """Finds `normal(centre, 10%)` for a large named centre, as `parse_checked` does `normal(65M, 10%)`."""
    sizes, share = np.abs(_trial_values(probe(as_factor(text, centre)))), source(text, spread)
    if not len(sizes) or np.quantile(sizes, 0.1) < (10 if isinstance(spread, Number) else _LARGEST_LOGARITHM):
        return None
    plain = f"{spread.value:g}" if isinstance(spread, Number) else ""
    return UserError(
        f"A spread of {share} is {f'just {plain}' if plain else 'a percentage'}, beside a mean of about "
        f"{_typical(sizes)}. Did you mean {share} of the mean?",
        spread.span,
        [
            Fix(f"{share} of the mean", f"{share} * {as_factor(text, centre)}", spread.span),
            Fix(f"Just {plain}" if plain else "Take it as a plain number", plain or f"1 * {share}", spread.span),
        ],
    )


def _spread_scale(text: str, centre: Expr, spread: Number, is_percentage: bool, probe: Probe) -> UserError | None:
    """Finds `normal(population, 8)` for 8M, and `normal(share, 5)` for 5%."""
    typed, suffix = source(text, spread), "%" * (is_percentage and spread.value >= 1)
    if not is_percentage and 1 <= spread.value < 1000 and not _stays_below(text, centre, 1e6, probe):
        sizes = np.abs(_trial_values(probe(source(text, centre))))
        share = spread.value / np.median(sizes) if len(sizes) else 0
        suffix = next((each for each in ("M", "bn") if 0.01 <= share * 10 ** POWERS[each] <= 1), "")
    if not suffix:
        return None
    return UserError(
        f"A spread of a plain {typed} is out of scale with {source(text, centre)}. Did you mean {typed}{suffix}?",
        spread.span,
        [Fix(typed + suffix, typed + suffix, spread.span), Fix(f"Just {typed}", f"1 * {typed}", spread.span)],
    )


def _divided_percentage(text: str, chain: Chain, index: int, share: Expr, _: Probe) -> UserError:
    """Finds `pop * share / 100`, as a percentage is applied by hand."""
    hundred = chain.operands[index].span
    return UserError(
        f"{source(text, share)} is a percentage, and 15% is 0.15 already. Dividing by 100 would make that 0.0015.",
        hundred,
        [Fix("Do not divide by 100", "100%", hundred), Fix("Take a hundredth of it", "(1 * 100)", hundred)],
    )


def _uncertain_condition(text: str, condition: Expr, user: Expr, probe: Probe) -> UserError | None:
    node = probe(f"({source(text, condition)})")
    if node.kind == "event":
        return None
    values = _trial_values(node)
    between = (values > 0) & (values < 1)
    if not between.any() or (between.mean() < 0.5 and not np.all(between | (values == 1))):
        return _repeated_comparison(text, condition, user) or _joined_amounts(text, user, probe)
    typed, axes = source(text, condition), [axis.name for axis in node.axes]
    if not axes and isinstance(user, Call) and user.function != "if":
        axes = [each.name for each in walk(user) if isinstance(each, Name) and each.member][:1]
    each = f", each={group_text(axes)}" if axes else ""
    fixes = [Fix("It happens with this chance", f"chance({typed}{each})", condition.span)]
    if arithmetic := _as_arithmetic(text, user):
        fixes.append(Fix(*arithmetic, user.span))
    if not isinstance(condition, Number):
        fixes.append(Fix("Whenever it is not 0", f"({as_factor(text, condition)} != 0)", condition.span))
    return UserError(
        f"A condition is true or false, but {typed} lies between 0 and 1, and would always count as true. "
        f"For something that happens with this probability, write chance({typed}).",
        condition.span,
        fixes,
    )


def _joined_amounts(text: str, user: Expr, probe: Probe) -> UserError | None:
    """Finds `40M or 60M` and `men and women`, which are always 1."""
    if not isinstance(user, Chain):
        return None
    terms = [as_factor(text, each) for each in user.operands]
    for node in map(probe, terms):
        values = _trial_values(node)
        if len(values) < node.cells * (_TRIAL_SCENARIOS if node.random else 1) or np.all(np.abs(values) <= 1):
            return None
    word = user.operators[0]
    meant = f"either({', '.join(f'1: {term}' for term in terms)})" if word == "or" else f"({' + '.join(terms)})"
    return UserError(
        f"“{word}” joins conditions, and between amounts always gives 1. Did you mean {meant}?",
        user.span,
        [Fix("One of them, each as likely" if word == "or" else "Their sum", meant, user.span)],
    )


def _as_arithmetic(text: str, user: Expr) -> tuple[str, str] | None:
    """Returns the label and the text of the reading in which probabilities are combined, and nothing is drawn."""
    match user:
        case Unary():
            return "The chance that it does not happen", f"(1 - {as_factor(text, user.operand)})"
        case Chain(("and", *_)):
            return "The chance of all, if independent", " * ".join(as_factor(text, each) for each in user.operands)
        case Chain():
            none = " * ".join(f"(1 - {as_factor(text, each)})" for each in user.operands)
            return "The chance of any, if independent", f"1 - {none}"
        case Call("if", (_, _, _)) if not any(each.name for each in user.arguments):
            p, yes, no = (as_factor(text, each.value) for each in user.arguments)
            return "The weighted average", f"({p} * {yes} + (1 - {p}) * {no})"
    return None


def _repeated_comparison(text: str, condition: Expr, user: Expr) -> UserError | None:
    """Returns the error for `year == 100 or 200`, in which 200 alone is always true."""
    if not (isinstance(condition, Number) and isinstance(user, Chain) and condition.value not in (0, 1)):
        return None
    tests = (each for each in user.operands if isinstance(each, Chain) and each.operators[0] in COMPARISONS)
    if (test := next(tests, None)) is None:
        return None
    meant = f"{as_factor(text, test.operands[0])} {test.operators[0]} {source(text, condition)}"
    return UserError(
        f"{source(text, condition)} alone would always count as true. Write the comparison in full, as in {meant}.",
        condition.span,
        [Fix(meant, meant, condition.span)],
    )
