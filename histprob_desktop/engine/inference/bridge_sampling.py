"""Estimates the marginal likelihood by bridge sampling (Meng and Wong 1996)."""

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.inference.chain_state import POPULATIONS, Chains, squared_norms
from histprob_desktop.engine.inference.student_mixtures import StudentMixture
from histprob_desktop.engine.result_types import Floats

LARGEST_ERROR = 0.1
"""The standard error of a log evidence that is still reported: a third of the 0.3 that it is good to."""


def bridge_estimate(chains: Chains, draws: Floats, log_likelihoods: Floats, reference: StudentMixture) -> float | None:
    """Returns the log evidence, or None if it cannot be trusted.

    `draws` are from the posterior, in runs of one population each, and `reference` was fitted to earlier ones.
    """

    def log_ratio(scores: Floats, log_likelihood: Floats) -> Floats:
        log_prior = -(squared_norms(scores) + len(scores) * np.log(2 * np.pi)) / 2
        return np.fmax(log_likelihood + log_prior - reference.log_density(scores), -1e250)

    proposed = reference.sample(draws.shape[1], chains.rng)
    inner, outer = log_ratio(draws, log_likelihoods), log_ratio(proposed, chains.potential(proposed).sum(0))
    estimate = float(np.median(inner))
    for _ in range(200):
        above, below = special.expit(outer - estimate), special.expit(estimate - inner)
        if not above.mean() > 1e-200:
            return None
        estimate += (change := float(np.log(above.mean() / below.mean())))
        if abs(change) < 1e-4:
            break
    by_population = below.reshape(POPULATIONS, -1).mean(1)
    variance = above.var() / above.mean() ** 2 / len(above)
    variance += max(below.var() / len(below), by_population.var(ddof=1) / POPULATIONS) / below.mean() ** 2
    return estimate if variance < LARGEST_ERROR**2 and abs(change) < 1e-2 else None
