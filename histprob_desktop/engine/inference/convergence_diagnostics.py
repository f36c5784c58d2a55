"""Judges stored draws by how much independent chains and populations agree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.inference.chain_state import POPULATIONS
from histprob_desktop.engine.result_types import Floats

_POPULATIONS_DIFFER = 6.0
"""An F ratio that chance gives about once in fifty million times."""
_DRIFTS = 5.5
"""In standard errors."""
_STRANDED = 12.0
"""In median absolute deviations: about eight standard deviations."""
_TAIL_RANKS = (1, 3, 10, 30, 100)
_VALUES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Mixing:
    """Holds one figure of each kind for each quantity."""

    effective: Floats
    r_hat: Floats
    """The potential scale reduction between the populations (the nested R-hat of Margossian et al. 2024)."""
    drifts: NDArray[np.bool_]
    """Whether the second half of the draws differs from the first."""


def mixing(draws: Floats) -> Mixing:
    """Judges draws shaped (quantities, draws of a chain, chains), by the worse of their centre and their spread."""
    step = max(1, _VALUES_AT_ONCE // draws[0].size)
    parts = []
    for start in range(0, len(draws), step):
        centred = draws[start : start + step] - draws[start : start + step].mean((1, 2), keepdims=True)
        centre = _judge(centred)
        np.abs(centred, out=centred)
        centred -= centred.mean((1, 2), keepdims=True)
        spread = _judge(centred)
        parts.append((np.minimum(centre[0], spread[0]), np.maximum(centre[1], spread[1]), centre[2] | spread[2]))
    return Mixing(*map(np.concatenate, zip(*parts, strict=True)))


def any_stranded(draws: Floats) -> bool:
    """Says whether some chain ends far from all the others, as the first to find another answer does."""
    late = draws[:, draws.shape[1] // 2 :].mean(1)
    distances = np.abs(late - np.median(late, 1, keepdims=True))
    return bool(np.any(distances.max(1) > _STRANDED * np.median(distances, 1)))


def tails_grew(start: Floats, draws: Floats) -> bool:
    """Says whether later draws lie beyond the outermost starting states more often than chance allows.

    Chains that are still filling a small, distant mode show this well before any mean drifts. It raises a false alarm
    in under 1 round in 100.
    """
    count, ordered, late = start.shape[1], np.sort(start), draws[:, draws.shape[1] // 2 :]
    ranks = [rank for rank in _TAIL_RANKS if 4 * rank <= count]
    # The square root of a small share has the same variance whatever the share.
    margin = -special.ndtri(0.005 / len(ranks) / len(start)) * np.sqrt(1.5 / count) / 2
    for rank in ranks:
        for beyond in (late < ordered[:, rank - 1, None, None], late > ordered[:, -rank, None, None]):
            if np.sqrt(beyond.mean((1, 2)).max()) > np.sqrt(rank / count) + margin:
                return True
    return False


def _judge(centred: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    _, length, chains = centred.shape
    early, late = centred[:, : length // 2].mean(1), centred[:, length // 2 :].mean(1)
    means = (early * (length // 2) + late * (length - length // 2)) / length
    variance = np.einsum("ijk,ijk->i", centred, centred) / (length * chains)
    between_chains = means.var(1, ddof=1)
    between_populations = means.reshape(len(means), POPULATIONS, -1).mean(2).var(1, ddof=1)
    with np.errstate(all="ignore"):
        effective = chains * variance / between_chains
        ratio = between_populations * (chains // POPULATIONS) / between_chains
        # Chains that have not forgotten their start are only as independent as their populations.
        related = (ratio > _POPULATIONS_DIFFER) | ((effective < 2 * chains) & (ratio > 1))
        effective = np.fmin(np.where(related, effective / ratio, effective), length * chains)
        r_hat = np.sqrt(np.fmax(variance / (variance - between_populations * (1 - 1 / POPULATIONS)), 1))
    change = late - early
    return (
        effective,
        r_hat,
        np.abs(change.mean(1)) > _DRIFTS * change.std(1) / np.sqrt(chains) + 1e-12 * np.sqrt(variance),
    )
