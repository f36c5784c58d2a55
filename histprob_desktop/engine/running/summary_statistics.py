"""Summary statistics, with sampling errors from the spread between the run's independent batches."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import PERMILLES, PROBABILITIES, Floats
from histprob_desktop.engine.running.empirical_cdf import (
    EmpiricalCDF,
    Quantiles,
    effective_count,
    shortest_interval,
    smoothed_mode,
    systematic_resample,
)

Statistics = dict[str, NDArray]
"""The fields of `Summary` and the further arrays of `Result`, each with a first dimension for the cells."""

SHOWN_SCENARIOS = 8
_FEWEST_CUBES = 8
_CHUNK = 1 << 17


@dataclass(frozen=True)
class SamplingDesign:
    """Describes how a run's scenarios were drawn and weighted."""

    draws: int
    cube: int
    latin: bool
    interval: float
    weights: Floats | None
    worth: float | None = None
    """The effective number of scenarios, where they come from Markov chains."""
    populations: int = 0
    """How many independent populations the chains' cubes come from in turn, if they do."""

    @property
    def levels(self) -> Floats:
        return np.array([0.5, (1 - self.interval) / 2, (1 + self.interval) / 2])

    @cached_property
    def effective(self) -> float:
        return (self.worth or self.draws) if self.weights is None else effective_count(self.weights)


class BatchSums:
    """Holds each cube's weighted sums of deviations from the median, their squares, and draws up to three levels."""

    def __init__(self, design: SamplingDesign, marks: Floats, scale: Floats) -> None:
        """`marks` are (cells, 3), near the quantiles at `design.levels`; `scale` keeps squares from overflowing."""
        self._design, self._marks = design, marks
        self._scale = np.exp2(np.clip(np.frexp(scale)[1], -1000, 1000).astype(float))[:, None]
        self._sums = np.zeros((5, len(marks), -(-design.draws // design.cube)))

    def measure(self, values: Floats, start: int, cells: slice = slice(None)) -> Floats:
        """Returns the sums for scenarios from `start` on, which begin a cube or lie within one."""
        cube, weights = self._design.cube, self._design.weights
        edges = np.arange(0, values.shape[1], cube)
        deviation = values - self._marks[cells, :1]
        deviation *= 1 / self._scale[cells]
        below = [values <= self._marks[cells, level, None] for level in range(3)]
        if weights is None:
            terms = [deviation, np.square(deviation)]
            counts = [np.add.reduceat(mask.view(np.uint8), edges, axis=1, dtype=np.uint16) for mask in below]
        else:
            weights = weights[start : start + values.shape[1]]
            deviation[:, weights == 0] = 0
            terms = [deviation * weights, np.square(deviation) * weights, *(mask * weights for mask in below)]
            counts = []
        return np.array([*(np.add.reduceat(term, edges, axis=1) for term in terms), *counts])

    def add(self, sums: Floats, start: int, cells: slice = slice(None)) -> None:
        first = start // self._design.cube
        self._sums[:, cells, first : first + sums.shape[2]] += sums

    def part(self, cells: slice) -> "BatchSums":
        """Returns the sums of some of the cells."""
        part = copy(self)
        part._marks, part._scale, part._sums = self._marks[cells], self._scale[cells], self._sums[:, cells]
        return part

    def finish(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Returns the mean, the sd, the mean's error, and the errors (3, cells) of the shares up to the marks."""
        design = self._design
        weights = np.ones(1) if design.weights is None else design.weights
        edges = np.arange(0, design.draws, design.cube)
        masses = np.diff(edges, append=design.draws) if design.weights is None else np.add.reduceat(weights, edges)
        means = self._sums.sum(axis=2) / masses.sum()
        effective = design.effective
        variance = np.maximum(means[1] - means[0] ** 2, 0) * effective / max(effective - 1, 1)
        spreads = np.array([variance, *(means[2:] * (1 - means[2:]))]).clip(0)
        whole, rest = divmod(design.draws, design.cube)
        kept = [0, 2, 3, 4]
        if 0 < design.populations <= whole:
            belongs = np.arange(len(masses))[:, None] % design.populations == np.arange(design.populations)
            residuals = (self._sums[kept] - means[kept, :, None] * masses) @ belongs
            errors = residuals.var(axis=2, ddof=1) * design.populations / masses.sum() ** 2
        elif whole < _FEWEST_CUBES or design.worth:
            errors = spreads / effective
        else:
            residuals = self._sums[kept, :, :whole] - means[kept, :, None] * masses[:whole]
            errors = residuals.var(axis=2, ddof=1) * (design.draws / design.cube) / masses.sum() ** 2
            if design.latin:
                # Part of a cube is a sample from its strata without replacement.
                errors += spreads / effective * rest * (1 - rest / design.cube) / design.draws
        scale = self._scale[:, 0]
        # Even a perfectly stratified quantile lies anywhere between two neighbouring draws.
        shares = np.sqrt(errors[1:] + 0.5 / effective**2)
        return self._marks[:, 0] + means[0] * scale, np.sqrt(variance) * scale, np.sqrt(errors[0]) * scale, shares


def statistics_from(quantiles: Quantiles, sums: BatchSums, design: SamplingDesign) -> Statistics:
    """Returns the statistics that follow from the quantile function and the sums."""
    levels = design.levels
    reach = np.minimum(np.minimum(levels, 1 - levels) / 2, 3 * np.sqrt(levels * (1 - levels) / design.effective))
    probes = [levels, levels - reach, levels + reach, np.array([0.0, 1.0]), PROBABILITIES]
    at, under, over, ends, percentiles = np.split(quantiles(np.concatenate(probes)), [3, 6, 9, 11], axis=1)
    mean, sd, mean_error, share_errors = sums.finish()
    errors = (over - under) / (2 * reach) * share_errors.T
    shortest_low, shortest_high = shortest_interval(quantiles, design.interval)
    return {
        "mean": mean,
        "sd": sd,
        "median": at[:, 0],
        "mode": smoothed_mode(np.column_stack([ends[:, 0], percentiles[:, 2:-2], ends[:, 1]])),
        "low": at[:, 1],
        "high": at[:, 2],
        "shortest_low": shortest_low,
        "shortest_high": shortest_high,
        "least": ends[:, 0],
        "greatest": ends[:, 1],
        "mean_error": mean_error,
        "median_error": errors[:, 0],
        "low_error": errors[:, 1],
        "high_error": errors[:, 2],
        "percentiles": percentiles,
        "noise": _noise(share_errors, design),
    }


def _noise(share_errors: Floats, design: SamplingDesign) -> Floats:
    """Returns (cells, 2): the variance of the share of scenarios in a range per unit of that share, and its ceiling.

    Stratified draws of a single belief miss a range's share by little more than a draw in each cube.
    """
    rates = np.sort(share_errors.T**2 / (design.levels * (1 - design.levels)), axis=1)
    # The middle one of the three, since a repeated value at one level inflates its rate.
    return np.maximum(rates[:, 1:] * [1, 0.5], [1 / design.effective, 1 / design.cube / design.effective])


def sums_for(cdf: EmpiricalCDF, design: SamplingDesign) -> BatchSums:
    return BatchSums(design, cdf.quantiles(design.levels), cdf.sorted[:, -1] / 2 - cdf.sorted[:, 0] / 2)


def shape_statistics(cdf: EmpiricalCDF, values: Floats, weights: Floats | None, statistics: Statistics) -> Statistics:
    """Returns whether the draws are discrete or unstable, their mode, and a few of them."""
    few = int(np.clip(cdf.count // 1000, 1, 10))
    ends = np.unique(np.r_[:few, cdf.count - few : cdf.count])
    shares = 1 / cdf.count if cdf.cumulative is None else np.diff(cdf.cumulative, axis=1)[:, ends]
    scores = (cdf.sorted[:, ends] - statistics["mean"][:, None]) / statistics["sd"][:, None]
    unstable = np.sort(scores**2 * shares, axis=1)[:, -few:].sum(axis=1) > 0.5
    mode = statistics["mode"].copy()
    for cell in np.flatnonzero(cdf.discrete):
        mode[cell] = cdf.most_frequent(int(cell))
    if weights is None:
        shown = np.arange(SHOWN_SCENARIOS) % values.shape[1]
    else:
        shown = systematic_resample(weights, SHOWN_SCENARIOS)
    return {"discrete": cdf.discrete, "unstable": unstable, "mode": mode, "scenarios": values[:, shown]}


def summarise(values: Floats, design: SamplingDesign) -> Statistics:
    """Returns the statistics of `values`, shaped (cells, scenarios)."""
    with np.errstate(all="ignore"):
        cdf = EmpiricalCDF(values, design.weights)
        sums = sums_for(cdf, design)
        step = max(1, _CHUNK // len(values) // design.cube) * design.cube
        for start in range(0, design.draws, step):
            sums.add(sums.measure(values[:, start : start + step], start), start)
        statistics = statistics_from(cdf.quantiles, sums, design)
        if design.draws >= 10 * len(PERMILLES):
            statistics["permilles"] = cdf.quantiles(PERMILLES)
        return statistics | shape_statistics(cdf, values, design.weights, statistics)


def constant_statistics(values: Floats) -> Statistics:
    """Returns the statistics of cells that are the same in every scenario."""
    same = ("mean", "median", "mode", "low", "high", "shortest_low", "shortest_high", "least", "greatest")
    zero = ("sd", "mean_error", "median_error", "low_error", "high_error")
    return {
        **dict.fromkeys(same, values),
        **dict.fromkeys(zero, np.zeros(len(values))),
        "discrete": np.ones(len(values), bool),
        "unstable": np.zeros(len(values), bool),
        "percentiles": np.broadcast_to(values[:, None], (len(values), len(PROBABILITIES))),
        "scenarios": np.broadcast_to(values[:, None], (len(values), SHOWN_SCENARIOS)),
    }
