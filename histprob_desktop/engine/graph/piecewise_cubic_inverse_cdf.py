"""A quantile function as one cubic for each stratum of a hypercube, which needs no look-up."""

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.random_streams import CUBE, JITTER_STEPS, LatinHypercubes
from histprob_desktop.engine.result_types import Floats

# Both ends are knots, so that no jump or kink in a stratum escapes the check at its middle.
_KNOTS = np.array([0, 0.25, 0.75, 1]) * (JITTER_STEPS - 1)
_CHECK = JITTER_STEPS // 2
_FIT = np.linalg.inv(np.vander(_KNOTS[1:] / JITTER_STEPS, 4, increasing=True)[:, 1:])
_FIT /= (float(JITTER_STEPS) ** np.arange(1, 4))[:, None]
_UNIFORMS = (np.arange(CUBE) + (np.append(_KNOTS, _CHECK)[:, None] + 0.5) / JITTER_STEPS) / CUBE
_UNIFORMS[:, [0, -1]] = 0.5  # The outermost strata have no cubic, and their far ends are slow to work out.
_TOLERANCE = 2e-5
"""Of a stratum's width: an error of 2e-8 in probability."""


class StratifiedQuantile:
    """Evaluates a quantile function by cubics. The outermost strata, and any that a cubic misses, are exact."""

    def __init__(self, distribution: Distribution) -> None:
        self._distribution = distribution
        with np.errstate(all="ignore"):
            exact = distribution.quantile(_UNIFORMS)
            self._base = exact[0]
            # Single precision is ample for the step from the start of a stratum, and twice as quick.
            self._terms = np.einsum("ij,jk->ik", _FIT, exact[1:4] - exact[0]).astype(np.float32)
            error = np.abs(self._cubic(np.full((1, CUBE), _CHECK, np.uint16))[0] - exact[4])
            width = exact[3] - exact[0]
            rounding = 8 * np.spacing(np.abs(exact[4]))
            fits = width == 0 if distribution.discrete else error <= _TOLERANCE * width + rounding
        fits &= (width == 0) | ((width > 1e-18) & (width < 1e36))  # What single precision can hold.
        fits[[0, -1]] = False
        self._missed = np.flatnonzero(~fits)
        self._terms[:, self._missed] = 0

    def _cubic(self, jitter: NDArray[np.uint16]) -> Floats:
        position = jitter.astype(np.float32)
        step = position * self._terms[2]
        step += self._terms[1]
        step *= position
        step += self._terms[0]
        step *= position
        return step + self._base

    def values(self, cubes: LatinHypercubes) -> Floats:
        if len(self._missed) > CUBE // 2:
            return self._distribution.quantile(cubes.uniforms())
        values = self._cubic(cubes.jitter)
        values[:, self._missed] = self._distribution.quantile(cubes.uniforms(self._missed))
        return values
