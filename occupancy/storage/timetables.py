"""A timetable as built-in values, in this release's format and from earlier ones.

Each source is compressed JSON, in which a meeting or a booking is an array. So a later release
may add fields at the end of one, with defaults, but may not reorder them.
"""

import datetime as dt
import json
import re
import zlib
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from occupancy.bookings.booking import Booking
from occupancy.bookings.doubtful_row import ANY_ROOM, NO_ID, DoubtfulRow
from occupancy.bookings.entry import Entry, booking_entry
from occupancy.bookings.laboratories import with_laboratories
from occupancy.bookings.source import EMPTIED, Source
from occupancy.bookings.timetable import Change, Timetable
from occupancy.campus.decisions import Decision
from occupancy.campus.rooms import Room, with_group_numbers
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting

Plain = dict[str, Any]

_SOURCE = TypeAdapter(Source)
_DECISIONS, _HISTORY = TypeAdapter(tuple[Decision, ...]), TypeAdapter(tuple[Change, ...])
_DELETED = TypeAdapter(list[tuple[int, Booking]])


def pack_timetable(timetable: Timetable) -> Plain:
    return {
        "campus": _pack_settings(timetable.campus),
        "rooms": [asdict(room) for room in timetable.rooms.values()],
        "numbers": timetable.numbers,
        "former_ids": timetable.former_ids,
        "likely_renames": timetable.likely_renames,
        "export_dates": {digest: str(day) for digest, day in timetable.export_dates.items()},
        "held_rooms": timetable.held_rooms,
        "held_parts": timetable.held_parts,
        "room_peaks": timetable.room_peaks,
        "layouts": timetable.layouts,
        "written": _pack_settings(timetable.written),
        "kept_settings": _pack_settings(timetable.kept_settings),
        "decisions": _DECISIONS.dump_json(timetable.decisions),
        "history": _HISTORY.dump_json(timetable.history),
        "sources": [zlib.compress(_SOURCE.dump_json(s), 1) for s in timetable.sources.values()],
    }


def unpack_timetable(plain: Plain) -> Timetable:
    campus = CampusSettings.model_validate(plain["campus"])
    rooms = {room["room_id"]: Room(**room) for room in plain["rooms"]}
    if "terms" in plain:
        return _from_format_1(plain, campus, rooms)
    read = _SOURCE.validate_json if "held_rooms" in plain else partial(_source_of_format_2, campus)
    sources = (read(zlib.decompress(packed)) for packed in plain["sources"])
    return Timetable(
        campus,
        rooms,
        {source.name: source for source in sources},
        plain["numbers"],
        plain["former_ids"],
        plain["likely_renames"],
        {digest: dt.date.fromisoformat(day) for digest, day in plain["export_dates"].items()},
        plain.get("held_rooms", {}),
        {whole: tuple(parts) for whole, parts in plain.get("held_parts", {}).items()},
        plain.get("room_peaks", {}),
        plain.get("layouts", {}),
        decisions=_DECISIONS.validate_json(plain.get("decisions", "[]")),
        written=_unpack_settings(plain.get("written")),
        kept_settings=_unpack_settings(plain.get("kept_settings")),
        history=_HISTORY.validate_json(plain.get("history", "[]")),
    )


def _pack_settings(campus: CampusSettings | None) -> Plain | None:
    return campus.model_dump(mode="json", exclude_unset=True) if campus else None


def _unpack_settings(plain: Plain | None) -> CampusSettings | None:
    return None if plain is None else CampusSettings.model_validate(plain)


def _source_of_format_2(campus: CampusSettings, text: bytes) -> Source:
    """Its doubts had no keys, and a feed kept what it had lost in fields of its own."""
    source, old = _SOURCE.validate_json(text), json.loads(text)
    doubts = [
        row._replace(key=ANY_ROOM if "shifted" in row.evidence else NO_ID)
        if re.search(r"\brow( \d|'s cells)", row.evidence)
        else row
        for row in source.doubts
    ]
    unlisted = frozenset(old.get("unlisted_rooms", ()))
    vanished = "its whole building vanished from the feed"
    doubts += (
        DoubtfulRow(each, EMPTIED, vanished) for each in sorted(source.unseen_rooms - unlisted)
    )
    groups = (DoubtfulRow("", "group_missing", group) for group in old.get("accepted_groups", ()))
    deleted = _DELETED.validate_python(old.get("deleted", []))
    return replace(
        source,
        doubts=tuple(doubts),
        unseen_rooms=unlisted,
        has_listed_rooms=old.get("spaces_answered", False),
        not_rooms=campus.files.not_room_keys,
        dismissed={row.id: 0 for row in groups},
        freed=tuple((moment, booking_entry(booking, "")) for moment, booking in deleted),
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
        DoubtfulRow(room_id, "unplaced_class", "a row is broken, or has no time", key=NO_ID)
        for room_id in term["doubtful_rooms"]
    )
    exported = dt.date.fromisoformat(term["exported"])
    return Source(name, "term", exported, tuple(map(Entry, meetings)), doubts=tuple(doubts))
