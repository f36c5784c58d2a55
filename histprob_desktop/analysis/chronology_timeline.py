"""Gathers the dates that observations join into a timeline: each before and after, by phase, with its fit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.document.chronology_events import MAX_EVENTS, row_labels
from histprob_desktop.document.date_outlier_template import (
    allow_outliers,
    outlier_spread,
    outlier_variable,
    own_dating,
    unmodelled,
)
from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document
from histprob_desktop.document.total_stock_curve_templates import VariableWriter
from histprob_desktop.engine.exact_date_limits import DateCell, phase_members
from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result, Run
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

LEAST_AGREEMENT = 0.6
"""The customary threshold of the agreement index, which about one sound date in twenty falls below."""
_BEFORE_DRAWS = 10_000


@dataclass(frozen=True, eq=False)
class TimelineEvent:
    """Holds one date of a timeline: a variable, or one row of it."""

    label: str
    result: Result
    index: tuple[int, ...]
    before: Result | None = None
    """Its own dating, where observations revise that."""
    outlier: float = 0.0
    """The chance that it is an outlier, given the observations."""
    is_boundary: bool = False
    phase: int | None = None
    """The number of its phase, from the earliest."""

    @property
    def median(self) -> float:
        return float(self.result.statistics["median"][self.index])

    @cached_property
    def agreement(self) -> float | None:
        """Returns the agreement index of Bronk Ramsey (1995), if the date has a dating of its own.

        It is the mean of that dating's density over the revised date, divided by its mean over the dating itself.
        """
        if self.before is None or not np.ptp(own := self.before.percentiles[self.index]) > 0:
            return None
        whole = self.before.statistics["discrete"][self.index]
        edges = np.linspace(own[0] - 0.5 * whole, own[-1] + 0.5 * whole, 31)
        before, after = bin_shares(own, edges), bin_shares(self.result.percentiles[self.index], edges)
        return float(before @ after / (before @ before))

    @property
    def fits_badly(self) -> bool:
        return (agreement := self.agreement) is not None and agreement < LEAST_AGREEMENT


@dataclass(frozen=True, eq=False)
class Timeline:
    """Holds the dates of one chronology, from the earliest phase to the latest."""

    events: Sequence[TimelineEvent]
    run: Run

    @property
    def unit(self) -> str:
        return self.events[0].result.unit

    @property
    def misfits(self) -> list[TimelineEvent]:
        """Returns the dates that fit badly and have no chance of being outliers, the worst first."""
        found = [event for event in self.events if event.fits_badly and not event.outlier]
        return sorted(found, key=lambda event: event.agreement or 0)


def bin_shares(percentiles: Floats, edges: Floats) -> Floats:
    """Returns the probability between neighbouring edges, from a result's percentiles."""
    return np.diff(np.interp(edges, percentiles, PROBABILITIES))


def timeline(
    document: Document, target: str, simulator: "Simulator", control: TaskContext, first: int | None = None
) -> Timeline:
    """Works out the timeline that the date `target` is on, from the `first` scenarios or all."""
    if not (names := simulator.plan(document).chronology_of(target)):
        simulator.plan(document).target(target)
        raise UserError(f"{target} is on no timeline. Use Model → Order and phases to relate it to other dates.")
    flags = {name: found.name for name in names if (found := outlier_variable(document, name))}
    run = simulator.run(document, [*names, *flags.values()], first=first, control=control.part(0, 0.9))
    require_results(run, names)
    if (count := sum(run.results[name].statistics["mean"].size for name in names)) > 2 * MAX_EVENTS:
        raise UserError(f"A timeline takes up to {2 * MAX_EVENTS:,} dates, and this one has {count:,}.")
    members = phase_members(simulator.plan(document), names)
    boundaries = {end for ends in members.values() for end in ends or ()}
    dated = [name for name in names if (name, 0) not in boundaries or run.results[name].axes]
    before = _own_datings(document, [run.results[name] for name in dated], simulator, control.part(0.9, 1))
    tables = sum(bool(run.results[name].axes) for name in names)
    labels = {name: _labels(document, run.results[name], tables) for name in names}
    events: dict[DateCell, TimelineEvent] = {}
    for name, cell in members:
        result = run.results[name]
        index, flag = (cell,) * len(result.axes), run.results.get(flags.get(name, ""))
        own = before.get(name)
        if np.isfinite(result.statistics["median"][index]):
            events[name, cell] = TimelineEvent(
                labels[name][cell],
                result,
                index,
                own if own and np.isfinite(own.statistics["median"][index]) else None,
                float(flag.statistics["mean"][index[: len(flag.axes)]]) if flag else 0.0,
                (name, cell) in boundaries,
            )
    return Timeline(list(_by_phase(events, members)), run)


def with_outliers(document: Document, found: Timeline, events: Sequence[TimelineEvent]) -> Document:
    """Returns the model with a chance for each of `events` of being an outlier."""
    years = np.array(
        [(each.before or each.result).percentiles[each.index] for each in found.events if not each.is_boundary]
    )
    spread = outlier_spread(np.nanmin(years), np.nanmax(years))
    for event in events:
        table = event.result.axes[0].name if event.index else ""
        document = allow_outliers(document, event.result.name, table, event.index, spread, event.result.unit)
    return document


def _own_datings(
    document: Document, results: Sequence[Result], simulator: "Simulator", control: TaskContext
) -> dict[str, Result]:
    if not document.has_evidence:
        return {}
    formulas = {each.name: own_dating(document, each.name, each.axes[0].name if each.axes else "") for each in results}
    run, names = run_formulas(unmodelled(document, formulas), formulas.values(), simulator, control, _BEFORE_DRAWS)
    return {date: run.results[name] for date, name in zip(formulas, names, strict=True) if name in run.results}


def run_formulas(
    document: Document, formulas: Iterable[str], simulator: "Simulator", control: TaskContext, first: int
) -> tuple[Run, list[str]]:
    """Runs formulas for years as variables, whose rows may be blank, and returns the run with their names."""
    writer = VariableWriter(document)
    names = [writer.define("dating", formula, unit="year") for formula in formulas]
    return simulator.run(writer.document, names, first=first, control=control), names


def require_results(run: Run, names: Iterable[str]) -> None:
    """Raises the error that leaves the first of `names` without figures."""
    if missing := next((name for name in names if name not in run.results), None):
        cause = run.error_blocking(missing)
        raise UserError(cause.message if cause else "There are no figures yet.")


def _labels(document: Document, result: Result, tables: int) -> list[str]:
    title = result.label or result.name
    table = item_named(document.tables, result.axes[0].name) if result.axes else None
    return [f"{title}, {row}" if tables > 1 else row for row in row_labels(table)] if table else [title]


def _by_phase(
    events: dict[DateCell, TimelineEvent], members: dict[DateCell, tuple[DateCell, DateCell] | None]
) -> Iterator[TimelineEvent]:
    """Yields each phase's start, events and end. An event that is in no phase goes where its median puts it."""
    phases = defaultdict[tuple[DateCell, DateCell], list[DateCell]](list)
    for cell, event in events.items():
        ends = members[cell]
        phases[ends if ends and not event.is_boundary else (cell, cell)].append(cell)
    told, number = set[DateCell](), 0
    used = {end for start, last in phases if start != last for end in (start, last)}
    for (start, end), cells in sorted(phases.items(), key=lambda each: [events[at].median for at in each[0]]):
        if start == end:
            yield from [events[start]] * (start not in used)
            continue
        yield from [events[start]] * (start not in told)
        yield from sorted((replace(events[cell], phase=number) for cell in cells), key=lambda event: event.median)
        yield from [events[end]] * (end not in told)
        told |= {start, end}
        number += 1
