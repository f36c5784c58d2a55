"""Holds a what-if question as it is typed. It is light to import, since the window builds one."""

from msgspec import Struct

STEPS = 21


class WhatIfOptions(Struct, frozen=True):
    """Holds the range, the target and the chance of passing it. What is left empty is chosen to suit."""

    low: str | float = ""
    high: str | float = ""
    target: str | float = ""
    chance: str | float = ""
    steps: int = STEPS
    log: bool | None = None
    """Whether the values rise by equal factors."""
