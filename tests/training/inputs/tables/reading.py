"""Reads files in-process, as `roomcast check` does, and shows the result as text."""

import csv
import io
import tomllib

import pytest

from occupancy.campus.clock import format_clock
from occupancy.campus.settings.campus import CampusSettings
from training.inputs.records import as_meetings, read_records
from training.inputs.tables.questions import Unanswered


def saved(folder, rows, name="sections.csv"):
    """A file from text, or from lists of cells."""
    if not isinstance(rows, str):
        out = io.StringIO()
        csv.writer(out).writerows(rows)
        rows = out.getvalue()
    (folder / name).write_text(rows, "utf-8", newline="")
    return folder / name


def records_of(*files, rooms=None, toml="", bookings=()):
    campus = CampusSettings.model_validate(tomllib.loads(toml))
    return read_records(files, rooms, [], campus, bookings=[str(path) for path in bookings])


def meetings_of(*files, **options):
    return meetings_in(records_of(*files, **options))


def meetings_in(records):
    """Each as text, such as `SCI-10 MWF 13:15-14:05 20`, and then its dates if it has any."""
    return sorted(
        f"{m.room_id} {m.days} {format_clock(m.start_time)}-{format_clock(m.end_time)} "
        f"{m.enrollment}" + (f" {m.start_date} {m.end_date}" if m.start_date else "")
        for m in as_meetings(records.meetings)
    )


def questions_of(*files, **options):
    """The error, whose `questions` are by their keys."""
    with pytest.raises(Unanswered) as raised:
        records_of(*files, **options)
    return {question.key: question for question in raised.value.questions}, str(raised.value)
