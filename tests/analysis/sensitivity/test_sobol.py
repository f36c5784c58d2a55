"""Shares against closed forms."""

from math import e, pi, sin

import numpy as np
import pytest

from histprob_desktop.analysis.sensitivity.sobol import sensitivity
from histprob_desktop.analysis.sensitivity.sobol_text import headline
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import Cancelled, TaskContext
from tests.engine.models import axis, model, table

N, U = "normal(0, 1)", "uniform(0, 1)"
ISHIGAMI = dict.fromkeys("abc", "uniform(-pi, pi)") | {"y": "sin(a) + 7*sin(b)^2 + 0.1*c^4*sin(a)"}
ROWS = [table("t", ["name:text", "x"], [[name, N] for name in "pqr"], "name")]
RHO = 2 * sin(pi * 0.5 / 6)
"""The normal scores' correlation at a rank correlation of 0.5."""


def survey(formulas, target="y", scale="plain", **parts):
    return sensitivity(model(formulas, **parts), target, Simulator(), TaskContext(), scale)


def by_name(formulas, **parts):
    return {share.name: share for share in survey(formulas, **parts).shares}


def link(a, b, rank=0.5):
    return {"a": a, "b": b, "rank": rank}


LOGNORMAL = (e**0.25 - 1) / (e**0.5 - 1)
CASES = {
    "waves": (ISHIGAMI, {}, {"a": (0.3139, 0.5576), "b": (0.4424, 0.4424), "c": (0, 0.2437)}),
    "sum": ({"a": N, "b": N, "unused": N, "y": "a + 2*b"}, {}, {"a": (0.2, 0.2), "b": (0.8, 0.8)}),
    "pure interaction": ({"a": N, "b": N, "y": "a * b"}, {}, dict.fromkeys("ab", (0, 1))),
    "long tails": (
        dict.fromkeys("ab", "lognormal(mu=0, sigma=0.5)") | {"y": "a * b"},
        {},
        dict.fromkeys("ab", (LOGNORMAL, 1 - LOGNORMAL)),
    ),
    "events": ({"a": "chance(0.5)", "b": "chance(0.5)", "y": "a and b"}, {}, dict.fromkeys("ab", (1 / 3, 2 / 3))),
    "rare event": ({"a": "chance(0.01)", "b": N, "y": "10*a + b"}, {}, {"a": (0.4975,) * 2, "b": (0.5025,) * 2}),
    "step": ({"a": U, "b": N, "y": "(a > 0.9) + 0.3*b"}, {}, dict.fromkeys("ab", (0.5, 0.5))),
    "whole numbers": (
        {"a": "integers(1, 6)", "b": "poisson(35/12)", "y": "a - b"},
        {},
        dict.fromkeys("ab", (0.5, 0.5)),
    ),
    "huge": ({"a": N, "b": N, "y": "1e200 * (a + 2*b)"}, {}, {"a": (0.2, 0.2), "b": (0.8, 0.8)}),
    "uncertain parameter": ({"m": "normal(0, 2)", "y": "normal(m, 1)"}, {}, {"m": (0.8, 0.8), "y": (0.2, 0.2)}),
    "uncertain chance": ({"p": U, "y": "chance(p)"}, {}, dict.fromkeys("py", (1 / 3, 2 / 3))),
    "choice": (
        {"a": N, "b": "normal(2, 1)", "y": "either(50%: a, 50%: b)"},
        {},
        {"y": (0.5, 0.75), "a": (0.125, 0.25), "b": (0.125, 0.25)},
    ),
    "calls in one formula": (
        {"y": f"{N} + {N} + normal(0, 2)"},
        {},
        {f"y: {N}": (1 / 6,) * 2, f"y: {N} (2)": (1 / 6,) * 2, "y: normal(0, 2)": (2 / 3,) * 2},
    ),
    "column": ({"a": N, "y": "sum(t.x) + a"}, {"tables": ROWS}, {"t.x": (0.75, 0.75), "a": (0.25, 0.25)}),
    "long column": (
        {"a": "normal(0, 10)", "y": "sum(t.x) + a"},
        {"tables": [table("t", ["x"], [[N]] * 300)], "draws": 20_000},
        {"t.x": (0.75, 0.75), "a": (0.25, 0.25)},
    ),
    "each": (
        {"a": "normal(1, 1)", "x": "normal(1, 1, each=t)", "y": "sum(x) * a"},
        {"tables": ROWS},
        {"x": (0.2, 0.4), "a": (0.6, 0.8)},
    ),
    "recurrence": (
        {"a": "normal(0, 3)", "x": "evolve(year, a, normal(previous(x), 1, each=year))", "y": "x[10]"},
        {"axes": [axis("year", 1, 10)]},
        dict.fromkeys("ax", (0.5, 0.5)),
    ),
    "tally with an uncertain weight": (
        {"w": "normal(1, 0.5)", "n": "tally(period, t.when, weight=w)", "y": "n[1 CE]"},
        {"axes": [axis("period", "1 CE", "100 CE", 50)], "tables": [table("t", ["when:date"], [["1st c. AD"]] * 4)]},
        {"the dating in t.when": (1 / 2.25, 1.25 / 2.25), "w": (1 / 2.25, 1.25 / 2.25)},
    ),
    "linked only by correlation": (
        dict.fromkeys("abc", N) | {"y": "a + c"},
        {"correlations": [link("a", "b")]},
        {"a": (0.5, 0.5), "b": (RHO**2 / 2, 0.5), "c": (0.5, 0.5)},
    ),
    "stated to be uncorrelated": (
        dict.fromkeys("abcd", N) | {"y": "a + c"},
        {"correlations": [link("a", "b", 1), link("b", "c", 0), link("c", "d", 0)]},
        dict.fromkeys("abc", (0.5, 0.5)),
    ),
    "correlated within a column": (
        {"a": N, "y": "sum(t.x) + a"},
        {"tables": ROWS, "correlations": [{"within": "t.x", "rank": 0.5}]},
        {"t.x": (1 - 1 / (4 + 6 * RHO),) * 2, "a": (1 / (4 + 6 * RHO),) * 2},
    ),
    "a cell correlated with a variable": (
        {"a": N, "y": "sum(t.x) + a"},
        {"tables": ROWS, "correlations": [link('t.x["q"]', "a")]},
        {"t.x": ((2 + (1 + RHO) ** 2) / (4 + 2 * RHO), 1), "a": ((1 + RHO) ** 2 / (4 + 2 * RHO), 1)},
    ),
    # After measuring a + b with an error of 1, each has the variance 2/3, and their covariance is -1/3.
    "linked only by an observation": (
        dict.fromkeys("abcd", N) | {"y": "a + c"},
        {"observations": [{"formula": "normal(a + b, 1)", "value": "1"}, {"formula": "d > -1"}]},
        {"a": (0.4, None), "b": (0.1, None), "c": (0.6, None)},
    ),
    "a condition": (
        dict.fromkeys("ab", U) | {"y": "a"},
        {"observations": [{"formula": "a < b"}]},
        {"a": (1, None), "b": (0.25, None)},
    ),
    # The sum has the variance 3 - 9/5 and a has 1 - 1/5, with the covariance -3/5.
    "an observed column": (
        {"a": N, "y": "sum(t.x) - a"},
        {"tables": ROWS, "observations": [{"formula": "normal(sum(t.x) + a, 1)", "value": "1"}]},
        {"t.x": (1.8**2 / 1.2 / 3.2, None), "a": (1.4**2 / 0.8 / 3.2, None)},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_shares_match_closed_forms_within_their_stated_noise(case):
    formulas, parts, expected = CASES[case]
    found = by_name(formulas, **parts)
    assert set(found) == set(expected)
    for name, pair in expected.items():
        for estimate, exact in zip((found[name].first, found[name].total), pair, strict=True):
            if exact is None:
                assert estimate is None
            else:
                assert estimate.error < 0.012
                assert estimate.value == pytest.approx(exact, abs=4 * estimate.error + 0.002)
    firsts = [share.first.value for share in found.values()]
    assert firsts == sorted(firsts, reverse=True)


def test_the_stated_noise_is_the_spread_between_seeds():
    runs = [by_name(ISHIGAMI, draws=2000, seed=seed) for seed in range(20)]
    for kind in ("first", "total"):
        estimates = [getattr(run["a"], kind) for run in runs]
        ratio = np.std([each.value for each in estimates], ddof=1) / np.mean([each.error for each in estimates])
        assert 0.5 < ratio < 1.6
    assert sum(run["c"].first.detected for run in runs) <= 1
    assert all(run["c"].first.value >= 0 and run["c"].total.detected for run in runs)


def test_a_noisy_model_is_run_for_longer_and_a_steady_one_is_not():
    assert survey({"a": N, "b": N, "y": "a * b"}, draws=10_000).scenarios == 80_000
    assert survey({"a": N, "b": N, "y": "a + b"}, draws=10_000).scenarios == 10_000


def test_rank_correlations_have_a_sign_and_a_column_has_none():
    found = by_name({"a": N, "y": "sum(t.x) - a"}, tables=ROWS)
    assert found["a"].rank == pytest.approx(-6 / pi * np.arcsin(0.25), abs=0.015)
    assert found["t.x"].rank is None


def test_the_profile_gives_the_mean_in_each_tenth():
    profile = by_name({"a": U, "b": N, "y": "10*a + b + 3"})["a"].profile
    assert profile.inputs == pytest.approx(np.arange(0.05, 1, 0.1), abs=0.002)
    assert profile.means == pytest.approx(np.arange(3.5, 13), abs=0.01)


def test_a_wild_result_is_measured_on_a_scale_that_tames_it():
    wild = {"a": "lognormal(mu=0, sigma=2)", "b": "lognormal(mu=0, sigma=4)", "y": "a * b", "z": "a * b - 1"}
    logged, ranked = survey(wild, scale="auto"), survey(wild, "z", "auto")
    assert (logged.scale, ranked.scale) == ("log", "rank")
    assert [share.first.value for share in logged.shares] == pytest.approx([0.8, 0.2], abs=0.003)
    # Two normal sums with the correlation r have ranks with the correlation 6 asin(r / 2) / pi.
    assert [share.first.value for share in ranked.shares] == pytest.approx(6 / pi * np.arcsin([0.4, 0.1]), abs=0.01)


@pytest.mark.parametrize("formula", ["3", "a - a", "sum(shares(t.n, strength=5))"])
def test_a_constant_has_no_shares(formula):
    assert survey({"a": N, "y": formula}, tables=[table("t", ["n"], [["1"], ["2"]])], draws=1000).shares == ()


@pytest.mark.parametrize(
    ("target", "parts", "message"),
    [
        ("a", {"scale": "log"}, "0 or less in 50% of the scenarios.*rank scale"),
        ("t.x", {}, "Choose one position"),
        ("bad", {}, "bad: "),
        ("nowhere", {}, "nowhere"),
        (f"a + {N}", {}, "Make it a variable"),
        ("a", {"draws": 50}, "at least 100 scenarios"),
    ],
)
def test_what_cannot_be_ranked_is_explained(target, parts, message):
    with pytest.raises(UserError, match=message):
        survey({"a": N, "bad": "ln(a)"}, target, tables=ROWS, **parts)


def test_a_posterior_names_its_beliefs_by_their_place():
    question = {
        "name": "will",
        "hypotheses": [{"name": "genuine", "prior": "uniform(1, 1.1)"}, {"name": "forged", "prior": "1"}],
        "evidence": [{"label": "Seal", "likelihoods": {"genuine": "0.9", "forged": "uniform(0.1, 0.9)"}}],
    }
    names = [share.name for share in survey({}, "will.genuine", questions=[question], draws=5000).shares]
    assert names == ["will, “Seal” if forged", "will, prior of genuine"]


def test_threads_change_nothing_and_it_can_be_stopped(monkeypatch):
    found = []
    for threads in "12":
        monkeypatch.setenv("HISTPROB_THREADS", threads)
        found.append([(share.first, share.total) for share in survey(ISHIGAMI).shares])
    assert found[0] == found[1]
    control = TaskContext(lambda done: control.cancel() if done > 0.3 else None)
    with pytest.raises(Cancelled):
        sensitivity(model(ISHIGAMI), "y", Simulator(), control)


@pytest.mark.parametrize("draws", [2000, 20_000])
def test_the_wider_of_two_lognormal_factors_comes_first_on_any_seed(draws):
    factors = {"a": "lognormal(mu=0, sigma=0.9)", "b": "lognormal(mu=0, sigma=1)", "y": "a * b"}
    for seed in range(5):
        found = survey(factors, scale="auto", draws=draws, seed=seed)
        assert (found.scale, found.shares[0].name) == ("log", "b")
        assert found.shares[0].first.value == pytest.approx(1 / 1.81, abs=4 * found.shares[0].first.error + 0.002)


def test_a_result_is_not_said_to_account_for_itself():
    assert headline(survey({"y": "2 * pert(1, 2, 3)"})) == "The belief in y accounts for 100% of the uncertainty in y."
