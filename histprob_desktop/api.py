"""Running a project file, for scripts and for `histprob run`."""

import dataclasses
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from histprob_desktop.document.model import Document, Settings
from histprob_desktop.document.project_files import load
from histprob_desktop.document.validation import check_settings
from histprob_desktop.document.variants import variant_named
from histprob_desktop.engine.highest_density import all_ranges
from histprob_desktop.engine.result_types import Result, Run
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.task_context import TaskContext


def run_file(
    path: str | PathLike[str],
    draws: int | None = None,
    seed: int | None = None,
    only: str | Iterable[str] | None = None,
    variant: str | None = None,
) -> dict[str, Any]:
    """Returns what `histprob run --json` prints. Mistakes in the file or the model are in "problems"."""
    return as_json(simulate_file(Path(path), draws, seed, only, variant, TaskContext()))


def simulate_file(
    path: Path,
    draws: int | None,
    seed: int | None,
    only: str | Iterable[str] | None,
    variant: str | None,
    control: TaskContext,
) -> Run:
    notes = list[Problem]()
    try:
        document = _with_overrides(load(path), draws, seed)
        # One run needs a second look at its draws only after weighing them.
        simulator = Simulator(kept_bytes=64 << 20 if document.observations else 0)
        if variant is not None:
            from histprob_desktop.analysis.comparison.variant_with_correlations import variant_model

            chosen = variant_named(document, variant)
            varied = variant_model(document, chosen, simulator)
            document, notes = varied.document, [Problem("notice", chosen.name, note) for note in varied.notes]
    except UserError as error:
        default = Settings()
        return Run(draws or default.draws, seed or default.seed, default.interval, {}, (error.at(path.name),))
    targets = [only] if isinstance(only, str) else list(only or ()) or None
    run = simulator.run(document, targets, control=control)
    return dataclasses.replace(run, problems=(*run.problems, *notes))


def _with_overrides(document: Document, draws: int | None, seed: int | None) -> Document:
    settings = document.settings
    if draws is not None:
        settings = replace(settings, draws=draws, until_stable=False)
    if seed is not None:
        settings = replace(settings, seed=seed)
    check_settings(settings)
    return replace(document, settings=settings)


def as_json(run: Run) -> dict[str, Any]:
    return {
        "draws": run.draws,
        "seed": run.seed,
        "interval": run.interval,
        **({} if run.effective is None else {"effective": run.effective, "log_evidence": run.log_evidence}),
        "results": {
            result.name: result_json(result) | _ranges_json(result, run.interval) for result in run.results.values()
        },
        "problems": [{"severity": p.severity, "where": p.where, "message": p.message} for p in run.problems],
    }


def _ranges_json(result: Result, level: float) -> dict[str, Any]:
    nested: list[Any] = [[list(piece) for piece in pieces] or None for pieces in all_ranges(result, level)]
    for axis in result.axes[:0:-1]:
        nested = [nested[start : start + len(axis)] for start in range(0, len(nested), len(axis) or 1)]
    return {"ranges": nested if result.axes else nested[0]}


def _json_values(values: NDArray) -> Any:
    known = np.isfinite(values)
    return (values if known.all() else np.where(known, values, None)).tolist()  # type: ignore[call-overload]


def result_json(result: Result) -> dict[str, Any]:
    statistics = result.statistics
    return {
        **{name: _json_values(statistics[name]) for name in ("mean", "sd", "median", "mode", "low", "high")},
        "shortest": [_json_values(statistics["shortest_low"]), _json_values(statistics["shortest_high"])],
        "point": _json_values(statistics["point"]),
        "error": {name: _json_values(statistics[f"{name}_error"]) for name in ("mean", "median", "low", "high")},
        **({} if result.possible is None else {"possible": _json_values(np.moveaxis(result.possible, -1, 0))}),
        "unstable": statistics["unstable"].tolist(),
        **({"axes": {axis.name: list(axis.labels) for axis in result.axes}} if result.axes else {}),
    }
