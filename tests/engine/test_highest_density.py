"""Highest-density sets, against closed forms."""

import numpy as np
import pytest
from scipy import stats

from histprob_desktop.api import as_json
from histprob_desktop.document.model import Axis, Column, Document, Settings, Table, Variable
from histprob_desktop.engine.highest_density import ranges
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, PointLabel
from histprob_desktop.figures.histogram import histogram_chart
from histprob_desktop.figures.result_data import load_result_data
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.task_context import TaskContext

TWO_VIEWS = "either(1: normal(0, 1), 1: normal(9, 1))"


def model(formula, unit="", **settings):
    return Document(
        variables=(Variable("y", formula, unit=unit),), axes=(Axis("i", "1", "2"),), settings=Settings(**settings)
    )


def pieces(formula, level=0.95, **settings):
    return np.array(ranges(Simulator().run(model(formula, interval=level, **settings)).results["y"], level))


def test_two_normals_have_a_piece_each():
    z = stats.norm.ppf(0.975)
    # The ends of such a set converge as the cube root of the scenarios.
    np.testing.assert_allclose(pieces(TWO_VIEWS)[:, :2], [[-z, z], [9 - z, 9 + z]], atol=0.1)
    np.testing.assert_allclose(pieces(TWO_VIEWS)[:, 2], 0.475, atol=0.006)


def test_a_calibrated_date_agrees_with_its_density_cut_at_a_level():
    from tests.beliefs.test_radiocarbon import on_a_grid

    years, mass = on_a_grid(5000, 25, "intcal20")
    order = np.sort(mass)[::-1]
    inside = mass >= order[np.searchsorted(order.cumsum(), 0.954)]
    ends = np.flatnonzero(np.diff(inside)).reshape(-1, 2)
    found = pieces("radiocarbon(5000, 25)", 0.954)
    np.testing.assert_allclose(found[:, :2], years[ends], atol=2)
    np.testing.assert_allclose(found[:, 2], np.diff(mass.cumsum()[ends]).ravel(), atol=0.003)


@pytest.mark.parametrize("draws", [2000, 50_000])
@pytest.mark.parametrize("formula", ["uniform(0, 1) + uniform(0, 0.05)", "integers(1, 300)", "10 * poisson(4)"])
def test_sampling_noise_makes_no_pieces(formula, draws):
    assert all(len(pieces(formula, draws=draws, seed=seed, sampling="random")) == 1 for seed in range(4))


def test_separate_values_keep_their_whole_probability():
    np.testing.assert_allclose(pieces("either(70%: 1, 20%: 2, 10%: 7)"), [[1, 2, 0.9], [7, 7, 0.1]], atol=0.001)
    np.testing.assert_allclose(pieces("either(30%: 0, 70%: normal(9, 1))")[0], [0, 0, 0.3], atol=0.002)


def test_only_years_join_across_small_gaps():
    formula = "either(1: triangle(0, 5, 10), 1: triangle(11, 16, 21))"
    assert [len(ranges(Simulator().run(model(formula, unit)).results["y"], 0.95)) for unit in ("", "year")] == [2, 1]


def test_a_column_too_large_to_keep_has_the_pieces_of_a_single_date(monkeypatch):
    single = pieces("radiocarbon(5000, 25)")
    for module in ("node_evaluation", "request_handler"):
        monkeypatch.setattr(f"histprob_desktop.engine.running.{module}.MOST_KEPT_VALUES", 1000)
    table = Table("t", columns=(Column("age"),), rows=(("2450",), ("",), ("5000",)))
    document = Document(variables=(Variable("y", "radiocarbon(t.age, 25, each=t)"),), tables=(table,))
    result = Simulator().run(document).results["y"]
    np.testing.assert_allclose(ranges(result, 0.95, (2,)), single, atol=1)
    assert ranges(result, 0.95, (1,)) == []


def test_json_nests_the_sets_like_the_axes():
    first, second = as_json(Simulator().run(model(f"if(i == 1, 3, {TWO_VIEWS})")))["results"]["y"]["ranges"]
    assert first == [[3, 3, 1]] and len(second) == 2


def test_the_chart_and_the_sentence_show_the_pieces_unless_asked_not_to():
    data = load_result_data("y", model("radiocarbon(2450, 30)"), Simulator(), TaskContext())
    chart, whole = (histogram_chart(data, ResultOptions(pieces=on)) for on in (True, False))
    shares = [layer.text for layer in chart.layers if isinstance(layer, PointLabel)]
    assert "in 3 pieces" in chart.description and all(f"BCE ({share})" in chart.description for share in shares)
    assert [sum(isinstance(layer, Bars) for layer in each.layers) for each in (chart, whole)] == [4, 2]
    assert "pieces" not in whole.description
