"""The texts that a variable's row displays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from histprob_desktop.document.model import Variable
from histprob_desktop.engine.result_types import Result
from histprob_desktop.figures.result_text import interval_ends_text, prefers_median, statistic_text
from histprob_desktop.language.number_formatting import count_text, probability_text, spoken_unit
from histprob_desktop.problems import Problem


@dataclass(frozen=True)
class RowState:
    """Holds a variable with its problem and result, and formats them for its row."""

    variable: Variable
    problem: Problem | None
    result: Result | None
    current: bool
    """False for figures that are out of date or were left unfinished."""
    cause: str
    """The name of the item whose problem leaves this one without a result."""
    suggested_unit: str = ""

    @property
    def unit(self) -> str:
        """Returns the stated unit, or else the one that the formula implies."""
        return self.variable.unit or self.suggested_unit or (self.result.unit if self.result else "")

    @cached_property
    def mean(self) -> str:
        if self.result is None or self.result.axes:
            return ""
        summary = self.result.summary()
        if self.result.event:
            return probability_text(summary.mean, error=summary.mean_error)
        if prefers_median(summary):
            return _abbreviate(statistic_text(summary, "median", self.result.unit)) + "*"
        return _abbreviate(statistic_text(summary, "mean", self.result.unit))

    @cached_property
    def interval(self) -> str:
        """Returns the interval as text or, where there is none, the reason."""
        result = self.result
        if result is None:
            if not self.variable.formula.strip():
                return ""
            return "has a problem" if self.has_error else "held up" if self.cause else ""
        if len(result.axes) == 1 and result.axes[0].positions is None:
            return count_text(len(result.axes[0]), "row")
        if len(result.axes) > 1:
            return " × ".join(f"{len(axis):,}" for axis in result.axes) + " values"
        if result.axes:
            return f"by {result.axes[0].name}"
        summary = result.summary()
        if result.event:
            return "probability"
        return "fixed" if summary.least == summary.greatest else _abbreviate(interval_ends_text(summary, result.unit))

    @property
    def has_error(self) -> bool:
        return self.problem is not None and self.problem.severity == "error"

    @property
    def tooltip_text(self) -> str:
        """Returns the tooltip for the statistics."""
        if self.problem:
            return self.problem.message
        if self.result is None:
            return f"There are no figures until the problem in {self.cause} is mended." if self.cause else ""
        if self.result.axes:
            return f"Select the row to see the figures along {' and '.join(axis.name for axis in self.result.axes)}."
        if prefers_median(self.result.summary()):
            return "The median is shown, since a few extreme scenarios make the mean unstable."
        return self.figures

    @property
    def figures(self) -> str:
        """Returns the mean, the interval and the unit on one line."""
        if self.result is None or self.result.axes:
            return self.interval
        unit = spoken_unit(self.result.unit)
        return f"{self.mean} ({self.interval}) {unit}".strip()

    def looks_like(self, other: "RowState") -> bool:
        """Returns whether the two would be painted alike, though they may come from different runs."""
        if replace(self, result=other.result) != other:
            return False
        if self.result is other.result or self.result is None or other.result is None:
            return self.result is other.result
        same_shape = np.array_equal(self.result.percentiles, other.result.percentiles)
        return same_shape and (self.mean, self.interval) == (other.mean, other.interval)


def _abbreviate(text: str) -> str:
    """Abbreviates the words of a number, so that it fits in a column."""
    text = text.replace(" million", "M").replace(" billion", "bn")
    return text if "−" in text else text.replace(" to ", "–")
