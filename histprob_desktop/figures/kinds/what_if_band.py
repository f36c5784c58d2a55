"""Draws a result's band against one input, with the belief about that input along the axis.

The targets are the result and the input. The options are the fields of `WhatIfOptions`.
"""

from dataclasses import replace

import numpy as np

from histprob_desktop.analysis.what_if import sweep_report
from histprob_desktop.analysis.what_if.sweep import Sweep
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.sweep_report import WhatIf
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Band, Bars, Chart, Curve, Layer, Mark, Points, Scale, Whiskers
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.result_text import axis_label, title_of
from histprob_desktop.language.number_formatting import is_year, level_text, number_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_BELIEF_HEIGHT = 0.15
"""As a share of the plot's."""
_BINS = 60


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    if len(figure.targets) < 2:
        raise UserError("Choose a result, and an input to vary.")
    sweep = Sweep(document, target_of(figure), figure.targets[1], simulator, control.part(0, 0.1))
    found = sweep_report.what_if(sweep, read_options(figure, WhatIfOptions), control.part(0.1, 1))
    # Away from the window, the figure must carry its own sentences.
    return replace(
        what_if_chart(found),
        note=" ".join([sweep_report.break_even_sentence(found), *sweep_report.notes(found)]).strip(),
    )


def what_if_chart(found: WhatIf) -> Chart:
    sweep, even = found.sweep, found.break_even
    values = np.array([point.value for point in found.points])
    low, centre, high = (
        np.array([point.result.statistics[name] if point.result else np.nan for point in found.points])
        for name in (("mean",) * 3 if sweep.probability else ("low", "median", "high"))
    )
    apart = sweep.whole and np.ptp(values) < len(values) <= 12
    x = _input_scale(found, values, apart)
    y = _result_scale(found, np.concatenate([low, high, *([even.levels, [even.goal.target]] if even else [])]))
    layers = _belief_layers(found, x, y, apart)
    if np.nanmax(high - low) > 0:
        name = f"{level_text(sweep.document.settings.interval)} credible interval"
        for run in np.split(np.arange(len(values)), np.flatnonzero(np.isnan(centre))):
            if len(kept := run[np.isfinite(centre[run])]) and apart:
                layers.append(Whiskers(values[kept], low[kept], high[kept], False, 8, opacity=0.35, name=name))
            elif len(kept):
                layers.append(Band(values[kept], low[kept], high[kept], opacity=0.25, name=name))
    name = "Probability" if sweep.probability else "Median"
    layers.append(Points(values, centre, 9, name=name) if apart else Curve(values, centre, 2.2, name=name))
    if even:
        if even.goal.chance != 0.5:
            name = f"Passed with a chance of {level_text(even.goal.chance)}"
            layers.append(Curve(values, even.levels, 1.5, dashed=True, name=name))
        layers.append(Mark(even.goal.target, number_text(even.goal.target, found.unit), "y", dashed=True, ink="accent"))
        for crossing, text in zip(even.crossings, sweep_report.crossing_texts(found), strict=True):
            layers.append(Mark(crossing.value, f"Break-even: {text}", ink="accent"))
    description = f"{sweep_report.trend_sentence(found)} {sweep_report.break_even_sentence(found)}".strip()
    return Chart(x, y, layers, description=description)


def _input_scale(found: WhatIf, values: np.ndarray, apart: bool) -> Scale:
    member, margin = found.sweep.input, 0.5 * apart
    event = member.node.kind == "event" and set(values) == {0, 1}
    return Scale(
        float(values.min()) - margin,
        float(values.max()) + margin,
        axis_label(member.label or member.name, member.unit),
        kind="log" if found.log and not apart else "linear",
        unit=member.unit,
        whole=found.sweep.whole,
        ticks=[(0, "false"), (1, "true")] * event,
    )


def _result_scale(found: WhatIf, shown: np.ndarray) -> Scale:
    least, greatest, unit = float(np.nanmin(shown)), float(np.nanmax(shown)), found.unit
    if found.sweep.probability:
        return Scale(
            0, min(1.02, 1.15 * greatest or 1), f"Probability: {title_of(found.sweep.result)}", unit="%", grid=True
        )
    log = 0 < 300 * least < greatest
    scale = Scale.around(shown, label=axis_label(title_of(found.sweep.result), unit), unit=unit, log=log)
    # The belief needs room underneath.
    low = scale.low if found.sweep.fixed else float(scale.value(-_BELIEF_HEIGHT))
    return replace(scale, low=max(low, 0) if least >= 0 and not is_year(unit) else low, grid=True)


def _belief_layers(found: WhatIf, x: Scale, y: Scale, apart: bool) -> list[Layer]:
    sweep = found.sweep
    if sweep.fixed:
        now = float(sweep.belief.quantile(0.5))
        return [Mark(now, f"Now: {sweep.value_text(now)}", dashed=True, ink="muted")] * bool(x.low <= now <= x.high)
    name = "Your belief" + ", on the evidence" * sweep.observed
    atoms = np.arange(np.ceil(x.low), x.high + 0.1) if sweep.whole and x.high - x.low <= _BINS else sweep.atoms
    if atoms is not None:
        shares = sweep.belief.share_below(atoms, inclusive=True) - sweep.belief.share_below(atoms)
        half, tops = (
            0.3 if apart else 0.4 / _BINS * (x.high - x.low),
            y.value(_BELIEF_HEIGHT * shares / (shares.max() or 1)),
        )
        return [Bars(atoms - half, atoms + half, tops, y.low, ink="muted", opacity=0.35, name=name)]
    edges = x.value(np.linspace(0, 1, _BINS + 1))
    shares = np.convolve(np.pad(sweep.belief.histogram(edges), 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
    if not shares.any():
        return []
    heights = np.convolve(np.pad(shares, 1, mode="edge"), [0.5, 0.5], "valid") / shares.max()
    return [
        Band(edges, np.full(len(edges), y.low), y.value(_BELIEF_HEIGHT * heights), ink="muted", opacity=0.35, name=name)
    ]
