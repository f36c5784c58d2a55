"""What knowing an input would do, against closed forms."""

from math import pi, sin, sqrt

import pytest

from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import sobol_indices
from histprob_desktop.analysis.sensitivity.value_of_information import conditional_intervals
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext
from tests.engine.models import model, table

N = "normal(0, 1)"


def advice(formulas, **parts):
    study = SensitivityProblem(model(formulas, **parts), "y", "plain", Simulator(), TaskContext())
    return {
        each.share.name: each
        for each in conditional_intervals(study, sobol_indices(study, TaskContext()), TaskContext())
    }


@pytest.mark.parametrize(
    ("formula", "parts", "name", "variance"),
    [
        ("2*a + b", {}, "a", 1),
        ("a + b", {"correlations": [{"a": "a", "b": "b", "rank": 0.5}]}, "a", 1 - (2 * sin(pi / 12)) ** 2),
        ("b", {"observations": [{"formula": "normal(a + b, 1)", "value": "1"}]}, "a", 0.5),
        ("sum(t.x) + a", {"tables": [table("t", ["x"], [[N]] * 3)]}, "t.x", 1),
        ("normal(2*a, 1)", {}, "y", 4),
    ],
)
def test_the_interval_is_that_of_the_result_given_the_input(formula, parts, name, variance):
    found = advice({"a": N, "b": N, "y": formula}, **parts)[name]
    assert found.high - found.low == pytest.approx(2 * 1.96 * sqrt(variance), rel=0.05)


def test_the_sentence_gives_both_intervals_and_the_finding():
    found = advice({"a": "uniform(90, 110)", "b": "uniform(0, 4)", "y": "a + b"})
    assert found["a"].sentence == (
        "Knowing a exactly would narrow the 95% interval from 92–112 to about 100–104 (if it is 100)."
    )


def test_a_likely_finding_is_quoted_for_an_event():
    found = advice({"plague": "chance(0.1)", "b": "uniform(0, 4)", "y": "b - 20 * plague"})
    assert found["plague"].sentence.endswith("to about 0–4 (if it is false).")


def test_a_probability_moves_between_its_conditional_values():
    found = advice({"a": "chance(0.5)", "b": "chance(0.4)", "y": "a and b"})["a"]
    assert (found.low, found.high) == pytest.approx((0, 0.4), abs=0.015)
    assert "could move the probability from 20%" in found.sentence


def test_a_far_narrower_interval_keeps_its_digits():
    found = advice({"a": "uniform(0, 1000)", "b": "uniform(0, 1)", "y": "a + b"})
    assert f"to about {found['a'].low:.2f}–{found['a'].high:.2f}" in found["a"].sentence


def test_a_sole_input_settles_the_result():
    assert advice({"a": N, "y": "a ^ 2"})["a"].sentence == "Knowing a exactly would settle y."


def test_a_small_probability_is_not_rounded_away():
    found = advice({"a": "chance(0.5)", "b": "uniform(0, 1)", "y": "b < 0.002 + 0.2 * a"})["a"]
    assert found.low == pytest.approx(0.002, abs=4 * (0.002 / 25_000) ** 0.5)
    assert f"to about {found.low:.1%} or 20%" in found.sentence
