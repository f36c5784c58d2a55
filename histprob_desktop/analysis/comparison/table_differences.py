"""Lists what differs between two versions of a table: its rows, its columns and its cells."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.alignment import matched_items, name_of
from histprob_desktop.analysis.comparison.difference_record import (
    ABSENT,
    LISTED_SINGLY,
    Difference,
    change_in_item,
    reasons_of,
    same_formula,
    wording_differences,
)
from histprob_desktop.document.item_lookup_and_ids import index_named
from histprob_desktop.document.model import Column, Table
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.language.syntax_tree import normalise_name


def comparable(mine: Table, theirs: Table) -> bool:
    """Whether each cell can be matched with its counterpart."""
    types = {name_of(column): _reading(column) for column in mine.columns}
    return (
        normalise_name(mine.key) == normalise_name(theirs.key)
        and all(types.get(name_of(column), _reading(column)) == _reading(column) for column in theirs.columns)
        and None not in (_row_keys(mine), _row_keys(theirs))
        and (bool(mine.key) or len(mine.rows) == len(theirs.rows))
    )


def _reading(column: Column) -> Hashable:
    """Returns all that decides what the column's cells mean."""
    return column.type, column.era, frozenset(column.missing)


def _row_keys(table: Table) -> dict[Hashable, int] | None:
    """Each row's index by its key, or by its number if the table has no key. None if keys repeat."""
    at = key_index(table)
    keys: dict[Hashable, int] = {
        index if at is None else normalise_name(row[at].strip()): index for index, row in enumerate(table.rows)
    }
    return keys if len(keys) == len(table.rows) else None


def table_differences(mine: Table, theirs: Table) -> Iterator[Difference]:
    our_rows, their_rows = _row_keys(mine) or {}, _row_keys(theirs) or {}
    key_at = key_index(theirs)

    def difference(where: str, ours: str, other: str, change: Callable[[Table], Table], *owners: Any) -> Difference:
        made = change_in_item("tables", mine.name, change)
        return Difference("table", where, ours, other, made, (mine.name,), reasons_of(*owners))

    if list(our_rows) != list(their_rows):
        only = _rows_apart(mine, our_rows, their_rows), _rows_apart(theirs, their_rows, our_rows)
        yield difference(f"{mine.name}: rows", *only, partial(_take_rows, theirs=theirs), mine, theirs)
    for a, b in matched_items("columns", mine.columns, theirs.columns):
        ours, other = None if a is None else mine.columns[a], None if b is None else theirs.columns[b]
        where = f"{mine.name}.{ours.name if ours else theirs.columns[b or 0].name}"
        yield from wording_differences(where, ours, other)
        if a is None or b is None:
            yield Difference("table", where, "a column" if ours else ABSENT, "a column" if other else ABSENT)
            continue
        same = same_formula if mine.columns[a].type == "formula" else str.__eq__
        cells = {
            key: (mine.rows[our_rows[key]][a], theirs.rows[row][b])
            for key, row in their_rows.items()
            if key in our_rows
        }
        cells = {key: pair for key, pair in cells.items() if pair[0] != pair[1]}
        if len(cells) <= 100:
            cells = {key: pair for key, pair in cells.items() if not same(*pair)}
        for keys in [[key] for key in cells] if len(cells) <= LISTED_SINGLY else [list(cells)]:
            row = their_rows[keys[0]]
            place = f"row {row + 1}" if key_at is None else theirs.rows[row][key_at]
            more = ", …" if len(keys) > 1 else ""
            change = partial(_take_cells, column=mine.columns[a].name, cells={key: cells[key][1] for key in keys})
            label = f"{where}, {len(keys):,} rows" if more else f"{where}, {place}"
            yield difference(label, cells[keys[0]][0] + more, cells[keys[0]][1] + more, change, ours, other)


def _rows_apart(table: Table, rows: dict[Hashable, int], rest: dict[Hashable, int]) -> str:
    at = key_index(table) or 0
    alone = [table.rows[index][at] for key, index in rows.items() if key not in rest]
    listed = ", ".join(alone[:5]) + (", …" if len(alone) > 5 else "")
    count = f"{len(rows):,} rows"
    if alone:
        return f"{count}, with {listed}"
    return count if len(rows) != len(rest) else f"{count}, from {table.rows[0][at]}"


def with_their_columns(mine: Table, theirs: Table) -> Table:
    """Returns my table with the columns that only they have added, for the blend."""
    added = [b for a, b in matched_items("columns", mine.columns, theirs.columns) if a is None and b is not None]
    if not added or not comparable(mine, theirs):
        return mine
    their_rows = _row_keys(theirs) or {}
    rows = tuple(
        (*mine.rows[index], *(theirs.rows[their_rows[key]][b] if key in their_rows else "" for b in added))
        for key, index in (_row_keys(mine) or {}).items()
    )
    return replace(mine, columns=(*mine.columns, *(theirs.columns[b] for b in added)), rows=rows)


def _take_rows(table: Table, theirs: Table) -> Table:
    present = _row_keys(table) or {}
    columns = [index_named(theirs.columns, column.name) for column in table.columns]
    rows = tuple(
        table.rows[present[key]]
        if key in present
        else tuple("" if at is None else theirs.rows[index][at] for at in columns)
        for key, index in (_row_keys(theirs) or {}).items()
    )
    return replace(table, rows=rows)


def _take_cells(table: Table, column: str, cells: dict[Hashable, str]) -> Table:
    at, present, rows = index_named(table.columns, column) or 0, _row_keys(table) or {}, list(table.rows)
    for key, text in cells.items():
        row = rows[present[key]]
        rows[present[key]] = (*row[:at], text, *row[at + 1 :])
    return replace(table, rows=tuple(rows))
