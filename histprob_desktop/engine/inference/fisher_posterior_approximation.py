"""Approximates the posterior from the measurements' Fisher information, with no automatic differentiation."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import Parametric
from histprob_desktop.engine.inference.chain_state import Archive, Chains, squared_norms
from histprob_desktop.engine.inference.likelihood_term_splitting import Term
from histprob_desktop.engine.inference.student_mixtures import StudentMixture
from histprob_desktop.engine.model_function import Coordinates, ModelFunction
from histprob_desktop.engine.result_types import Floats

MOST_DENSE = 1200
"""The most coordinates for which a full matrix is worked out."""
MOST_SLICES = 8
_MOST_SCALES = 16
_DIFFERENCE = 1e-6
"""The step of a finite difference, in standard deviations."""
_SCORING_ROUNDS = 12
_LINE = np.array([0, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1, 2, 4])
"""The multiples of a Newton step that are tried."""
_HERMITE = ((-(3**0.5), 1 / 6), (0.0, 2 / 3), (3**0.5, 1 / 6))


class FisherInformation:
    """Approximates the posterior by Gauss-Newton: its precision is the prior's plus the measurements' information.

    One batch of finite differences gives every derivative. The expectation over possible measured values is taken by
    Gauss-Hermite quadrature, which is exact for normal errors.
    """

    def __init__(self, terms: Sequence[Term], coordinates: Coordinates) -> None:
        self._terms = [(term.measurement, term.used) for term in terms if term.measurement and term.node.random]
        needed = dict.fromkeys(each for node, _ in self._terms for each in (node, *node.inputs))
        self._function, self._coordinates = ModelFunction(list(needed), short_blocks=True), coordinates
        self.cells = sum(node.cells for node, _ in self._terms)
        self.affordable = 0 < self.cells * coordinates.size < 2e7 and coordinates.size <= MOST_DENSE
        singles = [rows.start for rows in coordinates.rows.values() if rows.stop == rows.start + 1]
        self.scales = singles if len(singles) <= _MOST_SCALES else []
        """Coordinates that may set the spread of the others."""

    def cost(self) -> float:
        size = self._coordinates.size
        return 2 * self._function.cost(size) + self.cells * size * (60 + size / 8) + size**3 / 10 + 300_000

    def about(
        self, centre: Floats, sd: Floats, exponent: float, pinned: int | None = None
    ) -> tuple[StudentMixture, Floats]:
        """Returns the approximation about a column of scores, and the Newton step from there in its own units.

        `sd` gives the scale of the finite differences. A `pinned` coordinate is kept to about that spread.
        """
        from scipy.linalg import lapack

        size, steps = self._coordinates.size, _DIFFERENCE * sd[:, 0]
        values = self._function.run(self._coordinates.block(centre + np.column_stack([np.diag(steps), 0 * steps])))
        gradient, information = np.zeros(size), np.zeros((size, size))
        for node, used in self._terms:
            assert isinstance(node.op, Parametric)
            slopes = partial(_slopes, node, used, steps)
            measured, *operands = (values[each] for each in node.inputs)
            central = [each[..., -1:] if each.ndim else each for each in operands]
            # A measured value that is itself uncertain shifts the outcome with it.
            shift = measured - measured[..., -1:] if node.inputs[0].random else 0
            gradient += slopes(values[node]).sum(0)
            for score, weight in _HERMITE:
                outcome = node.op.apply(lambda distribution, z: distribution.at_score(z), np.asarray(score), *central)
                rows = slopes(node.op.compute(outcome + shift, *operands))
                information += weight * (rows.T @ rows)
        precision = np.eye(size) + exponent * information
        if pinned is not None:
            precision[pinned, pinned] += 0.5 / sd[pinned, 0] ** 2
        lower: NDArray = np.linalg.cholesky(precision)
        root = lapack.dtrtri(lower, lower=1)[0].T
        reference = StudentMixture(np.ones(1), centre[None], root[None], lower.T[None])
        return reference, root.T @ (exponent * gradient[:, None] - centre)

    def about_slices(self, archive: Archive, exponent: float) -> StudentMixture:
        """Returns a mixture that follows a funnel: a component for each slice along the scale that bends it most."""
        whole = self.about(archive.mean, archive.sd, exponent)[0]
        bends = []
        for row in self.scales:
            centre = archive.mean.copy()
            centre[row] += archive.sd[row]
            bends.append(abs(self.about(centre, archive.sd, exponent)[0].log_volumes - whole.log_volumes).item())
        if max(bends, default=0) < 1:
            return whole
        row, parts = self.scales[int(np.argmax(bends))], []
        # Slices of equal width cover the funnel's neck, where few states lie but chains are easily stranded.
        along_scale = archive.scores[row] - archive.scores[row].min()
        width = 1.001 * along_scale.max() / min(MOST_SLICES, int(3 + 1.5 * max(bends)))
        slices, sd = along_scale // width, archive.sd.copy()
        sd[row] = 0.4 * width
        for number, count in zip(*np.unique(slices, return_counts=True), strict=True):
            centre = archive.scores[:, slices == number].mean(1, keepdims=True)
            part, step = self.about(centre, sd, exponent, row)
            part.weights = np.array([count / len(slices) + 0.03])
            # The mode along the scale lies far from the bulk, so the step is taken with the scale held.
            along = part.roots[0, row, :, None]
            part.means = part.means + part.roots @ (step - along * (along.T @ step) / (along.T @ along))
            parts.append(part)
        return StudentMixture.of_parts(parts)

    def about_mode(self, start: Floats, sd: Floats, chains: Chains) -> StudentMixture:
        """Returns the approximation about the mode, found by Fisher scoring with a line search."""
        for _ in range(_SCORING_ROUNDS):
            reference, step = self.about(start, sd, chains.exponent)
            root = reference.roots[0]
            candidates = start + root @ step * _LINE
            heights = chains.exponent * chains.potential(candidates).sum(0) - squared_norms(candidates) / 2
            best = int(np.fmax(heights, -np.inf).argmax())
            start, sd = candidates[:, best, None], np.minimum(sd, np.sqrt(squared_norms(root.T))[:, None])
            if _LINE[best] ** 2 * squared_norms(step)[0] < 1:
                break
        reference.means = start[None]
        return reference


def _slopes(node: Node, used: Node | None, steps: Floats, logs: NDArray) -> Floats:
    flat = node.flat(logs if used is None else np.where(used.value, logs, 0), len(steps) + 1)
    found = (flat[:, :-1] - flat[:, -1:]) / steps
    return np.where(np.abs(found) < 1e100, found, 0)
