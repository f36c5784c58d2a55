"""Saves charts as figure files. It needs no display."""

from pathlib import Path

from msgspec.structs import replace

from histprob_desktop.document.atomic_write import write_bytes
from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.problems import UserError

FORMATS = ("svg", "pdf", "eps", "png", "tif", "tiff")
PIXEL_FORMATS = ("png", "tif", "tiff")
FONT_SIZES = (4, 36)
SIZES_CM = (1.5, 100.0)
RESOLUTIONS = (30, 2400)
_MOST_PIXELS = 80_000_000
CM_PER_INCH = 2.54


def write_figure(chart: Chart, figure: Figure, path: str | Path) -> None:
    """Saves `chart` in the format that the suffix of `path` names."""
    write_bytes(path, figure_bytes(chart, figure, Path(path).suffix.removeprefix(".").lower()))


def figure_bytes(chart: Chart, figure: Figure, format: str) -> bytes:
    """Returns `chart` in one of `FORMATS`, at the size and in the font and colours that `figure` states."""
    if format not in FORMATS:
        raise UserError(
            "A figure is saved as SVG, PDF, EPS, PNG or TIFF: end the file's name with .svg, .pdf, .eps, .png or .tif."
        )
    check_figure(figure)
    width, height = pixels(figure)
    if format in PIXEL_FORMATS and width * height > _MOST_PIXELS:
        raise UserError(
            f"A picture of {width:,} × {height:,} pixels is too large. Lower the size or the resolution, or save it "
            "as PDF or SVG, which stay sharp at any size."
        )
    from histprob_desktop.io.rendering.figure_format_writers import artwork_bytes
    from histprob_desktop.io.rendering.printed_chart import chart_artwork

    return artwork_bytes(chart_artwork(chart, figure), format, figure.dpi)


def check_figure(figure: Figure) -> None:
    """Raises `UserError` if the figure's size, resolution or size of lettering is out of range."""
    for what, values, (least, most), unit in (
        ("width and height", (figure.width_cm, figure.height_cm), SIZES_CM, "cm"),
        ("resolution", (figure.dpi,), RESOLUTIONS, "dots per inch"),
        ("font size", (figure.font_size or FONT_SIZES[0],), FONT_SIZES, "points"),
    ):
        if not all(least <= value <= most for value in values):
            raise UserError(f"A figure's {what} must lie between {least:g} and {most:,g} {unit}.")


def pixels(figure: Figure) -> tuple[int, int]:
    return round(figure.width_cm / CM_PER_INCH * figure.dpi), round(figure.height_cm / CM_PER_INCH * figure.dpi)


def sized_for(chart: Chart, figure: Figure) -> Figure:
    """Returns `figure`, enlarged up to a page to suit the chart's rows or boxes if its size is the default."""
    default = Figure()
    if (figure.width_cm, figure.height_cm) != (default.width_cm, default.height_cm):
        return figure
    width, height = (abs(scale.high - scale.low) * scale.room * 0.42 for scale in (chart.x, chart.y))
    return replace(
        figure,
        width_cm=round(min(max(width, default.width_cm), 17.0), 1),
        height_cm=round(min(max(height + 3, 6.0), 22.0), 1) if height else default.height_cm,
    )
