"""Finds the days on which a room has the same plan, so that a year's replay plans each once."""

import datetime as dt
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Ints
from occupancy.bookings.calendar import MAX_UNBROKEN_DAYS
from occupancy.bookings.source import DateRange
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, days_from, on_the_clock, start_of
from occupancy.campus.policies import Own
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner


class _Listing(NamedTuple):
    """What the sources list in a room on a day."""

    content: Hashable
    """Without the date, so that it is equal on days that list the same."""
    is_near_midnight: bool
    """Whether it may bear on the day before or the day after."""


class AlikeDays:
    """Two days have one plan if the campus is in the same state, and the room lists the same.

    Where something is listed near a midnight, the days before and after must match too.
    """

    def __init__(self, planner: Planner, days: Sequence[dt.date]) -> None:
        self._planner, zone = planner, planner.campus.zone
        self._dates = sorted({day + n * ONE_DAY for day in days for n in (-1, 0, 1)})
        self._ordinals = np.array([day.toordinal() for day in self._dates])
        asked = self._ordinals.searchsorted([day.toordinal() for day in days])
        self._around = np.array([asked - 1, asked, asked + 1])
        self._midnights = [start_of(day, zone) for day in self._dates]
        clock_changes = [
            day
            for day, midnight in zip(self._dates, self._midnights, strict=True)
            if start_of(day + ONE_DAY, zone) - midnight != SECONDS_A_DAY
        ]
        odd_days = [*clock_changes, *planner.campus.follows]
        self._campus_dates = self._by_ranges(self._campus_ranges(), odd_days)
        self._weekdays = combined([self._ordinals % 7, self._by_ranges((), self._counted_days())])
        self._states_by_policy: dict[Own, Ints] = {}

    def keys(self, room_id: str) -> Ints:
        """A number for each day. Equal numbers mean equal periods, in seconds after midnight."""
        room = self._planner.timetable.rooms[room_id]
        states = self._campus_states(room)
        # Listings repeat weekly until something starts or ends, so one day of each is looked up.
        repeats = combined([states, self._weekdays, self._room_dates(room_id)])
        examples, repeat_of_day = kinds_of(repeats)
        listings = [self._listing(room, position) for position in examples]
        contents = _numbered(each.content for each in listings)[repeat_of_day]
        before, own, after = combined([states, contents])[self._around]
        is_near = np.array([each.is_near_midnight for each in listings])[repeat_of_day]
        is_linked = is_near[self._around].any(axis=0)
        return combined([own, is_linked * (before + 1), is_linked * (after + 1)])

    def _campus_states(self, room: Room) -> Ints:
        """A number for each date, for all that bears on a room's plan except what is listed."""
        policies = self._planner.policies
        if (own := policies.own(room)) not in self._states_by_policy:
            self._states_by_policy[own] = _numbered(
                (number, day.weekday() >= 5, *policies.open_minutes(room, day))
                for day, number in zip(self._dates, self._campus_dates.tolist(), strict=True)
            )
        return self._states_by_policy[own]

    def _listing(self, room: Room, position: int) -> _Listing:
        planner, day, midnight = self._planner, self._dates[position], self._midnights[position]
        calendar, policy = planner.timetable.calendar, planner.policies.of(room)
        for room_id in planner.directory.booked_as(room.room_id):
            if calendar.doubts_on(room_id, day) or calendar.undated_classes_on(room_id, day):
                return _Listing(position, is_near_midnight=True)
        booked = planner.bookings(room.room_id, day)
        times = [(each.need.start - midnight, each.need.end - midnight) for each in booked]
        content = (
            (span, each.need.forecast, each.need.kind, each.source.name, each.is_superseded)
            + ((each.warning, each.what.label) if each.warning else ())
            for span, each in zip(times, booked, strict=True)
        )
        margin = 60 * max(policy.lead_minutes, policy.linger_minutes)
        latest = start_of(day + ONE_DAY, planner.campus.zone) - midnight - margin
        return _Listing(tuple(content), any(start < margin or end > latest for start, end in times))

    def _by_ranges(self, ranges: Iterable[DateRange], odd_days: Iterable[dt.date]) -> Ints:
        """A number for each date, equal for those in the same ranges. An odd day has its own."""
        ordinals, odd = self._ordinals, [day.toordinal() for day in odd_days]
        is_odd = np.isin(ordinals, odd) if odd else False
        columns: list[Ints] = [is_odd * np.arange(1, len(ordinals) + 1)]
        for first, last in set(ranges):
            is_within = (first.toordinal() <= ordinals) & (ordinals <= last.toordinal())
            columns.append(is_within.astype(int))
        return combined(columns)

    def _campus_ranges(self) -> Iterator[DateRange]:
        planner, campus = self._planner, self._planner.campus
        for dates in (*campus.terms.values(), *campus.periods.values()):
            yield dates.start, dates.end
        yield from campus.closures
        yield from (planner.timetable.kept_settings or campus).term_dates.values()
        for term in campus.terms.values():  # a doubt between terms names the nearest
            yield term.start, dt.date.max
        for _, days in planner.timetable.calendar.undated_terms:
            yield days
        for source in planner.timetable.sources.values():
            if planner.coverage.goes_on(source):
                yield source.exported, dt.date.max
            if source.days:
                yield source.days
            if not planner.timetable.is_replay:
                stale_from = on_the_clock(planner.coverage.stale_from(source), campus.zone)
                yield from ((stale_from.date() + n * ONE_DAY, dt.date.max) for n in (0, 1))
        if planner.model.informal:
            yield dt.date.min, dt.date.fromordinal(planner.model.informal.last_day)

    def _counted_days(self) -> Iterator[dt.date]:
        """The days whose classes may follow attendance, which changes from week to week."""
        if attendance := self._planner.model.attendance:
            ordinals = range(attendance.term_start, attendance.last_day + 1)
            yield from map(dt.date.fromordinal, ordinals)

    def _room_dates(self, room_id: str) -> Ints:
        """By the dates of all that a room lists. A class of under a week may differ every day."""
        calendar = self._planner.timetable.calendar
        ranges: list[DateRange] = []
        odd_days: list[dt.date] = []
        for each in self._planner.directory.booked_as(room_id):
            odd_days += calendar.booking_days(each)
            ranges += (dated.dates for dated in calendar.doubts(each))
            for first, last in calendar.class_ranges(each):
                if (last - first).days < MAX_UNBROKEN_DAYS:
                    odd_days += days_from(first, last)
                else:
                    ranges.append((first, last))
        return self._by_ranges(ranges, odd_days)


def combined(columns: Sequence[Ints]) -> Ints:
    """One number for each row of some columns of counting numbers; equal only for equal rows."""
    keys, size = columns[0], int(columns[0].max()) + 1
    for column in columns[1:]:
        own_size = int(column.max()) + 1
        if size * own_size >= 1 << 31:  # numbered afresh, so that no product can overflow
            keys, size = kinds_of(keys)[1], len(keys)
        keys, size = keys * own_size + column, size * own_size
    return keys


def kinds_of(keys: Ints) -> tuple[list[int], Ints]:
    """The position of one day for each distinct key, and each day's index into that list."""
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return examples.tolist(), kinds


def _numbered(values: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])
