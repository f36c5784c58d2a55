"""Writes artwork as Encapsulated PostScript, with its text as outlines so that it needs no fonts."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from PySide6.QtGui import QColor, QPainterPath

from histprob_desktop.figures.primitives import Polygon, Rectangles
from histprob_desktop.io.rendering.printed_chart import UNITS_PER_POINT, Artwork
from histprob_desktop.io.rendering.vector_paths import StyledPath, styled_paths

_MOST_CLIPS = 5
"""Where about this many translucent areas overlap, the lowest no longer show through."""


def eps_bytes(artwork: Artwork) -> bytes:
    width, height = (side / UNITS_PER_POINT for side in artwork.size)
    lines = [
        "%!PS-Adobe-3.0 EPSF-3.0",
        f"%%BoundingBox: 0 0 {ceil(width - 1e-6)} {ceil(height - 1e-6)}",
        f"%%HiResBoundingBox: 0 0 {width:.3f} {height:.3f}",
        "%%Creator: HistProb",
        "%%LanguageLevel: 2",
        "%%EndComments",
        "3 dict begin /m /moveto load def /l /lineto load def /c /curveto load def",
        f"gsave 0 {height:.3f} translate {1 / UNITS_PER_POINT:.6f} dup neg scale 1 setlinejoin",
    ]
    for each in _flattened(artwork):
        lines += ["gsave", *(f"{_path(clip)} clip newpath" for clip in each.clips), _path(each.path)]
        lines.append(" ".join(f"{part:.3f}" for part in _channels(each.colour)) + " setrgbcolor")
        dashes = " ".join(f"{dash * each.width:.2f}" for dash in each.dashes)
        lines.append(f"{each.width:.2f} setlinewidth [{dashes}] 0 setdash stroke" if each.width else "fill")
        lines.append("grestore")
    return "\n".join([*lines, "grestore end showpage", "%%EOF", ""]).encode("ascii")


def _flattened(artwork: Artwork) -> list[StyledPath]:
    """Returns opaque paths, since PostScript has no transparency. What lies under a tint is drawn again within it."""
    drawn: list[StyledPath] = []
    for shape in artwork.drawing.shapes:
        for top in styled_paths(shape, artwork.drawing.plot, artwork.families):
            beneath = []
            if isinstance(shape, Polygon | Rectangles) and not top.width and top.colour.alphaF() < 0.8:
                beneath = [each for each in drawn if len(each.clips) < _MOST_CLIPS and _may_overlap(each, top)]
            drawn.append(replace(top, colour=_blend(QColor("white"), top.colour)))
            for each in beneath:
                clips = (*each.clips, *(clip for clip in (*top.clips, top.path) if clip not in each.clips))
                drawn.append(replace(each, colour=_blend(each.colour, top.colour), clips=clips))
    return drawn


def _may_overlap(lower: StyledPath, upper: StyledPath) -> bool:
    box = upper.path.controlPointRect().adjusted(-1, -1, 1, 1)
    return all(box.intersects(path.controlPointRect().adjusted(-1, -1, 1, 1)) for path in (lower.path, *lower.clips))


def _channels(colour: QColor) -> tuple[float, float, float]:
    return colour.redF(), colour.greenF(), colour.blueF()


def _blend(lower: QColor, upper: QColor) -> QColor:
    red, green, blue = (a + (b - a) * upper.alphaF() for a, b in zip(_channels(lower), _channels(upper), strict=True))
    return QColor.fromRgbF(red, green, blue)


def _path(path: QPainterPath) -> str:
    def steps() -> Iterator[str]:
        points = map(path.elementAt, range(path.elementCount()))
        for point in points:
            group = [point, next(points), next(points)] if point.isCurveTo() else [point]
            operator = "m" if point.isMoveTo() else "l" if point.isLineTo() else "c"
            yield " ".join([*(f"{each.x:.2f} {each.y:.2f}" for each in group), operator])

    return "\n".join(steps())
