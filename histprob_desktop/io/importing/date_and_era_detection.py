"""Tells which imported columns hold dates, and settles or asks about their eras."""

import re
from itertools import filterfalse, islice

from msgspec.structs import replace

from histprob_desktop.document.missing_codes_and_eras import (
    END_HEADING,
    START_HEADING,
    column_conventions,
    column_era_signs,
    date_pair,
    forget_era_signs,
    stated_cells,
)
from histprob_desktop.document.model import Dating, Era, Table
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.io.importing import numerals
from histprob_desktop.io.importing.column_types import ColumnDraft
from histprob_desktop.io.importing.options_and_preview import ImportOptions, ImportQuestion
from histprob_desktop.io.importing.radiocarbon_columns import may_hold_ages
from histprob_desktop.language.column_era import is_plainly_a_date
from histprob_desktop.language.date_conventions import DateConventions
from histprob_desktop.language.date_parser import date_words, lacks_era, unread_spellings
from histprob_desktop.language.number_formatting import count_text, list_text

_DATE_HEADING = re.compile(
    r"(?:^|_)(?:dat(?:e|es|ed|ing|ierung|ation|azione|aci[oó]n|ering|um)|fecha|c[h]?ronol\w*|chron\w*|tpq|taq|post|ante"
    r"|not_?(?:before|after)|zeitstellung|si[eè]cle|siglo|secolo|century|jahrhundert|bce?|cal_?bp)(?:_|$)",
    re.IGNORECASE,
)
_HARVEST_YEAR = re.compile(r"([0-9]{3,4}) ?[-–/] ?([0-9]{1,4})")
_YEAR_HEADING = re.compile(r"year|harvest|season|account|jahr|ann[eéo]|año", re.IGNORECASE)
_ANSWERS: dict[Era, str] = {"BCE": "BC", "cal BP": "cal BP", "CE": "AD"}
_SAMPLE = 200
_MAX_COLUMNS_TRIED = 60


def reads_as_dates(draft: ColumnDraft, conventions: DateConventions, guess: bool) -> bool:
    """Whether to read a column of no declared type as dates. Harvest years always are, lest they pass for ranges."""
    return _are_harvest_years(draft) or (guess and looks_like_dates(draft, conventions))


def looks_like_dates(draft: ColumnDraft, conventions: DateConventions) -> bool:
    sample = _sample(draft)
    if not sample or draft.type == "date" or may_hold_ages(draft.name) or sample[0].startswith("radiocarbon("):
        return False
    if not (_DATE_HEADING.search(draft.name) or 10 * sum(map(is_plainly_a_date, sample[:50])) >= len(sample[:50])):
        return False
    if "century" in date_words(draft.name.replace("_", " ")):
        conventions = conventions_of(Dating(), kind="centuries")
    # As years BC even the largest numbers can be read.
    counted_back = {"bc", "calbp"} & {*date_words(draft.name.replace("_", " "))}
    unread = unread_spellings(sample, conventions_of(Dating(), "BCE") if counted_back else conventions)
    return 3 * sum(len(group.rows) for group in unread) <= 2 * len(sample)


def likely_date_columns(table: Table, dating: Dating) -> tuple[int | None, int | None]:
    """Returns the column of dates, or those of first and last years, judging by the first rows."""
    conventions, rows = conventions_of(dating), table.rows[:_SAMPLE]
    found = [at for at, column in enumerate(table.columns) if column.type == "date"] or [
        at
        for at, column in enumerate(table.columns[:_MAX_COLUMNS_TRIED])
        if looks_like_dates(ColumnDraft(column.name, [row[at] for row in rows], ()), conventions)
    ]
    first, last = (
        next((at for at in found if end.search(table.columns[at].name)), None) for end in (START_HEADING, END_HEADING)
    )
    if first is not None and last is not None and first != last:
        return first, last
    return next(iter(found), None), None


def settle_eras(
    table: Table, drafts: list[ColumnDraft], dating: Dating, options: ImportOptions
) -> tuple[Table, list[ImportQuestion]]:
    """Gives each column of dates the era of its heading, asks where that is in doubt, and notes what is unread."""
    questions, columns = {}, list(table.columns)
    dated = [at for at, draft in enumerate(drafts) if draft.type == "date"]
    for at in dated:
        together = date_pair(table.columns, at) or (at,)
        signs = column_era_signs(table, at)
        shared = (table.columns[each].era or column_era_signs(table, each).headed for each in together)
        columns[at] = replace(columns[at], era=columns[at].era or signs.headed or next(filter(None, shared), ""))
        if signs.hint and not columns[at].era:
            names = [table.columns[each].name for each in together]
            questions[together] = _question(names, signs.bare, signs.hint, options)
    table = replace(table, columns=tuple(columns))
    for at in dated:
        if not any(at in together for together in questions):
            _note_dates(drafts[at], table, at, dating)
    # Each preview has rows of its own, which would pile up.
    forget_era_signs()
    return table, list(questions.values())


def _question(names: list[str], bare: str, reason: str, options: ImportOptions) -> ImportQuestion:
    return ImportQuestion(
        f"In which era is “{bare}” in {list_text(names)}? It may not be AD: {reason}.",
        "eras",
        tuple((label, {**options.eras, **dict.fromkeys(names, era)}) for era, label in _ANSWERS.items()),
        tuple(" ".join(f"--era {name}={era.replace(' ', '')}" for name in names) for era in _ANSWERS),
    )


def _note_dates(draft: ColumnDraft, table: Table, at: int, dating: Dating) -> None:
    era = table.columns[at].era
    if groups := unread_spellings(stated_cells(table, at), column_conventions(dating, table, at)):
        rows = count_text(sum(len(group.rows) for group in groups), "row")
        examples = ", ".join(f"“{group.spelling[:40]}”" for group in groups[:3])
        draft.notices.append(
            f"{draft.name} has dates that cannot be read yet in {rows} ({count_text(len(groups), 'spelling')}, such as "
            f"{examples}). Settle each spelling once, among the named periods."
        )
    if era and not draft.era and era != "CE":
        draft.notices.append(f"The years in {draft.name} are read as {era}, as the heading says.")
    if (
        not era
        and column_era_signs(table, at).kind != "modern"
        and (bare := set(filter(lacks_era, islice(filterfalse(str.isdigit, dict.fromkeys(draft.cells)), 2000))))
    ):
        draft.note(bare.__contains__, "a century without an era", "It counts as CE unless you set the column's era.")


def _sample(draft: ColumnDraft) -> list[str]:
    return list(islice(filterfalse(numerals.MISSING.fullmatch, filter(None, draft.cells)), _SAMPLE))


def _are_harvest_years(draft: ColumnDraft) -> bool:
    """Whether most cells name two years that follow each other, such as 1278-1279 or 1278/9, and the rest are years."""
    sample = _sample(draft)
    pairs = [pair for cell in sample if (pair := _HARVEST_YEAR.fullmatch(cell))]
    following = [int(pair[1]) for pair in pairs if str(int(pair[1]) + 1).endswith(pair[2])]
    if 2 * len(following) <= len(sample) or len(pairs) + sum(map(str.isdigit, sample)) < 0.9 * len(sample):
        return False
    return max(following) < 2100 and (min(following) > 1000 or bool(_YEAR_HEADING.search(draft.name)))
