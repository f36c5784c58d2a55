"""The draws of one quantity, and of a question's priors and likelihoods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.bucket_sort import argsort
from histprob_desktop.engine.running.empirical_cdf import (
    EmpiricalCDF,
    effective_count,
    shortest_interval,
    systematic_resample,
)

__all__ = ["QuestionDraws", "Sample", "argsort", "effective_count", "systematic_resample"]


@dataclass(frozen=True, eq=False)
class Sample:
    """Holds the draws of one quantity, and gives quantiles and shares that honour their weights."""

    values: Floats
    """In the order of the scenarios. Not to be changed: the simulator keeps them too."""
    weights: Floats | None = None
    """Under observations, what each scenario counts for: 0 if it is discarded, and its value is then arbitrary."""

    @cached_property
    def cdf(self) -> EmpiricalCDF:
        return EmpiricalCDF(self.values[None], self.weights)

    def quantile(self, p: ArrayLike) -> Floats:
        """Returns the quantiles, shaped like `p`."""
        return self.cdf.quantiles(np.ravel(p))[0].reshape(np.shape(p))[()]

    def share_below(self, x: ArrayLike, *, inclusive: bool = False) -> Floats:
        return self.cdf.share_below(0, np.asarray(x), inclusive)

    def share_above(self, x: float) -> float:
        return float(1 - self.share_below(x, inclusive=True))

    def shortest(self, level: float) -> tuple[float, float]:
        low, high = shortest_interval(self.cdf.quantiles, level)
        return float(low[0]), float(high[0])

    def histogram(self, edges: Floats) -> Floats:
        """Returns the share of scenarios in each bin. The last bin includes its upper edge."""
        return np.diff(np.append(self.share_below(edges[:-1]), self.share_below(edges[-1], inclusive=True)))


@dataclass(frozen=True, eq=False)
class QuestionDraws:
    """Holds a question's log priors and log likelihoods in each scenario."""

    log_priors: Floats
    """(hypotheses, scenarios); -inf for 0."""
    log_likelihoods: Floats
    """(rows, hypotheses, scenarios), with all the items of a row multiplied."""
    items: Floats
    """How many items each row stands for, on average."""
    weights: Floats | None
