"""Reads a column's cells, and sorts them into plain values, single formulas and batches."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.document.missing_codes_and_eras import column_conventions, without_codes
from histprob_desktop.document.model import Dating
from histprob_desktop.engine.compiling.axis_construction import read_column_cached
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.graph.elementwise_ops import Constant
from histprob_desktop.language.ambiguous_number_errors import THOUSANDS_POINT
from histprob_desktop.language.date_conventions import DateConventions
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.number_literals import literal_in
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.range_parser import read_pair
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError

MAX_UNBATCHED = 200
"""Up to this many cells of one pattern are compiled singly, each with a stream of its own."""
_SLICE = 4000
"""Cells for one call into C, during which the window cannot have the interpreter."""
_PLAIN_NUMBER = re.compile(r"(?:(?<=\()|(?<=, )|(?<==))-?\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?(?=, |\))")
_PERCENTAGES = re.compile(r"\s*(?:\w+\()?(?:(?:\w+=)?-?[0-9.]+\s?%[,)]?\s*)+")
_MARKED = re.compile(r"(?m)^[0-9]+(?:\.[0-9]+)? ?(?:k|M|bn|million|BCE?)$")
_PLAIN_CALL = re.compile(r"\w+\((?:\w+=)?\0(?:, (?:\w+=)?\0|, \w+=\"\w+\")*\)")


@dataclass(frozen=True, eq=False)
class CellBatch:
    """Holds cells with the same formula, or with the same call on different plain numbers."""

    rows: list[int]
    numbers: NDArray | None


@dataclass(eq=False)
class ColumnContents:
    """Holds a column's cells, sorted into plain values, single formulas and batches."""

    texts: Sequence[str]
    values: NDArray
    key: object = None
    unread: dict[int, str] = field(default_factory=dict)
    singles: list[int] = field(default_factory=list)
    ranges: list[int] = field(default_factory=list)
    """The rows that hold a range such as 39-42, if there are several. One alone is left to the parser's remedies."""
    batches: list[CellBatch] = field(default_factory=list)

    @cached_property
    def money_rows(self) -> list[int]:
        """Returns the first row that may hold pounds, shillings or pence, if there is one."""
        joined = "\0".join(self.texts)
        found = re.search(r"£|[sd](?<![A-Za-z_].)\b", joined) if any(sign in joined for sign in "£sd") else None
        return [joined.count("\0", 0, found.start())] if found else []

    @cached_property
    def written_unit(self) -> str:
        """Returns "£sd" if the cells hold money, "year" for radiocarbon dates, "%" for percentages, or nothing."""
        if any(self.texts[row].lstrip().lower().startswith("radiocarbon(") for row in self.formula_rows[:20]):
            return "year"
        if any((number := literal_in(self.texts[row])) and number.suffix in PER_POUND for row in self.money_rows):
            return "£sd"
        spellings = set(self.texts) - {"", "0"} if "%" in "".join(self.texts) else set()
        return "%" if 2 * sum(bool(_PERCENTAGES.fullmatch(text)) for text in spellings) > len(spellings) else ""

    @cached_property
    def marked_rows(self) -> list[int]:
        """Returns the rows whose number has k, M, bn or BCE after it, if they are most of those that are filled."""
        if not _MARKED.search("\n".join(self.texts)):
            return []
        rows = [row for row, text in enumerate(self.texts) if _MARKED.fullmatch(text)]
        return rows if 2 * len(rows) > sum(map(bool, self.texts)) else []

    @cached_property
    def grouped_row(self) -> int | None:
        """Returns the first row with a point, if every point in the column may mark thousands, as in 250.000."""
        pointed = (row for row, text in enumerate(self.texts) if "." in text)
        first = next(pointed, None) if "." in "".join(self.texts) else None
        rows = () if first is None else chain([first], pointed)
        return (
            first if all(THOUSANDS_POINT.fullmatch(self.texts[row].strip().removeprefix("-")) for row in rows) else None
        )

    @property
    def formula_rows(self) -> list[int]:
        return sorted([*self.singles, *(row for batch in self.batches for row in batch.rows)])


def column_contents(column: Definition, dating: Dating) -> ColumnContents:
    table, index, kind = column.table, column.place[3], column.item.type
    assert table is not None and isinstance(index, int)
    conventions = column_conventions(dating, table, index) if kind == "date" else None

    def read(cells: Sequence[str]) -> ColumnContents:
        texts = without_codes(table.columns[index], cells)
        found = _dates(texts, conventions) if conventions else _texts(texts) if kind == "text" else _formulas(texts)
        slices = (found.values[start : start + _SLICE] for start in range(0, len(texts), _SLICE))
        found.key = tuple(Constant(values).key for values in slices), tuple(found.unread)
        return found

    return read_column_cached(table, index, (kind, conventions, column.item.missing), read)


def _texts(texts: Sequence[str]) -> ColumnContents:
    return ColumnContents(texts, np.array([normalise_name(text.strip()) for text in texts], dtype=object))


def _dates(texts: Sequence[str], conventions: DateConventions) -> ColumnContents:
    spans, causes = {}, {}
    for text in set(texts):
        try:
            spans[text] = complex(*read_date(text, conventions) or (np.nan, np.nan))
        except UserError as error:
            spans[text], causes[text] = complex(np.nan, np.nan), error.message
    unread = {row: causes[text] for row, text in enumerate(texts) if text in causes}
    return ColumnContents(texts, np.array([spans[text] for text in texts], dtype=complex), unread=unread)


def _formulas(texts: Sequence[str]) -> ColumnContents:
    numbers = {text: read_number(text) if text.strip() else np.nan for text in set(texts)}
    found = ColumnContents(texts, np.array([numbers[text] or 0.0 for text in texts]))
    patterns = {text: _PLAIN_NUMBER.sub("\0", text) for text, number in numbers.items() if number is None}
    pairs = ((text, read_pair(text)) for text, pattern in patterns.items() if "\0" not in pattern)
    ranges = {text for text, pair in pairs if pair and not pair.is_subtraction()}
    if len(ranged := [row for row, text in enumerate(texts) if text in ranges]) > 1:
        found.ranges = ranged
        patterns = {text: pattern for text, pattern in patterns.items() if text not in ranges}
    alike = defaultdict(list)
    for row, text in enumerate(texts):
        if text in patterns:
            alike[patterns[text] if _PLAIN_CALL.fullmatch(patterns[text]) else text].append(row)
    for pattern, rows in alike.items():
        if len(rows) <= MAX_UNBATCHED:
            found.singles += rows
        elif len({texts[row] for row in rows}) == 1:
            found.batches.append(CellBatch(rows, None))
        else:
            parts = ("\n".join(texts[row] for row in rows[at : at + _SLICE]) for at in range(0, len(rows), _SLICE))
            listed = np.concatenate([np.array(_PLAIN_NUMBER.findall(part), dtype=float) for part in parts])
            found.batches.append(CellBatch(rows, listed.reshape(-1, pattern.count("\0"))))
    found.singles.sort()
    return found
