"""Audits a campus, one room at a time.

Only the record and the readings count, so a later fit or import changes nothing. The timetable is
asked just for what the record lacks: the CO2 limit and building of a room that was not served.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable

from occupancy.audit.findings import Audit, RoomAudit
from occupancy.audit.room import audit_room
from occupancy.campus.directory import did_you_mean
from occupancy.campus.moments import on_the_clock
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.names import match_key
from occupancy.sensors.readings import KINDS, Series
from occupancy.sensors.record import NO_TIMELINE
from occupancy.sensors.stored import StoredReadings
from occupancy.sensors.window import Window
from occupancy.storage.database import Database
from occupancy.ventilation.room import DEFAULT_SPACE_TYPE

DEFAULT_DAYS = 28


def audit_window(first: dt.date | None, last: dt.date | None, zone: dt.tzinfo, now: int) -> Window:
    """By default the four weeks up to now. It never reaches past now."""
    today = on_the_clock(now, zone).date()
    last_day = min(last.date() if isinstance(last, dt.datetime) else last or today, today)
    start, end = Window.of(first or last_day - dt.timedelta(DEFAULT_DAYS - 1), last, zone)
    if start > now:
        raise BadInput(f"`from` is {first}, in the future. An audit covers the past.")
    return Window(start, min(end, now + 1))


def audit_campus(
    database: Database | None,
    planner: Planner,
    window: Window,
    building: str = "",
    room_ids: Collection[str] | None = None,
) -> Audit:
    """Of every room, or of a building's, or of those named. A store may have no database yet."""
    campus, rooms = planner.campus, []
    spans = database.record.spans(*window) if database else []
    stored = StoredReadings(database, planner.timetable) if database else None
    recorded = _by_present_id(database.record.room_ids(*window) if database else (), planner)
    expected = set(recorded or _rooms_of_the_time(database, planner, window))
    candidates = expected | set(stored.room_ids() if stored else ())
    wanted, buildings = match_key(campus.building(building)), set()

    for room_id in sorted(candidates if room_ids is None else candidates & set(room_ids)):
        timeline = NO_TIMELINE
        if database and room_id in recorded:
            timeline = database.record.timeline(recorded[room_id], spans, *window)
        room = planner.timetable.rooms.get(room_id)
        home = timeline.answers[-1].building if timeline.answers else room.building if room else ""
        buildings.add(home)
        if building and match_key(campus.building(home)) != wanted:
            continue
        measured = {
            kind: stored.measured(room_id, kind, window)
            if stored
            else Series.of(room_id, kind, (), ())
            for kind in KINDS
        }
        if room_id in expected or any(len(series.at) for series in measured.values()):
            limit = co2_limit(planner, room_id, window.end - 1)
            rooms.append(audit_room(RoomAudit(room_id, home), timeline, measured, limit, window))

    if building and not rooms and not planner.directory.building(building):
        like = did_you_mean(building, buildings)
        raise BadInput(f'There is no building "{building[:80]}".{like}')
    return Audit(window, campus.zone, rooms)


def co2_limit(planner: Planner, room_id: str, at: int) -> int:
    """A room's limit in ppm, by today's settings."""
    if room_id not in planner.timetable.rooms:
        return planner.campus.co2_limit_ppm(DEFAULT_SPACE_TYPE)
    space = planner.space_on(room_id, on_the_clock(at, planner.campus.zone).date())
    return planner.campus.co2_limit_ppm(space.space_type)


def rooms_with_high_co2(database: Database, planner: Planner, window: Window) -> list[str]:
    """By one query: the rooms that are worth auditing for exceedances."""
    highest = database.readings.highest("co2_ppm", *window)
    rooms = _by_present_id(highest, planner)
    return [
        room_id
        for room_id, ids in rooms.items()
        if max(highest[each] for each in ids) > co2_limit(planner, room_id, window.end - 1)
    ]


def _rooms_of_the_time(
    database: Database | None, planner: Planner, window: Window
) -> Iterable[str]:
    """Where no service ran at all: the rooms as it last served them before, or first did after."""
    if database:
        before, after = database.record.last_span(window.start), database.record.spans(window.end)
        if nearest := before or next(iter(after), None):
            return _by_present_id(database.record.room_ids(*nearest), planner)
    return planner.timetable.rooms


def _by_present_id(room_ids: Iterable[str], planner: Planner) -> dict[str, list[str]]:
    rooms = defaultdict(list)
    for room_id in room_ids:
        room = planner.directory.room(room_id)
        rooms[room.room_id if room else room_id].append(room_id)
    return dict(rooms)
