"""Reads the numbers in a form's fields, finds a missing scale, and writes rounded ones in the user's own notation."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.number_formatting import (
    is_old_money,
    is_percent,
    is_year,
    list_text,
    literal,
    number_text,
)
from histprob_desktop.language.number_literals import ERAS, POWERS, NumberLiteral, literal_in, read_literal
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.tokens import code_tokens

_FIGURES = re.compile(r"[-−]?\s*[0-9.][0-9._]*(?:[eE][-+]?[0-9]+)?")


def argument_text(typed: str) -> str:
    """Returns a field's text fit to stand inside a call. Raises `UserError` with fixes that apply to `typed`."""
    parse_checked(typed)
    found = code_tokens(typed)
    found = found[found[0].text == "=" :]
    text = typed[found[0].start : found[-1].end]
    number = read_literal(text)
    # `1,000,000` and `3,5` are numbers only when they stand alone.
    return number.text if number and (len(found) > 1 or "," in text) else text


def shown_unit(unit: str, texts: Iterable[str]) -> str:
    """Returns `unit`, unless the numbers are written as percentages or as dates and should be shown so."""
    suffixes = {number.suffix for text in texts if (number := literal_in(text))}
    if is_percent(unit) or is_year(unit):
        return unit
    if "cal BP" in suffixes:
        return "cal BP"
    if not unit and suffixes & PER_POUND.keys():
        return "£sd"
    return "year" if suffixes & set(ERAS) else "%" if "%" in suffixes else unit


def round_step(rough: float) -> float:
    """Returns the greatest of 1, 2 and 5 times a power of ten that is no more than `rough`."""
    power = 10.0 ** math.floor(math.log10(rough) + 1e-9)
    return power * next(size for size in (5, 2, 1) if size * power <= rough * (1 + 1e-6))


def round_to_spread(value: float, spread: float) -> float:
    """Returns `value` without the digits that mean nothing beside `spread`, keeping at least two."""
    step = min((size for size in (spread / 20, abs(value) / 10) if size > 0), default=1.0)
    return round(value, -math.floor(math.log10(step)))


def spell(value: float, like: Iterable[str] = (), unit: str = "") -> str:
    """Writes `value` like the first of `like` that has a suffix: `72 million` after `65 million`."""
    numbers = [(text, number) for text in like if (number := literal_in(text)) and number.value != 0]
    text, number = next((pair for pair in numbers if pair[1].suffix), ("", None))
    if is_year(unit) or (number and number.suffix in ERAS):
        return literal(round(value), shown_unit(unit if is_year(unit) else "", [text]))
    if is_old_money(unit) or (number and number.suffix in PER_POUND):
        coins = 960 if abs(value) < 0.25 or round(value * 960, 6) % 1 == 0 else 240
        return literal(round(value * coins) / coins or value, "£sd")
    if number is None:
        return f"{value + 0:.12g}" if numbers or not is_percent(unit) else literal(value, unit)
    figures = f"{value / 10 ** POWERS[number.suffix] + 0:.12g}"
    return _FIGURES.sub(figures, text.strip(), count=1) if value else "0"


def spell_length(value: float, like: Iterable[str] = (), unit: str = "") -> str:
    """Writes a distance along the axis, which has no era."""
    texts = [text for text in like if (number := literal_in(text)) and number.suffix not in ERAS]
    return spell(value, texts, unit if is_percent(unit) or is_old_money(unit) else "")


@dataclass(frozen=True)
class ScaleAmbiguity:
    """Describes numbers that were probably typed without the scale that they share."""

    question: str
    meant: dict[str, str]
    """New text for the slots in doubt."""
    as_typed: dict[str, str] | None
    """Text that says just what was typed, in a way that raises no doubt. None if that reading is out of order."""


def scale_ambiguity(values: Mapping[str, str], unit: str = "") -> ScaleAmbiguity | None:
    """Finds a missing scale in rising `values`: `40 million, 65, 100`, or `10, 20, 30` in per cent."""
    numbers = {slot: number for slot, text in values.items() if (number := literal_in(text))}
    bare = [slot for slot, number in numbers.items() if not number.suffix and number.value != 0]
    suffixes = [number.suffix for number in numbers.values() if number.suffix not in ("", "CE", *PER_POUND)]
    for suffix in dict.fromkeys(suffixes + ["%"] * is_percent(unit)):
        doubted = [slot for slot in bare if suffix != "%" or abs(numbers[slot].value) >= 1]
        if suffix == "%" and all(abs(numbers[slot].value) == 1 for slot in doubted) and not suffixes:
            continue
        doubted = bare if doubted else []
        scaled = numbers | {slot: numbers[slot]._replace(suffix=suffix) for slot in doubted}
        if doubted and _rises(scaled.values()) and _alike(scaled, doubted):
            shown = "year" if suffix in ERAS else "%" if suffix == "%" else ""
            listed = list_text([number_text(scaled[slot].value, shown) for slot in doubted])
            plain = {slot: _in_full(number, suffix) for slot, number in numbers.items()}
            return ScaleAmbiguity(
                f"Do you mean {listed}?",
                {slot: scaled[slot].text for slot in doubted},
                plain if _rises(numbers.values()) else None,
            )
    return None


def _rises(numbers: Iterable[NumberLiteral]) -> bool:
    return all(a.value <= b.value for a, b in pairwise(numbers))


def _alike(scaled: dict[str, NumberLiteral], doubted: list[str]) -> bool:
    """Returns whether the sizes are alike. `2k, 5000` is in order with k on both as well, but no one means that."""
    sure = [abs(number.value) for slot, number in scaled.items() if slot not in doubted and number.suffix in POWERS]
    return not sure or all(abs(scaled[slot].value) < 500 * max(sure) for slot in doubted)


def _in_full(number: NumberLiteral, suffix: str) -> str:
    if suffix in ERAS or suffix == "%":
        return literal(number.value, "year" if suffix in ERAS else "%")
    return f"{number.value:.15g}"
