"""Draws two beliefs against each other, scenario by scenario."""

import numpy as np

from histprob_desktop.analysis.correlation_consistency import prior_draws, rank_text, spearman_matrix
from histprob_desktop.analysis.what_if.swept_input import quoted_label
from histprob_desktop.document.edits import unobserved
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.plan import Target
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Mark, Points, Scale
from histprob_desktop.figures.result_text import axis_label
from histprob_desktop.figures.scatter_common import SCATTER_POINTS, jittered, scatter_scale
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_SCENARIOS = 50_000


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    if len(figure.targets) != 2:
        raise UserError("This figure shows two beliefs. Choose a pair under Correlations.")
    x, y = prior_draws(document, figure.targets, simulator, control, _SCENARIOS)
    first, second = map(simulator.plan(unobserved(document)).target, figure.targets)
    a, b = (quoted_label(each.label, name) for each, name in zip((first, second), figure.targets, strict=True))
    note = f"Achieved in the scenarios: {rank_text(spearman_matrix([x, y])[0, 1])}."
    if (high := x > np.median(x)).any():
        note += f" Where {a} is above its middle (dashed), {b} is too in {np.mean(y[high] > np.median(y)):.0%} of them."
    if document.has_evidence:
        note += " Observations and evidence are left aside."
    across, up = jittered(x[:SCATTER_POINTS], 0), jittered(y[:SCATTER_POINTS], 1)
    layers = [
        Points(across, up, size=3.5, opacity=0.4),
        Mark(float(np.median(x)), dashed=True, ink="muted"),
        Mark(float(np.median(y)), axis="y", dashed=True, ink="muted"),
    ]
    return Chart(_scale(across, first), _scale(up, second), layers, note=note, description=f"{b} against {a}. {note}")


def _scale(values: Floats, belief: Target) -> Scale:
    return scatter_scale(values, axis_label(belief.label or belief.name, belief.unit), belief.unit)
