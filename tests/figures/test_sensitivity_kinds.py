import numpy as np
import pytest

from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Curve, PointLabel, Points
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io.figure_files import figure_bytes
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.engine.models import model, table
from tests.figures.charts import layers

U = "uniform(0, 1)"
SUM = {"a": U, "b": U, "y": "a - 3*b"}


def chart(kind, formulas, *targets, options=None, **parts):
    figure = Figure(kind=kind, targets=targets or ("y",), options=options or {})
    return chart_for(figure, model(formulas, **{"draws": 20_000} | parts), Simulator(), TaskContext())


def test_shares_are_ranked_bars():
    drawn = chart("sensitivity", SUM)
    assert drawn.y.categories == ["b", "a"]
    assert layers(drawn, Bars)[0].value == pytest.approx([0.9, 0.1], abs=0.002)
    assert drawn.description == "b accounts for 90% of the uncertainty in y, and a for 10%."


def test_of_many_inputs_the_weightiest_are_shown_even_if_they_only_interact():
    slight = {f"x{number}": U for number in range(30)}
    pair = {"a": "normal(0, 3)", "b": "normal(0, 1)", "y": " + ".join(["a * b", *slight])}
    drawn = chart("sensitivity", slight | pair, options={"most": 5})
    assert {"a", "b"} < set(drawn.y.categories)
    assert "27 inputs" in drawn.note
    assert any("too small to detect" in text.text for text in layers(drawn, PointLabel))


def test_the_tornado_tells_low_inputs_from_high_and_middling_ones():
    drawn = chart("tornado", {"a": U, "b": "uniform(-1, 1)", "y": "b^2 - 3*a"})
    bars = {layer.name: layer for layer in layers(drawn, Bars)}
    assert drawn.y.categories == ["a", "b"]
    assert bars["Input low"].value[0] == pytest.approx(1 / 3 - 0.15, abs=0.01)
    assert bars["Input high"].value[0] == pytest.approx(1 / 3 - 2.85, abs=0.01)
    assert bars["Input middling"].value == pytest.approx([0.04 / 3 - 1.5], abs=0.01)


def test_a_column_is_shown_by_its_average():
    parts = {"tables": [table("t", ["x"], [[U]] * 2)]}
    assert chart("tornado", {"a": U, "y": "sum(t.x) + a"}, **parts).y.categories == ["t.x (average)", "a"]
    (curve,) = layers(chart("scatter", {"a": U, "y": "sum(t.x) + a"}, **parts), Curve)
    assert curve.y == pytest.approx(2 * curve.x + 0.5, abs=0.06)


def test_scatter_follows_the_conditional_mean_and_leaves_out_discarded_scenarios():
    drawn = chart("scatter", {"a": U, "y": U}, "y", "a", observations=[{"formula": "y < a"}])
    dots, (curve,) = layers(drawn, Points)[0], layers(drawn, Curve)
    assert np.all(dots.y < dots.x)
    assert curve.y == pytest.approx(curve.x / 2, abs=0.05)


def test_convergence_ends_at_the_runs_own_figures():
    drawn = chart("convergence", SUM)
    summary = Simulator().run(model(SUM, draws=20_000)).results["y"].summary()
    curves = layers(drawn, Curve)
    assert [curve.y[-1] for curve in curves] == pytest.approx([summary.mean, summary.low, summary.high])
    assert curves[0].x[-1] == 20_000
    assert "may still change" in chart("convergence", SUM, draws=200).description


@pytest.mark.parametrize("kind", ["sensitivity", "tornado", "scatter", "convergence"])
@pytest.mark.parametrize("formula", ["a > b", "exp(40 * a * b) - 2", "exp(40 * a * b)", "round(3 * a) + (b > 0.5)"])
def test_every_kind_of_result_can_be_drawn(kind, formula):
    drawn = chart(kind, {"a": U, "b": U, "y": formula}, draws=2000)
    assert np.isfinite([drawn.x.low, drawn.x.high, drawn.y.low, drawn.y.high]).all()
    assert "y" in drawn.description or kind == "convergence"


def test_a_figure_can_be_saved():
    assert b"</svg>" in figure_bytes(chart("sensitivity", SUM), Figure(), "svg")


@pytest.mark.parametrize("kind", ["sensitivity", "tornado", "scatter"])
def test_a_constant_and_a_wrong_option_are_explained(kind):
    with pytest.raises(UserError, match="same in every scenario"):
        chart(kind, {"y": "2"})
    with pytest.raises(UserError, match="scale"):
        chart(kind, SUM, options={"scale": "square"})


def test_charts_name_inputs_by_their_labels_unless_two_share_one():
    beliefs = [Variable(name, U, label=label) for name, label in zip("abc", ("Wheat", "Oil", "Oil"), strict=True)]
    document = Document(variables=(*beliefs, Variable("y", "3*a + 2*b + c")))

    def drawn(kind, *targets):
        return chart_for(Figure(kind=kind, targets=targets), document, Simulator(), TaskContext())

    assert drawn("sensitivity", "y").y.categories == drawn("tornado", "y").y.categories == ["Wheat", "b", "c"]
    assert drawn("scatter", "y", "a").x.label == drawn("pair", "a", "b").x.label == "Wheat"


@pytest.mark.parametrize(
    ("formulas", "name"),
    [
        ({"a": U, "b": U, "y": "sin(9 * a) * b + a"}, "a"),
        ({"b": U, "a": "normal(5 * b, 1)", "y": "a + b"}, "a"),
        ({"b": U, "y": "sum(t.x ^ 2) + b"}, "t.x"),
    ],
)
def test_an_input_has_one_share_in_every_view(formulas, name):
    parts = {"tables": [table("t", ["x"], [["normal(0, 1)"]] * 2)], "draws": 2000}
    bars = chart("sensitivity", formulas, **parts)
    label = layers(bars, PointLabel)[bars.y.categories.index(name)].text.split()[0]
    assert f"accounts for {label} of" in chart("scatter", formulas, "y", name, **parts).description
