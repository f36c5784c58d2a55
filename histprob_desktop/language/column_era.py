"""Judges, from a column's heading and cells, in which era its dates count when they do not say."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from histprob_desktop.language.date_conventions import ColumnKind, DateConventions
from histprob_desktop.language.date_parser import date_words, read_date
from histprob_desktop.language.date_term_parser import ERAS, LATEST_CENTURY, LONG_UNITS
from histprob_desktop.language.date_word_translation import NUMBER, UNKNOWN, Words
from histprob_desktop.problems import UserError

_HEADED = {"ad": "CE", "bc": "BCE", "calbp": "cal BP", "ah": "AH"}
_ISO_DAY = re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9]")
_FEWEST_MODERN = 5
_PLAIN = DateConventions()


class EraSigns(NamedTuple):
    """Holds what a column shows of its era."""

    bare: str = ""
    """A cell that states no era, if there is one."""
    headed: str = ""
    """The era that the heading gives."""
    doubt: str = ""
    """Why the column seems not to count in the Common Era, as a clause, where the heading does not settle it."""
    hint: str = ""
    """A weaker reason of the kind, which is worth a question when the table is imported."""
    kind: ColumnKind = ""


def era_signs(heading: str, cells: Sequence[str], pairs: Iterable[tuple[str, str]] = ()) -> EraSigns:
    """`pairs` are rows' first and last dates, where the column holds one of the two."""
    worded = {cell: words for cell in cells if _has_date(words := date_words(cell))}
    eras = [next((word for word in words if word in ERAS), "") for words in worded.values()]
    signed = [cell for cell, words in worded.items() if any(word[0] == "-" and word[1:] for word in words)]
    bare = [cell for cell, era in zip(worded, eras, strict=True) if not era and cell not in signed]
    headings = date_words(heading.replace("_", " "))
    kind = _kind(worded, "century" in headings)
    if not bare:
        return EraSigns(kind=kind)
    named = {word for word in headings if word in ERAS}
    headed = _HEADED.get(min(named), "") if len(named) == 1 else ""
    spans = [*bare, *(f"{first} to {last}" for first, last in pairs if first in bare or last in bare)]
    lengths = {span: _length(span) for span in spans}
    falling, rising = ([span for span, length in lengths.items() if length * sign > 0] for sign in (-1, 1))
    doubt = hint = ""
    if named == {"bp"}:
        doubt = "its heading says BP, which may mean calibrated years or radiocarbon ages"
    elif headed == "BCE" and signed:
        headed, doubt = "", f"its heading says BC, but it has both “{signed[0]}” and “{bare[0]}”"
    elif len(falling) > len(rising) and not (signed or headed):
        hint = f"its spans run backwards, as in “{falling[0]}”"
        doubt = hint if len(falling) > 1 else ""
    elif not (rising or signed or headed or "ad" in eras) and 2 * sum(era in ("bc", "calbp") for era in eras) >= len(
        eras
    ):
        hint = "its other dates count backwards"
    return EraSigns(min(bare, key=len), headed, doubt, hint or doubt, kind)


def is_plainly_a_date(text: str) -> bool:
    """Whether `text` is a date with an era, a century or a day, and so no mere number."""
    # "12 a" and "3 s." are more often a house and a sum of money.
    if not 4 < len(text) <= 80 or not (_ISO_DAY.fullmatch(text) or re.search(r"[^\W\d]", text)):
        return False
    words = date_words(text)
    is_century = "c" in words and any(word.endswith("th") for word in words)
    return _has_date(words) and (is_century or bool({*words} & {*ERAS, *LONG_UNITS, "season"}))


def _has_date(words: Words) -> bool:
    return any(map(NUMBER.fullmatch, words)) and not any(word[0] == UNKNOWN for word in words)


def _length(span: str) -> int:
    """Returns the years from the start of a span to its end, or 0 if it is a single date."""
    words = date_words(span)
    if (
        sum(bool(NUMBER.fullmatch(word)) for word in words) > 1
        and not {*words} & {*ERAS}
        and {*words} & {"-", "to", "/"}
    ):
        with suppress(UserError):
            first, last = read_date(" ".join(span.split()), _PLAIN) or (0, 0)
            return last - first
    return 0


def _kind(worded: dict[str, Words], headed_as_centuries: bool) -> ColumnKind:
    sure = (words for cell, words in worded.items() if "?" not in cell and not cell.rstrip("]. ").endswith("-"))
    firsts = (next((int(w) for w in words if w.isdigit() and int(w) > LATEST_CENTURY), 0) for words in sure)
    years = [year for year in firsts if year]
    if not years:
        return "centuries" if headed_as_centuries else ""
    if max(years) < 1000:
        return "ancient"
    return "modern" if sum(year >= 1000 for year in years) >= max(0.9 * len(years), _FEWEST_MODERN) else ""
