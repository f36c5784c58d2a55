"""Spots numbers that probably stand for a missing value, such as -999, or 0 as both a first and a last year."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from histprob_desktop.document.missing_codes_and_eras import END_HEADING, START_HEADING, without_codes
from histprob_desktop.io.importing.column_types import ColumnDraft
from histprob_desktop.io.importing.options_and_preview import ImportOptions, ImportQuestion
from histprob_desktop.language.number_formatting import count_text, list_text
from histprob_desktop.language.number_literals import read_number

_FIRST_LOOK = 200
_NINES = re.compile(r"-?(?:9+(?:\.9*0*)?|0?\.99+0*)|-1(?:\.0+)?|-(?:8{3,}|7{3,})")
_YEARS = re.compile(r"dat|year|jahr|ann|start|post|tpq|before", re.IGNORECASE)
_FAR = 3
"""How many times larger than any other value a run of nines must be to stand out."""


def settle_codes(drafts: list[ColumnDraft], settled: set[str], options: ImportOptions) -> list[ImportQuestion]:
    """Returns a question for each set of likely codes in the columns that are not `settled`."""
    usable = [draft for draft in drafts if draft.type != "text"]
    suspects = {
        draft.name: _likely_codes(without_codes(draft.column, draft.cells), draft.type == "date") for draft in usable
    }
    for first, last in pairwise(usable):
        are_ends = START_HEADING.search(first.name) and END_HEADING.search(last.name)
        if not (are_ends and (first.type == "date" or _YEARS.search(first.name))):
            continue
        if "0" in first.missing and "0" in last.missing:
            first.cells, last.cells = _with_real_zeros_named(first.cells, last.cells)
        elif ("0", "0") in zip(first.cells, last.cells, strict=True):
            suspects |= {each.name: list(dict.fromkeys([*suspects[each.name], "0"])) for each in (first, last)}
    groups: dict[tuple[str, ...], list[ColumnDraft]] = {}
    for draft in usable:
        if suspects[draft.name] and draft.name not in settled and options.ask_missing:
            groups.setdefault(tuple(sorted(suspects[draft.name])), []).append(draft)
    return [_question(codes, group, options) for codes, group in groups.items()]


def _question(codes: tuple[str, ...], drafts: list[ColumnDraft], options: ImportOptions) -> ImportQuestion:
    names = [draft.name for draft in drafts]
    listed = list_text(names[:3] + [f"{len(names) - 3} more columns"] * (len(names) > 3))
    cells = count_text(sum(draft.cells.count(code) for draft in drafts for code in codes), "cell")
    message = (
        f"{list_text(codes)} in {listed} ({cells}, the first in row {drafts[0].row_of(codes[0])}) "
        f"{'look like codes' if len(codes) > 1 else 'looks like a code'} for a missing value."
    )
    as_codes, as_values = (
        {**options.missing, **{draft.name: (*draft.missing, *added) for draft in drafts}} for added in (codes, ())
    )
    flags = " ".join(f"--missing {name}={code}" for name in names for code in codes)
    choices = ("Count as empty", as_codes), ("No: a real value", as_values)
    return ImportQuestion(message, "missing", choices, (flags, "--missing none"))


def _likely_codes(cells: Sequence[str], is_date: bool) -> list[str]:
    """Returns the cells of a column that stand apart from its other numbers and look like codes."""
    counts = Counter(cells)
    suspects = [cell for cell in counts if cell[:1] in "-9" and _NINES.fullmatch(cell)]
    # A 99 among longer whole numbers is a value, which spares most columns the reading of their cells.
    longest = max(map(len, filter(str.isdigit, counts)), default=0) if suspects else 0
    suspects = [cell for cell in suspects if cell[0] == "-" or len(cell.partition(".")[0]) >= max(longest, 2)]
    suspects += ["0"] * (is_date and "0" in counts)
    if not suspects:
        return []
    numbers = (number for cell in counts if cell not in suspects and (number := read_number(cell)) is not None)
    others = list(islice(numbers, _FIRST_LOOK))
    # Nor is a positive number a code if it lies among the first few others, unless it is a year.
    if not others or (not is_date and all(max(min(others), 0) < float(cell) < max(others) for cell in suspects)):
        return []
    others += numbers
    low, high = min(others), max(others)

    def stands_out(cell: str) -> bool:
        value, digits = float(cell), len(re.findall("[789]", cell))
        if value == 0:
            return min(map(abs, others)) > 200
        if digits < 2 or (digits == 2 and abs(value) > 1 and (value > 0 or is_date)):
            # -1, -9 and 99 are often real.
            apart = (low >= 0 and not is_date) or low > 200 if value < 0 else digits == 2 and value > _FAR * high > 0
            return counts[cell] > 1 and len(others) > 2 and apart
        if value < 0 <= low:
            return True
        far = abs(value) > _FAR * max(abs(low), abs(high)) or (is_date and abs(value) >= 9999 and low > -9000)
        return far or (digits > 2 and counts[cell] > 1 and not low <= value <= high)

    return list(filter(stands_out, suspects))


def _with_real_zeros_named(firsts: Sequence[str], lasts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Writes the 0 of "-100 to 0" or "0 to 50" as 1 BCE, so that it stays a year when 0 becomes a code."""
    named: tuple[list[str], list[str]] = [], []
    for first, last in zip(firsts, lasts, strict=True):
        named[0].append("1 BCE" if first == "0" and 0 < (read_number(last) or 0) <= 500 else first)
        named[1].append("1 BCE" if last == "0" and -500 <= (read_number(first) or 0) < 0 else last)
    return named
