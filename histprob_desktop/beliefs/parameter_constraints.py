"""Defines the constraints on the values of a call, and what to tell the user where they are violated."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from histprob_desktop.beliefs.array_helpers import Mask, anywhere
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.family import CallValues, Constraint, ParameterValue, Violation, percent
from histprob_desktop.beliefs.truncation import log_kept
from histprob_desktop.language.number_formatting import number_text

LARGEST_COUNT = 1e15
"""Above this, floating point soon fails to tell neighbouring whole numbers apart."""


def value_text(value: Floats, digits: int = 10) -> str:
    return f"{float(f'{value:.{digits}g}'):,.15g}"


def parameter_text(term: ParameterValue) -> str:
    """Returns words such as `the minimum (40)`, without the number if it varies."""
    level, label = term.field.level, term.field.label
    name = f"{percent(level)} point" if level and level < 1 else label[0].lower() + label[1:]
    if np.ndim(term.value):
        return f"the {name}"
    if term.unit:
        return f"the {name} ({number_text(float(term.value), term.unit)})"
    return f"the {name} ({value_text(term.value, 10 if term.literal else 4)})"


def _opening(term: ParameterValue) -> str:
    return "T" + parameter_text(term)[1:]


def _each(
    names: Sequence[str], broken: Callable[[Floats], Mask], cause: str, if_fixed: str, if_varied: str
) -> Constraint:
    def rule(terms: CallValues) -> Iterator[Violation]:
        for term in (terms.named[name] for name in names):
            if anywhere(mask := broken(term.value)):
                remedy = if_fixed if term.literal else if_varied
                yield mask, f"In {terms.family}, {parameter_text(term)} {cause}. {remedy}."

    return rule


_REORDER = "Change one of them, so that they run from lowest to highest"
_SEPARATE = "Narrow the beliefs behind them, or write one as the other plus a positive amount"
_KEEP_POSITIVE = "Give it a belief that stays above 0, such as lognormal, or cut it with truncate"


def positive(*names: str, remedy: str = "Give a larger value") -> Constraint:
    return _each(names, lambda x: x <= 0, "must be above 0", remedy, _KEEP_POSITIVE)


def not_negative(*names: str) -> Constraint:
    return _each(names, lambda x: x < 0, "cannot be negative", "Give 0 or more", _KEEP_POSITIVE)


def at_least_one(name: str, remedy: str = "Give 1 or more") -> Constraint:
    return _each([name], lambda x: x < 1, "cannot be below 1", remedy, remedy)


def at_most(name: str, limit: float, remedy: str) -> Constraint:
    return _each([name], lambda x: x > limit, f"cannot be above {limit:,.0f}", remedy, remedy)


def probability(name: str) -> Constraint:
    return _each(
        [name],
        lambda x: (x < 0) | (x > 1),
        "must lie between 0 and 1",
        "For a percentage, add the % sign",
        "Give it a belief that stays between 0 and 1, such as beta, or cut it with truncate",
    )


def whole(*names: str) -> Constraint:
    return _each(names, lambda x: np.floor(x) < x, "must be a whole number", "Round it", "Put round(...) around it")


def countable(*names: str) -> Constraint:
    remedy = "Use a continuous family, such as normal"
    return _each(names, lambda x: abs(x) > LARGEST_COUNT, "is too large to count in ones", remedy, remedy)


def _in_order(sequence: Sequence[ParameterValue], *, strictly: bool, remedy: str = _REORDER) -> Iterator[Violation]:
    for first, second in pairwise(sequence):
        if anywhere(mask := first.value >= second.value if strictly else first.value > second.value):
            relation = "must be below" if strictly else "is above"
            advice = remedy if first.literal and second.literal else _SEPARATE
            yield mask, f"{_opening(first)} {relation} {parameter_text(second)}. {advice}."


def ordered(*names: str, strictly: bool = False, remedy: str = _REORDER) -> Constraint:
    def rule(terms: CallValues) -> Iterator[Violation]:
        stated = [terms.named[name] for name in names if name in terms.named]
        return _in_order(stated, strictly=strictly, remedy=remedy)

    return rule


def _limited(terms: CallValues, values: Sequence[ParameterValue], last: str) -> list[ParameterValue]:
    low, high = terms.named.get("min"), terms.named.get(last)
    return [term for term in (low, *values, high) if term]


def _weights(weights: Sequence[ParameterValue]) -> Iterator[Violation]:
    for weight in weights:
        if anywhere(mask := weight.value < 0):
            yield mask, f"{_opening(weight)} cannot be negative. Give 0 or more."
    nothing = reduce(np.logical_and, (weight.value == 0 for weight in weights))
    yield np.asarray(nothing), "All the weights are 0. Give at least one of them a weight above 0."


def rising_percentiles(terms: CallValues) -> Iterator[Violation]:
    for level, _ in terms.pairs:
        if anywhere(mask := (level.value <= 0) | (level.value >= 1)):
            yield mask, f"{_opening(level)} must lie between 0% and 100%. Write it with a per cent sign, as in 5%: 45."
    yield from _in_order([level for level, _ in terms.pairs], strictly=True)
    yield from _in_order(_limited(terms, [value for _, value in terms.pairs if value], "max"), strictly=True)


def rising_bins(terms: CallValues) -> Iterator[Violation]:
    yield from _in_order(_limited(terms, [start for start, _ in terms.pairs], "end"), strictly=True)
    yield from _weights([weight for _, weight in terms.pairs if weight])


def sound_weights(terms: CallValues) -> Iterator[Violation]:
    weights = [weight for weight, _ in terms.pairs]
    yield from _weights(weights)
    # Unequal decimals, such as 0.7 and 0.2, are probabilities too.
    decimals = all(w.literal and w.value < 1 for w in weights) and len({float(w.value) for w in weights}) > 1
    if terms.percentages or decimals:
        total = reduce(np.add, (weight.value for weight in weights))
        if not anywhere(mask := abs(total - 1) > 1e-6):
            return
        found = "do not add up to 100%" if np.ndim(total) else f"add up to {percent(float(total))}, not 100%"
        remedy = "Change them, or write plain weights such as 2: and 1:, which need not add up"
        yield mask, f"The {'percentages' if terms.percentages else 'probabilities'} {found}. {remedy}."


def something_kept(terms: CallValues) -> Iterator[Violation]:
    low, high = terms.named.get("min"), terms.named.get("max")
    mask = log_kept(terms.inner(), low.value if low else None, high.value if high else None) == -np.inf
    if mask.any():
        limits = " and ".join(
            f"{side} {parameter_text(term)}" for side, term in (("above", low), ("below", high)) if term
        )
        yield mask, f"The distribution gives no chance to values {limits}. Widen the limits, or move the distribution."
