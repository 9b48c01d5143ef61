"""The wall clock, and the time clock that runs an air handler's fans today."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import minute_ranges
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.policies import Own
from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.values import HoursOrNone
from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.spans import Span, joined_spans

_OFF_WEIGHT = 1e-4
"""The weight of a minute without fans in its hour's mean. Above 0, so that each hour has one."""


class WallClock:
    """Gives moments of one day as minutes after midnight."""

    def __init__(self, day: dt.date, zone: dt.tzinfo) -> None:
        self.start, self.end = start_of(day, zone), start_of(day + ONE_DAY, zone)
        self._day, self._zone = day, zone
        self._extra_minutes = (self.end - self.start) / 60 - MINUTES_A_DAY

    def minute(self, moment: int) -> float:
        """The clock's minute. An hour that is repeated takes no time; one skipped is filled."""
        elapsed = (moment - self.start) / 60
        if not self._extra_minutes or moment == self.start:
            return elapsed
        if moment == self.end:
            return MINUTES_A_DAY
        clock = on_the_clock(moment, self._zone)
        if clock.fold:
            return 60.0 * (clock.hour + 1)
        return clock.hour * 60 + clock.minute + clock.second / 60

    def hour_starts(self) -> Sequence[int]:
        """The moment at which the clock first shows each of the 24 hours."""
        if self._extra_minutes:
            return [start_of(self._day, self._zone, 60 * hour) for hour in range(24)]
        return range(self.start, self.end, 3600)


class TimeClock:
    """The minutes of some days in which the fans run today. A day is known by its position."""

    def __init__(self, days: Iterable[Iterable[range]]) -> None:
        self._spans = [tuple(joined_spans(Span(r.start, r.stop) for r in day)) for day in days]
        numbers = {spans: kind for kind, spans in enumerate(dict.fromkeys(self._spans))}
        self.kinds: Ints = np.array([numbers[spans] for spans in self._spans])
        """Days with the same hours have the same number."""
        is_on = np.zeros((len(numbers), MINUTES_A_DAY), bool)
        for spans, kind in numbers.items():
            for start, end in spans:
                is_on[kind, start:end] = True
        shares = is_on.reshape(-1, 24, 60).mean(axis=2, dtype=np.float32)
        self.running: Floats = shares[self.kinds]
        """The share of each hour for which the fans run, by day and hour."""
        self._starts = MINUTES_A_DAY * self.kinds
        self._weights = np.cumulative_sum(is_on.ravel() + _OFF_WEIGHT, include_initial=True)

    def hours_on(self, day: int, start: float, end: float) -> float:
        """How long the fans run between two minutes of a day."""
        minutes = 0.0
        for first, last in self._spans[day]:
            if start < last and first < end:
                minutes += min(end, last) - max(start, first)
        return minutes / 60

    def shares_of_hours(self, days: Ints, starts: Floats, ends: Floats) -> Floats:
        """For each stretch and hour, the stretch's share of the time for which the fans run."""
        midnights, minutes = self._starts[days], np.arange(len(self._weights))
        edges = self._weights[np.add.outer(midnights, np.arange(0, MINUTES_A_DAY + 1, 60))]
        weighed = (np.interp(midnights + each, minutes, self._weights) for each in (starts, ends))
        first, last = (each[:, None].clip(edges[:, :-1], edges[:, 1:]) for each in weighed)
        return np.asarray((last - first) / np.diff(edges), np.float32)


def time_clock(
    timetable: Timetable, plant: EnergySettings, policies: Iterable[Own], days: Sequence[dt.date]
) -> TimeClock:
    """An air handler's time clock: its own hours, or else those in which any room is open."""

    def minutes(day: dt.date) -> Iterator[range]:
        for own in policies:
            hours = (_fan_hours(timetable, plant, own, each) for each in (day, day - ONE_DAY))
            yield from minute_ranges(*hours)

    return TimeClock(map(minutes, days))


def _fan_hours(timetable: Timetable, plant: EnergySettings, own: Own, day: dt.date) -> HoursOrNone:
    """The hours that start on a day. A weekend in a break takes the shorter of its two."""
    campus, policy = timetable.campus, timetable.policies.on(own, day)
    is_break = campus.is_break(day)
    weekday: HoursOrNone = policy.open_hours
    if is_break and plant.break_fan_hours is not None:
        weekday = plant.break_fan_hours
    elif plant.fan_hours and policy.open_hours == timetable.policies.usual(own).open_hours:
        weekday = plant.fan_hours
    weekend = policy.weekend_hours if plant.weekend_fan_hours is None else plant.weekend_fan_hours
    if weekend is None or not campus.is_weekend(day):
        return weekday
    return min(weekend, weekday, key=_minutes_a_day) if is_break else weekend


def _minutes_a_day(hours: HoursOrNone) -> int:
    return sum(map(len, minute_ranges(hours, hours)))
