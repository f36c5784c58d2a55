"""Defines the options and helpers that the charts of witnesses and juries share."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from histprob_desktop.analysis.evidence.testimony import Witness
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.figures.chart_spec import Curve, Scale
from histprob_desktop.language.number_formatting import number_text, probability_text

MAX_PEOPLE = 100_000

Probability = Annotated[float, Meta(gt=0, lt=1)]
Count = Annotated[int, Meta(ge=0, le=MAX_PEOPLE)]
PositiveCount = Annotated[int, Meta(ge=1, le=MAX_PEOPLE)]


class WitnessOptions(Struct, frozen=True):
    """Holds a figure's options. A witness is described by `ratio` or, with `by_rates`, by `if_true` and `if_false`."""

    prior: Probability = 0.01
    standard: Probability = 0.9
    by_rates: bool = False
    ratio: float = 1.1
    if_true: Probability = 0.9
    if_false: Probability = 0.4
    confirming: Count = 30
    denying: Count = 10
    heard: PositiveCount = 3
    approached: PositiveCount = 10
    accuracy: Probability = 0.6
    jurors: PositiveCount = 11

    @property
    def witness(self) -> Witness:
        return Witness(self.if_true, self.if_false) if self.by_rates else Witness.of_ratio(self.ratio)

    def standard_line(self, last: float) -> Curve:
        return Curve([0, last], [self.standard] * 2, 1, dashed=True, ink="muted", name="Standard of proof")


def percent(probability: float) -> str:
    """Formats a probability that the user stated, with all its digits."""
    return number_text(probability, "%")


def open_probability_text(probability: float) -> str:
    """Formats a probability that only rounding can have made 0 or 1."""
    return probability_text(float(np.clip(probability, 1e-15, 1 - 1e-15)))


def probability_scale(label: str) -> Scale:
    return Scale(0, 1.02, label, unit="%", grid=True)


def whole_numbers(first: int, last: int) -> Floats:
    """Returns the whole numbers from `first` to `last`, thinned to as many as a curve needs."""
    return np.unique(np.rint(np.linspace(first, last, 400)))
