"""Draws a result as stated, and as it would be with every belief wider by the option `factor`."""

from histprob_desktop.analysis.elicitation.overconfidence_check import from_options, widened_results
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart, target_of
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    target, (factor, limits) = target_of(figure), from_options(figure.options)
    versions, _ = widened_results(document, factor, target, simulator, control, limits)
    return overlay_chart(versions, target, simulator, control)
