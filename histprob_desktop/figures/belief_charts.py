"""Builds charts of beliefs from their distributions, alone or overlaid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement
from histprob_desktop.analysis.elicitation.formula_distribution import (
    DistributionLike,
    SampledDistribution,
    prior_distribution,
    quantiles,
)
from histprob_desktop.analysis.elicitation.pooling import normalised_weights, pool_members
from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.document.model import Document
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Bars, Chart, Curve, Layer, Scale
from histprob_desktop.language.number_formatting import probability_text
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_POINTS = 360
_MOST_BARS = 40
_LEVELS = np.linspace(0.0005, 0.9995, 1000)


@dataclass(frozen=True)
class BeliefTrace:
    """Holds one distribution to draw, with its name in the legend."""

    distribution: DistributionLike
    name: str = ""
    share: float = 1.0
    """Its weight in a pool, which scales it to lie under the pooled curve."""


def pool_member_traces(
    pool: Statement, document: Document, simulator: "Simulator", control: TaskContext
) -> list[BeliefTrace]:
    """Returns a trace for each member of a pooled belief, scaled by its weight."""
    members = pool_members(pool)
    parts = normalised_weights(members)
    traces = []
    for index, member in enumerate(members):
        name = member.name or (member.belief if len(member.belief) <= 24 else f"Option {index + 1}")
        name += f" ({probability_text(parts[index], error=0.01)})" if parts else ""
        distribution = prior_distribution(member.belief, document, simulator, control)
        traces.append(BeliefTrace(distribution, name, parts[index] if parts else 1 / len(members)))
    return traces


def belief_axis(
    traces: Sequence[BeliefTrace], also: Sequence[float] = (), *, unit: str = "", label: str = "", margin: float = 0.06
) -> Scale:
    """Returns an axis that holds the bulk of each curve and `also`: logarithmic if they span orders of magnitude."""
    ends = np.array([quantiles(trace.distribution, 0.002, 0.05, 0.5, 0.95, 0.998) for trace in traces])
    least, low, median, high, greatest = ends.T
    first = traces[0].distribution
    log = bool(least.min() > 0 and min(also, default=1) > 0 and (high / median).max() > 6)
    log = log and not any(trace.distribution.discrete for trace in traces)
    if not log:
        least, greatest = np.maximum(least, low - (high - low)), np.minimum(greatest, high + (high - low))
    if first.discrete and (values := _support(first)).size <= _MOST_BARS:
        step = np.diff(values).min() if values.size > 1 else abs(values[0]) / 10 or 1
        scale = Scale.around(values[[0, -1]] + [-step / 2, step / 2], least, greatest, also, margin=margin)
        ticks = [(0.0, "No"), (1.0, "Yes")] if isinstance(first, Distribution) and first.event else []
        return replace(scale, label=label, unit=unit, ticks=ticks, whole=bool((values % 1 == 0).all()))
    label = ", ".join(filter(None, (label, "logarithmic scale" * log)))
    return Scale.around(least, greatest, also, label=label, unit=unit, log=log, margin=margin)


def density_curve(distribution: DistributionLike, x: Scale) -> tuple[Floats, Floats]:
    """Returns positions along `x`, and the probability per length of axis at each."""
    edges = np.linspace(0, 1, _POINTS + 1)
    values = x.value(edges)
    below = distribution.cdf(values)
    if distribution.discrete:
        # Steps too many to draw as bars: join their corners.
        corners = _support(distribution)
        below = np.interp(values, corners, distribution.cdf(corners), left=0)
    density = np.diff(below) * _POINTS
    if isinstance(distribution, SampledDistribution):
        kernel = np.exp(-(np.arange(-12, 13) ** 2) / 32)
        density = np.convolve(density, kernel / kernel.sum(), "same")
    return x.value((edges[:-1] + edges[1:]) / 2), density


def belief_chart(traces: Sequence[BeliefTrace], x: Scale, extra: Sequence[Layer] = (), headroom: float = 1.08) -> Chart:
    """Returns a chart of `traces`, of which the first is filled."""
    layers: list[Layer] = []
    tallest = 0.0
    bars = traces[0].distribution.discrete and _support(traces[0].distribution).size <= _MOST_BARS
    for ink, trace in enumerate(traces):
        distribution = trace.distribution
        values = _support(distribution) if distribution.discrete else None
        if values is not None and values.size <= _MOST_BARS:
            mass = trace.share * (distribution.cdf(values) - distribution.cdf(np.nextafter(values, -np.inf)))
            width = 0.4 * min(np.diff(values).min(initial=np.inf), (x.high - x.low) / (8 if bars else 60))
            height = mass if bars else mass * (x.high - x.low) / (2 * width)
            layers.append(Bars(values - width, values + width, height, ink=ink, name=trace.name, opacity=0.6))
            tallest = max(tallest, height.max() if bars else 0)
            continue
        places, density = density_curve(trace.distribution, x)
        density = trace.share * density
        fill, width = (0.16, 2.0) if ink == 0 else (0.0, 1.5)
        layers.append(Curve(places, density, ink=ink, name=trace.name, fill=fill, width=width))
        # A spike, such as a single value in a pool, must not flatten the rest.
        tallest = max(tallest, min(density.max(), 1.5 * np.sort(density)[-4]) or density.max())
    return Chart(x, Scale(0, headroom * tallest or 1, hidden=True), [*layers, *extra])


def _support(distribution: DistributionLike) -> Floats:
    return np.unique(distribution.quantile(_LEVELS))
