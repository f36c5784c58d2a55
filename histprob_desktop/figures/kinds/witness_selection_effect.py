"""Charts what a party's witnesses are worth against the number of people from whom it could choose them."""

import math

import numpy as np

from histprob_desktop.analysis.evidence.log_odds import chance_text, times_text
from histprob_desktop.analysis.evidence.testimony import log_odds_after, log_ratio_of_chosen
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Mark, Points, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.witness_common import WitnessOptions, whole_numbers
from histprob_desktop.language.number_formatting import count_text, number_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, WitnessOptions)
    witness, heard, approached = options.witness, options.heard, options.approached
    if approached < heard:
        raise UserError(f"{heard:,} witnesses cannot be chosen from {approached:,}. Raise the number approached.")
    counts = whole_numbers(heard, max(round(1.5 * approached), heard + 5))
    worths = log_ratio_of_chosen(witness, heard, int(counts[-1]))
    prior, worth = float(special.logit(options.prior)), float(worths[approached - heard])
    face = float(log_odds_after(options.prior, witness, heard))
    denied = float(log_odds_after(options.prior, witness, heard, approached - heard))
    if_denied = log_odds_after(options.prior, witness, heard, counts - heard)
    layers = [
        Mark(options.prior, "Prior", "y", dashed=True, ink="muted"),
        Curve(counts, np.full(counts.shape, special.expit(face)), 1.3, ink=1, name="At face value"),
        Curve(counts, special.expit(prior + worths[counts.astype(int) - heard]), 2.8, name="Allowing for the choice"),
        Curve(counts, special.expit(if_denied), 1.3, ink=2, name="If all the rest denied it"),
        Points([approached], [special.expit(prior + worth)], 9),
    ]
    sentence = f"{count_text(heard, 'witness', 'witnesses')} chosen from {approached:,} people"
    if witness.ratio != 1:
        equal = round(worth / math.log(witness.ratio), 2) + 0.0
        sentence += f": as good as {number_text(equal)} asked at random"
        sentence += f" (odds {times_text(worth)}, not {times_text(face - prior)})"
    sentence += f". The probability is {chance_text(prior + worth)}, against {chance_text(face)} at face value."
    if approached > heard:
        sentence += f" If you knew that all the rest denied it, it would be {chance_text(denied)}."
    top = min(1.25 * float(special.expit(max(face, prior, denied))), 1.02)
    return Chart(
        Scale(heard, float(counts[-1]), f"People approached to find {heard:,} who confirm", whole=True),
        Scale(0, top, "Probability of the claim", unit="%", grid=True),
        layers,
        description=sentence,
    )
