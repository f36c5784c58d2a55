"""Reads numbers in cells, whichever decimal mark and thousands separator they use."""

import re
from collections.abc import Iterable
from decimal import Decimal

from histprob_desktop.io.importing.options_and_preview import StoredNumber
from histprob_desktop.language.number_literals import ERAS, INVISIBLE, MINUS_SIGNS, literal_in, read_literal
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.range_parser import read_pair
from histprob_desktop.problems import UserError

PLAIN = re.compile(r"-?(?:0(?:\.[0-9]+)?|[1-9][0-9]{0,2}(?:\.(?![0-9]{3}$)[0-9]+)?|[1-9][0-9]{3,14}(?:\.[0-9]+)?)")
"""A number that reads the same in every convention, and needs no rewriting."""
MISSING = re.compile(
    r"[-–—?.…]+|[(\[][-–—?.… ]*[)\]]|#?n/?a|(?:n\. ?[ad]|k\. ?a)\.?|nd|nan|null|none|unknown|missing|\\n|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
"""Also a spreadsheet's errors, such as #DIV/0!."""
TRUTH = dict.fromkeys(("true", "wahr", "vrai", "vero", "verdadero"), "1")
TRUTH |= dict.fromkeys(("false", "falsch", "faux", "falso"), "0")
"""A spreadsheet's logical values, as it writes them in several languages."""

_OPENING = re.compile(rf"[+{re.escape(MINUS_SIGNS)}]?\s*[£.]?[0-9¼-¾⅐-⅞]|between\s|from\s", re.IGNORECASE)
_FIGURES = re.compile(r"[0-9](?:[0-9]|[.,'’\s][0-9])*")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
# Inventory numbers, which would lose digits as numbers; and 12 m, which is more likely metres than millions.
_NOT_AN_AMOUNT = re.compile(r"0[0-9]+|[0-9]{16,}|.*[0-9]\s*m\b.*|.*_.*")
_PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．－％", "0123456789.-%", INVISIBLE)
_WHOLE_RANGE = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,2})?)(\s*(?:[-–—]|to)\s*)([0-9]{4,12})")
_LONGEST = 120


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Returns the decimal marks that `cells` show beyond doubt: 3,5 and 1.000.000 both show the comma."""
    marks = set()
    for cell in cells:
        if ("." in cell or "," in cell) and not isinstance(cell, StoredNumber):
            for figures in _FIGURES.findall(cell):
                mark = "." if figures.rfind(".") > figures.rfind(",") else ","
                if mark in figures and not _AMBIGUOUS.fullmatch(figures):
                    marks.add(mark if figures.count(mark) == 1 else {".": ",", ",": "."}[mark])
    return marks


def ambiguous_digits(cell: str) -> str | None:
    """Returns the digits in `cell` that depend on the decimal mark, such as 1,500 or 1.500."""
    if isinstance(cell, StoredNumber) or ("£" in cell and "." not in cell):
        return None
    return next(filter(_AMBIGUOUS.fullmatch, _FIGURES.findall(cell)), None)


def as_formula(cell: str, decimal: str) -> str | None:
    """Returns a number or range as formulas write it, or None for anything else."""
    if isinstance(cell, StoredNumber) or PLAIN.fullmatch(cell):
        return str(cell)
    cell = cell if cell.isascii() else cell.translate(_PLAIN_SIGNS)
    if (money := literal_in(cell)) and money.suffix in PER_POUND:
        return money.text
    if len(cell) > _LONGEST or not _OPENING.match(cell) or _NOT_AN_AMOUNT.fullmatch(cell):
        return None
    text = _FIGURES.sub(lambda figures: _plain_figures(figures[0], decimal), cell)
    try:
        literal = read_literal(text)
    except UserError:
        return None
    if literal:
        return None if literal.suffix in ERAS else literal.text
    pair = read_pair(text)
    # `42 - 39` would be computed, and `100-50 BC` is a date.
    if pair is None or pair.is_subtraction() or pair.first.suffix in ERAS or pair.second.suffix in ERAS:
        return None
    return text


def shared_thousands(formula: str, cell: str) -> tuple[str, bool] | None:
    """Returns the range `10-15000`, written `10-15,000`, as `10000-15000`, and whether that is beyond doubt."""
    if not (ends := _WHOLE_RANGE.fullmatch(formula)):
        return None
    low, high = Decimal(ends[1]), int(ends[3])
    scale = 1000 ** ((len(ends[3]) - 1) // 3)
    scale //= 1000 if low * scale >= high else 1
    if scale == 1 or not low or high % (scale // 10) or (low == 1 and ends[3] in cell):
        return None
    return f"{low * scale:.0f}{ends[2]}{high}", low > 1 and high <= 5 * low * scale and ends[3] not in cell


def _plain_figures(figures: str, decimal: str) -> str:
    if doubtful := _AMBIGUOUS.fullmatch(figures):
        # Without its last zeros, 11.500 no longer looks like thousands to anyone.
        decimals = figures.replace(doubtful[1], ".").rstrip("0").rstrip(".")
        return decimals if doubtful[1] == decimal else figures.replace(doubtful[1], "")
    try:
        literal = read_literal(figures)
    except UserError:
        return figures
    return literal.figures if literal else figures
