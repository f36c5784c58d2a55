"""Charts the chance of a right majority against the size of the jury (Condorcet's jury theorem)."""

from histprob_desktop.analysis.evidence.testimony import MAX_JURY, smallest_jury
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.jury_probabilities import majority
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart, Curve, Layer, PointLabel, Points, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.witness_common import (
    WitnessOptions,
    open_probability_text,
    percent,
    probability_scale,
    whole_numbers,
)
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.task_context import TaskContext

_ACCURACIES = (0.45, 0.55, 0.7)


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options = read_options(figure, WitnessOptions)
    enough = smallest_jury(options.accuracy, options.standard)
    sizes = 2 * whole_numbers(0, max(options.jurors, enough or 0, 25)) + 1
    layers: list[Layer] = [options.standard_line(sizes[-1])]
    for ink, accuracy in enumerate(dict.fromkeys([options.accuracy, *_ACCURACIES])):
        name = f"Each {percent(accuracy)} right"
        layers.append(Curve(sizes, majority(sizes, accuracy), 1.3 if ink else 2.8, ink=ink, name=name))
    right = float(majority(options.jurors, options.accuracy))
    shown = open_probability_text(right)
    layers += [Points([options.jurors], [right], 9), PointLabel(options.jurors, right, shown, "right", ink="text")]
    sentence = (
        f"If each juror is right {percent(options.accuracy)} of the time, the chance of a right majority among "
        f"{count_text(options.jurors, 'juror')} is {shown}. "
    )
    if enough:
        sentence += f"Passing {percent(options.standard)} takes {count_text(enough, 'juror')}."
    elif options.accuracy > 0.5:
        sentence += f"Passing {percent(options.standard)} takes more than {MAX_JURY:,}."
    else:
        sentence += "More jurors help only if each is right more than half the time."
    return Chart(
        Scale(0, float(sizes[-1]), "Jurors", whole=True),
        probability_scale("Chance that the majority is right"),
        layers,
        note="The curves join odd sizes. An even jury does worse, since a tie is not a majority.",
        description=sentence,
    )
