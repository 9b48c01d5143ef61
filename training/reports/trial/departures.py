"""Finds the days of a trial on which the record shows something else than was drawn."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import start_of
from occupancy.sensors.runs import seconds_within, stretches
from occupancy.storage.database.record import Record

_DAYTIME_MINUTES = (7 * 60, 22 * 60)
_MAX_SHARE = 0.5


class Departure(NamedTuple):
    building: str
    day: dt.date
    what: str


def departures(
    building: str, days: dict[dt.date, bool], timetable: Timetable, record: Record
) -> Iterator[Departure]:
    """The days that did not go as drawn. `days` says of each past day whether it was Roomcast's.

    Some rooms are always in doubt, so each day is judged against the best of Roomcast's days.
    """
    zone = timetable.campus.zone
    starts, ends = (np.array([start_of(day, zone, m) for day in days]) for m in _DAYTIME_MINUTES)
    window, rooms = (int(starts[0]), int(ends[-1])), timetable.directory.building(building)
    spans = record.spans(*window)
    served, valid = np.zeros((2, len(days)))
    for room in rooms:
        line = record.timeline([room.room_id], spans, *window)
        is_valid = np.array([each.valid for each in line.answers], bool)[line.which]
        for total, chosen in ((served, slice(None)), (valid, is_valid)):
            covered = stretches([(line.starts[chosen], line.ends[chosen])])
            total += seconds_within(covered, (starts, ends)) / (ends - starts) / len(rooms)
    usual = valid[list(days.values())].max(initial=0)
    for (day, is_roomcast), was_served, was_valid in zip(days.items(), served, valid, strict=True):
        if is_roomcast and was_served < _MAX_SHARE:
            yield Departure(building, day, "no service ran for most of it")
        elif is_roomcast and was_valid <= _MAX_SHARE * usual:
            yield Departure(building, day, "its rooms were mostly at full air")
        elif not is_roomcast and was_valid > _MAX_SHARE * (usual or 1):
            yield Departure(building, day, "it was served as a Roomcast day")
