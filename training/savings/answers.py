"""What the two origins of answers, the replay and the record, have in common."""

import datetime as dt
from typing import Protocol

from occupancy.arrays import Flags, Floats
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.planner import Planner
from occupancy.meeting import MINUTES_A_DAY
from training.savings.room_hours import RoomYear, TimeClock


class Answers(Protocol):
    """Roomcast's answers on some consecutive days."""

    planner: Planner
    is_served: bool
    """Whether they are from the record of what was served, and not replayed."""
    days: list[dt.date]

    def room_year(self, room: Room, clock: TimeClock) -> RoomYear: ...

    def running(self, rooms: list[Room], settings: ZoneSettings) -> Floats | None:
        """By day and hour, the share for which Roomcast runs a zone's fans; None if not known."""

    def days_covered(self) -> Flags:
        """The days that have a timetable, or a record."""


class WallClock:
    """Gives moments of one day as minutes after midnight."""

    def __init__(self, day: dt.date, zone: dt.tzinfo) -> None:
        self.start, self.end = start_of(day, zone), start_of(day + ONE_DAY, zone)
        self._zone = zone
        self._extra_minutes = (self.end - self.start) / 60 - MINUTES_A_DAY

    def minute(self, moment: int) -> float:
        """An hour that a clock change repeats takes no time, and one that it skips is filled."""
        elapsed = (moment - self.start) / 60
        if not self._extra_minutes or moment == self.start:
            return elapsed
        if moment == self.end:
            return MINUTES_A_DAY
        clock = on_the_clock(moment, self._zone)
        minute = clock.hour * 60 + clock.minute + clock.second / 60
        if clock.fold:
            return 60.0 * (clock.hour + 1)
        return minute
