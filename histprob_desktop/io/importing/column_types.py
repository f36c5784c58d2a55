"""Decides what each imported column holds, and writes its cells as the project stores them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse, islice

from histprob_desktop.document.missing_codes_and_eras import missing_test
from histprob_desktop.document.model import Column, Era
from histprob_desktop.io.importing import numerals
from histprob_desktop.io.importing.options_and_preview import ColumnType, ImportOptions, ImportQuestion, StoredNumber
from histprob_desktop.language.number_formatting import count_text, is_year
from histprob_desktop.language.number_literals import literal_in
from histprob_desktop.language.parser import parsed
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.range_parser import read_pair
from histprob_desktop.language.syntax_tree import Call, Name, walk
from histprob_desktop.language.tokens import quoted
from histprob_desktop.language.unit_algebra import read_unit

_SAMPLE = 200
_BRACKETED = re.compile(r"\S\s*[(\[](?:in )?([^()\[\]]+)[)\]]$")
_YEAR = re.compile(r"(1[0-9]|20)[0-9]{2}")


@dataclass
class ColumnDraft:
    """Holds a column's cells, type and notices while it is being imported."""

    name: str
    cells: Sequence[str]
    row_numbers: Sequence[int]
    label: str = ""
    type: ColumnType = "text"
    unit: str = ""
    era: Era = ""
    missing: tuple[str, ...] = ()
    marks: set[str] = field(default_factory=set)
    """The decimal marks that its numbers show."""
    odd: list[str] = field(default_factory=list)
    """Its distinct cells, if it holds numbers, that cannot stay as they are."""
    has_ranges: bool = False
    notices: list[str] = field(default_factory=list)
    questions: list[ImportQuestion] = field(default_factory=list)

    @property
    def column(self) -> Column:
        label, era = "" if self.label == self.name else self.label, self.era if self.type == "date" else ""
        return Column(self.name, self.type, label=label, unit=self.unit, era=era, missing=self.missing)

    def row_of(self, cell: str) -> int:
        return self.row_numbers[self.cells.index(cell)]

    def note(self, concerns: Callable[[str], object], what: str, outcome: str) -> None:
        """Adds a notice about the cells that it `concerns`, if there are any."""
        rows = [row for row, cell in enumerate(self.cells) if concerns(cell)]
        if rows:
            example = f"“{self.cells[rows[0]][:40]}” in row {self.row_numbers[rows[0]]}"
            self.notices.append(f"{self.name} has {what} in {count_text(len(rows), 'row')} ({example}). {outcome}")


def infer_type(draft: ColumnDraft, chosen: ColumnType | None) -> None:
    """Sets the type: numbers if every cell is a number, a range or a mark for "missing", and otherwise text."""
    draft.type = chosen or "text"
    if chosen in ("text", "date"):
        return
    # The first cell shows most columns of text to be that, which spares the reading of the rest.
    if chosen is None and _is_word(draft, next(filter(None, draft.cells), "0")):
        _note_stray_words(draft)
        return
    distinct = dict.fromkeys(filter(None, draft.cells))
    if _read_truths(draft, distinct):
        return
    odd = list(filterfalse(numerals.PLAIN.fullmatch, distinct))
    stated = list(filterfalse(partial(_is_mark, draft) if draft.missing else numerals.MISSING.fullmatch, odd))
    words = (cell for cell in stated if numerals.as_formula(cell, ".") is None)
    known = len(distinct) - len(odd) + len(stated)
    if chosen is None and (not known or next(words, None) is not None):
        _note_stray_words(draft)
        return
    draft.type, draft.odd = "formula", odd
    draft.marks = numerals.decimal_marks(cell for cell in stated if chosen is None or numerals.as_formula(cell, "."))
    if numerals.decimal_marks(islice((c for c in distinct if "." in c and numerals.PLAIN.fullmatch(c)), 1)):
        draft.marks.add(".")


def _is_word(draft: ColumnDraft, cell: str) -> bool:
    return not (cell.lower() in numerals.TRUTH or _is_mark(draft, cell)) and numerals.as_formula(cell, ".") is None


def _is_mark(draft: ColumnDraft, cell: str) -> bool:
    """Whether `cell` is a word or sign for "missing". A code that is a number is kept, so that it can be taken back."""
    is_code = bool(draft.missing) and missing_test(draft.column)(cell) and numerals.as_formula(cell, ".") is None
    return is_code or bool(numerals.MISSING.fullmatch(cell))


def _read_truths(draft: ColumnDraft, distinct: Iterable[str]) -> bool:
    """Writes a column of TRUE and FALSE as 1 and 0, and returns whether it is one."""
    written = {"": ""}
    for cell in distinct:
        if cell.lower() not in numerals.TRUTH and not _is_mark(draft, cell):
            return False
        written[cell] = numerals.TRUTH.get(cell.lower(), "")
    if any(written.values()):
        draft.type, draft.cells = "formula", [written[cell] for cell in draft.cells]
    return draft.type == "formula"


def _note_stray_words(draft: ColumnDraft) -> None:
    sample = list(islice(filter(None, draft.cells), _SAMPLE))
    if sample and 2 * sum(numerals.as_formula(cell, ".") is not None for cell in sample) >= len(sample):
        words = {cell for cell in set(draft.cells) if cell and numerals.as_formula(cell, ".") is None}
        words = {cell for cell in words if not _is_mark(draft, cell)}
        draft.note(words.__contains__, "something other than a number", "So the whole column was read as text.")


def write_numbers(draft: ColumnDraft, options: ImportOptions, file_marks: set[str], separator: str | None) -> None:
    """Rewrites the cells as formulas that hold one number or range each."""
    if not draft.odd:
        return
    mark = next(iter(draft.marks)) if len(draft.marks) == 1 else options.decimal
    mark = mark or _decimal_mark(draft, file_marks, separator)
    missing = {cell for cell in draft.odd if _is_mark(draft, cell)}
    numbers = {cell: numerals.as_formula(cell, mark) for cell in draft.odd if cell not in missing}
    _share_thousands(draft, numbers, options.range_starts)
    draft.missing = tuple(numerals.as_formula(code, mark) or code for code in draft.missing if code not in missing)
    written = {cell: number or _quote_unless_belief(cell) for cell, number in numbers.items()}
    written |= dict.fromkeys(missing, "")
    words = {cell for cell, number in numbers.items() if number is None and written[cell] != cell}
    draft.has_ranges = any(read_pair(text) for text in numbers.values() if text and _may_be_range(text))
    if missing:
        draft.note(missing.__contains__, "a mark for “missing”", "These cells were left empty.")
    if words:
        draft.note(words.__contains__, "words", "They were kept in quotation marks, and count as no number.")
    draft.cells = [cell if isinstance(cell, StoredNumber) else written.get(cell, cell) for cell in draft.cells]


def headed_unit(draft: ColumnDraft) -> str:
    """Returns "year" for recent years under "Year", or the known unit that ends a heading such as "Wage (pence)"."""
    if draft.type != "formula":
        return ""
    if draft.name.casefold() == "year":
        return "year" * all(_YEAR.fullmatch(cell) for cell in set(draft.cells) - {"", *draft.missing})
    # A lone m may be millions, and cells such as 3s 4d state their own unit.
    if not (found := _BRACKETED.search(draft.label)) or found[1].lower() == "m" or is_year(found[1]):
        return ""
    unit, numbers = read_unit(found[1]), filter(None, map(literal_in, draft.odd))
    is_measure = not unit.loose and unit.powers and unit.powers[0][0].meanings
    return found[1] if is_measure and not any(number.suffix in PER_POUND for number in numbers) else ""


def _share_thousands(draft: ColumnDraft, numbers: dict[str, str | None], answer: str | None) -> None:
    """Writes out the start of each range such as `10-15,000` in `numbers`, or asks if that is in doubt."""
    shared = {
        cell: found for cell, text in numbers.items() if text and (found := numerals.shared_thousands(text, cell))
    }
    doubtful = [cell for cell, (_, certain) in shared.items() if not certain]
    if doubtful and answer is None:
        cell = doubtful[0]
        message = f"Where does the range “{cell}” in {draft.name}, row {draft.row_of(cell)}, start?"
        choices = (f"It is {shared[cell][0]}", "thousands"), (f"It is {numbers[cell]}", "units")
        draft.questions.append(ImportQuestion(message, "range_starts", choices))
    changed = {cell: text for cell, (text, certain) in shared.items() if certain or answer == "thousands"}
    if changed:
        outcome = f"It was read as {next(iter(changed.values()))}."
        draft.note(changed.__contains__, "a range whose ends share their thousands", outcome)
    numbers |= changed


def _may_be_range(text: str) -> bool:
    return not text.removeprefix("-").replace(".", "", 1).isdigit()


def _quote_unless_belief(cell: str) -> str:
    """A belief may stay in a column that the user declared to hold numbers. Words must never name a variable."""
    tree = parsed(cell)
    return cell if isinstance(tree, Call) and not any(isinstance(node, Name) for node in walk(tree)) else quoted(cell)


def _decimal_mark(draft: ColumnDraft, file_marks: set[str], separator: str | None) -> str:
    """Returns the decimal mark that the file's other columns show, and adds a question if they do not."""
    doubtful = {figures[-4]: cell for cell in reversed(draft.odd) if (figures := numerals.ambiguous_digits(cell))}
    if not doubtful:
        return "."
    # Programs that write decimal commas separate cells with semicolons, and the others with commas.
    usual = {",": ".", ";": ","}.get(separator or "")
    # Amounts in thousands are often round, and a program that writes decimals drops their last zeros.
    is_round = 2 * sum(cell.endswith("0") for cell in draft.odd) > len(draft.odd)
    if not draft.marks and set(doubtful) == {"."} and file_marks == {"."} and not is_round:
        return "."
    cell = doubtful.get(",") or doubtful["."]
    # A column in which every number has just three decimals is rare enough to be asked about.
    if not draft.marks and len(file_marks) == 1 and usual in (None, *file_marks) and not file_marks & set(doubtful):
        mark = next(iter(file_marks))
        digits = numerals.ambiguous_digits(cell) or cell
        outcome = f"{digits} was read as {numerals.as_formula(digits, mark)}, in keeping with the other columns."
        draft.note(cell.__eq__, "a number that can be read in two ways", outcome)
        return mark
    point, comma = (numerals.as_formula(cell, mark) for mark in ".,")
    question = ImportQuestion(
        f"“{cell}” in {draft.name}, row {draft.row_of(cell)}, could mean {point} or {comma}. "
        "Which decimal mark does this table use?",
        "decimal",
        ((f"A point: it is {point}", "."), (f"A comma: it is {comma}", ",")),
    )
    draft.questions.append(question)
    return "."
