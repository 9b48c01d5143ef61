"""Asks about unused columns that may change when or where a row meets."""

import re

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.days_and_dates import has_own_dates
from training.inputs.tables.columns.headers import SLOT_FIELDS, header_words
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.questions import quoted

_REPEATS = re.compile(r"(bi-?)?weekly|daily|monthly|fortnightly|every .*|.*FREQ=.*", re.IGNORECASE)
_ONCE = re.compile(
    r"no?|false|0|once|single|never|one[- ](off|time)|does not repeat", re.IGNORECASE
)


def doubt_unused_columns(assigned: Assignment, time_zone: str) -> None:
    """`time_zone` is the name of the campus's, or empty."""
    if has_own_dates(assigned) or not assigned.has("days", "times", *DAYS):
        _doubt(
            assigned,
            list(filter(_says_that_rows_repeat, assigned.free())),
            "says that rows repeat. Export a row for each date, or give each row its days of the "
            "week and its first and last date",
        )
    zones = [column for column in assigned.free() if column.says(Hint.TIME_ZONE)]
    _doubt(
        assigned,
        [column for column in zones if set(column.profile.cells) != {time_zone}],
        "may put the times on another clock than the campus's. If so, export them in local time, "
        "or with offsets, as in 2025-09-12T22:00Z",
    )
    _doubt(
        assigned,
        [column for column in assigned.free(Kind.CODE) if _holds_further_rooms(column, assigned)],
        "has other rooms than those that are read. If they are used too, name it under [columns], "
        "as `room_2`",
    )
    stems = {_stem(column) for column in assigned.of(*SLOT_FIELDS) if _is_numbered(column)}
    _doubt(
        assigned,
        [column for column in assigned.free() if _is_numbered(column) and _stem(column) in stems],
        "is numbered like columns that are read, but is not read itself. Export a row for each "
        "meeting, or name each meeting's columns under [columns], as `days_2`, `room_2` and so on",
    )


def _doubt(assigned: Assignment, columns: list[Column], what: str) -> None:
    if columns:
        assigned.ask_to_ignore(columns, f"{quoted(columns[0].header)} {what}.")


def _says_that_rows_repeat(column: Column) -> bool:
    if column.says(Hint.REPEATS):
        return not all(map(_ONCE.fullmatch, column.profile.cells))
    return not column.says(Hint.TITLE) and column.profile.share_where(_REPEATS.fullmatch) > 0.5


def _holds_further_rooms(column: Column, assigned: Assignment) -> bool:
    """Its cells are rooms of other rows, and mostly not their own row's."""
    rooms = assigned.of("room")
    if not (rooms and column.says(Hint.ROOM)) or column.says(Hint.NOT_A_MEETING):
        return False
    filled = column.cells[column.cells != ""]
    own = rooms[0].cells[filled.index]
    return bool(
        (filled.isin(rooms[0].cells) & (filled.astype(str) != own.astype(str))).mean() > 0.5
    )


def _is_numbered(column: Column) -> bool:
    return any(map(str.isdecimal, header_words(column.header)))


def _stem(column: Column) -> str:
    return " ".join(word for word in header_words(column.header) if not word.isdecimal())
