"""Sets text, rules and pictures as horizontal strips, and fills pages with them. Lengths are in points.

Qt shapes the text and breaks its lines. Its own paged documents cannot keep a caption with its figure.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTextCharFormat, QTextLayout, QTextOption

from histprob_desktop.io.rendering import fonts
from histprob_desktop.io.rendering.pdf import DOTS_PER_POINT
from histprob_desktop.io.rendering.printed_chart import Artwork

_LEADING = 1.25
_CODE_SCALE = 0.86
_TALLEST_UNBROKEN_ROW = 300
_ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "centre": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


@dataclass(frozen=True)
class TextStyle:
    """Holds the look of a paragraph. Lines after the first are indented further by `hanging`."""

    size: float
    before: float = 0
    after: float = 0
    align: Literal["left", "centre", "right"] = "left"
    indent: float = 0
    hanging: float = 0
    right_to_left: bool = False


@dataclass(frozen=True)
class Strip:
    """Holds what no page break may cut: a line, a row or a picture. One with nothing to `paint` is a gap."""

    height: float
    paint: Callable[[QPainter], None] | None = None
    keep: bool = False
    """It stays on the page of the next strip."""
    header: Sequence["Strip"] = ()
    """What is repeated above it if it opens a page."""
    bookmark: str = ""


def kept(strips: Iterable[Strip]) -> list[Strip]:
    """Returns `strips`, kept together and with whatever follows."""
    return [replace(strip, keep=True) for strip in strips]


def paragraph(runs: Sequence[tuple[str, str]], style: TextStyle, width: float) -> list[Strip]:
    """Returns the lines of a paragraph. Each run is a text with its look: "", "bold", "italic" or "code"."""
    runs = [(fonts.drawable(text).replace("\n", "\u2028"), look) for text, look in runs]
    layout = QTextLayout("".join(text for text, _ in runs), fonts.font(fonts.SERIF, round(style.size * DOTS_PER_POINT)))
    layout.setFormats(list(_formats(runs, style.size)))
    option = QTextOption(_ALIGNMENTS["right" if style.right_to_left else style.align] | Qt.AlignmentFlag.AlignAbsolute)
    option.setTextDirection(Qt.LayoutDirection.RightToLeft if style.right_to_left else Qt.LayoutDirection.LeftToRight)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        indent = style.indent + style.hanging * bool(line.lineNumber())
        line.setLineWidth((width - indent) * DOTS_PER_POINT)
        # The baseline is fixed, so that a letter from a taller font does not push its line down.
        line.setPosition(QPointF(indent * DOTS_PER_POINT, 0.95 * style.size * DOTS_PER_POINT - line.ascent()))
    layout.endLayout()

    def paint(number: int, painter: QPainter) -> None:
        layout.lineAt(number).draw(painter, QPointF())

    count = layout.lineCount()
    # Neither the first line nor the last is left alone on a page.
    lines = [
        Strip(_LEADING * style.size, partial(paint, at), count > 1 and at in (0, count - 2)) for at in range(count)
    ]
    return [Strip(style.before, keep=True), *lines, Strip(style.after)]


def _formats(runs: Sequence[tuple[str, str]], size: float) -> Iterator[QTextLayout.FormatRange]:
    start = 0
    for text, look in runs:
        length = len(text.encode("utf-16-le")) // 2
        if look:
            families, points = (fonts.MONO, size * _CODE_SCALE) if look == "code" else (fonts.SERIF, size)
            styled, span = QTextCharFormat(), QTextLayout.FormatRange()
            styled.setFont(
                fonts.font(families, round(points * DOTS_PER_POINT), bold=look == "bold", italic=look == "italic")
            )
            span.start, span.length, span.format = start, length, styled
            yield span
        start += length


def rule(width: float, weight: float, colour: str = "black") -> Strip:
    box = QRectF(0, 0, width * DOTS_PER_POINT, weight * DOTS_PER_POINT)
    return Strip(weight, lambda painter: painter.fillRect(box, QColor(colour)))


def picture(artwork: Artwork, width: float, height: float) -> Strip:
    return Strip(height, lambda painter: artwork.paint(painter, width * DOTS_PER_POINT, height * DOTS_PER_POINT))


def side_by_side(columns: Sequence[tuple[float, Sequence[Strip]]]) -> list[Strip]:
    """Returns a row of columns, each given with its left edge. Only a tall row can break across pages."""

    def joined(parts: Sequence[Sequence[Strip]]) -> Strip:
        def paint(painter: QPainter) -> None:
            for (left, _), strips in zip(columns, parts, strict=True):
                paint_strips(painter, strips, left, 0)

        return Strip(max(map(height_of, parts)), paint)

    whole = joined([strips for _, strips in columns])
    if whole.height <= _TALLEST_UNBROKEN_ROW:
        return [whole]
    slices = (fill_pages(strips, _TALLEST_UNBROKEN_ROW / 3) for _, strips in columns)
    return [joined(parts) for parts in zip_longest(*slices, fillvalue=())]


def height_of(strips: Iterable[Strip]) -> float:
    return sum(strip.height for strip in strips)


def paint_strips(painter: QPainter, strips: Iterable[Strip], left: float, top: float) -> None:
    for strip in strips:
        if strip.paint:
            painter.save()
            painter.translate(left * DOTS_PER_POINT, top * DOTS_PER_POINT)
            strip.paint(painter)
            painter.restore()
        top += strip.height


def fill_pages(strips: Iterable[Strip], height: float) -> list[list[Strip]]:
    """Returns the strips of each page. Those that are kept together part only if no page could hold them."""
    pages: list[list[Strip]] = [[]]
    used = 0.0
    for group in _groups(strips):
        for part in [group] if height_of(group) <= height else [[strip] for strip in group]:
            inked = [at for at, strip in enumerate(part) if strip.paint]
            if used and inked and used + height_of(part[: inked[-1] + 1]) > height:
                part, used = [*part[inked[0]].header, *part[inked[0] :]], 0
                pages.append([])
            pages[-1] += part
            used += height_of(part)
    return pages


def _groups(strips: Iterable[Strip]) -> Iterator[list[Strip]]:
    group: list[Strip] = []
    for strip in strips:
        group.append(strip)
        if not strip.keep:
            yield group
            group = []
    yield group
