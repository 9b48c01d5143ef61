"""The answers that Roomcast would have served, had the timetable been exported daily."""

import datetime as dt
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, days_from, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, day_schedule, index_overrides
from occupancy.model.fitted import Model
from occupancy.replay.alike_days import AlikeDays
from occupancy.replay.clocks import TimeClock, WallClock
from occupancy.replay.room_hours import RoomYear
from occupancy.replay.stretches import Stretch, stretches_of
from occupancy.ventilation.fans import FanHours, fan_hours
from occupancy.ventilation.schedule import as_runs
from occupancy.ventilation.spans import Span, joined_spans

_DAYS_REMEMBERED = 5000
"""Room-days: enough for a zone's run times to reuse its rooms' answers."""


class Replay:
    """The answers that a timetable and a model give. Days that are alike are planned once."""

    is_served = False

    def __init__(
        self, timetable: Timetable, model: Model, overrides: Sequence[Override], days: list[dt.date]
    ) -> None:
        self.planner, self.days = Planner(timetable.as_if_fresh(), model), days
        self._overrides = overrides
        index = index_overrides(overrides, self.planner.directory)
        self._snapshot = Snapshot(self.planner, overrides=index)
        self._periods = lru_cache(_DAYS_REMEMBERED)(partial(day_schedule, snapshot=self._snapshot))
        self._alike = AlikeDays(self.planner, days)
        self._clocks = [WallClock(day, timetable.campus.zone) for day in days]
        self._overridden: dict[str, set[Override]] = {}
        for (room_id, _), in_week in index.items():
            self._overridden.setdefault(room_id, set()).update(in_week)

    def of(self, timetable: Timetable) -> "Replay":
        """The same days, model and overrides, with another timetable."""
        return Replay(timetable, self.planner.model, self._overrides, self.days)

    def room_year(self, room: Room, clock: TimeClock) -> RoomYear:
        examples, day_kinds = _kinds(list(zip(self._keys(room), clock.kinds, strict=True)))
        stretches: list[Stretch] = []
        for position in examples:
            day = self.days[position]
            stretches += stretches_of(room, day, self._periods(room, day), self.planner, position)
        return RoomYear(stretches, day_kinds, clock)

    def running(self, rooms: list[Room], settings: ZoneSettings) -> Floats:
        examples, day_kinds = _kinds(list(zip(*map(self._keys, rooms), strict=True)))
        needed = [self._hours_after_midnight(rooms, position) for position in examples]
        each_day = (
            FanHours(*(_moved(spans, clock.start) for spans in needed[kind]))
            for kind, clock in zip(day_kinds, self._clocks, strict=True)
        )
        edges = self._hour_edges
        runs = as_runs(each_day, settings) or [Span(0, 0)]
        seconds_run = np.cumsum([(0, run.end - run.start) for run in runs])
        by_each_edge = np.interp(edges, np.ravel(runs), seconds_run)
        shares = np.diff(by_each_edge) / np.maximum(np.diff(edges), 1)
        return np.asarray(shares, np.float32).reshape(-1, 24)

    def days_covered(self) -> Flags:
        campus, sources = self.planner.campus, self.planner.timetable.sources
        feeds = (sources.get(name) for name, feed in campus.feeds.items() if feed.complete)
        ranges = [feed.days for feed in feeds if feed and feed.days]
        return np.array(
            [
                campus.is_closed(day)
                or any(name in sources for name in campus.terms_on(day))
                or any(name in sources for name in campus.period_sources(day))
                or any(first <= day <= last for first, last in ranges)
                for day in self.days
            ]
        )

    @cached_property
    def _hour_edges(self) -> Ints:
        """The moment at which each hour of the wall clock begins, and at which the last ends."""
        zone = self.planner.campus.zone
        starts = [start_of(day, zone, 60 * hour) for day in self.days for hour in range(24)]
        return np.array([*starts, self._clocks[-1].end])

    def _hours_after_midnight(self, rooms: list[Room], position: int) -> FanHours:
        """Of all the rooms together on one day, in seconds after its midnight."""
        day = self.days[position]
        hours = [fan_hours(room, day, self._periods(room, day), self.planner) for room in rooms]
        always, while_open = (joined_spans(chain(*spans)) for spans in zip(*hours, strict=True))
        midnight = self._clocks[position].start
        return FanHours(_moved(always, -midnight), _moved(while_open, -midnight))

    def _keys(self, room: Room) -> list[Hashable]:
        """A key for each day; equal keys mean equal answers. A day near an override has its own."""
        keys, zone = self._alike.keys(room.room_id), self.planner.campus.zone
        for override in self._overridden.get(room.room_id, ()):
            start = max(override.start, self._clocks[0].start - SECONDS_A_DAY)
            end = min(override.end, self._clocks[-1].end + SECONDS_A_DAY)
            first, last = on_the_clock(start, zone).date(), on_the_clock(end, zone).date()
            for day in days_from(first - ONE_DAY, last + ONE_DAY):
                if self.days[0] <= day <= self.days[-1]:
                    keys[(day - self.days[0]).days] = day
        return keys


def _kinds(keys: Sequence[Hashable]) -> tuple[list[int], Ints]:
    """The position of one day of each kind, and the kind of each day."""
    examples = {key: position for position, key in enumerate(keys)}
    numbers = {key: kind for kind, key in enumerate(examples)}
    return list(examples.values()), np.array([numbers[key] for key in keys])


def _moved(spans: list[Span], seconds: int) -> list[Span]:
    return [Span(start + seconds, end + seconds) for start, end in spans]
