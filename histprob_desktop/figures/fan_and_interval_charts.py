"""Builds a fan chart for a result over time, and an interval plot for one over the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import Dimension, Floats, Result
from histprob_desktop.figures import result_text, view_range_and_bins
from histprob_desktop.figures.chart_spec import Band, Bars, Chart, ColourRole, Curve, Layer, Points, Scale, Whiskers
from histprob_desktop.figures.multi_series_chart import SeriesChart, series_axis, series_style
from histprob_desktop.figures.pyramid import pyramid_chart
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.language.number_formatting import count_text, is_year, level_text
from histprob_desktop.problems import UserError

MAX_OVERVIEW_ROWS = 500
"""The rows that an overview shows. Of more, it shows an even selection."""
_SCENARIOS = 5


@dataclass(frozen=True, eq=False)
class ResultSlice:
    """Selects the part of a result that runs along one of its axes, and charts it."""

    result: Result
    interval: float
    options: ResultOptions

    @property
    def axis(self) -> Dimension:
        return self.result.axes[self.options.along]

    def index(self, position: Any) -> tuple:
        """Returns the index in the whole result of a position along the slice."""
        at = self.options.slice_of(self.result)
        return tuple(position if axis == self.options.along else other for axis, other in enumerate(at))

    def line(self, array: NDArray) -> NDArray:
        return array[self.index(slice(None))]

    def bands(self) -> list[tuple[str, Floats, Floats]]:
        """Returns the wider and the narrower interval: 95% and 80%, with the project's level in place of the nearer."""
        found = []
        for level in (self.interval, 0.8) if self.interval > 0.875 else (0.95, self.interval):
            low, high = map(self.line, view_range_and_bins.interval_at(self.result, level, self.interval))
            found.append((f"{level_text(level)} credible interval", low, high))
        return found

    def allows_log(self) -> bool:
        single = series_style(self.result, self.options) in ("", "single")
        return single and not self.result.event and len(self.axis) > 0 and not (self.bands()[0][1] <= 0).any()

    def uses_log(self) -> bool:
        """Returns whether the scale is logarithmic: by choice, or else because the tails are long."""
        if self.options.log is not None:
            return self.options.log
        if not self.allows_log() or is_year(self.result.unit):
            return False
        _, low, high = self.bands()[0]
        return view_range_and_bins.has_long_tail(low, self.line(self.result.statistics["median"]), high)

    def rows(self) -> NDArray[np.intp]:
        """Returns the rows of an interval plot, from the top down."""
        rows = self._stated_rows()
        if self.options.ranked:
            rows = rows[np.argsort(-self._centres()[rows], kind="stable")]
        return view_range_and_bins.thinned(rows, MAX_OVERVIEW_ROWS) if self.options.overview else rows

    def _stated_rows(self) -> NDArray[np.intp]:
        """Returns the positions that have a value, which those with an empty cell do not."""
        return np.flatnonzero(~np.isnan(self.line(self.result.statistics["least"])))

    def position_at(self, x: float, y: float) -> int:
        """Returns the position along the slice that a point of its chart belongs to."""
        if self.axis.positions is None:
            rows = self.rows()
            return int(rows[np.clip(round(y), 0, len(rows) - 1)])
        style = series_style(self.result, self.options)
        if self._is_stepped() or style in ("stacked", "pyramid"):
            passed = np.searchsorted(self.axis.positions, y if style == "pyramid" else x, side="right")
            return int(np.clip(passed - 1, 0, len(self.axis) - 1))
        return int(np.argmin(np.abs(self.axis.positions - x)))

    def index_at(self, x: float, y: float) -> tuple:
        """Returns the index in the whole result that a point of the chart belongs to."""
        index, split = self.index(self.position_at(x, y)), series_axis(self.result, self.options.along)
        if series_style(self.result, self.options) != "pyramid":
            return index
        return tuple(int(x > 0) if axis == split else at for axis, at in enumerate(index))

    def chart(self, before: Chart | None = None) -> Chart:
        """Returns the slice's chart. It keeps the scale of values of the chart `before` while that fits."""
        at = self.options.slice_of(self.result)
        if not all(map(len, self.result.axes)):
            raise UserError(f"“{self.result.name}” lies over a table that has no rows yet.")
        if series_style(self.result, self.options) == "pyramid":
            return pyramid_chart(self.result, self.interval, self.options)
        if series_style(self.result, self.options) in ("overlaid", "stacked"):
            split = any(axis.groups for axis in self.result.axes)
            return SeriesChart(self.result, self.interval, self.options, split or self._is_stepped()).chart()
        if not len(self._stated_rows()):
            raise UserError("This row has no value, because it has an empty cell. Choose another.")
        chart = self._interval_plot(before) if self.axis.positions is None else self._fan_chart(before)
        if self.axis.positions is not None and self._is_lorenz_curve():
            halfway = self.index(len(self.axis) // 2)
            return replace(chart, description=result_text.result_sentence(self.result, self.interval, halfway))
        return replace(
            chart, description=result_text.overview_sentence(self.result, self.interval, self.options.along, at)
        )

    def _centres(self) -> Floats:
        return self.line(self.result.statistics["mean" if self.result.event else "median"])

    def _is_constant(self) -> bool:
        return not (self.line(self.result.statistics["least"]) < self.line(self.result.statistics["greatest"])).any()

    def _is_stepped(self) -> bool:
        """Returns whether to draw steps, as for counts per period or a lone position."""
        axis = self.axis
        if axis.widths is None:
            return False
        counts = self.line(self.result.statistics["discrete"]).all() and not self._is_constant()
        return len(axis) == 1 or bool(axis.calendar and axis.widths[0] > 1 and counts)

    def _is_lorenz_curve(self) -> bool:
        """Returns whether it is a share that runs from exactly 0 to exactly 100%, as its axis does."""
        ends = [self.line(self.result.statistics[name])[[0, -1]] for name in ("least", "greatest")]
        assert self.axis.positions is not None
        return self.axis.unit == "%" and np.allclose([*ends, self.axis.positions[[0, -1]]], [0, 1], rtol=0, atol=1e-9)

    def _value_scale(self, before: Scale | None) -> Scale:
        result = self.result
        title = result_text.slice_title(result, self.options.slice_of(result), self.options.along)
        if result.event:
            return Scale(0, 1.02, f"Probability: {title}", unit="%", grid=True)
        _, low, high = self.bands()[0]
        least, greatest, unit = float(np.nanmin(low)), float(np.nanmax(high)), result.unit
        log = self.uses_log() and least > 0
        grounded = not log and not is_year(unit) and 0 <= least < 0.4 * greatest
        scale = view_range_and_bins.padded_scale(
            0 if grounded else least, greatest, result_text.axis_label(title, result.unit), unit, log, before
        )
        return replace(scale, low=0 if grounded else scale.low, grid=True)

    def _fan_chart(self, before: Chart | None) -> Chart:
        axis, repeats = self.axis, 1
        assert axis.positions is not None
        x = axis.positions
        if self._is_stepped():
            assert axis.widths is not None
            x, repeats = np.column_stack([x, x + axis.widths]).ravel(), 2
        layers: list[Layer] = []
        varies = not (self.result.event or self._is_constant())
        if self._is_lorenz_curve():
            layers.append(Curve([0, 1], [0, 1], 1.0, dashed=True, ink="muted", name="Equality"))
        if varies:
            for (name, low, high), opacity in zip(self.bands(), (0.17, 0.3), strict=True):
                layers.append(Band(x, low.repeat(repeats), high.repeat(repeats), opacity=opacity, name=name))
            if self.options.scenarios and repeats == 1:
                single = self.line(self.result.scenarios).T[:_SCENARIOS]
                # One curve, broken between scenarios, paints faster than five.
                paths = [np.append(path, np.nan) for path in single]
                across = np.tile(np.append(x, np.nan), len(paths))
                layers.append(
                    Curve(across, np.concatenate(paths), 0.8, ink="muted", opacity=0.6, name="Single scenarios")
                )
            if repeats == 2 and self.options.mean is not False:
                means = self.line(self.result.statistics["mean"]).repeat(2)
                layers.append(Curve(x, means, 1.2, dashed=True, ink="text", name="Mean"))
        layers.append(Curve(x, self._centres().repeat(repeats), 2.2, name="Median" * varies))
        return Chart(Scale.along(axis, x), self._value_scale(before.y if before else None), layers)

    def _interval_plot(self, before: Chart | None) -> Chart:
        rows = self.rows()
        places, centres = np.arange(len(rows)), self._centres()[rows]
        crowded = self.options.overview and len(rows) > 50
        layers: list[Layer] = []
        if self.result.event:
            layers.append(Bars(places - 0.35, places + 0.35, centres, horizontal=True, opacity=0.7))
        else:
            varies = not self._is_constant()
            widths = (0.8, 1.0) if crowded else (1.5, 5.0)
            for (name, low, high), width, opacity in zip(self.bands() * varies, widths, (0.55, 0.9), strict=False):
                layers.append(Whiskers(places, low[rows], high[rows], width=width, opacity=opacity, name=name))
            size = 2.5 if crowded else 9.0
            ink: ColourRole = "text" if crowded else 0
            layers.append(Points(centres, places, size, hollow=varies and not crowded, ink=ink, name="Median" * varies))
        y = Scale.rows(_ReorderedLabels(self.axis.labels, rows), "" if self.axis.keyed else f"Row of {self.axis.name}")
        stated = len(self._stated_rows())
        note = f"An even selection of {len(rows):,} of the {stated:,} rows. " * (len(rows) < stated)
        if stated < len(self.axis):
            note += f"Not shown: {count_text(len(self.axis) - stated, 'row')} with an empty cell."
        x = self._value_scale(before.x if before else None)
        return Chart(x, replace(y, room=0) if self.options.overview else y, layers, note=note.strip())


class _ReorderedLabels(Sequence[str]):
    """Looks labels up as they scroll into view, since a table may have 200,000."""

    def __init__(self, labels: Sequence[str], order: NDArray[np.intp]) -> None:
        self._labels, self._order = labels, order

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: Any) -> Any:
        return self._labels[self._order[index]]
