"""Writes meetings in the standard columns."""

import datetime as dt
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


def write_meetings(meetings: pd.DataFrame, path: Path) -> None:
    """Estimated seats stay blank, so that the file does not pass them off as known."""
    table = meetings.assign(
        building=meetings["spelt_building"],
        room_capacity=meetings["room_capacity"].mask(meetings["seats_estimated"], 0),
    )
    columns = {name: table[name].tolist() for name in COLUMNS}
    for name in ("start_time", "end_time"):
        columns[name] = ["" if t == NO_TIME else format_clock(t) for t in columns[name]]
    for name in ("start_date", "end_date"):
        columns[name] = [dt.date.fromordinal(day) if day else "" for day in columns[name]]
    for name in ("room_capacity", "enrollment_cap"):
        columns[name] = [people or "" for people in columns[name]]
    try:
        path.write_text(csv_text(COLUMNS, zip(*columns.values(), strict=True)), "utf-8", newline="")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
