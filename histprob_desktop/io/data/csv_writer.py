"""Writes rows as CSV, or with tabs for the clipboard."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from histprob_desktop.io.data.draw_rows import DrawTable
from histprob_desktop.task_context import TaskContext


def delimited_text(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def write_csv(path: Path, rows: Iterable[Sequence[object]], draws: DrawTable | None, control: TaskContext) -> None:
    """Writes `rows`, and under them any `draws`."""
    text = delimited_text(rows)
    with path.open("wb") as file:
        # Excel needs the mark to read Greek or accents. Scripts trip over it, so plain text goes without.
        file.write((b"" if text.isascii() else codecs.BOM_UTF8) + text.encode(errors="replace"))
        if draws:
            file.writelines(draws.text(b"", b",", b"\r\n", control))


def _escape_formula(value: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
