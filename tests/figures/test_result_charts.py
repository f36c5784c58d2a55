import numpy as np
import pytest

from histprob_desktop.document.model import Axis, Column, Document, Figure, Observation, Published, Table, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Band, Bars, Curve, EstimateMarker, Mark, PointLabel, Points
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.figures.result_text import sampling_sentence
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.figures.charts import layers

REGIONS = Table(
    "regions", "region", columns=(Column("region", "text"), Column("area")), rows=(("Italy", "1"), ("Gaul", "3"))
)


def chart(formula, unit="", published=(), observations=(), **options):
    document = Document(
        variables=(Variable("x", formula, unit=unit, published=published),),
        axes=(Axis("year", "10 BCE", "10 CE"),),
        tables=(REGIONS,),
        observations=observations,
    )
    return chart_for(Figure(targets=("x",), options=options), document, Simulator(), TaskContext())


def test_the_histogram_holds_every_scenario_and_shades_the_interval():
    drawn = chart("uniform(0, 100)")
    everything, shaded = layers(drawn, Bars)
    assert everything.value.sum() == pytest.approx(1)
    assert (shaded.start.min(), shaded.end.max()) == pytest.approx((2.5, 97.5), abs=0.05)
    assert not drawn.note


def test_the_shortest_interval_of_a_falling_density_starts_at_its_peak():
    drawn = chart("triangle(0, 0, 1)", shortest=True)
    shaded = layers(drawn, Bars)[1]
    assert (shaded.start.min(), shaded.end.max()) == pytest.approx((0, 1 - 0.05**0.5), abs=0.005)
    assert "shortest 95%" in drawn.description


def test_marks_and_threshold():
    drawn = chart("triangle(0, 0, 90)", threshold=45.0, mode=True, point=True)
    marks = {mark.label.split("\n")[0]: mark.value for mark in layers(drawn, Mark)}
    assert marks.keys() == {"Mean", "Most likely", "Point estimate", "25% above 45"}
    assert marks["Mean"] == pytest.approx(30, abs=0.05)


@pytest.mark.parametrize(
    ("formula", "scale", "centre"),
    [
        ("pert(1, 2, 9)", "linear", "Mean"),
        ("exponential(25)", "linear", "Mean"),
        ("either(95%: 1, 5%: 5000)", "linear", "Mean"),
        ("lognormal(p5=1, p95=10000)", "log", "Median"),
    ],
)
def test_a_chart_starts_with_one_centre_on_a_scale_that_suits(formula, scale, centre):
    drawn = chart(formula)
    assert (drawn.x.kind, [mark.label.split()[0] for mark in layers(drawn, Mark)]) == (scale, [centre])


def test_long_tails_over_rows_get_a_log_scale():
    assert chart("regions.area * lognormal(p5=1, p95=10000)").x.kind == "log"
    assert chart("regions.area * lognormal(p5=1, p95=3)").x.kind == "linear"


def test_an_axis_that_is_to_start_at_zero_stays_linear():
    document = Document(variables=(Variable("x", "lognormal(p5=1, p95=10000)"),))
    assert chart_for(Figure(targets=("x",), x_from="0"), document, Simulator(), TaskContext()).x.kind == "linear"


def test_counts_on_a_log_scale_leave_no_gaps():
    bars = layers(chart("ceil(loguniform(1, 10000))"), Bars)[0]
    assert bars.value[(bars.start > 1) & (bars.end < 10000)].min() > 0
    assert bars.value.sum() == pytest.approx(1)


def test_a_long_tail_is_cut_and_accounted_for():
    drawn = chart("lognormal(mu=0, sigma=3)", log=False)
    assert drawn.x.high < 1000
    assert "of scenarios lie further right" in drawn.note
    assert drawn.description.startswith("x: median 1")


def test_a_log_scale_bins_in_logarithms():
    drawn = chart("loguniform(1, 1M)", log=True)
    bars = layers(drawn, Bars)[0]
    inside = (bars.start >= 1) & (bars.end <= 1e6)
    assert drawn.x.kind == "log"
    assert bars.value[inside] == pytest.approx(np.log10(bars.end / bars.start)[inside] / 6, rel=0.03)


def test_a_log_scale_is_not_forced_on_negative_values():
    assert chart("normal(0, 1)", log=True).x.kind == "linear"


def test_the_cumulative_curve():
    (curve,) = layers(chart("uniform(0, 1)", cumulative=True), Curve)
    assert curve.y == pytest.approx(np.clip(curve.x, 0, 1), abs=0.002)


@pytest.mark.parametrize(
    ("formula", "texts", "sentence"),
    [
        ("integers(1, 4)", ["25%"] * 4, "x: mean 2.5; 95% credible interval 1 to 4."),
        ("chance(20%)", ["80%", "20%"], "x: probability 20%."),
        ("6 * 7", ["100%"], "x: 42 in every scenario."),
        ("uniform(0, 1) > 2", ["100%", "0%"], "x: false in every scenario."),
    ],
)
def test_discrete_results_show_their_probabilities(formula, texts, sentence):
    drawn = chart(formula)
    assert [text.text for text in layers(drawn, PointLabel)] == texts
    assert drawn.description == sentence


def test_bins_of_whole_numbers_hold_equally_many():
    shares = layers(chart("integers(0, 299)"), Bars)[0].value
    assert shares[shares > 0] == pytest.approx(shares.max(), rel=0.05)


@pytest.mark.parametrize(
    "formula",
    [
        "normal(1e6, 0.1)",
        "normal(1e-9, 1e-10)",
        "normal(-5e9, 1e8)",
        "max(0, normal(0, 1))",
        "min(1, uniform(0, 2))",
        "either(99.95%: 0, 0.05%: uniform(5, 6))",
        "either(1: 1, 1: 2, 1: 1M)",
        "uniform(0, 1) * 0",
        "student(1)",
        "uniform(1e200, 2e200)",
    ],
)
def test_awkward_results_are_in_view(formula):
    drawn = chart(formula)
    assert drawn.x.low < drawn.x.high
    bars = layers(drawn, Bars)
    assert max(np.sum(layer.value) for layer in bars) >= 0.94
    assert max(np.max(layer.value, initial=0) for layer in bars) < drawn.y.high


def test_observations_weigh_the_chart():
    drawn = chart("uniform(0, 100)", observations=(Observation("x > 50"),), threshold=75.0)
    assert drawn.x.low > 45
    assert layers(drawn, Mark)[-1].label == "50% above 75"


def test_published_estimates_widen_the_view_unless_they_lie_far_off():
    drawn = chart("uniform(0, 100)", published=(Published("Near", "130"), Published("Far", "9000")))
    assert 130 < drawn.x.high < 200
    assert len(layers(drawn, EstimateMarker)) == 2


def test_a_fan_over_time():
    drawn = chart("year + uniform(0, 100)")
    wide, narrow = layers(drawn, Band)
    years = np.arange(-9, 11)
    assert drawn.x.unit == "year"
    assert wide.high == pytest.approx(years + 97.5, abs=0.1)
    assert narrow.low == pytest.approx(years + 10, abs=0.1)
    assert [curve.name for curve in layers(drawn, Curve)] == ["Single scenarios", "Median"]


def test_plain_numbers_are_not_called_medians():
    assert "the value ranges from" in chart("regions.area").description
    assert "the median ranges from" in chart("regions.area * uniform(1, 3)").description


def test_rows_in_order_of_size():
    drawn = chart("regions.area * uniform(1, 3)", ranked=True)
    assert list(drawn.y.categories) == ["Gaul", "Italy"]
    assert layers(drawn, Points)[0].x == pytest.approx([6, 2], abs=0.01)


def test_a_slice_of_two_axes():
    formula = "regions.area * year"
    axes = Simulator().run(
        Document(variables=(Variable("x", formula),), axes=(Axis("year", "1", "2"),), tables=(REGIONS,))
    )
    along = [axis.name for axis in axes.results["x"].axes].index("year")
    drawn = chart(formula, along=float(along), **{f"at_{1 - along}": "Gaul"})
    assert layers(drawn, Curve)[-1].y.tolist() == [3 * year for year in range(-9, 11)]
    with pytest.raises(UserError, match=r"Dacia.*no longer"):
        chart(formula, along=float(along), **{f"at_{1 - along}": "Dacia"})


def test_options_survive_in_a_figure():
    options = ResultOptions(log=True, mean=False, threshold=0.0, along=1, at={0: "Italy"})
    assert ResultOptions.of(options.figure("x")) == options


@pytest.mark.parametrize("option", [{"along": float("inf")}, {"along": 0.5}, {"threshold": "soon"}, {"lgo": True}])
def test_an_option_that_cannot_be_used_is_named(option):
    with pytest.raises(UserError, match=f"“{next(iter(option))}” cannot be used"):
        chart("year", **option)


def test_a_threshold_may_be_written_as_in_a_formula():
    assert ResultOptions.of(Figure(options={"threshold": "25bn"})).threshold == 25e9


def test_mistakes_give_no_chart():
    with pytest.raises(UserError, match="nowhere"):
        chart("nowhere + 1")
    with pytest.raises(UserError, match="text"):
        chart("regions.region")
    with pytest.raises(UserError, match=r"(?i)observation"):
        chart("uniform(0, 1)", observations=(Observation("x > 2"),))
    with pytest.raises(UserError, match="colour"):
        chart("1", colour="red")
    with pytest.raises(UserError, match="no kind of figure"):
        chart_for(Figure(kind="pie"), Document(), Simulator(), TaskContext())


@pytest.mark.parametrize(
    ("formula", "marked"),
    [("uniform(100, 300)", False), ("integers(1, 6)", False), ("normal(0, 1)", True), ("poisson(2.5)", True)],
)
def test_a_level_histogram_has_no_most_likely_value(formula, marked):
    assert any(mark.label.startswith("Most likely") for mark in layers(chart(formula, mode=True), Mark)) == marked


def test_a_sampling_error_far_below_the_digits_shown_is_called_negligible():
    run = Simulator().run(Document(variables=(Variable("x", "uniform(0, 1)"), Variable("y", "x * normal(0, 1)"))))
    assert sampling_sentence(run.results["x"], run).endswith(": negligible.")
    assert "±0.00" in sampling_sentence(run.results["y"], run)
