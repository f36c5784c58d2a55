import numpy as np
import pytest
from msgspec.structs import replace

from histprob_desktop.document.model import Axis, Column, Document, Figure, Table, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Band, Whiskers
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

MODEL = Document(
    variables=(
        Variable("a", "uniform(0, 100)", unit="ships", label="Fleet"),
        Variable("b", "uniform(100, 300)", unit="Ships"),
        Variable("mass", "uniform(1, 3)", unit="tonnes"),
        Variable("date", "uniform(100, 200)", unit="year"),
        Variable("rising", "year * uniform(0, 1)"),
        Variable("steep", "2 * rising"),
        Variable("rows", "t.size * uniform(0, 1)"),
        Variable("twice", "2 * rows"),
        Variable("broken", "nowhere"),
    ),
    axes=(Axis("year", "1", "10"),),
    tables=(Table("t", columns=(Column("size"),), rows=(("1",), ("4",))),),
)


def chart(*targets, **options):
    return chart_for(Figure(kind="several", targets=targets, options=options), MODEL, Simulator(), TaskContext())


def ends(made, kind=Whiskers):
    return np.array([[each.low, each.high] for each in made.layers if isinstance(each, kind)])


def test_each_overlaid_curve_is_its_own_result():
    made = chart("a", "b", scale="linear")
    assert [layer.name for layer in made.layers] == ["Fleet", "b"] and made.x.label == "Ships"
    assert [np.average(each.x, weights=each.y) for each in made.layers] == pytest.approx([50, 200], abs=0.2)


def test_rows_hold_the_intervals():
    assert ends(chart("a", "b", rows=True)) == pytest.approx(np.array([[2.5, 97.5], [105, 295]]), abs=0.1)


def test_different_units_are_scaled_to_their_medians_and_say_so():
    made = chart("a", "mass")
    assert pytest.approx(np.array([[0.05, 1.95], [0.525, 1.475]]), abs=0.005) == ends(made)[0].T
    assert list(made.y.categories) == ["Fleet (ships)", "mass (tonnes)"] and "own median" in made.note


def test_results_over_time_and_over_rows():
    assert ends(chart("rising", "steep"), Band)[:, 1, -1] == pytest.approx([9.75, 19.5], abs=0.02)
    assert ends(chart("rows", "twice"))[:, 1] == pytest.approx(0.975 * np.array([[1, 4], [2, 8]]), abs=0.01)


def test_an_empty_cell_leaves_the_scale_to_the_other_rows():
    table = Table("t", columns=(Column("size"),), rows=(("100",), ("",), ("400",)))
    figure = Figure(kind="several", targets=("rows", "twice"))
    made = chart_for(figure, replace(MODEL, tables=(table,)), Simulator(), TaskContext())
    assert made.x.low < 2.5 and 780 < made.x.high < 900


def test_an_axis_of_percentages_keeps_its_unit():
    figure = Figure(kind="several", targets=("rising", "steep"))
    made = chart_for(figure, replace(MODEL, axes=(Axis("year", "0%", "100%", "10%"),)), Simulator(), TaskContext())
    assert (made.x.unit, made.x.high) == ("%", 1)


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        (("a", "date"), "units are ships and year"),
        (("a", "rising"), "each is one number"),
        (("rows", "rising"), "same years or the same table"),
        (("a", "broken"), "nowhere"),
        (("a",), "from 2 to 60"),
    ],
)
def test_what_cannot_share_a_chart_is_explained(targets, words):
    with pytest.raises(UserError, match=words):
        chart(*targets)
