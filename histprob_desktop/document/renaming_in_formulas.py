"""Finds a document's formulas, and changes a name in all of them. Earlier rounds are no part of this."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from operator import itemgetter
from typing import Any, get_args

from msgspec.structs import fields, replace

from histprob_desktop.document.item_lookup_and_ids import keeping_id
from histprob_desktop.document.model import (
    Correlation,
    Document,
    Evidence,
    Figure,
    Hypothesis,
    Observation,
    Question,
    Table,
    Threshold,
    Variable,
    Variant,
)
from histprob_desktop.language import tokens
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place

# The fields that are formulas or lead to them. A table's are its cells.
_FIELDS: dict[type, tuple[str, ...]] = {
    Variable: ("formula",),
    Correlation: ("a", "b", "within"),
    Variant: ("formulas", "correlations"),
    Question: ("hypotheses", "evidence"),
    Hypothesis: ("prior",),
    Evidence: ("count", "likelihoods"),
    Observation: ("formula", "value", "where"),
    Figure: ("targets",),
    Threshold: ("target",),
}
_FIELDS[Document] = tuple(field.name for field in fields(Document) if {*_FIELDS, Table} & {*get_args(field.type)})
LIMITS_OF = "limits of "
"""With a name after it, the key of a figure's option for that variable, column or question."""


def formulas(node: Any, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Yields every text that may name something, with its place: also cells, correlations' ends and targets."""
    if isinstance(node, str):
        if node:
            yield place, node
    elif isinstance(node, Table):
        columns = _formula_columns(node)
        for number, row in enumerate(node.rows):
            yield from (((*place, "rows", number, column), row[column]) for column in columns if row[column])
    elif isinstance(node, tuple | dict):
        for step, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from formulas(item, (*place, step))
    else:
        for field in _FIELDS[type(node)]:
            yield from formulas(getattr(node, field), (*place, field))


def mentions(formula: str, name: str) -> bool:
    return tokens.rename(formula, name, f"{name}_") != formula


def joins(correlation: Correlation, name: str) -> bool:
    return any(mentions(end, name) for _, end in formulas(correlation))


def renamed(document: Document, old: str, new: str) -> Document:
    """Renames `old`, a name or `owner.member`, in every formula. What does not mention it stays the same object."""
    word = re.escape(normalise_name(old.rpartition(".")[2]))
    # With the word first, the search runs at the speed of a plain one.
    pattern = re.compile(rf"{word}(?!\w)(?<![a-z_]{word})")

    def may_mention(text: str) -> bool:
        return pattern.search(normalise_name(text)) is not None

    @cache
    def rewrite(text: str) -> str:
        return tokens.rename(text, old, new) if may_mention(text) else text

    return _rewritten(document, rewrite, may_mention)


def _rewritten(node: Any, rewrite: Callable[[str], str], may_mention: Callable[[str], bool]) -> Any:
    new: Any
    if isinstance(node, str):
        new = rewrite(node)
    elif isinstance(node, tuple):
        new = tuple([_rewritten(item, rewrite, may_mention) for item in node])
    elif isinstance(node, dict):
        new = {key: rewrite(text) for key, text in node.items()}
    elif isinstance(node, Table):
        new = node
        # One search of a whole column spares a big table a look at each cell.
        for at in _formula_columns(node):
            if may_mention("\n".join(map(itemgetter(at), node.rows))):
                rows = [
                    row if (cell := rewrite(row[at])) == row[at] else (*row[:at], cell, *row[at + 1 :])
                    for row in new.rows
                ]
                new = replace(new, rows=tuple(rows))
    else:
        changes = {field: _rewritten(getattr(node, field), rewrite, may_mention) for field in _FIELDS[type(node)]}
        new = replace(node, **changes)
        if isinstance(node, Observation):
            new = keeping_id(node, new)
        elif isinstance(node, Variant):
            new = replace(new, formulas={rewrite(key): text for key, text in new.formulas.items()})
        elif isinstance(node, Figure):
            new = replace(new, options=dict(_option(key, value, rewrite) for key, value in node.options.items()))
    return node if new == node else new


def _option(key: str, value: Any, rewrite: Callable[[str], str]) -> tuple[str, Any]:
    if key.startswith(LIMITS_OF):
        return LIMITS_OF + rewrite(key.removeprefix(LIMITS_OF)), value
    return key, rewrite(value) if key == "formula" and isinstance(value, str) else value


def _formula_columns(table: Table) -> list[int]:
    return [index for index, column in enumerate(table.columns) if column.type == "formula"]
