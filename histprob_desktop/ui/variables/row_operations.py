"""The order in which variables are listed, and the edits that act on several at once."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import unused_name
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import is_name, name_from, rename
from histprob_desktop.ui.workspace import names_in

Row = int | str
"""A variable's index, or the name of the group that a heading stands for."""


def list_rows(variables: Sequence[Variable], wanted: str = "", folded: Collection[str] = ()) -> list[Row]:
    """Returns the rows, with groups in the order of their first variables, that mention every word of `wanted`."""
    words = normalise_name(wanted).split()
    groups: dict[str, list[int]] = {}
    for index, variable in enumerate(variables):
        if not words or all(word in _search_text(variable) for word in words):
            groups.setdefault(variable.group, []).append(index)
    if not any(groups):
        return [*groups.get("", ())]
    rows: list[Row] = []
    for group, members in groups.items():
        rows += [group] if group in folded and not words else [group, *members]
    return rows


def _search_text(variable: Variable) -> str:
    return normalise_name(
        " ".join(
            (variable.name, variable.label, variable.formula, variable.group, variable.rationale, *variable.sources)
        )
    )


def move_to_group(document: Document, chosen: Sequence[int], group: str, before: int | None) -> Document:
    """Puts the `chosen` variables into `group`, ahead of the variable `before` or else at the group's end."""
    variables = document.variables
    order = [row for row in list_rows(variables) if isinstance(row, int)]
    if before is None:
        at = max((i + 1 for i, index in enumerate(order) if variables[index].group == group), default=len(order))
    else:
        at = order.index(before)
    ahead, behind = ([variables[i] for i in part if i not in chosen] for part in (order[:at], order[at:]))
    block = [replace(variables[index], group=group) for index in chosen]
    return replace(document, variables=(*ahead, *block, *behind))


def move_by_one(document: Document, chosen: Sequence[int], step: int) -> Document:
    """Moves the `chosen` variables one row up (-1) or down (1), which at the edge of a group is into the next."""
    variables = document.variables
    order = [row for row in list_rows(variables) if isinstance(row, int)]
    edge = chosen[0] if step < 0 else chosen[-1]
    at = order.index(edge) + step
    if not 0 <= at < len(order):
        return document
    group = variables[order[at]].group
    lands_ahead = (step < 0) == (group == variables[edge].group)
    following = order[at + 1] if at + 1 < len(order) else None
    return move_to_group(document, chosen, group, order[at] if lands_ahead else following)


def set_fields(document: Document, chosen: Collection[int], **changes: object) -> Document:
    variables = tuple(replace(v, **changes) if i in chosen else v for i, v in enumerate(document.variables))
    return replace(document, variables=variables)


def rename_from_text(document: Document, index: int, typed: str) -> Document:
    """Renames a variable. Words that cannot be a name, such as "grain per head", become one, and the label too."""
    typed = " ".join(typed.split())
    name = typed if is_name(typed) else name_from(typed).strip("_")
    document = edits.rename(document, ("variables", index), name if is_name(name) else typed)
    if name != typed and not document.variables[index].label:
        document = edits.put(document, ("variables", index, "label"), typed)
    return document


def insert_variables(document: Document, newcomers: Sequence[Variable], index: int) -> Document:
    """Inserts variables with draws of their own. A taken name gives way to a fresh one, in their formulas too."""
    taken = names_in(document)
    avoided = taken | {normalise_name(variable.name) for variable in newcomers}
    block = [replace(variable, id="") for variable in newcomers]
    seen: set[str] = set()
    for position, variable in enumerate(newcomers):
        old = normalise_name(variable.name)
        if old in taken or old in seen:
            name = unused_name(variable.name, avoided)
            avoided.add(normalise_name(name))
            block[position] = replace(block[position], name=name)
            if old not in seen:
                block = [
                    replace(v, formula=rename(v.formula, old, name)) if old in normalise_name(v.formula) else v
                    for v in block
                ]
        seen.add(old)
    variables = document.variables
    return edits.put(document, ("variables",), (*variables[:index], *block, *variables[index:]))
