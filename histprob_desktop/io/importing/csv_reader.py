"""Reads CSV and other delimited text into a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from histprob_desktop.io.importing.headings import has_number
from histprob_desktop.io.importing.options_and_preview import ENCODINGS, ImportOptions, RawGrid, Row
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

# Among the single-byte encodings a few accents are too little to go on, so the others are only used when chosen.
_LIKELY_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_REMARKS = re.compile(r"/\*.*?\*/[^\r\n]*\r?\n|(?:(?:#(?![0-9])[^\r\n]*)?\r?\n)*#(?![0-9])[^\r\n]*\r?\n", re.DOTALL)
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")
_NUMBER_WITH_COMMA = re.compile(r"[-−]?[0-9. ]+(?:,[0-9]+)+(?:\.[0-9]+)?%?")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 200_000
_ROWS_PER_CHECK = 5_000


def read_delimited(content: bytes, options: ImportOptions, control: TaskContext) -> RawGrid:
    text, encoding = _decode(content, options.encoding)
    if "\0" in text:
        raise UserError("It is not a table of text. Save it from your spreadsheet as XLSX or as CSV UTF-8.")
    if re.match(r"\s*(?:<(?:\?xml|!doctype|html|table)|\{\s*\"|\{\\rtf|%PDF)", text, re.IGNORECASE):
        raise UserError("It is a web page or a document, not a table. Open it in a spreadsheet and save it as XLSX.")
    notices = []
    if options.encoding is None and not encoding.startswith("utf") and (word := _first_accented(text)):
        notices.append(
            f"The text was read as {ENCODINGS[encoding]}, which gives words such as “{word}”. "
            "If that looks wrong, choose another encoding."
        )
    separator = options.separator
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1] if separator is None else separator
    # Remarks are prose, in which commas and quotation marks mean nothing.
    opening = _REMARKS.match(text)
    remarks = opening[0].splitlines() if opening and opening.end() < len(text.rstrip()) else []
    rest = text[opening.end() :] if opening and remarks else text
    if separator is None:
        separator = _likeliest_separator(rest[:_SAMPLE_CHARACTERS])
    rows: list[Row] = [(remark.strip(),) for remark in remarks]
    # The last may be the headings.
    if remarks and separator and remarks[-1].count('"') % 2 == 0:
        rows[-1] = tuple(map(str.strip, next(_reader(remarks[-1], separator, strict=False), [""])))
    rows += split_rows(rest, separator, control, len(rows))
    return RawGrid(rows=rows, separator=separator, encoding=encoding, notices=tuple(notices))


def split_rows(text: str, separator: str, control: TaskContext, rows_before: int = 0) -> list[Row]:
    """Returns the cells without their outer spaces. An empty `separator` gives one column."""
    if len(separator) > 1 or separator in ('"', "\r", "\n"):
        raise UserError(f"“{separator}” cannot separate columns. Choose one character, such as ; or a tab.")
    rows: list[Row] = []
    try:
        for row in _reader(text.replace("\r\r\n", "\n").rstrip("\x1a"), separator, strict=True):
            rows.append(tuple(map(str.strip, row)))
            if not len(rows) % _ROWS_PER_CHECK:
                control.check()
    except csv.Error:
        raise UserError(
            f"Row {rows_before + len(rows) + 1} has a quotation mark that is never closed, text after a closing one, "
            "or a cell of over 131,072 characters. Mend that row, or open the file in a spreadsheet and save it "
            "as XLSX."
        ) from None
    return rows


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True, strict=strict)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    remedy = "Choose another encoding, or save the file as CSV UTF-8."
    if encoding is None:
        # Here, so that it loads on the worker and not when the Tables tab opens.
        from charset_normalizer import from_bytes

        # The first encoding that fits is wanted. Given a longer sample, the library takes epigraphic brackets and minus
        # signs for "mess", and may prefer a wrong one.
        match = from_bytes(content, steps=1, chunk_size=1, threshold=1e9, cp_isolation=_LIKELY_ENCODINGS).best()
        if match is None:
            raise UserError(f"It is not text in Unicode or the Western European encoding. {remedy}")
        return str(match).lstrip("\ufeff"), match.encoding
    try:
        return content.decode(encoding).lstrip("\ufeff"), encoding
    except (LookupError, UnicodeError):
        raise UserError(f"It is not text in the encoding “{ENCODINGS.get(encoding, encoding)}”. {remedy}") from None


def _first_accented(text: str) -> str | None:
    letter = re.search(r"[^\x00-\x7f]", text)
    word = letter and _ACCENTED_WORD.search(text, max(0, letter.start() - 20))
    return word[0] if word else None


def _likeliest_separator(sample: str) -> str:
    """Returns the separator that splits the most rows into the same number of cells."""
    scores = {separator: _regular_rows(sample, separator) for separator in "\t;,|"}
    best = max(scores, key=lambda separator: scores[separator])
    # A long preamble may have more lines with commas than the table has rows.
    ending = sample.rstrip().splitlines()[: -1 if len(sample) == _SAMPLE_CHARACTERS else None][-3:]
    if len(ending) == 3 and not any(best in line for line in ending if scores[best]):
        for separator in scores:
            if len({line.count(separator) for line in ending}) == 1 and _is_record(
                tuple(ending[-1].split(separator)), separator
            ):
                return separator
    return best if scores[best] else ""


def _is_record(cells: Row, separator: str) -> bool:
    is_one_number = separator == "," and _NUMBER_WITH_COMMA.fullmatch(",".join(cells))
    return len(cells) > 1 and not is_one_number and has_number(cells)


def _regular_rows(sample: str, separator: str) -> int:
    rows: list[list[str]] = []
    # With the wrong separator, a stray quotation mark may swallow the rest.
    with suppress(csv.Error):
        rows.extend(islice((row for row in _reader(sample, separator, strict=False) if row), _SAMPLE_ROWS))
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    first = rows.index(split[0])
    if first and separator == "," and all(_NUMBER_WITH_COMMA.fullmatch(",".join(row)) for row in split):
        return 0
    if first and (len(split) == 1 or 2 * len(split) <= len(rows) - first):
        return 0
    return Counter(map(len, split)).most_common(1)[0][1]
