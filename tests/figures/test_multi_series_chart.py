import numpy as np
import pytest

from histprob_desktop.document.model import Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Band, Curve, Points
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.engine.models import axis, model, table


def chart(formula, **options):
    rows = [["AD 1-100", f"kind {n}", n or ""] for n in range(10)]
    tables = [table("t", ["d:date", "kind:text", "n"], rows, key="kind")]
    document = model({"x": formula}, axes=[axis("p", "1 CE", "100 CE", 50)], tables=tables, draws=1000)
    return chart_for(Figure(targets=("x",), options=options), document, Simulator(), TaskContext())


SPLIT = "tally(p, t.d, count=fill(t.n, 0), by=t.kind)"


def test_a_stack_of_many_groups_adds_up_to_the_whole():
    layers = chart(SPLIT, series="stacked").layers
    assert [each.name for each in layers] == [*(f"kind {n}" for n in range(4, 10)), "3 others"]
    assert np.sum(layers[-1].value) == pytest.approx(45)


def test_an_overlay_of_many_groups_has_the_largest_and_the_band_of_the_one_chosen():
    drawn = chart(SPLIT, at_1="kind 1")
    assert [each.name for each in drawn.layers if isinstance(each, Curve)] == [f"kind {n}" for n in (1, *range(4, 10))]
    assert sum(isinstance(each, Band) for each in drawn.layers) == 1
    assert "Not shown: 2 smaller series" in drawn.note


def test_negative_values_are_not_stacked():
    with pytest.raises(UserError, match="overlaid"):
        chart("p - fill(t.n, 0)", series="stacked")


def test_rows_with_an_empty_cell_are_left_off_and_counted():
    drawn = chart("t.n * uniform(1, 2)", ranked=True)
    (points,) = (each for each in drawn.layers if isinstance(each, Points))
    assert len(points.x) == 9 and "1 row with an empty cell" in drawn.note
    assert "(kind 1;" in drawn.description
