"""A stretch of time with one answer."""

from collections.abc import Iterable
from typing import NamedTuple

from occupancy.forecast.doubt import Doubt
from occupancy.meeting import Forecast
from occupancy.ventilation.room import Air


class Period(NamedTuple):
    """A room's answer from `start` up to `end`, in seconds since 1970."""

    start: int
    end: int
    forecast: Forecast
    air: Air
    is_in_use: bool
    """Whether people are expected or sensed, or a doubt has these times."""
    doubts: tuple[Doubt, ...]
    """Those that keep the room at design airflow or above."""

    @property
    def occupied(self) -> bool:
        """Whether people are expected, or cannot be ruled out."""
        return self.is_in_use or bool(self.doubts)


def joined(periods: Iterable[Period]) -> list[Period]:
    """Consecutive periods, with neighbours that give the same answer made one."""
    whole: list[Period] = []
    for period in periods:
        if whole and whole[-1][2:] == period[2:]:
            whole[-1] = whole[-1]._replace(end=period.end)
        else:
            whole.append(period)
    return whole
