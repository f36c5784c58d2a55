"""Builds an `ArrayAxis` for each of the model's axes and for the rows of each table."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from histprob_desktop.document import model
from histprob_desktop.document.item_lookup_and_ids import index_named, stream_key
from histprob_desktop.engine.graph.nodes import ArrayAxis
from histprob_desktop.engine.result_types import Dimension
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.language.number_formatting import number_text, span_text
from histprob_desktop.language.number_literals import ERAS
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Number, Unary, normalise_name
from histprob_desktop.problems import UserError

MAX_POSITIONS = 100_000
MAX_AXES = 30

T = TypeVar("T")
_read = Cache(64)
_latest = Cache(64)


def read_column_cached(table: model.Table, column: int, what: object, read: Callable[[tuple[str, ...]], T]) -> T:
    """Returns what `read` makes of a column's cells, and calls it again only when they have changed.

    Most edits leave a table's rows the very same object, and most others leave all but one column as they were.
    """

    def read_if_changed() -> T:
        # A tuple of text, unlike a list, is searched only once by the garbage collector, which holds the window.
        cells = tuple([row[column] for row in table.rows])
        place = stream_key(table), stream_key(table.columns[column]), what
        latest: Any = _latest.get(place)
        if latest is None or latest[0] != cells:
            latest = _latest.put(place, (cells, read(cells)), 1)
        return latest[1]

    key = id(table.rows), column, what
    # The rows are kept beside the value, so that their id is not given to others.
    kept: Any = _read.get(key) or _read.put(key, (table.rows, read_if_changed()), 1)
    return kept[1]


def _read_limit(text: str, what: str) -> tuple[float, bool]:
    """Returns the value of an axis's start, end or step, and whether it has an era."""
    try:
        match parse(text):
            case Number(value, suffix):
                return value, suffix in ERAS
            case Unary("-", Number(value, suffix)) if suffix not in ERAS:
                return -value, False
    except UserError as error:
        raise UserError(f"Its {what} cannot be read. {error.message}") from None
    raise UserError(f"Its {what} must be one number or year, such as 20 or 14 CE, not “{text}”.")


@lru_cache(maxsize=64)
def ordered_axis(axis: model.Axis, slot: int) -> ArrayAxis:
    (first, dated_first), (last, dated_last) = _read_limit(axis.first, "start"), _read_limit(axis.last, "end")
    step, calendar = _read_limit(axis.step, "step")[0], dated_first or dated_last
    if dated_first != dated_last:
        raise UserError("Only one end has an era. Write CE or BCE at both, as in 31 BCE and 14 CE.")
    if step <= 0:
        raise UserError("Its step must be above 0.")
    if last < first:
        raise UserError(f"It ends ({axis.last}) before it starts ({axis.first}). Swap the two.")
    whole = not (first % 1 or step % 1)
    if calendar and not whole:
        raise UserError("A calendar goes in whole years. Make its start and its step whole numbers.")
    if (last - first) / step >= MAX_POSITIONS:
        raise UserError(f"It has more than {MAX_POSITIONS:,} positions. Use a longer step.")
    positions: Any = first + step * np.arange(int((last - first) / step + 1e-9) + 1)
    positions = np.round(positions, 12 - int(np.log10(step))) if not whole else positions
    widths = np.minimum(step, np.floor(last) + 1 - positions) if whole else np.full(len(positions), step)
    unit = "%" * axis.last.strip().endswith("%")
    if calendar:
        labels = list(map(span_text, positions.tolist(), (positions + widths - 1).tolist()))
    elif unit:
        labels = [f"{100 * start:.12g}%" for start in positions]
    else:
        labels = [f"{start:.15g}" if abs(start) < 1e4 else number_text(start) for start in positions]
    return ArrayAxis(Dimension(axis.name, labels, positions, widths, calendar, title=axis.label, unit=unit), slot)


def table_axis(table: model.Table, slot: int) -> ArrayAxis:
    if not table.key:
        return ArrayAxis(Dimension(table.name, _row_numbers(len(table.rows))), slot)
    if (column := index_named(table.columns, table.key)) is None:
        raise UserError(f"Its key is “{table.key}”, but it has no such column. Choose one of its columns as the key.")
    axis = read_column_cached(table, column, "keys", _keyed_axis)
    return ArrayAxis(replace(axis.dimension, name=table.name), slot, axis.rows)


@lru_cache(maxsize=16)
def _row_numbers(rows: int) -> Sequence[str]:
    return tuple([str(row + 1) for row in range(rows)])


def _keyed_axis(cells: Sequence[str]) -> ArrayAxis:
    labels = tuple([cell.strip() for cell in cells])
    rows = {normalise_name(label): row for row, label in enumerate(labels)}
    if "" in rows:
        raise UserError(f"Row {labels.index('') + 1} has no key. Give each row a name of its own in the key column.")
    if len(rows) < len(labels):
        key = Counter(map(normalise_name, labels)).most_common(1)[0][0]
        first, second, *_ = (row + 1 for row, label in enumerate(labels) if normalise_name(label) == key)
        raise UserError(f"Rows {first} and {second} have the same key, “{labels[first - 1]}”. Make each key unique.")
    return ArrayAxis(Dimension("", labels, keyed=True), 0, rows)
