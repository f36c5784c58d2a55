"""Reads numbers as people write them in a form: "c. 180", "25 per cent", "200 kg a year"."""

import re

from histprob_desktop.language.number_literals import literal_in
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.language.syntax_tree import normalise_name

HEDGES = ("c", "ca", "circa", "about", "around", "roughly", "approx", "approximately", "perhaps", "say")
_HEDGE = re.compile(rf"^\s*(?:[~≈]\s*|(?:{'|'.join(HEDGES)})(?:\.\s*|\s+))(?=[-−]?\d)", re.IGNORECASE)
PER_CENT = re.compile(r"(?<=\d)\s*per\s?cent\b", re.IGNORECASE)
_WORD = re.compile(r"(?<=[\d\s])[^\W\d_]")
_WORDS = re.compile(r"[^\W\d_]+(?:[ /][^\W\d_]+)*")
_AMOUNTS = re.compile(r"(?:hund|thou|mill|bill|doz|score|myriad)", re.IGNORECASE)
"""The beginnings of words that change a number's size, and so are no unit, however they are misspelt."""
_LONGEST = 80


def plain_value(typed: str, unit: str) -> str:
    """Returns `typed` without words that add nothing: a hedge, or the belief's own `unit`."""
    text = PER_CENT.sub("%", _HEDGE.sub("", typed))
    value, words = split_unit(text)
    return value if normalise_name(words) == normalise_name(unit.strip()) else text


def split_unit(text: str) -> tuple[str, str]:
    """Returns a number or range and the words after it; or else all of `text`, and no words."""
    if len(text) <= _LONGEST and not _is_value(text):
        # From the right, so that the "million" of "2 million people" stays with its number.
        for word in reversed(list(_WORD.finditer(text))):
            value, words = text[: word.start()].strip(), text[word.start() :].strip()
            if _WORDS.fullmatch(words) and not _AMOUNTS.match(words) and _is_value(value):
                return value, words
    return text, ""


def _is_value(text: str) -> bool:
    # What its commas mean is asked later.
    bare = text.replace(",", "")
    return bool(literal_in(bare) or read_range(bare))
