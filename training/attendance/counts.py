"""Sorts measured counts into those of classes and those of the hours between."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import start_of
from occupancy.meeting import MINUTES_A_DAY, Meeting
from training.sources.records import as_meetings
from training.tables.cells.dates import EPOCH_DAY

KEPT_DAYS = 400
"""Counts so much older than the newest teach nothing."""
_MIN_MARGIN_MINUTES = 10
_SHOWN_DAYS = 42


class Counted(NamedTuple):
    day: dt.date
    meeting: Meeting
    """With that day as its `date`."""
    headcount: int


class Sorted(NamedTuple):
    classes: list[Counted]
    between: pd.DataFrame
    """The peak `headcount` outside classes, by `room_id`, `day` (an ordinal) and `hour`."""
    dead_days: int
    """Days of one room on which the counts stayed flat."""


def sort_counts(
    counted: pd.DataFrame | None, readings: pd.DataFrame, timetable: Timetable
) -> Sorted:
    listed, dead = _without_dead_days(_listed(counted, timetable) if counted is not None else [])
    live, flat = _live_readings(readings, timetable)
    in_class, matched = np.zeros(len(live), bool), list[Counted]()
    for room_id, rows in live.groupby("room_id", observed=True).indices.items():
        matched += _match(str(room_id), live.iloc[rows], timetable, in_class, np.asarray(rows))
    largest = sorted([*listed, *matched], key=lambda each: (each.day, each.headcount))
    classes = list({(c.day, c.meeting.room_id, c.meeting.start_time): c for c in largest}.values())
    keys = ["room_id", "day", "hour"]
    between = live[~in_class].groupby(keys, observed=True, as_index=False)[["headcount"]].max()
    return Sorted(
        [c for c in classes if (classes[-1].day - c.day).days < KEPT_DAYS], between, dead + flat
    )


def lately(classes: Sequence[Counted], zone: dt.tzinfo) -> dict[str, list[tuple[int, int]]]:
    """By room, the counts of the last weeks, each in the middle of its class."""
    rooms = defaultdict(list)
    for day, meeting, headcount in classes:
        if (classes[-1].day - day).days < _SHOWN_DAYS:
            middle = (meeting.start_time + max(meeting.end_time, meeting.start_time)) // 2
            rooms[meeting.room_id].append((start_of(day, zone, middle), headcount))
    return rooms


def _listed(counted: pd.DataFrame, timetable: Timetable) -> Iterator[Counted]:
    """A row with no enrolment of its own is the timetable's class at that time."""
    for row, headcount in zip(as_meetings(counted), counted["headcount"].tolist(), strict=True):
        if day := row.start_date:
            booked = timetable.classes_on(row.room_id, day)
            same = (m for m in booked if m.start_time == row.start_time and m.enrollment)
            own = row._replace(date=day, start_date=None, end_date=None)
            yield Counted(day, next(same, own), headcount)


def _without_dead_days(counts: Iterable[Counted]) -> tuple[list[Counted], int]:
    days = defaultdict(list)
    for each in counts:
        days[each.meeting.room_id, each.day].append(each)
    live = [day for day in days.values() if len(day) < 3 or len({c.headcount for c in day}) > 1]
    return [each for day in live for each in day], len(days) - len(live)


def _live_readings(readings: pd.DataFrame, timetable: Timetable) -> tuple[pd.DataFrame, int]:
    """A flat day cannot be told from a dead sensor's, so none is learned from."""
    readings = readings[readings["at"] > readings["at"].max() - KEPT_DAYS * 86_400]
    clock = readings["at"] + readings["offset"]
    if zone := timetable.campus.timezone:
        local = pd.to_datetime(readings["at"], unit="s", utc=True).dt.tz_convert(zone)
        clock = local.dt.tz_localize(None).dt.as_unit("s").astype("int64")
    readings = readings.assign(day=clock // 86_400 + EPOCH_DAY, hour=clock % 86_400 // 3600)
    days = readings.groupby(["room_id", "day"], observed=True)["headcount"]
    is_live = days.transform("max") > days.transform("min")
    return readings[is_live].sort_values("at"), int((days.max() == days.min()).sum())


def _match(
    room_id: str,
    readings: pd.DataFrame,
    timetable: Timetable,
    in_class: np.ndarray,
    rows: np.ndarray,
) -> Iterator[Counted]:
    """Each class's peak, marking its readings in `in_class`.

    A class counts only with a reading from its middle, since people are still arriving at first.
    """
    zone = timetable.campus.zone
    margin = 60 * max(timetable.campus.lead_minutes, _MIN_MARGIN_MINUTES)
    moments, people = readings["at"].to_numpy(), readings["headcount"].to_numpy()
    for day in map(dt.date.fromordinal, readings["day"].unique().tolist()):
        for meeting in timetable.classes_on(room_id, day):
            start = start_of(day, zone, meeting.start_time)
            length = (meeting.end_time - meeting.start_time) % MINUTES_A_DAY * 60
            marks = (-margin, 0, length // 5, length * 9 // 10, length, length + margin)
            before, first, settled, leaving, past, after = moments.searchsorted(
                np.add(marks, start)
            )
            in_class[rows[before:after]] = True
            if settled < leaving:
                yield Counted(day, meeting, int(people[first:past].max()))
