"""Builds the chart of one quantity: a histogram, bars for the values of a discrete one, or a cumulative curve."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from histprob_desktop.document.model import Published
from histprob_desktop.engine.highest_density import Piece
from histprob_desktop.engine.result_types import Floats, Summary
from histprob_desktop.figures import result_text, view_range_and_bins
from histprob_desktop.figures.chart_spec import (
    Band,
    Bars,
    Chart,
    ColourRole,
    Curve,
    Layer,
    Mark,
    PointLabel,
    Points,
    Scale,
)
from histprob_desktop.figures.figure_options import ranged
from histprob_desktop.figures.published_estimates import estimate_markers, published_values
from histprob_desktop.figures.result_data import ResultData
from histprob_desktop.figures.result_options import MARKS, ResultOptions
from histprob_desktop.language.number_formatting import is_year, level_text, number_text, probability_text
from histprob_desktop.language.parser import read_number

THRESHOLD = "threshold"
_MOST_SEPARATE = 80
"""Values that lie closer together than this part of the view are binned, not given a bar each."""
_MOST_LABELLED = 14
_NEGLIGIBLE_TAIL = 0.0015
_PALE, _INNER, _FULL = 0.24, 0.45, 0.58
"""The interval is drawn over the pale bars, and the two together are full."""
_MARKS: dict[str, tuple[ColourRole, bool, str]] = {
    "mean": ("text", False, "The average over all scenarios: the best single estimate, unless it is unstable."),
    "median": ("text", True, "Half the scenarios lie below this value, and half above."),
    "mode": ("muted", False, "The peak of the distribution (its mode). It is a poor estimate where there is skew."),
    "point": ("muted", True, "The traditional estimate: the formula worked once, with each most likely value."),
}


def allows_log(summary: Summary) -> bool:
    """Returns whether the quantity can be shown on a logarithmic axis."""
    return min(summary.low, summary.shortest_low) > 0 and summary.least < summary.greatest


def settled_options(outcome: ResultData, options: ResultOptions) -> ResultOptions:
    """Returns `options` with the scale and the centre that suit the result, where they have not been chosen."""
    summary = outcome.result.summary()
    few = outcome.distinct is not None and len(outcome.distinct) <= _MOST_LABELLED
    long = not (few or is_year(outcome.result.unit)) and view_range_and_bins.has_long_tail(
        summary.low, summary.median, summary.high
    )
    by_median = result_text.prefers_median(summary)
    return replace(
        options,
        log=(long if options.log is None else options.log) and allows_log(summary),
        mean=not by_median if options.mean is None else options.mean,
        median=by_median if options.median is None else options.median,
    )


def threshold_words(unit: str) -> tuple[str, str]:
    """Returns the words for more and for less than a threshold."""
    return ("after", "before") if is_year(unit) else ("above", "below")


def chance_beyond(outcome: ResultData, threshold: float, below: bool) -> str:
    """Returns, as text, the probability of a value strictly above `threshold`, or strictly below it."""
    assert outcome.sample is not None
    share = float(outcome.sample.share_below(threshold)) if below else outcome.sample.share_above(threshold)
    return _share_text(outcome, share)


def histogram_chart(
    outcome: ResultData,
    options: ResultOptions,
    published: Sequence[Published] = (),
    before: Chart | None = None,
    view: tuple[str, str] = ("", ""),
) -> Chart:
    """Returns the chart of a result without axes, between any ends that are typed in `view`.

    It keeps the scales of the chart `before` while they fit.
    """
    result, summary, sample = outcome.result, outcome.result.summary(), outcome.sample
    assert sample is not None
    description = result_text.result_sentence(
        result, outcome.run.interval, shortest=options.shortest, pieces=options.pieces
    )
    if result.event:
        return _event_chart(outcome, description)
    published = published if options.published else ()
    if options.log is None and any((read_number(end) or 0) <= 0 for end in view if end.strip()):
        options = replace(options, log=False)
    options = settled_options(outcome, options)
    log = bool(options.log)
    pieces = result_text.separate_pieces(result, outcome.run.interval) if options.pieces else []
    ends = [(piece.low, piece.high) for piece in pieces] or [result_text.interval_ends(summary, options.shortest)]
    needed = ends[0][0], ends[-1][1]
    wanted = np.array([value for entry in published for value in published_values(entry)])
    low, high = view_range_and_bins.view_range(
        result.percentiles, (summary.least, summary.greatest), needed, wanted, log
    )
    if (log and outcome.distinct is None) or _is_uniform(outcome):
        # Bars that widen to the right peak elsewhere, and level ones nowhere, so a mark would puzzle.
        options = replace(options, mode=False)
    if any(view):
        chosen = ranged(Scale.around([low, high], log=log, margin=0.04), *view)
        low, high = chosen.low, chosen.high
    values, gap = (None, 0.0) if log else _separate_values(outcome, low, high)
    if values is not None:
        low, high = min(low, values[0] - gap / 2), max(high, values[-1] + gap / 2)
    label, unit = result_text.axis_label(result_text.title_of(result), result.unit), result.unit
    label += ", logarithmic scale" * log
    x = replace(
        view_range_and_bins.padded_scale(low, high, label, unit, log, before.x if before else None), whole=outcome.whole
    )
    if any(view):
        x = ranged(x, *view)
        values = values if values is None else values[(values >= x.low) & (values <= x.high)]
        values = values if values is None or values.size else None
    constant = summary.least == summary.greatest
    if values is not None and len(values) <= _MOST_LABELLED:
        x = replace(x, ticks=[(value, number_text(value, unit)) for value in values])

    name = "" if constant else _interval_name(outcome, options, pieces)
    if options.cumulative:
        layers = _cumulative_layers(outcome, x, ends, name, options)
        y = Scale(0, 1.04 if options.threshold is None else 1.17, "Chance of this value or less", unit="%", grid=True)
        shown = (x.low, x.high)
    else:
        if values is None:
            layers, top, shown = _histogram_layers(outcome, x, ends, name)
            layers += _piece_labels(pieces, layers[1:])
        else:
            layers, top, shown = _discrete_layers(outcome, values, gap, ends, name)
        if not (before and view_range_and_bins.scale_still_fits(before.y, 0, top * 1.08)):
            before = None
        label = "Share of scenarios" if values is None else "Probability"
        y = Scale(0, before.y.high if before else min(top * 1.2, 1.12), label, unit="%", grid=True)
    if not constant:
        layers += _marks(outcome, options)
    layers += estimate_markers(published, partial(sample.share_below, inclusive=True), result.unit)
    if options.threshold is not None and not constant:
        chance = chance_beyond(outcome, options.threshold, options.below)
        words = f"{chance} {threshold_words(result.unit)[options.below]} {number_text(options.threshold, unit)}"
        layers.append(Mark(options.threshold, words, key=THRESHOLD, ink="accent", tip="Drag to move the threshold"))
    return Chart(x, y, layers, note=_out_of_view_note(outcome, options, x, shown), description=description)


def _is_uniform(outcome: ResultData) -> bool:
    assert outcome.sample is not None
    if outcome.distinct is None:
        sizes = np.diff(outcome.sample.quantile(np.linspace(0, 1, 8)))
    else:
        sizes = np.diff(outcome.sample.share_below(outcome.distinct), append=1)
    return bool(sizes.max() <= 1.1 * sizes.min())


def _share_text(outcome: ResultData, share: float) -> str:
    share = round(share, 12)
    scenarios = outcome.run.effective or outcome.run.draws
    return probability_text(share, error=math.sqrt(max(share * (1 - share), 0) / scenarios))


def _piece_labels(pieces: Sequence[Piece], inner: Sequence[Layer]) -> list[Layer]:
    """Returns each piece's probability, to stand over its tallest bar."""
    labels: list[Layer] = []
    for piece, bars in zip(pieces, inner, strict=False):
        if isinstance(bars, Bars) and np.size(bars.value):
            start, end, height = np.array([bars.start, bars.end, bars.value])[:, np.argmax(bars.value)]
            labels.append(PointLabel((start + end) / 2, height, result_text.piece_share_text(piece), ink="text"))
    return labels


def _interval_name(outcome: ResultData, options: ResultOptions, pieces: Sequence[Piece]) -> str:
    if pieces:
        return f"{level_text(outcome.run.interval)} credible interval, in {len(pieces)} pieces"
    ends = result_text.interval_ends_text(outcome.result.summary(), outcome.result.unit, shortest=options.shortest)
    return f"{'Shortest ' * options.shortest}{level_text(outcome.run.interval)} credible interval: {ends}"


def _event_chart(outcome: ResultData, description: str) -> Chart:
    summary = outcome.result.summary()
    shares = (1 - summary.mean, summary.mean)
    layers: list[Layer] = [Bars(-0.3, 0.3, shares[0], opacity=_PALE), Bars(0.7, 1.3, shares[1], opacity=_FULL)]
    for place, share in enumerate(shares):
        layers.append(PointLabel(place, share, probability_text(share, error=summary.mean_error), ink="text"))
    x = Scale.columns(["False", "True"], result_text.title_of(outcome.result))
    return Chart(x, Scale(0, 1.08, "Probability", unit="%", grid=True), layers, description=description)


def _separate_values(outcome: ResultData, low: float, high: float) -> tuple[Floats | None, float]:
    """Returns the values of a discrete result that get a bar each and their spacing, or None if they need bins."""
    values = outcome.distinct
    if values is None:
        return None, 0.0
    if len(values) == 1:
        return values, abs(values[0]) * 0.5 or 1.0
    if len(values) > _MOST_LABELLED or np.ptp(values) > _MOST_SEPARATE * np.diff(values).min():
        values = values[np.searchsorted(values, low) : np.searchsorted(values, high, side="right")]
    if not 2 <= len(values) <= _MOST_SEPARATE:
        return None, 0.0
    gap = float(np.diff(values).min())
    return (values, gap) if high - low <= _MOST_SEPARATE * gap else (None, 0.0)


def _discrete_layers(
    outcome: ResultData, values: Floats, gap: float, ends: Sequence[view_range_and_bins.Range], name: str
) -> tuple[list[Layer], float, view_range_and_bins.Range]:
    assert outcome.sample is not None
    shares = outcome.sample.share_below(values, inclusive=True) - outcome.sample.share_below(values)
    half = gap * (0.06 if len(values) == 1 else 0.22 if len(values) < 4 else 0.38)
    inside = np.any([(values >= low) & (values <= high) for low, high in ends], axis=0)
    layers: list[Layer] = [
        Bars(values - half, values + half, shares, opacity=_PALE),
        Bars(values[inside] - half, values[inside] + half, shares[inside], opacity=_INNER, name=name),
    ]
    if len(values) <= _MOST_LABELLED:
        for value, share in zip(values, shares, strict=True):
            if share >= 0.001 or len(values) <= 6:
                layers.append(PointLabel(value, share, _share_text(outcome, share), ink="text"))
    return layers, float(shares.max()), (values[0], values[-1])


def _histogram_layers(
    outcome: ResultData, x: Scale, ends: Sequence[view_range_and_bins.Range], name: str
) -> tuple[list[Layer], float, view_range_and_bins.Range]:
    assert outcome.sample is not None
    # With few scenarios, narrow bars would show only noise. A first picture keeps the bars of the one to come.
    count = outcome.run.effective or outcome.run.draws
    bars = {"bars": int(np.clip(1.5 * math.sqrt(count), 12, 72))} if outcome.run.complete else {}
    edges = view_range_and_bins.bin_edges(x.low, x.high, log=x.kind == "log", whole=outcome.whole, **bars)
    shares = outcome.sample.histogram(edges)
    greatest = outcome.result.summary().greatest
    if (last := np.searchsorted(edges, greatest)) < len(shares) and last > 0 and edges[last] == greatest:
        # A value that many scenarios share, such as a cap of 100%, must not stand beyond itself.
        shares[last - 1], shares[last] = shares[last - 1] + shares[last], 0
    start, end = edges[:-1], edges[1:]
    layers: list[Layer] = [Bars(start, end, shares, opacity=_PALE)]
    for low, high in np.add(ends, [-0.5, 0.5] if outcome.whole and x.kind == "linear" else 0):
        if low == high and len(ends) > 1:
            # A piece that is one value shades the bar that holds it.
            low, high = edges.take(np.searchsorted(edges, low, "right") + np.array([-1, 0]), mode="clip")
        inside = (end >= low) & (start <= high)
        starts, stops = np.maximum(start[inside], low), np.minimum(end[inside], high)
        layers.append(Bars(starts, stops, shares[inside] * (stops > starts), opacity=_INNER, name=name))
        name = ""
    return layers, float(shares.max()) or 1.0, (x.low, x.high)


def _cumulative_layers(
    outcome: ResultData, x: Scale, ends: Sequence[view_range_and_bins.Range], name: str, options: ResultOptions
) -> list[Layer]:
    assert outcome.sample is not None
    at_most = partial(outcome.sample.share_below, inclusive=True)
    steps = outcome.distinct if outcome.distinct is not None and len(outcome.distinct) <= 1000 else None
    places = np.union1d(x.value(np.linspace(0, 1, 300 if steps is None else 2)), ends)
    if steps is not None:
        places = np.union1d(places, np.append(steps, np.nextafter(steps, -np.inf)))
        places = places[(places >= x.low) & (places <= x.high)]
    shares = at_most(places)
    within = [(places >= low) & (places <= high) for low, high in ends]
    layers: list[Layer] = [
        Band(places[inside], 0.0, shares[inside], opacity=_PALE, name="" if number else name)
        for number, inside in enumerate(within)
    ]
    layers.append(Curve(places, shares))
    if options.threshold is not None:
        layers.append(Points(options.threshold, at_most(options.threshold), ink="accent"))
    return layers


def _marks(outcome: ResultData, options: ResultOptions) -> list[Mark]:
    summary, marks = outcome.result.summary(), []
    for which, (ink, dashed, tip) in _MARKS.items():
        if getattr(options, which) and math.isfinite(value := getattr(summary, which)):
            title = "Mean (unstable)" if which == "mean" and summary.unstable else MARKS[which]
            label = f"{title}\n{result_text.statistic_text(summary, which, outcome.result.unit)}"
            marks.append(Mark(value, label, dashed=dashed, tip=tip, ink=ink))
    return marks


def _out_of_view_note(outcome: ResultData, options: ResultOptions, x: Scale, shown: view_range_and_bins.Range) -> str:
    """Returns a note on what lies outside the view, unless that is a negligible tail that ends close by."""
    assert outcome.sample is not None
    summary, unit = outcome.result.summary(), outcome.result.unit
    least, greatest = summary.least, summary.greatest
    if outcome.run.effective:
        # The furthest scenarios may be ones that the evidence has all but ruled out.
        least, greatest = outcome.sample.quantile([0.1 / outcome.run.effective, 1 - 0.1 / outcome.run.effective])
    tails = [
        (float(outcome.sample.share_below(shown[0])), "left, down", min(least, x.low), x.low),
        (outcome.sample.share_above(shown[1]), "right, up", max(greatest, x.high), x.high),
    ]
    parts: list[str] = []
    for share, side, end, edge in tails:
        if share > _NEGLIGIBLE_TAIL or (share > 1e-12 and not -0.5 < x.share(end) < 1.5):
            reach = number_text(end, unit, spread=x.high - x.low, error=abs(end - edge) / 30)
            parts.append(f"{_share_text(outcome, share)} {'of scenarios lie ' * (not parts)}further {side} to {reach}")
    notes = [f"Not shown: {'; '.join(parts)}."] if parts else []
    for which, title in MARKS.items():
        value = getattr(summary, which)
        if getattr(options, which) and (value < x.low or value > x.high):
            notes.append(f"{title}: {result_text.statistic_text(summary, which, unit)}, outside the view.")
    return " ".join(notes)
