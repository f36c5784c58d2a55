"""Whatever is typed gives a result or a `UserError`, never another exception."""

# The pieces are far easier to read as words than as lists.
# ruff: noqa: SIM905

import random

from histprob_desktop.language.date_conventions import DateConventions, NamedPeriod
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.language.parser import parse, read_number
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.language.syntax_tree import walk
from histprob_desktop.language.tokens import call_at, is_name, name_from, rename, tokens
from histprob_desktop.problems import UserError

ROUNDS = 4000
ODD = [*"\0\n\t\u00a0\u200b\u0301\ud800İßſKﬁ²½٣😀'’?_", "9" * 330, "0" * 9]
FORMULA_PIECES = [
    *"0 1 39 500 000 1.5 1e308 1e-400 5k 2M 10% BC AD x t.c and or not to of if( log( pert( normal( bins( f(".split(),
    *["p5=", "min=", "sd=", '"a"', ", ", *'()[],:=.+-*/^<>%#;"“±–−×'],
]
FORMULAS = ["pert(40, 65, 100M)", "if(x > 1,500, a[31 BC], -2^t.c)", "either(70%: normal(65M, 1%), 30%: 2)", "AD 17-38"]
DATE_PIECES = [
    *"0 1 2 38 117 340 9999 1st 2nd 3rd 0th 120s II x c. C ca. century millennium half quarter third last".split(),
    *"early mid late end of AD BC or to - - / ( ) . , Roman period after March".split(),
]
DATES = ["2nd - 3rd quarter of the 4th c. BC", "ca. 97/98-98/99 AD", "Early/Late Roman or C4-5", "-300 - -275"]


def scrambled(chance, pieces, samples):
    """Either a few pieces in a row, or a sound sample with some of it replaced."""
    noise = [chance.choice(ODD if chance.random() < 0.05 else pieces) for _ in range(chance.randint(1, 7))]
    if chance.random() < 0.5:
        return "".join(piece + chance.choice(["", " "]) for piece in noise)
    text = chance.choice(samples)
    for piece in noise[: chance.randint(1, 2)]:
        start = chance.randint(0, len(text))
        text = text[:start] + piece + text[start + chance.randint(0, 4) :]
    return text


def test_formulas():
    chance = random.Random(1)
    read = 0
    for _ in range(ROUNDS):
        text = scrambled(chance, FORMULA_PIECES, FORMULAS)
        try:
            spans = [node.span for node in walk(parse(text))]
            read += 1
        except UserError as mistake:
            spans = [span for span in (mistake.span, *(fix.span for fix in mistake.fixes)) if span]
        assert all(0 <= start <= end <= len(text) for start, end in spans), text
        assert all(text[token.start : token.end] == token.text for token in tokens(text))
        assert rename(text, "absent", "other") == text
        assert not text.strip() or is_name(name_from(text)), text
        call_at(text, len(text) // 2), read_number(text), read_range(text)
    assert ROUNDS / 50 < read < ROUNDS


def test_dates():
    chance = random.Random(1)
    conventions = DateConventions((NamedPeriod("Roman", "31 BC - AD 395", year_one="31 BC"),))
    read = 0
    for _ in range(ROUNDS):
        text = scrambled(chance, DATE_PIECES, DATES)
        try:
            years = read_date(text, conventions)
        except UserError:
            continue
        read += 1
        assert years is None or all(isinstance(year, int) and year < 3100 for year in years), text
    assert ROUNDS / 50 < read < ROUNDS
