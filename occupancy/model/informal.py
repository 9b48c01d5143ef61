"""Forecasts how many people use a room outside its classes."""

import datetime as dt
from dataclasses import dataclass

from occupancy.meeting import Forecast

HOUR_CELLS = 48

HourlyUse = dict[int, tuple[float, int]]
"""By `hour_cell`, the mean and the upper headcount of each hour that was counted often enough."""


def hour_cell(weekday: int, hour: int) -> int:
    """Numbers the hours of a weekday from 0, and those of a weekend day from 24."""
    return 24 * (weekday >= 5) + hour


@dataclass(frozen=True)
class InformalUse:
    family: str
    """The name of the count model that fitted best."""
    rooms: dict[str, HourlyUse]
    last_day: int
    """The ordinal after which the counts are too old."""

    def forecast(self, room_id: str, day: dt.date, hour: int) -> Forecast | None:
        """None for an hour that was not learned."""
        found = self.rooms.get(room_id, {}).get(hour_cell(day.weekday(), hour))
        return Forecast(*found, "vacant") if found and day.toordinal() <= self.last_day else None
