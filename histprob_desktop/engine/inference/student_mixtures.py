"""Approximations of the whole posterior: mixtures of Student's t, and their fit to states of the chains."""

from collections.abc import Sequence
from math import lgamma, log, pi

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.inference.chain_state import Archive, squared_norms
from histprob_desktop.engine.result_types import Floats

EM_ROUNDS = 8


class StudentMixture:
    """A mixture of multivariate t distributions. Each component maps a standard t to `mean + root @ t`."""

    def __init__(self, weights: Floats, means: Floats, roots: Floats, inverses: Floats) -> None:
        """`means` are (components, size, 1). `roots` and their `inverses` are triangular."""
        self.weights, self.means, self.roots, self._inverses = weights / weights.sum(), means, roots, inverses
        self.size = size = means.shape[1]
        self.df = df = 4 + size
        constant = lgamma((df + size) / 2) - lgamma(df / 2) - size / 2 * log(df * pi)
        self.log_volumes = np.log(np.diagonal(roots, 0, 1, 2)).sum(1)
        self._offsets = np.log(self.weights) - self.log_volumes + constant

    @classmethod
    def of_parts(cls, parts: Sequence["StudentMixture"]) -> "StudentMixture":
        fields = ((part.weights, part.means, part.roots, part._inverses) for part in parts)
        return cls(*map(np.concatenate, zip(*fields, strict=True)))

    @classmethod
    def of_covariances(cls, weights: Floats, means: Floats, covariances: Floats) -> "StudentMixture":
        roots: NDArray = np.linalg.cholesky(covariances)
        return cls(weights, means, roots, np.linalg.inv(roots))

    def whiten(self, scores: Floats) -> Floats:
        """Returns the scores as each component's standard t: (components, size, scenarios)."""
        return self._inverses @ (scores - self.means)

    def log_joint(self, white: Floats) -> Floats:
        """Returns the logarithm of each component's weight times its density."""
        return self._offsets[:, None] - (self.df + self.size) / 2 * np.log1p(squared_norms(white) / self.df)

    def log_density(self, scores: Floats) -> Floats:
        return np.logaddexp.reduce(self.log_joint(self.whiten(scores)))

    def place(self, white: Floats, components: NDArray[np.intp]) -> Floats:
        """Undoes `whiten`, for one component in each scenario."""
        if len(self.weights) == 1:
            return self.means[0] + self.roots[0] @ white
        placed = np.empty(white.shape)
        for number, (mean, root) in enumerate(zip(self.means, self.roots, strict=True)):
            chosen = np.flatnonzero(components == number)
            placed[:, chosen] = mean + root @ white[:, chosen]
        return placed

    def components(self, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        return np.searchsorted(np.cumsum(self.weights[:-1]), rng.random(count))

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        white = rng.standard_normal((self.size, count)) / np.sqrt(rng.chisquare(self.df, count) / self.df)
        return self.place(white, self.components(count, rng))


def _moments(scores: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns the weights, means and covariances of components that each have a row of `shares` in the states."""
    counts = shares.sum(1)
    means = (shares @ scores.T / counts[:, None])[:, :, None]
    centred = scores - means
    covariances = centred * shares[:, None] @ centred.transpose(0, 2, 1) / counts[:, None, None]
    diagonal = np.einsum("kii->ki", covariances)
    diagonal += 1e-10 * diagonal + 1e-28
    return counts, means, covariances


def fit_single(archive: Archive) -> StudentMixture:
    return StudentMixture.of_covariances(*_moments(archive.scores, np.ones((1, archive.scores.shape[1]))))


def fit_mixture(archive: Archive, components: int, rng: np.random.Generator) -> StudentMixture:
    """Fits by expectation-maximisation from k-means++ seeds. One more component covers all the states."""
    scores = archive.scores
    standard = (scores - archive.mean) / archive.sd
    distances = [squared_norms(standard - standard[:, rng.integers(scores.shape[1]), None])]
    while len(distances) < components:
        reach = np.cumsum(np.min(distances, 0))
        distances.append(squared_norms(standard - standard[:, np.searchsorted(reach, rng.random() * reach[-1]), None]))
    shares = (np.argmin(distances, 0) == np.arange(components)[:, None]) * 1.0
    for _ in range(EM_ROUNDS):
        shares = shares[shares.sum(1) > 2 * len(scores) + 2]
        mixture = StudentMixture.of_covariances(*_moments(scores, shares))
        shares = special.softmax(mixture.log_joint(mixture.whiten(scores)), 0)
    shares = np.vstack([shares[shares.sum(1) > 2 * len(scores) + 2], np.full(scores.shape[1], 0.05)])
    return StudentMixture.of_covariances(*_moments(scores, shares))
