"""Summarises more draws than can be kept: the first scenarios set bin edges, and each block is counted into them."""

from collections.abc import Iterable

import numpy as np

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.empirical_cdf import EmpiricalCDF
from histprob_desktop.engine.running.parallel_blocks import ordered_map
from histprob_desktop.engine.running.summary_statistics import (
    SamplingDesign,
    Statistics,
    shape_statistics,
    statistics_from,
    sums_for,
)
from histprob_desktop.task_context import TaskContext

MARKS = 257
_IN_CACHE = 200_000
_FEWEST_COUNTED = 500

Measures = tuple[slice, Floats, Floats, Floats] | None
"""For some cells: their sums, the weight up to each mark, and their extremes. None if the scenarios have no weight."""


class StreamingSummary:
    """Accumulates the statistics of one node block by block."""

    def __init__(self, pilot: Floats, design: SamplingDesign) -> None:
        self._design = design
        weights = None if design.weights is None else design.weights[: pilot.shape[1]]
        with np.errstate(all="ignore"):
            cdf = EmpiricalCDF(pilot, weights)
            self._sums = sums_for(cdf, design)
            # Closer together in the tails, where a quantile function bends most; and finer for a longer run.
            count = MARKS if design.draws > 100_000 else MARKS // 2 + 1
            self._marks = cdf.quantiles(np.sin(np.linspace(0, np.pi / 2, count)) ** 2)
            # A value that holds several marks is a jump: move the first just below it, to count both sides.
            repeated = self._marks[:, :-1] == self._marks[:, 1:]
            repeated[:, 1:] &= ~repeated[:, :-1]
            self._marks[:, :-1][repeated] = np.nextafter(self._marks[:, :-1][repeated], -np.inf)
            self._whole = (cdf.sorted == np.floor(cdf.sorted)).all(axis=1)
            moments = {"mean": cdf.sorted.mean(axis=1), "sd": cdf.sorted.std(axis=1)}
            self._character = shape_statistics(cdf, pilot, weights, moments | {"mode": np.full(len(pilot), np.nan)})
        self._held: list[Floats] = []
        self._below = np.zeros(self._marks.shape)
        self._least, self._greatest = self._marks[:, 1].copy(), self._marks[:, 1].copy()

    def measure(self, values: Floats, start: int) -> list[Measures] | Floats:
        """Counts one block, on any thread. `add` takes the result, in the order of the run.

        A short block is only copied, since counting costs about as much for 20 scenarios as for 500.
        """
        if values.shape[1] < _FEWEST_COUNTED:
            return values.copy()
        return [self._count(values[cells], start, cells) for cells in self._cuts(values.shape[1])]

    def _cuts(self, width: int) -> list[slice]:
        step = max(1, _IN_CACHE // width)
        return [slice(first, first + step) for first in range(0, len(self._marks), step)]

    def _count(self, values: Floats, start: int, cells: slice) -> Measures:
        weights = self._design.weights
        weights = None if weights is None else weights[start : start + values.shape[1]]
        if not (mass := values.shape[1] if weights is None else weights.sum()):
            return None
        with np.errstate(all="ignore"):
            cdf, sums = EmpiricalCDF(values, weights), self._sums.measure(values, start, cells)
            return cells, sums, cdf.shares_up_to(self._marks[cells]) * mass, cdf.sorted[:, [0, -1]]

    def add(self, measured: list[Measures] | Floats, start: int) -> None:
        if isinstance(measured, list):
            self._add(measured, start)
            return
        self._held.append(measured)
        held, stop, cube = self._held, start + measured.shape[1], self._design.cube
        first = stop - sum(each.shape[1] for each in held)
        if stop - first >= _FEWEST_COUNTED or stop == self._design.draws or (first % cube and not stop % cube):

            def count(cells: slice) -> Measures:
                return self._count(np.concatenate([each[cells] for each in held], axis=1), first, cells)

            self._add(ordered_map(count, self._cuts(stop - first), TaskContext()), first)
            self._held = []

    def _add(self, parts: Iterable[Measures], start: int) -> None:
        for cells, sums, below, ends in filter(None, parts):
            self._sums.add(sums, start, cells)
            self._below[cells] += below
            self._least[cells] = np.minimum(self._least[cells], ends[:, 0])
            self._greatest[cells] = np.maximum(self._greatest[cells], ends[:, 1])

    def finish(self) -> Statistics:
        assert not self._held
        parts = [self._statistics(cells) for cells in self._cuts(MARKS)]
        statistics = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
        mode = np.where(self._character["discrete"], self._character["mode"], statistics["mode"])
        return statistics | self._character | {"mode": mode}

    def _statistics(self, cells: slice) -> Statistics:
        design, below, least = self._design, self._below[cells], self._least[cells]
        total = design.draws if design.weights is None else design.weights.sum()
        shares = np.column_stack([np.zeros(len(below)), below / total, np.ones(len(below))])
        marks = np.column_stack([least, np.maximum(self._marks[cells], least[:, None]), self._greatest[cells]])

        def quantiles(p: Floats) -> Floats:
            values = np.array([np.interp(p, *line) for line in zip(shares, marks, strict=True)])
            return np.where(self._whole[cells, None], np.ceil(values - 1e-9), values)

        with np.errstate(all="ignore"):
            return statistics_from(quantiles, self._sums.part(cells), design)
