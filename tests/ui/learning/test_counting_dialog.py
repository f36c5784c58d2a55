import pytest

from histprob_desktop.document.model import Document


@pytest.fixture
def count(open_dialog, workspace, qtbot):
    def count(*typed):
        workspace.reset(Document())
        dialog = open_dialog("How many were there?")
        for field, text in zip(dialog.counts["total"], typed, strict=True):
            qtbot.keyClicks(field, text)
        return dialog

    return count


def test_two_lists_give_a_total_that_one_undo_takes_away(count, learnt, add, workspace):
    dialog = count("1,528", "685", "108")
    assert set(learnt(dialog)) == {"total", "total_unseen"}
    add(dialog)
    # Under a prior of 1/n, the mean is close to (1528 - 1)(685 - 1) / (108 - 1).
    found = workspace.run.results["total"].summary()
    assert found.mean == pytest.approx(1527 * 684 / 107, abs=4 * found.mean_error + 25)
    workspace.undo_stack.undo()
    assert workspace.document == Document()


def test_a_starting_belief_of_ones_own_is_used(count, learnt, add, workspace, qtbot):
    dialog = count("20", "10", "2")
    learnt(dialog)
    assert "depends on your starting belief" in dialog.note.text()
    dialog.priors[""].selectAll()
    qtbot.keyClicks(dialog.priors[""], "integers(28, 60)")
    add(dialog)
    assert workspace.run.results["total"].summary().greatest == 60


@pytest.mark.parametrize(("both", "words"), [("7", "only 5"), ("2.5", "whole number"), ("0", "no upper limit")])
def test_impossible_counts_cannot_be_added(count, qtbot, both, words):
    dialog = count("10", "5", both)
    qtbot.waitUntil(lambda: words in dialog.preview.message.text())
    assert not dialog.ok.isEnabled()
    dialog.reject()
