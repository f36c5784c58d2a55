from msgspec.structs import replace

from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.document.table_edits import paste
from histprob_desktop.engine.compiling.axis_construction import read_column_cached
from histprob_desktop.engine.simulator import Simulator


def summing(cells):
    table = Table("pots", columns=(Column("height"),), rows=tuple((cell,) for cell in cells))
    return Document(tables=(table,), variables=(Variable("total", "sum(pots.height)"),))


def test_the_ranges_in_a_column_are_one_problem():
    document = summing(["7", *(f"{n}-{n + 3}" for n in range(30, 36))])
    for model, severity in ((document, "error"), (replace(document, variables=()), "notice")):
        (problem,) = Simulator().run(model, first=10).problems
        assert "such as “30-33”, in 6 rows" in problem.message
        assert (problem.severity, problem.place) == (severity, ("tables", 0, "rows", 1, 0))


def test_a_lone_range_keeps_its_remedies():
    (problem,) = Simulator().run(summing(["7", "30-33"]), first=10).problems
    assert problem.fixes


def test_an_edit_reads_only_the_column_that_it_changed():
    table, seen = Table("t", columns=(Column("a"), Column("b")), rows=(("1", "2"), ("3", "4"))), []
    for version in (table, paste(table, 1, 1, [["5"]])):
        for column in range(2):
            read_column_cached(version, column, "a test of reading", seen.append)
    assert seen == [("1", "3"), ("2", "4"), ("2", "5")]


def test_a_change_in_the_last_of_many_rows_reaches_the_result():
    simulator = Simulator()
    for last in (1, 2):
        run = simulator.run(summing(["1"] * 9000 + [str(last)]), first=10)
        assert run.results["total"].summary().mean == 9000 + last
