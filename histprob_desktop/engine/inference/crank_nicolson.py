"""Moves all coordinates at once, by proposals that leave an approximation of the posterior unchanged."""

import numpy as np

from histprob_desktop.engine.inference.chain_state import Archive, Chains, Move, adapted, squared_norms
from histprob_desktop.engine.inference.fisher_posterior_approximation import MOST_SLICES, FisherInformation
from histprob_desktop.engine.inference.student_mixtures import (
    EM_ROUNDS,
    StudentMixture,
    fit_mixture,
    fit_single,
)

_MOST_COMPONENTS = 8
_MOST_FOR_EM = 1000


def _room(archive: Archive, chains: Chains) -> int:
    """Returns how many covariance matrices the archive has states for.

    A fit to the very particles that it then moves makes them shrink together, unless they far outnumber its entries.
    """
    size, count = archive.scores.shape
    return count // (8 * size + 2 * size**2 * (count <= chains.count))


class CrankNicolson(Move):
    """Takes a preconditioned Crank-Nicolson step about a t fitted to the archive (Cotter et al. 2013; Kamatani 2018).

    A step of size 1 is an independent draw from that reference.
    """

    name = "preconditioned Crank-Nicolson"

    def __init__(self) -> None:
        self._step = 1.0
        self.reference: StudentMixture | None = None

    def cost(self, chains: Chains) -> float:
        components = len(self.reference.weights) if self.reference else 1
        return super().cost(chains) + components * chains.scores.size * (15 + len(chains.scores) / 6) + 60_000

    def fitting_cost(self, chains: Chains) -> float:
        return 100_000 + chains.scores.size * len(chains.scores) / 4

    def fit(self, archive: Archive, chains: Chains) -> bool:
        try:
            self.reference = self._fitted(archive, chains)
        except np.linalg.LinAlgError:
            self.reference = None
        return self.reference is not None

    def _fitted(self, archive: Archive, chains: Chains) -> StudentMixture | None:
        return fit_single(archive) if _room(archive, chains) else None

    def step(self, chains: Chains, adapt: bool) -> None:
        reference, rng, count = self.reference, chains.rng, chains.count
        assert reference is not None
        whitened = reference.whiten(chains.scores)
        joint = reference.log_joint(whitened)
        own = np.argmax(joint + rng.gumbel(size=joint.shape), 0) if len(joint) > 1 else np.zeros(count, np.intp)
        white = whitened[own, :, np.arange(count)].T if len(joint) > 1 else whitened[0]
        # Given its scale, a t is a normal, which the step leaves unchanged.
        scale = np.sqrt((reference.df + squared_norms(white)) / rng.chisquare(reference.df + reference.size, count))
        white = np.sqrt(1 - self._step**2) * white + self._step * scale * rng.standard_normal(white.shape)
        if len(joint) > 1:
            own = np.where(rng.random(count) < max(self._step, 0.3), reference.components(count, rng), own)
        proposal = reference.place(white, own)
        after = reference.log_density(proposal) if len(joint) > 1 else reference.log_joint(white[None])[0]
        accepted = chains.metropolis(proposal, np.logaddexp.reduce(joint) - after)
        if adapt:
            self._step = float(adapted(self._step, accepted.mean(), 0.25, 1))


class MixtureCrankNicolson(CrankNicolson):
    """Uses a mixture as the reference, so that chains pass between modes and along curved ridges."""

    name = "Crank-Nicolson about a mixture"

    def fitting_cost(self, chains: Chains) -> float:
        return EM_ROUNDS * (200_000 + _MOST_COMPONENTS * _MOST_FOR_EM * (25 + 8 * len(chains.scores)))

    def _fitted(self, archive: Archive, chains: Chains) -> StudentMixture | None:
        size, count = archive.scores.shape
        components = min(_MOST_COMPONENTS, _room(archive, chains), count // (15 * (size + 2)))
        if count > (most := max(_MOST_FOR_EM, 150 * size)):
            archive = Archive.of(archive.scores[:, chains.rng.permutation(count)[:most]])
        return fit_mixture(archive, components, chains.rng) if components > 1 else None


class GaussNewtonCrankNicolson(CrankNicolson):
    """Takes the reference from the Fisher information, where there are too many coordinates for a covariance."""

    name = "Crank-Nicolson about a Gauss-Newton approximation"

    def __init__(self, information: FisherInformation) -> None:
        super().__init__()
        self._information = information

    def fitting_cost(self, chains: Chains) -> float:
        return self._information.cost() * (
            1 + (len(self._information.scales) + MOST_SLICES) * bool(self._information.scales)
        )

    def _fitted(self, archive: Archive, chains: Chains) -> StudentMixture | None:
        return self._information.about_slices(archive, chains.exponent)


class LaplaceCrankNicolson(GaussNewtonCrankNicolson):
    """Centres that reference on the mode. It does not lean on the particles, so it can rescue those that lag."""

    name = "Crank-Nicolson about a Laplace approximation"

    def fitting_cost(self, chains: Chains) -> float:
        return 3 * self._information.cost()

    def _fitted(self, archive: Archive, chains: Chains) -> StudentMixture | None:
        start = archive.mean if self.reference is None else self.reference.means[0]
        return self._information.about_mode(start, archive.sd, chains)

    def step(self, chains: Chains, adapt: bool) -> None:
        # Short steps would never reach the mode.
        super().step(chains, adapt=False)
