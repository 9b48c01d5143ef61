"""A made-up record of a week of service, so that the demo's audit has something to compare."""

from contextlib import closing
from pathlib import Path

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.forecast.planner import Planner
from occupancy.forecast.serving import served_answer
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.record import AnswerChange, RecordedSpan
from occupancy.storage.database import Database
from occupancy.storage.store import Store

DAYS = 7


def write_record(folder: Path, now: int) -> None:
    """What would have been served up to now, had the readings come only later, in files."""
    store, span, changes = Store(folder), RecordedSpan(now - DAYS * SECONDS_A_DAY, now), []
    timetable = store.timetable(store.timetables.served())
    snapshot = Snapshot(Planner(timetable, store.model(store.models.promoted()[-1])))
    for room in timetable.rooms.values():
        at = span.start
        while at < now:
            answer, end = served_answer(room, at, snapshot, snapshot)
            changes.append(AnswerChange(room.room_id, at, answer))
            at = end
    with closing(Database.of(folder)) as database:
        database.open()
        database.record.write(span, changes, after=None)
