"""Completes a correlation matrix from some known entries, with the greatest determinant (Dempster 1972).

It assumes no more than was stated: two beliefs with no judgement between them are independent given all the others.
Throughout, `known` is a symmetric mask that includes the diagonal, and `target` holds the values under it.
"""

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import Floats

Mask = NDArray[np.bool_]

_ROUNDING = 1e-9
_CLOSE_ENOUGH = 1e-6
"""A singular answer on a cycle is a limit, which Newton's method reaches only this closely."""


def max_determinant(target: Floats, known: Mask) -> Floats | None:
    """Returns the completed matrix, or None if no valid matrix has these entries."""
    order = _chordal_order(known)
    matrix = _by_merging(target, known) if order is None else _by_regression(target, known, order)
    if matrix is None or np.abs(matrix - target)[known].max() > _CLOSE_ENOUGH:
        return None
    return matrix if np.linalg.eigvalsh(matrix)[0] > -_ROUNDING else None


def regularised_completion(target: Floats, known: Mask) -> Floats:
    """Returns a valid matrix: the known entries give way, by least squares, and the rest is completed from them."""
    matrix = _by_newton(target, known, give=1e-6)
    assert matrix is not None
    return matrix


def unit_diagonal(matrix: Floats) -> Floats:
    scale = 1 / np.sqrt(np.maximum(np.diag(matrix), 1e-300))
    scaled = np.clip((matrix + matrix.T) / 2 * np.outer(scale, scale), -1, 1)
    np.fill_diagonal(scaled, 1)
    return scaled


def _chordal_order(known: Mask) -> list[int] | None:
    """Returns an order in which each belief's earlier neighbours are all joined, by maximum cardinality search."""
    order: list[int] = []
    links = np.zeros(len(known))
    placed = np.zeros(len(known), dtype=bool)
    for _ in known:
        new = int(np.argmax(np.where(placed, -1, links)))
        earlier = [old for old in order if known[new, old]]
        if earlier and not known[earlier[-1], earlier].all():
            return None
        order.append(new)
        placed[new] = True
        links += known[new]
    return order


def _by_regression(target: Floats, known: Mask, order: list[int]) -> Floats:
    """Each belief depends on the earlier ones only through its neighbours. Exact, also where those are collinear."""
    matrix = np.where(known, target, 0.0)
    for count, new in enumerate(order):
        earlier = np.array(order[:count], dtype=int)
        near, far = earlier[known[new, earlier]], earlier[~known[new, earlier]]
        if near.size and far.size:
            slopes = np.linalg.pinv(matrix[np.ix_(near, near)], rcond=1e-12, hermitian=True) @ matrix[near, new]
            matrix[new, far] = matrix[far, new] = slopes @ matrix[np.ix_(near, far)]
    return matrix


def _by_merging(target: Floats, known: Mask) -> Floats | None:
    """Beliefs in lockstep are one belief. Merging them first keeps 1 and -1 exact."""
    lockstep = np.argwhere(np.triu(known & (np.abs(target) == 1), 1))
    if not lockstep.size:
        return _by_newton(target, known)
    leader, sign = np.arange(len(known)), np.ones(len(known))
    for a, b in lockstep:
        if leader[a] != leader[b]:
            followers = leader == leader[b]
            sign[followers] *= sign[a] * sign[b] * target[a, b]
            leader[followers] = leader[a]
    leaders, group = np.unique(leader, return_inverse=True)
    signs = np.outer(sign, sign)
    rows, columns = np.nonzero(np.triu(known))
    merged, merged_known = np.zeros((leaders.size,) * 2), np.zeros((leaders.size,) * 2, dtype=bool)
    merged[group[rows], group[columns]] = merged[group[columns], group[rows]] = (target * signs)[rows, columns]
    merged_known[group[rows], group[columns]] = merged_known[group[columns], group[rows]] = True
    np.fill_diagonal(merged, 1)
    matrix = max_determinant(merged, merged_known)
    return None if matrix is None else matrix[np.ix_(group, group)] * signs


def _by_newton(target: Floats, known: Mask, give: float = 0.0) -> Floats | None:
    """Minimise <P, target> - log det P + give |P|^2 / 2 over precision matrices P that are 0 where nothing is known."""
    target = np.where(known, target, 0.0)
    ridge = give * (1 - np.eye(len(known)))

    def cost(precision: Floats) -> float:
        try:
            log_determinant = 2 * np.log(np.diag(np.linalg.cholesky(precision))).sum()
        except np.linalg.LinAlgError:
            return np.inf
        return float(np.vdot(precision, target + ridge * precision / 2) - log_determinant)

    factorise = np.triu(known).sum() <= 500
    precision: Floats = np.eye(len(known))
    matrix = precision
    for _ in range(80 if factorise else 25):
        misfit = np.where(known, matrix - target - ridge * precision, 0.0)
        if np.abs(misfit).max() < (1e-8 if give else 1e-11) or np.abs(precision).max() > 10 / _CLOSE_ENOUGH:
            break
        step = (_exact_step if factorise else _rough_step)(matrix, known, misfit, ridge)
        gain, now, length = np.vdot(step, misfit), cost(precision), 1.0
        # Close to the answer a full step is always safe, and the cost is too flat to compare.
        while gain > 0.1 and length > 1e-9 and cost(precision + length * step) > now - 0.1 * length * gain:
            length /= 2
        if not np.isfinite(cost(precision + length * step)):
            break
        precision = precision + length * step
        if not give and np.vdot(precision, target) < 0:
            return None  # No two positive definite matrices have a negative product.
        inverse = np.linalg.inv(precision)
        matrix = (inverse + inverse.T) / 2
    return unit_diagonal(matrix)


def _exact_step(matrix: Floats, known: Mask, misfit: Floats, ridge: Floats) -> Floats:
    """Solve `matrix @ step @ matrix + ridge * step = misfit` on the known entries."""
    rows, columns = np.nonzero(np.triu(known))
    across = matrix[rows][:, columns]
    hessian = matrix[rows][:, rows] * matrix[columns][:, columns] + across * across.T
    hessian[np.diag_indices(rows.size)] += ridge[rows, columns] + 1e-15
    step = np.zeros_like(matrix)
    step[rows, columns] = np.linalg.solve(hessian, misfit[rows, columns])
    return step + step.T


def _rough_step(matrix: Floats, known: Mask, misfit: Floats, ridge: Floats) -> Floats:
    """Solves the same by conjugate gradients, for entries too many to factorise quickly."""
    values, vectors = np.linalg.eigh(matrix)
    # The preconditioner is exact if every entry is known. Each one missing makes it too eager where `matrix` is thin.
    softness = np.outer(values, values) + ridge.max() + 0.1 * (1 - known.mean()) * np.sqrt(np.abs(values[0]))

    def solved(residual: Floats) -> Floats:
        return known * (vectors @ (vectors.T @ residual @ vectors / softness) @ vectors.T)

    step, residual, direction = np.zeros_like(matrix), misfit, solved(misfit)
    size = start = np.vdot(residual, direction)
    for _ in range(50):
        image = known * (matrix @ direction @ matrix) + ridge * direction
        length = size / np.vdot(direction, image)
        step += length * direction
        residual = residual - length * image
        guess = solved(residual)
        size, before = np.vdot(residual, guess), size
        if size < 1e-4 * start:
            break
        direction = guess + size / before * direction
    return (step + step.T) / 2
