"""Parses the terms of a date (a year, a century, a part of one), and fills in what each leaves to its neighbours."""

from collections.abc import Container
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from histprob_desktop.language.astronomical_year_conversion import FALLING
from histprob_desktop.language.date_word_translation import JOINTS, NAME, NUMBER, PARTS, UNKNOWN, Words
from histprob_desktop.language.range_parser import written_out
from histprob_desktop.problems import UserError

LATEST_CENTURY = 21
ERAS = ("ad", "bc", "calbp", "bp", "ah", "auc", "olympiad")
LONG_UNITS = ("century", "millennium")
UNCALIBRATED = "a radiocarbon age is no calendar date, and needs a column of its own; write cal BP if it is calibrated"

_DIVISIONS = {"half": 2, "halfway": 2, "third": 3, "quarter": 4, "tenth": 10}
_ORDINAL_DIVISIONS = {"2th": 2, "3th": 3, "4th": 4}
_NEAR = 3
"""How far apart two numbers may be for `340/38 BC` to be an abbreviation."""
_QUARTER = 25
_UNCLEAR = "it is not a year, a century or a span of them"
_SEASON = 13
_LAST_DUAL_MONTH = 3


class DateSyntaxError(UserError):
    """Says why a date cannot be read, in a clause that follows its quoted text."""


@dataclass
class DateTerm:
    """Holds one end of a span of dates: a year, decade, century, millennium or named period, with its qualifiers."""

    joint: str
    """What joins it to the term before: "-", "/" or "or"; "" for the first."""
    circa: bool = False
    circa_leads: bool = False
    part: str = ""
    """early, middle or late."""
    fraction: tuple[int, int] | None = None
    """(3, 4) for the third quarter."""
    name: str = ""
    figures: str = ""
    """With a name, the regnal year."""
    ending: str = ""
    """As in `date_words.NUMBER`."""
    unit: str = ""
    """year, decade, century or millennium; "ordinal" until a neighbour says of what."""
    unit_leads: bool = False
    era: str = ""
    era_leads: bool = False
    in_full: bool = False
    """Whether it repeats the era, and so is no abbreviation: `AD 100 - AD 50`."""
    month: int = 0
    has_day: bool = False
    year_leads: bool = False
    """As in `1850 March 12`."""

    @property
    def number(self) -> int:
        if "." in self.figures:
            raise DateSyntaxError(f"{self.figures} is not a whole year")
        return int(self.figures)

    @property
    def is_part(self) -> bool:
        return bool(self.part or self.fraction)


def read_terms(words: Words, names: Container[Words], era: str) -> list[DateTerm]:
    """Returns the terms that joints separate, each complete. `era` is for a date that states none."""
    starts = [0, *(at + 1 for at, word in enumerate(words) if word in JOINTS)]
    terms = [
        _term(list(words[start : end - 1]), words[start - 1] if start else "")
        for start, end in pairwise([*starts, len(words) + 1])
    ]
    if any(term.era == "bp" for term in terms) and era != "calbp":
        raise DateSyntaxError(UNCALIBRATED)
    for earlier, term in pairwise(terms):
        term.in_full = bool(term.era_leads or (earlier.era and term.era))
    signed = era == "ad" and any(term.figures.startswith("-") for term in terms)
    if era and not signed and not any(term.era not in ("", "bp") or term.name for term in terms):
        for term in terms:
            term.era = era
    _share_years(terms)
    _share_context(terms, names)
    return _new_style(terms)


def _term(words: list[str], joint: str) -> DateTerm:
    """Takes the words in any order, since languages differ in it, and insists that each is used."""
    if unknown := [word for word in words if word[0] == UNKNOWN]:
        named = any(word[1].isalpha() for word in unknown)
        raise DateSyntaxError("it is not one of the named periods" if named else _UNCLEAR)
    if not words:
        raise DateSyntaxError("one of its ends is missing")
    term = DateTerm(joint)
    if len(words) == 1 and words[0].isdigit() and len(words[0]) < 8:
        term.figures, term.unit = words[0], "year"
        return term
    _take_part(term, words)
    _take_day(term, words)
    numbers = [at for at, word in enumerate(words) if NUMBER.fullmatch(word)]
    at = numbers[0] if numbers else len(words)
    if number := numbers and NUMBER.fullmatch(words[at]):
        term.figures, term.ending = number["figures"], number["ending"]
    # A `c.` after a small number is a century, and any other means circa.
    small = bool(term.ending) or (term.figures.isdigit() and int(term.figures) <= LATEST_CENTURY)
    leading = words[:at]
    rest = [*leading, *("century" if word == "c" and small else word for word in words[at + 1 :])]
    term.circa, term.circa_leads = bool(_take(rest, "c", "circa")), bool({"c", "circa"} & {*leading})
    term.era = _only(_take(rest, *ERAS))
    unit = _only(_take(rest, *LONG_UNITS, "decade"))
    term.era_leads, term.unit_leads = term.era in leading and bool(numbers), unit in leading
    term.name = _only(_take(rest, *(word for word in rest if word[0] == NAME)))[1:]
    marks = _take(rest, "year", "republic", "thousand", "ordinal")
    if rest or (unit and not term.figures) or (term.name and (unit or term.era)):
        raise DateSyntaxError(_UNCLEAR)
    if term.figures:
        _set_unit(term, unit, marks)
        if "c" in leading and term.unit == "year" and small and not term.era:
            raise DateSyntaxError(f"{term.figures} could be a year or a century")
    if term.name and term.figures and NAME + term.name in leading and "year" not in marks:
        raise DateSyntaxError(f"{term.figures} could be a year or a regnal year")
    return term


def _take(words: list[str], *wanted: str) -> list[str]:
    taken = [word for word in words if word in wanted] if words else []
    if taken:
        words[:] = [word for word in words if word not in wanted]
    return taken


def _only(words: list[str]) -> str:
    if len(set(words)) > 1:
        raise DateSyntaxError(_UNCLEAR)
    return words[0] if words else ""


def _take_part(term: DateTerm, words: list[str]) -> None:
    words[:] = [word for at, word in enumerate(words) if word != "ordinal" or not _is_divided(words[at + 1 :])]
    for at, (word, division) in enumerate(pairwise(words)):
        number = NUMBER.fullmatch(word)
        count = _DIVISIONS.get(division)
        # "Third" and "quarto" are also ordinals, as in "late third century". In `s. xiv 3th 4th`, xiv counts nothing.
        if not count and (word == "last" or (number and number["ending"] and words[at - 1 : at] != ["century"])):
            count = _ORDINAL_DIVISIONS.get(division)
        which = int(number["figures"]) if number and number["figures"].isdigit() else None
        which = {"last": count, "late": count, "early": 1}.get(word, which)
        if count and which and not (division == "halfway" and (which > 2 or words[at - 1 : at] == ["century"])):
            if which > count:
                raise DateSyntaxError("there is no such part")
            term.fraction = which, count
            del words[at : at + 2]
            return
    term.part = _only(_take(words, *PARTS, "halfway", *["last"] * ("century" in words)))
    term.part = {"halfway": "middle", "last": "late"}.get(term.part, term.part)


def _is_divided(words: list[str]) -> bool:
    return bool(words) and (words[0] in _DIVISIONS or words[0] in _ORDINAL_DIVISIONS)


def _take_day(term: DateTerm, words: list[str]) -> None:
    at = next((at for at, word in enumerate(words) if word == "season" or word.startswith("month")), None)
    if at is None:
        return
    term.month = _SEASON if words[at] == "season" else int(words[at].removeprefix("month"))
    numbers = [index for index, word in enumerate(words) if NUMBER.fullmatch(word)]
    days = [index for index in numbers if abs(index - at) == 1 and _is_day(words[index])]
    is_year = len(numbers) == 1 and days and days[0] > at and set(words) & {*ERAS}
    term.has_day = bool(days) and not is_year and term.month != _SEASON
    term.year_leads = any(index < at and index not in days for index in numbers)
    for index in sorted([at, *days[: term.has_day]], reverse=True):
        del words[index]


def _is_day(word: str) -> bool:
    figures = word.removesuffix("th").removesuffix(".")
    return figures.isdigit() and 0 < int(figures) <= 31


def _set_unit(term: DateTerm, unit: str, marks: list[str]) -> None:
    whole, _, decimals = term.figures.partition(".")
    if "thousand" in marks:
        if term.era != "calbp":
            raise DateSyntaxError("thousands of years need the era cal BP")
        term.figures = f"{Decimal(term.figures).scaleb(3):f}"
    elif len(decimals) == 3 and decimals.endswith("0") and term.era and len(whole) < 4:
        term.figures = whole + decimals
    if "republic" in marks and not term.era and term.figures.isdigit() and term.number < 15:
        if term.ending != "r":
            raise DateSyntaxError("it could be a year of the French Republic")
        term.era, term.ending = "republic", ""
    if len(term.figures) > 9 or (unit in LONG_UNITS and term.ending == "s"):
        raise DateSyntaxError(_UNCLEAR)
    if unit:
        term.unit = unit
    elif "ordinal" in marks:
        term.unit, term.ending = "ordinal", "e"
    elif term.ending == "s":
        term.unit = "decade"
    else:
        counted = term.ending and not (term.name or term.era == "olympiad" or "year" in marks or term.month)
        term.unit = "ordinal" if counted else "year"


def _share_years(terms: list[DateTerm]) -> None:
    """Gives a year to the start of `12-15 March 1850` or `December-January 1850`, or the end of `1850 May-June`."""
    for later, term in pairwise(reversed(terms)):
        only_day = later.has_day and not (term.month or term.era_leads) and _is_day(term.figures)
        if later.month and later.figures and (only_day or (term.month and not term.figures)):
            earlier_year = later.month < term.month < _SEASON and later.joint == "-"
            term.figures = str(later.number + earlier_year * (1 if later.era in FALLING else -1))
            term.unit, term.era, term.name, term.month = "year", later.era, later.name, term.month or later.month
            later.in_full = True
    for earlier, term in pairwise(terms):
        only_day = (
            earlier.has_day and earlier.year_leads and not term.month and term.joint == "-" and _is_day(term.figures)
        )
        if earlier.month and earlier.figures and (only_day or (term.month and not term.figures)):
            if 0 < term.month < earlier.month:
                raise DateSyntaxError("its end has no year")
            term.figures, term.unit, term.era, term.in_full = earlier.figures, "year", earlier.era, True


def _new_style(terms: list[DateTerm]) -> list[DateTerm]:
    """Keeps the later year of `1 February 1701/2`, which is a day of 1702 in a calendar that began on 25 March."""
    old = [
        earlier
        for earlier, term in pairwise(terms)
        if term.joint == "/" or (term.joint == "-" and earlier.has_day)
        if 0 < earlier.month <= _LAST_DUAL_MONTH and not (term.month or term.name)
        if term.unit == "year" and term.era in ("", "ad") and term.number == earlier.number + 1 > 1000
    ]
    for earlier, term in pairwise(terms):
        if any(earlier is each for each in old):
            term.joint = earlier.joint
    return [term for term in terms if not any(term is each for each in old)]


def _share_context(terms: list[DateTerm], names: Container[Words]) -> None:
    """Gives each term the unit and era that it leaves to a neighbour, as in `1st - early 2nd c. AD`."""
    for earlier, term in pairwise(terms):
        if not (term.figures or term.name) and earlier.unit in LONG_UNITS and (term.era or term is terms[-1]):
            # The end of `1st c. BC/AD`, or of `s. xiv med.-ex.`
            term.figures, term.unit, term.era = earlier.figures, earlier.unit, term.era or earlier.era
    for later, term in pairwise(reversed(terms)):
        if not (term.figures or term.name) and term.is_part:
            term.figures, term.unit, term.era, term.ending = later.figures, later.unit, later.era, later.ending
            _borrow_name(term, later, names)
        elif term.figures and later.figures:
            _borrow_from_later(term, later)
    if not all(term.figures or term.name for term in terms):
        raise DateSyntaxError("one of its ends is missing")
    for earlier, term in pairwise(terms):
        if earlier.figures and term.figures:
            _borrow_from_earlier(term, earlier)
    is_century = any(
        term.unit == "ordinal" and (term.ending == "e" or (term.era and term.ending != "." and not term.circa))
        for term in terms
    )
    for term in terms:
        if term.unit == "ordinal" and is_century:
            term.unit = "century"
        if term.month and term.figures and not (term.era or term.name) and len(term.figures.lstrip("-")) < 3:
            raise DateSyntaxError("its year may lack its century")


def _borrow_name(term: DateTerm, later: DateTerm, names: Container[Words]) -> None:
    """Completes the start of `Early/Late Roman`. The user's own "Early Roman" outranks the early part of "Roman"."""
    first, *rest = later.name.split() or [""]
    whole = rest if first in PARTS and not later.part else later.name.split()
    if (term.part, *whole) in names:
        term.name, term.part = " ".join([term.part, *whole]), ""
    else:
        term.name = " ".join(whole)


def _borrow_from_later(term: DateTerm, later: DateTerm) -> None:
    stands_alone = not (term.is_part or later.in_full) and (not term.era or term.era == later.era)
    if later.name and not (term.name or term.era):
        term.name = later.name
    if not term.era and not later.era_leads and not term.figures.startswith("-"):
        term.era = later.era
    if later.unit not in LONG_UNITS:
        return
    falling = later.era in FALLING
    if stands_alone and term.unit == "ordinal" and later.fraction and term.number < later.fraction[0]:
        if term.number == later.number + (1 if falling else -1):
            raise DateSyntaxError(f"its first number could be a {later.unit} or a part of one")
        term.fraction, term.figures = (term.number, later.fraction[1]), later.figures
    if term.unit == "year" and (stands_alone or term.is_part) and 0 < term.number <= LATEST_CENTURY:
        if (term.number < later.number if falling else term.number > later.number) and term.era == later.era:
            raise DateSyntaxError(f"{term.number} could be a year or a {later.unit}")
        term.unit = later.unit
    if term.unit == "ordinal":
        term.unit = later.unit


def _borrow_from_earlier(term: DateTerm, earlier: DateTerm) -> None:
    if earlier.unit in LONG_UNITS:
        # The 13 of `s. 12-13` is a century, but the 14 of `s. I - 14` and of `C1 BC - 14 AD` is a year.
        listed = earlier.unit_leads and earlier.ending != "r" and term.unit == "year" and not term.in_full
        if term.unit == "ordinal" or (listed and 0 < term.number <= LATEST_CENTURY):
            term.unit, term.unit_leads = earlier.unit, earlier.unit_leads
    if earlier.name and not (term.name or term.era):
        term.name = earlier.name
    if not term.era and earlier.era and not _is_equivalent(earlier, term):
        term.era, term.era_leads = earlier.era, earlier.era_leads
        if earlier.era == "bc" and not earlier.era_leads:
            if term.unit != earlier.unit or term.number <= earlier.number:
                raise DateSyntaxError("its end has no era")
            term.era = "ad"
    if term.unit == earlier.unit and term.unit in ("year", "decade") and term.era == earlier.era:
        _write_out(term, earlier)


def _is_equivalent(earlier: DateTerm, term: DateTerm) -> bool:
    """Whether `term` gives the same date in the Common Era, as in `AH 132/750`."""
    return earlier.era == "ah" and term.joint == "/" and term.unit == "year" and term.number - earlier.number > 500


def _write_out(term: DateTerm, earlier: DateTerm) -> None:
    """Completes an abbreviated end, as in `AD 117-38` and `431-04 BC`."""
    plain = term.figures.isdigit() and earlier.figures.isdigit()
    if not plain or term.joint == "or" or term.in_full or term.name or term.era == "olympiad":
        return
    falling, padded = term.era in FALLING, term.figures.startswith("0") and len(term.figures) > 1
    full = written_out(earlier.figures, term.figures, falling)
    if full == term.figures:
        # 1850-03 is a month, but 1898-03 may also end in 1903.
        is_month = len(earlier.figures) == 4 and len(full) == 2 and 0 < int(full) <= 12 < earlier.number % 100 < 80
        if is_month:
            term.figures = term.figures if falling else earlier.figures
        elif padded and len(full) < len(earlier.figures):
            raise DateSyntaxError("its end is cut short")
        return
    gap = abs(int(full) - earlier.number)
    # `480/70 BC` is how a decade or a quarter is written in German.
    near = _QUARTER if falling and not _ends_as_written(earlier.number, term.number, term.era) else _NEAR
    if (term.joint == "/" and gap <= near) or (falling and padded):
        term.figures = full
    elif falling and term.joint == "-" and gap > 1 and _ends_as_written(earlier.number, term.number, term.era):
        return
    elif falling or (not term.era and earlier.number < 1000 and gap > 1):
        era = {"bc": " BC", "calbp": " cal BP"}.get(term.era, "")
        raise DateSyntaxError(f"its end could be {term.figures}{era or ' BC'} or {full}{era}")
    else:
        term.figures = full


def _ends_as_written(start: int, end: int, era: str) -> bool:
    """Whether a span such as `37-4 BC`, `125-1 BC` or `146-31 BC` is surely not abbreviated like `475-50 BC`."""
    if start < 100 or end == 0 or (end == 1 and not start % 5) or (era == "calbp" and start >= 10 * end >= 1000):
        return True
    # The Hellenistic age and the Republic end in 31, 30 or 27 BC.
    return era == "bc" and start <= 336 and (end in (31, 27) or (end == 30 and start % 5 > 0))
