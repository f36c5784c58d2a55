import math

import numpy as np
import pytest
from scipy import stats

from histprob_desktop.engine.draw_containers import Sample
from histprob_desktop.engine.running import node_evaluation, parallel_blocks
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, model, results, summary


def test_every_figure_of_a_triangle():
    figures, exact = summary("triangle(40, 65, 100)"), stats.triang(25 / 60, 40, 60)
    assert figures.mean == pytest.approx(exact.mean(), abs=4 * figures.mean_error)
    assert figures.median == pytest.approx(exact.median(), abs=4 * figures.median_error)
    assert figures.low == pytest.approx(exact.ppf(0.025), abs=4 * figures.low_error)
    assert figures.high == pytest.approx(exact.ppf(0.975), abs=4 * figures.high_error)
    assert figures.sd == pytest.approx(exact.std(), rel=1e-3)
    assert figures.mode == pytest.approx(65, abs=1)
    assert figures.point == 65
    # The shortest interval of a triangle cuts the same share off each side.
    cut = math.sqrt(0.05)
    assert (figures.shortest_low, figures.shortest_high) == pytest.approx((40 + 25 * cut, 100 - 35 * cut), abs=0.3)


def test_a_discrete_result_has_only_values_that_occur():
    figures = summary("if(chance(30%), 10, 20)")
    assert (figures.mode, figures.median, figures.low, figures.high, figures.discrete) == (20, 20, 10, 20, True)
    figures = summary("chance(4%)")
    assert (figures.shortest_low, figures.shortest_high, figures.high, figures.unstable) == (0, 0, 1, False)


@pytest.mark.parametrize(
    ("formula", "unstable"),
    [
        ("normal(0, 1)", False),
        ("lognormal(mu=0, sigma=1)", False),
        ("1 / normal(1, 1)", True),
        ("exp(normal(0, 3))", True),
    ],
)
def test_a_mean_that_a_few_scenarios_dominate_is_marked(formula, unstable):
    assert summary(formula).unstable is unstable


@pytest.mark.parametrize("formula", ["pareto(1, 0.8)", "student(1)", "pareto(1, uniform(0.5, 3))"])
def test_a_belief_without_a_mean_shows_none(formula):
    figures = summary(formula)
    assert math.isnan(figures.mean)
    assert math.isnan(figures.sd)
    assert figures.unstable


def test_a_point_estimate_may_be_undefined():
    assert math.isnan(summary("1 / normal(0, 1)").point)


@pytest.mark.parametrize(("centre", "sd"), [(1e200, 1e198), (1e-200, 1e-202), (1e9, 0.1)])
def test_extreme_scales(centre, sd):
    assert summary(f"normal({centre}, {sd})").sd == pytest.approx(sd, rel=1e-3)


GDP = {"x": "pert(40M, 65M, 100M) * lognormal(p10=200, p90=380)"}


@pytest.mark.parametrize(
    ("formulas", "parts"),
    [
        (GDP, {}),
        (GDP, {"draws": 12_500}),
        (GDP, {"draws": 2_000}),
        (GDP, {"draws": 20_000, "settings": {"sampling": "random"}}),
        ({"x": "pert(40, 65, 100)"}, {"draws": 20_000}),
        (
            {"x": "normal(65, 10)"},
            {"draws": 20_000, "observations": [{"formula": "normal(x + normal(0, 3), 8)", "value": "61"}]},
        ),
    ],
)
def test_stated_errors_match_the_spread_over_100_seeds(formulas, parts):
    runs = [results(formulas, seed=seed, **parts)["x"].summary() for seed in range(100)]
    for name in ("mean", "median", "low", "high"):
        spread = np.std([getattr(run, name) for run in runs], ddof=1)
        assert 0.7 < np.mean([getattr(run, f"{name}_error") for run in runs]) / spread < 1.5, name


@pytest.mark.parametrize("observations", [[], [{"formula": "normal(a, 1)", "value": "1"}, {"formula": "a > -1"}]])
@pytest.mark.parametrize("room", [parallel_blocks.BLOCK_BYTES, 40_000], ids=["long blocks", "short blocks"])
def test_a_streamed_summary_agrees_with_the_exact_one(monkeypatch, observations, room):
    formulas = {"a": "normal(0, 1)", "smooth": "exp(a * i / 2)", "count": "poisson(i, each=i)", "atom": "max(a, 0) * i"}
    document = model(formulas, axes=[axis("i", 1, 3)], observations=observations)
    exact = Simulator().run(document).results
    monkeypatch.setattr(node_evaluation, "MOST_KEPT_VALUES", 1000)
    monkeypatch.setattr(node_evaluation, "_PILOT_VALUES", 9000)
    monkeypatch.setattr(parallel_blocks, "BLOCK_BYTES", room)
    for name, result in Simulator().run(document).results.items():
        got, wanted = result.statistics, exact[name].statistics
        for figure in ("mean", "sd", "least", "greatest", "point", "mean_error"):
            np.testing.assert_allclose(got[figure], wanted[figure], rtol=1e-9, atol=1e-12, err_msg=f"{name} {figure}")
        for figure in ("median", "low", "high"):
            # Far less than independent draws would be out by.
            tolerance = 0.003 * (wanted["high"] - wanted["low"])
            assert (np.abs(got[figure] - wanted[figure]) <= tolerance).all(), (name, figure)


def test_a_weighted_sample():
    sample = Sample(np.array([4.0, 1, np.nan, 2, 1, 4]), np.array([1.0, 1, 0, 4, 1, 1]))
    assert sample.share_above(2) == 0.25
    assert sample.quantile(0.5) == 2
    assert sample.histogram(np.array([1.0, 2, 4])).tolist() == [0.25, 0.75]
