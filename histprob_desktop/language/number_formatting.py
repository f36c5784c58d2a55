"""Formats numbers for people, with no more digits than the spread and the sampling error bear out."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from histprob_desktop.language.number_literals import COUNTED_BACK, POWERS
from histprob_desktop.language.pounds_shillings_pence import money_text

_SCALES = ((9, " billion", "bn"), (6, " million", "M"))
_YEAR_UNITS = {
    **dict.fromkeys(("year", "bce/ce"), ("BCE", "CE")),
    "bc/ad": ("BC", "AD"),
    "calbp": ("cal BP", "cal BP"),
}
"""The units of dates, each with its words for years before and in the Common Era."""
_EXACT_DIGITS = 6
_MOST_DIGITS = 15
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CONTEXT = Context(prec=700, rounding=ROUND_HALF_UP)


def is_year(unit: str) -> bool:
    """Returns whether values of this unit are dates. "years" is a length of time."""
    return _era_words(unit) is not None


def is_before_present(unit: str) -> bool:
    """Returns whether values of this unit are dates that are shown counted back from 1950 CE."""
    return _era_words(unit) == _YEAR_UNITS["calbp"]


def is_percent(unit: str) -> bool:
    return unit.strip() == "%"


def is_old_money(unit: str) -> bool:
    """Returns whether values of this unit are pounds that are shown with shillings and pence."""
    return unit.lower().replace(" ", "").replace(".", "") == "£sd"


def spoken_unit(unit: str) -> str:
    """Returns the unit to write beside a number: none for per cent, years and £sd, which the number shows itself."""
    return "" if is_percent(unit) or is_year(unit) or is_old_money(unit) else unit


def number_text(
    value: float | None, unit: str = "", *, spread: float | None = None, error: float | None = None, short: bool = False
) -> str:
    """Formats a value as "19 billion" ("19bn" if `short`), "24%", "31 BCE" or "12,400", without any other unit.

    `spread` is the width of the credible interval, and `error` the value's standard error. With neither, the value
    is taken as exact and gets up to six digits.
    """
    return "".join(_parts(value, unit, spread, error, short))


def interval_text(
    low: float, high: float, unit: str = "", *, error: float | None = None, short: bool = False, joint: str = ""
) -> str:
    """Formats an interval as "10 to 32 billion", or if `short` "10–32bn". `joint` may be " and ", for "between"."""
    (first, first_scale), (last, last_scale) = (_parts(end, unit, high - low, error, short) for end in (low, high))
    if (first, first_scale) == (last, last_scale) and not joint:
        return first + first_scale
    joint = joint or ("–" if short and "−" not in first + last else " to ")
    return f"{first}{'' if first_scale == last_scale else first_scale}{joint}{last}{last_scale}"


def probability_text(probability: float, *, error: float | None = None) -> str:
    """Formats a probability as "16%", "0.35%" or "99.97%". Only certainty is shown as 0% or 100%."""
    if not math.isfinite(probability):
        return number_text(probability)
    tail = 100 * min(probability, 1 - probability)
    if tail <= 0:
        return "0%" if probability <= 0 else "100%"
    if tail < 1e-4:
        return "under 0.0001%" if probability < 0.5 else "over 99.9999%"
    place = min(_magnitude(tail), max(_magnitude(tail) - 1, _error_place(error and 100 * error)))
    return _figures(_rounded(100 * probability, place).normalize(_CONTEXT)) + "%"


def one_in(probability: float) -> str:
    """Formats a probability as the nearest simple frequency: "1 in 20", "2 in 3", "19 in 20"."""
    tail = min(probability, 1 - probability)
    if not tail > 0:
        return "always" if probability >= 1 else "never"
    if tail > 0.15:
        fractions = [(round(probability * total), total) for total in (2, 3, 4, 5, 6, 10)]
        count, total = min(fractions, key=lambda pair: round(abs(pair[0] / pair[1] - probability), 9))
        return f"{count} in {total}"
    if tail < 1e-12:
        return f"{'less' if probability < 0.5 else 'all but less'} than 1 in 1,000 billion"
    total = int(_rounded(1 / tail, max(0, _magnitude(1 / tail) - 1)))
    return f"1 in {number_text(total)}" if probability < 0.5 else f"{total - 1:,} in {total:,}"


def year_text(year: float, unit: str = "year") -> str:
    """Formats an astronomical year as "14 CE", or by its unit as "14 AD" or "1936 cal BP". 0 is "1 BCE"."""
    return "".join(_year_parts(year, unit))


def span_text(first: float, last: float) -> str:
    """Formats an inclusive span of years as "100–51 BCE", "31 BCE–14 CE" or "14 CE"."""
    return year_text(first) if first == last else interval_text(first, last, "year", short=True)


def count_text(count: int, singular: str, plural: str = "") -> str:
    """Formats a count as "1 row" or "1,784 rows"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def level_text(level: float) -> str:
    """Formats the level of an interval as "95%" or "97.5%"."""
    return f"{100 * level:.6g}%"


def list_text(items: Sequence[str]) -> str:
    """Joins items as "a", "a and b" or "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def names_text(names: Sequence[str], most: int = 4, rest: str = "others") -> str:
    """Joins names as `list_text` does, but ends with "and 3 others" if there are more than `most`."""
    return list_text(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} {rest}"])


def capitalised(text: str) -> str:
    """Capitalises the first letter and, unlike `str.capitalize`, leaves the others as they are."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Returns `text` without the characters that XML forbids, and with accents joined to their letters."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n")))


def literal(value: float, unit: str = "", *, digits: int = 12) -> str:
    """Returns `value` as formula text, to `digits` significant digits: `65M`, `22%`, `31 BCE`, `0.004`."""
    if is_year(unit):
        figures, era = (1 - value, "BCE") if value <= 0.5 else (value, "CE")
        if is_before_present(unit) and value <= COUNTED_BACK["cal BP"]:
            figures, era = COUNTED_BACK["cal BP"] - value, "cal BP"
        return f"{round(figures, max(0, digits - 4)):.15g} {era}"
    number = Decimal(f"{value:.{digits}g}")
    if is_old_money(unit) and abs(value) < 1e15:
        return money_text(float(number), decimals=6)
    suffix = "%" if is_percent(unit) else ""
    if not suffix and 1e4 <= abs(value) < 1e15:
        suffix = next(name for name in ("bn", "M", "k") if abs(value) >= 10 ** POWERS[name])
        # 12345 is clearer than 12.345k.
        suffix = "" if suffix == "k" and number % 1000 else suffix
    return f"{float(number.scaleb(-POWERS.get(suffix, 0))) + 0:.15g}{suffix}"


def round_steps(least: float) -> Iterator[float]:
    """Yields 1, 2, 5, 10, 20 and so on, from `least` up."""
    first = math.floor(math.log10(least))
    steps = (factor * 10.0**power for power in range(first, min(first + 9, 308)) for factor in (1, 2, 5))
    return (step for step in steps if step >= least * (1 - 1e-9))


def _parts(value: float | None, unit: str, spread: float | None, error: float | None, short: bool) -> tuple[str, str]:
    """Returns the figures, and the scale or era that follows them."""
    if value is None or math.isnan(value):
        return "undefined", ""
    if math.isinf(value):
        return ("∞" if value > 0 else "−∞"), ""
    if is_year(unit):
        return _year_parts(value, unit)
    if is_old_money(unit):
        return _money_parts(value, spread, error, short)
    factor = 100 if is_percent(unit) and abs(value) < 1e300 else 1
    value = float(value) * factor
    spread, error = (size * factor if size and 0 < size * factor < math.inf else None for size in (spread, error))
    number = _rounded(value, _last_place(value, spread, error))
    power, scale = 0, "%" if is_percent(unit) else ""
    if number and not -7 < number.adjusted() < 15:
        mantissa, _, exponent = f"{number.normalize(_CONTEXT):e}".partition("e")
        return f"{mantissa}e{int(exponent)}".replace("-", "−"), scale
    for size, word, letter in () if scale else _SCALES:
        # "1.234567 million" is harder to read than 1,234,567.
        last_digit = int((number if spread else number.normalize(_CONTEXT)).as_tuple().exponent)
        if number and number.adjusted() >= size and last_digit >= size - 3:
            power, scale = size, letter if short else word
            break
    number = number.scaleb(-power)
    return _figures(number if spread and number else number.normalize(_CONTEXT)), scale


def _money_parts(value: float, spread: float | None, error: float | None, short: bool) -> tuple[str, str]:
    """Returns a sum to the pound, the shilling, the penny or the farthing, as its precision deserves."""
    spread, error = (size if size and 0 < size < math.inf else None for size in (spread, error))
    place = _last_place(value, spread, error) if spread or error else 0 if abs(value) >= 1e6 else -4
    if place >= 0:
        figures, scale = _parts(abs(value), "", spread, error, short)
        return f"{'−' * (value < 0)}£{figures}", scale
    if 0 < abs(value) < 1 / 960:
        return f"{240 * value:.2g}d".replace("-", "−"), ""
    steps = {-1: 20, -2: 240}.get(place, 960 if place == -3 or abs(value) >= 1 / 20 else 24_000)
    text = money_text(round(value * steps) / steps).replace("-", "−")
    return re.sub(r"(?<=£)[0-9]+", lambda pounds: f"{int(pounds[0]):,}", text), ""


def _last_place(value: float, spread: float | None, error: float | None) -> int:
    """Returns the power of ten of the last digit worth showing."""
    size = _magnitude(value) if value else 0
    if not spread and not error:
        return max(size - _MOST_DIGITS, min(0, size - _EXACT_DIGITS + 1))
    place = _magnitude(spread) - 1 if spread else size - _EXACT_DIGITS + 1
    # The low end of a skewed interval is far smaller than the spread, but still deserves two digits.
    if abs(value) > max(4 * (error or 0), 1e-12 * (spread or 0)):
        place = min(place, size - 1)
        return max(place, min(size, _error_place(error)), size - _MOST_DIGITS + 1)
    return max(place, _error_place(error))


def _error_place(error: float | None) -> int:
    return _magnitude(error) + int(error >= 5 * 10.0 ** _magnitude(error)) if error else -400


def _magnitude(value: float) -> int:
    return Decimal(f"{value:.12g}").adjusted()


def _rounded(value: float, place: int) -> Decimal:
    return Decimal(repr(float(value))).quantize(Decimal(1).scaleb(place), context=_CONTEXT)


def _figures(number: Decimal) -> str:
    return f"{number or abs(number):,f}".replace("-", "−")


def _era_words(unit: str) -> tuple[str, str] | None:
    return _YEAR_UNITS.get(unit.lower().replace(" ", "").replace(".", ""))


def _year_parts(year: float, unit: str) -> tuple[str, str]:
    whole = math.floor(year + 0.5)
    before, after = _era_words(unit) or _YEAR_UNITS["year"]
    figures, era = (whole, after) if whole > 0 else (1 - whole, before)
    if is_before_present(unit):
        figures = COUNTED_BACK["cal BP"] - whole
    return (f"{figures:,}" if figures >= 10_000 else str(figures)).replace("-", "−"), f" {era}"


def column_letters(position: int) -> str:
    """Returns the name of a spreadsheet's column, counted from 0: A, B, ... Z, AA."""
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
