from math import exp, pi, sin, sqrt
from statistics import NormalDist

import numpy as np
import pytest

from histprob_desktop.analysis.what_if import sweep_report
from histprob_desktop.analysis.what_if.sweep import Sweep
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.swept_input import choices
from histprob_desktop.document.model import Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.kinds.what_if_band import what_if_chart
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.engine.models import YEARS, model, table

N = "normal(0, 1)"
ERROR = 4 / sqrt(20_000)
SQUARE = {"x": "uniform(1, 3)", "k": "lognormal(mu=0, sigma=1)", "y": "k * x^2"}


def ask(formulas, name="x", output="y", parts=None, **options):
    sweep = Sweep(model(formulas, draws=20_000, **parts or {}), output, name, Simulator(), TaskContext())
    found = sweep_report.what_if(sweep, WhatIfOptions(**{"steps": 5} | options), TaskContext())
    assert what_if_chart(found).description
    return found


def figures(found, name="mean"):
    return [float(point.result.statistics[name]) for point in found.points]


def crossings(found):
    return [each.value for each in found.break_even.crossings]


def test_the_median_crosses_the_target_with_the_probability_that_was_given():
    found = ask(SQUARE, low=1, high=5, target=8)
    assert figures(found, "median") == pytest.approx([1, 4, 9, 16, 25], rel=0.01)
    assert crossings(found) == pytest.approx([sqrt(8)], rel=0.003)
    assert found.break_even.probability == pytest.approx((3 - sqrt(8)) / 2, abs=0.005)
    assert (
        sweep_report.break_even_sentence(found)
        == "For the median of y to reach 8, x must be above 2.83, to which you gave 8.6%."
    )


@pytest.mark.parametrize("chance", [0.1, 0.123])
def test_a_chance_of_passing(chance):
    found = ask(SQUARE, low=1, high=3, target=10, chance=chance)
    assert crossings(found) == pytest.approx([sqrt(10 / exp(NormalDist().inv_cdf(1 - chance)))], rel=0.005)
    assert "to fall below" in sweep_report.break_even_sentence(found)


def test_an_open_range_widens_to_the_break_even_value_and_a_typed_one_does_not():
    assert crossings(ask(SQUARE, target=100)) == pytest.approx([10], rel=0.005)
    assert "none of your 20,000 scenarios" in sweep_report.break_even_sentence(ask(SQUARE, target=100))
    assert "stays below 100" in sweep_report.break_even_sentence(ask(SQUARE, low=1, high=3, target=100))


def test_a_result_that_falls_and_rises_has_two_break_even_values():
    found = ask({"x": N, "y": "x^2"}, low=-3, high=3, target=4)
    assert crossings(found) == pytest.approx([-2, 2], abs=0.002)
    assert found.break_even.probability == pytest.approx(2 * NormalDist().cdf(-2), abs=0.001)
    assert "below −2.00, or above 2.00" in sweep_report.break_even_sentence(found)
    assert "It is lowest, 0, at 0." in sweep_report.trend_sentence(found)


@pytest.mark.parametrize("target", [1, 3, 5])
def test_a_target_that_is_met_exactly_at_one_of_the_values(target):
    assert crossings(ask({"x": "2", "y": "x"}, low=1, high=5, target=target)) == pytest.approx([target])


def test_a_result_that_moves_in_steps():
    found = ask({"x": "uniform(0, 9)", "y": "floor(x)"}, low=0.3, high=8.7, target=6)
    assert crossings(found) == pytest.approx([6], abs=0.002)


def test_a_partner_moves_and_stays_beyond_the_limit():
    parts = {"correlations": [{"a": "x", "b": "y", "rank": 0.8}]}
    found = ask({"x": "uniform(0, 1)", "y": N}, parts=parts, low=0.25, high=1.25)
    means = figures(found)
    assert means[:3] == pytest.approx(2 * sin(0.8 * pi / 6) * NormalDist().inv_cdf(0.75) * np.arange(-1, 2), abs=ERROR)
    assert means[3] == means[4] and "no further" in sweep_report.notes(found)[1]


def test_observations_still_hold():
    parts = {"observations": [{"formula": "normal(x + y, 1)", "value": "2"}]}
    found = ask({"x": N, "y": N}, parts=parts, low=0, high=2, steps=3, target=0.25)
    assert figures(found) == pytest.approx([1, 0.5, 0], abs=2 * ERROR)
    assert found.break_even.probability == pytest.approx(1 - NormalDist(2 / 3, sqrt(2 / 3)).cdf(1.5), abs=0.03)


def test_a_value_revises_the_parameters_behind_it():
    found = ask({"m": N, "x": "normal(m, 1)", "y": "x + m"}, low=0, high=2, steps=3)
    assert figures(found) == pytest.approx([0, 1.5, 3], abs=2 * ERROR)
    assert "revises your belief about “m”" in sweep_report.notes(found)[0]
    found = ask({"m": N, "x": "2 * m", "y": "x + m"}, low=0, high=2, steps=3)
    assert figures(found) == pytest.approx([0, 1, 2], abs=ERROR)
    assert "simply set" in sweep_report.notes(found)[0]


def test_counts_and_events_take_whole_numbers():
    found = ask({"x": "10", "y": "binomial(x, 50%) >= 6"}, low=4, high=19, target="75%")
    assert [point.value for point in found.points] == [4, 8, 12, 15, 19]
    assert sweep_report.break_even_sentence(found).endswith("x must be at least 14. It is now 10.")
    found = ask({"x": "chance(30%)", "y": "if(x, 10, 1)"}, target=5)
    assert figures(found) == [1, 10]
    assert sweep_report.break_even_sentence(found).endswith("x must be true, to which you gave 30%.")


def test_a_verdict_is_swept_as_a_probability():
    evidence = [{"label": "Seal", "likelihoods": {"yes": "x", "no": "20%"}, "ratio": False}]
    parts = {"questions": [{"name": "q", "hypotheses": [{"name": "yes"}, {"name": "no"}], "evidence": evidence}]}
    found = ask({"x": "uniform(10%, 90%)"}, output="q.yes", parts=parts, target="75%")
    assert crossings(found) == pytest.approx([0.6], abs=0.002)


def test_everything_that_is_offered_can_be_swept():
    tables = [table("t", ["name:text", "n"], [["A", "2"], ["B", "uniform(1, 3)"]], key="name")]
    formulas = {"unused": N, "k": "3", "s": "sum(t.n)", "y": "k * s + normal(0, 2)"}
    document = model(formulas, tables=tables)
    plan = Simulator().plan(document)
    names = choices(document, plan, plan.target("y")).names
    assert names == ["the belief in y", 't.n["B"]', "k", 't.n["A"]', "s"]
    for name, slope in zip(names, [1, 3, 4, 3, 3], strict=True):
        low, high = figures(ask(formulas, name, parts={"tables": tables}, low=1, high=2, steps=2))
        assert high - low == pytest.approx(slope, abs=ERROR)


def test_a_value_with_no_result_leaves_a_gap_and_a_reason():
    found = ask({"x": "4", "y": f"sqrt(x) + {N}"}, low=-1, high=3)
    assert [bool(point.result) for point in found.points] == [False, True, True, True, True]
    assert sweep_report.notes(found)[0].startswith("There is no result at −1. y: ")


@pytest.mark.parametrize(
    "name, options, words",
    [
        ("z", {}, "not a variable"),
        ("y", {}, "the result itself"),
        ("r", {}, "has many values"),
        ("x", {"low": "few"}, "is not a number"),
        ("x", {"low": "1", "high": "1"}, "no range"),
        ("x", {"high": "15"}, "Write 15%"),
        ("x", {"target": "1", "chance": "100%"}, "between 0% and 100%"),
        ("x", {"low": "0", "log": True}, "above 0"),
        ("x", {"steps": 10**6}, "from 2 to 501"),
    ],
)
def test_mistakes(name, options, words):
    with pytest.raises(UserError, match=words):
        ask({"x": "5%", "r": "x * year", "y": "sum(r)"}, name, parts={"axes": YEARS}, **options)


def test_a_saved_figure_carries_its_sentence():
    figure = Figure(kind="what_if", targets=("y", "x"), options={"target": "8", "high": 5.0, "steps": 5})
    chart = chart_for(figure, model(SQUARE, draws=5000), Simulator(), TaskContext())
    assert chart.x.high == 5 and "x must be above 2.8" in chart.note


@pytest.mark.parametrize(
    ("belief", "typed", "meant", "kept"),
    [("uniform(40M, 90M)", "40", "40M", "0.04k"), ("uniform(300 BCE, 100 BCE)", "300", "300 BCE", "300 CE")],
)
def test_an_end_without_its_scale_or_era_is_asked_about(belief, typed, meant, kept):
    formulas = {"x": belief, "y": "x * 2"}
    with pytest.raises(UserError, match=f"did you mean {meant}.*write {kept}"):
        ask(formulas, low=typed)
    assert ask(formulas, low=kept).points[0].value == float(typed)
