"""Edits as pure functions: each takes a document and returns a new one that shares what has not changed.

A place is a path of attribute names, indexes and dictionary keys, such as `("variables", 3, "formula")`. Every edit
keeps the id of what it changes, and gives a new item an id of its own if the default would collide.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from histprob_desktop.document import renaming_in_formulas
from histprob_desktop.document.item_lookup_and_ids import KEYED, keeping_id, stream_key, unused_name, with_distinct_ids
from histprob_desktop.document.model import NAMED_SECTIONS, Document, Variable
from histprob_desktop.language import tokens
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Fix, Place, UserError

# The lists that share the document's namespace, and the lists whose items are named `owner.member`.
_GLOBAL = {section: f"{'an' if word[0] in 'aeiou' else 'a'} {word}" for section, word in NAMED_SECTIONS.items()}
_MEMBERS = {"columns": "a column", "hypotheses": "a hypothesis"}


def get(document: Document, place: Place) -> Any:
    node: Any = document
    for step in place:
        node = getattr(node, str(step)) if isinstance(node, Struct) else node[step]
    return node


def put(document: Document, place: Place, value: Any) -> Document:
    """Sets a field, an item, a whole list, or a dictionary's entry (which may be new). For a name, use `rename`."""
    return _put(document, place, value)


def _put(node: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    step: Any = place[0]
    if isinstance(node, dict):
        return {**node, step: value}
    if not isinstance(node, Struct):
        items = list(node)
        items[step] = _put(items[step], place[1:], value)
        return tuple(items)
    old = getattr(node, step)
    new = _put(old, place[1:], value)
    if step in KEYED.get(type(node), ()):
        if len(place) == 1:
            new = with_distinct_ids(node, step, new)
        else:
            index = place[1]
            new = _put(new, (index,), keeping_id(old[index], new[index]))
            if stream_key(new[index]) != stream_key(old[index]):
                new = with_distinct_ids(node, step, new)
    return replace(node, **{step: new})


def insert(document: Document, place: Place, item: Any) -> Document:
    """Puts `item` before `("variables", 2)`, or at the end of `("variables",)`. A new column gets empty cells."""
    if not isinstance(place[-1], int):
        place = (*place, len(get(document, place)))
    within, index = place[:-1], int(place[-1])
    items = list(get(document, within))
    # A copy counts as the newcomer even if the same object is in the list already.
    items.insert(index, replace(item) if isinstance(item, Struct) else item)
    document = put(document, within, tuple(items))
    return _with_rows(document, within, lambda row: (*row[:index], "", *row[index:]))


def _with_rows(document: Document, edited: Place, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Document:
    """Changes each row of a table to match, if the list that has been `edited` is its columns."""
    if edited[-1] != "columns":
        return document
    # Not `map`: one long call in C would keep the window's thread waiting.
    return put(document, (*edited[:-1], "rows"), tuple([change(row) for row in get(document, edited[:-1]).rows]))


def remove(document: Document, place: Place) -> Document:
    """Takes out an item of a list or dictionary; a column takes its cells with it. See also `delete`."""
    items = get(document, place[:-1])
    if isinstance(items, dict):
        return put(document, place[:-1], {key: value for key, value in items.items() if key != place[-1]})
    order = list(range(len(items)))
    del order[int(place[-1])]
    # The window's launch needs this module, but not the reading of dates and formulas that variants do.
    from histprob_desktop.document.variants import with_omissions_pruned

    return with_omissions_pruned(document, _reordered(document, place[:-1], order))


def move(document: Document, place: Place, index: int) -> Document:
    """Moves an item so that it ends up at `index` in its list; a column takes its cells with it."""
    order = list(range(len(get(document, place[:-1]))))
    order.insert(max(index, 0), order.pop(int(place[-1])))
    return _reordered(document, place[:-1], order)


def _reordered(document: Document, place: Place, order: list[int]) -> Document:
    items = get(document, place)
    document = put(document, place, tuple([items[index] for index in order]))
    return _with_rows(document, place, lambda row: tuple([row[index] for index in order]))


def fresh_name(document: Document, wanted: str = "variable", within: Place = ()) -> str:
    """Returns a name like `wanted` that is free in the document, or in a list such as `("tables", 0, "columns")`."""
    if within and within[-1] not in _GLOBAL:
        joiner = "_" if within[-1] in _MEMBERS else " "
        return unused_name(wanted, (item.name for item in get(document, within)), joiner)
    return unused_name(wanted, (item.name for field in _GLOBAL for item in getattr(document, field)))


def add_variable(document: Document, variable: Variable | None = None, index: int | None = None) -> Document:
    """Adds `variable`, or a blank one, at `index` or the end. If its name is taken, it gets a fresh one."""
    variable = variable or Variable("variable")
    variable = replace(variable, name=fresh_name(document, variable.name))
    return insert(document, ("variables",) if index is None else ("variables", index), variable)


def duplicate(document: Document, place: Place) -> Document:
    """Puts a copy, with a name and draws of its own, straight after the item."""
    within, item = place[:-1], get(document, place)
    copy = replace(item, id="") if hasattr(item, "id") else item
    if getattr(item, "name", ""):
        copy = replace(copy, name=fresh_name(document, item.name, within))
    if isinstance(item, Variable):
        # With `previous`, a variable names itself.
        copy = replace(copy, formula=tokens.rename(item.formula, item.name, copy.name))
    at = int(place[-1])
    document = insert(document, (*within, at + 1), copy)
    document = _with_rows(document, within, lambda row: (*row[: at + 1], row[at], *row[at + 2 :]))
    if within[-1] == "hypotheses":
        for number, evidence in enumerate(get(document, within[:-1]).evidence):
            for name, likelihood in evidence.likelihoods.items():
                if normalise_name(name) == normalise_name(item.name):
                    document = put(document, (*within[:-1], "evidence", number, "likelihoods", copy.name), likelihood)
    return document


def delete(document: Document, place: Place) -> Document:
    """Removes an item with what needs it: its correlations, thresholds, variant entries or likelihoods.

    Formulas that name it stay as they are, and the engine reports them.
    """
    field, item = place[-2], get(document, place)
    document = remove(document, place)
    if field not in _GLOBAL | _MEMBERS or _kind_named(document, place, item.name):
        return document
    name = _full_name(document, place, item.name)
    thresholds = tuple(each for each in document.thresholds if not renaming_in_formulas.mentions(each.target, name))
    document = replace(document, thresholds=thresholds)

    def unjoined(part: Any) -> Any:
        return replace(
            part, correlations=tuple(pair for pair in part.correlations if not renaming_in_formulas.joins(pair, name))
        )

    kept = (
        replace(
            each,
            formulas={key: text for key, text in each.formulas.items() if not renaming_in_formulas.mentions(key, name)},
        )
        for each in map(unjoined, document.variants)
    )
    return _with_keys(replace(unjoined(document), variants=tuple(kept)), place, item.name, None)


def rename(document: Document, place: Place, new_name: str) -> Document:
    """Renames the variable, axis, table, column, question or hypothesis at `place`, wherever it is named.

    No draw changes, and earlier rounds stay as they were. Raises `UserError` if the name is unfit or taken.
    """
    place = place[:-1] if place[-1] == "name" else place
    item, new_name = get(document, place), new_name.strip()
    if new_name == item.name:
        return document
    _check_name(document, place, new_name, item)
    document = put(document, (*place, "name"), new_name)
    # Of two items with one name, the one that keeps the name keeps its uses.
    if not item.name or _kind_named(document, place, item.name, besides=get(document, place)):
        return document
    old, new = _full_name(document, place, item.name), _full_name(document, place, new_name)
    return _with_keys(renaming_in_formulas.renamed(document, old, new), place, item.name, new_name)


def retitle(document: Document, place: Place, name: str) -> Document:
    """Names the variant or round at `place`. A figure that compares the model with that round follows it."""
    if place[0] == "rounds":
        for number, figure in enumerate(document.figures):
            if figure.options.get("round") == get(document, place).name:
                document = put(document, ("figures", number, "options", "round"), name)
    return put(document, (*place, "name"), name)


def _check_name(document: Document, place: Place, name: str, item: object) -> None:
    if not name:
        raise UserError("A name cannot be empty.")
    if not tokens.is_name(name):
        near = fresh_name(document, tokens.name_from(name), place[:-1])
        raise UserError(
            f"“{name}” cannot be a name. A name starts with a letter, has only letters, digits and _, "
            f"and is not “and”, “or” or “not”. Try {near}.",
            fixes=[Fix(f"Use {near}", near)],
        )
    if holder := _kind_named(document, place, name, besides=item):
        raise UserError(f"There is already {holder} named “{name}”. Choose another name; letter case does not count.")
    if (
        len(place) == 2
        and normalise_name(name) == "pi"
        and any(renaming_in_formulas.mentions(text, name) for _, text in renaming_in_formulas.formulas(document))
    ):
        raise UserError("A formula uses “pi” for the number 3.14159…. Choose another name.")


def _kind_named(document: Document, place: Place, name: str, besides: object = None) -> str | None:
    """Returns what kind of thing has `name` in the namespace of `place`."""
    owner, field = get(document, place[:-2]), str(place[-2])
    for rivals, kind in ({field: _MEMBERS[field]} if field in _MEMBERS else _GLOBAL).items():
        if any(
            normalise_name(item.name) == normalise_name(name) and item is not besides for item in getattr(owner, rivals)
        ):
            return kind
    return None


def _full_name(document: Document, place: Place, name: str) -> str:
    return f"{get(document, place[:-2]).name}.{name}" if place[-2] in _MEMBERS else name


def _with_keys(document: Document, place: Place, old: str, new: str | None) -> Document:
    """Renames, or for None drops, the mentions of an item outside formulas."""

    def rekeyed(entries: dict[str, str]) -> dict[str, str]:
        kept = {new if normalise_name(key) == normalise_name(old) else key: text for key, text in entries.items()}
        return {key: text for key, text in kept.items() if key is not None}

    owner = get(document, place[:-2])
    if place[-2] == "hypotheses":
        evidence = tuple(replace(item, likelihoods=rekeyed(item.likelihoods)) for item in owner.evidence)
        return put(document, place[:-2], replace(owner, evidence=evidence))
    if place[-2] == "columns" and normalise_name(owner.key) == normalise_name(old):
        return put(document, (*place[:-2], "key"), new or "")
    return document


def unobserved(document: Document) -> Document:
    """Returns the model with its beliefs as they were stated, before any observation or evidence revises them."""
    # An unchanged list stays the same object, so that its plan is reused.
    if any(question.can_weigh for question in document.questions):
        judged = tuple(replace(question, uncertainty="judgement") for question in document.questions)
        document = replace(document, questions=judged)
    return replace(document, observations=())


def with_draws(document: Document, draws: int) -> Document:
    """Returns the model set to run exactly so many scenarios, whether or not the figures are stable by then."""
    return replace(document, settings=replace(document.settings, draws=draws, until_stable=False))
