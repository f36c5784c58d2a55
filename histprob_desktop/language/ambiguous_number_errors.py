"""Rejects shorthand that would otherwise be computed as arithmetic: ranges, shared eras, and commas inside numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from histprob_desktop.language.number_literals import ERAS, NumberLiteral, read_literal
from histprob_desktop.language.range_parser import NumberPair, absolute_belief, plausible_belief, read_pair, read_range
from histprob_desktop.language.syntax_tree import COMPARISONS
from histprob_desktop.language.tokens import Token, replace_spans
from histprob_desktop.problems import Fix, Span, UserError

_CALENDAR_DAY = re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9]|[0-3]?[0-9]([-/])[0-3]?[0-9]\1[12][0-9]{3}")
_THOUSANDS = re.compile(r"[0-9]{3}(?![0-9])")
_DECIMALS = re.compile(r"[0-9]+(?![0-9.])")
_TIGHT_COMMA = re.compile(r"[0-9],[0-9]")
_LEADING_ZERO = re.compile(r"0[0-9]")
_GROUPED_BY_POINT = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
THOUSANDS_POINT = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{2}0")
_DIGITS_AND_POINTS = re.compile(r"[0-9.]+")
_THREE_POINTS = re.compile(r"([0-9]+(?:\.[0-9]+)?)-([0-9]+(?:\.[0-9]+)?)-([0-9]+(?:\.[0-9]+)?)(?![\w%])")
_HYPHENED_FRACTION = re.compile(r"([2-9]|[1-9][0-9]+)-(1/[2348]|2/3|3/4)")
_SPLIT_YEAR = re.compile(r"(1[0-9]{3})/([0-9]{1,4})")
_SCALED_FRACTION = re.compile(r"([1-7])/([2-8])(?: ?%| (?:thousand|million|billion))", re.IGNORECASE)
_EDGE = Token("edge", "", 0, 0)
"""Stands before the first token and after the last."""
_ARITHMETIC = ("+", "-", "*", "/", "^")


def check_shorthand(text: str, found: list[Token]) -> None:
    """Raises a `UserError` that offers the readings. `found` holds the tokens of `text`, without comments."""
    _check_whole_field(text, found)
    if _TIGHT_COMMA.search(text):
        _check_commas(text, found)
    for index in range(len(found) - 2):
        if found[index].kind == "number" == found[index + 2].kind and found[index + 1].text != ",":
            _check_neighbours(text, found, index)


def check_thousands_points(text: str, found: list[Token]) -> None:
    """Rejects `250.000`. Nobody needs the last 0 of a decimal, so the point may well mark thousands."""
    if grouped := next((a for a, b in pairwise(found) if _is_grouped_twice(a, b)), None):
        typed = _DIGITS_AND_POINTS.match(text, grouped.start)
        assert typed is not None
        plain = typed[0].replace(".", "")
        message = f"Inside a formula, write a number without points between its thousands: {plain}."
        raise UserError(message, typed.span(), [Fix(plain, plain, typed.span())])
    if doubted := [token for token in found if token.kind == "number" and THOUSANDS_POINT.fullmatch(token.text)]:
        first, alike = doubted[0], [token for token in found if _GROUPED_BY_POINT.fullmatch(token.text)]
        thousands, decimal = first.text.replace(".", ""), f"{float(first.text):g}"
        raise UserError(
            f"“{first.text}” could mean {thousands} or {decimal}. Write the one that you mean.",
            first.span,
            [
                Fix(thousands, replace_spans(text, {token.span: token.text.replace(".", "") for token in alike})),
                Fix(decimal, replace_spans(text, {token.span: f"{float(token.text):g}" for token in doubted})),
            ],
        )


def _is_grouped_twice(left: Token, right: Token) -> bool:
    """Holds for the first two tokens of `1.250.000`."""
    return left.end == right.start and all(map(_GROUPED_BY_POINT.fullmatch, (left.text, f"1{right.text}")))


def _check_inner_range(text: str, found: list[Token], index: int) -> None:
    """Rejects a subtraction that is typed as a range would be: `people * 180-240`, or `40 - 60` as a whole value."""
    left, dash, right = found[index : index + 3]
    outer, before, after = (found[at] if 0 <= at < len(found) else _EDGE for at in (index - 2, index - 1, index + 3))
    span = left.start, right.end
    typed, first, second = text[slice(*span)], literal_of(left), literal_of(right)
    if "^" in (before.symbol, after.symbol) or outer.text.lower() == "abs" or not (ends := read_range(typed)):
        return
    opens_value = before.symbol in ("[", ",", ":", "=", *COMPARISONS) or outer.kind == "function"
    is_value = opens_value and after.text in ("", ",", ")", "]", ":")
    if left.end < dash.start or dash.end < right.start:
        # In uniform(5 - 10, 5 + 10), the sum shows that the difference is meant too.
        has_twin = re.search(rf"{re.escape(left.text)}\s*\+\s*{re.escape(right.text)}", text)
        is_plain = not is_value or bool(has_twin) or first.value == 0
    elif points := _THREE_POINTS.match(text, left.start):
        if before.text not in ("", "(") and float(points[1]) < float(points[2]) < float(points[3]) >= 10:
            raise _three_points_error(points.groups(), points.span())
        return
    else:
        is_third = before.symbol == "-" and outer.kind == "number" and outer.end + 1 == left.start
        is_plain = is_third or (after.symbol in ("*", "/") and (before.symbol in ("*", "/") or first.value == 1))
    # 812-14 is a range, but 10-1 and 1000-50 are not.
    is_round = first.value > second.value and ends[1] != right.text and (len(right.text) < 2 or left.text[-2:] == "00")
    if not (is_plain or is_round or first.value == 1 >= second.value or ends[0] == ends[1]):
        difference = f"({left.text} - {right.text})" if is_value else f"{left.text} - {right.text}"
        raise UserError(
            f"“{typed}” looks like a range, but would be worked out as {left.text} minus {right.text}. "
            f"Write {absolute_belief(*ends)} for a range, or {difference} to subtract.",
            span,
            [*_range_fixes(*ends, span), Fix("Subtract", difference, span)],
        )


def _three_points_error(points: Sequence[str], span: Span) -> UserError:
    belief = f"pert({', '.join(points)})"
    return UserError(
        f"“{'-'.join(points)}” looks like a least, a most likely and a greatest value. Write {belief}.",
        span,
        [Fix(belief, belief, span), Fix("Subtract", " - ".join(points), span)],
    )


def literal_at(typed: str, span: Span) -> NumberLiteral | None:
    """Applies `read_literal` to the part of a formula that lies at `span`."""
    try:
        return read_literal(typed)
    except UserError as error:
        raise UserError(error.message, span, [Fix(fix.label, fix.text, span) for fix in error.fixes]) from None


def literal_of(token: Token) -> NumberLiteral:
    """Returns the number that a token spells."""
    literal = literal_at(token.text, token.span)
    if literal is None:
        raise UserError("This number has too many digits. Write it with an exponent, as in 6.5e7.", token.span)
    return literal


def _check_whole_field(text: str, found: list[Token]) -> None:
    span = start, end = found[0].start, found[-1].end
    typed = text[start:end]
    if found[0].kind == "function":
        return
    if _CALENDAR_DAY.fullmatch(typed):
        raise UserError(
            f"“{typed}” looks like a day of the calendar. Write its year alone, or put brackets round it to calculate.",
            span,
            [Fix("Calculate it", f"({typed})", span)],
        )
    if mixed := _HYPHENED_FRACTION.fullmatch(typed):
        readings = f"{mixed[1]} {mixed[2]}", f"{mixed[1]} - {mixed[2]}"
        message = f"“{typed}” could be {readings[0]}, or a subtraction. Write one or the other with spaces."
        raise UserError(message, span, [Fix(reading, reading, span) for reading in readings])
    if (years := _SPLIT_YEAR.fullmatch(typed)) and str(int(years[1]) + 1).endswith(years[2]):
        readings = f"uniform({years[1]} CE, {int(years[1]) + 1} CE)", f"{years[1]} / {years[2]}"
        message = f"“{typed}” could be two years, or a division. Write {' or '.join(readings)}."
        raise UserError(message, span, [Fix(reading, reading, span) for reading in readings])
    pair = read_pair(typed)
    if pair and not pair.is_subtraction():
        raise _range_error(typed, pair, span)
    if [token.kind for token in found] == ["number", "operator"] * 2 + ["number"] and " " not in typed:
        values = [float(literal_of(token).figures) for token in found[::2]]
        if found[1].symbol == found[3].symbol == "-" and values[0] < values[1] < values[2] and values[2] >= 10:
            raise _three_points_error([token.text for token in found[::2]], span)


def _check_neighbours(text: str, found: list[Token], index: int) -> None:
    """Checks two numbers that have one token between them, anywhere in a formula."""
    left, joint, right = found[index : index + 3]
    if joint.symbol not in ("-", "/", "±") and joint.text.lower() != "to":
        return
    first, second = literal_of(left), literal_of(right)
    span = left.start, right.end
    typed = text[left.start : right.end]
    before = found[index - 1].symbol if index else ""
    if joint.symbol == "±":
        raise _margin_error(typed, first, second, None if before == "-" else span)
    if joint.kind == "name":
        raise _range_error(typed, NumberPair(first, second, "to"), span, signed=before == "-")
    tight = left.end == joint.start and joint.end == right.start
    if joint.symbol == "/" and tight and left.text[0] == "£" and left.text[1:].isdigit() and right.text.isdigit():
        readings = f"{left.text} {right.text}s", f"{left.text} / {right.text}"
        message = f"“{typed}” could be {readings[0]}, or a division. Write one or the other with spaces."
        raise UserError(message, span, [Fix(reading, reading, span) for reading in readings])
    if (scaled := _SCALED_FRACTION.fullmatch(typed)) and before not in ("/", "^") and scaled[1] < scaled[2]:
        part = second._replace(figures=f"{int(scaled[1]) / int(scaled[2]):.12g}").text
        message = f"“{typed}” could be {part}, or {left.text} divided by {right.text}. Write the one that you mean."
        division = f"{left.text} / {right.text}"
        raise UserError(message, span, [Fix(part, part, span), Fix(division, division, span)])
    if joint.symbol == "/":
        shorthand = first.suffix in ERAS or second.suffix in ERAS
    else:
        # The era stands outside both numbers. In `212 CE - 25` it stands between them, and 25 is a number of years.
        one_era = (not first.suffix and second.suffix in ERAS) or (left.text[0].isalpha() and not second.suffix)
        shorthand = (one_era and (tight or before not in _ARITHMETIC)) or (tight and joint.text in "–—")
    if shorthand:
        raise _range_error(typed, NumberPair(first, second, joint.symbol), span, signed=before == "-")
    if joint.symbol == "-":
        _check_inner_range(text, found, index)


def _range_fixes(low: str, high: str, span: Span) -> list[Fix]:
    return [
        Fix(f"Certainly {low} to {high}", absolute_belief(low, high), span),
        Fix(f"Probably {low} to {high} (9 times in 10)", plausible_belief(low, high), span),
    ]


def _range_error(typed: str, pair: NumberPair, span: Span, signed: bool = False) -> UserError:
    """`signed` says that a minus stands before `span`, which a replacement might wrongly leave outside."""
    low, high = (end.text for end in sorted(pair.ends(), key=lambda end: end.value))
    fixes = _range_fixes(low, high, span)
    absolute, plausible = (fix.text for fix in fixes)
    message = f"“{typed}” looks like a range. Write {absolute} if the limits are absolute, or {plausible} if they are "
    message += "only plausible."
    if pair.joint in ("-", " - "):
        bare_first = not pair.first.suffix and pair.second.suffix in ERAS
        difference = f"({(pair.ends()[0] if bare_first else pair.first).text} - {pair.second.text})"
        fixes.append(Fix(f"Subtract: {difference[1:-1]}", difference, span))
        message += f" To subtract, write {difference}."
    return UserError(message, span, () if signed else fixes)


def _margin_error(typed: str, centre: NumberLiteral, margin: NumberLiteral, span: Span | None) -> UserError:
    relative = margin.suffix == "%" and centre.suffix != "%"
    width = f"{centre.text} * {margin.text}" if relative else margin.text
    middle = centre._replace(suffix=centre.suffix or ("" if relative else margin.suffix)).text
    readings = {
        "One standard deviation": f"normal({middle}, {width})",
        "Absolute limits": f"uniform({middle} - {width}, {middle} + {width})",
    }
    return UserError(
        f"“{typed}” could give a standard deviation or absolute limits. Write {' or '.join(readings.values())}.",
        span,
        [Fix(label, reading, span) for label, reading in readings.items() if span],
    )


@dataclass
class _Commas:
    """Describes the commas in one pair of brackets, or outside all brackets."""

    is_list: bool
    any_number: bool = False
    """Whether they separate the values of a function that takes any number, so that their count tells nothing."""
    spaced: bool = False
    in_numbers: list[int] = field(default_factory=list)
    """Those that could lie inside a number, as indices of tokens."""


def _check_commas(text: str, found: list[Token]) -> None:
    lists = [_Commas(is_list=False)]
    opened = lists[:]
    for index, token in enumerate(found[:-1]):
        if token.text in ("(", "["):
            function = found[index - 1].text.lower() if index and found[index - 1].kind == "function" else ""
            lists.append(_Commas(token.text == "[" or bool(function), function in ("min", "max")))
            opened.append(lists[-1])
        elif token.text in (")", "]") and len(opened) > 1:
            opened.pop()
        elif token.text == "," and index:
            if _could_be_in_number(found, index):
                opened[-1].in_numbers.append(index)
            elif token.end < found[index + 1].start and found[index + 1].kind != "parameter":
                opened[-1].spaced = True
    for commas in lists:
        suspects = [
            index
            for index in commas.in_numbers
            if commas.spaced
            or not commas.is_list
            or _LEADING_ZERO.match(found[index + 1].text)
            or found[index - 2].text in ("=", ":")
            or (commas.any_number and _may_group_thousands(found, index))
        ]
        if suspects:
            raise _comma_error(text, found, suspects, commas.is_list)


def _may_group_thousands(found: list[Token], index: int) -> bool:
    """Holds for `min(x,2,500)`, but not for `min(2,500)`, which needs both, nor for `min(100,200,300)`."""
    left, right = found[index - 1], found[index + 1]
    only_two = found[index - 2].text == "(" and [token.text for token in found[index + 2 : index + 3]] == [")"]
    beside = [token for token in found[max(0, index - 3) : index + 4 : 2] if token.kind != "function"]
    in_row = len(beside) > 2 and all(len(token.text) == 3 and token.text.isdigit() for token in beside)
    return (
        len(left.text) <= 3
        and left.text[0] != "0"
        and bool(_THOUSANDS.match(right.text))
        and not only_two
        and not in_row
    )


def _could_be_in_number(found: list[Token], index: int) -> bool:
    left, comma, right = found[index - 1 : index + 2]
    if not (left.kind == right.kind == "number" and left.end == comma.start and comma.end == right.start):
        return False
    between_pairs = found[index - 2].text == ":" and [token.text for token in found[index + 2 : index + 3]] == [":"]
    digits_follow = _THOUSANDS.match(right.text) or _DECIMALS.match(right.text)
    return left.text.isdigit() and bool(digits_follow) and not between_pairs


def _comma_error(text: str, found: list[Token], suspects: list[int], is_list: bool) -> UserError:
    first = last = suspects[0]
    while last + 2 in suspects[:10]:
        last += 2
    start, end = found[first - 1].start, found[last + 1].end
    typed = text[start:end]
    marks = []
    if all(_THOUSANDS.match(found[index + 1].text) for index in suspects):
        marks.append("")
    if first == last and _DECIMALS.match(found[first + 1].text):
        marks.append(".")
    if is_list:
        marks.append(", ")
    fixes = []
    for mark in marks:
        changes = {found[index].span: mark for index in suspects}
        if mark == ".":
            # 1.500 would be asked about in its turn.
            decimals = (found[index + 1] for index in suspects if found[index + 1].text.isdigit())
            changes |= {token.span: token.text.rstrip("0") or "0" for token in decimals}
        label = typed.replace(",", mark)
        fixes.append(
            Fix(f"{float(label):g}" if mark == "." and label[-1] == "0" else label, replace_spans(text, changes))
        )
    return UserError(
        f"The comma in “{typed}” could be part of a number or could separate values. Inside a formula, write numbers "
        "without commas (1500, 1.5), and put a space after each comma that separates values.",
        (start, end),
        fixes,
    )
