"""What must hold of every tab, whatever it holds."""

from PySide6.QtWidgets import QAbstractButton

from histprob_desktop.document import storage
from histprob_desktop.document.examples import examples
from tests.ui.controls import StrayWatch, controls, nameless


def test_every_control_has_a_name_and_none_is_shown_as_a_window(window, workspace):
    found = set()
    with StrayWatch() as strays:
        for example in examples():
            workspace.reset(storage.load(example.path))
            for title in window.pages:
                window.show_panel(title)
                assert controls(window.pages[title])
                # A hidden button may be given its words only when it is shown.
                ready = [each for each in controls(window) if each.isVisible() or not isinstance(each, QAbstractButton)]
                found.update(nameless(ready))
    assert not found and not strays.seen, "\n".join([*sorted(found), *strays.seen])
