"""Draws a result's mean and credible interval against the number of scenarios."""

import numpy as np

from histprob_desktop.analysis.sensitivity.monte_carlo_convergence import Convergence, convergence
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Layer, Mark, Scale
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.result_text import axis_label, error_text, prefers_median, title_of
from histprob_desktop.language.number_formatting import count_text, level_text
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    return convergence_chart(convergence(document, target_of(figure), simulator, control))


def convergence_chart(found: Convergence) -> Chart:
    result, title = found.result, title_of(found.result)
    if result.event:
        lines = [(found.mean, "Probability", 0)]
        y = Scale.around(found.mean, label=f"{title}: probability", unit="%")
    else:
        middle = (found.median, "Median", 0) if prefers_median(result.summary()) else (found.mean, "Mean", 0)
        ends = f"Ends of the {level_text(found.run.interval)} interval"
        lines = [middle, (found.low, ends, 1), (found.high, ends, 1)]
        log = bool(0 < 100 * found.low.min() < found.high.max())
        y = Scale.around(
            *(values for values, _, _ in lines), label=axis_label(title, result.unit), unit=result.unit, log=log
        )
    layers: list[Layer] = [
        *(Curve(found.counts, values, ink=ink, name=name) for values, name, ink in lines),
        *(Mark(values[-1], axis="y", dashed=True, ink="muted", opacity=0.7) for values, _, _ in lines),
    ]
    x = Scale.around(found.counts, label="Number of scenarios", log=True, margin=0)
    return Chart(x, y, layers, description=stability_sentence(found))


def stability_sentence(found: Convergence) -> str:
    result, summary = found.result, found.result.summary()
    if summary.least == summary.greatest:
        return f"{result.name} is the same in every scenario."
    what = "probability" if result.event else "median" if prefers_median(summary) else "mean"
    error = summary.median_error if what == "median" else summary.mean_error
    moves = [f"the {what} by up to about {error_text(result, 2 * error)}"] if error > 0 else []
    if not result.event and (ends := np.max([summary.low_error, summary.high_error])) > 0:
        moves.append(f"the ends of the interval by {'' if moves else 'up to about '}{error_text(result, 2 * ends)}")
    verdict = "the digits shown are stable" if found.stable else "the last digit shown may still change"
    chance = f" Another seed could move {', and '.join(moves)}." if moves else ""
    return f"After {count_text(found.run.draws, 'scenario')}, {verdict}.{chance}"
