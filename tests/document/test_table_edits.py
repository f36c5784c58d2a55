import pytest

from histprob_desktop.document import table_edits
from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.document.table_edits import Block
from histprob_desktop.problems import Mistake

TABLE = Table(
    "t",
    key="name",
    columns=(Column("name", "text"), Column("a"), Column("b")),
    rows=(("Italy", "1", "2"), ("Row 4", "3", "2"), ("Gaul", "5", "")),
)


def test_untouched_rows_stay_the_same_objects():
    pasted = table_edits.paste(TABLE, 0, 1, [["1"], ["9"]])
    assert pasted.rows[1] == ("Row 4", "9", "2")
    assert pasted.rows[0] is TABLE.rows[0] and pasted.rows[2] is TABLE.rows[2]


def test_a_paste_adds_rows_with_keys_of_their_own_and_columns_of_the_right_type():
    pasted = table_edits.paste(TABLE, 2, 2, [["6", "Lyon (Lugdunum)", "pert(1, 2, 3)"], ["7", "a", "39-42"]])
    assert [column.type for column in pasted.columns[3:]] == ["text", "formula"]
    assert pasted.rows[0] == ("Italy", "1", "2", "", "")
    assert pasted.rows[3] == ("Row 5", "", "7", "a", "39-42")


def test_blocks_are_filled_and_copied():
    block = Block(range(3), range(1, 2))
    assert [row[1] for row in table_edits.fill_down(TABLE, [block]).rows] == ["1", "1", "1"]
    assert table_edits.fill(TABLE, [Block(range(1), range(1, 3))], "").rows[0] == ("Italy", "", "")
    apart = [Block(range(2, 3), range(2)), Block(range(1), range(2))]
    assert list(table_edits.cells_in(TABLE, apart)) == [["Italy", "1"], ["Gaul", "5"]]


def test_a_key_must_be_filled_in_and_unique():
    assert table_edits.with_key(TABLE, 1).key == "a"
    with pytest.raises(Mistake, match="rows 1 and 2 both have “2”"):
        table_edits.with_key(TABLE, 2)
    with pytest.raises(Mistake, match="empty in row 2"):
        table_edits.with_key(table_edits.delete_rows(TABLE, {0}), 2)


@pytest.mark.parametrize(("formula", "numbered"), [("t.a[2]", True), ("x[14 CE]", False), ("max(1, 2)", False)])
def test_picks_by_number_are_noticed(formula, numbered):
    document = Document(variables=(Variable("v", formula),))
    assert table_edits.picks_by_number(document, table_edits.with_key(TABLE, None)) is numbered
    assert not table_edits.picks_by_number(document, TABLE)
