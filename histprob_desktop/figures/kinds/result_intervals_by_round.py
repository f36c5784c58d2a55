"""Draws a result's interval in each round."""

from histprob_desktop.analysis.comparison.version_results import round_results
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import interval_chart, target_of
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    target = target_of(figure)
    return interval_chart(round_results(document, target, simulator, control), target)
