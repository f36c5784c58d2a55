"""Conditions correlated normal scores on what is supposed about some of them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.graph.nodes import Axes, Op, digest
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.result_types import Floats


class ConditionScores(Op):
    """Draws jointly normal scores given that those in `rows` lie from `low` to `high` (Matheron's rule).

    `columns` holds the correlation of every score with each of `rows`. All the limits but one pair at most are equal.
    """

    scratch, unchecked = 3, True

    def __init__(self, columns: Floats, rows: list[int], low: Floats, high: Floats, axes: Axes = ()) -> None:
        self.key, self.mixed_axes = (digest(columns.tobytes() + low.tobytes() + high.tobytes()), tuple(rows)), axes
        exact = low == high
        self._rows, self._values = np.array(rows)[exact], low[exact, None]
        self._regression = columns[:, exact] @ np.linalg.pinv(columns[self._rows][:, exact], 1e-9)
        self._ranged: tuple[int, Floats, float, float] | None = None
        for at in np.flatnonzero(~exact):
            assert self._ranged is None
            covariances = columns[:, at] - self._regression @ columns[self._rows, at]
            self._ranged = rows[at], covariances, low[at], high[at]

    def bind(self, block: Block) -> Callable[..., NDArray]:
        # The partners' most likely values are no longer those of their beliefs, so there is no point estimate.
        return (lambda scores: scores * np.nan) if block.point else self.compute

    def compute(self, scores: NDArray) -> NDArray:
        flat = scores.reshape(len(self._regression), -1)
        flat = flat + self._regression @ (self._values - flat[self._rows])
        if self._ranged:
            row, covariances, low, high = self._ranged
            # A score in lockstep with one of the others is settled already.
            if covariances[row] > 1e-9:
                mean, sd = (self._regression[row] @ self._values).item(), np.sqrt(covariances[row])
                own = (flat[row] - mean) / sd
                flat += np.outer(covariances / sd, _truncated(own, (low - mean) / sd, (high - mean) / sd) - own)
        return flat.reshape(scores.shape)


def _truncated(scores: Floats, low: float, high: float) -> Floats:
    """Maps standard normal scores, in order, to those of a normal truncated to these limits."""
    if low > 0:
        return -_truncated(-scores, -high, -low)
    below, up_to = special.ndtr(np.array([low, high]))
    return np.clip(special.ndtri(np.maximum(below + special.ndtr(scores) * (up_to - below), 1e-300)), low, high)
