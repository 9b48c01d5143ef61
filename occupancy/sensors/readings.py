"""What sensors report. Moments are seconds since 1970."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from occupancy.arrays import Flags, Ints
from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting

Kind = Literal["headcount", "co2_ppm", "motion"]
KINDS: tuple[Kind, ...] = get_args(Kind)

COUNT_FRESH_SECONDS = 15 * 60
"""How long a headcount or a motion reading speaks for its room."""
CLOCK_SKEW_SECONDS = 60
"""How far ahead of ours a sensor's clock may be."""
FOREVER = 2**40

MIN_CO2_PPM, MAX_CO2_PPM = 250, 50_000
"""Outdoor air has more than the first, and no room sensor's range reaches the second."""


class Reading(NamedTuple):
    room_id: str
    at: int
    value: int
    """People, parts per million, or for motion 0 or 1."""
    kind: Kind = "headcount"
    seconds_late: int = 0
    """If not 0, `at` is when it arrived, and its sensor dated it this much earlier."""


class Series(NamedTuple):
    """One room's readings of one kind, in order of time, with one value for each moment."""

    room_id: str
    kind: Kind
    at: Ints
    values: Ints

    @classmethod
    def of(cls, room_id: str, kind: Kind, at: ArrayLike, values: ArrayLike) -> "Series":
        """A series from readings in any order. Of two for one moment, the larger stays."""
        moments, numbers = np.asarray(at, np.int64), np.asarray(values, np.int64)
        if (moments[1:] > moments[:-1]).all():
            return cls(room_id, kind, moments, numbers)
        order = np.lexsort((numbers, moments))
        moments, numbers = moments[order], numbers[order]
        is_largest = np.append(moments[1:] != moments[:-1], True)
        return cls(room_id, kind, moments[is_largest], numbers[is_largest])

    def where(self, chosen: Flags | slice) -> "Series":
        return Series(self.room_id, self.kind, self.at[chosen], self.values[chosen])

    def between(self, start: int, end: int) -> "Series":
        return self.where(slice(*self.at.searchsorted((start, end))))

    def readings(self) -> list[Reading]:
        pairs = zip(self.at.tolist(), self.values.tolist(), strict=True)
        return [Reading(self.room_id, at, value, self.kind) for at, value in pairs]


class CountedMeeting(NamedTuple):
    """One count for a whole class, as from a survey."""

    meeting: Meeting
    """With the day of the count as its `date`."""
    headcount: int

    @property
    def starts(self) -> dt.datetime:
        """When the meeting starts, on the campus's clock."""
        midnight = dt.datetime.combine(self.meeting.date or dt.date.min, dt.time())
        return midnight + dt.timedelta(minutes=self.meeting.start_time)


def possible_values(kind: Kind, room: Room) -> range:
    """The values that a working sensor can give in a room."""
    if kind == "co2_ppm":
        return range(MIN_CO2_PPM, MAX_CO2_PPM + 1)
    return range((room.max_people if kind == "headcount" else 1) + 1)


def as_series(readings: Iterable[Reading]) -> list[Series]:
    """Readings, grouped by room and kind."""
    grouped: dict[tuple[str, Kind], list[tuple[int, int]]] = defaultdict(list)
    for room_id, at, value, kind, _ in readings:
        grouped[room_id, kind].append((at, value))
    return [Series.of(*sensor, *zip(*pairs, strict=True)) for sensor, pairs in grouped.items()]


def merged(room_id: str, kind: Kind, parts: Iterable[Series]) -> Series:
    """Several series as one. Of two values for one moment, the larger stays."""
    every = [Series.of(room_id, kind, (), ()), *parts]
    at = np.concatenate([part.at for part in every])
    return Series.of(room_id, kind, at, np.concatenate([part.values for part in every]))
