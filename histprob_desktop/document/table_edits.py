"""Edits a table's cells and rows. A row that an edit does not touch stays the same object."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, islice
from operator import itemgetter
from typing import Literal, NamedTuple
from unicodedata import normalize

from msgspec.structs import replace

from histprob_desktop.document.item_lookup_and_ids import index_named, unused_name, with_distinct_ids
from histprob_desktop.document.missing_codes_and_eras import column_conventions, missing_test, stated_cells
from histprob_desktop.document.model import Column, Dating, Table
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.language.range_parser import read_pair
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import tokens
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_SAMPLE = 200


class CellRange(NamedTuple):
    """Describes a rectangle of cells."""

    rows: range
    columns: range


def new_table(name: str) -> Table:
    return insert_rows(Table(name, key="name", columns=(Column("name", "text"), Column("value"))), 0, 1)


def is_blank(table: Table) -> bool:
    """Returns whether nothing has been entered since `new_table`."""
    return table.rows == new_table(table.name).rows


def key_index(table: Table) -> int | None:
    return index_named(table.columns, table.key)


def with_key(table: Table, column: int | None) -> Table:
    """Makes `column` name the rows. Raises `UserError` if it cannot."""
    if column is None:
        return replace(table, key="")
    name, seen = table.columns[column].name, dict[str, int]()
    for number, row in enumerate(table.rows, 1):
        key = row[column].strip()
        if not key:
            raise UserError(f"{name} cannot name the rows, because it is empty in row {number:,}. Fill that in first.")
        if (first := seen.setdefault(normalise_name(key), number)) != number:
            raise UserError(
                f"{name} cannot name the rows, because rows {first:,} and {number:,} both have “{key[:80]}”. "
                "Make them differ first."
            )
    return replace(table, key=name)


def insert_rows(table: Table, at: int, number: int) -> Table:
    """Inserts rows that are empty, but for a key of their own."""
    empty, key = ("",) * len(table.columns), key_index(table)
    if key is None:
        new = [empty] * number
    else:
        taken = set(re.findall(r"row \d+", "\n".join(map(itemgetter(key), table.rows)).lower()))
        names = (f"Row {n}" for n in count(len(table.rows) + 1) if f"row {n}" not in taken)
        new = [(*empty[:key], name, *empty[key + 1 :]) for name in islice(names, number)]
    return replace(table, rows=(*table.rows[:at], *new, *table.rows[at:]))


def delete_rows(table: Table, rows: Collection[int]) -> Table:
    return replace(table, rows=tuple([row for index, row in enumerate(table.rows) if index not in rows]))


def sorted_order(table: Table, column: int, dating: Dating, *, falling: bool) -> list[int]:
    """Returns the rows with numbers by size and dates by time, then other cells alphabetically, then empty ones."""
    is_missing = missing_test(table.columns[column])
    conventions = column_conventions(dating, table, column) if table.columns[column].type == "date" else None

    @cache
    def rank(cell: str) -> tuple[int, object]:
        value: object = None
        cell = "" if is_missing(cell) else cell
        with suppress(UserError):
            value = read_date(cell, conventions) if conventions else read_number(cell)
        group = 0 if value is not None else 1 if cell.strip() else 2
        return -group if falling else group, normalize("NFD", normalise_name(cell.strip())) if group else value

    return sorted(range(len(table.rows)), key=lambda at: rank(table.rows[at][column]), reverse=falling)


def in_order(table: Table, order: Sequence[int]) -> Table:
    """Returns the table with its first rows in `order`, and any others after them."""
    return replace(table, rows=(*map(table.rows.__getitem__, order), *table.rows[len(order) :])) if order else table


def out_of_order(table: Table, order: Sequence[int]) -> Table:
    """Undoes `in_order`."""
    rows = list(table.rows)
    for row, at in zip(table.rows, order, strict=False):
        rows[at] = row
    return replace(table, rows=tuple(rows)) if order else table


def cells_with(table: Table, words: str, control: TaskContext) -> list[tuple[int, int]]:
    """Returns the row and column of each cell that holds `words` in any letter case, in reading order."""
    wanted, found = normalise_name(words), list[tuple[int, int]]()
    for index, row in enumerate(table.rows):
        control.check()
        if wanted in normalise_name("\t".join(row)):
            found += [(index, at) for at, cell in enumerate(row) if wanted in normalise_name(cell)]
    return found


def paste(table: Table, top: int, left: int, cells: Sequence[Sequence[str]]) -> Table:
    """Writes a rectangle of cells, adding the rows and columns that it needs."""
    right = left + len(cells[0])
    if right > len(table.columns):
        columns = list(table.columns)
        for at in range(len(columns), right):
            name = unused_name(f"column_{at + 1}", (column.name for column in columns))
            columns.append(Column(name, _type_of(row[at - left] for row in cells)))
        padding = ("",) * (right - len(table.columns))
        table = replace(
            table,
            columns=with_distinct_ids(table, "columns", columns),
            rows=tuple([row + padding for row in table.rows]),
        )
    if (missing := top + len(cells) - len(table.rows)) > 0:
        table = insert_rows(table, len(table.rows), missing)
    rows = list(table.rows)
    for index, new in enumerate(cells, top):
        rows[index] = _written(rows[index], left, new)
    return replace(table, rows=tuple(rows))


def fill(table: Table, blocks: Iterable[CellRange], text: str) -> Table:
    rows = list(table.rows)
    for block in blocks:
        new = (text,) * len(block.columns)
        for index in block.rows:
            rows[index] = _written(rows[index], block.columns.start, new)
    return replace(table, rows=tuple(rows))


def fill_down(table: Table, blocks: Iterable[CellRange]) -> Table:
    """Repeats the first row of each block in its other rows. A block of one row repeats the row above."""
    for block in blocks:
        first = table.rows[max(block.rows.start - (len(block.rows) == 1), 0)][block.columns.start : block.columns.stop]
        table = paste(table, block.rows.start, block.columns.start, [first] * len(block.rows))
    return table


def empty_rows(table: Table, column: int) -> list[int]:
    return [index for index, cell in enumerate(stated_cells(table, column)) if not cell.strip()]


def fill_empty(table: Table, column: int, text: str) -> Table:
    cells = (CellRange(range(row, row + 1), range(column, column + 1)) for row in empty_rows(table, column))
    return fill(table, cells, text)


def cells_in(table: Table, blocks: Sequence[CellRange]) -> Iterator[list[str]]:
    """Yields the cells where the blocks' rows and columns cross, as a spreadsheet copies them."""
    columns = sorted({at for block in blocks for at in block.columns})
    return ([table.rows[index][at] for at in columns] for index in sorted(rows_in(blocks)))


def rows_in(blocks: Iterable[CellRange]) -> set[int]:
    return {row for block in blocks for row in block.rows}


def _written(row: tuple[str, ...], left: int, cells: Sequence[str]) -> tuple[str, ...]:
    new = (*row[:left], *cells, *row[left + len(cells) :])
    return row if new == row else new


def _type_of(cells: Iterable[str]) -> Literal["formula", "text"]:
    """Returns the type for a new column. Words become text, so that they are never taken for names of variables."""
    return "formula" if all(map(_is_quantity, islice(filter(str.strip, cells), _SAMPLE))) else "text"


def _is_quantity(cell: str) -> bool:
    if read_number(cell) is not None or read_pair(cell):
        return True
    return [token.kind for token in tokens(cell)[:1]] == ["function"] and " (" not in cell
