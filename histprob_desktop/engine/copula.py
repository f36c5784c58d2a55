"""Turns stated rank correlations into the matrix of a Gaussian copula.

Beliefs are numbered from 0 to `size - 1`. `stated` gives Spearman's rank correlation for some pairs of them, each
pair once, either way round.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.engine.correlation_completion import max_determinant, regularised_completion, unit_diagonal
from histprob_desktop.engine.correlation_feasibility import (
    FeasibilitySearch,
    Pair,
    infeasible_cycle,
    infeasible_subset,
    limit_violation,
    project,
)
from histprob_desktop.engine.result_types import Floats

TOLERANCE = 0.01
"""How far, in rank, a judgement may be bent to make the set valid."""


class InfeasibleCorrelations(Exception):
    """No valid matrix comes within `TOLERANCE` of the judgements on `pairs`; without any one of them, one does."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self.pairs = tuple(pairs)
        super().__init__(self.pairs)


def copula_correlation(rank: ArrayLike) -> Floats:
    """Returns the correlation of normal scores that gives this rank correlation."""
    # The sine falls just short of 1/2 in floating point, and lockstep must be exact.
    return np.where(np.abs(rank) >= 1, np.sign(rank), 2 * np.sin(np.multiply(rank, np.pi / 6)))[()]


def rank_correlation(r: ArrayLike) -> Floats:
    return np.where(np.abs(r) >= 1, np.sign(r), 6 / np.pi * np.arcsin(np.divide(r, 2)))[()]


def copula_matrix(size: int, stated: Mapping[Pair, float]) -> Floats:
    """Returns the copula's matrix, which may be singular, with unstated pairs as the stated ones imply.

    Raises `InfeasibleCorrelations`.
    """
    outcome = _complete(size, tuple(stated.items()))
    if isinstance(outcome, list):
        raise InfeasibleCorrelations(pair if pair in stated else (pair[1], pair[0]) for pair in outcome)
    return outcome.copy()


def nearest_valid_ranks(
    size: int, stated: Mapping[Pair, float], locked: Collection[Pair] = (), tied: Iterable[Sequence[Pair]] = ()
) -> dict[Pair, float]:
    """Returns the valid ranks closest to those stated, by least squares, to two decimals.

    `locked` pairs keep their ranks; `InfeasibleCorrelations` is raised if they clash among themselves. The pairs in
    each of `tied` are one judgement, and keep one value.
    """
    copula_matrix(size, {pair: stated[pair] for pair in locked})
    ranks, fixed = _symmetric_matrix(size, stated, 0.0), set(locked)
    weights = _symmetric_matrix(size, dict.fromkeys(stated, 1.0), 0.0)
    trusted = _symmetric_matrix(size, dict.fromkeys(fixed, 1.0), 0.0) > 0
    low, high = _limits(ranks, trusted)
    groups = [tuple(np.array(group).T) for group in tied]
    fit = _least_squares(copula_correlation(ranks), np.where(trusted, 1e4, weights), low, high, groups)
    found = rank_correlation(fit)
    for group in groups:
        found[group] = found[group].mean()
    moved = {pair for pair, rank in stated.items() if pair not in fixed and abs(found[pair] - rank) > TOLERANCE / 2}
    return {pair: round(float(found[pair]), 2) + 0.0 if pair in moved else rank for pair, rank in stated.items()}


@lru_cache(maxsize=32)
def _complete(size: int, judgements: tuple[tuple[Pair, float], ...]) -> Floats | list[Pair]:
    """Returns the matrix, or the pairs that clash. It is cached, since most edits leave the correlations alone."""
    ranks = _symmetric_matrix(size, dict(judgements), np.nan)
    known = ~np.isnan(ranks)
    ranks[~known] = 0
    target = copula_correlation(ranks)
    exact = max_determinant(target, known)
    if exact is not None:
        return exact
    low, high = _limits(ranks, known)
    if ring := infeasible_cycle(low, high):
        return ring
    pairs = [(min(pair), max(pair)) for pair, _ in judgements]
    search = FeasibilitySearch(low, high, 20)
    if search.proof is None:
        bent = regularised_completion(target, known)
        if limit_violation(bent, low, high) <= 0:
            return bent
        search = FeasibilitySearch(low, high, 3 * _steps(size), start=bent)
    if search.proof is not None:
        return infeasible_subset(low, high, pairs, search.proof)
    if limit_violation(search.matrix, low, high) > TOLERANCE / 10:
        return infeasible_subset(low, high, pairs, np.linalg.inv(search.matrix + 1e-6 * np.eye(size)).astype(float))
    # The search leaves unstated pairs wherever it last had them.
    completed = regularised_completion(search.matrix, known)
    return completed if limit_violation(completed, low, high) < TOLERANCE / 20 else search.matrix


def _symmetric_matrix(size: int, values: Mapping[Pair, float], elsewhere: float) -> Floats:
    matrix = np.full((size, size), elsewhere)
    a, b = np.array(list(values), dtype=int).reshape(-1, 2).T
    matrix[a, b] = matrix[b, a] = list(values.values())
    np.fill_diagonal(matrix, 1)
    return matrix


def _limits(ranks: Floats, held: np.ndarray) -> tuple[Floats, Floats]:
    low = np.where(held, copula_correlation(ranks - TOLERANCE), -1)
    np.fill_diagonal(low, 1)
    return low, np.where(held, copula_correlation(ranks + TOLERANCE), 1)


def _steps(size: int) -> int:
    return max(200, min(3000, 4_000_000 // size**2))


def _least_squares(
    target: Floats, weights: Floats, low: Floats, high: Floats, groups: Sequence[tuple[np.ndarray, ...]]
) -> Floats:
    """Returns the valid matrix between the limits that is closest to `target` in weighted squares."""

    def pull(state: Floats) -> Floats:
        wanted = (weights * target + state) / (weights + 1)
        for a, b in groups:
            wanted[a, b] = wanted[b, a] = wanted[a, b].mean()
        return np.clip(wanted, low, high)

    fit = before = target
    for wanted, fit, _ in project(target, pull, _steps(len(target))):
        if np.abs(fit - wanted).max() < 1e-6 and np.abs((fit - before)[weights > 0]).max() < 1e-6:
            break
        before = fit
    return unit_diagonal(fit)
