"""Qt's own implementation of the bidirectional algorithm says where each word lands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QTextLayout

from histprob_desktop.language.bidi_text_isolation import EMBED, MARK, POP, directional_runs, isolated, left_to_right

DIRHAM, DINAR, SHEKEL = "درهم", "دينار", "שקל כסף"


def in_order(sentence, *words):
    layout = QTextLayout(sentence)
    layout.beginLayout()
    line = layout.createLine()
    line.setLineWidth(1e5)
    layout.endLayout()
    places = [line.cursorToX(sentence.index(word) + 1)[0] for word in words]
    return places == sorted(places)


@pytest.mark.parametrize("unit", [DIRHAM, SHEKEL])
def test_a_unit_does_not_scramble_its_sentence(qapp, unit):
    sentence, words = f"mean 3.3 {unit}; 95% credible interval", ("3.3", unit, "95", "credible")
    assert not in_order(sentence, *words)
    assert in_order(left_to_right(sentence), *words)


def test_a_label_at_the_start_does_not_turn_the_sentence_round(qapp):
    assert in_order(left_to_right(f"{DINAR}: 12 to 15 coins"), DINAR, "12", "15", "coins")


def test_isolated_neighbours_keep_their_order(qapp):
    assert in_order(left_to_right(f"from 30 {isolated(DIRHAM)}, 50 {isolated(DINAR)}"), "30", DIRHAM, "50", DINAR)


def test_a_label_keeps_its_own_direction(qapp):
    assert in_order(left_to_right(f"{isolated(f'{DIRHAM} AH {DINAR}')}: mean"), DINAR, "AH", DIRHAM, "mean")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([DIRHAM, SHEKEL, "長安", "Ῥώμη", "a", " ", "12", "(", ";", "\n"])).map("".join))
def test_marks_are_all_that_is_added_and_runs_lose_nothing(text):
    for marked in (left_to_right(text), left_to_right(isolated(text))):
        runs = directional_runs(marked)
        assert marked.translate(dict.fromkeys(map(ord, MARK + EMBED + POP))) == text
        assert "".join(part for part, _ in runs).replace(MARK, "") == text
        assert all(right for part, right in runs if DIRHAM in part)
        assert not any(right for part, right in runs if "a" in part)
