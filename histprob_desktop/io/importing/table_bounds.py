"""Finds the table in a grid: under a title, among empty rows and columns, above totals and footnotes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from histprob_desktop.io.importing.headings import (
    NUMERIC,
    REMARK,
    SAMPLE_ROWS,
    Line,
    filled,
    further_headings,
    groups_columns,
    has_number,
    header_row,
    merged_headings,
)
from histprob_desktop.io.importing.options_and_preview import (
    MAX_CELLS,
    MAX_COLUMNS,
    ImportOptions,
    ImportQuestion,
    RawGrid,
    Row,
)
from histprob_desktop.io.importing.total_rows import find_totals
from histprob_desktop.io.importing.xlsx_cell_metadata_reader import cell_name
from histprob_desktop.language.column_era import is_plainly_a_date
from histprob_desktop.language.number_formatting import count_text, list_text
from histprob_desktop.problems import UserError

_YEAR = re.compile(r"-?[0-9]{2,4}")
_LISTED = 5


@dataclass
class TableLayout:
    """Holds the headings and columns that were found in a grid, with the notices and questions about them."""

    header_row: int
    headings: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """The headings in full, with their further rows."""
    columns: list[tuple[str, ...]] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    questions: list[ImportQuestion] = field(default_factory=list)


def find_table(grid: RawGrid, options: ImportOptions) -> TableLayout:
    lines = [(number, row) for number, row in enumerate(grid.rows, 1) if any(row)]
    if not lines:
        raise UserError("It is empty.")
    layout = TableLayout(header_row(lines) if options.header_row is None else options.header_row)
    headings = next((row for number, row in lines if number == layout.header_row), ())
    if layout.header_row and not headings:
        raise UserError(f"Row {layout.header_row} is empty, so it cannot hold the headings. Choose another row.")
    above = list(takewhile(lambda line: line[0] < layout.header_row, lines))
    body = _with_merged_cells(layout, grid, lines[len(above) + bool(headings) :], options.merged)
    grouped = bool(above) and above[-1][0] == layout.header_row - 1 and groups_columns(above[-1][1], headings)
    further = 0 if options.all_rows or not headings else further_headings([row for _, row in body[:SAMPLE_ROWS]])
    extra = [*above[len(above) - grouped :], *body[:further]]
    heading_rows = [row for _, row in sorted([*extra, (layout.header_row, headings)])]
    if options.header_row is None:
        _note_header(layout, headings, above[: len(above) - grouped], body[0][1] if body else ())
    for number, row in extra:
        layout.notices.append(f"Row {number} (“{_excerpt(row)}”) was read as a part of the headings.")
    if not options.all_rows:
        body = _without_extras(layout, headings, body[further:], options.totals)
    if not body:
        raise UserError(f"It has headings in row {layout.header_row}, but no rows below them.")
    width = max(len(headings), *{len(row) for _, row in body})
    if width * len(body) > MAX_CELLS:
        raise UserError(
            f"It has more than {MAX_CELLS:,} cells, which is the limit. Leave out columns that you can spare."
        )
    if headings:
        _check_lengths(layout, len(headings), body)
    names, labels = (texts + [""] * width for texts in merged_headings(heading_rows, grouped))
    padded = [row if len(row) == width else row + ("",) * (width - len(row)) for _, row in body]
    for name, label, column in zip(names, labels, zip(*padded, strict=True), strict=False):
        if name or any(column):
            layout.headings.append(name)
            layout.labels.append(label)
            layout.columns.append(column)
    if len(layout.columns) > MAX_COLUMNS:
        raise UserError(
            f"It has more than {MAX_COLUMNS:,} columns, which is the limit. Give each record a row instead."
        )
    layout.row_numbers = [number for number, _ in body]
    if options.formulas is None:
        _ask_about_formulas(layout, grid)
    return layout


def _with_merged_cells(layout: TableLayout, grid: RawGrid, body: list[Line], answer: str | None) -> list[Line]:
    """Repeats a merged cell in each of its rows. A number may be one amount for them all, so that is asked."""
    if not grid.merged:
        return body
    rows, repeated, numbers = dict(body), [], []
    for top, bottom, column in grid.merged:
        if top + 1 in rows and (cell := grid.rows[top][column]):
            if NUMERIC.fullmatch(cell):
                numbers.append((cell, cell_name((top, column))))
                if answer != "repeat":
                    continue
            repeated.append(cell_name((top, column)))
            for number in rows.keys() & range(top + 2, bottom + 2):
                rows[number] = (*rows[number][:column], cell, *rows[number][column + 1 :])
    if repeated:
        cells = count_text(len(repeated), "cell is", "cells are")
        layout.notices.append(f"{cells} merged across rows, such as {repeated[0]}. Each of those rows got the value.")
    if numbers and answer is None:
        message = (
            f"The number {numbers[0][0]} in {numbers[0][1]} is merged across several rows "
            f"({count_text(len(numbers), 'such cell')} in all). Does it hold for each of them, like a year?"
        )
        choices = ("Repeat it in each row", "repeat"), ("Count it once, in the first", "once")
        layout.questions.append(ImportQuestion(message, "merged", choices))
    return list(rows.items())


def _ask_about_formulas(layout: TableLayout, grid: RawGrid) -> None:
    kept = set(layout.row_numbers if grid.uncalculated else ())
    # A row of nothing but such formulas has already been dropped as empty.
    if cells := [cell for cell in grid.uncalculated if cell[0] + 1 in kept or not any(grid.rows[cell[0]])]:
        message = (
            f"The workbook stores no result for {count_text(len(cells), 'formula')}, such as the one in "
            f"{cell_name(cells[0])}. Open it in a spreadsheet, recalculate it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in "
            "LibreOffice), save it and import it again. Or do without those cells."
        )
        layout.questions.append(ImportQuestion(message, "formulas", (("Leave them empty", "empty"),)))


def _note_header(layout: TableLayout, headings: Row, above: list[Line], below: Row) -> None:
    if above:
        layout.notices.append(
            f"The headings were found in row {layout.header_row}. What stands above them was left out, "
            f"starting with “{_excerpt(above[0][1])}”."
        )
    numbers = [heading for heading in headings if NUMERIC.fullmatch(heading)]
    numbers += [
        top for top, cell in zip(headings, below, strict=False) if is_plainly_a_date(top) and is_plainly_a_date(cell)
    ]
    if not numbers:
        return
    years = [int(number) for number in numbers if _YEAR.fullmatch(number)]
    if len(years) == len(numbers) > 2 and len({later - earlier for earlier, later in pairwise(years)}) == 1:
        layout.notices.append(f"The numbers in row {layout.header_row} were read as headings.")
        return
    message = f"Row {layout.header_row} (“{_excerpt(headings)}”) holds numbers. Is it the headings or part of the data?"
    choices = (("It is the headings", layout.header_row), ("There are no headings", 0))
    layout.questions.append(ImportQuestion(message, "header_row", choices))


def _without_extras(layout: TableLayout, headings: Row, body: list[Line], totals: str | None) -> list[Line]:
    extras = {number: "repeats the headings" for number, row in body if row == headings and filled(row) > 1}
    end = len(body)
    if filled(headings) > 1:
        while end and filled(body[end - 1][1]) == 1:
            end -= 1
        # A lone cell is a footnote only after a gap. Without one it may be a record with nothing known about it.
        while 0 < end < len(body) and not _is_footnote(body[end], body[end - 1][0]):
            end += 1
        end = end or len(body)
        extras |= {number: "looks like a footnote" for number, _ in body[end:]}
    if records := [line for line in body if line[0] not in extras] if extras else body:
        found = find_totals([row for _, row in records])
        doubtful = [records[at] for at in sorted(found.by_sums + found.by_words)]
        extras |= {records[at][0]: "is a total" for at in found.certain}
        extras |= {records[at][0]: "is a total that the other rows do not add up to" for at in found.unequal}
        if totals == "drop":
            extras |= {number: "is a total" for number, _ in doubtful}
        elif doubtful and totals is None:
            layout.questions.append(_about_totals(doubtful, bool(found.by_sums)))
    left_out = [(number, row) for number, row in body if number in extras] if extras else []
    for number, row in left_out[:_LISTED]:
        layout.notices.append(f"Row {number} (“{_excerpt(row)}”) {extras[number]}, and was left out.")
    if more := [str(number) for number, _ in left_out[_LISTED:]]:
        listed = ", ".join(more[:30]) + ", …" * (len(more) > 30)
        layout.notices.append(
            f"{count_text(len(more), 'more such row was', 'more such rows were')} left out: {listed}."
        )
    return [line for line in body if line[0] not in extras] if extras else body


def _about_totals(lines: list[Line], add_up: bool) -> ImportQuestion:
    several = len(lines) > 1
    numbers = [str(number) for number, _ in lines[:_LISTED]] + [f"{len(lines) - _LISTED} more"] * (len(lines) > _LISTED)
    sign = "the sum of other rows" if add_up else "called a total, but is not the sum of its neighbours"
    message = (
        f"Row {lines[0][0]} (“{_excerpt(lines[0][1])}”) is {sign}. "
        + (f"Are rows {list_text(numbers)} totals?" if several else "Is it a total?")
        + " A total that is kept would be counted twice."
    )
    them = "them" if several else "it"
    return ImportQuestion(message, "totals", ((f"Yes: leave {them} out", "drop"), (f"No: keep {them}", "keep")))


def _is_footnote(line: Line, previous_number: int) -> bool:
    number, row = line
    return bool(REMARK.match(row[0]) or number > previous_number + 1) and not has_number(row)


def _check_lengths(layout: TableLayout, width: int, body: list[Line]) -> None:
    uneven = [(number, row) for number, row in body if len(row) != width]
    for number, row in uneven:
        if any(row[width:]):
            raise UserError(
                f"Row {number} (“{_excerpt(row)}”) has {len(row)} cells, but the headings in row {layout.header_row} "
                f"have {width}. Put quotation marks round any cell that contains the separator, or choose another "
                "separator or header row."
            )
    needed = max((index + 1 for _, row in body[:SAMPLE_ROWS] for index, cell in enumerate(row) if cell), default=0)
    if short := [number for number, row in uneven if len(row) < needed]:
        layout.notices.append(
            f"Row {short[0]} has fewer cells than the headings ({count_text(len(short), 'such row')} in all). "
            "The missing ones were taken to be the last, and left empty."
        )


def _excerpt(row: Row) -> str:
    text = " ".join(", ".join(filter(None, row[:20])).split())
    return text if len(text) <= 50 else text[:49] + "…"
