"""Traces a result's mean, median and interval as scenarios are added."""

from dataclasses import dataclass

import numpy as np

from histprob_desktop.document.edits import with_draws
from histprob_desktop.document.model import Document
from histprob_desktop.engine.digit_stability_check import is_stable
from histprob_desktop.engine.draw_containers import Sample
from histprob_desktop.engine.result_types import Floats, Result, Run
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext

_FIRST = 20
_STEPS = 70


@dataclass(frozen=True, eq=False)
class Convergence:
    """Holds a result's running statistics at increasing numbers of scenarios."""

    run: Run
    result: Result
    counts: Floats
    """The numbers of scenarios, from the start of the run, at which the statistics below are taken."""
    mean: Floats
    median: Floats
    low: Floats
    high: Floats
    stable: bool
    """Whether the digits shown for the whole run would survive another seed."""


def convergence(document: Document, target: str, simulator: Simulator, control: TaskContext) -> Convergence:
    run = simulator.run(document, [target], control=control.part(0, 0.4))
    fixed = with_draws(document, run.draws)
    sample = simulator.sample(fixed, [target], control=control.part(0.4, 0.5))[target]
    kept = np.arange(run.draws) if sample.weights is None else np.flatnonzero(sample.weights)
    values, weights = sample.values[kept], None if sample.weights is None else sample.weights[kept]
    sizes = np.unique(np.geomspace(min(_FIRST, len(kept)), len(kept), _STEPS).round().astype(int))
    levels, figures = [0.5, (1 - run.interval) / 2, (1 + run.interval) / 2], []
    for size in sizes:
        control.report(0.5 + 0.5 * size / len(kept))
        part = Sample(values[:size], None if weights is None else weights[:size])
        figures.append([np.average(part.values, weights=part.weights), *part.quantile(levels)])
    mean, median, low, high = np.transpose(figures)
    counts = np.append(kept[sizes[:-1] - 1] + 1.0, run.draws)
    return Convergence(run, run.results[target], counts, mean, median, low, high, is_stable(run))
