"""Drawing primitives in pixels, with y running down, which the layout produces and a painter draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Scale

_FAR = 50.0
"""Points further off than this many plots are brought in, since painters overflow on huge coordinates."""


class Rect(NamedTuple):
    """Holds the four edges of a rectangle, in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @staticmethod
    def about(x: float, y: float, width: float, height: float) -> "Rect":
        return Rect(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Primitive:
    """Holds the colour, opacity and clipping that every primitive has."""

    colour: str
    opacity: float = 1.0
    clipped: bool = False
    """Cut off at the edges of the plot."""


@dataclass(frozen=True, eq=False)
class Polyline(Primitive):
    """Draws a line through the points, broken at each NaN; or with `pairs`, from each even point to the next."""

    x: Floats
    y: Floats
    width: float = 1.0
    dashes: tuple[float, ...] = ()
    pairs: bool = False


@dataclass(frozen=True, eq=False)
class Polygon(Primitive):
    """Fills the area within a closed path."""

    x: Floats
    y: Floats
    hatch: str = ""


@dataclass(frozen=True, eq=False)
class Rectangles(Primitive):
    """Fills a set of rectangles."""

    left: Floats
    top: Floats
    right: Floats
    bottom: Floats
    hatch: str = ""


@dataclass(frozen=True, eq=False)
class Markers(Primitive):
    """Draws a marker at each point."""

    x: Floats
    y: Floats
    size: float
    inside: str = ""
    """The colour within a ring; empty for a solid dot."""
    marker: str = "o"


@dataclass(frozen=True, eq=False)
class TextLine(Primitive):
    """Draws one line of text, which fills `rect`."""

    text: str
    rect: Rect
    size: float
    bold: bool = False
    upright: bool = False
    """Turned to read from bottom to top."""
    align: float = 0.5
    """The part that stays put if a reader's font differs in width: 0 is the start, 0.5 the middle and 1 the end."""

    @property
    def baseline(self) -> tuple[float, float]:
        """Returns the point of the baseline that `align` names."""
        x, y = self.rect.left + self.align * self.rect.width, (self.rect.top + self.rect.bottom) / 2
        return (x + 0.35 * self.size, y) if self.upright else (x, y + 0.35 * self.size)


@dataclass(frozen=True)
class HitRegion:
    """Marks where the mouse finds a tooltip, a box to pick, or a handle that `moves`."""

    rect: Rect
    tip: str = ""
    key: str = ""
    moves: Literal["", "x", "y"] = ""


@dataclass(frozen=True)
class FontMetrics:
    """Measures, shortens and wraps text in one font."""

    size: float
    measure: Callable[[str, bool], float]
    """The width of a text at `size`, plain or bold."""

    @property
    def line(self) -> float:
        return self.size * 1.3

    def width(self, text: str, scale: float = 1.0, bold: bool = False) -> float:
        return scale * max(self.measure(line, bold) for line in text.split("\n"))

    def elide(self, text: str, room: float, scale: float = 1.0, bold: bool = False) -> str:
        """Returns `text` on one line, cut short with an ellipsis if it is wider than `room`."""
        text = " ".join(text[:400].split())
        while (width := self.width(text, scale, bold)) > room and text:
            keep = min(len(text) - 2, int(len(text) * room / width))
            text = text[:keep].rstrip() + "…" if keep > 0 else ""
        return text

    def wrap(self, text: str, room: float, most: int, scale: float = 1.0, bold: bool = False) -> list[str]:
        """Returns `text` in at most `most` lines."""
        if "\n" not in text and self.width(text, scale, bold) <= room:
            return [text] if text else []
        lines: list[str] = []
        for word in text[:2000].split():
            if lines and (len(lines) == most or self.width(f"{lines[-1]} {word}", scale, bold) <= room):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return [self.elide(line, room, scale, bold) for line in lines]


@dataclass(eq=False)
class Drawing:
    """Holds a chart's primitives and hit regions, and maps its values to pixels."""

    x: Scale
    y: Scale
    font: FontMetrics
    plot: Rect
    shapes: list[Primitive] = field(default_factory=list)
    hit_regions: list[HitRegion] = field(default_factory=list)

    def x_pixels(self, values: ArrayLike) -> Floats:
        return self.plot.left + np.clip(self.x.share(values), -_FAR, _FAR) * self.plot.width

    def y_pixels(self, values: ArrayLike) -> Floats:
        return self.plot.bottom - np.clip(self.y.share(values), -_FAR, _FAR) * self.plot.height

    def values_at(self, across: float, down: float) -> tuple[float, float]:
        return (
            float(self.x.value((across - self.plot.left) / self.plot.width)),
            float(self.y.value((self.plot.bottom - down) / self.plot.height)),
        )

    def rule(self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1.0, dashes: tuple[float, ...] = ()) -> None:
        self.shapes.append(Polyline(np.asarray(x, float), np.asarray(y, float), width, dashes, colour=colour))

    def write(
        self,
        text: str,
        x: float,
        y: float,
        colour: str,
        align: float = 0.5,
        *,
        scale: float = 1.0,
        bold: bool = False,
        clipped: bool = False,
    ) -> None:
        """Adds lines of text centred on `y`. `align` is 0 to start at `x`, 0.5 to centre on it, and 1 to end at it."""
        lines = text.split("\n")
        height = self.font.line * scale
        for number, line in enumerate(lines):
            width = self.font.width(line, scale, bold)
            rect = Rect.about(x + (0.5 - align) * width, y + (number - (len(lines) - 1) / 2) * height, width, height)
            if line:
                size = self.font.size * scale
                self.shapes.append(TextLine(line, rect, size, bold, align=align, colour=colour, clipped=clipped))
