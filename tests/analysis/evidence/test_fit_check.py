import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from histprob_desktop.analysis.evidence.fit_check import check_fit
from histprob_desktop.document import edits
from histprob_desktop.document.model import Observation, Variable
from histprob_desktop.figures.chart_spec import Band, Bars, Whiskers
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.learning_models import NOISE, SIMULATOR, YEARS, drafted, with_table


def checked(document):
    return check_fit(document, 0, None, SIMULATOR, TaskContext())


def test_a_row_is_as_surprising_as_its_predictive_tail():
    observation = Observation("normal(m, 1)", "t.y")
    document = replace(with_table(y=[0, 0, 4]), variables=(Variable("m", "normal(0, 1)"),), observations=(observation,))
    (surprise,) = checked(document).surprises
    predictive = stats.norm(1, 1.25**0.5)
    assert (surprise.label, surprise.observed) == ("row 3", 4)
    # From 2,000 draws, the tail is good to 4%, and each end to 0.07.
    assert surprise.tail == pytest.approx(2 * predictive.sf(4), rel=0.16)
    assert (surprise.low, surprise.high) == pytest.approx(predictive.interval(0.95), abs=0.28)


def test_a_count_includes_its_own_value_in_each_tail():
    document = replace(with_table(y=[0, 9]), observations=(Observation("poisson(4)", "t.y"),))
    tails = [each.tail for each in checked(document).surprises]
    assert tails == pytest.approx([2 * stats.poisson.cdf(0, 4), 2 * stats.poisson.sf(8, 4)])


def test_a_mixture_of_errors_can_be_checked():
    observation = Observation("either(99%: normal(m, 1), 1%: normal(m, 10))", "t.y")
    document = replace(
        with_table(y=[0, 10]), variables=(Variable("m", "normal(0, 0.001)"),), observations=(observation,)
    )
    assert [each.tail for each in checked(document).surprises] == pytest.approx([0.02 * stats.norm.sf(1)], rel=0.001)


def test_a_sound_fit_gives_no_warning_and_a_band():
    draft = drafted(with_table(x=YEARS, y=0.1 * YEARS + NOISE), "x")
    found = checked(draft.document)
    assert (found.against, found.warnings) == ("t.x", ())
    outer, inner = (each for each in chart_for(draft.figure, draft.document, SIMULATOR, TaskContext()).layers[:2])
    assert isinstance(outer, Band)
    assert (outer.low < inner.low).all() and (inner.high < outer.high).all()
    line = np.polyval(np.polyfit(YEARS, 0.1 * YEARS + NOISE, 1), inner.x)
    assert (inner.low + inner.high) / 2 == pytest.approx(line, abs=0.08)


def test_a_slip_is_listed_first():
    y = 0.1 * YEARS + NOISE
    y[7] *= 10
    found = checked(drafted(with_table(x=YEARS, y=y), "x").document)
    assert found.surprises[0].row == 7
    assert "row 8" in found.warnings[0]


def test_a_model_that_expects_negative_prices_is_pointed_out():
    assert "below 0" in checked(drafted(with_table(y=np.exp(2 * NOISE)), noise="amount").document).text


def test_a_line_through_a_curve_is_pointed_out():
    found = checked(drafted(with_table(x=YEARS, y=(YEARS - 1340) ** 2 / 100 + NOISE), "x").document)
    assert "err in the same direction" in found.text


@pytest.mark.parametrize(("against", "layer"), [(("x", "z"), Whiskers), ((), Bars)])
def test_without_one_predictor_there_is_no_band(against, layer):
    draft = drafted(with_table(x=YEARS, z=np.cos(YEARS), y=NOISE), *against)
    assert isinstance(chart_for(draft.figure, draft.document, SIMULATOR, TaskContext()).layers[0], layer)


def test_a_figure_follows_a_renamed_column_and_says_when_its_observation_is_off():
    draft = drafted(with_table(x=YEARS, y=0.1 * YEARS + NOISE), "x")
    document = edits.rename(replace(draft.document, figures=(draft.figure,)), ("tables", 0, "columns", 0), "year")
    assert chart_for(document.figures[0], document, SIMULATOR, TaskContext()).x.label == "year"
    with pytest.raises(UserError, match="switched off"):
        checked(edits.put(document, ("observations", 0, "off"), True))
