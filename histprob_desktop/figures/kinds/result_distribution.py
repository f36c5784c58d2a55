"""Draws the chart of one result, as the Result tab shows it. `ResultOptions` lists the options."""

from dataclasses import replace

from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.fan_and_interval_charts import MAX_OVERVIEW_ROWS, ResultSlice
from histprob_desktop.figures.histogram import histogram_chart
from histprob_desktop.figures.result_data import load_result_data, published_for, series_for
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    if len(figure.targets) != 1:
        raise UserError(f"The figure “{figure.name}” must name one result to show, as its only target.")
    target, options = figure.targets[0], ResultOptions.of(figure)
    outcome = load_result_data(target, document, simulator, control)
    if not outcome.result.axes:
        return histogram_chart(outcome, options, published_for(document, target), view=(figure.x_from, figure.x_to))
    # A page cannot scroll.
    overview = options.overview or any(
        len(axis) > MAX_OVERVIEW_ROWS // 5 for axis in outcome.result.axes[options.along :][:1]
    )
    options = replace(options, overview=overview, series=options.series or series_for(document, target))
    return ResultSlice(outcome.result, outcome.run.interval, options).chart()
