"""Writes common models over an axis or a table as ordinary variables, which the user can go on to change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from histprob_desktop.document import edits
from histprob_desktop.document.display_names import item_title
from histprob_desktop.document.model import Axis, Document, Variable
from histprob_desktop.language.tokens import is_name, name_from
from histprob_desktop.problems import UserError


class AddedVariable(NamedTuple):
    """Holds the changed document and the name of the variable to show."""

    document: Document
    name: str


class VariableWriter:
    """Adds variables of one group to `document`, one after another."""

    def __init__(self, document: Document, group: str = "") -> None:
        self.document, self.group = document, group

    def define(self, name: str, formula: str, label: str = "", unit: str = "", **fields: Any) -> str:
        """Adds a variable and returns its name, which is a fresh one if `name` is taken."""
        variable = Variable(name, formula, label=label, unit=unit, group=self.group, **fields)
        self.document = edits.add_variable(self.document, variable)
        return self.document.variables[-1].name


def free_name(document: Document, typed: str) -> str:
    if not (name := name_from(typed)):
        raise UserError("Give it a name.")
    return edits.fresh_name(document, name)


def typed_label(typed: str) -> str:
    """Returns the words as a label for charts and reports, if they had to be changed to make a name."""
    return "" if is_name(typed.strip()) else typed.strip()


def add_total(document: Document, table: int, column: int) -> AddedVariable:
    owner = document.tables[table]
    summed = owner.columns[column]
    name = edits.fresh_name(document, f"total_{summed.name}")
    label = f"{item_title(summed)}: total"
    formula = f"sum({owner.name}.{summed.name}, over={owner.name})"
    return AddedVariable(edits.add_variable(document, Variable(name, formula, label=label, unit=summed.unit)), name)


def add_stock(
    document: Document, axis: Axis, typed: str, unit: str, start: str, growth: str, added: str, *, afresh: bool
) -> AddedVariable:
    """Adds a stock. `growth` and `added` are per year, whatever the step, and `afresh` draws them at each step."""
    name = free_name(document, typed)
    writer, passed = VariableWriter(document, typed_label(typed) or name), f"previous(width({axis.name}))"

    def include(part: str, formula: str, unit: str, varies: bool) -> str:
        if varies and formula.endswith(")"):
            formula = f"{formula[:-1]}, each={axis.name})"
        return writer.define(f"{name}_{part}", formula, f"{writer.group}: {part}", unit)

    first, following = include("start", start, unit, False), f"previous({name}, over={axis.name})"
    if growth:
        following += f" * (1 + {include('growth', growth, '%', afresh)}) ^ {passed}"
    if added:
        following += f" + {include('added', added, unit, afresh)} * {passed}"
    writer.define(name, f"evolve({axis.name}, {first}, {following})", typed_label(typed), unit, output=True)
    return AddedVariable(writer.document, name)


def add_curve(
    document: Document, axis: Axis, typed: str, unit: str, points: Sequence[tuple[str, str]], method: str
) -> AddedVariable:
    """Adds a curve through points. Each is a position and a belief, which becomes a variable of its own."""
    name = free_name(document, typed)
    writer, arguments = VariableWriter(document, typed_label(typed) or name), [axis.name]
    for position, belief in points:
        wanted = name_from(f"{name} {position.replace('-', 'minus ')}")
        arguments.append(f"{position}: {writer.define(wanted, belief, f'{writer.group}, {position}', unit)}")
    if method != "linear":
        arguments.append(f'method="{method}"')
    writer.define(name, f"interpolate({', '.join(arguments)})", typed_label(typed), unit, output=True)
    return AddedVariable(writer.document, name)
