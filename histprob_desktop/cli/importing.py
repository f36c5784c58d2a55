"""Implements `histprob import`, which reads a spreadsheet as a table and prints it or adds it to a project."""

import argparse
import sys
from pathlib import Path

from histprob_desktop.document import edits, project_files
from histprob_desktop.document.json_writer import part_json
from histprob_desktop.document.missing_codes_and_eras import ERA_LABELS
from histprob_desktop.document.model import Document, Era
from histprob_desktop.io.importing.options_and_preview import ColumnType, ImportOptions, ImportPreview, ImportQuestion
from histprob_desktop.io.importing.table_reading import preview_file
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_MARKS = {"point": ".", "comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "none": ""}


def run(options: argparse.Namespace, control: TaskContext) -> int:
    project = Path(options.into) if options.into else None
    document = project_files.load(project) if project and project.exists() else Document()
    preview = preview_file(Path(options.data), _import_options(options), document.dating, control)
    if preview.questions:
        raise UserError("\n".join(map(_with_answers, preview.questions)))
    table = preview.table
    if (free := edits.fresh_name(document, table.name)) != table.name:
        raise UserError(f"“{project}” already has something named “{table.name}”. Use another name: --name {free}")
    if project:
        project_files.save(edits.insert(document, ("tables",), table), project)
        size = f"{count_text(len(table.rows), 'row')}, {count_text(len(table.columns), 'column')}"
        print(f"Added the table {table.name} ({size}) to “{project}”.")
    else:
        print(part_json(table))
    for notice in _notices(preview):
        print(f"Note: {notice}", file=sys.stderr)
    return 0


def _import_options(options: argparse.Namespace) -> ImportOptions:
    types: dict[str, ColumnType] = {}
    types |= dict.fromkeys(options.numbers or (), "formula")
    types |= dict.fromkeys(options.text or (), "text")
    types |= dict.fromkeys(options.dates or (), "date")
    codes = [code.rpartition("=") for code in options.missing or () if code != "none"]
    everywhere = tuple(code for column, _, code in codes if not column)
    return ImportOptions(
        name=options.name,
        sheet=options.sheet,
        header_row=options.header_row,
        separator=_MARKS.get(options.separator, options.separator),
        encoding=options.encoding,
        decimal=_MARKS.get(options.decimal, options.decimal),
        types=types,
        all_ranges=options.ranges,
        all_rows=options.all_rows,
        eras=dict(map(_column_and_era, options.era or ())),
        missing={name: (*everywhere, *(code for own, _, code in codes if own == name)) for name, _, _ in codes if name},
        all_missing=everywhere,
        ask_missing="none" not in (options.missing or ()),
        totals=options.totals,
        range_starts=options.range_starts,
        merged=options.merged,
        formulas=options.formulas,
        curve=options.curve,
    )


def _column_and_era(given: str) -> tuple[str, Era]:
    column, _, era = given.rpartition("=")
    known: dict[str, Era] = {each.lower().replace(" ", ""): each for each in ERA_LABELS} | {"bc": "BCE", "ad": "CE"}
    if not column or (found := known.get(era.lower().replace(" ", ""))) is None:
        raise UserError(
            f"“--era {given}” needs a column and an era, as in --era date=BCE. The eras are {', '.join(ERA_LABELS)}."
        )
    return column, found


def _with_answers(question: ImportQuestion) -> str:
    words = {".": "point", ",": "comma"}
    flag = "--" + question.option.replace("_", "-")
    flags = question.flags or [f"{flag} {words.get(str(value), value)}" for _, value in question.choices]
    answers = (f"  {flag}  ({label})" for flag, (label, _) in zip(flags, question.choices, strict=True))
    return "\n".join((f"{question.message} Run the command again with one of:", *answers))


def _notices(preview: ImportPreview) -> list[str]:
    notices = list(preview.notices)
    if preview.range_columns:
        notices.append(
            f"There are ranges in {', '.join(preview.range_columns)}. Before a model can use them, say what their "
            "limits are: --ranges absolute or --ranges plausible."
        )
    if preview.radiocarbon and preview.options.curve is None:
        notices.append("For other samples than those from northern land, add --curve shcal20 or --curve marine20.")
    if preview.likely_dates:
        flags = " ".join(f"--dates {name}" for name in preview.likely_dates)
        notices.append(f"Some columns look like dates. To read them as such, add {flags}.")
    return notices
