"""Checks the size of an export against its format's limits. It is quick to import, for the window."""

from histprob_desktop.problems import UserError

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
MOST_VALUES = 2_000_000_000
"""Some 40 GB of text."""


def check_size(rows: int, columns: int, *, excel: bool) -> None:
    """Raises `UserError` if the format cannot hold the table. `rows` do not count the heading."""
    if excel and rows >= EXCEL_ROWS:
        raise UserError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows, and this would need {rows + 1:,} with its heading. Export as "
            "CSV, export the summaries alone, or run fewer scenarios."
        )
    if excel and columns > EXCEL_COLUMNS:
        raise UserError(
            f"An Excel sheet holds {EXCEL_COLUMNS:,} columns, and this would need {columns:,}: one for each year or "
            "row of each variable. Export as CSV, or export the summaries alone."
        )
    if rows * columns > MOST_VALUES:
        raise UserError(
            f"{rows:,} scenarios of {columns:,} values are more than the {MOST_VALUES:,} numbers that can be "
            "exported. Export the summaries alone, or run fewer scenarios."
        )
