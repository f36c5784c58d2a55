import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis
from histprob_desktop.problems import UserError
from tests.learning_models import NOISE, SIMULATOR, YEARS, drafted, summaries, with_table

COUNT = len(YEARS)


def assert_interval(found, centre, scale, df, back=lambda x: x):
    """Under flat priors the posterior is Student's t. The wide priors pull by less than a fiftieth of its scale."""
    low, median, high = back(stats.t(df, centre, scale).ppf([0.025, 0.5, 0.975]))
    slack = (high - low) / 200
    assert found.median == pytest.approx(median, abs=4 * found.median_error + slack)
    assert found.low == pytest.approx(low, abs=4 * found.low_error + slack)
    assert found.high == pytest.approx(high, abs=4 * found.high_error + slack)


def least_squares(y, *xs):
    design = np.column_stack([np.ones(len(y)), *xs])
    coefficients, squares = np.linalg.lstsq(design, y)[:2]
    df = len(y) - design.shape[1]
    return coefficients, squares[0] / df * np.linalg.inv(design.T @ design), squares[0] / df, df


def test_a_straight_line_and_its_prediction_agree_with_least_squares():
    other = np.cos(YEARS)
    y = 10 + 0.05 * (YEARS - 1400) + 2 * other + NOISE
    found = summaries(drafted(with_table(x=YEARS, z=other, y=y), "x", "z", case="3").document)
    fit, covariance, variance, df = least_squares(y, YEARS, other)
    assert_interval(found["y_slope"], fit[1], covariance[1, 1] ** 0.5, df)
    assert_interval(found["y_per_z"], fit[2], covariance[2, 2] ** 0.5, df)
    case = np.array([1, 3, 3])
    assert_interval(found["y"], fit @ case, (case @ covariance @ case + variance) ** 0.5, df)


@pytest.mark.parametrize(("shape", "part", "scale"), [("exponential", "y_growth", float), ("power", "y_power", np.log)])
def test_growth_and_power_laws_are_least_squares_on_logarithms(shape, part, scale):
    x = YEARS - 1290
    logs, along = 2 + 0.01 * x + 0.3 * NOISE, np.array([scale(each) for each in x])
    draft = drafted(with_table(x=x, y=np.exp(logs)), "x", shape=shape, case="50")
    found, (fit, covariance, variance, df) = summaries(draft.document), least_squares(logs, along)
    assert draft.noise == "factor"
    assert_interval(found[part], fit[1], covariance[1, 1] ** 0.5, df)
    case = np.array([1, scale(50)])
    assert_interval(found["y"], fit @ case, (case @ covariance @ case + variance) ** 0.5, df, np.exp)


def test_a_clear_jump_lies_anywhere_between_the_rows_beside_it():
    document = with_table(date=[f"{year} CE" for year in YEARS], y=np.where(YEARS < 1349, 10, 30) + NOISE)
    found = summaries(drafted(document, "date", shape="step", noise="amount").document)["y_change"]
    assert (found.mean, found.low) == pytest.approx((1349, 1348.05), abs=4 * max(found.mean_error, found.low_error))


def test_a_turn_is_found():
    y = np.minimum(YEARS - 1330, 0) * 0.5 - np.maximum(YEARS - 1330, 0) * 0.2 + NOISE
    found = summaries(drafted(with_table(x=YEARS, y=y), "x", shape="bend").document)
    for name, truth in (("y_change", 1330), ("y_before", 0.5), ("y_after", -0.2)):
        assert found[name].mean == pytest.approx(truth, abs=3 * found[name].sd)
    assert found["y_change"].sd < 2


def test_loose_dates_leave_the_slope_unbiased():
    dates = [f"{year // 20 * 20}-{year // 20 * 20 + 19} CE" for year in YEARS[:40]]
    found = summaries(drafted(with_table(date=dates, y=0.1 * YEARS[:40] + NOISE[:40]), "date").document)["y_slope"]
    assert found.mean == pytest.approx(0.1, abs=3 * found.sd)
    assert found.sd < 0.02


def test_cells_may_hold_beliefs():
    y = 0.1 * YEARS[:12] + 0.3 * NOISE[:12]
    found = summaries(drafted(with_table(x=YEARS[:12], y=[f"normal({each:.2f}, 0.5)" for each in y]), "x").document)
    assert found["y_slope"].mean == pytest.approx(
        np.polyfit(YEARS[:12], y, 1)[0], abs=4 * found["y_slope"].mean_error + 2e-4
    )
    assert found["y_slope"].sd > 0.5 / YEARS[:12].std() / 12**0.5


def test_counts_grow_at_their_rate():
    counts = np.random.Generator(np.random.PCG64(1)).poisson(np.exp(0.04 * (YEARS - 1310)))
    draft = drafted(with_table(x=YEARS, y=counts), "x", shape="exponential")
    found = summaries(draft.document)
    assert draft.noise == "count"
    assert found["y_growth"].mean == pytest.approx(0.04, abs=3 * found["y_growth"].sd)
    assert found["y"].discrete


def test_a_column_gives_its_average_and_a_new_case():
    y = 165 + 6 * NOISE
    found = summaries(drafted(with_table(y=y), noise="amount").document)
    assert_interval(found["y_average"], y.mean(), stats.sem(y), COUNT - 1)
    assert_interval(found["y"], y.mean(), y.std(ddof=1) * (1 + 1 / COUNT) ** 0.5, COUNT - 1)


def test_households_are_never_empty():
    sizes = 1 + np.random.Generator(np.random.PCG64(2)).poisson(3, 60)
    found = summaries(drafted(with_table(y=sizes)).document)
    assert found["y"].least == 1
    assert found["y_average"].mean == pytest.approx(sizes.mean(), abs=stats.sem(sizes) / 2)
    assert found["y"].mean == pytest.approx(found["y_average"].mean, abs=4 * found["y"].mean_error)


def test_yes_and_no_follow_the_rule_of_succession():
    found = summaries(drafted(with_table(y=[1] * 3 + [0] * 9)).document)["y_share"]
    assert found.mean == pytest.approx(4 / 14, abs=4 * found.mean_error)


def test_rows_with_gaps_or_outside_the_condition_do_not_count():
    document = with_table(x=[1, 1, 1, 1, 2, ""], y=[1, 0, 0, "", 1, 1])
    draft = drafted(document, where="t.x == 1")
    found = summaries(draft.document)["y_share"]
    assert found.mean == pytest.approx(2 / 5, abs=4 * found.mean_error)
    assert draft.note.startswith("From 3 rows. Left out for an empty cell: 1 row.")


def test_a_prediction_along_an_axis_has_a_new_case_in_each_year():
    document = replace(with_table(x=YEARS, y=YEARS + NOISE), axes=(Axis("year", "1300", "1302"),))
    draft = drafted(document, "x", case="year")
    assert SIMULATOR.run(draft.document, ["y"]).results["y"].statistics["median"] == pytest.approx(
        [1300, 1301, 1302], abs=1
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    scales=st.tuples(*[st.floats(-6, 11)] * 2),
    start=st.sampled_from([-500, -20, 1, 1300]),
    units=st.tuples(*[st.sampled_from(["", "%", "year", "cal BP", "kg", "m", "£sd", "sesterces a year"])] * 2),
    shape=st.sampled_from(["straight", "exponential", "power", "step", "bend", None]),
    noise=st.sampled_from(["amount", "factor", "count"]),
)
def test_what_is_written_raises_no_question_at_any_scale_or_unit(scales, start, units, shape, noise):
    x, y = (np.arange(12) * 7 + (abs(start) if shape == "power" else start)), np.exp(NOISE[:12])
    x, y = x * (1 if units[0] in ("year", "cal BP") else 10 ** scales[0]), y * 10 ** scales[1]
    assume(units[1] != "%" or (y.max() < 5 and noise != "count"))
    y = np.ceil(y) + np.arange(12) if noise == "count" else y
    cells = [
        [f"{each * 100:.9g}%" if unit == "%" else f"{each:.9g}" for each in v]
        for v, unit in zip((x, y), units, strict=True)
    ]
    document = with_table(x=cells[0], y=cells[1])
    for at, unit in enumerate(units):
        document = edits.put(document, ("tables", 0, "columns", at, "unit"), unit)
    assume(not SIMULATOR.plan(document).problems)
    draft = drafted(document, "x", shape=shape, noise=noise) if shape else drafted(document, noise=noise)
    assert [problem.message for problem in SIMULATOR.plan(draft.document).problems] == []


def test_a_prediction_beyond_the_data_is_pointed_out():
    document = with_table(x=YEARS, y=NOISE)
    assert ["beyond the data" in drafted(document, "x", case=case).note for case in ("1350", "1400")] == [False, True]


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"x": [1, 2, 3], "y": [1, 2, 4]}, {}, "at least 4 rows"),
        ({"x": [1, 1, 1, 1], "y": [1, 2, 4, 3]}, {}, "t.x is the same in every row"),
        ({"x": [1, 2, 3, 4], "y": [0, 0, 0, 0]}, {"noise": "count"}, "t.y is the same in every row"),
        ({"x": [1, 2, 3, 4], "y": [1, 0, 4, 3]}, {"noise": "factor"}, "t.y is 0 in row 2"),
        ({"x": [1, 2, 3, 4], "y": [1, 2, 4.5, 3]}, {"noise": "count"}, "t.y is 4.5 in row 3"),
        ({"x": [0, 2, 3, 4], "y": [1, 2, 4, 3]}, {"shape": "power"}, "t.x is 0 in row 1"),
        ({"x": [1, 2, 3, 4], "y": [1, 2, 4, 3]}, {"where": "1 > 0"}, "does not pick rows"),
        ({"x": [1, 2, 3, 4, 5], "z": [2, 4, 6, 8, 10], "y": [1, 2, 4, 3, 5]}, {}, "cannot be told apart"),
    ],
)
def test_data_that_cannot_be_fitted(columns, options, words):
    with pytest.raises(UserError, match=words):
        drafted(with_table(**columns), *(name for name in columns if name != "y"), **options)
