"""A chart as plain data, in the units of what it shows.

It holds no pixels, fonts or colours: `layout.py` turns it into shapes for the screen and for files alike, works out
the ticks and the legend, and keeps labels apart. All text is plain text.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.result_types import Dimension, Floats

ColourRole = int | Literal["text", "muted", "accent"]
"""A colour's role. A number is a series (0 is the main one); in greyscale each has its own dashes or hatching."""


@dataclass(frozen=True)
class Scale:
    """Describes one axis of a chart. `low` lies at the left or the bottom, so `low > high` reverses it."""

    low: float
    high: float
    label: str = ""
    _: KW_ONLY
    kind: Literal["linear", "log"] = "linear"
    """Values stay in their own units."""
    unit: str = ""
    """"%" shows 0.2 as 20%, and "year" shows eras. No other unit shows in the ticks."""
    whole: bool = False
    """Ticks fall on whole numbers only."""
    categories: Sequence[str] = ()
    """Labels for the positions 0, 1, 2 and so on."""
    ticks: Sequence[tuple[float, str]] = ()
    """Positions and labels, in place of the automatic ones."""
    hidden: bool = False
    """No line and no ticks, as for a density or a diagram. A label is still shown."""
    fixed: bool = False
    """The user cannot type its ends, since they are not the numbers that the ticks show."""
    grid: bool = False
    room: float = 0.0
    """The lines of text that one unit needs. With less space than that the screen scrolls, and a file squeezes."""

    @staticmethod
    def rows(names: Sequence[str], label: str = "") -> "Scale":
        """Returns a scale of categories down the side, with the first at the top."""
        return Scale(len(names) - 0.4, -0.6, label, categories=names, room=1.3)

    @staticmethod
    def columns(names: Sequence[str], label: str = "") -> "Scale":
        """Returns a scale of categories along the bottom."""
        return Scale(-0.6, len(names) - 0.4, label, categories=names)

    @staticmethod
    def along(axis: Dimension, places: Floats) -> "Scale":
        """Returns a scale that spans `places` on one of a result's axes."""
        label, unit = ("", "year") if axis.calendar else (axis.title or axis.name, axis.unit)
        return Scale(float(places.min()), float(places.max()), label, unit=unit, whole=bool(np.all(places % 1 == 0)))

    @staticmethod
    def around(*values: ArrayLike, label: str = "", unit: str = "", log: bool = False, margin: float = 0.05) -> "Scale":
        """Returns a scale that holds all the finite `values`, with a margin on either side."""
        shown = np.concatenate([np.asarray(part, dtype=float).ravel() for part in values])
        shown = shown[np.isfinite(shown)]
        if log:
            shown = np.log(shown[shown > 0])
        low, high = (float(shown.min()), float(shown.max())) if shown.size else (0.0, 1.0)
        spare = (high - low) * margin if high > low else abs(low) * 0.1 or 1.0
        if log:
            return Scale(float(np.exp(low - spare)), float(np.exp(high + spare)), label, kind="log", unit=unit)
        return Scale(low - spare, high + spare, label, unit=unit)

    def share(self, values: ArrayLike) -> Floats:
        """Returns how far along the axis `values` lie: 0 at `low` and 1 at `high`."""
        start, end = self._linearised([self.low, self.high])
        with np.errstate(over="ignore"):
            return (self._linearised(values) - start) / ((end - start) or 1.0)

    def value(self, shares: ArrayLike) -> Floats:
        """Returns the values at fractions of the axis. It is the inverse of `share`."""
        start, end = self._linearised([self.low, self.high])
        straight = start + np.asarray(shares, dtype=float) * (end - start)
        with np.errstate(over="ignore"):
            return np.exp(straight) if self.kind == "log" else straight

    def _linearised(self, values: ArrayLike) -> Floats:
        numbers = np.asarray(values, dtype=float)
        return numbers if self.kind == "linear" else np.log(np.maximum(numbers, np.finfo(float).tiny))


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """Holds the colour, opacity and legend entry that every element of a chart has."""

    ink: ColourRole = 0
    opacity: float = 1.0
    """From 0 to 1."""
    name: str = ""
    """Its entry in the legend. Layers with the same name share one, and those with none are not listed."""


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    """Each bar covers `start` to `end` of the x axis (the y axis if `horizontal`), and runs from `base` to `value`."""

    start: ArrayLike
    end: ArrayLike
    value: ArrayLike
    base: ArrayLike = 0.0
    horizontal: bool = False


@dataclass(frozen=True, eq=False)
class Curve(Layer):
    """Draws a line through points. A NaN breaks the line."""

    x: ArrayLike
    y: ArrayLike
    width: float = 2.0
    dashed: bool = False
    fill: float = 0.0
    """The opacity of the area between the curve and 0."""


@dataclass(frozen=True, eq=False)
class Band(Layer):
    """The area between two curves. Give it an `opacity` of about 0.25."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True, eq=False)
class Points(Layer):
    """Draws a marker at each point."""

    x: ArrayLike
    y: ArrayLike
    size: float = 7.0
    """The diameter; about 3 suits a cloud of scenarios."""
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Whiskers(Layer):
    """Lines from `low` to `high` along x, at `position` on y; the other way round unless `horizontal`."""

    position: ArrayLike
    low: ArrayLike
    high: ArrayLike
    horizontal: bool = True
    width: float = 1.5
    caps: bool = False


@dataclass(frozen=True, eq=False)
class Shade(Layer):
    """A stripe across the whole plot, between two values of y. Give it an `opacity` of about 0.1."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Mark(Layer):
    """A line across the plot at a value of `axis`. Labels of x marks stand above the plot, clear of each other."""

    value: float
    label: str = ""
    axis: Literal["x", "y"] = "x"
    dashed: bool = False
    key: str = ""
    """With a key, the line can be dragged."""
    tip: str = ""


@dataclass(frozen=True, eq=False)
class EstimateMarker(Layer):
    """A labelled value or range of x, such as a published one, in a lane under the plot. NaN means "none"."""

    label: str
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    tip: str = ""


@dataclass(frozen=True, eq=False)
class Handle(Layer):
    """A knob to drag along x, or to move with the arrow keys. Files leave it out."""

    key: str
    x: float
    y: float
    label: str = ""
    tip: str = ""


@dataclass(frozen=True, eq=False)
class PointLabel(Layer):
    """A label on one `side` of a point. It moves to stay in the plot and clear of others, or else is left out."""

    x: float
    y: float
    text: str
    side: Literal["above", "below", "left", "right", "centre"] = "above"


@dataclass(frozen=True, eq=False)
class Box(Layer):
    """A diagram's node, centred on `x`, `y`. Its text may have several lines, and is made to fit."""

    x: float
    y: float
    width: float
    height: float
    text: str = ""
    key: str = ""
    """With a key, the box can be clicked."""
    selected: bool = False
    tip: str = ""


@dataclass(frozen=True, eq=False)
class Arrow(Layer):
    """A line through the points, with or without a head at the last one."""

    x: ArrayLike
    y: ArrayLike
    head: bool = True
    width: float = 1.2
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    """Holds the axes, layers and text of one chart."""

    x: Scale
    y: Scale
    layers: Sequence[Layer]
    """From back to front."""
    title: str = ""
    note: str = ""
    """Small print under the chart, such as what lies outside the view."""
    description: str = ""
    """What the chart says, in a sentence, for screen readers and as a figure's alternative text."""
