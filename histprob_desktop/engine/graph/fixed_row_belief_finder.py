"""Finds the fixed beliefs behind the rows of a node, whose probabilities need no scenarios."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.axis_ops import Assemble
from histprob_desktop.engine.graph.elementwise_ops import Choose
from histprob_desktop.engine.graph.find_year_draws import Indices
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node
from histprob_desktop.engine.graph.random_ops import Parametric, Quantile, Source
from histprob_desktop.engine.result_types import PERMILLES, PROBABILITIES, Floats

_MOST_ROWS = 10_000


def row_distributions(node: Node, table: ArrayAxis, rows: Indices) -> Iterator[tuple[Indices, Distribution]]:
    """Yields those of `rows` in which `node` is just a belief with fixed parameters, each set with its distribution."""
    op = node.op
    if not rows.size or not node.random or not {*node.axes} <= {table}:
        return
    if isinstance(op, Source | Quantile) and op.fixed:
        yield rows, op.fixed.distribution
    elif isinstance(op, Parametric) and op.source and not any(each.random for each in node.inputs[1:]):
        # Fixed parameters come this way where some rows have empty cells.
        made: list[Distribution] = []

        def keep(distribution: Distribution, zero: NDArray) -> NDArray:
            made.append(distribution)
            return zero

        with np.errstate(all="ignore"):
            sound = _by_row(op.apply(keep, np.zeros(()), *(each.value for each in node.inputs[1:])), table) == 0
        if (rows := rows[sound[rows]]).size:
            yield rows, made[0]
    elif isinstance(op, Choose) and not node.inputs[0].random:
        chosen = _by_row(node.inputs[0].value, table)[rows] != 0
        yield from row_distributions(node.inputs[1], table, rows[chosen])
        yield from row_distributions(node.inputs[2], table, rows[~chosen])
    elif isinstance(op, Assemble) and op.axis is table:
        yield from row_distributions(node.inputs[0], table, np.setdiff1d(rows, list(op.rows)))
        for row in op.rows.keys() & rows.tolist():
            yield from row_distributions(node.inputs[op.rows[row]], table, np.array([row]))


def _by_row(value: NDArray, table: ArrayAxis) -> Floats:
    return np.broadcast_to(np.ravel(value), table.size)


def exact_permilles(node: Node, percentiles: Floats) -> Floats | None:
    """Returns (rows, `PERMILLES`) for a column that has fixed beliefs. Its other rows follow their `percentiles`."""
    if len(node.axes) != 1 or node.cells > _MOST_ROWS:
        return None
    if not (beliefs := list(row_distributions(node, node.axes[0], np.arange(node.cells)))):
        return None
    found = np.array([np.interp(PERMILLES, PROBABILITIES, row) for row in percentiles])
    for rows, distribution in beliefs:
        levels = np.broadcast_to(PERMILLES.clip(1e-5, 1 - 1e-5), (*distribution.shape[:-1], len(PERMILLES)))
        values = distribution.quantile(levels).reshape(-1, len(PERMILLES))
        found[rows] = values[rows] if distribution.shape else values
    return found
