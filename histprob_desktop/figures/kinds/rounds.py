"""How a result's interval has moved from round to round."""

from typing import TYPE_CHECKING

from histprob_desktop.analysis.debate.outlooks import round_outlooks
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart import Chart
from histprob_desktop.figures.overlay import intervals, target_of

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: Control) -> Chart:
    target = target_of(figure)
    return intervals(round_outlooks(document, target, simulator, control), target)
