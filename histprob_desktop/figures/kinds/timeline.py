"""Draws the timeline that a date is on. With the option `part`, it draws only that page of a long one."""

from dataclasses import dataclass

from histprob_desktop.analysis.chronology_timeline import timeline
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import option_error, read_options
from histprob_desktop.figures.timeline import pages, printed_chart, timeline_chart
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True)
class TimelineOptions:
    """Holds the options of a timeline figure."""

    part: int = 0
    """Counted from 1. With 0, all rows are drawn."""


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    part = read_options(figure, TimelineOptions).part
    found = timeline(document, target_of(figure), simulator, control)
    if not 0 <= part <= len(parts := pages(found)):
        raise option_error("part", f"this timeline has {len(parts)}")
    return timeline_chart(found, parts[part - 1]) if part else printed_chart(found)
