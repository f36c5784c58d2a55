"""Lists the known measures, from `resources/measures.json`, with their sizes and sources."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import Any, Literal

import msgspec

from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.resource_paths import RESOURCES

Kind = Literal["length", "area", "volume", "mass", "time", "energy", "money"]
_POWERS_OF_LENGTH = {"length": 1, "area": 2, "volume": 3}


class Measure(msgspec.Struct, frozen=True):
    """Describes one named measure."""

    names: tuple[str, ...]
    """The singular, the plural, and then other spellings. A plural in -s is understood for each."""
    kind: Kind
    size: str
    """A fraction of its system's base (squared for an area), or in a system that Pint knows, Pint's expression."""
    source: str
    """The key of the source for its size."""
    ambiguous: tuple[str, ...] = ()
    """The measures that it may stand for. It is checked as the first, and is never converted."""
    system: str = ""
    in_pint: bool = False

    @property
    def dimension(self) -> tuple[str, int]:
        """Returns the base dimension and its power: ("length", 2) for an area."""
        return ("length", _POWERS_OF_LENGTH[self.kind]) if self.kind in _POWERS_OF_LENGTH else (self.kind, 1)

    @property
    def factor(self) -> Fraction:
        """Returns its size in its system's base. This loads Pint for a metric or imperial measure."""
        return _size_in_si(self.size) if self.in_pint else Fraction(self.size)


class SizeBelief(msgspec.Struct, frozen=True):
    """Holds a belief about the size of the measure `of`, in a `unit` of another system."""

    of: str
    unit: str
    formula: str
    rationale: str
    sources: tuple[str, ...]


class MeasureSource(msgspec.Struct, frozen=True):
    """Holds a citation, the address at which the passage was read, and what it says."""

    cite: str
    read_at: str
    says: str

    @property
    def text(self) -> str:
        return f"{self.cite} (read at {self.read_at})" if self.read_at else self.cite


class MeasureSystem(msgspec.Struct, frozen=True):
    """Holds measures whose ratios to each other are exact."""

    name: str
    measures: tuple[Measure, ...]
    pint: bool = False
    belief: SizeBelief | None = None


class _MeasureFile(msgspec.Struct, frozen=True):
    systems: tuple[MeasureSystem, ...]
    sources: dict[str, MeasureSource]


@cache
def _file() -> _MeasureFile:
    return msgspec.json.decode((RESOURCES / "measures.json").read_bytes(), type=_MeasureFile)


def sources() -> dict[str, MeasureSource]:
    return _file().sources


def system_of(measure: Measure) -> MeasureSystem:
    return next(system for system in _file().systems if system.name == measure.system)


@cache
def measures() -> tuple[Measure, ...]:
    return tuple(
        msgspec.structs.replace(each, system=system.name, in_pint=system.pint)
        for system in _file().systems
        for each in system.measures
    )


def measures_named(words: str) -> list[Measure]:
    """Returns the measures that `words` may mean: usually one or none, but a pound is a weight and a sum of money."""
    return _by_name().get(normalise_name(words), [])


@cache
def _by_name() -> dict[str, list[Measure]]:
    found = defaultdict(list)
    for measure in measures():
        names = [normalise_name(name) for name in measure.names]
        for name in {*names, *(f"{name}s" for name in names if len(name) > 2 or name in ("kg", "km", "yr", "hr"))}:
            found[name].append(measure)
    return dict(found)


@cache
def _size_in_si(expression: str) -> Fraction:
    # Fourteen digits hold every defined size, and drop the rounding of Pint's own arithmetic.
    return Fraction(f"{_registry()(expression).to_base_units().magnitude:.14g}")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
