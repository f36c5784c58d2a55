"""Parses dates as catalogues write them into spans of years, in which 1 BCE is 0. What is unclear is never guessed."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from histprob_desktop.language.astronomical_year_conversion import Years
from histprob_desktop.language.date_conventions import MAX_LENGTH, DateConventions, NamedPeriod, stated_words
from histprob_desktop.language.date_term_evaluation import LATEST_YEAR, span_of, united
from histprob_desktop.language.date_term_parser import ERAS, LONG_UNITS, UNCALIBRATED, DateSyntaxError, read_terms
from histprob_desktop.language.date_word_translation import (
    JOINTS,
    NAME,
    NUMBER,
    SEPARATORS,
    UNKNOWN,
    Words,
    normalise_spelling,
    says_undated,
    split_words,
    translate,
)
from histprob_desktop.problems import UserError

OPEN = "it is open at one end"
"""Why a date cannot be read until `DateConventions.within` is given."""
_LONGEST_CHAIN = 8
"""Of periods that are defined by other periods."""
_COLUMN_ERAS = {"CE": "ad", "BCE": "bc", "cal BP": "calbp", "AH": "ah"}
_ONWARD = {"after": True, "from": True, "before": False, "to": False}
_DOUBTFUL_MINUS = re.compile(r"-([0-9]+)-([0-9]+)")
_MASKED = re.compile(
    r"(?P<bracket>\[)?(?P<circa>(?:ca?\.?|circa) ?)?"
    r"(?:(?P<decade>[12][0-9]{2})(?P<mask>[-ux_*?]|\.(?=[]?]))|(?P<century>1[0-9]|20)(?:--|uu|xx|__|\*\*|\?\?|\.\.))"
    r" ?\??\]?\??\.?"
)
_BARE_CENTURIES = re.compile(r"(?:(?:[0-9]{1,2}|[ivx]+)(?:st|nd|rd|th|e|\.)?(?: ?[-/] ?|\??$))+")
_FIRST_PRINTED_DECADE = 145


@dataclass(frozen=True)
class UnreadableDate:
    """Holds one spelling of a date that cannot be read, with its rows and the reason."""

    spelling: str
    rows: tuple[int, ...]
    """Counted from 0."""
    message: str


def read_date(text: str, conventions: DateConventions) -> Years | None:
    """Returns the years, or None if `text` says that there is no date. Raises a `UserError` if it cannot be read."""
    years = _outcome(text, conventions, 0)
    if isinstance(years, str):
        shown = " ".join(text[:MAX_LENGTH].split())
        raise UserError(
            f"The date “{shown}” cannot be read: {years}. Rewrite it, as in “AD 117-138” or “2nd c. BC”, "
            "or add it to the named periods with its years."
        )
    return years


def unread_spellings(cells: Sequence[str], conventions: DateConventions) -> list[UnreadableDate]:
    """Returns the spellings that cannot be read, the most frequent first."""
    groups: dict[str, tuple[str, list[int]]] = {}
    unread = {cell for cell in set(cells) if isinstance(_outcome(cell, conventions, 0), str)}
    for row, cell in enumerate(cells if unread else ()):
        if cell in unread:
            groups.setdefault(normalise_spelling(cell), (cell, []))[1].append(row)
    found = []
    for cell, rows in groups.values():
        try:
            read_date(cell, conventions)
        except UserError as error:
            found.append(UnreadableDate(" ".join(cell.split()), tuple(rows), error.message))
    return sorted(found, key=lambda group: -len(group.rows))


def lacks_era(text: str) -> bool:
    """Whether `text` names a century without an era."""
    words = date_words(text)
    return ("century" in words or words[-1:] == ("c",)) and not {*ERAS} & {*words}


@lru_cache(maxsize=4096)
def date_words(text: str) -> Words:
    """Returns `text` in the words of the grammar, for a look at what it states without reading it."""
    return translate(split_words(text[:MAX_LENGTH]), ())


@lru_cache(maxsize=262_144)
def _outcome(text: str, conventions: DateConventions, depth: int) -> Years | str | None:
    """The years, or why there are none."""
    try:
        return _DateReader(conventions, depth).read(text)
    except DateSyntaxError as reason:
        return reason.message


@lru_cache(maxsize=4096)
def _read_words(spelt: Words, conventions: DateConventions, depth: int) -> Years | None:
    """Has a cache of its own, since all the days of one year come to the same words."""
    return _DateReader(conventions, depth).read_words(spelt)


@dataclass
class _DateReader:
    """Reads one date. `depth` counts the definitions of periods that led to it."""

    conventions: DateConventions
    depth: int

    def read(self, text: str) -> Years | None:
        conventions, spelling = self.conventions, normalise_spelling(text)
        # A period may be defined by its own name, as when `2nd c.` is left to mean just that.
        settled = conventions.by_spelling.get(spelling)
        if settled and normalise_spelling(settled.dates) != spelling:
            return self._period(settled)
        if len(spelling) > MAX_LENGTH:
            raise DateSyntaxError(f"it is longer than {MAX_LENGTH} characters")
        if conventions.kind == "centuries" and _BARE_CENTURIES.fullmatch(spelling):
            text = f"{text} century"
        elif conventions.kind == "modern" and not conventions.era and re.fullmatch(r"[0-9]{1,2}", spelling):
            raise DateSyntaxError("the column's other years have four digits, so it may lack its century")
        if (masked := _MASKED.fullmatch(spelling)) and (years := self._masked(masked)):
            return years
        if (signed := _DOUBTFUL_MINUS.fullmatch(spelling)) and int(signed[2]) < int(signed[1]):
            raise DateSyntaxError(f"its end could be {signed[2]} BC or AD {signed[2]}")
        return _read_words(split_words(text), conventions, self.depth)

    def read_words(self, spelt: Words) -> Years | None:
        conventions = self.conventions
        if says_undated(spelt):
            return None
        stated = stated_words(spelt)
        if (settled := conventions.by_all_words.get(stated)) and stated_words(split_words(settled.dates)) != stated:
            return self._period(settled)
        words = translate(spelt, conventions.by_name)
        if "corrected" in words:
            words = words[words.index("corrected") + 1 :]
        plain = tuple(word for word in words if word == ":" or word not in (*SEPARATORS, "doubt"))
        if len(plain) == 1 and plain[0][0] == NAME:
            return self._period(conventions.by_name[tuple(plain[0][1:].split())])
        try:
            return self._bounded(plain, None)
        except DateSyntaxError:
            if len(pieces := _pieces(words)) < 2:
                raise
            return self._together(pieces, is_list=";" in words)

    def _period(self, period: NamedPeriod) -> Years | None:
        years = self._defined(period.dates) if self.depth < _LONGEST_CHAIN else "it is defined by itself"
        if isinstance(years, str):
            cause = f"the period “{period.name}” is given as “{period.dates[:MAX_LENGTH]}”, and {years}"
            raise DateSyntaxError(years if self.depth else cause)
        return years

    def _defined(self, text: str) -> Years | str | None:
        return _outcome(text, self.conventions.general, self.depth + 1)

    def _masked(self, masked: re.Match[str]) -> Years | None:
        """Returns the years of a librarian's `154-?` or `15--`, or None if the digits are a year of their own."""
        kind, mask = self.conventions.kind, masked["mask"]
        modern = kind == "modern"
        if self.conventions.era not in ("", "CE") or (kind == "ancient" and mask in ("-", "?")):
            return None
        if mask == "?" and not modern:
            if masked["bracket"]:
                raise DateSyntaxError("it could be a doubtful year, or a decade that lacks its last digit")
            return None
        if mask == "-" and int(masked["decade"]) < _FIRST_PRINTED_DECADE and not (modern or masked["bracket"]):
            return None
        size = 10 if mask else 100
        first, margin = (
            size * int(masked["decade"] or masked["century"]),
            self.conventions.circa * bool(masked["circa"]),
        )
        return (first - margin, first + size - 1 + margin) if first < LATEST_YEAR else None

    def _together(self, pieces: list[Words], is_list: bool) -> Years:
        """Reads a date with remarks, such as `Roman (2nd c. AD)`, or a list of dates that leaves no gap."""
        dated = [piece for piece in pieces if not all(map(_is_remark, piece))]
        if not dated:
            raise DateSyntaxError("it is not one of the named periods")
        if len(dated) < len(pieces) and not any(map(_is_anchored, dated)):
            raise DateSyntaxError("it is not one of the named periods, and its remark may change the date")
        spans: list[Years] = []
        for piece in dated:
            plain = tuple(word for word in piece if word != "doubt")
            if len(dated) > 1 and len(plain) == 1 and plain[0].isdigit() and len(plain[0]) < 3:
                raise DateSyntaxError(f"{plain[0]} may not be a year")
            spans.append(self._bounded(plain, spans[-1] if spans else None))
        first, last = narrowest = min(spans, key=lambda span: span[1] - span[0])
        # A date with "circa" may overhang the span that it narrows.
        slack = self.conventions.circa * bool({"c", "circa"} & {*dated[spans.index(narrowest)]})
        if (
            first <= last
            and all(start - slack <= first and last <= end + slack for start, end in spans)
            and not is_list
        ):
            if "doubt" in dated[spans.index(narrowest)] and len(set(spans)) > 1:
                raise DateSyntaxError("its remark may change the date")
            return max(start for start, _ in spans), min(end for _, end in spans)
        if any(word[0] == NAME for piece in dated for word in piece) and not is_list:
            raise DateSyntaxError("its years do not lie within the period that it names")
        return united(spans)

    def _bounded(self, words: Words, limits: Years | None) -> Years:
        """Reads a date that may be open at one end, which `limits` or else the project's then close."""
        if words in (("ad",), ("bc",)):
            edge = (1, LATEST_YEAR) if words == ("ad",) else (-sys.maxsize, 0)
            return self._closed(edge, words == ("ad",), limits)
        if len(words) > 2 and words[-2] in ("or", "and") and words[-1] in ("after", "before"):
            return self._closed(self._edge(words[:-2]), _ONWARD[words[-1]], limits)
        shortly, words = words[:1] == ("shortly",), words[words[:1] == ("shortly",) :]
        side, rest = "".join(words[:1]), words[1:]
        if side in ("after", "from") and (ends := [at for at, word in enumerate(rest) if word in ("before", "to")]):
            start = rest[: ends[0] - (rest[ends[0] - 1] in ("and", "-", "/"))]
            return self._span((*start, "-", *rest[ends[0] + 1 :]))
        if side not in _ONWARD or (side == "from" and ("-" in rest or "turn" in rest)):
            return self._span(("shortly",) * shortly + words[side == "from" :])
        first, last = edge = self._edge(rest)
        is_year = "-" not in rest and last - first <= 1 + 2 * self.conventions.circa * bool({"c", "circa"} & {*rest})
        if side in ("after", "before") and not is_year:
            raise DateSyntaxError("it could count from either end of its span")
        if shortly:
            margin = self.conventions.circa
            return (first, last + margin) if _ONWARD[side] else (first - margin, last)
        return self._closed(edge, _ONWARD[side], limits)

    def _edge(self, words: Words) -> Years:
        with suppress(DateSyntaxError):
            if (years := self._span(words))[0] <= years[1]:
                return years
        raise DateSyntaxError("the date that it counts from is unclear")

    def _closed(self, edge: Years, onward: bool, limits: Years | None) -> Years:
        """The part of the limits that an open date allows. "After 212" includes 212, as a terminus post quem does."""
        within = self.conventions.within.strip()
        outer = limits or (self._defined(within) if self.depth < _LONGEST_CHAIN else None)
        if not isinstance(outer, tuple):
            raise DateSyntaxError(OPEN if outer is None else f"it lies within “{within}”, which cannot be read")
        first, last = max(edge[0], outer[0]), min(edge[1], outer[1])
        if first > last:
            raise DateSyntaxError(f"it counts from a year outside {'its own span' if limits else f'“{within}”'}")
        return (first, outer[1]) if onward else (outer[0], last)

    def _span(self, words: Words) -> Years:
        if "±" in words:
            return self._with_margin(words)
        turn = "turn" in words[:2]
        between = "between" in words[:2]
        words = tuple(word for at, word in enumerate(words) if at > 1 or word not in ("turn", "between", "from"))
        joints = {"to": "-", "and": "-" if between else "or"}
        words = tuple(joints.get(word, word) for word in words)
        if turn and words.count("century") == 2 and not {*words} & {*JOINTS}:
            after = words.index("century") + 1
            words = (*words[:after], "/", *words[after:])
        terms = read_terms(words, self.conventions.by_name, _COLUMN_ERAS.get(self.conventions.era, ""))
        if turn:
            if len(terms) != 2 or any(term.unit not in LONG_UNITS or term.is_part for term in terms):
                raise DateSyntaxError("a turn needs both its centuries")
            terms[0].part, terms[1].part = "late", "early"
        return span_of(terms, self.conventions, self._period)

    def _with_margin(self, words: Words) -> Years:
        at = words.index("±")
        rest = (*words[:at], *(word for word in words[at + 2 :] if word not in ("year", "decade", f"{UNKNOWN}years")))
        if "bp" in rest or not ({*rest} & {*ERAS} or self.conventions.era in _COLUMN_ERAS):
            raise DateSyntaxError(UNCALIBRATED if "bp" in rest else "without an era it may be a radiocarbon age")
        first, last = self._span(rest)
        if not (margin := "".join(words[at + 1 : at + 2])).isdigit() or last - first not in (0, 1):
            raise DateSyntaxError("only a year can have a margin, of a whole number of years")
        return first - int(margin), last + int(margin)


def _pieces(words: Words) -> list[Words]:
    """Splits a date at its commas and brackets, after the name in `Trajan AD 98-117`, and in `9th c. after 877`."""
    for at in range(len(words) - 2, 0, -1):
        if words[at] in ("after", "before") and words[at - 1] in ("century", "c", *ERAS):
            words = (*words[:at], ",", *words[at:])
    if len(words) > 1 and words[0][0] == NAME and words[1] not in (*JOINTS, "to", "and") and words[1][0] != UNKNOWN:
        words = (words[0], ",", *words[1:]) if any(map(NUMBER.fullmatch, words)) else words
    return [tuple(piece) for apart, piece in groupby(words, SEPARATORS.__contains__) if not apart]


def _is_remark(word: str) -> bool:
    return word == "doubt" or (word[0] == UNKNOWN and word[1:].isalpha())


def _is_anchored(words: Words) -> bool:
    """Whether a date has an era or a year of four digits, so that an unknown name beside it cannot make it BC."""
    return any(word in ERAS or (word.isdigit() and len(word) == 4) for word in words)
