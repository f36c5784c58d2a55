"""Runs one quantity under several versions of a model."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.alignment import align
from histprob_desktop.analysis.comparison.bayes_factors import log_bayes_factor
from histprob_desktop.analysis.comparison.variant_with_correlations import variant_model
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Variant
from histprob_desktop.engine.result_types import Result, Summary, last_pick_text
from histprob_desktop.language.number_formatting import interval_text, number_text, probability_text
from histprob_desktop.language.tokens import tokens
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator


@dataclass(frozen=True, eq=False)
class VersionResult:
    """Holds a quantity's result under one version of the model, or the reason why it has none."""

    name: str
    model: Document | None = None
    result: Result | None = None
    trouble: str = ""
    """Why there is no result."""
    notes: Sequence[str] = ()
    """What follows from a variant's changes, beyond what it states."""
    log_factor: float | str | None = None
    """How strongly the observations favour a variant, as `log_bayes_factor` gives it."""

    @property
    def summary(self) -> Summary:
        assert self.result is not None
        return self.result.summary()

    @property
    def unit(self) -> str:
        assert self.result is not None
        return "%" if self.result.event else self.result.unit

    def estimate_text(self) -> str:
        """Returns the mean, or the median where that is steadier, with the credible interval."""
        if self.result is None:
            return "no result"
        mean, median, interval = self.texts()
        centre = f"median {median}" if self.summary.unstable and median else mean
        return f"{centre} ({interval})" if interval else centre

    def texts(self) -> tuple[str, str, str]:
        """Returns the mean, median and credible interval, for a table. An event has only its probability."""
        assert self.result is not None
        summary, unit = self.summary, self.unit
        if self.result.event:
            return probability_text(summary.mean, error=summary.mean_error), "", ""
        spread = summary.high - summary.low
        return (
            number_text(summary.mean, unit, spread=spread, error=summary.mean_error, short=True),
            number_text(summary.median, unit, spread=spread, error=summary.median_error, short=True),
            interval_text(
                summary.low, summary.high, unit, error=min(summary.low_error, summary.high_error), short=True
            ),
        )


class NotScalarError(UserError):
    """Says that the quantity lies over years or rows, which is no fault of any one version of the model."""


def result_of(
    model: Document, target: str, simulator: "Simulator", control: TaskContext, first: int | None = None
) -> Result:
    """Returns the result for a single quantity. Raises `UserError` if there is none."""
    run = simulator.run(model, [target], first=first, control=control)
    if not run.results:
        where, cause = run.blocked.get(target, target), run.error_blocking(target)
        raise UserError(f"{where}: {cause.message}" if cause else f"There is a problem with {where}.")
    result = next(iter(run.results.values()))
    if result.axes:
        pick = last_pick_text(target, result.axes)
        over = " and ".join(axis.name for axis in result.axes)
        raise NotScalarError(f"{target} has many values, since it lies over {over}. Choose one, such as {pick}.")
    return result


def version_result(
    name: str, model: Document, target: str, simulator: "Simulator", control: TaskContext
) -> VersionResult:
    """Runs one version. A mistake in `model` becomes the result's `trouble`. Raises `NotScalarError`."""
    try:
        return VersionResult(name, model, result_of(model, target, simulator, control))
    except NotScalarError:
        raise
    except UserError as error:
        return VersionResult(name, trouble=error.message)


def missing_name(mine: Document, theirs: Document, target: str) -> str:
    """Returns a name in `target` that only my model has, if there is one."""

    def has(model: Document, name: str) -> bool:
        return edits.fresh_name(model, name) != name

    names = (token.text for token in tokens(target) if token.kind == "name")
    return next((name for name in names if has(mine, name) and not has(theirs, name)), "")


def variant_results(
    document: Document, target: str, simulator: "Simulator", control: TaskContext
) -> list[VersionResult]:
    """Returns the results of the main model, then of each variant."""
    notes = {}

    def varied(variant: Variant) -> Document:
        made = variant_model(document, variant, simulator)
        notes[variant.name] = (*made.notes, *made.notices)
        return made.document

    variants = [(each.name, partial(varied, each)) for each in document.variants]
    main, *others = _version_results([("Main model", lambda: document), *variants], target, simulator, control)
    found = [main]
    for each in others:
        factor = None
        if main.model and each.model:
            factor = log_bayes_factor(document, each.model, simulator, control.part(1, 1))
        found.append(dataclasses.replace(each, notes=notes.get(each.name, ()), log_factor=factor))
    return found


def round_results(document: Document, target: str, simulator: "Simulator", control: TaskContext) -> list[VersionResult]:
    """Returns the results of each round, then the present. Rounds run with the present settings and names."""

    def aligned(model: Document) -> Document:
        model = align(document, model).theirs
        if name := missing_name(document, model, target):
            raise UserError(f"There was no {name} in this round.")
        return model

    rounds = [(each.name, partial(aligned, each.model)) for each in document.rounds]
    return _version_results([*rounds, ("Now", lambda: document)], target, simulator, control)


def correlation_results(
    document: Document, target: str, simulator: "Simulator", control: TaskContext
) -> list[VersionResult]:
    versions = [("With the correlations", lambda: document), ("Without", lambda: replace(document, correlations=()))]
    return _version_results(versions, target, simulator, control)


def _version_results(
    versions: Sequence[tuple[str, Callable[[], Document]]], target: str, simulator: "Simulator", control: TaskContext
) -> list[VersionResult]:
    results = []
    for (name, make), part in control.parts(versions):
        try:
            model = make()
        except UserError as error:
            results.append(VersionResult(name, trouble=error.message))
        else:
            results.append(version_result(name, model, target, simulator, part))
    return results
