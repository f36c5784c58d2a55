from math import inf, log, sqrt

import pytest
from scipy import special

from histprob_desktop.analysis.evidence.verdict_summary import find_question, summarise_verdict, update_steps
from histprob_desktop.document.model import Observation, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from tests.evidence_models import DRAWS, asking, balance_of, row


def test_three_hypotheses():
    found = summarise_verdict(balance_of(asking(["50%", "30%", "20%"], row("coin", "0.1", "0.4", "0.5"))))
    assert [special.expit(chance.mean) for chance in found.posteriors] == pytest.approx([5 / 27, 12 / 27, 10 / 27])
    assert found.headline == "“b” is the most probable: 44%"
    assert not found.posteriors[0].uncertain


def test_uncertain_likelihoods_give_the_mean_and_interval_of_the_posterior():
    # The posterior is u itself.
    document = asking(["1", "1"], row("x", "u", "1 - u"), variables=(Variable("u", "uniform(0.5, 0.9)"),))
    after = summarise_verdict(balance_of(document)).posteriors[0]
    assert special.expit([after.mean, after.low, after.high]) == pytest.approx(
        [0.7, 0.51, 0.89], abs=4 * 0.4 / sqrt(12 * DRAWS)
    )


def test_observations_are_honoured_and_the_verdict_agrees_with_the_run():
    document = asking(
        ["1", "1"],
        row("x", "u", "1 - u"),
        variables=(Variable("u", "uniform(0, 1)"),),
        observations=(Observation("u > 0.5"), Observation("normal(u, 0.2)", "0.6")),
    )
    after, result = (
        summarise_verdict(balance_of(document)).posteriors[0],
        Simulator().run(document).results["q.a"].summary(),
    )
    assert special.expit(after.mean) == pytest.approx(result.mean)
    assert special.expit([after.low, after.high]) == pytest.approx([result.low, result.high], abs=1e-3)
    assert after.low > 0


def test_there_is_no_verdict_under_an_impossible_observation():
    variables, observations = (Variable("u", "uniform(0, 1)"),), (Observation("u > 1.5"),)
    with pytest.raises(UserError, match="No scenario"):
        balance_of(asking(["1", "1"], row("x", "u", "1"), variables=variables, observations=observations))


def test_overwhelming_evidence_keeps_its_size():
    found = summarise_verdict(balance_of(asking(["1", "1"], row("x", "1e-3", "1e-6", count="500"))))
    assert [chance.mean for chance in found.posteriors] == pytest.approx([1500 * log(10), -1500 * log(10)])


def test_the_odds_of_an_unlikely_hypothesis_stay_right_when_the_scenarios_are_moved():
    rows = row("for", "r", "1 - r", count="6000"), row("against", "1 - r", "r", count="5400")
    found = summarise_verdict(balance_of(asking(["1", "1"], *rows, variables=(Variable("r", "uniform(0.5, 0.95)"),))))
    exact = -log(special.betainc(6001, 5401, 0.5))
    # About 40 scenarios lie near enough to a half to favour the rival.
    assert found.posteriors[0].mean == pytest.approx(exact, abs=4 / sqrt(40))


def test_ruling_out():
    after = summarise_verdict(balance_of(asking(["1", "1"], row("x", "0", "0.3")))).posteriors[0]
    assert (after.mean, after.low, after.high) == (-inf, -inf, -inf)


def test_a_tie_has_no_leader():
    assert summarise_verdict(balance_of(asking(["1", "3"], row("x", "0.3", "0.1")))).leader is None


def test_the_walk_gathers_groups_and_gives_their_subtotals():
    rows = row("x", "2", "1", group="Coins"), row("y", "1", "5"), row("z", "3", "1", group="coins", count="2")
    steps = update_steps(balance_of(asking(["1", "4"], *rows)), 0)
    assert [step.label for step in steps[1:-1]] == ["x", "z (2 items)", "Subtotal: Coins", "y"]
    assert [step.after.mean - step.before for step in steps[1:-1]] == pytest.approx(list(map(log, [2, 9, 18, 0.2])))
    assert (steps[0].after.mean, steps[-1].after.mean) == pytest.approx((log(0.25), log(0.9)))


def test_each_step_is_the_posterior_on_the_rows_so_far():
    rows = [row(label, "80%", "if(collude, 80%, 20%)") for label in "xyz"]
    steps = update_steps(balance_of(asking(["10%", "90%"], *rows, variables=(Variable("collude", "chance(10%)"),))), 0)
    exact = [log(0.8**n / (0.1 * 0.8**n + 0.9 * 0.2**n) / 9) for n in (0, 1, 2, 3, 3)]
    assert [step.after.mean for step in steps] == pytest.approx(exact, abs=4 * 3 / sqrt(DRAWS))
    assert [step.factor for step in steps[1:4]] == pytest.approx([step.after.mean - step.before for step in steps[1:4]])


def test_a_fixed_row_keeps_its_own_factor_among_erring_judges():
    rows = row("x", "loguniform(0.1, 40)", "1"), row("y", "8", "1")
    steps = update_steps(balance_of(asking(["1", "1"], *rows, uncertainty="judgement")), 0)
    assert (steps[1].factor, steps[1].exact) == (pytest.approx(log(2), abs=4 * 3 / sqrt(DRAWS)), False)
    assert (steps[2].factor, steps[2].exact) == (pytest.approx(log(8)), True)


def test_finding_a_question():
    document = asking(["1", "1"])
    assert (find_question(document, "Q"), find_question(document, "q.B")) == ((0, None), (0, 1))
    with pytest.raises(UserError, match="no question"):
        find_question(document, "q.z")


@pytest.mark.parametrize("first", ["pert(0.3, 0.6, 0.9)", "if(uniform(0, 1) > 0.999, 0.9, 0.001)"])
def test_some_of_the_rows_give_what_a_run_on_those_rows_gives(first):
    rows = [row("one", first, "0.002"), row("two", "uniform(0.1, 0.9)", "beta(2, 5)"), row("three", "0.2", "0.7")]
    posterior = balance_of(asking(["1", "uniform(1, 3)"], *rows))
    found, run = (each.estimate(0, 0.95) for each in (posterior.given([0, 1]), posterior.given_evidence(rows[:2])))
    assert (found.mean, found.low, found.high) == pytest.approx((run.mean, run.low, run.high), abs=1e-6)
