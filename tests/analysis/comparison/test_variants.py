from math import exp, pi, sin, sqrt
from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from histprob_desktop.analysis.comparison.round_snapshots import adopt
from histprob_desktop.analysis.comparison.variant_with_correlations import variant_model
from histprob_desktop.document import edits, row_number_reference_upkeep
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from tests.engine.models import model, table

N = "normal(0, 1)"
R = 2 * sin(0.8 * pi / 6)
ERROR = 4 / sqrt(50_000)
AB = [{"a": "a", "b": "b", "rank": 0.8}]
ROWS = [["Italy", "normal(7, 1)", "normal(14, 1)"], ["Iberia", "normal(5, 1)", "normal(6, 1)"]]
REGIONS = [table("regions", ["region:text", "people", "rival"], ROWS, key="region")]
WITHIN = [{"within": "regions.people", "rank": 0.8}]


def varied(formulas, changes, target, variant=None, **parts):
    document = model(formulas, variants=[{"name": "V", "formulas": changes} | (variant or {})], **parts)
    simulator = Simulator()
    made = variant_model(document, document.variants[0], simulator)
    run = simulator.run(made.document, [target])
    assert all(each.message.startswith("Left out of t") for each in run.problems)
    return run.results[target].summary(), " ".join(made.notes)


@pytest.mark.parametrize("belief, value", [(N, "2"), ("lognormal(mu=0, sigma=1)", "exp(2)"), ("normal(9, 3)", "15")])
def test_a_fixed_belief_moves_its_partner(belief, value):
    found, notes = varied({"a": belief, "b": N}, {"a": value}, "b", correlations=AB)
    assert (found.mean, found.sd) == pytest.approx((2 * R, sqrt(1 - R**2)), abs=ERROR)
    assert "also moves b" in notes and np.isnan(found.point)


def test_the_belief_that_is_supposed_about_has_the_variants_other_changes():
    found, _ = varied({"m": "0", "a": "normal(m, 1)", "b": N}, {"m": "10", "a": "11"}, "b", correlations=AB)
    assert found.mean == pytest.approx(R, abs=ERROR)


def test_two_fixed_beliefs_move_a_third_by_regression():
    pairs = [*AB, {"a": "c", "b": "b", "rank": 0.5}, {"a": "a", "b": "c", "rank": 0.5}]
    found, _ = varied({"a": N, "b": N, "c": N}, {"a": "1", "c": "-1"}, "b", correlations=pairs)
    half = 2 * sin(0.5 * pi / 6)
    assert found.mean == pytest.approx(np.linalg.solve([[1, half], [half, 1]], [R, half]) @ [1, -1], abs=ERROR)


@pytest.mark.parametrize("chance", [0.3, 0.0001])
def test_a_fixed_event_stands_for_a_range_of_scores(chance):
    found, _ = varied({"a": f"chance({chance})", "b": N}, {"a": "1"}, "b", correlations=AB)
    assert found.mean == pytest.approx(R * NormalDist().pdf(NormalDist().inv_cdf(chance)) / chance, abs=ERROR)


def test_two_fixed_events_are_both_supposed():
    pairs = [*AB, {"a": "c", "b": "b", "rank": 0.8}]
    found, _ = varied({"a": "chance(0.5)", "b": N, "c": "chance(0.5)"}, {"a": "1", "c": "1"}, "b", correlations=pairs)
    both = multivariate_normal(cov=[[1, R**2], [R**2, 1]]).cdf([0, 0])
    assert found.mean == pytest.approx(R / sqrt(2 * pi) / both, abs=ERROR)


def test_a_value_that_the_belief_rules_out_drops_the_correlation_and_says_so():
    found, notes = varied({"a": "uniform(0, 1)", "b": N}, {"a": "2"}, "b", correlations=AB)
    assert (found.mean, found.sd) == pytest.approx((0, 1), abs=ERROR)
    assert "rules out 2, so its correlation is dropped" in notes


def test_a_multiple_of_itself_keeps_the_correlation():
    found, _ = varied({"a": N, "b": N, "y": "a + b"}, {"a": "2 * a"}, "y", correlations=AB)
    assert found.sd == pytest.approx(sqrt(5 + 4 * R), rel=ERROR)


def test_a_supposition_and_a_sampled_posterior_combine():
    observations = [{"formula": "normal(b + c, 0.01)", "value": "0"}]
    found, _ = varied({"a": N, "b": N, "c": N}, {"a": "2"}, "b", correlations=AB, observations=observations)
    assert found.mean == pytest.approx(2 * R / (2 - R**2), abs=4 * 0.5 / sqrt(2000))


def test_another_formula_is_refused_until_the_correlation_is_zero():
    formulas, changes = {"a": N, "b": N, "y": "a + b"}, {"a": f"3 + {N}"}
    with pytest.raises(UserError, match="set its correlations to 0"):
        varied(formulas, changes, "y", correlations=AB)
    found, _ = varied(formulas, changes, "y", {"correlations": [{"a": "B", "b": "a", "rank": 0}]}, correlations=AB)
    assert (found.mean, found.sd) == pytest.approx((3, sqrt(2)), rel=ERROR)


@pytest.mark.parametrize(
    "changes, mean, variance",
    [
        ({'regions.people["italy"]': "9"}, 14 + 2 * R, 1 - R**2),
        ({"regions.people": "regions.rival"}, 20, 2 + 2 * R),
        ({"regions.people": "regions.people * 2"}, 24, 8 + 8 * R),
        ({'regions.people["Italy"]': "15", "regions.people": "6"}, 21, 0),
    ],
)
def test_cells_and_columns(changes, mean, variance):
    found, _ = varied({"y": "sum(regions.people)"}, changes, "y", tables=REGIONS, correlations=WITHIN)
    assert (found.mean, found.sd) == pytest.approx((mean, sqrt(variance)), abs=ERROR * sqrt(variance) + 1e-9)


def test_a_column_that_is_used_elsewhere_is_drawn_once():
    changes = {"regions.people": "regions.rival"}
    found, _ = varied({"y": "sum(regions.people - regions.rival)"}, changes, "y", tables=REGIONS)
    assert found.sd == 0


@pytest.mark.parametrize(
    "changes, mean", [({"t.x[3]": "2"}, 2 * R), ({"t.x": "normal(4, 1)"}, 4), ({"t.x": "t.x + 1"}, 1)]
)
def test_a_long_correlated_column(changes, mean):
    parts = {"tables": [table("t", ["x"], [[N]] * 250)], "correlations": [{"within": "t.x", "rank": 0.8}]}
    found, _ = varied({"y": "t.x[7]"}, changes, "y", draws=10_000, **parts)
    assert found.mean == pytest.approx(mean, abs=0.04)


def test_observations_and_evidence_are_left_out():
    witness = {"label": "Seal", "likelihoods": {"yes": "90%", "no": "10%"}}
    parts = {
        "observations": [{"id": "census", "formula": "a > 1"}, {"formula": "a > 0"}],
        "questions": [{"name": "q", "hypotheses": [{"name": "yes"}, {"name": "no"}], "evidence": [witness]}],
    }
    found, _ = varied({"a": N}, {}, "a", {"without": ["census"]}, **parts)
    assert found.mean == pytest.approx(sqrt(2 / pi), abs=ERROR)
    assert varied({"a": N}, {}, "q.yes", {"without": ["seal"]}, **parts)[0].mean == pytest.approx(0.5)
    with pytest.raises(UserError, match="Did you mean “census”"):
        varied({"a": N}, {}, "a", {"without": ["censis"]}, **parts)


def test_a_link_that_is_cut_is_named():
    _, notes = varied({"m": N, "a": "normal(m, 1)", "y": "a + m"}, {"a": "3"}, "y")
    assert notes == "a no longer depends on m, and tells nothing about it."


def test_a_recurrence_is_not_scaled_at_every_step():
    axes = [{"name": "t", "from": 1, "to": 3}]
    with pytest.raises(UserError, match="Write out the new formula"):
        varied({"a": "previous(a, 1) + 1"}, {"a": "a * exp(1)"}, "a[3]", axes=axes)
    assert varied({"a": "t"}, {"a": "a * exp(1)"}, "a[3]", axes=axes)[0].mean == pytest.approx(3 * exp(1))


@pytest.fixture
def everything():
    variant = {"name": "V", "formulas": {'regions.people["Italy"]': "a"}, "correlations": AB, "without": ["census"]}
    observations = [{"id": "census", "formula": "a > 0"}]
    return model({"a": N, "b": N}, tables=REGIONS, observations=observations, variants=[variant])


def test_a_variant_follows_renaming(everything):
    for place, name in ((("tables", 0), "lands"), (("tables", 0, "columns", 1), "souls"), (("variables", 0), "x")):
        everything = edits.rename(everything, place, name)
    (variant,) = everything.variants
    assert (variant.formulas, variant.correlations[0].a) == ({'lands.souls["Italy"]': "x"}, "x")


def test_a_variant_follows_deleting(everything):
    for place in (("tables", 0), ("variables", 1), ("observations", 0)):
        everything = edits.delete(everything, place)
    (variant,) = everything.variants
    assert not (variant.formulas or variant.correlations or variant.without)


def test_a_numbered_cell_counts_as_a_pick_that_sorting_would_divert():
    document = model({}, tables=[table("t", ["x"], [["1"]])], variants=[{"name": "V", "formulas": {"t.x[1]": "2"}}])
    assert row_number_reference_upkeep.numbered_pick(document, document.tables[0]) == "t.x[1]"


def test_adopting_keeps_the_old_model(everything):
    adopted, said = adopt(everything, 0)
    assert not adopted.observations and not adopted.variants[0].without
    assert adopted.rounds[0].model == everything and "Rounds" in said
    adopted, _ = adopt(model({"a": "3"}, variants=[{"name": "V", "formulas": {"a": "2 * a"}}]), 0)
    assert [each.formulas["a"] for each in adopted.variants] == ["2 * (3)", "3"]


def test_adopting_never_loses_a_correlation():
    variant = {"name": "V", "formulas": {"a": "2"}}
    with pytest.raises(UserError, match="set its correlations to 0"):
        adopt(model({"a": N, "b": N}, correlations=AB, variants=[variant]), 0)
    apart = variant | {"correlations": [AB[0] | {"rank": 0}]}
    assert adopt(model({"a": N, "b": N}, correlations=AB, variants=[apart]), 0)[0].variables[0].formula == "2"


@pytest.mark.parametrize("text, total", [("t.x * 2", 6), ("t.rival", 5)])
def test_a_code_for_a_missing_value_stays_missing(text, total):
    columns = [{"name": "x", "missing": ["-999"]}, {"name": "rival", "missing": ["0"]}]
    tables = [{"name": "t", "columns": columns, "rows": [["3", "0"], ["-999", "5"]]}]
    assert varied({"y": "mean(t.x, where=known(t.x))"}, {"t.x": text}, "y", tables=tables)[0].mean == total


def test_dates_from_another_column_keep_their_era():
    columns = [{"name": "struck", "type": "date"}, {"name": "rival", "type": "date", "era": "BCE"}]
    tables = [{"name": "t", "columns": columns, "rows": [["AD 50", "450"]]}]
    assert varied({"y": "sum(earliest(t.struck))"}, {"t.struck": "t.rival"}, "y", tables=tables)[0].mean == -449
