"""Explains an undefined value by running one such scenario again and following it back to its cause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.empty_cell_remedies import gap_fixes
from histprob_desktop.engine.graph.axis_ops import At
from histprob_desktop.engine.graph.elementwise_ops import Apply
from histprob_desktop.engine.graph.nodes import ArrayAxis, Cell, Node, element, first_undefined
from histprob_desktop.engine.graph.random_ops import Quantile, Source
from histprob_desktop.engine.graph.random_streams import SMALLEST_BLOCK, Block
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.plan import Target
from histprob_desktop.engine.running.parallel_blocks import Scenarios
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.language.number_formatting import probability_text
from histprob_desktop.problems import Fix, Problem
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True)
class Undefined:
    """Counts the scenarios in which a node is undefined."""

    count: int
    """In how many scenarios."""
    first: int
    of: int


def _position(axis: ArrayAxis, index: int) -> str:
    dimension = axis.dimension
    if dimension.positions is None:
        return f"in row {dimension.literal(index)} of {axis.name}"
    return f"at {dimension.labels[index]}" if dimension.calendar else f"where {axis.name} is {dimension.labels[index]}"


def _trace(node: Node, cell: Cell, values: Mapping[Node, NDArray]) -> tuple[list[Node], Cell]:
    """Returns the nodes from an undefined element back to its cause, and the element there."""
    path = [node]
    while (found := node.op.blame([values[each] for each in node.inputs], cell)) is not None:
        node, cell = node.inputs[found[0]], found[1]
        path.append(node)
    return path, cell


@np.errstate(all="ignore")
def only_overflows(nodes: Sequence[Node], block: Block) -> bool:
    """Says whether `nodes` are undefined in a small block only where a number is too large or small to work with."""
    values = Program(topological_order(nodes, lambda each: each.inputs)).run(block).values
    for node, scenario in product(nodes, range(len(block))):
        if (cell := first_undefined(values[node], {-1: scenario})) is not None:
            path, cell = _trace(node, cell, values)
            operands = [values[each] for each in path[-1].inputs if each.random]
            sizes = [abs(element(each, cell)) for each in operands]
            # A 0 among whole numbers is a real 0. Among others, it is what is left of a tiny number.
            vanishes = (size < 1e-100 and np.nansum(each % 1) for size, each in zip(sizes, operands, strict=True))
            op, numbers = path[-1].op, (each for each in path[-1].inputs if each.kind in ("number", "event"))
            arguments = [np.asarray(element(values[each], cell)) for each in numbers]
            overflows = isinstance(op, Source | Quantile) or (
                isinstance(op, Apply)
                and np.count_nonzero(arguments) == len(path[-1].inputs)
                and np.isinf(op.compute(*arguments))
            )
            if not (overflows or max(sizes, default=0) > 1e15 or any(vanishes)):
                return False
    return True


def diagnose(targets: list[Target], undefined: Undefined, scenarios: Scenarios, control: TaskContext) -> Problem:
    """Returns the problem, on whichever of `targets` (one, or a recurrence) is nearest the cause."""
    node: Node = targets[0].node
    start = undefined.first - undefined.first % SMALLEST_BLOCK
    nodes = topological_order([node], lambda each: each.inputs)
    values = Program(nodes).run(scenarios.block(start, start + SMALLEST_BLOCK, control)).values
    path, cell = _trace(node, first_undefined(values[node], {-1: undefined.first - start}) or {}, values)
    node = path[-1]
    with np.errstate(all="ignore"):
        message = node.op.explain([values[each] for each in node.inputs], cell)
    # A question's or an observation's formulas lie inside its place.
    own = [(t, each) for each in path for t in targets if each.site.place[: len(t.place)] == t.place]
    target, nearest = own[-1] if own else (targets[0], None)
    positions = [_position(axis, cell.get(axis.slot, 0)) for axis in node.axes]
    context = [f"in {node.site.where}"] if node.site.place != (nearest or node).site.place and node.inputs else []
    if positions and node.inputs and not isinstance(node.op, At):
        context.append(f"first {' and '.join(positions)}")
    if targets[0].node.random and node.random:
        share = probability_text(undefined.count / undefined.of)
        context.append("in every scenario" if undefined.count == undefined.of else f"in {share} of scenarios")
    if context:
        message += f" This happens {', '.join(context)}."
    if nearest is None:
        return Problem("error", target.name, message, target.place)
    where = target.name if target.place[:1] != ("observations",) else nearest.site.where
    if target.place[:1] == ("questions",) and nearest.site.where != where:
        message = f"{nearest.site.where.partition(', ')[2]}: {message}"
    named = path[min(path.index(nearest) + 1, len(path) - 1)]
    end = node.span[1] - 1 if node is nearest and node.span else 0
    fixes = tuple(Fix(label, text, (end, end)) for label, text in node.op.remedies if end)
    fixes = fixes or gap_fixes(target, named.site.where, named)
    return Problem("error", where, message, nearest.site.place, nearest.span, fixes)
