"""Gives each dated find a year within its span, from one uniform number for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.graph.nodes import ArrayAxis, Cell, Op, digest
from histprob_desktop.engine.graph.random_streams import lazy_uniforms, salts
from histprob_desktop.engine.result_types import Floats

Indices = NDArray[np.intp]
Uniforms = NDArray[np.float32]


class RowUniforms(Op):
    """Turns the value of a lazy `Source` into a uniform number for each row."""

    scratch = 2

    def __init__(self, table: ArrayAxis) -> None:
        # Each row has its own salt, so a scan cannot take the rows one at a time.
        self._table = table
        self.mixed_axes = (table,) if table.dimension.positions is not None else ()

    @cached_property
    def _salt(self) -> NDArray[np.uint32]:
        return self._table.lay(salts(np.arange(self._table.size)))

    def compute(self, values: NDArray) -> NDArray:
        return lazy_uniforms(values, self._salt).astype(np.float64)


@dataclass(frozen=True)
class DateSpans:
    """Holds spans that each run from the start of the year `start` to the start of the year `stop`.

    With `normal`, the years follow a normal distribution that is cut off at those ends.
    """

    start: Floats
    stop: Floats
    centre: Floats
    sd: Floats
    normal: bool

    @classmethod
    def clipped(cls, first: Floats, last: Floats, earliest: Floats, latest: Floats, normal: bool) -> "DateSpans":
        """Takes the first and last years as stated, which reach two standard deviations, and then as clipped."""
        return cls(earliest, latest + 1, (first + last + 1) / 2, (last + 1 - first) / 4, normal)

    def __getitem__(self, rows: Indices) -> "DateSpans":
        return DateSpans(self.start[rows], self.stop[rows], self.centre[rows], self.sd[rows], self.normal)

    @cached_property
    def key(self) -> bytes:
        return digest(np.array([self.start, self.stop, *(self.centre, self.sd) * self.normal]).tobytes())

    def measure(self, years: Floats) -> Floats:
        """Returns a quantity that grows in proportion to the chance of a date before `years`, within each span."""
        return special.ndtr((years - self.centre) / self.sd) if self.normal else years

    @cached_property
    def _limits(self) -> tuple[Floats, Floats]:
        low = self.measure(self.start)
        return low, self.measure(self.stop) - low

    def cdf(self, years: Floats) -> Floats:
        """Returns the chance of a date before `years`."""
        low, extent = self._limits
        return ((self.measure(years) - low) / extent).clip(0, 1)

    def chances(self, edges: Floats) -> Floats:
        """Returns the chance of falling between each pair of neighbouring edges, as (spans, periods)."""
        return np.diff(self.cdf(edges[:, None]), axis=0).T

    def offsets(self, uniforms: NDArray) -> Floats:
        """Returns the years since the start of each span, which are still to be rounded down."""
        low, extent = self._limits
        if not self.normal:
            return uniforms * extent
        years = special.ndtri(low + uniforms * extent) * self.sd + (self.centre - self.start)
        return np.clip(years, 0, self.stop - self.start - 1)


class YearInSpan(Op):
    """Turns a uniform number into a whole year. The other inputs are as for `DateSpans.clipped`."""

    unchecked = swallows_nan = True
    scratch = 3

    def __init__(self, normal: bool) -> None:
        self.key = self._normal = normal

    def compute(self, uniforms: NDArray, first: NDArray, last: NDArray, earliest: NDArray, latest: NDArray) -> NDArray:
        with np.errstate(all="ignore"):
            spans = DateSpans.clipped(first, last, earliest, latest, self._normal)
            years = np.floor(spans.offsets(uniforms))
            return years + np.where(earliest <= latest, earliest, np.nan)

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        return (
            "A date ends before it starts, or lies wholly outside not_before and not_after, so it has no year. "
            "Correct it, or leave that row out with where=."
        )
