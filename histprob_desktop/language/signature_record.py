"""Describes a function or family, for checking, completion, hints and the reference page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    """Describes one parameter of a function or family."""

    name: str
    label: str
    """In the historian's words: "Most likely value"."""
    default: str | None = None
    """As formula text; "" for an optional parameter that has no default. None if it is required."""
    by_name: bool = False
    """Whether it must be written `name=`."""


@dataclass(frozen=True, kw_only=True)
class Signature:
    """Holds the name, parameters and documentation of a function or family."""

    name: str
    topic: str
    """The heading that it stands under in the reference."""
    summary: str
    usages: tuple[str, ...]
    """Each way to call it, as shown in hints: `pert(min, mode, max, weight=4)`."""
    parameters: tuple[Parameter, ...]
    example: str
