import threading

from histprob_desktop.control import Control
from histprob_desktop.ui import courtesy


def test_work_waits_for_a_late_window_and_goes_on_when_it_answers(monkeypatch):
    monkeypatch.setattr(courtesy, "_LATE", -1)
    monkeypatch.setattr(courtesy, "_LONGEST_WAIT", 600)
    pings = []
    control = Control(pause=courtesy.Courtesy(pings.append).pause).part(0, 1)
    control.check()
    assert len(pings) == 1
    work = threading.Thread(target=control.check, daemon=True)
    work.start()
    work.join(0.05)
    assert work.is_alive()
    pings[0]()
    work.join(60)
    assert not work.is_alive()


def test_a_window_that_never_answers_does_not_stop_the_work():
    pings = []
    control = Control(pause=courtesy.Courtesy(pings.append).pause)
    for _ in range(100_000):
        control.check()
    assert len(pings) == 1
