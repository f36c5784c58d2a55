"""Builds a chart of several rows or groups along an axis, overlaid or stacked."""

from dataclasses import replace
from typing import Any

import numpy as np

from histprob_desktop.engine.result_types import Floats, Result
from histprob_desktop.figures import result_text, view_range_and_bins
from histprob_desktop.figures.chart_spec import Band, Bars, Chart, Curve, Layer, Scale
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import count_text, is_percent, is_year, level_text, list_text
from histprob_desktop.problems import UserError

MAX_SERIES = 7
"""As many as there are colours."""
_MAX_BANDS = 4
_MAX_TOLD = 3


def series_axis(result: Result, along: int) -> int | None:
    """Returns the axis whose rows can be drawn as series along the axis `along`, if there is one."""
    rows = [at for at, axis in enumerate(result.axes) if axis.positions is None]
    if result.axes[along].positions is None or not rows or is_year(result.unit):
        return None
    return next((at for at in rows if result.axes[at].groups), rows[0])


def allows_pyramid(result: Result, along: int) -> bool:
    return (axis := series_axis(result, along)) is not None and len(result.axes[axis]) == 2


def series_style(result: Result, options: ResultOptions) -> str:
    """Returns "overlaid", "stacked", "pyramid" or "single", or nothing for a result that has no series."""
    if (axis := series_axis(result, options.along)) is None:
        return ""
    if options.series == "pyramid" and not allows_pyramid(result, options.along):
        return "overlaid"
    return options.series or ("overlaid" if result.axes[axis].groups else "single")


class SeriesChart:
    """Draws each series' mean, since means add up. Of many series it draws the largest, and the one that is chosen."""

    def __init__(self, result: Result, interval: float, options: ResultOptions, stepped: bool) -> None:
        split, self._axis = series_axis(result, options.along), result.axes[options.along]
        assert split is not None and self._axis.positions is not None and self._axis.widths is not None
        self._result, self._interval, self._along, self._split = result, interval, options.along, split
        self._at, self._labels = options.slice_of(result), result.axes[split].labels
        self._stacked, self._unit = series_style(result, options) == "stacked", "%" if result.event else result.unit
        steps = np.column_stack([self._axis.positions, self._axis.positions + self._axis.widths]).ravel()
        self._x, self._repeats = (steps, 2) if stepped or self._stacked else (self._axis.positions, 1)
        self._means, self._varies = self._lines("mean"), bool((self._lines("least") < self._lines("greatest")).any())
        self._blank = np.isnan(self._lines("least")).any(axis=1)
        if np.isnan(self._means[~self._blank]).any():
            raise UserError("The tails are too long for there to be means. Show the series one at a time.")
        sizes, chosen = np.abs(self._means).sum(axis=1), self._at[split]
        self._ranked = [int(row) for row in np.argsort(-sizes, kind="stable") if sizes[row] > 0]
        room = MAX_SERIES - (self._stacked and len(self._ranked) > MAX_SERIES)
        # The first row counts as chosen only for want of a choice.
        extra = [chosen] if chosen and chosen in self._ranked[room:] else []
        self._shown = sorted(self._ranked[: room - len(extra)] + extra)
        self._rest = [row for row in self._ranked if row not in self._shown]

    def _index(self, row: Any, position: Any) -> tuple:
        return tuple({self._split: row, self._along: position}.get(axis, at) for axis, at in enumerate(self._at))

    def _lines(self, figure: str) -> Floats:
        """Returns a statistic as (series, positions)."""
        values = self._result.statistics[figure][self._index(slice(None), slice(None))]
        return values if self._split < self._along else values.T

    def chart(self) -> Chart:
        layers, values, note = self._stack() if self._stacked else self._overlay()
        if self._blank.any():
            note += f" Not shown: {count_text(int(self._blank.sum()), 'row')} with an empty cell."
        title = result_text.slice_title(self._result, self._at, self._along, self._split)
        least, greatest = values.min(initial=0), values.max(initial=0)
        y = view_range_and_bins.padded_scale(
            least, greatest, result_text.axis_label(title, self._unit), self._unit, False
        )
        top = min(y.high, 1) if is_percent(self._unit) and greatest <= 1 + 1e-9 else y.high
        return Chart(
            Scale.along(self._axis, self._x),
            replace(y, low=y.low if least < 0 else 0, high=top, grid=True),
            layers,
            note=note.strip(),
            description=f"{title}: {self._peaks()}.",
        )

    def _stack(self) -> tuple[list[Layer], Floats, str]:
        """Returns the layers, the values that the scale must hold, and a note."""
        if (self._means < 0).any():
            raise UserError("Values below 0 cannot be stacked. Show them overlaid.")
        parts = [(self._labels[row], self._means[row]) for row in self._shown]
        if self._rest:
            parts.append((f"{len(self._rest):,} others", self._means[self._rest].sum(axis=0)))
        layers: list[Layer] = []
        top = np.zeros(len(self._axis))
        for ink, (name, values) in enumerate(parts):
            layers.append(Bars(self._x[::2], self._x[1::2], top + values, top, ink=ink, opacity=0.85, name=name))
            top = top + values
        return layers, top, "The bars show means." * self._varies

    def _overlay(self) -> tuple[list[Layer], Floats, str]:
        shown, chosen, low, high = self._shown, self._at[self._split], self._lines("low"), self._lines("high")
        banded = shown if len(shown) <= _MAX_BANDS else [chosen if chosen in shown else self._ranked[0]]
        banded = [row for row in banded if (high[row] > low[row]).any() and not self._result.event]
        means, low, high = (each.repeat(self._repeats, axis=1) for each in (self._means, low, high))
        layers: list[Layer] = [Band(self._x, low[row], high[row], ink=shown.index(row), opacity=0.18) for row in banded]
        layers += [Curve(self._x, means[row], ink=ink, name=self._labels[row]) for ink, row in enumerate(shown)]
        note = ""
        if banded:
            whose = f" of {isolated(self._labels[banded[0]])}" * (len(shown) > _MAX_BANDS)
            note = f"Lines show means, and shading the {level_text(self._interval)} credible interval{whose}."
        if self._rest:
            note += f" Not shown: {len(self._rest):,} smaller series."
        return layers, np.concatenate([means[shown], low[banded], high[banded]]), note

    def _peaks(self) -> str:
        peaks: list[str] = []
        for row in self._ranked[:_MAX_TOLD]:
            peak = int(self._means[row].argmax())
            size = result_text.statistic_text(self._result.summary(*self._index(row, peak)), "mean", self._unit)
            lead = "at" if peaks else "peaks at" + " a mean of" * self._varies
            peaks.append(f"{isolated(self._labels[row])} {lead} {size} ({self._axis.place_text(peak)})")
        return list_text(peaks or ["all are 0"])
