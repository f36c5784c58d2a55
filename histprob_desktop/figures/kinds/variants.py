"""A result under the main model and each variant."""

from typing import TYPE_CHECKING

from histprob_desktop.analysis.debate.outlooks import variant_outlooks
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart import Chart
from histprob_desktop.figures.overlay import overlay, target_of

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: Control) -> Chart:
    target = target_of(figure)
    return overlay(variant_outlooks(document, target, simulator, control), target, simulator, control)
