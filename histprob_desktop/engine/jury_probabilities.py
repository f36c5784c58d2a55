"""Computes how many witnesses a standard of proof needs, and how often a majority is right (Condorcet)."""

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.result_types import Floats

_ROUNDING = 4 * np.finfo(float).eps


def witnesses(prior: ArrayLike, target: ArrayLike, ratio: ArrayLike) -> Floats:
    """Returns the fewest witnesses, each with this likelihood ratio, who take `prior` strictly past `target`.

    The arguments broadcast. The result is NaN where no number can: the ratio is 1 or points away from the target,
    or a probability is not strictly between 0 and 1.
    """
    prior, target, ratio = (np.asarray(value, dtype=float) for value in (prior, target, ratio))
    with np.errstate(all="ignore"):
        start, goal = np.log(prior / (1 - prior)), np.log(target / (1 - target))
        # Ratios of 0 and infinity settle the matter at once, as any step this long does.
        step = np.clip(np.log(ratio), -1e4, 1e4)
        needed = (goal - start) / step
        # Two witnesses at 3:1 take 50% exactly to 90%, but in binary 0.9 is a little off. Whatever is within the
        # rounding error of the inputs is a tie, and a tie needs one more.
        slack = 1 / (1 - prior) + 1 / (1 - target) + abs(start) + abs(goal) + abs(needed) * (1 + abs(step))
        count = np.floor(needed + np.minimum(_ROUNDING * slack / abs(step), 0.5)) + 1
    return np.where(np.isfinite(count) & (count >= 1), count, np.nan)


def majority(n: ArrayLike, accuracy: ArrayLike) -> Floats:
    """Returns the chance that more than half of `n` independent jurors are right. A tied vote is not a majority.

    The arguments broadcast. The result is NaN unless `n` is a whole number from 0 and `accuracy` lies from 0 to 1.
    """
    n, accuracy = np.asarray(n, dtype=float), np.asarray(accuracy, dtype=float)
    with np.errstate(all="ignore"):
        jurors = np.rint(n)
        valid = (abs(n - jurors) <= _ROUNDING * jurors) & (jurors >= 0) & (accuracy >= 0) & (accuracy <= 1)
        enough = jurors // 2 + 1
        chance = np.where(jurors == 0, 0.0, special.betainc(enough, jurors - enough + 1, accuracy))
    return np.where(valid, chance, np.nan)
