"""Recognises radiocarbon ages, as cells such as `2450±30 BP` or as columns of ages and errors, and calibrates them."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from histprob_desktop.document.item_lookup_and_ids import unused_name
from histprob_desktop.document.missing_codes_and_eras import without_codes
from histprob_desktop.io.importing.column_types import ColumnDraft
from histprob_desktop.io.importing.numerals import MISSING
from histprob_desktop.io.importing.options_and_preview import ImportQuestion
from histprob_desktop.language.number_literals import read_number

CURVE_LABELS = {
    "intcal20": "IntCal20 (northern land)",
    "shcal20": "SHCal20 (southern land)",
    "marine20": "Marine20 (sea; no ΔR)",
    "none": "Do not calibrate",
}

_BP = r"(?: ?(?P<NAME>(?:uncal\.? ?|14c )?(?:yrs? |years )?b\.?p\.?))?"
_MEASUREMENT = re.compile(
    rf"(?P<age>[0-9]{{1,2}}[,. ][0-9]{{3}}|[0-9]{{2,5}}){_BP.replace('NAME', 'before')} ?(?:±|\+ ?/? ?[-−]) ?"
    rf"(?P<error>[0-9]{{1,4}}){_BP.replace('NAME', 'after')}",
    re.IGNORECASE,
)
_RADIOCARBON = re.compile(r"14_?c|c_?14|radiocarb|uncal|(?:^|_)(?:bp|cra|rcybp)(?:_|$)|(?:age|date)bp", re.IGNORECASE)
_NOT_AN_AGE = re.compile(
    r"(?<!un)cal(?!l)|delta|d1[34]c|[δΔ]|f14c|pmc|(?:^|_)(?:id|nr|no|code|lab\w*)(?:_|$)", re.IGNORECASE
)
_ERROR = re.compile(
    r"err|sigma|σ|std|dev|uncert|fehler|[eé]cart|(?:^|_|14c?|age)(?:s_?d|s_?e|pm|1s)(?:_|$)", re.IGNORECASE
)
_LABORATORY = re.compile(r"(?:^|_)lab(?:_|$|id|n[or]|code|oratory)", re.IGNORECASE)
_MARINE = re.compile(
    r"\b(?:marine|(?<!egg )(?<!nut )shells?|coquill\w+|conchas?|muschel\w*|coral|foram\w*)\b", re.IGNORECASE
)


def split_measurements(drafts: list[ColumnDraft]) -> dict[int, tuple[list[str], list[str]]]:
    """Returns the ages and errors of each column whose cells are like `2450±30 BP`, by its index."""
    found = {}
    for at, draft in enumerate(drafts):
        stated = filterfalse(MISSING.fullmatch, filter(None, draft.cells))
        if not _MEASUREMENT.fullmatch(next(stated, "")) or _NOT_AN_AGE.search(draft.name):
            continue
        matches = [_MEASUREMENT.fullmatch(cell) for cell in draft.cells]
        odd = [cell for cell, match in zip(draft.cells, matches, strict=True) if cell and not match]
        says_so = any(match["before"] or match["after"] for match in matches if match) or _is_radiocarbon(draft, drafts)
        if says_so and all(map(MISSING.fullmatch, odd)):
            ages = [re.sub("[,. ]", "", match["age"]) if match else "" for match in matches]
            found[at] = ages, [match["error"] if match else "" for match in matches]
        elif says_so:
            words = set(filterfalse(MISSING.fullmatch, odd))
            draft.note(words.__contains__, "something other than an age and its error", "So it was not calibrated.")
    return found


def add_calibrated(
    drafts: list[ColumnDraft], measured: dict[int, tuple[list[str], list[str]]], curve: str | None
) -> tuple[str, ...]:
    """Gives each set of radiocarbon ages a column of ages, one of errors and one of beliefs. Returns their names."""
    sets: list[tuple[ColumnDraft, ColumnDraft, ColumnDraft | None]]
    sets = [(age, error, None) for age, error in _age_and_error_columns(drafts)]

    def add(name: str, cells: list[str], label: str) -> ColumnDraft:
        name = unused_name(name, (draft.name for draft in drafts))
        drafts.append(ColumnDraft(name, cells, drafts[0].row_numbers, label, "formula"))
        return drafts[-1]

    for at, (ages, errors) in measured.items():
        prefix = f"{drafts[at].name}_"
        sets.append(
            (add(f"{prefix}bp", ages, "Radiocarbon age BP"), add(f"{prefix}error", errors, "Error"), drafts[at])
        )
    for age, error, source in sets:
        if curve == "none":
            continue
        stated = [without_codes(each.column, each.cells) for each in (age, error)]
        beliefs = _calibrated_cells(stated[0], stated[1], curve or "intcal20")
        if source:
            source.type, source.cells, source.label = "formula", beliefs, "Calibrated date"
        made = source or add("calibrated", beliefs, "Calibrated date")
        made.unit = "year"
        made.notices.append(
            f"{made.name} holds the calendar dates of the radiocarbon ages in {age.name}, with the errors in "
            f"{error.name}, by {CURVE_LABELS[curve or 'intcal20']}."
        )
        if curve is None and (sample := _marine_sample(drafts)):
            message = (
                f"This table has radiocarbon ages, and a sample that may be from the sea (“{sample}”), which needs "
                "a curve of its own. Which curve fits all its rows? If none does, import each kind as its own table."
            )
            made.questions.append(
                ImportQuestion(message, "curve", tuple(zip(CURVE_LABELS.values(), CURVE_LABELS, strict=True)))
            )
    return tuple((source or age).name for age, _, source in sets)


def _age_and_error_columns(drafts: list[ColumnDraft]) -> list[tuple[ColumnDraft, ColumnDraft]]:
    """Returns each column of radiocarbon ages with the column of their errors, which is one of the next two."""
    pairs = []
    for at, age in enumerate(drafts):
        if age.type == "formula" and not _is_error(age) and _is_radiocarbon(age, drafts):
            errors = (each for each in drafts[at + 1 : at + 3] if each.type == "formula" and _is_error(each))
            if (error := next(errors, None)) and _largest(age.cells) > max(_largest(error.cells), 100):
                pairs.append((age, error))
    return pairs


def _calibrated_cells(ages: Sequence[str], errors: Sequence[str], curve: str) -> list[str]:
    """Returns a belief for each row that has both numbers, and an empty cell for the others."""
    ending = ")" if curve == "intcal20" else f', curve="{curve}")'
    return [
        f"radiocarbon({age}, {error}{ending}" if None not in (read_number(age), read_number(error)) else ""
        for age, error in zip(ages, errors, strict=True)
    ]


def _marine_sample(drafts: list[ColumnDraft]) -> str:
    """Returns a cell that says that a sample may be from the sea, or "" if there is none."""
    cells = (cell for draft in drafts if draft.type == "text" for cell in set(draft.cells) if len(cell) < 60)
    return min(filter(_MARINE.search, cells), default="")


def likely_age_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """Returns the columns whose headings suggest ages and their errors."""
    error = next((at for at, name in enumerate(names) if _ERROR.search(name)), None)
    ages = (at for at, name in enumerate(names) if at != error and (may_hold_ages(name) or name.lower() == "age"))
    return None if error is None or (age := next(ages, None)) is None else (age, error)


def may_hold_ages(name: str) -> bool:
    """Whether a heading speaks of radiocarbon ages or their errors, which are no calendar dates."""
    return bool(_RADIOCARBON.search(name) and not _NOT_AN_AGE.search(name)) or bool(_ERROR.search(name))


def _is_radiocarbon(draft: ColumnDraft, drafts: list[ColumnDraft]) -> bool:
    """Whether the heading says so, or says "age" in a table that has laboratory numbers."""
    if _NOT_AN_AGE.search(draft.name):
        return False
    from_laboratory = draft.name.lower() in ("age", "date") and any(_LABORATORY.search(each.name) for each in drafts)
    return from_laboratory or bool(_RADIOCARBON.search(draft.name))


def _is_error(draft: ColumnDraft) -> bool:
    return bool(_ERROR.search(draft.name)) or draft.label.lstrip("( ").startswith(("±", "+/-", "+-"))


def _largest(cells: Sequence[str]) -> float:
    return max((read_number(cell) or 0 for cell in set(cells)), default=0)
