"""Draws the inputs of a result, ranked by their shares of its uncertainty."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from histprob_desktop.analysis.sensitivity.input_discovery import input_titles
from histprob_desktop.analysis.sensitivity.sobol import SobolResult, sensitivity
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolIndex
from histprob_desktop.analysis.sensitivity.sobol_text import headline, share_text
from histprob_desktop.analysis.sensitivity.variance_scales import ScaleChoice
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Chart, Layer, PointLabel, Scale, Whiskers
from histprob_desktop.figures.comparison_charts import target_of
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.result_text import title_of
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

MOST_SHOWN = 12
_WORTH_TELLING = 0.01
"""A total is drawn only if some input's exceeds its share alone by this much."""


class SensitivityOptions(Struct):
    """Holds the scale on which shares are measured, and how many inputs to show."""

    scale: ScaleChoice = "auto"
    most: Annotated[int, Meta(ge=1, le=100)] = MOST_SHOWN


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, SensitivityOptions)
    return shares_chart(sensitivity(document, target_of(figure), simulator, control, options.scale), options.most)


def leading(found: SobolResult, most: int = MOST_SHOWN) -> list[SobolIndex]:
    """Returns the inputs to show, in ranked order. One that acts only through others is not passed over."""

    def size(share: SobolIndex) -> float:
        return share.total.value if share.total and not share.partners else share.first.value

    chosen = set(sorted(found.shares, key=size, reverse=True)[:most])
    return [share for share in found.shares if share in chosen]


def half_bar(rows: int) -> float:
    """Returns half a bar's thickness, in rows. It is less where a few rows are far apart."""
    return min(0.3, 0.05 * rows)


def shares_chart(found: SobolResult, most: int = MOST_SHOWN) -> Chart:
    if not found.shares:
        raise UserError(headline(found))
    shown = leading(found, most)
    rows, half = np.arange(len(shown)), half_bar(len(shown))
    first = np.array([share.first.value for share in shown])
    margins = 2 * np.array([share.first.error for share in shown])
    totals = np.array([(share.total or share.first).value for share in shown])
    apart = totals - first > _WORTH_TELLING
    layers: list[Layer] = [
        Bars(rows - half, rows + half, first, horizontal=True, opacity=0.85, name="Alone" if apart.any() else "")
    ]
    correlated = np.array([bool(share.partners) for share in shown])
    for chosen, name, ink in ((~correlated, "With interactions", 1), (correlated, "With its correlated set", 2)):
        if (at := rows[chosen & apart]).size:
            layers.append(
                Bars(at - half, at + half, totals[at], first[at], horizontal=True, ink=ink, opacity=0.4, name=name)
            )
    ends = np.maximum(np.where(apart, totals, first), np.minimum(first + margins, 1))
    if (noisy := rows[margins > 0.005 * ends.max()]).size:
        low, high = np.clip([first - margins, first + margins], 0, 1)[:, noisy]
        layers.append(Whiskers(noisy, low, high, ink="text", width=1, caps=True, name="Sampling noise"))
    for row, share in enumerate(shown):
        text = share_text(share.first)
        if apart[row] and share.total and share.total.detected:
            whole = f"its set: {share_text(share.total)}" if share.partners else f"{share_text(share.total)} in all"
            text = f"{text if share.first.detected else 'alone: ' + text} ({whole})"
        layers.append(PointLabel(ends[row], row, text, "right", ink="text" if share.detected else "muted"))
    scale = "" if found.scale == "plain" else f", on a {found.scale} scale"
    label = f"Share of the uncertainty (variance) in {title_of(found.result)}{scale}"
    reach = max(ends.max(), 0.001) * (1.6 if apart.any() else 1.15)
    ticks = [(step / 5, f"{20 * step}%") for step in range(6)] if reach > 1 else []
    left_out = len(found.shares) - len(shown)
    return Chart(
        Scale(0, reach, label, unit="%", ticks=ticks, grid=True),
        Scale.rows(input_titles([share.input for share in shown])),
        layers,
        note=f"Not shown: {count_text(left_out, 'input')} of less weight." if left_out else "",
        description=headline(found),
    )
