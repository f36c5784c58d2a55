"""Converts one judgement (limits, how sure they are, and a most likely value) to the parameters of any family."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from histprob_desktop.analysis.elicitation.belief_form_slots import CUTS, Statement, write_statement
from histprob_desktop.analysis.elicitation.formula_distribution import (
    DistributionLike,
    fixed_distribution,
    mean_and_sd,
    quantiles,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import round_to_spread, spell, spell_length
from histprob_desktop.analysis.elicitation.roulette_method import chips_like
from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.family import CurveSummary, Parameterisation, percent, percentile_level, percentile_name
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

SURE_LEVELS = (0.99, 0.95, 0.9, 0.8, 0.5)
_NEARLY_ABSOLUTE = 0.005
"""The chance left beyond each absolute limit by a family that has no limits."""


@dataclass(frozen=True)
class ElicitedRange:
    """Holds the limits and the most likely value that a historian states, as formula text, whatever the family."""

    low: str
    likeliest: str
    """Empty if none was stated."""
    high: str
    below: float = 0.0
    """The chance of less than `low`: 0 if the limit is absolute."""
    above: float = 0.0

    def sure(self, level: float) -> "ElicitedRange":
        """Returns the same numbers, as limits that hold with the probability `level`."""
        tail = round((1 - level) / 2, 10)
        return replace(self, below=tail, above=tail)

    @property
    def level(self) -> float | None:
        """Returns how sure the limits are, or None if the two tails differ."""
        return round(1 - 2 * self.below, 10) if math.isclose(self.below, self.above, abs_tol=1e-10) else None


def stated_range(statement: Statement) -> ElicitedRange | None:
    """Returns the limits that `statement` gives explicitly, or None."""
    slots = statement.slots
    levels = {level: slots[slot] for slot in slots if (level := percentile_level(slot)) is not None}
    if statement.declaration.parameterisations[0].absolute:
        levels |= {level: slots[slot] for level, slot in ((0.0, "min"), (1.0, "max")) if slot in slots}
    if len(levels) < 2:
        return None
    first, last = min(levels), max(levels)
    return ElicitedRange(levels[first], slots.get("mode", ""), levels[last], first, round(1 - last, 10))


def curve_range(statement: Statement, distribution: DistributionLike, unit: str = "") -> ElicitedRange:
    """Returns the 90% limits and the mode of the curve, spelt like the numbers of `statement`."""
    low, high = quantiles(distribution, 0.05, 0.95)
    peak = float(distribution.most_likely())
    peaked = low < peak < high and not statement.declaration.flat
    first, likeliest, last = (
        spell(round_to_spread(x, high - low), statement.positions.values(), unit) for x in (low, peak, high)
    )
    return ElicitedRange(first, likeliest if peaked else "", last, 0.05, 0.05)


def elicited_range(statement: Statement, distribution: DistributionLike | None, unit: str = "") -> ElicitedRange:
    """Returns the range that is stated, with the rest read off the curve."""
    stated = stated_range(statement)
    if distribution is not None:
        curve = curve_range(statement, distribution, unit)
        return replace(stated, likeliest=stated.likeliest or curve.likeliest) if stated else curve
    if stated is None:
        raise UserError("Mend this belief first: its limits cannot be worked out.")
    return stated


def restate(elicited: ElicitedRange, family: str, unit: str = "", like: Statement | None = None) -> Statement:
    """States the range in `family`, cut and drawn like `like`. Raises `UserError` if the family cannot come near it."""
    statement = Statement(family, _slots(elicited, family, unit))
    statement = with_options_of(statement, like) if like else statement
    if "max" not in statement.slots and statement.declaration.default_limits and (read_number(elicited.high) or 0) > 1:
        raise UserError(f"{statement.declaration.label} is for shares: its limits must lie between 0% and 100%.")
    fixed_distribution(write_statement(statement))
    return statement


def with_options_of(new: Statement, old: Statement) -> Statement:
    """Returns `new` with the cuts of `old`, and drawn as often."""
    optional = [one.name for one in old.declaration.parameters if one.default and new.family == old.family]
    return new.put(old.only(*optional, *CUTS, *DRAW_OPTIONS))


def limit_choices(family: str) -> tuple[bool, bool, list[Parameterisation]]:
    """Returns whether `family` takes absolute limits, whether plausible ones, and its other parameterisations."""
    ways = FAMILIES[family].parameterisations
    plausible = any(way.percentiles for way in ways)
    return ways[0].absolute, plausible, [way for way in ways if way.match and len(ways) > 1]


def reparameterised(statement: Statement, way: Parameterisation, curve: Distribution, unit: str = "") -> Statement:
    """Returns the same curve, which has no cuts, in another parameterisation."""
    return Statement(statement.family, _matched(way, curve, list(statement.positions.values()), unit, digits=5))


def _matched(way: Parameterisation, curve: Distribution, like: Sequence[str], unit: str, digits: int) -> dict[str, str]:
    """Returns the values of `way` that come near the curve, spelt like the numbers in `like`."""
    assert way.match is not None
    levels = quantiles(curve, 0.05, 0.25, 0.5, 0.75, 0.95)
    summary = CurveSummary(*mean_and_sd(curve), *map(float, curve.support()), *levels)
    if not summary.p25 < summary.p50 < summary.p75:
        raise UserError("This belief has no spread, so it cannot be put in other terms.")
    slots = {}
    for field, value in zip(way.fields, way.match(summary), strict=False):
        if field.position:
            slots[field.name] = spell(round_to_spread(value, summary.sd), like, unit)
        elif field.width:
            slots[field.name] = spell_length(round_to_spread(value, value), like, unit)
        elif field.probability:
            slots[field.name] = spell(round_to_spread(value, 0.5), unit="%")
        else:
            slots[field.name] = str(value) if isinstance(value, int) else f"{float(f'{value:.{digits}g}'):.12g}"
    return slots


def _between(first: str, second: str, elicited: ElicitedRange, unit: str) -> str:
    """Returns the point half way, as a number if it can be."""
    a, b = read_number(first), read_number(second)
    if a is None or b is None:
        return f"({first} + {second}) / 2"
    return spell(round_to_spread((a + b) / 2, abs(b - a) / 5), (elicited.likeliest, elicited.high, elicited.low), unit)


def _usual(elicited: ElicitedRange, unit: str) -> str:
    """Returns the formula of the PERT through the range, or of the uniform if it has no most likely value."""
    return write_statement(restate(elicited, "pert" if elicited.likeliest else "uniform", unit))


def _curve(elicited: ElicitedRange, family: str, unit: str) -> Distribution:
    if (curve := fixed_distribution(_usual(elicited, unit))) is None:
        raise UserError(f"{FAMILIES[family].label} cannot be fitted to limits that are formulas. Type it as a formula.")
    return curve


def _slots(elicited: ElicitedRange, family: str, unit: str) -> dict[str, str]:
    declared = FAMILIES[family]
    first = declared.parameterisations[0]
    if fitted := next((way for way in declared.parameterisations if way.percentiles), None):
        return _percentile_slots(elicited, fitted, first.absolute, unit)
    if first.absolute:
        return _absolute_slots(elicited, family, unit)
    if not declared.convertible:
        raise UserError(f"{declared.label} is not stated by limits. Type it as a formula, as in {declared.example}.")
    curve, like = _curve(elicited, family, unit), (elicited.likeliest, elicited.high, elicited.low)
    if first.pair:
        return _pair_slots(elicited, family, curve, unit)
    if declared.positive and quantiles(curve, 0.05)[0] <= 0:
        raise UserError(f"{declared.label} is for quantities above 0, and your limits reach lower.")
    return _matched(first, curve, like, unit, digits=3)


def _percentile_slots(elicited: ElicitedRange, way: Parameterisation, absolute: bool, unit: str) -> dict[str, str]:
    below, above = elicited.below, elicited.above
    if not way.open_ends and (below or above or not absolute):
        below, above = below or _NEARLY_ABSOLUTE, above or _NEARLY_ABSOLUTE
    likeliest = elicited.likeliest or _between(elicited.low, elicited.high, elicited, unit)
    middle = {field.name: likeliest for field in way.fields if field.name in ("mode", "p50")}
    first, last = percentile_name(below) if below else "min", percentile_name(1 - above) if above else "max"
    return {first: elicited.low, **middle, last: elicited.high}


def _absolute_slots(elicited: ElicitedRange, family: str, unit: str) -> dict[str, str]:
    """Returns absolute limits and the places between them. Plausible limits move out to where their curve ends."""
    declared, like = FAMILIES[family], (elicited.likeliest, elicited.high, elicited.low)
    ends = [elicited.low, elicited.high]
    if elicited.below or elicited.above:
        low, high = map(float, _curve(elicited, family, unit).support())
        ends = [spell(round_to_spread(end, high - low), like, unit) for end in (low, high)]
    if declared.whole:
        ends = [text if (end := read_number(text)) is None or end % 1 == 0 else str(round(end)) for text in ends]
    likeliest = elicited.likeliest or _between(elicited.low, elicited.high, elicited, unit)
    left, right = (_between(end, likeliest, elicited, unit) for end in ends)
    places = {"min": ends[0], "left": left, "mode": likeliest, "right": right, "max": ends[1]}
    return {field.name: places[field.name] for field in declared.parameterisations[0].fields if field.name in places}


def _pair_slots(elicited: ElicitedRange, family: str, curve: Distribution, unit: str) -> dict[str, str]:
    like = (elicited.likeliest, elicited.high, elicited.low)
    if family == "bins":
        return dict(chips_like(curve).statement(like, unit).slots)
    if family == "either":
        return {"key.0": "1", "value.0": _usual(elicited, unit)}
    low, high = quantiles(curve, 0.05, 0.95)
    levels = (0.5,) if elicited.below else (0.25, 0.5, 0.75)
    points = {
        level: spell(round_to_spread(value, (high - low) / 2), like, unit)
        for level, value in zip(levels, quantiles(curve, *levels), strict=True)
    }
    ends = ((elicited.below, elicited.low), (1 - elicited.above, elicited.high))
    points |= {level: end for level, end in ends if 0 < level < 1}
    limits = {("min", "max")[int(level)]: end for level, end in ends if level in (0, 1)}
    return dict(Statement(family, limits).with_pairs((percent(level), points[level]) for level in sorted(points)).slots)
