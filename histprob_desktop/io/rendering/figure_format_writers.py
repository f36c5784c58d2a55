"""Writes artwork in each format of figure file."""

from html import escape
from math import ceil, isqrt

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator

from histprob_desktop.figures.primitives import TextLine
from histprob_desktop.io.rendering.eps import eps_bytes
from histprob_desktop.io.rendering.pdf import DOTS_PER_CM, pdf_bytes
from histprob_desktop.io.rendering.printed_chart import Artwork
from histprob_desktop.language.bidi_text_isolation import left_to_right
from histprob_desktop.language.number_formatting import printable

_LZW = 1
_SAMPLED_DPI, _MOST_SAMPLES = 600, 30_000_000
_ANCHORS = ("start", "middle", "end")


def artwork_bytes(artwork: Artwork, format: str, dpi: int) -> bytes:
    match format:
        case "svg":
            return svg_bytes(artwork)
        case "eps":
            return eps_bytes(artwork)
        case "pdf":
            width, height = (side * DOTS_PER_CM for side in artwork.size_cm)
            about = {"Title": artwork.title, "Subject": artwork.description}
            return pdf_bytes([lambda painter: artwork.paint(painter, width, height)], artwork.size_cm, about)
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png" if format == "png" else b"tiff")
    # For PNG this is a percentage, and higher ones take twice as long for little gain.
    writer.setCompression(35 if format == "png" else _LZW)
    for key, text in (("Software", "HistProb"), ("Title", artwork.title), ("Description", artwork.description)):
        if text:
            writer.setText(key, text)
    if not writer.write(image_of(artwork, dpi)):
        raise RuntimeError(writer.errorString())
    return bytes(buffer.data().data())


def image_of(artwork: Artwork, dpi: float) -> QImage:
    """Returns the artwork in pixels, on white."""
    width, height = (max(1, round(side / 2.54 * dpi)) for side in artwork.size_cm)
    # Qt's antialiasing takes time that grows as the square of the lines that cross a row, so it is done by sampling.
    samples = max(1, min(ceil(_SAMPLED_DPI / dpi), isqrt(_MOST_SAMPLES // (width * height))))
    image = QImage(samples * width, samples * height, QImage.Format.Format_RGB32)
    if image.isNull():
        raise MemoryError
    image.fill("white")
    with QPainter(image) as painter:
        artwork.paint(painter, image.width(), image.height())
    image = image.scaled(width, height, mode=Qt.TransformationMode.SmoothTransformation)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image


def svg_bytes(artwork: Artwork, *, outlines: bool = False) -> bytes:
    """Returns an SVG file. Its text stays editable, unless it is turned to `outlines`, which need no fonts."""
    buffer, page = QBuffer(), QRectF(0, 0, *artwork.size)
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    device.setOutputDevice(buffer)
    device.setResolution(2540)
    device.setSize(QSize(*(round(1000 * side) for side in artwork.size_cm)))
    device.setViewBox(page)
    device.setTitle(artwork.title)
    device.setDescription(artwork.description)
    texts = []
    with QPainter(device) as painter:
        painter.fillRect(page, "white")
        for shape in artwork.drawing.shapes:
            if isinstance(shape, TextLine) and not outlines:
                # Qt would cut the line wherever its script changes.
                texts.append(_text_element(shape))
            else:
                painter.save()
                artwork.paint_paths(painter, shape)
                painter.restore()
    families = escape("".join(f"'{printable(name)}', " for name in artwork.families))
    ending = f'<g font-family="{families}sans-serif">\n{"".join(texts)}</g>\n</svg>'
    return bytes(buffer.data().data()).rpartition(b"</svg>")[0] + ending.encode()


def _text_element(line: TextLine) -> str:
    x, y = line.baseline
    look = f'font-size="{line.size:.2f}" fill="{line.colour}" text-anchor="{_ANCHORS[round(2 * line.align)]}"'
    look += ' font-weight="bold"' * line.bold + f' transform="rotate(-90 {x:.2f} {y:.2f})"' * line.upright
    return f'<text x="{x:.2f}" y="{y:.2f}" {look}>{escape(left_to_right(printable(line.text)), quote=False)}</text>\n'
