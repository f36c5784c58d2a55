"""Describes the events of a chronology: the rows of a table, or events with names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.missing_codes_and_eras import stated_cells
from histprob_desktop.document.model import Document, Table
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import quoted
from histprob_desktop.problems import UserError

MAX_EVENTS = 1000
_ALL_TIME = "999999 BC - AD 2099"
_LABORATORY_AGE = re.compile(r"(\d+)\s*(?:±|\+/?-)\s*(\d+)\s*BP", re.IGNORECASE)


class Event(NamedTuple):
    """Holds what the writing of a chronology needs to know of one event."""

    label: str
    phase: str
    """Empty if it names none. Spellings that differ only in case are made alike."""
    dated: bool
    key: str = ""
    """What picks its row between square brackets."""


@dataclass(frozen=True)
class DatedRows:
    """Takes events from a table. Columns are given by index."""

    table: int
    kind: Literal["radiocarbon", "dates", "years"]
    """Ages and errors; catalogue dates in one column or two; or a column of years and beliefs."""
    first: int
    second: int | None = None
    phase: int | None = None
    curve: str = "intcal20"
    offset: tuple[int, int] = (0, 0)
    """The reservoir offset and its error."""

    def listed(self, document: Document) -> list[Event]:
        table = document.tables[self.table]
        if not 0 < len(table.rows) <= MAX_EVENTS:
            raise UserError(
                f"A chronology takes from 1 to {MAX_EVENTS:,} events, and {table.name} has {len(table.rows):,} rows."
            )
        key = key_index(table)
        phases = _alike([""] * len(table.rows) if self.phase is None else stated_cells(table, self.phase))
        keys = [str(at) if key is None else quoted(row[key].strip()) for at, row in enumerate(table.rows, 1)]
        dated = [bool(cell.strip()) for cell in stated_cells(table, self.first)]
        return list(map(Event, row_labels(table), phases, dated, keys))

    def prepared(self, document: Document) -> Document:
        """Returns the document with the columns of catalogue dates, and that of phases, given their types."""
        types = dict.fromkeys([self.first, self.second], "date") if self.kind == "dates" else {}
        for at, kind in (types | {self.phase: "text"}).items():
            if at is not None and document.tables[self.table].columns[at].type != kind:
                document = edits.put(document, ("tables", self.table, "columns", at, "type"), kind)
        return document

    def dating(self, table: Table) -> str:
        """Returns the formula for each row's year, from its own date alone."""
        columns = ", ".join(self._columns(table))
        if self.kind == "radiocarbon":
            return f"radiocarbon({columns}{self._calibration()}, each={table.name})"
        return f"dated({columns})" if self.kind == "dates" else columns

    def is_dated(self, table: Table) -> str:
        return f"known({self._columns(table)[0]})"

    def measurement(self, table: Table, years: str) -> tuple[str, str]:
        """Returns the formula and the value of the observation that the ages make of `years`."""
        age, error = self._columns(table)
        return f"radiocarbon_age({years}, {error}{self._calibration()})", age

    def _columns(self, table: Table) -> list[str]:
        if self.kind == "radiocarbon" and self.second in (None, self.first):
            raise UserError("Choose the column of the ages' errors.")
        chosen = dict.fromkeys([self.first, None if self.kind == "years" else self.second])
        return [f"{table.name}.{table.columns[at].name}" for at in chosen if at is not None]

    def _calibration(self) -> str:
        offset = ", offset={}, offset_error={}".format(*self.offset) * any(self.offset)
        return f", curve={quoted(self.curve)}" * (self.curve != "intcal20") + offset


class NamedEvent(NamedTuple):
    """Holds an event that is a `variable` of the project already, or is to become one with the `dates` typed."""

    label: str
    dates: str = ""
    phase: str = ""
    variable: str = ""

    def formula(self, document: Document, limits: tuple[int, int] | None = None) -> str:
        """Returns the belief that the dates stand for, or nothing if there are none.

        A date such as "before 1189" runs to one of the `limits`. Without them it stands for its one known end.
        """
        text = self.dates.strip()
        if age := _LABORATORY_AGE.fullmatch(text):
            return f"radiocarbon({age[1]}, {age[2]})"
        if re.match(r"\w+\(", text):
            return text
        conventions = conventions_of(replace(document.dating, within=document.dating.within or _ALL_TIME))
        try:
            years = read_date(text, conventions)
        except UserError as error:
            raise UserError(f"The dates of {self.label} cannot be read. {error.message}") from None
        if years and (widest := read_date(_ALL_TIME, conventions)):
            first, last = limits or (years[1], years[0])
            years = first if years[0] == widest[0] else years[0], last if years[1] == widest[1] else years[1]
        ends = [literal(year, "year") for year in dict.fromkeys(years or ())]
        return f"uniform({', '.join(ends)})" if len(ends) == 2 else "".join(ends)


@dataclass(frozen=True)
class NamedEvents:
    """Lists events by name."""

    entries: tuple[NamedEvent, ...]

    def any_open(self, document: Document) -> bool:
        """Returns whether a date is open at one end."""
        return any(each.formula(document, (0, 0)) != each.formula(document, (1, 1)) for each in self.entries)

    def listed(self, document: Document) -> list[Event]:
        if len(self.entries) < 2:
            raise UserError("Type two or more events, with what you know of their dates.")
        phases = _alike([entry.phase for entry in self.entries])
        return [
            Event(entry.label, phase, bool(entry.variable or entry.formula(document)))
            for entry, phase in zip(self.entries, phases, strict=True)
        ]


def row_labels(table: Table) -> list[str]:
    """Returns a name for each row: from the key, or from the first column of text in which all rows differ."""
    texts = [at for at, column in enumerate(table.columns) if column.type == "text"]
    for at in [key] if (key := key_index(table)) is not None else texts:
        cells = [row[at].strip() for row in table.rows]
        if all(cells) and len(set(cells)) == len(cells):
            return cells
    return [f"Row {number}" for number in range(1, len(table.rows) + 1)]


def _alike(texts: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    return [first.setdefault(normalise_name(text.strip()), text.strip()) for text in texts]
