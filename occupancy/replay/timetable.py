"""The answers that Roomcast would have served, had the timetable been exported daily."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, day_schedule, index_overrides
from occupancy.model.fitted import Model
from occupancy.replay.alike_days import AlikeDays, combined, kinds_of
from occupancy.replay.clocks import TimeClock, WallClock
from occupancy.replay.room_hours import RoomYear
from occupancy.replay.stretches import Stretch, stretches_of
from occupancy.ventilation.fans import FanHours, fan_hours, with_unzoned
from occupancy.ventilation.schedule import as_runs
from occupancy.ventilation.spans import Span, joined_spans

_ROOMS_REMEMBERED, _DAYS_REMEMBERED = 200, 5000
"""Rooms and room-days: enough for a zone's run times to reuse its rooms' answers."""


class Replay:
    """The answers that a timetable and a model give. Days that are alike are planned once."""

    is_served = False

    def __init__(
        self, timetable: Timetable, model: Model, overrides: Sequence[Override], days: list[dt.date]
    ) -> None:
        self.planner = Planner(timetable.as_if_fresh(), model, _ROOMS_REMEMBERED)
        self.days, self._overrides = days, overrides
        index = index_overrides(overrides, self.planner.directory)
        self._snapshot = Snapshot(self.planner, overrides=index)
        self._periods = lru_cache(_DAYS_REMEMBERED)(self._periods_of)
        self._alike = AlikeDays(self.planner, days)
        self._clocks = [WallClock(day, timetable.campus.zone) for day in days]
        self._midnights = np.array([clock.start for clock in self._clocks])
        self._keys = lru_cache(_ROOMS_REMEMBERED)(self._keys_of)
        self._overridden: dict[str, set[Override]] = {}
        for (room_id, _), in_week in index.items():
            self._overridden.setdefault(room_id, set()).update(in_week)

    def of(self, timetable: Timetable) -> "Replay":
        """The same days, model and overrides, with another timetable."""
        return Replay(timetable, self.planner.model, self._overrides, self.days)

    def room_year(self, room: Room, clock: TimeClock) -> RoomYear:
        examples, day_kinds = kinds_of(combined([self._keys(room.room_id), clock.kinds]))
        stretches: list[Stretch] = []
        for position in examples:
            day = self.days[position]
            stretches += stretches_of(room, day, self._periods(room, day), self.planner, position)
        return RoomYear(stretches, day_kinds, clock)

    def run_times(self, rooms: list[Room], settings: ZoneSettings) -> Floats:
        """By day and hour, the share for which Roomcast runs a zone's fans."""
        by_room = [self._fan_hours(*each) for each in with_unzoned(rooms, self.planner)]
        examples, day_kinds = kinds_of(combined([kinds for _, kinds in by_room]))
        by_kind = [as_runs((own[kinds[at]] for own, kinds in by_room), settings) for at in examples]
        each_day = (
            Span(midnight + start, midnight + end)
            for kind, midnight in zip(day_kinds.tolist(), self._midnights.tolist(), strict=True)
            for start, end in by_kind[kind]
        )
        joined = joined_spans(each_day, 60 * settings.min_off_minutes) or [Span(0, 0)]
        runs = np.fromiter(chain.from_iterable(joined), int).reshape(-1, 2)
        seconds_run = np.diff(runs, prepend=runs[:, :1]).cumsum()
        by_each_edge = np.interp(self._hour_edges, runs.ravel(), seconds_run)
        shares = np.diff(by_each_edge) / np.maximum(np.diff(self._hour_edges), 1)
        return np.asarray(shares, np.float32).reshape(-1, 24)

    def days_covered(self) -> Flags:
        """For each day, whether it is closed or has a term, period or complete feed loaded."""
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
        starts = chain.from_iterable(clock.hour_starts() for clock in self._clocks)
        return np.array([*starts, self._clocks[-1].end])

    def _fan_hours(self, room: Room, is_own: bool) -> tuple[list[FanHours], Ints]:
        """A room's fan hours on each kind of day, in seconds after midnight; and days' kinds."""
        examples, day_kinds = kinds_of(self._keys(room.room_id))
        hours = []
        for position in examples:
            day, midnight = self.days[position], self._clocks[position].start
            own = fan_hours(room, is_own, day, self._periods(room, day), self.planner)
            hours.append(_moved(own, -midnight))
        return hours, day_kinds

    def _periods_of(self, room: Room, day: dt.date) -> list[Period]:
        if room.room_id in self._overridden:
            return day_schedule(room, day, self._snapshot)
        return self.planner.day(room.room_id, day).periods

    def _keys_of(self, room_id: str) -> Ints:
        """A key for each day; equal keys mean equal answers. A day near an override has its own."""
        keys = self._alike.keys(room_id)
        is_overridden = np.zeros(len(keys), bool)
        for override in self._overridden.get(room_id, ()):
            near = override.start - 2 * SECONDS_A_DAY, override.end + SECONDS_A_DAY
            is_overridden |= (near[0] <= self._midnights) & (self._midnights <= near[1])
        return np.where(is_overridden, keys.max() + 1 + np.arange(len(keys)), keys)


def _moved(hours: FanHours, seconds: int) -> FanHours:
    always, while_open = ([Span(a + seconds, b + seconds) for a, b in spans] for spans in hours)
    return FanHours(always, while_open)
