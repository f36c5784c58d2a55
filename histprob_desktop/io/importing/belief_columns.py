"""Turns a table's ranges, or its columns of least, most likely and greatest values, into beliefs."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from histprob_desktop.document.item_lookup_and_ids import unused_name, with_distinct_ids
from histprob_desktop.document.model import Column, Table
from histprob_desktop.io.importing.numerals import as_formula, shared_thousands
from histprob_desktop.io.importing.options_and_preview import LimitKind
from histprob_desktop.language.number_literals import read_literal
from histprob_desktop.language.range_parser import absolute_belief, plausible_belief, read_pair, read_range
from histprob_desktop.language.tokens import name_from
from histprob_desktop.problems import UserError

_LIMIT_HEADINGS = tuple(
    re.compile(rf"(?:^|_)(?:{words})(?:_|$)", re.IGNORECASE)
    for words in (
        "min|minimum|low|lower|lowest|least",
        "most_likely|likely|mode|best|best_guess|estimate|mid",
        "max|maximum|high|higher|highest|upper|greatest",
    )
)


class BeliefConversion(NamedTuple):
    """Holds a table whose cells were turned into beliefs, and what could not be converted."""

    table: Table
    changed: int
    """The number of cells that got a belief or a value."""
    skipped: dict[int, str]
    """The rows, counted from 0, that could not be done, each with the reason."""


def range_rows(table: Table, column: int) -> list[int]:
    """Returns the rows whose cell in `column` is a range, which no model can use until it is made a belief."""
    cells = [row[column] for row in table.rows]
    ranges = {cell for cell in set(cells) if (pair := read_pair(cell)) and not pair.is_subtraction()}
    return [row for row, cell in enumerate(cells) if cell in ranges]


def ranges_to_beliefs(table: Table, column: int, limits: LimitKind) -> BeliefConversion:
    """Makes a belief of each range, such as 39-42, in `column`. Other cells stay as they are."""
    rows = list(table.rows)
    wanted = range_rows(table, column)
    beliefs = {cell: _range_belief(_ends(cell), limits) for cell in {rows[index][column] for index in wanted}}
    skipped = {}
    for index in wanted:
        row = rows[index]
        if belief := beliefs[row[column]]:
            rows[index] = (*row[:column], belief, *row[column + 1 :])
        else:
            skipped[index] = f"“{row[column]}” does not rise. Write its lower end first, and both in full."
    return BeliefConversion(replace(table, rows=tuple(rows)), len(wanted) - len(skipped), skipped)


def add_belief_column(
    table: Table,
    low: int,
    mode: int | None,
    high: int,
    *,
    name: str = "",
    limits: LimitKind = "absolute",
    shape: Literal["pert", "triangle"] = "pert",
) -> BeliefConversion:
    """Adds a last column of beliefs, from the columns with these indices.

    A row without a most likely value gets a belief from its limits alone. One that cannot be done gets an empty cell.
    """
    sources = [table.columns[index] for index in (low, mode, high) if index is not None]
    rows, skipped, changed = [], {}, 0
    for index, row in enumerate(table.rows):
        try:
            belief = belief_from(row[low], "" if mode is None else row[mode], row[high], limits, shape)
        except UserError as error:
            belief, skipped[index] = "", error.message
        changed += bool(belief)
        rows.append((*row, belief))
    name = name_from(name) or _LIMIT_HEADINGS[0].sub("_", sources[0].name).strip("_")
    name = unused_name(name_from(name) or "belief", (column.name for column in table.columns))
    columns = with_distinct_ids(table, "columns", (*table.columns, Column(name, unit=sources[0].unit)))
    return BeliefConversion(replace(table, columns=columns, rows=tuple(rows)), changed, skipped)


def likely_limit_columns(columns: Sequence[Column]) -> tuple[int | None, int | None, int | None]:
    """Returns the first columns whose names suggest the least, the most likely and the greatest value."""
    numeric = [(index, column.name) for index, column in enumerate(columns) if column.type == "formula"]
    low, mode, high = (next((index for index, name in numeric if role.search(name)), None) for role in _LIMIT_HEADINGS)
    return low, mode, high


def _ends(cell: str) -> tuple[str, str] | None:
    """Returns a range's ends, with the thousands that they surely share, as in `10-15 000`."""
    shared = shared_thousands(as_formula(cell, ".") or "", cell)
    return read_range(shared[0] if shared and shared[1] else cell)


def _range_belief(ends: tuple[str, str] | None, limits: LimitKind) -> str:
    if ends is None:
        return ""
    if ends[0] == ends[1]:
        return ends[0]
    return absolute_belief(*ends) if limits == "absolute" else plausible_belief(*ends)


def belief_from(low: str, mode: str, high: str, limits: LimitKind = "absolute", shape: str = "pert") -> str:
    """Returns the formula for a least, a most likely and a greatest value, or "" if all three are empty."""
    cells = [cell for cell in (low, mode, high) if cell.strip()]
    if not cells:
        return ""
    numbers = [number for cell in cells if (number := read_literal(cell))]
    if len(numbers) < len(cells):
        raise UserError(f"Not all of {', '.join(cells)} are numbers.")
    if not (low.strip() and high.strip()):
        if len(cells) == 1 and mode.strip():
            return numbers[0].text
        raise UserError("One of its limits is missing.")
    if any(earlier.value > later.value for earlier, later in pairwise(numbers)):
        raise UserError(f"Its values ({', '.join(cells)}) do not rise.")
    # With mixed suffixes, pert(1, 2, 5k) would be taken for shorthand.
    alike = len({number.suffix for number in numbers}) == 1 or all(number.suffix for number in numbers)
    texts = [number.text if alike else f"{number.value:.15g}" for number in numbers]
    if len(texts) == 2 or numbers[0].value == numbers[-1].value:
        return _range_belief((texts[0], texts[-1]), limits)
    if limits == "absolute":
        return f"{shape}({', '.join(texts)})"
    return f"{shape}(p5={texts[0]}, mode={texts[1]}, p95={texts[2]})"
