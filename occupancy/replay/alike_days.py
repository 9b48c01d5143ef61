"""Finds the days on which a room has the same plan, so that a year's replay plans each once."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence

from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, days_from, on_the_clock, start_of
from occupancy.forecast.planner import Planner


class AlikeDays:
    """Between two dates on which something starts or ends, a plan depends on the weekday alone."""

    def __init__(self, planner: Planner, days: Sequence[dt.date]) -> None:
        self._planner, self._days = planner, days
        zone = planner.campus.zone
        clock_changes = [
            day
            for day in days_from(min(days) - ONE_DAY, max(days) + ONE_DAY)
            if start_of(day + ONE_DAY, zone) - start_of(day, zone) != SECONDS_A_DAY
        ]
        odd_days = {*clock_changes, *planner.campus.follows, *self._counted_days()}
        self._campus_keys = self._keys(self._campus_edges(), odd_days)

    def keys(self, room_id: str) -> list[Hashable]:
        """A key for each day. Equal keys mean equal periods, in seconds after midnight."""
        calendar = self._planner.timetable.calendar
        edges: set[dt.date] = set()
        odd_days: set[dt.date] = set()
        for each in self._planner.directory.booked_as(room_id):
            odd_days.update(calendar.booking_days(each))
            doubts = (dated.dates for dated in calendar.doubts(each))
            for first, last in (*calendar.class_ranges(each), *doubts):
                if (last - first).days < 7:
                    odd_days.update(days_from(first, last))
                else:
                    edges.update((first, last))
        return list(zip(self._campus_keys, self._keys(edges, odd_days), strict=True))

    def _keys(self, edges: Iterable[dt.date], odd_days: Iterable[dt.date]) -> list[Hashable]:
        ordered = sorted(set(edges))
        # A plan looks at the day before and the day after.
        unique = {day + n * ONE_DAY for day in (*ordered, *odd_days) for n in (-1, 0, 1)}
        return [
            day if day in unique else (bisect_left(ordered, day), day.weekday())
            for day in self._days
        ]

    def _campus_edges(self) -> Iterator[dt.date]:
        planner, campus = self._planner, self._planner.campus
        for dates in (*campus.terms.values(), *campus.periods.values()):
            yield from (dates.start, dates.end)
        for closure in campus.closures:
            yield from closure
        for _, days in planner.timetable.calendar.undated_terms:
            yield from days
        for source in planner.timetable.sources.values():
            yield from (source.exported, *(source.days or ()))
            if not planner.timetable.is_replay:
                yield on_the_clock(planner.coverage.stale_from(source), campus.zone).date()
        if planner.model.informal:
            yield dt.date.fromordinal(planner.model.informal.last_day)

    def _counted_days(self) -> Iterator[dt.date]:
        """Attendance changes from week to week."""
        if attendance := self._planner.model.attendance:
            yield from map(
                dt.date.fromordinal, range(attendance.term_start, attendance.last_day + 1)
            )
