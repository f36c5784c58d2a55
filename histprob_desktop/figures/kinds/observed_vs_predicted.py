"""Charts measured values over what the model expects of them.

The option "observation" is the measurement's id. The target is the column or formula along which the rows are laid out.
"""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.analysis.evidence.fit_check import FitCheck, check_fit, observation_index
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Band, Bars, Chart, Curve, Layer, Points, Scale, Whiskers
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.result_text import axis_label
from histprob_desktop.figures.view_range_and_bins import bin_edges, thinned
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_BAND_ROWS = 120
_MOST_WHISKERS = 150
_MOST_POINTS = 5000
_MEAN_FIRST = ("poisson(", "negative_binomial(")


@dataclass(frozen=True)
class FitOptions:
    """Holds the options of the figure."""

    observation: str = ""


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    return checked_chart(figure, document, simulator, control)[0]


def checked_chart(
    figure: Figure, document: Document, simulator: "Simulator", control: TaskContext
) -> tuple[Chart, FitCheck]:
    index = observation_index(document, read_options(figure, FitOptions).observation)
    check = check_fit(document, index, next(iter(figure.targets), None), simulator, control)
    return _chart(check, document.observations[index].formula), check


def _chart(check: FitCheck, formula: str) -> Chart:
    """Returns a band if the expected value follows the x axis alone, and otherwise an interval for each row."""
    predictive = check.predictive
    if not check.against and len(predictive.rows) > 1 and predictive.varies_only_with():
        return _histogram(check)
    levels, level = [(1 - check.interval) / 2, 0.5, (1 + check.interval) / 2], level_text(check.interval)
    x, y = np.median(check.x, axis=1), np.median(predictive.observed, axis=1)
    rows = predictive.rows[np.isfinite(x[predictive.rows])]
    rows = rows[np.argsort(x[rows], kind="stable")]
    layers: list[Layer] = []
    if check.against and rows.size and x[rows[0]] < x[rows[-1]] and predictive.varies_only_with(check.against):
        predictive.hold(check.against, x)
        shown = rows[np.unique(np.searchsorted(x[rows], np.linspace(x[rows[0]], x[rows[-1]], _BAND_ROWS)))]
        low, _, high = np.quantile(predictive.replicates(shown), levels, axis=1)
        inner = np.quantile(predictive.centres(shown, formula.lstrip().startswith(_MEAN_FIRST)), levels, axis=1)
        layers += [
            Band(x[shown], low, high, opacity=0.14, name=f"{level} range of a new case"),
            Band(x[shown], inner[0], inner[2], opacity=0.32, name=f"{level} interval of the trend"),
            Curve(x[shown], inner[1], 2.2),
        ]
        rows = thinned(rows, _MOST_POINTS)
    else:
        rows = shown = thinned(rows, _MOST_WHISKERS)
        low, _, high = np.quantile(predictive.replicates(shown), levels, axis=1)
        name = f"{level} expected range"
        layers.append(Whiskers(x[shown], low, high, horizontal=False, width=3, opacity=0.45, name=name))
    spans = np.quantile(check.x[rows], levels[::2], axis=1)
    if check.x.shape[1] > 1 and len(rows) <= _MOST_WHISKERS:
        layers.append(Whiskers(y[rows], spans[0], spans[1], width=1, ink="muted", opacity=0.6))
    outside, size = np.isin(rows, check.outside), 6.0 if len(rows) <= 300 else 3.0
    layers.append(Points(x[rows[~outside]], y[rows[~outside]], size, ink="text", opacity=0.75, name="Measured"))
    if outside.any():
        layers.append(Points(x[rows[outside]], y[rows[outside]], size + 1.5, ink=1, name="Outside the range"))
    left_out = len(predictive.rows) - len(rows)
    return Chart(
        _x_scale(check, spans),
        replace(_scale(np.concatenate([y[rows], low, high]), check.title, check.unit), grid=True),
        layers,
        note=f"{len(rows):,} of the {len(predictive.rows):,} rows are shown." * bool(left_out),
        description=check.text,
    )


def _scale(values: Floats, title: str, unit: str) -> Scale:
    log = bool(values.size and unit != "year" and 0 < 50 * values.min() < values.max())
    return Scale.around(values, label=axis_label(column_words(title), unit), unit=unit, log=log)


def column_words(formula: str) -> str:
    """Returns "sale price" for `accounts.sale_price` or `dated(accounts.sale_price)`, and any other text as it is."""
    found = re.fullmatch(r"(dated\()?[^\W\d]\w*\.(\w+)(?(1)\))", formula)
    return found[2].replace("_", " ").strip() if found else formula


def _x_scale(check: FitCheck, values: Floats) -> Scale:
    axes = check.predictive.axes
    if not check.against:
        if len(axes) == 1 and axes[0].keyed and len(axes[0]) <= 12:
            return Scale(0.4, len(axes[0]) + 0.6, ticks=list(enumerate(axes[0].labels, 1)))
        label = f"Row of {' and '.join(axis.name for axis in axes)}" * bool(axes)
        return replace(Scale.around(values, label=label), whole=True, hidden=not axes)
    if check.against.startswith("dated(") or (axes[0].calendar and check.against == axes[0].name):
        return Scale.around(values, unit="year")
    target = check.predictive.plan.target(check.against)
    return _scale(values.ravel(), target.label or check.against, target.unit)


def _histogram(check: FitCheck) -> Chart:
    predictive = check.predictive
    y, replicates = np.median(predictive.observed[predictive.rows], axis=1), predictive.replicates(predictive.rows[:1])
    x = _scale(np.append(y, np.quantile(replicates, [0.005, 0.995])), check.title, check.unit)
    whole = bool((replicates % 1 == 0).all())
    bars = int(np.clip(2 * len(y) ** 0.5, 8, 40))
    edges = bin_edges(x.low, x.high, log=x.kind == "log", whole=whole, bars=30 if whole else bars)
    seen = np.histogram(y, edges)[0]
    expected = len(y) * np.diff([predictive.cdf(edge, predictive.rows[:1])[0] for edge in edges])
    middles = x.value((x.share(edges[:-1]) + x.share(edges[1:])) / 2)
    layers = [
        Bars(edges[:-1], edges[1:], seen, ink="muted", opacity=0.45, name="Measured"),
        Curve(middles, expected, 2.2, name="Expected of new cases"),
    ]
    x = replace(x, low=float(edges[0]), high=float(edges[-1]), whole=whole)
    return Chart(
        x, Scale(0, 1.08 * max(seen.max(), expected.max()), "Rows", whole=True), layers, description=check.text
    )
