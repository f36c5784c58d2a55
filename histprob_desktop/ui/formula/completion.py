"""Finds the completions at the cursor, and the signature of the call being typed."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

from histprob_desktop.document.model import Document
from histprob_desktop.language.signature_record import Signature
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import OpenCall, call_at, tokens
from histprob_desktop.problems import Span

_MAX_SUGGESTIONS = 50
_JOINING_WORDS = {"to", "of", "x", "times"}
_ARGUMENT = re.compile(r"(?:\([^)]*\)|[^,(])+")


class Suggestion(NamedTuple):
    """Holds one completion and the note shown beside it."""

    text: str
    """What is typed for the user: `income`, `pert(`, `weight=`."""
    note: str


def suggest(document: Document, text: str, cursor: int, asked: bool = False) -> tuple[Span, list[Suggestion]]:
    """Returns the word at `cursor` and its completions. Unless `asked`, there are none before a word is begun."""
    before = tokens(text[:cursor])
    word = before.pop() if before and before[-1].end == cursor and before[-1].kind in ("name", "member") else None
    start = word.start if word else cursor
    span, typed = (start, cursor), normalise_name(text[start:cursor])
    last = before[-1] if before else None
    if last and last.text == "." and len(before) > 1:
        known = list(_members(document, normalise_name(before[-2].text)))
    elif (last and last.kind in ("number", "comment", "error")) or not (word or asked):
        return span, []
    elif last and last.kind == "name" and last.text.lower() not in _JOINING_WORDS and not asked:
        # Words in a row are a unit, as in "200 kg a year", and Enter must not turn the last into a function.
        return span, []
    else:
        call = call_at(text, start) if last and last.text in "(," else None
        known = [*_names(document), *_parameters(call), *_functions()]
    if not asked and (
        any(normalise_name(known_one.text) == typed for known_one in known) or text[cursor : cursor + 1].isalnum()
    ):
        return span, []
    starting = [found for found in known if normalise_name(found.text).startswith(typed)]
    within = [found for found in known if len(typed) > 2 and normalise_name(found.text).find(typed) > 0]
    return span, (starting + within)[:_MAX_SUGGESTIONS]


def signature_html(text: str, cursor: int) -> str:
    """Returns HTML for the signature of the call round `cursor`, with the current parameter in bold, or ""."""
    call = call_at(text, cursor)
    entry = _entries().get(call.function) if call else None
    if call is None or entry is None:
        return ""
    named = {normalise_name(token.text) for token in tokens(text[call.start : cursor]) if token.kind == "parameter"}
    best = max(entry.usages, key=lambda usage: sum(f"{name}=" in usage for name in named))
    arguments = [found.strip() for found in _ARGUMENT.findall(best.partition("(")[2].removesuffix(")"))]
    names = [argument.partition("=")[0] for argument in arguments]
    current = call.parameter or (names[call.position] if call.position < len(names) else None)
    shown = (f"<b>{escape(a)}</b>" if name == current else escape(a) for a, name in zip(arguments, names, strict=True))
    label = next((f" &nbsp;·&nbsp; <b>{escape(p.label)}</b>" for p in entry.parameters if p.name == current), "")
    others = "".join(f"<br>{escape(usage)}" for usage in entry.usages if usage != best)
    return f"{escape(entry.name)}({', '.join(shown)}){label}{others}"


def _entries() -> Mapping[str, Signature]:
    # Not needed until somebody types.
    from histprob_desktop.engine.function_signatures import SIGNATURES

    return SIGNATURES


def _names(document: Document) -> Iterator[Suggestion]:
    yield from (Suggestion(variable.name, variable.label or variable.formula) for variable in document.variables)
    for kind, parts in (("axis", document.axes), ("table", document.tables), ("question", document.questions)):
        yield from (Suggestion(part.name, part.label or kind) for part in parts)


def _members(document: Document, owner: str) -> Iterator[Suggestion]:
    for table in document.tables:
        if normalise_name(table.name) == owner:
            yield from (Suggestion(column.name, column.label or "column") for column in table.columns)
    for question in document.questions:
        if normalise_name(question.name) == owner:
            yield from (Suggestion(one.name, one.label or "hypothesis") for one in question.hypotheses)


def _parameters(call: OpenCall | None) -> list[Suggestion]:
    entry = _entries().get(call.function) if call else None
    return (
        [Suggestion(f"{p.name}=", p.label) for p in entry.parameters if p.default is not None or p.by_name]
        if entry
        else []
    )


def _functions() -> list[Suggestion]:
    return [
        Suggestion(name + "(" if "(" in entry.usages[0] else name, entry.summary) for name, entry in _entries().items()
    ]
