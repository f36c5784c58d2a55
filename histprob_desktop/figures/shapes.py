"""What a chart becomes once it has a size: shapes in pixels, with y running down, for any painter to copy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.results import Floats
from histprob_desktop.figures.chart import Scale

_FAR = 50.0
"""Points further off than this many plots are brought in, since painters overflow on huge coordinates."""


class Rect(NamedTuple):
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

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape:
    colour: str
    opacity: float = 1.0
    clipped: bool = False
    """Cut off at the edges of the plot."""


@dataclass(frozen=True, eq=False)
class Line(Shape):
    """Through the points, broken at each NaN; or with `pairs`, from each even point to the next."""

    x: Floats
    y: Floats
    width: float = 1.0
    dashes: tuple[float, ...] = ()
    pairs: bool = False


@dataclass(frozen=True, eq=False)
class Area(Shape):
    x: Floats
    y: Floats
    hatch: str = ""


@dataclass(frozen=True, eq=False)
class Blocks(Shape):
    left: Floats
    top: Floats
    right: Floats
    bottom: Floats
    hatch: str = ""


@dataclass(frozen=True, eq=False)
class Dots(Shape):
    x: Floats
    y: Floats
    size: float
    inside: str = ""
    """The colour within a ring; empty for a solid dot."""
    marker: str = "o"


@dataclass(frozen=True, eq=False)
class Words(Shape):
    """One line of text, which fills `rect`."""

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
        """The point of the baseline that `align` names."""
        x, y = self.rect.left + self.align * self.rect.width, (self.rect.top + self.rect.bottom) / 2
        return (x + 0.35 * self.size, y) if self.upright else (x, y + 0.35 * self.size)


@dataclass(frozen=True)
class Spot:
    """Where the mouse finds something: a tip, a box to pick, or a handle that `moves`."""

    rect: Rect
    tip: str = ""
    key: str = ""
    moves: Literal["", "x", "y"] = ""


@dataclass(frozen=True)
class Lettering:
    """The font, as far as layout needs it."""

    size: float
    measure: Callable[[str, bool], float]
    """The width of a text at `size`, plain or bold."""

    @property
    def line(self) -> float:
        return self.size * 1.3

    def width(self, text: str, scale: float = 1.0, bold: bool = False) -> float:
        return scale * max(self.measure(line, bold) for line in text.split("\n"))

    def elide(self, text: str, room: float, scale: float = 1.0, bold: bool = False) -> str:
        """`text` on one line, cut short with an ellipsis if it is wider than `room`."""
        text = " ".join(text[:400].split())
        while (width := self.width(text, scale, bold)) > room and text:
            keep = min(len(text) - 2, int(len(text) * room / width))
            text = text[:keep].rstrip() + "…" if keep > 0 else ""
        return text

    def wrap(self, text: str, room: float, most: int, scale: float = 1.0, bold: bool = False) -> list[str]:
        """`text` in at most `most` lines."""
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
    x: Scale
    y: Scale
    lettering: Lettering
    plot: Rect
    shapes: list[Shape] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)

    def across(self, values: ArrayLike) -> Floats:
        return self.plot.left + np.clip(self.x.share(values), -_FAR, _FAR) * self.plot.width

    def down(self, values: ArrayLike) -> Floats:
        return self.plot.bottom - np.clip(self.y.share(values), -_FAR, _FAR) * self.plot.height

    def values_at(self, across: float, down: float) -> tuple[float, float]:
        return (
            float(self.x.value((across - self.plot.left) / self.plot.width)),
            float(self.y.value((self.plot.bottom - down) / self.plot.height)),
        )

    def rule(self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1.0, dashes: tuple[float, ...] = ()) -> None:
        self.shapes.append(Line(np.asarray(x, float), np.asarray(y, float), width, dashes, colour=colour))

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
        """Lines of text centred on `y`. `align` is 0 to start at `x`, 0.5 to centre on it, and 1 to end at it."""
        lines = text.split("\n")
        height = self.lettering.line * scale
        for number, line in enumerate(lines):
            width = self.lettering.width(line, scale, bold)
            rect = Rect.about(x + (0.5 - align) * width, y + (number - (len(lines) - 1) / 2) * height, width, height)
            if line:
                size = self.lettering.size * scale
                self.shapes.append(Words(line, rect, size, bold, align=align, colour=colour, clipped=clipped))
