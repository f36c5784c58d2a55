"""Charts a claim's probability against the number of confirming witnesses, from several priors."""

import math

from histprob_desktop.analysis.evidence.testimony import STANDARDS, log_odds_after
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.jury_probabilities import witnesses
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Layer, Mark, Points, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.witness_common import WitnessOptions, percent, probability_scale, whole_numbers
from histprob_desktop.language.number_formatting import count_text, number_text
from histprob_desktop.task_context import TaskContext

_PRIORS = (0.01, 0.1, 0.3, 0.5)


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, WitnessOptions)
    witness = options.witness
    priors = [options.prior, *(prior for prior in _PRIORS if prior != options.prior)]
    needed = float(witnesses(options.prior, options.standard, witness.ratio)) if witness.ratio > 1 else math.nan
    furthest = float(witnesses(min(priors), max(0.99, options.standard), max(witness.ratio, 1 / witness.ratio)))
    counts = whole_numbers(0, 10 if math.isnan(furthest) else max(round(furthest), 5))
    layers: list[Layer] = [options.standard_line(counts[-1])]
    for ink, prior in enumerate(priors):
        curve = special.expit(log_odds_after(prior, witness, counts))
        layers.append(Curve(counts, curve, 1.3 if ink else 2.8, ink=ink, name=f"Prior {percent(prior)}"))
    if not math.isnan(needed):
        reached = float(special.expit(log_odds_after(options.prior, witness, needed)))
        label = count_text(round(needed), "witness", "witnesses")
        layers += [Points([needed], [reached], 9), Mark(needed, label, dashed=True, ink="text", opacity=0.7)]
    x = Scale(0, float(counts[-1]), "Witnesses who confirm the claim", whole=True)
    return Chart(x, probability_scale("Probability of the claim"), layers, description=_sentence(options))


def _sentence(options: WitnessOptions) -> str:
    ratio = options.witness.ratio
    start = f"At a likelihood ratio of {number_text(float(f'{ratio:.4g}'))}"
    if options.prior > options.standard:
        return f"A prior of {percent(options.prior)} meets a standard of {percent(options.standard)} with no witnesses."
    if ratio <= 1:
        return (
            f"{start}, no number of witnesses will do: one must be likelier to confirm a true claim than a false one."
        )
    needed = {
        standard: round(float(witnesses(options.prior, standard, ratio)))
        for standard in (options.standard, *STANDARDS)
        if standard >= options.prior
    }
    chosen = count_text(needed.pop(options.standard), "witness", "witnesses")
    others = " and ".join(f"{count:,} to pass {percent(standard)}" for standard, count in needed.items())
    sentence = f"{start}, it takes {chosen} to go from {percent(options.prior)} past {percent(options.standard)}."
    return f"{sentence} It takes {others}." if others else sentence
