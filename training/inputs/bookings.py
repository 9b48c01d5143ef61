"""Reads a table of exams or events, with or without sizes."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from occupancy.bookings.booking import MAX_BOOKING_DAYS, Booking
from occupancy.bookings.entry import private_key
from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.meeting import MINUTES_A_DAY, NO_TIME
from training.inputs.registrar.courses import read_courses
from training.inputs.registrar.sections import count_weekdays, read_status
from training.inputs.registrar.when import (
    apply_weeks,
    place_single_dates,
    read_booking_times,
    read_dates,
    read_days,
)
from training.inputs.tables.categories import constant, either, mapped, where
from training.inputs.tables.cells.places import is_nowhere
from training.inputs.tables.rows import Rows


def read_bookings(rows: Rows) -> pd.DataFrame:
    """A row for each booking, with its size as `enrollment`. Its `place` is matched later."""
    table, layout = rows.table, rows.layout
    rows.read_rooms()
    sizes = ("enrollment", "expected", "headcount")
    table["at_least"] = np.max([rows.values([f], _largest_number, -1) for f in sizes], axis=0)
    for field in (*sizes, "enrollment_cap"):
        rows.numbers(field)
    largest = table[list(sizes)].max(axis=1)
    table["enrollment"] = largest.where(largest >= 0, table.pop("at_least"))
    read_dates(rows)
    read_booking_times(rows)
    read_days(rows)
    place_single_dates(rows, are_weekly=False)
    apply_weeks(rows)
    read_courses(rows)
    table = rows.table
    titles = mapped(layout.titles.loc[table["row"]], private_key)
    table["course_number"] = either(table["course_number"], titles)
    is_open_ended = (table["end_date"] == 0) & where(table["days"], lambda days: len(days) > 1)
    if layout.has("end_date"):
        table["other_days"] = table["other_days"].mask(is_open_ended, table["days"].astype(str))
    table["end_date"] = table["end_date"].where(table["end_date"] > 0, table["start_date"])
    rows.refuse((table["start_date"] == 0).to_numpy(), "start_date", "is empty")
    too_long = table["end_date"] - table["start_date"] > MAX_BOOKING_DAYS
    rows.refuse(too_long.to_numpy(), "end_date", f"is over {MAX_BOOKING_DAYS} days after the start")

    cancelled = read_status(rows).cancelled
    has_place = where(table["place"], lambda place: place and not is_nowhere(place))
    has_place = has_place | ((table["building"] != "") | (table["room"] != "")).to_numpy()
    has_place = has_place & ~where(table["place"], rows.known.is_not_ours)
    broken = rows.broken(has_place & ~cancelled)
    if not has_place.any() and not cancelled.any():
        raise BadInput(f"{layout.sheet}: no booking names a room. Check the file's columns.")
    count_weekdays(rows, has_place & ~cancelled & ~broken)
    return table.assign(
        term=constant("", len(table)),
        campus_of_room=layout.has("room_capacity"),
        headcount=-1,
        is_cancelled=cancelled & ~broken,
        is_broken=broken,
        has_shifted=rows.is_damaged,
        lacks_its_place=rows.is_damaged
        | (table["names_a_room"] & (table["room"] == "") & (table["building"] == "")),
        is_readable=rows.fault == 0,
    )


def _largest_number(cell: str) -> int:
    """The largest number in a size like `150+` or `20-50`, whose row is broken but has people."""
    return max(map(int, re.findall(r"\b\d{1,4}\b", cell)), default=-1)


def occurrences(row: Any, kind: str) -> Iterator[Booking]:
    """A row's one booking, which may last days; or one on each of its weekdays between its dates.

    A booking without an end lasts until midnight, and one without times all day.
    """
    first, last = map(dt.date.fromordinal, (row.start_date, row.end_date))
    start = max(row.start_time, 0)
    end = MINUTES_A_DAY if row.end_time == NO_TIME else row.end_time
    if len(row.days) > 1 or (row.days and (last - first).days >= 7):
        days = [day for day in days_from(first, last) if DAYS[day.weekday()] in row.days]
        spans = [(day, day) for day in days] or [(first, last)]
    else:
        spans = [(first, last)]
    for first, last in spans:
        begins, ends = _at(first, start), _at(last, end)
        ends += ONE_DAY * (ends <= begins)
        yield Booking(row.room_id, begins, ends, max(row.enrollment, 0), kind)


def _at(day: dt.date, minute: int) -> dt.datetime:
    return dt.datetime.combine(day, dt.time()) + dt.timedelta(minutes=minute)
