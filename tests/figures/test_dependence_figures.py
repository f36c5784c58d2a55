import numpy as np
import pytest
from msgspec.structs import replace

from histprob_desktop.document.model import Document, Figure, Variable, Variant
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Box, Curve, Points
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.resource_paths import RESOURCES
from histprob_desktop.task_context import TaskContext
from tests.figures.charts import layers

EXAMPLE = load(RESOURCES / "examples" / "italy-and-iberia.histprob")


def drawn(kind, *targets, document=EXAMPLE, **options):
    return chart_for(Figure(kind=kind, targets=targets, options=options), document, Simulator(), TaskContext())


def test_correlation_widens_a_sum_and_narrows_a_difference():
    assert drawn("independence", "west").note.endswith("wider.")
    assert drawn("independence", "italy_lead").note.endswith("narrower.")


def test_the_pair_shows_what_was_achieved():
    assert "0.70" in drawn("pair", "italy", "iberia").note


@pytest.mark.parametrize(
    ("main", "rival", "kind"),
    [
        ("pert(1, 2, 4)", "lognormal(mu=3, sigma=3)", Curve),
        ("poisson(200)", "poisson(300)", Curve),
        ("integers(1, 4)", "integers(2, 6)", Bars),
        ("uniform(0, 1) > 0.5", "uniform(0, 1) > 0.9", Points),
        ("3", "uniform(0, 1)", Points),
    ],
)
def test_variants_of_every_sort_are_drawn(main, rival, kind):
    document = Document(variables=(Variable("y", main),), variants=(Variant("Rival", {"y": rival}),))
    shown = layers(drawn("variants", "y", document=document), kind)
    assert [layer.ink for layer in shown] == [0, 1]
    for layer in shown if kind is not Points else ():
        assert np.sum(layer.y if kind is Curve else layer.value) == pytest.approx(1, abs=0.03)


def test_the_steps_lead_from_this_model_to_the_round():
    chart = drawn("gap", "west", round="First guesses")
    start, end = (point.x for point in layers(chart, Points))
    steps = layers(chart, Bars)
    assert (steps[0].base, steps[-1].value) == pytest.approx((start, end))
    # The means of PERT and uniform beliefs, for Italy and for Iberia.
    assert end - start == pytest.approx((10.5 - 49 / 6 + 6.5 - 40 / 6) * 1e6, rel=0.02)
    with pytest.raises(UserError, match="Keep that model as a round"):
        drawn("gap", "west", document=replace(EXAMPLE, rounds=()), round="First guesses")


def test_the_diagram_can_be_narrowed():
    assert len(layers(drawn("diagram"), Box)) == 6
    assert {box.key for box in layers(drawn("diagram", "italy_lead", show="feeding"), Box)} == {
        "italy_lead",
        "italy",
        "iberia",
    }
    assert {box.key for box in layers(drawn("diagram", "gaul", show="near"), Box)} == {"gaul", "west", "iberia"}
