"""Defines the grammar of formulas. Importing it builds the parser, so `parser` does so only on first need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import lark

from histprob_desktop.language.ambiguous_number_errors import literal_of
from histprob_desktop.language.syntax_errors import syntax_error
from histprob_desktop.language.syntax_tree import (
    Argument,
    Call,
    Chain,
    Expr,
    Group,
    Name,
    Number,
    Subscript,
    Text,
    Unary,
    normalise_name,
)
from histprob_desktop.language.tokens import Token, unquoted
from histprob_desktop.problems import Span

_GRAMMAR = """
start: any
?any: all (OR all)*
?all: negation (AND negation)*
?negation: comparison | NOT negation -> prefixed
?comparison: sum (COMPARE sum)*
?sum: product (ADD product)*
?product: signed (MULTIPLY signed)*
?signed: power | ADD signed -> prefixed
?power: atom | atom POWER signed
?atom: NUMBER -> number
    | TEXT -> text
    | NAME (_DOT MEMBER)? -> name
    | FUNCTION OPEN (argument (_COMMA argument)*)? CLOSE -> call
    | OPEN any (_COMMA any)* CLOSE -> bracketed
    | atom _OPEN_SQUARE key (_COMMA key)* CLOSE_SQUARE -> pick
?key: any | any _COLON any -> argument
argument: any | PARAMETER _EQUALS any | any _COLON any

%declare OR AND NOT COMPARE ADD MULTIPLY POWER NUMBER TEXT NAME MEMBER FUNCTION PARAMETER ERROR
%declare OPEN CLOSE _OPEN_SQUARE CLOSE_SQUARE _COMMA _DOT _EQUALS _COLON
"""
_TERMINALS = {
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), "COMPARE"),
    **{"or": "OR", "and": "AND", "not": "NOT", "+": "ADD", "-": "ADD", "*": "MULTIPLY", "/": "MULTIPLY", "^": "POWER"},
    **{"(": "OPEN", ")": "CLOSE", "[": "_OPEN_SQUARE", "]": "CLOSE_SQUARE"},
    **{",": "_COMMA", ".": "_DOT", "=": "_EQUALS", ":": "_COLON"},
}
_SIGNS = ("operator", "keyword", "punctuation")


class _Lexer(lark.lexer.Lexer):
    """Hands Lark the terminals of the tokens that the editor highlights, so that the two cannot disagree."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, terminals: tuple[str, ...]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(terminal, "", index) for index, terminal in enumerate(terminals))


@dataclass(frozen=True, slots=True)
class _Wrapped(Expr):
    """Stands for brackets or a plus sign, which widen the span of what contains them but leave no node."""

    inner: Expr


def _bare(expr: Expr) -> Expr:
    return expr.inner if isinstance(expr, _Wrapped) else expr


def _span(items: list[Any]) -> Span:
    return items[0].span[0], items[-1].span[1]


def _chain(items: list[Any]) -> Expr:
    return Chain(tuple([item.symbol for item in items[1::2]]), tuple(map(_bare, items[::2])), span=_span(items))


def _prefixed(items: list[Any]) -> Expr:
    operator, operand = items[0].symbol, _bare(items[1])
    return _Wrapped(operand, span=_span(items)) if operator == "+" else Unary(operator, operand, span=_span(items))


def _number(items: list[Any]) -> Expr:
    literal = literal_of(items[0])
    return Number(literal.value, literal.suffix, span=items[0].span)


def _bracketed(items: list[Any]) -> Expr:
    inner = tuple(map(_bare, items[1:-1]))
    return _Wrapped(inner[0], span=_span(items)) if len(inner) == 1 else Group(inner, span=_span(items))


def _argument(items: list[Any]) -> Expr:
    value = _bare(items[-1])
    if len(items) == 1:
        return Argument(value, span=items[0].span)
    if isinstance(items[0], Expr):
        return Argument(value, key=_bare(items[0]), span=_span(items))
    return Argument(value, name=normalise_name(items[0].text), span=_span(items))


_Builder = Callable[[list[Any]], Expr]
_BUILDERS: dict[str, _Builder] = {
    **dict.fromkeys(("any", "all", "comparison", "sum", "product", "power"), _chain),
    "start": lambda items: _bare(items[0]),
    "prefixed": _prefixed,
    "number": _number,
    "text": lambda items: Text(unquoted(items[0].text), span=items[0].span),
    "name": lambda items: Name(*[item.text for item in items], span=_span(items)),
    "call": lambda items: Call(normalise_name(items[0].text), tuple(items[2:-1]), span=_span(items)),
    "bracketed": _bracketed,
    "pick": lambda items: Subscript(_bare(items[0]), tuple(map(_bare, items[1:-1])), span=_span(items)),
    "argument": _argument,
}
"""For each rule, what makes its node from its tokens and inner nodes."""
_PARSER = lark.Lark(_GRAMMAR, parser="lalr", lexer=_Lexer)


@lru_cache(maxsize=1024)
def _reductions(terminals: tuple[str, ...]) -> list[tuple[_Builder, list[int]]]:
    """Returns the rules that apply, innermost first, each with its parts' places among the tokens and earlier nodes.

    Most of a model's formulas have the same terminals as others, such as `pert(N, N, N)`, and so share one parse.
    """
    rules: list[Any] = list(_PARSER.parse(terminals).iter_subtrees())
    places = {id(rule): place for place, rule in enumerate(rules, len(terminals))}
    return [
        (_BUILDERS[rule.data], [places.get(id(each)) or each.start_pos for each in rule.children]) for rule in rules
    ]


def build_tree(text: str, found: list[Token]) -> Expr:
    """Returns the tree of the tokens `found` in `text`. Nothing recurses, however deep the formula is."""
    try:
        reductions = _reductions(tuple([_TERMINALS[t.symbol] if t.kind in _SIGNS else t.kind.upper() for t in found]))
    except lark.UnexpectedToken as error:
        index = len(found) if error.token.type == "$END" else error.token.start_pos
        raise syntax_error(text, found, index) from None
    made: list[Any] = list(found)
    for build, places in reductions:
        made.append(build([made[place] for place in places]))
    return made[-1]
