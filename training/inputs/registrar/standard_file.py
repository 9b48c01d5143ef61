"""Writes meetings or bookings in the standard columns."""

import datetime as dt
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from occupancy.campus.clock import format_clock
from occupancy.errors import BadInput
from occupancy.meeting import NO_TIME
from occupancy.spreadsheet import csv_text

COLUMNS = (
    *("term", "subject", "course_number", "section", "acad_group", "level", "component", "days"),
    *("start_time", "end_time", "building", "room", "room_capacity", "enrollment_cap"),
    *("enrollment", "campus", "start_date", "end_date"),
)
BOOKING_COLUMNS = (
    *("building", "room", "start_date", "end_date", "days", "start_time", "end_time", "expected"),
)


def write_meetings(meetings: pd.DataFrame, path: Path) -> None:
    """Write meetings as CSV. Estimated seats stay blank, so as not to pass for known ones."""
    table = meetings.assign(
        building=meetings["spelt_building"],
        room_capacity=meetings["room_capacity"].mask(meetings["seats_estimated"], 0),
    )
    _write(table, COLUMNS, path)


def write_bookings(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """Write bookings as `--bookings` reads them. A size that is not known stays blank."""
    table = pd.concat(tables)
    table = table[~table["is_cancelled"] & ~table["is_broken"] & (table["room"] != "")]
    _write(table.assign(expected=table["enrollment"].clip(lower=0)), BOOKING_COLUMNS, path)


def _write(table: pd.DataFrame, names: Sequence[str], path: Path) -> None:
    columns = {name: table[name].tolist() for name in names}
    for name in ("start_time", "end_time"):
        columns[name] = ["" if t == NO_TIME else format_clock(t) for t in columns[name]]
    for name in ("start_date", "end_date"):
        columns[name] = [dt.date.fromordinal(day) if day else "" for day in columns[name]]
    for name in {"room_capacity", "enrollment_cap", "expected"} & columns.keys():
        columns[name] = [people or "" for people in columns[name]]
    try:
        path.write_text(csv_text(names, zip(*columns.values(), strict=True)), "utf-8", newline="")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
