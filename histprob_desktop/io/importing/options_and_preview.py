"""Defines the options of an import and the preview that it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from histprob_desktop.document.model import Era, Table

ColumnType = Literal["formula", "text", "date"]
Row = tuple[str, ...]
"""A tuple of text, unlike a list, is searched only once by the garbage collector."""
LimitKind = Literal["absolute", "plausible"]

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 2_000

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = {"\t": "Tab", ";": "Semicolon", ",": "Comma", "|": "Vertical bar", " ": "Spaces", "": "None (one column)"}
ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
}


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Holds the user's choices; None means "work it out". Columns are given by heading or name, in any case."""

    name: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet shows it; 0 if there are no headings."""
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    """The decimal mark, "." or ",", which settles numbers such as 1,500."""
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    guess_dates: bool = False
    """Read the other columns that look like dates as such."""
    ranges: Mapping[str, LimitKind] = field(default_factory=dict)
    """The columns whose ranges, such as 39-42, become beliefs."""
    all_ranges: LimitKind | None = None
    """The same for every other column."""
    all_rows: bool = False
    """Keep totals, footnotes and repeated headings."""
    eras: Mapping[str, Era] = field(default_factory=dict)
    """The era of a column's dates that state none. It makes the column one of dates."""
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """All of a column's codes for a missing value."""
    all_missing: tuple[str, ...] = ()
    """The codes for every other column that has them."""
    ask_missing: bool = True
    """Ask about numbers that look like such codes."""
    totals: Literal["drop", "keep"] | None = None
    """What to do with rows that may or may not be totals."""
    range_starts: Literal["thousands", "units"] | None = None
    """Whether a doubtful range such as 1-20,000 starts at 1,000 or at 1."""
    merged: Literal["repeat", "once"] | None = None
    """Whether a number in a cell that is merged across rows holds for each of them."""
    formulas: Literal["empty"] | None = None
    """What to do with a workbook's formulas that have no stored result."""
    curve: str | None = None
    """The calibration curve for radiocarbon ages, or "none"."""


@dataclass(frozen=True)
class ImportQuestion:
    """Asks what the file does not settle. The answer is one of `choices`, as the field `option` of the options."""

    message: str
    option: str
    choices: tuple[tuple[str, object], ...]
    """Each label with its value."""
    flags: tuple[str, ...] = ()
    """Each choice as the command takes it, unless that is just the option and the value."""


@dataclass(frozen=True, kw_only=True)
class RawGrid:
    """Holds a file's cells as text, before they are interpreted. Rows may differ in length."""

    rows: list[Row]
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    notices: tuple[str, ...] = ()
    merged: Sequence[tuple[int, int, int]] = ()
    """The first row, last row and column, counted from 0, of each cell that is merged across rows."""
    uncalculated: Sequence[tuple[int, int]] = ()
    """The row and column of each formula that has no stored result. Its cell is empty."""


class StoredNumber(str):
    """Marks a number that a workbook stores as a number, so that its point is certainly a decimal point."""

    __slots__ = ()


@dataclass(frozen=True, kw_only=True)
class ImportPreview:
    """Holds the table as it would be imported, with what the user should check or answer first."""

    table: Table
    """All of it. While there are `questions` it is only fit to be shown."""
    row_numbers: Sequence[int]
    """Each row's number in the file, which is how the notices refer to it."""
    options: ImportOptions
    """With the name, sheet, header row, separator and encoding that were used."""
    sheets: tuple[str, ...]
    notices: tuple[str, ...]
    questions: tuple[ImportQuestion, ...]
    range_columns: tuple[str, ...]
    """The names of the columns that still hold ranges."""
    likely_dates: tuple[str, ...]
    """The names of the columns that look like dates but were not declared as such."""
    radiocarbon: tuple[str, ...] = ()
    """The names of the columns of radiocarbon ages."""
