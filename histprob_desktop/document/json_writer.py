"""Writes a document as JSON text that diffs well: fixed order, no defaults, one table row a line."""

import json
from collections.abc import Iterable
from functools import cache
from json.encoder import encode_basestring
from typing import Any

from msgspec import NODEFAULT, Struct
from msgspec.structs import FieldInfo, fields

from histprob_desktop.document.model import FORMAT_VERSION, Document, Settings

# A rank of 0 is a judgement, and settings are worth seeing.
_ALWAYS = {"rank", "settings"}


def to_json(document: Document) -> str:
    heading = ['"format": "histprob"', f'"version": {FORMAT_VERSION}']
    return _block("{}", heading + _members(document, "  "), "") + "\n"


def part_json(part: Struct) -> str:
    """Returns one table, variable or other part, as a file holds it."""
    return _value(part, "")


@cache
def _layout(kind: type[Struct]) -> list[tuple[FieldInfo, object]]:
    """Returns each field with its default: the name first, and the rows, which may be very many, last."""
    ordered = sorted(fields(kind), key=lambda field: (field.name != "name", field.name == "rows"))
    return [(field, field.default if field.default_factory is NODEFAULT else {}) for field in ordered]


def _members(part: Struct, indent: str) -> list[str]:
    members = []
    for field, default in _layout(type(part)):
        value = getattr(part, field.name)
        if value != default or field.name in _ALWAYS or isinstance(part, Settings):
            text = _rows(value, indent) if field.name == "rows" else _value(value, indent)
            members.append(f'"{field.encode_name}": {text}')
    return members


def _rows(rows: Iterable[Iterable[str]], indent: str) -> str:
    return _block("[]", [f"[{', '.join(map(encode_basestring, row))}]" for row in rows], indent)


def _value(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, Struct):
        return _block("{}", _members(value, inner), indent)
    if isinstance(value, dict):
        members = [f"{encode_basestring(key)}: {_value(item, inner)}" for key, item in value.items()]
        return _block("{}", members, indent)
    if isinstance(value, tuple | list):
        return _block("[]", [_value(item, inner) for item in value], indent)
    # A number worked out with NumPy is written as the plain number that it holds.
    return json.dumps(value, ensure_ascii=False, default=lambda number: number.item())


def _block(brackets: str, lines: list[str], indent: str) -> str:
    if not lines:
        return brackets
    body = f",\n{indent}  ".join(lines)
    return f"{brackets[0]}\n{indent}  {body}\n{indent}{brackets[1]}"
