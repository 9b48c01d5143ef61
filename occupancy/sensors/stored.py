"""Lists and deletes a room's stored readings, for the command, the API and the pages."""

from collections.abc import Sequence

from occupancy.bookings.timetable import Timetable
from occupancy.sensors.history import History
from occupancy.sensors.readings import KINDS, Kind, Series, merged
from occupancy.sensors.window import Window
from occupancy.storage.database import Database


class StoredReadings:
    """A counted meeting stands here as one headcount, at its start."""

    def __init__(self, database: Database, timetable: Timetable) -> None:
        self._database, self._zone = database, timetable.campus.zone
        self._history = History(timetable.directory, database)

    def holds(self, room_id: str) -> bool:
        """True also of a room that has left the timetable, so that its readings can be deleted."""
        return bool(self._history.stored_ids(room_id))

    def of_room(self, room_id: str, window: Window, kinds: Sequence[Kind] = KINDS) -> list[Series]:
        """A series for each kind, with every value as it was stored."""
        ids, readings = self._history.stored_ids(room_id), self._database.readings
        found = []
        for kind in kinds:
            parts = [readings.series(each, kind, *window) for each in ids]
            if kind == "headcount":
                parts.append(self._meetings(room_id, ids, window))
            found.append(merged(room_id, kind, parts))
        return found

    def delete(self, room_id: str, window: Window, kinds: Sequence[Kind] = KINDS) -> int:
        """Say how many there were."""
        ids = self._history.stored_ids(room_id)
        deleted = self._database.readings.delete(ids, kinds, *window)
        if "headcount" in kinds:
            deleted += self._database.meetings.delete(ids, *window.on_the_clock(self._zone))
        return deleted

    def _meetings(self, room_id: str, ids: Sequence[str], window: Window) -> Series:
        counted = self._database.meetings.between(*window.on_the_clock(self._zone), room_ids=ids)
        starts = [each.starts.replace(tzinfo=self._zone).timestamp() for each in counted]
        return Series.of(room_id, "headcount", starts, [each.headcount for each in counted])


def by_moment(series: Sequence[Series]) -> list[tuple[int, dict[Kind, int]]]:
    """One room's series as rows in order of time, each with the kinds read at that moment."""
    rows: dict[int, dict[Kind, int]] = {}
    for each in series:
        for at, value in zip(each.at.tolist(), each.values.tolist(), strict=True):
            rows.setdefault(at, {})[each.kind] = value
    return sorted(rows.items())
