import pytest
from msgspec.structs import replace

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.document.period_edits import conventions_of, with_periods
from histprob_desktop.language.date_parser import lacks_era, read_date, unread_spellings
from histprob_desktop.problems import UserError

PERIODS = {
    "Roman": "1-300 CE",
    "Late Roman": "250-400 CE",
    "Imperial": "Roman",
    "Julio-Claudian": "27 BC - AD 68",
    "Flavian": "AD 69-96",
    "Phase 2b": "AD 40-60",
    "after 212 AD": "AD 212-400",
    "AD": "",
    "Loop": "Circle",
    "Circle": "Loop",
    "Broken": "some day",
}
DATING = Dating(tuple(Period(name, dates) for name, dates in PERIODS.items()))
CONVENTIONS = conventions_of(DATING)
SPANS = {
    (-30, -30): ["-31", "−31", "31 BC", "31 B.C.E.", "-31.0", "BC 31"],
    (0, 0): ["0", "1 BCE", "-1"],
    (117, 138): ["AD 117 - 138", "AD 117-38", "117–138 CE", "117-138? AD", "from 117 to 138", "117--138"],
    (150, 151): ["150/151 AD", "AD 150/1", "150 or 151 AD"],
    (97, 99): ["97/98-98/99 AD"],
    (-339, -338): ["340/39 BC"],
    (-322, -29): ["323-30 BC"],
    (-99, -49): ["100-50 BCE", "between 100 and 50 BC", "-100--50", "-100 to -50"],
    (-30, 14): ["31 BC - AD 14", "31 BC-14 AD", "-31 - 14"],
    (101, 200): ["2nd c. AD", "second-century", "C2", "C2nd AD (?)", "II c. AD", "2. Jh. n. Chr.", "2ⁿᵈ cent. CE"],
    (-99, 0): ["1st century BC"],
    (-99, 100): ["C1st BC - 1st AD", "1st c. BC/1st c. AD"],
    (301, 500): ["C4th-5th AD", "C4-5", "4-5th c. AD", "4th or 5th century AD", "IV/V c. AD"],
    (-549, -525): ["3rd quarter of the 6th c. BC"],
    (-374, -325): ["2nd-3rd quarter of the 4th c. BC"],
    (151, 200): ["second half of the 2nd century CE", "last half of C2"],
    (101, 250): ["2nd - 1st half of 3rd c. AD"],
    (134, 167): ["mid-2nd c. AD", "middle of the 2nd century AD"],
    (134, 200): ["mid - end of 2nd c. AD", "mid-late C2"],
    (-232, -167): ["late 3rd - early 2nd c. BC"],
    (-999, 0): ["1st millennium BC"],
    (-48, -39): ["40s BC"],
    (190, 210): ["ca. 200 AD", "c.200", "AD c. 200"],
    (90, 160): ["c. 100-150"],
    (100, 160): ["100 - c. 150"],
    (1850, 1850): ["1850-03-12", "12 March 1850", "12/3/1850"],
    (1914, 1918): ["1914-18"],
    (1, 300): ["Roman", "ROMAN period?", "Imperial"],
    (1, 99): ["early Roman"],
    (1, 201): ["Early/Middle Roman"],
    (250, 400): ["Late Roman p."],
    (-26, 96): ["Julio-Claudian - Flavian", "Julio-Claudian or Flavian"],
    (40, 96): ["Phase 2b/Flavian"],
    (212, 400): ["After  212 AD"],
    (200, 150): ["200-150"],
    (-179, -191): ["180-192 BC"],
    (100, 50): ["AD 100 - AD 50"],
    None: ["", " ", "---", "?", "n.d.", "Unknown", "AD"],
}


@pytest.mark.parametrize(("text", "span"), [(text, span) for span, texts in SPANS.items() for text in texts])
def test_spellings(text, span):
    assert read_date(text, CONVENTIONS) == span


@pytest.mark.parametrize(
    "text",
    [
        *["after 100 AD", "2 BC or later", "100-", "145 or 204 AD", "117-138 AD (AD 123?)", "Iron Age", "Phase 2"],
        *["100-50", "-300-275", "31 BC - 14", "-31 BC", "125¹", "150.5", "1.500", "43831", "1800s", "2nd", "2500 BP"],
        *["1st - 2nd half of the 2nd c. AD", "14 - 2nd c. AD", "3rd half of C2", "1-2-3", "Loop", "Broken", "9" * 999],
    ],
)
def test_doubt_is_never_guessed(text):
    with pytest.raises(UserError, match="cannot be read"):
        read_date(text, CONVENTIONS)


def test_the_words_mean_what_the_project_says():
    conventions = conventions_of(Dating(early=(0, 0.25), circa=3))
    assert read_date("early 2nd c. BC", conventions) == (-199, -175)
    assert read_date("ca. 50", conventions) == (47, 53)


def test_unread_spellings_are_grouped_and_settled_once():
    cells = ["Iron Age", "after 9", "AD 14", "After  9", ""]
    assert [(group.spelling, group.rows) for group in unread_spellings(cells, CONVENTIONS)] == [
        ("after 9", (1, 3)),
        ("Iron Age", (0,)),
    ]
    settled = with_periods(with_periods(DATING, {"after 9": "9", "Iron Age": ""}), {"AFTER 9": "9-50"})
    assert len(settled.periods) == len(DATING.periods) + 2
    assert [read_date(cell, conventions_of(settled)) for cell in cells] == [None, (9, 50), (14, 14), (9, 50), None]


def test_lacks_era():
    assert [lacks_era(text) for text in ("5th c.", "5 c.", "C5", "5th c. BC", "c. 150")] == [True] * 3 + [False] * 2


LIMITED = conventions_of(replace(DATING, periods=DATING.periods[:1], within="300 BC - AD 700"))


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("After 212 AD", (212, 700)),
        ("before 171 BC", (-299, -170)),
        ("A.D.", (1, 700)),
        ("BCE", (-299, 0)),
        ("C3/4 AD (or later)", (201, 700)),
        ("3rd c. AD or before", (-299, 300)),
        ("Roman or later", (1, 700)),
        ("AD 900", (900, 900)),
    ],
)
def test_an_open_date_runs_to_the_projects_limit(text, years):
    assert read_date(text, LIMITED) == years


@pytest.mark.parametrize(
    "text", ["after 70-79 AD", "after Roman", "after 800 AD", "after ?", "after", "1st c. BC (before 30)", "100-"]
)
def test_limits_do_not_settle_what_is_unclear(text):
    with pytest.raises(UserError):
        read_date(text, LIMITED)


def test_a_date_may_bring_its_own_limits():
    assert read_date("3rd c. AD (after 211 AD)", CONVENTIONS) == (211, 300)
    with pytest.raises(UserError, match="cannot be read"):
        read_date("after 9", conventions_of(Dating(within="after 5")))
