"""Reads JSON text as a document, or gives a message with the place and the cause.

`msgspec.convert` checks the values against the types in `model`. Its own decoder is not used, since that takes the last
of two equal keys in silence, and cannot keep a number as it was spelt.
"""

import json
import math
import re
from collections import Counter
from typing import Any, get_args

import msgspec
from msgspec.structs import fields

from histprob_desktop.document.model import FORMAT_VERSION, Document
from histprob_desktop.problems import UserError, close_matches

_Path = tuple[str, ...]

# The keys under which a number may stand for text.
_FORMULAS = {"formula", "formulas", "prior", "count", "likelihoods", "value", "low", "high"}
_FORMULAS |= {"from", "to", "step", "dates", "missing"}
_USERS_KEYS = ("formulas", "likelihoods", "options")
_MAX_DEPTH = 40
_ESCAPES = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_NOT_A_PROJECT = 'It is not a HistProb project, which starts with {"format": "histprob".'
_WANTED = {
    "str": "text in double quotes",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "array": "a list in [ ]",
    "object": "keys and values in { }",
}


class _Number(str):
    """Holds a number as the file spells it, so that no digit is lost when it stands for a formula."""

    __slots__ = ()


class _Object(dict[str, Any]):
    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = Counter(key for key, _ in pairs).most_common(1)[0][0] if len(self) < len(pairs) else None


def from_json(text: str) -> Document:
    top = _parse(text)
    if top.pop("format", None) != "histprob":
        raise UserError(_NOT_A_PROJECT)
    # The version comes first: a newer file's unknown keys are not misspellings.
    if "version" not in top:
        raise UserError(f'It does not give its “version”. Add "version": {FORMAT_VERSION} after the format.')
    if type(version := _plain(top.pop("version"), ("version",))) is not int:
        raise _wrong(("version",), _WANTED["int"], version)
    if version > FORMAT_VERSION:
        raise UserError(
            f"It was saved by a newer HistProb (file version {version}; this one reads up to {FORMAT_VERSION}). "
            "Install the newer HistProb to open it."
        )
    if version < 1:
        raise _refusal(("version",), f"there is no version {version}. The first is 1.")
    plain = _plain(top, ())
    try:
        return msgspec.convert(plain, Document)
    except msgspec.ValidationError as error:
        raise _explained(str(error), plain) from None


def _parse(text: str) -> _Object:
    if not text.strip("\0 \t\r\n"):
        raise UserError("The file is empty. If it is in a synced folder, wait until it has been downloaded.")
    if not text.lstrip().startswith("{"):
        raise UserError(_NOT_A_PROJECT)
    # Half of a surrogate pair is no character, and could be neither printed nor put in a report.
    text = _ESCAPES.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    try:
        return json.loads(
            text, object_pairs_hook=_Object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
        )
    except json.JSONDecodeError as error:
        raise UserError(f"It is damaged at line {error.lineno}, column {error.colno}: {_damage(error)}.") from None
    except RecursionError:
        raise UserError("It is damaged: its brackets are nested too deeply.") from None


def _damage(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].lstrip(", \t\r\n")
    if not rest.strip("\0") or error.msg.startswith("Unterminated"):
        return "it stops short, as if it had been only partly copied or downloaded"
    if rest.startswith("<<<<<<<"):
        return "it holds the marks of an unfinished merge"
    if rest[0] in "“”‘’'":
        return f'text needs straight double quotes ("), not {rest[0]}'
    if rest[0] in "]}" and error.doc[: error.pos + 1].rstrip("]} \t\r\n").endswith(","):
        return "a comma before the closing bracket must go"
    causes = {
        "Expecting ','": "a comma or a closing bracket is missing",
        "Expecting ':'": "a colon is missing",
        "Expecting property": "a key in double quotes should come here",
        "Invalid control": "a closing quote is missing, or the text holds a line break or a tab",
        "Invalid \\": "a backslash in text must be doubled",
        "Extra data": "something follows the end of the project",
    }
    fallback = "a value should come here, such as a number or text in double quotes"
    return next((cause for start, cause in causes.items() if error.msg.startswith(start)), fallback)


def _plain(value: Any, path: _Path, key: str = "") -> Any:
    """Returns `value` with each number as text or as a number, by the `key` that it stands under."""
    if len(path) > _MAX_DEPTH:
        raise _refusal(path[:1], "it is nested too deeply.")
    if type(value) is _Number:
        return str(value) if key in _FORMULAS else _number(value, path, key)
    if type(value) is list:
        if key == "rows":
            return [_row(row, path, number) for number, row in enumerate(value, 1)]
        return [_plain(item, (*path, _entry(number, item)), key) for number, item in enumerate(value, 1)]
    if type(value) is not _Object:
        return value
    if value.repeated is not None:
        raise _refusal(path, f"the key {_quoted(value.repeated)} is given twice. Keep one.")
    if key == "correlations" and "rank" not in value:
        # An unstated rank must not be read as the judgement "independent".
        raise _refusal(path, "“rank” is missing.")
    return {name: _plain(item, (*path, name[:60]), key if key in _USERS_KEYS else name) for name, item in value.items()}


def _number(spelt: str, path: _Path, key: str) -> float:
    number = float(spelt)
    if len(spelt) < 30 and spelt.lstrip("-").isdigit():
        return int(spelt)
    if key == "options":
        return number
    if not math.isfinite(number):
        raise _refusal(path, f"this must be a number, not {spelt}." if spelt[-1].isalpha() else "it is far too large.")
    return int(number) if number.is_integer() else number


def _row(row: object, path: _Path, number: int) -> tuple[str, ...]:
    if type(row) is list and {str}.issuperset(map(type, row)):
        return tuple(row)
    place = (*path[:-1], f"row {number}")
    if type(row) is not list:
        raise _wrong(place, _WANTED["array"], row)
    for column, cell in enumerate(row, 1):
        if not (cell is None or isinstance(cell, str)):
            raise _wrong((*place, f"cell {column}"), "text, a number or null", cell)
    return tuple([str(cell or "") for cell in row])


def _explained(message: str, value: Any) -> UserError:
    """Puts msgspec's message, such as "Expected `str`, got `int` - at `$.axes[0].name`", in the user's terms."""
    cause, _, steps = (
        message.rpartition(" - at `$") if re.search(r" - at `\$[\w.\[\]]*`$", message) else (message, "", "")
    )
    kind: Any = Document
    path: _Path = ()
    for key, index in re.findall(r"\.(\w+)|\[(\d*|\.\.\.)\]", steps):
        if key:
            kind, value = next((f.type for f in fields(kind) if f.encode_name == key), kind), value.get(key)
        elif index.isdigit():
            kind, value = get_args(kind)[0], value[int(index)]
            key = _entry(int(index) + 1, value)
        else:
            kind = get_args(kind)[1]
            name, value = next(item for item in value.items() if not isinstance(item[1], kind))
            key = _quoted(name)
        path += (key,)
    if cause.startswith("Object contains unknown"):
        known = [field.encode_name for field in fields(kind)]
        key = next(key for key in value if key not in known)
        near = close_matches(key[:100], known)
        remedy = f"Did you mean “{near[0]}”?" if near else f"The keys here are {', '.join(known)}."
        return _refusal(path, f"the key {_quoted(key)} is not known. {remedy}")
    if missing := re.match(r"Object missing required field `(\w+)", cause):
        return _refusal(path, f"“{missing[1]}” is missing.")
    if length := re.match(r"Expected `array` of length (\d+)", cause):
        return _refusal(path, f"the list must have {length[1]} entries, not {len(value)}.")
    if expected := re.match(r"Expected `(.*?)`", cause):
        return _wrong(path, " or ".join(_WANTED[name] for name in expected[1].split(" | ") if name in _WANTED), value)
    return _wrong(path, " or ".join(map(_quoted, get_args(kind))), value)


def _entry(number: int, item: object) -> str:
    name = (item.get("name") or item.get("label")) if isinstance(item, dict) else None
    return f"entry {number} ({_quoted(name)})" if type(name) is str else f"entry {number}"


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= 60 else f"“{text[:60]}…”"


def _wrong(path: _Path, wanted: str, value: object) -> UserError:
    if isinstance(value, str):
        found = value[:60] if type(value) is _Number else f"the text {_quoted(value)}"
    elif isinstance(value, list | dict):
        found = "a list" if isinstance(value, list) else "keys and values"
    else:
        found = json.dumps(value)[:60]
    return _refusal(path, f"this must be {wanted}, not {found}.")


def _refusal(path: _Path, cause: str) -> UserError:
    return UserError(f"At {' › '.join(path) or 'the top level'}: {cause}")
