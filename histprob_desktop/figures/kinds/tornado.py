"""Draws how far a result's mean moves across each input's range, while the other inputs stay uncertain.

The options are those of the kind "sensitivity".
"""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from histprob_desktop.analysis.sensitivity.input_discovery import input_titles
from histprob_desktop.analysis.sensitivity.sobol import SobolResult, sensitivity
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolIndex
from histprob_desktop.analysis.sensitivity.sobol_text import headline, mean_name, phrase, value_text
from histprob_desktop.analysis.sensitivity.weighted_ranks import BinnedMeans
from histprob_desktop.analysis.what_if.swept_input import quoted_label
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Chart, Layer, Mark, PointLabel, Scale
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.kinds.sensitivity_bars import MOST_SHOWN, SensitivityOptions, half_bar
from histprob_desktop.figures.result_text import axis_label, title_of
from histprob_desktop.language.number_formatting import count_text, interval_text, names_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_PARTS = "Input low", "Input high", "Input middling"
_SIDES: tuple[Literal["left", "right"], ...] = "left", "right"


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, SensitivityOptions)
    return tornado_chart(sensitivity(document, target_of(figure), simulator, control, options.scale), options.most)


def swings(found: SobolResult, most: int = MOST_SHOWN) -> list[tuple[SobolIndex, BinnedMeans]]:
    """Returns the rows of the chart. Inputs whose swing could be noise are left out."""
    rows = [(share, share.profile) for share in found.shares if share.profile and share.first.detected]
    straight = np.log if found.scale == "log" else np.asarray
    return sorted(rows, key=lambda row: -np.ptp(straight(row[1].means)))[:most]


def tornado_chart(found: SobolResult, most: int = MOST_SHOWN) -> Chart:
    rows, result = swings(found, most), found.result
    unranged = [share.name for share in found.shares if share.first.detected and not share.profile]
    lacking = (
        f"With many values and no average that varies, {names_text(unranged)} cannot be shown." if unranged else ""
    )
    if not rows:
        raise UserError(lacking or headline(found))
    bars: list[list[tuple[int, float]]] = [[], [], []]
    texts: list[Layer] = []
    for row, (share, profile) in enumerate(rows):
        levels = np.cumsum(profile.weights) - profile.weights / 2
        for at, side in zip((profile.means.argmin(), profile.means.argmax()), _SIDES, strict=True):
            low, high = at == 0 or levels[at] < 0.3, at == len(levels) - 1 or levels[at] > 0.7
            bars[1 if high and at else 0 if low else 2].append((row, profile.means[at]))
            text = value_text(share.input, profile.inputs[at], profile.inputs)
            texts.append(PointLabel(profile.means[at], row, text, side, ink="muted"))
    layers: list[Layer] = []
    half = half_bar(len(rows))
    for ink, (name, part) in enumerate(zip(_PARTS, bars, strict=True)):
        if part:
            at_rows, means = np.transpose(part)
            span = at_rows - half, at_rows + half
            layers.append(Bars(*span, means, found.centre, horizontal=True, ink=ink, opacity=0.8, name=name))
    what, unit = mean_name(result, found.scale), "%" if result.event else result.unit
    label = f"{axis_label(title_of(result), unit)}: {what}"
    x = Scale.around(*(each.means for _, each in rows), found.centre, log=found.scale == "log", margin=0.3)
    left_out = len(found.shares) - len(rows) - len(unranged)
    notes = ["Beside each bar is the input's value.", lacking]
    notes.append(f"Not shown: {count_text(left_out, 'input')} of less effect." * bool(left_out))
    inputs = [share.input for share, _ in rows]
    titles = [
        title + " (average)" * bool(each.value.axes) for title, each in zip(input_titles(inputs), inputs, strict=True)
    ]
    top, means = phrase(inputs[0], partial(quoted_label, inputs[0].label)), rows[0][1].means
    return Chart(
        replace(x, label=label, unit=unit, grid=True),
        Scale.rows(titles),
        [*layers, Mark(found.centre, ink="text"), *texts],
        note=" ".join(filter(None, notes)),
        description=f"Across the range of {top}, the {what} of {quoted_label(result.label, result.name)} runs from "
        f"{interval_text(means.min(), means.max(), unit)}.",
    )
