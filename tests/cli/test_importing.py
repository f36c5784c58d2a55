import json
from argparse import Namespace

import pytest

from histprob_desktop.cli.importing import run
from histprob_desktop.document import project_files
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

FLAGS = "sheet name dates into text numbers decimal header_row separator encoding ranges all_rows"
FLAGS += " era missing totals range_starts merged formulas curve"


@pytest.fixture
def command(tmp_path):
    path = tmp_path / "pots.csv"
    path.write_text("Type;Start date;Litres;Count\nA;-31;39-42;1,500\nB;2nd c. AD;3,5;2\n")
    return lambda **given: run(Namespace(data=str(path), **dict.fromkeys(FLAGS.split()) | given), TaskContext())


def test_prints_the_table_as_the_file_would_hold_it(command, capsys):
    assert command(decimal="point", dates=["Start date"], ranges="absolute") == 0
    table = json.loads(capsys.readouterr().out)
    assert table["columns"][1] == {"name": "Start_date", "type": "date", "label": "Start date"}
    assert table["rows"] == [["A", "-31", "uniform(39, 42)", "1500"], ["B", "2nd c. AD", "3.5", "2"]]


def test_a_question_names_the_flags_that_answer_it(command, tmp_path):
    with pytest.raises(UserError, match="--decimal comma"):
        command(into=tmp_path / "new.histprob")
    assert not (tmp_path / "new.histprob").exists()


def test_adds_to_a_project_and_replaces_nothing(command, tmp_path, capsys):
    project = tmp_path / "model.histprob"
    project_files.save(Document(variables=(Variable("x", "1"),)), project)
    command(into=project, decimal="comma")
    assert "--ranges" in capsys.readouterr().err
    saved = project_files.load(project)
    assert (saved.variables[0].name, saved.tables[0].name, len(saved.tables[0].rows)) == ("x", "pots", 2)
    with pytest.raises(UserError, match="--name pots_2"):
        command(into=project, decimal="comma")
    assert project_files.load(project) == saved
