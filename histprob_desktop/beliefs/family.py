"""Defines the record of a family: its parameterisations, their constraints, and how each builds a distribution."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from histprob_desktop.beliefs.array_helpers import Mask
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.language.signature_record import Parameter, Signature


class Choice(NamedTuple):
    """Describes one of the texts that a parameter may be."""

    name: str
    label: str
    suits: str


@dataclass(frozen=True)
class FamilyParameter(Parameter):
    """Describes one parameter of a distribution family."""

    position: bool = False
    """Whether it is a place on the value axis, in the quantity's own unit, and so can be dragged."""
    width: bool = False
    """Whether it is a distance along the value axis from the parameterisation's one position."""
    probability: bool = False
    shape: bool = False
    """Whether it is a pure number that sets the curve's shape, and so takes no suffix."""
    level: float | None = None
    """For a percentile, its share. A call may state any other percentile in its place."""
    inline: bool = False
    """Whether it takes a distribution written in place."""
    choices: tuple[Choice, ...] = ()
    """The texts that it may be, if it is a text and not a number. The first is its default."""
    measured: bool = False
    """Whether it is a laboratory's figure, which is no calendar year."""

    def at_level(self, level: float) -> "FamilyParameter":
        """Returns this percentile moved to another level; 0 and 1 are the absolute limits."""
        if level in (0, 1):
            return replace(self, name=("min", "max")[int(level)], label=("Minimum", "Maximum")[int(level)], level=level)
        return replace(self, name=percentile_name(level), label=f"{percent(level)} chance below", level=level)


def percent(level: float) -> str:
    return f"{100 * level:.10f}".rstrip("0").rstrip(".") + "%"


def percentile_name(level: float) -> str:
    """Returns `p2_5` for 0.025."""
    return "p" + percent(level)[:-1].replace(".", "_")


def percentile_level(name: str) -> float | None:
    """Returns 0.025 for `p2_5`, or None if the name is not that of a percentile."""
    match = re.fullmatch(r"p([0-9]+)(?:_([0-9]+))?", name)
    return float(f"{match[1]}.{match[2] or 0}e-2") if match else None


class ParameterValue(Struct, frozen=True):
    """Holds a parameter with its value."""

    field: FamilyParameter
    value: Floats
    literal: bool = True
    """Whether it is written as a plain number, which calls for another remedy than a belief that strays."""
    unit: str = ""
    """What its number is written in, for messages: "£sd", "%", a date's unit, or nothing."""


class CallValues(Struct, frozen=True):
    """Holds the values of one call, for its constraints to check."""

    family: str
    named: dict[str, ParameterValue]
    """Under the names that the way declares, whichever percentiles were stated. Optional ones may be absent."""
    pairs: list[tuple[ParameterValue, ParameterValue | None]]
    """The value is None where it is a distribution."""
    inner: Callable[[], Distribution]
    """Makes the distribution of the inline field."""
    percentages: bool
    """Whether a key of a pair is written with a per cent sign."""
    choices: dict[str, str]


class CurveSummary(NamedTuple):
    """Holds the moments, limits and percentiles of a curve, for another family to match."""

    mean: float
    sd: float
    least: float
    greatest: float
    p5: float
    p25: float
    p50: float
    p75: float
    p95: float


Violation = tuple[Mask, str]
Constraint = Callable[[CallValues], Iterator[Violation]]


@dataclass(frozen=True)
class Parameterisation:
    """Describes one set of parameters by which a family can be stated."""

    label: str
    """What tells it from the family's other ways: "Absolute limits"."""
    usage: str
    fields: tuple[FamilyParameter, ...]
    build: Callable[..., Distribution]
    """Takes the lists of keys and of values if it has pairs, and then each field: a `Percentile` if it has a level,
    a `Distribution` if it is inline, a text if it has choices, None if it is left out and has no default, and
    otherwise an array."""
    rules: tuple[Constraint, ...] = ()
    """A rule is blamed only where all before it hold."""
    pair: tuple[FamilyParameter, FamilyParameter] | None = None
    """If it takes `key: value` pairs, what their two sides are."""
    open_ends: bool = False
    """Whether `min` may stand for its first percentile and `max` for its last."""
    match: Callable[[CurveSummary], tuple[float, ...]] | None = None
    """Gives the first fields the values that bring it near a curve. The form needs it to convert to these fields."""

    @property
    def absolute(self) -> bool:
        """Returns whether it is stated by absolute limits, and any places between them."""
        required = [field for field in self.fields if field.default is None]
        return {"min", "max"} <= {field.name for field in required} and all(field.position for field in required)

    @cached_property
    def percentiles(self) -> tuple[FamilyParameter, ...]:
        return tuple(field for field in self.fields if field.level is not None)


@dataclass(frozen=True, kw_only=True)
class Family(Signature):
    """Holds all that is known about a family of distributions."""

    label: str
    """Its name in the belief form: "PERT"."""
    suits: str
    """One line on when to choose it."""
    parameterisations: tuple[Parameterisation, ...]
    power_tail: bool = False
    """Whether it can lack a mean or an sd."""
    unit: str = ""
    """The unit of its values, if that is always the same."""
    needs_fixed: str = ""
    """If its parameters cannot be uncertain, the message that says so."""
    positive: bool = False
    """Whether it suits only quantities above 0."""
    whole: bool = False
    """Whether its values are whole numbers."""
    event: bool = False
    """Whether its 1 and 0 mean that something happens or does not."""
    sketch: str = ""
    """A member that shows its shape better than the example does."""
    words: Callable[[Mapping[str, str]], str] | None = None
    """Describes a member, from the text shown for each parameter, where a list of those would read badly."""

    @cached_property
    def matches(self) -> dict[tuple[str | None, ...], Any]:
        """Returns the store in which `bind` keeps what it has matched, by the names that a call uses."""
        return {}

    @property
    def default_limits(self) -> dict[str, float]:
        """Returns the `min` and `max` that hold where none is stated."""
        return {one.name: float(one.default) for one in self.parameters if one.name in ("min", "max") and one.default}

    @cached_property
    def wrapper(self) -> bool:
        """Returns whether it only alters another distribution."""
        return any(field.inline for field in self.parameterisations[0].fields)

    @property
    def convertible(self) -> bool:
        """Returns whether a range stated in another family can be put in this one."""
        ways = () if self.needs_fixed else self.parameterisations
        return any(way.absolute or way.percentiles or way.match or way.pair for way in ways)

    @property
    def symmetric(self) -> bool:
        """Returns whether it is usually stated by a centre and a spread, so that the centre is most likely."""
        return any(field.width for field in self.parameterisations[0].fields)

    @property
    def flat(self) -> bool:
        """Returns whether it is stated by two limits alone, and so has no most likely value."""
        return [field.name for field in self.parameterisations[0].fields] == ["min", "max"]


def parameterisation(
    label: str,
    build: Callable[..., Distribution],
    fields: tuple[FamilyParameter, ...],
    *checks: Constraint,
    pair: tuple[FamilyParameter, FamilyParameter] | None = None,
    **traits: Any,
) -> Parameterisation:
    """Returns a parameterisation whose usage lacks the family's name, which `define_family` adds."""
    parts = [f"{f.name}={f.default or ''}" if f.by_name or f.default else f.name for f in fields]
    if pair:
        parts.insert(0, f"{pair[0].name}: {pair[1].name}, ...")
    return Parameterisation(label, f"({', '.join(parts)})", fields, build, checks, pair, **traits)


def define_family(
    name: str, label: str, example: str, *ways: Parameterisation, summary: str, suits: str, **traits: Any
) -> Family:
    """Returns a family whose usages and parameters are gathered from its parameterisations."""
    ways = tuple(replace(way, usage=name + way.usage) for way in ways)
    parameters: dict[str, FamilyParameter] = {}
    for field in (field for way in ways for field in way.fields):
        parameters.setdefault(field.name, field)
    return Family(
        name=name,
        topic="Distributions",
        summary=summary,
        usages=tuple(way.usage for way in ways),
        parameters=tuple(parameters.values()),
        example=example,
        label=label,
        suits=suits,
        parameterisations=ways,
        **traits,
    )
