"""Lowers the dates of a table's rows to spans of years, and defines `dated`, which draws a year within each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from histprob_desktop.document.model import Column
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC, Mask, known, rows_of, rows_text
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.graph.elementwise_ops import Apply
from histprob_desktop.engine.graph.find_year_draws import DateSpans, RowUniforms, YearInSpan
from histprob_desktop.engine.graph.literal_cells import Cells
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, axes_without, gaps_of
from histprob_desktop.engine.graph.random_ops import Source
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.plan import Belief
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.column_era import era_signs
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.number_formatting import count_text, list_text, literal
from histprob_desktop.language.syntax_tree import Expr, normalise_name
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.language.where_condition_insertion import condition_edits
from histprob_desktop.problems import Fix, UserError

FIRST = Apply("real", lambda span: np.array(span.real))
LAST = Apply("imag", lambda span: np.where(np.isnan(span), np.nan, span.imag))
_FLOOR, LATER, EARLIER = Apply("floor", np.floor), Apply("later", np.maximum), Apply("earlier", np.minimum)
LIMITS = ("not_before", "not_after")


@dataclass(frozen=True)
class RowDates:
    """Holds the dates and limits that a call states for each row of a table."""

    formula: FormulaCompiler
    arguments: BoundArguments
    table: ArrayAxis
    stated: dict[str, Node]
    """By parameter: start, and any of end, not_before and not_after."""

    @classmethod
    def of(cls, formula: FormulaCompiler, arguments: BoundArguments) -> "RowDates":
        stated = {name: _dates(formula, e) for name in ("start", "end", *LIMITS) if (e := arguments.get(name))}
        name, axes = arguments.call.function, stated["start"].axes or stated.get("end", stated["start"]).axes
        if len(axes) != 1:
            raise UserError(f"{name} needs a column of dates, or a year for each row.", arguments["start"].span)
        if any(axes_without(node.axes, axes) for node in stated.values()):
            raise UserError(f"The dates and limits of {name} must be single values or columns of {axes[0].name}.")
        return cls(formula, arguments, axes[0], stated)

    @property
    def start(self) -> Node:
        return self.stated["start"]

    @property
    def end(self) -> Node:
        return self.stated.get("end", self.start)

    def column(self, node: Node) -> Floats:
        """Returns a fixed node's value in each row."""
        return self.table.spread(node.value).ravel()

    def missing(self, node: Node) -> Mask:
        return rows_of(gaps_of(node), self.table)

    @property
    def undated(self) -> Mask:
        return self.missing(self.start) & self.missing(self.end)

    def year(self, node: Node, last: bool) -> Node:
        """Returns the first or last year of a date, or the year in which a number falls."""
        return self.formula.node((LAST if last else FIRST) if node.kind == "date" else _FLOOR, [node], node.span)

    def _or_else(self, node: Node, other: Node | None) -> Node:
        if node.gaps is None or other is None:
            return node
        return self.formula.choose(known(self.formula, node), node, other)

    def limit(self, last: bool) -> Node | None:
        """Returns the year that closes an open end: the call's limit, or else the project's."""
        dating = self.formula.compiler.document.dating
        try:
            within = read_date(dating.within, conventions_of(dating))
        except UserError:
            within = None
        project, own = within and self.formula.constant(within[last]), self.stated.get(LIMITS[last])
        return self._or_else(self.year(own, last), project or None) if own else project or None

    def closed(self, year: Node, last: bool) -> Node:
        """Returns first or last years with the limit in place of those that are missing, in rows that are dated."""
        if (limit := self.limit(last)) is None or year.gaps is None:
            return year
        return self.formula.choose(self.formula.constant(self.missing(year) & ~self.undated, self.table), limit, year)

    def clipped(self, year: Node, last: bool) -> Node:
        """Returns first years no earlier than not_before, or last years no later than not_after."""
        if (own := self.stated.get(LIMITS[last])) is None:
            return year
        return self.formula.node(EARLIER if last else LATER, [year, self._or_else(self.year(own, last), year)])

    def span(self, wanted: Mask) -> list[Node]:
        """Returns the inputs of `DateSpans.clipped`. Refuses wanted rows that are unread, or open with no limit."""
        self.refuse_unread(wanted)
        first, last = self.closed(self.year(self.start, False), False), self.closed(self.year(self.end, True), True)
        for is_last, year in enumerate((first, last)):
            if (unclosed := self.missing(year) & wanted & ~self.undated).any():
                raise self._open_error(unclosed, bool(is_last))
        return [first, last, self.clipped(first, False), self.clipped(last, True)]

    def fixed_spans(self, span: Sequence[Node], normal: bool) -> DateSpans:
        first, last, earliest, latest = map(self.column, span)
        return DateSpans.clipped(first, last, earliest, latest, normal)

    def _open_error(self, rows: Mask, last: bool) -> UserError:
        call, name, side = self.arguments.call, LIMITS[last], "end" if last else "start"
        fixes = []
        if name not in self.stated and not (self.start.random or self.end.random):
            years = [self.column(self.year(node, last)) for node in (self.start, self.end)]
            year = literal(float(np.nanmax(years) if last else np.nanmin(years)), "year")
            fixes.append(Fix(f"No {'later' if last else 'earlier'} than {year}", f", {name}={year}", call.end))
        if call.function != "dated":
            condition = f"known({self.formula.source(self.arguments[side].span)})"
            fixes.append(
                Fix("Leave those rows out", replace_spans(self.formula.text, condition_edits(call, condition)))
            )
        listed = rows_text(rows, "with a start and no end" if last else "with an end and no start")
        return UserError(
            f"{self.table.name} has {listed}. Say how {'late' if last else 'early'} they can be, with {name}=. For "
            "sites occupied or offices held in each period, use in_use.",
            self.arguments[side].span,
            fixes,
        )

    def refuse_unread(self, wanted: Mask) -> None:
        for cells in self._columns(list(self.stated.values())):
            spellings = Counter(cells.texts[row].strip() for row in cells.unread if wanted[row])
            if spellings:
                listed = ", ".join(f"“{text}” ({count_text(n, 'row')})" for text, n in spellings.most_common(5))
                raise UserError(
                    f"Some dates in {cells.name} cannot be read: {listed}{' and more' * (len(spellings) > 5)}. "
                    "In Tables, say once for each spelling which years it means, or that it is undated."
                )

    def _columns(self, nodes: Sequence[Node]) -> list[Cells]:
        """Returns the table's columns that `nodes` are made from."""
        ancestors = topological_order(nodes, lambda node: [each for each in node.inputs if self.table in each.axes])
        return [node.op for node in ancestors if isinstance(node.op, Cells)]

    def uniforms(self, *dates: Node) -> Node:
        """Returns the rows' lazy source: the same node for every formula that dates them by the same columns."""
        formula, context, call = self.formula, self.formula.compiler, self.arguments.call
        names = sorted({cells.name for cells in self._columns(dates)}) or [self.table.name]
        streams = sorted(context.names.definitions[normalise_name(name)].stream for name in names)
        stream, axes = (*(part for each in streams for part in each), "years"), (self.table,)
        source = context.date_sources.setdefault(stream, formula.node(Source(stream, axes, lazy=True), (), None, axes))
        belief = Belief(
            name=f"the dating in {list_text(names)}",
            owner=formula.owner,
            place=formula.site.place,
            span=call.span,
            text=formula.source(call.span),
            whole=False,
            each=(self.table.dimension,),
            distribution=None,
            node=source,
            sources=(source,),
            dates=formula.node(RowUniforms(self.table), [source]),
        )
        formula.beliefs.append(belief)
        return source

    def drawn(self, span: Sequence[Node], normal: bool, *dates: Node) -> Node:
        """Returns each row's year within `span`, which is made from `dates`."""
        if not any(node.random for node in span) and np.array_equal(span[2].value, span[3].value, equal_nan=True):
            return span[2]
        uniforms = self.formula.node(RowUniforms(self.table), [self.uniforms(*dates)])
        return self.formula.node(YearInSpan(normal), [uniforms, *span], self.arguments.span)


def _dates(formula: FormulaCompiler, expr: Expr) -> Node:
    node = formula.value(expr)
    # As numbers, -31 would be 32 BCE, one year earlier than data sets mean by it.
    signed = isinstance(node.op, Cells) and any(text.lstrip().startswith(("-", "−")) for text in node.op.texts)
    if node.kind == "text" or (node.kind != "date" and (signed or _counts_in_another_era(formula, node))):
        raise UserError(
            f"{formula.source(expr.span)} is not a column of dates. Set its type to Date in Tables.", expr.span
        )
    return node


def _counts_in_another_era(formula: FormulaCompiler, node: Node) -> bool:
    """Returns whether a column has plain numbers, which are years CE, under a heading such as "Year BC"."""
    if not isinstance(node.op, Cells):
        return False
    column = formula.compiler.names.definitions[normalise_name(node.op.name)].item
    plain = next((text for text in node.op.texts if text.strip().isdigit()), "")
    if not (plain and isinstance(column, Column)):
        return False
    signs = era_signs(f"{column.label or column.name} {column.unit}", [plain])
    return bool(signs.doubt) or (column.era or signs.headed) in ("BCE", "cal BP", "AH")


def is_normal(arguments: BoundArguments) -> bool:
    return arguments.choice("shape", "uniform", "normal") == "normal"


def _dated(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    dates = RowDates.of(formula, arguments)
    return dates.drawn(dates.span(np.ones(dates.table.size, bool)), is_normal(arguments), dates.start, dates.end)


DATED = define_function(
    'dated(start, end=, *, not_before=, not_after=, shape="uniform")',
    TOPIC,
    "Each row's year within its dates. In each scenario it is the year that every tally of those dates uses.",
    "dated(finds.dating)",
    _dated,
    "Dates or first years, Last years, Earliest possible year, Latest possible year, Spread within a span",
)
