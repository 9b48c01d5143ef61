"""Doubts for stored files that new settings would have read another way. An import ends them."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

from occupancy.bookings.coming import Coming
from occupancy.bookings.doubtful_row import DoubtfulRow, doubt_during_booking, doubt_during_class
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting

_WARNING = "source_not_loaded"
_MOVED = "a name of its place has passed to this room since it was imported"
_CHANGED = "[columns] or [files] has changed since it was imported"
_HARMLESS = {"not_rooms", "laboratory_types", "graduate_from"}
"""The keys of `[files]` that change no stored row's room, time or size."""


def with_doubts_of_reading(before: Timetable, after: Timetable, is_alone: bool) -> Timetable:
    """`after` has the same sources under other settings, which came with files unless `is_alone`.

    Changes to how tables are read are taken to be for those files, if there are any.
    """
    if before.campus == after.campus:
        return after
    is_changed = is_alone and _reading(before.campus) != _reading(after.campus)
    moved = {
        (was.room_id, now.room_id)
        for name, now in after.directory.by_name.items()
        if (was := before.directory.by_name.get(name)) and was.room_id != now.room_id
        if was.room_id in after.rooms
    }
    coming = Coming(after.campus, dt.datetime.combine(after.campus.today(), dt.time()))
    sources = {
        name: replace(source, doubts=tuple(dict.fromkeys((*source.doubts, *doubts))))
        for name, source in after.sources.items()
        if source.kind != "feed" and (moved or is_changed)
        if (doubts := list(_doubts(source, coming, moved, is_changed)))
    }
    return replace(after, sources=after.sources | sources) if sources else after


def _reading(campus: CampusSettings) -> object:
    return campus.columns, campus.files.model_dump(exclude=_HARMLESS)


def _doubts(
    source: Source, coming: Coming, moved: set[tuple[str, str]], is_changed: bool
) -> Iterator[DoubtfulRow]:
    for what in (e.what for e in source.entries() if e.what.room_id and coming.includes(e.what)):
        if is_changed:
            yield DoubtfulRow(what.room_id, _WARNING, _CHANGED)
        for room_id in (now for was, now in moved if was == what.room_id):
            if isinstance(what, Meeting):
                yield doubt_during_class(what, room_id, _WARNING, _MOVED)
            else:
                yield doubt_during_booking(what, room_id, _WARNING, _MOVED)
