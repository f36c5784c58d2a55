"""Tells the author of a belief what it implies, and offers remedies for what cannot be meant."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, floor

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import curve_range, elicited_range, restate
from histprob_desktop.analysis.elicitation.formula_distribution import (
    DistributionLike,
    SampledDistribution,
    mean_and_sd,
    probability_below,
    probability_up_to,
    quantiles,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import round_to_spread
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.language.number_formatting import is_percent, is_year, number_text, one_in, probability_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import Fix, UserError

_WORTH_SAYING = 0.0005
"""A chance that shows in a run of the usual length some dozens of times."""
_SKEWED = 0.07
_SHARE_WORDS = re.compile(r"share|proportion|fraction|probability|chance|per ?cent", re.IGNORECASE)


@dataclass(frozen=True)
class BoundsWarning:
    """Holds a warning that a belief passes a natural bound, with its fixes."""

    text: str
    fixes: tuple[Fix, ...] = ()
    """Each replaces the whole formula."""


def implication(statement: Statement, spread: DistributionLike, unit: str = "") -> str:
    """Returns a sentence on a chance that the user has not stated, and on the skew if it is marked."""
    if statement.declaration.event:
        chance = 1 - probability_up_to(spread, 0.5)
        if not 0 < chance < 1:
            return f"This {one_in(chance)} happens."
        return f"This gives a {one_in(chance)} chance that it happened. Is that what you believe?"
    stated = {field.level for field in statement.fields.values()} | {read_number(key) for key, _ in statement.pairs}
    tail = next((tail for tail in (0.05, 0.01) if 1 - tail not in stated), 0.1)
    least, low, high, greatest = quantiles(spread, 0.001, tail, 1 - tail, 0.999)
    if least == greatest:
        return f"This is always {number_text(least, unit)}: it leaves no room for doubt."
    width = high - low
    if is_year(unit) and width < 2 and not spread.discrete:
        # No whole year would cut off a tail.
        years = " to ".join(dict.fromkeys(number_text(round(year), unit) for year in (least, greatest)))
        return f"This all but rules out any date outside {years}. Is that what you believe?"
    high, over = _round_tail(high, tail, width, spread, unit, lambda x: 1 - probability_up_to(spread, x))
    low, under = _round_tail(low, tail, width, spread, unit, lambda x: probability_below(spread, x))
    less, more = ("a date before", "a date after") if is_year(unit) else ("less than", "more than")
    first, last = (number_text(x, unit, spread=width if width < 1e-4 * abs(x) else None) for x in (low, high))
    above, below = f"{more} {last}", f"{less} {first}"
    if over <= 0:
        over, above = 1 - probability_below(spread, high), f"{last}, its greatest value"
    lower = f", and {one_in(under)} of {below}" if under > 0 else ""
    question = f"This gives a {one_in(over)} chance of {above}{lower}. Is that what you believe?"
    return f"{question} {_skew(statement, spread, unit, width)}".strip()


def names_a_share(unit: str, name: str) -> bool:
    return is_percent(unit) or bool(_SHARE_WORDS.search(f"{unit} {name}"))


def bounds_warning(
    statement: Statement, distribution: DistributionLike, formula: str, unit: str = "", name: str = ""
) -> BoundsWarning | None:
    """Points out a share that may pass 100%, or an amount that may be negative. A cut on that side settles it."""
    low, median, high = quantiles(distribution, 0.05, 0.5, 0.95)
    if is_year(unit) or median <= 0 or statement.declaration.event:
        return None
    typed = [number for text in statement.positions.values() if (number := read_number(text)) is not None]
    named_share = names_a_share(unit, name)
    share = median <= 1 and (named_share or (not unit and not distribution.discrete and max(typed, default=2) <= 1))
    amount = named_share or bool(unit) or min(typed, default=-1) >= 0
    over = 1 - probability_up_to(distribution, 1) if share and "cut.max" not in statement.slots else 0
    under = probability_below(distribution, 0) if amount and "cut.min" not in statement.slots else 0
    whole = "100%" if is_percent(unit) else "1"
    sides = [(under, "less than 0", "cut.min", "0"), (over, f"more than {whole}", "cut.max", whole)]
    sides = [side for side in sides if side[0] >= _WORTH_SAYING]
    if not sides:
        return None
    cuts = {slot: limit for _, _, slot, limit in sides}
    fixes = [Fix(f"Cut off at {' and '.join(cuts.values())}", write_statement(statement.put(cuts), formula))]
    family = "beta" if share else "lognormal"
    if statement.family not in ("either", "bins") and low > 0 and (high < 1 or not share):
        fixes += _bounded(statement, distribution, family, formula, unit)
    kind = "a share" if share else "a count or an amount"
    chances = " and ".join(f"a {one_in(chance)} chance of {text}" for chance, text, _, _ in sides)
    return BoundsWarning(f"This gives {chances}. If it is {kind}, that is impossible.", tuple(fixes))


def _bounded(statement: Statement, distribution: DistributionLike, family: str, formula: str, unit: str) -> list[Fix]:
    """Returns a fix that puts the same limits in a bounded family: those stated if they will do, or the curve's."""
    for elicited in (elicited_range(statement, distribution, unit), curve_range(statement, distribution, unit)):
        with suppress(UserError):
            bounded = restate(elicited, family, unit, statement)
            return [Fix(f"Use a {FAMILIES[family].label.lower()} curve", write_statement(bounded, formula))]
    return []


def _round_tail(
    value: float, tail: float, width: float, distribution: DistributionLike, unit: str, beyond: Callable[[float], float]
) -> tuple[float, float]:
    """Returns the roundest number near `value` that still has about the chance `tail` beyond it, and that chance."""
    if not distribution.discrete:
        for rounded in (
            [round(value)] if is_year(unit) else [round_to_spread(value, 1.5 * width / 10**n) for n in range(4)]
        ):
            if 0.75 < beyond(rounded) / tail < 1.33:
                return rounded, tail
        # A whole year may round onto a limit of the belief, beyond which nothing lies.
        inner = max(floor(value), ceil(value), key=beyond)
        value = inner if beyond(rounded) <= 0 < beyond(inner) <= 0.5 else rounded
    return value, beyond(value)


def _skew(statement: Statement, spread: DistributionLike, unit: str, width: float) -> str:
    if spread.discrete or isinstance(spread, SampledDistribution) or statement.pairs:
        return ""
    below = probability_up_to(spread, float(spread.most_likely()))
    if abs(below - 0.5) < _SKEWED:
        return ""
    side = (("after", "before") if is_year(unit) else ("above", "below"))[below > 0.5]
    most = max(below, 1 - below)
    part = "all" if most == 1 else "nearly all" if most > 0.99 else probability_text(most, error=0.01)
    mean = "there is no mean"
    if spread.finite_moments > 1:
        mean = f"the mean is {number_text(mean_and_sd(spread)[0], unit, spread=width)}"
    return f"It is skewed: {part} of it lies {side} the most likely value, and {mean}."
