"""The credible intervals that are always published, whichever the project shows."""

from histprob_desktop.engine.results import Floats, Result
from histprob_desktop.figures.binning import percentile

LEVELS = (0.8, 0.95)


def interval_at(result: Result, level: float, run_level: float) -> tuple[Floats, Floats]:
    """The ends, shaped like the result's axes. `level` is one of `LEVELS`, or that of the run."""
    if level == run_level:
        return result.figures["low"], result.figures["high"]
    return percentile(result.percentiles, (1 - level) / 2), percentile(result.percentiles, (1 + level) / 2)
