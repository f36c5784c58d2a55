"""Charts each route to a quantity on its own, above the result of reconciling them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from histprob_desktop.analysis.evidence.estimate_conflicts import Reconciliation, reconcile
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import interval_chart, target_of
from histprob_desktop.figures.result_text import axis_label, title_of
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    return reconciled_chart(figure, document, simulator, control)[0]


def reconciled_chart(
    figure: Figure, document: Document, simulator: "Simulator", control: TaskContext
) -> tuple[Chart, Reconciliation]:
    target = target_of(figure)
    found = reconcile(document, target, simulator, control)
    if (result := found.result.result) is None:
        raise UserError(found.result.trouble)
    chart = interval_chart([*found.routes, found.result], target)
    x = replace(chart.x, label=axis_label(title_of(result), result.unit))
    return replace(chart, x=x, description=f"{chart.description}. {found.text}"), found
