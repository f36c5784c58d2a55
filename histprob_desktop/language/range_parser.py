"""Reads ranges as people write them (`39-42`, `40 to 100M`, `AD 117-38`), and words the beliefs that they may mean."""

import re
from typing import NamedTuple

from histprob_desktop.language.number_literals import (
    COUNTED_BACK,
    ERAS,
    MINUS_SIGNS,
    POWERS,
    NumberLiteral,
    read_literal,
)
from histprob_desktop.problems import UserError

_LONGEST = 120
_WIDEST_ABBREVIATION = 1.25
"""812-14 ends at 814, but 100-50 is as likely to be reversed as to end at 150."""
_OPENING = re.compile(r"\s*(?:(between)|from)\s", re.IGNORECASE)
_JOINT = re.compile(rf"--|[{re.escape(MINUS_SIGNS)}]|\.{{2,3}}|…|(?<![a-z])(?:to|and)(?![a-z])", re.IGNORECASE)


class NumberPair(NamedTuple):
    """Holds two numbers as they were typed, and what joins them."""

    first: NumberLiteral
    second: NumberLiteral
    joint: str
    """One of "-", " - " (a dash with a space on each side), "/" and "to"."""

    def ends(self) -> tuple[NumberLiteral, NumberLiteral]:
        """Returns both ends, with a shared suffix or era on both and an abbreviated end (`812-14`) written out."""
        first, second = self.first, self.second
        if not first.suffix:
            carried = first._replace(suffix=second.suffix)
            # `500-2k` starts at 500, not at 500k.
            if second.suffix in ERAS or carried.value <= second.value:
                first = carried
        elif not second.suffix and (first.suffix in ERAS or float(first.figures) <= float(second.figures)):
            second = second._replace(suffix=first.suffix)
        shared = first.suffix == second.suffix and not (self.first.suffix and self.second.suffix)
        if shared and first.figures.isdigit() and second.figures.isdigit():
            falling = first.suffix in COUNTED_BACK
            if self.joint == "/" or (self.joint != "to" and (not falling or second.figures[0] == "0")):
                second = second._replace(figures=written_out(first.figures, second.figures, falling))
        if first.suffix in ("CE", "BCE") and float(first.figures) == 0:
            first = NumberLiteral("1", "BCE")
        return first, second

    def is_subtraction(self) -> bool:
        """Returns whether the pair is spaced and falling, as in `42 - 39`."""
        if self.joint != " - " or self.first.value <= self.second.value:
            return False
        # `10 - 20%` falls only if the suffix is not shared. `1 - 20%` is how a remainder is written.
        shared = not self.first.suffix and self.second.suffix in POWERS and self.first.value != 1
        return not (shared and float(self.first.figures) < float(self.second.figures))


def written_out(first: str, second: str, falling: bool = False) -> str:
    """Returns the digits that `second` abbreviates after `first` (117-38; 340/39 when `falling`), or `second`."""
    if len(second) >= len(first):
        return second
    full = int(first[: -len(second)] + second)
    neighbour = int(first) + (-1 if falling else 1)
    if str(neighbour).endswith(second):
        return str(neighbour)
    return str(full) if (full < int(first) if falling else full > int(first)) else second


def read_pair(text: str) -> NumberPair | None:
    """Reads `text` as two numbers joined by a dash or a word."""
    if len(text) > _LONGEST:
        return None
    opening = _OPENING.match(text)
    text = text[opening.end() :] if opening else text
    joints = list(_JOINT.finditer(text))
    for joint in joints:
        if joint[0].lower() == "and" and not (opening and opening[1]):
            continue
        left, right = text[: joint.start()], text[joint.end() :]
        if joint[0] == "--" and left.lstrip()[:1] in MINUS_SIGNS:
            right = f"-{right}"
        try:
            first, second = read_literal(left), read_literal(right)
        except UserError:
            continue
        if first and second:
            if opening or joint[0] not in (*MINUS_SIGNS, "--"):
                return NumberPair(first, second, "to")
            return NumberPair(first, second, " - " if left[-1].isspace() and right[0].isspace() else "-")
    return None


def read_range(text: str) -> tuple[str, str] | None:
    """Returns the low and high ends, as formula text, of a field that holds a rising range."""
    pair = read_pair(text)
    if pair is None or pair.is_subtraction():
        return None
    low, high = pair.ends()
    if high.figures != pair.second.figures and not high.suffix and high.value > _WIDEST_ABBREVIATION * low.value:
        return None
    return (low.text, high.text) if low.value <= high.value else None


def absolute_belief(low: str, high: str) -> str:
    """Returns the belief that the value cannot lie outside the range."""
    return f"uniform({low}, {high})"


def plausible_belief(low: str, high: str) -> str:
    """Returns the belief that the value lies in the range 9 times in 10, keeping shares and amounts positive."""
    first, second = read_literal(low), read_literal(high)
    family = "normal"
    if first and second and first.value > 0 and second.suffix not in ERAS:
        family = "beta" if second.suffix == "%" and second.value < 1 else "lognormal"
    return f"{family}(p5={low}, p95={high})"
