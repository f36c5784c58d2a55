import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from histprob_desktop.document.model import Document, Figure, Observation, Variable
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Curve, PointLabel
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.resource_paths import RESOURCES
from histprob_desktop.task_context import TaskContext
from tests.evidence_models import asking, row

EMPTY = Document()


def chart(kind, *targets, document=EMPTY, **options):
    return chart_for(Figure(kind=kind, targets=targets, options=options), document, Simulator(), TaskContext())


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("witnesses", {}, "72 witnesses to go from 1% past 90%. It takes 49 to pass 50% and 97 to pass 99%"),
        ("witnesses", {"by_rates": True, "prior": 0.5}, "ratio of 2.25, it takes 3 witnesses"),
        ("witnesses", {"ratio": 1}, "no number of witnesses"),
        ("witnesses", {"prior": 0.95}, "with no witnesses"),
        ("mixed_testimony", {"prior": 0.5, "ratio": 3, "confirming": 3, "denying": 1}, "90% (9 to 1 on)"),
        # (1 - 0.25^2) / (1 - 0.75^2) is 15/7.
        ("chosen_witnesses", {"prior": 0.5, "ratio": 3, "heard": 1, "approached": 2}, "× 2.14, not × 3"),
        ("jury", {"accuracy": 0.7, "jurors": 4}, "4 jurors is 65%"),
        ("jury", {"accuracy": 0.4}, "more than half the time"),
        ("error_and_bias", {}, "A bias of 0.075 each way in its favour cancels"),
    ],
)
def test_what_the_charts_say(kind, options, words):
    assert words in chart(kind, **options).description


PROBABILITIES = st.sampled_from([1e-15, 1e-6, 0.01, 0.5, 0.500001, 0.9, 1 - 1e-15])
PEOPLE = st.sampled_from([1, 2, 72, 100_000])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["witnesses", "mixed_testimony", "chosen_witnesses", "jury"]),
    st.fixed_dictionaries(
        dict.fromkeys(["prior", "standard", "if_true", "if_false", "accuracy"], PROBABILITIES)
        | dict.fromkeys(["confirming", "denying", "heard", "jurors"], PEOPLE)
        | {"by_rates": st.booleans(), "ratio": st.sampled_from([1e-6, 0.9, 1, 1 + 1e-12, 1e6])}
    ),
)
def test_whatever_the_dials_allow_can_be_drawn(kind, options):
    drawn = chart(kind, **options, approached=min(2 * options["heard"], 100_000))
    curves = [np.asarray(layer.y) for layer in drawn.layers if isinstance(layer, Curve)]
    assert all(((curve >= 0) & (curve <= 1)).all() for curve in curves)
    assert drawn.x.low < drawn.x.high


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("witnesses", {"prior": 5}, "“prior”"),
        ("error_and_bias", {"items": 10**9}, "“items”"),
        ("chosen_witnesses", {"heard": 5, "approached": 4}, "cannot be chosen"),
        ("verdict", {}, "no question"),
    ],
)
def test_options_that_cannot_be_used(kind, options, words):
    with pytest.raises(UserError, match=words):
        chart(kind, **options)


def test_the_walk_runs_to_the_edge_when_a_row_rules_a_hypothesis_out():
    drawn = chart(
        "verdict", "q.a", document=asking(["1", "1"], row("x", "3", "1"), row("y", "0", "1"), row("z", "2", "1"))
    )
    labels = {layer.y: layer.text for layer in drawn.layers if isinstance(layer, PointLabel)}
    assert labels == dict(enumerate(["50%", "× 3", "rules it out", "no change", "0%"]))
    against = next(layer for layer in drawn.layers if isinstance(layer, Bars) and layer.name == "Against")
    assert (*against.base, *against.value) == pytest.approx((np.log(3), drawn.x.low))


def test_before_and_after():
    document = Document(variables=(Variable("x", "uniform(0, 1)"),), observations=(Observation("x > 0.5"),))
    curves = {layer.name: layer for layer in chart("observed", "x", document=document).layers}
    below = {name: np.asarray(curve.y)[np.asarray(curve.x) < 0.4].sum() for name, curve in curves.items()}
    assert below == pytest.approx({"Before": 0.4, "After": 0}, abs=0.02)


@pytest.mark.parametrize(
    ("example", "result", "mean", "words"),
    [
        ("bishop", "needed", 72, "72 witnesses"),
        ("error-and-bias", "with_error", 0, "0.075 each way"),
        # From the moments of its PERT beliefs.
        ("disputed-will", "will.genuine", 0.8560, "genuine"),
    ],
)
def test_the_examples_show_what_they_promise(example, result, mean, words):
    document, simulator = load(RESOURCES / "examples" / f"{example}.histprob"), Simulator()
    run = simulator.run(document, first=4000)
    assert not run.problems
    assert run.results[result].summary().mean == pytest.approx(mean, abs=0.005)
    for figure in document.figures:
        assert words in chart_for(figure, document, simulator, TaskContext()).description
