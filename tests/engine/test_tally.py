import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, draws_of, error, model, results, table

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
    check(found["a"].statistics, n * p + [2, 0, 0], n * p * (1 - p))
    check(found["b"].statistics, n * p + [2, 0, 0], n**2 * p * (1 - p))


def test_uncertain_counts_and_weights():
    formulas = {"a": "tally(period, t.dating, count=t.n)", "b": "tally(period, t.dating, weight=t.n)"}
    found = results(formulas, **parts([["1st c. AD", "binomial(20, 0.5)"]]))
    check(found["a"].statistics, [0, 5, 5], [0, 3.75, 3.75])
    check(found["b"].statistics, [0, 5, 5], [0, 27.5, 27.5])


def test_clipping_and_a_normal_shape():
    found = results({"x": 'tally(period, t.dating, shape="normal", not_before=26 CE)'}, **parts([["1st c. AD", 1]]))
    p = np.diff(stats.truncnorm(-1, 2).cdf([-3, -1, 0, 2]))
    check(found["x"].statistics, p, p * (1 - p))


def test_a_condition_over_another_table_gives_a_tally_for_each_of_its_rows():
    given = parts([["AD 1-50", "a"], ["AD 1-100", "b"], ["AD 60", "b"]], ["dating:date", "site:text"])
    given["tables"].append(table("sites", ["name:text"], [["a"], ["b"]], key="name"))
    result = results({"x": "tally(period, t.dating, where=t.site == sites.name)"}, **given)["x"]
    check(result.statistics, [[0, 0], [1, 0.5], [0, 1.5]], [[0, 0], [0, 0.25], [0, 0.25]])


def test_what_is_left_out_is_listed_and_never_spread():
    rows = [["-20", "-11"], ["", ""], ["?", "NULL"], ["80", "60"], ["91", "110"], ["300", "400"]]
    document = model({"x": "tally(period, t.a, t.b, not_after=200 CE)"}, **parts(rows, ["a:date", "b:date"]))
    run = Simulator().run(document)
    assert run.results["x"].statistics["point"].tolist() == [1, 0, 0.5]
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


def never(formula, formulas, **model_parts):
    assert results(formulas | {"broken": formula}, **model_parts)["broken"].statistics["greatest"].max() == 0


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(1, 150), st.integers(0, 120), st.sampled_from("ab")), min_size=1, max_size=40),
    st.sampled_from([1, 7, 25]),
    st.sampled_from(["uniform", "normal"]),
)
def test_every_way_of_counting_uses_the_year_that_dated_gives(spans, step, shape):
    rows = [[f"AD {first}-{first + length}", kind, 1, 0.25 + 2 * (kind == "a")] for first, length, kind in spans] * 24
    tables = [table("t", ["d:date", "kind:text", "one", "litres"], rows)]
    formulas = {
        "n": f'tally(period, t.d, shape="{shape}")',
        "years": f'dated(t.d, shape="{shape}")',
        "direct": "sum(period <= years < period + width(period), over=t)",
        "formula": "tally(period, years)",
        "weighed": f'tally(period, earliest(t.d), latest(t.d), weight=t.one, shape="{shape}")',
        "split": f'sum(tally(period, t.d, by=t.kind, shape="{shape}"), over=t.kind)',
        "litres": f'sum(tally(period, t.d, by=t.kind, weight=t.litres, shape="{shape}"), over=t.kind)',
    }
    differs = (
        "n != direct or n != formula or n != weighed or n != split or litres != tally(period, years, weight=t.litres)"
    )
    never(differs, formulas, axes=[axis("period", "20 CE", "90 CE", step)], tables=tables, draws=100)


@pytest.mark.parametrize("count", ["1", "7", "300", "poisson(45)"])
def test_a_subset_never_exceeds_the_whole_and_short_periods_add_up_to_long_ones(count):
    given = parts([["AD 1-130", count, "fine"], ["20 BC - AD 70", count, "coarse"]], ["d:date", "n", "ware:text"])
    given["axes"].append(axis("decade", "50 BCE", "100 CE", 10))
    formulas = {
        "all": "tally(period, t.d, count=t.n)",
        "fine": 'tally(period, t.d, count=t.n, where=t.ware == "fine")',
        "fewer": "tally(period, t.d, count=floor(t.n / 2))",
        "short": "sum(tally(decade, t.d, count=t.n), where=1 CE <= decade <= 50 CE)",
    }
    never("fine > all or fewer > all or short != all[1 CE]", formulas, **given | {"draws": 1000})


def test_two_columns_of_dates_are_drawn_apart():
    given = parts([["AD 1-100", "AD 1-100"]], ["born:date", "wed:date"])
    born, wed = draws_of({}, "dated(t.born)[1]", "dated(t.wed)[1]", **given)
    assert abs(np.corrcoef(born, wed)[0, 1]) < 4 / DRAWS**0.5
    assert set(born) == set(range(1, 101))


def test_any_formula_of_years_is_tallied_and_what_falls_outside_is_noticed():
    run = Simulator().run(model({"x": "tally(period, uniform(1, 201, each=t), count=t.n)"}, **parts([["", 2]] * 50)))
    figures = run.results["x"].statistics
    np.testing.assert_allclose(figures["mean"], [0, 25, 25], atol=4 * 6.2 / DRAWS**0.5)
    np.testing.assert_allclose(figures["sd"], [0, 37.5**0.5, 37.5**0.5], rtol=0.04)
    assert "50% of the dated finds" in run.problems[0].message


def test_a_span_may_have_uncertain_ends():
    figures = results({"x": "tally(period, t.dating, t.n)"}, **parts([["AD 1", "either(50%: 50, 50%: 100)"]]))[
        "x"
    ].statistics
    np.testing.assert_allclose(figures["mean"], [0, 0.75, 0.25], atol=4 * 0.44 / DRAWS**0.5)


def test_splitting_by_a_column():
    given = parts([["AD 1-100", "Italy"], ["AD 60", "Gaul"], ["AD 20", "italy"], ["AD 5", ""]], ["d:date", "land:text"])
    found = results({"n": "tally(period, t.d, by=t.land)", "y": 'n[1 CE, "Italy"]'}, **given)
    assert list(found["n"].axes[1].labels) == ["Gaul", "Italy", "(empty)"]
    assert found["n"].statistics["point"].tolist() == [[0, 0, 0], [0, 1.5, 1], [1, 0.5, 0]]
    assert found["y"].summary().point == 1.5
    assert (
        "an axis or a table is needed"
        in error("sum(1, over=t.land)", {"n": "tally(period, t.d, by=t.land)"}, **given).message
    )


OPEN = parts([["AD 1", ""], ["AD 91", "AD 100"]], ["a:date", "b:date"])


def test_an_open_end_is_closed_by_a_limit_or_asked_about():
    assert results({"x": "tally(period, t.a, t.b)"}, **OPEN, dating={"within": "AD 1-200"})["x"].statistics[
        "point"
    ].tolist() == [0, 0.25, 1.25]
    formula = "2 * tally(period, t.a, t.b)"
    problem = error(formula, **OPEN)
    assert "1 row with a start and no end (row 1)" in problem.message
    mended = [results({"x": fix.apply(formula)}, **OPEN)["x"].statistics["point"].tolist() for fix in problem.fixes]
    assert mended == [[0, 1, 3], [0, 0, 2]]


def test_in_use_counts_what_has_begun_and_not_ended():
    rows = [["-600", "NULL", 1], ["-300", "1", 2], ["", "-20", 4], ["", "", 8], ["60", "10", 16], ["51", "51", 32]]
    given = parts(rows, ["a:date", "b:date", "w"])
    formulas = {"x": "in_use(period, t.a, t.b, weight=t.w)", "y": "in_use(period, t.a, t.b, not_after=50 CE)"}
    run = Simulator().run(model(formulas, **given))
    assert run.results["x"].statistics["mean"].tolist() == [7, 3, 33]
    assert run.results["y"].statistics["mean"].tolist() == [3, 2, 0]
    said = " ".join(problem.message for problem in run.problems if problem.where == "x")
    for words in ("undated (row 4)", "before the start (row 5)", "no end (row 1)", "no start (row 3)"):
        assert words in said


def test_in_use_draws_loose_starts_and_ends_in_their_order():
    given = parts([["1st c. AD", "1st c. AD"]], ["a:date", "b:date"])
    mean = results({"x": "in_use(period, t.a, t.b)"}, **given)["x"].statistics["mean"]
    assert mean[2] == pytest.approx(1 - 0.5**2 - 0.49**2, abs=4 * 0.5 / DRAWS**0.5)


@pytest.mark.parametrize(("rows", "count"), [(3000, 1), (100, 30)])
def test_the_years_of_many_finds_are_independent(rows, count):
    (counts,) = draws_of({}, "tally(period, t.dating, count=t.n)[51 CE]", **parts([["AD 91-190", count]] * rows))
    edges = stats.binom(3000, 0.1).ppf([0, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 1]) + 0.5
    expected = np.diff(stats.binom(3000, 0.1).cdf(edges)) * DRAWS
    assert stats.chisquare(np.histogram(counts, edges)[0], expected).pvalue > 0.001


def test_shares_add_up_even_where_a_period_is_sometimes_empty():
    given = parts([["AD 1-100", "a"], ["AD 1-200", "b"]], ["d:date", "kind:text"])
    formulas = {"x": "proportion(tally(period, t.d, by=t.kind), over=t.kind)", "whole": "sum(x, over=t.kind)"}
    found = results(formulas, **given)
    for end in ("least", "greatest"):
        np.testing.assert_allclose(found["whole"].statistics[end], [0, 1, 1])
    alone, together, neither = 0.5 * 0.75, 0.5 * 0.25, 0.5 * 0.75
    assert found["x"].summary(1, 0).mean == pytest.approx(alone + together / 2 + neither * 2 / 3, abs=0.02)


def test_an_observation_of_the_years_narrows_the_tally():
    given = parts([["AD 1-100", 1]] * 2) | {"observations": [{"formula": "dated(t.dating)[1] <= 50 CE"}]}
    np.testing.assert_allclose(
        results({"x": "tally(period, t.dating)"}, **given)["x"].statistics["mean"], [0, 1.5, 0.5], atol=0.03
    )
