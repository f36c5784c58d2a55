"""A family that is declared once works everywhere, with no other edit."""

from math import inf, pi, sqrt

import numpy as np
import pytest
from scipy import special, stats

from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution, quantiles
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.family import FamilyParameter, define_family, parameterisation
from histprob_desktop.beliefs.location_scale import LocationScale
from histprob_desktop.beliefs.parameter_constraints import ordered, positive
from histprob_desktop.beliefs.standard_forms import StandardForm
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Handle
from histprob_desktop.io.function_reference import reference_page
from histprob_desktop.io.report.report_files import write_report
from histprob_desktop.task_context import TaskContext
from tests.ui.beliefs.test_belief_form import choose, pick_family


class Logistic(StandardForm):
    limits = (-inf, inf)

    def exact(self, z):
        return special.log_ndtr(z) - special.log_ndtr(-z)

    def cdf(self, x):
        return special.expit(x)

    def log_density(self, x):
        return special.log_expit(x) + special.log_expit(-x)

    def most_likely(self):
        return np.asarray(0.0)


def fitted(low, high):
    scale = (high.value - low.value) / (special.logit(high.level) - special.logit(low.level))
    return LocationScale(Logistic(), low.value - scale * special.logit(low.level), scale)


@pytest.fixture(autouse=True)
def fermi(monkeypatch):
    own = FamilyParameter("middle", "Middle", position=True), FamilyParameter("slope", "Slope", width=True)
    points = tuple(FamilyParameter("", "", by_name=True, position=True).at_level(level) for level in (0.05, 0.95))
    family = define_family(
        "fermi",
        "Logistic",
        "fermi(50, 4)",
        parameterisation(
            "Middle and slope",
            lambda middle, slope: LocationScale(Logistic(), middle, slope),
            own,
            positive("slope"),
            match=lambda curve: (curve.mean, curve.sd * sqrt(3) / pi),
        ),
        parameterisation("Plausible limits", fitted, points, ordered("p5", "p95")),
        summary="A bell curve with exponential tails.",
        suits="You want tails a little longer than the normal's.",
    )
    monkeypatch.setitem(FAMILIES, "fermi", family)
    yield
    fixed_distribution.cache_clear()


def test_the_form_offers_restates_and_edits_it(qtbot, open_form, formula, settle, type_in):
    form = open_form("normal(p5=40, p95=60)")
    pick_family(qtbot, form, "Logistic")
    assert formula() == "fermi(p5=40, p95=60)"
    settle()
    choose(form.belief.limits, "Middle and slope")
    assert formula() == "fermi(50, 3.4)"
    assert quantiles(fixed_distribution(formula()), 0.05, 0.95) == pytest.approx([40, 60], abs=0.02)
    settle()
    assert {layer.key for layer in form.belief.curve.chart.layers if isinstance(layer, Handle)} == {"middle", "slope"}
    type_in(form.belief.fields.lines["slope"], "2")
    assert formula() == "fermi(50, 2)"
    settle()
    pick_family(qtbot, form, "Normal")
    assert quantiles(fixed_distribution(formula()), 0.05, 0.95) == pytest.approx([44.1, 55.9])


def test_it_runs_and_is_checked():
    good, bad = (Document(variables=(Variable("x", f"fermi(50, {slope})"),)) for slope in (4, 0))
    assert Simulator().run(good).results["x"].summary().high == pytest.approx(stats.logistic(50, 4).ppf(0.975), abs=0.1)
    assert "the slope (0) must be above 0" in Simulator().run(bad).problems[0].message


def test_reports_and_the_reference_describe_it(qapp, tmp_path):
    document = Document(variables=(Variable("x", "fermi(50, 4)"),))
    write_report(document, tmp_path / "report.html", Simulator(), TaskContext())
    assert "iddle 50, slope 4 (Logistic)" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "fermi(middle, slope)" in reference_page()
