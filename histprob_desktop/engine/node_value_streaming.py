"""Streams the values of nodes over a request's scenarios, so that memory does not grow with the run."""

from collections.abc import Iterator, Sequence

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_streams import Block
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.running.parallel_blocks import ordered_map
from histprob_desktop.engine.running.request_handler import Request
from histprob_desktop.task_context import TaskContext


def node_blocks(request: Request, nodes: Sequence[Node], control: TaskContext) -> Iterator[tuple[int, list[Floats]]]:
    """Yields the number of each block's first scenario, with the values of each node as (cells, scenarios)."""
    function = ModelFunction(list(dict.fromkeys(nodes)))

    def work(block: Block) -> tuple[int, list[Floats]]:
        values = function.run(block)
        return block.start, [node.flat(values[node], len(block)) for node in nodes]

    cells = function.peak_cells + 4 * sum(node.cells for node in nodes)
    blocks, threads = request.evaluation.scenarios.cut(cells, control)
    return ordered_map(work, blocks, TaskContext(parent=control), threads)
