"""Finds rows that are totals of other rows, by their words and by their sums."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from histprob_desktop.io.importing.numerals import as_formula
from histprob_desktop.io.importing.options_and_preview import Row
from histprob_desktop.language.number_literals import read_number

_TOTAL = (
    r"(?:grand |sub-? ?|sous-)?total(?:s|e|i|es)?|totaux|(?:sub)?totaal|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt"
)
_CLOSING = re.compile(rf"(?:{_TOTAL}|sum|summa(?: summarum| totalis)?|suma|somme|mean|average):?", re.IGNORECASE)
_NAMES_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\b.*|.*\b(?:{_TOTAL})\W*", re.IGNORECASE)
_MAY_NAME_TOTAL = re.compile(
    r"\b(?:all|alle|sum|suma|summa|somme|somma|tot|together|overall|whole|combined|both|zusammen|ensemble|tous|tutti|todos)\b|Σ",
    re.IGNORECASE,
)
_STEMS = "tot sum som gesamt all together whole combined both zusammen ensemble tous tutti todos σ"
"""Each word above holds one of these. Looking for them in a long table is far quicker than matching its cells."""
_WORD = re.compile(r"[^\W\d]{3}|Σ")
_MOST = 0.75
_LABEL_COLUMNS = 3
_LONGEST_LABEL = 40
_MOST_COLUMNS = 30
_FIRST_LOOK = 1000
_TILED_DIGITS, _SCATTERED_DIGITS = 1.8, 4.0
"""The digits that must agree before sums without words are more than chance, if all rows or only some are summed."""


class TotalRows(NamedTuple):
    """Holds the indices of rows that are totals, and of rows that may be."""

    certain: list[int]
    by_sums: list[int]
    """Rows that add up, but whose words do not say so."""
    by_words: list[int]
    """Rows that are called totals, but do not add up."""
    unequal: list[int]
    """Those of `certain` that close the table as its total, but do not add up."""


class _Amount(NamedTuple):
    value: float
    step: float
    """The worth of its last digit."""


_Column = list[_Amount | None]


def find_totals(rows: Sequence[Row]) -> TotalRows:
    labelled = _labelled_rows(rows)
    if len(rows) > _FIRST_LOOK and not labelled and not any(find_totals(rows[:_FIRST_LOOK])):
        return TotalRows([], [], [], [])
    columns = _numeric_columns(rows)
    # With the rows turned over, a total that heads its group is found like one that closes it.
    last = len(rows) - 1
    turned = [column[::-1] for column in columns]
    summed = _labelled_sums(columns, labelled)
    above = {last - at for at in _labelled_sums(turned, {last - at: most for at, most in labelled.items()})}
    certain = set(summed if len(summed) >= len(above) else above)
    # The last rows need no sum if their first word is "Total" or "Mean".
    while last > 1 and _CLOSING.fullmatch(next(filter(None, rows[last]))):
        certain.add(last)
        last -= 1
    called = [at for at, most in labelled.items() if most == 2 and any(column[at] for column in columns)]
    # Where most such rows do not add up, "Total" may be a category, as of losses, and the others add up by chance.
    if len(certain.intersection(called)) < _MOST * len(called):
        certain = {at for at in certain if at > last}
    rest = [at for at in range(len(rows)) if at not in certain]
    found = [
        (digits, [order[at] for at in matches])
        for order in (rest, rest[::-1])
        for digits, matches in [_unlabelled_sums([[column[at] for at in order] for column in columns])]
    ]
    by_sums = sorted(max(found)[1])
    by_words = [at for at in called if at not in certain and at not in by_sums]
    unequal = [at for at in called if at in certain and at not in summed | above]
    return TotalRows(sorted(certain), by_sums, by_words, unequal)


def _labelled_rows(rows: Sequence[Row]) -> dict[int, int]:
    """Returns, by index, 2 for each row with a label like “Total” or “West total”, and 1 for one like “All regions”."""
    cells = list(chain.from_iterable(map(itemgetter(slice(_LABEL_COLUMNS)), rows)))
    if not any(map(" ".join(cells).casefold().__contains__, _STEMS.split())):
        return {}
    worded = [cell for cell in filter(_WORD.search, set(cells)) if len(cell) <= _LONGEST_LABEL]
    labels = dict.fromkeys(filter(_MAY_NAME_TOTAL.search, worded), 1)
    labels |= dict.fromkeys(filter(_NAMES_TOTAL.fullmatch, worded), 2)
    found = ((at, max(labels.get(cell, 0) for cell in row[:_LABEL_COLUMNS])) for at, row in enumerate(rows))
    return {at: strength for at, strength in found if strength} if labels else {}


def _numeric_columns(rows: Sequence[Row]) -> list[_Column]:
    """Returns the columns that mostly hold numbers. Which mark is decimal is not yet settled, so both are tried."""
    found: list[_Column] = []
    amount = cache(_amount)
    for at in range(max(map(len, rows))):
        sample = [row[at] for row in rows[:60] if at < len(row) and row[at]]
        if len(found) < _MOST_COLUMNS and 2 * sum(amount(cell, ".") is not None for cell in sample) > len(sample):
            cells = [row[at] if at < len(row) else "" for row in rows]
            for mark in ".," if any(amount(cell, ".") != amount(cell, ",") for cell in sample) else ".":
                found.append([amount(cell, mark) for cell in cells])
    return found


def _amount(cell: str, decimal: str) -> _Amount | None:
    text = as_formula(cell, decimal)
    value = None if text is None else read_number(text)
    if text is None or value is None:
        return None
    return _Amount(value, 10.0 ** -len(text.partition(".")[2].rstrip("%")) / (100 if "%" in text else 1))


def _agree(total: _Amount, added: float) -> bool:
    """Allows for rounding in the last digit, where there are enough others."""
    slack = 1.01 * total.step if abs(total.value) >= 200 * total.step else 0
    return abs(total.value - added) <= slack + 1e-9 * abs(added)


def _labelled_sums(columns: list[_Column], labelled: dict[int, int]) -> set[int]:
    """Returns the labelled rows that are, in some column, the sum of a run of the other rows just above them."""
    found: set[int] = set()
    for column in columns if len(labelled) > 0 else ():
        # The sums of the rows so far, after each row. A group starts at one of the latest rows, or after a total.
        running, starts = [0.0], [0]
        for at, amount in enumerate(column):
            if at in labelled and amount and amount.value:
                tried = [*starts[-200:], 0] if labelled[at] == 1 else [*starts[-200:], 0, *range(len(running))[-50:]]
                least = 1 if labelled[at] > 1 else 2
                if any(_agree(amount, running[-1] - running[s]) for s in tried if len(running) - s > least):
                    found.add(at)
            if at in found or labelled.get(at, 0) > 1:
                starts.append(len(running) - 1)
            elif amount:
                running.append(running[-1] + amount.value)
    return found


def _unlabelled_sums(columns: list[_Column]) -> tuple[float, list[int]]:
    """Returns the rows that sum the groups above them, with the digits that agree, if chance is no fair explanation."""
    evidence: dict[tuple[int, ...], tuple[float, bool]] = {}
    for column in columns:
        matches, digits, tiled = _group_sums(column)
        before, was_tiled = evidence.get(matches, (0.0, False))
        evidence[matches] = before + digits, tiled or was_tiled
    likely = [
        (digits, list(matches))
        for matches, (digits, tiled) in evidence.items()
        if digits >= (_TILED_DIGITS if tiled else _SCATTERED_DIGITS)
    ]
    return max(likely, default=(0.0, []))


def _group_sums(column: _Column) -> tuple[tuple[int, ...], float, bool]:
    """Returns the rows that are sums of groups, the digits that agree, and whether no row is left over."""
    matches: list[int] = []
    marks = [(0.0, 0)]
    total, count, digits, previous = 0.0, 0, 0.0, 0.0
    for at, amount in enumerate(column):
        if not amount or not amount.value:
            continue
        # Straight after a subtotal comes a total of subtotals, or the start of a new group.
        starts = marks[-1:] if count > marks[-1][1] else marks[-30:-1]
        sizes = [
            count - rows for added, rows in (*starts, marks[0]) if count - rows > 1 and _agree(amount, total - added)
        ]
        if sizes:
            matches.append(at)
            marks.append((total, count))
            # 1, 2, 3 and 50, 100, 150 are series, and 1, 1, 2 is common among counts.
            is_series = sizes[0] == 2 and math.isclose(3 * previous, 2 * amount.value)
            figures = int(f"{abs(amount.value) / amount.step:.0f}".rstrip("0") or 1)
            digits += 0.1 if is_series else 0.7 + math.log10(figures) + 0.5 * min(sizes[0] - 2, 2)
        else:
            total, count, previous = total + amount.value, count + 1, amount.value
    return tuple(matches), digits, bool(matches) and count == marks[-1][1]
