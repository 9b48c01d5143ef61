"""How many people use a room outside its classes."""

import datetime as dt
from dataclasses import dataclass

from occupancy.meeting import Forecast

HOURS = 48
"""Of a weekday, then of a weekend day."""


def hour_cell(weekday: int, hour: int) -> int:
    return 24 * (weekday >= 5) + hour


@dataclass(frozen=True)
class InformalUse:
    family: str
    rooms: dict[str, dict[int, tuple[float, int]]]
    """The mean and the upper headcount of each hour that was counted often enough."""
    last_day: int
    """The ordinal after which the counts are too old."""

    def forecast(self, room_id: str, day: dt.date, hour: int) -> Forecast | None:
        found = self.rooms.get(room_id, {}).get(hour_cell(day.weekday(), hour))
        return Forecast(*found, "vacant") if found and day.toordinal() <= self.last_day else None
