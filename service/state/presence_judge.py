"""Keeps the verdicts on each room's sensors up to date, a few rooms at a time."""

import time
from collections.abc import Iterable, Mapping

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import on_the_clock
from occupancy.forecast.sensed import is_outnumbered
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.presence import (
    PRESENCE_KINDS,
    UNJUDGED,
    Presence,
    classes_around,
    first_needed,
    judge,
    undercounts,
)
from occupancy.sensors.readings import CLOCK_SKEW_SECONDS, COUNT_FRESH_SECONDS, HAND, Series
from occupancy.sensors.room_ids import present_id
from occupancy.storage.database import Database


class PresenceJudge:
    """Judges a room as of its newest reading. One that waits for its turn keeps its drop-in air."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._timetable: Timetable | None = None
        self._judged_at: dict[str, int] = {}
        self._due: dict[str, None] = {}
        """Room ids, in order of turn."""

    def note(self, fresh: Iterable[Series], snapshot: Snapshot) -> None:
        """Queue each room with a reading that its verdicts do not allow for."""
        for series in fresh:
            if series.kind in PRESENCE_KINDS:
                room_id = present_id(series.room_id, snapshot.planner.directory)
                known = snapshot.presence.get(room_id, UNJUDGED)
                is_old = series.at[0] < self._judged_at.get(room_id, 0) - COUNT_FRESH_SECONDS
                is_new = (series.kind, series.sensor) not in known.verdicts  # as a hand count is
                if is_old or is_new or series.at[-1] >= known.until:
                    self._due[room_id] = None

    def work(self, snapshot: Snapshot, now: float, seconds: float) -> Mapping[str, Presence]:
        """New verdicts, for as many rooms as can be judged in some seconds of this thread."""
        if snapshot.planner.timetable is not self._timetable:
            self._timetable = snapshot.planner.timetable
            self._due |= dict.fromkeys(snapshot.counts)
        judged, deadline = {}, time.thread_time() + seconds
        while self._due and time.thread_time() < deadline:
            room_id = next(iter(self._due))
            judged[room_id] = self._judge(room_id, snapshot, now + CLOCK_SKEW_SECONDS)
            del self._due[room_id]
        return judged

    def _judge(self, room_id: str, snapshot: Snapshot, latest: float) -> Presence:
        timetable = snapshot.planner.timetable
        held = [r for r in snapshot.counts.get(room_id, ()) if r.kind in PRESENCE_KINDS]
        at = max((each.at for each in held if each.at <= latest), default=0)
        if not (at and timetable.campus.timezone and (room := timetable.rooms.get(room_id))):
            return UNJUDGED
        classes, until = classes_around(room_id, at, timetable)
        window, stored = (first_needed(classes, at), at + 1), self._database.readings
        kinds = {each.kind for each in held}
        sensors = [each for kind in kinds for each in stored.of_room(room_id, kind, *window)]
        zone, meetings = timetable.campus.zone, []
        if "headcount" in kinds:
            since = on_the_clock(window[0], zone).replace(tzinfo=None)
            meetings = self._database.meetings.between(since, room_ids=[room_id])
        else:
            sensors += [
                e for e in stored.of_room(room_id, "headcount", *window) if e.sensor == HAND
            ]
        self._judged_at[room_id] = at
        verdicts = judge(sensors, classes, room.room_capacity, at, zone)
        is_short = undercounts(room_id, sensors, meetings, zone)
        return Presence(
            verdicts, until, is_short or is_outnumbered(room, sensors, snapshot.planner)
        )
