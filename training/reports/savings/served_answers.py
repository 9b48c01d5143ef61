"""The answers that a service really gave, from its record."""

import datetime as dt
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from occupancy.arrays import Flags
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.replay.clocks import TimeClock, WallClock
from occupancy.replay.room_hours import RoomYear
from occupancy.replay.stretches import Asked, Stretch
from occupancy.sensors.record import Served, ServedAnswer
from occupancy.storage.database.record import Record
from occupancy.ventilation.room import Space, design_air

NOT_RECORDED = "not_recorded"
NOT_VALID = "not_valid"
"""The two reasons for design airflow. The record does not say which doubt held a room."""


class ServedAnswers:
    """The `Answers` in the record. Where it has none, a room stays at design airflow."""

    is_served = True

    def __init__(self, planner: Planner, record: Record, days: list[dt.date]) -> None:
        self.planner, self.days, self._record = planner, days, record
        self._clocks = [WallClock(day, planner.campus.zone) for day in days]
        self._midnights = [clock.start for clock in self._clocks]
        self._window = self._clocks[0].start, self._clocks[-1].end
        self._spans = record.spans(*self._window)
        if not self._spans:
            raise BadInput(
                f"The record of what was served holds nothing from {days[0]} to {days[-1]}. "
                "Choose other days with --from and --to, or leave out --served."
            )
        self._served_as = defaultdict(list)
        for room_id in record.room_ids(*self._window):
            if room := planner.directory.room(room_id):
                self._served_as[room.room_id].append(room_id)

    def room_year(self, room: Room, clock: TimeClock) -> RoomYear:
        spaces = [self.planner.space_on(room.room_id, day) for day in self.days]
        stretches = []
        for day, start, end, answer in self._by_day(room):
            minute = self._clocks[day].minute
            stretches.append(Stretch(day, minute(start), minute(end), _asked(answer, spaces[day])))
        return RoomYear(stretches, np.arange(len(self.days)), clock)

    def run_times(self, rooms: list[Room], settings: ZoneSettings) -> None:
        """Always None, since the record does not hold run times."""

    def days_covered(self) -> Flags:
        covered = np.zeros(len(self.days), bool)
        for start, end in self._spans:
            covered[max(self._day_of(start), 0) : self._day_of(end - 1) + 1] = True
        return covered

    def _day_of(self, moment: int) -> int:
        return bisect_right(self._midnights, moment) - 1

    def _by_day(self, room: Room) -> Iterator[tuple[int, int, int, ServedAnswer | None]]:
        """Every moment of the days, cut at each midnight. A gap in the record has no answer."""
        for start, end, answer in self._with_gaps(room):
            for day in range(self._day_of(start), self._day_of(end - 1) + 1):
                clock = self._clocks[day]
                yield day, max(start, clock.start), min(end, clock.end), answer

    def _with_gaps(self, room: Room) -> Iterator[tuple[int, int, ServedAnswer | None]]:
        served: list[Served] = []
        for room_id in self._served_as[room.room_id]:
            served += self._record.served(room_id, *self._window)
        at, last = self._window
        for start, end, answer in sorted(served, key=lambda each: each.start):
            if at < start:
                yield at, start, None
            if at < end:
                yield max(at, start), end, answer
                at = end
        if at < last:
            yield at, last, None


def _asked(answer: ServedAnswer | None, space: Space) -> Asked:
    """A recorded answer as an `Asked`. A lead time counts as its class, as it was recorded."""
    if not (answer and answer.valid):
        return Asked(space, design_air(space).cfm, NOT_VALID if answer else NOT_RECORDED)
    asked, headcount = Asked(space, answer.outdoor_air_cfm), answer.design_headcount
    if not answer.occupied:
        return asked
    enrolled_cfm = space.cfm_per_person * headcount if answer.basis == "enrollment" else 0
    return asked._replace(
        occupied=True,
        people=answer.mean_headcount,
        with_margin=headcount,
        enrolled_cfm=enrolled_cfm,
    )
