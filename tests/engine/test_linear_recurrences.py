"""Steps of a recurrence whose terms are collected, against the same steps worked as they are written."""

import numpy as np
import pytest

from histprob_desktop.engine.graph.axis_ops import Rearranged
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, draws_of, error, model

AXES = [axis("t", 1, 30)]
GIVEN = {"a": "uniform(0.9, 1.1)", "b": "uniform(0.1, 0.3)", "k": "uniform(50, 60)", "p": "k + t"}


def recurrence(step):
    return GIVEN | {"x": f"evolve(t, b, {step.replace('X', 'previous(x)')})"}


def is_rearranged(step):
    node = Simulator().plan(model(recurrence(step), axes=AXES)).target("x").node
    return any(isinstance(each.op, Rearranged) for each in Program([node]).nodes)


@pytest.mark.parametrize(
    ("step", "plain"),
    [
        ("X * a + b * (1 - X / p) + b * (p - X)", lambda x, a, b, k, p: x * a + b * (1 - x / p) + b * (p - x)),
        ("X + a * X - b * X + k + b", lambda x, a, b, k, p: x + a * x - b * x + k + b),
        ("-(X * b) - X / k - p - p * a", lambda x, a, b, k, p: -(x * b) - x / k - p - p * a),
        ("k - X * b - X * b / p / a", lambda x, a, b, k, p: k - x * b - x * b / p / a),
        ("(X + b) * (a - b) / a * a", lambda x, a, b, k, p: (x + b) * (a - b) / a * a),
        ("max(1, min(k, X + X * b + a))", lambda x, a, b, k, p: np.clip(x + x * b + a, 1, k)),
    ],
)
def test_a_collected_step_gives_the_values_of_the_written_one(step, plain):
    a, b, k, found = draws_of(recurrence(step), "a", "b", "k", "x[30]", axes=AXES, draws=1000)
    expected = b
    for t in range(2, 31):
        expected = plain(expected, a, b, k, k + t)
    assert is_rearranged(step)
    np.testing.assert_allclose(found, expected, rtol=1e-13)


def test_a_cap_holds_exactly():
    k, found = draws_of(recurrence("min(k, X + X * b + X * a)"), "k", "x[30]", axes=AXES, draws=1000)
    assert np.array_equal(found, k)


@pytest.mark.parametrize("step", ["X + 3 * b * (k - X)", "X + b * k * (1 - X / k)", "k - (k - X) * b * b"])
def test_a_stock_that_closes_a_gap_is_worked_as_written(step):
    assert not is_rearranged(step)


def test_the_values_do_not_depend_on_what_else_is_asked_for():
    document = model(recurrence("X * a + b * (1 - X / p) + b * (p - X)"), axes=AXES, draws=1000)
    alone = Simulator().run(document, ["x[30]"]).results["x[30]"].statistics["median"]
    assert alone == Simulator().run(document).results["x"].statistics["median"][-1]


def test_a_fault_is_explained_by_the_formula_as_written():
    formula = "evolve(t, 7, previous(x) * a + b * (1 - previous(x) / p) + b * (p - previous(x)))"
    problem = error(formula, GIVEN | {"p": "k * (t - 2)"}, axes=AXES, draws=1000)
    assert problem.message.startswith("7 is divided by 0")
    assert formula[slice(*problem.span)] == "previous(x) / p"
