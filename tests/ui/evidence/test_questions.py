import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.examples import examples
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.ui.evidence.chart_sliders import LiveChart
from histprob_desktop.ui.evidence.merge_dialog import MergeDialog
from histprob_desktop.ui.quick_fixes import quick_fixes
from histprob_desktop.ui.widgets.problem_box import ProblemBox
from tests.evidence_models import asking, row


def cells(table):
    return [list(row) for row in table.rows]


@pytest.fixture
def page(panel, workspace, settle):
    rows = row("Seal", "pert(0.6, 0.8, 0.9)", "0.2"), row("Livy", "2", "1"), row("Plutarch", "3", "1")
    workspace.reset(asking(["1", "1"], *rows))
    settle()
    return panel.show_page("Questions")


def test_weigh_six_pieces_and_find_the_bias_that_overturns_the_verdict(panel, workspace, settle, click, type_keys):
    page = panel.show_page("Questions")
    click(page.empty.buttons[0])
    type_keys("Is it genuine?")
    page.hypotheses.go_to(0, 0, edit=True)
    type_keys("genuine\t\t1 in 5\tforged by his son\n")
    for typed in ("a\t3:1", "b\t80%\t20%", "c\t1 in 20\t1 in 10", "d\t4/5\t2/5", "e\t0.8\t0.3", "f\t8:1"):
        click(page.add_evidence_button)
        type_keys(typed + "\n")
    settle()
    question = workspace.document.questions[0]
    assert question.label == "Is it genuine?"
    assert [(each.name, each.prior) for each in question.hypotheses] == [
        ("genuine", "1/5"),
        ("forged_by_his_son", "4/5"),
    ]
    # The odds go from 1:4 to 64:1, which a factor of 2 on each of six items undoes.
    assert cells(page.view.table)[0] == ["genuine", "20%", "98.5%", "98.5% to 98.5%", "64 to 1 on"]
    assert page.view.walk.view.chart.y.categories[1:-1] == list("abcdef")
    click(page.view.switch.buttons[1])
    settle()
    sentences = {heading: label.text() for heading, label in page.view.robustness.sentences.items()}
    assert "each of the 6 items has been overrated in favour of “genuine” by a factor of 2 " in sentences["Bias"]
    assert "below 0.39%" in sentences["Prior"]
    assert sentences["Strongest item"] == "“f” alone gives 67%: the verdict stands."
    click(page.view.robustness.bias_button)
    bias = panel.show_page("Error and bias")
    assert (bias.source.currentData(), bias.measure.currentData()) == ("question.genuine", "factor")


@pytest.mark.parametrize("probability", ["50%", "1 in 20"])
def test_a_number_beside_a_probability_is_asked_about(page, workspace, type_keys, settle, probability):
    page.evidence.go_to(1, 1, edit=True)
    type_keys(f"80\t{probability}\n")
    settle()
    (problem,) = workspace.run.problems
    assert [fix.text for fix in problem.fixes] == ["80%", "8000%"]
    quick_fixes(workspace.document, problem)[0].apply(workspace)
    settle()
    assert not workspace.run.problems


def test_an_uncertain_prior_leaves_its_rival_the_rest(page, workspace, type_keys, settle):
    workspace.reset(asking(["50%", "50%"]))
    page.hypotheses.go_to(0, 2, edit=True)
    type_keys("uniform(70%, 90%)\n")
    settle()
    assert [page.view.table.rows[at][1] for at in range(2)] == ["80%", "20%"]


def test_what_the_ranges_stand_for_is_a_choice_on_the_page(page, workspace, settle):
    workspace.reset(asking(["1", "1"], row("Seal", "uniform(0%, 100%)", "100%")))
    settle()
    assert page.view.table.rows[0][2] == "33%"
    page.uncertainty.setCurrentIndex(1)
    page.uncertainty.activated.emit(1)
    settle()
    assert page.view.table.rows[0][2] == "31%"


def test_the_interval_has_room_when_it_first_appears(page, workspace, settle):
    for likelihood in ("0.5", "pert(0.6, 0.8, 0.9)"):
        workspace.reset(asking(["1", "1"], row("Seal", likelihood, "0.2")))
        settle()
        assert page.view.table.isColumnHidden(3) == (likelihood == "0.5")
    assert page.view.table.columnWidth(3) >= page.view.table.horizontalHeader().sectionSizeHint(3)


def test_a_new_label_changes_no_draws(page, workspace, settle, type_keys):
    before = cells(page.view.table), workspace.run.results["q.a"].summary().mean
    page.evidence.go_to(0, 0, edit=True)
    type_keys("<i>R&D</i>\n")
    settle()
    assert stream_key(workspace.document.questions[0].evidence[0]) == "seal"
    assert (cells(page.view.table), workspace.run.results["q.a"].summary().mean) == before
    assert "<i>R&D</i>" in page.reasons_title.text()


def test_a_mistake_replaces_the_verdict_and_leads_back_to_its_cell(page, panel, workspace, settle, type_keys):
    page.evidence.go_to(1, 2, edit=True)
    type_keys("-1\n")
    settle()
    assert page.view.empty.isVisible()
    assert not page.view.headline.isVisible()
    assert page.evidence.model().index(1, 2).data(Qt.ItemDataRole.BackgroundRole) is not None
    panel.switch.choose(3)
    page.evidence.go_to(0)
    workspace.reveal(workspace.run.problems[0].place)
    assert page.isVisible()
    assert (page.evidence.row, page.evidence.currentIndex().column()) == (1, 2)
    workspace.undo_stack.undo()
    settle()
    assert page.view.headline.isVisible()


def test_a_stopped_verdict_stays_grey_until_the_model_is_run_again(page, workspace, settle):
    workspace.edit("Edit", asking(["1", "1"], row("x", "1", "4")))
    workspace.runner.stop()
    settle()
    assert not page.view.headline.isEnabled()
    workspace.resume()
    settle()
    assert (page.view.headline.isEnabled(), page.view.headline.text()) == (True, "“b” is the most probable: 80%")


def test_the_rationale_follows_the_cursor(page, workspace, qtbot):
    page.evidence.go_to(2, 2)
    assert page.prompt.text().startswith("If the answer is “b”, how expected")
    qtbot.keyClicks(page.reasons.rationale, "Late")
    page.hypotheses.go_to(1)
    qtbot.keyClicks(page.reasons.sources, "A charter")
    question = workspace.document.questions[0]
    assert (question.evidence[2].rationale, question.hypotheses[1].sources) == ("Late", ("A charter",))


def test_merging_rows(page, workspace, click):
    page.evidence.go_to(1)
    click(page.merge_button)
    dialog = page.findChild(MergeDialog)
    assert not dialog.merge_button.isEnabled()
    dialog.rows.item(2).setCheckState(Qt.CheckState.Checked)
    dialog.kept.setCurrentIndex(1)
    click(dialog.merge_button)
    merged = workspace.document.questions[0].evidence[1:]
    assert [(each.label, each.likelihoods["a"]) for each in merged] == [("Livy + Plutarch", "3")]
    assert page.evidence.row == 1


def test_moving_deleting_and_undoing(page, workspace, click):
    def labels():
        return [each.label for each in workspace.document.questions[0].evidence]

    up, _, _, delete = page.evidence.tools
    page.evidence.go_to(1)
    click(up)
    assert labels() == ["Livy", "Seal", "Plutarch"]
    assert not up.isEnabled()
    for _ in range(4):
        click(delete)
    assert labels() == []
    workspace.undo_stack.setIndex(0)
    assert page.evidence.model().rowCount() == 3


def test_pasting_from_a_spreadsheet_adds_rows_in_one_step(page, workspace, qtbot):
    QApplication.clipboard().setText("Coin\t60%\t1 in 4\r\nStele\t0,5\t0,25\t2\tFinds\r\n")
    page.evidence.go_to(2)
    qtbot.keyClick(page.evidence, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    coin, stele = workspace.document.questions[0].evidence[2:]
    assert (coin.label, coin.likelihoods) == ("Coin", {"a": "60%", "b": "1/4"})
    assert (stele.count, stele.group, workspace.undo_stack.count()) == ("2", "Finds", 1)


def test_tab_in_the_last_cell_starts_a_new_row(page, workspace, type_keys):
    page.evidence.go_to(2, 3, edit=True)
    type_keys("2\tTexts\tCoin\n")
    plutarch, coin = workspace.document.questions[0].evidence[2:]
    assert (plutarch.count, plutarch.group, coin.label) == ("2", "Texts", "Coin")


def test_saving_takes_in_a_cell_that_is_being_typed(page, workspace, type_keys):
    page.evidence.go_to(1, 1, edit=True)
    type_keys("7")
    workspace.flush()
    assert workspace.document.questions[0].evidence[1].likelihoods["a"] == "7"


def test_a_third_hypothesis_has_no_verdict_until_it_is_judged(page, settle, click, type_keys):
    click(page.add_hypothesis_button)
    type_keys("c\t\t2\n")
    settle()
    assert page.view.empty.isVisible()
    for at in range(3):
        page.evidence.go_to(at, 3, edit=True)
        type_keys("9\n")
    settle()
    assert page.view.headline.text().startswith("“c” is the most probable")


def test_choosing_a_hypothesis_redraws_the_walk_and_aims_the_other_tabs(page, window, workspace, settle, click):
    page.view.table.selectRow(1)
    settle()
    assert "“b”" in page.view.walk.view.chart.x.label
    click(page.view.matters_button)
    assert (workspace.target, window.right.currentWidget()) == ("q.b", window.pages["What matters"])


def test_several_questions_and_none(page, workspace, settle, click, retype, qtbot):
    click(page.new_button)
    retype(page.name, "coin")
    qtbot.keyClick(page.name, Qt.Key.Key_Return)
    settle()
    assert [each.name for each in workspace.document.questions] == ["q", "coin"]
    assert page.view.headline.text() == "No hypothesis is ahead"
    click(page.delete_button)
    settle()
    assert page.view.headline.text().startswith("“a”")
    workspace.reset(replace(Document(), title="Another"))
    settle()
    assert page.empty.isVisible()
    assert page.view.empty.isVisible()


def test_deleting_a_question_while_typing_leaves_the_next_alone(page, workspace, click, type_keys):
    first = workspace.document.questions[0]
    second = replace(first, name="second", id="second")
    workspace.reset(replace(workspace.document, questions=(first, second)))
    page.hypotheses.go_to(0, 1, edit=True)
    type_keys("half typed")
    click(page.delete_button)
    workspace.flush()
    assert workspace.document.questions == (second,)


def test_an_open_cell_follows_an_undo(page, workspace, type_keys):
    before = workspace.document
    page.evidence.go_to(0, 0, edit=True)
    type_keys("Ring\n")
    page.evidence.go_to(0, 0, edit=True)
    workspace.undo_stack.undo()
    workspace.flush()
    assert workspace.document == before


def test_a_likelihood_in_words_is_queried_unless_a_variable_has_that_name(page, workspace, type_keys):
    page.evidence.go_to(1, 1, edit=True)
    type_keys("Likely\n")
    assert page.hint.text().startswith("“Likely” means different things")
    workspace.edit("Add", replace(workspace.document, variables=(Variable("likely", "70%"),)))
    assert page.hint.text().startswith("Type 60%")


def test_rows_are_pasted_into_an_empty_sheet(panel, workspace, click, press):
    page = panel.show_page("Questions")
    click(page.empty.buttons[0])
    QApplication.clipboard().setText("Seal\t80%\t30%\nHand\t1 in 4\t1 in 2\n")
    page.evidence.setFocus()
    press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    pasted = [(each.label, *each.likelihoods.values()) for each in workspace.document.questions[0].evidence]
    assert pasted == [("Seal", "80%", "30%"), ("Hand", "1/4", "1/2")]


def test_a_small_window_still_shows_the_rows_and_whole_buttons(page, panel, window, settle):
    window.resize(960, 510)
    settle()
    for sheet, rows in ((page.hypotheses, 2), (page.evidence, 3)):
        assert sheet.viewport().height() >= rows * sheet.rowHeight(0)
    for made in (*panel.switch.buttons, *page.view.switch.buttons):
        assert made.width() >= made.sizeHint().width()
        assert made.parentWidget().rect().contains(made.geometry())


def test_a_small_window_shows_the_remedies_without_scrolling(page, window, workspace, settle, qtbot):
    window.resize(960, 510)
    workspace.reset(asking(["1", "1"], row("Seal", "80%", "20-40%")))
    settle()
    qtbot.waitUntil(lambda: len(window.problems.box.buttons()) >= 2)
    for offer in window.problems.box.buttons()[:2]:
        qtbot.waitUntil(lambda offer=offer: offer.visibleRegion().boundingRect() == offer.rect())


@pytest.mark.parametrize(("example", "words"), [("bishop", "72 witnesses"), ("error-and-bias", "After 50 items")])
def test_a_what_if_example_opens_on_its_chart(window, workspace, settle, example, words):
    window.files.open_example(next(each for each in examples() if each.path.stem == example))
    settle()
    chart = next(each for each in window.findChildren(LiveChart) if each.isVisible())
    assert words in chart.sentence.text()
    assert workspace.run.results[workspace.selected].axes


def test_a_range_asks_how_sure_its_limits_are(page, workspace, settle, type_keys, qtbot):
    workspace.reset(asking(["1", "1"], row("Seal", "50%", "50%")))
    narrow = page.evidence.columnWidth(1)
    page.evidence.go_to(0, 1, edit=True)
    type_keys("40-70%\n")

    def offers():
        return [each for box in page.window().findChildren(ProblemBox) for each in box.buttons()]

    qtbot.waitUntil(lambda: bool(offers()))
    next(each for each in offers() if each.text().startswith("Probably")).click()
    settle()
    assert list(workspace.document.questions[0].evidence[0].likelihoods.values()) == ["beta(p5=40%, p95=70%)", "50%"]
    assert not workspace.run.problems
    assert page.evidence.columnWidth(1) > narrow


def test_a_half_typed_cell_survives_a_change_to_the_hypotheses(page, workspace, type_keys):
    page.hypotheses.go_to(0)
    page.evidence.go_to(1, 2, edit=True)
    type_keys("35%")
    page.hypotheses.tools[2].click()
    assert "35%" in workspace.document.questions[0].evidence[1].likelihoods.values()
    assert len(workspace.document.questions[0].hypotheses) == 3
