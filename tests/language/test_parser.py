from concurrent.futures import ThreadPoolExecutor

import pytest

from histprob_desktop.language.parser import MAX_DEPTH, MAX_LENGTH, parse, read_number
from histprob_desktop.language.syntax_tree import (
    Argument,
    Call,
    Chain,
    Group,
    Name,
    Number,
    Subscript,
    Text,
    Unary,
    walk,
)
from histprob_desktop.problems import UserError

NUMBERS = {
    **dict.fromkeys(["65000000", "6.5e7", "65_000_000", "65M", "65m", "65 million", "65,000,000", "65 000 000"], 65e6),
    **{"250k": 25e4, "1.2bn": 1.2e9, "1.2 Billion": 1.2e9, "22%": 0.22, "1.1 %": 0.011, ".5": 0.5, "1e-3k": 1},
    **{"14 CE": 14, "AD 14": 14, "A.D. 14": 14, "31 BCE": -30, "31 bc": -30, "1 B.C.": 0, "10,000 BCE": -9999},
    **{"3,5": 3.5, "0,125": 0.125, "1,234.5": 1234.5, "1.234,5": 1234.5, "1\u202f000": 1000, "3,5M": 3.5e6},
}


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_numbers(text, value):
    assert parse(text).value == parse(f"= {text} # a note").value == read_number(text) == value


@pytest.mark.parametrize("text", ["", "1,500", "39-42", "x", "nan", "inf", "1e999", "1 2", "1,2,3", "0 CE", "٣"])
def test_read_number_declines_all_else(text):
    assert read_number(text) is None


def test_negative_numbers():
    assert parse("−3,5") == parse("-(3.5)") == Unary("-", Number(3.5))
    assert read_number("−3,5") == -3.5


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("2^3^2", "2^(3^2)"),
        ("-2^2", "-(2^2)"),
        ("2**-1", "2^(-1)"),
        ("a + b * c", "a + (b * c)"),
        ("not a > b and c OR d", "((not (a > b)) and c) or d"),
        ("a × b ÷ c − d\u00a0≤ e", "((a * b / c) - d) <= e"),
        ("+a <> b", "a != b"),
        ("a # one\n + b", "a + b"),
        ("x[“Italy”]", 'x["Italy"]'),
    ],
)
def test_precedence_and_spellings(text, meaning):
    assert parse(text) == parse(meaning)


def test_brackets_keep_comparisons_apart():
    assert parse("a < x < b").operators == ("<", "<")
    assert parse("(a < x) < b").operators == ("<",)


def test_suffixes_and_functions_are_also_names():
    assert parse("m * k * ad * min") == Chain(("*",) * 3, tuple(map(Name, ["m", "k", "ad", "min"])))


def test_arguments_members_and_picks():
    assert parse('F(t.Größe["a""b", 1 CE], 5%: 2, Each=(y, t))') == Call(
        "f",
        (
            Argument(Subscript(Name("t", "Größe"), (Text('a"b'), Number(1, "CE")))),
            Argument(Number(2), key=Number(0.05, "%")),
            Argument(Group((Name("y"), Name("t"))), name="each"),
        ),
    )


def test_spans():
    text = "=(a + 2k) * f(p=b)"
    spans = [text[slice(*node.span)] for node in walk(parse(text))]
    assert spans == [text[1:], "a + 2k", "a", "2k", "f(p=b)", "p=b", "b"]


@pytest.mark.parametrize(
    ("text", "place", "cause", "mended"),
    [
        ("f(x[1", "[", "never closed", "f(x[1])"),
        ("1 + 2)", ")", "closes nothing", "1 + 2"),
        ("x[1)", ")", "still open", "x[1]"),
        ("1 +", "+", "stops", None),
        ("1 * / 2", "/", "missing", None),
        ("max(1, 2,)", ",", "missing", "max(1, 2)"),
        ("2x", "x", "multiply", "2 * x"),
        ("65 milion", "milion", "follow a number", "65 million"),
        ("x * 1 000", "1 000", "without spaces", "x * 1000"),
        ("x = 3", "=", "==", "x == 3"),
        ("if(x = 3, 1, 2)", "=", "==", "if(x == 3, 1, 2)"),
        ("x => 3", "=>", ">=", "x >= 3"),
        ("pert(1; 2;3)", ";", "commas", "pert(1, 2, 3)"),
        ("x['Italy']", "'Italy'", "double quotes", 'x["Italy"]'),
        ('x["Italy]', '"Italy]', "never closed", None),
        ("$5", "$", "no meaning", "5"),
        ("x + 0 CE", "0 CE", "no year 0", "x + 1 BCE"),
        ("x[-31 BC]", "-31 BC", "minus", "x[31 BCE]"),
        ("2 * 1e999", "1e999", "too large", None),
    ],
)
def test_mistakes_give_place_cause_and_remedy(text, place, cause, mended):
    with pytest.raises(UserError, match=cause) as caught:
        parse(text)
    assert text[slice(*caught.value.span)] == place
    assert next((fix.apply(text) for fix in caught.value.fixes), None) == mended


def test_a_long_sum_is_flat():
    assert len(parse(" + ".join(f"population_of_city_{n}" for n in range(5000))).operands) == 5000


@pytest.mark.parametrize(("opening", "closing"), [("abs(", ")"), ("-", ""), ("x^", ""), ("", "[1]"), ("(x + ", ")")])
def test_nesting_is_limited(opening, closing):
    deepest = parse(opening * MAX_DEPTH + "x" + closing * MAX_DEPTH)
    assert hash(deepest) == hash(parse(opening * MAX_DEPTH + " x" + closing * MAX_DEPTH))
    with pytest.raises(UserError, match="nested"):
        parse(opening * 3000 + "x" + closing * 3000)


def test_length_is_limited():
    with pytest.raises(UserError, match="limit"):
        parse("x" * (MAX_LENGTH + 1))


def test_threads_share_the_parser():
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(parse, ["+".join([f"n{n}"] * 200) for n in range(40)]))
    assert [set(tree.operands) for tree in trees] == [{Name(f"n{n}")} for n in range(40)]
