"""All that was measured, in the database and in files just read, by each room's present id."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from occupancy.campus.directory import Directory
from occupancy.sensors.readings import FOREVER, KINDS, CountedMeeting, Kind, Series, merged
from occupancy.sensors.room_ids import present_id

if TYPE_CHECKING:  # a fit with no database need not load SQLAlchemy
    from occupancy.storage.database import Database


class History:
    """Gives the readings that a fit learns from. Stored ones are fetched a room at a time."""

    def __init__(
        self,
        directory: Directory,
        database: "Database | None" = None,
        series: Iterable[Series] = (),
        meetings: Iterable[CountedMeeting] = (),
    ) -> None:
        self._directory, self._database = directory, database
        self._meetings = list(meetings)
        self._unstored: dict[tuple[str, Kind], list[Series]] = defaultdict(list)
        for each in series:
            self._unstored[present_id(each.room_id, directory), each.kind].append(each)
        self._stored_ids: dict[tuple[str, Kind], list[str]] = defaultdict(list)
        for kind in KINDS:
            for room_id in database.readings.room_ids(kind) if database else ():
                self._stored_ids[present_id(room_id, directory), kind].append(room_id)

    def room_ids(self, kind: Kind = "headcount") -> list[str]:
        """The rooms of the timetable that have such readings."""
        sensors = {*self._unstored, *self._stored_ids}
        return sorted(i for i, its_kind in sensors if its_kind == kind and self._directory.room(i))

    def series(
        self, room_id: str, kind: Kind = "headcount", start: int = 0, end: int = FOREVER
    ) -> Series:
        """A room's readings, without headcounts that its seats make impossible."""
        sensor = present_id(room_id, self._directory), kind
        parts = [each.between(start, end) for each in self._unstored.get(sensor, ())]
        if self._database:
            stored = self._database.readings
            parts += [stored.series(i, kind, start, end) for i in self._stored_ids.get(sensor, ())]
        whole = merged(*sensor, parts)
        if kind == "headcount" and (room := self._directory.room(room_id)):
            return whole.where(whole.values <= room.max_people)
        return whole

    def counted_meetings(self) -> list[CountedMeeting]:
        """Every counted meeting, in order of time. Of two counts of one, the larger stays."""
        stored = self._database.meetings.between() if self._database else []
        largest = {}
        for meeting, headcount in sorted([*stored, *self._meetings], key=lambda c: c.headcount):
            present = meeting._replace(room_id=present_id(meeting.room_id, self._directory))
            slot = present.date, present.start_time, present.room_id
            largest[slot] = CountedMeeting(present, headcount)
        return [largest[slot] for slot in sorted(largest)]
