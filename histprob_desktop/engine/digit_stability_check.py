"""Decides whether the digits that a run shows would survive another seed."""

import numpy as np

from histprob_desktop.document.model import Document
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.result_types import Run

MOST_FOR_STABILITY = 10_000_000


def outputs_of(document: Document, plan: Plan) -> list[str]:
    """Returns the variables marked as outputs, or else the results that nothing uses."""
    used = {name for owner, names in plan.uses.items() for name in names if name != owner and owner in plan.checks}
    return document.outputs or [name for name in plan.results if name.partition(".")[0] not in used]


def is_stable(run: Run) -> bool:
    """Says whether twice each standard error is within half the last digit shown."""
    for result in run.results.values():
        statistics = result.statistics
        with np.errstate(divide="ignore"):
            limit = 10 ** (np.floor(np.log10(statistics["high"] - statistics["low"])) - 1) / 4
        # A discrete quantile that lies on a step stays there, however long the run.
        errors = [
            np.where(statistics["discrete"], 0, statistics[f"{name}_error"]) for name in ("median", "low", "high")
        ]
        errors.append(np.where(statistics["unstable"], 0, statistics["mean_error"]))
        if np.any((np.max(errors, axis=0) > limit) & (limit > 0)):
            return False
    return True
