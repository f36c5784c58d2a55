"""Tabulates a model's assumptions in words: each belief and fixed value, with its range, shape, unit and source."""

import re
from collections.abc import Iterator
from functools import partial

from histprob_desktop.analysis.elicitation.belief_descriptions import value_text
from histprob_desktop.analysis.elicitation.belief_form_slots import (
    CUT_LABELS,
    CUTS,
    Statement,
    outer_beliefs,
    read_statement,
)
from histprob_desktop.analysis.elicitation.convert_family import stated_range
from histprob_desktop.analysis.elicitation.formula_distribution import (
    SampledDistribution,
    prior_distribution,
    quantiles,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import shown_unit
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.missing_codes_and_eras import stated_cells
from histprob_desktop.document.model import Column, Judgement, Table
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import (
    capitalised,
    count_text,
    level_text,
    list_text,
    number_text,
    spoken_unit,
)
from histprob_desktop.language.parser import parse, read_number
from histprob_desktop.problems import UserError

_HEADING = ("Quantity", "Least", "Most likely", "Greatest", "Shape", "Unit", "Source")
_MOST_CELLS = 12
"""A column with more beliefs than this is given one row."""
_ROWS_ON_A_PAGE = 30
_LONGEST_SOURCE = 40
_CURVE_LEVEL = 0.95
_WORKED_OUT = "*"


def add_assumptions(draft: ReportBuilder) -> None:
    if (grid := assumptions_table(draft)).rows:
        draft.section("Assumptions")
        draft.table("The assumptions of the model", grid)


def assumptions_table(draft: ReportBuilder) -> TableData:
    document = draft.document
    rows: list[list[str]] = []
    for variable in document.variables:
        rows += _rows(draft, draft.called(variable.name), variable.formula, variable.unit, variable)
    for table in document.tables:
        for at, column in enumerate(table.columns):
            rows += _column_rows(draft, table, column, at)
    for row in rows:
        row[5] = spoken_unit(row[5])
    notes = [f"{_WORKED_OUT} Worked out from the distribution, which was stated in other terms."] * any(
        cell.endswith(_WORKED_OUT) for row in rows for cell in row[1:4]
    )
    notes += ["The values are as stated, before any evidence revises them."] * document.has_evidence
    apart = ["correlations"] * bool(document.correlations) + ["priors", "likelihoods"] * bool(document.questions)
    apart += ["data in tables"] * bool(document.tables)
    notes += [f"The model’s {list_text(apart)} are not listed here."] * bool(apart)
    grid = TableData(_HEADING, rows, "tnnnttt", " ".join(notes)).without_empty_columns(5)
    grid.unbroken = len(rows) <= _ROWS_ON_A_PAGE
    return grid


def _column_rows(draft: ReportBuilder, table: Table, column: Column, at: int) -> Iterator[list[str]]:
    name = f"{table.name}.{column.name}"
    count = len({belief.place for belief in draft.plan.beliefs if belief.owner == name and belief.distribution})
    cited = column if column.sources else table
    if count > _MOST_CELLS:
        shape = f"A belief in each of {count_text(count, 'row')}"
        yield [draft.called(name), "", "", "", shape, column.unit, _sources(draft, cited, draft.called(name))]
    elif count:
        key = key_index(table)
        for number, (row, cell) in enumerate(zip(table.rows, stated_cells(table, at), strict=True)):
            title = f"{draft.called(name)}, {f'row {number + 1}' if key is None else isolated(row[key])}"
            if "(" in cell or (cell.strip() and len(table.rows) <= _MOST_CELLS):
                yield from _rows(draft, title, cell, column.unit, cited)


def _rows(draft: ReportBuilder, title: str, formula: str, unit: str, cited: Judgement) -> Iterator[list[str]]:
    draft.control.check()
    if read_number(formula) is not None:
        yield [title, "", value_text(formula, unit), "", "Fixed", unit, _sources(draft, cited, title)]
        return
    tree = parse(formula)
    calls = list(outer_beliefs(tree))
    for number, call in enumerate(calls, 1):
        own_unit, text = unit * (call is tree), formula[slice(*call.span)]
        part = "" if call is tree else f": {f'belief {number}' if len(calls) > 1 else 'the belief'} in its formula"
        cells = draft.called.within(text, partial(_belief_cells, draft, text, own_unit)).split("\0")
        yield [title + part, *cells, own_unit, _sources(draft, cited, title)]


def _belief_cells(draft: ReportBuilder, formula: str, unit: str, masked: str) -> str:
    """Returns the least, most likely and greatest values and the shape, with a null character between them."""
    statement = read_statement(masked)
    assert statement is not None
    unit = shown_unit(unit, statement.positions.values())
    if (family := FAMILIES[statement.family]).event:
        return f"\0\0\0An event, with probability {value_text(statement.slots['p'])}"
    cuts, stated = statement.only(*CUTS), stated_range(statement)
    pooled = statement.family == "either"
    shape = [f"pooled from {count_text(len(statement.pairs), 'view')}" if pooled else family.label]
    shape += [f"{CUT_LABELS[slot].lower()} {value_text(text, unit)}" for slot, text in cuts.items()]
    # A cut moves the limits that were stated.
    if stated and not cuts:
        values = [value_text(text, unit) if text else "" for text in (stated.low, stated.likeliest, stated.high)]
        if not stated.likeliest and not family.flat:
            values[1] = _from_curve(draft, formula, statement, unit)[1]
        if stated.level is None:
            shape.append(f"{level_text(stated.below)} below and {level_text(stated.above)} above these limits")
        elif stated.below:
            shape.append(f"{level_text(stated.level)} within these limits")
    else:
        *values, remark = _from_curve(draft, formula, statement, unit)
        shape.append(remark)
    if family.symmetric and not cuts and (centre := statement.slots.get(statement.centre_and_width[0])):
        values[1] = value_text(centre, unit)
    if "each" in statement.slots:
        axes = [draft.called(axis) for axis in read_statement(formula).slots["each"].strip("()").split(",")]  # type: ignore[union-attr]
        shape.append(f"drawn afresh by {list_text(axes)}")
    return "\0".join([*values, capitalised(", ".join(shape))])


def _from_curve(draft: ReportBuilder, formula: str, statement: Statement, unit: str) -> list[str]:
    """Returns the ends of the central interval with the mode between them, and a remark on what they are."""
    try:
        spread = prior_distribution(formula, draft.document, draft.simulator, draft.control)
    except UserError:
        # Its parameters are sound only in the scenarios that the observations keep.
        return ["", "", "", "with parameters that depend on other quantities"]
    low, high = quantiles(spread, (1 - _CURVE_LEVEL) / 2, (1 + _CURVE_LEVEL) / 2)
    width = None if spread.discrete else high - low
    values = [number_text(x, unit, spread=width) + _WORKED_OUT for x in (low, float(spread.most_likely()), high)]
    where = f" for {spread.where}" if isinstance(spread, SampledDistribution) and spread.where else ""
    remark = f"{level_text(_CURVE_LEVEL)} within these limits{where}"
    return [values[0], values[1] * (not FAMILIES[statement.family].flat), values[2], remark]


def _sources(draft: ReportBuilder, cited: Judgement, subject: str) -> str:
    return "; ".join(isolated(_short_citation(source)) for source in draft.cite(cited, subject))


def _short_citation(source: str) -> str:
    """Returns a long citation as its author and year, if it shows both."""
    author = re.match(r"[^,(\d\"“‘]{2,40}(?=[,(])", source)
    year = re.search(r"\([^()]*\b(1[5-9]\d\d|20\d\d)\)", source)
    return f"{author[0].strip()} {year[1]}" if len(source) > _LONGEST_SOURCE and author and year else source
