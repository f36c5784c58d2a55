"""Charts a quantity before and after the observations."""

from dataclasses import replace

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.analysis.evidence.prior_and_posterior import posterior_and_prior
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import overlay_chart, target_of
from histprob_desktop.task_context import TaskContext

_WIDEST = 20


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    target = target_of(figure)
    after, before = versions = posterior_and_prior(document, target, simulator, control)
    if after.result and before.result and 0 < _WIDEST * _width(after) < _width(before):
        note = f"Before, the interval was {before.texts()[2]}: too wide to draw on this scale."
        return replace(overlay_chart([after], target, simulator, control), note=note)
    return overlay_chart(versions, target, simulator, control)


def _width(version: VersionResult) -> float:
    return version.summary.high - version.summary.low
