"""A timetable as built-in values. Columns are named, so a later release can add to them."""

import datetime as dt
from dataclasses import asdict
from itertools import repeat
from typing import Any

from occupancy.bookings.timetable import Term, Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting

_DATES = ("start_date", "end_date", "date")


def pack_timetable(timetable: Timetable) -> dict[str, Any]:
    return {
        "campus": timetable.campus.model_dump(mode="json"),
        "rooms": [asdict(room) for room in timetable.rooms.values()],
        "numbers": timetable.numbers,
        "terms": {name: _pack_term(term) for name, term in timetable.terms.items()},
    }


def unpack_timetable(plain: dict[str, Any]) -> Timetable:
    return Timetable(
        campus=CampusSettings.model_validate(plain["campus"]),
        rooms={room["room_id"]: Room(**room) for room in plain["rooms"]},
        terms={name: _unpack_term(term) for name, term in plain["terms"].items()},
        numbers=plain["numbers"],
    )


def _pack_term(term: Term) -> dict[str, Any]:
    columns: dict[str, list[Any]] = {
        name: [row[i] for row in term.meetings] for i, name in enumerate(Meeting._fields)
    }
    for name in _DATES:
        columns[name] = [day and day.toordinal() for day in columns[name]]
    return {
        "meetings": columns,
        "exported": term.exported.isoformat(),
        "doubtful_rooms": sorted(term.doubtful_rooms),
    }


def _unpack_term(plain: dict[str, Any]) -> Term:
    columns = {name: repeat(default) for name, default in Meeting._field_defaults.items()}
    columns |= plain["meetings"]
    dates = {name: [day and dt.date.fromordinal(day) for day in columns[name]] for name in _DATES}
    return Term(
        meetings=tuple(map(Meeting, *((columns | dates)[name] for name in Meeting._fields))),
        exported=dt.date.fromisoformat(plain["exported"]),
        doubtful_rooms=frozenset(plain["doubtful_rooms"]),
    )
