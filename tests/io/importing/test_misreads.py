"""Files that a plain reading gets wrong. Each must read rightly, or ask."""

import datetime
import io
import random
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from msgspec.structs import replace

from histprob_desktop.api import run_file
from histprob_desktop.cli import main
from histprob_desktop.document import project_files
from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.problems import UserError


def column(table, at=1):
    return [row[at] for row in table.rows]


@pytest.fixture
def value(tmp_path):
    def mean(table, formula):
        path = tmp_path / "model.histprob"
        project_files.save(Document(variables=(Variable("y", formula),), tables=(replace(table, name="t"),)), path)
        run = run_file(path)
        errors = [problem["message"] for problem in run["problems"] if problem["severity"] == "error"]
        return errors[0] if errors else run["results"]["y"]["mean"]

    return mean


@pytest.mark.parametrize(
    "rows",
    [
        "Alba,3 Bovillae,4 West_total,7 Cales,6 Dium,8 East_total,14 All,21",
        "Gesamt,21 Summe_West,7 Alba,3 Bovillae,4 Summe_Ost,14 Cales,6 Dium,8",
        "Alba,3 Subtotal_A,3 Bovillae,4 Cales,6 Dium,8 Subtotal_B,18",
        "Alba,3 Bovillae,4 Cales,6 Dium,8 All_towns,21",
    ],
)
def test_totals_are_known_by_word_and_sum(read, rows):
    preview = read("place,people\n" + rows.replace(" ", "\n").replace("_", " "))
    assert (column(preview.table), preview.questions) == (["3", "4", "6", "8"], ())
    assert "is a total" in preview.notices[0]


@pytest.mark.parametrize(
    "rows",
    [
        "Alba,3 Bovillae,4 Latium,7 Cales,6 Dium,8 Campania,14 Italy,21",
        "Latium,7 Alba,3 Bovillae,4 Campania,14 Cales,6 Dium,8",
        "Alba,3 Bovillae,4 ,7 Cales,6 Dium,8 ,14",
        "Alba,3 Bovillae,4 Cales,6 Dium,8 Total_known,30",
    ],
)
def test_totals_with_only_a_sum_or_a_word_are_asked_about(answers, rows):
    dropped, kept = answers("place,people\n" + rows.replace(" ", "\n").replace("_", " "))
    assert (column(dropped), len(kept.rows)) == (["3", "4", "6", "8"], len(rows.split()))


def test_a_category_called_total_or_average_is_kept(read, answers):
    assert len(read("farm,soil,acres\na,Good,3\nb,Average,4\nc,Poor,9\nd,Average,5\n").table.rows) == 4
    _, kept = answers("ship,loss,tons\na,Partial,30\nb,Total,30\nc,Total,95\nd,Partial,41\ne,Total,12\n")
    assert len(kept.rows) == 5


def test_a_first_row_of_dates_may_be_no_headings(read):
    assert read("Cosa,2nd c. BC\nLuni,AD 100-150\n").questions[0].option == "header_row"


def test_ordinary_numbers_are_seldom_taken_for_totals(read):
    chance = random.Random(1)
    tables = [[1, 2, 3], [10, 20, 30], [100, 200, 300], [1, 1, 2], [5] * 9, list(range(1, 30))]
    assert not any(read("a,n\n" + "".join(f"r{i},{n}\n" for i, n in enumerate(each))).questions for each in tables)
    tables = [[chance.randint(1, top) for _ in range(size)] for top in (5, 50, 5000) for size in range(3, 70)]
    asked = [read("a,n\n" + "".join(f"r{i},{n}\n" for i, n in enumerate(each))).questions for each in tables]
    assert sum(map(bool, asked)) <= 2


def test_a_range_shares_its_thousands(read, answers):
    content = "a;n\nx;10-15,000\ny;500-1,000\nz;1.5-2,000,000\n"
    options = {"decimal": ".", "all_ranges": "absolute"}
    expected = ["uniform(10000, 15000)", "uniform(500, 1000)", "uniform(1500000, 2000000)"]
    assert column(read(content, **options).table) == expected
    either = answers("a;n\nx;1-20,000\n", **options)
    assert [column(table) for table in either] == [["uniform(1000, 20000)"], ["uniform(1, 20000)"]]


def test_points_before_three_digits_need_evidence(read, answers):
    point, comma = answers("a,n,area\nw,900.000,1.5\nx,35.000,2\ny,11.500,3\nz,950,9\n")
    assert (column(point)[0], column(comma)) == ("900", ["900000", "35000", "11500", "950"])
    assert column(comma, 2)[0] == "1.5"
    assert not read("a,g\nx,1.234\ny,0.567\n").questions


@pytest.mark.parametrize("code", ["-.99", "-999", "9999", "-1", "-99.9"])
def test_a_likely_code_is_asked_about(answers, value, code):
    coded, plain = answers(f"year,price\n1360,200\n1361,{code}\n1362,400\n1363,{code}\n1364,330\n")
    assert value(coded, "mean(t.price, where=t.year != 1361 and t.year != 1363)") == 310
    assert "is empty" in value(coded, "sum(t.price)")
    assert value(plain, "sum(t.price)") == pytest.approx(930 + 2 * float(code))


def test_nines_among_their_like_are_values(read):
    assert not read("a,n\nw,999\nx,1200\ny,-99\nz,-140\n").questions


def test_declared_codes(read):
    table = read("a,n,m\nx,9999.0,lost\ny,3,4\nz,[..],5\n", all_missing=("9999", "Lost")).table
    assert [each.missing for each in table.columns[:2]] == [(), ("9999",)]
    assert table.rows == (("x", "9999.0", ""), ("y", "3", "4"), ("z", "", "5"))


def test_a_pair_of_zeros_is_no_date_but_one_zero_is(answers, value):
    content = "wreck,start,end\na,-100,0\nb,0,0\nc,50,100\n"
    coded, plain = answers(content, types={"start": "date", "end": "date"})
    assert value(coded, 'latest(t.end)["a"]') == value(plain, 'latest(t.end)["b"]') == 0
    assert "is empty" in value(coded, 'latest(t.end)["b"]')


@pytest.mark.parametrize(
    ("heading", "year"), [("Date BC", -1449), ("cal BP", 500), ("v. Chr.", -1449), ("BC/AD", 1450)]
)
def test_the_heading_gives_the_era(read, value, heading, year):
    preview = read(f"coin,{heading}\na,1450\nb,430\n", types={heading: "date"})
    name = preview.table.columns[1].name
    assert (value(preview.table, f'earliest(t.{name})["a"]'), preview.questions) == (year, ())


@pytest.mark.parametrize("content", ["coin,d\na,530-510\nb,480-460\nc,450\n", "coin,d\na,530 BC\nb,5th c. BC\nc,450\n"])
def test_a_doubtful_era_is_asked_about(answers, value, content):
    tables = answers(content, types={"d": "date"})
    assert [value(table, 'earliest(t.d)["c"]') for table in tables] == [-449, 1500, 450]


def test_first_years_above_last_years_are_asked_about(answers):
    before, *_ = answers("coin,from,to\na,530,510\nb,450,450\nc,480,460\n", types={"from": "date", "to": "date"})
    assert [each.era for each in before.columns] == ["", "BCE", "BCE"]


def test_a_typed_column_of_falling_spans_needs_an_era(value):
    rows = (("530-510",), ("480-460",), ("450",))
    assert "era" in value(Table("t", columns=(Column("d", "date"),), rows=rows), "earliest(t.d)[3]")
    assert value(Table("t", columns=(Column("d", "date", era="BCE"),), rows=rows), "earliest(t.d)[3]") == -449


def test_a_bare_number_under_century_is_one(read, value):
    table = read("find,Century\na,9\nb,XII\nc,3-4\n", guess_dates=True).table
    assert value(table, "earliest(t.Century)") == [801, 1101, 201]


def test_two_digits_among_modern_years_are_no_year(read):
    content = "house,date\n" + "".join(f"h{year},{year}\n" for year in (1905, 1910, 1880, 1899, 1921, 20))
    assert "“20”" in read(content, guess_dates=True).notices[0]


def test_harvest_years_are_dates(read):
    table = read("account,price\n1278-1279,4\n1279-80,5\n1299/1300,7\n", all_ranges="absolute").table
    assert (table.columns[0].type, column(table, 0)[0]) == ("date", "1278-1279")


def test_true_and_false(read):
    assert column(read("a,marble\nx,TRUE\ny,False\nz,NA\n").table) == ["1", "0", ""]


@pytest.mark.parametrize(
    "headings",
    [
        "Year,Wheat,,Rye,\n,min,max,min,max",
        ",Wheat,,Rye,\nYear,min,max,min,max",
        "Year,Wheat,Wheat,Rye,Rye\n,min,max,min,max",
    ],
)
def test_headings_that_span_columns(read, headings):
    table = read(f"{headings}\n1816,1,5,3,8\n1817,2,6,2,7\n").table
    assert [each.name for each in table.columns] == ["Year", "Wheat_min", "Wheat_max", "Rye_min", "Rye_max"]
    assert column(table) == ["1", "2"]


def test_further_headings_are_kept_in_the_label(read):
    table = read("Year,Tarwe\n,Wheat\n,guilders a mud (100 litres)\n1816,12.4\n1817,13.6\n").table
    assert (table.columns[1].name, table.columns[1].label) == ("Tarwe", "Tarwe, Wheat, guilders a mud (100 litres)")


def test_a_first_record_in_words_is_no_heading(read):
    assert len(read("site,from,to\nCosa,c. 200,c. 300\nLuni,100,150\nAlba,50,90\n").table.rows) == 3


def sheet(write):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        page = book.add_worksheet()
        for at, row in enumerate([["site", "x"], ["Cosa"], ["Luni"]]):
            page.write_row(at, 0, row)
        write(page, lambda code: book.add_format({"num_format": code}))
    return content.getvalue()


@pytest.mark.parametrize(
    ("code", "numbers", "cells"),
    [
        (
            "dd/mm/yyyy",
            [(datetime.date(1850, 3, 12) - datetime.date(1899, 12, 30)).days, 367],
            ["1850-03-12", "1901-01-01"],
        ),
        ('0" BC"', [50, 431], ["50 BC", "431 BC"]),
        ('"AD "0;0\\ \\B\\C', [14, -31], ["14 AD", "31 BC"]),
        ('0"%"', [15, -2], ["15%", "-2%"]),
        ('0.0"M"', [1.5, 2], ["1.5M", "2M"]),
        ('0.0,,"M"', [1_500_000, 2_000_000], ["1500000", "2000000"]),
        ('0" kg"', [14, -31], ["14", "-31"]),
    ],
)
def test_a_number_format_that_is_a_part_of_the_meaning(read, code, numbers, cells):
    assert column(read(sheet(lambda page, style: page.write_column(1, 1, numbers, style(code)))).table) == cells


def test_a_range_that_excel_made_a_day_is_no_year(read):
    def write(page, style):
        page.write(1, 1, "100-150")
        page.write(2, 1, datetime.date(1950, 1, 1), style(17))

    assert column(read(sheet(write)).table) == ["100-150", "Jan-50"]


def test_formulas_without_results(read, answers):
    zeros = sheet(lambda page, style: page.write_column(1, 1, [5, "=B2*2"]))
    absent = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(zeros)) as old, zipfile.ZipFile(absent, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f><v>0</v>", b"</f><v/>").replace(b"fullCalcOnLoad", b"x"))
    for content in (zeros, absent.getvalue()):
        assert "B3" in read(content).questions[0].message
        assert [column(table) for table in answers(content)] == [["5", ""]]
    stored = sheet(lambda page, style: [page.write_formula(at, 1, "=1", None, n) for at, n in ((1, 7), (2, 0))])
    assert (column(read(stored).table), read(stored).questions) == (["7", "0"], ())


def test_an_era_in_an_ods_format_is_not_lost(read):
    content = io.BytesIO()
    with zipfile.ZipFile(Path(__file__).parent / "files" / "finds.ods") as old, zipfile.ZipFile(content, "w") as new:
        for name in old.namelist():
            style = b"<!--<number:text> BC</number:text>--></office:body>"
            new.writestr(name, old.read(name).replace(b"</office:body>", style))
    with pytest.raises(UserError, match="Save it as XLSX"):
        read(content.getvalue())


def test_merged_cells(read, answers):
    preview = read(sheet(lambda page, style: page.merge_range(1, 1, 2, 1, "Italy")))
    assert column(preview.table) == ["Italy", "Italy"] and "merged" in preview.notices[0]
    either = answers(sheet(lambda page, style: page.merge_range(1, 1, 2, 1, 40)))
    assert [column(table) for table in either] == [["40", "40"], ["40", ""]]


@pytest.mark.parametrize(("corner", "name"), [((1_048_575, 60), "BI1048576"), ((1_048_575, 1), "B1048576")])
def test_a_stray_cell_is_named(read, corner, name):
    with pytest.raises(UserError, match=name):
        read(sheet(lambda page, style: page.write(*corner, "x")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["±", "é", "[Imp(erator)] Cæs[ar] †", "“x” – ½"])
def test_short_texts_in_the_usual_encodings(read, text, encoding):
    assert read(f"{text}\t{text}\n{text}\t1\n".encode(encoding), header_row=1).table.rows == ((text, "1"),)


@pytest.mark.parametrize("cell", ["2450±30 BP", "2450 +/- 30 BP", "2,450 ± 30 14C yr BP", "2450 BP ± 30"])
def test_cells_of_radiocarbon_ages(read, cell):
    table = read(f"sample;date\na;{cell}\nb;n/a\n").table
    assert [each.name for each in table.columns] == ["sample", "date", "date_bp", "date_error"]
    assert table.rows == (("a", "radiocarbon(2450, 30)", "2450", "30"), ("b", "", "", ""))


@pytest.mark.parametrize("headings", ["C14Age,C14SD", "14C age (BP),±", "BP,error", "c14age,c14std", "Age,1σ"])
def test_columns_of_radiocarbon_ages(read, headings):
    content = f"Lab no,{headings},d13C\nX-1,2450,30,-25\nX-2,3100,45,-21\n"
    assert column(read(content, guess_dates=True).table, 4) == ["radiocarbon(2450, 30)", "radiocarbon(3100, 45)"]
    assert len(read(content, curve="none").table.columns) == 4


def test_other_measurements_are_no_radiocarbon_ages(read):
    assert not read("a,weight,cal BP,error\nx,2450±30,2450,30\n").radiocarbon


def test_a_shell_needs_a_choice_of_curve(answers):
    marine = answers("material,date\nmarine shell,3000±30 BP\n")[2]
    assert column(marine) == ['radiocarbon(3000, 30, curve="marine20")']


def test_a_report_says_how_a_column_is_read(read, tmp_path):
    table = read("coin,Date BC,g\na,450,4\nb,430,-999\n", types={"Date BC": "date"}, all_missing=("-999",)).table
    project_files.save(Document(variables=(Variable("y", "1", output=True),), tables=(table,)), tmp_path / "m.histprob")
    assert main(["report", str(tmp_path / "m.histprob"), "-o", str(tmp_path / "m.html")]) == 0
    page = (tmp_path / "m.html").read_text(encoding="utf-8")
    assert "is read as BCE" in page and "-999 stands for a missing value, in 1 cell" in page


def test_a_closing_total_that_does_not_add_up_is_pointed_out(read):
    preview = read("place,people\nItaly,30\nof which Rome,10\nGaul,25\nTotal,55\n")
    assert "do not add up" in preview.notices[0]


def test_thousands_of_pounds_raise_no_question(read):
    preview = read('place,rent\nAlba,"£1,200"\nCales,£950\n')
    assert (column(preview.table), preview.questions) == (["£1200", "£950"], ())


@pytest.mark.parametrize("inline", [False, True])
def test_a_raised_footnote_mark_is_no_digit(read, inline):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": inline}) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["place", "people"])
        page.write(1, 0, "Alba")
        page.write_rich_string(1, 1, "250", book.add_format({"font_script": 1}), "1")
        page.write_row(2, 0, ["Cales", 300])
    assert column(read(content.getvalue()).table) == ["250¹", "300"]
