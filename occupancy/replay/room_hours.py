"""Turns a room's answers, which change at any minute, into means for each hour."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.replay.air_use import AirUse, air_use
from occupancy.replay.clocks import TimeClock
from occupancy.replay.stretches import Asked, Stretch
from occupancy.ventilation.room import design_air


class RoomHours(NamedTuple):
    """Means by day and hour, for one room or, with rooms as the first index, for several.

    Wherever a room is in doubt, no way of ventilating gives it less than design airflow.
    """

    design_cfm: Floats
    roomcast_cfm: Floats
    bookings_cfm: Floats
    """Design airflow when booked, and the area part otherwise."""
    with_drop_in_cfm: Floats
    """Design airflow when booked, and Roomcast's answer otherwise."""
    ideal_cfm: Floats
    """The standard's two parts, for just the people who are there."""
    enrolled_cfm: Floats
    """The part of `roomcast_cfm` that is for people whom only enrolment says will come."""
    drop_in_cfm: Floats
    """The part that is for people who may drop in to a vacant room."""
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


class RoomYear:
    """A room's answers over some days. Days with the same answers and fan hours are held once."""

    def __init__(self, stretches: Sequence[Stretch], day_kinds: Ints, clock: TimeClock) -> None:
        """`stretches` leave no minute out of one day of each kind, in the order of the kinds."""
        self._stretches, self.day_kinds, self._clock = stretches, day_kinds, clock
        self.area_ft2 = stretches[-1].asked.space.area_ft2

    @cached_property
    def use(self) -> AirUse:
        examples = dict.fromkeys(stretch.day for stretch in self._stretches)
        times = dict(zip(examples, np.bincount(self.day_kinds).tolist(), strict=True))
        return air_use(self._stretches, self._clock, times)

    @cached_property
    def kinds_of_day(self) -> RoomHours:
        positions, starts, ends, answers = zip(*self._stretches, strict=True)
        days, values = np.array(positions), np.array([*map(_hourly_fields, answers)], np.float32)
        shares = self._clock.shares_of_hours(days, np.array(starts), np.array(ends))
        first_of_each = np.flatnonzero(np.diff(days, prepend=-1))
        means = np.add.reduceat(values[:, :, None] * shares[:, None, :], first_of_each)
        return RoomHours(*means.transpose(1, 0, 2))

    def may_differ(self) -> Flags:
        """For each day, whether any answer is valid, or is above design airflow."""
        hours = self.kinds_of_day
        differs = (hours.valid > 0) | (hours.roomcast_cfm > hours.design_cfm)
        return np.take(differs.any(axis=1), self.day_kinds)

    def daily_design(self) -> Floats:
        """Each day's design airflow through the fan hours, in cfm-hours."""
        design = self.kinds_of_day.design_cfm[self.day_kinds]
        return np.asarray(np.einsum("dh,dh->d", design, self._clock.running), float)


@lru_cache(maxsize=1 << 14)
def _hourly_fields(asked: Asked) -> tuple[float, ...]:
    """An answer's value for each field of `RoomHours`, in order."""
    space, cfm, people = asked.space, asked.cfm, asked.people
    design = design_air(space).cfm
    if asked.reason:
        return design, cfm, design, design, design, 0, 0, 0, people > 0, people
    area_cfm = space.cfm_per_ft2 * space.area_ft2
    unbooked = min(max(area_cfm, space.minimum_cfm), design), min(cfm, design)
    schedules = (design, design) if asked.occupied else unbooked
    ideal = max(area_cfm + space.cfm_per_person * people, space.minimum_cfm)
    quiet_cfm = max(area_cfm * space.area_multiplier, space.minimum_cfm)
    drop_in = cfm - quiet_cfm if asked.dropping_in and not asked.occupied else 0
    return design, cfm, *schedules, ideal, asked.enrolled_cfm, drop_in, 1, people > 0, people
