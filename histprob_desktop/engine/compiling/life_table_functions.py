"""Defines the functions that read Coale and Demeny's model life tables."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine import life_tables
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.function_spec import BoundArguments, Build, define_function
from histprob_desktop.engine.graph.elementwise_ops import Apply, Constant, quoted
from histprob_desktop.engine.graph.nodes import Cell, Node, element
from histprob_desktop.engine.life_tables import FASTEST_GROWTH, HIGHEST_E0, LOWEST_E0, OLDEST, REGIONS, SEXES
from histprob_desktop.language.syntax_tree import Text
from histprob_desktop.problems import UserError

TOPIC = "Life tables"
_SEX_WORDS = {"f": "female", "females": "female", "women": "female", "m": "male", "males": "male", "men": "male"}
_TABLE_LABELS = "Sex: female or male or both, Region: west or north or east or south"


class LifeTableLookup(Apply):
    """Applies a function of `life_tables`. Its inputs are the parameters that `names` lists, and then the table."""

    scratch = len(life_tables.AGES)

    def __init__(self, key: str, function: Callable[..., NDArray], names: Sequence[str]) -> None:
        super().__init__(key, function, unchecked=True)
        self._names = names

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        given = {name: element(value, cell) for name, value in zip(self._names, values, strict=False)}
        if not LOWEST_E0 <= given["e0"] <= HIGHEST_E0:
            return (
                f"The life tables need a life expectancy at birth from {LOWEST_E0} to {HIGHEST_E0} years, but get "
                f"{quoted(given['e0'])}. Give the belief limits within those, as in pert(20, 25, 32)."
            )
        if abs(growth := given.get("growth", 0)) > FASTEST_GROWTH:
            return (
                f"A stable population cannot change by {quoted(100 * growth)}% a year: the most is "
                f"{FASTEST_GROWTH:.0%}. Write the growth with its per cent sign, as in 0.3%."
            )
        ages = [value for name, value in given.items() if name.endswith("age")]
        if min(ages) < 0:
            return f"An age cannot be below 0, but one is {quoted(min(ages))}. Keep it from going negative."
        if ages[0] > ages[-1]:
            return f"The first age, {quoted(ages[0])}, is above the second, {quoted(ages[-1])}. Swap them."
        return f"Nobody in the life tables reaches {quoted(ages[0])}. Keep the age below {OLDEST}."


def _option(formula: FormulaCompiler, arguments: BoundArguments, name: str, options: Sequence[str]) -> Node:
    """Returns the index among `options` of a word, or of each cell in a column of text."""
    expr = arguments.get(name)
    if expr is None or (isinstance(expr, Text) and expr.value.lower() not in _SEX_WORDS):
        return formula.constant(options.index(arguments.choice(name, *options)))
    node, listed = formula.value(expr), ", ".join(f'"{option}"' for option in options)
    if node.kind != "text" or node.random:
        raise UserError(f"{name} must be one of {listed}, or a column of text that holds them.", expr.span)
    words = [_SEX_WORDS.get(word, word) for word in node.value.ravel()]
    if (stray := next((word for word in words if word not in options), None)) is not None:
        held = f"“{stray}”" if stray else "an empty cell"
        raise UserError(f"{name} must be one of {listed}, but {formula.source(expr.span)} has {held}.", expr.span)
    indices = np.reshape([float(options.index(word)) for word in words], node.value.shape)
    return formula.node(Constant(indices), (), expr.span, node.axes)


def _lookup(function: Callable[..., NDArray], *names: str) -> Build:
    def build(formula: FormulaCompiler, arguments: BoundArguments) -> Node:
        inputs = [arguments.number(formula, name, 0) for name in names]
        choices = _option(formula, arguments, "region", REGIONS), _option(formula, arguments, "sex", SEXES)
        table = formula.node(Apply("life table", life_tables.table_number), choices, arguments.span)
        among = arguments.choice("among", "same", "both")
        applied = partial(function, of_both=True) if among == "both" else function
        op = LifeTableLookup(f"{arguments.call.function} {among}", applied, names)
        return formula.node(op, [*inputs, table], arguments.span)

    return build


LIFE_TABLE_FUNCTIONS = (
    define_function(
        'survivors(age, e0, sex="female", region="west")',
        TOPIC,
        "The share of those born who reach this age, in Coale and Demeny's model life table for a life expectancy e0.",
        "survivors(20, pert(20, 25, 32))",
        _lookup(life_tables.survivors, "age", "e0"),
        f"Age, Life expectancy at birth, {_TABLE_LABELS}",
    ),
    define_function(
        'years_left(age, e0, sex="female", region="west")',
        TOPIC,
        "The years that those who reach this age have still to live, on average, in a model life table.",
        'years_left(20, 25, sex="male")',
        _lookup(life_tables.years_left, "age", "e0"),
        f"Age, Life expectancy at birth, {_TABLE_LABELS}",
    ),
    define_function(
        'age_share(from_age, to_age, e0, growth=0, sex="female", region="west", *, among="same")',
        TOPIC,
        'The share of a stable population between two birthdays. among="both" makes it a share of both sexes.',
        'age_share(15, 50, 25, growth=0.2%, sex="both")',
        _lookup(life_tables.age_share, "from_age", "to_age", "e0", "growth"),
        f"From this birthday, Up to this birthday, Life expectancy at birth, Growth a year, {_TABLE_LABELS}, "
        "A share of the same sex or of both",
    ),
)
