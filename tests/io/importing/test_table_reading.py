import datetime
import random
from contextlib import suppress
from pathlib import Path

import pytest
import xlsxwriter

from histprob_desktop.io.importing.options_and_preview import ImportOptions
from histprob_desktop.io.importing.table_reading import pasted_grid, preview_file
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import Cancelled, TaskContext

FILES = Path(__file__).parent / "files"
CLEAN = "site,count,weight\nKöln,1200,1.125\nCosa,7,-12.5\n"
ROWS = (("Köln", "1200", "1.125"), ("Cosa", "7", "-12.5"))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path.read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "".join(f'# note {n}, on the "core\n' for n in range(70)) + CLEAN.replace(",", "\t"),
        "".join(f"Note {n}, on the core\n" for n in range(70)) + CLEAN.replace(",", "\t"),
        "/* DATA DESCRIPTION:\nCitation:\tA, B\n*/\n" + CLEAN.replace(",", "\t"),
        CLEAN.replace("Köln", ",Anzahl,Gewicht\n,sherds in 100 litres,kg a basket (10 litres)\nKöln"),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n,,\n\n")),
        *(CLEAN.replace(",", separator) for separator in ("\t", ";", "|", " , ", ",,")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "site;count;weight\nKöln;1.200;1,125\nCosa;7;−12,5\n",
        'site,count,weight\n"Köln","1,200",1.125\nCosa,7,-12.5',
        "site\tcount\tweight\nKöln\t1\u00a0200\t1,125\nCosa\t7\t-12,5",
        "Table 1: finds,,\nExported,2024,\n\n" + CLEAN,
        "# made by a, b, c, d\n" + CLEAN,
        CLEAN + "Total,1207,\n\nSource: made up\n",
        CLEAN.replace("Köln", ",(n),(kg)\nKöln"),
        CLEAN.replace("Cosa", "site,count,weight\nCosa"),
        (FILES / "finds.xls").read_bytes(),
        (FILES / "finds.ods").read_bytes(),
    ],
    ids=lambda content: str(len(content)),
)
def test_files_as_people_save_them(read, content):
    preview = read(content)
    table = preview.table
    assert (table.name, table.key, table.rows, preview.questions) == ("my_finds", "site", ROWS, ())
    assert [(c.name, c.type) for c in table.columns] == [("site", "text"), ("count", "formula"), ("weight", "formula")]
    assert {type(cell) for row in table.rows for cell in row} == {str}


def test_whatever_is_left_out_is_reported(read):
    content = "A title\n" + CLEAN + "Total,1207,\n"
    above, total = read(content).notices
    assert "A title" in above and "Row 5" in total
    assert read(content, all_rows=True).table.rows[-1] == ("Total", "1207", "")


def test_a_last_record_with_one_cell_is_no_footnote(read):
    assert read(CLEAN + "Luni,,\n").table.rows[-1] == ("Luni", "", "")


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [('a,n\nx,"1,500"\n', "1500", "1.5"), ("a;n\nx;1.500\n", "1.5", "1500"), ("a;n\n2,5;1,500\n", "1500", "1.5")],
)
def test_an_ambiguous_number_is_a_question(read, content, point, comma):
    (question,) = read(content).questions
    assert "row 2" in question.message
    answers = [read(content, **{question.option: value}) for _, value in question.choices]
    assert [(answer.table.rows[0][1], answer.questions) for answer in answers] == [(point, ()), (comma, ())]


def test_one_column_with_decimal_commas(read):
    assert read("litres\n3,5\n4,25\n7\n").table.rows == (("3.5",), ("4.25",), ("7",))


def test_numbers_in_the_first_row(read):
    assert read("Cosa,7\nLuni,9\n").questions[0].option == "header_row"
    assert read("Cosa,7\nLuni,9\n", header_row=0).table.rows == (("Cosa", "7"), ("Luni", "9"))
    years = read(",1800,1850,1900\nCosa,1,2,4\n")
    assert [column.name for column in years.table.columns] == ["column_1", "_1800", "_1850", "_1900"]
    assert not years.questions


@pytest.mark.parametrize("word", ["pi", "=1+1", "a<b", "pert(1, 2, 3)", "42 - 39", "12 m", "007", "1/2", "31 BC"])
def test_words_stay_text(read, word):
    preview = read(f"a;n\nx;3\ny;{word}\n")
    assert (preview.table.columns[1].type, preview.table.rows[1][1]) == ("text", word)
    assert "row 3" in preview.notices[0]


def test_words_in_a_declared_number_column_are_quoted(read):
    table = read("a;n\nx;pi\ny;pert(1, 2, 3)\nz;3,5\n", types={"N": "formula"}).table
    assert [row[1] for row in table.rows] == ['"pi"', "pert(1, 2, 3)", "3.5"]


def test_ranges_and_missing_values(read):
    content = "a;litres\nw;39-42\nx;10 to 12,5\ny;3,5\nz;n/a\n"
    assert read(content).range_columns == ("litres",)
    settled = read(content, ranges={"litres": "absolute"})
    assert [row[1] for row in settled.table.rows] == ["uniform(39, 42)", "uniform(10, 12.5)", "3.5", ""]
    assert not settled.range_columns


def test_dates_stay_as_written(read):
    content = "Start date,n\n-31,1\n5th c.,2\nRoman,3\n"
    assert read(content).likely_dates == ("Start_date",)
    preview = read(content, types={"Start date": "date"})
    assert [row[0] for row in preview.table.rows] == ["-31", "5th c.", "Roman"]
    assert preview.table.columns[0].label == "Start date"
    assert "“Roman”" in preview.notices[0] and "without an era" in preview.notices[1]


def test_equal_headings_get_names_of_their_own(read):
    assert [column.name for column in read("n,N,n_2\n1,2,3\n").table.columns] == ["n", "N_3", "n_2"]


def test_another_encoding(read):
    content = "site,n\nΑθήνα,3\n".encode("cp1253")
    assert "encoding" in read(content).notices[0]
    assert read(content, encoding="cp1253").table.rows == (("Αθήνα", "3"),)


def test_workbooks(read, tmp_path):
    finds = [["site", "n", "size"], ["Cosa", 0.1 + 0.2, datetime.date(2020, 11, 3)], ["Luni", 1.125, True]]
    content = workbook(tmp_path / "book.xlsx", Cover=[["Read me"]], Finds=finds, Other=[["a", "b"], [1, 2]])
    preview = read(content, decimal=",")
    assert preview.table.rows == (("Cosa", "0.3", "2020-11-03"), ("Luni", "1.125", "TRUE"))
    assert (preview.options.sheet, preview.sheets) == ("Finds", ("Cover", "Finds", "Other"))
    assert "Other" in preview.notices[0] and "calendar" in preview.notices[1]
    assert read(content, sheet="other").table.rows == (("1", "2"),)
    with pytest.raises(UserError, match="Choose from “Cover”"):
        read(content, sheet="Absent")


@pytest.mark.parametrize("corner", [(1_048_575, 16_383), (20_000, 1_000)])
def test_a_stray_cell_far_away_is_refused(tmp_path, corner):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        book.add_worksheet().write(*corner, 1)
    with pytest.raises(UserError, match="limit"):
        preview_file(tmp_path / "far.xlsx", ImportOptions())


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        ('a,b\n1,2\n"open,3\n4,5\n', {}, "Row 3 has a quotation mark"),
        ("a,b\n1,2\nx,1,500\n3,4\n", {}, "Row 3 .* has 3 cells"),
        ("<html><table>", {}, "web page"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (CLEAN, {"types": {"cuont": "date"}}, "Did you mean count"),
        (CLEAN, {"encoding": "ascii"}, "encoding"),
        (CLEAN, {"header_row": 9}, "Row 9"),
        (CLEAN, {"separator": "ab"}, "one character"),
    ],
)
def test_refusals_name_the_cause(read, content, options, cause):
    with pytest.raises(UserError, match=f"my finds.csv.*{cause}"):
        read(content, **options)


def test_the_options_used_give_the_same_table_again():
    first = preview_file(FILES / "finds.ods", ImportOptions())
    assert first.options.header_row == 3
    assert preview_file(FILES / "finds.ods", first.options).table == first.table


def test_cancelling():
    control = TaskContext()
    control.cancel()
    with pytest.raises(Cancelled):
        preview_file(FILES / "finds.xls", ImportOptions(), control=control)


def test_pasted_text():
    assert pasted_grid('a\t"two\nlines"\r\n\r\n3,5\r\n').rows == [("a", "two\nlines"), ("", ""), ("3,5", "")]
    assert pasted_grid('"Cosa" 1\t2').rows == [('"Cosa" 1', "2")]


@pytest.mark.parametrize(
    "original", [CLEAN.encode(), *(path.read_bytes() for path in sorted(FILES.iterdir()))], ids=len
)
def test_damaged_files_give_only_mistakes(read, original):
    chance = random.Random(1)
    for _ in range(200):
        content = bytearray(original)
        for _ in range(chance.randint(1, 6)):
            content[chance.randrange(len(content))] = chance.choice(b'\0\xff\n\r\t ,;"#-.19a')
        with suppress(UserError):
            table = read(bytes(content)).table
            assert {len(row) for row in table.rows} == {len(table.columns)}


@pytest.mark.parametrize(("content", "unit"), [("Year\n1303\n1310\n", "year"), ("Year\n1\n2\n", ""), ("n\n1303\n", "")])
def test_a_column_of_calendar_years_gets_their_unit(tmp_path, content, unit):
    (path := tmp_path / "t.csv").write_text(content)
    assert preview_file(path, ImportOptions()).table.columns[0].unit == unit


@pytest.mark.parametrize(
    ("heading", "cell", "name", "unit"),
    [
        ("Daily wage (pence)", "3", "Daily_wage_pence", "pence"),
        ("Yield [in kg a year]", "3", "Yield_in_kg_a_year", "kg a year"),
        ("Wage (pence)", "3s 4d", "Wage_pence", ""),
        ("People (m)", "3", "People_m", ""),
        ("Price (£ thousands)", "3", "Price_thousands", ""),
        ("(Area) (estimated)", "3", "Area_estimated", ""),
        ("Note (kg)", "heavy", "Note_kg", ""),
    ],
)
def test_a_heading_gives_its_column_a_clean_name_and_any_known_unit(read, heading, cell, name, unit):
    column = read(f"site,{heading}\nCosa,{cell}\nOstia,{cell}\n").table.columns[1]
    assert (column.name, column.label, column.unit) == (name, heading, unit)
