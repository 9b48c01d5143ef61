"""Turns a room's answers, which change at any minute, into means for each hour."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.campus.clock import minute_ranges
from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.room import Space

_OFF_WEIGHT = 1e-4
"""Of a minute outside the time clock, in its hour's mean. Above zero, so that each hour has one."""


class Stretch(NamedTuple):
    """Some minutes of one day with one answer. Minutes count from midnight, on the wall clock."""

    day: int
    start: float
    end: float
    design_cfm: float
    space: Space
    reason: str
    """Why the room is held at design airflow or above; empty if it is not."""
    cfm: float = 0
    """The answer's outdoor air."""
    enrolled_cfm: float = 0
    occupied: bool = False
    people: float = 0
    """Those expected to be there: nobody in a vacant room, or before or after a class."""


class RoomHours(NamedTuple):
    """Means by day and hour, for one room or, with rooms as the first index, for several.

    Wherever a room is in doubt, no way of ventilating gives it less than design airflow.
    """

    design_cfm: Floats
    roomcast_cfm: Floats
    bookings_cfm: Floats
    """Design airflow when booked, and the area part otherwise."""
    ideal_cfm: Floats
    """The standard's two parts, for just the people who are there."""
    enrolled_cfm: Floats
    """The part of `roomcast_cfm` that is for people whom only enrolment says will come."""
    valid: Floats
    in_use: Floats
    """These two are shares of the hour."""
    people: Floats

    @classmethod
    def of_rooms(cls, years: Sequence["RoomYear"], days: Ints) -> "RoomHours":
        """Stack several rooms' hours, on the days at some positions."""
        fields = np.empty((len(cls._fields), len(years), len(days), 24), np.float32)
        for room, year in enumerate(years):
            fields[:, room] = np.take(year.kinds_of_day, year.day_kinds[days], axis=1)
        return cls(*fields)


class RoomYear(NamedTuple):
    """A room's hours over some days. Days with the same answers are held once."""

    kinds_of_day: RoomHours
    day_kinds: Ints
    """The kind of each day."""
    area_ft2: float
    invalid_hours: dict[str, float]
    """Within the time clock, by reason."""

    def has_valid_answer(self) -> Flags:
        """For each day, whether any of its answers is valid."""
        return np.take(self.kinds_of_day.valid.sum(axis=1) > 0, self.day_kinds)

    def daily_design(self, clock: "TimeClock") -> Floats:
        """Each day's design airflow through the fan hours, in cfm-hours."""
        return (self.kinds_of_day.design_cfm @ clock.running).astype(float)[self.day_kinds]


class TimeClock:
    """The hours of each day in which the fans run today."""

    def __init__(self, hours: tuple[str, str]) -> None:
        is_on: Flags = np.zeros(MINUTES_A_DAY, bool)
        for minutes in minute_ranges(hours):
            is_on[minutes] = True
        self.running: Floats = is_on.reshape(24, 60).mean(axis=1, dtype=np.float32)
        """The share of each hour."""
        self._minutes_on: Ints = np.cumulative_sum(is_on, include_initial=True)

    def minutes_on(self, until: Floats) -> Floats:
        """How long the fans have run by some minutes of the day."""
        return np.interp(until, np.arange(MINUTES_A_DAY + 1), self._minutes_on)

    def shares_of_hours(self, starts: Floats, ends: Floats) -> Floats:
        """For each stretch and hour, the stretch's share of the time for which the fans run."""

        def weight(until: Floats) -> Floats:
            return self.minutes_on(until) + _OFF_WEIGHT * until

        edges = weight(np.arange(0.0, MINUTES_A_DAY + 1, 60))
        first, last = (weight(each)[:, None].clip(edges[:-1], edges[1:]) for each in (starts, ends))
        return np.asarray((last - first) / np.diff(edges), np.float32)


def room_year(stretches: Sequence[Stretch], day_kinds: Ints, clock: TimeClock) -> RoomYear:
    """Average a room's answers over each hour.

    `stretches` are in order of `day`, which is a kind of day, and leave no minute out.
    """
    kinds, starts, ends = np.array([each[:3] for each in stretches]).T
    values = np.array(list(map(_hourly_fields, stretches)), np.float32)
    weighted = values[:, :, None] * clock.shares_of_hours(starts, ends)[:, None, :]
    first_of_each = np.flatnonzero(np.diff(kinds, prepend=-1))
    means = np.add.reduceat(weighted, first_of_each).transpose(1, 0, 2)

    repeats = np.bincount(day_kinds)[kinds.astype(int)]
    lengths = repeats * (clock.minutes_on(ends) - clock.minutes_on(starts)) / 60
    invalid_hours: dict[str, float] = {}
    for stretch, length in zip(stretches, lengths.tolist(), strict=True):
        if stretch.reason and length:
            invalid_hours[stretch.reason] = invalid_hours.get(stretch.reason, 0) + length
    return RoomYear(RoomHours(*means), day_kinds, stretches[-1].space.area_ft2, invalid_hours)


def _hourly_fields(stretch: Stretch) -> tuple[float, ...]:
    """A stretch's value for each field of `RoomHours`, in order."""
    design, space, people = stretch.design_cfm, stretch.space, stretch.people
    if stretch.reason:
        return design, max(stretch.cfm, design), design, design, 0, 0, people > 0, people
    area_cfm = space.cfm_per_ft2 * space.area_ft2
    bookings = design if stretch.occupied else min(area_cfm, design)
    ideal = area_cfm + space.cfm_per_person * people
    return design, stretch.cfm, bookings, ideal, stretch.enrolled_cfm, 1, people > 0, people
