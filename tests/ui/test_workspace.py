import pytest

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Settings, Variable

MODEL = Document(
    variables=(Variable("a", "uniform(0, 2)"), Variable("b", "uniform(2, 4)"), Variable("c", "a + b", output=True))
)
FORMULA = ("variables", 0, "formula")


@pytest.fixture(autouse=True)
def _opened(workspace, settle):
    workspace.reset(MODEL)
    settle()


def put(workspace, place, value, merge=None):
    workspace.edit("Edit", edits.put(workspace.document, place, value), merge)


def test_a_project_opens_on_its_output_with_every_figure(workspace):
    assert workspace.selected == workspace.target == "c"
    assert workspace.run.complete and not workspace.stale
    means = {name: result.summary().mean for name, result in workspace.run.results.items()}
    assert means == pytest.approx({"a": 1, "b": 3, "c": 4}, abs=0.01)


def test_edits_with_one_key_are_one_step_until_the_gesture_ends(workspace):
    for text in ("1", "12", "123"):
        put(workspace, FORMULA, text, merge="typing")
    workspace.end_merge()
    put(workspace, FORMULA, "5", merge="typing")
    workspace.undo_stack.undo()
    assert workspace.document.variables[0].formula == "123"
    workspace.undo_stack.undo()
    assert workspace.document == MODEL


def test_a_gesture_that_ends_where_it_began_leaves_no_step(workspace):
    put(workspace, FORMULA, "1", merge="typing")
    put(workspace, FORMULA, "uniform(0, 2)", merge="typing")
    assert workspace.undo_stack.count() == 0


def test_the_selection_follows_a_rename_and_its_undoing(workspace):
    workspace.select("a")
    workspace.edit("Rename", edits.rename(workspace.document, ("variables", 0), "area"))
    assert workspace.selected == workspace.target == "area"
    workspace.undo_stack.undo()
    assert workspace.selected == "a"


def test_a_target_apart_from_the_selection_lasts_as_long_as_its_name(workspace):
    workspace.select("a")
    workspace.set_target("c")
    put(workspace, FORMULA, "1")
    assert workspace.target == "c"
    workspace.edit("Delete", edits.delete(workspace.document, ("variables", 2)))
    assert workspace.target == "a"


def test_prose_starts_no_run(workspace):
    run = workspace.run
    put(workspace, ("variables", 0, "rationale"), "A guess")
    put(workspace, ("title",), "Rome")
    assert workspace.run is run and not workspace.stale and workspace.worker.idle


def test_no_old_figure_is_ever_offered_as_current(workspace, settle):
    seen = []
    workspace.run_changed.connect(lambda: workspace.stale or seen.append(workspace.run.results))
    workspace.select("a")
    for low in range(10, 60, 10):
        put(workspace, FORMULA, f"uniform({low}, {low + 2})")
    assert workspace.stale
    settle()
    assert list(seen[0]) == ["a"]
    assert [results["c"].summary().mean for results in seen if "c" in results][-1] == pytest.approx(54, abs=0.01)
    assert all(result.summary().mean > 50 for results in seen for name, result in results.items() if name != "b")


def test_untouched_figures_do_not_fall_back_to_rough_ones(workspace, settle):
    before, seen = workspace.run.results["b"].summary(), []
    workspace.run_changed.connect(lambda: seen.append(workspace.run.results.get("b")))
    put(workspace, FORMULA, "7")
    settle()
    assert {result.summary().low for result in seen if result} == {before.low}


def test_an_error_too_rare_for_the_first_scenarios_takes_their_figures_back(workspace, settle):
    rare = (Variable("x", "sqrt(uniform(-1, 50000))"), Variable("y", "x + 1"), Variable("z", "2"))
    workspace.reset(Document(settings=Settings(draws=1_000_000), variables=rare))
    settle()
    assert list(workspace.run.results) == ["z"]
    assert "x" in [problem.where for problem in workspace.run.problems]


def test_a_project_with_no_output_opens_on_its_last_result(workspace):
    formulas = {"a": "uniform(0, 1)", "total": "part + late", "part": "2 * a", "late": "uniform(1, 2)"}
    workspace.reset(Document(variables=tuple(Variable(*each) for each in formulas.items())))
    assert workspace.selected == "total"
