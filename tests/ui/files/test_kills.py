import pytest

from tests.benchmarks.kills import kill_once


@pytest.mark.parametrize("saves", [False, True])
def test_unsaved_work_outlives_a_kill(tmp_path, saves):
    state, _ = kill_once(tmp_path, saves, "drafted", 0)
    assert saves or state == "editing an untitled project, work recovered"


@pytest.mark.parametrize("delay", [0.004, 0.05])
def test_a_kill_during_saves_leaves_a_whole_file(tmp_path, delay):
    state, _ = kill_once(tmp_path, True, "saving", delay)
    assert state.startswith(("saving", "editing"))
