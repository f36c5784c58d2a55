import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from histprob_desktop.document import edits
from histprob_desktop.engine.graph import random_streams
from histprob_desktop.engine.graph.random_ops import Source
from histprob_desktop.engine.running import parallel_blocks
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import Cancelled, TaskContext
from tests.engine.models import axis, draws_of, model, summary, table

GDP = {"population": "pert(40M, 65M, 100M)", "income": "lognormal(p10=200, p90=380)", "gdp": "population * income"}


def test_each_cube_has_one_draw_in_each_stratum():
    (values,) = draws_of({"u": "uniform(0, 1)"}, "u", draws=20_000)
    strata = np.sort(np.floor(values * 1000).reshape(20, 1000), axis=1)
    assert (strata == np.arange(1000)).all()


def test_streams_are_independent_of_each_other():
    count = 400
    scores = stats.norm.ppf(random_streams.uniforms(random_streams.Block(1, 0, 10_000), ("a",), count))
    correlations = np.corrcoef(scores)[np.triu_indices(count, 1)] * np.sqrt(10_000)
    assert correlations.std() == pytest.approx(1, abs=4 / np.sqrt(2 * len(correlations)))
    assert np.abs(correlations).max() < stats.norm.isf(1e-3 / len(correlations))


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("pert(0, 1, 4)", stats.beta(2, 4, scale=4)),
        ("triangle(0, 1, 4)", stats.triang(0.25, scale=4)),
        ("normal(5e9, 1e8)", stats.norm(5e9, 1e8)),
        ("loguniform(1e-30, 1e40)", stats.loguniform(1e-30, 1e40)),
        ("student(1)", stats.cauchy()),
        ("poisson(3)", stats.poisson(3)),
    ],
)
def test_the_cubic_for_each_stratum_matches_the_quantile_function(formula, exact):
    (values,), (u,) = draws_of({"x": formula}, "x"), draws_of({"x": "uniform(0, 1)"}, "x")
    assert (exact.ppf(np.maximum(u - 1e-7, 1e-300)) <= values).all()
    assert (values <= exact.ppf(np.minimum(u + 1e-7, 1))).all()


EVERYTHING = {
    "formulas": GDP
    | {
        "stock": "evolve(year, population, previous(stock) * normal(1, 0.01, each=year, persistence=0.5))",
        "finds": "tally(year, t.dating, count=t.n)",
        "all": "gdp + stock[20 CE] + finds[3 CE] + sum(normal(0, 1, each=long)) + sum(t.rate)",
    },
    "axes": [axis("year", "1 CE", "20 CE"), axis("long", 1, 10_001)],
    "tables": [table("t", ["dating:date", "n", "rate"], [["AD 1-9", 3, "pert(1, 2, 4)"], ["AD 2-6", 900, "2"]])],
    "correlations": [{"a": "population", "b": "income", "rank": 0.3}],
}


@pytest.mark.parametrize("sampling", ["latin", "random"])
def test_no_cut_into_threads_or_blocks_changes_a_draw(monkeypatch, sampling):
    def draw():
        return draws_of(EVERYTHING["formulas"], "all", **parts)[0]

    parts = {name: part for name, part in EVERYTHING.items() if name != "formulas"}
    parts |= {"draws": 534, "settings": {"sampling": sampling}}
    usual = draw()
    for threads, room in ((1, 1 << 30), (3, 1 << 24)):
        monkeypatch.setenv("HISTPROB_THREADS", str(threads))
        monkeypatch.setattr(parallel_blocks, "BLOCK_BYTES", room)
        np.testing.assert_array_equal(draw(), usual)


def test_the_quick_picture_is_the_start_of_the_full_run():
    simulator, document = Simulator(), model(GDP)
    quick = simulator.sample(document, ["gdp"], first=2000)["gdp"].values
    np.testing.assert_array_equal(quick, simulator.sample(document, ["gdp"])["gdp"].values[:2000])
    assert not simulator.run(document, first=2000).complete


def test_other_edits_change_no_draw():
    (before,) = draws_of(GDP, "gdp")
    document = model({"new": "normal(0, 1)"} | dict(reversed(GDP.items())))
    document = edits.rename(document, ("variables", 2), "wealth")
    np.testing.assert_array_equal(Simulator().sample(document, ["gdp"])["gdp"].values, before)
    assert not np.array_equal(draws_of(GDP, "gdp", seed=2)[0], before)


def test_a_repeated_id_still_gives_separate_draws():
    variables = [{"name": "b", "id": "a", "formula": "normal(0, 1)"}, {"name": "a", "formula": "normal(0, 1)"}]
    a, b = (sample.values for sample in Simulator().sample(model({}, variables=variables), ["a", "b"]).values())
    assert abs(np.corrcoef(a, b)[0, 1]) < 4 / np.sqrt(len(a))
    np.testing.assert_array_equal(b, draws_of({"a": "normal(0, 1)"}, "a")[0])


def test_published_figures_stay_as_they_are():
    """A referee must get the same figures from a later version. These pin the random streams."""
    figures = summary("population * income", {name: GDP[name] for name in ("population", "income")})
    assert (figures.mean, figures.low, figures.high) == pytest.approx(
        (1.896523985e10, 9.937475395e09, 3.266316526e10), rel=1e-7
    )


def test_an_edit_draws_only_what_it_touches_and_equals_a_fresh_run(monkeypatch):
    simulator, drawn, draw = Simulator(), [], Source._draw
    simulator.run(model(GDP), ["gdp"])
    edited = model(GDP | {"income": "lognormal(p10=200, p90=400)"})
    fresh = Simulator().run(edited, ["gdp"]).results["gdp"].summary()
    monkeypatch.setattr(
        Source, "_draw", lambda self, block: (drawn.append((self.key[0], block.point)), draw(self, block))[1]
    )
    assert simulator.run(edited, ["gdp"]).results["gdp"].summary() == fresh
    assert {stream for stream, point in drawn if not point} == {("income", 0)}


def test_an_edit_around_a_sum_or_a_pick_leaves_it_alone(monkeypatch):
    stock = {"x": "evolve(k, 1, previous(x) + uniform(0, 1))"}
    before, after = (
        model(stock | {"y": f"x[3] + sum(normal(0, 1, each=k)) * {factor}"}, axes=[axis("k", 1, 4)])
        for factor in (2, 3)
    )
    simulator = Simulator()
    simulator.run(before, ["y"])
    fresh = Simulator().run(after, ["y"]).results["y"].summary()
    monkeypatch.delattr(Source, "_draw")
    assert simulator.run(after, ["y"]).results["y"].summary() == fresh


def test_two_threads_that_want_the_same_run_draw_it_once(monkeypatch):
    simulator, document, drawn, draw = Simulator(), model(GDP), [], Source._draw
    monkeypatch.setattr(Source, "_draw", lambda op, block: (drawn.append((op.key, block)), draw(op, block))[1])
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: simulator.run(document, ["gdp"]).results["gdp"].summary(), range(2))
    assert one == other
    assert len(drawn) == len({(key, block.start, block.point) for key, block in drawn})


def test_progress_rises_and_cancelling_stops_the_run():
    shares = []

    def watch(share):
        shares.append(share)
        if share > 0.1:
            control.cancel()

    control = TaskContext(watch)
    with pytest.raises(Cancelled):
        Simulator().run(model(GDP, draws=5_000_000), ["gdp"], control=control)
    assert shares == sorted(shares)
    assert shares[-1] < 0.2


def test_until_stable_runs_more_and_the_same_for_any_target():
    document = model(
        {"x": "lognormal(mu=0, sigma=1) * lognormal(mu=0, sigma=1)", "y": "2"},
        draws=1000,
        settings={"until_stable": True},
    )
    run = Simulator().run(document)
    assert run.draws > 1000
    assert run.results["x"].summary().high_error <= 0.25
    assert Simulator().run(document, ["y"]).draws == run.draws


def test_a_model_too_large_to_run_is_refused_beforehand():
    axes = [axis("a", 1, 1000), axis("b", 1, 1000), axis("c", 1, 10)]
    run = Simulator().run(model({"x": "sum(uniform(0, 1) * a * b * c, over=(a, b, c))"}, axes=axes))
    assert "10,000,000 values in each scenario" in run.problems[0].message
    run = Simulator().run(model({"x": "sum(uniform(0, 1) * a * b, over=(a, b))", "y": "x"}, axes=axes, draws=10**6))
    assert [problem.where for problem in run.problems] == ["x"]
    assert "at most 200,000 scenarios" in run.problems[0].message


def test_a_forward_model_does_not_load_the_sampler():
    script = """
import sys
from histprob_desktop import run_file
from histprob_desktop.resource_paths import RESOURCES
assert run_file(RESOURCES / "examples" / "roman-gdp.histprob")["results"]
assert "histprob_desktop.engine.inference" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
