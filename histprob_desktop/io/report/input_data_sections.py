"""Writes the report's sections on axes, tables, conventions for dates, and notices."""

from collections.abc import Iterator

from histprob_desktop.analysis.elicitation.belief_broadcast_axes import draws_text
from histprob_desktop.document.display_names import merged_notices
from histprob_desktop.document.missing_codes_and_eras import column_era_signs, missing_test
from histprob_desktop.document.model import Column, Table
from histprob_desktop.document.period_presets import periods_in_use
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.io.report.block_collector import ReportBuilder, sentence
from histprob_desktop.io.report.block_types import Paragraph, TableData, TextRun
from histprob_desktop.language.number_formatting import count_text, level_text
from histprob_desktop.language.parser import read_number

MOST_ROWS = 150
"""A longer table is shown by its beginning."""
_OPENING_ROWS = 20
_LETTERS_ACROSS = 100


def add_tables(draft: ReportBuilder) -> None:
    document = draft.stated
    if not (document.axes or document.tables):
        return
    draft.section(" and ".join(["axes"] * bool(document.axes) + ["tables"] * bool(document.tables)).capitalize())
    for axis in document.axes:
        size = count_text(len(draft.plan.dimensions[axis.name]), "position")
        label = f" ({axis.label})" if axis.label else ""
        extent = f"{label} runs from {axis.first} to {axis.last} in steps of {axis.step}: {size}."
        draft.add(Paragraph("The axis ", TextRun(axis.name, "code"), extent))
    for table in document.tables:
        _add_table(draft, table)
    if any(column.type == "date" for table in document.tables for column in table.columns):
        _add_dating(draft)


def _add_table(draft: ReportBuilder, table: Table) -> None:
    title = draft.called(table.name)
    draft.subsection(title)
    draft.add(Paragraph("In formulas this table is ", TextRun(table.name, "code"), ".", role="note"))
    draft.add(*draft.rationale(table, title))
    for at, column in enumerate(table.columns):
        name = f"{table.name}.{column.name}"
        if reading := _reading(table, at):
            draft.add(Paragraph(f"{draft.called(name)}: {reading}"))
        if drawn := _draws(draft, table, name):
            draft.add(Paragraph(f"{draft.called(name)}: {drawn}"))
        draft.add(*draft.titled_rationale(column, draft.called(name)))
    rows = table.rows if len(table.rows) <= MOST_ROWS else table.rows[:_OPENING_ROWS]
    note = f"The first {len(rows)} of {len(table.rows):,} rows. The project file holds all." * (rows != table.rows)
    cells = [[row[at] for row in rows] for at in range(len(table.columns))]
    columns = [(_heading(each), _kind(each, own), own) for each, own in zip(table.columns, cells, strict=True)]
    key = key_index(table)
    first = ("Row", "t", [str(at + 1) for at in range(len(rows))]) if key is None else columns.pop(key)
    for number, part in enumerate(_column_groups(first, columns)):
        headings, kinds, contents = zip(*part, strict=True)
        grid = TableData(headings, list(zip(*contents, strict=True)), "".join(kinds), note)
        draft.table(f"{title}: {'further columns' if number else count_text(len(table.rows), 'row')}", grid)


_Column = tuple[str, str, list[str]]


def _column_groups(first: _Column, others: list[_Column]) -> Iterator[list[_Column]]:
    """Yields the columns in groups that fit the page, each led by `first`."""

    def letters(column: _Column) -> int:
        return 4 + min(max(map(len, [*column[0].split(), *column[2]]), default=0), 26)

    part = [first]
    for column in others:
        if len(part) > 1 and sum(map(letters, [*part, column])) > _LETTERS_ACROSS:
            yield part
            part = [first]
        part.append(column)
    yield part


def _reading(table: Table, at: int) -> str:
    """Says in which era a column counts and which of its cells count as empty, where that is not plain."""
    column, said = table.columns[at], []
    era = (column.era or column_era_signs(table, at).headed) if column.type == "date" else ""
    if era not in ("", "CE"):
        said.append(f"a date without an era is read as {era}")
    if column.missing:
        cells = count_text(sum(map(missing_test(column), (row[at] for row in table.rows))), "cell")
        said.append(f"{' or '.join(column.missing)} stands for a missing value, in {cells}")
    return "; ".join(said) + "." * bool(said)


def _heading(column: Column) -> str:
    about = ", ".join(filter(None, (column.label, column.unit)))
    return f"{column.name} ({about})" if about else column.name


def _kind(column: Column, cells: list[str]) -> str:
    if column.type != "formula":
        return "t"
    return "n" if all(read_number(cell) is not None for cell in cells if cell.strip()) else "f"


def _draws(draft: ReportBuilder, table: Table, name: str) -> str:
    beliefs = [belief for belief in draft.plan.beliefs if belief.owner == name]
    if not beliefs:
        return ""
    fresh = {axis.name: axis for belief in beliefs for axis in belief.each if axis.name != table.name}
    again = f" {sentence(draws_text(tuple(fresh.values()), tuple(fresh)))}" if fresh else ""
    return f"each belief in this column has its own draw, row by row.{again}"


def _add_dating(draft: ReportBuilder) -> None:
    dating = draft.document.dating
    draft.subsection("How dates are read")
    early, middle, late = (" to ".join(map(level_text, part)) for part in (dating.early, dating.middle, dating.late))
    draft.say(
        "A date is a span of years in which both ends count; there is no year 0. “Early” is the part of a span from "
        f"{early}, “middle” from {middle} and “late” from {late}. “Circa” adds "
        f"{count_text(dating.circa, 'year')} at each end."
    )
    if dating.within:
        draft.say(f"A date that is open at one end, such as “after” a year, runs to the limit of {dating.within}.")
    if periods := periods_in_use(draft.document):
        rows = [[period.name, period.dates or "undated", period.year_one] for period in periods]
        grid = TableData(["Written", "Read as", "Regnal years from"], rows, "ttt")
        draft.table("Named periods and settled spellings", grid.without_empty_columns(2))
        for period in periods:
            draft.add(*draft.titled_rationale(period, period.name))


def add_notices(draft: ReportBuilder) -> None:
    if draft.run.problems:
        draft.section("Rows left out, and other notices")
    for notice in merged_notices(draft.run.problems, draft.called):
        draft.add(Paragraph(TextRun(notice.where, "italic"), f": {notice.message}", role="item"))
