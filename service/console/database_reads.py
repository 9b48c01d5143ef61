"""The readings and the record that pages show.

While the database is failing there are none: a page then shows the plan, and says so.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from occupancy.audit.campus import rooms_of
from occupancy.campus.rooms import Room
from occupancy.errors import StorageError
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.readings import AIRFLOW, Kind, Series, of_the_room
from occupancy.sensors.record import Served
from occupancy.sensors.stored import StoredReadings
from occupancy.sensors.window import Window
from occupancy.ventilation.spans import Span
from service.state.live import LiveState


def is_database_readable(live: LiveState) -> bool:
    return live.knows_database and "database" not in live.troubles


def measured_and_served(
    room: Room, window: Window, live: LiveState, snapshot: Snapshot
) -> tuple[Mapping[Kind, Series], list[Served]]:
    """A room's readings by kind, and what it was sent.

    A part of a combined room has the whole's readings of each kind that it lacks.
    """
    with suppress(StorageError):
        if is_database_readable(live):
            stored = StoredReadings(live.database, snapshot.planner.timetable)
            readings: dict[Kind, Series] = {}
            for room_id in (*snapshot.planner.directory.wholes_of(room.room_id), room.room_id):
                series = stored.of_room(room_id, window)
                readings |= {e.kind: of_the_room(e.room_id, e.kind, series) for e in series}
            return readings, live.database.record.served(room.room_id, *window)
    return {}, []


def airflow_measured_and_served(
    place: str, window: Window, live: LiveState, snapshot: Snapshot
) -> tuple[Series | None, list[Served]]:
    """A room's or a zone's measured airflow, if it has any, and what its rooms were sent."""
    with suppress(StorageError):
        if is_database_readable(live):
            stored = StoredReadings(live.database, snapshot.planner.timetable)
            if len((flows := stored.measured(place, AIRFLOW, window)).at):
                record, rooms = live.database.record, rooms_of(place, snapshot.planner)
                return flows, [e for room in rooms for e in record.served(room.room_id, *window)]
    return None, []


def raised_by_sensors(rooms: Sequence[Room], past: Span, live: LiveState) -> list[tuple[str, Span]]:
    """When a sensor raised each room's air, with the room's id."""
    with suppress(StorageError):
        if past.start < past.end and is_database_readable(live):
            record = live.database.record
            spans = record.spans(*past)
            return [
                (room.room_id, Span(each.start, each.end))
                for room in (rooms if spans else ())
                for each in record.timeline([room.room_id], spans, *past).served()
                if each.answer.basis.startswith("live_")
            ]
    return []
