"""A campus of one 60-seat room, built in memory. 8 September 2025 is a Monday."""

import datetime as dt

from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry
from occupancy.bookings.overrides import Override, with_what_is_known
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import parse_clock
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, answer_room, index_overrides
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.sensors.readings import Reading

ROOM = Room("SCI-101", "SCI", "101", 60, space_type="lecture_classroom")
SETTINGS = {
    "timezone": "America/New_York",
    "timetable_complete": True,
    "max_timetable_age_days": 365,
    "terms": {
        "2025-spring": {"start": "2025-01-13", "end": "2025-05-02"},
        "2025-fall": {"start": "2025-08-25", "end": "2025-12-05"},
    },
}
ZONE = CampusSettings(**SETTINGS).zone
DATABASE_DOWN = (Doubt("database_unavailable", "It does not answer."),)


def moment(text):
    clock = dt.datetime.fromisoformat(text if text[4:5] == "-" else f"2025-{text}")
    return int((clock if clock.tzinfo else clock.replace(tzinfo=ZONE)).timestamp())


def meeting(days, start, end, people, **more):
    """`people` includes the teacher."""
    times = {"start_time": parse_clock(start), "end_time": parse_clock(end)}
    facts = {"room_id": ROOM.room_id, "term": "2025-fall", "days": days, "enrollment": people - 1}
    return Meeting(60, **facts | times | more)


def booking(start, end, headcount=0):
    """Without a headcount, a closure."""
    return Override(start, ROOM.room_id, moment(start), moment(end), headcount, not headcount)


def snapshot(*meetings, room=ROOM, overrides=(), counts=(), doubtful=(), others=(), **settings):
    """`others` are sources beside the meetings' terms."""
    doubts = tuple(DoubtfulRow(room_id, "unplaced_class", "a broken row") for room_id in doubtful)
    sources = {
        name: Source(
            name,
            "term",
            dt.date(2025, 9, 1),
            tuple(Entry(m) for m in meetings if m.term == name),
            doubts=doubts,
        )
        for name in {m.term for m in meetings}
    } | {source.name: source for source in others}
    timetable = Timetable(CampusSettings(**SETTINGS | settings), {room.room_id: room}, sources)
    planner = Planner(timetable, Model(0.95))
    counted = {room.room_id: [Reading(room.room_id, moment(at), n) for at, n in counts]}
    return Snapshot(planner, "1", indexed(overrides, timetable), counted)


def indexed(overrides, timetable):
    """As if each had been entered with this timetable served."""
    entered = (with_what_is_known(each, timetable) if each.closed else each for each in overrides)
    return index_overrides(entered, timetable.directory)


def answer(known, at):
    return answer_room(known.planner.timetable.rooms[ROOM.room_id], moment(at), known)


def people(known, at):
    """The upper headcount and its basis, or for a fallback its reason."""
    forecast = answer(known, at).period.forecast
    return forecast.upper, forecast.warnings[0] if forecast.basis == "fallback" else forecast.basis
