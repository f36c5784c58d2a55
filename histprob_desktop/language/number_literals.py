"""Reads one number as people write it: `6.5e7`, `65 million`, `22%`, `31 BC`, or alone `1 000 000` and `3,5`."""

import math
import re
from typing import NamedTuple
from unicodedata import numeric

from histprob_desktop.language.pounds_shillings_pence import MONEY, PER_POUND, SCALE, money_text, read_money
from histprob_desktop.problems import Fix, UserError

POWERS = {"k": 3, "M": 6, "bn": 9, "%": -2}
ERAS = ("CE", "BCE", "cal BP")
COUNTED_BACK = {"BCE": 1, "cal BP": 1950}
"""The eras that count backwards, each with the astronomical year that its 0 would be."""
MINUS_SIGNS = "-−–—‐‑‒"
INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff\u00ad"
"""Marks that come along with text pasted from PDFs and web pages."""

_SUFFIXES = {
    "": "",
    "k": "k",
    "thousand": "k",
    "m": "M",
    "million": "M",
    "bn": "bn",
    "billion": "bn",
    "%": "%",
    "ce": "CE",
    "ad": "CE",
    "bce": "BCE",
    "bc": "BCE",
    "calbp": "cal BP",
    "calbc": "BCE",
    "calbce": "BCE",
    "calad": "CE",
    "calce": "CE",
}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"
_FIGURES = rf"(?:{_DIGITS}(?:\.(?!\.)(?:{_DIGITS})?)?|\.{_DIGITS}){_EXPONENT}"
_ERA = r"(?ai:(?:cal\.?\s?)?(?:b\.c\.e\.?|b\.c\.?|c\.e\.?|a\.d\.?|bce|bc|ce|ad)|cal\.?\s?(?:bp|b\.p\.?))"
_SUFFIX = rf"(?:%|{_ERA}(?!\w)|{SCALE})"
_MIXED = r"(?:[0-9]{1,15}[ ][1-9][0-9]?/[1-9][0-9]?(?![0-9/^]|\.[0-9])|(?:[0-9]{1,15}\s?)?[¼-¾⅐-⅞])"
_DECADE = r"[0-9]{3}0s(?!\.?\s*[0-9])"
LITERAL = rf"{_ERA}\s+{_FIGURES}|(?!{_DECADE})(?:{MONEY})|(?:{_MIXED}|{_FIGURES})(?:\s*{_SUFFIX})?"
"""The pattern of a number inside a formula."""

_LONGEST = 400
_PARTS = re.compile(
    rf"(?:(?P<era>{_ERA})\s+)?(?P<sign>[+{re.escape(MINUS_SIGNS)}]?)\s*"
    rf"(?P<figures>(?P<mixed>{_MIXED})|\.?[0-9](?:[0-9_.,'’\s]*[0-9.])?{_EXPONENT})\s*(?P<suffix>{_SUFFIX})?"
)
_MAY_BE_MONEY = re.compile(r"[^(]{2,60}")
_PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_UNGROUPED = re.compile(_FIGURES)
_AMBIGUOUS_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_DECIMAL_COMMA = re.compile(rf"[0-9]+,[0-9]+{_EXPONENT}")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")


class NumberLiteral(NamedTuple):
    """Holds a number as it was typed: its figures and its suffix."""

    figures: str
    """The figures with any sign, in the form that `float` reads."""
    suffix: str = ""
    """The suffix, spelt as in `tree.Number`."""

    @property
    def value(self) -> float:
        if self.suffix in COUNTED_BACK:
            return COUNTED_BACK[self.suffix] - float(self.figures)
        if self.suffix in PER_POUND:
            return float(self.figures) / PER_POUND[self.suffix]
        if self.suffix not in POWERS:
            return float(self.figures)
        # Shifting the exponent keeps 1.1% the nearest float to 0.011, which multiplying would not.
        mantissa, _, exponent = self.figures.lower().partition("e")
        return float(f"{mantissa}e{int(exponent or 0) + POWERS[self.suffix]}")

    @property
    def text(self) -> str:
        """Returns the number as it may stand anywhere in a formula."""
        if self.suffix in PER_POUND:
            return money_text(self.value, self.suffix, 6)
        return f"{self.figures} {self.suffix}" if self.suffix in ERAS else self.figures + self.suffix


def read_literal(text: str) -> NumberLiteral | None:
    """Returns the number that is the whole of `text`, or None. Raises `UserError` if it is ambiguous or impossible."""
    if _PLAIN.fullmatch(text):
        return NumberLiteral(text)
    typed = text.strip().strip(INVISIBLE) if len(text) <= _LONGEST else ""
    parts = _PARTS.fullmatch(typed)
    if not parts:
        return _money(typed)
    if parts["era"] and parts["suffix"]:
        return None
    suffix = _SUFFIXES["".join((parts["era"] or parts["suffix"] or "").lower().replace(".", "").split())]
    sign = "-" if parts["sign"] not in ("", "+") else ""
    if suffix not in ERAS and _AMBIGUOUS_COMMA.fullmatch(parts["figures"]):
        readings = (float(sign + parts["figures"].replace(",", mark)) for mark in ("", "."))
        thousands, decimal = (f"{reading:g}{suffix}" for reading in readings)
        raise UserError(
            f"“{text.strip()}” could mean {thousands} or {decimal}. Write the one that you mean.",
            fixes=[Fix(reading, reading) for reading in (thousands, decimal)],
        )
    figures = _mixed(parts["mixed"]) if parts["mixed"] else _ungrouped(parts["figures"])
    if figures is None:
        return None
    literal = NumberLiteral(sign + figures, suffix)
    _check(literal, text.strip())
    return literal


def literal_in(text: str) -> NumberLiteral | None:
    """Returns the number that `text` is; None for a formula, and for a number that could be read in two ways."""
    try:
        return read_literal(text)
    except UserError:
        return None


def read_number(text: str) -> float | None:
    """Returns the value of a field or cell that holds one number; None for anything else, or if it is ambiguous."""
    if _PLAIN.fullmatch(text):
        return float(text)
    literal = literal_in(text)
    return None if literal is None else literal.value


def _money(typed: str) -> NumberLiteral | None:
    unsigned = typed[1:].lstrip() if typed[:1] in MINUS_SIGNS else typed
    if not _MAY_BE_MONEY.fullmatch(unsigned) or re.fullmatch(_DECADE, unsigned) or not (found := read_money(unsigned)):
        return None
    return NumberLiteral("-" * (unsigned != typed) + repr(found[0]).removesuffix(".0"), found[1])


def _mixed(typed: str) -> str:
    """Returns the decimal figures of `3 1/2` or `3½`."""
    if "/" not in typed:
        return repr(int(typed[:-1].strip() or 0) + numeric(typed[-1]))
    whole, above, below = map(int, re.split("[ /]", typed))
    if above >= below:
        raise UserError(f"“{typed}” is not a mixed fraction, since {above}/{below} is 1 or more. Write + or * in it.")
    return repr(whole + above / below)


def _ungrouped(figures: str) -> str | None:
    figures = figures.replace("−", "-")
    if _UNGROUPED.fullmatch(figures):
        return figures.replace("_", "")
    if grouped := _GROUPED.fullmatch(figures):
        whole, mark, decimals = grouped.groups()
        return whole.replace(mark, "") + (f".{decimals}" if decimals else "")
    return figures.replace(",", ".") if _DECIMAL_COMMA.fullmatch(figures) else None


def _check(literal: NumberLiteral, typed: str) -> None:
    if not math.isfinite(literal.value):
        raise UserError(f"“{typed}” is too large to work with. Keep numbers below 1e308.")
    if literal.suffix not in ("CE", "BCE"):
        return
    if float(literal.figures) == 0:
        fixes = [Fix(year, year) for year in ("1 BCE", "1 CE")]
        raise UserError("There is no year 0: 1 BCE is followed by 1 CE. Write one of those.", fixes=fixes)
    if float(literal.figures) < 0:
        year = NumberLiteral(literal.figures[1:], "BCE").text
        raise UserError(f"“{typed}” has both a minus sign and an era. Write {year}.", fixes=[Fix(year, year)])
