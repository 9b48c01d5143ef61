"""The audit of the last 24 hours, for the first page. A slow one runs in the background."""

import threading
import time
from weakref import WeakKeyDictionary

from occupancy.audit.campus import audit_campus, rooms_with_high_co2
from occupancy.audit.findings import Audit
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.errors import StorageError
from occupancy.sensors.readings import AIRFLOW
from occupancy.sensors.window import Window
from service.console.database_reads import is_database_readable
from service.logs import log_fault
from service.state.live import LiveState

_FRESH_SECONDS = 60
_SHOWN_SECONDS = 3600
"""An older result is not shown while a new one is worked out."""
_QUICK_SECONDS = 0.05
"""A page waits for an audit that last took no longer than this."""
_MAX_WAIT_SECONDS = 0.25
_REST_FACTOR = 10
"""A slow audit rests this many times its own length, which leaves the processor to forecasts."""


class _RecentAudit:
    def __init__(self) -> None:
        self._audit: Audit | None = None
        self._readings: object = None
        self._took = self._rests_until = 0.0
        self._worker: threading.Thread | None = None
        self._starting = threading.Lock()

    def get(self, live: LiveState, now: int) -> Audit | None:
        with self._starting:
            is_idle = not (self._worker and self._worker.is_alive())
            if starts := is_idle and self._is_due(live, now):
                self._worker = threading.Thread(target=self._work, args=(live, now), daemon=True)
                self._worker.start()
        if starts and self._worker and self._took <= _QUICK_SECONDS:
            self._worker.join(_MAX_WAIT_SECONDS)
        return self._audit if self._age(now) < _SHOWN_SECONDS else None

    def _age(self, now: int) -> float:
        return abs(now - self._audit.window.end) if self._audit else float("inf")

    def _is_due(self, live: LiveState, now: int) -> bool:
        has_news = live.snapshot.counts is not self._readings or self._age(now) >= _FRESH_SECONDS
        return has_news and (self._took <= _QUICK_SECONDS or time.monotonic() >= self._rests_until)

    def _work(self, live: LiveState, now: int) -> None:
        began, snapshot = time.thread_time(), live.snapshot
        database, window = live.database, Window(now - SECONDS_A_DAY, now + 1)
        try:
            counted = database.readings.highest("headcount", *window)
            rooms = (snapshot.planner.directory.room(i) for i, most in counted.items() if most)
            room_ids = {room.room_id for room in rooms if room}
            room_ids.update(rooms_with_high_co2(database, snapshot.planner, window))
            if room_ids or database.readings.room_ids(AIRFLOW):
                live.write_record()
                self._audit = audit_campus(database, snapshot.planner, window, room_ids=room_ids)
            else:
                self._audit = Audit(window, snapshot.planner.campus.zone, [])
            self._readings = snapshot.counts
        except StorageError:  # the first page says that the database is failing
            self._audit = None
        except Exception:
            log_fault("audit_failed")
            self._audit = None
        self._took = time.thread_time() - began
        self._rests_until = time.monotonic() + _REST_FACTOR * self._took


_OF_EACH_SERVICE: WeakKeyDictionary[LiveState, _RecentAudit] = WeakKeyDictionary()


def recent_audit(live: LiveState, now: int) -> Audit | None:
    """The latest audit. None while the first is under way, or the database cannot be read."""
    if not is_database_readable(live):
        return None
    return _OF_EACH_SERVICE.setdefault(live, _RecentAudit()).get(live, now)
