"""Reads the shorthand in which priors and likelihoods may be typed: "1 in 20", "3:1", "9 to 2 against", "10 dB"."""

import re
from collections.abc import Sequence

from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

_FREQUENCY = re.compile(r"(.+?)\s+(?:in|out of)\s+(?:an?\s+(?=[a-z]))?(.+)", re.IGNORECASE)
_WORDS = {"hundred": 100.0, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_ODDS = re.compile(r"(.+?)\s*(?::|\sto\s)\s*(.+?)\s+(on|against)", re.IGNORECASE)


def read_weights(typed: str, hypothesis: int, hypotheses: int) -> dict[int, str]:
    """Returns the formulas meant by what was typed for one hypothesis. A ratio speaks of the others too.

    "1 in 20" is 1/20. "3:1" is 3 for this hypothesis and 1 for each other; "4:2:1" gives all three in order.
    """
    typed = typed.strip()
    if in_decibels(typed):
        return {at: typed if at == hypothesis else "1" for at in range(hypotheses)}
    if (found := _FREQUENCY.fullmatch(typed)) and (terms := _literals(found.groups())):
        return {hypothesis: "/".join(terms)}
    if found := _ODDS.fullmatch(typed):
        terms = _literals(found.group(1, 2) if found[3].lower() == "on" else found.group(2, 1))
    else:
        terms = _literals(typed.split(":"))
    if len(terms) < 2:
        return {hypothesis: typed}
    if len(terms) == 2:
        return {at: terms[at != hypothesis] for at in range(hypotheses)}
    if len(terms) != hypotheses:
        raise UserError(f"“{typed}” has {len(terms)} parts, but the question has {hypotheses} hypotheses.")
    return dict(enumerate(terms))


def in_decibels(typed: str) -> bool:
    return bool(re.search(r"[\d\s)]db\s*$", typed, re.IGNORECASE))


def read_plain(typed: str) -> float | None:
    """Returns the value of a number, a fraction or a frequency such as "1 in 20"; None for anything else."""
    found = _FREQUENCY.fullmatch(typed.strip())
    terms = _literals(found.groups()) if found else typed.split("/")
    numbers = [read_number(term.strip()) for term in terms]
    match numbers:
        case [number]:
            return number
        case [float(above), float(below)] if below:
            return above / below
    return None


def _literals(terms: Sequence[str]) -> list[str]:
    """Returns each term as formula text, or nothing unless all of them are numbers."""
    # In "1 in 1,000" the comma can only mark thousands.
    plain = [re.sub(r"^([1-9]\d{0,2}),(\d{3})$", r"\1\2", term.strip()) for term in terms]
    numbers = [_WORDS.get(term.lower(), read_number(term)) for term in plain]
    return [] if None in numbers else [literal(number) for number in numbers if number is not None]
