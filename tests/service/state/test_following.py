"""The threads that keep a service in step with its store."""

import threading

from service.state import live as live_module


def test_a_fault_while_loading_a_timetable_does_not_stop_the_following(api, monkeypatch):
    attempts, make_planner = threading.Semaphore(0), live_module._planner

    def fail(*_):
        attempts.release()
        raise ZeroDivisionError

    monkeypatch.setattr(live_module, "_planner", fail)
    store = api.live.store
    with store.locked():
        version = store.serve_timetable(api.live.snapshot.planner.timetable)
    assert attempts.acquire(timeout=20)
    assert attempts.acquire(timeout=20), "the thread ended at its first fault"

    monkeypatch.setattr(live_module, "_planner", make_planner)
    api.live.follow_store()
    assert api.live.timetable.version == version
