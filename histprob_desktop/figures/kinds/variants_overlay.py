"""Draws a result under the main model and each variant."""

from histprob_desktop.analysis.comparison.version_results import variant_results
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart, target_of
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    target = target_of(figure)
    return overlay_chart(variant_results(document, target, simulator, control), target, simulator, control)
