"""All that was measured, in the database and in files just read, by each room's present id."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from occupancy.campus.directory import Directory
from occupancy.sensors.readings import HAND, CountedMeeting, Series, by_sensor
from occupancy.sensors.room_ids import by_present_id, present_id

if TYPE_CHECKING:  # a fit with no database need not load SQLAlchemy
    from occupancy.storage.database import Database


class History:
    """Gives the headcounts that a fit learns from. Stored ones are fetched a room at a time."""

    def __init__(
        self,
        directory: Directory,
        database: "Database | None" = None,
        series: Iterable[Series] = (),
        meetings: Iterable[CountedMeeting] = (),
    ) -> None:
        self._directory, self._database = directory, database
        self._meetings = list(meetings)
        self._unstored: dict[str, list[Series]] = defaultdict(list)
        for each in series:
            if each.kind == "headcount":
                self._unstored[present_id(each.room_id, directory)].append(each)
        stored_ids = database.readings.room_ids("headcount") if database else ()
        self._stored_ids = by_present_id(stored_ids, directory)

    def room_ids(self) -> list[str]:
        """The rooms of the timetable that have headcounts."""
        return sorted(filter(self._directory.room, {*self._unstored, *self._stored_ids}))

    def sensors(self, room_id: str) -> list[Series]:
        """A series for each sensor of a room, without counts that its seats make impossible."""
        parts = list(self._unstored.get(room_id, ()))
        for each in self._stored_ids.get(room_id, ()):
            parts += self._database.readings.of_room(each, "headcount") if self._database else ()
        if room := self._directory.room(room_id):
            parts = [each.where(each.values <= room.max_people) for each in parts]
        return by_sensor(room_id, parts)

    def counted_meetings(self) -> list[CountedMeeting]:
        """Every counted meeting, in order of time, with its counters summed.

        A hand count of it stands apart. Of a sensor's two counts, the larger stays.
        """
        stored = self._database.meetings.between() if self._database else []
        slots: dict[tuple[object, ...], dict[str, CountedMeeting]] = defaultdict(dict)
        for each in sorted([*stored, *self._meetings], key=lambda c: c.headcount):
            own = each.meeting._replace(room_id=present_id(each.meeting.room_id, self._directory))
            slot = own.date, own.start_time, own.room_id, each.sensor == HAND
            slots[slot][each.sensor] = each._replace(meeting=own)
        return [
            counts[0]._replace(headcount=sum(each.headcount for each in counts))
            for counts in (list(slots[slot].values()) for slot in sorted(slots))
        ]
