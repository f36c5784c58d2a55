"""Gives the earliest and latest possible values of dates that only ranges, order and durations bind.

It follows the chronological networks of Levy, Geeraerts, Pluquet, Piasetzky and Fantalkin (2021), and solves them as
linear programs so that a date may also be a sum, such as a start and a duration.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil, isfinite
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from histprob_desktop.engine.graph.find_year_draws import YearInSpan
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.limits.inequality_system import LinearSystem
from histprob_desktop.engine.limits.linear_forms import Inequality, Linear, StatedLimit
from histprob_desktop.engine.model_function import random_ancestors
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Floats, Result, cell_text
from histprob_desktop.language.number_formatting import is_year, number_text

if TYPE_CHECKING:
    from histprob_desktop.engine.limits.linear_program_solver import LinearProgram

DateCell = tuple[str, int]
"""A date's name, and the number of one of its cells."""

_MOST_PROGRAMS = 200
"""The cells of one result that may each need a linear program of their own."""
_known: WeakKeyDictionary[Plan, dict[str, Floats | None]] = WeakKeyDictionary()


def with_limits(plan: Plan, targets: Sequence[Target], results: dict[str, Result]) -> dict[str, Result]:
    """Returns `results` with their `possible` values filled in."""
    if not has_dates(plan):
        return results
    known = _known.setdefault(plan, {})
    if wanted := [target for target in targets if target.name in results and target.name not in known]:
        network = DateNetwork(plan, wanted)
        known |= {target.name: network.possible(target) for target in wanted}
    return {name: replace(result, possible=known.get(name)) for name, result in results.items()}


def date_targets(plan: Plan) -> list[Target]:
    """Returns the uncertain variables and columns whose values are calendar years."""
    sound = (each for each in plan.targets.values() if each.uses[0] not in plan.blocked)
    return [each for each in sound if each.node.random and is_year(each.unit)]


def has_dates(plan: Plan) -> bool:
    return any(belief.dates for belief in plan.beliefs) or bool(date_targets(plan))


def chronologies(plan: Plan, groups: Mapping[str, str]) -> list[list[str]]:
    """Returns the names of the dates in each set that observations, formulas or the variables' `groups` join.

    A lone date makes no set, unless it lies over a table.
    """
    sound = (each for each in plan.targets.values() if each.uses[0] not in plan.blocked and is_year(each.unit))
    dates = {each.name: each for each in sound if _is_single_or_by_row(each.node)}
    observations = [each.name for each in plan.likelihoods if dates]
    neighbours = defaultdict[str, list[str]](list)
    for name in (*observations, *(name for name, each in dates.items() if each.node.random)):
        for used in (each for each in plan.ancestors([name]) if each in dates):
            if dates[used].node.random or (used in plan.uses[name] and name not in dates):
                neighbours[name].append(used)
                neighbours[used].append(name)
    for name in (name for name in dates if groups.get(name)):
        neighbours[name].append(f"group {groups[name]}")
        neighbours[f"group {groups[name]}"].append(name)
    found = []
    for members in map(set, strongly_connected_components(list(neighbours), neighbours.__getitem__)):
        names = [name for name in dates if name in members]
        # A column that a variable has taken over would show each row twice.
        names = [name for name in names if not ("." in name and any(dates[n].node.axes for n in names if "." not in n))]
        if any(dates[name].node.axes for name in names) or len(names) > 1:
            found.append(names)
    return found


def _is_single_or_by_row(node: Node) -> bool:
    return node.kind == "number" and [axis.dimension.positions is None for axis in node.axes] in ([], [True])


def phase_members(plan: Plan, names: Sequence[str]) -> dict[DateCell, tuple[DateCell, DateCell] | None]:
    """Returns the distinct cells of these dates, each with the two among them that start and end its phase."""
    system, cells = LinearSystem(plan), dict[Hashable, DateCell]()
    for name in sorted(names, key=lambda name: not plan.target(name).node.axes):
        for cell, form in enumerate(system.forms(plan.target(name).node)):
            cells.setdefault(form.key if form.terms else (name, cell), (name, cell))
    members: dict[DateCell, tuple[DateCell, DateCell] | None] = dict.fromkeys(cells.values())
    for key, (start, end) in system.phases.items():
        if {key, start.key, end.key} <= cells.keys():
            members[cells[key]] = cells[start.key], cells[end.key]
    return members


class DateNetwork:
    """Splits a plan's dates into the groups that inequalities join, and solves those that are asked about."""

    def __init__(self, plan: Plan, targets: Sequence[Target] = ()) -> None:
        """Takes the `targets` that `possible` will be asked for, besides the plan's own dates."""
        self.system = system = LinearSystem(plan)
        self._plan, self._dates = plan, date_targets(plan)
        for target in (*self._dates, *targets):
            if target.node.kind == "number":
                system.forms(target.node)
        neighbours = defaultdict[int, list[int]](list)
        for inequality in system.inequalities:
            for unknown in inequality.form.terms:
                neighbours[unknown] += inequality.form.terms
        groups = strongly_connected_components(neighbours, neighbours.__getitem__)
        self.group_of = {unknown: members[0] for members in groups for unknown in members}
        """For each unknown that is in an inequality, one that stands for all those that are joined to it."""
        self._programs: dict[int, LinearProgram] = {}
        self._extremes: dict[tuple[int, float], dict[int, float] | None] = {}

    def possible(self, target: Target) -> Floats | None:
        """Returns the least and greatest value of each cell, along a last dimension, or None if none has exact ones.

        NaN stands where something else binds a cell.
        """
        forms = self.system.forms(target.node) if target.node.kind == "number" else []
        sums = (form for form in forms if len(form.terms) > 1)
        if sum(not self.group_of.keys().isdisjoint(form.terms) for form in sums) > _MOST_PROGRAMS:
            return None
        limits = np.full((len(forms), 2), np.nan)
        for cell, form in enumerate(forms):
            groups = {self.group_of.get(unknown, unknown) for unknown in form.terms}
            if groups.isdisjoint(self._inexact) and not groups.isdisjoint(self._dated):
                limits[cell] = self._least(form), -self._least(form * -1.0)
        limits[~np.isfinite(limits).all(axis=1)] = np.nan
        shape = [axis.size for axis in target.node.axes]
        return None if np.isnan(limits).all() else limits.round(6).reshape(*shape, 2) + 0.0

    def clash(self) -> dict[StatedLimit, list[str]]:
        """Returns the fewest statements that contradict each other, each with the names of the dates concerned."""
        wrong = [each for each in self.system.inequalities if not each.form.terms and each.form.constant < 0]
        observed = {each.name for each in self._plan.likelihoods}
        for group, inequalities in self._inequalities.items():
            if not wrong and group in self._dated and any(each.statement.where in observed for each in inequalities):
                wrong = self._program(group).clash()
        names = defaultdict[StatedLimit, list[str]](list)
        for inequality in wrong:
            names[inequality.statement] += map(self._name, inequality.form.terms)
        return {statement: list(dict.fromkeys(each)) for statement, each in names.items()}

    @cached_property
    def _dated(self) -> set[int]:
        """Returns the groups of unknowns that hold a date."""
        dates = {u for target in self._dates for form in self.system.forms(target.node) for u in form.terms}
        dates |= {u for u, each in enumerate(self.system.unknowns) if isinstance(each.node.op, YearInSpan)}
        return {self.group_of.get(unknown, unknown) for unknown in dates}

    @cached_property
    def _inexact(self) -> set[int]:
        """Returns the groups of unknowns that something other than ranges and linear inequalities binds."""
        unknowns = self.system.unknowns
        opaque = [unknowns[unknown].node for unknown in self.group_of if not unknowns[unknown].exact]
        bound = {node.key for node in random_ancestors([*self.system.unread, *opaque])}
        return {self.group_of.get(u, u) for u, each in enumerate(unknowns) if not each.exact or each.node.key in bound}

    @cached_property
    def _inequalities(self) -> dict[int, list[Inequality]]:
        grouped = defaultdict[int, list[Inequality]](list)
        for each in self.system.inequalities:
            if each.form.terms:
                grouped[self.group_of[next(iter(each.form.terms))]].append(each)
        for unknown, group in self.group_of.items():
            grouped[group] += self._own_limits(unknown)
        return grouped

    def _own_limits(self, number: int) -> Iterator[Inequality]:
        unknown = self.system.unknowns[number]
        for sign, limit in ((1.0, unknown.low), (-1.0, unknown.high)):
            if isfinite(limit):
                # The place is made distinct, so that each limit counts as one statement.
                yield Inequality(Linear({number: sign}, -sign * limit), StatedLimit("", (number, int(sign))))

    def limit_text(self, statement: StatedLimit) -> str:
        """Words a statement that is one limit of a belief."""
        number, sign = map(int, statement.place)
        unknown = self.system.unknowns[number]
        limit = unknown.low if sign > 0 else unknown.high
        unit = self._names[number][1] if number in self._names else "year" * isinstance(unknown.node.op, YearInSpan)
        words = ("no earlier than", "no later than") if unit else ("at least", "at most")
        return f"{self._name(number)} is {words[sign < 0]} {number_text(limit, unit)}"

    @cached_property
    def _names(self) -> dict[int, tuple[str, str]]:
        """Returns the name and unit of each unknown that is a cell of a date."""
        return {
            form.unknown: (
                _cell_name(target.name if target.node.axes else target.label or target.name, target.node, cell),
                target.unit,
            )
            for target in reversed(self._dates)
            for cell, form in enumerate(self.system.forms(target.node))
            if form.unknown is not None
        }

    def _name(self, number: int) -> str:
        unknown = self.system.unknowns[number]
        own = "the dates" if unknown.node.site.place[:1] == ("observations",) else unknown.node.site.where
        return self._names[number][0] if number in self._names else _cell_name(own, unknown.node, unknown.cell)

    def _program(self, group: int) -> "LinearProgram":
        # SciPy's optimisers take a while to load, and most models never need them.
        from histprob_desktop.engine.limits.linear_program_solver import LinearProgram

        if group not in self._programs:
            self._programs[group] = LinearProgram(self._inequalities[group])
        return self._programs[group]

    def _least(self, form: Linear) -> float:
        parts = defaultdict[int, dict[int, float]](dict)
        for unknown, factor in form.terms.items():
            parts[self.group_of.get(unknown, unknown)][unknown] = factor
        return form.constant + sum(self._least_within(group, terms) for group, terms in parts.items())

    def _least_within(self, group: int, terms: dict[int, float]) -> float:
        if len(terms) > 1:
            return self._program(group).least(Linear(terms))
        ((number, factor),) = terms.items()
        unknown, sign = self.system.unknowns[number], 1.0 if factor > 0 else -1.0
        if number not in self.group_of:
            return factor * (unknown.low if sign > 0 else unknown.high)
        if (group, sign) not in self._extremes:
            self._extremes[group, sign] = self._program(group).extremes(sign)
        extremes = self._extremes[group, sign]
        least = sign * extremes[number] if extremes else self._program(group).least(Linear({number: sign}))
        return abs(factor) * (ceil(least - 1e-6) if unknown.whole and isfinite(least) else least)


def _cell_name(name: str, node: Node, cell: int) -> str:
    places = cell_text([axis.dimension for axis in node.axes], cell)
    return f"{places} of {name}" if places else name
