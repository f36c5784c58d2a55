"""Matches the items of two models that are the same thing, though they may be named or keyed differently."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import KEYED, keyed_items, stream_key, unused_name
from histprob_desktop.document.model import NAMED_SECTIONS, Document
from histprob_desktop.document.variants import pair_key
from histprob_desktop.language.parser import parsed
from histprob_desktop.language.syntax_tree import Expr, children, normalise_name
from histprob_desktop.problems import Place, UserError

_NAMED = dict.fromkeys(NAMED_SECTIONS, "") | {"tables": "columns", "questions": "hypotheses"}

Match = tuple[int | None, int | None]
"""An item's index in my list and in theirs."""


@dataclass(frozen=True)
class Alignment:
    """Holds the other model, rewritten to match mine, and the names that this changed."""

    theirs: Document
    """Their model in my names, drawing my random numbers, with my settings."""
    renames: tuple[tuple[str, str], ...]
    """Pairs of my name and theirs."""


def align(mine: Document, theirs: Document) -> Alignment:
    renames: list[tuple[str, str]] = []
    # A formula is recognised only once the names in it have been, so a chain of renames takes several passes.
    while True:
        before = len(renames)
        for field, members in _NAMED.items():
            theirs = _take_names(getattr(mine, field), theirs, (field,), "", renames)
            for ours, other in match(getattr(mine, field), getattr(theirs, field), name_of) if members else ():
                if ours is not None and other is not None:
                    owner, place = getattr(mine, field)[ours], (field, other, members)
                    theirs = _take_names(getattr(owner, members), theirs, place, f"{owner.name}.", renames)
        if len(renames) == before:
            return Alignment(replace(_take_ids(mine, theirs), settings=mine.settings), tuple(renames))


def match(mine: Sequence[Any], theirs: Sequence[Any], *keys: Callable[[Any], Hashable]) -> list[Match]:
    """Pair items by the first of `keys` on which they agree. An empty key pairs nothing. In my order, then theirs."""
    partner: dict[int, int] = {}
    for key in keys:
        waiting, taken = defaultdict(list), set(partner.values())
        for index in reversed(range(len(theirs))):
            if index not in taken:
                waiting[key(theirs[index])].append(index)
        for index, item in enumerate(mine):
            if index not in partner and (found := key(item)) and waiting[found]:
                partner[index] = waiting[found].pop()
    alone = sorted(set(range(len(theirs))) - set(partner.values()))
    return [(index, partner.get(index)) for index in range(len(mine))] + [(None, index) for index in alone]


def matched_items(field: str, mine: Sequence[Any], theirs: Sequence[Any]) -> list[Match]:
    """Pairs the items of the list called `field` in two aligned models."""
    keys: dict[str, tuple[Callable[[Any], Hashable], ...]] = {
        "observations": (_content, _label, stream_key),
        "evidence": (_label, stream_key, lambda item: not item.label),
        "correlations": (lambda item: pair_key(item.ends),),
    }
    return match(mine, theirs, *keys.get(field, (name_of,)))


def _label(item: Any) -> str:
    return normalise_name(item.label)


def name_of(item: Any) -> str:
    return normalise_name(item.name)


@lru_cache(maxsize=4096)
def canonical_formula(formula: str) -> Hashable:
    """Returns a key that is equal for formulas that differ only in spacing, case, comments or spelling of numbers."""
    return _outline(tree) if (tree := parsed(formula)) else formula.strip()


def _outline(expr: Expr) -> tuple[object, ...]:
    own = (getattr(expr, field, None) for field in ("value", "name", "member", "function", "operator", "operators"))
    plain = (normalise_name(part) if isinstance(part, str) else part for part in own if not isinstance(part, Expr))
    return (type(expr), *plain, *map(_outline, children(expr)))


def _take_names(
    mine: Sequence[Any], theirs: Document, place: Place, prefix: str, renames: list[tuple[str, str]]
) -> Document:
    others = edits.get(theirs, place)
    named = [(a, b) for a, b in match(mine, others, name_of) if a is not None and b is not None]
    # Files begun separately can share ids by chance, such as that of the first variable added to each.
    related = all(stream_key(mine[a]) == stream_key(others[b]) for a, b in named)
    keys = [name_of, *([stream_key] if related else []), _label, _content]
    for a, b in match(mine, others, *keys) if len(named) < min(len(mine), len(others)) else ():
        if a is not None and b is not None and name_of(mine[a]) != name_of(others[b]):
            try:
                theirs = edits.rename(theirs, (*place, b), mine[a].name)
            except UserError:
                continue  # They use the name for something else, so the two count as different things.
            renames.append((prefix + mine[a].name, prefix + others[b].name))
    return theirs


def _content(item: Any) -> Hashable:
    if hasattr(item, "formula"):
        return canonical_formula(item.formula)
    return (item.first, item.last, item.step) if hasattr(item, "step") else getattr(item, "rows", None)


def _take_ids(mine: Any, theirs: Any) -> Any:
    """Shared items draw from my streams, and their other items from streams that none of mine use."""
    taken = {stream_key(item) for item in keyed_items(mine)}
    lists = {}
    for field in KEYED[type(mine)]:
        ours, items = getattr(mine, field), list(getattr(theirs, field))
        for a, b in matched_items(field, ours, items):
            if b is None:
                continue
            if a is None:
                key = unused_name(stream_key(items[b]), taken)
                taken.add(key)
            else:
                key = stream_key(ours[a])
                items[b] = _take_ids(ours[a], items[b]) if type(items[b]) in KEYED else items[b]
            items[b] = items[b] if key == stream_key(items[b]) else replace(items[b], id=key)
        lists[field] = tuple(items)
    return replace(theirs, **lists)
