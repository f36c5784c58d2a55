import numpy as np
import pytest
from msgspec.structs import replace

from histprob_desktop.analysis.chronology_limit_suggestions import survey_events
from histprob_desktop.analysis.chronology_timeline import timeline, with_outliers
from histprob_desktop.document import edits
from histprob_desktop.document.chronology_events import DatedRows, NamedEvent, NamedEvents
from histprob_desktop.document.chronology_template import ChronologySpec, EventRelation, Moment, add_chronology
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.figures.timeline import PAGE_ROWS, fit_sentence
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.chronology_models import exact_boundaries, phased, simulated_site, with_calibrated_column
from tests.engine.models import model, summary, table


def named(*entries, document=None, **spec):
    events = NamedEvents(tuple(NamedEvent(*entry) for entry in entries))
    spec = ChronologySpec(name="story", events=events, **{"limits": (1000, 1500)} | spec)
    return add_chronology(document or Document(), spec).document


def rows(columns, cells, events, **spec):
    spec = ChronologySpec(name="story", events=events, **{"limits": (1, 600)} | spec)
    return add_chronology(model({}, tables=[table("t", columns, cells)]), spec).document


def found(document, target, first=None):
    return timeline(document, target, Simulator(), TaskContext(), first)


def assert_mean(run, name, expected, *index):
    summary = run.results[name].summary(*index)
    assert summary.mean == pytest.approx(expected, abs=4.5 * summary.sd / np.sqrt(min(run.effective, 2000)))


def test_named_events_in_order_are_order_statistics():
    document = named(("a", "1200-1300 CE"), ("b", "1200-1300 CE"), ("c", "1200-1300 CE"), order="latest first", gap=10)
    run = Simulator().run(document)
    for name, mean in (("c", 1220), ("b", 1250), ("a", 1280)):
        assert_mean(run, name, mean)
    assert run.results["b"].possible.tolist() == [1210, 1290]


def test_each_kind_of_statement_sets_the_limits_that_it_says():
    a, b, c, d = (Moment("event", number) for number in range(4))
    links = (
        EventRelation(a, "at least", b, years=30),
        EventRelation(b, "at most", c, years=20),
        EventRelation(d, "between", a, b),
    )
    links += (EventRelation(c, "before", Moment("variable", "fire")),)
    before = model({"fire": "uniform(1250 CE, 1280 CE)"})
    document = named(("a", "1200-1300 CE"), ("b",), ("c",), ("d",), document=before, links=links, limits=(1190, 1310))
    limits = {event.label: event.result.possible.tolist() for event in found(document, "a").events}
    assert limits == {"a": [1200, 1250], "b": [1230, 1280], "c": [1230, 1280], "d": [1200, 1280], "fire": [1250, 1280]}


@pytest.mark.parametrize("count", [8, 30])
def test_more_dates_do_not_stretch_a_phase(count):
    """For n known years that cover r, the span s has the density (s - r) / s^n, and the mean r (n - 1) / (n - 3)."""
    years = [[f"{year:.0f} CE"] for year in np.linspace(300, 340, count)]
    document = rows(["year"], years, DatedRows(0, "years", 0), phases=("the phase",))
    assert_mean(Simulator().run(document), "duration_of_the_phase", 40 * (count - 1) / (count - 3))


@pytest.mark.parametrize("events", [DatedRows(0, "radiocarbon", 1, 2, 3), DatedRows(0, "years", 4, phase=3)])
def test_radiocarbon_dates_in_three_phases_have_the_exact_boundaries_and_a_timeline_by_phase(events):
    site = with_calibrated_column(simulated_site(18))
    document = phased(site, events=events)
    line = found(document, "timeline")
    for name, (mean, _) in exact_boundaries(document).items():
        assert_mean(line.run, name, mean)
    assert [event.label for event in line.events[::7]] == [
        *("Start of phase I", "Phase I to II", "Phase II to III", "End of phase III")
    ]
    assert [event.phase for event in line.events] == [None, *[0] * 6, None, *[1] * 6, None, *[2] * 6, None]
    first = next(event for event in line.events if event.label == "Lab-101")
    own = summary(f"radiocarbon({site.tables[0].rows[0][1]}, 25)")
    assert first.before.summary(0).sd == pytest.approx(own.sd, rel=0.02)


@pytest.mark.parametrize(("succession", "boundaries"), [("abut", 3), ("follow", 4), ("overlap", 4)])
def test_catalogue_dates_in_phases(succession, boundaries):
    cells = [["AD 100-200", "Early"], ["AD 150-250", "early "], ["AD 200-300", "Late"], ["", "Late"], ["AD 5-9", ""]]
    events = DatedRows(0, "dates", 0, phase=1)
    document = rows(["d:text", "p:text"], cells, events, phases=("Early", "Late"), succession=succession)
    line = found(document, "story", first=2000)
    assert {event.label: event.phase for event in line.events if not event.is_boundary} == {
        **{"Row 1": 0, "Row 2": 0, "Row 3": 1, "Row 4": 1, "Row 5": None}
    }
    assert sum(event.is_boundary for event in line.events) == boundaries
    ends = {event.label: event.result.possible[event.index].tolist() for event in line.events}
    assert ends["Start of Early"] == [1, 200] and ends["End of Late"] == [200, 600]
    assert ends["Row 4"][0] == (1 if succession == "overlap" else 150)


def test_rows_that_cannot_be_in_order_are_named():
    cells = [["pot", "AD 100-200"], ["coin", "AD 250-260"], ["lamp", "AD 150-400"], ["jug", "AD 100-240"]]
    document = rows(["find:text", "d:date"], cells, DatedRows(0, "dates", 1), order="earliest first")
    with pytest.raises(
        UserError, match=r"row 2 of story is no earlier than 250 CE.*row 4 of story is no later than 240 CE"
    ):
        found(document, "story")


def test_the_agreement_index_of_a_normal_date_that_is_cut_in_half():
    """Half a normal has an index of 1. Beyond one sd it is Φ(-√2) / Φ(-1), which is 0.496."""
    for year, index in (("1300 CE", 1), ("1320 CE", 0.496)):
        document = named(("a", year), ("b", "normal(1300 CE, 20)"), order="earliest first")
        line = found(document, "b")
        assert line.events[-1].agreement == pytest.approx(index, abs=0.03)
        assert ("b does not fit its place" in fit_sentence(line)) == (index < 0.6)


def test_an_outlier_has_its_exact_chance_and_frees_its_neighbour():
    """Before 1350 CE the date has 0.62% of its own dating, and 40% of that of an outlier, whose sd is 201."""
    document = named(("a", "1350 CE"), ("b", "normal(1300 CE, 20)"), order="earliest first")
    document = replace(document, settings=replace(document.settings, draws=400_000))
    line = found(document, "b")
    after = found(with_outliers(document, line, line.misfits), "b")
    wrong, sound = 0.05 * 0.4018, 0.95 * 0.00621
    assert after.events[-1].outlier == pytest.approx(wrong / (wrong + sound), abs=0.04)
    assert after.events[-1].before.summary().sd == pytest.approx(20, rel=0.02)
    assert not after.misfits and "b is probably an outlier" in fit_sentence(after)


def test_a_radiocarbon_date_in_the_wrong_phase_is_pointed_out_and_found_to_be_an_outlier():
    site = edits.put(simulated_site(18), ("tables", 0, "rows", 15, 1), "3250")
    document = phased(edits.with_draws(site, 3000))
    line = found(document, "timeline")
    assert line.misfits[0].label == "Lab-116"
    after = found(with_outliers(document, line, line.misfits[:1]), "timeline")
    assert {event.label: round(event.outlier) for event in after.events if event.outlier} == {"Lab-116": 1}


def test_the_survey_orders_the_phases_and_leaves_room_around_the_dates():
    site = simulated_site(12)
    site = edits.put(site, ("tables", 0, "rows"), site.tables[0].rows[::-1])
    survey = survey_events(site, DatedRows(0, "radiocarbon", 1, 2, 3), Simulator(), TaskContext())
    assert survey.phases == ("I", "II", "III") and survey.limits[0] < -2000 and survey.limits[1] > -600


def test_an_age_that_is_missing_leaves_its_row_to_its_phase():
    site = edits.put(simulated_site(12), ("tables", 0, "rows", 5, 1), "")
    assert survey_events(site, DatedRows(0, "radiocarbon", 1, 2, 3), Simulator(), TaskContext()).limits
    events = {event.label: event for event in found(phased(site), "timeline", first=2000).events}
    assert events["Lab-106"].before is None and events["Lab-106"].phase == 1 and events["Lab-105"].before


def test_a_long_timeline_is_drawn_whole_or_in_parts_on_one_axis():
    document = phased(simulated_site(150), phases=())

    def drawn(**options):
        return chart_for(Figure(kind="timeline", targets=("timeline",), options=options), document, simulator, control)

    simulator, control = Simulator(), TaskContext()
    parts = [drawn(part=part) for part in range(1, 5)]
    assert drawn().y.hidden and {part.x for part in parts} == {drawn().x}
    assert all(len(part.y.categories) <= PAGE_ROWS for part in parts)
    assert len({name for part in parts for name in part.y.categories}) == 150
    with pytest.raises(UserError, match="has 4"):
        drawn(part=5)


def test_a_code_for_a_missing_value_is_neither_a_date_nor_a_phase():
    columns = [{"name": "year", "missing": ["-999"]}, {"name": "phase", "type": "text", "missing": ["n/a"]}]
    document = model({}, tables=[{"name": "t", "columns": columns, "rows": [["100", "I"], ["-999", "n/a"]]}])
    events = DatedRows(0, "years", 0, phase=1).listed(document)
    assert [(event.dated, event.phase) for event in events] == [(True, "I"), (False, "")]
