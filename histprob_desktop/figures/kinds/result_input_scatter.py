"""Draws a result against one input, scenario by scenario, with the result's mean along the input.

The targets are the result, and the input or any formula; without the second, the strongest input is shown.
The option "scale" is that of the kind "sensitivity".
"""

import numpy as np

from histprob_desktop.analysis.correlation_consistency import rank_text
from histprob_desktop.analysis.sensitivity.scatter_data import ScatterData, plottable_inputs, scatter_data
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol_text import constant_sentence, mean_name, scale_phrase, share_text
from histprob_desktop.analysis.what_if.swept_input import quoted_label
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Layer, Points, Scale
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.kinds.sensitivity_bars import SensitivityOptions
from histprob_desktop.figures.result_text import axis_label, title_of
from histprob_desktop.figures.scatter_common import SCATTER_POINTS, jittered, scatter_scale
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_FEW_SLICES = 12


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    problem = SensitivityProblem(
        document, target_of(figure), read_options(figure, SensitivityOptions).scale, simulator, control.part(0, 0.5)
    )
    if problem.constant:
        raise UserError(constant_sentence(problem.result))
    names = figure.targets[1:] or [each.name for each in plottable_inputs(problem, control.part(0.5, 1))]
    if not names:
        raise UserError(f"No input of {problem.result.name} is one number. Choose something to plot it against.")
    return scatter_chart(scatter_data(problem, names[0], SCATTER_POINTS, control.part(0.5, 1)))


def scatter_chart(found: ScatterData) -> Chart:
    result, profile = found.result, found.profile
    across, up = jittered(found.x, 0), jittered(found.y, 1)
    what = mean_name(result, found.scale).capitalize()
    layers: list[Layer] = [
        Points(across, up, size=3.5, opacity=0.35, name="One scenario"),
        Curve(profile.inputs, profile.means, ink=1, width=2.5, name=what),
    ]
    if len(profile.inputs) <= _FEW_SLICES:
        layers.append(Points(profile.inputs, profile.means, ink=1))
    name = "Average of " * found.averaged + (found.label or found.name)
    x = scatter_scale(np.append(across, np.repeat(profile.inputs, 4)), axis_label(name, found.unit), found.unit)
    label, unit = axis_label(title_of(result), result.unit), result.unit
    if result.event:
        y = Scale(-0.25, 1.25, label, ticks=[(0, "false"), (0.25, "25%"), (0.5, "50%"), (0.75, "75%"), (1, "true")])
    elif found.scale == "log":
        y = Scale.around(up, label=label, unit=unit, log=True)
    else:
        trim = 0.02 if found.scale == "rank" else 0.002
        y = Scale.around(np.quantile(up, [trim, 1 - trim]), profile.means, label=label, unit=unit)
    return Chart(x, y, layers, description=relation_sentence(found))


def relation_sentence(found: ScatterData) -> str:
    share = share_text(found.share) if found.share.detected else "no detectable share"
    rank = "The rank correlation with its average" if found.averaged else "Their rank correlation"
    return (
        f"Taken alone, {quoted_label(found.label, found.name)} accounts for {share} of the uncertainty in "
        f"{quoted_label(found.result.label, found.result.name)}"
        f"{scale_phrase(found.scale)}. {rank} is {rank_text(found.rank)}."
    )
