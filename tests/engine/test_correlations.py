import math

import numpy as np
import pytest
from scipy import stats

from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import draws_of, error, model, summary, table

ABC = {"a": "pert(40, 65, 100)", "b": "lognormal(mean=10, sd=5)", "c": "either(1: uniform(0, 1), 3: uniform(10, 11))"}
NOISE = 4 / math.sqrt(50_000)


def links(**ranks):
    return [{"a": pair[0], "b": pair[1], "rank": rank} for pair, rank in ranks.items()]


def test_stated_ranks_are_achieved_and_the_rest_implied():
    a, b, c = draws_of(ABC, *"abc", correlations=links(ab=0.9, bc=-0.8))
    implied = 6 / math.pi * math.asin(-2 * math.sin(math.pi * 0.9 / 6) * math.sin(math.pi * 0.8 / 6))
    np.testing.assert_allclose(
        stats.spearmanr(np.c_[a, b, c])[0][[0, 1, 0], [1, 2, 2]], [0.9, -0.8, implied], atol=NOISE
    )
    assert stats.kstest(a, stats.beta(8 / 3, 10 / 3, 40, 60).cdf).pvalue > 0.01
    assert np.mean(c < 5) == pytest.approx(0.25, abs=NOISE / 2)


def test_lockstep_is_exact():
    a, b, c = draws_of(dict.fromkeys("abc", "uniform(0, 1)"), *"abc", correlations=links(ab=1, ac=-1))
    np.testing.assert_allclose(np.c_[b, 1 - c], np.c_[a, a], atol=1e-7)


def test_order_does_not_matter():
    (one,) = draws_of(ABC, "b", correlations=links(ab=0.5, bc=0.2))
    (other,) = draws_of(dict(reversed(ABC.items())), "b", correlations=links(cb=0.2, ba=0.5))
    np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("rows", [4, 300])
def test_a_whole_column(rows):
    tables = [table("t", ["v"], [["7"], *([f"normal({row}, 1)"] for row in range(rows))])]
    figures = summary("sum(t.v)", tables=tables, correlations=[{"within": "t.v", "rank": 0.5}], draws=10_000)
    variance = rows + rows * (rows - 1) * 2 * math.sin(math.pi / 12)
    assert figures.sd == pytest.approx(math.sqrt(variance), rel=4 / math.sqrt(20_000))


def test_a_cell_with_a_variable():
    tables = [table("t", ["k:text", "v"], [["Italy", "pert(1, 2, 4)"], ["Gaul", "pert(1, 2, 4)"]], key="k")]
    stated = [{"a": "A", "b": 't.v["italy"]', "rank": 0.6}]
    draws = draws_of(ABC, "a", 't.v["Italy"]', 't.v["Gaul"]', tables=tables, correlations=stated)
    np.testing.assert_allclose(stats.spearmanr(np.transpose(draws))[0][0, 1:], [0.6, 0], atol=NOISE)


@pytest.mark.parametrize(
    ("formula", "stated", "words"),
    [
        ("a + c", links(ab=0.9, bc=0.8, ac=0), "a and b at 0.9; b and c at 0.8; a and c at 0"),
        ("a * 2", links(xb=0.5), "x is not one"),
        ("uniform(0, a)", links(xb=0.5), "fixed parameters"),
        ("a", links(xb=0.5), "x is not one"),
        ("a", links(az=0.5), "Nothing is called “z”"),
        ("a", links(ab=1.5), "from −1 to 1"),
        ("a", links(aa=0.5), "itself"),
        ("a", links(ab=0.5, ba=0.4), "stated twice"),
    ],
)
def test_mistakes(formula, stated, words):
    problem = error(formula, ABC, correlations=stated)
    assert words in problem.message
    assert problem.place[0] == "correlations"


def test_a_correlation_with_a_certain_value_is_only_noted():
    run = Simulator().run(model(ABC | {"b": "80"}, correlations=links(ab=0.5)))
    assert [problem.severity for problem in run.problems] == ["notice"]
    assert set(run.results) == set("abc")
