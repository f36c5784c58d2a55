"""Reads from an XLSX sheet what python-calamine leaves out: number formats, formulas without results, stray cells."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from histprob_desktop.language.date_parser import date_words
from histprob_desktop.language.date_term_parser import ERAS
from histprob_desktop.language.number_formatting import column_letters
from histprob_desktop.task_context import TaskContext

Position = tuple[int, int]
"""A row and a column, counted from 0."""

_BUILT_IN = {14: "m/d/y", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "m/d/y h:mm"}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+[0-9]+)"')
_NEEDS_A_LOOK = (b"</f>", b":f>", b"superscript")
_SCALES = ("%", "k", "K", "M", "bn", "thousand", "million", "billion")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass
class SheetDetails:
    """Holds what a sheet's values alone do not tell."""

    shown: dict[Position, str] = field(default_factory=dict)
    """The text of each cell whose format is a part of its meaning: `50 BC`, `250¹`, or a day before 1900."""
    converted: dict[Position, str] = field(default_factory=dict)
    """The days that are formatted as Excel does when it takes `3-11` or `1-50` for a day, each as it is shown."""
    uncalculated: list[Position] = field(default_factory=list)
    has_merges: bool = False
    cells: int = 0
    """The number that hold something; 0 if the sheet was too plain to need counting."""
    lowest: Position = (0, 0)
    rightmost: Position = (0, 0)


class XlsxDetails:
    """Finds the details of each sheet in one workbook."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        book = self._root("xl/workbook.xml")
        paths = {
            link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")
            for link in self._root("xl/_rels/workbook.xml.rels")
        }
        self._sheets = {
            sheet.get("name"): paths.get(next((value for key, value in sheet.items() if key.endswith("}id")), ""))
            for sheet in book.iterfind(".//{*}sheet")
        }
        settings = {key: value in ("1", "true") for part in book for key, value in part.items()}
        self._epoch = np.datetime64("1904-01-01" if settings.get("date1904") else "1899-12-30")
        self._never_calculated = settings.get("fullCalcOnLoad", False)
        styles = self._root("xl/styles.xml")
        codes = _BUILT_IN | {
            int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
        }
        formats = (codes.get(int(style.get("numFmtId", 0)), "") for style in styles.iterfind("{*}cellXfs/*"))
        self._formats = {str(at): code for at, code in enumerate(formats) if _is_day(code) or any(_suffixes(code))}
        self._footnoted: dict[str, str] = {}
        """By their index, the shared strings in which a footnote mark follows a number."""
        if "xl/sharedStrings.xml" in archive.namelist() and b"superscript" in archive.read("xl/sharedStrings.xml"):
            strings = enumerate(self._root("xl/sharedStrings.xml"))
            self._footnoted = {str(at): text for at, string in strings if (text := _with_footnote_mark(string))}

    def of_sheet(self, name: str, control: TaskContext) -> SheetDetails:
        details, content = SheetDetails(), self._archive.read(self._sheets[name] or "")
        details.has_merges = b"mergeCell" in content
        corner = _DIMENSION.search(content, 0, 2000)
        height, width = _position(corner[1].decode()) if corner else (len(content), 1)
        if (
            (height + 1) * (width + 1) < len(content)
            and not (self._formats or self._footnoted)
            and not any(end in content for end in _NEEDS_A_LOOK)
        ):
            return details
        zeros, results = [], 0
        for position, cell in _cells(content, control):
            value, kind = cell.findtext("{*}v"), cell.get("t", "n")
            details.cells += 1
            details.lowest = position
            if position[1] > details.rightmost[1]:
                details.rightmost = position
            if cell.find("{*}f") is not None:
                if value is None or (not value and kind != "str"):
                    details.uncalculated.append(position)
                elif value == "0":
                    zeros.append(position)
                else:
                    results += 1
            if value and kind == "n" and (code := self._formats.get(cell.get("s", "0"))):
                self._add_shown(details, position, float(value), code)
            elif (
                text := self._footnoted.get(value or "")
                if kind == "s"
                else kind == "inlineStr" and _with_footnote_mark(cell)
            ):
                details.shown[position] = text
        # A program that cannot calculate stores 0 for every formula, and asks the spreadsheet to work them out.
        if self._never_calculated and not results:
            details.uncalculated = sorted(details.uncalculated + zeros)
        return details

    def _add_shown(self, details: SheetDetails, position: Position, value: float, code: str) -> None:
        if not _is_day(code):
            if suffix := _suffixes(code)[value < 0]:
                is_signed = ";" not in code or suffix in _SCALES
                details.shown[position] = f"{value if is_signed else abs(value):.15g} {suffix}"
        elif abs(value) < 2.9e6:
            day = self._epoch + int(value // 1)
            year = int(day.astype("datetime64[Y]").astype(int)) + 1970
            if value < 1 and value // 1:
                details.shown[position] = str(day) if year > 0 else f"{1 - year} BCE"
            elif code in (_BUILT_IN[16], _BUILT_IN[17]) and value > 0:
                shown = date.fromisoformat(str(day))
                details.converted[position] = f"{shown.day}-{shown:%b}" if code[0] == "d" else f"{shown:%b-%y}"

    def _root(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(path) if path in self._archive.namelist() else "<none/>")


def cell_name(position: Position) -> str:
    """Returns a cell's name in a spreadsheet, such as AB12."""
    return f"{column_letters(position[1])}{position[0] + 1}"


def _position(name: str) -> Position:
    letters = name.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name[len(letters) :]) - 1, column - 1


def _cells(content: bytes, control: TaskContext) -> Iterator[tuple[Position, ElementTree.Element]]:
    """Yields the cells that hold something. A row or cell that gives no position follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if element.tag.endswith("}row"):
            control.check()
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _position(name)[1] if (name := cell.get("r")) else column + 1
                if len(cell):
                    yield (row, column), cell
            element.clear()


def _is_day(code: str) -> bool:
    return bool(re.search("[dy]", re.sub(r"\[.*?\]", "", _LITERAL.sub("", code)), re.IGNORECASE))


def _with_footnote_mark(string: ElementTree.Element) -> str:
    """Returns rich text in which raised digits follow a number, with those as ¹ and ², or else nothing."""
    text = "".join(
        run.findtext("{*}t", "").translate(
            _RAISED if run.find(".//{*}vertAlign[@val='superscript']") is not None else {}
        )
        for run in string.iterfind(".//{*}r")
    )
    return text.strip() if re.search("[0-9] ?[⁰¹²³⁴-⁹]", text) else ""


def _suffixes(code: str) -> list[str]:
    """Returns the era or scale that a number format writes beside a positive and beside a negative number."""
    # After a last comma or a bare %, the format scales the number itself, and the stored value is already the whole.
    scales = () if re.search(r"%|,(?![0#?])", _LITERAL.sub("", code)) else _SCALES
    texts = ["".join(map("".join, _LITERAL.findall(part))).strip() for part in code.split(";")]
    both = texts[0], texts[len(texts) > 1]
    return [text if text in scales or (text and {*date_words(text)} & {*ERAS}) else "" for text in both]
