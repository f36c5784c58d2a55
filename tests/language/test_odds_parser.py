import pytest

from histprob_desktop.language.odds_parser import read_weights
from histprob_desktop.problems import UserError


@pytest.mark.parametrize(
    ("typed", "hypotheses", "formulas"),
    [
        ("1 in 20", 2, {1: "1/20"}),
        ("1 in 1,000", 2, {1: "1/1000"}),
        ("1 in a million", 2, {1: "1/1M"}),
        ("3 out of 4", 2, {1: "3/4"}),
        (" 3 : 1 ", 2, {0: "1", 1: "3"}),
        ("1,5:1", 2, {0: "1", 1: "1.5"}),
        ("3:1", 3, {0: "1", 1: "3", 2: "1"}),
        ("4:2:1", 3, {0: "4", 1: "2", 2: "1"}),
        ("9 to 2 against", 2, {0: "9", 1: "2"}),
        ("9:2 on", 2, {0: "2", 1: "9"}),
        ("0.2 to 0.4", 2, {1: "0.2 to 0.4"}),
        ("either(70%: 0.2, 30%: 0.5)", 2, {1: "either(70%: 0.2, 30%: 0.5)"}),
        ("", 2, {1: ""}),
    ],
)
def test_shorthand(typed, hypotheses, formulas):
    assert read_weights(typed, 1, hypotheses) == formulas


def test_a_ratio_with_the_wrong_number_of_parts():
    with pytest.raises(UserError, match="3 parts"):
        read_weights("4:2:1", 0, 2)
