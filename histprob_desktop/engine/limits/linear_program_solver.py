"""Solves linear programs over a set of inequalities, with SciPy's HiGHS."""

from collections.abc import Sequence
from math import inf

import numpy as np
from scipy import optimize, sparse

from histprob_desktop.engine.limits.linear_forms import Inequality, Linear
from histprob_desktop.engine.result_types import Floats

_STRICT_MARGIN = 1e-5
"""In years. It lies well above the solver's tolerance, and far below any gap that a date can show."""
_MOST_SEARCHED = 300
_INFEASIBLE = 2


class LinearProgram:
    """Holds inequalities as a matrix: `matrix @ x + constants >= 0`."""

    def __init__(self, inequalities: Sequence[Inequality]) -> None:
        self._inequalities = inequalities
        terms = [(row, *term) for row, each in enumerate(inequalities) for term in each.form.terms.items()]
        self._columns = {unknown: at for at, unknown in enumerate(sorted({unknown for _, unknown, _ in terms}))}
        cells = [(row, self._columns[unknown], factor) for row, unknown, factor in terms]
        rows, columns, factors = np.array(cells).reshape(-1, 3).T
        shape = len(inequalities), max(len(self._columns), 1)
        self._matrix = sparse.csr_array((factors, (rows.astype(int), columns.astype(int))), shape)
        self._constants = np.array([each.form.constant for each in inequalities])

    def least(self, form: Linear) -> float:
        best = self._minimise(form, self._constants)
        return best.fun + form.constant if best.success else -inf

    def extremes(self, sign: float) -> dict[int, float] | None:
        """Returns every unknown's least value, or with a `sign` of -1 its greatest, if one program finds them all.

        That is so where all inequalities are differences, since their solutions form a lattice (Dechter, Meiri and
        Pearl 1991).
        """
        if not all(each.form.is_difference for each in self._inequalities):
            return None
        best = self._minimise(Linear(dict.fromkeys(self._columns, sign)), self._constants)
        return dict(zip(self._columns, best.x, strict=False)) if best.success else None

    def clash(self) -> list[Inequality]:
        """Returns inequalities that cannot all hold, from as few statements as can be found, or none if all can.

        By Farkas' lemma, they have weights under which the unknowns cancel and a negative constant is left. A vertex
        of those weights picks a set with nothing to spare (Gleeson and Ryan 1990).
        """
        constants = self._constants - _STRICT_MARGIN * np.array([each.strict for each in self._inequalities])
        if self._minimise(Linear({}), constants).status != _INFEASIBLE:
            return []
        cancelling = optimize.LinearConstraint(self._matrix.T, 0, 0)
        total = optimize.LinearConstraint(np.ones((1, len(constants))), 1, 1)
        weights = optimize.milp(constants, constraints=[cancelling, total]).x
        if weights is None:
            return []
        found = [each for each, weight in zip(self._inequalities, weights, strict=True) if weight > 1e-9]
        if len(constants) > _MOST_SEARCHED or len({each.statement for each in found}) < 3:
            return found
        return self._fewest_statements(constants, len({each.statement for each in found})) or found

    def _fewest_statements(self, constants: Floats, known: int) -> list[Inequality]:
        """Searches for a clash among fewer statements than are `known` to clash, with a switch for each statement."""
        statements = list(dict.fromkeys(each.statement for each in self._inequalities))
        owns = np.array([[each.statement == statement for statement in statements] for each in self._inequalities])
        switches = np.repeat([0, 1], owns.shape)
        none = np.zeros((self._matrix.shape[1], len(statements)))
        constraints = [
            optimize.LinearConstraint(np.hstack([self._matrix.T.toarray(), none]), 0, 0),
            optimize.LinearConstraint(np.append(constants, none[0]), ub=-0.1),
            optimize.LinearConstraint(np.hstack([np.eye(len(owns)), -1.0 * owns]), ub=0),
            optimize.LinearConstraint(switches, ub=known - 1),
        ]
        best = optimize.milp(
            switches, integrality=switches, bounds=(0, 1), constraints=constraints, options={"node_limit": 200}
        )
        if best.x is None:
            return []
        chosen = owns @ (best.x[len(owns) :] > 0.5)
        return LinearProgram([each for each, on in zip(self._inequalities, chosen, strict=True) if on]).clash()

    def _minimise(self, form: Linear, constants: Floats) -> optimize.OptimizeResult:
        costs = np.zeros(self._matrix.shape[1])
        costs[[self._columns[unknown] for unknown in form.terms]] = list(form.terms.values())
        holding = optimize.LinearConstraint(self._matrix, -constants)
        return optimize.milp(costs, bounds=(-inf, inf), constraints=holding)
