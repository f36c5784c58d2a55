"""Draws a result with the correlations and without them."""

from dataclasses import replace

from histprob_desktop.analysis.comparison.version_results import VersionResult, correlation_results
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart, target_of
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    target = target_of(figure)
    if not document.correlations:
        raise UserError("Once you state a correlation, its effect on the result is shown here.")
    joined, apart = versions = correlation_results(document, target, simulator, control)
    if joined.trouble or apart.trouble:
        raise UserError(joined.trouble or apart.trouble)
    effect = _effect(joined, apart, document.settings.interval)
    return replace(overlay_chart(versions, target, simulator, control), note=effect, description=effect)


def _effect(joined: VersionResult, apart: VersionResult, interval: float) -> str:
    if not joined.texts()[2]:
        return f"The probability is {joined.texts()[0]} with the correlations and {apart.texts()[0]} without."
    with_them, without = (each.summary.high - each.summary.low for each in (joined, apart))
    noise = sum(each.summary.low_error + each.summary.high_error for each in (joined, apart))
    figures = (
        f"The {level_text(interval)} interval is {joined.texts()[2]} with the correlations "
        f"and {apart.texts()[2]} without"
    )
    if not without or not abs(with_them - without) > max(2 * noise, 0.01 * without):
        return f"{figures}."
    change = with_them / without - 1
    if change >= 1:
        return f"{figures}: they make it {with_them / without:.1f} times as wide."
    return f"{figures}: they make it {abs(change):.0%} {'wider' if change > 0 else 'narrower'}."
