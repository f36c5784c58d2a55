"""Draws a waterfall from the present result to that of another model, with a step for each difference."""

from dataclasses import replace
from math import isnan
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct

from histprob_desktop.analysis.comparison.gap_attribution import MEASURES, ModelComparison, compare
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Bars, Chart, Layer, PointLabel, Points, Scale, Whiskers
from histprob_desktop.figures.comparison_charts import overlay_chart, target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_STEPS = 6


class GapOptions(Struct):
    """Holds the options of a figure of the gap between two models."""

    round: str = ""
    """The name under which the other model is kept."""
    measure: Literal["mean", "median", "width", "overlay"] | None = None


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    options = read_options(figure, GapOptions)
    name = options.round
    other = next((each.model for each in document.rounds if each.name == name), None)
    if other is None:
        raise UserError(f"This figure compares the model with “{name}”. Keep that model as a round under this name.")
    comparison = compare(document, other, target_of(figure), simulator, control, ("This model", name))
    measure = options.measure or comparison.leading_measure
    if measure in MEASURES:
        return waterfall(comparison, measure)
    return overlay_chart([comparison.mine, comparison.theirs], comparison.target, simulator, control)


def waterfall(comparison: ModelComparison, measure: str) -> Chart:
    if comparison.trouble or isnan(comparison.gap(measure)):
        raise UserError(comparison.sentence(measure))
    ranked = comparison.ranked(measure)
    steps = [(comparison.title_of(each.difference), each.amounts[measure]) for each in ranked if each.amounts]
    felt = sum(comparison.amount_text(amount, measure) != "0" for _, amount in steps[:_STEPS])
    if len(rest := steps[min(felt, _STEPS - 1) :]) > 1:
        steps[-len(rest) :] = [(f"{len(rest)} others", sum(amount for _, amount in rest))]
    start, end = comparison.ends(measure)
    levels = start + np.cumsum([0.0, *(amount for _, amount in steps)])
    rows = np.arange(len(levels))
    layers: list[Layer] = [Whiskers(levels, rows, rows + 1, horizontal=False, width=1, ink="muted")]
    for row, (_, amount) in enumerate(steps, 1):
        before, after = levels[row - 1], levels[row]
        layers.append(Bars(row - 0.32, row + 0.32, after, before, horizontal=True, ink=int(amount < 0), opacity=0.8))
        layers.append(PointLabel(max(before, after), row, comparison.amount_text(amount, measure), "right", ink="text"))
    for row, level in ((0, start), (len(levels), end)):
        layers.append(Points(level, row, size=9, ink="text"))
        layers.append(PointLabel(level, row, comparison.level_text(level, measure), "right", ink="text"))
    label = f"{MEASURES[measure].capitalize()} of {comparison.titles.quoted(comparison.target)}"
    x = Scale.around(levels, end, label=label, unit=comparison.unit(measure))
    names = [comparison.mine.name, *(name for name, _ in steps), comparison.theirs.name]
    x = replace(x, high=x.high + 0.16 * (x.high - x.low))
    return Chart(x, Scale.rows(names), layers, description=comparison.sentence(measure))
