"""Builds the chart of a timeline: each date's distribution before and after, by phase, on one axis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from histprob_desktop.analysis.chronology_timeline import Timeline, TimelineEvent, bin_shares
from histprob_desktop.engine.result_types import Floats, Result
from histprob_desktop.figures import result_text
from histprob_desktop.figures.chart_spec import Band, Chart, ColourRole, Layer, PointLabel, Scale, Shade, Whiskers
from histprob_desktop.figures.view_range_and_bins import percentile
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import count_text, level_text, list_text

PAGE_ROWS = 45
"""The rows that a page can name."""
SCREEN_ROWS = 20
"""Those that a small screen can."""
_BINS = 70
_BASE, _HEIGHT = 0.3, 0.78
"""Where a row's curves stand, below its middle, and how high they reach."""
_MOST_NAMED = 3


def pages(found: Timeline) -> list[slice]:
    """Returns the rows of each page, in pages of equal length."""
    count = len(found.events)
    size = -(-count // -(-count // PAGE_ROWS))
    return [slice(start, start + size) for start in range(0, count, size)]


def printed_chart(found: Timeline) -> Chart:
    """Draws the whole timeline for a page, which cannot scroll."""
    chart = timeline_chart(found, overview=len(found.events) > PAGE_ROWS)
    return replace(chart, y=replace(chart.y, room=chart.y.room or 0.3))


def timeline_chart(found: Timeline, rows: slice = slice(None), *, overview: bool = False) -> Chart:
    """Draws `rows` on the axis of the whole timeline. An `overview` fits them all in, and names only the boundaries."""
    events, x = found.events[rows], Scale.around(_view(found.events), unit=found.unit, margin=0.02)
    layers: list[Layer] = []
    for phase, members in groupby(enumerate(events), lambda each: each[1].phase):
        places = [place for place, _ in members]
        if phase is not None:
            layers.append(Shade(places[0] - 0.5, places[-1] + 0.5, ink="muted", opacity=0.07))
    named, height = set[str](), _HEIGHT * (0.7 if len(events) < 10 else 1)
    bins = int(np.clip(1.1 * np.sqrt(found.run.effective or found.run.draws), 6, _BINS))
    boundary_scale = max(len(events) / 40 * overview, 1)
    for place, event in enumerate(events):
        for band in _bands(event, place, x, height * (boundary_scale if event.is_boundary else 1), bins):
            layers.append(replace(band, name="" if band.name in named else band.name))
            named.add(band.name)
    y = replace(Scale.rows([row_title(event) for event in events]), grid=False, room=1.45)
    if overview:
        marked = [*found.misfits[:1], *(e for e in events if e.is_boundary or e.outlier >= 0.5)]
        layers += (_label(event, at, x) for at, event in enumerate(events) if event in marked)
        y = replace(y, room=0, hidden=True, high=-1 - len(events) / 40)
    else:
        layers += _intervals(events, found.run.interval)
    note = f"{count_text(sum(not event.is_boundary for event in events), 'date')}, one to a line." * overview
    return Chart(replace(x, grid=True), y, layers, note=note, description=timeline_sentence(found))


def row_title(event: TimelineEvent) -> str:
    if event.outlier >= 0.5:
        return f"{event.label} (outlier: {outlier_text(event.outlier)})"
    return f"{event.label} (agreement {event.agreement:.0%})" if event.fits_badly else event.label


def outlier_text(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def event_sentence(event: TimelineEvent, level: float) -> str:
    """Describes one date, with its fit."""
    told = [f"{isolated(event.label)}: {level_text(level)} credible interval {interval_of(event, level)}"]
    if limits := result_text.possible_text(event.result, event.index):
        told.append(f"possible from {limits}")
    if event.agreement is not None:
        told.append(f"agreement {event.agreement:.0%}")
    if event.outlier:
        told.append(f"chance of being an outlier {outlier_text(event.outlier)}")
    return f"{'; '.join(told)}."


def timeline_sentence(found: Timeline) -> str:
    """Describes the first and the last date, and points out those that do not fit."""
    ends = dict.fromkeys(each(found.events, key=lambda event: event.median) for each in (min, max))
    told = (f"{isolated(event.label)}: {interval_of(event, found.run.interval)}" for event in ends)
    return f"{'; '.join(told)} ({level_text(found.run.interval)} credible intervals). {fit_sentence(found)}".strip()


def interval_of(event: TimelineEvent, level: float, own: bool = False) -> str:
    """Returns the credible interval of a date in the model, or of its `own` dating, in pieces if it has several."""
    result, unit = event.before if own and event.before else event.result, event.result.unit
    if pieces := result_text.separate_pieces(result, level, event.index):
        return result_text.pieces_text(pieces, unit)
    return result_text.interval_ends_text(result.summary(*event.index), unit)


def fit_sentence(found: Timeline) -> str:
    """Names the dates that agree poorly with their places, and those that are probably outliers."""
    told = []
    if misfits := found.misfits:
        verb = "does not fit its place" if len(misfits) == 1 else "do not fit their places"
        told.append(f"{_named(misfits)} {verb}: agreement below 60%. By chance, 1 sound date in 20 is that low.")
    if outliers := [event for event in found.events if event.outlier >= 0.5]:
        told.append(
            f"{_named(outliers)} {'is probably an outlier' if len(outliers) == 1 else 'are probably outliers'}."
        )
    return " ".join(told)


def _named(events: Sequence[TimelineEvent]) -> str:
    shown = len(events) if len(events) <= _MOST_NAMED + 1 else _MOST_NAMED
    more = [f"{len(events) - shown:,} others"] * (shown < len(events))
    return list_text([*(isolated(event.label) for event in events[:shown]), *more])


def _view(events: Sequence[TimelineEvent]) -> Floats:
    """Returns years that span the revised dates, and their own datings unless those reach far beyond."""
    after = np.array([_ends(e.result.percentiles[e.index], 0.025 if e.is_boundary else 0.005) for e in events])
    low, high = after.min(), after.max()
    years = [low, high]
    for event in events:
        if event.before and np.isfinite(own := _ends(event.before.percentiles[event.index], 0.005)).all():
            reach = (high - low) * (2 if event.fits_badly else 0.3)
            years += list(np.clip(own, low - reach, high + reach))
        if event.result.possible is not None:
            years += list(np.clip(event.result.possible[event.index], 1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low))
    return np.array(years)


def _ends(percentiles: Floats, tail: float) -> Floats:
    return np.array([percentile(percentiles, tail), percentile(percentiles, 1 - tail)])


def _bands(event: TimelineEvent, place: int, x: Scale, height: float, bins: int) -> Iterator[Band]:
    ink: ColourRole = "text" if event.is_boundary else "accent" if event.fits_badly else 0
    name = "Boundary of a phase" if event.is_boundary else "Fits badly" if event.fits_badly else "Date in the model"
    shapes: list[tuple[Result, ColourRole, float, str]] = []
    if event.before:
        shapes.append((event.before, "muted", 0.3, "Its own dating"))
    for result, colour, opacity, legend in (*shapes, (event.result, ink, 0.6 if event.is_boundary else 0.75, name)):
        if outline := _outline(result.percentiles[event.index], x, bins if result is event.result else _BINS):
            base = place + _BASE
            yield Band(outline[0], base, base - height * outline[1], ink=colour, opacity=opacity, name=legend)


def _outline(percentiles: Floats, x: Scale, bins: int) -> tuple[Floats, Floats] | None:
    """Returns years and a density that peaks at 1. A date that is certain gets a narrow stroke."""
    low, high, stroke = max(percentiles[0], x.low), min(percentiles[-1], x.high), (x.high - x.low) / 500
    if not low <= high:
        return None
    if high - low < 2 * stroke:
        return np.repeat([low - stroke, high + stroke], 2), np.array([0.0, 1, 1, 0])
    # Whole years would alias with narrower bins.
    edges = np.linspace(low, high, int(np.clip((high - low) / 2, 3, bins)) + 1)
    shares = np.convolve(np.pad(bin_shares(percentiles, edges), 1, "edge"), [1, 2, 1], "valid")
    years = np.concatenate([[low, low], (edges[1:] + edges[:-1]) / 2, [high, high]])
    return years, np.pad(np.pad(shares / max(shares.max(), 1e-9), 1, "edge"), 1)


def _intervals(events: Sequence[TimelineEvent], level: float) -> list[Layer]:
    places = np.arange(len(events)) + _BASE + 0.06
    spans = []
    for place, event in zip(places, events, strict=True):
        pieces = [piece[:2] for piece in result_text.separate_pieces(event.result, level, event.index)]
        whole = result_text.interval_ends(event.result.summary(*event.index))
        spans += [(place, *ends) for ends in pieces or [whole]]
    layers: list[Layer] = [Whiskers(*np.transpose(spans), ink="text", name=f"{level_text(level)} interval")]
    unknown = np.full(2, np.nan)
    limits = np.array([unknown if e.result.possible is None else e.result.possible[e.index] for e in events])
    if np.isfinite(limits).any():
        layers.insert(
            0, Whiskers(places, limits[:, 0], limits[:, 1], width=0.7, caps=True, ink="muted", name="Possible at all")
        )
    return layers


def _label(event: TimelineEvent, place: int, x: Scale) -> PointLabel:
    """Names a boundary at the edge of the plot, and a date on the side away from its own dating."""
    if event.is_boundary:
        left = x.share(event.median) > 0.5
        return PointLabel(x.low if left else x.high, place, event.label, "right" if left else "left", ink="text")
    low, high = _ends(event.result.percentiles[event.index], 0.01) + np.array([-1, 1]) * (x.high - x.low) / 100
    right = bool(event.before and event.before.statistics["median"][event.index] < event.median)
    return PointLabel(high if right else low, place, event.label, "right" if right else "left", ink="accent")
