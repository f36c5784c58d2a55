"""Every analysis against a conjugate model with so many rows that reweighting could not serve."""

from math import log, sqrt

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from histprob_desktop.analysis.comparison.bayes_factors import favour_sentence, favour_text
from histprob_desktop.analysis.comparison.gap_attribution import compare
from histprob_desktop.analysis.comparison.version_results import variant_results
from histprob_desktop.analysis.elicitation.overconfidence_check import widened_results
from histprob_desktop.analysis.sensitivity.monte_carlo_convergence import convergence
from histprob_desktop.analysis.sensitivity.scatter_data import scatter_data
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import sobol_indices
from histprob_desktop.analysis.sensitivity.value_of_information import conditional_intervals
from histprob_desktop.analysis.what_if.sweep import Sweep
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.sweep_report import what_if
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext
from tests.engine.models import model, table

X = np.linspace(0, 1, 60)
Y = (1 + 2 * X + np.random.Generator(np.random.PCG64(1)).normal(0, 0.5, 60)).round(3)
DESIGN = np.column_stack([np.ones(60), X])
FORMULAS = {"a": "normal(0, 5)", "b": "normal(0, 5)", "c": "normal(0, 0.1)", "y": "a + b + c"}
SIMULATOR, CONTROL = Simulator(), TaskContext()
ERROR = 4 / sqrt(2000)
"""In standard deviations."""


def line(changes=None, **parts):
    rows = [[f"{x:.16e}", f"{y:.16e}"] for x, y in zip(X, Y, strict=True)]
    observations = [{"id": "prices", "formula": "normal(a + b * t.x, 0.5)", "value": "t.y"}]
    return model(FORMULAS | (changes or {}), tables=[table("t", ["x", "y"], rows)], observations=observations, **parts)


def posterior(means=(0, 0), sds=(5, 5)):
    covariance = np.linalg.inv(np.diag(np.power(sds, -2.0)) + DESIGN.T @ DESIGN / 0.25)
    return covariance @ (np.divide(means, np.square(sds)) + DESIGN.T @ Y / 0.25), covariance


MEAN, COVARIANCE = posterior()
VARIANCE = COVARIANCE.sum() + 0.01
LINE = line()


def study(document=LINE, target="y"):
    found = SensitivityProblem(document, target, "auto", SIMULATOR, CONTROL)
    return found, sobol_indices(found, CONTROL)


def test_shares_and_what_knowing_an_input_would_leave():
    problem, found = study()
    assert problem.sampled
    exact = dict(zip("abc", [*COVARIANCE.sum(0) ** 2 / COVARIANCE.diagonal() / VARIANCE, 0.01 / VARIANCE], strict=True))
    for share in found.shares:
        assert share.first.error < 0.02
        assert share.first.value == pytest.approx(exact[share.name], abs=5 * share.first.error)
    intervals = conditional_intervals(problem, found, CONTROL)
    assert len(intervals) == 3
    for each in intervals:
        assert each.high - each.low == pytest.approx(3.92 * sqrt(VARIANCE * (1 - exact[each.share.name])), rel=0.15)


def test_an_input_that_tells_nothing_is_not_given_a_share_by_repeated_draws():
    # With x centred, the slope and the level are independent.
    found = study(line({"a": "level - b / 2", "level": "normal(0, 5)"}), "level + c")[1]
    slope = next(share.first for share in found.shares if share.name == "b")
    assert slope.value < 0.004 and not slope.detected


def test_inputs_of_many_values():
    formulas = {"m": "normal(0, 30)", "e": "normal(0, 1, each=t)", "free": "normal(0, 0.02, each=t)"}
    formulas["y"] = "m + sum(free)"
    observations = [{"formula": "normal(m + e, 1)", "value": "t.y"}]
    document = model(formulas, tables=[table("t", ["y"], [[f"{y:.3e}"] for y in Y[:30]])], observations=observations)
    problem, found = study(document)
    shares, variance = {each.name: each.first for each in found.shares}, 2 / 30 + 30 * 0.02**2
    assert problem.sampled and shares["e"].least and not shares["free"].least
    assert shares["e"].value == pytest.approx(1 / 30 / variance, abs=5 * shares["e"].error + 0.01)
    assert shares["free"].value == pytest.approx(30 * 0.02**2 / variance, abs=5 * shares["free"].error)


def test_a_result_that_no_observation_reaches_has_totals():
    found = study(line({"d": "normal(0, 0.2)", "z": "c + d"}), "z")[1]
    assert [share.total.value for share in found.shares] == pytest.approx([0.8, 0.2], abs=0.005)


def test_scatter_and_stability():
    assert all(len(share.profile.means) == 10 for share in study()[1].shares)
    found = scatter_data(study()[0], "b", 1200, CONTROL)
    assert len(np.unique(found.x)) > 1100
    assert found.x.mean() == pytest.approx(MEAN[1], abs=4 * sqrt(COVARIANCE[1, 1] / 1200))
    slope = np.polyfit(found.profile.inputs, found.profile.means, 1)[0]
    assert slope == pytest.approx(COVARIANCE[1].sum() / COVARIANCE[1, 1], abs=ERROR * sqrt(VARIANCE / COVARIANCE[1, 1]))
    traced = convergence(LINE, "y", SIMULATOR, CONTROL)
    assert traced.mean[-1] == pytest.approx(MEAN.sum(), abs=ERROR * sqrt(VARIANCE))


def test_what_if():
    sweep = Sweep(LINE, "y", "b", SIMULATOR, CONTROL)
    found = what_if(sweep, WhatIfOptions(low=1.5, high=2.5, steps=2), CONTROL)
    exact = [b + MEAN[0] + COVARIANCE[0, 1] / COVARIANCE[1, 1] * (b - MEAN[1]) for b in (1.5, 2.5)]
    assert [each.result.summary().mean for each in found.points] == pytest.approx(exact, abs=ERROR * sqrt(VARIANCE))
    assert sweep.belief.quantile(0.5) == pytest.approx(MEAN[1], abs=2 * ERROR * sqrt(COVARIANCE[1, 1]))


def test_wider_beliefs_are_revised_too():
    narrow = line({"b": "normal(0, 0.2)"})
    stated, wider = widened_results(narrow, 2, "y", SIMULATOR, CONTROL, {"a": "", "b": "", "c": ""})[0]
    # The measurements' errors are doubled as well, so the posterior keeps its centre and doubles its width.
    mean, covariance = posterior(sds=(5, 0.2))
    for found, factor in ((stated, 1), (wider, 2)):
        sd = factor * sqrt(covariance.sum() + 0.01)
        assert (found.summary.mean, found.summary.sd) == pytest.approx((mean.sum(), sd), abs=ERROR * sd)


def test_a_gap_is_shared_out_between_posteriors():
    mine = line({"d": "0", "e": "0", "y": "a + b + c + d + e"})
    theirs = line({"b": "normal(0, 0.2)", "c": "normal(1, 0.1)", "d": "2", "e": "3", "y": "a + b + c + d + e"})
    findings = compare(mine, theirs, "y", SIMULATOR, CONTROL, ("Mine", "Theirs")).findings
    exact = {"b": posterior(sds=(5, 0.2))[0].sum() - MEAN.sum(), "c": 1, "d": 2, "e": 3}
    found = {each.difference.where: each.amounts["mean"] for each in findings}
    assert found == pytest.approx(exact, abs=ERROR * sqrt(2 * VARIANCE))


def test_the_observations_favour_variants_by_their_bayes_factors():
    def evidence(mean, sd):
        covariance = DESIGN @ np.diag([25, sd**2]) @ DESIGN.T + 0.25 * np.eye(60)
        return multivariate_normal(mean * X, covariance).logpdf(Y)

    variants = [
        {"name": "Sharp", "formulas": {"b": "normal(2, 0.2)"}},
        {"name": "Flat", "formulas": {"b": "0"}},
        {"name": "Aside", "formulas": {"c": "1"}},
        {"name": "Doubt", "without": ["prices"]},
        {"name": "Emended", "formulas": {"t.y[1]": "1.5"}},
    ]
    main, *found = (each.log_factor for each in variant_results(line(variants=variants), "y", SIMULATOR, CONTROL))
    assert found[:3] == pytest.approx([evidence(2, 0.2) - evidence(0, 5), evidence(0, 0) - evidence(0, 5), 0], abs=0.3)
    assert [favour_text(each) for each in (main, *found[1:])] == [
        "",
        "more than a million to 1 against",
        "about even",
        "other data",
        "other data",
    ]
    assert "favour this variant over the main model by about 20 to 1" in favour_sentence(log(17))
