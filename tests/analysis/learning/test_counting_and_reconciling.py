import numpy as np
import pytest
from scipy import stats

from histprob_desktop.analysis.evidence.estimate_conflicts import reconcile
from histprob_desktop.analysis.learning.reconciliation_template import draft_reconciliation
from histprob_desktop.analysis.learning.unseen_total_templates import draft_dies, draft_two_lists
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.learning_models import SIMULATOR, summaries

EMPTY = Document(settings=Settings(10_000))


@pytest.mark.parametrize(
    ("write", "counts", "least", "likelihood"),
    [
        (draft_two_lists, (200, 150, 30), 320, lambda n: stats.hypergeom.pmf(30, n, 200, 150)),
        (draft_dies, (100, 60), 60, lambda n: stats.hypergeom.pmf(60, n + 99, n, 100)),
    ],
)
def test_a_total_agrees_with_the_sum_over_all_totals(write, counts, least, likelihood):
    totals = np.arange(least, 5000)
    exact = np.average(totals, weights=np.log1p(1 / totals) * likelihood(totals))
    found = summaries(write(EMPTY, "n", *counts).document)
    assert found["n"].mean == pytest.approx(exact, abs=4 * found["n"].mean_error)
    assert found["n"].mean - found["n_unseen"].mean == pytest.approx(least)


@pytest.mark.parametrize(
    ("write", "counts", "words"),
    [
        (draft_two_lists, (10, 5, 6), "only 5"),
        (draft_two_lists, (10, 5, 0), "at least 15"),
        (draft_dies, (10, 11), "cannot show"),
        (draft_dies, (10, 10), "no upper limit"),
    ],
)
def test_counts_that_give_no_total(write, counts, words):
    with pytest.raises(UserError, match=words):
        write(EMPTY, "n", *counts)


def reconciled(tolerance, *formulas, units=("", "", "")):
    variables = tuple(Variable(name, text, unit=unit) for name, text, unit in zip("abc", formulas, units, strict=False))
    document = Document(settings=EMPTY.settings, variables=variables)
    return draft_reconciliation(document, "x", "abc"[: len(formulas)], tolerance, SIMULATOR, TaskContext()).document


@pytest.mark.parametrize(("family", "tolerance", "error"), [("normal", "0.1", 0.1), ("lognormal", "10%", np.log(1.1))])
def test_routes_are_weighed_by_their_precision(family, tolerance, error):
    centres, spreads = np.array([3.0, 3.4, 3.1]), np.array([0.2, 0.4, 0.1])
    call = "normal({}, {})" if family == "normal" else "lognormal(mu={}, sigma={})"
    document = reconciled(tolerance, *map(call.format, centres, spreads))
    found, precision = summaries(document)["x"], 1 / (spreads**2 + error**2)
    low, median = stats.norm(np.average(centres, weights=precision), precision.sum() ** -0.5).ppf([0.025, 0.5])
    back = float if family == "normal" else np.exp
    assert found.median == pytest.approx(back(median), abs=4 * found.median_error)
    assert found.low == pytest.approx(back(low), abs=4 * found.low_error)
    assert not reconcile(document, "x", SIMULATOR, TaskContext()).clashes


def test_a_clash_is_named_with_its_probability():
    found = reconcile(reconciled("1", "normal(0, 1)", "normal(3, 5)", "normal(5, 1)"), "x", SIMULATOR, TaskContext())
    assert found.clashes == (("a", "c", pytest.approx(2 * stats.norm.sf(2.5), abs=0.002)),)
    assert "“a” and “c” clash" in found.text


@pytest.mark.parametrize(
    ("tolerance", "units", "words"),
    [("0", ("", ""), "above 0"), ("10%", ("", ""), "can be 0 or less"), ("1", ("kg", "tonnes"), "one unit")],
)
def test_routes_that_cannot_be_reconciled(tolerance, units, words):
    with pytest.raises(UserError, match=words):
        reconciled(tolerance, "normal(0, 1)", "uniform(1, 2)", units=units)


@pytest.mark.parametrize(
    ("formula", "unit", "tolerance"),
    [
        ("pert(200, 900, 30000)", "kg", "10%"),
        ("pert(20k, 2M, 3M)", "people", "500k"),
        ("pert(10%, 15%, 20%)", "%", "2%"),
        ("uniform(50 BCE, 20 CE)", "year", "20"),
        ("uniform(0.001, 0.002)", "m", "25%"),
    ],
)
def test_what_is_written_raises_no_question(formula, unit, tolerance):
    assert not SIMULATOR.plan(reconciled(tolerance, formula, formula, units=(unit, unit))).problems
