from math import isnan, sqrt

import pytest
from msgspec.structs import replace

from histprob_desktop.analysis.comparison.gap_attribution import MEASURES, compare
from histprob_desktop.analysis.comparison.round_snapshots import keep_round, restore_round
from histprob_desktop.analysis.comparison.version_results import round_results, variant_results
from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Correlation, Observation, Settings, Variant
from histprob_desktop.engine.copula import copula_correlation
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.engine.models import plain_model


def compared(mine, theirs, target="y"):
    comparison = compare(mine, theirs, target, Simulator(), TaskContext(), ("Mine", "Theirs"))
    for measure in () if comparison.trouble else MEASURES:
        if not isnan(gap := comparison.gap(measure)):
            assert sum(effects(comparison, measure).values()) == pytest.approx(gap, rel=1e-12, abs=1e-12)
    return comparison


def effects(comparison, measure="mean"):
    return {each.difference.where: each.amounts[measure] for each in comparison.findings if each.amounts}


def test_a_product_has_its_closed_form_and_the_unrelated_have_no_share():
    comparison = compared(plain_model(a="2", b="10", c="1", y="a * b"), plain_model(a="3", b="20", c="2", y="a * b"))
    assert effects(comparison) == pytest.approx({"a": 15, "b": 25})
    assert (
        comparison.sentence("mean")
        == "The mean of “y” is 20 in “Mine” and 60 in “Theirs”. The difference in “b” accounts for 62% of the gap."
    )


def test_renames_and_seeds_leave_no_gap_at_all():
    mine = plain_model(a="pert(1, 2, 9)", y="a^2")
    theirs = replace(plain_model(b="pert(1, 2, 9)", y="b^2"), settings=Settings(seed=7))
    assert compared(mine, theirs).gap("width") == 0


def test_a_variable_that_only_one_has_acts_through_its_user():
    comparison = compared(
        plain_model(a="1", old="5", y="a + old"), plain_model(a="2", new="uniform(9, 11)", y="a + new")
    )
    assert effects(comparison) == pytest.approx({"a": 1, "y": 5}, abs=0.01)


def test_a_correlation_moves_the_width_and_not_the_mean():
    mine = plain_model(a="normal(0, 1)", b="normal(0, 1)", y="a + b")
    comparison = compared(mine, replace(mine, correlations=(Correlation("a", "b", rank=0.6),)))
    widening = 2 * 1.96 * (sqrt(2 + 2 * copula_correlation(0.6)) - sqrt(2))
    assert effects(comparison, "width") == pytest.approx({"Correlation of a with b": widening}, abs=0.15)
    assert effects(comparison)["Correlation of a with b"] == pytest.approx(0, abs=0.04)


def test_an_observation_counts():
    mine = plain_model(y="uniform(0, 1)")
    comparison = compared(mine, replace(mine, observations=(Observation("y > 0.5"),)))
    assert effects(comparison) == pytest.approx({"Observation 1": 0.25}, abs=0.004)


def test_formulas_turned_round_are_entangled():
    comparison = compared(plain_model(a="1", b="a + 1", y="a + b"), plain_model(a="b - 1", b="10", y="a + b"))
    assert comparison.gap("mean") == 16
    assert [each.difference.where for each in comparison.findings if each.entangled] == ["a"]


def test_many_differences_add_up():
    def version(step):
        beliefs = {f"x{i}": f"normal({i * step}, 1)" for i in range(1, 13)}
        return plain_model(**beliefs, y=" + ".join(beliefs))

    comparison = compared(version(0), version(1))
    assert effects(comparison) == pytest.approx({f"x{i}": i for i in range(1, 13)}, rel=1e-3)


def test_without_a_mean_the_median_leads():
    comparison = compared(plain_model(y="student(1, centre=0)"), plain_model(y="student(1, centre=5)"))
    assert comparison.leading_measure == "median"
    assert effects(comparison, "median") == pytest.approx({"y": 5})


def test_a_year_must_be_chosen():
    mine, theirs = (replace(plain_model(a=a, y="a * year"), axes=(Axis("year", "1 CE", "10 CE"),)) for a in "12")
    assert effects(compared(mine, theirs, "y[7 CE]")) == {"a": 7}
    with pytest.raises(UserError, match=r"y\[10 CE\]"):
        compared(mine, theirs)


def test_a_model_with_a_mistake_still_has_its_differences_listed():
    comparison = compared(plain_model(y="1"), plain_model(y="missing + 1"))
    assert "Theirs gives no result" in comparison.trouble
    assert [each.difference.where for each in comparison.findings] == ["y"]


def test_a_result_that_the_other_model_lacks_is_said_to_be_lacking():
    mine, theirs = plain_model(y="1"), plain_model(z="uniform(2, 3)")
    assert compared(mine, theirs).trouble == "“Theirs” has nothing called y. Choose a result that both models have."
    assert compared(mine, theirs, "slip").trouble.startswith("Mine gives no result")
    earlier, now = round_results(keep_round(mine, model=theirs), "y", Simulator(), TaskContext())
    assert (earlier.trouble, now.trouble) == ("There was no y in this round.", "")


def test_variants_share_random_numbers_and_a_broken_one_spoils_no_other():
    variants = (Variant("Shifted", {"a": "uniform(1, 2)"}), Variant("Broken", {"a": "uniform(2, 1)"}))
    document = replace(plain_model(a="uniform(0, 1)", y="a + normal(0, 5)"), variants=variants)
    main, shifted, broken = variant_results(document, "y", Simulator(), TaskContext())
    assert shifted.summary.low - main.summary.low == pytest.approx(1, abs=1e-6)
    assert broken.result is None
    assert broken.trouble.startswith("a: ")


def test_rounds_follow_a_rename_and_going_back_loses_nothing():
    document = edits.rename(keep_round(plain_model(y="1")), ("variables", 0), "z")
    document = edits.put(document, ("variables", 0, "formula"), "2")
    assert [each.summary.mean for each in round_results(document, "z", Simulator(), TaskContext())] == [1, 2]
    back = restore_round(document, 0)
    assert back.variables == plain_model(y="1").variables
    assert restore_round(back, 1).variables == document.variables
    assert len(restore_round(back, 1).rounds) == 2


def test_many_correlations_share_one_effect():
    def version(rank):
        beliefs = {f"x{i}": "normal(0, 1)" for i in range(5)}
        pairs = tuple(Correlation(a, b, rank=rank) for a in beliefs for b in beliefs if a < b)
        return replace(plain_model(**beliefs, y=" + ".join(beliefs)), correlations=pairs)

    comparison = compared(version(0.0), version(1.0))
    assert effects(comparison, "width") == pytest.approx({"10 correlations": 2 * 1.96 * (5 - sqrt(5))}, abs=0.2)
    assert len(comparison.findings) == 11


def test_blends_under_the_same_observation_keep_their_effects():
    def observed(shift):
        beliefs = {f"x{n}": f"uniform({n * shift}, {n * shift + 1})" for n in range(5)}
        return replace(plain_model(**beliefs, y=" + ".join(beliefs)), observations=(Observation("x0 > 0.5"),))

    assert effects(compared(observed(0), observed(1))) == pytest.approx({f"x{n}": n for n in range(1, 5)})


def test_a_unit_that_is_converted_has_an_effect():
    mine = edits.put(plain_model(a="2", y='convert(a, "kg")'), ("variables", 0, "unit"), "kg")
    assert effects(compared(mine, edits.put(mine, ("variables", 0, "unit"), "tonnes"))) == pytest.approx({"a": 1998})
