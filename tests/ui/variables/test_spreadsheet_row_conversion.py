import pytest

from histprob_desktop.document.model import Variable
from histprob_desktop.problems import UserError
from histprob_desktop.ui.variables import spreadsheet_row_conversion


def read(text):
    return spreadsheet_row_conversion.from_cells(spreadsheet_row_conversion.parse_rows(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\tpert(1, 2, 3)\r\n\r\n", Variable("a", "pert(1, 2, 3)")),
        ("Grain (kg)\t200\t\tkg", Variable("Grain_kg", "200", label="Grain (kg)", unit="kg")),
        ("a\t1,000,000\t2 000 000\t3M", Variable("a", "pert(1M, 2M, 3M)")),
        ("a\t2,5\t3,5\t4", Variable("a", "pert(2.5, 3.5, 4)")),
        ("a\t40\t100", Variable("a", "40 to 100")),
        ("gdp = a * b", Variable("gdp", "a * b")),
        ("normal(mean=1, sd=2)", Variable("variable", "normal(mean=1, sd=2)")),
        ('a\tx["Italy"]', Variable("a", 'x["Italy"]')),
        (
            'Max\tVariable\tMin\tBest guess\tPage\tSources\n9\ta\t1\t4\t12\t"One\nTwo"',
            Variable("a", "pert(1, 4, 9)", rationale="Page: 12", sources=("One", "Two")),
        ),
    ],
)
def test_rows_are_read_as_people_lay_them_out(text, expected):
    assert read(text) == [expected]


def test_rows_survive_a_spreadsheet_and_stay_text_there():
    variables = [Variable("a", "-b * 2", label="=1+1", rationale='Two\nlines, "quoted"', sources=("X", "Y"))]
    text = spreadsheet_row_conversion.to_text(variables)
    assert "\t=" not in text and "\t-" not in text
    assert read(text) == variables


def test_a_data_set_is_sent_to_the_importer():
    with pytest.raises(UserError, match="Import a table"):
        read("a\t1\n" * (spreadsheet_row_conversion.MAX_ROWS + 1))
