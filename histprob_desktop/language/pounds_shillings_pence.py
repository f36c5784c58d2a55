"""Reads and writes pounds, shillings and pence: `£3 6s 8d`, `3li. 6s. 8d.`, `£3/6/8`, `iij s. iiij d. ob.`."""

import re
from fractions import Fraction
from unicodedata import numeric

PER_POUND = {"£": 1, "s": 20, "d": 240}

_AMOUNT = r"[0-9]+(?:\.[0-9]+)?"
_POUNDS = rf"(?:[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?![0-9])(?:\.[0-9]+)?|{_AMOUNT})"
_END = r"(?![^\W\d½¼¾])\.?"
_SHILLINGS = rf"{_AMOUNT}\s?s{_END}"
_PENCE = rf"(?:[0-9]*\s?[½¼¾]|[0-9]+[ ][13]/[24]|{_AMOUNT})\s?d{_END}"
_SMALL = rf"(?:\s*ob{_END})?(?:\s*q[au]?{_END})?"
_BELOW_POUNDS = rf"(?:{_SHILLINGS}(?:\s*{_PENCE})?|{_PENCE}){_SMALL}"
SCALE = r"(?ai:thousand|million|billion|bn|k|m)(?!\w)"
_COLUMNS = rf"£\s?{_POUNDS.replace(_AMOUNT, '[0-9]+')}[-/.](?:[01]?[0-9]|-)[-/.](?:1[01]|0?[0-9]|-)(?![0-9])"
MONEY = (
    rf"{_COLUMNS}|(?:(?:£\s?(?>{_POUNDS})\.?|{_AMOUNT}\s?(?:li?{_END}|£))\s*)?{_BELOW_POUNDS}"
    rf"|£\s?{_POUNDS}(?:\s*{SCALE})?|{_AMOUNT}\s?(?:li{_END}|£)"
)
"""The pattern of a sum of money inside a formula. 3l alone is more likely to be litres."""

# These are compiled on first use, since most projects have no money in them and the window must open quickly.
_IN_COLUMNS = r"£\s?([0-9]+)[-/.]([0-9]+|-)[-/.]([0-9]+|-)"
_PART = rf"(?:([0-9]+) ([13]/[24])|({_AMOUNT})?\s?([½¼¾])?)\s*({SCALE}|ob|q[au]?|li?|[£sd])"
_IN_POUNDS = {"s": Fraction(1, 20), "d": Fraction(1, 240), "o": Fraction(1, 480), "q": Fraction(1, 960)}
_IN_POUNDS |= {"k": Fraction(10**3), "t": Fraction(10**3), "m": Fraction(10**6), "b": Fraction(10**9)}
_ROMAN = r"\b(?=[mdclxvij])(m*d?c{0,4}(?:xc|xl|l?x{0,4})(?:ix|iv|v?[ij]{0,4}))(?<=[a-z])\s?(?=(?:li|s|d)\b)"
_NUMERALS = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1, "j": 1}
_FARTHINGS = {0.25: "¼", 0.5: "½", 0.75: "¾"}


def read_money(text: str) -> tuple[float, str] | None:
    """Returns a sum in its first denomination, with that denomination: `6s 6d` is 6.5 and "s"."""
    text = re.sub(r"(?<=[a-z.]),(?=\s)|(?<=[0-9]),(?=\s[0-9]+\s?s)", "", text)
    # "id." and "mid." are words, and without any stop "x d" may be two names.
    if not re.fullmatch(r"[mdcl]?i[ds]\.", text) and ("." in text or len(text.split()) > 2):
        text = re.sub(_ROMAN, lambda numeral: str(roman_value(numeral[1])), text)
    if not re.fullmatch(MONEY, text):
        return None
    text = text.replace(",", "")
    if columns := re.fullmatch(_IN_COLUMNS, text):
        text = "£{} {}s {}d".format(*(part.replace("-", "0") for part in columns.groups()))
    text = re.sub(rf"^£\s?({_AMOUNT})(?![0-9.]*\s*{SCALE})", r"\1li", text)
    pounds, first = Fraction(0), ""
    for whole, fraction, amount, glyph, word in (part.groups() for part in re.finditer(_PART, text.lstrip("£ "))):
        stated = Fraction(whole or amount or 0) + Fraction(fraction or (numeric(glyph) if glyph else 0))
        pounds += (stated if whole or amount or glyph else 1) * _IN_POUNDS.get(word[0].lower(), 1)
        first = first or (word if word in PER_POUND else "£")
    return float(pounds * PER_POUND[first]), first


def roman_value(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def money_text(pounds: float, first: str = "£", decimals: int = 2) -> str:
    """Writes a sum as "£3 6s 8½d", in no denomination above `first`. Odd parts of a penny get `decimals`."""
    pence, parts = round(abs(pounds) * 240, decimals), []
    if first == "£" and pence >= 240:
        parts.append(f"£{pence // 240:.0f}")
        pence = round(pence % 240, decimals)
    if first != "d" and pence >= 12:
        parts.append(f"{pence // 12:.0f}s")
        pence = round(pence % 12, decimals)
    if pence % 1 in _FARTHINGS:
        parts.append(f"{int(pence) or ''}{_FARTHINGS[pence % 1]}d")
    elif pence:
        parts.append(f"{pence:.{decimals}f}".rstrip("0").rstrip(".") + "d")
    return "-" * (pounds < 0) + " ".join(parts) if parts else "£0"
