"""What a run returns. Light to import: the window reads these before the engine has loaded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.language.tokens import quoted
from histprob_desktop.problems import Problem

Floats = NDArray[np.float64]

PROBABILITIES = np.concatenate([[0.001, 0.0025], np.arange(1, 200) / 200, [0.9975, 0.999]])
"""Where `Result.percentiles` is given."""
PERMILLES = np.linspace(0, 1, 1001)


@dataclass(frozen=True, eq=False)
class Dimension:
    """An axis, or the rows of a table."""

    name: str
    labels: Sequence[str]
    """For display: "14 CE", "100–51 BCE", "Italy", or a row's number."""
    positions: Floats | None = None
    """None for a table."""
    widths: Floats | None = None
    calendar: bool = False
    keyed: bool = False
    title: str = ""
    """The label that the user gave an axis."""
    unit: str = ""
    """"%" for an axis of percentages."""
    groups: bool = False
    """Its positions are the distinct values by which a count is split."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def edges(self) -> Floats:
        """Returns where each position of an axis begins, and where the last ends."""
        assert self.positions is not None and self.widths is not None
        return np.append(self.positions, self.positions[-1] + self.widths[-1])

    def place_text(self, index: int) -> str:
        """Returns a label that can stand alone: "14 CE", "Italy", "age 5", "row 3"."""
        if self.calendar or self.keyed:
            return self.labels[index]
        return f"{'row' if self.positions is None else self.name} {self.labels[index]}"

    def literal(self, index: int) -> str:
        """Returns the text that picks this position between square brackets."""
        if self.positions is None:
            return quoted(self.labels[index]) if self.keyed else str(index + 1)
        position = float(self.positions[index])
        if self.calendar:
            return f"{position:.0f} CE" if position > 0 else f"{1 - position:.0f} BCE"
        return f"{position:.15g}"


def cell_text(axes: Sequence[Dimension], cell: int) -> str:
    """Returns the place of a result's value, counted with the last axis changing fastest: "Italy, 14 CE"."""
    index = np.unravel_index(cell, [len(axis) for axis in axes])
    return ", ".join(axis.place_text(int(at)) for axis, at in zip(axes, index, strict=True))


def pick_text(name: str, axes: Sequence[Dimension], index: Iterable[int]) -> str:
    """Returns the formula for one position, such as `share[212 CE]`, or just `name` if there are no axes."""
    keys = ", ".join(axis.literal(at) for axis, at in zip(axes, index, strict=True))
    return f"{name}[{keys}]" if axes else name


def last_pick_text(name: str, axes: Sequence[Dimension]) -> str:
    return pick_text(name, axes, (len(axis) - 1 for axis in axes))


@dataclass(frozen=True)
class Summary:
    """Holds the statistics of one quantity. NaN marks one that does not exist."""

    mean: float
    sd: float
    median: float
    mode: float
    low: float
    high: float
    shortest_low: float
    shortest_high: float
    point: float
    least: float
    greatest: float
    mean_error: float
    median_error: float
    low_error: float
    high_error: float
    unstable: bool
    """A few scenarios dominate the variance, or there is no mean: the median should lead."""
    discrete: bool

    @property
    def blank(self) -> bool:
        """Returns whether it has no value at all, because its row has an empty cell."""
        return bool(np.isnan(self.least))


@dataclass(frozen=True, eq=False)
class Result:
    """Holds the summary statistics of one target, at each position of its axes."""

    name: str
    """A variable's name, `question.hypothesis`, or the formula that was asked for."""
    axes: tuple[Dimension, ...]
    statistics: Mapping[str, NDArray]
    """An array shaped like `axes` for each field of `Summary`. For highest-density sets, a random result also has its
    sampling "noise", and in a run that is long enough its quantiles at `PERMILLES`, as "permilles"."""
    percentiles: Floats
    """Shaped like `axes`, with a last dimension for `PROBABILITIES`."""
    scenarios: Floats
    """A few single scenarios: shaped like `axes`, with a last dimension of 8."""
    label: str = ""
    unit: str = ""
    """The variable's, also for a pick such as `share[212 CE]`; "%" for a posterior."""
    event: bool = False
    """True or false in each scenario, so that the mean is a probability."""
    possible: Floats | None = None
    """For dates that only ranges, order and durations bind, the exact least and greatest along a last dimension."""

    def summary(self, *index: int) -> Summary:
        return Summary(**{each.name: self.statistics[each.name][index].item() for each in fields(Summary)})


@dataclass(frozen=True)
class Inference:
    """Says how the observations were applied. With no `chains`, the scenarios were reweighted."""

    effective: float
    """The least effective number of scenarios."""
    log_evidence: float | None
    """The logarithm of the observations' probability or density under the beliefs, where it is good to 0.3."""
    chains: int = 0
    stages: int = 0
    """Of tempering."""
    steps: int = 0
    """Of each chain, while its draws were stored."""
    stored: int = 0
    r_hat: float = 1.0
    """The largest between the independent populations."""
    moves: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Run:
    """Holds the results and problems of one simulation."""

    draws: int
    """The scenarios that were run."""
    seed: int
    interval: float
    results: Mapping[str, Result]
    """Without those that have an error or depend on one."""
    problems: tuple[Problem, ...]
    complete: bool = True
    """False for the first part of a longer run."""
    inference: Inference | None = None
    """Where observations were applied."""
    blocked: Mapping[str, str] = field(default_factory=dict)
    """For each name that has no figures, the `where` of the problem that is to blame."""
    suggested_units: Mapping[str, str] = field(default_factory=dict)
    """For variables that state no unit, the one that follows from their formula's parts."""

    @property
    def effective(self) -> float | None:
        return self.inference.effective if self.inference else None

    @property
    def log_evidence(self) -> float | None:
        return self.inference.log_evidence if self.inference else None

    def error_blocking(self, name: str) -> Problem | None:
        """Returns the error that leaves the result `name` without figures."""
        where = self.blocked.get(name, name)
        return next((each for each in self.problems if each.severity == "error" and each.where == where), None)
