"""Spellings of dates by language and by discipline. Years are astronomical: 31 BCE is -30."""

import random
from contextlib import suppress

import pytest

from histprob_desktop.document.model import Dating, Period
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.language.date_parser import read_date
from histprob_desktop.problems import UserError

DATING = Dating(
    (
        Period("Trajan", "AD 98-117", ("Trajanic", "trajanisch")),
        Period("Hadrian", "AD 117-138", ("hadrianisch", "età adrianea")),
        Period("Henry VIII", "22 April 1509 - 28 January 1547", ("Hen. 8",), "22 April 1509"),
        Period("Charles II", "1660-1685", year_one="30 January 1649"),
        Period("Phase 2a", "AD 40-60"),
        Period("Period 3", "AD 60-80"),
        Period("Late Neolithic", "5300-4500 BC"),
    ),
    within="500 BC - AD 1900",
)
ENGLISH = """
201 300: C 3rd AD | C3 | 3rd C. | 3rd-c. AD | 3rdC | 3 cent.
-49 0: Second half C 1st BC | 1st c. BC, second half | 1st c. BC (2nd half) | latter half of the first century BC
434 500: mid to late C 5th AD | mid-late 5th c.
168 233: LC2-EC3 | L 2nd - E 3rd c. | late second or early third century | turn of the 2nd/3rd c. AD
268 300: last third of the third century | late third century | later 3rd c.
-99 100: C 1st BC - C 1st AD | 1st c. BC/AD | 1st c. BCE to 1st c. CE
101 110: first decade of the 2nd century
101 500: 2-5 c. AD | C2-5 | 2nd/3rd/4th/5th c.
-411 -408: 412/11-410/9 BC
-430 -403: 431-04 BC | 431-404 BC
-145 -30: 146-31 BC
-36 -3: 37-4 BC
175 225: AD 200 ± 25 | 200 +/- 25 AD | 200±25 years CE
1767 1799: late 1700s
1853 1856: mid-1850s
1850 1850: March 12, 1850 | 12-15 March 1850 | March-April 1850 | 1850 Mar. 12 | 1850 May-June
1850 1850: 1850 March 12-15 | spring 1850
1850 1850: 1850-03 | 03/1850 | 1850/03/12 | 12.3.1850 | 1850-03-12T00:00:00Z | 1850-03-12 00:00:00 | in 1850
1849 1850: December-January 1850 | 12 Dec. 1849 - 3 Jan. 1850 | 1849-12-12/1850-01-03 | 12.12.1849-3.1.1850
-43 -43: 15 March 44 BC | March 15, 44 BC | -0044-03-15
212 1900: post-212 | 212 onwards | 212+ | not before 212 | from 212 | >212 | TPQ 212 | after 212/3
212 222: shortly after 212
60 1900: after ca. 70 AD
100 200: after 100, before 200 | after AD 100 and before AD 200 | 100 AD to 200 AD
-9999 -9999: 10 000 BC | 10,000 BC | 10.000 v. Chr.
"""
GERMAN = """
251 300: 2. Hälfte 3. Jh. n. Chr. | 2.H.3.Jh. | zweite Hälfte des 3. Jahrhunderts | 3. Jh., 2. Hälfte
1301 1333: Anfang 14. Jh. | Anf. 14. Jhd. | frühes 14. Jahrhundert | A. 14. Jh. | 1. Drittel 14. Jh. | 1. D. 14. Jh.
1368 1400: Ende 14. Jh. | E. 14. Jh. | spätes 14. Jh.
-599 -575: 1. Viertel 6. Jh. v. Chr. | 1. V. 6. Jh. v.Chr. | erstes Viertel des 6. Jhs. v. u. Z.
-209 -189: um 200 v. Chr. | ca. 200 v. | gegen 200 vor Christus | wohl um 200 v.Chr.
-329 -309: 330 bis 310 v. Chr. | von 330 bis 310 v. Chr. | zwischen 330 und 310 v. Chr.
168 233: Ende 2./Anfang 3. Jh. | Wende vom 2. zum 3. Jh. | Ende 2. - Anfang 3. Jh. n. Chr.
101 300: 2./3. Jh. | 2.-3. Jh. n. Chr. | 2. oder 3. Jh. | 2. und 3. Jahrhundert
124 177: um die Mitte des 2. Jh.
101 167: Anfang bis Mitte 2. Jh.
-99 100: 1. Jh. v. Chr. - 1. Jh. n. Chr. | 1. Jh. v./1. Jh. n. Chr. | 1. Jh. v./n. Chr.
1920 1929: 1920er Jahre | 1920er
-1999 -1000: 2. Jt. v. Chr.
1850 1850: 12. März 1850 | 12. 3. 1850
-9 11: um Christi Geburt
834 900: 2. Hälfte/Mitte 9. Jhd.
851 872: 2. Hälfte 9. Jhd. (ca. 857-862)
877 900: 9. Jhd. nach 877
-479 -469: 480/70 v. Chr.
1899 1901: 1899 - 01
1920 1929: 1920 er | in the 1920s. | „1920er“
-26 476: 27 v. Chr. - 476
"""
FRENCH = """
-299 -200: IIIe siècle av. J.-C. | IIIe s. av. n. è. | 3e s. avant J.-C. | IIIᵉ s. av.
-299 -200: troisième siècle avant notre ère
51 100: seconde moitié du Ier siècle apr. J.-C. | 2e moitié du 1er s. de notre ère | 2ème moitié Ier s. ap.
1240 1260: vers 1250 | v. 1250 | env. 1250 | 1250 environ | autour de 1250
1101 1200: XIIe s. | XIIe | XIIème siècle | 12e siècle | XII e siècle
1176 1200: dernier quart du XIIe siècle | 4e quart 12e siècle | XIIe s. (dernier quart)
1168 1233: fin XIIe - début XIIIe s. | limite 12e siècle 13e siècle | fin du XIIe ou début du XIIIe siècle
1101 1300: XIIe-XIIIe s. | 12e siècle ; 13e siècle | du XIIe au XIIIe siècle
-99 200: Ier s. av. J.-C. - IIe s. | Ier s. av.-IIe s. ap. J.-C.
-49 50: entre -50 et 50 | de -50 à +50 | -50/50
1920 1929: années 1920
1793 1794: an II
1789 1789: 14 juillet 1789 | 1er août 1789
"""
ITALIAN = """
234 267: metà del III sec. d.C. | metà III d.C. | sec. III, metà
251 300: seconda metà del III secolo d.C. | II metà III sec. | 2ª metà del III sec. | sec. III, seconda metà
-199 100: II sec. a.C. - I sec. d.C. | II a.C.-I d.C. | tra il II sec. a.C. e il I d.C.
168 233: fine II - inizi III sec. d.C. | a cavallo tra II e III secolo
176 200: ultimo quarto del II sec. | quarto quarto del II secolo
1501 1600: Cinquecento | sec. XVI | XVI sec. | sec. 16.
1401 1600: secc. XV-XVI | sec. 15.-16.
1530 1560: 1540-1550 ca. | 1540-1550 circa
51 150: 51 d.C. / 150 d.C. | dal 51 al 150 | 51 d.C. / 150 d.C. (palaeographia)
"""
SPANISH = """
-199 100: s. II a.C. – s. I d.C. | siglos II a. de C. - I d. de C. | del siglo II a.n.e. al I d.n.e.
1501 1550: primera mitad del siglo XVI | 1ª mitad s. XVI | 1.ª mitad del s. XVI
1534 1567: mediados del siglo XVI | segundo tercio del siglo XVI
68 133: finales del s. I - principios del II d.C. | a finales del siglo I o comienzos del siglo II
1590 1610: hacia 1600 | h. 1600 | en torno a 1600
401 500: s. V | siglo V d. C.
1492 1492: 12 de octubre de 1492 | año 1492
100 200: de 100 a 200 | entre 100 y 200 d.C.
"""
LATIN = """
301 400: saec. IV p. Chr. | s. IV p. | IV p. | IVp | saec. IV p. Chr. n.
101 300: II/III p. | s. II/III p. | II-IIIp
-399 -300: s. IV a. | IV a. | saec. IV a. Chr. n.
-366 -333: med. s. IV a.
-359 -339: c. 350 a.
212 212: a. 212 | a. 212 p. Chr. n.
1301 1333: s. xiv in. | saec. XIV ineunte | init. s. XIV
1368 1433: s. xiv ex.-xv in. | s. xiv ex./xv in.
1334 1400: s. xiv med.-ex.
1351 1400: s. xiv² | s. xiv2 | s. XIV^2 | s. xiv 2/2
1351 1375: s. xiv 3/4 | s.xiv3/4
1401 1425: s. xv 1/4
"""
MEDIEVALISTS_AND_LIBRARIANS = """
1100 1135: 1100x1135 | 1100 × 1135 | 1100 x 35
1689 1689: 3 Feb 1688-9 | 3 February 1688/9 | 3 Feb. 1688/89 | March 1688/1689 | February 3, 1688/9
1700 1700: 1 Feb 1699-1700 | 1 February 1699/1700 | 1 February 1699/00
1688 1689: 1688/9 | 3 June 1688/9 | [1688 or 1689] | 1688-1689
1600 1620: [ca. 1610] | c1610 | 1610~ | [circa 1610?]
1620 1629: 162-? | [162-] | [162-?] | 162u | 162X
1600 1699: 16-- | [16--?] | 16uu | 16XX | 16??
1740 1740: MDCCXL | M.DCC.XL. | M. DCC. XL | MDCCXXXX | MDCCXL [1740] | [17]40 | 1739 [i.e. 1740] | [1740?]
1540 1550: [between 1540 and 1550] | 1540..1550
1651 1700: tweede helft 17e eeuw | 2de helft van de 17de eeuw
"""
OTHER_ERAS = """
749 750: AH 132 | 132 AH | 132 H. | A.H. 132 (749-750)
750 750: AH 132/750 | 132 AH / AD 750
622 623: AH 1
1882 1883: AH 1300
816 913: 3rd c. AH
-752 -752: AUC 1 | 1 a.u.c.
1 1: 754 AUC
-479 -478: Ol. 75.1 | Ol. 75,1
-479 -477: Ol. 75.1-2
-479 -475: Ol. 75 | 75th Olympiad
-775 -774: Ol. 1.1
-2550 -2250: 4500-4200 cal BP | 4,500–4,200 cal. yr BP | 4500-4200 calBP | 4200-4500 cal BP
-2550 -2550: 4.5 ka cal BP
-3099 -2899: 3100-2900 cal BC
"""
PERIODS = """
98 138: Trajanic-Hadrian | trajanisch/hadrianisch | from Trajan to Hadrian
117 138: reign of Hadrian | temp. Hadrian | età adrianea | Hadrian (AD 117-138) | Antonine? (AD 117-138)
132 138: späthadrianisch | late Hadrian
120 120: Hadrian, AD 120 | Hadrian AD 120 | AD 120 (Hadrian)
1511 1512: 3 Henry VIII | 3 Hen. 8 | year 3 of Henry VIII | Henry VIII, year 3 | 12 March 3 Hen. 8
1511 1512: 3rd year of Henry VIII
1511 1513: 3-4 Hen. 8 | 3 & 4 Hen. 8
1546 1547: 38 Hen. 8
1660 1661: 12 Charles II
40 80: Phase 2a - Period 3
"""
CASES = [
    (text.strip(), tuple(map(int, line.partition(": ")[0].split())))
    for group in (ENGLISH, GERMAN, FRENCH, ITALIAN, SPANISH, LATIN, MEDIEVALISTS_AND_LIBRARIANS, OTHER_ERAS, PERIODS)
    for line in group.strip().splitlines()
    for text in line.partition(": ")[2].split("|")
]
UNCLEAR = """
475-50 BC | 431-21 BC | 264-41 BC | 1898-03 | 15 March 44 | 12/3/50 | c19 | c. 3rd AD | 2. n. Chr. | 20er Jahre | an 2
XII | XII-XIII | IIa | early 1900s | [154?] | 132/750 | 4th/10th c. | AH 132/800 | Ol. 75.5 | AH 0 | 4.5 ka
2450±30 BP | 1450 ± 30 | 2000 years ago | turn of the 19th century | after the 2nd c. AD | 12e siècle ; 16e siècle
Hellenistic (3rd c.) | 40 Henry VIII | 3 Hadrian | Henry VIII 3 | Hadrian (AD 200) | Phase 2e | Period 2 | era 1100
Final Neolithic | 200 (Seleucid era) | 1850 (2) | 2nd | mid 2 AD | 11.
I: 2. Viertel/Mitte 9. Jhd. | 1790 / Anfang 20. Jhd
"""


@pytest.mark.parametrize(("text", "years"), CASES, ids=[text for text, _ in CASES])
def test_spellings(text, years):
    assert read_date(text, conventions_of(DATING)) == years


@pytest.mark.parametrize("text", [text.strip() for line in UNCLEAR.strip().splitlines() for text in line.split("|")])
def test_what_is_unclear_is_refused(text):
    with pytest.raises(UserError, match="cannot be read"):
        read_date(text, conventions_of(DATING))


@pytest.mark.parametrize("text", ["o. J.", "undatiert", "[s.d.]", "sans date", "s.f.", "senza data", "NULL", "[..]"])
def test_undated(text):
    assert read_date(text, conventions_of(DATING)) is None


@pytest.mark.parametrize(
    ("era", "text", "years"),
    [
        ("BCE", "530-510", (-529, -509)),
        ("BCE", "c. 300", (-309, -289)),
        ("BCE", "4th cen", (-399, -300)),
        ("BCE", "431-04", (-430, -403)),
        ("BCE", "a. 410/9", (-409, -408)),
        ("BCE", "AD 14", (14, 14)),
        ("BCE", "Hadrian", (117, 138)),
        ("BCE", "after 300", (-299, 1900)),
        ("cal BP", "1450", (500, 500)),
        ("cal BP", "4500-4200 BP", (-2550, -2250)),
        ("cal BP", "-50", (2000, 2000)),
        ("AH", "132", (749, 750)),
        ("AH", "132/750", (750, 750)),
        ("astronomical", "-31 to 0", (-31, 0)),
        ("CE", "-31", (-30, -30)),
    ],
)
def test_a_columns_era_is_for_dates_without_one(era, text, years):
    assert read_date(text, conventions_of(DATING, era)) == years


def test_a_missing_digit_depends_on_the_columns_other_years():
    assert read_date("154?", conventions_of(DATING, kind="modern")) == (1540, 1549)
    assert read_date("154?", conventions_of(DATING, kind="ancient")) == (154, 154)
    with pytest.raises(UserError):
        read_date("161-?", conventions_of(DATING, kind="ancient"))


def test_any_mixture_of_the_words_gives_years_or_a_reason():
    chance, conventions = random.Random(1), [conventions_of(DATING, era) for era in ("", "BCE", "AH", "cal BP")]
    texts = [text.split() for text, _ in CASES]
    for _ in range(3000):
        words = chance.choice(texts)[: chance.randint(0, 5)] + chance.choice(texts)[chance.randint(0, 3) :]
        with suppress(UserError):
            years = read_date(chance.choice(" -/").join(words), chance.choice(conventions))
            assert years is None or all(isinstance(year, int) for year in years)
