"""Compares each belief before and after the observations, and reports the effective sample size."""

from dataclasses import dataclass
from itertools import islice, product
from typing import TYPE_CHECKING

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.version_results import VersionResult, version_result
from histprob_desktop.document.model import Document
from histprob_desktop.engine.result_types import Dimension, pick_text
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

MAX_UPDATES = 200


@dataclass(frozen=True)
class BeliefUpdate:
    """Holds one quantity's result before and after the observations."""

    target: str
    before: VersionResult
    after: VersionResult

    @property
    def title(self) -> str:
        return (self.after.result and self.after.result.label) or self.target

    @property
    def size(self) -> float:
        """Returns how far the median and the interval moved, in widths of the earlier interval."""
        if not (self.before.result and self.after.result):
            return 0.0
        before, after = self.before.summary, self.after.summary
        if self.before.result.event:
            return abs(after.mean - before.mean)
        width = before.high - before.low or before.greatest - before.least
        moved = abs(after.median - before.median) + abs(after.high - after.low - (before.high - before.low))
        return moved / (width or 1)


@dataclass(frozen=True)
class ConditioningSummary:
    """Holds the effective sample size and the update of each uncertain quantity."""

    effective: float | None
    """The effective sample size, or None if an observation has an error."""
    shifts: tuple[BeliefUpdate, ...]
    """The updates of the uncertain quantities, largest first."""
    partial: bool
    """Whether there were more than `MAX_UPDATES` to list."""
    trouble: str


def posterior_and_prior(
    document: Document, target: str, simulator: "Simulator", control: TaskContext
) -> list[VersionResult]:
    """Returns the target with and without the observations. Either may lack a result."""
    return [
        version_result("After", document, target, simulator, control.part(0, 0.5)),
        version_result("Before", replace(document, observations=()), target, simulator, control.part(0.5, 1)),
    ]


def summarise_conditioning(document: Document, simulator: "Simulator", control: TaskContext) -> ConditioningSummary:
    plain = replace(document, observations=())
    names = [variable.name for variable in document.variables]
    names += document.hypothesis_names
    plan = simulator.plan(plain)
    columns = list(dict.fromkeys(belief.owner for belief in plan.beliefs if belief.place[0] == "tables"))
    believed = {belief.owner for belief in plan.beliefs}
    # Results over axes follow from the beliefs, and would crowd them out of the list.
    singles = [name for name in names if not plan.axes_of(name)]
    picks = (
        pick for name in names + columns if name in believed for pick in _element_targets(name, plan.axes_of(name))
    )
    targets = (singles + list(islice(picks, MAX_UPDATES + 1)))[: MAX_UPDATES + 1]
    before = simulator.run(plain, targets[:MAX_UPDATES], control=control.part(0, 0.5))
    after = simulator.run(document, targets[:MAX_UPDATES], control=control.part(0.5, 1))
    shifts = [
        BeliefUpdate(
            target,
            VersionResult("Before", plain, before.results.get(target)),
            VersionResult("After", document, after.results.get(target)),
        )
        for target in targets[:MAX_UPDATES]
    ]
    shifts = [shift for shift in shifts if _varies(shift.before) or _varies(shift.after)]
    errors = (p for p in after.problems if p.severity == "error" and p.where in after.blocked.values())
    return ConditioningSummary(
        after.effective,
        tuple(sorted(shifts, key=lambda shift: -round(20 * min(shift.size, 0.8)))),
        len(targets) > MAX_UPDATES,
        next((problem.text for problem in errors), ""),
    )


def _element_targets(name: str, axes: tuple[Dimension, ...]) -> list[str]:
    positions = islice(product(*(range(len(axis)) for axis in axes)), MAX_UPDATES + 1) if axes else ()
    return [pick_text(name, axes, position) for position in positions]


def _varies(version: VersionResult) -> bool:
    return version.result is not None and version.summary.least < version.summary.greatest
