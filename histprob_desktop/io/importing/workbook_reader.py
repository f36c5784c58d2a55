"""Reads one sheet of an XLSX, XLS or ODS workbook into a grid of cells."""

import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cache
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from histprob_desktop.io.importing.options_and_preview import MAX_CELLS, ImportOptions, RawGrid, Row, StoredNumber
from histprob_desktop.io.importing.xlsx_cell_metadata_reader import Position, SheetDetails, XlsxDetails, cell_name
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPARSE_CELLS = 500_000
"""A sheet that spans more than this, and is 99% empty, has a stray cell."""
_TYPED_RANGE = re.compile(r"[0-9]+ ?[-–/] ?[0-9]+")
_TIME = re.compile(r"(?!00:00:00)[0-9]{2}:[0-9]{2}:[0-9]{2}")
_ERA_FORMAT = re.compile(rb'(?:<number:text>|[0#]\\? ?") ?(?:BCE?|B\.C\.|v\. ?Chr\.)[<"]')
_MERGED_ROWS = re.compile(rb'number-rows-spanned="(?!1")')

_Sheet = tuple[CalamineSheet, SheetDetails]


def read_workbook(content: bytes, options: ImportOptions, control: TaskContext) -> RawGrid:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            archive = ZipFile(io.BytesIO(content)) if content.startswith(SIGNATURES[0]) else None
            xlsx = XlsxDetails(archive) if archive and "xl/workbook.xml" in archive.namelist() else None
            grid = _read(workbook, xlsx, options.sheet, control, is_xls=not archive)
            if archive and not xlsx:
                content = b"".join(map(archive.read, {"content.xml", "styles.xml"}.intersection(archive.namelist())))
            return grid if xlsx else _checked_older_format(grid, content)
    except PasswordError:
        raise UserError("It is protected by a password. Save a copy without one.") from None
    except (CalamineError, BadZipFile, zlib.error, ParseError, KeyError, ValueError, NotImplementedError) as error:
        raise UserError(
            f"It is damaged, too large, or not a workbook ({error}). Open it in a spreadsheet and save it again."
        ) from None


def _read(
    workbook: CalamineWorkbook, xlsx: XlsxDetails | None, wanted: str | None, control: TaskContext, is_xls: bool
) -> RawGrid:
    def load(name: str) -> _Sheet:
        details = xlsx.of_sheet(name, control) if xlsx else SheetDetails(has_merges=is_xls)
        # The library sets memory aside for the whole rectangle, so this must come first.
        _check_extent(name, details.lowest, details.rightmost, details.cells)
        return workbook.get_sheet_by_name(name, load_merged_cells=details.has_merges), details

    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sorted(worksheets, key=lambda s: s.visible != SheetVisibleEnum.Visible))
    found = _first_table(map(load, names if wanted is None else [_named(names, wanted)]))
    if found is None or found[0].end is None:
        raise UserError("It is empty." if wanted is None else f"The sheet “{wanted}” is empty. Choose another.")
    sheet, details = found
    _check_extent(sheet.name, found[0].end, found[0].end, 0)
    rows: list[Row] = []
    kinds: set[type] = set()
    number = cache(_text)
    for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
        control.check()
        kinds.update(map(type, row))
        texts = [
            cell.strip() if type(cell) is str else number(cell) if type(cell) is float else _text(cell) for cell in row
        ]
        rows.append(tuple(texts))
    # Among ranges, a day is one that the spreadsheet converted. Its year is no data, so it is given as it is shown.
    ranged = {at for at in {at for _, at in details.converted} if any(_TYPED_RANGE.fullmatch(row[at]) for row in rows)}
    converted = {position: text for position, text in details.converted.items() if position[1] in ranged}
    for (top, left), text in (details.shown | converted | dict.fromkeys(details.uncalculated, "")).items():
        if top >= len(rows) or left >= len(rows[0]):
            width = max(left + 1, len(rows[0]))
            rows = [each + ("",) * (width - len(each)) for each in (*rows, *[()] * (top + 1 - len(rows)))]
        rows[top] = (*rows[top][:left], text, *rows[top][left + 1 :])
    notices = []
    if wanted is None and len(names) > 1:
        others = ", ".join(f"“{name}”" for name in names if name != sheet.name)
        notices.append(f"The sheet “{sheet.name}” was read. The workbook also has {others}.")
    if any(issubclass(kind, date) for kind in kinds):
        notices.append(
            "Some cells are days of the calendar. Spreadsheets turn entries such as 3-11 into days without asking, "
            "so check that these are meant."
        )
    merged = [
        (top, bottom, left)
        for (top, left), (bottom, _) in (sheet.merged_cell_ranges if details.has_merges else ())
        if bottom > top and top < len(rows) and left < len(rows[0])
    ]
    return RawGrid(
        rows=rows,
        sheets=names,
        sheet=sheet.name,
        notices=tuple(notices),
        merged=merged,
        uncalculated=details.uncalculated,
    )


def _checked_older_format(grid: RawGrid, content: bytes) -> RawGrid:
    """Refuses an XLS or ODS file whose dates can only be read from XLSX, and notes an ODS file's merged cells."""
    # The library gives a day before 1900 as midnight.
    has_early_days = sum(row.count("00:00:00") for row in grid.rows) > sum(
        any(map(_TIME.fullmatch, row)) for row in grid.rows
    )
    if has_early_days or _ERA_FORMAT.search(content):
        lost = "days before 1900" if has_early_days else "numbers that are formatted as years BC"
        raise UserError(
            f"It has {lost}, which cannot be read from this kind of file. Save it as XLSX, and import that."
        )
    if _MERGED_ROWS.search(content):
        notice = "Some cells are merged across rows, and fill only the first. To fill them all, save the file as XLSX."
        return replace(grid, notices=(*grid.notices, notice))
    return grid


def _check_extent(sheet: str, lowest: Position, rightmost: Position, filled: int) -> None:
    """`filled` is the number of cells that hold something, or 0 if it is not known."""
    area = (lowest[0] + 1) * (rightmost[1] + 1)
    if area > MAX_CELLS or (area > _SPARSE_CELLS and 0 < 100 * filled < area):
        reach = list_text(list(dict.fromkeys(map(cell_name, (lowest, rightmost)))))
        cause = f"the limit is {MAX_CELLS:,} cells" if area > MAX_CELLS else "is empty for nearly all the way"
        raise UserError(
            f"The sheet “{sheet}” reaches to {reach}, and {cause}. Delete any stray cell there, or copy the table to "
            "a new sheet."
        )


def _first_table(sheets: Iterable[_Sheet]) -> _Sheet | None:
    """Passes over a cover sheet, which is one column of notes, if a wider sheet follows."""
    narrow = None
    for sheet, details in sheets:
        if sheet.width > 1 and sheet.height > 1:
            return sheet, details
        narrow = narrow or ((sheet, details) if sheet.end is not None else None)
    return narrow


def _named(names: tuple[str, ...], wanted: str) -> str:
    for name in names:
        if normalise_name(name.strip()) == normalise_name(wanted.strip()):
            return name
    if wanted in map(str, range(1, len(names) + 1)):
        return names[int(wanted) - 1]
    raise UserError(f"It has no sheet “{wanted}”. Choose from {', '.join(f'“{name}”' for name in names)}.")


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        # A spreadsheet shows 15 digits, which hides the residue of binary arithmetic.
        return StoredNumber(f"{cell:.15g}")
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(" 00:00:00")
