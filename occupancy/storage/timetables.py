"""A timetable as built-in values, in this release's format and from earlier ones.

Each source is compressed JSON, in which a meeting or a booking is an array. So a later release
may add fields at the end of one, with defaults, but may not reorder them.
"""

import datetime as dt
import zlib
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry
from occupancy.bookings.laboratories import with_laboratories
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room, with_group_numbers
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting

Plain = dict[str, Any]

_SOURCE = TypeAdapter(Source)


def pack_timetable(timetable: Timetable) -> Plain:
    return {
        "campus": timetable.campus.model_dump(mode="json", exclude_unset=True),
        "rooms": [asdict(room) for room in timetable.rooms.values()],
        "numbers": timetable.numbers,
        "former_ids": timetable.former_ids,
        "likely_renames": timetable.likely_renames,
        "export_dates": {digest: str(day) for digest, day in timetable.export_dates.items()},
        "sources": [zlib.compress(_SOURCE.dump_json(s), 1) for s in timetable.sources.values()],
    }


def unpack_timetable(plain: Plain) -> Timetable:
    campus = CampusSettings.model_validate(plain["campus"])
    rooms = {room["room_id"]: Room(**room) for room in plain["rooms"]}
    if "terms" in plain:
        return _from_format_1(plain, campus, rooms)
    sources = (_SOURCE.validate_json(zlib.decompress(packed)) for packed in plain["sources"])
    return Timetable(
        campus,
        rooms,
        {source.name: source for source in sources},
        plain["numbers"],
        plain["former_ids"],
        plain["likely_renames"],
        {digest: dt.date.fromisoformat(day) for digest, day in plain["export_dates"].items()},
    )


def _from_format_1(plain: Plain, campus: CampusSettings, rooms: dict[str, Room]) -> Timetable:
    """Read a timetable of format 1.

    Format 1 took any room with one lab for a laboratory, so that is judged again.
    """
    sources = {name: _term_of_format_1(name, term) for name, term in plain["terms"].items()}
    numbers = with_group_numbers(rooms.values(), plain["numbers"])
    return with_laboratories(Timetable(campus, rooms, sources, numbers))


def _term_of_format_1(name: str, term: Plain) -> Source:
    """Read a term of format 1, whose meetings are named columns with dates as ordinals."""
    columns = dict(term["meetings"])
    for field in ("start_date", "end_date", "date"):
        columns[field] = [day and dt.date.fromordinal(day) for day in columns[field]]
    meetings = map(Meeting, *(columns[field] for field in Meeting._fields if field in columns))
    doubts = (
        DoubtfulRow(room_id, "unplaced_class", "a row is broken, or has no time")
        for room_id in term["doubtful_rooms"]
    )
    exported = dt.date.fromisoformat(term["exported"])
    return Source(name, "term", exported, tuple(map(Entry, meetings)), doubts=tuple(doubts))
