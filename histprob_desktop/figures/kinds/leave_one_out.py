"""Charts a verdict without each row or group, and from its strongest item alone."""

from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.log_odds import chance_text
from histprob_desktop.analysis.evidence.robustness import LeaveOutResult, VerdictRobustness, assess_robustness
from histprob_desktop.analysis.evidence.verdict_summary import find_question
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Chart, Layer, Mark, Points, Scale, Shade, Whiskers
from histprob_desktop.figures.odds_scale import clip_to_scale, odds_scale, row_annotation
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    return chart_of(robustness_of(document, "".join(figure.targets[:1]), simulator, control))


def robustness_of(document: Document, target: str, simulator: "Simulator", control: TaskContext) -> VerdictRobustness:
    index, _ = find_question(document, target)
    return assess_robustness(QuestionPosterior(document, index, simulator, control))


def chart_of(tested: VerdictRobustness) -> Chart:
    cases = [LeaveOutResult("", tested.posterior, tested.leader), *tested.omissions]
    labels = ["All the evidence", *(f"Without: {case.label}" for case in tested.omissions)]
    if tested.strongest:
        cases.append(tested.strongest)
        labels.append(f"Only: {tested.strongest.label}")
    ends = [(case.chance.low, case.chance.mean, case.chance.high) for case in cases]
    x = odds_scale(ends, f"Probability of {tested.claim}, spaced by odds", 0.2)
    layers: list[Layer] = [Mark(0, dashed=True, ink="muted")]
    layers += [Shade(row - 0.5, row + 0.5, ink="muted", opacity=0.1) for row, t in enumerate(cases) if t.group]
    drawn = clip_to_scale(x, ends)
    stands = np.array([case.leader == tested.leader for case in cases])
    for ink, (name, chosen) in enumerate((("Verdict stands", stands), ("Verdict falls", ~stands))):
        if (rows := np.flatnonzero(chosen)).size:
            low, mean, high = drawn[rows].T
            layers += [Whiskers(rows, low, high, ink=ink), Points(mean, rows, 9, hollow=bool(ink), ink=ink, name=name)]
    for row, case in enumerate(cases):
        layers.append(row_annotation(row, drawn[row].tolist(), chance_text(case.chance.mean), x, "text"))
    return Chart(x, Scale.rows(labels), layers, description=" ".join(text for _, text in tested.findings()))
