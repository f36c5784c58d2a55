"""The walk from prior to posterior, row by row."""

from typing import TYPE_CHECKING

from histprob_desktop.analysis.odds import chance_text, times_text
from histprob_desktop.analysis.verdict import Step, find_question, verdict, walk, weigh
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart import Bars, Chart, Layer, Mark, Points, Scale, Shade, Whiskers
from histprob_desktop.figures.odds_scale import beside, odds_scale, within
from histprob_desktop.language.display import number_text

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


def draw(figure: Figure, document: Document, simulator: "Simulator", control: Control) -> Chart:
    index, hypothesis = find_question(document, "".join(figure.targets[:1]))
    hypothesis = hypothesis or 0
    balance = weigh(document, index, simulator, control)
    steps = walk(balance, hypothesis, control)
    name = balance.question.hypotheses[hypothesis].name
    ends = [end for step in (steps[0], steps[-1]) for end in (step.after.low, step.after.high)]
    x = odds_scale([*ends, *(step.after.mean for step in steps)], f"Probability of “{name}”, spaced by odds", 0.2)
    layers: list[Layer] = [Mark(0, dashed=True, ink="muted")]
    for row, step in enumerate(steps):
        if step.kind in ("prior", "posterior"):
            layers += _state(row, step, x, f"{number_text(balance.interval, '%')} credible interval")
        else:
            layers += _move(row, step, x)
    y = Scale.rows([step.label for step in steps])
    return Chart(x, y, layers, description=verdict(balance).sentence(hypothesis))


def _state(row: int, step: Step, x: Scale, interval: str) -> list[Layer]:
    chance = step.after
    low, mean, high = within(x, [chance.low, chance.mean, chance.high]).tolist()
    layers: list[Layer] = [Points([mean], [row], 9, ink="text")]
    if chance.uncertain:
        layers.append(Whiskers([row], [low], [high], caps=True, ink="text", name=interval))
    return [*layers, beside(row, [low, mean, high], chance_text(chance.mean), x, "text")]


def _move(row: int, step: Step, x: Scale) -> list[Layer]:
    before, after = within(x, [step.before, step.after.mean]).tolist()
    text = times_text(step.factor) if step.exact else f"typically {times_text(step.factor, rough=True)}"
    ink, name = (0, "For") if after >= before else (1, "Against")
    label = beside(row, [before, after], text, x, "muted")
    if step.kind == "group":
        bar = Bars([row - 0.12], [row + 0.12], [after], [before], horizontal=True, ink="muted")
        return [Shade(row - 0.5, row + 0.5, "y", ink="muted", strength=0.1), bar, label]
    return [Bars([row - 0.3], [row + 0.3], [after], [before], horizontal=True, ink=ink, name=name), label]
