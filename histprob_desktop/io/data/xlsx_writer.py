"""Writes rows as an Excel workbook."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from histprob_desktop.io.data.summary_sheets import Row, SheetCell
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_LONGEST_TEXT = 32_767
_MOST_CELL_BYTES = 50
_NARROWEST, _WIDEST = 12, 60
_LINE_POINTS, _MOST_LINES = 15, 12


@dataclass(frozen=True)
class StreamedRows:
    """Holds rows of ready XML for one sheet. XlsxWriter takes microseconds over each cell, and drops the 17th digit."""

    sheet: str
    count: int
    columns: int
    xml: Iterable[bytes]
    formula_bytes: int = 0
    """The most that the formulas of a row take."""


def write_workbook(
    path: Path, sheets: Mapping[str, Iterable[Row]], streamed: StreamedRows | None, control: TaskContext
) -> None:
    """Writes `sheets`, whose first rows are headings. Any `streamed` rows go under those of their sheet."""
    frame = io.BytesIO()
    book = Workbook(frame, {"in_memory": True})
    style = cache(lambda **look: book.add_format({"valign": "top"} | {key: on for key, on in look.items() if on}))
    for name, rows in sheets.items():
        _fill(book.add_worksheet(name), rows, style, control)
    book.close()
    if streamed is None:
        path.write_bytes(frame.getvalue())
        return
    part = f"xl/worksheets/sheet{list(sheets).index(streamed.sheet) + 1}.xml"
    with ZipFile(frame) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            if name != part:
                archive.writestr(name, source.read(name))
        _add_rows(archive, part, source.read(part), streamed)


def _fill(sheet: Any, rows: Iterable[Row], style: Callable[..., Any], control: TaskContext) -> None:
    widths: dict[int, int] = {}
    for at, row in enumerate(rows):
        control.check()
        tallest = 1
        for column, content in enumerate(row):
            if content is None:
                continue
            cell = content if isinstance(content, SheetCell) else SheetCell(content)
            text = cell.value if isinstance(cell.value, str) else ""
            lines = sum(len(line) // _WIDEST + 1 for line in text.split("\n"))
            tallest = max(tallest, lines)
            look = style(bold=not at, bg_color=cell.fill, num_format=cell.number_format, text_wrap=lines > 1)
            if cell.formula:
                sheet.write_formula(at, column, cell.formula, look, cell.value if cell.value == cell.value else "#N/A")
            elif isinstance(cell.value, str):
                _write_text(sheet, at, column, text, look)
            else:
                sheet.write_number(at, column, cell.value, look)
            length = len(f"{cell.value:,.2f}") if cell.number_format else len(text)
            widths[column] = max(widths.get(column, _NARROWEST), length)
        if tallest > 1:
            sheet.set_row(at, _LINE_POINTS * min(tallest, _MOST_LINES))
    for column, width in widths.items():
        sheet.set_column(column, column, min(width, _WIDEST) * 1.1 + 2)
    sheet.freeze_panes(1, 0)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > _LONGEST_TEXT:
        raise UserError(
            f"The text that begins “{text[:40]}” is longer than the {_LONGEST_TEXT:,} characters that Excel holds in "
            "a cell. Shorten it, or export as CSV."
        )
    if text.startswith("<r>"):
        # XlsxWriter would take it for markup of its own.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    elif text:
        sheet.write_string(row, column, text, style)


def _add_rows(archive: ZipFile, part: str, sheet: bytes, rows: StreamedRows) -> None:
    extent = f'<dimension ref="A1:{xl_rowcol_to_cell(rows.count, rows.columns - 1)}"/>'
    head, end, tail = re.sub(rb"<dimension [^>]*>", extent.encode(), sheet).partition(b"</sheetData>")
    large = rows.count * (rows.columns * _MOST_CELL_BYTES + rows.formula_bytes) > ZIP64_LIMIT
    with archive.open(part, "w", force_zip64=large) as file:
        file.write(head)
        for xml in rows.xml:
            file.write(xml)
        file.write(end + tail)
