"""Loads the ready lists of named periods, which a project may adopt and then edit."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from histprob_desktop.document.model import Dating, Document, Period
from histprob_desktop.document.period_axis_fitting import date_columns
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.language.date_conventions import MAX_LENGTH
from histprob_desktop.language.date_word_translation import NAME, expanded, normalise_spelling, split_words, translate
from histprob_desktop.resource_paths import RESOURCES


class PeriodList(NamedTuple):
    """Holds one ready list."""

    title: str
    periods: tuple[Period, ...]


@cache
def period_lists() -> tuple[PeriodList, ...]:
    files = sorted((RESOURCES / "dates" / "periods").glob("*.toml"))
    lists = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return tuple(
        PeriodList(each["title"], tuple(_period(each["source"], *row) for row in each["periods"])) for each in lists
    )


def adopted(dating: Dating, periods: Sequence[Period]) -> Dating:
    """Returns `dating` with those of `periods` that it does not define already."""
    taken = {normalise_spelling(name) for period in dating.periods for name in (period.name, *period.aliases)}
    new = (
        replace(period, aliases=tuple(alias for alias in period.aliases if normalise_spelling(alias) not in taken))
        for period in periods
        if normalise_spelling(period.name) not in taken
    )
    return replace(dating, periods=(*dating.periods, *new))


def periods_in_use(document: Document) -> list[Period]:
    """Returns the project's periods, but for those of a ready list that are unchanged and that no date mentions."""
    dating = document.dating
    listed = {replace(period, aliases=()) for each in period_lists() for period in each.periods}
    ready = {period for period in dating.periods if replace(period, aliases=()) in listed}
    if not ready:
        return list(dating.periods)
    names = conventions_of(dating).by_name
    cells = {row[at] for table, at in date_columns(document) for row in table.rows}
    texts = cells | {dating.within} | {period.dates for period in dating.periods if period not in ready}
    words = {word for text in texts for word in translate(split_words(text[:MAX_LENGTH]), names) if word[0] == NAME}
    used = {names[tuple(word[1:].split())] for word in words}
    mentioned = {name for period in used for name in (period.name, *period.dates.split(" - "))}
    return [period for period in dating.periods if period not in ready or period.name in mentioned]


def _period(source: str, name: str, dates: str, aliases: Sequence[str] = (), year_one: str = "") -> Period:
    return Period(
        name, dates, tuple(each for alias in aliases for each in expanded(alias)), year_one, sources=(source,)
    )
