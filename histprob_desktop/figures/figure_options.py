"""Reads and validates a figure's options, and applies its labels and ranges to a chart."""

from dataclasses import replace
from math import isfinite
from typing import TypeVar

from msgspec import ValidationError, convert

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart, Scale
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

Options = TypeVar("Options")


def read_options(figure: Figure, kind: type[Options], **settled: object) -> Options:
    """Returns the options that are fields of `kind`, with its defaults for those that the figure leaves out."""
    try:
        return convert(figure.options | settled, kind, strict=False)
    except ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise option_error(place.rstrip("`"), cause.replace("`", "")) from None


def customised(chart: Chart, figure: Figure) -> Chart:
    """Returns `chart` with the user's own title, labels and ranges. A label that is only a space is removed."""
    return replace(
        chart,
        title=(figure.title or chart.title).strip(),
        x=replace(ranged(chart.x, figure.x_from, figure.x_to), label=(figure.x_label or chart.x.label).strip()),
        y=replace(ranged(chart.y, figure.y_from, figure.y_to), label=(figure.y_label or chart.y.label).strip()),
        note=chart.note * figure.notes,
    )


def has_range(scale: Scale) -> bool:
    """Returns whether the ends of `scale` are numbers that the user may choose."""
    return not (scale.categories or scale.hidden or scale.fixed)


def ranged(scale: Scale, start: str, end: str) -> Scale:
    """Returns `scale` with those of its ends that are typed."""
    if not (has_range(scale) and (start + end).strip()):
        return scale
    low, high = _axis_end(start, scale.low), _axis_end(end, scale.high)
    if scale.kind == "log" and min(low, high) <= 0:
        raise UserError("A log scale cannot reach 0. Give the axis ends above 0, or leave them empty.")
    if low == high or (low < high) != (scale.low < scale.high) or not isfinite(high - low):
        first, last = (number_text(value, scale.unit, spread=abs(scale.high - scale.low)) for value in (low, high))
        raise UserError(f"An axis cannot run from {first} to {last}. Change one of its ends, or leave them empty.")
    return replace(scale, low=low, high=high)


def _axis_end(text: str, default: float) -> float:
    value = read_number(text) if text.strip() else default
    if value is None:
        raise UserError(
            f"An axis cannot end at “{text}”. Type one number, such as 40M, 25% or 31 BCE, or leave it empty."
        )
    return value


def option_error(option: str, cause: str) -> UserError:
    """Returns the error for an option that cannot be used."""
    return UserError(
        f"The figure's option “{option}” cannot be used ({cause}). "
        "Correct it in the project file, or make the figure again."
    )
