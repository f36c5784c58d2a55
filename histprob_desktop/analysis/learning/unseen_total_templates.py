"""Writes models of a total that was not all seen: from two overlapping lists, and from the dies of coins."""

from histprob_desktop.analysis.learning.model_draft import Draft, rough
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.problems import UserError

_HEADROOM = 1000
"""How many times the simple estimate the total may be, before the data."""
_FEW_REPEATS = 7


def draft_two_lists(document: Document, name: str, first: int, second: int, both: int) -> Draft:
    """Writes the capture-recapture model, in which the overlap of two independent lists is hypergeometric."""
    if both > min(first, second):
        raise UserError(f"{both:,} cannot be on both lists, since one list has only {min(first, second):,}.")
    if not both:
        raise UserError(
            f"With nobody on both lists, the data say only that there were at least {first + second:,}, and set no "
            "upper limit. State a belief about the total instead."
        )
    draft = Draft(document, name)
    one = draft.add("first", str(first), "On the first list")
    other = draft.add("second", str(second), "On the second list")
    overlap = draft.add("both", str(both), "On both lists")
    seen = draft.add("seen", f"{one} + {other} - {overlap}", "On either list")
    _add_total(draft, seen, first * second / both, "Total, listed or not", "On neither list")
    draft.observe("The overlap of the two lists", f"hypergeometric({draft.name}, {one}, {other})", overlap)
    draft.note = (
        "This takes the lists to be independent. If one copies the other, or both favour the same people, the true "
        "total is higher." + _few_repeats(both, "on both lists")
    )
    return draft


def draft_dies(document: Document, name: str, coins: int, dies: int) -> Draft:
    """Writes the geometric model of die output, under which every sharing of coins among dies is as likely."""
    if dies > coins:
        raise UserError(f"{coins:,} coins cannot show {dies:,} dies. Count the dies of one side only.")
    if dies == coins:
        raise UserError(
            f"With every coin from a different die, the data say only that there were at least {dies:,}, and set no "
            "upper limit. State a belief about the total instead."
        )
    draft = Draft(document, name)
    sample, seen = draft.add("coins", str(coins), "Coins in the sample"), draft.add("seen", str(dies), "Dies seen")
    _add_total(draft, seen, coins * dies / (coins - dies), "Dies used, seen or not", "Dies not yet seen")
    draft.observe("The dies seen", f"hypergeometric({draft.name} + {sample} - 1, {draft.name}, {sample})", seen)
    draft.note = (
        "This takes the coins to be a random sample, and dies to break at random, so that some strike far more than "
        "others. A hoard of die-linked coins makes the total seem too low."
        + _few_repeats(coins - dies, "repeating a die")
    )
    return draft


def _add_total(draft: Draft, seen: str, estimate: float, label: str, unseen: str) -> None:
    draft.add_prior("", f"floor(loguniform({seen}, {rough(_HEADROOM * estimate)}))", label)
    draft.reported.append(draft.add("unseen", f"{draft.name} - {seen}", unseen))
    draft.figure = Figure(targets=(draft.name,))


def _few_repeats(count: int, what: str) -> str:
    return f" With only {count} {what}, the upper end depends on your starting belief." * (count < _FEW_REPEATS)
