"""Charts a claim's probability against the number of confirming witnesses, when others deny it."""

from histprob_desktop.analysis.evidence.log_odds import chance_text, odds_text
from histprob_desktop.analysis.evidence.testimony import confirmations_needed, log_odds_after
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Layer, PointLabel, Points, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.witness_common import WitnessOptions, percent, probability_scale, whole_numbers
from histprob_desktop.task_context import TaskContext


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, WitnessOptions)
    witness = options.witness
    log_odds = float(log_odds_after(options.prior, witness, options.confirming, options.denying))
    needed = confirmations_needed(options.prior, options.standard, witness, options.denying)
    counts = whole_numbers(0, max(round(1.3 * max(options.confirming, needed or 0)), 5))
    layers: list[Layer] = [options.standard_line(counts[-1])]
    for ink, denying in enumerate(dict.fromkeys([options.denying, 0])):
        curve = special.expit(log_odds_after(options.prior, witness, counts, denying))
        layers.append(Curve(counts, curve, 1.3 if ink else 2.8, ink=ink, name=f"{denying:,} against"))
    reached = float(special.expit(log_odds))
    layers += [
        Points([options.confirming], [reached], 9),
        PointLabel(options.confirming, reached, chance_text(log_odds), "right", ink="text"),
    ]
    sentence = (
        f"With {options.confirming:,} for and {options.denying:,} against, the probability goes from "
        f"{chance_text(float(special.logit(options.prior)))} to {chance_text(log_odds)} ({odds_text(log_odds)})."
    )
    if needed:
        sentence += f" With so many against, passing {percent(options.standard)} takes {needed:,} for."
    x = Scale(0, float(counts[-1]), "Witnesses who confirm the claim", whole=True)
    return Chart(x, probability_scale("Probability of the claim"), layers, description=sentence)
