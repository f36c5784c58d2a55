"""Lays a chart out at its printed size, and paints it."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.layout import lay_out_chart
from histprob_desktop.figures.palette import GREY, LIGHT
from histprob_desktop.figures.primitives import Drawing, FontMetrics, Primitive, TextLine
from histprob_desktop.io.rendering import fonts
from histprob_desktop.io.rendering.vector_paths import styled_paths, text_transform
from histprob_desktop.language.number_formatting import printable

UNITS_PER_POINT = 1.5
"""Primitives are sized for a screen. At this scale their lines have a weight that suits print."""
UNITS_PER_CM = UNITS_PER_POINT * 72 / 2.54


@dataclass(frozen=True)
class Artwork:
    """Holds a drawing with its printed size, its fonts, and the words that describe its file."""

    drawing: Drawing
    size_cm: tuple[float, float]
    families: tuple[str, ...] = fonts.SANS
    title: str = ""
    description: str = ""

    @property
    def size(self) -> tuple[float, float]:
        """Returns the width and height in the drawing's own units."""
        return self.size_cm[0] * UNITS_PER_CM, self.size_cm[1] * UNITS_PER_CM

    def paint(self, painter: QPainter, width: float, height: float) -> None:
        """Paints the artwork, scaled to `width` by `height`."""
        painter.save()
        painter.scale(width / self.size[0], height / self.size[1])
        for shape in self.drawing.shapes:
            painter.save()
            if isinstance(shape, TextLine):
                self._paint_text(painter, shape)
            else:
                self.paint_paths(painter, shape)
            painter.restore()
        painter.restore()

    def paint_paths(self, painter: QPainter, shape: Primitive) -> None:
        for each in styled_paths(shape, self.drawing.plot, self.families):
            for at, clip in enumerate(each.clips):
                painter.setClipPath(clip, Qt.ClipOperation.IntersectClip if at else Qt.ClipOperation.ReplaceClip)
            if each.width:
                pen = QPen(each.colour, each.width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
                if each.dashes:
                    pen.setDashPattern(list(each.dashes))
                painter.strokePath(each.path, pen)
            else:
                painter.fillPath(each.path, each.colour)

    def _paint_text(self, painter: QPainter, line: TextLine) -> None:
        painter.setTransform(text_transform(line), combine=True)
        painter.setFont(fonts.font(self.families, bold=line.bold))
        painter.setPen(QColor(line.colour))
        painter.drawText(QPointF(), fonts.figure_line(line.text))


def font_metrics(points: float, families: tuple[str, ...] = fonts.SANS) -> FontMetrics:
    size = points * UNITS_PER_POINT
    return FontMetrics(size, lambda text, bold: size * fonts.width_in_ems(text, families, bold))


def chart_artwork(chart: Chart, figure: Figure) -> Artwork:
    """Returns `chart` laid out with the size, the font and the colours that `figure` states."""
    families = (figure.font, *fonts.SANS) if figure.font else fonts.SANS
    font = font_metrics(figure.font_size or float(np.interp(figure.width_cm, [5, 12], [7, 9])), families)
    width, height = figure.width_cm * UNITS_PER_CM, figure.height_cm * UNITS_PER_CM
    drawing = lay_out_chart(chart, width, height, font, GREY if figure.greyscale else LIGHT, interactive=False)
    title, description = printable(chart.title or figure.name), printable(figure.caption or chart.description)
    return Artwork(drawing, (figure.width_cm, figure.height_cm), families, title, description)
