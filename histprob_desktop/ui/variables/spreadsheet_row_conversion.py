"""Converts between variables and the rows of a spreadsheet on the clipboard."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from histprob_desktop.document.model import Variable
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import is_name, name_from, tokens
from histprob_desktop.problems import UserError

MAX_ROWS = 5000
_COLUMNS = ("name", "formula", "label", "unit", "group", "rationale", "sources")
_HEADINGS = {
    heading: field
    for field, headings in {
        "name": ("name", "variable", "quantity", "parameter"),
        "formula": ("formula", "belief", "belief or formula", "value", "distribution"),
        "low": ("min", "minimum", "low", "lowest", "at least"),
        "mode": ("mode", "most likely", "most likely value", "likely", "best", "best guess", "estimate"),
        "high": ("max", "maximum", "high", "highest", "at most"),
        "label": ("label", "description"),
        "unit": ("unit", "units"),
        "group": ("group", "category"),
        "rationale": ("rationale", "note", "notes", "comment", "comments"),
        "sources": ("source", "sources", "reference", "references"),
    }.items()
    for heading in headings
}
_DEFINITION = re.compile(r"([^=(<>!\n]+?)\s*=(?!=)\s*(.+)", re.DOTALL)


def to_text(variables: Sequence[Variable]) -> str:
    rows = [
        [v.name, v.formula.removeprefix("="), v.label, v.unit, v.group, v.rationale, "\n".join(v.sources)]
        for v in variables
    ]
    return sheet_text(rows)


def sheet_text(rows: Iterable[Sequence[str]]) -> str:
    """Returns cells as the tab-separated text that a spreadsheet expects on the clipboard."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        [_escape_formula(cell) for cell in row] for row in rows
    )
    return text.getvalue()


def _escape_formula(cell: str) -> str:
    """Adds a leading space to text that a spreadsheet would run as a formula of its own."""
    return f" {cell}" if cell.startswith(("=", "+", "-", "@")) and read_number(cell) is None else cell


def parse_rows(text: str) -> list[list[str]]:
    """Returns the cells of the rows that are not blank."""
    if text.count("\n") > 4 * MAX_ROWS:
        raise _too_many_rows_error()
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True))
    except csv.Error:
        # Quotation marks that no spreadsheet wrote are part of the text.
        rows = [line.split("\t") for line in text.splitlines()]
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    if len(rows) > MAX_ROWS:
        raise _too_many_rows_error()
    return rows


def _too_many_rows_error() -> UserError:
    return UserError(f"At most {MAX_ROWS:,} rows can be pasted as variables. For data, use Model → Import a table.")


def from_cells(rows: list[list[str]]) -> list[Variable]:
    """Returns a variable for each row. Columns go by their headings, or else are name, formula, label, unit and group.

    Three numbers in place of the formula are the least, most likely and greatest values.
    """
    fields = [_HEADINGS.get(normalise_name(cell), "") for cell in rows[0]] if rows else []
    if len(rows) > 1 and sum(map(bool, fields)) >= 2 and not any(map(_is_number, rows[0])):
        if "name" not in fields:
            fields[fields.index("label") if "label" in fields else 0] = "name"
        return [_variable(_by_heading(fields, rows[0], row)) for row in rows[1:]]
    return [_variable(_by_position(row)) for row in rows]


def _by_heading(fields: list[str], headings: list[str], row: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    extras = []
    for field, heading, cell in zip(fields, headings, row, strict=False):
        if cell and field and field not in found:
            found[field] = cell
        elif cell:
            extras.append(f"{heading}: {cell}")
    return found | {"rationale": "\n".join(filter(None, [found.get("rationale", ""), *extras]))}


def _by_position(row: list[str]) -> dict[str, str]:
    if len(row) == 1 and (definition := _DEFINITION.fullmatch(row[0])):
        row = list(definition.groups())
    elif _is_number(row[0]) or (len(row) == 1 and any(t.kind in ("function", "operator") for t in tokens(row[0]))):
        row = ["", *row]
    numbers = next((count for count in (3, 2) if len(row) > count and all(map(_is_number, row[1 : count + 1]))), 1)
    values = {1: ("formula",), 2: ("low", "high"), 3: ("low", "mode", "high")}[numbers]
    return dict(zip(("name", *values, *_COLUMNS[2:]), row, strict=False))


def _is_number(cell: str) -> bool:
    return read_number(cell) is not None or re.fullmatch(r"-?\d{1,3},\d{3}", cell) is not None


def _variable(found: dict[str, str]) -> Variable:
    typed = found.get("name", "")
    name = typed if is_name(typed) else name_from(name_from(typed).strip("_")) or "variable"
    return Variable(
        name,
        _formula(found),
        label=found.get("label") or (typed if typed != name else ""),
        unit=found.get("unit", ""),
        group=found.get("group", ""),
        rationale=found.get("rationale", ""),
        sources=tuple(found.get("sources", "").splitlines()),
    )


def _formula(found: dict[str, str]) -> str:
    low, high = (_argument(found.get(field, "")) for field in ("low", "high"))
    middle = found.get("formula") or found.get("mode", "")
    if not (low or high) or (middle and not _is_number(middle)):
        return middle
    # Two ends alone may be absolute or plausible limits: as a range, they get that question put to the user.
    return f"pert({low}, {_argument(middle)}, {high})" if middle else f"{low} to {high}"


def _argument(cell: str) -> str:
    """Rewrites a cell such as "1,000,000" or "3,5", which among other arguments would be read as several."""
    number = read_number(cell)
    return literal(number, "%" if "%" in cell else "") if number is not None and re.search(r"\d[,\s]\d", cell) else cell
