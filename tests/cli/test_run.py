import json
import subprocess
import sys

import pytest

import histprob_desktop
from histprob_desktop.cli import main
from histprob_desktop.document.examples import examples
from histprob_desktop.document.project_files import save
from tests.engine.models import axis, model


@pytest.fixture
def path(tmp_path):
    formulas = {"größe": "uniform(0, 2)", "y": "größe * 10", "by_year": "year * größe", "wild": "pareto(1, 0.5)"}
    variants = [{"name": "High", "formulas": {"größe": "uniform(2, 4)"}}]
    save(model(formulas, variants=variants, axes=[axis("year", "1 CE", "2 CE")]), tmp_path / "Köln.histprob")
    return tmp_path / "Köln.histprob"


def test_json_is_what_the_python_call_returns(path, capsys):
    assert main(["run", str(path), "--json", "--draws", "2,000", "--seed", "7"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer == histprob_desktop.run_file(path, draws=2000, seed=7)
    assert (answer["draws"], answer["seed"], answer["problems"]) == (2000, 7, [])
    assert answer["results"]["by_year"]["axes"] == {"year": ["1 CE", "2 CE"]}
    assert answer["results"]["by_year"]["point"] == [1, 2]
    assert answer["results"]["wild"]["mean"] is None


def test_only_and_variant(path):
    results = histprob_desktop.run_file(path, only=["Y"], variant="High")["results"]
    assert list(results) == ["y"]
    assert results["y"]["mean"] == pytest.approx(30, abs=4 * results["y"]["error"]["mean"])
    assert "Did you mean wild?" in histprob_desktop.run_file(path, only="wilde")["problems"][0]["message"]


def test_the_table_is_readable(path, capsys):
    assert main(["run", str(path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[2].split() == ["y", "10.0", "10.0", "0.50", "to", "19", "10"]
    assert "go by the median" in lines[-1]


@pytest.mark.parametrize("content", [None, "{", '{"format": "histprob", "version": 99}'])
def test_a_bad_file_exits_1_and_still_prints_json(tmp_path, capsys, content):
    if content:
        (tmp_path / "bad.histprob").write_text(content)
    assert main(["run", str(tmp_path / "bad.histprob"), "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert (answer["results"], answer["problems"][0]["severity"]) == ({}, "error")


@pytest.mark.parametrize("arguments", [["run"], ["rnu", "x"], ["run", "x", "--draws", "-5"], ["report", "x"]])
def test_a_wrong_call_exits_2(arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 2


def test_the_python_call_loads_no_qt(path):
    script = "import sys, histprob_desktop; histprob_desktop.run_file(sys.argv[1]); print('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.path.stem)
def test_every_example_runs_without_an_error(example):
    answer = histprob_desktop.run_file(example.path, draws=10_000)
    assert answer["results"]
    assert not [problem for problem in answer["problems"] if problem["severity"] == "error"]
