"""A check on the chosen columns: rooms that seem to be booked twice over show a missed column."""

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.categories import where
from training.inputs.tables.cells.places import is_nowhere
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.days_and_dates import DATE_FIELDS
from training.inputs.tables.columns.headers import header_words
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.times import has_times
from training.inputs.tables.questions import quoted

_WHEN = ("term", "year", "part", "days", "times", "start_time", "weeks", *DAYS, *DATE_FIELDS)
_WHO = ("class_id", "subject", "course_number", "section", "enrollment")
_CAP_WORDS = {"cap", "capacity", "max", "maximum", "limit", "seats"}
_MIN_ROWS = 60
_MAX_ROWS = 20_000
_MIN_ROWS_A_VALUE = 10
_MAX_SHARING = 0.5
"""Cross-listing puts fewer of a campus's classes than this in a room with another."""


def doubt_double_bookings(assigned: Assignment) -> None:
    """Ask where most classes share a room and a time, and an unused column tells them apart."""
    if assigned.questions or not (has_times(assigned) and assigned.has("room")):
        return
    room = assigned.of("room")[0]
    slot = assigned.of("campus", "building", "room", *_WHEN)
    rows = _codes([*slot, *assigned.of(*_WHO)])
    rows = rows[~where(room.cells, lambda cell: not cell or is_nowhere(cell))]
    if len(rows) > _MAX_ROWS:  # some of the rooms, each with all its rows
        rows = rows[rows[room.at] % (len(rows) // _MAX_ROWS + 1) == 0]
    classes = rows.drop_duplicates()[list({column.at for column in slot})]
    if len(classes) < _MIN_ROWS or (sharing := _sharing(classes)) <= _MAX_SHARING:
        return
    telling = [
        column
        for column in assigned.free()
        if not _is_about_people(column)
        and _MIN_ROWS_A_VALUE * column.raw.nunique() <= len(column.raw)
        and _sharing(classes.join(_codes([column]))) < sharing / 2
    ]
    if telling:
        assigned.ask_to_ignore(
            telling,
            f"{sharing:.0%} of classes share their room and time with another, and "
            f"{quoted(telling[0].header)} tells them apart. If it holds terms, weeks or buildings, "
            "name it under [columns], as `term`, `weeks` or `building`.",
        )


def _is_about_people(column: Column) -> bool:
    """Caps, requests and head counts differ between cross-listed sections too."""
    is_a_cap = not _CAP_WORDS.isdisjoint(header_words(column.header))
    return is_a_cap or column.says(Hint.PEOPLE, Hint.NOT_A_MEETING)


def _codes(columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame({column.at: column.raw.cat.codes for column in columns})


def _sharing(slots: pd.DataFrame) -> float:
    """The share of rows that are like another."""
    return float(slots.duplicated(keep=False).mean())
