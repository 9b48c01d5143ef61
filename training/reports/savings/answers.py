"""What an estimate needs of Roomcast's answers, whether they are replayed or were recorded."""

import datetime as dt
from typing import Protocol

from occupancy.arrays import Flags, Floats
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.planner import Planner
from occupancy.replay.clocks import TimeClock
from occupancy.replay.room_hours import RoomYear


class Answers(Protocol):
    """Roomcast's answers on some consecutive days."""

    planner: Planner
    is_served: bool
    """Whether they are from the record of what was served, and not replayed."""
    days: list[dt.date]

    def room_year(self, room: Room, clock: TimeClock) -> RoomYear: ...

    def run_times(self, rooms: list[Room], settings: ZoneSettings) -> Floats | None:
        """By day and hour, the share for which Roomcast runs a zone's fans; None if not known."""

    def days_covered(self) -> Flags:
        """The days that have a timetable, or a record."""
