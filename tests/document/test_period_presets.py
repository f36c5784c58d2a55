import pytest

from histprob_desktop.document.model import Column, Dating, Document, Period, Table
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.document.period_presets import adopted, period_lists, periods_in_use
from histprob_desktop.language.date_parser import read_date

READY = [period for each in period_lists() for period in each.periods]
DATING = adopted(Dating(), READY)


def test_every_name_reads_as_its_dates_alone_and_within_a_date():
    conventions = conventions_of(DATING)
    assert len(DATING.periods) == len(READY)
    for period in READY:
        years = read_date(period.dates, conventions)
        assert years[0] <= years[1]
        for name in (period.name, *period.aliases):
            assert read_date(name, conventions) == read_date(f"reign of {name}", conventions) == years, name


@pytest.mark.parametrize(
    ("text", "years"),
    [
        # The Occasional Conformity Act of 1711 is 10 Anne, and Hadrian's year 15 in Alexandria is 130/131.
        ("10 Anne", (1711, 1712)),
        ("year 15 of Hadrian", (130, 131)),
        ("1 Hadrian", (117, 117)),
        ("12 Car. 2", (1660, 1661)),
        ("25 Eliz. 2", (1976, 1977)),
        ("25 Eliz.", (1582, 1583)),
        ("claudisch-neronisch", (41, 68)),
        ("Flavian - Trajanic", (69, 117)),
        ("12 August 1850", (1850, 1850)),
    ],
)
def test_regnal_years_and_dynasties(text, years):
    assert read_date(text, conventions_of(DATING)) == years


def test_the_users_own_periods_stay_and_only_used_ones_are_reported():
    dating = adopted(Dating((Period("Hadrianic", "AD 120-140"),)), READY)
    assert read_date("Hadrianic", conventions_of(dating)) == (120, 140)
    table = Table("t", columns=(Column("d", "date"),), rows=(("late Flavian",),))
    used = periods_in_use(Document(tables=(table,), dating=dating))
    assert [period.name for period in used] == ["Hadrianic", "Vespasian", "Domitian", "Flavian"]
