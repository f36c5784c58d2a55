"""Implements `either`: a mixture of several distributions, chosen by weight."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from math import inf

import numpy as np

from histprob_desktop.beliefs.array_helpers import EPSILON, find_root, floats, ignore_fp_errors, just_below, stack
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.mode_search import density_maximum, mode_candidates, or_median
from histprob_desktop.beliefs.quantile_tables import TabulatedDistribution

Branch = tuple[Floats, Distribution]


class Mixture(TabulatedDistribution):
    """Represents a weighted mixture. Nested mixtures are flattened, so that each branch is discrete or continuous."""

    branches: list[Branch]

    def __init__(self, weights: Sequence[Floats], options: Sequence[Distribution]) -> None:
        total = reduce(np.add, weights)
        branches: list[Branch] = []
        for weight, option in zip(weights, options, strict=True):
            inner = option.branches if isinstance(option, Mixture) else [(floats(1), option)]
            branches += [(weight / total * share, branch) for share, branch in inner]
        self._shape = np.broadcast_shapes(*(shape for w, branch in branches for shape in (np.shape(w), branch.shape)))
        self.branches = [(share, branch) for share, branch in branches if np.any(share != 0)]
        self.discrete = all(branch.discrete for _, branch in self.branches)
        self.event = all(branch.event for _, branch in self.branches)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def finite_moments(self) -> Floats | float:
        return self._limit(np.minimum, (floats(branch.finite_moments) for _, branch in self.branches), inf)

    def _limit(self, outermost: np.ufunc, values: Iterable[Floats], unused: float) -> Floats:
        used = (np.where(share > 0, value, unused) for (share, _), value in zip(self.branches, values, strict=True))
        return reduce(outermost, used)

    def support(self) -> tuple[Floats, Floats]:
        lows, highs = zip(*(branch.support() for _, branch in self.branches), strict=True)
        return self._limit(np.minimum, lows, inf), self._limit(np.maximum, highs, -inf)

    def _average(self, measure: Callable[[Distribution], Floats]) -> Floats:
        total = sum((share * measure(branch) for share, branch in self.branches), np.zeros(self.shape))
        return total / self._total

    @cached_property
    def _total(self) -> Floats:
        """Returns the sum of the weights, which is 1 but for rounding. Dividing by it ends the cdf at exactly 1."""
        return reduce(np.add, (share for share, _ in self.branches))

    def cdf(self, x: Floats) -> Floats:
        return self._average(lambda branch: branch.cdf(x))

    def survival(self, x: Floats) -> Floats:
        return self._average(lambda branch: branch.survival(x))

    @ignore_fp_errors
    def _log_part(self, x: Floats, *, discrete: bool) -> Floats:
        parts = (
            np.where(share > 0, np.log(share) + branch.log_density(x), -inf)
            for share, branch in self.branches
            if branch.discrete == discrete
        )
        return reduce(np.logaddexp, parts, np.full(np.broadcast_shapes(self.shape, np.shape(x)), -inf))

    def log_density(self, x: Floats) -> Floats:
        """Returns the log mass at a value that has a mass of its own, and elsewhere the log density."""
        mass = self._log_part(x, discrete=True)
        return np.where(mass > -inf, mass, self._log_part(x, discrete=False))

    def atoms(self) -> Floats | None:
        lists = [branch.atoms() for _, branch in self.branches]
        known = [atoms for atoms in lists if atoms is not None]
        return np.unique(np.concatenate(known)) if len(known) == len(lists) else None

    @ignore_fp_errors
    def sample(self, u: Floats) -> Floats:
        """`u` picks the branch, the same one whatever the options' values, and is then stretched to draw from it."""
        value = np.full(np.broadcast_shapes(self.shape, np.shape(u)), np.nan)
        start = floats(0)
        for share, branch in self.branches:
            chosen = (u > start) & (share > 0)
            # Draws that go to other branches are kept out of the tails, which are slow.
            stretched = np.where(chosen & (u <= start + share), (u - start) / share, 0.5)
            value = np.where(chosen, branch.sample(np.minimum(stretched, 1 - EPSILON / 2)), value)
            start = start + share
        return value

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """Returns close values of a fixed mixture, on both sides of every jump, and their scores."""
        grid = np.concatenate([[-37, -20, -12, -8], np.linspace(-6, 6, 97), [8, 12, 20, 37]])
        parts = []
        for _, branch in self.branches:
            atoms = branch.atoms()
            values = np.concatenate([stack(branch.support()), branch.exact(grid), [] if atoms is None else atoms])
            parts += [values, just_below(values)] if branch.discrete else [values]
        knots = np.unique(np.concatenate(parts))
        knots = knots[np.isfinite(knots) & (knots >= self.support()[0])]
        return knots, np.maximum.accumulate(self.score(knots))

    def _bracket(self, z: Floats) -> tuple[Floats, Floats, Sequence[Floats]]:
        """Returns values on either side of the quantile, and by how much their scores exceed `z` if that is known."""
        if not self.shape:
            knots, scores = self._knots
            index = np.add.outer([-1, 0], np.searchsorted(scores, z))
            low, high = knots.take(index, mode="clip")
            return low, high, tuple(scores.take(index, mode="clip") - z)
        # The mixture's quantile lies among those of its branches; their ends show where its jumps and gaps are.
        own = [branch.exact(z) for _, branch in self.branches]
        low, high = self._limit(np.minimum, own, inf), self._limit(np.maximum, own, -inf)
        for _, branch in self.branches:
            for end in branch.support():
                for knot in (just_below(end), end):
                    inside, reached = (knot >= low) & (knot <= high), self.score(knot) >= z
                    low, high = np.where(inside & ~reached, knot, low), np.where(inside & reached, knot, high)
        return low, high, ()

    @ignore_fp_errors
    def exact(self, z: Floats) -> Floats:
        if all(branch.discrete and np.all(np.equal(*branch.support())) for _, branch in self.branches):
            values = (branch.support()[0] for _, branch in self.branches)
            return self._limit(np.minimum, (np.where(self.score(value) >= z, value, inf) for value in values), inf)
        low, high, at_ends = self._bracket(z)
        x = find_root(lambda x: self.score(x) - z, low, high, 1e-11, at_ends)
        if not any(branch.discrete for _, branch in self.branches):
            return x
        # The search stops a hair above a jump, or on the level stretch that follows it.
        snapped = np.full(np.shape(x), -inf)
        for share, branch in self.branches:
            if branch.discrete:
                first, last = branch.between(floats(-inf), x)
                snapped = np.maximum(snapped, np.where((share > 0) & (first <= last), last, -inf))
        close = x - snapped <= 8 * EPSILON * abs(x) + 4e-18 * (high - low)
        return np.where(close | self.discrete, snapped, x)

    def _peak(self, *, discrete: bool) -> tuple[Floats, Floats]:
        """Returns the mode of the discrete or the continuous branches, or NaN, and the weight behind it."""
        branches = [(share, branch) for share, branch in self.branches if branch.discrete == discrete]
        if not branches:
            return floats(np.nan), floats(0)
        points = stack([point for _, branch in branches for point in mode_candidates(branch)], self.shape)
        mode, height = density_maximum(lambda x: self._log_part(x, discrete=discrete), points, smooth=not discrete)
        return mode, np.exp(height) if discrete else reduce(np.maximum, (share for share, _ in branches))

    def most_likely(self) -> Floats:
        """A single value beats the peak of a curve only if it is likelier than any whole curve."""
        (atom, chance), (peak, share) = self._peak(discrete=True), self._peak(discrete=False)
        return or_median(
            np.where(np.isclose(chance, share, atol=0), np.nan, np.where(chance > share, atom, peak)), self
        )

    def point_value(self) -> Floats:
        """A peak at the limit of one of its curves gives way to the median, unless that value has a mass."""
        mode = self.most_likely()
        at_limit = reduce(np.logical_or, (mode == end for _, branch in self.branches for end in branch.support()))
        return or_median(np.where(at_limit & (self._log_part(mode, discrete=True) == -inf), np.nan, mode), self)
