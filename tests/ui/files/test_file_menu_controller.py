import errno
import os
import shutil
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QTableWidget

from histprob_desktop.document import edits
from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.document.project_files import load, save
from histprob_desktop.ui.files import blocking_io
from histprob_desktop.ui.files.recent import recent_files
from histprob_desktop.ui.files.recovery_drafts import ProjectOrigin, RecoveryDraft
from histprob_desktop.ui.files.restore_dialogs import differences
from histprob_desktop.ui.files.welcome_dialog import WelcomeDialog


def write(host, notes):
    host.workspace.edit("Edit notes", edits.put(host.workspace.document, ("notes",), notes))


def drafts(data):
    return list(data.glob("unsaved/*/unsaved.histprob"))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "stick").mkdir()
    save(Document(notes="old"), tmp_path / "stick" / "rome.histprob")
    return tmp_path / "stick" / "rome.histprob"


@pytest.fixture
def edited(host, path):
    host.files.open_path(path)
    write(host, "mine")
    return host


def test_save_and_reopen_under_an_awkward_name(host, launch, user, tmp_path):
    name = "Ῥώμη & 羅馬 [1] 100% #v1.2"
    write(host, "mine")
    assert host.isWindowModified()
    user.paths = [tmp_path / name]
    host.choose("Save")
    assert not host.isWindowModified()
    assert host.windowTitle().startswith(name)
    other = launch()
    other.choose("Open recent", "Ῥώμη")
    assert other.workspace.document == host.workspace.document
    assert recent_files() == [other.files.path] == [tmp_path / f"{name}.histprob"]
    other.choose("Open recent", "Clear")
    assert recent_files() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere names are Unicode, or cannot hold *")
def test_a_name_that_is_not_even_text(qtbot, host, data, path):
    path = path.rename(path.with_name(os.fsdecode(b"caf\xe9 [*] <b>.histprob")))
    assert host.files.open_path(path)
    write(host, "mine")
    qtbot.waitUntil(lambda: bool(drafts(data)))
    assert host.files.save()
    assert (load(path).notes, recent_files()) == ("mine", [path])


def test_an_added_suffix_does_not_replace_a_file_unasked(host, user, path):
    user.paths, user.will = [path.with_suffix(""), ""], ["Cancel"]
    assert not host.files.save()
    assert load(path).notes == "old"


@pytest.mark.parametrize(
    ("answer", "on_disk", "shown"), [("Save", "mine", ""), ("Don’t save", "old", ""), ("Cancel", "old", "mine")]
)
def test_new_asks_before_work_is_lost(edited, user, path, answer, on_disk, shown):
    user.will = [answer]
    edited.choose("New")
    assert (load(path).notes, edited.workspace.document.notes) == (on_disk, shown)
    assert edited.isWindowModified() == (answer == "Cancel")


def test_cancelling_the_file_dialog_keeps_the_window_open(host, user):
    write(host, "mine")
    user.will, user.paths = ["Save"], [""]
    assert not host.files.may_close()


def test_a_damaged_file_is_explained_and_nothing_changes(edited, user, path):
    damaged = path.with_name("damaged.histprob")
    damaged.write_text('{"format": "histprob", "version": 1, "<b>": 1}')
    user.paths, user.will = [damaged], ["Don’t save", "OK"]
    edited.choose("Open")
    assert "“<b>” is not known" in user.read[-1]
    assert (edited.files.path, edited.workspace.document.notes, edited.isWindowModified()) == (path, "mine", True)


def test_text_in_a_cell_editor_is_saved(qtbot, edited, path):
    table = QTableWidget(1, 1)
    table.itemChanged.connect(lambda item: write(edited, item.text()))
    edited.setCentralWidget(table)
    table.show()
    edited.activateWindow()
    qtbot.waitUntil(edited.isActiveWindow)
    table.edit(table.model().index(0, 0))
    qtbot.keyClicks(table.findChild(QLineEdit), "half typed")
    edited.choose("Save")
    assert load(path).notes == "half typed"


@pytest.mark.parametrize(
    ("answer", "files"),
    [
        ("Keep both", {"rome": "theirs", "rome (my version)": "mine"}),
        ("Replace it with mine", {"rome": "mine"}),
        ("Cancel", {"rome": "theirs"}),
    ],
)
def test_a_second_window_s_save_is_noticed(edited, launch, user, path, answer, files):
    other = launch()
    other.files.open_path(path)
    write(other, "theirs")
    other.choose("Save")
    user.will = [answer]
    edited.choose("Save")
    assert {file.stem: load(file).notes for file in path.parent.iterdir()} == files
    assert edited.isWindowModified() == (answer == "Cancel")


def test_a_vanished_drive_offers_save_as(edited, user, path, tmp_path):
    shutil.rmtree(path.parent)
    user.will, user.paths = ["Save as…"], [tmp_path / "rescued.histprob"]
    edited.choose("Save")
    assert "unplugged" in user.read[0]
    assert load(tmp_path / "rescued.histprob").notes == "mine"


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_save_keeps_the_old_file_and_the_work(edited, user, path, monkeypatch, code, cause):
    write_bytes = type(path).write_bytes

    def half(self, content):
        if self.parent != path.parent:
            return write_bytes(self, content)
        write_bytes(self, content[:9])
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(type(path), "write_bytes", half)
    user.will = ["Save", "Try again", "Cancel"]
    assert not edited.files.may_close()
    assert cause in user.read[1]
    assert [load(file).notes for file in path.parent.iterdir()] == ["old"]
    assert edited.isWindowModified()


def test_restoring_a_version_is_an_edit_that_can_be_undone(edited, user, path):
    edited.choose("Save")
    user.will = ["Restore this version"]
    edited.choose("Earlier versions")
    assert (edited.workspace.document.notes, load(path).notes, edited.isWindowModified()) == ("old", "mine", True)
    edited.workspace.undo_stack.undo()
    assert (edited.workspace.document.notes, edited.isWindowModified()) == ("mine", False)


def test_a_ruined_file_comes_back_from_its_versions(edited, launch, user, path):
    edited.choose("Save")
    path.write_text("{")
    other = launch()
    user.will = ["Show earlier versions…", "Restore this version"]
    other.files.open_path(path)
    assert (other.workspace.document.notes, other.files.path, other.isWindowModified()) == ("mine", None, True)


def test_differences_are_put_in_words():
    now = Document(variables=(Variable("a", "1"), Variable("b", "2")))
    then = Document(title="T", variables=(Variable("a", "3"), Variable("c", "4")))
    assert list(differences(now, then)) == [
        "Sets a = 3\n(it is now 1)",
        "Brings back c = 4",
        "Removes b",
        "Changes title",
    ]


def test_drafts_come_with_edits_and_go_with_save_undo_and_close(qtbot, edited, user, data):
    edited.workspace.undo_stack.undo()
    for leave in (edited.workspace.undo_stack.undo, edited.files.save, edited.files.may_close):
        write(edited, leave.__name__)
        qtbot.waitUntil(lambda leave=leave: [load(draft).notes for draft in drafts(data)] == [leave.__name__])
        user.will = ["Don’t save"] if leave == edited.files.may_close else []
        leave()
        qtbot.waitUntil(lambda: not list(data.glob("unsaved/*")))


def test_a_living_window_s_work_is_not_offered_to_another(qtbot, edited, launch, user, data):
    qtbot.waitUntil(lambda: bool(drafts(data)))
    user.will = ["OK"]
    launch().choose("Recover")
    assert "No unsaved work" in user.read[0]
    assert drafts(data)


def abandon(data, notes, origin):
    draft = RecoveryDraft.new(data / "unsaved", origin)
    draft.write(Document(notes=notes))
    draft.release()


def test_each_of_several_drafts_can_be_recovered_kept_or_discarded(launch, user, data):
    for notes in "abc":
        abandon(data, notes, ProjectOrigin())
    first, second = launch(), launch()
    user.will = ["Recover", "Decide later", "Discard…", "Discard", "Recover"]
    first.files.start(None)
    second.choose("Recover")
    assert len(drafts(data)) == 3
    second.choose("Recover")
    recovered = {first.workspace.document.notes, second.workspace.document.notes}
    assert len(recovered) == 2
    assert first.isWindowModified()
    assert {load(draft).notes for draft in drafts(data)} == recovered


def test_recovered_work_does_not_go_over_a_later_save(host, user, data, path):
    abandon(data, "crashed", ProjectOrigin("rome", str(path), "digest of an earlier file"))
    user.will = ["Recover", "Keep both"]
    host.files.start(path)
    host.choose("Save")
    assert (load(path).notes, load(host.files.path).notes) == ("old", "crashed")


def test_a_draft_that_was_saved_after_all_is_not_offered(host, data, path):
    abandon(data, "old", ProjectOrigin("rome", str(path)))
    host.files.start(path)
    assert not drafts(data)


def test_a_failing_autosave_is_told_once_and_tried_again(qtbot, host, user, data):
    data.touch()
    user.will = ["OK"]
    write(host, "mine")
    qtbot.waitUntil(lambda: bool(user.read) and not QApplication.activeModalWidget())
    assert "safety copy" in user.read[0]
    data.unlink()
    qtbot.waitUntil(lambda: bool(drafts(data)))


def test_the_welcome_opens_an_example_as_a_copy(qtbot, host):
    host.files.start(None)
    welcome = host.findChild(WelcomeDialog)
    welcome.again.click()
    qtbot.mouseClick(welcome.links[0], Qt.MouseButton.LeftButton)
    assert (host.workspace.document, host.files.path) == (load(examples()[1].path), None)
    host.choose("Open an example", examples()[0].title[:12])
    assert host.workspace.document == load(examples()[0].path)
    host.files.start(None)
    assert not QApplication.activeModalWidget()


def test_the_window_lives_while_slow_file_work_goes_on(host, monkeypatch):
    shown = threading.Event()
    monkeypatch.setattr(blocking_io, "_DIALOG_DELAY_MS", 0)
    monkeypatch.setattr(blocking_io._BusyDialog, "paintEvent", lambda self, event: shown.set())
    assert blocking_io.wait_for(host, "Saving", lambda: shown.wait(30))
    assert not QApplication.activeModalWidget()


def test_a_formula_being_typed_in_the_real_window_is_saved(qtbot, window, path):
    save(Document(variables=(Variable("a", "1"),)), path)
    window.files.open_path(path)
    window.workspace.reveal(("variables", 0, "formula"), (0, 1))
    qtbot.keyClicks(window.focusWidget(), "2 + 3")
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert load(path).variables[0].formula == "2 + 3"
    assert not window.isWindowModified()
