from datetime import datetime
from itertools import count
from time import time_ns

import pytest

from histprob_desktop.document import saved_versions as module
from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load, save
from histprob_desktop.document.saved_versions import ChangedOnDisk, History, digest_on_disk


@pytest.fixture
def history(tmp_path, monkeypatch):
    # A test saves faster than the clock of Windows ticks.
    calls = count(step=1000)
    monkeypatch.setattr(module, "time_ns", lambda: time_ns() + next(calls))
    return History(tmp_path / "versions")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.histprob"


def titles(history, path):
    return [load(version.path).title for version in history.versions(path)]


def test_each_save_and_the_file_it_first_replaced_are_kept_once(history, path):
    save(Document("original"), path)
    digest = digest_on_disk(path)
    for title in ("a", "b", "b", "a"):
        digest = history.save(Document(title), path, digest)
    assert titles(history, path) == ["a", "b", "original"]
    assert titles(history, path.with_name("other.histprob")) == []


def test_a_change_on_disk_is_noticed_and_kept_if_replaced(history, path):
    digest = history.save(Document("mine"), path, None)
    save(Document("them"), path)
    with pytest.raises(ChangedOnDisk):
        history.save(Document("more"), path, digest)
    assert load(path).title == "them"
    history.save(Document("more"), path, None)
    assert set(titles(history, path)) == {"more", "them", "mine"}


def test_a_touched_or_deleted_file_is_no_conflict(history, path):
    digest = history.save(Document("a"), path, None)
    path.touch()
    digest = history.save(Document("b"), path, digest)
    path.unlink()
    history.save(Document("c"), path, digest)
    assert load(path).title == "c"


def test_pruning_keeps_the_latest_and_one_a_day(history, path, monkeypatch):
    monkeypatch.setattr(module, "KEEP_LATEST", 2)
    monkeypatch.setattr(module, "KEEP_DAYS", 3)
    for day in range(1, 5):
        for hour in (9, 10, 11):
            stamp = int(datetime(2020, 5, day, hour).timestamp()) * 10**9
            monkeypatch.setattr(module, "time_ns", lambda stamp=stamp: stamp)
            history.save(Document(f"{day}/{hour}"), path, None)
    assert titles(history, path) == ["4/11", "4/10", "3/11", "2/11"]


def test_saving_works_where_no_history_can_be_kept(tmp_path, path):
    (tmp_path / "blocked").touch()
    History(tmp_path / "blocked").save(Document("a"), path, None)
    assert load(path).title == "a"
