"""Reads a whole field or cell into a tree, or says what is wrong with it."""

from functools import lru_cache

from histprob_desktop.language.ambiguous_number_errors import check_shorthand, check_thousands_points, literal_at
from histprob_desktop.language.number_literals import ERAS, read_number
from histprob_desktop.language.syntax_tree import Argument, Call, Chain, Expr, Number, Unary, children, walk
from histprob_desktop.language.tokens import code_tokens
from histprob_desktop.problems import Fix, Span, UserError

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "parse", "parsed", "parts_of", "read_number"]

MAX_LENGTH = 200_000
MAX_DEPTH = 80
"""Calls and operations inside one another. Whatever walks a tree may recurse this deep."""


@lru_cache(maxsize=16_384)
def parse(text: str) -> Expr:
    """Raises a `UserError` with its span, and with a `Fix` for each likely reading."""
    if len(text) > MAX_LENGTH:
        raise UserError(
            f"This formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Split it into several variables, or put its values in a table."
        )
    found = code_tokens(text)
    if found and found[0].text == "=":
        del found[0]
    if not found:
        raise UserError("This is empty. Enter a number, a belief such as pert(40, 65, 100), or a formula.")
    if (
        len(found) > 1
        and found[-1].text.lower() == "db"
        and (found[-2].kind in ("number", "name") or found[-2].text == ")")
    ):
        return _decibels(text, found[-1].span)
    number = None if found[-1].text == ")" else _lone_number(text, (found[0].start, found[-1].end))
    # 1.250.000 and 1.250,5 are split into several tokens, and leave no doubt.
    check_thousands_points(text, found if not number or sum(token.kind == "number" for token in found) == 1 else [])
    if number:
        return number
    check_shorthand(text, found)
    # Loading Lark and building its tables takes a tenth of a second. The import lock makes threads share one build.
    from histprob_desktop.language.grammar import build_tree

    tree = build_tree(text, found)
    _check_tree(text, tree)
    return tree


@lru_cache(maxsize=1024)
def parsed(text: str) -> Expr | None:
    """Returns None for a text with a mistake, for callers that leave the compiler to report it."""
    try:
        return parse(text)
    except UserError:
        return None


@lru_cache(maxsize=16_384)
def parts_of(text: str) -> tuple[Expr, ...]:
    """Returns every node of a formula's tree, in the order of the text."""
    return tuple(walk(parse(text)))


def _decibels(text: str, suffix: Span) -> Expr:
    """Reads `10 dB` or `normal(10, 2) dB`. The suffix belongs to the whole field."""
    level = parse(text[: suffix[0]])
    span = level.span[0], suffix[1]
    if isinstance(level, Chain) and level.span[1] == len(text[: suffix[0]].rstrip()):
        fix = Fix("All of it is in decibels", f"({text[slice(*level.span)]})", level.span)
        raise UserError("dB applies to the whole field. Put brackets round it, or use decibels(…).", suffix, [fix])
    return Call("decibels", (Argument(level, span=level.span),), span=span)


def _lone_number(text: str, span: Span) -> Expr | None:
    literal = literal_at(text[slice(*span)], span)
    if literal is None:
        return None
    if literal.figures.startswith("-"):
        return Unary("-", Number(-literal.value, literal.suffix, span=(span[0] + 1, span[1])), span=span)
    return Number(literal.value, literal.suffix, span=span)


def _check_tree(text: str, tree: Expr) -> None:
    parts = walk(tree)
    if len(parts) > MAX_DEPTH:
        _check_depth(tree)
    for expr in parts:
        if isinstance(expr, Call):
            _check_call(text, expr)
        elif isinstance(expr, Unary) and expr.operator == "-":
            _check_signed_year(expr)


def _check_depth(expr: Expr, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise UserError(
            f"This formula is nested more than {MAX_DEPTH} levels deep. Make variables of its inner parts.", expr.span
        )
    for child in children(expr):
        _check_depth(child, depth + (not isinstance(expr, Argument)))


def _check_signed_year(negated: Unary) -> None:
    year = negated.operand
    if isinstance(year, Number) and year.suffix in ERAS:
        meant = f"{1 - year.value if year.suffix == 'BCE' else year.value:g} BCE"
        message = f"This year has both a minus sign and an era. Write {meant}."
        raise UserError(message, negated.span, [Fix(meant, meant, negated.span)])


def _check_call(text: str, call: Call) -> None:
    if call.function == "log":
        raise _logarithm_error(text, call)
    if call.function == "if" and len(call.arguments) > 1 and call.arguments[0].name and not call.arguments[1].name:
        sign = text.index("=", call.arguments[0].span[0])
        span = sign, sign + 1
        raise UserError("To ask whether two values are equal, write ==.", span, [Fix("Use ==", "==", span)])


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
