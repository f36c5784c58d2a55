"""Writes counts by period and measures of inequality over a table as ordinary variables."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Document, Series, Table, Variable
from histprob_desktop.document.period_axis_fitting import holds_beliefs, with_axis
from histprob_desktop.document.total_stock_curve_templates import AddedVariable, VariableWriter, free_name
from histprob_desktop.language.number_formatting import capitalised
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Call, Chain
from histprob_desktop.problems import UserError

_POOREST = Axis("poorest", "0%", "100%", "1%", label="Share of people, from the poorest up")


@dataclass(frozen=True)
class GapTreatment:
    """Says what is done about a column's empty cells."""

    how: Literal["", "omit", "belief", "resample"] = ""
    belief: str = ""

    def value(self, table: Table, column: int) -> str:
        """Returns the formula for the column, with its gaps filled if they are to be."""
        name = _column(table, column)
        if self.how == "resample":
            return f"fill({name}, resample({name}, where=known({name}), each={table.name}))"
        if self.how != "belief":
            return name
        if not (belief := self.belief.strip()):
            raise UserError("Say what you believe of an empty cell, such as uniform(1, 10).")
        call = parse_checked(belief)
        if isinstance(call, Call) and call.function in FAMILIES and all(each.name != "each" for each in call.arguments):
            belief = f"{belief[: call.span[1] - 1]}, each={table.name})"
        return f"fill({name}, {belief})"

    def conditions(self, table: Table, column: int) -> list[str]:
        return [f"known({_column(table, column)})"] * (self.how == "omit")


@dataclass(frozen=True, kw_only=True)
class TallySpec:
    """Says what a tally counts. Columns are given by index."""

    name: str
    table: int
    start: int
    end: int | None = None
    in_use: bool = False
    """Rows count in every period from their start to their end, and not once."""
    count: int | None = None
    weight: int | None = None
    gaps: GapTreatment = GapTreatment()
    """For the count or the weight."""
    where: str = ""
    closed_only: bool = False
    """Rows that lack a start or an end are left out."""
    not_before: str = ""
    not_after: str = ""
    normal: bool = False
    by: int | None = None
    series: Series = ""
    shares: bool = False
    periods: Axis


def _column(table: Table, at: int) -> str:
    return f"{table.name}.{table.columns[at].name}"


def _call(function: str, *arguments: str, **named: str) -> str:
    """Writes a call, without the named arguments that are empty."""
    return f"{function}({', '.join([*arguments, *(f'{name}={text}' for name, text in named.items() if text)])})"


def _all_of(conditions: list[str]) -> str:
    def is_choice(text: str) -> bool:
        return len(conditions) > 1 and isinstance(tree := parse(text), Chain) and "or" in tree.operators

    return " and ".join(f"({text})" if is_choice(text) else text for text in conditions)


def add_tally(document: Document, spec: TallySpec) -> AddedVariable:
    """Adds the axis and the tally, with its shares if they are wanted, and gives the columns of dates that type."""
    table = document.tables[spec.table]
    dates = [at for at in (spec.start, spec.end) if at is not None]
    believed = holds_beliefs(table, spec.start)
    for at in () if believed else dates:
        document = edits.put(document, ("tables", spec.table, "columns", at, "type"), "date")
    document, axis = with_axis(document, spec.periods)
    conditions = [spec.where.strip()] * bool(spec.where.strip())
    conditions += [f"known({_column(table, at)})" for at in dates if spec.closed_only]
    named, amount = {}, spec.weight if spec.count is None else spec.count
    if amount is not None:
        named["weight" if spec.count is None or spec.in_use else "count"] = spec.gaps.value(table, amount)
        conditions += spec.gaps.conditions(table, amount)
    by = "" if spec.by is None else _column(table, spec.by)
    formula = _call(
        "in_use" if spec.in_use else "tally",
        axis.name,
        *(_column(table, at) for at in dates),
        **named,
        where=_all_of(conditions),
        by=by,
        not_before=spec.not_before,
        not_after=spec.not_after,
        shape='"normal"' * (spec.normal and not spec.in_use),
    )
    name, weighed = free_name(document, spec.name), None if spec.weight is None else table.columns[spec.weight]
    if weighed:
        what = weighed.label or weighed.name
    else:
        what = (table.label or table.name.replace("_", " ")) if spec.in_use else "Dates" if believed else "Finds"
    label = capitalised(f"{what} {'in use' if spec.in_use else 'per period'}")
    counts = Variable(name, formula, label=label, unit=weighed.unit if weighed else "", output=True, series=spec.series)
    document = edits.add_variable(document, counts)
    if by and spec.shares:
        name, formula = edits.fresh_name(document, f"{name}_shares"), f"proportion({name}, over={by})"
        shares = Variable(name, formula, label="Share of each period", unit="%", output=True, series="stacked")
        document = edits.add_variable(document, shares)
    return AddedVariable(document, name)


@dataclass(frozen=True, kw_only=True)
class InequalitySpec:
    """Says whose inequality to measure. Columns are given by index."""

    table: int
    income: int
    gaps: GapTreatment = GapTreatment()
    people: int | None = None
    known_people_only: bool = False
    top_percent: float = 10


def add_inequality(document: Document, spec: InequalitySpec) -> AddedVariable:
    """Adds the Gini coefficient, the share of the richest and, last, the Lorenz curve."""
    table = document.tables[spec.table]
    column = table.columns[spec.income]
    document, axis = with_axis(document, _POOREST)
    what, writer = column.name.replace("_", " "), VariableWriter(document, "Inequality")
    include = partial(writer.define, output=True)
    income, conditions = spec.gaps.value(table, spec.income), spec.gaps.conditions(table, spec.income)
    if income.startswith("fill("):
        # One variable, so that all three measures see the same draws.
        label = f"{capitalised(column.label or what)}, with its gaps filled"
        income = writer.define(f"{column.name}_filled", income, label, column.unit)
    people = "" if spec.people is None else _column(table, spec.people)
    named = {"weights": people, "where": _all_of(conditions + [f"known({people})"] * spec.known_people_only)}
    top = f"{spec.top_percent:g}%"
    include(f"{column.name}_gini", _call("gini", income, **named), f"Gini coefficient of {what}", "")
    include(f"{column.name}_top_share", _call("top_share", income, top, **named), f"Share of the richest {top}", "%")
    curve = include(f"{column.name}_lorenz", _call("lorenz", income, axis.name, **named), f"Share of all {what}", "%")
    return AddedVariable(writer.document, curve)
