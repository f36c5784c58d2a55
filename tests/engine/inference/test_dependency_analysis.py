"""Moving several coordinates at once is only right if no dependence is missed."""

import numpy as np
import pytest

from histprob_desktop.engine.inference.dependency_analysis import colour, dependence, members, transposed
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, model, table

FORMULAS = {
    "a": "normal(0, 1)",
    "x": "normal(a, 1, each=t)",
    "w": "normal(0, 1, each=year)",
    "stock": "evolve(year, a, previous(stock) + w)",
}
PARTS = {
    "axes": [axis("year", 1, 5)],
    "tables": [
        table(
            "t",
            ["at", "cell:formula", "d:date"],
            [["2", "uniform(0, 1)", "AD 1-4"], ["5", "3", "AD 2-5"], ["2", "normal(a, 2)", "AD 1-5"]],
        )
    ],
}


def sets_of(formula):
    node = Simulator().plan(model(FORMULAS, **PARTS)).target(formula).node
    function = ModelFunction([node])
    return function, dependence([node], function.coordinates)[0]


@pytest.mark.parametrize(
    "formula",
    [
        *("x * a", "w[t.at] + x", "t.cell + x", "if(t.at == 2, x, a)", "x - mean(x)", "cumulative(w)", "stock * x"),
        *("previous(w, before=a)", "w[integers(1, 5)]", "rank(x)", "median(x) + w", "cumulative(x, by=t.cell)"),
        *("normal(0, 1, each=year, persistence=0.5)", "normal(0, 1, each=t, together=0.5)", "dated(t.d) + x"),
        *("tally(year, t.d, weight=exp(x))", "shares(t.at, strength=5)", "gini(exp(x))", "resample(x)"),
    ],
)
def test_no_dependence_is_missed(formula):
    function, sets = sets_of(formula)
    rng, size = np.random.default_rng(0), function.coordinates.size
    scores = rng.normal(size=(size, 50))
    (before,) = function(scores)
    for row in range(size):
        moved = scores.copy()
        moved[row] = rng.normal(size=50)
        changed = np.flatnonzero((function(moved)[0] != before).any(1))
        assert all(row in members(sets[cell]) for cell in changed)


def test_rows_that_are_independent_given_the_rest_share_a_colour():
    function, sets = sets_of("x + t.cell * 0")
    size = function.coordinates.size
    groups = colour(transposed(sets, size), range(size))
    assert max(map(len, groups)) == 3
    assert all(len(set(members(bits)).intersection(group)) <= 1 for bits in sets for group in groups)
