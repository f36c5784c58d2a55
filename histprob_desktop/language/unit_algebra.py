"""Reads units as people write them ("kg per modius", "tonnes a year", "km²"), and multiplies and compares them.

A word that is not a known measure is a label. A label cancels against itself, and is otherwise never an error.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import prod

from histprob_desktop.language.number_formatting import is_percent, is_year
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.units_of_measure import Measure, measures_named

PERSON = "person"
_PEOPLE = (PERSON, "persons", "people", "head", "heads", "capita", "inhabitant", "inhabitants", "soul", "souls")
_IRREGULAR = {"men": "man", "women": "woman", "children": "child", "oxen": "ox"}
_ENDINGS = (
    ("ies", "y"),
    ("sses", "ss"),
    ("ches", "ch"),
    ("ae", "a"),
    ("ii", "ius"),
    ("ss", "ss"),
    ("us", "us"),
    ("s", ""),
)
_PERIODS = {"annually": "year", "yearly": "year", "p.a.": "year", "monthly": "month", "weekly": "week", "daily": "day"}
_PERIOD = re.compile("|".join(rf"\b{re.escape(word)}(?!\w)" for word in _PERIODS), re.IGNORECASE)
_UNKNOWN_SCALE = re.compile(
    r"%|‰|(?<![\w^])[0-9]|\b(?:k|M|(?i:bn|mn|ppm|per ?cent|percentage|mille|hundreds?|thousands?|millions?|billions?"
    r"|factor|ratio|multiplier|conversion|times|index|log|ln))\b"
)
_PER = re.compile(r"/|\s(?:per|an?|each|every)\s", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)|\s(?:of|in|at|for)\s.*", re.IGNORECASE)
_POWERED = re.compile(r"(?:(square|sq\.?)\s+|(cubic|cu\.?)\s+)?(.+?)(?:\^?([2²])|\^?([3³]))?", re.IGNORECASE)
_LONGEST = 200


@dataclass(frozen=True)
class UnitTerm:
    """Holds one word of a unit: a measure, or a label. "Pound" has two meanings, and a label none."""

    key: str
    meanings: tuple[Measure, ...] = field(default=(), compare=False)
    typed: str = field(default="", compare=False)

    def text(self, plural: bool) -> str:
        if len(self.meanings) == 1:
            return self.typed if self.typed == "£sd" and plural else self.meanings[0].names[plural]
        if self.key == PERSON:
            return "people" if plural else PERSON
        if (normalise_name(self.typed) != self.key) == plural:
            return self.typed
        irregular = {one: many for many, one in _IRREGULAR.items()}
        return self.key if not plural else irregular.get(self.key) or re.sub(r"(?<=[^aeiou])y$", "ie", self.key) + "s"


@dataclass(frozen=True)
class Unit:
    """Holds a product of powers of terms."""

    powers: tuple[tuple[UnitTerm, Fraction], ...] = ()
    loose: bool = False
    """Whether a factor has no known unit. It may be a conversion, so nothing can be concluded from the terms."""

    def __mul__(self, other: "Unit") -> "Unit":
        if not (self.powers and other.powers):
            return Unit(self.powers or other.powers, self.loose or other.loose)
        return unit_of_terms((*self.powers, *other.powers), self.loose or other.loose)

    def __truediv__(self, other: "Unit") -> "Unit":
        return self * other**-1

    def __pow__(self, exponent: Fraction | int) -> "Unit":
        if exponent == 1:
            return self
        return unit_of_terms(((term, power * exponent) for term, power in self.powers), self.loose)

    @property
    def labels(self) -> set[UnitTerm]:
        """Returns the labels that might be measures of some unlisted kind."""
        return {term for term, _ in self.powers if not term.meanings and term.key != PERSON}

    @property
    def kinds(self) -> set[str]:
        return {measure.kind for term, _ in self.powers for measure in term.meanings}

    @property
    def text(self) -> str:
        """Returns the unit in words that `read_unit` reads back."""
        above = [_term_text(term, power, True) for term, power in self.powers if power > 0]
        below = [(term, -power) for term, power in self.powers if power < 0]
        below.sort(key=lambda each: Unit((each,)).kinds == {"time"})
        return " ".join([*filter(None, [" × ".join(above)]), *(f"per {_term_text(*each, False)}" for each in below)])


PURE = Unit()
"""The unit of a share, a factor or a truth value."""
UNKNOWN = Unit(loose=True)


def unit_of_terms(powers: Iterable[tuple[UnitTerm, Fraction]], loose: bool = False) -> Unit:
    summed: dict[UnitTerm, Fraction] = defaultdict(Fraction)
    for term, power in powers:
        summed[term] += power
    return Unit(tuple((term, power) for term, power in summed.items() if power), loose)


def _term_text(term: UnitTerm, power: Fraction, plural: bool) -> str:
    return term.text(plural) + {Fraction(1): "", Fraction(2): "²", Fraction(3): "³"}.get(power, f"^{power}")


@lru_cache(maxsize=4096)
def read_unit(text: str) -> Unit:
    if is_percent(text):
        return PURE
    if not text.strip() or len(text) > _LONGEST:
        return UNKNOWN
    spelt = "year" if is_year(text) else _PERIOD.sub(lambda word: f" per {_PERIODS[word[0].lower()]}", text)
    above, *below = _PER.split(f" {spelt} ")
    powers = [*_terms(above), *((term, -power) for phrase in below for term, power in _terms(phrase))]
    return unit_of_terms(powers, bool(_UNKNOWN_SCALE.search(text)) or not powers)


def _terms(phrase: str) -> Iterator[tuple[UnitTerm, Fraction]]:
    for part in re.split("[×*·]", _REMARK.sub("", phrase)):
        if words := part.replace("-", " ").split():
            label = UnitTerm(normalise_name(" ".join([*words[:-1], _singular(words[-1])])), (), " ".join(words))
            yield from _measures(words) or [(label, Fraction(1))]


def _measures(words: list[str]) -> list[tuple[UnitTerm, Fraction]]:
    """Reads "tonne km", "person years" and "kg wheat". "Foot soldiers" and "Castilian pounds" give nothing."""
    for length in range(min(3, len(words)), 0, -1):
        if found := _measure(" ".join(words[:length])):
            rest = _measures(words[length:])
            is_amount = found[0].meanings[0].kind not in ("length", "time") and found[0].key not in ("as", "mark")
            return [found, *rest] if rest or is_amount or found[1] > 1 or length == len(words) else []
    rest = _measures(words[1:]) if len(words) > 1 and _singular(words[0]) in (PERSON, "man") else []
    return [(UnitTerm(PERSON), Fraction(1)), *rest] if rest else []


def _measure(words: str) -> tuple[UnitTerm, Fraction] | None:
    parts = _POWERED.fullmatch(words)
    if not parts or not (meanings := measures_named(parts[3].rstrip("."))):
        return None
    power = 2 if parts[1] or parts[4] else 3 if parts[2] or parts[5] else 1
    return UnitTerm(
        meanings[0].names[0] if len(meanings) == 1 else _singular(parts[3]), tuple(meanings), parts[3]
    ), Fraction(power)


def _singular(word: str) -> str:
    word = normalise_name(word)
    if word in _PEOPLE:
        return PERSON
    ending, singular = next((pair for pair in _ENDINGS if word.endswith(pair[0])), ("", ""))
    return _IRREGULAR.get(word) or word.removesuffix(ending) + singular


@dataclass(frozen=True)
class UnitGap:
    """Describes how one unit differs from another."""

    kinds: frozenset[str]
    """The base dimensions whose powers differ."""
    clashes: tuple[tuple[tuple[Measure, Fraction], ...], ...]
    """For each other dimension that appears at two scales, its measures and their powers in the quotient."""
    labels: bool
    """Whether a label is left over, which might be a measure."""

    @property
    def inexact(self) -> tuple[Measure, ...]:
        """Returns the measures of a clash between two systems, which no exact factor relates."""
        return next((tuple(each for each, _ in clash) for clash in self.clashes if _spans_systems(clash)), ())

    @property
    def ambiguous(self) -> Measure | None:
        """Returns a measure of a clash whose size is in doubt, such as the ton."""
        return next((each for clash in self.clashes for each, _ in clash if each.ambiguous), None)

    @property
    def factor(self) -> float:
        """Returns what a number in the first unit is multiplied by to be in the second."""
        return float(prod(measure.factor**power for clash in self.clashes for measure, power in clash))

    def certain(self) -> "UnitGap":
        """Returns the gap without the clashes that may be no slip.

        Moneys of two systems are often reckoned as equal, and a label such as "workdays" may hide a length of time.
        """
        clashes = tuple(
            clash
            for clash in self.clashes
            if not (clash[0][0].kind == "money" and _spans_systems(clash))
            and not (clash[0][0].kind == "time" and self.labels)
            and (_spans_systems(clash) or replace(self, clashes=(clash,)).factor != 1)
        )
        return replace(self, clashes=clashes)


def _spans_systems(clash: Iterable[tuple[Measure, Fraction]]) -> bool:
    powers: dict[str, Fraction] = defaultdict(Fraction)
    for measure, power in clash:
        powers[measure.system] += power * measure.dimension[1]
    return any(powers.values())


@lru_cache(maxsize=4096)
def unit_gap(unit: Unit, other: Unit) -> UnitGap:
    quotient = unit / other
    plain = {term.meanings[0].kind for term, _ in quotient.powers if len(term.meanings) == 1}
    by_dimension, labels = defaultdict(list), bool(quotient.labels)
    for term, power in quotient.powers:
        meanings = [each for each in term.meanings if each.kind in plain]
        if len(meanings) == 1:
            by_dimension[meanings[0].dimension[0]].append((meanings[0], power))
        else:
            labels = labels or bool(term.meanings)
    kinds = {name for name, found in by_dimension.items() if sum(power * each.dimension[1] for each, power in found)}
    return UnitGap(
        frozenset(kinds), tuple(tuple(by_dimension[name]) for name in by_dimension if name not in kinds), labels
    )
