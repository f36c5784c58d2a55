"""The author's choices, the thresholds, the labels in prose, and the table of assumptions."""

import pytest

from histprob_desktop.cli import main
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report import block_types
from histprob_desktop.io.report.section_assembly import SECTIONS, compose
from histprob_desktop.task_context import TaskContext
from tests.io.published import project, text_of, variables

FLEET = [
    {"name": "ship_tonnage", "formula": "uniform(100, 300)", "label": "Load of a ship", "unit": "tonnes"},
    {"name": "grain_need", "formula": "pert(100k, 200k, 300k)", "sources": ["A history"]},
    {"name": "share", "formula": "triangle(0, 1, ship_tonnage / 50)", "label": "Part by sea"},
    {"name": "ships", "formula": "share * grain_need / ship_tonnage", "unit": "ships", "output": True},
]


def outlined(folder, only=None, **parts):
    parts.setdefault("report", {"without": [key for key in SECTIONS if only and key != only]})
    return compose(project(folder, **parts)[1], Simulator(), TaskContext())


def prose(blocks):
    for block in blocks:
        match block:
            case block_types.Heading():
                yield block.text
            case block_types.Paragraph() if block.role != "formula":
                yield "".join(words.text for words in block.parts if words.style != "code")
            case block_types.Entries():
                yield from prose(each for entry in block.entries for each in entry.paragraphs)
            case block_types.CaptionedTable():
                yield from [block.caption.text, block.grid.note, *(cell for row in block.grid.rows for cell in row)]
            case block_types.Picture():
                chart = block.chart
                yield from [block.caption.text, chart.x.label, chart.y.label, *chart.y.categories]


def test_prose_uses_labels_and_repeats_no_unit(tmp_path):
    pair = {"a": "ship_tonnage", "b": "grain_need", "rank": 0.4}
    said = "\n".join(prose(outlined(tmp_path, variables=FLEET, correlations=[pair]).blocks))
    assert "_" not in said and "(ships)" not in said
    assert "uncertainty of “Part by sea”" in said and "Load of a ship and grain need" in said
    assert "at most “Load of a ship” / 50" in said and "An input’s share alone" in said


def test_typed_thresholds_are_stated_and_marked(tmp_path):
    model = [
        {"name": "ships", "formula": "uniform(0, 1250)", "unit": "ships", "output": True},
        {"name": "fall", "formula": "uniform(100, 200)", "unit": "year"},
    ]
    typed = [{"target": "ships", "value": "1k"}, {"target": "fall", "value": "125 CE", "below": True}]
    report = outlined(tmp_path, "results", variables=model, thresholds=typed)
    said = "\n".join(prose(report.blocks))
    assert "The chance of more than 1,000 ships is 20%." in said and "a date before 125 CE is 25%." in said
    chart = next(block.chart for block in report.blocks if isinstance(block, block_types.Picture))
    assert chart.layers[-1].label == "20% above 1,000"


def test_sections_are_left_out_and_the_rest_renumbered_and_grey(tmp_path):
    report = outlined(
        tmp_path, variables=FLEET, report={"without": ["beliefs", "formulas", "method"], "greyscale": True}
    )
    headings = [block.text for block in report.blocks if isinstance(block, block_types.Heading)]
    assert headings == ["1. Results", "2. Assumptions", "3. Sensitivity", "4. Sources"]
    assert {block.figure.greyscale for block in report.blocks if isinstance(block, block_types.Picture)} == {True}


def test_the_command_takes_the_same_choices(tmp_path, capsys):
    path, out = project(tmp_path, variables=FLEET, author="First")[0], tmp_path / "out.html"
    assert main(["report", str(path), "-o", str(out), "--without", "sensitvity"]) == 1
    assert "Its sections are: results, timeline, assumptions" in capsys.readouterr().err
    assert main(["report", str(path), "-o", str(out), "--without", "Sensitivity", "--author", "Second"]) == 0
    assert [text in text_of(out) for text in ("Second", "First", "Sensitivity")] == [True, False, False]


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("pert(40M, 65M, 100M)", ["40 million", "65 million", "100 million", "PERT"]),
        ("uniform(31 BCE, 14 CE)", ["31 BCE", "", "14 CE", "Uniform"]),
        ("normal(p10=10, p90=30)", ["10", "20*", "30", "Normal, 80% within these limits"]),
        # 100 ± 1.96 × 10
        ("normal(100, 10)", ["80*", "100", "120*", "Normal, 95% within these limits"]),
        # The stated limits no longer hold.
        (
            "truncate(uniform(0, 100), max=40)",
            ["1.00*", "", "39*", "Uniform, cut off above 40, 95% within these limits"],
        ),
        ("chance(30%)", ["", "", "", "An event, with probability 30%"]),
        ("12.5%", ["", "12.5%", "", "Fixed"]),
    ],
)
def test_an_assumption_is_put_in_words(tmp_path, formula, cells):
    assert outlined(tmp_path, "assumptions", variables=variables(x=formula)).blocks[-1].grid.rows == [["x", *cells]]


def test_beliefs_within_formulas_and_tables_are_listed_with_short_sources(tmp_path):
    cited = ["A. Writer, An Illustrative Title of Some Length (Nowhere, 1999), 12-14"]
    columns = [{"name": "site", "type": "text"}, {"name": "size", "unit": "ha"}]
    tables = [
        {"name": "few", "key": "site", "columns": columns, "rows": [["Veii", "uniform(1, 2)"]], "sources": cited},
        {"name": "many", "columns": columns, "rows": [["", f"uniform(1, {2 + row})"] for row in range(13)]},
    ]
    grid = outlined(tmp_path, "assumptions", variables=variables(y="2 * uniform(3, 4)"), tables=tables).blocks[-1].grid
    assert grid.rows == [
        ["y: the belief in its formula", "3", "", "4", "Uniform", "", ""],
        ["few: size, Veii", "1", "", "2", "Uniform", "ha", "A. Writer 1999"],
        ["many: size", "", "", "", "A belief in each of 13 rows", "ha", ""],
    ]


def test_a_code_for_a_missing_value_is_no_assumption(tmp_path):
    rows = [["uniform(1, 2)"], ["-999"], ["?"], ["7"]]
    tables = [{"name": "t", "columns": [{"name": "size", "missing": ["-999", "?"]}], "rows": rows}]
    grid = outlined(tmp_path, "assumptions", variables=variables(y="2"), tables=tables).blocks[-1].grid
    assert [row[0] for row in grid.rows] == ["y", "size, row 1", "size, row 4"]
