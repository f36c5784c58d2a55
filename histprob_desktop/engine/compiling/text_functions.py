"""Defines `contains`, which looks for words in a column of text."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.compiling.empty_cell_functions import TOPIC
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, define_function
from histprob_desktop.engine.graph.nodes import Node, Op
from histprob_desktop.language.syntax_tree import Text, without_accents
from histprob_desktop.problems import UserError


@lru_cache(maxsize=65536)
def _searchable(text: str) -> str:
    return " ".join(without_accents(text).split())


class Contains(Op):
    """Tests whether one normalised text holds another, apart from accents."""

    def compute(self, texts: NDArray, words: NDArray) -> NDArray:
        holds = np.frompyfunc(lambda text, word: bool(word) and _searchable(word) in _searchable(text), 2, 1)
        return np.asarray(holds(texts, words), np.float64)


def _contains(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
    nodes = [formula.value(arguments[name]) for name in ("text", "words")]
    if nodes[0].kind != "text" or nodes[0].random:
        raise UserError("contains looks in a column of text. Set the column's type to Text.", arguments["text"].span)
    if nodes[1].kind != "text" or nodes[1].random or not any(nodes[1].value.ravel()):
        raise UserError('contains needs the words to look for, in quotes: "epitaph".', arguments["words"].span)
    node = formula.node(Contains(), nodes, arguments.span, kind="event")
    if isinstance(words := arguments["words"], Text) and node.axes and not node.value.any():
        column = formula.source(arguments["text"].span)
        raise UserError(f"No cell of {column} contains “{words.value}”. Check the spelling.", words.span)
    return node


CONTAINS = define_function(
    "contains(text, words)",
    TOPIC,
    "1 where the text holds these letters anywhere, whatever their case and accents.",
    'contains(regions.region, "ital")',
    _contains,
    "Column of text, Words to look for",
)
