"""Finds formulas that are wrong only if a value has a certain size, such as `population - 25%` or `if(p, a, b)`.

The checking pass finds each place on the tree. Its verdict waits until the values have been lowered.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from histprob_desktop.beliefs.suffix_lints import LARGEST_FACTOR
from histprob_desktop.engine.compiling.ambiguity_checks import percentage_fixes
from histprob_desktop.engine.compiling.implied_units import written_unit
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.results import Floats
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.engine.running.program import Program, point_values
from histprob_desktop.language.parser import parts_of
from histprob_desktop.language.tokens import group_text
from histprob_desktop.language.tree import (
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


def value_checks(text: str, is_percentage: Callable[[Name], bool]) -> Iterator[Verdict]:
    sums, comparisons, conditions = _places(text)
    for chain, written in sums:
        shares = [each or _names(term, is_percentage) for each, term in zip(written, chain.operands, strict=True)]
        amounts = (term for term, is_share in zip(chain.operands, shares, strict=True) if not is_share)
        if any(shares) and any(
            not isinstance(term, Number) or term.value > LARGEST_FACTOR or term.value < 0 for term in amounts
        ):
            yield partial(_added_percentage, text, chain, shares)
    for chain in comparisons:
        bare = [each for each in chain.operands if isinstance(each, Number) and not each.suffix and each.value > 1]
        if bare and any(_names(each, is_percentage) for each in chain.operands):
            yield partial(_compared_percentage, text, bare)
    for condition, user in conditions:
        yield partial(_uncertain_condition, text, condition, user)


def _names(expr: Expr, is_wanted: Callable[[Name], bool]) -> bool:
    while isinstance(expr, Subscript):
        expr = expr.operand
    return isinstance(expr, Name) and is_wanted(expr)


@lru_cache(maxsize=16384)
def _places(text: str) -> tuple[list[tuple[Chain, list[bool]]], list[Chain], list[tuple[Expr, Expr]]]:
    """Returns a formula's sums, its comparisons, and its conditions that are not tests.

    A sum comes with which of its terms are written in per cent, and a condition with what uses it.
    """
    sums, comparisons, conditions = [], [], []
    for expr in parts_of(text):
        used: list[Expr] = []
        match expr:
            case Chain(("+" | "-", *_)):
                sums.append((expr, ["%" in text and written_unit(term) == "%" for term in expr.operands]))
            case Chain(("and" | "or", *_)):
                used += expr.operands
            case Chain() if expr.operators[0] in COMPARISONS:
                comparisons.append(expr)
            case Unary("not"):
                used.append(expr.operand)
            case Call():
                used += [each.value for each in expr.arguments if each.name in ("where", "condition")]
                used += [each.value for each in expr.arguments[:1] if expr.function == "if" and not each.name]
        conditions += [(each, expr) for each in used if not _is_test(each)]
    return sums, comparisons, conditions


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
    cause = f"A percentage is compared with a plain {source(text, bare[0])}, which is {big.label}."
    return UserError(f"{cause} Did you mean {small.label}?", bare[0].span, [small, big])


def _uncertain_condition(text: str, condition: Expr, user: Expr, probe: Probe) -> UserError | None:
    node = probe(f"({source(text, condition)})")
    if node.kind == "event":
        return None
    values = _trial_values(node)
    between = (values > 0) & (values < 1)
    if not between.any() or (between.mean() < 0.5 and not np.all(between | (values == 1))):
        return _repeated_comparison(text, condition, user)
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
