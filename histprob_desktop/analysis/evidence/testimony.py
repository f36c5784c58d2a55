"""Computes the worth of witnesses: alone, against one another, and when a party has selected them."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.jury_probabilities import majority
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.problems import UserError

STANDARDS = (0.5, 0.9, 0.99)
MAX_JURY = 1_000_001


@dataclass(frozen=True)
class Witness:
    """Holds how often a witness confirms a claim when it is true and when it is false."""

    if_true: float
    if_false: float

    def __post_init__(self) -> None:
        if not (0 < self.if_true < 1 and 0 < self.if_false < 1):
            raise UserError(
                "How often a witness confirms a claim must lie between 0% and 100%, without reaching either."
            )

    @classmethod
    def of_ratio(cls, ratio: float) -> "Witness":
        """Returns a witness who errs equally often both ways, so that a denial just cancels a confirmation."""
        if not 1e-9 <= ratio <= 1e9:
            raise UserError("A witness's likelihood ratio must be above 0 and at most a billion. Try 1.1 or 3.")
        return cls(ratio / (1 + ratio), 1 / (1 + ratio))

    @property
    def ratio(self) -> float:
        return self.if_true / self.if_false

    @property
    def denial_ratio(self) -> float:
        return (1 - self.if_true) / (1 - self.if_false)


def log_odds_after(prior: float, witness: Witness, confirming: ArrayLike, denying: ArrayLike = 0) -> Floats:
    """Returns the claim's log odds after so many independent confirmations and denials."""
    for_it, against = np.multiply(confirming, np.log(witness.ratio)), np.multiply(denying, np.log(witness.denial_ratio))
    return special.logit(prior) + for_it + against


def confirmations_needed(prior: float, standard: float, witness: Witness, denying: int) -> int | None:
    """Returns the fewest confirmations that pass `standard` despite the denials, or None if none would."""
    if witness.ratio <= 1:
        return None
    short = float(special.logit(standard) - log_odds_after(prior, witness, 0, denying)) / math.log(witness.ratio)
    # Landing on the standard, to within rounding, is not passing it.
    return max(math.floor(short + 1e-9) + 1, 0)


def log_ratio_of_chosen(witness: Witness, heard: int, most_approached: int) -> Floats:
    """Returns the log likelihood ratio of `heard` confirmations picked from `heard` to `most_approached` people.

    All that the court learns is that at least so many confirmed, so this is the logarithm of
    P(at least `heard` confirm | true) / P(at least `heard` confirm | false).
    """
    refusals = np.arange(most_approached - heard + 1)
    # Summing over the person at whom the party has found enough gives every number approached in one pass.
    log_orders = np.concatenate([[0.0], np.cumsum(np.log((heard - 1 + refusals[1:]) / refusals[1:]))])

    def log_enough(rate: float) -> Floats:
        return np.logaddexp.accumulate(log_orders + heard * np.log(rate) + refusals * np.log1p(-rate))

    return log_enough(witness.if_true) - log_enough(witness.if_false)


def smallest_jury(accuracy: float, standard: float) -> int | None:
    """Returns the fewest jurors whose majority is right more often than `standard`, or None beyond `MAX_JURY`."""
    if accuracy > standard:
        return 1
    # An even jury never does better than the odd one below it, so only odd sizes are tried.
    sizes = range(1, MAX_JURY + 1, 2)
    found = bisect_left(sizes, True, key=lambda size: bool(majority(size, accuracy) > standard))
    return sizes[found] if accuracy > 0.5 and found < len(sizes) else None
