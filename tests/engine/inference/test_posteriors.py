"""Posteriors with closed forms, which plain reweighting cannot reach."""

from math import lgamma

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from histprob_desktop.document.model import Variable
from histprob_desktop.engine.inference import independent_parts
from histprob_desktop.engine.inference.convergence_diagnostics import tails_grew
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import Cancelled, TaskContext
from tests.engine.models import axis, error, model, table


def observing(formulas, *observations, **rest):
    stated = [{"formula": o} if isinstance(o, str) else {"formula": o[0], "value": o[1]} for o in observations]
    return model(formulas, observations=stated, **rest)


def column(values):
    return [table("t", ["v"], [[f"{value:.9g}"] for value in values])]


def sampled(document):
    run = Simulator().run(document)
    assert not run.problems
    assert run.inference.chains
    assert run.effective >= 2000
    return run


def assert_near(run, name, mean, sd, *index):
    """Allows four standard errors at 2,000 effective scenarios."""
    found = run.results[name].summary(*index)
    assert found.mean == pytest.approx(mean, abs=0.09 * sd)
    assert found.sd == pytest.approx(sd, rel=0.13)


SHARP = observing({"x": "normal(0, 10)", "apart": "uniform(0, 1)", "both": "x + apart"}, ("normal(x, 0.01)", "3"))


def test_a_sharp_measurement_gives_the_conjugate_posterior_and_its_evidence():
    run = sampled(SHARP)
    assert_near(run, "x", 3, 0.01)
    assert_near(run, "both", 3.5, np.hypot(0.01, 12**-0.5))
    assert run.log_evidence == pytest.approx(stats.norm(0, 10).logpdf(3), abs=0.1)


@pytest.mark.parametrize("error_sd", [0.01, 5])
def test_a_belief_that_no_observation_reaches_keeps_its_draws_and_its_point(error_sd):
    document = observing({"x": "normal(0, 10)", "apart": "pert(0, 1, 5)"}, (f"normal(x, {error_sd})", "3"))
    simulator = Simulator()
    after, before = simulator.run(document), simulator.run(replace(document, observations=()))
    assert after.results["apart"].summary() == before.results["apart"].summary()
    assert simulator.sample(document, ["apart"])["apart"].weights is None
    assert np.isnan(after.results["x"].summary().point)


def test_a_regression_under_very_wide_beliefs_matches_least_squares():
    x = np.linspace(100, 140, 60)
    y = 5 + 0.7 * x + np.random.default_rng(1).normal(0, 2, 60)
    rows = [[f"{a:.9g}", f"{b:.9g}"] for a, b in zip(x, y, strict=True)]
    formulas = {"a": "normal(0, 10000)", "b": "normal(0, 1000)", "s": "loguniform(0.001, 10000)"}
    run = sampled(observing(formulas, ("normal(a + b * t.x, s)", "t.y"), tables=[table("t", ["x", "y"], rows)]))
    fit = stats.linregress(x, y)
    assert_near(run, "b", fit.slope, fit.stderr * np.sqrt(58 / 56))
    assert_near(run, "a", fit.intercept, fit.intercept_stderr * np.sqrt(58 / 56))


def test_a_random_walk_between_two_measurements_is_a_brownian_bridge():
    formulas = {"level": "evolve(year, 0, previous(level) + normal(0, 1, each=year))"}
    run = sampled(observing(formulas, ("normal(level[41], 0.001)", "8"), axes=[axis("year", 1, 41)]))
    assert_near(run, "level", 2, np.sqrt(10 * 30 / 40), 10)


def test_events_in_order_are_order_statistics():
    run = sampled(observing({"e": "uniform(0, 1, each=i)"}, "in_order(e)", axes=[axis("i", 1, 25)]))
    for rank in (1, 13, 25):
        exact = stats.beta(rank, 26 - rank)
        assert_near(run, "e", exact.mean(), exact.std(), rank - 1)
    assert run.log_evidence == pytest.approx(-lgamma(26), abs=0.3)


def test_a_gap_takes_its_room_from_the_order_statistics():
    run = sampled(observing({"e": "uniform(0, 100, each=i)"}, "in_order(e, gap=10)", axes=[axis("i", 1, 6)]))
    exact = stats.beta(3, 4, loc=20, scale=50)
    assert_near(run, "e", exact.mean(), exact.std(), 2)


def test_in_order_is_a_truth_in_each_scenario():
    formulas = {"rises": "in_order(t.v)", "by_two": "in_order(t.v, gap=2)", "by_three": "in_order(t.v, gap=3)"}
    found = Simulator().run(model(formulas | {"falls": "in_order(-t.v)"}, tables=column([1, 3, 7]))).results
    assert [each.summary().mean for each in found.values()] == [1, 1, 0, 0]


@pytest.mark.parametrize("condition", ["x > 4.5", "not (x <= 4.5)", "x > 4.5 or x > 6", "if(x > 0, x > 4.5, x > 9)"])
def test_a_far_tail_is_a_truncated_normal(condition):
    exact = stats.truncnorm(4.5, np.inf)
    assert_near(sampled(observing({"x": "normal(0, 1)"}, condition)), "x", exact.mean(), exact.std())


def test_separate_answers_keep_their_weights():
    run = sampled(observing({"x": "normal(1, 3)", "positive": "x > 0"}, ("normal(x * x, 0.001)", "16")))
    share = 1 / (1 + np.exp(-16 / 18))
    assert_near(run, "positive", share, np.sqrt(share * (1 - share)))


def test_a_measurement_with_limits_is_reached():
    values = [101, 103, 102.5, 100.2, 104]
    run = sampled(observing({"x": "uniform(0, 10000)"}, ("uniform(x - 2, x + 2)", "t.v"), tables=column(values)))
    assert_near(run, "x", 102.1, 0.2 / 12**0.5)


def test_a_hierarchy_matches_quadrature():
    values = np.random.default_rng(2).normal(0, 2, 15)
    formulas = {"tau": "uniform(0, 20)", "theta": "normal(0, tau, each=t)"}
    run = sampled(observing(formulas, ("normal(theta, 0.1)", "t.v"), tables=column(values)))
    grid = np.linspace(0.001, 20, 20_000)
    weights = np.exp(stats.norm(0, np.hypot(grid, 0.1)[:, None]).logpdf(values).sum(1))
    mean = np.average(grid, weights=weights)
    assert_near(run, "tau", mean, np.sqrt(np.average((grid - mean) ** 2, weights=weights)))


def test_wide_beliefs_that_overflow_do_not_stop_a_fit():
    run = sampled(
        observing({"a": "normal(0, 1000)", "rate": "exp(a)"}, ("poisson(rate)", "t.v"), tables=column([7] * 20))
    )
    assert_near(run, "rate", 7, np.sqrt(140) / 20)


def test_observations_give_a_mean_to_a_belief_that_had_none():
    measured = sampled(observing({"x": "student(1, 0, 5)"}, ("normal(x, 0.01)", "3")))
    assert_near(measured, "x", 3, 0.01)
    cut = Simulator().run(observing({"x": "student(1, 0, 5)"}, "x > 0"))
    assert np.isnan(cut.results["x"].summary().mean)


def test_sampling_errors_match_the_spread_between_seeds():
    runs = (Simulator().run(replace(SHARP, settings=replace(SHARP.settings, seed=seed)), ["x"]) for seed in range(16))
    summaries = [run.results["x"].summary() for run in runs]
    ratio = np.sqrt(np.mean([(each.mean - 3 / (1 + 1e-6)) ** 2 for each in summaries]))
    ratio /= np.sqrt(np.mean([each.mean_error**2 for each in summaries]))
    assert 0.45 < ratio < 1.7  # The square root of a chi-square over its 16 degrees of freedom, at 1 in 2,000.


def test_the_figures_depend_neither_on_threads_nor_on_a_rough_run_before(monkeypatch):
    values = np.random.default_rng(3).normal(size=600)
    document = observing({"m": "normal(0, 10)"}, ("normal(m, 1)", "t.v"), tables=column(values), draws=2000)
    monkeypatch.setenv("HISTPROB_THREADS", "1")
    alone = Simulator().sample(document, ["m"])["m"].values
    monkeypatch.setenv("HISTPROB_THREADS", "3")
    simulator = Simulator()
    rough = simulator.run(document, first=500)
    assert not rough.complete
    assert rough.results["m"].summary().mean == pytest.approx(values.mean(), abs=600**-0.5)
    assert np.array_equal(simulator.sample(document, ["m"])["m"].values, alone)


def test_an_edit_beside_the_observed_part_does_not_sample_again(monkeypatch):
    simulator = Simulator()
    before = simulator.run(SHARP)
    monkeypatch.delattr(independent_parts, "sample")
    monkeypatch.delattr(independent_parts, "warm_start")
    after = simulator.run(replace(SHARP, variables=(*SHARP.variables, Variable("twice", "2 * x"))))
    assert after.results["twice"].summary().mean == pytest.approx(2 * before.results["x"].summary().mean)


def test_sampling_reports_progress_and_can_be_cancelled():
    shares, simulator = [], Simulator()

    def note(share):
        shares.append(share)
        if len(shares) == 20:
            control.cancel()

    control = TaskContext(note)
    with pytest.raises(Cancelled):
        simulator.run(SHARP, control=control)
    assert 0 < shares[-1] < 1
    assert simulator.run(SHARP).results["x"].summary().mean == sampled(SHARP).results["x"].summary().mean


def test_a_clash_names_a_smallest_set_and_dropping_one_mends_it():
    formulas = dict.fromkeys("wxyz", "uniform(0, 1)")
    conditions = ["w < x", "x < y", "y < z", "w > 0.1", "z < x"]
    (problem,) = Simulator().run(observing(formulas, *conditions)).problems
    assert "Observation 2, Observation 3 and Observation 5 all hold" in problem.message
    assert not Simulator().run(observing(formulas, *conditions[:-1])).problems


def test_a_clash_in_a_column_names_the_rows():
    rows = [["0", "10"], ["20", "30"], ["60", "70"], ["40", "50"], ["80", "90"]]
    document = observing({"e": "normal(0, 1, each=t)", "d": "t.a + (t.b - t.a) / (1 + exp(-e))"}, "in_order(d)")
    document = replace(document, tables=model({}, tables=[table("t", ["a", "b"], rows)]).tables)
    (problem,) = Simulator().run(document).problems
    assert "row 4." in problem.message


def test_too_little_work_is_an_error_that_names_the_beliefs(monkeypatch):
    formulas = {"x": "uniform(0, 10, each=i)", "other": "normal(0, 1)"}
    monkeypatch.setattr(independent_parts, "WORK_LIMIT", 1e9)
    run = Simulator().run(observing(formulas, ("normal(sum(x * x), 1e-6)", "100"), axes=[axis("i", 1, 4)]))
    (problem,) = run.problems
    assert "did not agree on x " in problem.message
    assert "x" not in run.results
    assert_near(sampled(observing(formulas, ("normal(sum(x * x), 2)", "30"), axes=[axis("i", 1, 4)])), "other", 0, 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_condition_that_only_a_few_particles_meet_gives_no_figures(seed, monkeypatch):
    monkeypatch.setattr(independent_parts, "WORK_LIMIT", 1e9)
    formulas = {"x": "uniform(0, 100)", "y": "uniform(0, 100)"}
    run = Simulator().run(observing(formulas, "abs(x + y - 50) < 5e-12", seed=seed, draws=4000))
    assert not run.results
    assert "widen" in run.problems[0].message or "wider" in run.problems[0].message


def test_a_value_is_not_offered_at_a_scale_that_only_a_wide_error_allows():
    (problem,) = Simulator().run(observing({"x": "uniform(10%, 30%)"}, ("normal(x, 0.1)", "25"))).problems
    assert [fix.label for fix in problem.fixes] == ["I meant 25%"]


def test_a_posterior_cut_off_by_undefined_values_is_an_error():
    observations = [{"formula": "x > 4"}, {"formula": "normal(sqrt(4.2 - x), 1)", "value": "0.2"}]
    assert "sqrt" in error("normal(0, 1)", observations=observations).message


@pytest.mark.parametrize(
    ("belief", "formula", "value", "meant"),
    [
        ("pert(40M, 65M, 100M)", "normal(x, 8M)", "61", "61M"),
        ("pert(40, 65, 100)", "normal(x, 8)", "61M", "61"),
        ("uniform(10%, 40%)", "normal(x, 0.02)", "25", "25%"),
        ("uniform(500 BCE, 400 BCE)", "normal(x, 10)", "450", "450 BCE"),
    ],
)
def test_a_slip_of_scale_is_asked_about(belief, formula, value, meant):
    problem = error(belief, observations=[{"formula": formula, "value": value}])
    assert problem.place == ("observations", 0, "value")
    assert meant in [fix.apply(value) for fix in problem.fixes]
    assert not Simulator().run(observing({"x": belief}, (formula, meant))).problems


@pytest.mark.parametrize(("value", "refused"), [(4.2, False), (-4.2, False), (5.4, True), (-5.4, True)])
def test_a_sharp_measurement_is_judged_by_its_tail_probability(value, refused):
    run = Simulator().run(observing({"x": "normal(0, 1)"}, ("normal(x, 0.001)", str(value)), draws=1000))
    assert ["one chance in a million" in each.message for each in run.problems] == [True] * refused


def test_a_slip_in_a_column_names_its_row():
    observations = [{"formula": "normal(x, 5)", "value": "t.v"}]
    assert "row 3" in error("uniform(0, 100)", observations=observations, tables=column([50, 52, 5100, 49])).message


def test_unrelated_observations_are_sampled_apart_and_independently(monkeypatch):
    formulas, simulator = {"x": "normal(0, 10)", "y": "normal(0, 10)", "gap": "x - y"}, Simulator()
    first, second = ("normal(x, 0.01)", "3"), ("normal(y, 0.01)", "3")
    alone = [simulator.run(observing(formulas, each)) for each in (first, second)]
    monkeypatch.delattr(independent_parts, "sample")
    run = simulator.run(observing(formulas, first, second, ("normal(0, 1)", "1")))
    assert_near(run, "gap", 0, 0.01 * 2**0.5)
    assert run.log_evidence == pytest.approx(alone[0].log_evidence + alone[1].log_evidence + stats.norm.logpdf(1))


def test_a_condition_on_certain_values_that_fails_is_an_error():
    assert "false in every scenario" in error("normal(0, 1)", observations=[{"formula": "1 > 2"}]).message


@pytest.mark.parametrize(("prior", "seed"), [*((1e-5, seed) for seed in (0, 1, 10, 13)), (1e-6, 5), (1e-6, 24)])
def test_a_rare_event_that_explains_a_measurement_is_found(prior, seed):
    formulas = {"rare": f"chance({prior:f})", "x": "normal(0, 1)"}
    run = sampled(observing(formulas, ("normal(x + 6 * rare, 0.7)", "5.5"), seed=seed))
    odds = prior * np.exp((5.5**2 - 0.5**2) / 2 / 1.49)
    assert_near(run, "rare", odds / (1 + odds), np.sqrt(odds) / (1 + odds))


def test_chains_that_are_still_filling_a_distant_mode_are_noticed():
    rng = np.random.default_rng(0)
    rounds = rng.standard_normal((200, 3, 11, 500))
    assert sum(tails_grew(each[:, 0], each[:, 1:]) for each in rounds) <= 6  # 1 in 100 gives 2, with an sd of 1.4.
    rounds[0, 1, 5:, :25] += 8
    assert tails_grew(rounds[0, :, 0], rounds[0, :, 1:])


@pytest.mark.parametrize("seed", range(3))
def test_healthy_weights_do_not_hide_an_event_that_no_scenario_drew(seed):
    run = sampled(observing({"rare": "chance(0.0005%)"}, ("normal(4 * rare, if(rare, 1e-8, 1))", "4"), seed=seed))
    assert run.results["rare"].summary().mean > 0.999


def test_counted_finds_can_be_tallied_while_their_dates_are_sampled():
    tables = [table("t", ["d:date", "n"], [["AD 1-100", "3"], ["AD 1-100", "2"]])]
    formulas = {"years": "dated(t.d)", "early": "tally(period, t.d, count=t.n)"}
    periods = [axis("period", "1 CE", "100 CE", 50)]
    run = sampled(observing(formulas, "highest(years) <= 5", tables=tables, axes=periods))
    assert_near(run, "early", 3.5, 0.75**0.5, 0)
