"""Turns a file or pasted text into a table, with the notices and questions that the user should see."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from histprob_desktop.document.item_lookup_and_ids import unused_name
from histprob_desktop.document.missing_codes_and_eras import missing_test
from histprob_desktop.document.model import Column, Dating, Table
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.io.importing import column_types, date_and_era_detection, missing_codes, radiocarbon_columns
from histprob_desktop.io.importing.belief_columns import ranges_to_beliefs
from histprob_desktop.io.importing.column_types import ColumnDraft
from histprob_desktop.io.importing.csv_reader import read_delimited, split_rows
from histprob_desktop.io.importing.options_and_preview import MAX_BYTES, ImportOptions, ImportPreview, RawGrid
from histprob_desktop.io.importing.table_bounds import TableLayout, find_table
from histprob_desktop.io.importing.workbook_reader import SIGNATURES, read_workbook
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import name_from
from histprob_desktop.problems import UserError, close_matches
from histprob_desktop.task_context import TaskContext

_T = TypeVar("_T")


def preview_file(
    path: Path, options: ImportOptions, dating: Dating | None = None, control: TaskContext | None = None
) -> ImportPreview:
    """Returns the file as it would be imported. `dating` is the project's, so that its named periods are known."""
    control = control or TaskContext()
    try:
        grid = read_grid(path, options, control)
        return preview_grid(grid, replace(options, name=options.name or path.stem), dating, control)
    except UserError as error:
        raise UserError(f"“{path.name}” could not be imported. {error.message}") from None


def read_grid(path: Path, options: ImportOptions, control: TaskContext) -> RawGrid:
    """Returns a file's cells, by the sheet, separator and encoding chosen. Its content tells the format."""
    try:
        if not path.is_file():
            raise UserError("There is no such file. Check its name and folder.")
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"It is larger than {MAX_BYTES // 10**6} MB, which is the limit. Save only what you need.")
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"The system says: {error.strerror}. Close any program that has it open.") from None
    return (read_workbook if content.startswith(SIGNATURES) else read_delimited)(content, options, control)


def pasted_grid(text: str) -> RawGrid:
    """Returns cells copied from a spreadsheet or a word processor's table, as a rectangle."""
    try:
        rows = split_rows(text, "\t", TaskContext())
    except UserError:
        # Word processors copy quotation marks as they stand, without a spreadsheet's rules for them.
        rows = [tuple(map(str.strip, line.split("\t"))) for line in text.splitlines()]
    width = max(1, max(map(len, rows), default=0))
    return RawGrid(rows=[row + ("",) * (width - len(row)) for row in rows], separator="\t")


def preview_grid(
    grid: RawGrid, options: ImportOptions, dating: Dating | None = None, control: TaskContext | None = None
) -> ImportPreview:
    control = control or TaskContext()
    conventions = conventions_of(dating or Dating())
    layout = find_table(grid, options)
    names = _names(layout)
    types, ranges = _by_index(options.types, names, layout.headings), _by_index(options.ranges, names, layout.headings)
    eras, missing = _by_index(options.eras, names, layout.headings), _by_index(options.missing, names, layout.headings)
    drafts = [
        ColumnDraft(name, cells, layout.row_numbers, label, era=eras.get(at, ""), missing=missing.get(at, ()))
        for at, (name, cells, label) in enumerate(zip(names, layout.columns, layout.labels, strict=True))
    ]
    measured = {at: split for at, split in radiocarbon_columns.split_measurements(drafts).items() if at not in types}
    for at, draft in enumerate(control.part(0.2, 0.6).each(drafts)):
        if options.all_missing and at not in missing:
            draft.missing = _codes_among(draft, options.all_missing)
        guessed = at in eras or (
            at not in types and date_and_era_detection.reads_as_dates(draft, conventions, options.guess_dates)
        )
        column_types.infer_type(draft, "text" if at in measured else types.get(at, "date" if guessed else None))
    marks = {mark for draft in drafts for mark in draft.marks}
    for draft in control.part(0.6, 1).each(drafts):
        column_types.write_numbers(draft, options, marks, grid.separator)
        draft.unit = column_types.headed_unit(draft)
    chosen = {drafts[at].name: limits for at, limits in ranges.items()}
    questions = [*layout.questions, *missing_codes.settle_codes(drafts, {drafts[at].name for at in missing}, options)]
    ages = radiocarbon_columns.add_calibrated(drafts, measured, options.curve)
    table = _table(name_from(options.name or "") or "table", drafts, stored=grid.sheet is not None)
    table, about_eras = date_and_era_detection.settle_eras(table, drafts, dating or Dating(), options)
    for at, draft in enumerate(drafts):
        if draft.has_ranges and (limits := chosen.get(draft.name, options.all_ranges)):
            table, _, skipped = ranges_to_beliefs(table, at, limits)
            draft.has_ranges = bool(skipped)
            draft.notices += [f"Row {layout.row_numbers[row]}: {skipped[row]}" for row in list(skipped)[:5]]
    # One answer settles every column's question of the same kind.
    questions += {each.option: each for draft in reversed(drafts) for each in draft.questions}.values()
    used = replace(options, sheet=grid.sheet, separator=grid.separator, encoding=grid.encoding)
    return ImportPreview(
        table=table,
        row_numbers=layout.row_numbers,
        options=replace(used, name=table.name, header_row=layout.header_row),
        sheets=grid.sheets,
        notices=(*grid.notices, *layout.notices, *(notice for draft in drafts for notice in draft.notices)),
        questions=(*questions, *about_eras),
        range_columns=tuple(draft.name for draft in drafts if draft.has_ranges),
        likely_dates=tuple(
            draft.name for draft in drafts if date_and_era_detection.looks_like_dates(draft, conventions)
        ),
        radiocarbon=ages,
    )


def _codes_among(draft: ColumnDraft, wanted: tuple[str, ...]) -> tuple[str, ...]:
    cells = set(draft.cells)
    return tuple(code for code in wanted if any(map(missing_test(Column("", missing=(code,))), cells)))


def _names(layout: TableLayout) -> list[str]:
    wanted = [name_from(heading) or f"column_{number}" for number, heading in enumerate(layout.headings, 1)]
    names: list[str] = []
    taken: set[str] = set()
    for name, heading in zip(wanted, layout.headings, strict=True):
        if normalise_name(name) in taken:
            name = unused_name(name, (*names, *wanted))
            layout.notices.append(f"More than one column is headed “{heading}”. A later one was named {name}.")
        names.append(name)
        taken.add(normalise_name(name))
    if layout.header_row and (blank := [n for n, heading in zip(names, layout.headings, strict=True) if not heading]):
        layout.notices.append(f"No heading was found for {count_text(len(blank), 'column')}: {', '.join(blank[:5])}.")
    return names


def _by_index(choices: Mapping[str, _T], names: list[str], headings: list[str]) -> dict[int, _T]:
    indices = {normalise_name(name): index for index, name in enumerate(names)}
    found = {}
    for column, choice in choices.items():
        index = headings.index(column) if column in headings else indices.get(normalise_name(name_from(column)))
        if index is None:
            near = close_matches(name_from(column), names)
            remedy = f"Did you mean {near[0]}?" if near else f"Its columns are {', '.join(names[:30])}."
            raise UserError(f"It has no column “{column}”. {remedy}")
        found[index] = choice
    return found


def _table(name: str, drafts: list[ColumnDraft], stored: bool) -> Table:
    """`stored` says that there may be cells of the class `StoredNumber`, which a document must not keep."""
    first = drafts[0]
    is_key = (
        first.type == "text" and all(first.cells) and len(set(map(normalise_name, first.cells))) == len(first.cells)
    )
    return Table(
        name,
        key=first.name if is_key else "",
        columns=tuple(draft.column for draft in drafts),
        rows=tuple(zip(*(map(str, draft.cells) if stored else draft.cells for draft in drafts), strict=True)),
    )
