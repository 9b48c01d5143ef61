"""The standard tables that readers produce and models learn from.

No cell is missing: what is not known holds the default of the `Meeting` or `Room` field of that
name. Dates are `datetime.date` objects or None.

| Table | A row | Columns |
|---|---|---|
| meetings | a room, slot and range of dates | the fields of `Meeting` |
| rooms | a room | the fields of `Room` |
| counted | a meeting on one `date` | the fields of `Meeting`, and `headcount` |
| readings | a count at a moment | `room_id`, `at` (seconds since 1970, UTC), `headcount` |
"""

from collections.abc import Iterable
from dataclasses import astuple, fields

import pandas as pd

from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting

MEETING_COLUMNS = list(Meeting._fields)
ROOM_COLUMNS = [field.name for field in fields(Room)]
COUNTED_COLUMNS = [*MEETING_COLUMNS, "headcount"]
READING_COLUMNS = ["room_id", "at", "headcount"]


def as_meetings(table: pd.DataFrame) -> list[Meeting]:
    return list(map(Meeting, *(table[name].tolist() for name in MEETING_COLUMNS)))


def as_rooms(table: pd.DataFrame) -> list[Room]:
    return list(map(Room, *(table[name].tolist() for name in ROOM_COLUMNS)))


def meetings_table(meetings: Iterable[Meeting]) -> pd.DataFrame:
    return pd.DataFrame(list(meetings), columns=MEETING_COLUMNS)


def rooms_table(rooms: Iterable[Room]) -> pd.DataFrame:
    return pd.DataFrame([astuple(room) for room in rooms], columns=ROOM_COLUMNS)
