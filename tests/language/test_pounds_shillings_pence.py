import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.number_formatting import interval_text, literal, number_text
from histprob_desktop.language.odds_parser import read_weights
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.unit_algebra import read_unit
from histprob_desktop.language.units_of_measure import measures
from histprob_desktop.problems import UserError

PENCE = {
    800: ["£3 6s 8d", "£3 6s. 8d.", "£3/6/8", "£3.6.8", "£3-6-8", "3l. 6s. 8d.", "3 li. 6 s. 8 d.", "66s8d"],
    80.5: ["6s 8½d", "6s 8 1/2d", "6s. 8d. ob."],
    726: ["£3 6d", "£3/-/6"],
    288_012: ["£1,200 1s"],
    1_200_000: ["£5k"],
    0.75: ["¾d", "0d ob. q."],
}


@pytest.mark.parametrize(("pence", "typed"), [(pence, each) for pence, all_ in PENCE.items() for each in all_])
def test_sums_are_pounds_alone_and_in_formulas(pence, typed):
    assert read_number(typed) == pytest.approx(pence / 240)
    assert parse_checked(f"max(2 * {typed}, x)").arguments[0].value.operands[1].value == pytest.approx(pence / 240)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[("iij li. vj s. viij d.", 10 / 3), ("xijd.", 0.05), ("xl s.", 2), ("£3, 6s., 8d.", 10 / 3), ("-5s", -0.25)],
        *[("3 1/2", 3.5), ("3½", 3.5), ("¾", 0.75), ("12 1/2%", 0.125), ("2 1/2 million", 2.5e6)],
        *[(typed, None) for typed in ("1850s", "3l", "id.", "x d", "mid.", "5 days", "3 5/2", "12 3/4/1850")],
    ],
)
def test_a_whole_field(typed, value):
    assert read_number(typed) == pytest.approx(value)


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("6-8d", "uniform(6d, 8d)"),
        ("uniform(1, 30s)", "uniform(1s, 30s)"),
        ("uniform(6s, 8)", "uniform(6s, £8)"),
        ("normal(10s, 2)", "normal(10s, 2s)"),
        ("£3/6", "£3 6s"),
        ("3-1/2", "3 1/2"),
        ("uniform(5 dB, 10 dB)", "(uniform(5, 10)) dB"),
        ("1 + 3 dB", "(1 + 3) dB"),
        ("(1) + (3) dB", "((1) + (3)) dB"),
    ],
)
def test_doubtful_typing_is_asked_about(typed, reading):
    with pytest.raises(UserError) as caught:
        parse_checked(typed)
    assert reading in [fix.apply(typed) for fix in caught.value.fixes]
    parse_checked(reading)


@settings(derandomize=True, max_examples=200)
@given(st.integers(-(10**8), 10**8))
def test_any_number_of_farthings_is_written_and_read_back(farthings):
    for text in (literal(farthings / 960, "£sd"), number_text(farthings / 960, "£sd")):
        assert read_number(text) == pytest.approx(farthings / 960, rel=1e-9)


def test_a_result_has_the_coins_that_its_spread_deserves():
    shown = [number_text(33.337, "£sd", spread=spread) for spread in (0.5, 3, 30)]
    assert shown == ["£33 6s 9d", "£33 7s", "£33"]
    assert interval_text(1.2e6, 3.4e6, "£sd") == "£1.2 to £3.4 million"


def test_decibels_speak_of_the_whole_row():
    assert read_weights("-3 dB", 1, 3) == {0: "1", 1: "-3 dB", 2: "1"}


def test_every_measure_is_read_under_each_name_and_has_a_size():
    for measure in measures():
        assert measure.factor > 0
        for name in measure.names:
            ((term, power),) = read_unit(f"per {name}").powers
            assert measure in term.meanings and power == -1


def test_a_mixed_fraction_is_one_number_and_a_plain_one_is_a_division():
    assert parse_checked("x / 3 1/2") == parse_checked("x / 3.5")
    assert parse_checked("x * 31/2") == parse_checked("x * 31 / 2")


def test_every_spelling_in_a_formula_agrees_with_the_same_alone():
    for typed in ("£378 ¼d", "£2.5k", "£1.5 million", "£3.50", "3£ 2s", "£3. 6s."):
        assert parse_checked(f"1 * {typed}").operands[1].value == read_number(typed)
    assert [read_number(each) for each in ("£2.5k", "£1.5 million", "£3.50", "£3. 6s.")] == [2500, 1.5e6, 3.5, 3.3]
