"""Applies what a column says about its cells: the codes that count as empty, and the era of its dates."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from heapq import nsmallest
from operator import itemgetter
from typing import TypeVar
from zlib import crc32

from histprob_desktop.document.model import Column, Dating, Era, Table
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.language.column_era import EraSigns, era_signs
from histprob_desktop.language.date_conventions import UNSTATED, DateConventions
from histprob_desktop.language.date_word_translation import normalise_spelling
from histprob_desktop.language.number_literals import read_number

ERA_LABELS: dict[Era, str] = {
    "CE": "AD or CE; -31 is 31 BC",
    "BCE": "BC or BCE",
    "cal BP": "cal BP, before 1950",
    "AH": "AH, of the Hijra",
    "astronomical": "Astronomical; -31 is 32 BC",
}
START_HEADING, END_HEADING = (
    re.compile(rf"(?:^|_)(?:{words})(?:_|$|(?-i:(?=[A-Z]))|date|year)|(?:date|year)(?:{words})$", re.IGNORECASE)
    for words in (
        "start|from|first|earliest|begin|post|tpq|min|lower|not_?before|von|ab|anfang|beginn|d[eé]but|inizio|dal?|desde|inicio",
        "end|to|last|latest|until|ante|taq|max|upper|not_?after|bis|ende|fin|fine|al|hasta|final",
    )
)
_SAMPLE = 200
_T = TypeVar("_T")


def missing_test(column: Column) -> Callable[[str], bool]:
    """Returns a test for a cell that is one of the column's codes. `-.99` and `-0.990` are the same code."""
    codes = set(map(_as_code, column.missing))
    return cache(lambda cell: _as_code(cell) in codes) if codes else lambda cell: False


@lru_cache(maxsize=1024)
def _as_code(text: str) -> float | str:
    number = read_number(text) if text.strip()[-1:].isdigit() and not text.strip()[:1].isalpha() else None
    return normalise_spelling(text) if number is None else number


def without_codes(column: Column, cells: Sequence[str]) -> Sequence[str]:
    """Returns `cells` with the column's codes for a missing value made empty."""
    if not column.missing:
        return cells
    is_missing = missing_test(column)
    return tuple(["" if is_missing(cell) else cell for cell in cells])


def stated_cells(table: Table, at: int) -> Sequence[str]:
    """Returns the cells of the column at index `at`, with its codes for a missing value made empty."""
    return without_codes(table.columns[at], [row[at] for row in table.rows])


def column_conventions(dating: Dating, table: Table, at: int) -> DateConventions:
    """Returns the date parser's settings for one column. Where the era is in doubt, dates without one are refused."""
    signs = column_era_signs(table, at)
    era = table.columns[at].era or (UNSTATED if signs.doubt else signs.headed)
    return conventions_of(dating, era, signs.kind)


def column_era_signs(table: Table, at: int) -> EraSigns:
    return _signs(_Rows(table.rows), table.columns, at)


def forget_era_signs() -> None:
    """Empties the cache of `column_era_signs`, which keeps the rows of the tables that it has seen."""
    _signs.cache_clear()


def date_pair(columns: Sequence[Column], at: int) -> tuple[int, int] | None:
    """Returns the columns of first and last dates, if column `at` is one of two neighbours so headed."""
    dated = [index for index, column in enumerate(columns) if column.type == "date" or index == at]
    here = dated.index(at)
    for pair in (dated[here : here + 2], dated[max(here - 1, 0) : here + 1]):
        if len(pair) == 2 and START_HEADING.search(columns[pair[0]].name) and END_HEADING.search(columns[pair[1]].name):
            return pair[0], pair[1]
    return None


class _Rows:
    """Stands for a table's rows in a cache by their identity, since hashing them all would take too long."""

    def __init__(self, rows: tuple[tuple[str, ...], ...]) -> None:
        self.rows = rows

    def __hash__(self) -> int:
        return id(self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Rows) and other.rows is self.rows


@lru_cache(maxsize=16)
def _signs(table: _Rows, columns: tuple[Column, ...], at: int) -> EraSigns:
    column, pair = columns[at], date_pair(columns, at)
    pairs = _sample(map(itemgetter(*pair), table.rows)) if pair else []
    cells = [both[pair.index(at)] for both in pairs] if pair else _sample(map(itemgetter(at), table.rows))
    is_missing = missing_test(column)
    stated = [both for both in pairs if not any(map(is_missing, both))]
    return era_signs(f"{column.name} {column.label} {column.unit}", without_codes(column, cells), stated)


def _sample(values: Iterable[_T]) -> list[_T]:
    """Returns distinct values, the same ones in whatever order the rows stand."""
    distinct = dict.fromkeys(values)
    if len(distinct) <= _SAMPLE:
        return list(distinct)
    return nsmallest(_SAMPLE, distinct, key=lambda value: crc32(ascii(value).encode()))
