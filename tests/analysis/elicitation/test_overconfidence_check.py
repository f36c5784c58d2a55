import numpy as np
import pytest

from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.analysis.elicitation.overconfidence_check import (
    as_options,
    from_options,
    verdict,
    widen,
    widened_results,
)
from histprob_desktop.document.model import (
    Column,
    Correlation,
    Document,
    Evidence,
    Hypothesis,
    Observation,
    Question,
    Settings,
    Table,
    Variable,
)
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

ROWS = (("a", "normal(0, 1)", "1"), ("b", "pert(1, 2, 9)", "3"))
TABLE = Table("t", "key", columns=(Column("key", "text"), Column("v"), Column("w")), rows=ROWS)


def model(*variables, **parts):
    return Document(settings=Settings(draws=4000), variables=variables, tables=(TABLE,), **parts)


def both(document, target, factor=2):
    simulator = Simulator()
    wider = widen(document, factor, simulator, TaskContext()).document
    return [simulator.sample(version, [target])[target].values for version in (document, wider)]


@pytest.mark.parametrize(
    ("formula", "target"),
    [
        ("normal(0, 1)", "x"),
        ("3 * uniform(-1, 1) - triangle(-1, 0, 1)  # two inline", "x"),
        ("normal(normal(0, 1), 2)", "x"),
        ("either(1: normal(0, 1), 2: uniform(-5, 5))", "x"),
        ("normal(each=t, mean=0, sd=t.w, together=0.5)", 'x["b"]'),
        ("t.v", 'x["a"]'),
    ],
)
def test_an_unlimited_belief_is_stretched_on_the_same_random_numbers(formula, target):
    stated, wider = both(model(Variable("x", formula)), target)
    assert wider == pytest.approx(2 * stated, abs=1e-4)


@pytest.mark.parametrize(
    ("formula", "unit", "low", "high"),
    [
        ("pert(40M, 65M, 100M)", "people", 0, np.inf),
        ("pert(60%, 85%, 98%)", "", 0, 1),
        ("beta(p5=0.1, p95=0.6)", "", 0, 1),
        ("truncate(normal(1, 1), min=0.5, max=4)", "", 0.5, 4),
        ("pert(base / 2, base, 0.95)", "", 0, 1),
        ("binomial(10, 0.7)", "", -1, 11),
        ("integers(3, 8)", "", 0, np.inf),
    ],
)
def test_natural_limits_hold(formula, unit, low, high):
    stated, wider = both(model(Variable("x", formula, unit=unit), Variable("base", "0.6")), "x", 3)
    assert low < wider.min() and wider.max() < high
    assert wider.std() > 1.2 * stated.std()
    assert np.corrcoef(stated, wider)[0, 1] > 0.85


def test_dates_and_amounts_below_one_are_not_taken_for_shares():
    assert both(model(Variable("x", "uniform(10 CE, 110 CE)")), "x")[1].min() < -30
    assert both(model(Variable("x", "uniform(0.5, 0.9)", unit="tonnes")), "x")[1].max() > 1.05


def test_a_percentage_that_strays_a_little_is_still_a_share():
    stated, wider = both(model(Variable("x", "normal(80%, 10%)")), "x")
    assert np.mean(wider > 1) == np.mean(stated > 1)


def test_correlations_still_hold():
    document = model(
        Variable("a", "normal(0, 1)"), Variable("b", "normal(0, 1)"), correlations=(Correlation("a", "b", rank=0.7),)
    )
    stated, wider = both(document, "a + b")
    assert wider == pytest.approx(2 * stated, abs=1e-4)


def test_likelihoods_and_dirichlet_shares_are_widened():
    evidence = Evidence("Witness", likelihoods={"yes": "uniform(0.7, 0.95)", "no": "uniform(0.1, 0.4)"})
    question = Question("q", hypotheses=(Hypothesis("yes"), Hypothesis("no")), evidence=(evidence,))
    document = model(Variable("s", "shares(t.w, strength=100 + 100)"), questions=(question,))
    for target in ("q.yes", 's["a"]'):
        stated, wider = both(document, target)
        assert 1.6 < wider.std() / stated.std() < 2.4


def test_an_observed_measurement_is_widened_too():
    document = model(Variable("x", "normal(0, 1)"), observations=(Observation("normal(x, 1)", "0"),))
    (stated, wider), _ = widened_results(document, 2, "x", Simulator(), TaskContext())
    assert (stated.summary.sd, wider.summary.sd) == pytest.approx((0.5**0.5, 2**0.5), rel=0.04)


def test_the_account_says_what_was_done_and_mistakes_are_left_alone():
    document = model(Variable("war", "chance(10%)"), Variable("s", "pert(1%, 2%, 4%)"), Variable("bad", "pert(1,"))
    widening = widen(document, 2, Simulator(), TaskContext())
    assert [variable.formula for variable in widening.document.variables[::2]] == ["chance(10%)", "pert(1,"]
    assert "100%: s." in widening.account() and "(yes or no): war." in widening.account()


def test_a_model_that_breaks_down_says_so():
    outlooks, _ = widened_results(model(Variable("x", "sqrt(uniform(5, 9) - 4)")), 3, "x", Simulator(), TaskContext())
    assert "Try a smaller factor" in verdict(*outlooks)


def test_a_factor_below_one_is_refused():
    with pytest.raises(UserError, match="between 1 and 10"):
        widen(model(), 0.5, Simulator(), TaskContext())


def test_widened_counts_have_no_gaps():
    assert np.unique(fixed_distribution("widen(integers(3, 6), 2)").quantile(np.linspace(0.01, 0.99, 99))).tolist() == [
        *range(1, 9)
    ]


@pytest.mark.parametrize(
    ("own", "ends"), [(("", ""), (-1, 7)), (("0", "6"), (3 * (1 / 3) ** 2, 6 - 3 * (1 / 3) ** 2)), (None, (1, 5))]
)
def test_own_limits_replace_the_natural_ones(own, ends):
    factor, limits = from_options(as_options(2, {"x": own}))
    wider = widen(model(Variable("x", "uniform(1, 5)")), factor, Simulator(), TaskContext(), limits).document
    assert fixed_distribution(wider.variables[0].formula).quantile(np.array([0.0, 1.0])) == pytest.approx(ends)


def test_own_limits_must_rise():
    with pytest.raises(UserError, match="less than its highest"):
        widen(model(), 2, Simulator(), TaskContext(), {"x": ("5", "1")})
