"""Draws a belief's own curve, with its published estimates and, for a pool, each member under it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct

from histprob_desktop.analysis.elicitation.belief_descriptions import describe
from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, read_statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import elicited_range, restate
from histprob_desktop.analysis.elicitation.formula_distribution import (
    DistributionLike,
    SampledDistribution,
    prior_distribution,
)
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.belief_charts import BeliefTrace, belief_axis, belief_chart, pool_member_traces
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.published_estimates import estimate_markers
from histprob_desktop.figures.result_text import axis_label
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


class BeliefFigureOptions(Struct):
    """Holds the options of a belief's figure."""

    formula: str = ""
    """Another belief to draw in the variable's place."""
    families: str = ""
    """As in "uniform, triangle, pert": the same judgement is drawn in each of these instead."""


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    name, options = target_of(figure), read_options(figure, BeliefFigureOptions)
    variable = item_named(document.variables, name)
    formula = options.formula or (variable.formula if variable else "")
    statement = read_statement(formula) if formula else None
    if variable is None or statement is None:
        raise UserError(f"“{name}” is not a belief, so it has no curve of its own. Draw it as a result instead.")
    unit = statement.unit(variable.unit)
    distribution = prior_distribution(formula, document, simulator, control)
    families = [family.strip() for family in options.families.split(",") if family.strip()]
    if families:
        # The belief's own family comes first, and so is the one that is filled.
        others = in_families(statement, distribution, sorted(families, key=lambda one: one != statement.family), unit)
        traces = [
            BeliefTrace(prior_distribution(text, document, simulator, control), FAMILIES[f].label)
            for f, text in others.items()
        ]
    elif statement.family == "either":
        traces = [BeliefTrace(distribution, "Pooled"), *pool_member_traces(statement, document, simulator, control)]
    else:
        traces = [BeliefTrace(distribution)]
    chart = chart_with_estimates(traces, variable, distribution, unit)
    notes = (
        [f"For {distribution.where}."] if isinstance(distribution, SampledDistribution) and distribution.where else []
    )
    return replace(chart, note=" ".join(notes), description=f"{name}: {describe(formula, unit)}")


def in_families(
    statement: Statement, distribution: DistributionLike, families: Sequence[str], unit: str
) -> dict[str, str]:
    """Returns the formula for `statement` in each of `families`. Raises `UserError` if one cannot express it."""
    if unknown := [family for family in families if family not in FAMILIES]:
        raise UserError(f"There is no family of beliefs called “{unknown[0]}”.")
    elicited = elicited_range(statement, distribution, unit)
    return {
        family: write_statement(statement if family == statement.family else restate(elicited, family, unit, statement))
        for family in families
    }


def chart_with_estimates(
    traces: Sequence[BeliefTrace], variable: Variable, belief: DistributionLike, unit: str
) -> Chart:
    marks = estimate_markers(variable.published, belief.cdf, unit)
    label = axis_label(variable.label or variable.name, unit)
    body = belief_axis(traces, margin=0.6)
    # An estimate far outside the belief is pointed to from the edge, and does not squeeze the curve.
    places = np.array([(mark.low, mark.value, mark.high) for mark in marks]).ravel()
    near = places[(places >= body.low) & (places <= body.high)].tolist()
    return belief_chart(traces, belief_axis(traces, near, unit=unit, label=label), marks)
