import subprocess
import sys

import pytest

from histprob_desktop.cli import main
from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.data.export import export_data
from histprob_desktop.io.report.report_files import write_report
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from tests.io.published import project, text_of, variables


@pytest.fixture
def call(tmp_path):
    path, _ = project(
        tmp_path,
        axes=[{"name": "year", "from": "14 CE", "to": "20 CE"}],
        variables=variables(rate="pert(1, 2, 4)", share="rate * year"),
        questions=[{"name": "will", "hypotheses": [{"name": "genuine"}, {"name": "forged"}]}],
        figures=[{"name": "My figure", "targets": ["rate"], "title": "As kept"}],
    )
    return lambda command, out, *more: main([command, str(path), "-o", str(tmp_path / out), *more])


@pytest.mark.parametrize(
    ("name", "words"), [("RATE", "rate"), ("share[20 CE]", "20 CE"), ("my figure", "As kept"), ("will", "genuine")]
)
def test_a_figure_is_a_variable_a_pick_a_question_or_a_saved_one(call, tmp_path, name, words):
    assert call("export", "figure.svg", "--figure", name) == 0
    assert words in (tmp_path / "figure.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("more", [(), ("--summaries",)])
def test_only_some_results(call, tmp_path, more):
    assert call("export", "out.csv", "--only", "share[20 CE]", "--only", "RATE", "--only", "rate", *more) == 0
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert ([line.split(",")[0] for line in lines[1:]] if more else lines[0].split(",")) == ["share[20 CE]", "rate"]


def test_summaries_alone(call, tmp_path):
    assert call("export", "out.CSV", "--summaries") == 0
    names = [line.split(",")[0] for line in (tmp_path / "out.CSV").read_text().splitlines()]
    assert names[:3] == ["name", "rate", "share[14 CE]"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("export", "out.png"), "--figure"),
        (("export", "out.csv", "--figure", "rate"), ".svg"),
        (("export", "out.png", "--figure", "My figur"), "saved figures are: My figure"),
        (("export", "out.csv", "--only", "rat"), "rate"),
        (("report", "missing/out.pdf"), "folder is not there"),
    ],
)
def test_a_mistake_says_what_to_do_and_writes_nothing(call, tmp_path, capsys, arguments, words):
    assert call(*arguments) == 1
    assert words in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["model.histprob"]


@pytest.mark.parametrize(
    ("command", "write", "out", "words"),
    [("export", export_data, "out.ods", ".xlsx"), ("report", write_report, "out.doc", ".docx")],
)
def test_a_wrong_ending_is_a_wrong_call(call, tmp_path, capsys, command, write, out, words):
    with pytest.raises(SystemExit, match="2"):
        call(command, out)
    assert words in capsys.readouterr().err
    with pytest.raises(UserError, match=words):
        write(Document(), tmp_path / out, Simulator(), TaskContext())
    assert [each.name for each in tmp_path.iterdir()] == ["model.histprob"]


def test_an_incomplete_report_is_written_but_fails(tmp_path, capsys):
    path, _ = project(tmp_path, variables=variables(x="2"), figures=[{"name": "Stale", "targets": ["gone"]}])
    assert main(["report", str(path), "-o", str(tmp_path / "out.html")]) == 1
    assert "Stale" in capsys.readouterr().err
    assert "Thisreportisincomplete" in text_of(tmp_path / "out.html")


def test_a_report_loads_no_window(tmp_path):
    path, _ = project(tmp_path, variables=variables(x="uniform(1, 2)"))
    script = "import sys; from histprob_desktop.cli import main; sys.exit(main() or 'pyqtgraph' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "report", path, "-o", tmp_path / "out.pdf"], check=True)
    assert "uniform(1,2)" in text_of(tmp_path / "out.pdf")
