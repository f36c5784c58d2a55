from PySide6.QtWidgets import QLabel, QLineEdit

from histprob_desktop.ui.widgets.captioned_row import captioned_row, show_captioned
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.layouts import container


def test_a_hidden_field_takes_its_own_caption_and_width_with_it():
    fields = [accessible(QLineEdit(), name) for name in "abc"]
    grid = captioned_row(*((field, 1) for field in fields))
    grid.addWidget(QLineEdit(), 1, 3)
    row = container(grid)
    show_captioned(grid, {fields[1]: False})
    assert [field.isVisibleTo(row) for field in fields] == [True, False, True]
    assert [label.text() for label in row.findChildren(QLabel) if label.isVisibleTo(row)] == ["a", "c"]
    assert [grid.columnStretch(column) for column in range(3)] == [1, 0, 1]
