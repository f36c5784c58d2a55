from PySide6.QtWidgets import QToolButton

from histprob_desktop.document.model import Dating
from histprob_desktop.ui.tables.periods_editor import PeriodsEditor


def test_adding_a_period_keeps_the_name_that_is_being_typed(qtbot, press):
    editor = PeriodsEditor()
    editor.show_dating(Dating())
    editor.edited.connect(lambda _label, dating: editor.show_dating(dating))
    editor.show()
    editor.activateWindow()
    qtbot.waitUntil(editor.isActiveWindow)
    add = next(each for each in editor.findChildren(QToolButton) if each.accessibleName() == "Add a period")
    for name in ("Flavian", "Severan"):
        add.click()
        press(name)
    add.click()
    assert [period.name for period in editor.periods.dating.periods] == ["Flavian", "Severan"]
    editor.close()
