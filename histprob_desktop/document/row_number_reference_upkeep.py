"""Finds the formulas that rely on where a table's rows stand, and keeps a pick such as `sites.area[3]` on its row."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from histprob_desktop.document import edits, renaming_in_formulas
from histprob_desktop.document.model import Column, Document, Table
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.language.number_literals import ERAS, read_number
from histprob_desktop.language.parser import parsed, parts_of
from histprob_desktop.language.syntax_tree import (
    Call,
    Chain,
    Expr,
    Name,
    Number,
    Subscript,
    Text,
    normalise_name,
    source,
    walk,
)


def with_row_numbers_as_key(document: Document, index: int) -> Document:
    """If a formula may rely on the table's row numbers, they become its key, which travels with each row.

    Unlike rewriting the picks, this also holds for a row number that is calculated.
    """
    table, place = document.tables[index], ("tables", index)
    if table.key or not numbered_pick(document, table):
        return document
    key = Column(edits.fresh_name(document, "row", (*place, "columns")), "text")
    document = edits.put(document, (*place, "columns"), (*table.columns, key))
    rows = tuple([(*row, str(number)) for number, row in enumerate(table.rows, 1)])
    return edits.put(document, place, replace(document.tables[index], key=key.name, rows=rows))


def diverted_pick(document: Document, old: Table, new: Table) -> str:
    """Returns a subscript that may go to another row once the rows are named as in `new`, or an empty text."""
    before = _rows_by_number(old)
    diverted = any(before.get(number, row) != row for number, row in _rows_by_number(new).items())
    return numbered_pick(document, old) if diverted else ""


def numbered_pick(document: Document, table: Table) -> str:
    """Returns a subscript that may choose one of the table's rows by a number, or an empty text."""
    keys = (key for variant in document.variants for key in variant.formulas)
    texts = dict.fromkeys([*(text for _, text in renaming_in_formulas.formulas(document)), *keys])
    picks = [pick for text in texts for pick in _picks(text)]
    if not picks:
        return ""
    dependent = _any_of(_dependants(document, table))
    return next((pick for operand, pick in picks if dependent.search(normalise_name(operand))), "")


def effect_of_reordering(document: Document, table: Table) -> str:
    """Returns in words how the figures can change if the table's rows are put in another order, or an empty text."""
    names = _dependants(document, table)
    dependent, own = _any_of(names), normalise_name(table.name)
    texts = dict.fromkeys(text for _, text in renaming_in_formulas.formulas(document))
    users = [text for text in texts if dependent.search(normalise_name(text))]
    if ordered := next((part for text in users for part in _ordered_parts(text, dependent, own * (not table.key))), ""):
        return (
            f"{ordered[:200]} goes by the order of the rows, so its figures can change altogether. To keep them, "
            "cancel: the rows stay sorted on screen."
        )
    if not users and not any(
        place[:1] == ("tables",) and "(" in text for place, text in renaming_in_formulas.formulas(document)
    ):
        return ""
    return (
        "Each row gets its random numbers by its place in the table. Uncertain figures can therefore change in their "
        "last digits, as they would with another seed."
    )


def _ordered_parts(text: str, dependent: re.Pattern[str], numbered: str) -> Iterator[str]:
    """Yields the calls that work down the rows in order, and any arithmetic on the `numbered` table's row numbers."""
    for expr in parts_of(text) if parsed(text) else ():
        part = source(text, expr)
        if isinstance(expr, Call) and expr.function in ("cumulative", "in_order"):
            if all(each.name != "by" for each in expr.arguments) and dependent.search(normalise_name(part)):
                yield part
        elif isinstance(expr, Chain) and any(
            isinstance(each, Name) and not each.member and normalise_name(each.name) == numbered
            for each in expr.operands
        ):
            yield part


def _rows_by_number(table: Table) -> dict[float, int]:
    key = key_index(table)
    numbers = (at + 1 if key is None else read_number(row[key]) for at, row in enumerate(table.rows))
    return {number: at for at, number in enumerate(numbers) if number is not None}


def _picks(text: str) -> Iterator[tuple[str, str]]:
    """Yields the operand and the whole of each subscript that is not plainly by name or by year."""
    if "[" not in text:
        return
    if (tree := parsed(text)) is None:
        yield text, text  # It will mean something again once it is mended.
        return
    for expr in walk(tree):
        if isinstance(expr, Subscript) and not all(map(_is_name_or_year, expr.keys)):
            yield source(text, expr.operand), source(text, expr)


def _is_name_or_year(key: Expr) -> bool:
    return isinstance(key, Text) or (isinstance(key, Number) and key.suffix in ERAS)


def _dependants(document: Document, table: Table) -> set[str]:
    """Returns the normalised names of the table, and of the variables and tables that use it at any remove."""
    texts: dict[str, list[str]] = {}
    for place, text in renaming_in_formulas.formulas(document):
        if place[0] in ("variables", "tables"):
            texts.setdefault(normalise_name(edits.get(document, place[:2]).name), []).append(text)
        elif place[0] == "variants" and place[2] == "formulas":
            texts.setdefault(normalise_name(str(place[-1]).partition(".")[0]), []).append(text)
    sources = {name: normalise_name("\n".join(formulas)) for name, formulas in texts.items()}
    found, newest = set[str](), {normalise_name(table.name)}
    while newest:
        found |= newest
        pattern = _any_of(newest)
        newest = {name for name, text in sources.items() if name not in found and pattern.search(text)}
    return found


def _any_of(names: set[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, names))})(?!\w)")
