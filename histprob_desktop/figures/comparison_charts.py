"""Charts several results, or one under several versions of a model, overlaid or as rows of intervals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.document.model import Figure
from histprob_desktop.engine.result_types import PROBABILITIES
from histprob_desktop.figures.chart_spec import Bars, Chart, Curve, Layer, PointLabel, Points, Scale, Whiskers
from histprob_desktop.figures.figure_options import ranged
from histprob_desktop.figures.result_text import axis_label, title_of
from histprob_desktop.figures.view_range_and_bins import bin_edges, view_range
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_BINS = 120


def target_of(figure: Figure) -> str:
    """Returns the figure's first target. Raises `UserError` if it has none."""
    if not figure.targets or not figure.targets[0]:
        raise UserError("Choose a result to show.")
    return figure.targets[0]


def overlay_chart(
    versions: Sequence[VersionResult],
    target: str,
    simulator: "Simulator",
    control: TaskContext,
    *,
    log: bool | None = None,
    view: tuple[str, str] = ("", ""),
) -> Chart:
    """Returns a chart of each version's distribution, coloured by its position in the list.

    Unless `log` says, the scale is logarithmic if the values span more than a hundredfold. `view` has any typed ends.
    """
    shown = _with_results(versions)
    results = [version.result for version in shown.values() if version.result]
    if any(result.event or result.summary().least == result.summary().greatest for result in results):
        return interval_chart(versions, target, coloured=True, log=log)
    summaries = [version.summary for version in shown.values()]
    log = _is_log([end for each in summaries for end in (each.low, each.high)], log)
    ranges = [
        view_range(result.percentiles, (each.least, each.greatest), (each.low, each.high), np.empty(0), log)
        for result, each in zip(results, summaries, strict=True)
    ]
    samples = {}
    for ink, version in shown.items():
        if version.model and version.result:
            name = version.result.name
            samples[ink] = simulator.sample(version.model, [name], control=TaskContext(parent=control))[name]
    x = ranged(_scale(next(iter(shown.values())), ranges, log), *view)
    layers: list[Layer] = []
    tallest = 0.0
    values = np.unique([sample.quantile(PROBABILITIES) for sample in samples.values()])
    if all(summary.discrete for summary in summaries) and 1 < values.size <= 30:
        step = np.diff(values).min()
        x = Scale.around([values[0] - step / 2, values[-1] + step / 2], label=x.label, unit=x.unit)
        x, width = replace(x, whole=bool((values % 1 == 0).all())), 0.8 * step / len(samples)
        for slot, (ink, sample) in enumerate(samples.items()):
            shares = sample.share_below(values, inclusive=True) - sample.share_below(values)
            start = values - 0.4 * step + slot * width
            layers.append(Bars(start, start + width, shares, ink=ink, name=shown[ink].name, opacity=0.8))
            tallest = max(tallest, shares.max())
    else:
        edges = bin_edges(x.low, x.high, log=log, whole=bool((values % 1 == 0).all()), bars=_BINS)
        middles = x.value((x.share(edges[:-1]) + x.share(edges[1:])) / 2)
        for ink, sample in samples.items():
            shares = np.convolve(np.pad(sample.histogram(edges), 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
            layers.append(Curve(middles, shares, fill=0.12, ink=ink, name=shown[ink].name))
            tallest = max(tallest, shares.max())
    y = Scale(0, 1.06 * tallest, hidden=True)
    return Chart(x, y, layers, note=_missing_note(versions), description=_description(shown, target))


def interval_chart(
    versions: Sequence[VersionResult],
    target: str,
    coloured: bool = False,
    *,
    log: bool | None = None,
    marked: bool = True,
) -> Chart:
    """Returns a chart with a row for each version: its credible interval and mean, or an event's probability.

    Unless each is `coloured`, the last may be `marked` with a colour of its own.
    """
    shown = _with_results(versions)
    by_median = any(version.summary.unstable for version in shown.values())
    layers: list[Layer] = []
    reach = []
    for row, version in shown.items():
        summary, ink = version.summary, row if coloured else int(marked and row == len(versions) - 1)
        mean, median, interval = version.texts()
        centre = summary.median if by_median and interval else summary.mean
        ends = (summary.low, summary.high) if interval else (0.0, centre)
        text = f"{median if by_median else mean} ({interval})" if interval and ends[1] > ends[0] else mean
        layers += [Whiskers(row, *ends, width=3, ink=ink), Points(centre, row, size=9, ink=ink)]
        layers.append(PointLabel(centre, row, text, ink="text"))
        reach += [*ends, centre]
    first = next(iter(shown.values()))
    x = _scale(first, reach, _is_log(reach, log))
    assert first.model is not None
    key = f"{'Median' if by_median else 'Mean'} and {level_text(first.model.settings.interval)} credible interval. "
    return Chart(
        replace(x, grid=True),
        replace(Scale.rows([version.name for version in versions]), high=-0.8, room=2.2),
        layers,
        note=(key * bool(first.texts()[2]) + _missing_note(versions)).strip(),
        description=_description(shown, target),
    )


def _is_log(values: Sequence[float], wanted: bool | None) -> bool:
    return min(values) > 0 and (100 * min(values) < max(values) if wanted is None else wanted)


def _with_results(versions: Sequence[VersionResult]) -> dict[int, VersionResult]:
    shown = {index: version for index, version in enumerate(versions) if version.result}
    if not shown:
        raise UserError(versions[0].trouble)
    return shown


def _scale(version: VersionResult, values: ArrayLike, log: bool = False) -> Scale:
    assert version.result is not None
    label = axis_label(title_of(version.result), version.unit)
    return Scale.around(values, label=label, unit=version.unit, log=log)


def _missing_note(versions: Sequence[VersionResult]) -> str:
    names = [version.name for version in versions if not version.result]
    return f"No result for: {', '.join(names)}." if names else ""


def _description(shown: dict[int, VersionResult], target: str) -> str:
    return f"{target}. " + "; ".join(f"{each.name}: {each.texts()[2] or each.texts()[0]}" for each in shown.values())
