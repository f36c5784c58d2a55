"""Runs the model for one result, and gathers the data that its charts are built from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document, Published
from histprob_desktop.engine.result_types import Floats, Result, Run
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.draw_containers import Sample
    from histprob_desktop.engine.simulator import Simulator


@dataclass(frozen=True, eq=False)
class ResultData:
    """Holds a result with its run and its sample. It is slow to get, and quick to draw charts from."""

    run: Run
    result: Result
    sample: "Sample | None" = None
    """None for a result over axes."""
    distinct: Floats | None = None
    """The values that a discrete result takes, in order."""
    whole: bool = False
    """It takes only whole numbers."""
    on_timeline: bool = False


class NoResultError(UserError):
    """Raised when a result has no figures, because of `problem`."""

    def __init__(self, target: str, problem: Problem | None) -> None:
        if problem is None:
            super().__init__(f"“{target}” has no figures. The list of problems says why.")
        elif normalise_name(problem.where) == normalise_name(target):
            super().__init__(problem.message)
        else:
            super().__init__(f"There is a mistake in {problem.where}. {problem.message}")
        self.problem = problem


def load_result_data(target: str, document: Document, simulator: "Simulator", control: TaskContext) -> ResultData:
    """Runs the model for `target`. Raises `NoResultError` if it has no figures."""
    run = simulator.run(document, [target], control=control.part(0, 0.9))
    return result_data_in(run, target, document, simulator, control.part(0.9, 1))


def result_data_in(
    run: Run, target: str, document: Document, simulator: "Simulator", control: TaskContext, first: int | None = None
) -> ResultData:
    """Gathers the data of `target` from a run of the `first` scenarios or all, or raises `NoResultError`."""
    result = result_in(run, target)
    on_timeline = is_year(result.unit) and bool(simulator.plan(document).chronology_of(target))
    if result.axes:
        return ResultData(run, result, on_timeline=on_timeline)
    sample = simulator.sample(document, [target], first=first, control=control)[target]
    values = sample.cdf.sorted[0]
    if not result.summary().discrete:
        whole = bool(np.all(values[:: len(values) // 1000 + 1] % 1 == 0))
        return ResultData(run, result, sample, None, whole, on_timeline)
    distinct = values[np.append(True, values[1:] != values[:-1])]
    return ResultData(run, result, sample, distinct, bool(np.all(distinct % 1 == 0)), on_timeline)


def result_in(run: Run, target: str) -> Result:
    """Returns the result of `target`, or raises `NoResultError` with the problem that is to blame."""
    if (result := run.results.get(target)) is not None:
        return result
    # A notice is the reason where the result is sound, but holds text or has too many cells.
    where = normalise_name(run.blocked.get(target, target))
    blamed = [problem for problem in run.problems if normalise_name(problem.where) == where]
    raise NoResultError(target, min(blamed, key=lambda problem: problem.severity != "error", default=None))


def series_for(document: Document, target: str) -> str:
    """Returns how the variable named `target` is to show its series, if that has been chosen."""
    variable = item_named(document.variables, target)
    return variable.series if variable else ""


def published_for(document: Document, target: str) -> tuple[Published, ...]:
    """Returns the published estimates of the variable named `target`."""
    variable = item_named(document.variables, target)
    return variable.published if variable else ()
