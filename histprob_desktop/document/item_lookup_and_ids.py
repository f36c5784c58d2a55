"""Finds items by name and keeps their ids. An id keys a random stream, so none is shared and no rename changes one."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from histprob_desktop.document.model import NAMED_SECTIONS, Document, Evidence, Observation, Question, Table
from histprob_desktop.language.syntax_tree import normalise_name

T = TypeVar("T")

# For each kind of owner, the lists whose items must have different ids.
KEYED: dict[type, tuple[str, ...]] = {
    Document: (*NAMED_SECTIONS, "observations"),
    Table: ("columns",),
    Question: ("hypotheses", "evidence"),
}


def stream_key(item: Any) -> str:
    """Returns the key of the random stream of a variable, axis, table, column or other item that has an id."""
    return normalise_name(item.id or _default_id(item))


def keyed_items(owner: Any) -> list[Any]:
    return [item for field in KEYED[type(owner)] for item in getattr(owner, field)]


def index_named(items: Iterable[Any], name: str) -> int | None:
    """Returns the index of the first item with this name, in any letter case."""
    wanted = normalise_name(name)
    return next((index for index, item in enumerate(items) if normalise_name(item.name) == wanted), None)


def item_named(items: Sequence[T], name: str) -> T | None:
    index = index_named(items, name)
    return None if index is None else items[index]


def unused_name(wanted: str, taken: Iterable[str], joiner: str = "_") -> str:
    """Returns `wanted`, or if that is taken in any letter case, the first free one of `wanted_2`, `wanted_3`, ..."""
    folded = set(map(normalise_name, taken))
    if normalise_name(wanted) not in folded:
        return wanted
    # Three digits are more likely a year than a count of copies.
    stem = re.sub(rf"(?<=.){joiner}\d\d?$", "", wanted)
    return next(name for number in count(2) if normalise_name(name := f"{stem}{joiner}{number}") not in folded)


def keeping_id(old: Any, new: Any) -> Any:
    """Returns `new`, which is `old` after an edit, made to draw from the same stream."""
    if new.id and new.id != old.id:
        return new
    kept = old.id or _default_id(old)
    if _default_id(new) == _default_id(old):
        return replace(new, id=old.id)
    return replace(new, id="" if normalise_name(kept) == normalise_name(_default_id(new)) else kept)


def with_distinct_ids(owner: Any, field: str, items: Sequence[Any]) -> tuple[Any, ...]:
    """Returns `items` as the new list `field` of `owner`. Where keys collide, the newcomer gets a fresh id."""
    before = {id(item) for item in getattr(owner, field)}
    others = [item for name in KEYED[type(owner)] if name != field for item in getattr(owner, name)]
    taken = {stream_key(item) for item in (*others, *(item for item in items if id(item) in before))}
    settled = []
    for item in items:
        if id(item) in before:
            before.remove(id(item))
        else:
            key = stream_key(item)
            if not key or key in taken:
                item = replace(item, id=unused_name(getattr(item, "name", "") or type(item).__name__.lower(), taken))
            taken.add(stream_key(item))
        settled.append(item)
    return tuple(settled)


def _default_id(item: Any) -> str:
    if isinstance(item, Evidence):
        return item.label
    return item.formula if isinstance(item, Observation) else item.name
