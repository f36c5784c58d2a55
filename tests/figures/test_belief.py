import numpy as np
import pytest

from histprob_desktop.document.model import Document, Figure, Published, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Curve, EstimateMarker
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.figures.charts import layers


def chart(formula, kind="belief", **options):
    x = Variable("x", formula, published=(Published("Far", "1e9"),))
    document = Document(variables=(x, Variable("other", "normal(10, 1)")))
    return chart_for(Figure(kind=kind, targets=("X",), options=options), document, Simulator(), TaskContext())


def test_the_curve_is_the_density_and_a_far_estimate_does_not_squeeze_it():
    drawn = chart("normal(5, 2)")
    (curve,) = layers(drawn, Curve)
    density = np.exp(-((curve.x - 5) ** 2) / 8) / np.sqrt(8 * np.pi)
    assert curve.y / (drawn.x.high - drawn.x.low) == pytest.approx(density, abs=1e-4)
    assert drawn.x.high < 20 and layers(drawn, EstimateMarker)[0].value == 1e9


def test_a_pool_of_variables_is_drawn_from_scenarios():
    pooled, first, second = layers(chart("either(1: other, 3: normal(20, 1))"), Curve)
    assert (first.name, second.name) == ("other (25%)", "normal(20, 1) (75%)")
    assert [np.mean(curve.y) for curve in (pooled, first, second)] == pytest.approx([1, 0.25, 0.75], abs=0.01)


def test_counts_are_bars_and_orders_of_magnitude_get_a_log_axis():
    assert layers(chart("binomial(2, 0.5)"), Bars)[0].value == pytest.approx([0.25, 0.5, 0.25])
    assert chart("lognormal(p5=1k, p95=5M)").x.kind == "log"


@pytest.mark.parametrize(
    ("formula", "kind", "options", "cause"),
    [
        ("2 * other", "belief", {}, "not a belief"),
        ("uniform(1, 2)", "belief", {"families": "wedge"}, "no family"),
        ("uniform(1, 2)", "overconfidence", {"factor": "double"}, "must be a number"),
    ],
)
def test_settings_that_cannot_be_drawn_are_mistakes(formula, kind, options, cause):
    with pytest.raises(UserError, match=cause):
        chart(formula, kind, **options)
