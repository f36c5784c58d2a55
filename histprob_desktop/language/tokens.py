"""Splits a formula into tokens, even one that is broken or half typed."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from histprob_desktop.language.number_literals import INVISIBLE, LITERAL, MINUS_SIGNS
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Span

RESERVED = frozenset({"and", "or", "not"})

# `\w` leaves out combining accents and vowel signs, which many scripts need inside words.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u064b-\u065f\u0670"
    "\u0900-\u0963\u0981-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff\u3099\u309a"
)
_NAME = rf"[^\W\d][\w{_MARKS}]*"
_ASCII = {"**": "^", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
_ASCII |= dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(("+-", "+/-", "+−", "+/−"), "±")
_TOKEN = re.compile(
    rf"""[\s{INVISIBLE}]*+(?:
    (?P<punctuation>[()\[\],:]|=(?!=)|\.(?![0-9]))
    |(?P<comment>\#[^\r\n]*)
    |(?P<number>{LITERAL})
    |(?P<name>{_NAME})
    |(?P<text>"(?:[^"]|"")*+"|[“„][^“”"]*[”“"])
    |(?P<operator>\*\*|<=|>=|==|!=|<>|\+(?!/?[-−])|[*/^<>×·⋅∗÷≤≥≠{re.escape(MINUS_SIGNS)}])
    |(?P<error>["“„].*|&&|\|\||\+/?[-−]|.)|)""",
    re.VERBOSE | re.DOTALL,
)
_WHOLE_NAME = re.compile(_NAME)
_NOT_IN_NAMES = re.compile(rf"(?:[^\w{_MARKS}]|_)+")


class Token(Struct, frozen=True, gc=False):
    """Holds one token of a formula, and its position."""

    kind: str
    """number, text, name, member (after a dot), function (before a bracket), parameter (before `=` in brackets),
    keyword, operator, punctuation, comment or error."""
    text: str
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def symbol(self) -> str:
        """Returns an operator, keyword or mark in its standard spelling."""
        return self.text.lower() if self.kind == "keyword" else _ASCII.get(self.text, self.text)


class OpenCall(NamedTuple):
    """Describes the call that a cursor is in."""

    function: str
    """The function's name, normalised."""
    position: int
    """The number of arguments before the cursor's."""
    parameter: str | None
    """The normalised name of the cursor's argument, if it is written `name=`."""
    start: int


def tokens(text: str) -> list[Token]:
    """Returns the tokens of `text`, without its spaces."""
    found: list[Token] = []
    last, last_kind, last_word = 0, "", ""  # Of the latest token that is no comment.
    depth = 0
    for match in _TOKEN.finditer(text):
        if (kind := match.lastgroup) is None:
            break
        word = match[kind]
        if kind == "name":
            kind = "member" if last_word == "." else "keyword" if word.lower() in RESERVED else kind
        elif kind == "punctuation":
            if last_kind == "name" and (word == "(" or (word == "=" and depth > 0)):
                found[last] = replace(found[last], kind="function" if word == "(" else "parameter")
            depth += (word == "(") - (word == ")")
        if kind != "comment":
            last, last_kind, last_word = len(found), kind, word
        found.append(Token(kind, word, (end := match.end()) - len(word), end))
    return found


def code_tokens(text: str) -> list[Token]:
    return [token for token in tokens(text) if token.kind != "comment"]


def call_at(text: str, cursor: int) -> OpenCall | None:
    """Returns the innermost call whose brackets are open at `cursor`."""
    brackets: list[OpenCall | None] = []
    function = None
    for token in tokens(text):
        if token.end > cursor:
            break
        call = brackets[-1] if brackets else None
        if token.kind == "function":
            function = OpenCall(normalise_name(token.text), 0, None, token.start)
        elif token.text in ("(", "["):
            brackets.append(function)
            function = None
        elif token.text in (")", "]"):
            del brackets[-1:]
        elif call and token.text == ",":
            brackets[-1] = call._replace(position=call.position + 1, parameter=None)
        elif call and token.kind == "parameter":
            brackets[-1] = call._replace(parameter=normalise_name(token.text))
    return next((call for call in reversed(brackets) if call), None)


def rename(text: str, old: str, new: str) -> str:
    """Returns `text` with the name `old` spelt `new`. For a member, `old` is `regions.area` and `new` is
    `regions.size` or `size`. Functions, parameters, text and comments stay as they are.
    """
    owner, _, member = normalise_name(old).partition(".")
    if (member or owner) not in normalise_name(text):
        return text
    found = code_tokens(text)
    spans = []
    for index, token in enumerate(found):
        if token.kind == "name" and normalise_name(token.text) == owner:
            if not member:
                spans.append(token.span)
            elif (after := found[index + 2 : index + 3]) and after[0].kind == "member":
                spans += [after[0].span] if normalise_name(after[0].text) == member else []
    return replace_spans(text, dict.fromkeys(spans, new.rpartition(".")[2]))


def replace_spans(text: str, replacements: dict[Span, str]) -> str:
    pieces, position = [], 0
    for (start, end), replacement in sorted(replacements.items()):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def is_name(text: str) -> bool:
    return bool(_WHOLE_NAME.fullmatch(text)) and text.lower() not in RESERVED


def name_from(heading: str) -> str:
    """Returns a valid name, with `_` between each run of letters and digits and the next; "" if blank."""
    joined = _NOT_IN_NAMES.sub("_", normalize("NFC", heading.strip()))
    name = joined.strip("_") or joined
    return name if not name or is_name(name) else f"_{name}"


def group_text(names: Sequence[str]) -> str:
    """Returns what follows `each=` or `over=` for these axes: `year`, or `(year, regions)`."""
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def quoted(text: str) -> str:
    """Returns `text` as a literal in a formula."""
    return '"' + text.replace('"', '""') + '"'


def unquoted(literal: str) -> str:
    return literal[1:-1].replace('""', '"')
