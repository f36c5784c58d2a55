"""Builds the preview in the belief form: the curve with its handles, and a sentence on what the belief implies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.analysis.elicitation.belief_descriptions import describe, field_label, value_text
from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement
from histprob_desktop.analysis.elicitation.belief_implications import BoundsWarning, bounds_warning, implication
from histprob_desktop.analysis.elicitation.drag_handles import handles
from histprob_desktop.analysis.elicitation.formula_distribution import (
    DistributionLike,
    SampledDistribution,
    fixed_distribution,
    prior_distribution,
)
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.radiocarbon import CalibratedDate
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.belief_charts import BeliefTrace, belief_axis, belief_chart, pool_member_traces
from histprob_desktop.figures.chart_spec import Bars, Chart, Curve, Handle, Layer, Scale
from histprob_desktop.figures.published_estimates import estimate_markers
from histprob_desktop.figures.radiocarbon_calibration import calibration_sentence
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


@dataclass(frozen=True)
class BeliefPreview:
    """Holds the chart, the sentence and any warning that the belief form shows."""

    formula: str
    distribution: DistributionLike
    chart: Chart
    sentence: str
    warning: BoundsWarning | None


def belief_preview(
    variable: Variable, document: Document, simulator: "Simulator", control: TaskContext, axis: Scale | None = None
) -> BeliefPreview:
    """Returns the preview of `variable`. It keeps `axis` during a drag, and otherwise leaves room on both sides."""
    statement = read_statement(variable.formula)
    assert statement is not None
    unit = statement.unit(variable.unit)
    distribution = prior_distribution(variable.formula, document, simulator, control)
    traces = [BeliefTrace(distribution)]
    if statement.family == "either":
        traces += [replace(trace, name="") for trace in pool_member_traces(statement, document, simulator, control)]
    places = handles(statement)
    chart = belief_chart(
        traces, axis or belief_axis(traces, list(places.values()), unit=unit, margin=0.2), headroom=1.15
    )
    curve = chart.layers[0]
    # There is room for a name only. The tooltip gives the source and the probability.
    extra: list[Layer] = [
        replace(mark, label=mark.label.split()[0].rstrip(",:"))
        for mark in estimate_markers(variable.published, distribution.cdf, unit)
    ]
    for slot, place in places.items():
        on_curve = isinstance(curve, Curve) and slot not in ("min", "max", "end", "cut.min", "cut.max")
        height = np.interp(place, np.asarray(curve.x), np.asarray(curve.y)) if isinstance(curve, Curve) else 0.0
        tip = f"{field_label(statement, slot, unit)}: {value_text(statement.slots[slot], unit)}. Drag to change it."
        extra.append(Handle(slot, place, float(height) * on_curve, tip=tip))
    if isinstance(distribution, CalibratedDate):
        sentence = calibration_sentence(distribution, document.settings.interval, unit)
    else:
        sentence = implication(statement, distribution, unit)
    if isinstance(distribution, SampledDistribution) and distribution.where:
        sentence = f"For {distribution.where}: {sentence[0].lower()}{sentence[1:]}"
    if document.has_evidence:
        sentence = f"Before the evidence: {sentence[0].lower()}{sentence[1:]}"
    return BeliefPreview(
        variable.formula,
        distribution,
        replace(chart, layers=[*chart.layers, *extra], description=describe(variable.formula, unit) or ""),
        sentence,
        bounds_warning(statement, distribution, variable.formula, unit, f"{variable.name} {variable.label}"),
    )


def family_outlines(names: Iterable[str], control: TaskContext) -> dict[str, tuple[Floats, Floats]]:
    """Returns the outline of a typical member of each family, in the unit square."""
    outlines = {}
    for name in names:
        control.check()
        outlines[name] = _outline(FAMILIES[name].sketch or FAMILIES[name].example)
    return outlines


@cache
def _outline(formula: str) -> tuple[Floats, Floats]:
    distribution = fixed_distribution(formula)
    assert distribution is not None
    traces = [BeliefTrace(distribution)]
    chart = belief_chart(traces, belief_axis(traces))
    layer = chart.layers[0]
    if isinstance(layer, Bars):
        x = np.repeat(np.stack([np.asarray(layer.start), np.asarray(layer.end)], axis=1), 2)
        y = np.outer(np.asarray(layer.value), [0, 1, 1, 0]).ravel()
    else:
        assert isinstance(layer, Curve)
        x, y = np.asarray(layer.x)[::3], np.asarray(layer.y)[::3]
    return chart.x.share(x), np.minimum(chart.y.share(y), 1)
