"""Decides whether any valid correlation matrix lies between two limits, and if not, which entries are to blame.

`low` and `high` are symmetric, 1 on the diagonal, and -1 and 1 where nothing was stated.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from histprob_desktop.engine.correlation_completion import unit_diagonal
from histprob_desktop.engine.result_types import Floats

Pair = tuple[int, int]
_Item = TypeVar("_Item")

_SLACK = 2e-5
_SEARCH_BUDGET = 6e6
"""Matrix entries to work through in paring a clash down: about a second, but counted so that the answer repeats."""


def project(start: Floats, pull: Callable[[Floats], Floats], steps: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Douglas-Rachford splitting between `pull` (a proximal map) and the positive semidefinite matrices.

    Yields what `pull` wants, the semidefinite matrix beside it, and the semidefinite force that holds the two apart.
    """
    state = start
    for _ in range(steps):
        wanted = pull(state)
        mirrored = 2 * wanted - state
        values, vectors = np.linalg.eigh(mirrored)
        below = values < 0
        force = (vectors[:, below] * -values[below]) @ vectors[:, below].T
        valid = mirrored + force
        yield wanted, valid, force
        state = state + 1.6 * (valid - wanted)


def limit_violation(matrix: Floats, low: Floats, high: Floats) -> float:
    """Returns how far the worst entry lies outside its limits."""
    return float(np.maximum(low - matrix, matrix - high).max())


class FeasibilitySearch:
    """Looks for a valid matrix between the limits, or for a proof that there is none; it may find neither."""

    def __init__(self, low: Floats, high: Floats, steps: int, start: Floats | None = None) -> None:
        self.proof: Floats | None = None
        """Semidefinite, yet its product with everything between the limits is negative."""
        self.work = 0
        start = (low + high) / 2 if start is None else start
        for _, valid, force in project(start, lambda state: np.clip(state, low, high), steps):
            self.work += low.size + 300
            if np.maximum(force * low, force * high).sum() < -1e-12:
                self.proof = force
                break
            self.matrix = unit_diagonal(valid)
            if limit_violation(self.matrix, low, high) < _SLACK:
                break


def infeasible_cycle(low: Floats, high: Floats) -> list[Pair]:
    """Returns, in order, the shortest cycle of correlations that cannot all hold, or nothing if there is none.

    A correlation is the cosine of an angle. A ring clashes if it leads from a belief to that belief's opposite in
    less than half a turn (Barrett, Johnson and Tarazaga 1993), so this is a search for short paths in a graph that has
    each belief and its opposite. Without any one judgement a ring is a chain, which never clashes: it is minimal.
    """
    size = len(low)
    a, b = np.nonzero(((low > -1) | (high < 1)) & ~np.eye(size, dtype=bool))
    along, against = np.arccos(low[a, b]), np.pi - np.arccos(high[a, b])
    tails, heads = np.concatenate([a, a + size, a, a + size]), np.concatenate([b, b + size, b + size, b])
    angles = np.concatenate([along, along, against, against])
    ring: list[Pair] = []
    # Three or more angles that add up to less than 180 degrees include one below 60.
    for source in np.unique(tails[angles < np.pi / 3] % size):
        reach = [np.where(np.arange(2 * size) == source, 0.0, np.pi - 1e-9)]
        while len(reach) < (len(ring) or size + 1) and reach[-1][source + size] == reach[0][source + size]:
            further = reach[-1].copy()
            np.minimum.at(further, heads, reach[-1][tails] + angles)
            if np.array_equal(further, reach[-1]):
                break
            reach.append(further)
        if reach[-1][source + size] < reach[0][source + size]:
            ring, here = [], source + size
            for before in reversed(reach[:-1]):
                there = tails[np.argmin(np.where(heads == here, before[tails] + angles, np.inf))]
                ring.append(_ordered(here % size, there % size))
                here = there
            if len(ring) == 3:
                break
    return ring


def infeasible_subset(low: Floats, high: Floats, pairs: Sequence[Pair], proof: Floats) -> list[Pair]:
    """Reduces `pairs`, which `proof` shows to clash, to a minimal set: first by whole beliefs, then by pairs.

    Where hundreds of judgements clash only all together, the budget may end the search first. What is returned
    always clashes.
    """
    budget = _SEARCH_BUDGET

    def clash(chosen: Sequence[Pair]) -> bool:
        nonlocal budget
        if budget < 0 or len(chosen) < 3:
            return False
        a, b = np.array(chosen).T
        used = np.unique([a, b])
        kept = np.eye(len(low), dtype=bool)
        kept[a, b] = kept[b, a] = True
        part = np.ix_(used, used)
        search = FeasibilitySearch(
            np.where(kept, low, -1)[part], np.where(kept, high, 1)[part], 400 if used.size < 16 else 60
        )
        budget -= search.work
        return search.proof is not None

    def among(beliefs: Sequence[int]) -> list[Pair]:
        inside = set(beliefs)
        return [pair for pair in pairs if inside.issuperset(pair)]

    beliefs = _minimal_subset(
        np.argsort(np.diag(proof), kind="stable").tolist(), lambda kept: budget > 0 and clash(among(kept))
    )
    return sorted(_minimal_subset(sorted(among(beliefs), key=lambda pair: abs(proof[pair])), clash))


def _minimal_subset(items: list[_Item], still_clash: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    """Removes every item that the clash does not need, trying longer runs of them after each success."""
    needed, stride = 0, max(1, len(items) // 2)
    while needed < len(items):
        rest = items[:needed] + items[needed + stride :]
        if still_clash(rest):
            items, stride = rest, min(2 * stride, max(1, (len(rest) - needed) // 2))
        elif stride > 1:
            stride //= 2
        else:
            needed += 1
    return items


def _ordered(a: int, b: int) -> Pair:
    return int(min(a, b)), int(max(a, b))
