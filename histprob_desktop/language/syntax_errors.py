"""Says in plain words why a formula cannot be read, and how to mend it."""

import re
from itertools import pairwise, takewhile
from unicodedata import normalize

from histprob_desktop.language.informal_numbers import HEDGES, PER_CENT
from histprob_desktop.language.tokens import Token, quoted, replace_spans
from histprob_desktop.problems import Fix, UserError, close_matches

_STATE_A_BELIEF = "Give its least, most likely and greatest value, as in pert(4, 5, 7)."
_CLOSERS = {"(": ")", "[": "]"}
_VALUE_STARTS = ("number", "name", "function", "parameter", "text")
_FOREIGN_SIGNS = {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "{": "(", "}": ")"}
_SCALES = {"b": "bn", "bln": "bn", "mn": "M", "mio": "M", "mil": "M", "mill": "M", "pc": "%"}
_WORDED_AMOUNTS = {
    r"(?:in|per|out of)\s+([0-9]+(?:\.[0-9]+)?(?:k|M| thousand| million)?)(?![,. ]?[0-9])": r"/ \1",
    r"‰|per\s?(?:mille|mil|thousand)": "/ 1000",
    r"hundred(?! *(?:thousand|million))": "* 100",
    r"dozen": "* 12",
    r"(⁻?[⁰¹²³⁴-⁹]+)": r"^ \1",
}
"""What may follow a number in prose, with the arithmetic that it stands for."""
_SINGLY_QUOTED = re.compile(r"['‘]([^'’]*)['’]")


def syntax_error(text: str, found: list[Token], index: int) -> UserError:
    """Explains why the grammar cannot take `found[index]`, or at `len(found)` why the formula cannot end there."""
    opened: list[Token] = []
    for earlier in found[:index]:
        if earlier.text in _CLOSERS:
            opened.append(earlier)
        elif earlier.text in _CLOSERS.values():
            opened.pop()
    before = found[index - 1] if index else None
    token = found[index] if index < len(found) else None
    if before and before.kind == "number" and (error := _amount_in_words(text, before)):
        return error
    if token and token.kind == "error":
        return _stray_sign(text, found, token)
    if token and token.kind == "number" and found[0].text.lower() in HEDGES and index == 1 + (found[1].text == "."):
        return _hedge_error(text, found[0], token)
    if before and before.text == ".":
        return UserError("A dot joins a table to one of its columns, as in regions.area. Add the name.", before.span)
    if before and _ends_value(before):
        return _after_value(text, found, index, opened) if token else _unclosed(opened, before)
    if token is None:
        last = found[-1]
        return UserError(f"The formula stops after “{last.text}”. Add the value that should follow.", last.span)
    if before and before.text + token.text in ("=<", "=>", "=>=", "==="):
        return UserError("Write comparisons as <=, >=, == or !=.", (before.start, token.end))
    if before and before.text == "," and token.text in (",", ")", "]"):
        fix = Fix("Remove the comma", "", before.span)
        return UserError("A value is missing after this comma. Add it, or remove the comma.", before.span, [fix])
    if token.kind == "keyword":
        usage = "(not a)" if token.symbol == "not" else f"a {token.symbol} b"
        return UserError(f"“{token.text}” cannot stand here, nor be a name. It is used as in {usage}.", token.span)
    return UserError(f"A value is missing before “{token.text}”. Add a number or a name there.", token.span)


def _ends_value(token: Token) -> bool:
    return token.kind in ("number", "name", "member", "text", "parameter") or token.text in (")", "]")


def _amount_in_words(text: str, number: Token) -> UserError | None:
    """Returns the error for `1 in 20`, `35 per thousand` or `2 dozen`."""
    for pattern, operation in _WORDED_AMOUNTS.items():
        if words := re.compile(rf"\s*(?:{pattern})(?!\w)", re.IGNORECASE).match(text, number.end):
            span, meant = (number.start, words.end()), f"({number.text} {normalize('NFKC', words.expand(operation))})"
            return UserError(f"Write “{text[slice(*span)]}” as {meant}.", span, [Fix(meant, meant, span)])
    return None


def _hedge_error(text: str, hedge: Token, number: Token) -> UserError:
    # The point of c.180 ends the abbreviation, and is no decimal point.
    start = number.start + (hedge.end == number.start and number.text[0] == ".")
    return UserError(
        f"“{text[hedge.start : number.end]}” does not say how uncertain the value is. {_STATE_A_BELIEF}",
        hedge.span,
        [Fix(f"Take {text[start:]} as exact", "", (hedge.start, start))],
    )


def _unclosed(opened: list[Token], last: Token) -> UserError:
    closers = "".join(_CLOSERS[bracket.text] for bracket in reversed(opened))
    return UserError(
        f"This bracket is never closed. Add “{closers[0]}” where it should end.",
        opened[-1].span,
        [Fix("Close it at the end", closers, (last.end, last.end))],
    )


def _stray_sign(text: str, found: list[Token], token: Token) -> UserError:
    sign = token.text
    if sign[0] in '"“„':
        return UserError('This text is never closed. Add " where it should end.', token.span)
    if sign == "%":
        return _remainder_error(token)
    if sign == ";":
        # Where semicolons separate values, a comma is a decimal mark, so swapping them alone would change the values.
        commas = replace_spans(text, {other.span: ", " for other in found if other.text == ";"}).replace(",  ", ", ")
        fixes = [] if any(other.text == "," for other in found) else [Fix("Use commas", commas)]
        return UserError("Separate values with commas, and write decimals with a point.", token.span, fixes)
    if sign in _FOREIGN_SIGNS:
        fix = Fix(f"Use {_FOREIGN_SIGNS[sign]}", f" {_FOREIGN_SIGNS[sign]} ", token.span)
        return UserError(f"Formulas do not use “{sign}”. Write “{_FOREIGN_SIGNS[sign]}”.", token.span, [fix])
    if single := _SINGLY_QUOTED.match(text, token.start):
        fix = Fix("Use double quotes", quoted(single[1]), single.span())
        return UserError('Text goes in double quotes, as in "Italy".', single.span(), [fix])
    if token.symbol in "~≈?±":
        return UserError(f"“{sign}” does not say how uncertain the value is. {_STATE_A_BELIEF}", token.span)
    shown = f"“{sign}”" if sign.isprintable() else f"The hidden character U+{ord(sign):04X}"
    return UserError(f"{shown} has no meaning in a formula. Remove it.", token.span, [Fix("Remove it", "", token.span)])


def _remainder_error(token: Token) -> UserError:
    return UserError(
        "% means per cent, and follows a number, as in 22%. For the remainder of a divided by b, "
        "write a - b * floor(a / b).",
        token.span,
    )


def _after_value(text: str, found: list[Token], index: int, opened: list[Token]) -> UserError:
    token = found[index]
    if token.text in _CLOSERS.values():
        if not opened:
            fix = Fix("Remove it", "", token.span)
            return UserError("This bracket closes nothing. Remove it, or add its opening bracket.", token.span, [fix])
        closer = _CLOSERS[opened[-1].text]
        message = f"The bracket “{opened[-1].text}” is still open here. Close it with “{closer}”."
        return UserError(message, token.span, [Fix(f"Use {closer}", closer, token.span)])
    if token.text == "=":
        if text[token.end : token.end + 1] in ("<", ">"):
            sign, span = f"{text[token.end]}=", (token.start, token.end + 1)
            return UserError(f"Write this comparison as {sign}.", span, [Fix(f"Use {sign}", sign, span)])
        return UserError(
            "To ask whether two values are equal, write ==. A formula does not begin with its own name.",
            token.span,
            [Fix("Use ==", "==", token.span)],
        )
    if token.text == ",":
        message = "Commas separate the values of a function, as in pert(1, 2, 4). Put the function's name and brackets "
        return UserError(message + "round these, or remove the comma.", token.span)
    if token.text == ":":
        return UserError("A colon pairs values in a call, as in either(70%: a, 30%: b). To divide, use /.", token.span)
    if token.text == ".":
        return UserError("A dot belongs inside a number or after a table's name. Remove this one.", token.span)
    return _missing_operator(text, found, index, bool(opened))


def _missing_operator(text: str, found: list[Token], index: int, in_brackets: bool) -> UserError:
    before, token = found[index - 1 : index + 1]
    gap, both = (before.end, token.start), (before.start, token.end)
    times = Fix("Multiply", " * ", gap)
    word = token.text.lower()
    if before.text.endswith("%") and (token.kind in _VALUE_STARTS or token.text == "(") and word not in ("of", "to"):
        error = _remainder_error(before)
        fixes = [Fix(f"{before.text} of {token.text}", " * ", gap)]
        if token.kind in ("number", "name"):
            a, b = before.text[:-1].strip(), token.text
            fixes.append(Fix("The remainder", f"({a} - {b} * floor({a} / {b}))", both))
        return UserError(error.message, both, fixes)
    if token.kind == "name" and word in ("of", "x", "times") and before.end < token.start:
        # With no value after it, the word may itself be the variable to multiply by.
        between = any(each.kind in _VALUE_STARTS or each.text == "(" for each in found[index + 1 : index + 2])
        return UserError("To multiply, write *.", token.span, [Fix("Use *", "*", token.span), *[times] * (not between)])
    if word == "db":
        suffixes = {(a.end, b.end): "" for a, b in pairwise(found) if b.text.lower() == "db"}
        fix = Fix("All of it is in decibels", f"({replace_spans(text, suffixes)}) dB")
        return UserError("Write dB once, at the end of the field, as in uniform(5, 10) dB.", token.span, [fix])
    if word == "to":
        return UserError("A range is written as a belief, such as uniform(low, high).", token.span)
    if before.kind == "number" and (words := PER_CENT.match(text, before.end)):
        return UserError(
            "Write per cent as %.", (token.start, words.end()), [Fix(f"{before.text}%", "%", words.span())]
        )
    if before.kind == "number" and token.kind == "name":
        scales = [_SCALES[word]] if word in _SCALES else close_matches(word, ("thousand", "million", "billion"))[:1]
        last = [*takewhile(lambda each: each.kind == "name", found[index:])][-1]
        unitless = Fix(f"Leave out “{text[token.start : last.end]}”", "", (before.end, last.end))
        return UserError(
            f"“{token.text}” cannot follow a number. To multiply, write *. After a number, k, M, bn, %, BCE and CE are "
            "understood; a unit such as “litres” goes in the unit field.",
            token.span,
            [
                *(Fix(f"{before.text} {scale}", scale, token.span) for scale in scales),
                times,
                *([] if scales else [unitless]),
            ],
        )
    fixes = [times, Fix("Separate with a comma", ", ", gap)] if in_brackets else [times]
    hint = "Put an operator such as * or + between them."
    if before.text.isdigit() and token.kind == "number" and re.match(r"[0-9]{3}(?![0-9])", token.text):
        hint = "Inside a formula, write a number without spaces."
        fixes = [Fix(before.text + token.text, "", gap), *fixes[1:]]
    elif before.kind == token.kind == "name":
        hint += " A name has no spaces: join its words with _."
        joined = _words_joined(text, found)
        fixes.append(Fix(joined if len(joined) <= 60 else "Join the words of each name", joined))
    return UserError(f"Nothing joins “{before.text[-30:]}” and “{token.text[:30]}”. {hint}", both, fixes)


def _words_joined(text: str, found: list[Token]) -> str:
    """Returns `text` with each run of words made one name, and an x between words taken for “times”."""
    gaps = [(a, b) for a, b in pairwise(found) if a.kind == b.kind == "name"]
    signs = {b for (_, b), (c, _) in pairwise(gaps) if b is c and b.text.lower() in ("x", "times")}
    joints = {(a.end, b.start): "_" for a, b in gaps if signs.isdisjoint((a, b))}
    return replace_spans(text, joints | {sign.span: "*" for sign in signs})
