"""Charts the steps from prior to posterior, row by row."""

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.log_odds import chance_text, times_text
from histprob_desktop.analysis.evidence.verdict_summary import (
    UpdateStep,
    claim_of,
    find_question,
    summarise_verdict,
    update_steps,
)
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Chart, ColourRole, Layer, Mark, Points, Scale, Shade, Whiskers
from histprob_desktop.figures.odds_scale import clip_to_scale, odds_scale, row_annotation
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    index, hypothesis = find_question(document, "".join(figure.targets[:1]))
    hypothesis = hypothesis or 0
    posterior = QuestionPosterior(document, index, simulator, control)
    steps = update_steps(posterior, hypothesis)
    claim = claim_of(posterior.question.hypotheses[hypothesis])
    ends = [end for step in (steps[0], steps[-1]) for end in (step.after.low, step.after.high)]
    x = odds_scale([*ends, *(step.after.mean for step in steps)], f"Probability of {claim}, spaced by odds", 0.2)
    layers: list[Layer] = [Mark(0, dashed=True, ink="muted")]
    layers += _step_layers(steps, x, "" if posterior.weighs else "typically ")
    for row in (0, len(steps) - 1):
        layers += _estimate_layers(row, steps[row], x, f"{number_text(posterior.interval, '%')} credible interval")
    y = Scale.rows([step.label for step in steps])
    return Chart(x, y, layers, description=summarise_verdict(posterior).sentence(hypothesis))


def _estimate_layers(row: int, step: UpdateStep, x: Scale, interval: str) -> list[Layer]:
    chance = step.after
    low, mean, high = clip_to_scale(x, [chance.low, chance.mean, chance.high]).tolist()
    layers: list[Layer] = [Points([mean], [row], 9, ink="text")]
    if chance.uncertain:
        layers.append(Whiskers([row], [low], [high], caps=True, ink="text", name=interval))
    return [*layers, row_annotation(row, [low, mean, high], chance_text(chance.mean), x, "text")]


def _step_layers(steps: list[UpdateStep], x: Scale, hedge: str) -> list[Layer]:
    spans = clip_to_scale(x, [(step.before, step.after.mean) for step in steps])
    kinds, rising = np.array([step.kind for step in steps]), spans[:, 1] >= spans[:, 0]
    layers: list[Layer] = [
        Shade(row - 0.5, row + 0.5, ink="muted", opacity=0.1) for row in np.flatnonzero(kinds == "group")
    ]
    sorts: list[tuple[NDArray[np.bool_], float, ColourRole, str]] = [
        ((kinds == "row") & rising, 0.3, 0, "For"),
        ((kinds == "row") & ~rising, 0.3, 1, "Against"),
        (kinds == "group", 0.12, "muted", ""),
    ]
    for chosen, half, ink, name in sorts:
        if (rows := np.flatnonzero(chosen)).size:
            before, after = spans[rows].T
            layers.append(Bars(rows - half, rows + half, after, before, horizontal=True, ink=ink, name=name))
    for row, step in enumerate(steps[1:-1], 1):
        text = times_text(step.factor) if step.exact else hedge + times_text(step.factor, rough=True)
        layers.append(row_annotation(row, spans[row].tolist(), text, x, "muted"))
    return layers
