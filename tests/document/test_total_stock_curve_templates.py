import numpy as np
import pytest

from histprob_desktop.document import period_axis_fitting, tally_and_inequality_templates, total_stock_curve_templates
from histprob_desktop.document.model import Axis, Column, Dating, Document, Settings, Table
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext

DECADES = Axis("year", "10 BCE", "25 CE", "10")
DOCUMENT = Document(axes=(DECADES, Axis("age", "0", "3")), settings=Settings(draws=4000))
FINDS = Table(
    "t",
    columns=(Column("start"), Column("end"), Column("n")),
    rows=(("-50", "-1", "2"), ("1", "100", "4"), ("lost", "lost", "1"), ("", "", "1")),
)


def figures(started, figure="mean"):
    run = Simulator().run(started.document, [started.name])
    assert started.name in run.results, run.problems
    return run.results[started.name].statistics[figure]


def test_a_stock_grows_by_the_year_whatever_the_step():
    grown = total_stock_curve_templates.add_stock(DOCUMENT, DECADES, "my stock", "", "100", "1%", "", afresh=True)
    assert figures(grown) == pytest.approx(100 * 1.01 ** np.array([0, 10, 20, 30]))
    assert grown.name == "my_stock"
    assert [each.label for each in grown.document.variables[-3:]] == ["my stock: start", "my stock: growth", "my stock"]
    fed = total_stock_curve_templates.add_stock(DOCUMENT, DECADES, "year", "", "100", "", "2", afresh=False)
    assert fed.name == "year_2" and figures(fed) == pytest.approx([100, 120, 140, 160])


@pytest.mark.parametrize(("afresh", "spread"), [(False, 30), (True, 10 * 3**0.5)])
def test_fresh_draws_partly_cancel(afresh, spread):
    stock = total_stock_curve_templates.add_stock(DOCUMENT, DECADES, "s", "", "0", "", "normal(0, 1)", afresh=afresh)
    assert figures(stock, "sd")[-1] == pytest.approx(spread, rel=4 / (2 * 4000) ** 0.5)


def test_a_curve_passes_through_its_points():
    curve = total_stock_curve_templates.add_curve(
        DOCUMENT, DECADES, "c", "", [("10 BCE", "1"), ("11 CE", "4")], "exponential"
    )
    assert figures(curve) == pytest.approx([1, 2, 4, 4])


def test_a_survey_counts_each_row_once_for_a_spelling():
    survey = period_axis_fitting.survey_dates([(FINDS, 0), (FINDS, 1)], Dating(), TaskContext())
    assert [(group.text, group.rows) for group in survey.unread] == [("lost", {"t": {2}})]
    assert (survey.read, survey.undated, survey.years) == (4, 2, (-49, 100))


def test_a_stray_date_does_not_stretch_the_first_chart():
    rows = (*((str(100 + n),) for n in range(200)), ("-3000",))
    survey = period_axis_fitting.survey_dates(
        [(Table("t", columns=(Column("d", "date"),), rows=rows), 0)], Dating(), TaskContext()
    )
    assert survey.years[0] < 100 <= survey.bulk[0] and survey.bulk[1] == survey.years[1] == 299


@pytest.mark.parametrize(("years", "whole"), [((-49, 100), (-49, 100)), ((-50, 101), (-99, 150)), ((0, 1), (-49, 50))])
def test_periods_break_between_the_eras(years, whole):
    assert period_axis_fitting.whole_periods(years, 50) == whole


def test_a_tally_types_its_columns_and_reuses_an_axis():
    counting = tally_and_inequality_templates.TallySpec(
        name="n", table=0, start=0, end=1, count=2, where="t.n > 1", periods=Axis("period", "50 BCE", "100 CE", "50")
    )
    started = tally_and_inequality_templates.add_tally(Document(tables=(FINDS,)), counting)
    assert figures(started, "point") == pytest.approx([2, 2, 2])
    assert len(tally_and_inequality_templates.add_tally(started.document, counting).document.axes) == 1
