"""Finds the rows of headings in a grid, and makes one heading for each column out of several rows."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

from histprob_desktop.io.importing.numerals import MISSING
from histprob_desktop.io.importing.options_and_preview import Row

Line = tuple[int, Row]
"""A row with its number in the file."""

NUMERIC = re.compile(r"[-−+]?[.,]?[0-9][-–0-9.,\s]*%?")
REMARK = re.compile(r"[#*]|```|\w+( \w+)?: ")
SAMPLE_ROWS = 60
_LONGEST_PREAMBLE = 2000
_MOST_HEADING_ROWS = 5


def filled(row: Row) -> int:
    return len(row) - row.count("")


def has_number(row: Row) -> bool:
    return any(map(NUMERIC.fullmatch, row))


def header_row(lines: list[Line]) -> int:
    """Returns the number of the row that names the columns."""
    sample = _after_preamble(lines[: _LONGEST_PREAMBLE + SAMPLE_ROWS])[:SAMPLE_ROWS]
    lengths = Counter(len(row) for _, row in sample)
    usual = max(lengths, key=lambda length: (lengths[length], length))
    sample = [(number, row) for number, row in sample if len(row) == usual or not row[0].startswith("#")]
    width = max(filled(row) for _, row in sample if len(row) <= usual)
    if width == 1:
        return _header_of_one_column(sample)
    full = next(index for index, (_, row) in enumerate(sample) if filled(row) >= width)
    # A title fills a cell or two, while headings may leave a few blank, such as the corner.
    wide = [(n, row) for n, row in sample[: full + 1] if 2 * (filled(row) + (width == 2 and not row[0])) > width]
    wordy = [(number, row) for number, row in wide if not has_number(row)]
    if not wordy:
        return wide[0][0]
    if any(has_number(row) for _, row in sample[full:]):
        return max(wordy, key=lambda line: filled(line[1]) + (not line[1][0]))[0]
    return next((number for number, row in wordy if len(row) >= usual), wordy[0][0])


def _after_preamble(lines: list[Line]) -> list[Line]:
    """Skips the opening remarks, or lines with fewer cells than the table, but for the last, which may be headings."""
    shapes = Counter((len(row), filled(row) > 1) for _, row in lines[-3:])
    (usual, several), agreeing = shapes.most_common(1)[0]

    def is_preamble(row: Row) -> bool:
        return bool(re.match(r"#(?![0-9])", row[0])) or (
            several and agreeing > 1 and (len(row) != usual or filled(row) < 2)
        )

    start = next((at for at, (_, row) in enumerate(lines) if not is_preamble(row)), 0)
    return lines[start - 1 :] if start > 10 else lines


def _header_of_one_column(sample: list[Line]) -> int:
    """Returns the first row that is no remark, unless a gap sets a title apart from the headings."""
    words = next((index for index, (_, row) in enumerate(sample) if has_number(row)), len(sample))
    gaps = [later for (earlier, _), (later, _) in pairwise(sample[: min(words, 4)]) if later > earlier + 1]
    if gaps and words < len(sample):
        return gaps[0]
    return next((number for number, row in sample[:words] if not REMARK.match("".join(row))), sample[0][0])


def further_headings(rows: list[Row]) -> int:
    """Returns how many of the first rows under the headings give units or further headings."""
    count = next((at for at, row in enumerate(rows) if has_number(row)), 0)
    if count > _MOST_HEADING_ROWS:
        return 0
    return next((at for at in range(count) if not _heads_numbers(rows[at], rows[count:SAMPLE_ROWS])), count)


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether `row` has words above two or more columns of numbers, or above one with no record's name beside them."""
    if all(cell in ("", "-") or cell[0] + cell[-1] in ("()", "[]") for cell in row):
        return len(row) > 1 or row != ("-",)
    words = {
        at: top
        for at, (top, *cells) in enumerate(zip(row, *below, strict=False))
        if top and not MISSING.fullmatch(top) and _are_numbers(cells)
    }
    # A record may hold "c. 200" or "12 m" where others hold numbers, but units may hold "100 litres" too.
    plain = {at: word for at, word in words.items() if not re.search(r"(?<![a-z])[0-9]", word)}
    nameless = not row[0] or 0 in plain or bool(re.match(r"(?i)units?\b", row[0]))
    if nameless and (plain or any(len(re.findall(r"[^\W\d]", word)) > 3 for word in words.values())):
        return len(row) > 1 and (not row[0] or len(words) > 1 or 0 not in plain)
    return len(below) > 1 and len(plain) == len(words) and (len(plain) > 1 or any(w[0] in "([" for w in plain.values()))


def _are_numbers(cells: list[str]) -> bool:
    stated = [cell for cell in cells if cell and not MISSING.fullmatch(cell)]
    return bool(stated) and all(map(NUMERIC.fullmatch, stated))


def groups_columns(above: Row, headings: Row) -> bool:
    """Whether the row just above the headings completes them, as "Wheat" does above "min" and "max"."""
    counts = Counter(headings)
    unclear = [at for at, heading in enumerate(headings) if counts[heading] > 1 or not heading]
    return filled(above) > 1 and any(at < len(above) and above[at] for at in unclear)


def merged_headings(rows: list[Row], main: int) -> tuple[list[str], list[str]]:
    """Returns a short heading and a full one for each column. The short is from row `main`, where that is distinct."""
    stacks = [[" ".join(cell.split()) for cell in stack] for stack in zip_longest(*rows, fillvalue="")]
    # A heading that spans columns is stored in the first of them.
    for left, stack in pairwise(stacks):
        for level, cell in enumerate(stack[:-1]):
            if not cell and any(left[level + 1 :]) and any(stack[level + 1 :]) and stack[:level] == left[:level]:
                stack[level] = left[level]
    counts = Counter(stack[main] for stack in stacks)
    full = [list(dict.fromkeys(filter(None, stack))) for stack in stacks]
    pairs = Counter(tuple(words[:2]) for words in full)
    short = [
        stack[main]
        if stack[main] and counts[stack[main]] == 1
        else " ".join(words[: 2 if pairs[*words[:2],] == 1 else None])
        for stack, words in zip(stacks, full, strict=True)
    ]
    return short, [", ".join(words) for words in full]
