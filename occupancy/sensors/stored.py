"""Lists and deletes a room's stored readings, for the command, the API and the pages."""

from collections.abc import Iterator, Sequence

from occupancy.bookings.timetable import Timetable
from occupancy.sensors.readings import KINDS, Kind, Series, by_sensor, of_the_room, sensor_name
from occupancy.sensors.room_ids import by_present_id, present_id
from occupancy.sensors.window import Window
from occupancy.storage.database import Database
from occupancy.wording import counted

_MEETING_STEP_SECONDS = 10 * 60
_MEETINGS = "meetings"


class StoredReadings:
    """Every value as it was stored, under a room's present id and its former ones.

    Rooms that have left the timetable are here too, so that they can be audited and deleted.
    """

    def __init__(self, database: Database | None, timetable: Timetable) -> None:
        """A store that has no database yet has no readings."""
        self._database, self._zone = database, timetable.campus.zone
        self._directory = timetable.directory
        stored: dict[str, list[str]] = {}
        if database:
            stored = {kind: database.readings.room_ids(kind) for kind in KINDS}
            stored[_MEETINGS] = database.meetings.room_ids()
        self._ids = {table: by_present_id(ids, self._directory) for table, ids in stored.items()}

    def room_ids(self, kinds: Sequence[str] = (*KINDS, _MEETINGS)) -> list[str]:
        """The present ids of the rooms and zones that have such readings."""
        return sorted({room_id for kind in kinds for room_id in self._ids.get(kind, ())})

    def known_id(self, name: str) -> str | None:
        """The id of a room that is in the timetable, or that has left readings behind."""
        is_known = self._directory.sensed_place(name) or name in self.room_ids()
        return present_id(name, self._directory) if is_known else None

    def of_room(
        self, room_id: str, window: Window, kinds: Sequence[Kind] = KINDS, sensor: str | None = None
    ) -> list[Series]:
        """A series for each sensor. A counted meeting stands as one headcount, at its start."""
        parts = (each for kind in kinds for each in self._parts(room_id, kind, window))
        sensor = sensor and sensor_name(sensor)
        return by_sensor(room_id, (each for each in parts if sensor in (None, each.sensor)))

    def measured(self, room_id: str, kind: Kind, window: Window) -> Series:
        """A kind's sensors together. A counted meeting stands as a headcount throughout."""
        parts = self._parts(room_id, kind, window, throughout=True)
        return of_the_room(room_id, kind, parts).between(*window)

    def delete(
        self,
        room_id: str,
        window: Window,
        kinds: Sequence[Kind],
        sensor: str | None,
        made: int,
        author: str,
    ) -> int:
        """Delete a room's readings, note that in the history, and say how many there were."""
        if self._database is None:
            return 0
        sensor = sensor and sensor_name(sensor)
        ids = sorted({each for kind in kinds for each in self._stored_ids(room_id, kind)})
        deleted = self._database.readings.delete(ids, kinds, *window, sensor)
        if "headcount" in kinds and (ids := self._stored_ids(room_id, _MEETINGS)):
            deleted += self._database.meetings.delete(ids, *window.on_the_clock(self._zone), sensor)
        if deleted:
            what = f"Deleted {counted(deleted, 'reading')} of {room_id}."
            self._database.history.note(made, author, what)
        return deleted

    def _parts(
        self, room_id: str, kind: Kind, window: Window, throughout: bool = False
    ) -> Iterator[Series]:
        if self._database is None:
            return
        for stored_id in self._stored_ids(room_id, kind):
            yield from self._database.readings.of_room(stored_id, kind, *window)
        if kind == "headcount" and (ids := self._stored_ids(room_id, _MEETINGS)):
            for each in self._database.meetings.between(*window.on_the_clock(self._zone), ids):
                start, end = each.span(self._zone)
                at = range(start, end if throughout else start + 1, _MEETING_STEP_SECONDS)
                yield Series.of(room_id, kind, at, [each.headcount] * len(at), each.sensor)

    def _stored_ids(self, room_id: str, table: str) -> list[str]:
        return self._ids.get(table, {}).get(present_id(room_id, self._directory), [])


def by_moment(series: Sequence[Series]) -> list[tuple[int, str, dict[Kind, int]]]:
    """One room's series as rows in order of time: a moment, a sensor, and what it read."""
    rows: dict[tuple[int, str], dict[Kind, int]] = {}
    for each in series:
        for at, value in zip(each.at.tolist(), each.values.tolist(), strict=True):
            rows.setdefault((at, each.sensor), {})[each.kind] = value
    return [(*key, rows[key]) for key in sorted(rows)]
