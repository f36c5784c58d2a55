import itertools
import random

import numpy as np
import pytest

from histprob_desktop.api import as_json
from histprob_desktop.engine.exact_date_limits import DateNetwork
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.result_text import result_sentence
from tests.engine.models import model, table

CENTURY = "uniform(1200 CE, 1300 CE)"
KINGS = dict.fromkeys(("k0", "k1", "k2", "s0", "s1", "s2"), CENTURY)
REIGNS = ("0 <= k1 - k0 <= 10", "k2 - k1 >= 35", "20 <= s1 - s0 <= 100", "20 <= s2 - s1 <= 100")
REIGNS += ("k0 <= s0 <= k1", "k1 <= s2 <= k2")


def stated(formulas, *observations, **parts):
    listed = [each if isinstance(each, dict) else {"formula": each} for each in observations]
    return model(formulas, observations=listed, **parts)


def limits(document, *names):
    plan = Simulator().plan(document)
    assert not [problem for problem in plan.problems if problem.severity == "error"]
    targets = [plan.target(name) for name in names]
    found = map(DateNetwork(plan, targets).possible, targets)
    return [None if each is None else each.tolist() for each in found]


def clash(document):
    errors = [problem for problem in Simulator().plan(document).problems if problem.severity == "error"]
    return errors[0] if errors else None


def test_two_kings_and_two_strata_have_the_published_limits():
    """The worked example of Levy et al. (2021)."""
    assert limits(stated(KINGS, *REIGNS), *KINGS, "k2 - k1", "s1 - s0") == [
        *([1200, 1260], [1200, 1265], [1240, 1300], [1200, 1260], [1220, 1280], [1240, 1300]),
        *([35, 100], [20, 80]),
    ]


def test_a_start_and_a_duration_limit_each_other():
    formulas = {"start": CENTURY, "length": "pert(20, 30, 60)", "end": "start + length", "other": "uniform(0, 5)"}
    assert limits(stated(formulas), "end") == [[1220, 1360]]
    found = limits(stated(formulas, "end < 1250 CE"), "start", "length", "end", "(start + end) / 2", "other")
    assert found == [[1200, 1230], [20, 50], [1220, 1250], [1210, 1240], None]


@pytest.mark.parametrize(
    ("b", "observations"),
    [
        ("radiocarbon(750, 30)", ["a < b"]),
        ("normal(1250 CE, 10)", ["a < b"]),
        ("either(50%: uniform(1200 CE, 1210 CE), 50%: uniform(1290 CE, 1300 CE))", ["a < b"]),
        (CENTURY, ["a < b", "b < 1250 CE or b > 1290 CE"]),
        (CENTURY, ["max(a, b) < 1250 CE"]),
        (CENTURY, ["a < b", {"formula": "radiocarbon_age(b, 30)", "value": "750"}]),
    ],
)
def test_a_date_that_anything_else_binds_has_no_exact_limits(b, observations):
    assert limits(stated({"a": CENTURY, "b": b, "apart": CENTURY}, *observations), "a", "apart") == [None, [1200, 1300]]


def test_catalogue_dates_are_whole_years_and_bind_their_phase():
    finds = [table("t", ["d:date", "layer:text"], [["AD 1-100", "a"], ["AD 50-200", "a"], ["AD 300-400", "b"]])]
    formulas = {"when": "dated(t.d)", "start": "uniform(100 BCE, 500 CE)", "end": "uniform(100 BCE, 500 CE)"}
    phase = {"formula": "uniform(start, end)", "value": "when", "where": 't.layer == "a"'}
    document = stated(formulas, "start < end", phase, "when[2] < when[1]", tables=finds)
    assert limits(document, "when", "start", "end") == [[[51, 100], [50, 99], [300, 400]], [-99, 99], [51, 500]]


def test_beliefs_in_cells_have_limits_too():
    kings = [table("t", ["year"], [[CENTURY], ["1240 CE"], ["pert(1100 CE, 1250 CE, 1280 CE)"]])]
    kings[0]["columns"][0]["unit"] = "year"
    (found,) = limits(stated({}, "t.year[1] < t.year[2] < t.year[3]", tables=kings), "t.year")
    np.testing.assert_equal(found, [[1200, 1240], [np.nan, np.nan], [1240, 1280]])


def test_the_limits_are_in_the_json_and_the_sentence():
    run = Simulator().run(stated({"a": CENTURY, "b": CENTURY, "n": "uniform(0, 1)"}, "b - a >= 30"))
    results = as_json(run)["results"]
    assert results["a"]["possible"] == [1200, 1270] and "possible" not in results["n"]
    assert result_sentence(run.results["b"], 0.95).endswith("; possible from 1230 CE to 1300 CE.")


def test_a_contradiction_names_only_the_statements_that_clash_and_its_remedy_works():
    document = stated(KINGS, *REIGNS, "k0 <= s1 <= k1")
    problem = clash(document)
    assert problem.where == "Observation 7"
    assert [number for number in range(1, 8) if f"Observation {number})" in problem.message] == [1, 3, 5, 7]
    assert "k0" not in Simulator().run(document).results
    assert not clash(stated(KINGS, *REIGNS[1:], "k0 <= s1 <= k1"))


def test_a_contradiction_names_the_limits_of_beliefs():
    problem = clash(stated({"a": CENTURY, "b": "uniform(1100 CE, 1220 CE)"}, "b - a > 30"))
    assert "a is no earlier than 1200 CE" in problem.message and "b is no later than 1220 CE" in problem.message
    assert problem.message.startswith("These 3 statements")


def test_each_before_the_other_is_a_contradiction():
    assert clash(stated(KINGS, "k0 < k1", "k1 < k0"))


@pytest.mark.parametrize("seed", range(25))
def test_random_networks_agree_with_shortest_paths(seed):
    chooser, names = random.Random(seed), "abcde"
    gaps = [(*chooser.sample(range(5), 2), chooser.randrange(-30, 45)) for _ in range(6)]
    document = stated(dict.fromkeys(names, CENTURY), *(f"{names[j]} - {names[i]} >= {gap}" for i, j, gap in gaps))
    edges = [(j, i, -gap) for i, j, gap in gaps] + [e for i in range(5) for e in ((5, i, 1300), (i, 5, -1200))]

    def distances(edges):
        far = np.where(np.eye(6), 0, np.inf)
        for start, end, length in edges:
            far[start, end] = min(far[start, end], length)
        for via in range(6):
            far = np.minimum(far, far[:, via, None] + far[via])
        return far

    far = distances(edges)
    if far.trace() < 0:
        sets = (each for size in range(2, 8) for each in itertools.combinations(edges, size))
        fewest = next(len(each) for each in sets if distances(each).trace() < 0)
        assert clash(document).message.startswith(f"These {fewest} statements")
    else:
        expected = [[-far[i, 5], far[5, i]] for i in range(5)] + [[-far[1, 0], far[0, 1]]]
        assert limits(document, *names, "b - a") == expected
