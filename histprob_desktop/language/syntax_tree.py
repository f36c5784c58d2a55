"""Defines the syntax tree of a formula. Spans take no part in equality."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any
from unicodedata import combining, normalize

from histprob_desktop.problems import Span

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def normalise_name(name: str) -> str:
    """Returns the form in which names, keys and text are compared."""
    return name.lower() if name.isascii() else normalize("NFC", name.casefold())


@dataclass(frozen=True, slots=True)
class Expr:
    """Is the base of every node in a syntax tree."""

    span: Span = field(default=(0, 0), compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Number(Expr):
    """Holds a number with its suffix or era applied: `22%` is 0.22, and `31 BCE` is -30."""

    value: float
    suffix: str = ""
    """One of "", "k", "M", "bn", "%" and the eras, however it was spelt. Money, in pounds, has "£", "s" or "d"."""


@dataclass(frozen=True, slots=True)
class Text(Expr):
    """Holds a text in quotes."""

    value: str


@dataclass(frozen=True, slots=True)
class Name(Expr):
    """Holds a name as it was typed: `population`, or with a member `regions.area`."""

    name: str
    member: str | None = None


@dataclass(frozen=True, slots=True)
class Unary(Expr):
    """Holds a negation, arithmetic or logical."""

    operator: str
    """Either "-" or "not". A unary plus leaves no node."""
    operand: Expr


@dataclass(frozen=True, slots=True)
class Chain(Expr):
    """Operands joined by operators of one precedence, flat so that a sum of 1,000 terms is not 1,000 deep.

    `+ -`, `* /`, `and` and `or` work from the left, `^` has two operands, and with `< <= > >= == !=` every
    neighbouring pair must hold. Operators are spelt in ASCII.
    """

    operators: tuple[str, ...]
    operands: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Argument(Expr):
    """Holds one argument of a call: `value`, `name=value` or `key: value`."""

    value: Expr
    name: str | None = None
    """The parameter's name, normalised."""
    key: Expr | None = None


@dataclass(frozen=True, slots=True)
class Call(Expr):
    """Holds a call of a function or a family."""

    function: str
    """The function's name, normalised."""
    arguments: tuple[Argument, ...]

    @property
    def end(self) -> Span:
        """Returns the empty span before the closing bracket, where another argument would go."""
        return self.span[1] - 1, self.span[1] - 1


@dataclass(frozen=True, slots=True)
class Subscript(Expr):
    """Holds an indexed value, such as `x[212 CE]` or `x["Italy", 212 CE]`."""

    operand: Expr
    keys: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Group(Expr):
    """Holds two or more items in brackets, as in `each=(year, regions)`."""

    items: tuple[Expr, ...]


_CHILDREN: dict[type, Callable[[Any], tuple[Expr, ...]]] = {
    Unary: lambda unary: (unary.operand,),
    Chain: attrgetter("operands"),
    Argument: lambda argument: (argument.value,) if argument.key is None else (argument.key, argument.value),
    Call: attrgetter("arguments"),
    Subscript: lambda pick: (pick.operand, *pick.keys),
    Group: attrgetter("items"),
}


def children(expr: Expr) -> tuple[Expr, ...]:
    return inner(expr) if (inner := _CHILDREN.get(type(expr))) else ()


def walk(expr: Expr) -> list[Expr]:
    """Returns `expr` and everything in it, in the order of the text."""
    found, pending = [], [expr]
    while pending:
        found.append(current := pending.pop())
        if inner := _CHILDREN.get(type(current)):
            pending += inner(current)[::-1]
    return found


def source(text: str, expr: Expr) -> str:
    """Returns the part of `text` that `expr` was read from."""
    return text[expr.span[0] : expr.span[1]]


def as_factor(text: str, expr: Expr) -> str:
    """Returns the source of `expr`, in brackets if it needs them to be multiplied."""
    loose = isinstance(expr, Unary) or (isinstance(expr, Chain) and expr.operators[0] not in ("*", "/", "^"))
    return f"({source(text, expr)})" if loose else source(text, expr)


def without_accents(text: str) -> str:
    return text if text.isascii() else "".join(each for each in normalize("NFKD", text) if not combining(each))
