import json

import pytest

from histprob_desktop.cli import main
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.document.project_files import save


@pytest.fixture
def files(tmp_path):
    for name, a, b in (("mine", "2", "10"), ("theirs", "3", "20")):
        variables = (Variable("a", a, rationale=name), Variable("b", b), Variable("y", "a * b"))
        save(Document(variables=variables), tmp_path / f"{name}.histprob")
    return [str(tmp_path / f"{name}.histprob") for name in ("mine", "theirs")]


def test_json_gives_shares_that_add_up(files, capsys):
    assert main(["compare", *files, "y", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["gap"]["mean"] == 40
    assert {each["where"]: each["share"] for each in printed["differences"]} == {
        "b": 0.625,
        "a": 0.375,
        "a: rationale": 0,
    }


def test_the_table_is_readable(files, capsys):
    assert main(["compare", *files, "y"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "b 10 20 +25 (62%) 0" in lines
    assert "a: rationale mine theirs" in lines


def test_an_unknown_result_is_a_mistake(files, capsys):
    assert main(["compare", *files, "gdp"]) == 1
    assert "gdp" in capsys.readouterr().err
