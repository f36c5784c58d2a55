"""Gives the positions of one axis, without compiling the rest of the model."""

from histprob_desktop.document.model import Axis
from histprob_desktop.engine.compiling.axis_construction import ordered_axis
from histprob_desktop.engine.result_types import Dimension


def axis_positions(axis: Axis) -> Dimension:
    """Raises `UserError` if the axis's start, end or step cannot be used."""
    return ordered_axis(axis, 0).dimension
