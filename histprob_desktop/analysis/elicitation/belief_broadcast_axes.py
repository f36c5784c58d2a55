"""Finds the axes that each belief in a formula is combined with, and whether it is drawn once or for each row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import TypeVar

from histprob_desktop.beliefs.parameterisation_match import draw_options
from histprob_desktop.document.model import Variable
from histprob_desktop.engine.plan import Plan, topological_order
from histprob_desktop.engine.result_types import Dimension
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.language.parser import parts_of
from histprob_desktop.language.syntax_tree import Call, Expr, Group, Name, normalise_name
from histprob_desktop.language.tokens import code_tokens, group_text, replace_spans
from histprob_desktop.problems import Span

T = TypeVar("T")


@dataclass(frozen=True)
class BeliefAxes:
    """Holds one distribution call, and the axes that its value is combined with."""

    span: Span
    axes: tuple[Dimension, ...]
    each: tuple[str, ...]
    """The names of those of `axes` along which it is drawn afresh."""
    links: Mapping[str, str]
    """`together` and `persistence`, each if it can be given, with its text or else ""."""

    def choices(self) -> dict[tuple[str, ...], str]:
        """Returns each way to draw, as the axes for `each`, with its words."""
        names = tuple(axis.name for axis in self.axes)
        ways = dict.fromkeys([(), *((name,) for name in names), names, self.each])
        return {way: draws_text(self.axes, way) for way in ways}


def draws_text(axes: tuple[Dimension, ...], each: tuple[str, ...]) -> str:
    """Returns words such as "One draw for all 125 rows of regions" or "One per row of regions (125 draws)"."""
    fresh = [axis for axis in axes if axis.name in each]
    shared = list_text([f"all {len(axis):,} {_noun(axis)}s{_owner(axis)}" for axis in axes if axis.name not in each])
    if not fresh:
        return f"One draw for {shared}"
    per = list_text([_noun(axis) + _owner(axis) for axis in fresh])
    return f"One per {per} " + (f"(the same for {shared})" if shared else f"({prod(map(len, fresh)):,} draws)")


def belief_axes(variable: Variable, plan: Plan) -> list[BeliefAxes]:
    """Returns the axes of each belief in the formula that meets any, there or in whatever depends on it."""
    beliefs = [belief for belief in plan.beliefs if belief.owner == variable.name and not belief.dates]
    if not beliefs or not plan.dimensions:
        return []
    calls = {expr.span: expr for expr in parts_of(variable.formula) if isinstance(expr, Call)}
    nodes = topological_order((target.node for target in plan.checks.values()), lambda node: node.inputs)
    users = _reversed({node: node.inputs for node in nodes})
    found = {}
    for belief in beliefs:
        given = {argument.name: argument.value for argument in draw_options(calls[belief.span])}
        named = _names(given.get("each"))
        fresh = [axis for axis in belief.each if normalise_name(axis.name) in named]
        reached = topological_order([belief.node], lambda node: users.get(node, ()))
        met = {axis.name for node in reached for axis in node.axes}
        # `shares` is drawn for each row of its column without being told, so there is no choice to offer.
        met -= {axis.name for axis in belief.each if axis not in fresh}
        possible = _possible_links(fresh)
        links = {link: "" for link in possible if possible[link] and calls[belief.span].function != "shares"}
        links |= {link: variable.formula[slice(*given[link].span)] for link in possible if link in given}
        if axes := tuple(axis for axis in plan.dimensions.values() if axis.name in met):
            found[belief.span] = BeliefAxes(belief.span, axes, tuple(a.name for a in axes if a in fresh), links)
    return [found[span] for span in sorted(found)]


def _possible_links(fresh: Iterable[Dimension]) -> dict[str, bool]:
    ordered = [axis.positions is not None for axis in fresh]
    return {"together": not all(ordered), "persistence": sum(ordered) == 1}


def with_each(formula: str, call_axes: BeliefAxes, each: tuple[str, ...]) -> str:
    """Returns `formula` with that belief drawn afresh along `each`, less any link that then has nothing to join."""
    fresh = [axis for axis in call_axes.axes if axis.name in each]
    changes = {"each": group_text(each) if each else ""}
    changes |= {link: "" for link, possible in _possible_links(fresh).items() if not possible}
    return with_draw_options(formula, call_axes, changes)


def with_draw_options(formula: str, call_axes: BeliefAxes, changes: Mapping[str, str]) -> str:
    """Returns `formula` with these named arguments of the call changed, added, or for an empty text taken out."""
    for name, text in changes.items():
        call = next(e for e in parts_of(formula) if isinstance(e, Call) and e.span[0] == call_axes.span[0])
        if argument := next((argument for argument in draw_options(call) if argument.name == name), None):
            span = argument.value.span if text else _with_comma(formula, argument.span)
            formula = replace_spans(formula, {span: text})
        elif text:
            end = code_tokens(formula[: call.span[1] - 1])[-1].end
            formula = replace_spans(formula, {(end, end): f", {name}={text}"})
    return formula


def dependants(name: str, plan: Plan) -> set[str]:
    """Returns the names of everything that depends on `name`, however indirectly."""
    users = _reversed(plan.uses)
    return set(topological_order([name], lambda used: users.get(used, ()))) - {name}


def _reversed(needs: Mapping[T, Iterable[T]]) -> dict[T, list[T]]:
    users: dict[T, list[T]] = {}
    for user, needed in needs.items():
        for one in needed:
            users.setdefault(one, []).append(user)
    return users


def _with_comma(formula: str, span: Span) -> Span:
    """Returns the span of an argument with the comma before it, or if it is the first with the one after it."""
    found = code_tokens(formula)
    before = next(token for token in reversed(found) if token.end <= span[0])
    after = [token for token in found if token.start >= span[1]]
    return (before.start, span[1]) if before.text == "," else (span[0], after[1].start)


def _names(each: Expr | None) -> set[str]:
    items = each.items if isinstance(each, Group) else (each,)
    return {normalise_name(item.name) for item in items if isinstance(item, Name)}


def _noun(axis: Dimension) -> str:
    if axis.positions is None:
        return "row"
    yearly = axis.widths is None or bool((axis.widths == 1).all())
    return ("year" if yearly else "period") if axis.calendar else "position"


def _owner(axis: Dimension) -> str:
    return "" if normalise_name(axis.name) in (_noun(axis), _noun(axis) + "s") else f" of {axis.name}"
