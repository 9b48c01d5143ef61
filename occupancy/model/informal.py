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
    """Each counted room's use outside its classes, by hour."""

    family: str
    """The name of the count model that fitted best."""
    rooms: dict[str, HourlyUse]
    last_day: int
    """The ordinal after which the counts are too old."""
    raising_only: tuple[str, ...] = ()
    """The rooms whose counters have not proved themselves."""

    def forecast(self, room_id: str, clock: dt.datetime, allowed: Forecast) -> Forecast:
        """What was learned of an hour, in place of what is `allowed` for by the settings."""
        found = self.rooms.get(room_id, {}).get(hour_cell(clock.weekday(), clock.hour))
        if not found or clock.toordinal() > self.last_day:
            return allowed
        is_believed = found[1] > allowed.upper or room_id not in self.raising_only
        return Forecast(*found, "vacant") if is_believed else allowed
