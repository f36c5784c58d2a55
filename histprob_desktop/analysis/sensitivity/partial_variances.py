"""Estimates the variance that an input accounts for, from outputs that are centred on 0.

Each scenario has a donor. `swapped` is its output when it takes the input from its donor and keeps the rest.
"""

from dataclasses import dataclass

import numpy as np

from histprob_desktop.analysis.sensitivity.weighted_ranks import BinnedRegression, Indices
from histprob_desktop.engine.result_types import Floats

_FEWEST_GROUPS = 20
_ROUGH_FITS = 2
"""With one, a share comes out about a hundredth too low."""


@dataclass(frozen=True)
class IndexEstimate:
    """Holds an estimated share of the variance, with its standard error."""

    value: float
    """The share, from 0 to 1."""
    error: float
    """Its standard error."""
    least: bool = False
    """Whether it is only a lower bound."""

    @property
    def detected(self) -> bool:
        return self.value > max(2.5 * self.error, 1e-9)


@dataclass(frozen=True, eq=False)
class PartialVariance:
    """Holds a variance as the sums of its terms over groups of scenarios."""

    sums: Floats
    noise: float = 0.0
    """A standard error besides that which the spread of `sums` shows."""

    def share_of(self, whole: "PartialVariance") -> IndexEstimate:
        total = whole.sums.sum()
        if not total > 0:
            return IndexEstimate(0.0, 1.0)
        share = self.sums.sum() / total
        spread = np.var(self.sums - share * whole.sums, ddof=1) * len(self.sums)
        return IndexEstimate(float(np.clip(share, 0, 1)), float(np.sqrt(spread + self.noise**2) / total))


class VarianceEstimator:
    """Estimates partial variances, with errors from the spread between the run's independent hypercubes."""

    def __init__(self, scores: Floats, weights: Floats, cube: int, groups: Indices | None = None) -> None:
        """`groups` take the place of the hypercubes."""
        self._scores, self._weights, self._groups = scores, weights, groups
        size = cube if len(scores) >= _FEWEST_GROUPS // 2 * cube else max(1, len(scores) // _FEWEST_GROUPS)
        self._starts = np.arange(len(scores) // size) * size
        self._masses = self.amount(np.ones(len(scores))).sums
        self._effects = np.zeros(len(scores))
        self._squares = np.zeros(len(scores))

    def amount(self, terms: Floats) -> PartialVariance:
        if self._groups is not None:
            return PartialVariance(np.bincount(self._groups, terms * self._weights).astype(float))
        return PartialVariance(np.add.reduceat(terms * self._weights, self._starts))

    def note_independent(self, effect: Floats) -> None:
        self._effects += effect
        self._squares += np.square(effect)

    def variance(self) -> PartialVariance:
        """Returns the output's variance, less its chief error: the chance covariance of independent effects."""
        return self.amount(np.square(self._scores) - np.square(self._effects) + self._squares)

    def first_by_fit(self, smoother: BinnedRegression, output: Floats | None = None) -> tuple[PartialVariance, Floats]:
        """Returns the variance of the output's mean given one number, and that mean in each scenario."""
        output = self._scores if output is None else output
        effect = smoother.fit(output)
        residuals = output - effect
        effect -= self._weights @ effect
        excess, noise = smoother.by_chance(effect, residuals)
        return PartialVariance(
            self.amount(effect * (effect + 2 * residuals)).sums - excess * self._masses, noise
        ), effect

    def first_by_change(
        self, smoother: BinnedRegression, swapped: Floats, donors: Indices
    ) -> tuple[PartialVariance, Floats]:
        """Returns the same as `first_by_fit`, from the changes that swapping makes, in which other effects cancel."""
        change = swapped - self._scores
        takers = np.empty_like(donors)
        takers[donors] = np.arange(len(donors))
        # A scenario's effect, less the mean of its donor's and its taker's. Each fit gives those two back more exactly.
        output = contrast = (change.take(takers) - change) / 2
        for _ in range(_ROUGH_FITS):
            rough = smoother.fit(output)
            output = contrast + (rough.take(donors) + rough.take(takers)) / 2
        return self.first_by_fit(smoother, output)

    def first_by_pairs(self, swapped: Floats, donors: Indices) -> PartialVariance:
        """Returns the covariance of two outputs that share only one input, which may have many values."""
        own, donor = self._scores, self._scores.take(donors)
        whole = np.mean(np.square(donor) + np.square(swapped)) / 2
        # Unrelated scenarios have no covariance, so that their product takes out only noise.
        terms = donor * (swapped - np.mean(own * swapped) / whole * own)
        # This makes the estimate a correlation, which is far steadier near 1.
        return self.amount(terms - terms.mean() / whole * ((np.square(donor) + np.square(swapped)) / 2 - own * own))

    def total(self, swapped: Floats, donors: Indices, effect: Floats | None = None) -> PartialVariance:
        """Returns half the mean square of the change (Jansen's estimator). A known `effect` leaves less to estimate."""
        rest, squares = np.square(swapped - self._scores) / 2, np.square(self._scores)
        if effect is not None:
            rest -= np.square(effect.take(donors) - effect) / 2
        # Swapping leaves the variance as it is, so any change in it is noise, and tells of the noise in `rest`.
        drift = np.square(swapped) - squares
        if size := drift @ drift:
            rest -= (rest - rest.sum() / squares.sum() * squares) @ drift / size * drift
        return self.amount(rest if effect is None else rest + np.square(effect))
