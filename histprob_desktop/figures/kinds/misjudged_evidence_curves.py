"""Charts the ideal and the misjudged probability against the number of items. With no target, the items are made up."""

import math
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.likelihood_error_simulation import (
    ErrorScale,
    EvidenceSequence,
    identical_items,
    misjudge,
    question_items,
)
from histprob_desktop.analysis.evidence.log_odds import factor_text
from histprob_desktop.analysis.evidence.row_splitting import MAX_ITEMS, split_rows
from histprob_desktop.analysis.evidence.verdict_summary import find_question
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Band, Chart, Curve, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.witness_common import Probability, open_probability_text, percent, probability_scale
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Likelihood = Annotated[float, Meta(gt=0, le=1)]


class MisjudgementOptions(Struct, frozen=True):
    """Holds a figure's options. The first four make up a run, and `measure` chooses which error and bias apply."""

    prior: Probability = 0.5
    likelihood: Likelihood = 0.6
    rival: Likelihood = 0.75
    items: Annotated[int, Meta(ge=1, le=MAX_ITEMS)] = 50
    measure: ErrorScale = "points"
    error: Annotated[float, Meta(ge=0, le=1)] = 0.1
    bias: Annotated[float, Meta(ge=-1, le=1)] = 0.0
    error_factor: Annotated[float, Meta(ge=1, le=1e6)] = 1.3
    bias_factor: Annotated[float, Meta(ge=1e-6, le=1e6)] = 1.0


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    sequence = sequence_for(figure, document, simulator, control)
    return chart_of(sequence, read_options(figure, MisjudgementOptions), document.settings.interval)


def sequence_for(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> EvidenceSequence:
    """Returns the figure's sequence of evidence, which does not depend on the error and the bias."""
    chosen = read_options(figure, MisjudgementOptions)
    if not figure.targets:
        return identical_items(chosen.prior, chosen.likelihood, chosen.rival, chosen.items, chosen.measure)
    index, hypothesis = find_question(document, figure.targets[0])
    items = split_rows(QuestionPosterior(document, index, simulator, control))
    return question_items(items, hypothesis or 0, chosen.measure)


def chart_of(sequence: EvidenceSequence, chosen: MisjudgementOptions, interval: float) -> Chart:
    in_points = sequence.measure == "points"
    error, bias = (chosen.error, chosen.bias) if in_points else map(math.log, (chosen.error_factor, chosen.bias_factor))
    judged, weighed = misjudge(sequence, error, bias, interval), sequence.item_counts
    layers = [
        Band(weighed, judged.low, judged.high, ink=1, opacity=0.15, name=f"{percent(interval)} of judges"),
        Band(weighed, judged.lower_quartile, judged.upper_quartile, ink=1, opacity=0.3, name="Half of them"),
        Curve(weighed, sequence.ideal, name="Ideal"),
        Curve(weighed, judged.mean, 2.8, ink=1, name="Misjudged, on average"),
    ]
    ideal, mean, low, high = (
        open_probability_text(curve[-1]) for curve in (sequence.ideal, judged.mean, judged.low, judged.high)
    )
    items = "1 item" if weighed[-1] == 1 else f"{number_text(round(weighed[-1], 1))} items"
    sentence = (
        f"After {items} the probability of {sequence.name} "
        f"should be {ideal}. Misjudged, it is {mean} on average"
        + ("." if low == high else f", and {percent(interval)} of judges arrive at {low} to {high}.")
    )
    x = Scale(0, float(weighed[-1]), "Items of evidence weighed", whole=True)
    y = probability_scale(f"Probability of {sequence.name}")
    return Chart(x, y, layers, description=f"{sentence} {_cancelling_sentence(sequence)}")


def _cancelling_sentence(sequence: EvidenceSequence) -> str:
    bias = sequence.cancelling_bias
    if bias is None:
        return "No bias cancels this evidence."
    if abs(bias) < 1e-6:
        return "The evidence favours neither side, so any bias decides the matter."
    side = "in its favour" if bias > 0 else "against it"
    size = f"{abs(bias):.3g} each way" if sequence.measure == "points" else f"a factor of {factor_text(abs(bias))}"
    return f"A bias of {size} {side} cancels the evidence."
