"""A result as stated, and as it would be with every belief wider by the option `factor`."""

from typing import TYPE_CHECKING

from histprob_desktop.analysis.elicitation.widening import widened_outlooks
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart import Chart
from histprob_desktop.figures.overlay import overlay, target_of
from histprob_desktop.problems import Mistake

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: Control) -> Chart:
    target, factor = target_of(figure), figure.options.get("factor", 2.0)
    if isinstance(factor, str):
        raise Mistake("The option “factor” of this figure must be a number, such as 2.")
    outlooks, _ = widened_outlooks(document, factor, target, simulator, control)
    return overlay(outlooks, target, simulator, control)
