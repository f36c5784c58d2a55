"""Where the beliefs in a formula meet axes, and whether one draw serves all the rows or each has its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING

from histprob_desktop.analysis.elicitation.spelling import listing
from histprob_desktop.analysis.elicitation.statement import outer_beliefs, read, write
from histprob_desktop.document.model import Variable
from histprob_desktop.engine.results import Dimension
from histprob_desktop.language.parser import parse
from histprob_desktop.language.tree import Call, Group, Name, fold
from histprob_desktop.problems import Fix, Span

if TYPE_CHECKING:
    from histprob_desktop.engine.compiling.plan import Plan


@dataclass(frozen=True)
class Meeting:
    """One distribution call, and the axes that its value is combined with."""

    span: Span
    axes: tuple[Dimension, ...]
    each: tuple[str, ...]
    """The names of those of `axes` along which it is drawn afresh."""
    links: Mapping[str, str]
    """`together` and `persistence`, each if it can be given, with its text or else ""."""

    def choices(self) -> dict[tuple[str, ...], str]:
        """Each way to draw, as the axes for `each`, with its words."""
        names = tuple(axis.name for axis in self.axes)
        ways = dict.fromkeys([(), *((name,) for name in names), names, self.each])
        return {way: draws_text(self.axes, way) for way in ways}


def draws_text(axes: tuple[Dimension, ...], each: tuple[str, ...]) -> str:
    """As in "One draw for all 125 rows of regions" and "One per row of regions (125 draws)"."""
    fresh = [axis for axis in axes if axis.name in each]
    shared = listing([f"all {len(axis):,} {_noun(axis)}s{_owner(axis)}" for axis in axes if axis.name not in each])
    if not fresh:
        return f"One draw for {shared}"
    per = listing([_noun(axis) + _owner(axis) for axis in fresh])
    return f"One per {per} " + (f"(the same for {shared})" if shared else f"({prod(map(len, fresh)):,} draws)")


def meetings(variable: Variable, plan: "Plan") -> list[Meeting]:
    """In the order of the text. Empty if the variable never meets an axis, here or in a formula that uses it."""
    met = _axes_met(variable.name, plan)
    known = {fold(axis.name): axis for axis in plan.dimensions.values()}
    found = []
    for call in outer_beliefs(parse(variable.formula)):
        named = {name: known[name] for name in _each(call) if name in known}
        axes = tuple((met | named).values())
        fresh = [axis for axis in axes if fold(axis.name) in named]
        given = {argument.name: variable.formula[slice(*argument.value.span)] for argument in call.arguments}
        possible = {"together": any(a.positions is None for a in fresh)}
        possible["persistence"] = any(a.positions is not None for a in fresh)
        links = {link: given.get(link, "") for link in possible if possible[link] or link in given}
        found += [Meeting(call.span, axes, tuple(axis.name for axis in fresh), links)] if axes else []
    return found


def redrawn(formula: str, meeting: Meeting, each: tuple[str, ...]) -> str:
    """`formula` with that belief drawn afresh along `each`, less any link that then has nothing to join."""
    fresh = [axis for axis in meeting.axes if axis.name in each]
    changes = {"each": f"({', '.join(each)})" if len(each) > 1 else "".join(each)}
    changes |= {} if fresh else {"together": ""}
    changes |= {} if any(axis.positions is not None for axis in fresh) else {"persistence": ""}
    return relinked(formula, meeting, changes)


def relinked(formula: str, meeting: Meeting, changes: Mapping[str, str]) -> str:
    belief = formula[slice(*meeting.span)]
    statement = read(belief)
    assert statement is not None
    # A comment that `write` moves to the end must not swallow the rest of the formula.
    text = write(statement.put(changes), belief)
    return Fix("", text + "\n" * (parse(text).span[1] < len(text)), meeting.span).apply(formula)


def dependants(name: str, plan: "Plan") -> set[str]:
    """Everything that is worked out from `name`, however indirectly."""
    users: dict[str, list[str]] = {}
    for user, used in plan.uses.items():
        for one in used:
            users.setdefault(one, []).append(user)
    reached, pending = {name}, [name]
    while pending:
        found = set(users.get(pending.pop(), ())) - reached
        reached |= found
        pending += found
    return reached - {name}


def _each(call: Call) -> list[str]:
    values = [argument.value for argument in call.arguments if argument.name == "each"]
    items = [item for value in values for item in (value.items if isinstance(value, Group) else (value,))]
    return [fold(item.name) for item in items if isinstance(item, Name)]


def _axes_met(name: str, plan: "Plan") -> dict[str, Dimension]:
    """Those of everything that is used beside `name`, or beside a quantity worked out from it."""
    reached = {name} | dependants(name, plan)
    beside = reached | {used for user in reached for used in plan.uses.get(user, ())}
    met = {axis.name for other in beside for axis in plan.axes_of(other)}
    return {fold(axis.name): axis for axis in plan.dimensions.values() if axis.name in met}


def _noun(axis: Dimension) -> str:
    if axis.positions is None:
        return "row"
    yearly = axis.widths is None or bool((axis.widths == 1).all())
    return ("year" if yearly else "period") if axis.calendar else "position"


def _owner(axis: Dimension) -> str:
    return "" if fold(axis.name) in (_noun(axis), _noun(axis) + "s") else f" of {axis.name}"
