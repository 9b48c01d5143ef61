"""Works out plans before they are asked for."""

import datetime as dt
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from occupancy.campus.moments import ONE_DAY, on_the_clock
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, answer_room


def plan_present(planner: Planner, earlier: Planner, now: int) -> None:
    """Work out every room's answer under a new planner, so that no request waits for it."""
    snapshot = Snapshot(planner)
    with suppress(Exception), planner.following(earlier):  # a fault is logged by whoever asks
        for room in planner.timetable.rooms.values():
            answer_room(room, now, snapshot)


class PlanningAhead:
    """Plans today and tomorrow, a little at a time."""

    def __init__(self) -> None:
        self._begun: tuple[Planner, dt.date] | None = None
        self._unplanned: Iterator[tuple[dt.date, str]] = iter(())

    def work(self, planner: Planner, now: float, seconds: float) -> None:
        """Go on planning from where the last call stopped, for about `seconds`."""
        today = on_the_clock(int(now), planner.campus.zone).date()
        if self._begun != (planner, today):
            self._begun = planner, today
            self._unplanned = product((today, today + ONE_DAY), planner.timetable.rooms)
        pause = time.monotonic() + seconds
        for day, room_id in self._unplanned:
            with suppress(Exception):  # whoever asks for this plan meets the fault, and logs it
                planner.day(room_id, day)
            if time.monotonic() > pause:
                break
