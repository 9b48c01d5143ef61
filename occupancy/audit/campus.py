"""Audits a campus, one room at a time.

Only the record and the readings count, so a later fit or import changes nothing. The timetable is
asked just for what the record lacks, such as the CO2 limit of a room that was not served.
"""

import datetime as dt
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor

from occupancy.audit.airflow import Airflow, Verdict, judge_airflow, judge_test
from occupancy.audit.findings import Audit, RoomAudit
from occupancy.audit.room import RoomToday, audit_room
from occupancy.campus.directory import did_you_mean
from occupancy.campus.moments import SECONDS_A_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.names import ZONE, match_key
from occupancy.sensors.co2 import CO2_SILENCE_SECONDS, STUCK_SECONDS
from occupancy.sensors.presence import RECENT_DAYS, idle_level
from occupancy.sensors.readings import AIRFLOW, PEOPLE_KINDS, Kind, Series
from occupancy.sensors.record import NO_TIMELINE, Timeline
from occupancy.sensors.room_ids import by_present_id
from occupancy.sensors.stored import StoredReadings
from occupancy.sensors.window import Window
from occupancy.storage.database import Database
from occupancy.ventilation.room import DEFAULT_SPACE_TYPE, design_air

DEFAULT_DAYS = 28


def audit_window(first: dt.date | None, last: dt.date | None, zone: dt.tzinfo, now: int) -> Window:
    """The time to audit: by default the four weeks up to now, and never past now."""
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
    """Audit every room, a building's, or those named; and the airflow wherever it is measured.

    A store may have no database yet.
    """
    auditor = _Auditor(database, planner, window, building)
    chosen = auditor.room_ids if room_ids is None else auditor.room_ids & set(room_ids)
    with ThreadPoolExecutor(2) as pool:  # one room's query runs beside another's arithmetic
        rooms = list(filter(None, pool.map(auditor.room, sorted(chosen))))
    if building and not rooms and not planner.directory.building(building):
        like = did_you_mean(building, planner.directory.buildings())
        raise BadInput(f'There is no building "{building[:80]}".{like}')
    return Audit(window, planner.campus.zone, rooms, auditor.airflow())


class _Auditor:
    def __init__(
        self, database: Database | None, planner: Planner, window: Window, building: str
    ) -> None:
        self._database, self._planner, self._window = database, planner, window
        self._building = building
        self._spans = database.record.spans(*window) if database else []
        self._stored = StoredReadings(database, planner.timetable)
        recorded = database.record.room_ids(*window) if database else ()
        self._recorded = by_present_id(recorded, planner.directory)
        self._expected = set(self._recorded or _rooms_of_the_time(database, planner, window))
        self.room_ids = self._expected | {
            i for i in self._stored.room_ids() if not i.startswith(ZONE)
        }

    def room(self, room_id: str) -> RoomAudit | None:
        """Audit a room. None if it is in another building, or was neither served nor measured."""
        timeline, room = self.timeline(room_id), self._planner.timetable.rooms.get(room_id)
        described = timeline.answers[-1] if timeline.answers else room
        building = described.building if described else ""
        if self._building and self._key(building) != self._key(self._building):
            return None
        measured = {kind: self._measured(room_id, kind) for kind in PEOPLE_KINDS}
        has_readings = any(len(each.between(*self._window).at) for each in measured.values())
        if room_id not in self._expected and not has_readings:
            return None
        limit = co2_limit(self._planner, room_id, self._window.end - 1)
        today = RoomToday(limit, room.room_capacity if room else 0)
        return audit_room(RoomAudit(room_id, building), timeline, measured, today, self._window)

    def airflow(self) -> list[Airflow]:
        found = []
        for place in self._stored.room_ids([AIRFLOW]):
            rooms = rooms_of(place, self._planner)
            own = self._key(self._building)
            is_asked = any(own in ("", self._key(room.building)) for room in rooms)
            if is_asked and len((flows := self.flows(place)).at):
                design_cfm = sum(design_air(self._planner.spaces[r.room_id]).cfm for r in rooms)
                timelines = [self.timeline(room.room_id) for room in rooms]
                room_id, zone = ("", rooms[0].zone) if place.startswith(ZONE) else (place, "")
                verdict = judge_airflow(flows, timelines, design_cfm, self._planner.campus.zone)
                found.append(Airflow(room_id, zone, *verdict))
        return sorted(found, key=lambda each: each.verdict != "short")

    def flows(self, place: str) -> Series:
        return self._stored.measured(place, AIRFLOW, self._window)

    def timeline(self, room_id: str) -> Timeline:
        if self._database and (ids := self._recorded.get(room_id)):
            return self._database.record.timeline(ids, self._spans, *self._window)
        return NO_TIMELINE

    def _measured(self, room_id: str, kind: Kind) -> Series:
        """A room's readings of one kind.

        Devices are those above the idle level. CO2 reaches far enough to show a stuck sensor.
        """
        start, end = self._window
        margin = STUCK_SECONDS + CO2_SILENCE_SECONDS if kind == "co2_ppm" else 0
        series = self._stored.measured(room_id, kind, Window(start - margin, end + margin))
        if kind == "devices" and len(series.at):
            nights = Window(min(start, end - RECENT_DAYS * SECONDS_A_DAY), end)
            longer = self._stored.measured(room_id, kind, nights)
            idle = idle_level(longer, self._planner.campus.zone)
            return series._replace(values=(series.values - idle).clip(min=0))
        return series

    def _key(self, building: str) -> str:
        return match_key(self._planner.campus.building(building))


def rooms_of(place: str, planner: Planner) -> list[Room]:
    """The room, or the zone's rooms, that readings are kept under an id for."""
    if place.startswith(ZONE):
        return planner.directory.zone(place.removeprefix(ZONE))
    return list(filter(None, [planner.directory.room(place)]))


def verdict_on_test(
    database: Database, planner: Planner, zone: str, start: int, end: int
) -> tuple[Verdict, str]:
    """The verdict on a call for full air in a zone, by its flow station and those of its rooms."""
    auditor = _Auditor(database, planner, Window(2 * start - end, end), "")
    rooms, found = planner.directory.zone(zone), []
    for place in (ZONE + zone, *(room.room_id for room in rooms)):
        if len((flows := auditor.flows(place)).at):
            timelines = [auditor.timeline(each.room_id) for each in rooms_of(place, planner)]
            verdict, reason = judge_test(flows, timelines, start, end)
            found.append((verdict, reason if place.startswith(ZONE) else f"{place}: {reason}"))
    unmeasured: tuple[Verdict, str] = "unknown", "No airflow was measured."
    worst_first = ("short", "follows", "unknown")
    return min(found, key=lambda each: worst_first.index(each[0]), default=unmeasured)


def co2_limit(planner: Planner, room_id: str, at: int) -> int:
    """A room's limit in ppm, by today's settings."""
    if room_id not in planner.timetable.rooms:
        return planner.campus.co2_limit_ppm(DEFAULT_SPACE_TYPE)
    space = planner.space_on(room_id, on_the_clock(at, planner.campus.zone).date())
    return planner.campus.co2_limit_ppm(space.space_type)


def rooms_with_high_co2(database: Database, planner: Planner, window: Window) -> list[str]:
    """The rooms with a CO2 reading over their limit, found by one query."""
    highest = database.readings.highest("co2_ppm", *window)
    rooms = by_present_id(highest, planner.directory)
    return [
        room_id
        for room_id, ids in rooms.items()
        if max(highest[each] for each in ids) > co2_limit(planner, room_id, window.end - 1)
    ]


def _rooms_of_the_time(
    database: Database | None, planner: Planner, window: Window
) -> Iterable[str]:
    """The rooms to expect where no service ran: those last served before, or first after."""
    if database:
        before, after = database.record.last_span(window.start), database.record.spans(window.end)
        if nearest := before or next(iter(after), None):
            return by_present_id(database.record.room_ids(*nearest), planner.directory)
    return planner.timetable.rooms
