"""Draws the calibration of a radiocarbon date: the curve, the measured age and the calendar years that follow."""

from msgspec import Struct

from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.radiocarbon_calibration import calibration_chart
from histprob_desktop.task_context import TaskContext


class CalibrationOptions(Struct):
    """Holds the options of a calibration's figure."""

    unit: str = ""
    """How to show years, in place of the variable's unit: "year", "BC/AD" or "cal BP"."""


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    """The target is a variable that is a radiocarbon date, or such a formula itself."""
    target = target_of(figure)
    variable = item_named(document.variables, target) or Variable("", target)
    unit = read_options(figure, CalibrationOptions).unit or variable.unit
    return calibration_chart(variable.formula, unit, document.settings.interval, variable.label)
