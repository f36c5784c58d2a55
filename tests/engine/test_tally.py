import numpy as np
import pytest
from scipy import stats

from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, error, model, results, table

DRAWS = 10_000


def parts(rows, columns=("dating:date", "n")):
    return {"axes": [axis("period", "50 BCE", "100 CE", 50)], "tables": [table("t", columns, rows)], "draws": DRAWS}


def check(figures, mean, variance):
    np.testing.assert_allclose(figures["point"], mean, atol=1e-9)
    assert (np.abs(figures["mean"] - mean) <= 4 * np.sqrt(np.divide(variance, DRAWS)) + 1e-9).all()
    np.testing.assert_allclose(figures["sd"], np.sqrt(variance), rtol=0.04, atol=1e-9)


@pytest.mark.parametrize("n", [4, 4000])
def test_counted_finds_are_dated_one_by_one_and_a_weight_all_at_once(n):
    formulas = {"a": "tally(period, t.dating, count=t.n)", "b": "tally(period, t.dating, weight=t.n)"}
    found = results(formulas, **parts([["AD 26-125", n], ["10 BC", 2]]))
    p = np.array([0, 0.25, 0.5])
    check(found["a"].figures, n * p + [2, 0, 0], n * p * (1 - p))
    check(found["b"].figures, n * p + [2, 0, 0], n**2 * p * (1 - p))


def test_uncertain_counts_and_weights():
    formulas = {"a": "tally(period, t.dating, count=t.n)", "b": "tally(period, t.dating, weight=t.n)"}
    found = results(formulas, **parts([["1st c. AD", "binomial(20, 0.5)"]]))
    check(found["a"].figures, [0, 5, 5], [0, 3.75, 3.75])
    check(found["b"].figures, [0, 5, 5], [0, 27.5, 27.5])


def test_clipping_and_a_normal_shape():
    found = results({"x": 'tally(period, t.dating, shape="normal", not_before=26 CE)'}, **parts([["1st c. AD", 1]]))
    p = np.diff(stats.truncnorm(-1, 2).cdf([-3, -1, 0, 2]))
    check(found["x"].figures, p, p * (1 - p))


def test_a_condition_over_another_table_gives_a_tally_for_each_of_its_rows():
    given = parts([["AD 1-50", "a"], ["AD 1-100", "b"], ["AD 60", "b"]], ["dating:date", "site:text"])
    given["tables"].append(table("sites", ["name:text"], [["a"], ["b"]], key="name"))
    result = results({"x": "tally(period, t.dating, where=t.site == sites.name)"}, **given)["x"]
    check(result.figures, [[0, 0], [1, 0.5], [0, 1.5]], [[0, 0], [0, 0.25], [0, 0.25]])


def test_what_is_left_out_is_listed_and_never_spread():
    rows = [["-20", "-11"], ["", ""], ["", "5"], ["80", "60"], ["91", "110"], ["300", "400"]]
    document = model({"x": "tally(period, t.a, t.b, not_after=200 CE)"}, **parts(rows, ["a:date", "b:date"]))
    run = Simulator().run(document)
    assert run.results["x"].figures["point"].tolist() == [1, 0, 0.5]
    (notice,) = run.problems
    assert notice.severity == "notice"
    for words in (
        "2 rows undated (rows 2–3)",
        "1 row ending before the start (row 4)",
        "not_after (row 6)",
        "25% of the dated finds",
    ):
        assert words in notice.message


@pytest.mark.parametrize(
    ("formula", "rows", "words"),
    [
        ("tally(period, t.dating)", [["in Trajan's day", 1], ["AD 5", 1]], "“in Trajan's day” (1 row)"),
        ("tally(period, t.n)", [["AD 5", "-31"]], "not a column of dates"),
        ("tally(period, t.dating, count=t.n)", [["AD 5", 1.5]], "whole number of finds"),
        ("tally(period, t.dating, weight=t.n)", [["AD 5", 1], ["AD 1-99", ""]], "Row 2 of t.n is empty"),
        ("t.dating + 1", [["AD 5", 1]], "earliest(t.dating)"),
        ("earliest(t.dating)", [["", 1]], "Row 1 of t.dating is empty"),
    ],
)
def test_mistakes(formula, rows, words):
    assert words in error(formula, **parts(rows)).message
