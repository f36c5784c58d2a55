"""Defines `tally` and `in_use`, and works out which rows they count and what is left out."""

from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.engine.compiling.date_lowering import EARLIER, LATER, LIMITS, RowDates, is_normal
from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC, Mask, known, lower_where, rows_of, rows_text
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.compiling.group_axes import lower_groups
from histprob_desktop.engine.graph.elementwise_ops import require
from histprob_desktop.engine.graph.find_year_draws import DateSpans
from histprob_desktop.engine.graph.multi_period_find_counts import TallySpans, edges_crossed
from histprob_desktop.engine.graph.nodes import Node, axes_without
from histprob_desktop.engine.graph.period_counts import CountLayout, InUse, PeriodCounts, TallyYears
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.graph.summed_probabilities import TallyBeliefs
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.language.number_formatting import probability_text
from histprob_desktop.problems import UserError

MAX_YEARS = 10_000_000
_FOR_EVER = 1e15
_PILOT_VALUES = 100_000
_COUNT = require(
    "count",
    lambda n: (n >= 0) & (n < 1e15) & (n == np.floor(n)),
    "count must be a whole number of finds, but is {0}. For an amount that has one date, use weight=.",
)


@dataclass
class _Counting:
    """Holds what `tally` and `in_use` share: the rows that are still to be counted, and their weights."""

    dates: RowDates
    layout: CountLayout
    weight: Node
    wanted: Mask
    notes: list[str]

    @classmethod
    def of(cls, formula: FormulaCompiler, arguments: BoundArguments) -> "_Counting":
        name, period = arguments.call.function, formula.ordered_axis(arguments["period"])
        dates = RowDates.of(formula, arguments)
        table, wanted = dates.table, np.ones(dates.table.size, bool)
        if table is period:
            raise UserError(f"{name} needs a column of dates, or a year for each row.", arguments["start"].span)
        if np.any(period.dimension.edges[:-1] % 1):
            raise UserError(f"{name} counts by whole years. Give {period.name} a whole start and step.")
        weight = arguments.number(formula, "weight", 1)
        if where := arguments.get("where"):
            kept = lower_where(formula, where)
            if not kept.random:
                wanted = rows_of(kept.value != 0, table)
            if kept.random or kept.undefined or axes_without(kept.axes, [table]):
                weight = formula.choose(kept, weight, formula.constant(0), where.span)
        if not weight.random:
            wanted = wanted & rows_of(weight.value != 0, table)
        layout = CountLayout(period, table, np.arange(0), axes_without(weight.axes, [table]))
        if by := arguments.get("by"):
            axis, groups = lower_groups(formula, by, table)
            layout = replace(layout, split=(axis,), groups=groups)
        if not set(weight.axes).isdisjoint([period, *layout.split]):
            raise UserError(f"The weights and conditions of {name} must be single values or columns of {table.name}.")
        counting = cls(dates, layout, weight, wanted, [])
        counting.leave_out(dates.undated, "undated")
        return counting

    def leave_out(self, rows: Mask, reason: str) -> None:
        if (rows & self.wanted).any():
            self.notes.append(rows_text(rows & self.wanted, reason))
            self.wanted = self.wanted & ~rows

    def leave_out_impossible(self, first: Floats, last: Floats, earliest: Floats, latest: Floats) -> None:
        open_ended = self.dates.missing(self.dates.start) | self.dates.missing(self.dates.end)
        self.leave_out((last < first) & ~open_ended, "ending before the start")
        self.leave_out(latest < earliest, "wholly outside not_before and not_after")

    def note_outside(self, outside: Floats, count: Node) -> None:
        """Notes the share that falls off the axis, given each wanted row's chance of that."""
        amounts = np.ones(len(outside))
        for node in (count, self.weight):
            if not node.random and not axes_without(node.axes, [self.layout.table]):
                amounts = amounts * np.abs(self.dates.column(node)[self.wanted])
        if (fallen := outside @ amounts) > 1e-12 * amounts.sum():
            share = probability_text(float(fallen / amounts.sum()))
            period = self.dates.formula.called(self.layout.period.name)
            self.notes.append(f"{share} of the dated finds, which fall outside the years of {period}")

    def over(self, rows: Mask) -> CountLayout:
        return replace(self.layout, rows=np.flatnonzero(rows))

    def node(self, op: PeriodCounts, *inputs: Node) -> Node:
        return self.dates.formula.node(op, inputs, self.dates.arguments.span, self.layout.axes)

    def give_notice(self) -> None:
        if self.notes:
            message = f"Left out of {self.dates.formula.called(self.layout.table.name)}: {'; '.join(self.notes)}."
            self.dates.formula.notice(message, self.dates.arguments.span)


def _tally(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    formula.next_stream()  # A tally has a place among the formula's calls, by which the later ones' streams go.
    counting = _Counting.of(formula, arguments)
    dates, normal = counting.dates, is_normal(arguments)
    count = formula.node(_COUNT, [arguments.number(formula, "count", 1)], arguments.span)
    if axes_without(count.axes, [dates.table]):
        raise UserError(f"The counts of tally must be single values or a column of {dates.table.name}.")
    if not count.random:
        counting.wanted &= dates.column(count) != 0
    span = dates.span(counting.wanted)
    if any(node.random or np.isnan(dates.column(node)[counting.wanted]).any() for node in span):
        node = _tally_years(counting, span, count, normal)
    else:
        counting.leave_out_impossible(*map(dates.column, span))
        node = _tally_spans(counting, dates.fixed_spans(span, normal), count)
    counting.give_notice()
    return node


def _tally_spans(counting: _Counting, spans: DateSpans, count: Node) -> Node:
    """Counts finds whose spans are fixed. Those that can fall in one period only are never dated."""
    dates, formula, edges = counting.dates, counting.dates.formula, counting.layout.period.dimension.edges
    wanted = spans[np.flatnonzero(counting.wanted)]
    if len(wanted.start) and wanted.stop.max() - wanted.start.min() > MAX_YEARS:
        raise UserError(
            f"The dates cover more than {MAX_YEARS:,} years. Look for a slip in the earliest and the latest."
        )
    counting.note_outside(1 - wanted.chances(edges[[0, -1]])[:, 0], count)
    loose = counting.wanted & (edges_crossed(spans, edges) > 0)
    amounts, starts = formula.operate("*", counting.weight, count), formula.constant(spans.start, dates.table)
    sure = counting.node(TallyYears(counting.over(counting.wanted & ~loose)), amounts, starts)
    if not loose.any():
        return sure
    layout = counting.over(loose)
    counts = None if count.random or np.isnan(dates.column(count)[loose]).any() else dates.column(count)[loose]
    weight = counting.weight
    is_column = not weight.random and weight.axes == (dates.table,) and not np.isnan(dates.column(weight)[loose]).any()
    op = TallySpans(layout, spans[layout.rows], counts, dates.column(weight)[loose] if is_column else None)
    drawn = counting.node(op, weight, count, dates.uniforms(dates.start, dates.end))
    return formula.operate("+", drawn, sure, span=dates.arguments.span)


def _tally_years(counting: _Counting, span: list[Node], count: Node, normal: bool) -> Node:
    """Counts rows whose years, or the ends of whose spans, are formulas."""
    dates, formula, arguments = counting.dates, counting.dates.formula, counting.dates.arguments
    if dates.start.kind != "date" and "end" not in dates.stated:
        if limit := next(filter(None, map(arguments.get, LIMITS)), None):
            raise UserError("A limit clips a span, and these are single years. Limit the belief itself.", limit.span)
        years = dates.start
    elif arguments.get("count") and any(node.random for node in span):
        raise UserError("count= needs dates that are fixed. To give a row's finds one year, use weight=.")
    else:
        years = dates.drawn(span, normal, dates.start, dates.end)
    if not formula.compiler.in_cycle:
        size, edges = int(np.clip(_PILOT_VALUES // years.cells, 10, 1000)), counting.layout.period.dimension.edges
        pilot = years.flat(Program([years]).run(Block(0, 0, size, latin=False)).values[years], size)[counting.wanted]
        counting.note_outside(((pilot < edges[0]) | (pilot >= edges[-1])).mean(axis=1), count)
    op = TallyBeliefs(counting.over(counting.wanted), years)
    return counting.node(op, formula.operate("*", counting.weight, count), years)


def _in_use(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    counting = _Counting.of(formula, arguments)
    dates, table = counting.dates, counting.dates.table
    dates.refuse_unread(counting.wanted)
    bounds = [dates.year(dates.start, False), dates.year(dates.end, True)]
    if "end" not in dates.stated and dates.start.kind != "date":
        raise UserError("in_use needs a start and an end, or one column of dates that gives both.")
    years = _start_and_end(dates, *bounds) if "end" in dates.stated else bounds
    unlimited = []
    for is_last, ends in enumerate(([bounds[0], years[0]], [bounds[1], years[1]])):
        last, beyond = bool(is_last), formula.constant(_FOR_EVER if is_last else -_FOR_EVER)
        closed = [dates.closed(each, last) for each in ends]
        unlimited.append(dates.missing(closed[0]))
        bounds[last], years[last] = (
            dates.clipped(formula.choose(known(formula, each), each, beyond), last) for each in closed
        )
    if not any(node.random for node in (*bounds, dates.start, dates.end)):
        stated = dates.year(dates.start, False), dates.year(dates.end, True)
        counting.leave_out_impossible(*map(dates.column, (*stated, *bounds)))
    counting.give_notice()
    for rows, lacks, counted in zip(unlimited, ("start", "end"), ("from the first", "to the last"), strict=True):
        if (rows & counting.wanted).any():
            listed = rows_text(rows & counting.wanted, f"of {formula.called(table.name)} with no {lacks}")
            formula.notice(f"Counted as in use {counted} period: {listed}.", arguments.span)
    return counting.node(InUse(counting.over(counting.wanted)), counting.weight, *years)


def _start_and_end(dates: RowDates, earliest: Node, latest: Node) -> list[Node]:
    """Returns each row's year of starting and of ending. Where their spans overlap, the earlier draw is the start."""
    formula, years = dates.formula, []
    for node in (dates.start, dates.end):
        span = [dates.year(node, False), dates.year(node, True)]
        years.append(dates.drawn(span * 2, False, node) if node.kind == "date" else span[0])
    if dates.start.kind != "date" or dates.end.kind != "date":
        return years
    overlap = dates.column(dates.year(dates.start, True)) > dates.column(dates.year(dates.end, False))
    if not overlap.any():
        return years
    rows = formula.constant(overlap, dates.table)
    start = formula.node(LATER, [formula.node(EARLIER, years), earliest])
    end = formula.node(EARLIER, [formula.node(LATER, years), latest])
    return [formula.choose(rows, start, years[0]), formula.choose(rows, end, years[1])]


PERIOD_COUNTS = (
    define_function(
        'tally(period, start, end=, *, count=, weight=, where=, by=, not_before=, not_after=, shape="uniform")',
        TOPIC,
        "Dated finds per period. Each find has one year within its dates in each scenario. The dates may also be any "
        "formula that gives a year for each row.",
        "tally(year, finds.dating)",
        _tally,
        "Axis of periods, Dates or first years, Last years, Finds in each row, Amount that goes with each date, "
        "Rows to count, Column to split by, Earliest possible year, Latest possible year, Spread within a span",
    ),
    define_function(
        "in_use(period, start, end=, *, weight=, where=, by=, not_before=, not_after=)",
        TOPIC,
        "The rows that have begun and not yet ended in the first year of each period, such as sites occupied.",
        "in_use(year, finds.dating)",
        _in_use,
        "Axis of periods, Starts, Ends, Amount of each row, Rows to count, Column to split by, Earliest start, "
        "Latest end",
    ),
)
