import pytest

from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load
from histprob_desktop.ui.files.recovery_drafts import ProjectOrigin, RecoveryDraft, abandoned_drafts

LOCKS = {"empty": b"", "zeros": bytes(90), "another machine": b"4242\nhistprob\nold-name\n" + b"f" * 32 + b"\n1\n"}


@pytest.mark.parametrize("content", LOCKS.values(), ids=LOCKS)
def test_work_is_offered_whatever_its_lock_file_says_but_only_once_its_window_is_gone(tmp_path, content):
    draft = RecoveryDraft.new(tmp_path, ProjectOrigin())
    draft.write(Document("mine"))
    (lock,) = tmp_path.glob("*.lock")
    assert not abandoned_drafts(tmp_path)
    draft.release()
    lock.write_bytes(content)
    (found,) = abandoned_drafts(tmp_path)
    assert load(found.path).title == "mine"
    assert not abandoned_drafts(tmp_path)
    found.discard()


@pytest.mark.parametrize(
    ("title", "origin", "name"),
    [("Rome", ProjectOrigin(), "Rome"), ("", ProjectOrigin(), "Untitled"), ("Rome", ProjectOrigin("a", "a.x"), "a")],
)
def test_work_that_has_no_file_goes_by_its_title(tmp_path, title, origin, name):
    draft = RecoveryDraft.new(tmp_path, origin)
    draft.write(Document(title))
    draft.release()
    (found,) = abandoned_drafts(tmp_path)
    found.discard()
    assert found.origin.name == name
