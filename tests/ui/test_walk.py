"""A short random walk. `python -m tests.benchmarks.walk` takes the long one."""

from histprob_desktop.document.examples import examples
from histprob_desktop.ui import workspace
from tests.ui.walk import Walk


def test_a_short_walk_meets_no_fault(tmp_path):
    with Walk(1, tmp_path) as walk:
        walk.tour(120, [None, examples()[0]])
    assert not walk.faults, walk.report()
    assert walk.used.total() >= 100


def test_the_walk_notices_stale_figures(tmp_path, monkeypatch):
    # Deaf to edits, such as the change in the number of scenarios with which every walk begins.
    monkeypatch.setattr(workspace, "_same_figures", lambda _before, _after: True)
    with Walk(1, tmp_path) as walk:
        walk.tour(1, examples()[:1])
    assert any(fault.startswith("Stale figures") for fault in walk.faults), walk.report()
